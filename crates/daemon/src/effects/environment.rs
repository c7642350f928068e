//! The variables of a run's agents, commands and checks, and what they may touch.

use std::{
    env::{join_paths, split_paths},
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use flowsmith_host::Env;
use flowsmith_sandbox::Work;

use super::Job;

/// What keeps work in copies of projects from running the checkouts' code.
pub(crate) struct Copies {
    /// The folders of the copies that Python must import from.
    pub(crate) imports: Vec<PathBuf>,
    pub(crate) builds: PathBuf,
}

/// For work in `folder`, of a run or of a workspace.
pub(crate) fn variables(
    env: &Env,
    folder: &Path,
    ports: Option<(u16, u16)>,
    copies: Option<Copies>,
) -> Vec<(OsString, OsString)> {
    let ports = ports
        .into_iter()
        .flat_map(|(first, last)| [("FLOWSMITH_PORT", first), ("FLOWSMITH_PORT_LAST", last)]);
    let mut all: Vec<(&str, OsString)> =
        ports.map(|(name, port)| (name, port.to_string().into())).collect();
    if let Some(Copies { imports, builds }) = copies {
        if !imports.is_empty() {
            let inherited = env.get(OsStr::new("PYTHONPATH")).into_iter().flat_map(split_paths);
            all.extend(
                join_paths(imports.into_iter().chain(inherited)).map(|path| ("PYTHONPATH", path)),
            );
        }
        if shares_cargo_builds(env) {
            let own = build_folder(&builds, folder);
            // Cargo names the cause if this fails.
            let _ = std::fs::create_dir_all(&own);
            all.extend(
                ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
                    .map(|name| (name, own.clone().into())),
            );
        }
    }
    all.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Where work in `folder` builds, if Cargo would otherwise share one place among copies.
pub(super) fn build_folder(builds: &Path, folder: &Path) -> PathBuf {
    builds.join(flowsmith_engine::digest([folder.as_os_str().as_encoded_bytes()]))
}

impl Job {
    /// For work in `folder`: a project's worktree or scratch copy, or the folder that holds several.
    pub(crate) fn variables(&self, env: &Env, folder: &Path) -> Vec<(OsString, OsString)> {
        let has_copies =
            self.projects.iter().any(|project| project.spec.folder != project.spec.repo);
        let copies =
            has_copies.then(|| Copies { imports: self.imports(folder), builds: self.builds() });
        let mut all = variables(env, folder, self.spec.ports, copies);
        all.push(("FLOWSMITH_RUN".into(), self.run.to_string().into()));
        all
    }

    /// A run in a workspace's worktrees builds where that workspace does.
    fn builds(&self) -> PathBuf {
        let is_guest = self.projects.iter().all(|project| project.spec.branch.is_none());
        match self.spec.started_in.filter(|_| is_guest) {
            Some(workspace) => self.daemon.paths.builds(workspace),
            None => self.daemon.paths.builds(self.run),
        }
    }

    /// Other projects can be read, and not written.
    pub(crate) fn work(&self, folder: &Path) -> Work {
        let own = (0..self.own_projects().len())
            .chain(
                self.copies_for(folder).into_iter().filter(|&it| it >= self.own_projects().len()),
            )
            .flat_map(|index| [self.projects[index].spec.folder.clone(), self.scratch(index)]);
        let (mut folders, mut visible): (Vec<_>, Vec<_>) =
            own.partition(|top| top.starts_with(folder) || folder.starts_with(top));
        // A staged run keeps its documents in the root.
        if folder != self.root || !self.spec.plan.is_staged() {
            folders.push(folder.into());
        }
        // In place, the root is wherever the person stood.
        visible.extend(
            self.root.starts_with(self.daemon.paths.worktrees()).then(|| self.root.clone()),
        );
        visible.push(self.daemon.paths.artifacts(&self.run.to_string()));
        let repos = self
            .own_projects()
            .iter()
            .filter(|project| project.spec.is_git)
            .map(|project| project.spec.repo.clone())
            .collect();
        let ports = self.spec.ports.map(|(first, last)| first..=last);
        Work {
            owner: format!("{}-{}", self.run, self.effect),
            folders,
            visible,
            repos,
            ports,
            state: vec![self.builds()],
            ..Work::default()
        }
    }

    /// The work's own packages, which go before those that are installed from the checkout.
    fn imports(&self, folder: &Path) -> Vec<PathBuf> {
        let in_scratch = folder.starts_with(self.daemon.paths.scratch());
        let own = self.copies_for(folder).into_iter().flat_map(|index| {
            let project = &self.projects[index];
            let top = Some(self.scratch(index))
                .filter(|top| in_scratch && top.is_dir())
                .unwrap_or(project.spec.folder.clone());
            project.spec.python_paths.iter().map(move |path| top.join(path))
        });
        own.collect()
    }
}

/// Cargo takes two copies of a crate that build into one folder for the same crate, and can run one's tests for the other.
fn shares_cargo_builds(env: &Env) -> bool {
    let variable = |name| env.get(OsStr::new(name)).map(Path::new);
    let home =
        variable("CARGO_HOME").map(Into::into).or(variable("HOME").map(|home| home.join(".cargo")));
    let settings = home
        .and_then(|home| std::fs::read_to_string(home.join("config.toml")).ok())
        .unwrap_or_default();
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
        .into_iter()
        .any(|name| variable(name).is_some())
        || ["target-dir", "build-dir"].iter().any(|key| settings.contains(key))
}
