//! The repositories that a run is asked to work on, and whether each is fit for its workflow.

use std::path::{Path, PathBuf};

use flowsmith_engine::{
    Action, Plan,
    run::{Effect, ProjectSpec},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_git::Git;
use flowsmith_home::{MAX_PROJECTS, config::ProjectConfig, detect, project_name};
use flowsmith_protocol::{
    Dirty, Isolation,
    method::RunRequest,
    rpc::{Error, Reason},
};

use crate::{
    daemon::Daemon,
    runs::LiveRun,
    workspaces::{Project, Workspace},
};

const FILES_NAMED: usize = 10;

pub(super) struct Found {
    pub(super) name: String,
    pub(super) root: PathBuf,
    /// Why git cannot work here. A workflow that runs in place and judges no tree does not mind.
    without_git: Option<Error>,
    /// Its worktree in the workspace that the run is started in.
    pub(super) kept: Option<Project>,
}

/// At least one.
pub(super) async fn find(
    git: &Git,
    request: &RunRequest,
    workspace: Option<&Workspace>,
) -> Result<Vec<Found>> {
    if request.repos.len() > MAX_PROJECTS {
        return Err(Error::invalid(format!("a run has at most {MAX_PROJECTS} repositories")));
    }
    let folders = if request.repos.is_empty() {
        std::slice::from_ref(&request.folder)
    } else {
        &request.repos
    };
    let mut found = Vec::<Found>::new();
    for folder in folders.iter().map(|folder| request.folder.join(folder)) {
        let (root, without_git) = match git.open(&folder).await.explained() {
            Ok(repo) => (repo.root().to_owned(), None),
            Err(error) if folder.is_dir() => (folder, Some(error)),
            Err(error) if request.repos.is_empty() => return Err(error),
            Err(error) => return Err(error.hint("Check the path given for the repository.")),
        };
        if found.iter().any(|other| other.root == root) {
            continue;
        }
        let kept = workspace.and_then(|it| it.projects.iter().find(|it| it.repo == root)).cloned();
        let name = match &kept {
            Some(project) => project.name.clone(),
            None => project_name(&root, found.iter().map(|other| other.name.as_str())),
        };
        found.push(Found { name, root, without_git, kept });
    }
    Ok(found)
}

/// As many of the files as a message can name.
pub(crate) fn some_of(files: &[String]) -> String {
    let (named, others) = files.split_at(files.len().min(FILES_NAMED));
    match others.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

impl Daemon {
    /// The project as the run will know it, still in its own checkout, and whether its checks were detected.
    pub(super) async fn describe(
        &self,
        git: &Git,
        found: &Found,
        plan: &Plan,
        request: &RunRequest,
    ) -> Result<(ProjectSpec, bool)> {
        if let Some(error) = found.without_git.as_ref().filter(|_| plan.needs_git()) {
            return Err(error.clone());
        }
        let (root, is_git) = (&found.root, found.without_git.is_none());
        let config = ProjectConfig::read(root)?;
        let mut spec = ProjectSpec {
            name: found.name.clone(),
            repo: root.clone(),
            folder: root.clone(),
            is_git,
            ..ProjectSpec::default()
        };
        self.require_trust(root, &config, plan.isolation == Isolation::Worktree)?;
        let is_detected = config.checks.is_none();
        if super::runs_checks(plan) {
            spec.checks = config.checks.unwrap_or_else(|| detect::checks(root));
        }
        if plan.isolation == Isolation::None {
            spec.folder = found.kept.as_ref().map_or(spec.folder, |project| project.path.clone());
            return match request.base {
                Some(_) => Err(Error::invalid(format!(
                    "the workflow \"{}\" runs in place, so it takes no --base",
                    plan.name
                ))),
                None => Ok((spec, is_detected)),
            };
        }
        if root.starts_with(self.paths.worktrees()) {
            let error = Error::refused(format!(
                "{} is another run's worktree, which goes when that run lands",
                root.display()
            ));
            return Err(error
                .hint("Start in your own checkout. `--base BRANCH` builds on that run's branch."));
        }
        let repo = git.repo(root);
        let own = found.kept.as_ref().and_then(|project| project.own.as_ref());
        let base =
            repo.base(own.map(|own| &*own.base).or(request.base.as_deref())).await.explained()?;
        if plan.uses(Action::GitMerge) {
            repo.require_identity().await.explained()?;
        }
        (spec.base, spec.base_commit) = (Some(base.branch), Some(base.commit));
        spec.include_dirty = own.is_none() && request.dirty == Some(Dirty::Include);
        spec.setup = self.trusted_setup(root)?;
        Ok((spec, is_detected))
    }

    pub(super) async fn refuse_if_dirty(
        &self,
        git: &Git,
        spec: &ProjectSpec,
        plan: &Plan,
        request: &RunRequest,
    ) -> Result<()> {
        let repo = git.repo(&spec.repo);
        if plan.isolation == Isolation::None
            || request.dirty == Some(Dirty::Omit)
            || repo.dirty_files().await.explained()?.is_empty()
        {
            return Ok(());
        }
        // They may be the files of another run's landing, even of one that a restart has yet to finish.
        self.until_no_branch_moves_in(&spec.repo).await;
        if request.dirty.is_some() {
            return Ok(());
        }
        let files = repo.dirty_files_at_rest().await.explained()?;
        if files.is_empty() {
            return Ok(());
        }
        let why = format!("{} has uncommitted changes to {}", spec.name, some_of(&files));
        let error = Error::new(Reason::Dirty, why);
        Err(error.hint("Commit them, or pass `--dirty include` to take them along or `--dirty omit` to leave them behind."))
    }

    /// A run that cannot record its progress is not waited for.
    async fn until_no_branch_moves_in(&self, repo: &Path) {
        let moves_one = |live: &&LiveRun| {
            let is_move = |(_, effect): (_, &Effect)| {
                matches!(effect, Effect::Advance { project, .. } | Effect::Unland { project, .. }
                    if live.run.projects[*project].spec.repo == repo)
            };
            live.stall().is_ok() && live.run.effects().any(is_move)
        };
        loop {
            let mover =
                self.core.lock().runs.values().find(moves_one).map(|it| it.changed.subscribe());
            let Some(mut changes) = mover else { return };
            // The sender stays for as long as this receiver does.
            let _ = changes.changed().await;
        }
    }
}
