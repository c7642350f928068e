//! Antigravity: one process for each turn, which prints JSON lines and cannot ask. Written from
//! descriptions of its format; no turn has run on the real CLI.

use flowsmith_protocol::{FaultKind, ModelView, Tier, ToolCall, ToolKind, ToolStatus, Usage};
use serde_json::Value;

use crate::{
    Command, Prompt, Setup,
    dialect::Dialect,
    fault::classify,
    json::Lenient,
    request::{Decision, Request},
    text::run,
    turn::{Turn, call},
};

/// Linux takes no argument longer than 128 KiB.
const MAX_ARGUMENT_BYTES: usize = 100 << 10;
const PROMPT_FILE: &str = "prompt.md";

#[derive(Default)]
pub(crate) struct Antigravity {
    has_streamed: bool,
}

impl Antigravity {
    pub fn command(setup: Setup<'_>) -> Command {
        let mut command = Command { is_single_turn: true, ..Command::default() };
        let mut add = |words: &[&str]| command.args.extend(words.iter().map(|word| (*word).into()));
        // Our own limit on silence ends a turn; its limit is five minutes in all.
        add(&["--output-format", "stream-json", "--print-timeout", "168h"]);
        add(match setup.tier {
            Tier::ReadOnly => &["--mode", "plan"],
            Tier::WorkspaceWrite if !setup.is_unasked() => &["--mode", "accept-edits"],
            Tier::WorkspaceWrite | Tier::FullAccess => &["--dangerously-skip-permissions"],
        });
        setup.model.inspect(|model| add(&["--model", model]));
        setup.native.inspect(|native| add(&["--conversation", &native.id]));
        if setup.prompt.len() <= MAX_ARGUMENT_BYTES {
            add(&["-p", setup.prompt]);
        } else {
            let file = setup.scratch.join(PROMPT_FILE);
            add(&["-p", &format!("Read {} and do as it says.", file.display())]);
            command.files.push((PROMPT_FILE, setup.prompt.into()));
        }
        command
    }

    fn step(&mut self, step: &Value, turn: &mut Turn) {
        let (text, name) = (step["text_delta"].text(), step["tool_name"].text());
        self.has_streamed |= !text.is_empty();
        turn.text(text);
        if name.is_empty() {
            return;
        }
        let status = match step["state"].text().to_lowercase().as_str() {
            "done" | "completed" | "success" => ToolStatus::Done,
            "error" | "failed" | "canceled" | "cancelled" => ToolStatus::Failed,
            _ => ToolStatus::Running,
        };
        let id = format!("{name}{}", step["step_index"].shown());
        let (info, given) = (&step["tool_info"], &step["tool_info"]["parameters"]);
        let mut call =
            turn.open_tool(&id).unwrap_or_else(|| call(&id, ToolKind::Other, name.into()));
        if let Some(command) = given["CommandLine"].as_str() {
            (call.kind, call.title, call.input) = (ToolKind::Shell, run(command), command.into());
        } else if given.is_object() {
            call.input = given.shown();
        }
        let output = info["error"]["message"].as_str().unwrap_or(info["output"].text()).into();
        let status = if info["error"].is_object() { ToolStatus::Failed } else { status };
        turn.tool(ToolCall { status, output, ..call });
    }

    fn result(&mut self, result: &Value, turn: &mut Turn) {
        let usage = &result["usage"];
        turn.state.usage += Usage {
            input_tokens: usage["input_tokens"].count(),
            cached_tokens: usage["cache_read_tokens"].count(),
            output_tokens: usage["output_tokens"].count(),
            usd: None,
        };
        let error = result["error"].shown();
        if result["status"] == "SUCCESS" {
            turn.session(result["conversation_id"].text());
            if !self.has_streamed {
                turn.text(result["response"].text());
            }
            return turn.finish();
        }
        let words = error.to_lowercase();
        let is_lost = words.contains("conversation") && words.contains("not found");
        match classify(None, &error) {
            None if is_lost && !self.has_streamed => turn.reject_resume(&error),
            kind => turn.fail(kind.unwrap_or(FaultKind::Other), &error),
        }
    }
}

impl Dialect for Antigravity {
    /// The prompt was an argument.
    fn prompt(&mut self, _: Prompt, _: &mut Turn) {}

    fn survey(&mut self, turn: &mut Turn) {
        turn.fail(FaultKind::Other, "it lists its models through a command of their own");
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()> {
        let name = message["event"].as_str()?;
        match name {
            "init" => turn.session(message["conversation_id"].text()),
            "step_update" => self.step(&message[name], turn),
            "result" => self.result(&message[name], turn),
            _ => return None,
        }
        Some(())
    }

    /// It raises no request.
    fn answer(&mut self, _: &Request, _: Decision, _: &mut Turn) {}

    /// Only the end of its process stops it.
    fn interrupt(&mut self, _: &mut Turn) -> bool {
        false
    }
}

/// Reads the output of `agy models`: a line of progress, then a model to a line, with its id first.
pub(crate) fn models(listing: &str) -> Result<Vec<ModelView>, FaultKind> {
    if let Some(kind) = classify(None, listing) {
        return Err(kind);
    }
    let lines = listing.lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.ends_with(['.', '…', ':']));
    let view = |line: &str| {
        let (id, name) = line.split_once('\t').or(line.split_once("  ")).unwrap_or((line, line));
        ModelView { id: id.trim().into(), name: name.trim().into(), ..ModelView::default() }
    };
    Ok(lines.map(view).collect())
}
