//! Pi's command line for each tier.

use flowsmith_protocol::{Grant, Tier};
use serde_json::json;

use super::Pi;
use crate::{Command, Setup, grant, mcp::CALL_LIMIT_SECONDS};

const EXTENSION: &str = "flowsmith.mjs";

const OURS: &str = "mcp__flowsmith__*";
const READING: &[(Grant, &str)] =
    &[(Grant::Read, "read"), (Grant::Grep, "grep,find,ls"), (Grant::Mcp, "mcp__*")];
const WRITING: &[(Grant, &str)] = &[(Grant::Edit, "write,edit"), (Grant::Bash, "bash")];

fn tools(setup: Setup<'_>) -> Option<String> {
    let is_read_only = setup.tier == Tier::ReadOnly;
    let granted = setup.granted.or(is_read_only.then_some(&[Grant::Read, Grant::Grep]))?;
    let writing = if is_read_only { &[] } else { WRITING };
    let names = [grant::names(granted, READING), grant::names(granted, writing), vec![OURS]];
    Some(names.concat().join(","))
}

impl Pi {
    pub fn command(setup: Setup<'_>) -> Command {
        let extension = setup.scratch.join(EXTENSION);
        let mut args: Vec<String> =
            ["--mode", "rpc", "-e", &extension.to_string_lossy()].map(Into::into).into();
        args.extend(setup.granted.map(|_| "--no-skills".into()));
        let tools = tools(setup);
        let session = setup.native.map(|native| native.id.as_str());
        let flags = [
            ("--tools", tools.as_deref()),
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
