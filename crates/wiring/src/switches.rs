//! An agent's own settings that switch off what is wired. They are only read.

use std::{fmt, path::PathBuf};

use crate::{claude, codex, draft::read_if_there, part::Job, site::NAME, toml, trust};

/// Codex's switch for hooks, and then its older name, which counts only where no file has the first.
const CODEX_HOOKS: [&str; 2] = ["hooks", "codex_hooks"];

#[derive(Clone, Debug)]
pub struct Switch {
    file: PathBuf,
    /// What the file does, with the key.
    does: String,
}

impl fmt::Display for Switch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.file.display(), self.does)
    }
}

pub(crate) fn hooks_off(job: &Job, agent: &str) -> Option<Switch> {
    match agent {
        "claude" => {
            let mut scopes = claude::scopes(job).into_iter().rev();
            let (file, is_off) =
                scopes.find_map(|(file, it)| Some((file, it["disableAllHooks"].as_bool()?)))?;
            is_off.then(|| Switch { file, does: "sets `disableAllHooks`".into() })
        }
        "codex" => CODEX_HOOKS.iter().find_map(|key| codex_switch(job, &["features", key]))?,
        _ => None,
    }
}

pub(crate) fn server_off(job: &Job, agent: &str) -> Option<Switch> {
    const DISABLED: &str = "disabledMcpjsonServers";
    match agent {
        // The lists of all scopes are joined.
        "claude" => {
            let mut scopes = claude::scopes(job).into_iter();
            let (file, _) = scopes.find(|(_, it)| claude::has(&it[DISABLED], NAME))?;
            Some(Switch { file, does: format!("names `{NAME}` in `{DISABLED}`") })
        }
        "codex" => codex_switch(job, &["mcp_servers", NAME, "enabled"])?,
        _ => None,
    }
}

/// `None` if no file sets `key`, and `Some(None)` if it is on. The project's file wins over the person's.
fn codex_switch(job: &Job, key: &[&str]) -> Option<Option<Switch>> {
    let mut files = [job.site.root.join(codex::CONFIG)].into_iter().chain(trust::file(job.site));
    files.find_map(|path| {
        let is_on = toml::get(&toml::parse(&read_if_there(&path)).ok()?, key)?.as_bool()?;
        let does = format!("sets `{} = false`", key.join("."));
        Some((!is_on).then(|| Switch { file: job.site.shown(&path), does }))
    })
}
