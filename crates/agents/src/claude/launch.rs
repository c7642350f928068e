//! Claude Code's command line for each tier.

use flowsmith_protocol::Tier;
use serde_json::json;

use super::Claude;
use crate::{Command, Setup};

const ALWAYS: &[&str] = &[
    "-p",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--permission-prompt-tool=stdio",
    "--thinking-display=summarized",
    // These tools act after the turn has ended, leave the folder, or change the permission mode.
    "--disallowedTools=CronCreate,ScheduleWakeup,Monitor,Workflow,EnterWorktree,ExitWorktree,\
     EnterPlanMode,ExitPlanMode",
];

impl Claude {
    pub fn command(setup: Setup<'_>) -> Command {
        let mut args: Vec<String> = ALWAYS.iter().map(|arg| (*arg).into()).collect();
        match setup.tier {
            // A mode gives way to the user's allow rules; a tool that is not there does not.
            Tier::ReadOnly => args.extend([
                "--permission-mode=default".into(),
                "--tools=Read,Glob,Grep,AskUserQuestion".into(),
            ]),
            // Where the sandbox cannot start, a command is not sandboxed, and so it asks.
            Tier::WorkspaceWrite => {
                let sandbox = json!({
                    "enabled": true,
                    "autoAllowBashIfSandboxed": true,
                    "failIfUnavailable": false,
                });
                args.push("--permission-mode=acceptEdits".into());
                args.push(format!("--settings={}", json!({"sandbox": sandbox})));
            }
            // We say yes to each prompt. Unlike `bypassPermissions`, that is the same for every user.
            Tier::FullAccess => args.push("--permission-mode=acceptEdits".into()),
        }
        args.extend(setup.model.map(|model| format!("--model={model}")));
        args.extend(setup.native.map(|native| format!("--resume={}", native.id)));
        // A sub-agent in the background would still be editing when the checks begin.
        Command { args, env: vec![("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS".into(), "1".into())] }
    }
}
