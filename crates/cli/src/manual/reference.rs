//! Writes `docs/commands.md` and `docs/commands/` from the parser's definitions.

use std::fs;

use clap::{Arg, Command, CommandFactory};
use expect_test::expect_file;
use flowsmith_testkit::manual::root;

use crate::{
    args::Cli,
    overview::{grouped, shown},
};

const NOTICE: &str = "<!-- Generated from crates/cli/src/args. \
    To write it again: UPDATE_EXPECT=1 cargo test -p flowsmith --bins manual -->";

const INTRO: &str = "\
This is the text of `--help`, for every command. `flowsmith` alone opens [the cockpit](cockpit.md). [First steps](first-steps.md) shows
the main commands at work, and [Scripts](scripts.md) has the ids, the exit statuses and what `--json` prints.";

fn cli() -> Command {
    let mut cli = Cli::command();
    cli.build();
    cli
}

/// Help is plain text but for its backquotes.
fn prose(text: impl ToString) -> String {
    let part = |(at, part): (usize, &str)| match at % 2 {
        0 => part.replace('<', "\\<").replace('*', "\\*").replace('$', "\\$"),
        _ => format!("`{part}`"),
    };
    text.to_string().split('`').enumerate().map(part).collect()
}

fn row(name: &str, meaning: &str) -> String {
    format!(
        "| {} | {} |\n",
        name.replace('|', "\\|"),
        meaning.replace('|', "\\|").replace('\n', " ")
    )
}

fn about(command: &Command) -> String {
    command.get_about().map(prose).unwrap_or_default()
}

fn argument(arg: &Arg) -> String {
    let short = arg.get_short().filter(|_| arg.get_long().is_some());
    let name = format!("`{}{arg}`", short.map(|it| format!("-{it}, ")).unwrap_or_default());
    let mut meaning = arg.get_help().map(prose).unwrap_or_default();
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values();
        let values = values.iter().filter(|it| !it.is_hide_set());
        let values: Vec<_> = values.map(|it| format!("`{}`", it.get_name())).collect();
        if !values.is_empty() {
            meaning += &format!(" [one of: {}]", values.join(", "));
        }
        if let [default] = arg.get_default_values() {
            meaning += &format!(" [default: {}]", prose(default.to_string_lossy()));
        }
    }
    row(&name, meaning.trim())
}

fn is_listed(arg: &&Arg) -> bool {
    !arg.is_hide_set() && !["help", "version"].contains(&arg.get_id().as_str())
}

fn table<'a>(args: impl Iterator<Item = &'a Arg>) -> String {
    let (mut text, mut heading) = (String::new(), None);
    for arg in args {
        let own = arg.get_help_heading().unwrap_or("Meaning");
        if heading.replace(own) != Some(own) {
            text += &format!("\n| Argument | {own} |\n|---|---|\n");
        }
        text += &argument(arg);
    }
    text
}

fn section(cli: &Command, command: &Command, path: &str) -> String {
    let level = if path.contains(' ') { "###" } else { "##" };
    let mut text = format!("\n{level} `{path}`\n\n{}.", about(command));
    for alias in command.get_visible_aliases() {
        text += &format!(" It is also called `{alias}`.");
    }
    let usage = command.clone().render_usage().to_string();
    let usage: Vec<_> = usage.trim_start_matches("Usage:").lines().map(str::trim).collect();
    text += &format!("\n\n```text\n{}\n```\n", usage.join("\n"));
    let is_everywhere = |arg: &&Arg| cli.get_arguments().any(|it| it.get_id() == arg.get_id());
    let mut args: Vec<_> =
        command.get_arguments().filter(is_listed).filter(|it| !is_everywhere(it)).collect();
    args.sort_by_key(|arg| !arg.is_positional());
    text += &table(args.into_iter());
    if let Some(more) = command.get_after_help() {
        text += &format!("\n{}\n", prose(more));
    }
    // `spell schedule` is all of `schedule` again.
    let names = |it: &Command| shown(it).map(|it| it.get_name().to_owned()).collect::<Vec<_>>();
    let twin = cli.find_subcommand(command.get_name()).filter(|_| path.contains(' '));
    if twin.is_none_or(|twin| names(twin) != names(command)) {
        text.extend(
            shown(command).map(|it| section(cli, it, &format!("{path} {}", it.get_name()))),
        );
    }
    text
}

#[test]
fn the_reference_is_current() {
    let (cli, docs) = (cli(), root().join("docs"));
    let mut index = format!("{NOTICE}\n\n# Commands\n\n{INTRO}\n\nEvery command takes these:\n");
    index += &table(cli.get_arguments().filter(is_listed));
    let mut files = Vec::new();
    for (heading, commands) in grouped(&cli) {
        let file = format!("{}.md", heading.to_lowercase().replace(' ', "-"));
        index += &format!("\n## {heading}\n\n| Command | Does |\n|---|---|\n");
        let mut page = format!(
            "{NOTICE}\n\n# {heading}\n\n[Commands](../commands.md) has the other groups, and the flags that all take.\n"
        );
        for command in commands {
            let name = command.get_name();
            index += &row(&format!("[`{name}`](commands/{file}#{name})"), &about(command));
            page += &section(&cli, command, name);
        }
        expect_file![docs.join("commands").join(&file)].assert_eq(&page);
        files.push(file);
    }
    expect_file![docs.join("commands.md")].assert_eq(&index);
    for entry in fs::read_dir(docs.join("commands")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(files.contains(&name), "docs/commands/{name} is of no group: delete it");
    }
}

#[test]
fn every_command_and_argument_says_what_it_is() {
    fn bare(command: &Command, path: &str) -> Vec<String> {
        let is_bare = |arg: &&Arg| arg.get_help().is_none_or(|it| it.to_string().starts_with('['));
        let args = command.get_arguments().filter(is_listed).filter(is_bare);
        let mut all: Vec<_> = args.map(|arg| format!("{path} {arg}")).collect();
        all.extend(command.get_about().is_none().then(|| path.into()));
        all.extend(shown(command).flat_map(|it| bare(it, &format!("{path} {}", it.get_name()))));
        all
    }
    assert_eq!(bare(&cli(), "flowsmith"), [""; 0]);
}
