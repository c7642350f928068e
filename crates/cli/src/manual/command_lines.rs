//! Every command line that a page shows is one that the parser takes.

use std::ffi::OsString;

use clap::{
    Parser,
    error::{ContextKind, ErrorKind},
};
use flowsmith_testkit::manual::{pages, root};
use serde_json::Value;

use crate::{
    aliases,
    args::{Cli, Command},
    flags,
};

/// The calls of `flowsmith` in a line of shell.
fn calls(line: &str) -> Vec<Vec<String>> {
    let line = line.trim().trim_start_matches("$ ");
    let line = match line.split_once("<(") {
        Some((_, inner)) => inner.split(')').next().unwrap(),
        None => line,
    };
    let Some(words) = shlex::split(line) else {
        assert!(!line.starts_with("flowsmith "), "a quote is left open in: {line}");
        return Vec::new();
    };
    let is_operator = |word: &String| ["&&", "||", "|", ";", "&", "<", ">"].contains(&&**word);
    let call = |words: &[String]| {
        let at = words.iter().position(|word| word == "flowsmith")?;
        let is_prefix =
            |word: &String| word.contains(['=', '@']) || word == "ssh" || word == "sudo";
        words[..at].iter().all(is_prefix).then(|| words[at..].to_vec())
    };
    words.split(is_operator).filter_map(call).collect()
}

/// With `is_sketch`, it may have placeholders and lack arguments, and only its names must exist.
fn check(words: &[String], is_sketch: bool) -> Result<(), String> {
    let words = aliases::resolve(words.iter().map(OsString::from).collect());
    let (ours, theirs) = flags::split(words.map_err(|error| error.message)?);
    match Cli::try_parse_from(ours) {
        Ok(Cli { command: Some(Command::Run(run)), .. }) => {
            workflow_takes(run.workflow.as_deref().unwrap_or("default"), &theirs, is_sketch)
        }
        Err(error) if error.use_stderr() => {
            let unknown = match error.kind() {
                ErrorKind::InvalidSubcommand => error.get(ContextKind::InvalidSubcommand),
                ErrorKind::UnknownArgument => error.get(ContextKind::InvalidArg),
                _ => None,
            };
            let is_name =
                |word: String| word.chars().all(|it| it.is_ascii_lowercase() || it == '-');
            if is_sketch && !unknown.is_some_and(|word| is_name(word.to_string())) {
                return Ok(());
            }
            Err(error.to_string().lines().next().unwrap().into())
        }
        _ => Ok(()),
    }
}

/// The parser passes on what it does not know, for the workflow to judge.
fn workflow_takes(name: &str, words: &[String], is_sketch: bool) -> Result<(), String> {
    let text = std::fs::read_to_string(root().join(format!("workflows/{name}.yaml")));
    let file: Value = match text {
        Ok(text) => flowsmith_engine::from_yaml(name, &text).unwrap(),
        Err(_) if is_sketch => return Ok(()),
        Err(_) => Value::Null,
    };
    let has = |arg: &str| file["args"].get(arg.replace('-', "_")).is_some();
    let flags = words.iter().filter(|it| *it != flags::HELP).filter_map(|it| it.strip_prefix("--"));
    let mut names = flags.map(|flag| flag.split('=').next().unwrap());
    let unknown = names.find(|it| !has(it) && !it.strip_prefix("no-").is_some_and(has));
    unknown.map_or(Ok(()), |flag| Err(format!("{name} has no --{flag}")))
}

fn faults(place: &str, line: &str, is_sketch: bool) -> Vec<String> {
    let errors = calls(line).into_iter().filter_map(|words| check(&words, is_sketch).err());
    errors.map(|error| format!("{place}: {line}: {error}")).collect()
}

#[test]
fn every_command_line_parses() {
    let (mut all, mut count) = (Vec::new(), 0);
    for page in pages() {
        // The reference's blocks are the parser's own words about usage.
        let is_generated = page.path.starts_with("docs/commands");
        for block in page.blocks.iter().filter(|_| !is_generated) {
            for line in block.text.replace("\\\n", " ").lines() {
                count += calls(line).len();
                all.extend(faults(&block.place, line, false));
            }
        }
        for span in page.spans.iter().filter(|it| it.starts_with("flowsmith ")) {
            all.extend(faults(&page.path.to_string_lossy(), span, true));
        }
    }
    assert!(all.is_empty(), "\n{}", all.join("\n"));
    assert!(count > 100, "only {count} command lines were found");
}

#[test]
fn a_wrong_command_line_is_found() {
    for (line, is_sketch, is_wrong) in [
        ("flowsmith wait r1 && flowsmith aprove g1  # it's late", false, true),
        ("ssh me@server flowsmith pair --wan | flowsmith hosts add", false, true),
        ("$ flowsmith send-back g1", false, true),
        ("source <(flowsmith completions dash)", false, true),
        ("flowsmith run 'a task' -w flow --quikc", false, true),
        ("flowsmith run 'a task' -w flow --no-plan --ralph-max=2", false, false),
        ("cargo build --package flowsmith --release", false, false),
        ("flowsmith send-back GATE", true, false),
        ("flowsmith memory forget KEY", true, true),
        ("flowsmith doctor --mend", true, true),
    ] {
        assert_eq!(!faults("here", line, is_sketch).is_empty(), is_wrong, "{line}");
    }
}
