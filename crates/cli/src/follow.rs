//! Follows a run until it ends or waits for a person who is not here.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use flowsmith_protocol::{
    Answer, GateAction, GateKind, GateView, LogId, RunId, RunStatus, RunView,
    method::{GateAnswer, LogRead, RunGet, RunWatch},
};
use tokio::time::{MissedTickBehavior, interval};

use crate::{
    Exit, Result,
    client::{Daemon, Watch},
    context::{Context, command_id, environment},
    render::{
        self,
        progress::{self, Journal},
        run::Shown,
        transcript::Latest,
    },
    ui::{
        Live, Out, Text, Tone,
        ask::{self, Asked},
    },
};

const FRAME: Duration = Duration::from_millis(100);
/// How much of a log's end is read for a step's latest activity.
const ACTIVITY_BYTES: u64 = 16 << 10;

/// What becomes of a gate that opens.
#[derive(Clone, Copy, PartialEq)]
pub enum Gates {
    Return,
    /// On a terminal; otherwise as `Return`.
    Ask,
    /// An approval of work that does not fail; any other gate as `Ask`.
    Approve,
}

/// Follows the run and prints how it stands. `None` after Ctrl-C.
pub async fn follow(cx: &mut Context<'_>, id: RunId, gates: Gates) -> Result<Option<RunView>> {
    let run = attend(cx, id, gates).await?;
    conclude(cx.out, id, run.as_ref(), Shown::Evidence).map(|()| run)
}

pub async fn attend(cx: &mut Context<'_>, id: RunId, gates: Gates) -> Result<Option<RunView>> {
    tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => Ok(None),
        run = until_it_rests(cx, id, gates) => run.map(Some),
    }
}

pub fn conclude(out: &Out, id: RunId, run: Option<&RunView>, shown: Shown) -> Result<()> {
    match run {
        Some(run) => {
            out.progress(Text::default().end());
            out.result(run, &render::run::outcome(run))?;
            out.tell(&render::run::trouble(run, if out.json { Shown::Nothing } else { shown }));
        }
        None => {
            let mut text = Text::default();
            text.end()
                .put(
                    Tone::Warn,
                    format!("Run {id} goes on in the background, with its agents and checks."),
                )
                .end();
            let next = [
                ("wait", " --ask", "follow it again"),
                ("abort", "", "stop it and keep the branch"),
            ];
            text.append(render::commands(
                next.map(|(word, flag, does)| (format!("{word} {id}{flag}"), does)),
            ));
            out.tell(&text);
        }
    }
    Ok(())
}

pub fn exit(run: Option<&RunView>) -> Exit {
    match run.map(|run| run.status) {
        None => Exit::INTERRUPTED,
        Some(RunStatus::Done) => Exit::DONE,
        Some(RunStatus::Waiting) => Exit::WAITING,
        // A run is left running only when it is held up.
        Some(RunStatus::Failed | RunStatus::Aborted | RunStatus::Running) => Exit::FAILED,
    }
}

pub async fn until_it_rests(cx: &mut Context<'_>, id: RunId, gates: Gates) -> Result<RunView> {
    let (out, draws) = (cx.out, cx.out.can_draw && !cx.has_panes);
    let mut watch = Watch::new(&cx.daemon, RunWatch { run: id });
    let mut run = watch.next().await?;
    let (mut journal, mut live, mut activity) =
        (Journal::default(), Live::default(), Activity::default());
    // A view that is still on its way can list a gate that we have answered.
    let mut answered = HashSet::new();
    let mut frames = interval(FRAME);
    frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let news = journal.news(&run, draws, render::now());
        if !news.is_empty() {
            live.clear();
            out.progress(&news);
        }
        if run.status.has_ended() || run.held_up {
            return Ok(run);
        }
        if let Some(gate) = run.gates.iter().find(|gate| !answered.contains(&gate.id)).cloned() {
            live.clear();
            let can_approve =
                gate.kind == GateKind::Approval && gate.actions.contains(&GateAction::Approve);
            if gates == Gates::Approve && can_approve {
                approve(cx, &gate, &run).await?;
            } else if gates == Gates::Return || !out.can_ask {
                return Ok(run);
            } else {
                let shown = match gate.run.filter(|owner| *owner != id) {
                    Some(child) => cx.daemon.call(&RunGet { run: child }).await?,
                    None => run.clone(),
                };
                let asked =
                    ask::gate(cx, &gate, Some(&shown), (&mut watch, &mut run), |run| &run.gates);
                if let Asked::Left = asked.await? {
                    return Ok(run);
                }
            }
            answered.insert(gate.id);
            continue;
        }
        run = loop {
            if draws {
                live.show(&progress::rows(&run, render::now(), |step| activity.line(step.log?)));
            }
            tokio::select! {
                next = watch.next() => break next?,
                _ = frames.tick(), if draws => activity.refresh(&mut cx.daemon, &run).await,
            }
        };
    }
}

async fn approve(cx: &mut Context<'_>, gate: &GateView, run: &RunView) -> Result<()> {
    let mut text = Text::default();
    text.end().append(render::gate::with_work(gate, Some(run)));
    cx.out.progress(text.put(Tone::Plain, "Approved by --yes.").end().end());
    let answer = Answer::Approve { anyway: false, digest: gate.digest.clone(), message: None };
    cx.daemon
        .call(&GateAnswer { command: command_id(), gate: gate.id, answer, env: environment() })
        .await
        .map(drop)
}

/// The cursor and the last words of each working step's log.
#[derive(Default)]
struct Activity(HashMap<LogId, (u64, Latest)>);

impl Activity {
    async fn refresh(&mut self, daemon: &mut Daemon, run: &RunView) {
        let mut before = std::mem::take(&mut self.0);
        for log in progress::working(&run.steps).filter_map(|step| step.log) {
            let (mut cursor, mut latest) = before.remove(&log).unwrap_or_default();
            // The row can do without its activity, and the watch reports a lost daemon.
            if let Ok(page) = daemon
                .call(&LogRead {
                    before: None,
                    log,
                    cursor,
                    tail: Some(ACTIVITY_BYTES),
                    wait: false,
                })
                .await
            {
                page.items.iter().for_each(|item| latest.add(item));
                cursor = page.next;
            }
            self.0.insert(log, (cursor, latest));
        }
    }

    fn line(&self, log: LogId) -> Option<&str> {
        self.0.get(&log)?.1.line()
    }
}
