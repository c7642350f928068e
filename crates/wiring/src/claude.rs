//! Claude Code's settings: hooks, the status line, and leave to start our MCP server.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{
    Edited,
    draft::read_if_there,
    hooks::{self, Hook},
    json::{self, Document, value_of},
    part::{Job, Said},
    site::NAME,
};

pub(crate) const SETTINGS: &str = ".claude/settings.json";
pub(crate) const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];
const STATUS: &str = "statusLine";
const ENABLED: &str = "enabledMcpjsonServers";

fn status_command(settings: &Value) -> &str {
    settings[STATUS]["command"].as_str().unwrap_or_default()
}

fn has_our_status(job: &Job, settings: &Value) -> bool {
    job.program.in_command(status_command(settings), &["statusline"]).is_some()
}

/// The settings of every scope as they are saved, each overriding those before it.
pub(crate) fn scopes(job: &Job) -> Vec<(PathBuf, Value)> {
    let own =
        job.site.own_folder("CLAUDE_CONFIG_DIR", ".claude").map(|it| it.join("settings.json"));
    let files = own.into_iter().chain([SETTINGS, LOCAL_SETTINGS].map(|it| job.site.root.join(it)));
    let read = |path: PathBuf| {
        let mut settings = json::value(&read_if_there(&path));
        if path.ends_with(LOCAL_SETTINGS) && job.rivals.runs(status_command(&settings)) {
            settings[STATUS] = Value::Null;
        }
        (job.site.shown(&path), settings)
    };
    files.chain(MANAGED.map(Into::into)).map(read).collect()
}

/// Takes out another tool's hooks and status line.
pub(crate) fn clear(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    let file = Document::parse(text)?;
    let count = hooks::remove(&file.top, &Value::Null, |hook| job.rivals.runs(hook.command()));
    if count > 0 {
        said.replaces(job, &format!("hooks ({count})"));
    }
    if job.rivals.runs(status_command(&json::value(text))) {
        json::property(&file.top, STATUS)?.into_iter().for_each(|it| it.remove());
        said.replaces(job, "status line");
    }
    Ok(if said.has_replaced { file.text() } else { text.into() })
}

pub(crate) fn wire(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    let text = clear(job, text, said)?;
    let (file, settings) = (Document::parse(&text)?, json::value(&text));
    said.part_if(hooks::wire(&file.top, &job.program, "claude")?, "hooks");

    let mut scopes = scopes(job);
    scopes.retain(|(path, _)| path.as_os_str() != SETTINGS);
    let status =
        json!({"type": "command", "command": format!("{} statusline", job.program.quoted)});
    let is_users = |it: &Value| !it[STATUS].is_null() && !has_our_status(job, it);
    scopes.push((SETTINGS.into(), settings.clone()));
    if has_our_status(job, &settings) {
        let line = json::object(&file.top, STATUS)?;
        said.part_if(json::set(&line, "command", &status["command"])?, "status line");
    } else if let Some((path, _)) = scopes.iter().find(|(_, it)| is_users(it)) {
        said.note(format!("Your status line in {} stays, so ours is not added.", path.display()));
    } else {
        said.part_if(json::set(&file.top, STATUS, &status)?, "status line");
    }

    let enabled = json::list(&file.top, ENABLED)?;
    if !enabled.elements().iter().any(|it| value_of(it) == NAME) {
        enabled.append(NAME.into());
        said.part_if(true, "enable the MCP server");
    }

    if said.has_replaced && has(&settings["permissions"]["allow"], "Bash(*)") {
        said.note(format!(
            "{SETTINGS} allows `Bash(*)`, as {} sets it up. Flowsmith needs no such rule.",
            job.rivals.name()
        ));
    }
    Ok(file.text())
}

pub(crate) fn has(list: &Value, word: &str) -> bool {
    list.as_array().is_some_and(|all| all.iter().any(|it| it == word))
}

/// Takes ours out, and puts back what `original` had of another tool's.
pub(crate) fn strip(job: &Job, text: &str, original: &str, is_shared: bool) -> Edited<String> {
    let (file, original) = (Document::parse(text)?, json::value(original));
    let (before, settings) = (file.text(), json::value(text));
    if is_shared {
        hooks::remove(&file.top, &original, |hook| hook.program(&job.program, "claude").is_some());
        if has_our_status(job, &settings) {
            json::property(&file.top, STATUS)?.into_iter().for_each(|it| it.remove());
        }
        if has(&settings[ENABLED], NAME) && !has(&original[ENABLED], NAME) {
            let all = json::list(&file.top, ENABLED)?.elements().into_iter();
            all.filter(|it| value_of(it) == NAME).for_each(|it| it.remove());
            json::prune(&file.top, ENABLED, &original);
        }
        if file.text() == before {
            return Ok(text.into());
        }
    }
    let there = hooks::all(&settings);
    let is_missing = |hook: &Hook| !there.iter().any(|it| it.is_same(hook));
    for hook in hooks::all(&original) {
        if job.rivals.runs(hook.command()) && is_missing(&hook) {
            hooks::add(&file.top, &hook.event, &hook.matcher, &hook.handler)?;
        }
    }
    if job.rivals.runs(status_command(&original)) && file.top.get(STATUS).is_none() {
        json::set(&file.top, STATUS, &original[STATUS])?;
    }
    Ok(if file.text() == before { text.into() } else { file.rest() })
}
