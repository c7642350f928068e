//! What the model is told to do, in words that fit every vendor, and which part of it a request gets.

use serde::Deserialize;
use serde_json::Value;

/// One thing that the model does. A path may be relative to the agent's folder, except for Qwen and
/// Copilot.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Say(String),
    Think(String),
    /// Answers the request with an HTTP error, however often it is repeated.
    Fail(Failure),
    /// Like [`Failure::Quota`], but with these words and no other sign of when the quota comes back.
    Limit(String),
    /// Makes the reply that it is part of report this much input. A reply ends with each tool call.
    Tokens(u64),
    /// Sends what came before, then keeps the stream open for ever.
    Hang,
    #[serde(untagged)]
    Call(Tool),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Read {
        path: String,
    },
    /// Through Codex, the content always ends in a newline.
    Write {
        path: String,
        content: String,
    },
    Shell {
        command: String,
        #[serde(default)]
        leaves_sandbox: bool,
    },
    /// Only Claude Code and Codex have a tool for this.
    Ask {
        question: String,
        options: Vec<String>,
    },
    /// Adds an open step to the agent's own plan. Only for Claude Code, Codex, Gemini and opencode.
    Plan {
        step: String,
    },
    /// Starts a sub-agent of the agent's own, and waits for it. Only for Claude Code and Codex.
    Delegate {
        task: String,
    },
    /// A tool of the MCP server `flowsmith`.
    Mcp {
        tool: String,
        arguments: Value,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// 401.
    Unauthorized,
    /// 429, with a quota that comes back at [`QUOTA_RESETS_AT`](super::QUOTA_RESETS_AT).
    Quota,
    /// 529, or 503 for vendors that have no such status.
    Overloaded,
    /// 400, for a prompt that is too long.
    ContextFull,
}

impl Step {
    pub fn say(text: impl Into<String>) -> Self {
        Self::Say(text.into())
    }

    pub fn think(text: impl Into<String>) -> Self {
        Self::Think(text.into())
    }

    pub fn read(path: impl Into<String>) -> Self {
        Self::Call(Tool::Read { path: path.into() })
    }

    pub fn write(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self::Call(Tool::Write { path: path.into(), content: content.into() })
    }

    pub fn shell(command: impl Into<String>) -> Self {
        Self::Call(Tool::Shell { command: command.into(), leaves_sandbox: false })
    }

    /// A command that asks to run outside the CLI's sandbox, so every CLI but Reasonix prompts for it.
    pub fn shell_outside_sandbox(command: impl Into<String>) -> Self {
        Self::Call(Tool::Shell { command: command.into(), leaves_sandbox: true })
    }

    pub fn mcp(tool: impl Into<String>, arguments: Value) -> Self {
        Self::Call(Tool::Mcp { tool: tool.into(), arguments })
    }

    pub fn plan(step: impl Into<String>) -> Self {
        Self::Call(Tool::Plan { step: step.into() })
    }

    pub fn delegate(task: impl Into<String>) -> Self {
        Self::Call(Tool::Delegate { task: task.into() })
    }

    pub fn ask(question: impl Into<String>, options: &[&str]) -> Self {
        let options = options.iter().map(|option| (*option).into()).collect();
        Self::Call(Tool::Ask { question: question.into(), options })
    }
}

/// One piece of the history that a request carries.
pub(super) enum Entry {
    User(String),
    /// Text from the model. With no call after it, it ends a turn.
    Said,
    Called,
    ToolResult(String),
}

/// Where a request stands in the script. This follows from its history alone, so a repeated request
/// gets the same answer, and agents can share one server.
pub(super) struct Place {
    pub prompt: String,
    pub tool_results: Vec<String>,
    pub steps: Vec<Step>,
}

pub(super) fn place(turns: &[(String, Vec<Step>)], history: &[Entry]) -> Place {
    let ends_turn = |pair: &[Entry]| matches!(pair, [Entry::Said, Entry::User(_)]);
    let current = &history[history.windows(2).rposition(ends_turn).map_or(0, |at| at + 1)..];
    // A CLI adds notes of its own around the prompt, and a turn that failed leaves its prompt behind.
    let texts = current.iter().enumerate().filter_map(|(at, entry)| match entry {
        Entry::User(text) => Some((at, text.as_str())),
        _ => None,
    });
    let found = texts.clone().rev().find_map(|(at, text)| {
        let turn = turns.iter().rev().find(|(trigger, _)| text.contains(trigger));
        turn.map(|(_, steps)| (at, steps.as_slice()))
    });
    let (start, steps) = found.unwrap_or_default();
    let results = current[start..].iter().filter_map(|entry| match entry {
        Entry::ToolResult(text) => Some(text.clone()),
        _ => None,
    });
    let tool_results: Vec<String> = results.collect();
    let reply = steps.split_inclusive(|step| matches!(step, Step::Call(_))).nth(tool_results.len());
    Place {
        prompt: texts.map(|(_, text)| text).collect::<Vec<_>>().join("\n"),
        steps: reply.map_or_else(|| vec![Step::say("Done.")], <[Step]>::to_vec),
        tool_results,
    }
}

#[cfg(test)]
mod tests {
    use super::{Entry::*, *};

    fn steps(history: &[Entry]) -> Vec<Step> {
        let turns = [
            ("build".into(), vec![Step::say("a"), Step::shell("make"), Step::say("b")]),
            ("failed".into(), vec![Step::shell("mend")]),
        ];
        place(&turns, history).steps
    }

    #[test]
    fn each_tool_result_moves_the_script_on() {
        let user = || User("please build it".into());
        assert_eq!(steps(&[user()]), [Step::say("a"), Step::shell("make")]);
        let history = [user(), Said, Called, ToolResult(String::new()), User("a note".into())];
        assert_eq!(steps(&history), [Step::say("b")]);
    }

    #[test]
    fn the_later_script_wins_and_a_finished_turn_is_not_matched() {
        assert_eq!(steps(&[User("the build failed".into())]), [Step::shell("mend")]);
        assert_eq!(steps(&[User("build".into()), Said, User("hi".into())]), [Step::say("Done.")]);
    }
}
