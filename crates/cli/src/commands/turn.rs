//! Follows a session's turn: the reply goes to standard output as it comes, and tool calls to standard error.

use std::collections::HashSet;

use flowsmith_protocol::{
    Item, SessionId, SessionView, TurnStatus, TurnView,
    method::{LogPage, LogRead, RunList, SessionInterrupt, SessionWatch},
    rpc::Error,
};
use serde_json::{Value, json};

use crate::{
    Exit, Result,
    client::{LAST_TRY, Watch},
    context::Context,
    render::{self, transcript::Transcript},
    target,
    ui::{
        Out, Text, Tone,
        ask::{self, Asked},
        uncoloured,
    },
};

#[derive(PartialEq)]
pub enum OnCtrlC {
    Interrupt,
    Leave,
}

pub async fn wait(cx: &mut Context<'_>, session: SessionId, ask: bool) -> Result<Exit> {
    let view = follow(cx, session, None, ask, OnCtrlC::Leave).await?;
    conclude(cx.out, &view)
}

pub async fn abort(cx: &mut Context<'_>, session: SessionId) -> Result<Exit> {
    let view = cx.daemon.call(&SessionInterrupt { session }).await?;
    cx.out.result(&value(&view), &headline(&view)).map(|()| Exit::DONE)
}

pub fn show(out: &Out, view: &SessionView) -> Result<()> {
    let mut text = headline(view);
    text.block("  │ ", Tone::Plain, &uncoloured(&view.turn.text))
        .append(fault(view))
        .append(queue(view))
        .append(gates(view));
    out.result(&value(view), &text)
}

/// The messages that wait, and the commands for a session that is at work.
fn queue(SessionView { id, turn, queue, .. }: &SessionView) -> Text {
    let row = |turn: &TurnView| {
        vec![
            (Tone::Dim, format!("turn {}", turn.number)),
            (Tone::Plain, render::brief(&turn.message)),
        ]
    };
    let mut text = Text::default();
    text.table("    ", &queue.iter().map(row).collect::<Vec<_>>());
    let is_at_work = matches!(turn.status, TurnStatus::Queued | TurnStatus::Running);
    let follow = is_at_work.then(|| (format!("wait {id}"), "follow it"));
    let take_back = queue
        .last()
        .map(|it| (format!("session unqueue {id} {}", it.number), "take that message back"));
    text.append(render::commands(follow.into_iter().chain(take_back)));
    text
}

/// Follows one turn, or else every turn that there is. Returns the view that it ended with, or that we left it in.
pub async fn follow(
    cx: &mut Context<'_>,
    session: SessionId,
    turn: Option<u32>,
    ask: bool,
    on_ctrl_c: OnCtrlC,
) -> Result<SessionView> {
    let mut reply = Reply { out: cx.out, transcript: Transcript::default(), cursor: None };
    let rested = tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => None,
        view = until_it_rests(cx, SessionWatch { session, turn }, ask, &mut reply) => Some(view),
    };
    reply.end_line();
    match rested {
        Some(view) => view,
        None => {
            let wanted = SessionWatch { session, turn };
            let Some(host) = target::host() else { return leave(cx, wanted, on_ctrl_c).await };
            tokio::time::timeout(LAST_TRY, leave(cx, wanted, on_ctrl_c)).await.unwrap_or_else(
                |_| {
                    Err(Error::failed(format!("{host} does not answer, so the turn may go on"))
                        .hint(format!("`flowsmith abort {session}` stops it once {host} is back.")))
                },
            )
        }
    }
}

async fn leave(
    cx: &mut Context<'_>,
    wanted: SessionWatch,
    on_ctrl_c: OnCtrlC,
) -> Result<SessionView> {
    let session = wanted.session;
    let view = Watch::new(&cx.daemon, wanted).next().await?;
    // The turn that runs before a queued one is someone else's.
    let is_ours = on_ctrl_c == OnCtrlC::Interrupt
        && matches!(view.turn.status, TurnStatus::Running | TurnStatus::Waiting);
    if is_ours { cx.daemon.call(&SessionInterrupt { session }).await } else { Ok(view) }
}

/// Says how a followed turn stands.
pub fn conclude(out: &Out, view: &SessionView) -> Result<Exit> {
    out.result(&value(view), &gates(view))?;
    out.tell(&fault(view));
    let (exit, words) = match view.turn.status {
        TurnStatus::Done => return Ok(Exit::DONE),
        TurnStatus::Waiting => return Ok(Exit::WAITING),
        TurnStatus::Queued if !view.gates.is_empty() => return Ok(Exit::WAITING),
        TurnStatus::Failed => return Ok(Exit::FAILED),
        TurnStatus::Interrupted if view.turn.started_at.is_none() => {
            (Exit::FAILED, "The message was not sent.".into())
        }
        TurnStatus::Interrupted => (Exit::FAILED, "The turn was interrupted.".into()),
        TurnStatus::Queued => (
            Exit::INTERRUPTED,
            format!(
                "The message stays queued; `flowsmith session unqueue {} {}` takes it back.",
                view.id, view.turn.number
            ),
        ),
        TurnStatus::Running => (
            Exit::INTERRUPTED,
            format!("The turn goes on in the background; `flowsmith abort {}` stops it.", view.id),
        ),
    };
    out.progress(&Text::of(Tone::Warn, target::aimed(words)));
    Ok(exit)
}

