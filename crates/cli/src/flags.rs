//! Parts a workflow's own flags from those of `run`, which work in any position.
//!
//! Only the daemon knows whether a workflow's flag takes a value, so the word after one goes along with it.

use std::ffi::OsString;

use clap::CommandFactory;

use crate::args::Cli;

/// With a workflow named, this is all that the workflow gets: it asks for that one's flags.
pub const HELP: &str = "--help";

/// Whether `run` itself takes this flag, given without its dashes.
pub fn is_own(long: &str) -> bool {
    let mut cli = Cli::command();
    cli.build();
    let run = cli.find_subcommand("run");
    run.is_some_and(|run| run.get_arguments().any(|arg| arg.get_long() == Some(long)))
}

/// Where the command's name is, after the flags that every command takes.
pub fn command_at(words: &[OsString]) -> Option<usize> {
    let mut at = 1;
    loop {
        match &*words.get(at)?.to_string_lossy() {
            "--host" | "-C" => at += 2,
            word if word == "--json" || word.starts_with("--host=") || word.starts_with("-C") => {
                at += 1
            }
            _ => return Some(at),
        }
    }
}

/// Returns the words for clap and the words for the workflow.
pub fn split(mut words: Vec<OsString>) -> (Vec<OsString>, Vec<String>) {
    let command = command_at(&words);
    if command.is_some_and(|at| ["memory", "route", "routing"].iter().any(|it| words[at] == *it)) {
        return (with_json_flag(words), Vec::new());
    }
    let Some(at) = command.filter(|&at| words[at] == "run") else { return (words, Vec::new()) };
    let mut cli = Cli::command();
    cli.build();
    let own: Vec<_> =
        cli.find_subcommand("run").into_iter().flat_map(clap::Command::get_arguments).collect();

    let mut rest = words.split_off(at + 1).into_iter().peekable();
    let (mut theirs, mut task) = (Vec::new(), vec![OsString::from("--")]);
    while let Some(word) = rest.next() {
        if word == "--" {
            task.extend(rest.by_ref());
            break;
        }
        let Some((name, has_value)) = flag(&word) else {
            // The daemon explains a second word better than clap does.
            if task.len() == 1 {
                task.push(word)
            } else {
                theirs.push(word.to_string_lossy().into_owned())
            }
            continue;
        };
        let known = own.iter().find(|arg| match name.strip_prefix("--") {
            Some(long) => arg.get_long() == Some(long),
            None => arg.get_short() == name.chars().nth(1),
        });
        let takes_value = !has_value && known.is_none_or(|arg| arg.get_action().takes_values());
        let value = rest.next_if(|next| takes_value && next != "--" && flag(next).is_none());
        let pair = [word].into_iter().chain(value);
        match known {
            Some(_) => words.extend(pair),
            None => theirs.extend(pair.map(|word| word.to_string_lossy().into_owned())),
        }
    }
    let names_one = words
        .iter()
        .filter_map(flag)
        .any(|(name, _)| name == "--workflow" || name.starts_with("-w"));
    if names_one && words.extract_if(.., |word| word == HELP || word == "-h").count() > 0 {
        theirs = vec![HELP.into()];
    }
    words.extend(task);
    (words, theirs)
}

/// MoFlo's `--format json` is our `--json`.
fn with_json_flag(words: Vec<OsString>) -> Vec<OsString> {
    let (mut ours, mut rest) = (Vec::new(), words.into_iter().peekable());
    while let Some(word) = rest.next_if(|word| word != "--") {
        let is_json = word == "--format=json"
            || (word == "--format" && rest.next_if(|next| next == "json").is_some());
        ours.push(if is_json { "--json".into() } else { word });
    }
    ours.extend(rest);
    ours
}

/// A flag's name, and whether a value is attached. A number or a sentence that starts with a dash is no flag.
fn flag(word: &OsString) -> Option<(String, bool)> {
    let word = word.to_string_lossy();
    let name = word.split('=').next()?;
    let letters = name.strip_prefix("--").or(name.strip_prefix('-'))?;
    let is_short = !name.starts_with("--");
    (letters.starts_with(char::is_alphabetic) && !letters.contains(char::is_whitespace))
        .then(|| (name.into(), name.len() < word.len() || (is_short && letters.len() > 1)))
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use flowsmith_protocol::Tier;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::args::{Command, RunArgs};

    fn parse(words: &[&str]) -> (RunArgs, Vec<String>) {
        let (ours, theirs) = split(["flowsmith"].iter().chain(words).map(Into::into).collect());
        match Cli::try_parse_from(ours).unwrap().command {
            Some(Command::Run(args)) => (*args, theirs),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn own_flags_work_on_either_side_of_a_workflows() {
        let (args, theirs) = parse(&[
            "--json",
            "run",
            "--ticket",
            "12",
            "-wfix",
            "--quick",
            "--tier",
            "Read-Only",
            "do it",
            "--offset",
            "-3",
            "--note=a b",
            "--detach",
        ]);
        assert_eq!(theirs, ["--ticket", "12", "--quick", "--offset", "-3", "--note=a b"]);
        assert_eq!((args.task.as_deref(), args.workflow.as_deref()), (Some("do it"), Some("fix")));
        assert_eq!((args.who.tier, args.detach), (Some(Tier::ReadOnly), true));
    }

    #[test]
    fn a_host_and_its_folder_are_ours_in_any_position() {
        for words in [
            &["--host", "run", "-C/src", "run", "task", "--quick"][..],
            &["--host=run", "run", "-C", "/src", "task", "--quick"],
            &["run", "task", "--quick", "--host", "run"],
        ] {
            let (args, theirs) = parse(words);
            assert_eq!((args.task.as_deref(), theirs), (Some("task"), vec!["--quick".into()]));
        }
    }

    #[test]
    fn the_word_after_a_workflows_flag_is_left_to_the_daemon() {
        let (args, theirs) = parse(&["run", "--quick", "do it"]);
        assert_eq!((args.task, theirs), (None, vec!["--quick".into(), "do it".into()]));
    }

    #[test]
    fn a_task_may_start_with_a_dash() {
        for words in
            [&["run", "- one\n- two"][..], &["run", "--force is broken"], &["run", "--", "--json"]]
        {
            let (args, theirs) = parse(words);
            assert_eq!((args.task.as_deref(), theirs), (words.last().copied(), vec![]));
        }
    }

    #[test]
    fn other_commands_keep_their_words() {
        let words: Vec<OsString> = ["flowsmith", "chat", "run", "--odd"].map(Into::into).into();
        assert_eq!(split(words.clone()), (words, vec![]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn no_word_is_lost_or_doubled(
            words in prop::collection::vec("--agent|--detach|-w|--?[a-cé]{1,2}(=x)?|[a-c 项=]{0,3}", 0..8),
        ) {
            let line = ["flowsmith", "run"].into_iter().chain(words.iter().map(String::as_str));
            let (ours, mut all) = split(line.map(Into::into).collect());
            all.extend(ours[2..].iter().filter(|word| *word != "--").map(|word| word.to_str().unwrap().into()));
            let mut words = words;
            words.sort();
            all.sort();
            prop_assert_eq!(all, words);
        }
    }
}
