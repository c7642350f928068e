//! Finds spells and their custom steps, and has each lowered to a workflow.

use std::path::{Path, PathBuf};

use flowsmith_engine::{Lowered, Node, Source, from_yaml, suggestion};
use flowsmith_failure::Result;
use flowsmith_home::config::{self, ProjectConfig, UserConfig};
use flowsmith_protocol::{method::WorkflowSource, rpc::Error};
use flowsmith_spell::Custom;
use flowsmith_wiring::MOFLO_SETTINGS;
use serde_json::Value;

use crate::{
    BUILTIN, Found, Library, Shelf,
    names::{has_our_extension, same},
    shelf::{Item, files_with},
    shipped,
};

/// A file of the grimoire.
pub struct Page {
    /// As the file has it, or else the file's own name.
    pub name: String,
    pub abbreviation: Option<String>,
    /// `None` for a shipped one.
    pub path: Option<PathBuf>,
    pub shelf: Shelf,
    pub source: Result<Source>,
}

impl Page {
    fn of(item: &Item, shelf: &Shelf) -> Self {
        let source = item.read();
        let top = source.as_ref().ok().and_then(|it| from_yaml::<Value>(&it.label, &it.text).ok());
        let text = |key| field(top.as_ref()?, key)?.as_str().map(|it| it.trim().to_owned());
        Self {
            name: text("name").unwrap_or_else(|| item.name()),
            abbreviation: text("abbreviation"),
            path: item.path().map(Into::into),
            shelf: shelf.clone(),
            source,
        }
    }

    pub fn found(&self) -> Result<Found> {
        Ok(Found { source: self.source.clone()?, shelf: self.shelf.clone() })
    }

    fn has_file_name(&self, name: &str) -> bool {
        self.path.as_deref().is_some_and(|path| same(&super::shelf::stem(path), name))
    }
}

/// The same for `user_dirs` and `userDirs`.
fn field<'a>(map: &'a Value, key: &str) -> Option<&'a Value> {
    let mut fields = map.as_object()?.iter();
    fields.find(|(name, _)| same(&name.replace('_', ""), key)).map(|(_, value)| value)
}

pub(crate) fn is_spell_file(path: &Path) -> bool {
    has_our_extension(path) || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
}

