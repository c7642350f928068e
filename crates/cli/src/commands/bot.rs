//! `bot`: sets up chat bots, and says who may use them. A secret is never an argument, and is never shown.

use std::io::{IsTerminal, stdin};

use flowsmith_protocol::{
    method::{BotAdd, BotInvite, BotList, BotPerson, BotPlatform, BotRemove, BotUnbind, BotView},
    rpc::Error,
};
use serde_json::json;

use super::credentials::ask_hidden;
use crate::{
    Exit, Result,
    args::BotCommand,
    context::{Context, read_input},
    render,
    target::aimed,
    ui::{Text, Tone},
};

pub async fn execute(cx: &mut Context<'_>, command: Option<BotCommand>) -> Result<Exit> {
    match command.unwrap_or(BotCommand::List) {
        BotCommand::List => {
            let all = cx.daemon.call(&BotList {}).await?;
            cx.out.result(&all, &list(&all))?;
        }
        BotCommand::Add { secret: Some(_), .. } => {
            return Err(Error::invalid("a secret is not taken as an argument, which others can see")
                .hint("Leave it out to be asked for it, or pipe it in. Your shell's history may have this one now."));
        }
        BotCommand::Add { platform, id, endpoint, secret: None } => {
            let secret = secret(cx, platform, id.is_some()).await?;
            let bot = cx.daemon.call(&BotAdd { platform, id, secret, endpoint }).await?;
            let mut text = Text::of(Tone::Plain, format!("Added the {platform} bot {}.", bot.name));
            text.append(render::commands([
                (format!("bot invite {platform}"), "get a code to bind with"),
                ("daemon install".into(), "on its machine, keep it up after a reboot"),
            ]));
            cx.out.result(&bot, &text)?;
        }
        BotCommand::Remove { platform } => {
            cx.daemon.call_once(&BotRemove { platform }).await?;
            let text = Text::of(Tone::Plain, format!("Removed the {platform} bot."));
            cx.out.result(&json!({"removed": platform}), &text)?;
        }
        BotCommand::Invite { platform, rights } => {
            let code = cx.daemon.call(&BotInvite { platform, rights }).await?;
            let words = format!("Send this to the {platform} bot in a private chat:");
            let mut text = Text::of(Tone::Plain, words);
            text.put(Tone::Command, format!("  bind {}", code.code)).end();
            let terms =
                format!("It binds one person, with the rights `{rights}`, within 10 minutes.");
            cx.out.result(&code, text.put(Tone::Dim, terms).end())?;
        }
        BotCommand::Unbind { platform, person } => {
            let person = cx.daemon.call_once(&BotUnbind { platform, person }).await?;
            cx.out.result(&person, &Text::of(Tone::Plain, format!("Unbound {}.", person.name)))?;
        }
    }
    Ok(Exit::DONE)
}

async fn secret(cx: &mut Context<'_>, platform: BotPlatform, has_id: bool) -> Result<String> {
    let (name, id) = match platform {
        BotPlatform::Telegram => ("The token", None),
        BotPlatform::DingTalk => ("The client secret", Some("client id")),
        BotPlatform::Feishu => ("The app secret", Some("app id")),
    };
    if let Some(id) = id.filter(|_| !has_id) {
        return Err(
            Error::invalid(format!("a {platform} bot needs its {id}")).hint("Give it with `--id`.")
        );
    }
    if !stdin().is_terminal() {
        return read_input();
    }
    ask_hidden(cx, name, "Pipe it in, or add `< FILE`.").await
}

fn list(all: &[BotView]) -> Text {
    if all.is_empty() {
        return Text::of(Tone::Plain, aimed("No bots. `flowsmith bot add PLATFORM` sets one up."));
    }
    let mut text = Text::default();
    for bot in all {
        let (tone, state) = match (bot.is_connected, &bot.problem) {
            (true, _) => (Tone::Good, "connected"),
            (false, None) => (Tone::Warn, "connecting"),
            (false, Some(_)) => (Tone::Bad, "not connected"),
        };
        let endpoint = bot.endpoint.clone().unwrap_or_default();
        let name = [(Tone::Strong, bot.platform.to_string()), (Tone::Plain, bot.name.clone())];
        text.table("", &[[name, [(tone, state.into()), (Tone::Dim, endpoint)]].concat()]);
        if let Some(problem) = &bot.problem {
            text.block("  ", Tone::Warn, problem);
        }
        text.table("  ", &bot.people.iter().map(row).collect::<Vec<_>>());
        if bot.people.is_empty() && bot.problem.is_none() {
            let invite = format!("bot invite {}", bot.platform);
            text.append(render::commands([(invite, "nobody is bound yet")]));
        }
    }
    text
}

fn row(person: &BotPerson) -> Vec<(Tone, String)> {
    let BotPerson { id, name, rights, level, language, bound_at } = person;
    vec![
        (Tone::Strong, name.clone()),
        (Tone::Dim, id.clone()),
        (Tone::Plain, rights.to_string()),
        (Tone::Plain, format!("push {level}")),
        (Tone::Plain, language.to_string()),
        (Tone::Dim, format!("bound {}", render::memory::ago(*bound_at, render::now()))),
    ]
}
