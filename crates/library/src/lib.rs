//! The libraries of workflows, stages and hooks, and how a name is found in them.

mod edit;
mod entries;
mod grimoire;
mod load;
mod names;
mod reach;
mod shelf;
mod shipped;
mod views;

use std::path::Path;

use flowsmith_engine::{Source, closest};
use flowsmith_failure::Result;
use flowsmith_home::{
    Paths,
    config::{DEMO, UserConfig},
};
use flowsmith_protocol::{
    method::{AUTO_AGENT, LibraryKind, SPELL, WorkflowSource},
    rpc::Error,
};

use self::shelf::{IN_PROJECT, Item, named_in};
pub use self::{
    edit::Place,
    grimoire::Page,
    load::{Loaded, Setting},
    names::same,
    shelf::Shelf,
    shipped::BUILTIN,
    views::arg_views,
};

/// The JSON Schema of workflow files.
pub const WORKFLOW_SCHEMA: &str = include_str!("../../../workflows/schema.json");

const DEFAULT: &str = "default";

/// All that can be named from one project, or from none.
pub struct Library {
    paths: Paths,
    project: Option<Shelf>,
    user: Shelf,
    agents: Vec<String>,
    /// Whether a shipped workflow gets the shipped parts, whatever else has their names.
    pub keeps_parts: bool,
}

/// A file, and the library that its references start from.
pub struct Found {
    pub source: Source,
    pub shelf: Shelf,
}

impl Library {
    pub fn open(paths: &Paths, repo: Option<&Path>) -> Result<Self> {
        let agents = UserConfig::read(&paths.config())?.specs().into_iter().map(|spec| spec.id);
        Ok(Self {
            paths: paths.clone(),
            project: repo.map(|repo| Shelf::of_project(paths, repo)),
            user: Shelf::of_user(paths),
            agents: agents.chain([DEMO, AUTO_AGENT].map(String::from)).collect(),
            keeps_parts: false,
        })
    }

    /// The nearest first.
    pub fn shelves(&self) -> Vec<Shelf> {
        self.project.iter().cloned().chain([self.user.clone(), Shelf::SHIPPED]).collect()
    }

    /// A run's own workflow. A repository's files run only when they are named, so none can drop the default gate.
    pub fn workflow(&self, name: Option<&str>, here: &Path) -> Result<Found> {
        match name {
            Some(name) if let Some(spell) = name.strip_prefix(SPELL) => self.spell(spell)?.found(),
            Some(name) if is_path(name) => self.at_path(name, here),
            Some(name) => find(LibraryKind::Workflow, name, &self.shelves()),
            None => find(LibraryKind::Workflow, DEFAULT, &self.behind(&self.user)),
        }
    }

    /// A repository's comes last, so that it cannot put a command behind a name that the person knows.
    pub fn hook(&self, name: &str) -> Result<Source> {
        let shelves = [self.behind(&self.user), Vec::from_iter(self.project.clone())].concat();
        Ok(find(LibraryKind::Hook, name, &shelves)?.source)
    }

    /// Where a file of `shelf` looks for a stage: never in a library that is nearer than its own.
    fn behind(&self, shelf: &Shelf) -> Vec<Shelf> {
        match shelf.source {
            WorkflowSource::Project => vec![shelf.clone(), self.user.clone(), Shelf::SHIPPED],
            WorkflowSource::User => vec![shelf.clone(), Shelf::SHIPPED],
            WorkflowSource::BuiltIn => vec![Shelf::SHIPPED],
        }
    }

    fn called(&self, name: &str, caller: &Source) -> Result<Source> {
        if caller.label.starts_with(BUILTIN) {
            // A person may override a part. A repository may not, as its files run only when they are named.
            let shipped = find(LibraryKind::Workflow, name, &[Shelf::SHIPPED])?.source;
            let nearest =
                find(LibraryKind::Workflow, name, &self.behind(&self.user)).map(|it| it.source);
            let is_same = nearest.as_ref().is_ok_and(|it| it.label == shipped.label);
            return if !is_same && !self.keeps_parts && is_part(&shipped) {
                nearest
            } else {
                Ok(shipped)
            };
        }
        let beside = Path::new(&caller.label).parent().unwrap_or(&self.paths.settings);
        match named_in(beside, name).filter(|_| !is_path(name) && !name.starts_with(BUILTIN)) {
            Some(path) => Item::File(path).read(),
            None => Ok(self.workflow(Some(name), beside)?.source),
        }
    }

