//! `chat`: one turn, or a conversation; and `ask`, which is one turn about a gate.

use std::path::Path;

use flowsmith_protocol::{
    Confinement, Continuity, GateId, SessionId, SessionView, Tier, TurnStatus,
    method::{GateAsk, SessionSend},
    rpc::{Error, Reason},
};

use super::{
    turn::{self, OnCtrlC},
    upload,
};
use crate::{
    Exit, Result,
    args::{AgentArgs, ChatArgs, either},
    context::{Context, any_folder, command_id, environment, folder, own_absolute, read_input},
    render,
    ui::{Text, Tone, require_whole},
};

pub async fn chat(cx: &mut Context<'_>, args: ChatArgs) -> Result<Exit> {
    let AgentArgs { agent, model, effort, tier, .. } = &args.who;
    let workspace = super::workspace::flag(cx, args.workspace.as_deref()).await?;
    let request = SessionSend {
        command: command_id(),
        session: args.session,
        folder: match (workspace, args.session) {
            (Some(workspace), _) => workspace.folder,
            // A session keeps the folder that it began in.
            (None, Some(_)) => any_folder()?,
            (None, None) => folder()?,
        },
        message: String::new(),
        agent: agent.clone(),
        model: model.clone(),
        effort: effort.clone(),
        tier: *tier,
        attachments: args.attach.iter().map(|file| own_absolute(file)).collect::<Result<_>>()?,
        orchestrate: either(args.orchestrate, args.no_orchestrate),
        continuity: args.who.continuity(),
        env: environment(),
    };
    let message = match args.message {
        Some(dash) if dash == "-" => read_input()?,
        Some(message) => message,
        None if cx.out.can_ask => return converse(cx, request).await,
        None => String::new(),
    };
    if message.trim().is_empty() {
        return Err(Error::invalid("there is no message to send")
            .hint("Give it as an argument, or give `-` and send it to standard input."));
    }
    let view = send(cx, SessionSend { message, ..request }).await?;
    if args.detach {
        return turn::show(cx.out, &view).map(|()| Exit::DONE);
    }
    let view = follow(cx, &view).await?;
    let exit = turn::conclude(cx.out, &view)?;
    if view.turn.status != TurnStatus::Waiting {
        cx.out.progress(&how_to_continue(view.id));
    }
    Ok(exit)
}

async fn send(cx: &mut Context<'_>, mut message: SessionSend) -> Result<SessionView> {
    upload::attachments(cx, &mut message).await?;
    cx.daemon.call(&message).await
}

pub async fn ask(cx: &mut Context<'_>, gate: GateId, question: String) -> Result<Exit> {
    let request = GateAsk { command: command_id(), gate, question, env: environment() };
    let sent = cx.daemon.call(&request).await?;
    turn::conclude(cx.out, &follow(cx, &sent).await?)
}

async fn converse(cx: &mut Context<'_>, mut next: SessionSend) -> Result<Exit> {
    let out = cx.out;
    let help = "/agent, /model, /effort, /tier and /attach set up the next turn. Ctrl-C interrupts a turn, and Ctrl-D ends.";
    let help = Text::of(Tone::Dim, help);
    out.tell(&help);
    loop {
        let message = tokio::select! {
            message = cx.keyboard.read(out, "you>") => message,
            Ok(()) = tokio::signal::ctrl_c() => {
                out.tell(Text::default().end());
                None
            }
        };
        let Some(message) = message else { break };
        match message.to_lowercase().as_str() {
            "" => continue,
            "/exit" | "/quit" => break,
            "/help" => {
                out.tell(&help);
                continue;
            }
            _ => {}
        }
        let sent = match set(&mut next, &message) {
            Ok(false) => {
                let message = SessionSend { command: command_id(), message, ..next.clone() };
                // Only another host can keep a message waiting.
                tokio::select! {
                    sent = send(cx, message) => sent,
                    Ok(()) = tokio::signal::ctrl_c(), if crate::target::host().is_some() => {
                        let words = "The message may have arrived. `flowsmith status` lists the chats.";
                        out.tell(Text::default().end().append(render::warning(words)));
                        return Ok(Exit::INTERRUPTED);
                    }
                }
            }
            Ok(true) => continue,
            Err(error) => Err(error),
        };
        let view = match sent {
            Ok(view) => follow(cx, &view).await?,
            Err(error) if error.data.reason == Reason::Revoked => return Err(error),
            // What was set stays, so that no message goes to another agent than the one that was asked for.
            Err(error) => {
                out.tell(&render::error(&error));
                continue;
            }
        };
        (next.agent, next.model, next.effort, next.attachments) = Default::default();
        (next.session, next.continuity) = (Some(view.id), Continuity::default());
        if turn::conclude(out, &view)? == Exit::WAITING {
            return Ok(Exit::WAITING);
        }
    }
    out.tell(&next.session.map(how_to_continue).unwrap_or_default());
    Ok(Exit::DONE)
}

/// Whether the line was one of the conversation's own commands.
fn set(next: &mut SessionSend, line: &str) -> Result<bool> {
    require_whole(line)?;
    let (name, value) =
        line.split_once(' ').map_or((line, ""), |(name, value)| (name, value.trim()));
    match name.to_lowercase().as_str() {
        _ if line.contains('\n') => return Ok(false),
        "/agent" => next.agent = Some(value.into()),
        "/model" => next.model = Some(value.into()),
        "/effort" => next.effort = Some(value.into()),
        "/tier" => next.tier = Some(value.parse().map_err(Error::invalid)?),
        "/attach" if value.is_empty() => next.attachments.clear(),
        "/attach" => {
            let typed = Path::new(value.trim_matches(['\'', '"']));
            let in_home = std::env::home_dir().zip(typed.strip_prefix("~").ok());
            let file = own_absolute(&in_home.map_or(typed.into(), |(home, rest)| home.join(rest)))?;
            if !file.is_file() {
                return Err(Error::invalid(format!("there is no file {}", file.display())));
            }
            next.attachments.push(file);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

async fn follow(cx: &mut Context<'_>, sent: &SessionView) -> Result<SessionView> {
    let mut text = Text::default();
    if sent.turn.confinement != Confinement::Confined && sent.turn.tier != Tier::FullAccess {
        render::confinement(text.put(Tone::Warn, &sent.turn.agent), sent.turn.confinement);
        text.end();
    }
    if sent.turn.status == TurnStatus::Queued {
        text.put(Tone::Dim, format!("Queued as turn {} of {}.", sent.turn.number, sent.id)).end();
    }
    cx.out.progress(&text);
    turn::follow(cx, sent.id, Some(sent.turn.number), true, OnCtrlC::Interrupt).await
}

pub fn how_to_continue(session: SessionId) -> Text {
    render::commands([(format!("chat --session {session}"), "continue this conversation")])
}
