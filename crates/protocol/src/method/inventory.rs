//! Parameters of the methods about what the agent CLIs already have.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Environment;
use crate::inventory::{ExtensionAction, MeterView, Scope};

/// Where the caller stands, and where skills and meters are offered.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Whereabouts {
    pub folder: PathBuf,
    /// Folders and git URLs, in place of those in the settings.
    #[serde(default)]
    pub catalogues: Vec<String>,
    /// Fetch git catalogues again.
    #[serde(default)]
    pub refresh: bool,
    pub env: Environment,
}

macro_rules! params {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* })+) => {
        $($(#[$doc])*
        #[derive(Clone, Debug, Serialize, Deserialize, TS)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
            #[serde(flatten)]
            pub at: Whereabouts,
        })+
    };
}

params! {
    /// The skills, commands and rules on disk, of one agent or of all.
    AssetList { agent: Option<String> }
    SkillSearch { #[serde(default)] query: String }
    SkillShow { name: String }
    /// With no agents, for each that has a folder in the home.
    SkillInstall { name: String, #[serde(default)] agents: Vec<String>, scope: Scope }
    SkillRemove { name: String, #[serde(default)] agents: Vec<String>, scope: Scope }
    /// The CLIs' own sessions, newest first: those in the folder, or `all`.
    ImportList { #[serde(default)] all: bool, limit: usize }
    /// Makes a session of ours from a CLI's, which is only read. `id` may be the start of one.
    ImportSession { command: String, id: String }
    ExtensionList { agent: String }
    ExtensionAct { agent: String, action: ExtensionAction, name: String }
    MeterRead {}
    MeterList {}
    /// `meter` is an id or a folder.
    MeterInstall { meter: String }
    MeterRemove { id: String }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MeterCatalogue {
    pub meters: Vec<MeterView>,
    /// Catalogues that could not be read.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Imported {
    pub session: crate::SessionView,
    /// Exchanges from the middle of a long session that were left out.
    pub omitted: u64,
    /// Lines of the CLI's file that could not be read.
    pub damaged: u64,
}
