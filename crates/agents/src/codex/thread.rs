//! The rights and the settings of a Codex thread.

use flowsmith_protocol::{Grant, Tier};
use serde_json::{Value, json};

use crate::{
    Setup, grant,
    mcp::{CALL_LIMIT_SECONDS, Mcp, SERVER},
};

pub(super) const MCP_GUIDE: &str =
    "Each is a tool named mcp__flowsmith__NAME, even if your list omits it.";

/// A tier in Codex's words.
pub(super) struct Mode {
    sandbox: &'static str,
    pub policy: Value,
    pub approval: &'static str,
}

impl Mode {
    pub fn of(setup: Setup<'_>) -> Self {
        let (sandbox, policy, approval) = match setup.tier {
            // Under `never`, a call to the user's server fails for want of an approval.
            Tier::ReadOnly if setup.granted.is_some() && !setup.lacks(Grant::Mcp) => {
                ("read-only", "readOnly", "on-request")
            }
            Tier::ReadOnly => ("read-only", "readOnly", "never"),
            Tier::WorkspaceWrite => ("workspace-write", "workspaceWrite", "on-request"),
            Tier::FullAccess => ("danger-full-access", "dangerFullAccess", "never"),
        };
        // It keeps its shell to read with, so we must hear of each command.
        let is_watched = setup.tier != Tier::ReadOnly && setup.lacks(Grant::Bash);
        let approval = if is_watched { "untrusted" } else { approval };
        // Its own sandbox would refuse the caches and the network that ours allows. It cannot start
        // under Landlock or Seatbelt, nor where /tmp is read-only.
        let Some(walls) = setup.walls else {
            return Self { sandbox, policy: json!({"type": policy}), approval };
        };
        let network = if walls.network { "enabled" } else { "restricted" };
        let asks = setup.tier == Tier::WorkspaceWrite && !setup.is_unasked();
        Self {
            sandbox: "danger-full-access",
            policy: json!({"type": "externalSandbox", "networkAccess": network}),
            approval: if asks { "untrusted" } else { approval },
        }
    }

    pub fn is_external(&self) -> bool {
        self.policy["type"] == "externalSandbox"
    }
}

/// The settings that remove what a list of tools leaves out. None removes `apply_patch`.
fn taken_away(setup: Setup<'_>) -> impl Iterator<Item = (&'static str, Value)> {
    let (has_list, lacks_mcp) = (setup.granted.is_some(), setup.lacks(Grant::Mcp));
    let switches = [
        (has_list, "skills.include_instructions"),
        (has_list, "features.goals"),
        (has_list, "features.image_generation"),
        (has_list, "features.browser_use"),
        (has_list, "features.computer_use"),
        (has_list, "features.tool_suggest"),
        (lacks_mcp, "features.apps"),
        (lacks_mcp, "features.plugins"),
        (setup.lacks(Grant::Read), "features.view_image"),
        (setup.lacks(Grant::Bash) && !grant::reads(setup.granted), "features.shell_tool"),
    ];
    let off =
        switches.into_iter().filter(|(is_off, _)| *is_off).map(|(_, key)| (key, false.into()));
    off.chain(setup.lacks(Grant::Web).then(|| ("web_search", "disabled".into())))
}

/// Turns off the servers that the result of `config/read` names.
pub(super) fn drop_servers(params: &mut Value, settings: &Value) {
    let names =
        settings["config"]["mcp_servers"].as_object().into_iter().flat_map(|all| all.keys());
    for name in names.filter(|name| *name != SERVER) {
        params["config"][format!("mcp_servers.{name}.enabled")] = false.into();
    }
}

/// Codex merges our server with the `flowsmith mcp` of a wired project, and refuses one with both a URL and a command.
/// With the turn's token that command has the same tools. False if the error is another, or this was tried.
pub(super) fn share_server(params: &mut Value, error: &Value, mcp: Option<&Mcp>) -> bool {
    let key = format!("mcp_servers.{SERVER}");
    let is_clash = error["message"].as_str().is_some_and(|it| it.contains(&format!("`{key}`")));
    let server = params["config"].get_mut(&key).and_then(Value::as_object_mut);
    let Some((server, mcp)) = server.zip(mcp).filter(|_| is_clash) else { return false };
    server.remove("http_headers");
    server.insert("enabled".into(), true.into());
    server.insert("env".into(), json!({"FLOWSMITH_TOKEN": mcp.token}));
    server.remove("url").is_some()
}

/// What `thread/start` and `thread/resume` share. It has no `cwd`: a new thread then takes the
/// process's own, and Codex does not record the folder as trusted in the user's config.toml.
pub(super) fn parameters(setup: Setup<'_>, mode: &Mode) -> Value {
    let mut params = json!({
        "model": setup.model,
        "sandbox": mode.sandbox,
        "approvalPolicy": mode.approval,
        "config": {
            "features.default_mode_request_user_input": true,
            "tools.update_plan.enabled": true,
            "suppress_unstable_features_warning": true,
        },
    });
    if !setup.sub_agents {
        params["config"]["agents.enabled"] = false.into();
    }
    for (key, value) in taken_away(setup) {
        params["config"][key] = value;
    }
    if let Some(mcp) = setup.mcp {
        params["config"][format!("mcp_servers.{SERVER}")] = json!({
            "url": mcp.url,
            "http_headers": {"Authorization": mcp.bearer()},
            "default_tools_approval_mode": "approve",
            "tool_timeout_sec": CALL_LIMIT_SECONDS,
            "required": true,
        });
    }
    params
}
