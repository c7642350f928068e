//! Prints the guard's verdict on a command. It needs no daemon, and writes nothing.

use std::env;

use flowsmith_guard::{Around, Decision, Verdict, judge_in};
use serde_json::json;

use crate::{
    Exit, Result,
    args::GuardCommand,
    context::read_input,
    ui::{Out, Text, Tone},
};

pub async fn execute(out: &Out, GuardCommand::Guard { command }: GuardCommand) -> Result<Exit> {
    let command = if command == "-" { read_input()? } else { command };
    let (folder, home) = (env::current_dir().ok(), env::home_dir());
    let around = Around { folder: folder.as_deref(), home: home.as_deref() };
    let Verdict { decision, reason, .. } = judge_in(&command, &around);
    let (tone, exit) = match decision {
        Decision::Allow => (Tone::Good, Exit::DONE),
        Decision::Ask => (Tone::Warn, Exit::FAILED),
        Decision::Deny => (Tone::Bad, Exit::FAILED),
    };
    let mut text = Text::default();
    text.put(tone, decision.as_str()).put(Tone::Plain, format!(": {reason}")).end();
    out.result(&json!({"decision": decision.as_str(), "reason": reason}), &text)?;
    Ok(exit)
}
