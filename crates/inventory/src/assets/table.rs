//! Where each agent reads its skills, commands and rules.
//!
//! A place begins with `~/` for the home folder or `@/` for the agent's own folder; any other is in
//! the project. `FOLDER/*.EXT` means those files at any depth, and `A|B` the first that exists.
//! Skills are installed in the first place of each scope: the shared one, if the agent reads it.

use std::path::PathBuf;

use flowsmith_protocol::inventory::Scope;

use crate::{Error, Result, Site};

pub(crate) struct Layout {
    pub agent: &'static str,
    /// The agent's own folder, under the home folder.
    own: &'static str,
    /// The variable that moves that folder, and the path from its value to the folder.
    moved_by: Option<(&'static str, &'static str)>,
    pub skills: &'static [&'static str],
    pub commands: &'static [&'static str],
    pub rules: &'static [&'static str],
}

#[rustfmt::skip]
pub(crate) const LAYOUTS: &[Layout] = &[
    Layout {
        agent: "claude", own: ".claude", moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
        skills: &["@/skills", ".claude/skills"],
        commands: &["@/commands/*.md", ".claude/commands/*.md"],
        rules: &["@/CLAUDE.md", "@/rules/*.md", "~/CLAUDE.md", "CLAUDE.md|AGENTS.md", "CLAUDE.local.md",
            ".claude/CLAUDE.md", ".claude/rules/*.md"],
    },
    Layout {
        agent: "codex", own: ".codex", moved_by: Some(("CODEX_HOME", "")),
        skills: &["~/.agents/skills", "@/skills", ".agents/skills", ".codex/skills"],
        commands: &["@/prompts/*.md"],
        rules: &["@/AGENTS.override.md|AGENTS.md", "AGENTS.override.md|AGENTS.md"],
    },
    Layout {
        agent: "cursor", own: ".cursor", moved_by: None,
        skills: &["@/skills", ".cursor/skills"],
        commands: &["@/commands/*.md", ".cursor/commands/*.md"],
        rules: &["@/rules/*.md", "@/rules/*.mdc", "AGENTS.md", ".cursorrules", ".cursor/rules/*.md",
            ".cursor/rules/*.mdc"],
    },
    Layout {
        agent: "gemini", own: ".gemini", moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
        skills: &["@/../.agents/skills", "@/skills", ".agents/skills", ".gemini/skills"],
        commands: &["@/commands/*.toml", ".gemini/commands/*.toml"],
        rules: &["@/GEMINI.md", "GEMINI.md"],
    },
    Layout {
        agent: "qoder", own: ".qoder", moved_by: None,
        skills: &["@/skills", ".qoder/skills"],
        commands: &["@/commands/*.md", ".qoder/commands/*.md"],
        rules: &["@/AGENTS.md", "@/QODER.md", "AGENTS.md", "AGENTS.local.md", "QODER.md", ".qoder/rules/*.md"],
    },
    Layout {
        agent: "opencode", own: ".config/opencode", moved_by: Some(("XDG_CONFIG_HOME", "opencode")),
        skills: &["~/.agents/skills", "@/skills", "~/.claude/skills", ".agents/skills", ".opencode/skills",
            ".claude/skills"],
        commands: &["@/commands/*.md", ".opencode/commands/*.md"],
        rules: &["@/AGENTS.md", "AGENTS.md"],
    },
    Layout {
        agent: "qwen", own: ".qwen", moved_by: Some(("QWEN_HOME", "")),
        skills: &["~/.agents/skills", "@/skills", ".agents/skills", ".qwen/skills"],
        commands: &["@/commands/*.md", "@/commands/*.toml", ".qwen/commands/*.md", ".qwen/commands/*.toml"],
        rules: &["@/AGENTS.md", "@/QWEN.md", "AGENTS.md", "QWEN.md"],
    },
    Layout {
        agent: "copilot", own: ".copilot", moved_by: Some(("COPILOT_HOME", "")),
        skills: &["~/.agents/skills", "@/skills", ".agents/skills", ".github/skills", ".claude/skills"],
        commands: &[".claude/commands/*.md"],
        rules: &["@/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"],
    },
    Layout {
        agent: "pi", own: ".pi/agent", moved_by: Some(("PI_CODING_AGENT_DIR", "")),
        skills: &["~/.agents/skills", "@/skills", ".agents/skills", ".pi/skills"],
        commands: &["@/prompts/*.md", ".pi/prompts/*.md"],
        rules: &["@/AGENTS.md", "AGENTS.md"],
    },
    Layout {
        agent: "kimi", own: ".kimi-code", moved_by: Some(("KIMI_CODE_HOME", "")),
        skills: &["~/.agents/skills", "@/skills", ".agents/skills", ".kimi-code/skills"],
        commands: &[],
        rules: &["@/AGENTS.md", "AGENTS.md"],
    },
    Layout {
        agent: "reasonix", own: ".reasonix", moved_by: Some(("REASONIX_HOME", "")),
        skills: &["~/.agents/skills", "@/skills", "~/.claude/skills", ".agents/skills", ".reasonix/skills",
            ".claude/skills"],
        commands: &["@/commands/*.md", "~/.agents/commands/*.md", "~/.claude/commands/*.md",
            ".reasonix/commands/*.md", ".agents/commands/*.md", ".claude/commands/*.md"],
        rules: &["@/AGENTS.md", "@/REASONIX.md", "AGENTS.md", "CLAUDE.md", "REASONIX.md"],
    },
    Layout {
        agent: "trae", own: ".traecli", moved_by: None,
        skills: &["@/skills", ".traecli/skills"],
        commands: &[],
        rules: &["AGENTS.md"],
    },
    Layout {
        agent: "antigravity", own: ".gemini/config", moved_by: None,
        skills: &["@/skills", ".agents/skills"],
        commands: &[],
        rules: &["AGENTS.md", "GEMINI.md", ".agents/rules/*.md"],
    },
    Layout {
        agent: "deepseek", own: ".dsh", moved_by: Some(("DSH_HOME", "")),
        skills: &["~/.agents/skills", "@/skills", ".agents/skills", ".dsh/skills"],
        commands: &[],
        rules: &["@/AGENTS.md", "AGENTS.md", "CLAUDE.md"],
    },
];

