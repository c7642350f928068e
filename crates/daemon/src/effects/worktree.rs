//! Makes, looks at, removes and restores a run's worktrees.

use std::path::{Path, PathBuf};

use flowsmith_discipline::fence::steers_a_runner;
use flowsmith_engine::run::{Observation, Outcome, Place, ProjectIndex, Removal};
use flowsmith_failure::{Explained, Result};
use flowsmith_git::Snapshot;
use flowsmith_protocol::{ChangeKind, Changes, FileChange, MAX_LISTED_FILES};

use super::{Job, environment::build_folder};

impl Job {
    pub(super) async fn prepare(&self, project: ProjectIndex) -> Result<Outcome> {
        let spec = &self.projects[project].spec;
        let (mut included, mut warnings) = (None, Vec::new());
        if let Some(worktree) = self.worktree(project).await? {
            match (&spec.base_commit, &spec.seed) {
                (Some(commit), Some(tree)) => {
                    worktree.create_with(commit, tree).await.explained()?
                }
                (Some(commit), None) => {
                    included = worktree.create(commit, spec.include_dirty).await.explained()?
                }
                (None, _) => worktree.fork(self.isolated(project).await?.1).await.explained()?,
            }
            warnings = worktree.repo.prepare(&worktree.path).await.explained()?;
        }
        Ok(Outcome::Prepared { tree: Some(self.snapshot(project).await?.tree), included, warnings })
    }

    /// The folder as it is now. While checks run in it, what they have written is not known yet, so it is the
    /// folder as they found it.
    pub(crate) async fn snapshot(&self, project: ProjectIndex) -> Result<Snapshot> {
        let spec = &self.projects[project].spec;
        self.require_folders(project)?;
        let folder = self.daemon.folders.get(&spec.folder);
        if let Some(checking) = &*folder.lock().await {
            return Ok(checking.before.clone());
        }
        self.git()
            .await
            .snapshot(&spec.folder, Some(&self.daemon.paths.residue(&spec.folder)))
            .await
            .explained()
    }

    pub(super) async fn leftovers(&self, project: ProjectIndex) -> Result<Vec<String>> {
        let Some(worktree) = self.worktree(project).await? else { return Ok(Vec::new()) };
        worktree.leftovers().await.explained()
    }

    /// The projects of `place` that have a tree to look at.
    pub(crate) fn visible(&self, place: Place) -> Vec<ProjectIndex> {
        self.within(place)
            .filter(|&index| {
                self.projects[index].is_present() && self.projects[index].start_tree.is_some()
            })
            .collect()
    }

    /// Those of [`Self::copies_for`] that have a tree to look at.
    pub(crate) fn visible_from(&self, folder: &Path) -> Vec<ProjectIndex> {
        self.copies_for(folder)
            .into_iter()
            .flat_map(|it| self.visible(Place::Project(it)))
            .collect()
    }

    /// What the project's changes are measured from.
    pub(crate) async fn origin(&self, project: ProjectIndex) -> Result<String> {
        let state = &self.projects[project];
        match self.worktree(project).await?.zip(state.spec.base.as_ref()) {
            Some((worktree, base)) => worktree.fork_point(base).await.explained(),
            None => Ok(state.start_tree.clone().unwrap_or_default()),
        }
    }

    /// The git objects that the project's work lies between: what landed, or else its files as they are or were last
    /// seen. `None` if it was never looked at.
    pub(crate) async fn span(&self, project: ProjectIndex) -> Result<Option<(String, String)>> {
        let state = &self.projects[project];
        let tree = if self.visible(Place::Project(project)).is_empty() {
            state.tree.clone()
        } else {
            Some(self.snapshot(project).await?.tree)
        };
        let Some(tree) = tree else { return Ok(None) };
        Ok(Some(match state.landings.last().filter(|it| [&it.work, &it.tree].contains(&&tree)) {
            Some(landing) => (landing.onto.clone(), landing.commit.clone()),
            None => (self.origin(project).await?, tree),
        }))
    }

    pub(super) async fn observe(&self, place: Place) -> Result<Outcome> {
        // So that an abort loses no task's work. One may be on its way out, and its removal keeps its files.
        for fork in self.forks().filter(|_| place == Place::Root) {
            let _ = self.checkpoint(fork).await;
        }
        let mut projects = Vec::new();
        for project in self.visible(place) {
            projects.push(self.observation(project, self.checkpoint(project).await?).await?);
        }
        Ok(Outcome::Observed { projects })
    }

