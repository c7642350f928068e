//! Which files of a project each agent reads.

use std::path::PathBuf;

use crate::{
    claude, codex, exclude, instructions,
    part::{Job, Part},
    servers::Dialect,
    skills,
};

pub(crate) const SHARED_SERVERS: &str = ".mcp.json";

/// Each agent that takes MCP servers from JSON in a project, with the files that it may have. The last is made.
const SERVERS: &[(&str, &[&str], Dialect)] = &[
    ("claude", &[SHARED_SERVERS], Dialect::Shared),
    ("cursor", &[".cursor/mcp.json"], Dialect::Cursor),
    ("gemini", &[".gemini/settings.json"], Dialect::Plain),
    ("qoder", &[SHARED_SERVERS], Dialect::Shared),
    ("opencode", &["opencode.jsonc", "opencode.json"], Dialect::Opencode),
    ("qwen", &[SHARED_SERVERS], Dialect::Shared),
    ("copilot", &[SHARED_SERVERS], Dialect::Shared),
    ("pi", &[".pi/mcp.json"], Dialect::Pi),
    ("kimi", &[SHARED_SERVERS], Dialect::Shared),
    ("reasonix", &[SHARED_SERVERS], Dialect::Shared),
];

/// The agents that can be wired.
pub(crate) fn all() -> impl Iterator<Item = &'static str> {
    ["claude", "codex"].into_iter().chain(SERVERS[1..].iter().map(|(id, ..)| *id))
}

pub(crate) fn servers(agent: &str) -> Option<(&'static [&'static str], Dialect)> {
    SERVERS.iter().find(|(id, ..)| *id == agent).map(|&(_, names, dialect)| (names, dialect))
}

/// The files to wire for an agent. With `any`, also those that an earlier wiring may have chosen.
pub(crate) fn files(job: &Job, agent: &str, any: bool) -> Vec<(PathBuf, Part)> {
    let root = &job.site.root;
    let mut files = Vec::new();
    let mut add = |name: &str, part| files.push((root.join(name), part));
    let may_clear = |name: &str| (any || job.rivals.is_any()) && root.join(name).exists();
    let reads = match agent {
        "claude" => {
            add(claude::SETTINGS, Part::ClaudeSettings);
            if exclude::file(job.site).is_some() || may_clear(claude::LOCAL_SETTINGS) {
                add(claude::LOCAL_SETTINGS, Part::ClaudeLocalSettings);
            }
            Some((instructions::of_claude(root), &instructions::CLAUDES[..], ".claude/skills"))
        }
        "codex" => {
            add(codex::HOOKS, Part::CodexHooks);
            add(codex::CONFIG, Part::CodexServer);
            Some((instructions::of_codex(root), &instructions::CODEXS[..], ".agents/skills"))
        }
        _ => None,
    };
    if let Some((names, dialect)) = servers(agent) {
        let chosen = names.iter().find(|name| root.join(name).exists()).or(names.last());
        for name in names.iter().filter(|name| any || Some(*name) == chosen) {
            add(name, Part::Servers(dialect));
        }
    }
    if let Some((chosen, others, folder)) = reads {
        add(chosen, Part::Instructions);
        for name in others.iter().filter(|name| **name != chosen && may_clear(name)) {
            add(name, Part::OtherInstructions);
        }
        let copies = skills::copies(job, &root.join(folder)).into_iter();
        files.extend(copies.map(|copy| (copy.path.clone(), Part::Skill(copy))));
    }
    files
}