/// What `spells.userDirs` lists in MoFlo's settings.
fn moflo_folders(repo: &Path) -> Result<Vec<PathBuf>> {
    let Some(path) = MOFLO_SETTINGS.iter().map(|it| repo.join(it)).find(|it| it.is_file()) else {
        return Ok(Vec::new());
    };
    let settings: Value = config::parse(&path, &config::read_text(&path)?.unwrap_or_default())?;
    let listed = field(&settings, "spells").and_then(|it| field(it, "userdirs"));
    let items =
        listed.map_or(&[][..], |it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    Ok(items.iter().filter_map(Value::as_str).map(|it| it.replace('\\', "/").into()).collect())
}

impl Library {
    fn repo(&self) -> Option<&Path> {
        self.project.as_ref()?.disk.as_ref()?.root.parent()
    }

    /// The nearest first. A folder inside the repository is the project's, whoever names it.
    fn spell_folders(&self) -> Result<Vec<(PathBuf, Shelf)>> {
        let own = UserConfig::read(&self.paths.config())?.spells.folders;
        let mut folders = Vec::new();
        if let Some(repo) = self.repo() {
            let named =
                ProjectConfig::read(repo)?.spells.folders.into_iter().chain(moflo_folders(repo)?);
            let usual = [".flowsmith/spells", ".claude/spells"].map(PathBuf::from);
            let all = named.chain(usual).map(|it| self.expand(&it, repo));
            folders.extend(all.zip(self.project.iter().cloned().cycle()));
        }
        for folder in own.into_iter().chain(["spells".into()]) {
            let folder = self.expand(&folder, &self.paths.settings);
            let is_brought = self.repo().is_some_and(|repo| {
                folder.starts_with(repo) && !self.paths.settings.starts_with(repo)
            });
            folders.push((
                folder,
                self.project.clone().filter(|_| is_brought).unwrap_or(self.user.clone()),
            ));
        }
        Ok(folders)
    }

    fn expand(&self, path: &Path, base: &Path) -> PathBuf {
        match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(path),
        }
    }

    /// The project's or the person's, unread.
    pub fn spell_files(&self, source: WorkflowSource) -> Result<Vec<PathBuf>> {
        let folders = self.spell_folders()?.into_iter().filter(|(_, shelf)| shelf.source == source);
        Ok(folders.flat_map(|(folder, _)| files_with(&folder, is_spell_file)).collect())
    }

    /// Every spell, the nearest first, also those that a nearer one of their name hides.
    pub fn pages(&self) -> Result<Vec<Page>> {
        let mut pages: Vec<Page> = Vec::new();
        for (folder, shelf) in self.spell_folders()? {
            for page in files_with(&folder, is_spell_file)
                .into_iter()
                .map(|it| Page::of(&Item::File(it), &shelf))
            {
                if pages.iter().all(|other| other.path != page.path) {
                    pages.push(page);
                }
            }
        }
        pages.extend(shipped::spells().map(|it| Page::of(&Item::Shipped(it), &Shelf::SHIPPED)));
        Ok(pages)
    }

    /// By its name, its file's name or its abbreviation.
    pub fn spell(&self, name: &str) -> Result<Page> {
        let mut pages = self.pages()?;
        let name = name.trim();
        if name.starts_with(BUILTIN) {
            pages.retain(|page| page.shelf.source == WorkflowSource::BuiltIn);
        }
        let name = name.trim_start_matches(BUILTIN);
        // An abbreviation stands for a name, so it too leads to the spell that overrides its own.
        let is_short = |page: &&Page| page.abbreviation.as_ref().is_some_and(|it| same(it, name));
        let long = pages.iter().find(is_short).map(|page| page.name.clone());
        let position =
            |name: &str| pages.iter().position(|it| same(&it.name, name) || it.has_file_name(name));
        let Some(at) = position(name).or_else(|| position(&long?)) else {
            let known: Vec<_> = pages.iter().map(|page| page.name.as_str()).collect();
            let error =
                Error::invalid(format!("no spell named \"{name}\"{}", suggestion(name, &known)));
            return Err(
                error.hint("A project keeps its own in .flowsmith/spells/ or .claude/spells/, and `-f` takes any file.")
            );
        };
        let page = pages.swap_remove(at);
        let folder = |page: &Page| page.path.as_deref().and_then(Path::parent).map(PathBuf::from);
        let twin =
            pages.iter().find(|it| same(&it.name, &page.name) && folder(it) == folder(&page));
        match (twin.and_then(|it| it.path.as_ref()), &page.path) {
            (Some(other), Some(own)) if !page.has_file_name(name) || same(&page.name, name) => {
                let (own, other) = (own.display(), other.display());
                Err(Error::invalid(format!("both {own} and {other} are named \"{}\"", page.name))
                    .hint("Rename one of them, or choose with `-f`."))
            }
            _ => Ok(page),
        }
    }

    pub fn page_at(&self, path: &str, here: &Path) -> Result<Page> {
        let Found { source, shelf } = self.at_path(path, here)?;
        Ok(Page::of(&Item::File(source.label.into()), &shelf))
    }

    /// What a step type that is not built in stands for, as seen from `spell`.
    fn custom(&self, spell: &Source, kind: &str) -> Option<Custom> {
        let beside =
            Path::new(&spell.label).parent().filter(|it| it.is_absolute()).map(PathBuf::from);
        let known = self.spell_folders().unwrap_or_default().into_iter().map(|(folder, _)| folder);
        let folders =
            beside.into_iter().chain(known).chain(self.repo().map(|repo| repo.join("spells")));
        let files = folders.flat_map(|folder| files_with(&folder.join("steps"), is_spell_file));
        let mut steps = files.map(|path| Page::of(&Item::File(path), &self.user));
        if let Some(step) = steps.find(|it| same(&it.name, kind) || it.has_file_name(kind)) {
            return step.source.ok().map(Custom::Step);
        }
        let project = self.repo().unwrap_or(&self.paths.settings);
        flowsmith_actions::connector::find(kind, project, &self.paths.settings)
            .map(|_| Custom::Connector)
    }

    pub(crate) fn lower(&self, source: &Source, top: &Node) -> Lowered {
        let custom = |kind: &str| self.custom(source, kind);
        flowsmith_spell::is_spell(top).then(|| flowsmith_spell::lower(source, top, &custom))
    }

    pub(crate) fn spell_warnings(&self, source: &Source, top: &Node) -> Vec<String> {
        flowsmith_spell::warnings(source, top, &|kind| self.custom(source, kind))
    }

    /// The workflow that a sound spell stands for, as YAML.
    pub fn convert(&self, source: &Source) -> Result<String> {
        let text = source.text.trim_start_matches('\u{feff}');
        let top: Node = from_yaml(&source.label, text).map_err(super::load::invalid)?;
        let is_ours = || Error::invalid(format!("{} is a workflow already", source.label));
        let lowered =
            self.lower(source, &top).ok_or_else(is_ours)?.map_err(super::load::invalid)?;
        Ok(flowsmith_spell::to_yaml(&lowered))
    }
}
