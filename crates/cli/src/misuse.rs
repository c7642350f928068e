//! Says what the parser found in the form that all our errors have, with the next step.

use std::ffi::OsString;

use clap::{
    Command, CommandFactory,
    error::{ContextKind, ContextValue, ErrorKind},
};
use flowsmith_protocol::{RunId, WorkspaceId, rpc::Error};

use crate::{args::Cli, overview::shown};

/// Words that people try, and what does that here.
const MEANT: [(&str, &str); 5] = [
    ("version", "--version"),
    ("cockpit ui", "open"),
    ("runs gates list ls", "status"),
    ("chats", "sessions"),
    ("rename archive unqueue", "session"),
];

/// Verbs that stand for each other. Whoever tries one is pointed to the first that the command has.
const KIN: [&str; 3] = [
    "remove delete cancel revoke archive rm del forget",
    "show get validate diff status info view",
    "create store add set new",
];

pub fn explain(error: &clap::Error, words: &[OsString]) -> Error {
    let mut cli = Cli::command();
    cli.build();
    let named = words.iter().skip(crate::flags::command_at(words).unwrap_or(words.len()));
    let command = named.fold(&cli, |parent, word| parent.find_subcommand(word).unwrap_or(parent));
    let text = error.to_string();
    let message = match error.kind() {
        _ if lacks_only_flags(error, command) => "nothing says what to change".into(),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand | ErrorKind::MissingSubcommand => {
            "a subcommand is missing".into()
        }
        ErrorKind::MissingRequiredArgument
            if let Some(ContextValue::Strings(missing)) = error.get(ContextKind::InvalidArg) =>
        {
            let missing: Vec<_> = missing.iter().map(|it| in_words(it)).collect();
            format!("`{}` needs {}", command.get_name(), missing.join(", and "))
        }
        _ => text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().into(),
    };
    let usage = usage(error, &text, command);
    let tip = text.lines().find_map(|line| line.trim().strip_prefix("tip: "));
    let hint = next_step(error, command).unwrap_or_else(|| match (tip, usage) {
        (Some(tip), _) => format!("{tip}. `--help` says more."),
        (None, Some(usage)) => format!("The usage is `{usage}`; `--help` says more."),
        (None, None) => "`--help` shows the usage.".into(),
    });
    Error::invalid(message.trim_end()).hint(hint)
}

/// `None` for a command of several forms, and for a flag's bad value, of which the usage says nothing.
fn usage(error: &clap::Error, text: &str, command: &Command) -> Option<String> {
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    let own = argument.filter(|it| !it.starts_with('-')).map(|_| command.clone().render_usage());
    let text = format!("{text}\n\n{}", own.unwrap_or_default());
    let usage = text.split("\n\n").find_map(|part| part.trim().strip_prefix("Usage: "))?;
    (!usage.contains('\n')).then(|| usage.into())
}

/// The parser reports a command that was given none of its flags as it does a missing subcommand.
fn lacks_only_flags(error: &clap::Error, command: &Command) -> bool {
    error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
        && !command.has_subcommands()
}

/// The parser writes a choice of flags as `<--a <A>|--b <B>>`.
fn in_words(argument: &str) -> String {
    let inner = argument.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
    match inner.filter(|it| it.contains("|-")) {
        Some(choices) => choices.replace("|-", " or -"),
        None => argument.into(),
    }
}

/// The command for an id of another kind than was wanted.
fn for_that_id(id: &str, argument: &str) -> Option<String> {
    if let Ok(run) = id.parse::<RunId>() {
        let hint = format!(
            "`flowsmith status {run}` shows its open gates, with the commands that answer them."
        );
        return argument.contains("GATE").then_some(hint);
    }
    let workspace = id.parse::<WorkspaceId>().ok()?;
    Some(format!(
        "That is a workspace's id. `flowsmith workspace diff {workspace}` shows its changes, and `flowsmith workspace --help` the rest."
    ))
}

