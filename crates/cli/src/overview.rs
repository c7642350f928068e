//! The commands by task, for `flowsmith --help` and for the manual's reference.

use std::fmt::Write;

use clap::{Command, CommandFactory, builder::StyledStr};

use crate::args::Cli;

/// A heading, and the names under it. The last also has every command that none names.
pub const GROUPS: [(&str, &str); 10] = [
    (
        "Runs",
        "open demo run check status wait logs diff pause abort resume rewind discard undo trust",
    ),
    ("Gates and stages", "approve send-back answer ask next say document findings fix auto"),
    ("Chats and workspaces", "chat sessions session import workspace relink"),
    ("Search and memory", "search define tests outline map index memory meditate"),
    ("GitHub", "issue epic github"),
    ("Automation", "workflows library spell schedule credentials schema"),
    ("Agents", "agents models skills extensions meters usage route routing prompt"),
    ("Your own terminal", "init audit guard hook statusline mcp"),
    ("Other machines", "pair remote devices hosts relay app bot"),
    ("This installation", "doctor diagnose daemon appearance pet export clean"),
];

/// The commands that help shows, without `help` itself.
pub fn shown(parent: &Command) -> impl Iterator<Item = &Command> {
    parent.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
}

pub fn grouped(cli: &Command) -> Vec<(&'static str, Vec<&Command>)> {
    let mut rest: Vec<_> = shown(cli).collect();
    let mut groups = Vec::from(GROUPS.map(|(heading, names)| {
        let take = |name| Some(rest.remove(rest.iter().position(|it| it.get_name() == name)?));
        (heading, names.split(' ').filter_map(take).collect::<Vec<_>>())
    }));
    groups[GROUPS.len() - 1].1.extend(rest);
    groups
}

/// The parser, with a help that lists its commands under their headings.
pub fn help() -> Command {
    let mut cli = Cli::command();
    cli.build();
    let bold = *cli.get_styles().get_header();
    let mut template = StyledStr::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (heading, commands) in grouped(&cli) {
        let commands = commands.into_iter().zip(0..).map(|(it, n)| it.clone().display_order(n));
        let list = Command::new("flowsmith").subcommands(commands).disable_help_subcommand(true);
        let list = list.help_template("{subcommands}").render_help();
        // Writing to a string cannot fail.
        let _ = write!(template, "{bold}{heading}:{bold:#}\n{}\n", list.ansi());
    }
    let _ = write!(template, "{bold}Options:{bold:#}\n{{options}}{{after-help}}");
    cli.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_in_a_group_is_a_command_and_help_lists_each_command_once() {
        let mut cli = help();
        for name in GROUPS.iter().flat_map(|(_, names)| names.split(' ')) {
            assert!(cli.find_subcommand(name).is_some(), "{name}");
        }
        let text = cli.render_help().to_string();
        for command in shown(&cli) {
            assert_eq!(text.matches(&format!("\n  {}  ", command.get_name())).count(), 1, "{text}");
        }
    }
}
