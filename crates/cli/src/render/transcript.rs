//! A log's items, a piece at a time.

use std::{
    collections::HashMap,
    mem::{Discriminant, discriminant},
};

use flowsmith_protocol::{Item, RecalledLearning, ToolCall, ToolStatus};

use super::brief;
use crate::ui::{Text, Tone, uncoloured};

/// Past this many unfinished tool calls, the old ones are forgotten and may be named twice.
const OPEN_CALLS: usize = 1024;

#[derive(Default)]
pub struct Transcript {
    /// Whether tool calls show their input and output.
    details: bool,
    /// The kind of passage whose last line is unfinished.
    open_line: Option<Discriminant<Item>>,
    /// The titles of unfinished tool calls, by id.
    open_calls: HashMap<String, String>,
}

impl Transcript {
    pub fn detailed() -> Self {
        Self { details: true, ..Self::default() }
    }

    pub fn add(&mut self, out: &mut Text, item: &Item) {
        if self.open_line != Some(discriminant(item)) {
            out.append(self.end_line());
        }
        let (tone, text) = match item {
            Item::Text { text } | Item::Output { text } => (Tone::Plain, uncoloured(text)),
            Item::Reasoning { text } => (Tone::Dim, uncoloured(text)),
            Item::Tool(call) => return self.tool(out, call),
            Item::Prompt { text } => return lines(out, "> ", Tone::Dim, text),
            Item::Notice { text } => return lines(out, "! ", Tone::Warn, text),
            Item::Unrecognized { text } => return lines(out, "? ", Tone::Dim, text),
            Item::Recalled { learnings } => return self.recalled(out, learnings),
        };
        if !text.is_empty() {
            self.open_line = (!text.ends_with('\n')).then(|| discriminant(item));
            out.passage(tone, &text);
        }
    }

    /// A line break, if the last line lacks one.
    pub fn end_line(&mut self) -> Text {
        self.open_line.take().map(|_| Text::of(Tone::Plain, "")).unwrap_or_default()
    }

    fn recalled(&self, out: &mut Text, learnings: &[RecalledLearning]) {
        for RecalledLearning { key, value, is_stale, .. } in learnings {
            let stale = if *is_stale { " (stale)" } else { "" };
            let line = format!("Recalled {key}{stale}: {value}");
            lines(out, "◦ ", Tone::Dim, &if self.details { line } else { brief(&line) });
        }
    }

    fn tool(&mut self, out: &mut Text, call: &ToolCall) {
        let is_named = self.open_calls.remove(&call.id).is_some_and(|title| title == call.title);
        let title = if self.details { call.title.clone() } else { brief(&call.title) };
        match call.status {
            ToolStatus::Running | ToolStatus::Done if is_named => {}
            ToolStatus::Running | ToolStatus::Done => {
                out.put(Tone::Command, format!("• {title}")).end();
            }
            ToolStatus::Failed | ToolStatus::Denied => {
                out.put(Tone::Bad, format!("✗ {title}: {}", call.status)).end();
            }
        }
        if call.status == ToolStatus::Running {
            if self.open_calls.len() == OPEN_CALLS {
                self.open_calls.clear();
            }
            self.open_calls.insert(call.id.clone(), call.title.clone());
        } else if self.details {
            if !call.title.contains(call.input.trim()) {
                lines(out, "  < ", Tone::Dim, &call.input);
            }
            lines(out, "  │ ", Tone::Dim, &call.output);
        }
    }
}

fn lines(out: &mut Text, margin: &str, tone: Tone, text: &str) {
    out.block(margin, tone, &uncoloured(text));
}

/// The last thing that a log says, in a line.
#[derive(Default)]
pub struct Latest {
    kind: Option<Discriminant<Item>>,
    tail: String,
}

impl Latest {
    const KEPT_BYTES: usize = 400;

    pub fn add(&mut self, item: &Item) {
        let (text, is_fragment) = match item {
            Item::Text { text } | Item::Reasoning { text } | Item::Output { text } => (text, true),
            Item::Notice { text } | Item::Tool(ToolCall { title: text, .. }) => (text, false),
            Item::Prompt { .. } | Item::Unrecognized { .. } | Item::Recalled { .. } => return,
        };
        if self.kind.replace(discriminant(item)) != self.kind || !is_fragment {
            self.tail.clear();
        }
        self.tail += &uncoloured(text);
        self.tail.drain(
            ..self.tail.floor_char_boundary(self.tail.len().saturating_sub(Self::KEPT_BYTES)),
        );
    }

    pub fn line(&self) -> Option<&str> {
        self.tail.lines().map(str::trim).rfind(|line| !line.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use serde_json::json;

    use super::*;

    fn items() -> Vec<Item> {
        let tool = |id, status, output| json!({"type": "tool", "id": id, "kind": "shell", "title": "Run make", "status": status, "output": output});
        serde_json::from_value(json!([
            {"type": "prompt", "text": "do\r\nit"},
            {"type": "reasoning", "text": "Hm."},
            tool("1", "running", ""), tool("1", "done", "built\n"), tool("2", "denied", ""),
            {"type": "text", "text": "Done.\nAll \u{1b}[1mgo"},
            {"type": "text", "text": "od\u{7}"},
        ]))
        .unwrap()
    }

    #[test]
    fn fragments_join_and_a_tool_call_is_named_once() {
        let (mut transcript, mut text) = (Transcript::detailed(), Text::default());
        items().iter().for_each(|item| transcript.add(&mut text, item));
        expect![[r#"
            > do
            > it
            Hm.
            • Run make
              │ built
            ✗ Run make: denied
            Done.
            All good^G
        "#]]
        .assert_eq(&text.append(transcript.end_line()).render(false));
    }

    #[test]
    fn the_latest_activity_is_the_last_line_or_tool_call() {
        let mut latest = Latest::default();
        let seen = items().into_iter().map(|item| {
            latest.add(&item);
            latest.line().unwrap_or("-").to_owned()
        });
        let seen: Vec<_> = seen.collect();
        assert_eq!(
            seen,
            ["-", "Hm.", "Run make", "Run make", "Run make", "All go", "All good\x07"]
        );
    }
}
