//! Claude Code's command line for each tier.

use flowsmith_protocol::Tier;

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
            // The CLI's own sandbox is left as the user set it. Turning it on would edit their global
            // git ignore file, and a kill would leave its placeholders and a lock in the repository.
            // At full access we say yes to each prompt, which unlike `bypassPermissions` works for root.
            Tier::WorkspaceWrite | Tier::FullAccess => {
                args.push("--permission-mode=acceptEdits".into());
            }
        }
        args.extend(setup.model.map(|model| format!("--model={model}")));
        args.extend(setup.native.map(|native| format!("--resume={}", native.id)));
        // A sub-agent in the background would still be editing when the checks begin.
        Command { args, env: vec![("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS".into(), "1".into())] }
    }
}