    pub(super) fn checkpoint_message(&self) -> String {
        format!("Work of {} so far", self.run)
    }

    /// As [`Self::snapshot`], and commits a worktree's work on its branch.
    async fn checkpoint(&self, project: ProjectIndex) -> Result<Snapshot> {
        let Some(worktree) = self.worktree(project).await? else {
            return self.snapshot(project).await;
        };
        let folder = self.daemon.folders.get(&worktree.path);
        match &*folder.lock().await {
            Some(checking) => Ok(checking.before.clone()),
            None => Ok(worktree.checkpoint(&self.checkpoint_message()).await.explained()?.snapshot),
        }
    }

    pub(super) async fn observation(
        &self,
        project: ProjectIndex,
        snapshot: Snapshot,
    ) -> Result<Observation> {
        let state = &self.projects[project];
        let (repo, origin) = (self.git().await.repo(&state.spec.repo), self.origin(project).await?);
        let mut changes = repo.changes(&origin, &snapshot).await.explained()?;
        changes.left_out.extend(self.leftovers(project).await?);
        changes.left_out.truncate(MAX_LISTED_FILES);
        self.flag_check_files(project, (&origin, &snapshot.tree), &mut changes).await?;
        let conflicts =
            repo.conflict_markers(&snapshot.tree, &state.conflicts).await.explained()?;
        if changes.file_count == 0 {
            self.hand_over_if_done(project).await;
        }
        Ok(Observation {
            project,
            tree: snapshot.tree,
            changes: Some(changes),
            conflicts: Some(conflicts),
        })
    }

    /// Editing what a check runs is as good as editing a test.
    async fn flag_check_files(
        &self,
        project: ProjectIndex,
        span: (&str, &str),
        changes: &mut Changes,
    ) -> Result<()> {
        fn old_path(file: &FileChange) -> &str {
            file.from.as_ref().unwrap_or(&file.path)
        }
        let spec = &self.projects[project].spec;
        let may_steer =
            |file: &&FileChange| file.kind != ChangeKind::Added || steers_a_runner(&file.path);
        let files: Vec<_> = changes
            .files
            .iter()
            .filter(may_steer)
            .filter(|it| !changes.tests.contains(it))
            .collect();
        let paths: Vec<_> = files.iter().map(|file| old_path(file)).collect();
        let repo = self.git().await.repo(&spec.repo);
        let flagged = repo.changed_check_files(span, &spec.checks, &paths).await.explained()?;
        changes
            .tests
            .extend(files.into_iter().filter(|it| flagged.contains(old_path(it))).cloned());
        Ok(())
    }

    /// A task that is begun again has a second worktree of the same name.
    fn kept(&self, project: ProjectIndex) -> PathBuf {
        let spec = &self.projects[project].spec;
        let number = spec.fork_of.map(|_| format!("-{}", project + 1)).unwrap_or_default();
        self.daemon.paths.kept(self.run, &format!("{}{number}", spec.name))
    }

    pub(super) async fn remove(&self, project: ProjectIndex, why: Removal) -> Result<Outcome> {
        let (state, (worktree, _)) = (&self.projects[project], self.isolated(project).await?);
        let is_fork = state.spec.fork_of.is_some();
        // What a task has learnt follows the run's branch, even if its edits do not.
        if is_fork {
            self.hand_over_learnings(project, "", false).await;
        }
        // Steps after the merge may have learnt more.
        if let (Removal::Landed, Some(landing)) = (why, state.landings.last()) {
            self.hand_over_learnings(project, &landing.commit, false).await;
        }
        worktree.remove(&self.kept(project), why != Removal::Clean).await.explained()?;
        let builds = self.daemon.paths.builds(self.run);
        let _ = std::fs::remove_dir_all(if is_fork {
            build_folder(&builds, &worktree.path)
        } else {
            builds
        });
        // It goes with the last worktree, unless a step left files of its own there.
        let _ = std::fs::remove_dir(&self.root);
        Ok(Outcome::Done)
    }

    pub(super) async fn restore(&self, project: ProjectIndex) -> Result<Outcome> {
        let state = &self.projects[project];
        let (worktree, _) = self.isolated(project).await?;
        // A run that was discarded before its worktree was whole has nothing to bring back.
        if state.start_tree.is_some() {
            worktree.restore(&self.kept(project)).await.explained()?;
        }
        Ok(Outcome::Done)
    }
}
