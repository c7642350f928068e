//! Says what the parser found in the form that all our errors have, with the next step.

use std::ffi::OsString;

use clap::{
    Command, CommandFactory,
    error::{ContextKind, ContextValue, ErrorKind},
};
use flowsmith_protocol::rpc::Error;

use crate::{args::Cli, overview::shown};

/// Words that people try, and what does that here.
const MEANT: [(&str, &str); 3] =
    [("version", "--version"), ("cockpit ui", "open"), ("runs gates list ls", "status")];

pub fn explain(error: &clap::Error, words: &[OsString]) -> Error {
    let mut cli = Cli::command();
    cli.build();
    let named = words.iter().skip(crate::flags::command_at(words).unwrap_or(words.len()));
    let command = named.fold(&cli, |parent, word| parent.find_subcommand(word).unwrap_or(parent));
    let text = error.to_string();
    let message = match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand | ErrorKind::MissingSubcommand => {
            "a subcommand is missing"
        }
        _ => text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default(),
    };
    let usage = text.lines().find_map(|line| line.strip_prefix("Usage: "));
    let tip = text.lines().find_map(|line| line.trim().strip_prefix("tip: "));
    let hint = next_step(error, command).unwrap_or_else(|| match (tip, usage) {
        (Some(tip), _) => format!("{tip}. `--help` says more."),
        (None, Some(usage)) => format!("The usage is `{usage}`; `--help` says more."),
        (None, None) => "`--help` shows the usage.".into(),
    });
    Error::invalid(message.trim_end()).hint(hint)
}

fn next_step(error: &clap::Error, command: &Command) -> Option<String> {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let is_top = command.get_name() == "flowsmith";
    let choices = || {
        let names: Vec<_> = shown(command).map(Command::get_name).collect();
        format!("It takes one of: {}. `--help` says more.", names.join(", "))
    };
    match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand | ErrorKind::MissingSubcommand => {
            Some(choices())
        }
        ErrorKind::InvalidSubcommand => {
            let typed = context(ContextKind::InvalidSubcommand);
            let meant =
                MEANT.iter().find(|(tried, _)| is_top && tried.split(' ').any(|it| it == typed));
            // The parser puts the likeliest last.
            let nearest = match error.get(ContextKind::SuggestedSubcommand) {
                Some(ContextValue::Strings(names)) => names.last().map(String::as_str),
                _ => None,
            };
            Some(match meant.map(|(_, ours)| *ours).or(nearest) {
                Some(name) => format!("Did you mean `{name}`? `--help` lists the commands."),
                None if is_top => "`flowsmith --help` lists the commands.".into(),
                None => choices(),
            })
        }
        ErrorKind::UnknownArgument => {
            let last = command.get_positionals().last()?.get_id().as_str();
            let is_flag = context(ContextKind::InvalidArg).starts_with('-');
            let is_split = last == "command" || (!is_flag && ["message", "text"].contains(&last));
            is_split.then(|| format!("Put quotes around the whole {last}."))
        }
        ErrorKind::ValueValidation => {
            let argument = context(ContextKind::InvalidArg);
            ["RUN", "GATE"].iter().any(|id| argument.contains(id)).then(|| {
                "`flowsmith status` lists the runs and the open gates, with their ids.".into()
            })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn a_slip_gets_its_next_step() {
        let hint = |line: &str| {
            let words: Vec<OsString> =
                format!("flowsmith {line}").split(' ').map(Into::into).collect();
            let error = Cli::command().try_get_matches_from(&words).unwrap_err();
            format!("{line}: {}\n", explain(&error, &words).data.hint.unwrap())
        };
        let lines = "stauts,version,runs,zzz,github,-C x prompt,github zzz,chat fix the bug,chat --zzz,\
            guard ls -la,answer g1 use cursors,approve r1,diff g1";
        expect![[r#"
            stauts: Did you mean `status`? `--help` lists the commands.
            version: Did you mean `--version`? `--help` lists the commands.
            runs: Did you mean `status`? `--help` lists the commands.
            zzz: `flowsmith --help` lists the commands.
            github: It takes one of: setup, ci, settings. `--help` says more.
            -C x prompt: It takes one of: score. `--help` says more.
            github zzz: It takes one of: setup, ci, settings. `--help` says more.
            chat fix the bug: Put quotes around the whole message.
            chat --zzz: to pass '--zzz' as a value, use '-- --zzz'. `--help` says more.
            guard ls -la: Put quotes around the whole command.
            answer g1 use cursors: Put quotes around the whole text.
            approve r1: `flowsmith status` lists the runs and the open gates, with their ids.
            diff g1: `flowsmith status` lists the runs and the open gates, with their ids.
        "#]]
        .assert_eq(&lines.split(',').map(hint).collect::<String>());
    }
}
