//! Parameters and results of the methods about spells. `run/start` casts one, with `spell:NAME` as its workflow.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::{WorkflowArg, WorkflowSource};
use crate::StepPermit;

/// Before a name or an abbreviation, asks for a spell in place of a workflow.
pub const SPELL: &str = "spell:";

/// Arguments as `run/start` takes them. A null counts as absent.
pub fn typed_args(args: Map<String, Value>) -> BTreeMap<String, String> {
    let given = args.into_iter().filter(|(_, value)| !value.is_null());
    given.map(|(name, it)| (name, it.as_str().map_or_else(|| it.to_string(), Into::into))).collect()
}

/// Those that can be cast in `folder`: the project's, then the person's, then the shipped ones.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SpellList {
    pub folder: PathBuf,
    /// Only this one: a file, or `spell:NAME`.
    #[serde(default)]
    #[ts(optional)]
    pub only: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SpellView {
    pub name: String,
    pub abbreviation: Option<String>,
    pub description: Option<String>,
    pub source: WorkflowSource,
    /// `None` for a shipped one.
    pub path: Option<PathBuf>,
    /// It takes the place of a shipped one.
    pub overrides: bool,
    pub args: Vec<WorkflowArg>,
    pub permissions: Vec<StepPermit>,
    /// Its file has a schedule.
    pub scheduled: bool,
    pub warnings: Vec<String>,
    /// Why it cannot be cast.
    pub problem: Option<String>,
}

/// The workflow that a spell is lowered to, as YAML.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SpellConvert {
    pub folder: PathBuf,
    /// A file, or `spell:NAME`.
    pub spell: String,
}
