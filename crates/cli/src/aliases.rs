//! MoFlo's spellings of our commands.

use std::ffi::OsString;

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

pub fn resolve(mut words: Vec<OsString>) -> Vec<OsString> {
    let at = (1..words.len()).find(|&at| words[at] != "--json").unwrap_or(words.len());
    let is_typed = |theirs: &str| words[at..].iter().take(2).eq(theirs.split(' '));
    if let Some((_, ours)) = TABLE.iter().find(|(theirs, _)| is_typed(theirs)) {
        words.splice(at..at + 2, ours.split(' ').map(Into::into));
    }
    words
}
