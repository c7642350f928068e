//! What happened in a session, read from the ends of its logs and told within a budget. It blocks.

use std::{collections::HashMap, path::Path};

use flowsmith_engine::tail;
use flowsmith_failure::{Explained, Result};
use flowsmith_home::Paths;
use flowsmith_protocol::{Item, LogId, ToolCall, ToolKind, ToolStatus, TurnView, method::LogRead};

use crate::logs::read_page;

/// Only so much of the end of a turn's log is read.
const LOG_BYTES: u64 = 4 << 20;
/// For a whole conversation: about 15,000 tokens of English.
const BUDGET_BYTES: usize = 60_000;
/// However many turns there are, one that is told may take this much.
const TURN_BYTES: usize = 4_000;
const OUTPUT_BYTES: usize = 800;

/// The agent's passages and its tool calls, each whole and once. A call stands where it was last heard of.
pub(super) fn deeds(paths: &Paths, log: LogId) -> Result<Vec<Item>> {
    let (path, mut deeds, mut places) = (paths.log(log), Vec::new(), HashMap::new());
    for item in last_items(&path, log)? {
        match (item, deeds.last_mut()) {
            (Item::Text { text }, Some(Some(Item::Text { text: passage }))) => *passage += &text,
            (item @ Item::Text { .. }, _) => deeds.push(Some(item)),
            (Item::Tool(call), _) => {
                if let Some(earlier) = places.insert(call.id.clone(), deeds.len()) {
                    deeds[earlier] = None;
                }
                deeds.push(Some(Item::Tool(call)));
            }
            // Another leg may use the same ids again.
            (Item::Prompt { .. }, _) => places.clear(),
            _ => {}
        }
    }
    Ok(deeds.into_iter().flatten().collect())
}

fn last_items(path: &Path, log: LogId) -> Result<Vec<Item>> {
    let (mut items, mut cursor) = (Vec::new(), 0);
    loop {
        let asked = LogRead { log, cursor, tail: Some(LOG_BYTES), before: None, wait: false };
        let page = read_page(path, &asked, false).cannot("read", path)?;
        items.extend(page.items);
        if page.ended {
            return Ok(items);
        }
        cursor = page.next;
    }
}

/// A line for each passage and call, but for the calls that only looked.
pub(super) fn told(deeds: &[Item]) -> String {
    let call = |ToolCall { title, status, kind, output, .. }: &ToolCall| match (status, kind) {
        (ToolStatus::Failed | ToolStatus::Denied, _) => {
            let output = flowsmith_text::mask(output);
            Some(format!("[{status}] {title}\n{}", tail(&output, OUTPUT_BYTES).trim()))
        }
        (_, ToolKind::Read | ToolKind::Search) => None,
        _ => Some(format!("[{status}] {title}")),
    };
    let line = |deed: &Item| match deed {
        Item::Text { text } => Some(format!("Agent: {}", text.trim())),
        Item::Tool(tool) => call(tool),
        _ => None,
    };
    deeds.iter().filter_map(line).collect::<Vec<_>>().join("\n")
}

/// The latest of `turns`, which come newest first, that fit the budget. `speaker` sent their messages.
pub(super) fn conversation(paths: &Paths, turns: &[TurnView], speaker: &str) -> Result<String> {
    let share = (BUDGET_BYTES / turns.len().max(1)).max(TURN_BYTES);
    let (mut passages, mut room) = (Vec::new(), BUDGET_BYTES);
    for turn in turns {
        if room < share {
            passages.push("(Earlier turns are left out.)".into());
            break;
        }
        let message = super::quoted(&turn.message, share / 3);
        let work = super::quoted(&told(&deeds(paths, turn.log)?), share - message.len());
        room = room.saturating_sub(message.len() + work.len());
        passages.push(format!("{speaker}: {message}\n{work}"));
    }
    passages.reverse();
    Ok(passages.join("\n\n"))
}
