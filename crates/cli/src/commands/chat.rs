//! `chat`: one turn, or a conversation.

use std::io::{self, Read};

use flowsmith_protocol::{
    SessionId, SessionView, TurnStatus,
    method::SessionSend,
    rpc::{Error, MAX_REQUEST_BYTES},
};

use super::turn::{self, OnCtrlC};
use crate::{
    Exit, Result,
    args::{AgentArgs, ChatArgs},
    client::too_large,
    context::{Context, command_id, environment, folder},
    failure, render,
    ui::{Text, Tone},
};

pub async fn chat(cx: &mut Context<'_>, args: ChatArgs) -> Result<Exit> {
    let message = match args.message {
        Some(dash) if dash == "-" => read_message()?,
        Some(message) => message,
        None if cx.out.can_ask => return converse(cx, args.session, &args.who).await,
        None => String::new(),
    };
    if message.trim().is_empty() {
        return Err(Error::invalid("there is no message to send")
            .hint("Give it as an argument, or give `-` and send it to standard input."));
    }
    let view = send(cx, args.session, &args.who, message).await?;
    let exit = turn::conclude(cx.out, &view)?;
    if view.turn.status != TurnStatus::Waiting {
        cx.out.progress(&how_to_continue(view.id));
    }
    Ok(exit)
}

async fn converse(
    cx: &mut Context<'_>,
    mut session: Option<SessionId>,
    who: &AgentArgs,
) -> Result<Exit> {
    let out = cx.out;
    out.tell(&Text::of(Tone::Dim, "Ctrl-C interrupts a turn. Ctrl-D ends the conversation."));
    loop {
        let message = tokio::select! {
            message = cx.keyboard.read(out, "you>") => message,
            Ok(()) = tokio::signal::ctrl_c() => {
                out.tell(Text::default().end());
                None
            }
        };
        let Some(message) = message else { break };
        if message.is_empty() {
            continue;
        }
        let view = send(cx, session, who, message).await?;
        session = Some(view.id);
        if turn::conclude(out, &view)? == Exit::WAITING {
            return Ok(Exit::WAITING);
        }
    }
    out.tell(&session.map(how_to_continue).unwrap_or_default());
    Ok(Exit::DONE)
}

async fn send(
    cx: &mut Context<'_>,
    session: Option<SessionId>,
    who: &AgentArgs,
    message: String,
) -> Result<SessionView> {
    let request = SessionSend {
        command: command_id(),
        session,
        folder: folder()?,
        message,
        agent: who.agent.clone(),
        model: who.model.clone(),
        tier: who.tier,
        env: environment(),
    };
    let id = cx.daemon.call(&request).await?.id;
    turn::follow(cx, id, true, OnCtrlC::Interrupt).await
}

fn read_message() -> Result<String> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|error| failure("cannot read standard input", &error))? > MAX_REQUEST_BYTES {
        return Err(too_large());
    }
    let text = String::from_utf8(bytes).map_err(|_| {
        Error::invalid("standard input is not UTF-8 text")
            .hint("Save it as UTF-8, or convert it with `iconv`.")
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

fn how_to_continue(session: SessionId) -> Text {
    render::commands([(format!("chat --session {session}"), "continue this conversation")])
}
