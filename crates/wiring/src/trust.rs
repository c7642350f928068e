//! Codex's trust, in the person's own `config.toml`. It reads a project's files only if the project is trusted, and
//! runs a hook only if the hash of that very hook is stored under its place in the file.

use std::path::PathBuf;

use serde_json::json;
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, value};

use crate::{
    Edited, Site, codex,
    hooks::{self, Hook},
    json,
    part::{Job, Said},
    toml,
};

const LEVEL: &str = "trust_level";
const HASH: &str = "trusted_hash";

pub(crate) fn file(site: &Site) -> Option<PathBuf> {
    Some(site.own_folder("CODEX_HOME", ".codex")?.join("config.toml"))
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}

fn prefix(site: &Site) -> String {
    format!("{}:", site.main.join(codex::HOOKS).display())
}

fn key(site: &Site, hook: &Hook) -> String {
    format!("{}{}:{}:{}", prefix(site), snake_case(&hook.event), hook.place.0, hook.place.1)
}

/// Of the hook as Codex holds it, in compact JSON with sorted keys.
fn hash(hook: &Hook) -> String {
    let mut handler = hook.handler.clone();
    handler["async"] = (handler["async"] == true).into();
    let mut identity = json!({"event_name": snake_case(&hook.event), "hooks": [handler]});
    let takes_matcher = !["UserPromptSubmit", "Stop"].contains(&hook.event.as_str());
    if takes_matcher && !hook.matcher.is_null() {
        identity["matcher"] = hook.matcher.clone();
    }
    identity.sort_all_objects();
    let bytes = Sha256::digest(identity.to_string());
    bytes.iter().fold("sha256:".into(), |text, byte| format!("{text}{byte:02x}"))
}

/// The hooks of a `hooks.json`, ours and then the others.
fn split(job: &Job, text: &str) -> (Vec<Hook>, Vec<Hook>) {
    let all = hooks::all(&json::value(text)).into_iter();
    all.partition(|hook| hook.program(&job.program, "codex").is_some())
}

fn level<'a>(site: &Site, config: &'a DocumentMut) -> Option<&'a str> {
    toml::get(config, &["projects", &site.main.to_string_lossy(), LEVEL])?.as_str()
}

fn stored<'a>(config: &'a DocumentMut, key: &str) -> Option<&'a str> {
    toml::get(config, &["hooks", "state", key, HASH])?.as_str()
}

/// Whether Codex would run every hook of ours in `hooks`.
pub(crate) fn holds(job: &Job, config: &str, hooks: &str) -> bool {
    let (Ok(config), (ours, _)) = (toml::parse(config), split(job, hooks)) else { return false };
    let is_trusted = |hook: &Hook| {
        let key = key(job.site, hook);
        let switch = toml::get(&config, &["hooks", "state", &key, "enabled"]);
        stored(&config, &key) == Some(&hash(hook))
            && switch.and_then(|it| it.as_bool()) != Some(false)
    };
    level(job.site, &config) == Some("trusted") && !ours.is_empty() && ours.iter().all(is_trusted)
}

/// Forgets each hash of a hook that is or was ours, except those that `keeps`. Whether there was one.
fn forget(job: &Job, config: &mut DocumentMut, keeps: impl Fn(&str) -> bool) -> bool {
    let ours: Vec<_> =
        job.codex_hooks.iter().flat_map(|it| split(job, it).0).map(|it| hash(&it)).collect();
    let state = toml::get(config, &["hooks", "state"]).and_then(|it| it.as_table_like());
    let keys = state.into_iter().flat_map(|all| all.iter()).map(|(key, _)| String::from(key));
    let is_ours =
        |key: &String| stored(config, key).is_some_and(|it| ours.iter().any(|own| own == it));
    let keys: Vec<_> = keys
        .filter(|key| key.starts_with(&prefix(job.site)) && is_ours(key) && !keeps(key))
        .collect();
    keys.iter().for_each(|key| drop(toml::remove(config, &["hooks", "state", key])));
    !keys.is_empty()
}

/// `hooks` is the project's `hooks.json` as it will be.
pub(crate) fn wire(job: &Job, text: &str, hooks: &str, said: &mut Said) -> Edited<String> {
    let (mut config, site) = (toml::parse(text)?, job.site);
    match level(site, &config) {
        Some("trusted") => {}
        Some(other) => said.note(format!(
            "You have marked this project `{other}` in Codex, which so ignores its hooks and MCP servers."
        )),
        None => {
            let project = toml::table(&mut config, &["projects", &site.main.to_string_lossy()])?;
            project.insert(LEVEL, value("trusted"));
            said.part_if(true, "trust this project, so that Codex loads all of its .codex folder");
        }
    }
    let ours = split(job, hooks).0;
    let mut changed = forget(job, &mut config, |it| ours.iter().any(|hook| key(site, hook) == it));
    for hook in &ours {
        let (key, hash) = (key(site, hook), hash(hook));
        if stored(&config, &key) != Some(&hash) {
            toml::table(&mut config, &["hooks", "state", &key])?.insert(HASH, value(hash));
            changed = true;
        }
    }
    said.part_if(changed, &format!("trust our {} hooks and no others", ours.len()));
    Ok(if said.parts.is_empty() { text.into() } else { config.to_string() })
}

/// The project's trust goes only if `original` shows that it was we who gave it.
pub(crate) fn strip(job: &Job, text: &str, original: Option<&str>) -> Edited<String> {
    let mut config = toml::parse(text)?;
    let mut changed = forget(job, &mut config, |_| false);
    let original = original.map(toml::parse).transpose()?;
    if original.is_some_and(|it| level(job.site, &it).is_none())
        && level(job.site, &config) == Some("trusted")
    {
        let main = job.site.main.to_string_lossy();
        let path = ["projects", &main, LEVEL];
        let is_alone = toml::table(&mut config, &path[..2])?.len() == 1;
        changed |= toml::remove(&mut config, &path[..if is_alone { 2 } else { 3 }]).is_some();
    }
    Ok(if changed { config.to_string() } else { text.into() })
}

/// Moves the trust of the person's own hooks along with them, when ours are gone from before them.
pub(crate) fn follow(job: &Job, text: &str, before: &str, after: &str) -> Edited<String> {
    let (before, after) = (split(job, before).1, split(job, after).1);
    let pairs =
        before.iter().zip(&after).filter(|(old, new)| old.is_same(new) && old.place != new.place);
    let (mut config, mut changed) = (None, false);
    for (old, new) in pairs {
        let config = match &mut config {
            Some(config) => config,
            none => none.insert(toml::parse(text)?),
        };
        let Some(state) = toml::remove(config, &["hooks", "state", &key(job.site, old)]) else {
            continue;
        };
        let moved = toml::table(config, &["hooks", "state", &key(job.site, new)])?;
        for (name, item) in state.as_table_like().into_iter().flat_map(|it| it.iter()) {
            moved.insert(name, item.clone());
        }
        changed = true;
    }
    Ok(config.filter(|_| changed).map_or(text.into(), |it| it.to_string()))
}
