//! What only the agent's own transcript tells: its tokens, its tools, and how Codex's commands ended.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

use flowsmith_protocol::{
    ToolStatus,
    method::{Bracket, ContextBracket},
};
use serde_json::Value;

use crate::session::tail;

/// Claude Code compacts by this limit even where the model's window is larger.
const CLAUDE_LIMIT: u64 = 400_000;
/// The end that is read first, and the one that is read if that has no count.
const TAILS: [u64; 2] = [16 << 10, 2 << 20];
/// Claude Code lists its tools within its first rows.
const HEAD: u64 = 2 << 20;

/// The rows near the end that hold one of `marks`, last first, until `find` takes one.
fn last_row<T>(path: &Path, marks: &[&str], find: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let within = |bytes| {
        let end = tail(path, bytes).ok()?;
        let end = String::from_utf8_lossy(&end);
        let rows = end.rsplit('\n').filter(|row| marks.iter().any(|mark| row.contains(mark)));
        rows.flat_map(|row| serde_json::from_str(row.trim_start_matches('\u{feff}')))
            .find_map(|row| find(&row))
    };
    TAILS.into_iter().find_map(within)
}

/// The context as of the model's last reply. `window` is what Claude Code's events have said.
pub(crate) fn context(path: &Path, window: Option<u64>) -> Option<ContextBracket> {
    let marks = ["\"usage\"", "\"token_count\"", "\"compact_boundary\"", "\"compacted\""];
    let (tokens, stated) = last_row(path, &marks, |row| {
        if row["subtype"] == "compact_boundary" || row["type"] == "compacted" {
            return Some((0, None));
        }
        let codex = &row["payload"]["info"];
        if let Some(tokens) = codex["last_token_usage"]["input_tokens"].as_u64() {
            return Some((tokens, codex["model_context_window"].as_u64()));
        }
        let parts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let parts = parts.iter().filter_map(|part| row["message"]["usage"][part].as_u64());
        let tokens = parts.fold(0, u64::saturating_add);
        // A reply that Claude Code makes up for an error counts nothing.
        (row["type"] == "assistant" && row["isSidechain"] != true && tokens > 0)
            .then_some((tokens, None))
    })?;
    let claudes = window.filter(|size| *size < CLAUDE_LIMIT || tokens > CLAUDE_LIMIT);
    let limit = stated.or(claudes).unwrap_or(CLAUDE_LIMIT).max(1);
    let bracket = match tokens.saturating_mul(100) / limit {
        ..40 => Bracket::Fresh,
        40..60 => Bracket::Moderate,
        60..80 => Bracket::Depleted,
        80.. => Bracket::Critical,
    };
    Some(ContextBracket { tokens, limit, bracket })
}

/// Codex's own event has no exit status.
pub(crate) fn codex_status(path: &Path, call: &str) -> Option<ToolStatus> {
    last_row(path, &["\"CommandExecution\""], |row| {
        let item = &row["payload"]["item"];
        let code = item["exit_code"].as_i64().filter(|_| item["id"] == call)?;
        Some(if code == 0 { ToolStatus::Done } else { ToolStatus::Failed })
    })
}

/// Whether Claude Code has offered the model its tool for tasks, which most of its models are not.
pub(crate) fn offers_tasks(path: &Path) -> bool {
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    let rows = file.into_iter().flat_map(|file| BufReader::new(file.take(HEAD)).lines());
    let rows = rows.map_while(Result::ok).filter(|row| row.contains("\"TaskCreate\""));
    rows.flat_map(|row| serde_json::from_str(&row)).any(|row: Value| {
        let list = |name| row["attachment"][name].as_array().into_iter().flatten();
        list("addedNames")
            .chain(list("tools").map(|tool| &tool["name"]))
            .any(|it| it == "TaskCreate")
    })
}
