//! What each CLI calls its tools, for the formats that several of them speak.

use serde_json::{Value, json};

use super::{Tool, wire::questions};

/// The name and the arguments of a call, for the agent whose id is `cli`.
pub(super) fn call(cli: &str, tool: &Tool) -> (String, Value) {
    let (read, write, shell, path_key) = match cli {
        "claude" => ("Read", "Write", "Bash", "file_path"),
        "deepseek" => ("read", "write", "bash", "file_path"),
        "qwen" => ("read_file", "write_file", "run_shell_command", "file_path"),
        "copilot" => ("view", "create", "bash", "path"),
        "kimi" => ("Read", "Write", "Bash", "path"),
        "reasonix" => ("read_file", "write_file", "bash", "path"),
        "pi" => ("read", "write", "bash", "path"),
        _ => ("read", "write", "bash", "filePath"),
    };
    let (name, arguments) = match tool {
        Tool::Read { path } => (read, json!({path_key: path})),
        Tool::Write { path, content } => {
            let key = if cli == "copilot" { "file_text" } else { "content" };
            (write, json!({path_key: path, key: content}))
        }
        Tool::Shell { command, leaves_sandbox } => {
            (shell, command_of(cli, command, *leaves_sandbox))
        }
        Tool::Ask { question, options } if cli == "claude" => {
            ("AskUserQuestion", questions(question, options, ("multiSelect", false.into())))
        }
        Tool::Ask { question, options } => {
            ("question", questions(question, options, ("multiple", false.into())))
        }
        Tool::Plan { step } if cli == "claude" => {
            ("TaskCreate", json!({"subject": step, "description": step}))
        }
        Tool::Plan { step } => (
            "todowrite",
            json!({"todos": [{"content": step, "status": "pending", "priority": "high"}]}),
        ),
        Tool::Delegate { task } => {
            ("Agent", json!({"description": "Help", "prompt": task, "run_in_background": false}))
        }
        Tool::Mcp { tool, arguments } => return mcp(cli, tool, arguments),
    };
    (name.into(), arguments)
}

fn command_of(cli: &str, command: &str, leaves_sandbox: bool) -> Value {
    match cli {
        "claude" => json!({"command": command, "dangerouslyDisableSandbox": leaves_sandbox}),
        "deepseek" if leaves_sandbox => json!({
            "command": command,
            "description": "Run it",
            "sandbox_permissions": "danger-full-access",
            "justification": "The script says so.",
        }),
        "kimi" | "reasonix" | "pi" => json!({"command": command}),
        _ => json!({"command": command, "description": "Run it"}),
    }
}

fn mcp(cli: &str, tool: &str, arguments: &Value) -> (String, Value) {
    let long = format!("mcp__flowsmith__{tool}");
    match cli {
        "opencode" => (format!("flowsmith_{tool}"), arguments.clone()),
        "copilot" => (format!("flowsmith-{tool}"), arguments.clone()),
        "qwen" => ("tool_call".into(), json!({"name": long, "arguments": arguments})),
        "reasonix" => {
            let id = format!("mcp-tool:flowsmith/{tool}");
            let call = json!({"action": "call", "capability_id": id, "arguments": arguments});
            ("use_capability".into(), call)
        }
        _ => (long, arguments.clone()),
    }
}
