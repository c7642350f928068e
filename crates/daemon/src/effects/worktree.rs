//! Makes, looks at, removes and restores a run's worktrees.

use flowsmith_engine::run::{Observation, Outcome, Place, ProjectIndex, Removal};
use flowsmith_git::Snapshot;
use flowsmith_protocol::{ChangeKind, Changes, MAX_LISTED_FILES};

use super::Job;
use crate::failure::{Explained, Result};

impl Job {
    pub(super) async fn prepare(&self, project: ProjectIndex) -> Result<Outcome> {
        let spec = &self.projects[project].spec;
        let (mut included, mut warnings) = (None, Vec::new());
        if let (Some(worktree), Some(commit)) = (self.worktree(project).await?, &spec.base_commit) {
            match &spec.seed {
                Some(tree) => worktree.create_with(commit, tree).await.explained()?,
                None => included = worktree.create(commit, spec.include_dirty).await.explained()?,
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
        let mut projects = Vec::new();
        for project in self.visible(place) {
            let state = &self.projects[project];
            let snapshot = match self.worktree(project).await? {
                Some(worktree) => {
                    let folder = self.daemon.folders.get(&worktree.path);
                    let checking = folder.lock().await;
                    match &*checking {
                        Some(checking) => checking.before.clone(),
                        None => {
                            worktree
                                .checkpoint(&format!("Work of {} so far", self.run))
                                .await
                                .explained()?
                                .snapshot
                        }
                    }
                }
                None => self.snapshot(project).await?,
            };
            let repo = self.git().await.repo(&state.spec.repo);
            let mut changes =
                repo.changes(&self.origin(project).await?, &snapshot).await.explained()?;
            changes.left_out.extend(self.leftovers(project).await?);
            changes.left_out.truncate(MAX_LISTED_FILES);
            self.flag_check_files(project, &snapshot.tree, &mut changes).await?;
            let conflicts =
                repo.conflict_markers(&snapshot.tree, &state.conflicts).await.explained()?;
            if changes.file_count == 0 {
                self.hand_over_if_done(project).await;
            }
            projects.push(Observation {
                project,
                tree: snapshot.tree,
                changes: Some(changes),
                conflicts: Some(conflicts),
            });
        }
        Ok(Outcome::Observed { projects })
    }

    /// Editing what a check runs is as good as editing a test.
    async fn flag_check_files(
        &self,
        project: ProjectIndex,
        tree: &str,
        changes: &mut Changes,
    ) -> Result<()> {
        let spec = &self.projects[project].spec;
        let words: Vec<_> = spec.checks.iter().flat_map(|check| check.split_whitespace()).collect();
        let runs = |programs: &[&str]| words.iter().any(|word| programs.contains(word));
        let is_script = |path: &str| {
            let started = words
                .windows(2)
                .filter(|pair| ["sh", "bash", "python", "python3", "node"].contains(&pair[0]))
                .map(|pair| pair[1]);
            started
                .chain(words.iter().copied().filter(|word| word.starts_with("./")))
                .any(|word| word.trim_start_matches("./") == path)
        };
        for file in changes.files.iter().filter(|file| file.kind != ChangeKind::Added) {
            let path = file.from.as_ref().unwrap_or(&file.path);
            let defines_a_check = match path.to_lowercase().as_str() {
                "makefile" | "gnumakefile" => runs(&["make"]),
                "justfile" | ".justfile" => runs(&["just"]),
                "package.json" if runs(&["npm", "pnpm", "yarn", "bun"]) => {
                    let (repo, from) =
                        (self.git().await.repo(&spec.repo), self.origin(project).await?);
                    repo.changes_line(
                        &from,
                        tree,
                        path,
                        r#""(pre|post)?(test|lint|check)[^"]*" *:"#,
                    )
                    .await
                    .explained()?
                }
                _ => is_script(path),
            };
            if defines_a_check && !changes.tests.contains(file) {
                changes.tests.push(file.clone());
            }
        }
        Ok(())
    }

    pub(super) async fn remove(&self, project: ProjectIndex, why: Removal) -> Result<Outcome> {
        let (worktree, _) = self.isolated(project).await?;
        // Steps after the merge may have learnt more.
        if let (Removal::Landed, Some(landing)) = (why, self.projects[project].landings.last()) {
            self.hand_over_learnings(project, &landing.commit, false).await;
        }
        let kept = self.daemon.paths.kept(self.run, &self.projects[project].spec.name);
        worktree.remove(&kept, why != Removal::Clean).await.explained()?;
        let _ = std::fs::remove_dir_all(self.daemon.paths.builds(self.run));
        // It goes with the last worktree, unless a step left files of its own there.
        let _ = std::fs::remove_dir(&self.root);
        Ok(Outcome::Done)
    }

    pub(super) async fn restore(&self, project: ProjectIndex) -> Result<Outcome> {
        let state = &self.projects[project];
        let (worktree, _) = self.isolated(project).await?;
        // A run that was discarded before its worktree was whole has nothing to bring back.
        if state.start_tree.is_some() {
            worktree
                .restore(&self.daemon.paths.kept(self.run, &state.spec.name))
                .await
                .explained()?;
        }
        Ok(Outcome::Done)
    }
}
