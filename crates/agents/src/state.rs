//! Where a CLI keeps what it must be able to write, and which of that decides what it does later.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

use crate::{Spec, spec::Protocol};

/// The settings, hooks, skills, commands and instructions in any CLI's state folder. An agent that
/// changed one would act again at the user's next session, outside our sandbox.
pub const SETTINGS: &[&str] = &[
    ".env",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "GEMINI.md",
    "QWEN.md",
    "REASONIX.md",
    "SYSTEM.md",
    "agent",
    "agents",
    "bin",
    "cli-config.json",
    "command",
    "commands",
    "config",
    "config.json",
    "config.toml",
    "copilot-instructions.md",
    "cordis.patch.yml",
    "extensions",
    "hooks",
    "hooks.json",
    "installed-plugins",
    "local",
    "mcp-config.json",
    "mcp.json",
    "models.json",
    "opencode.json",
    "opencode.jsonc",
    "output-styles",
    "permissions-config.json",
    "plugin",
    "plugins",
    "policies",
    "prompts",
    "rules",
    "settings.json",
    "settings.local.json",
    "settings.yaml",
    "skills",
    "tools",
    "trae_cli.yaml",
    "trust.json",
    "trustedFolders.json",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Folder {
    /// From the home folder. `{user}` stands for the start of the SHA-256 of the user's id.
    usual: &'static str,
    /// A variable that moves it, and the way from that variable's folder.
    moved: Option<(&'static str, &'static str)>,
    is_cache: bool,
}

pub(crate) const fn home(usual: &'static str) -> Folder {
    Folder { usual, moved: None, is_cache: false }
}

pub(crate) const fn xdg(usual: &'static str, variable: &'static str, name: &'static str) -> Folder {
    home(usual).or(variable, name)
}

pub(crate) const fn cache(usual: &'static str, name: &'static str) -> Folder {
    xdg(usual, "XDG_CACHE_HOME", name).cache()
}

impl Folder {
    pub const fn or(self, variable: &'static str, below: &'static str) -> Self {
        Self { moved: Some((variable, below)), ..self }
    }

    pub const fn cache(self) -> Self {
        Self { is_cache: true, ..self }
    }
}

/// A folder that a CLI writes in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateFolder {
    pub path: PathBuf,
    /// Confined work can write among caches, so a link there may not be the user's.
    pub is_cache: bool,
}

impl Spec {
    /// The folders that the CLI writes in when it runs with `env`, for the user whose id is `user`.
    pub fn state_folders(&self, env: &BTreeMap<OsString, OsString>, user: u32) -> Vec<StateFolder> {
        let digest = Sha256::digest(user.to_string());
        let user = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let named = |name: &str| env.get(OsStr::new(name)).map(Path::new);
        let absolute = |name: &str| named(name).filter(|path| path.is_absolute());
        let find = |folder: &Folder| {
            let moved = folder.moved.and_then(|(name, below)| Some(absolute(name)?.join(below)));
            let path = moved
                .or_else(|| Some(absolute("HOME")?.join(folder.usual.replace("{user}", &user))))?;
            Some(StateFolder { path: path.components().collect(), is_cache: folder.is_cache })
        };
        self.state.iter().filter_map(find).collect()
    }

    /// Folders in which a `.rules` file can let a command out of the CLI's own read-only sandbox.
    pub fn rule_folders(
        &self,
        env: &BTreeMap<OsString, OsString>,
        user: u32,
        cwd: &Path,
    ) -> Vec<PathBuf> {
        if self.protocol != Protocol::Codex {
            return Vec::new();
        }
        let own = self.state_folders(env, user).into_iter().map(|folder| folder.path);
        let all = own.chain(cwd.ancestors().map(|above| above.join(".codex")));
        all.chain(["/etc/codex".into()]).map(|folder| folder.join("rules")).collect()
    }
}