    fn at_path(&self, name: &str, here: &Path) -> Result<Found> {
        let disks = self.shelves().into_iter().filter_map(|shelf| shelf.disk);
        let folders = disks.map(|disk| disk.folder(LibraryKind::Workflow));
        let mut paths = [here.to_owned()].into_iter().chain(folders).map(|it| it.join(name));
        let path = paths.find(|path| path.exists()).ok_or_else(|| {
            Error::invalid(format!("there is no workflow file {}", here.join(name).display()))
        })?;
        Ok(Found { shelf: self.shelf_around(&path), source: Item::File(path).read()? })
    }

    /// A file outside any library belongs to the project that it is in, or else to the person.
    fn shelf_around(&self, file: &Path) -> Shelf {
        let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
        let folder = real(file.parent().unwrap_or(file));
        if folder.starts_with(real(&self.paths.settings.join("workflows"))) {
            return self.user.clone();
        }
        let own = self.project.iter().flat_map(|it| &it.disk).filter_map(|it| it.root.parent());
        let named = folder.ancestors().filter(|it| it.ends_with(IN_PROJECT));
        let mut repos = named.filter_map(Path::parent).chain(own);
        let repo = repos.find(|repo| folder.starts_with(repo));
        repo.map_or(self.user.clone(), |repo| Shelf::of_project(&self.paths, repo))
    }
}

fn is_part(workflow: &Source) -> bool {
    #[derive(serde::Deserialize)]
    struct Top {
        listed: Option<bool>,
    }
    let top = flowsmith_engine::from_yaml::<Top>(&workflow.label, &workflow.text);
    top.is_ok_and(|top| top.listed == Some(false))
}

pub fn is_path(name: &str) -> bool {
    name.contains(std::path::is_separator) || grimoire::is_spell_file(Path::new(name))
}

/// The first of that name, in any letter case. `None` tells that there is none, and an error that it is unusable.
fn look(kind: LibraryKind, name: &str, shelves: &[Shelf]) -> Result<Option<Found>> {
    let (name, shelves) =
        name.strip_prefix(BUILTIN).map_or((name, shelves), |name| (name, &[Shelf::SHIPPED]));
    let found = shelves.iter().find_map(|shelf| Some((shelf.item(kind, name)?, shelf.clone())));
    let Some((item, shelf)) = found else { return Ok(None) };
    names::require_usable(kind, &item.name())?;
    Ok(Some(Found { source: item.read()?, shelf }))
}

fn find(kind: LibraryKind, name: &str, shelves: &[Shelf]) -> Result<Found> {
    look(kind, name, shelves)?.ok_or_else(|| missing(kind, name, shelves))
}

fn missing(kind: LibraryKind, name: &str, shelves: &[Shelf]) -> Error {
    let (name, shelves) =
        name.strip_prefix(BUILTIN).map_or((name, shelves), |name| (name, &[Shelf::SHIPPED]));
    let items = shelves.iter().flat_map(|shelf| shelf.items(kind));
    let (parts, listed): (Vec<_>, Vec<_>) =
        items.partition(|item| item.read().is_ok_and(|it| is_part(&it)));
    let [parts, known] =
        [parts, listed].map(|items| items.iter().map(Item::name).collect::<Vec<_>>());
    let help = closest(name, known.iter().chain(&parts).map(String::as_str))
        .map_or(format!("there are: {}", known.join(", ")), |other| {
            format!("did you mean \"{other}\"?")
        });
    Error::invalid(format!("no {kind} named \"{name}\"; {help}"))
        .hint(format!("A project keeps its own in {IN_PROJECT}/{kind}s/."))
}

/// Takes what is kept of the projects at or below `from` along to where they have moved.
pub fn relink(paths: &Paths, from: &Path, to: &Path) {
    let [from, to] = [from, to].map(|repo| paths.kept_of_library(Some(repo)));
    // Copies that were made at the new place since are newer, and stay.
    if from.is_dir() && to.parent().is_some_and(|it| std::fs::create_dir_all(it).is_ok()) {
        let _ = std::fs::rename(from, to);
    }
}
