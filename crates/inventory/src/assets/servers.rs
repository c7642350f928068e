//! The MCP servers that the agents' settings name. Asking a CLI would start them, a repository's own among them.

use std::{collections::BTreeSet, path::Path};

use serde_json::{Map, Value};

use super::table::layout;
use crate::{Error, Result, Site, run::blocking, text};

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
                for file in layout(id)?.paths(place, &site)?.1.iter().filter_map(|it| read(it).ok())
                {
                    let of_project = &file["projects"][&*site.project().to_string_lossy()];
                    let tables = [
                        &file["mcpServers"],
                        &file["mcp_servers"],
                        &file["mcp"],
                        &of_project["mcpServers"],
                    ];
                    let servers = tables.into_iter().filter_map(Value::as_object).flatten();
                    let on = servers.filter(|(_, it)| is_on(it));
                    names.extend(on.map(|(name, _)| name.clone()));
                }
            }
        }
        Ok(names)
    })
    .await
}

/// The entries under `mcpServers` in one file, such as a project's `.mcp.json`. An absent file has none.
pub fn servers_in(path: &Path) -> Result<Map<String, Value>> {
    let file = if path.exists() { read(path)? } else { Value::Null };
    match &file["mcpServers"] {
        Value::Object(servers) => {
            Ok(servers.clone().into_iter().filter(|(_, it)| is_on(it)).collect())
        }
        Value::Null if file.is_null() || file.as_object().is_some_and(Map::is_empty) => {
            Ok(Map::new())
        }
        _ => Err(Error::invalid(path, "its servers must be in an object called `mcpServers`")),
    }
}

fn is_on(server: &Value) -> bool {
    server.is_object() && server["enabled"] != false && server["disabled"] != true
}

fn read(path: &Path) -> Result<Value> {
    // Claude Code keeps its history in the same file.
    let text = text::read_up_to(path, 32)?;
    if path.extension().is_some_and(|it| it == "toml") {
        return toml::from_str(&text).map_err(|error| Error::invalid(path, error));
    }
    let root = jsonc_parser::cst::CstRootNode::parse(&text, &Default::default());
    Ok(root.map_err(|error| Error::invalid(path, error))?.to_serde_value().unwrap_or_default())
}
