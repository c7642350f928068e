//! The commands about what the agent CLIs already have. Doc comments here are the help text.

use clap::{Args, Subcommand, ValueHint};
use flowsmith_protocol::inventory::ExtensionAction;

use super::word;

/// The headings of the two jobs of `import`.
const SESSION: &str = "For an agent's session";
const EXPORT: &str = "For an export";

#[derive(Debug, Default, Args)]
pub struct CatalogueArgs {
    /// A catalogue to use in place of those in your settings; repeat it for several
    #[arg(long, global = true, value_name = "FOLDER|GIT_URL")]
    pub catalogue: Vec<String>,
    /// Fetch git catalogues again
    #[arg(long, global = true)]
    pub refresh: bool,
}

#[derive(Debug, Subcommand)]
pub enum SkillsCommand {
    /// List the skills, commands and rules that agents read here
    List {
        /// Only this agent's
        #[arg(long)]
        agent: Option<String>,
    },
    /// Browse or search the catalogues
    Search {
        /// Words that must all be in a skill
        query: Vec<String>,
    },
    /// Print a catalogue's skill and the files that it brings
    Show {
        /// The skill's name
        name: String,
    },
    /// Install or update a catalogue's skill
    Install(PlacementArgs),
    /// Remove a skill that Flowsmith installed
    Remove(PlacementArgs),
}

#[derive(Debug, Args)]
pub struct PlacementArgs {
    /// The skill's name
    pub name: String,
    /// The agent to do it for; repeat it for several [default: all that you have]
    #[arg(long)]
    pub agent: Vec<String>,
    /// In this project, not in your home folder
    #[arg(long)]
    pub project: bool,
}

#[derive(Debug, Args)]
pub struct ImportArgs {
    /// A session that Claude Code, Codex or Cursor stored, by its id or the start of that; without it, a list
    #[arg(help_heading = SESSION)]
    pub id: Option<String>,
    /// List the sessions of every folder, not only this one's
    #[arg(long, help_heading = SESSION)]
    pub all: bool,
    /// How many to list
    #[arg(long, default_value_t = 20, value_name = "N", help_heading = SESSION)]
    pub limit: usize,
    /// Bring in all that `flowsmith export` wrote to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["id", "all", "limit"], value_hint = ValueHint::FilePath, help_heading = EXPORT)]
    pub from: Option<std::path::PathBuf>,
    /// A folder that has another path here, such as a repository; repeat it for several
    #[arg(long, value_name = "OLD=NEW", value_parser = super::pair, help_heading = EXPORT)]
    pub relink: Vec<(String, String)>,
    /// Bring a worktree whose repository is missing as plain files
    #[arg(long, help_heading = EXPORT)]
    pub allow_missing: bool,
}

#[derive(Debug, Args)]
pub struct ExtensionsArgs {
    /// The agent; `flowsmith agents` lists them
    pub agent: String,
    /// Sign in to or out of an MCP server, or install or uninstall a plugin
    #[arg(requires = "name", ignore_case = true, value_parser = word::<ExtensionAction>(ExtensionAction::WORDS))]
    pub action: Option<ExtensionAction>,
    /// The server or plugin
    pub name: Option<String>,
}

#[derive(Debug, Subcommand)]
pub enum MetersCommand {
    /// List the meters that are installed or offered
    List,
    /// Install a meter, which then runs with your rights
    Install {
        /// A built-in meter, a catalogue's, or a plugin's folder
        #[arg(value_name = "ID|FOLDER")]
        meter: String,
    },
    /// Remove a meter
    Remove {
        /// Its id, as `flowsmith meters list` shows it
        id: String,
    },
}