fn next_step(error: &clap::Error, command: &Command) -> Option<String> {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let is_top = command.get_name() == "flowsmith";
    let choices = || {
        let names: Vec<_> = shown(command).map(Command::get_name).collect();
        format!("It takes one of: {}. `--help` says more.", names.join(", "))
    };
    match error.kind() {
        _ if lacks_only_flags(error, command) => Some("`--help` lists the flags.".into()),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand | ErrorKind::MissingSubcommand => {
            Some(choices())
        }
        ErrorKind::InvalidSubcommand => {
            let typed = context(ContextKind::InvalidSubcommand);
            let meant =
                MEANT.iter().find(|(tried, _)| is_top && tried.split(' ').any(|it| it == typed));
            let kin = KIN.iter().filter(|verbs| !is_top && verbs.split(' ').any(|it| it == typed));
            let kin = kin
                .flat_map(|verbs| verbs.split(' '))
                .find(|verb| shown(command).any(|it| it.get_name() == *verb));
            // The parser puts the likeliest last.
            let nearest = match error.get(ContextKind::SuggestedSubcommand) {
                Some(ContextValue::Strings(names)) => names.last().map(String::as_str),
                _ => None,
            };
            Some(match meant.map(|(_, ours)| *ours).or(kin).or(nearest) {
                Some(name) => format!("Did you mean `{name}`? `--help` lists the commands."),
                None if is_top => "`flowsmith --help` lists the commands.".into(),
                None => choices(),
            })
        }
        ErrorKind::UnknownArgument => {
            let last = command.get_positionals().last()?.get_id().as_str();
            let is_flag = context(ContextKind::InvalidArg).starts_with('-');
            let is_split =
                last == "command" || (!is_flag && ["message", "text", "title"].contains(&last));
            is_split.then(|| format!("Put quotes around the whole {last}."))
        }
        ErrorKind::ValueValidation => {
            let argument = context(ContextKind::InvalidArg);
            ["RUN", "GATE", "SESSION"].iter().any(|id| argument.contains(id)).then(|| {
                for_that_id(&context(ContextKind::InvalidValue), &argument).unwrap_or_else(|| {
                    "`flowsmith status` lists the runs, the chats and the open gates, with their ids.".into()
                })
            })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    fn explained(line: &str) -> Error {
        let words: Vec<OsString> = format!("flowsmith {line}").split(' ').map(Into::into).collect();
        explain(&Cli::command().try_get_matches_from(&words).unwrap_err(), &words)
    }

    #[test]
    fn what_is_wrong_is_said_in_words() {
        let lines = "send-back,schedule create nightly --cron x,spell cast,appearance set,daemon,clean --older-than 7";
        expect![[r#"
            `send-back` needs --message <TEXT>, and <GATE>
            `create` needs --name <NAME> or --workflow <NAME> or --file <FILE>
            `cast` needs NAME|FILE or --name <NAME> or --file <FILE>
            nothing says what to change
            a subcommand is missing
            invalid value '7' for '--older-than <AGE>': write a number and a unit, such as 90m, 12h or 30d
        "#]]
        .assert_eq(
            &lines.split(',').map(|line| explained(line).message + "\n").collect::<String>(),
        );
    }

    #[test]
    fn a_slip_gets_its_next_step() {
        let hint = |line: &str| format!("{line}: {}\n", explained(line).data.hint.unwrap());
        let lines = "stauts,version,runs,zzz,github,-C x prompt,github zzz,chat fix the bug,chat --zzz,\
            guard ls -la,answer g1 use cursors,approve r1,diff g1,diff w1,\
            workspace remove w1,workspace status w1,memory remove k,memory add k,schedule remove a1,spell show x,\
            archive s1,session rename s1 my plan,appearance set,library show default,import x --from y";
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
            approve r1: `flowsmith status r1` shows its open gates, with the commands that answer them.
            diff g1: `flowsmith status` lists the runs, the chats and the open gates, with their ids.
            diff w1: That is a workspace's id. `flowsmith workspace diff w1` shows its changes, and `flowsmith workspace --help` the rest.
            workspace remove w1: Did you mean `archive`? `--help` lists the commands.
            workspace status w1: Did you mean `diff`? `--help` lists the commands.
            memory remove k: Did you mean `delete`? `--help` lists the commands.
            memory add k: Did you mean `store`? `--help` lists the commands.
            schedule remove a1: Did you mean `cancel`? `--help` lists the commands.
            spell show x: Did you mean `validate`? `--help` lists the commands.
            archive s1: Did you mean `session`? `--help` lists the commands.
            session rename s1 my plan: Put quotes around the whole title.
            appearance set: `--help` lists the flags.
            library show default: The usage is `flowsmith library show [OPTIONS] <KIND> <NAME>`; `--help` says more.
            import x --from y: `--help` shows the usage.
        "#]]
        .assert_eq(&lines.split(',').map(hint).collect::<String>());
    }
}
