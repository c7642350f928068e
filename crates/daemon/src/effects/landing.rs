//! Builds the commit that lands, moves the base branch to it, and takes that back.

use flowsmith_engine::run::{Candidate, Outcome, Place, ProjectIndex};
use flowsmith_failure::{Explained, Result};
use flowsmith_git::{Advance, Committed, Merge, Obstacle, Repo, Squash, Undo};
use flowsmith_protocol::{Landing, rpc::Error};

use super::Job;
use crate::workspaces::BaseMove;

impl Job {
    pub(super) async fn merge(
        &self,
        project: ProjectIndex,
        work: &str,
        message: &str,
    ) -> Result<Outcome> {
        let moves_the_base = self.spec.plan.landing == Landing::Merge;
        if moves_the_base {
            self.cancel
                .run_until_cancelled(self.wait_for_our_turn())
                .await
                .ok_or_else(|| Error::failed("cancelled"))?;
        }
        let (worktree, base) = self.isolated(project).await?;
        let (onto, tree, is_empty) = match worktree.merge(base, work).await.explained()? {
            Merge::Conflict { files, .. } => return Ok(Outcome::Conflict { paths: files }),
            Merge::Clean { tip, tree, is_empty } => (tip, tree, is_empty),
        };
        if is_empty {
            return Ok(Outcome::Merged(Candidate {
                work: work.into(),
                commit: onto.clone(),
                onto,
                tree,
            }));
        }
        let (repo, included) = (&worktree.repo, self.projects[project].included.as_deref());
        // Asked now, so that no check is run and no other project lands for a merge that cannot go through.
        if !moves_the_base {
            self.preflight_proposal(project, &onto).await?;
        } else if let Some(obstacle) =
            repo.preflight(base, &onto, &tree, included).await.explained()?
        {
            return obstructed(&obstacle);
        }
        let squash = Squash { key: &worktree.key, parent: &onto, tree: &tree, message };
        let committed = self.cancel.run_until_cancelled(self.commit(project, repo, squash)).await;
        self.remove_scratch(Place::Project(project)).await;
        match committed.ok_or_else(|| Error::failed("cancelled"))?? {
            Committed::Made { commit, tree } => {
                Ok(Outcome::Merged(Candidate { work: work.into(), onto, commit, tree }))
            }
            Committed::Refused { output } => {
                let hint = format!(
                    "For another commit message, use `flowsmith approve GATE -m TEXT`. Mend files in {} and retry, \
 or have the agent do so with `flowsmith rewind {} STEP -m TEXT`.",
                    worktree.path.display(),
                    self.run
                );
                Err(Error::refused(format!(
                    "a git hook refused the commit:\n{}",
                    output.trim_end()
                ))
                .hint(hint))
            }
        }
    }

    /// Runs that land in one repository queue up, since each landing would make the others start over.
    async fn wait_for_our_turn(&self) {
        let repos = || self.own_projects().iter().map(|project| &project.spec.repo);
        loop {
            let mut ahead = {
                let core = &mut *self.daemon.core.lock();
                core.landing
                    .retain(|_, run| core.runs.get(run).is_some_and(|live| live.run.is_landing()));
                // A restart forgets the queue, and a run that was under way must keep its place.
                for live in core.runs.values().filter(|live| live.run.has_its_turn()) {
                    for project in live.run.own_projects() {
                        core.landing.entry(project.spec.repo.clone()).or_insert(live.run.id);
                    }
                }
                match repos()
                    .filter_map(|repo| core.landing.get(repo))
                    .find(|run| **run != self.run)
                {
                    Some(run) => core.runs[run].changed.subscribe(),
                    None => {
                        return core.landing.extend(repos().map(|repo| (repo.clone(), self.run)));
                    }
                }
            };
            // The sender stays for as long as this receiver does.
            let _ = ahead.changed().await;
        }
    }

    async fn commit(
        &self,
        project: ProjectIndex,
        repo: &Repo,
        squash: Squash<'_>,
    ) -> Result<Committed> {
        if !repo.has_commit_hooks(squash.parent).await.explained()? {
            return repo.landing_commit(squash, None).await.explained();
        }
        self.make_scratch(project, squash.parent, squash.tree, None).await?;
        repo.landing_commit(squash, Some(&self.scratch(project))).await.explained()
    }

