//! Tells the memory what became of a run's work. A branch has moved by then, so a failure here fails no effect: the
//! learnings stay private until git shows the landing.

use flowsmith_engine::run::ProjectIndex;
use flowsmith_protocol::method::Standpoint;

use super::Job;
use crate::daemon::standpoint;

impl Job {
    /// `with_workspace`, those of the workspace that the run was started in go too.
    pub(super) async fn hand_over_learnings(
        &self,
        project: ProjectIndex,
        commit: &str,
        with_workspace: bool,
    ) {
        let Some(base) = &self.projects[project].spec.base else { return };
        let branches = self.branches(project, with_workspace);
        let (at, landing) = self.landing_of(project, commit);
        let _ = self.daemon.hand_over_learnings(&at, &landing, (&branches, base)).await;
    }

    pub(super) async fn announce_landing(&self, project: ProjectIndex, commit: &str) {
        let (at, _) = self.landing_of(project, commit);
        let _ = self.daemon.announce_landing(&at, &self.branches(project, true), commit).await;
    }

    /// For a project with no change: what was learnt there is true of its base.
    pub(super) async fn hand_over_if_done(&self, project: ProjectIndex) {
        let state = &self.projects[project];
        let is_done = self.daemon.core.lock().run(self.run).is_ok_and(|live| live.run.is_done());
        if is_done && state.spec.entrant.is_none() {
            let commit = state.landings.last().map_or("", |landing| &landing.commit);
            self.hand_over_learnings(project, commit, false).await;
        }
    }

    pub(super) async fn take_back_learnings(&self, project: ProjectIndex, commit: &str) {
        let (at, landing) = self.landing_of(project, commit);
        let _ = self
            .daemon
            .take_back_learnings(&at, &landing, &self.projects[project].spec.folder)
            .await;
    }

    fn branches(&self, project: ProjectIndex, with_workspace: bool) -> Vec<String> {
        let spec = &self.projects[project].spec;
        let workspace = self.spec.started_in.filter(|_| with_workspace && spec.branch.is_some());
        let workspace = workspace.and_then(|id| self.daemon.workspace_branch(id, &spec.repo));
        workspace.into_iter().chain(spec.branch.clone()).collect()
    }

    fn landing_of(&self, project: ProjectIndex, commit: &str) -> (Standpoint, String) {
        let at = standpoint(&self.projects[project].spec.repo, self.inherited.as_ref());
        (at, format!("{}/{commit}", self.key(project)))
    }
}
