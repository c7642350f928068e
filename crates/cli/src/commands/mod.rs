//! Carries out each command.

mod appearance;
mod bot;
mod changes;
pub mod chat;
mod control;
pub mod credentials;
pub mod daemon;
mod data;
pub mod diff;
mod github;
mod guard;
mod health;
mod hosts;
mod index;
mod inventory;
mod issue;
mod library;
mod logs;
mod mcp;
mod memory;
mod open;
mod pair;
mod pet;
mod prompt;
mod relay;
mod remote;
mod routing;
pub mod run;
mod say;
pub mod schedule;
mod search;
pub mod service;
mod session;
mod sharing;
mod spell;
pub mod stage;
mod trust;
mod turn;
mod upload;
mod usage;
mod wiring;
mod workspace;

use clap::CommandFactory;
use flowsmith_protocol::{
    Answer,
    method::{
        AgentList, Control, GateList, ModelChange, ModelList, OutsideList, RunDiff, RunGet,
        RunList, SessionList, SessionWatch, WorkflowList,
    },
};
use serde_json::json;

use crate::{
    Exit, Result,
    args::{Cli, Command, GateOrRun, Subject, WorkspaceCommand},
    context::{Context, any_folder, environment},
    demo,
    follow::{self, Gates},
    render,
    target::aimed,
    ui::{Out, Text, Tone, to_json},
};

pub async fn execute(out: &Out, command: Command, workflow_flags: Vec<String>) -> Result<Exit> {
    // Made on demand: some commands work where there is no home folder.
    let cx = || Context::new(out);
    match command {
        Command::Open(args) => open::open(&mut cx()?, args).await,
        Command::Demo { yes } => demo::demo(&mut cx()?, yes).await,
        Command::Run(args) => run::run(&mut cx()?, *args, workflow_flags).await,
        Command::Issue(command) => issue::execute(&mut cx()?, command).await,
        Command::Check { dry_run } => run::check(&mut cx()?, dry_run).await,
        Command::Status { subject, limit } => status(&mut cx()?, subject, limit).await,
        Command::Wait { subject: Subject::Run(run), ask, panes } => {
            let gates = if ask { Gates::Ask } else { Gates::Return };
            Ok(follow::exit(crate::panes::follow(&mut cx()?, run, gates, panes).await?.as_ref()))
        }
        Command::Wait { subject: Subject::Session(session), ask, .. } => {
            turn::wait(&mut cx()?, session, ask).await
        }
        Command::Logs(args) => logs::logs(&mut cx()?, &args).await,
        Command::Diff { run, binary, entrant } => {
            diff::diff(&mut cx()?, RunDiff { run, cursor: None, binary, entrant }).await
        }
        Command::Approve { gate, anyway, message } => {
            control::answer(&mut cx()?, gate, Answer::Approve { anyway, digest: None, message })
                .await
        }
        Command::SendBack { gate, message } => {
            control::answer(&mut cx()?, gate, Answer::SendBack { message }).await
        }
        Command::Answer { gate, text } => {
            control::answer(&mut cx()?, gate, Answer::Text { text }).await
        }
        Command::Ask { at, text } => {
            let cx = &mut cx()?;
            let gate = match at {
                GateOrRun::Gate(gate) => gate,
                GateOrRun::Run(run) => stage::gate_of(cx, run, "gate", |_| true).await?.id,
            };
            chat::ask(cx, gate, text).await
        }
        Command::Stage(command) => stage::execute(&mut cx()?, command).await,
        Command::Abort { subject: Subject::Run(run) } => {
            control::control(&mut cx()?, run, Control::Abort).await
        }
        Command::Abort { subject: Subject::Session(session) } => {
            turn::abort(&mut cx()?, session).await
        }
        Command::Resume { run } => control::control(&mut cx()?, run, Control::Resume).await,
        Command::Rewind { run, step, message } => {
            control::control(&mut cx()?, run, Control::Rewind { step, message }).await
        }
        Command::Discard { run } => control::control(&mut cx()?, run, Control::Discard).await,
        Command::Undo { run } => control::control(&mut cx()?, run, Control::Undo).await,
        Command::Data(command) => data::execute(&mut cx()?, command).await,
        Command::Relink { from, to } => control::relink(&mut cx()?, &from, &to).await,
        Command::Chat(args) => chat::chat(&mut cx()?, args).await,
        Command::Sessions { outside: true, limit, .. } => {
            let all = cx()?.daemon.call(&OutsideList { folder: None, limit: Some(limit) }).await?;
            out.result(&all, &render::outside::sessions(&all, render::now())).map(|()| Exit::DONE)
        }
        Command::Sessions { query, workspace, limit, .. } => {
            session::find(&mut cx()?, query, workspace, limit).await
        }
        Command::Session(command) => session::execute(&mut cx()?, command).await,
        Command::Index(command) => search::execute(&mut cx()?, command).await,
        Command::Memory { command } => memory::execute(&mut cx()?, command).await,
        Command::Meditate(args) => memory::meditate(&mut cx()?, args).await,
        Command::Workspace { command } => {
            workspace::workspace(&mut cx()?, command.unwrap_or(WorkspaceCommand::List)).await
        }
        Command::Spell { command } => spell::execute(&mut cx()?, command).await,
        Command::Workflows => {
            let all =
                cx()?.daemon.call(&WorkflowList { folder: any_folder()?, only: None }).await?;
            out.result(&all, &render::workspace::workflows(&all)).map(|()| Exit::DONE)
        }
        Command::Library { command } => library::library(&mut cx()?, command).await,
        Command::Usage { days, by } => usage::usage(&mut cx()?, days, by).await,
        Command::Skills { command, from } => inventory::skills(&mut cx()?, command, from).await,
        Command::Import(args) => inventory::import(&mut cx()?, args).await,
        Command::Extensions(args) => inventory::extensions(&mut cx()?, args).await,
        Command::Meters { command, from } => inventory::meters(&mut cx()?, command, from).await,
        Command::Pet(args) => pet::execute(&mut cx()?, args).await,
        Command::Routing(command) => routing::execute(out, command).await,
        Command::Wiring(command) => wiring::execute(out, command).await,
        Command::Github(command) => github::execute(out, command).await,
        Command::Health(command) => health::execute(out, command).await,
        Command::Prompt(command) => prompt::execute(out, command).await,
        Command::Guard(command) => guard::execute(out, command).await,
        Command::Hook { .. } | Command::Statusline => unreachable!("they need no runtime"),
        Command::Mcp => mcp::mcp().await,
        Command::Agents { updates } => agents(&mut cx()?, updates).await,
        Command::Models { agent, refresh, add, remove } => {
            let change = add
                .map(|id| ModelChange::Add { id })
                .or(remove.map(|id| ModelChange::Remove { id }));
            let models = cx()?
                .daemon
                .call(&ModelList { agent, refresh, change, env: environment() })
                .await?;
            out.result(&models, &render::list::models(&models))?;
            out.tell(
                &models
                    .fault
                    .as_ref()
                    .map(|fault| render::problem(&fault.message, fault.hint.as_deref()))
                    .unwrap_or_default(),
            );
            Ok(if models.fault.is_some() { Exit::FAILED } else { Exit::DONE })
        }
        Command::Appearance { command } => appearance::execute(&mut cx()?, command).await,
        Command::Bot { command } => bot::execute(&mut cx()?, command).await,
        Command::Credentials { command } => credentials::execute(&mut cx()?, command).await,
        Command::Trust { path, yes, revoke } => {
            trust::trust(&mut cx()?, path.as_deref(), yes, revoke).await
        }
        Command::Schedule { command } => schedule::execute(&mut cx()?, command).await,
        Command::Relay(command) => relay::execute(out, command).await,
        Command::Remote(command) => remote::execute(&mut cx()?, command).await,
        Command::Daemon(command) => daemon::manage(&mut cx()?, &command).await,
        Command::Schema => {
            out.raw(&format!("{}\n", flowsmith_library::WORKFLOW_SCHEMA.trim_end()));
            Ok(Exit::DONE)
        }
        Command::Completions { shell } => completions(out, shell),
        Command::ScriptedAgent { script } => {
            flowsmith_scripted::serve(script.as_deref()).await.map(Exit)
        }
    }
}

