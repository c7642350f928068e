//! The arguments of `spell`. Doc comments here are the help text.

use clap::{Args, Subcommand, ValueHint};
use flowsmith_protocol::method::SPELL;
use serde_json::{Map, Value};

use super::{AgentArgs, pair};

#[derive(Debug, Subcommand)]
pub enum SpellCommand {
    /// Run a spell in the folder you stand in
    #[command(alias = "run")]
    Cast(Box<CastArgs>),
    /// List the spells that can be cast here
    #[command(alias = "ls")]
    List,
    /// List the spells, or show one's arguments and permissions
    Grimoire {
        #[command(subcommand)]
        command: Option<GrimoireCommand>,
    },
    /// Check a spell whole, and show its arguments and permissions
    Validate(WhichSpell),
    /// Print the workflow that a spell stands for
    Convert(WhichSpell),
    /// Run spells at set times, as `flowsmith schedule` does
    #[command(subcommand)]
    Schedule(super::ScheduleCommand),
}

#[derive(Debug, Subcommand)]
pub enum GrimoireCommand {
    /// List the spells that can be cast here
    List,
    /// Show a spell's arguments and permissions
    #[command(alias = "info")]
    Show(WhichSpell),
}

#[derive(Debug, Args)]
#[group(required = true, multiple = false)]
pub struct WhichSpell {
    /// A spell's name or file
    #[arg(value_name = "NAME|FILE")]
    spell: Option<String>,
    /// A spell's name or abbreviation
    #[arg(short, long)]
    name: Option<String>,
    /// A spell's file
    #[arg(short, long, value_hint = ValueHint::FilePath)]
    file: Option<String>,
}

impl WhichSpell {
    /// As the daemon takes it.
    pub fn reference(self) -> String {
        let is_file = |it: &str| match crate::target::host() {
            _ if it.contains(std::path::is_separator) => true,
            Some(_) => [".yaml", ".yml", ".json"].iter().any(|end| it.ends_with(end)),
            None => std::path::Path::new(it).is_file(),
        };
        match (self.file, self.name, self.spell.unwrap_or_default()) {
            (Some(file), ..) if !file.contains(std::path::is_separator) => format!("./{file}"),
            (Some(file), ..) => file,
            (_, None, either) if is_file(&either) => {
                Self { spell: None, name: None, file: Some(either) }.reference()
            }
            (_, Some(name), _) | (_, _, name) => format!("{SPELL}{name}"),
        }
    }
}

#[derive(Debug, Args)]
pub struct CastArgs {
    #[command(flatten)]
    pub which: WhichSpell,
    /// Set one of the spell's arguments
    #[arg(long, value_name = "K=V", value_parser = pair)]
    pub arg: Vec<(String, String)>,
    /// Set several, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = object)]
    pub args: Option<Map<String, Value>>,
    #[command(flatten)]
    pub who: AgentArgs,
    /// Return once the run has started
    #[arg(long)]
    pub detach: bool,
    /// Show the plan and its permissions, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

fn object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text)
        .map_err(|error| format!(r#"write an object, such as {{"count": 3}}: {error}"#))
}