    pub(super) async fn advance(
        &self,
        project: ProjectIndex,
        candidate: &Candidate,
    ) -> Result<Outcome> {
        let (worktree, base) = self.isolated(project).await?;
        let (Candidate { onto, commit, .. }, state) = (candidate, &self.projects[project]);
        if commit != onto {
            self.announce_landing(project, commit).await;
            let moved = worktree.repo.advance(base, onto, commit, state.included.as_deref());
            if let Advance::Refused(obstacle) = moved.await.explained()? {
                return obstructed(&obstacle);
            }
        }
        // Until the last branch has moved the others may go back, so the workspace must not follow them.
        if self.daemon.core.lock().run(self.run)?.run.is_last_move(self.effect) {
            for (index, state) in self.own_projects().iter().enumerate() {
                let before = state.landings.len() - state.halfway;
                let own = (index == project).then_some(candidate);
                let landing = state.landings.get(before).or(own);
                if let Some(landing) = own.or(state.landings.last()) {
                    self.hand_over_learnings(index, &landing.commit, true).await;
                }
                if let Some(landing) = landing.filter(|it| it.commit != it.onto) {
                    let (seed, commit) = (state.spec.seed.clone(), landing.commit.clone());
                    let moved = match seed.filter(|_| before == 0) {
                        Some(seed) => BaseMove::Landed { seed, commit },
                        None => BaseMove::Other,
                    };
                    self.tell_the_workspace(index, moved).await;
                }
            }
        }
        Ok(Outcome::Done)
    }

    /// Part of the effect, so that a crash repeats it.
    async fn tell_the_workspace(&self, project: ProjectIndex, moved: BaseMove) {
        if let Some(workspace) = self.spec.started_in {
            let repo = &self.projects[project].spec.repo;
            self.daemon.follow_base(workspace, repo, self.env().await, moved).await;
        }
    }

    pub(super) async fn catch_up(&self, project: ProjectIndex) -> Result<Outcome> {
        let (worktree, base) = self.isolated(project).await?;
        let folder = self.daemon.folders.get(&worktree.path);
        let (_alone, _editing) = (folder.lock().await, self.daemon.folders.edit(&worktree.path));
        Ok(Outcome::Conflict { paths: worktree.merge_base_in(base).await.explained()?.conflicts })
    }

    pub(super) async fn unland(
        &self,
        project: ProjectIndex,
        landing: &Candidate,
    ) -> Result<Outcome> {
        let state = &self.projects[project];
        let outcome = self.take_back(project, landing).await;
        if outcome.is_ok() {
            self.take_back_learnings(project, &landing.commit).await;
        }
        outcome.map_err(|mut error| {
            // Nobody asked for this undo, so its failure must say what was being done.
            if state.halfway > 0 {
                let name = &state.spec.name;
                error.message = format!("the merge in {name} could not be taken back: {error}");
            }
            error
        })
    }

    /// So that an undo over several projects does not stop halfway for something that a person can clear first.
    pub(crate) async fn require_a_clear_way_back(&self) -> Result<()> {
        let landed = self
            .own_projects()
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, it.landings.last()?)));
        let landed: Vec<_> = landed.filter(|(_, it)| it.commit != it.onto).collect();
        for &(project, landing) in landed.iter().filter(|_| landed.len() > 1) {
            let (worktree, base) = self.isolated(project).await?;
            if let Some(obstacle) =
                worktree.repo.undo_obstacle(base, &landing.commit).await.explained()?
            {
                let name = &self.projects[project].spec.name;
                return Err(Error::refused(format!(
                    "nothing was taken back, because in {name} {obstacle}"
                ))
                .hint(obstacle.hint()));
            }
        }
        Ok(())
    }

    async fn take_back(&self, project: ProjectIndex, landing: &Candidate) -> Result<Outcome> {
        let (worktree, base) = self.isolated(project).await?;
        let done = |how| Ok(Outcome::Unlanded { how });
        let short = |commit: &str| commit.chars().take(12).collect::<String>();
        if landing.commit == landing.onto {
            return done(format!("the merge had changed nothing on {base}"));
        }
        let undo = worktree.repo.undo(&worktree.key, base, &landing.commit).await.explained()?;
        if !matches!(undo, Undo::Conflict { .. } | Undo::Refused(_)) {
            let state = &self.projects[project];
            let moved = match state.spec.seed.is_some() && state.landings.len() == 1 {
                true if state.halfway > 0 => {
                    BaseMove::RolledBack { commit: landing.commit.clone() }
                }
                true => BaseMove::Undone { commit: landing.commit.clone() },
                false => BaseMove::Other,
            };
            self.tell_the_workspace(project, moved).await;
        }
        match undo {
            Undo::MovedBack { to } => done(format!("{base} is back at {}", short(&to))),
            Undo::Reverted { commit } => {
                done(format!("the new commit {} on {base} reverts it", short(&commit)))
            }
            Undo::AlreadyGone => done(format!("{base} no longer holds it")),
            Undo::Conflict { files } => {
                let error = Error::refused(format!(
                    "later commits on {base} changed the same lines in {}",
                    files.join(", ")
                ));
                Err(error
                    .hint(format!("Nothing was changed. Use `git revert {}`.", landing.commit)))
            }
            Undo::Refused(obstacle) => Err(refusal(&obstacle)),
        }
    }
}

fn obstructed(obstacle: &Obstacle) -> Result<Outcome> {
    match obstacle {
        Obstacle::BaseMoved { .. } => Ok(Outcome::BaseMoved),
        Obstacle::Overlap { .. } | Obstacle::Busy { .. } => Err(refusal(obstacle)),
    }
}

fn refusal(obstacle: &Obstacle) -> Error {
    Error::refused(obstacle.to_string()).hint(obstacle.hint())
}
