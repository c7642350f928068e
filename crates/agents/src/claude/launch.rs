//! Claude Code's command line for each tier.

use flowsmith_protocol::{Grant, Tier};
use serde_json::json;

use super::{Claude, tasks};
use crate::{
    Command, Setup, grant,
    mcp::{CALL_LIMIT_SECONDS, SERVER, TOKEN_VARIABLE},
};

const ALWAYS: &[&str] = &[
    "-p",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--permission-prompt-tool=stdio",
    "--thinking-display=summarized",
];

/// These tools act after the turn has ended, leave the folder, or change the permission mode.
const NEVER: &str = "CronCreate,ScheduleWakeup,Monitor,Workflow,EnterWorktree,ExitWorktree,EnterPlanMode,ExitPlanMode";

const READING: &[(Grant, &str)] =
    &[(Grant::Read, "Read"), (Grant::Grep, "Glob,Grep"), (Grant::Web, "WebFetch,WebSearch")];
const WRITING: &[(Grant, &str)] =
    &[(Grant::Edit, "Edit,Write,NotebookEdit"), (Grant::Bash, "Bash")];

/// A mode gives way to the user's allow rules; a tool that is not there does not.
fn tools(setup: Setup<'_>) -> Option<String> {
    let is_read_only = setup.tier == Tier::ReadOnly;
    let Some(granted) = setup.granted else {
        return is_read_only.then(|| format!("Read,Glob,Grep,AskUserQuestion,{}", tasks::TOOLS));
    };
    let writing = if is_read_only { &[] } else { WRITING };
    Some([READING, writing].map(|table| grant::names(granted, table)).concat().join(","))
}

impl Claude {
    pub fn command(setup: Setup<'_>) -> Command {
        let mut args: Vec<String> = ALWAYS.iter().map(|arg| (*arg).into()).collect();
        // A sub-agent in the background would still be editing when the checks begin.
        let mut env = vec![("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS".into(), "1".into())];
        let mut allowed = vec![tasks::TOOLS.to_owned()];
        match setup.tier {
            Tier::ReadOnly => args.push("--permission-mode=default".into()),
            // We never turn on the CLI's own sandbox. That would edit the user's global git ignore
            // file, and a kill would leave its placeholders and a lock in the repository.
            // At full access we say yes to each prompt, which unlike `bypassPermissions` works for root.
            Tier::WorkspaceWrite | Tier::FullAccess => {
                args.push("--permission-mode=acceptEdits".into());
            }
        }
        args.extend(tools(setup).map(|tools| format!("--tools={tools}")));
        args.extend(setup.granted.map(|_| "--disable-slash-commands".into()));
        args.extend(setup.lacks(Grant::Mcp).then(|| "--strict-mcp-config".into()));
        if setup.walls.is_some() {
            args.push(format!("--settings={}", json!({"sandbox": {"enabled": false}})));
        }
        // The user's ask and deny rules outrank an allow rule.
        allowed.extend(setup.is_unasked().then(|| "Bash".into()));
        if let Some(mcp) = setup.mcp {
            let server = json!({
                "type": "http",
                "url": mcp.url,
                "headers": {"Authorization": format!("Bearer ${{{TOKEN_VARIABLE}}}")},
                "alwaysLoad": true,
                "timeout": CALL_LIMIT_SECONDS * 1000,
            });
            args.push(format!("--mcp-config={}", json!({"mcpServers": {SERVER: server}})));
            allowed.push(format!("mcp__{SERVER}"));
            env.push((TOKEN_VARIABLE.into(), mcp.token.clone()));
        }
        args.push(format!("--allowedTools={}", allowed.join(",")));
        args.push(format!(
            "--disallowedTools={NEVER}{}",
            if setup.sub_agents { "" } else { ",Agent" }
        ));
        args.extend(setup.model.map(|model| format!("--model={model}")));
        args.extend(setup.effort.map(|effort| format!("--effort={effort}")));
        args.extend(setup.native.map(|native| format!("--resume={}", native.id)));
        Command { args, env, ..Command::default() }
    }
}