async fn status(cx: &mut Context<'_>, subject: Option<Subject>, limit: usize) -> Result<Exit> {
    match subject {
        Some(Subject::Run(run)) => {
            let run = cx.daemon.call(&RunGet { run }).await?;
            cx.out.result(&run, &render::run::report(&run, render::now()))?;
        }
        Some(Subject::Session(session)) => {
            turn::show(cx.out, &cx.daemon.call(&SessionWatch { session, turn: None }).await?)?
        }
        None => {
            let runs = cx.daemon.call(&RunList { limit: Some(limit) }).await?;
            let gates = cx.daemon.call(&GateList {}).await?;
            let chats = cx.daemon.call(&SessionList { limit: Some(limit) }).await?;
            // What is here does not wait for a host that is slow to answer.
            if !cx.out.json {
                let named = session::latest(cx, limit).await?;
                cx.out.print(&render::list::overview(&runs, &named, &chats, &gates, render::now()));
            }
            let chats: Vec<_> = chats.iter().map(turn::value).collect();
            let hosts = hosts::gates(cx).await;
            let all = json!({"runs": runs, "chats": chats, "gates": gates, "hosts": hosts});
            cx.out.result(&all, &Text::default())?;
        }
    }
    Ok(Exit::DONE)
}

async fn agents(cx: &mut Context<'_>, updates: bool) -> Result<Exit> {
    let agents = cx.daemon.call(&AgentList { updates, env: environment() }).await?;
    cx.out.result(&agents, &render::list::agents(&agents))?;
    if !agents.iter().any(|agent| agent.view.installed) {
        let words = aimed("No agent is installed. `flowsmith demo` needs none.");
        cx.out.progress(Text::default().end().append(Text::of(Tone::Warn, words)));
    }
    Ok(Exit::DONE)
}

fn completions(out: &Out, shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "flowsmith", &mut script);
    let script = String::from_utf8_lossy(&script);
    out.raw(&if out.json { to_json(&script)? + "\n" } else { script.into() });
    Ok(Exit::DONE)
}