async fn until_it_rests(
    cx: &mut Context<'_>,
    wanted: SessionWatch,
    ask: bool,
    reply: &mut Reply<'_>,
) -> Result<SessionView> {
    let mut watch = Watch::new(&cx.daemon, wanted);
    let mut lanes = Vec::new();
    let mut view = watch.next().await?;
    let (mut log, mut was_proposed) = (None, false);
    // A view that is still on its way can list a gate that we have answered.
    let mut answered = HashSet::new();
    loop {
        if log.replace(view.turn.log) != log && !cx.out.json {
            reply.cursor = Some(0);
        }
        let news: Vec<_> =
            view.lanes.iter().filter(|lane| !lanes.contains(*lane)).cloned().collect();
        if !news.is_empty() {
            reply.end_line();
            cx.out.progress(&render::lanes(&news));
            lanes.clone_from(&view.lanes);
        }
        let read =
            |cursor, wait| LogRead { before: None, log: view.turn.log, cursor, tail: None, wait };
        view.gates.retain(|gate| !answered.contains(&gate.id));
        let gate = view.gates.first().cloned();
        if gate.is_none()
            && matches!(
                view.turn.status,
                TurnStatus::Queued | TurnStatus::Running | TurnStatus::Waiting
            )
        {
            let more = read(reply.cursor.unwrap_or_default(), true);
            tokio::select! {
                next = watch.next() => view = next?,
                page = cx.daemon.call(&more), if reply.cursor.is_some() => reply.print(&page?),
            }
            continue;
        }
        while let Some(cursor) = reply.cursor {
            let page = cx.daemon.call(&read(cursor, false)).await?;
            reply.print(&page);
            if page.next == cursor {
                break;
            }
        }
        reply.end_line();
        let Some(gate) = gate.filter(|_| ask && cx.out.can_ask) else {
            if was_proposed {
                cx.out.progress(&started_runs(cx, view.id).await?);
            }
            return Ok(view);
        };
        was_proposed |= gate.proposal.is_some();
        match ask::gate(cx, &gate, None, (&mut watch, &mut view), |view| &view.gates).await? {
            Asked::Closed => answered.insert(gate.id),
            Asked::Left => return Ok(view),
        };
    }
}

/// How to follow the runs that the chat has started.
async fn started_runs(cx: &mut Context<'_>, chat: SessionId) -> Result<Text> {
    let runs = cx.daemon.call(&RunList { limit: Some(20) }).await?;
    let ours = runs.iter().filter(|run| run.chat == Some(chat) && !run.status.has_ended());
    Ok(render::commands(ours.map(|run| (format!("wait {} --ask", run.id), "follow the run"))))
}

struct Reply<'a> {
    out: &'a Out,
    transcript: Transcript,
    /// `None` when there is nothing more to print.
    cursor: Option<u64>,
}

impl Reply<'_> {
    fn print(&mut self, page: &LogPage) {
        let mut said = Text::default();
        for item in &page.items {
            match item {
                Item::Text { .. } | Item::Output { .. } => self.transcript.add(&mut said, item),
                Item::Tool(_) | Item::Notice { .. } | Item::Recalled { .. } => {
                    self.out.print(std::mem::take(&mut said).append(self.transcript.end_line()));
                    let mut done = Text::default();
                    self.transcript.add(&mut done, item);
                    self.out.progress(&done);
                }
                Item::Prompt { .. } | Item::Reasoning { .. } | Item::Unrecognized { .. } => {}
            }
        }
        self.out.print(&said);
        self.cursor = (!page.ended && !self.out.is_closed()).then_some(page.next);
    }

    fn end_line(&mut self) {
        self.out.print(&self.transcript.end_line());
    }
}

pub fn value(view: &SessionView) -> Value {
    let turn = &view.turn;
    let waiting = |it: &TurnView| json!({"turn": it.number, "message": it.message});
    let queue: Vec<_> = view.queue.iter().map(waiting).collect();
    json!({
        "session": view.id, "status": turn.status, "text": turn.text,
        "turn": turn.number, "agent": turn.agent, "model": turn.model, "tier": turn.tier,
        "fault": turn.fault, "usage": turn.usage, "context": view.context, "gates": view.gates, "effort": turn.effort, "confinement": turn.confinement,
        "queued": view.queued, "queue": queue, "lanes": view.lanes, "generation": view.generation, "notes": view.notes,
    })
}

fn headline(view: &SessionView) -> Text {
    let SessionView { id, turn, folder, .. } = view;
    let words = format!(
        "Session {id}, turn {}: {} ({} in {})",
        turn.number,
        turn.status,
        turn.agent,
        folder.display()
    );
    let mut text = Text::default();
    render::confinement(text.put(Tone::Strong, words), turn.confinement);
    let fill =
        view.context.and_then(|fill| fill.used.saturating_mul(100).checked_div(fill.window?));
    let facts = [
        Some(render::usage(turn.usage)).filter(|words| !words.is_empty()),
        fill.map(|percent| format!("context {percent}% full")),
        (view.queued > 0).then(|| format!("{} queued", view.queued)),
    ];
    text.end()
        .block("  ", Tone::Dim, &facts.into_iter().flatten().collect::<Vec<_>>().join("; "))
        .append(render::lanes(&view.lanes));
    text
}

pub fn fault(view: &SessionView) -> Text {
    view.turn
        .fault
        .as_ref()
        .map(|fault| render::problem(&fault.message, fault.hint.as_deref()))
        .unwrap_or_default()
}

fn gates(view: &SessionView) -> Text {
    let mut text = Text::default();
    for gate in &view.gates {
        text.append(render::gate::with_commands(gate, None));
    }
    text
}
