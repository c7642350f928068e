//! All of a person's work at a glance, from stored summaries and what is in memory. It is made only for those who
//! watch, runs no git command and replays nothing.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use flowsmith_failure::Result;
use flowsmith_protocol::{
    ChatSummary, GateView, Isolation, Overview, RunStatus, RunSummary, TurnStatus, WorkspaceId,
    WorkspaceView,
};
use tokio::{sync::watch, time::Instant};

use crate::daemon::Daemon;

/// How many are listed besides those at work.
const LATEST: usize = 200;
const LATEST_ARCHIVED: usize = 50;
/// The least time between two looks, unless a gate has opened.
const INTERVAL: Duration = Duration::from_millis(100);

/// What a stored summary cannot know of itself: whose workspace it is in, and whether one of its agents waits.
pub(crate) struct Backdrop {
    workspaces: Vec<WorkspaceView>,
    gates: Vec<GateView>,
    /// The workspaces' folders, in the order in which they claim what is inside them.
    claims: Vec<(PathBuf, WorkspaceId)>,
}

/// One watcher's overviews.
pub(crate) struct Overviews {
    daemon: Arc<Daemon>,
    commits: watch::Receiver<u64>,
    last: Overview,
    /// When it last looked, and the newest gate then.
    looked: (Instant, u64),
}

impl Daemon {
    pub(crate) fn watch_overview(self: &Arc<Self>) -> Result<Overviews> {
        let commits = self.core.lock().ledger.commits();
        let looked = (Instant::now(), *commits.borrow());
        Ok(Overviews { daemon: self.clone(), last: self.overview()?, commits, looked })
    }

    pub(crate) fn backdrop(&self) -> Result<Backdrop> {
        let mut gates = self.open_gates()?;
        let mut core = self.core.lock();
        for gate in gates.iter_mut().filter(|gate| gate.run.is_none()) {
            let asker = gate.session.and_then(|id| core.sessions.get(&id));
            gate.session = asker.and_then(|live| live.session.parent).or(gate.session);
        }
        let workspaces = self.workspace_views(&mut core)?;
        drop(core);
        let mut claims = Vec::new();
        for workspace in &workspaces {
            let paths = workspace.projects.iter().map(|project| project.path.clone());
            // A folder that was open in place is anyone's once that is archived. Worktrees stay their workspace's.
            let yields = workspace.archived && workspace.isolation == Isolation::None;
            for path in paths.chain([workspace.folder.clone(), self.paths.workspace(workspace.id)])
            {
                let closeness = Reverse((depth(&path), depth(&workspace.folder)));
                claims.push((yields, closeness, workspace.id, path));
            }
        }
        claims.sort();
        claims.dedup();
        let claims = claims.into_iter().map(|(_, _, id, path)| (path, id)).collect();
        Ok(Backdrop { workspaces, gates, claims })
    }

    fn overview(&self) -> Result<Overview> {
        let backdrop = self.backdrop()?;
        let (mut chats, mut runs) = (BTreeMap::new(), BTreeMap::new());
        {
            let core = self.core.lock();
            let sessions = core.sessions.values().map(|live| &live.session);
            let at_work = sessions.filter(|it| it.is_chat() && it.is_live()).map(|it| it.summary());
            let latest = core.ledger.chat_summaries(Some((LATEST, LATEST_ARCHIVED)))?;
            chats.extend(latest.into_iter().chain(at_work).map(|chat| (chat.id, chat)));
            let at_work = core.runs.values().filter(|live| !live.run.is_at_rest());
            let all = core
                .ledger
                .runs(Some(LATEST))?
                .into_iter()
                .chain(at_work.map(|it| it.run.summary()));
            runs.extend(all.map(|run| (run.id, run)));
        }
        let mut chats: Vec<_> = chats.into_values().collect();
        chats.sort_by_key(|chat| Reverse((chat.updated_at, chat.id)));
        chats.iter_mut().for_each(|chat| backdrop.complete_chat(chat));
        let mut runs: Vec<_> = runs.into_values().rev().collect();
        runs.iter_mut().for_each(|run| backdrop.complete_run(run));
        Ok(Overview { workspaces: backdrop.workspaces, chats, runs, gates: backdrop.gates })
    }
}

impl Backdrop {
    pub(crate) fn complete_chat(&self, chat: &mut ChatSummary) {
        let claim = self.claims.iter().find(|(folder, _)| chat.folder.starts_with(folder));
        chat.workspace = claim.map(|(_, id)| *id);
        if chat.status == TurnStatus::Running
            && self.gates.iter().any(|it| it.session == Some(chat.id))
        {
            chat.status = TurnStatus::Waiting;
        }
    }

    fn complete_run(&self, run: &mut RunSummary) {
        run.started_in =
            run.started_in.or_else(|| run.repos.iter().find_map(|repo| self.in_place(repo)));
        if run.status == RunStatus::Running && self.gates.iter().any(|it| it.run == Some(run.id)) {
            run.status = RunStatus::Waiting;
        }
    }

    /// The workspace that has the repository open in place: of several, the closest around it.
    fn in_place(&self, repo: &Path) -> Option<WorkspaceId> {
        let open = self.workspaces.iter().filter(|workspace| {
            workspace.isolation == Isolation::None
                && workspace.projects.iter().any(|it| it.repo == repo)
        });
        open.min_by_key(|it| (it.archived, Reverse(depth(&it.folder)), it.id)).map(|it| it.id)
    }
}

fn depth(path: &Path) -> usize {
    path.components().count()
}

impl Overviews {
    pub(crate) fn last(&self) -> &Overview {
        &self.last
    }

    /// Waits for one that differs from the last.
    pub(crate) async fn next(&mut self) -> Option<Overview> {
        loop {
            self.commits.changed().await.ok()?;
            let (at, gate) = self.looked;
            let opens = async { self.commits.wait_for(|newest| *newest > gate).await.is_ok() };
            let _ = tokio::time::timeout_at(at + INTERVAL, opens).await;
            self.looked = (Instant::now(), *self.commits.borrow_and_update());
            // One that cannot be read now is tried again at the next commit.
            if let Some(overview) = self.daemon.overview().ok().filter(|new| *new != self.last) {
                self.last.clone_from(&overview);
                return Some(overview);
            }
        }
    }
}