pub(crate) fn layout(agent: &str) -> Result<&'static Layout> {
    let found = LAYOUTS.iter().find(|layout| layout.agent.eq_ignore_ascii_case(agent.trim()));
    found.ok_or_else(|| Error::UnknownAgent { agent: agent.into() })
}

impl Layout {
    pub fn own_folder(&self, site: &Site) -> Result<PathBuf> {
        let moved = self.moved_by.and_then(|(name, rest)| Some(site.variable(name)?.join(rest)));
        moved.map_or_else(|| Ok(site.home()?.join(self.own)), Ok)
    }

    /// The paths that a place stands for. In a project there is one for each folder from the root
    /// down to where the person stands.
    pub fn paths(&self, place: &str, site: &Site) -> Result<(Scope, Vec<PathBuf>)> {
        let in_home = |path| Ok((Scope::Home, vec![path]));
        if let Some(rest) = place.strip_prefix("@/../") {
            return in_home(self.own_folder(site)?.with_file_name(rest));
        }
        if let Some(rest) = place.strip_prefix("@/") {
            return in_home(self.own_folder(site)?.join(rest));
        }
        if let Some(rest) = place.strip_prefix("~/") {
            return in_home(site.home()?.join(rest));
        }
        let root = site.project();
        let folders = site.folder.ancestors().take_while(|folder| folder.starts_with(root));
        let mut paths: Vec<_> = folders.map(|folder| folder.join(place)).collect();
        paths.reverse();
        Ok((Scope::Project, paths))
    }
}
