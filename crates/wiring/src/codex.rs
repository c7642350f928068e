//! Codex's files in a project: its hooks and its MCP servers.

use toml_edit::{Array, DocumentMut, Item, value};

use crate::{
    Edited, hooks,
    json::{self, Document},
    part::{Job, Said},
    servers::VARIABLES,
    site::{NAME, Program},
    toml,
};

pub(crate) const HOOKS: &str = ".codex/hooks.json";
pub(crate) const CONFIG: &str = ".codex/config.toml";
const SERVER: [&str; 2] = ["mcp_servers", NAME];

pub(crate) fn wire_hooks(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    let file = Document::parse(text)?;
    said.part_if(hooks::wire(&file.top, &job.program, "codex")?, "hooks");
    Ok(file.text())
}

pub(crate) fn strip_hooks(job: &Job, text: &str, original: &str) -> Edited<String> {
    let file = Document::parse(text)?;
    let is_ours = |hook: &hooks::Hook| hook.program(&job.program, "codex").is_some();
    let count = hooks::remove(&file.top, &json::value(original), is_ours);
    Ok(if count > 0 { file.rest() } else { text.into() })
}

/// The Flowsmith that the file starts, if its server of our name is ours.
pub(crate) fn server_program(program: &Program, config: &DocumentMut) -> Option<String> {
    let server = toml::get(config, &SERVER)?;
    let is_server = server.get("args")?.as_array()?.iter().map(|it| it.as_str()).eq([Some("mcp")]);
    server.get("command")?.as_str().filter(|it| is_server && program.is_like(it)).map(Into::into)
}

pub(crate) fn wire_server(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    let mut config = toml::parse(text)?;
    let there = server_program(&job.program, &config);
    if there.is_none() && toml::get(&config, &SERVER).is_some() {
        said.keeps(&format!("its own MCP server `{NAME}`"));
        return Ok(text.into());
    }
    let server = toml::table(&mut config, &SERVER)?;
    let mut changed = there.as_ref() != Some(&job.program.path);
    if changed {
        server.insert("command", value(&job.program.path));
        server.insert("args", value(Array::from_iter(["mcp"])));
    }
    // Codex empties a server's environment. With the token, the server of a turn of ours stays that turn's.
    let passed = server.entry("env_vars").or_insert(value(Array::new()));
    let passed = Item::as_array_mut(passed).ok_or("its `env_vars` is not a list")?;
    for name in VARIABLES.into_iter().chain(["FLOWSMITH_TOKEN"]) {
        if !passed.iter().any(|it| it.as_str() == Some(name)) {
            passed.push(name);
            changed = true;
        }
    }
    said.part_if(changed, "MCP server");
    Ok(if changed { config.to_string() } else { text.into() })
}

pub(crate) fn strip_server(job: &Job, text: &str, original: &str) -> Edited<String> {
    let mut config = toml::parse(text)?;
    let was_there = toml::get(&toml::parse(original)?, &SERVER).is_some();
    if was_there || server_program(&job.program, &config).is_none() {
        return Ok(text.into());
    }
    toml::remove(&mut config, &SERVER);
    Ok(config.to_string())
}
