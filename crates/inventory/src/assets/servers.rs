//! The MCP servers that the agents' settings name. Asking a CLI would start them, a repository's own among them.

use std::{collections::BTreeSet, path::Path};

use serde_json::Value;

use super::table::layout;
use crate::{Result, Site, run::blocking, text};

/// Places as in the table of layouts.
const SETTINGS: [(&str, &[&str]); 8] = [
    ("claude", &["~/.claude.json", "@/.claude.json", ".mcp.json"]),
    ("codex", &["@/config.toml", ".codex/config.toml"]),
    ("cursor", &["@/mcp.json", ".cursor/mcp.json"]),
    ("gemini", &["@/settings.json", ".gemini/settings.json"]),
    ("opencode", &["@/opencode.json", "@/opencode.jsonc", "opencode.json", "opencode.jsonc"]),
    ("qwen", &["@/settings.json", ".qwen/settings.json"]),
    ("copilot", &["@/mcp-config.json", ".mcp.json"]),
    ("pi", &["@/mcp.json", ".pi/mcp.json"]),
];

/// Those of one agent, or of all. A file that cannot be read names none.
pub async fn server_names(site: &Site, agent: Option<&str>) -> Result<BTreeSet<String>> {
    let (site, agent) = (site.clone(), agent.map(layout).transpose()?);
    blocking(move || {
        let mut names = BTreeSet::new();
        for (id, places) in SETTINGS.iter().filter(|(id, _)| agent.is_none_or(|it| it.agent == *id))
        {
            for place in *places {
                for file in layout(id)?.paths(place, &site)?.1.iter().filter_map(|it| read(it)) {
                    let of_project = &file["projects"][&*site.project().to_string_lossy()];
                    let tables = [
                        &file["mcpServers"],
                        &file["mcp_servers"],
                        &file["mcp"],
                        &of_project["mcpServers"],
                    ];
                    let servers = tables.into_iter().filter_map(Value::as_object).flatten();
                    let on = servers.filter(|(_, it)| {
                        it.is_object() && it["enabled"] != false && it["disabled"] != true
                    });
                    names.extend(on.map(|(name, _)| name.clone()));
                }
            }
        }
        Ok(names)
    })
    .await
}

fn read(path: &Path) -> Option<Value> {
    // Claude Code keeps its history in the same file.
    let text = text::read_up_to(path, 32).ok()?;
    if path.extension().is_some_and(|it| it == "toml") {
        return toml::from_str(&text).ok();
    }
    jsonc_parser::cst::CstRootNode::parse(&text, &Default::default()).ok()?.to_serde_value()
}
