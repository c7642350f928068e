//! Claude Code's settings: hooks, the status line, and leave to start our MCP server.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{
    Edited,
    draft::read_if_there,
    exclude,
    hooks::{self, Hook},
    json::{self, Document, value_of},
    part::{Job, Said},
    rivals::is_rival_server,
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

fn has_own_status(job: &Job, settings: &Value) -> bool {
    !settings[STATUS].is_null() && !has_our_status(job, settings)
}

/// The settings of every scope as they are saved, each overriding those before it.
pub(crate) fn scopes(job: &Job) -> Vec<(PathBuf, Value)> {
    let own =
        job.site.own_folder("CLAUDE_CONFIG_DIR", ".claude").map(|it| it.join("settings.json"));
    let files = own.into_iter().chain([SETTINGS, LOCAL_SETTINGS].map(|it| job.site.root.join(it)));
    let read = |path: PathBuf| {
        let mut settings = json::value(&read_if_there(&path));
        let is_projects =
            [SETTINGS, LOCAL_SETTINGS].iter().any(|it| path == job.site.root.join(it));
        if is_projects && job.rivals.runs(status_command(&settings)) {
            settings[STATUS] = Value::Null;
        }
        (job.site.shown(&path), settings)
    };
    files.chain(MANAGED.map(Into::into)).map(read).collect()
}

/// Whether the personal settings of the checkout at `top` have a hook of ours.
pub(crate) fn has_local_hooks(job: &Job, top: &Path) -> bool {
    let settings = json::value(&read_if_there(&top.join(LOCAL_SETTINGS)));
    hooks::all(&settings).iter().any(|hook| hook.program(&job.program, "claude").is_some())
}

/// The servers of other tools that `settings` enables.
fn enabled_rivals(settings: &Value) -> impl Iterator<Item = &str> {
    let names = settings[ENABLED].as_array().into_iter().flatten().filter_map(Value::as_str);
    names.filter(|name| is_rival_server(name))
}

/// Takes out another tool's hooks and status line, and the leave to start its server.
fn clear(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    let file = Document::parse(text)?;
    let count = hooks::remove(&file.top, &Value::Null, |hook| job.rivals.runs(hook.command()));
    if count > 0 {
        said.replaces(job, &format!("hooks ({count})"));
    }
    let settings = json::value(text);
    for hook in hooks::all(&settings).iter().filter(|it| job.rivals.shares(it.command())) {
        said.note(format!(
            "A hook in {} also runs something of yours, and is kept. Take {}'s part out of it: {}",
            said.path.display(),
            job.rivals.name(),
            hook.command()
        ));
    }
    for name in enabled_rivals(&settings).filter(|_| job.rivals.is_any()) {
        let all = json::list(&file.top, ENABLED)?.elements().into_iter();
        all.filter(|it| value_of(it) == name).for_each(|it| it.remove());
        said.part_if(true, &format!("stop enabling `{name}`"));
    }
    if job.rivals.runs(status_command(&settings)) {
        json::property(&file.top, STATUS)?.into_iter().for_each(|it| it.remove());
        said.replaces(job, "status line");
    }
    Ok(if said.parts.is_empty() { text.into() } else { file.text() })
}

/// Adds our status line or updates it, unless one of `scopes` has the person's own. Tells that scope.
fn wire_status<'a>(
    job: &Job,
    file: &Document,
    scopes: &'a [(PathBuf, Value)],
    said: &mut Said,
) -> Edited<Option<&'a Path>> {
    let status =
        json!({"type": "command", "command": format!("{} statusline", job.program.quoted)});
    if has_our_status(job, &json::value(&file.text())) {
        let line = json::object(&file.top, STATUS)?;
        said.part_if(json::set(&line, "command", &status["command"])?, "status line");
    } else if let Some((path, _)) = scopes.iter().find(|(_, it)| has_own_status(job, it)) {
        return Ok(Some(path));
    } else {
        said.part_if(json::set(&file.top, STATUS, &status)?, "status line");
    }
    Ok(None)
}

/// Started in a subfolder, Claude Code reads only this file of the checkout's top. Started at the top, it runs a
/// command that both files have once.
pub(crate) fn wire_local(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    let text = clear(job, text, said)?;
    if exclude::file(job.site).is_none() {
        return Ok(text);
    }
    let file = Document::parse(&text)?;
    said.part_if(hooks::wire(&file.top, &job.program, "claude")?, "hooks for subfolders");
    let shared = json::value(&read_if_there(&job.site.root.join(SETTINGS)));
    if !has_own_status(job, &shared) || job.rivals.runs(status_command(&shared)) {
        wire_status(job, &file, &scopes(job), said)?;
    } else if has_our_status(job, &json::value(&text)) {
        json::property(&file.top, STATUS)?.into_iter().for_each(|it| it.remove());
        said.part_if(true, "take out our status line, which hides yours");
    }
    Ok(file.text())
}

pub(crate) fn wire(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    let text = clear(job, text, said)?;
    let (file, settings) = (Document::parse(&text)?, json::value(&text));
    said.part_if(hooks::wire(&file.top, &job.program, "claude")?, "hooks");

    let mut scopes = scopes(job);
    scopes.retain(|(path, _)| path.as_os_str() != SETTINGS);
    scopes.push((SETTINGS.into(), settings.clone()));
    if let Some(path) = wire_status(job, &file, &scopes, said)? {
        said.note(format!("Your status line in {} stays, so ours is not added.", path.display()));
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
    hooks::remove(&file.top, &original, |hook| hook.program(&job.program, "claude").is_some());
    if has_our_status(job, &settings) {
        json::property(&file.top, STATUS)?.into_iter().for_each(|it| it.remove());
    }
    if is_shared {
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
    for name in enabled_rivals(&original).filter(|name| !has(&settings[ENABLED], name)) {
        json::list(&file.top, ENABLED)?.append(name.into());
    }
    Ok(if file.text() == before { text.into() } else { file.rest() })
}
