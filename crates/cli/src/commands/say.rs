//! `say`: sends a stage's agents a follow-up, and prints each one's reply as it comes.

use flowsmith_protocol::{
    GateKind, RunId, RunView, SessionId, StageView, StepStatus, TurnStatus, WorkerView,
    method::{Control, RunControl, RunWatch, SessionTurns},
};
use serde_json::json;

use super::turn::{self, OnCtrlC};
use crate::{
    Exit, Result,
    client::Watch,
    context::{Context, command_id, environment},
    render,
    ui::{Text, Tone},
};

/// How many of a session's last turns are searched for the one that took the message.
const RECENT_TURNS: usize = 8;

pub async fn say(
    cx: &mut Context<'_>,
    run: RunId,
    message: String,
    lane: Option<String>,
) -> Result<Exit> {
    let action = Control::Say { message: message.clone(), lane: lane.clone() };
    let request = RunControl { command: command_id(), run, action, env: environment() };
    let view = cx.daemon.call(&request).await?;
    let mut stage = Stage {
        id: view.ribbon.as_ref().map(|ribbon| ribbon.stage.clone()).unwrap_or_default(),
        watch: Watch::new(&cx.daemon, RunWatch { run }),
        run: view,
    };
    let is_addressed = |worker: &&WorkerView| match (&lane, &worker.lane) {
        (Some(wanted), Some(own)) => own.eq_ignore_ascii_case(wanted.trim()),
        _ => worker.status != StepStatus::Skipped,
    };
    let lanes: Vec<_> = stage.workers().filter(is_addressed).map(|it| it.lane.clone()).collect();

    let (mut replies, mut exit) = (Vec::new(), Exit::DONE);
    for lane in &lanes {
        let Some(session) = stage.until_taken(lane).await? else {
            exit = stage.why_unheard();
            cx.out.progress(&Text::of(Tone::Warn, "The message is queued, and has no reply yet."));
            break;
        };
        if let Some(lane) = lane.as_ref().filter(|_| lanes.len() > 1 && !cx.out.json) {
            cx.out.print(&Text::of(Tone::Strong, format!("{lane}:")));
        }
        // By now a later turn may have begun, such as one that mends a check.
        let turns =
            cx.daemon.call(&SessionTurns { session, before: None, limit: RECENT_TURNS }).await?;
        let ours = turns.iter().filter(|turn| turn.message.contains(message.trim()));
        let number = ours.map(|turn| turn.number).max();
        let view = turn::follow(cx, session, number, true, OnCtrlC::Leave).await?;
        cx.out.tell(&turn::fault(&view));
        let mut reply = turn::value(&view);
        reply["lane"] = json!(lane);
        replies.push(reply);
        match view.turn.status {
            TurnStatus::Done => continue,
            TurnStatus::Failed | TurnStatus::Interrupted => exit = Exit::FAILED,
            TurnStatus::Waiting => exit = Exit::WAITING,
            TurnStatus::Running | TurnStatus::Queued => exit = Exit::INTERRUPTED,
        }
        if exit != Exit::FAILED {
            break;
        }
    }
    if exit == Exit::DONE && !stage.until(|stage| stage.has_settled(&lanes)).await? {
        exit = Exit::INTERRUPTED;
    }
    stage.run = Watch::new(&cx.daemon, RunWatch { run }).next().await?;
    // The reply raised a doubt, or the step failed after it.
    let waits = |worker: &WorkerView| worker.status == StepStatus::Waiting;
    if exit == Exit::DONE && lanes.iter().filter_map(|lane| stage.worker(lane)).any(waits) {
        exit = Exit::WAITING;
    }
    let now = stage.run;
    cx.out
        .result(&json!({"run": run, "replies": replies, "gates": now.gates}), &Text::default())?;
    cx.out.progress(&render::run::after_a_reply(&now));
    Ok(exit)
}

/// The stage that was spoken to, in the newest view of its run.
struct Stage {
    id: String,
    run: RunView,
    watch: Watch<RunView>,
}

impl Stage {
    fn view(&self) -> Option<&StageView> {
        self.run.stages.iter().find(|stage| stage.info.id == self.id)
    }

    fn workers(&self) -> impl Iterator<Item = &WorkerView> {
        self.view().into_iter().flat_map(|stage| &stage.workers)
    }

    fn worker(&self, lane: &Option<String>) -> Option<&WorkerView> {
        self.workers().find(|worker| worker.lane == *lane)
    }

    /// Whether no further step starts.
    fn is_stopped(&self) -> bool {
        let holds = |kind| matches!(kind, GateKind::Paused | GateKind::Doubt);
        self.run.status.has_ended()
            || self.run.held_up
            || self.run.gates.iter().any(|gate| holds(gate.kind) || gate.step.is_none())
    }

    /// False after Ctrl-C.
    async fn until(&mut self, holds: impl Fn(&Self) -> bool) -> Result<bool> {
        while !holds(self) {
            tokio::select! {
                Ok(()) = tokio::signal::ctrl_c() => return Ok(false),
                next = self.watch.next() => self.run = next?,
            }
        }
        Ok(true)
    }

    /// The lane's session, once its agent has the message. `None` if that waits for a person.
    async fn until_taken(&mut self, lane: &Option<String>) -> Result<Option<SessionId>> {
        let taken = |stage: &Self| stage.worker(lane).filter(|it| it.queued.is_empty())?.session;
        let is_busy = |stage: &Self| {
            let status = stage.worker(lane).map(|worker| worker.status);
            matches!(status, Some(StepStatus::Running | StepStatus::Pending | StepStatus::Stale))
                && stage.run.ribbon.as_ref().is_some_and(|ribbon| ribbon.stage == stage.id)
        };
        self.until(|stage| taken(stage).is_some() || stage.is_stopped() || !is_busy(stage)).await?;
        Ok(taken(self))
    }

    fn why_unheard(&self) -> Exit {
        match self.run.gates[..] {
            [_, ..] => Exit::WAITING,
            // The run has been rolled back, and the message waits for the stage's next try.
            [] if self.run.ribbon.as_ref().is_some_and(|it| it.stage != self.id) => Exit::FAILED,
            [] if self.is_stopped() => Exit::FAILED,
            [] => Exit::INTERRUPTED,
        }
    }

    /// The lanes' checks have run and, unless other lanes still work, the stage's gate is open again.
    fn has_settled(&self, lanes: &[Option<String>]) -> bool {
        let (ours, others): (Vec<_>, Vec<_>) = self
            .workers()
            .filter(|worker| worker.status == StepStatus::Running)
            .partition(|worker| lanes.contains(&worker.lane));
        let is_running = self.view().is_some_and(|stage| stage.status == StepStatus::Running);
        self.is_stopped() || (ours.is_empty() && !(others.is_empty() && is_running))
    }
}
