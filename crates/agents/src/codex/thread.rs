//! The rights and the settings of a Codex thread.

use flowsmith_protocol::Tier;
use serde_json::{Value, json};

use crate::{
    Setup,
    mcp::{CALL_LIMIT_SECONDS, SERVER},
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
            Tier::ReadOnly => ("read-only", "readOnly", "never"),
            Tier::WorkspaceWrite => ("workspace-write", "workspaceWrite", "on-request"),
            Tier::FullAccess => ("danger-full-access", "dangerFullAccess", "never"),
        };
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
