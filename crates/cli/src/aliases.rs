//! MoFlo's spellings of our commands.

use std::ffi::OsString;

use flowsmith_protocol::rpc::Error;

use crate::Result;

const TABLE: [(&str, &str); 9] = [
    ("gate check-before-scan", "hook claude --as PreToolUse:Grep"),
    ("gate check-before-agent", "hook claude --as PreToolUse:Agent"),
    ("gate prompt-reminder", "hook claude --as UserPromptSubmit"),
    ("gate session-reset", "hook claude --as SessionStart"),
    ("hooks route", "route"),
    ("hooks learn", "routing learn"),
    ("hooks patterns", "routing patterns"),
    ("hooks consolidate", "routing consolidate"),
    ("hooks transfer", "routing transfer"),
];

/// Their other words fail with 1, and not as bad usage: to an agent that still has such a hook, 2 refuses its tool.
pub fn resolve(mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    let at = crate::flags::command_at(&words).unwrap_or(words.len());
    let is_typed =
        |theirs: &str, count| words[at..].iter().take(count).eq(theirs.split(' ').take(count));
    let kin: Vec<_> = TABLE.iter().filter(|(theirs, _)| is_typed(theirs, 1)).collect();
    if let Some((_, ours)) = kin.iter().find(|(theirs, _)| is_typed(theirs, 2)) {
        words.splice(at..at + 2, ours.split(' ').map(Into::into));
    } else if !kin.is_empty() {
        let known: Vec<_> = kin.iter().map(|(theirs, _)| *theirs).collect();
        return Err(Error::failed(format!(
            "of MoFlo's commands of this name, Flowsmith has: {}",
            known.join(", ")
        ))
        .hint("`flowsmith init` replaces MoFlo's hooks in a project."));
    }
    Ok(words)
}
