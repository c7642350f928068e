//! `sessions` and `session`: finds chats, and changes one.

use flowsmith_protocol::{
    ChatSummary, SessionId,
    method::{SessionEdit, SessionSearch, SessionUnqueue, SessionWatch},
    rpc::{Error, Reason},
};
use serde_json::json;

use crate::{
    Exit, Result,
    args::SessionCommand,
    context::Context,
    render::{self, shell_word},
    ui::{Text, Tone},
};

pub async fn find(
    cx: &mut Context<'_>,
    words: Vec<String>,
    workspace: Option<String>,
    limit: usize,
) -> Result<Exit> {
    let workspace = super::workspace::flag(cx, workspace.as_deref()).await?.map(|it| it.id);
    let found = cx.daemon.call(&SessionSearch { query: words.join(" "), workspace, limit }).await?;
    cx.out.result(&found, &render::workspace::chats(&found, render::now()))?;
    if let [verb, id, ..] = &words[..]
        && ["rename", "archive", "restore", "unqueue"].contains(&verb.as_str())
        && id.parse::<SessionId>().is_ok()
    {
        let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
        let meant = format!("That was a search. `flowsmith session {}` does it.", words.join(" "));
        cx.out.tell(&render::warning(&meant));
    }
    Ok(Exit::DONE)
}

/// The most recently active chats that are not archived. A search counts the archived ones too.
pub async fn latest(cx: &mut Context<'_>, wanted: usize) -> Result<Vec<ChatSummary>> {
    let mut search = SessionSearch { query: String::new(), workspace: None, limit: wanted };
    loop {
        let found = cx.daemon.call(&search).await?;
        let is_all = found.len() < search.limit;
        let chats = found.into_iter().map(|it| it.chat).filter(|chat| !chat.archived);
        let chats: Vec<_> = chats.take(wanted).collect();
        if is_all || chats.len() == wanted {
            return Ok(chats);
        }
        search.limit = search.limit.saturating_mul(4);
    }
}

pub async fn execute(cx: &mut Context<'_>, command: SessionCommand) -> Result<Exit> {
    let (session, title, archived, done) = match command {
        SessionCommand::Rename { session, title } => (session, Some(title), None, "Renamed"),
        SessionCommand::Archive { session } => (session, None, Some(true), "Archived"),
        SessionCommand::Restore { session } => (session, None, Some(false), "Restored"),
        SessionCommand::Unqueue { session, turn } => return unqueue(cx, session, turn).await,
    };
    let chat = cx.daemon.call(&SessionEdit { session, title, archived }).await?;
    let mut text = Text::of(Tone::Plain, format!("{done} {session}: {}", chat.title));
    text.append(render::commands(
        chat.archived.then(|| (format!("session restore {session}"), "bring it back")),
    ));
    cx.out.result(&chat, &text).map(|()| Exit::DONE)
}

/// The message alone goes to standard output, so that it can be kept or sent again.
async fn unqueue(cx: &mut Context<'_>, session: SessionId, turn: Option<u32>) -> Result<Exit> {
    let hint = format!(
        "`flowsmith status {session}` lists the queue, and `flowsmith abort {session}` stops a turn that has begun."
    );
    let turn = match turn {
        Some(turn) => turn,
        None => {
            let queue = cx.daemon.call(&SessionWatch { session, turn: None }).await?.queue;
            queue.last().map(|last| last.number).ok_or_else(|| {
                Error::refused(format!("{session} has no queued message")).hint(&hint)
            })?
        }
    };
    let taken = cx.daemon.call(&SessionUnqueue { session, turn }).await;
    let taken = taken
        .map_err(|it| if it.data.reason == Reason::Refused { it.hint(&hint) } else { it })?
        .turn;
    let mut told = Text::of(Tone::Dim, format!("Took back turn {turn} of {session}."));
    for file in &taken.attachments {
        told.put(Tone::Dim, format!("  with {}", file.display())).end();
    }
    cx.out.progress(&told);
    if cx.out.json || cx.out.stdout_is_terminal {
        let value = json!({
            "session": session, "turn": turn, "message": taken.message, "attachments": taken.attachments,
        });
        cx.out.result(&value, Text::default().block("", Tone::Plain, &taken.message))?;
    } else {
        cx.out.raw(&taken.message);
        cx.out.raw(if taken.message.ends_with('\n') { "" } else { "\n" });
    }
    Ok(Exit::DONE)
}
