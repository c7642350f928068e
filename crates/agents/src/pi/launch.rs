//! Pi's command line for each tier.

use flowsmith_protocol::Tier;
use serde_json::json;

use super::Pi;
use crate::{Command, Setup, mcp::CALL_LIMIT_SECONDS};

const EXTENSION: &str = "flowsmith.mjs";

impl Pi {
    pub fn command(setup: Setup<'_>) -> Command {
        let extension = setup.scratch.join(EXTENSION);
        let mut args: Vec<String> =
            ["--mode", "rpc", "-e", &extension.to_string_lossy()].map(Into::into).into();
        let tools = (setup.tier == Tier::ReadOnly).then_some("read,grep,find,ls,mcp__flowsmith__*");
        let session = setup.native.map(|native| native.id.as_str());
        let flags = [
            ("--tools", tools),
            ("--model", setup.model),
            ("--thinking", setup.effort),
            ("--session-id", session),
        ];
        for (flag, value) in flags {
            args.extend(value.into_iter().flat_map(|value| [flag.into(), value.into()]));
        }
        let asks: &[&str] = match setup.tier {
            Tier::FullAccess => &[],
            _ if setup.is_unasked() => &["write", "edit"],
            Tier::ReadOnly | Tier::WorkspaceWrite => &["write", "edit", "bash", "powershell"],
        };
        let server = setup.mcp.map(|mcp| {
            json!({
                "url": mcp.url,
                "headers": {"Authorization": mcp.bearer()},
                "exposure": "direct",
                "timeout": CALL_LIMIT_SECONDS,
            })
        });
        Command {
            args,
            env: vec![("FLOWSMITH_PI".into(), json!({"asks": asks, "server": server}).to_string())],
            files: vec![(EXTENSION, include_str!("extension.mjs").into())],
            is_single_turn: false,
        }
    }
}
