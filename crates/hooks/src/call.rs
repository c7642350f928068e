//! What a tool call is, in words that fit both agents.

use std::path::PathBuf;

use flowsmith_guard::Invocation;
use flowsmith_protocol::ToolKind;

use crate::event::Arguments;

const SEARCHERS: [&str; 9] = ["rg", "grep", "egrep", "fgrep", "ag", "ack", "find", "fd", "fdfind"];
const READERS: [&str; 6] = ["cat", "head", "tail", "sed", "nl", "less"];
const PATCH_HEADS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
const MAX_PATHS: usize = 200;

pub(crate) fn kind(tool: &str) -> ToolKind {
    match tool {
        "Bash" | "Monitor" => ToolKind::Shell,
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" | "apply_patch" => ToolKind::Edit,
        "Read" => ToolKind::Read,
        "Glob" | "Grep" => ToolKind::Search,
        "WebFetch" | "WebSearch" => ToolKind::Fetch,
        "Agent" | "Task" => ToolKind::Agent,
        // Codex puts a namespace before it, with nothing in between.
        _ if tool.ends_with("spawn_agent") && !tool.starts_with("mcp__") => ToolKind::Agent,
        _ => ToolKind::Other,
    }
}

pub(crate) fn registers_a_task(tool: &str) -> bool {
    ["TaskCreate", "TaskUpdate", "TodoWrite", "update_plan"].contains(&tool)
}

pub(crate) fn searches_memory(tool: &str, commands: &[Invocation]) -> bool {
    let ours = tool.strip_prefix("mcp__").and_then(|rest| rest.rsplit_once("__"));
    let by_command = |it: &Invocation| {
        ["flowsmith", "flo"]
            .iter()
            .any(|us| begins(it, &[us, "search"]) || begins(it, &[us, "memory", "search"]))
    };
    ours.is_some_and(|(_, name)| ["memory_search", "search_code"].contains(&name))
        || commands.iter().any(by_command)
}

fn begins(command: &Invocation, words: &[&str]) -> bool {
    command.words.iter().take(words.len()).eq(words)
}

/// Filtering another command's output is not exploring.
pub(crate) fn explores(command: &Invocation) -> bool {
    let is_searcher = SEARCHERS.iter().any(|name| begins(command, &[name]));
    is_searcher && !command.is_piped_into || begins(command, &["git", "grep"])
}

pub(crate) fn files_read(command: &Invocation) -> &[String] {
    match &command.words[..] {
        [program, files @ ..] if READERS.contains(&&**program) => files,
        _ => &[],
    }
}

pub(crate) fn opens_a_pull_request(command: &Invocation) -> bool {
    let mut words = command.words.iter().map(String::as_str);
    let is_gh = words.next() == Some("gh");
    // `--repo` may stand before or after `pr`.
    let mut plain = std::iter::from_fn(|| {
        loop {
            match words.next()? {
                "-R" | "--repo" => _ = words.next(),
                word if word.starts_with('-') => {}
                word => return Some(word),
            }
        }
    });
    let only_looks =
        command.words.iter().any(|word| ["--help", "-h", "--dry-run"].contains(&&**word));
    is_gh
        && plain.next() == Some("pr")
        && matches!(plain.next(), Some("create" | "new"))
        && !only_looks
}

/// The files that a read or an edit names.
pub(crate) fn paths(tool: &str, arguments: &Arguments) -> Vec<PathBuf> {
    let text = if tool == "apply_patch" { &arguments.command } else { &arguments.file_path }.text();
    if tool != "apply_patch" {
        return Vec::from_iter((!text.is_empty()).then(|| text.into()));
    }
    let named =
        text.lines().filter_map(|line| PATCH_HEADS.iter().find_map(|head| line.strip_prefix(head)));
    named.take(MAX_PATHS).map(|path| path.trim().into()).collect()
}
