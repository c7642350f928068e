//! The commands that make one change and return.

use std::path::Path;

use flowsmith_protocol::{
    Answer, GateId, RunId, WorkState,
    method::{Control, GateAnswer, ProjectRelink, RunControl, RunGet},
};

use crate::{
    Exit, Result,
    context::{Context, absolute, command_id, environment},
    render::{self, count},
    ui::{Text, Tone},
};

pub async fn answer(cx: &mut Context<'_>, gate: GateId, answer: Answer) -> Result<Exit> {
    let done = match answer {
        Answer::Approve { .. } => "Approved",
        Answer::SendBack { .. } => "Sent back",
        Answer::Next { .. } => "Handed over",
        Answer::Text { .. } => "Answered",
    };
    let answered = cx
        .daemon
        .call(&GateAnswer { command: command_id(), gate, answer, env: environment() })
        .await?;
    let owner = answered.run.map(String::from).or(answered.session.map(String::from));
    let mut text = Text::of(Tone::Plain, format!("{done} {gate}."));
    text.append(render::commands(
        owner.map(|id| (format!("wait {id}"), "follow what comes of it")),
    ));
    cx.out.result(&answered, &text)?;
    Ok(Exit::DONE)
}

pub async fn control(cx: &mut Context<'_>, run: RunId, action: Control) -> Result<Exit> {
    let (is_abort, is_undo) = (action == Control::Abort, action == Control::Undo);
    // The view after an undo does not tell a merge that it took back from one that an earlier undo did.
    let brings_back = is_undo && !cx.out.json && {
        let before = cx.daemon.call(&RunGet { run }).await;
        before.is_ok_and(|it| matches!(it.work, WorkState::Discarded | WorkState::Cleaned))
    };
    let done = match &action {
        Control::Auto { on: true } => Some("It goes on by itself between gates."),
        Control::Auto { on: false } => Some("It waits after every stage."),
        Control::Fix { .. } => Some("The findings are sent."),
        _ => None,
    };
    let run = cx
        .daemon
        .call(&RunControl { command: command_id(), run, action, env: environment() })
        .await?;
    let mut text = render::run::headline(&run);
    text.block("", Tone::Plain, done.unwrap_or_default());
    if is_undo && !brings_back {
        text.append(render::work::undone(&run));
    }
    let state = if is_abort { "kept" } else { "back" };
    for tree in run.worktrees.iter().filter(|tree| (is_abort || is_undo) && tree.present) {
        let words = format!("Its work is {state} on {}, in {}", tree.branch, tree.path.display());
        text.put(Tone::Plain, words).end();
    }
    cx.out.result(&run, text.append(render::run::next(&run)))?;
    Ok(Exit::DONE)
}

pub async fn relink(cx: &mut Context<'_>, from: &Path, to: &Path) -> Result<Exit> {
    // A link left at the old place must not turn the old path into the new one.
    let from = match from.parent().zip(from.file_name()) {
        Some((parent, name)) => absolute(parent)?.join(name),
        None => absolute(from)?,
    };
    let request = ProjectRelink { from, to: absolute(to)?, env: environment() };
    let moved = cx.daemon.call(&request).await?;
    let (runs, sessions) = (count(moved.runs.len(), "run"), count(moved.sessions.len(), "session"));
    let workspaces = count(moved.workspaces.len(), "workspace");
    let words =
        format!("Relinked {workspaces}, {runs} and {sessions} to {}.", request.to.display());
    cx.out.result(&moved, &Text::of(Tone::Plain, words))?;
    Ok(Exit::DONE)
}
