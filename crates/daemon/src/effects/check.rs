//! Runs checks and set-up, in a project's own folder or in a scratch copy that is prepared the same way.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use flowsmith_engine::{
    Shell,
    run::{CheckResult, Outcome, Place, ProjectIndex, Subject},
    tail,
};
use flowsmith_failure::{Explained, Result};
use flowsmith_home::detect;
use flowsmith_protocol::{LogId, rpc::Error};

use super::Job;
use crate::logs::LogWriter;

impl Job {
    pub(super) async fn set_up(
        &self,
        project: ProjectIndex,
        shell: &Shell,
        log: LogId,
    ) -> Result<Outcome> {
        let (place, mut log) = (Place::Project(project), self.log(log));
        let folder = self.folder(place)?;
        let ran = self
            .with_residue(place, async |_, _| self.shell(shell, folder, Some(&mut log), None).await)
            .await?
            .0;
        flowsmith_git::seal_residue(&self.daemon.paths.residue(folder)).explained()?;
        Ok(Outcome::Ran(ran))
    }

    pub(super) async fn check(
        &self,
        place: Place,
        on: &Subject,
        checks: &[Shell],
        log: LogId,
        limit: Option<Duration>,
    ) -> Result<Outcome> {
        let mut log = self.log(log);
        let folder = self.folder(place)?;
        if *on == Subject::Work {
            let work = async |trees, exact| {
                self.run_checks(checks, (folder, &[]), trees, exact, &mut log, limit).await
            };
            let (mut results, wrote) = self.with_residue(place, work).await?;
            results.iter_mut().skip(1).for_each(|result| result.exact &= !wrote);
            return Ok(Outcome::Checked { results });
        }
        let in_scratch = async {
            let mut trees = Vec::new();
            for (position, project) in self.within(place).enumerate() {
                let (worktree, base) = self.isolated(project).await?;
                let merged =
                    if let Subject::Merged(commits) = on { Some(&commits[position]) } else { None };
                let commit = match merged {
                    Some(Some(commit)) => commit.clone(),
                    _ => worktree.fork_point(base).await.explained()?,
                };
                let tree = match (merged, &self.projects[project].tree) {
                    (Some(None), Some(tree)) => tree.clone(),
                    _ => worktree.repo.tree_of(&commit).await.explained()?,
                };
                self.make_scratch(project, &commit, &tree, Some(&mut log)).await?;
                trees.push(tree);
            }
            let folder = if let Place::Project(project) = place {
                self.scratch(project)
            } else {
                self.scratch_root()
            };
            let copies: Vec<_> = self.within(place).collect();
            Ok(Outcome::Checked {
                results: self
                    .run_checks(checks, (&folder, &copies), trees, true, &mut log, limit)
                    .await?,
            })
        };
        let outcome = in_scratch.await;
        self.remove_scratch(place).await;
        outcome
    }

    /// Gives `work` the trees that it begins on and whether the folders hold nothing else; records what it writes,
    /// and says whether there was any.
    async fn with_residue<T>(
        &self,
        place: Place,
        work: impl AsyncFnOnce(Vec<String>, bool) -> Result<T>,
    ) -> Result<(T, bool)> {
        let (git, folders) = (self.git().await, &self.daemon.folders);
        let mut visits = Vec::new();
        let visit_and_work = async {
            for project in self.within(place) {
                let folder = &self.projects[project].spec.folder;
                visits.push(folders.enter(&git, folder, self.daemon.paths.residue(folder)).await?);
            }
            let mut exact = visits.iter().all(|visit| {
                visit.before.raw == visit.before.tree && visit.before.left_out.is_empty()
            });
            for project in self.within(place) {
                exact = exact && self.leftovers(project).await?.is_empty();
            }
            work(visits.iter().map(|visit| visit.before.tree.clone()).collect(), exact).await
        };
        let mut outcome = visit_and_work.await.map(|done| (done, false));
        for visit in visits {
            let wrote = folders.leave(&git, visit).await;
            outcome = wrote.and_then(|wrote| outcome.map(|(done, before)| (done, before || wrote)));
        }
        outcome
    }

    /// `copies` are the projects whose scratch copies are in `folder`.
    async fn run_checks(
        &self,
        checks: &[Shell],
        (folder, copies): (&Path, &[ProjectIndex]),
        trees: Vec<String>,
        exact: bool,
        log: &mut LogWriter,
        limit: Option<Duration>,
    ) -> Result<Vec<CheckResult>> {
        let mut results = Vec::new();
        for shell in checks.iter().take_while(|_| !self.cancel.is_cancelled()) {
            // A check that mends the files must not make the next one pass.
            for &project in copies.iter().filter(|_| !results.is_empty()) {
                self.git()
                    .await
                    .repo(&self.projects[project].spec.repo)
                    .reset_scratch(&self.scratch(project))
                    .await
                    .explained()?;
            }
            log.bytes(format!("$ {}\n", shell.shown()).as_bytes())?;
            let start = Instant::now();
            let ran = self.shell(shell, folder, Some(log), limit).await?;
            let duration_ms = start.elapsed().as_millis() as u64;
            results.push(CheckResult {
                trees: trees.clone(),
                exact,
                exit_code: ran.exit_code,
                output: ran.output,
                duration_ms,
            });
        }
        Ok(results)
    }

    /// The same for each try at an effect, so that a repeat replaces what a crash left.
    fn scratch_root(&self) -> PathBuf {
        self.daemon.paths.scratch().join(format!("{}-{}", self.run, self.effect))
    }

    pub(super) fn scratch(&self, project: ProjectIndex) -> PathBuf {
        self.scratch_root().join(&self.projects[project].spec.name)
    }

    pub(super) async fn make_scratch(
        &self,
        project: ProjectIndex,
        commit: &str,
        tree: &str,
        log: Option<&mut LogWriter>,
    ) -> Result<()> {
        let (spec, path) = (&self.projects[project].spec, self.scratch(project));
        self.git()
            .await
            .repo(&spec.repo)
            .create_scratch(&path, commit, Some(tree))
            .await
            .explained()?;
        // The work may have brought the project its first packages.
        let Some(setup) =
            &spec.setup.clone().or_else(|| detect::setup(&spec.folder).and(detect::install(&path)))
        else {
            return Ok(());
        };
        let ran = self.shell(&Shell::plain(setup), &path, log, None).await?;
        if ran.exit_code != Some(0) {
            return Err(Error::failed(format!(
                "the set-up `{setup}` failed in a fresh copy of {}:\n{}",
                spec.name,
                tail(&ran.output, 2_000)
            )));
        }
        Ok(())
    }

    /// A copy that will not go costs only space, and must not cost the result.
    pub(super) async fn remove_scratch(&self, place: Place) {
        for project in self.within(place) {
            let _ = self
                .git()
                .await
                .repo(&self.projects[project].spec.repo)
                .remove_scratch(&self.scratch(project))
                .await;
        }
        let _ = std::fs::remove_dir(self.scratch_root());
    }
}
