//! Finds a workflow by its path or its name: in the project, then among the user's own, then among the shipped ones.

use std::path::{Path, PathBuf};

use flowsmith_agents::Spec;
use flowsmith_engine::{Catalog, Plan, Source, closest};
use flowsmith_protocol::{Tailoring, rpc::Error};

use super::projects::Found;
use crate::{Paths, agents::DEMO, config::read_text, failure::Result};

/// Before a name, asks for the shipped workflow whatever else has that name.
pub(super) const BUILTIN: &str = "builtin:";
pub(super) const DEFAULT: &str = "default";
const EXTENSIONS: [&str; 2] = ["yaml", "yml"];
pub(super) const SHIPPED: &[(&str, &str)] = &[
    (DEFAULT, include_str!("../../../../workflows/default.yaml")),
    ("check", include_str!("../../../../workflows/check.yaml")),
    ("merge", include_str!("../../../../workflows/merge.yaml")),
    ("standard", include_str!("../../../../workflows/standard.yaml")),
    ("race", include_str!("../../../../workflows/race.yaml")),
];
const STAGES: &[(&str, &str)] = &[
    ("requirement", include_str!("../../../../workflows/stages/requirement.yaml")),
    ("design", include_str!("../../../../workflows/stages/design.yaml")),
    ("develop", include_str!("../../../../workflows/stages/develop.yaml")),
    ("test", include_str!("../../../../workflows/stages/test.yaml")),
    ("review", include_str!("../../../../workflows/stages/review.yaml")),
];

pub(super) struct Workflows {
    pub(super) project: PathBuf,
    pub(super) user: PathBuf,
}

impl Workflows {
    /// `projects` has at least one.
    pub(super) fn of(projects: &[Found], paths: &Paths) -> Self {
        Self { project: projects[0].root.join(".flowsmith/workflows"), user: paths.workflows() }
    }

    /// Checks a workflow, and those that it calls, against these agents and projects.
    pub(super) fn load(
        &self,
        source: &Source,
        specs: &[Spec],
        projects: &[Found],
        tailoring: &Tailoring,
    ) -> Result<Plan> {
        let agents: Vec<_> = specs.iter().map(|spec| spec.id.as_str()).chain([DEMO]).collect();
        let names: Vec<_> = projects.iter().map(|project| project.name.as_str()).collect();
        let find = |name: &str, caller: &Source| self.called(name, caller);
        let stage = |name: &str, _: &Source| {
            let (name, text) = STAGES
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(name))
                .ok_or(format!("no stage named \"{name}\""))?;
            Ok(Source {
                label: format!("{BUILTIN}stages/{name}"),
                name: (*name).into(),
                text: (*text).into(),
            })
        };
        flowsmith_engine::load(
            source,
            &Catalog {
                find: &find,
                stage: &stage,
                hooks: &[],
                tailoring,
                agents: &agents,
                projects: &names,
            },
        )
        .map_err(|problems| Error::invalid(problems.to_string()))
    }

    /// The run's own workflow. A repository's files run only when they are named, so none can drop the default gate.
    pub(super) fn first(&self, name: Option<&str>, folder: &Path) -> Result<Source> {
        match name {
            Some(name) => find(name, folder, &[&self.project, &self.user]),
            None => find(DEFAULT, folder, &[&self.user]),
        }
    }

    fn called(&self, name: &str, caller: &Source) -> Result<Source, String> {
        let beside = Path::new(&caller.label).parent().unwrap_or(&self.project);
        let folders = if caller.label.starts_with(BUILTIN) {
            &[][..]
        } else {
            &[beside, &self.project, &self.user]
        };
        find(name, beside, folders).map_err(|error| error.message)
    }
}

fn find(name: &str, here: &Path, folders: &[&Path]) -> Result<Source> {
    if name.contains(std::path::is_separator) || has_our_extension(Path::new(name)) {
        let in_folders = folders.iter().map(|folder| folder.join(name));
        let path = [here.join(name)].into_iter().chain(in_folders).find(|path| path.exists());
        return read(&path.unwrap_or(here.join(name)));
    }
    let (name, folders) = name.strip_prefix(BUILTIN).map_or((name, folders), |name| (name, &[]));
    let files: Vec<_> = folders.iter().flat_map(|folder| files_in(folder)).collect();
    if let Some((_, path)) = files.iter().find(|(stem, _)| stem.eq_ignore_ascii_case(name)) {
        return read(path);
    }
    if let Some((name, text)) =
        SHIPPED.iter().find(|(shipped, _)| shipped.eq_ignore_ascii_case(name))
    {
        return Ok(Source {
            label: format!("{BUILTIN}{name}"),
            name: (*name).into(),
            text: (*text).into(),
        });
    }
    let known: Vec<_> = files
        .iter()
        .map(|(stem, _)| stem.as_str())
        .chain(SHIPPED.iter().map(|(name, _)| *name))
        .collect();
    let help = closest(name, known.iter().copied())
        .map_or(format!("there are: {}", known.join(", ")), |other| {
            format!("did you mean \"{other}\"?")
        });
    Err(Error::invalid(format!("no workflow named \"{name}\"; {help}"))
        .hint("A project keeps its own in .flowsmith/workflows/."))
}

fn has_our_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| EXTENSIONS.iter().any(|ours| found.eq_ignore_ascii_case(ours)))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

pub(super) fn files_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        paths.filter(|path| has_our_extension(path)).map(|path| (stem(&path), path)).collect();
    files.sort();
    files
}

pub(super) fn read(path: &Path) -> Result<Source> {
    let text = read_text(path)?
        .ok_or_else(|| Error::invalid(format!("there is no workflow file {}", path.display())))?;
    // One label for each file, however it was reached, lets a cycle of calls be seen.
    let label = path.canonicalize().unwrap_or(path.into()).display().to_string();
    Ok(Source { label, name: stem(path), text })
}
