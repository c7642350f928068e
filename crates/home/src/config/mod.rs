//! The user's `config.yaml` and a project's `.flowsmith/config.yaml`. Both are read afresh at each use.

mod agents;
mod routing;
pub mod text;

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use flowsmith_agents::Spec;
use flowsmith_engine::{MAX_FILE_BYTES, from_yaml};
use flowsmith_failure::{Explained, Result};
use flowsmith_hooks::Gates;
use flowsmith_protocol::{Continuity, rpc::Error, words};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _},
};
use serde_json::Value;

pub use self::{
    agents::{DEMO, LOOKS_AT_ONCE, is_auto},
    routing::RoutingSettings,
};

/// Longer than an agent's own limit for one silent command.
const DEFAULT_STALL: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserConfig {
    #[serde(rename = "version")]
    _version: Version,
    /// For runs and chats that name none.
    pub agent: Option<String>,
    stall: Option<Time>,
    pub sandbox: UserSandbox,
    /// The agents to go on with when a quota is spent.
    failover: Vec<String>,
    park: bool,
    /// Folders and git URLs that offer skills and meters.
    pub catalogues: Vec<String>,
    pub warm: Warm,
    pub memory: MemorySettings,
    pub gates: Gates,
    pub routing: RoutingSettings,
    pub schedules: ScheduleSettings,
    pub spells: SpellSettings,
    /// Settings of the agents that we know, and further programs that speak the Agent Client Protocol.
    pub agents: BTreeMap<String, AgentSettings>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpellSettings {
    /// Searched before the usual ones.
    pub folders: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScheduleSettings {
    /// How many scheduled runs work at once. One that waits for a person takes no place.
    pub max_running: NonZeroUsize,
}

impl Default for ScheduleSettings {
    fn default() -> Self {
        Self { max_running: NonZeroUsize::MIN.saturating_add(1) }
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Warm {
    pub max: usize,
    pub idle: Time,
}

impl Default for Warm {
    fn default() -> Self {
        Self { max: 4, idle: Time(Duration::from_secs(10 * 60)) }
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemorySettings {
    /// Without it, nothing is downloaded and search goes by keywords.
    pub vectors: bool,
    /// Tokens of learnings that a turn may be given.
    pub recall: usize,
    /// Distils what was noticed without being asked, which spends tokens.
    pub meditate: bool,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self { vectors: true, recall: 400, meditate: false }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    pub command: Vec<String>,
    /// Left blank, it is inherited; as `""`, it is removed.
    pub proxy: Option<String>,
    pub time_zone: Option<String>,
    pub env: BTreeMap<String, String>,
    /// Where it keeps its own files, which it may write at any tier.
    pub state: Vec<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSandbox {
    #[serde(rename = "use", deserialize_with = "word")]
    pub means: Means,
    /// What Docker runs commands in.
    pub image: Option<String>,
    pub write: Vec<PathBuf>,
    pub sockets: Vec<PathBuf>,
    /// Agents ask before commands although the sandbox holds them.
    pub ask: bool,
}

words! {
    #[derive(Default)]
    Means {
        #[default]
        Auto = "auto",
        Bubblewrap = "bubblewrap",
        Landlock = "landlock",
        /// For `run` steps. All else is held as with `auto`.
        Docker = "docker",
        Off = "off",
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSandbox {
    pub write: Vec<PathBuf>,
    pub sockets: Vec<PathBuf>,
    /// Checks, or the set-up, by their whole commands.
    pub unconfined: Vec<String>,
    /// For the set-up and checks.
    pub network: Option<bool>,
}

impl ProjectSandbox {
    /// What needs a person's trust, a line each.
    pub fn grants(&self) -> Vec<String> {
        let write = self.write.iter().map(|path| format!("write to {}", path.display()));
        let sockets = self.sockets.iter().map(|path| format!("use the socket {}", path.display()));
        write
            .chain(sockets)
            .chain(self.unconfined.iter().map(|command| format!("run `{command}` with no sandbox")))
            .collect()
    }
}

fn word<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(from: D) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(D::Error::custom)
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectConfig {
    #[serde(rename = "version")]
    _version: Version,
    /// In place of the detected ones. An empty list means none.
    #[serde(deserialize_with = "one_or_more")]
    pub checks: Option<Vec<String>>,
    /// In place of the detected one. An empty text means none.
    pub setup: Option<String>,
    pub sandbox: ProjectSandbox,
    pub spells: SpellSettings,
    pub gates: Gates,
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Version;

impl TryFrom<Value> for Version {
    type Error = &'static str;

    fn try_from(version: Value) -> Result<Self, Self::Error> {
        if version == 1 || version == "1" {
            Ok(Self)
        } else {
            Err("this Flowsmith reads version 1 of this file")
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Time(pub Duration);

impl TryFrom<String> for Time {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        flowsmith_engine::parse_time(&text).map(Self)
    }
}

fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    let command = |value| match value {
        Value::String(text) => Ok(text),
        Value::Bool(word) => Ok(word.to_string()),
        _ => Err(D::Error::custom("a check is a command; put quotes around one that holds \": \"")),
    };
    match Value::deserialize(from)? {
        Value::Null => Ok(None),
        Value::Array(list) => list.into_iter().map(command).collect::<Result<_, _>>().map(Some),
        one => Ok(Some(vec![command(one)?])),
    }
}

impl UserConfig {
    pub fn read(path: &Path) -> Result<Self> {
        let path = locate(path);
        Self::parse(&path, &read_text(&path)?.unwrap_or_default())
    }

    /// `path` names the file in problems.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let config: Self = parse(path, text)?;
        if let Some((id, _)) =
            config.agents.iter().find(|(id, own)| own.command.is_empty() && Spec::find(id).is_err())
        {
            return Err(Error::invalid(format!(
                "{}: the agent `{id}` is not one that Flowsmith knows, so it needs a `command`",
                path.display()
            )));
        }
        if let Some(id) =
            config.failover.iter().find(|id| !id.is_empty() && config.spec(id).is_err())
        {
            let error = Error::invalid(format!(
                "{}: `failover` names `{id}`, which is no agent",
                path.display()
            ));
            return Err(error.hint("Correct it, or add the agent under `agents`."));
        }
        if config.stall().is_zero() {
            return Err(Error::invalid(format!(
                "{}: `stall` must be more than zero",
                path.display()
            )));
        }
        Ok(config)
    }

    /// Fills in what a command left unsaid, and checks the agents' names.
    pub fn continuity(&self, asked: Continuity) -> Result<Continuity> {
        let named =
            asked.failover.as_ref().unwrap_or(&self.failover).iter().filter(|id| !id.is_empty());
        let failover = named.map(|id| Ok(self.spec(id)?.id)).collect::<Result<_>>()?;
        Ok(Continuity { failover: Some(failover), park: asked.park.or(Some(self.park)), ..asked })
    }

    pub fn state_of(&self, agent: &str) -> &[PathBuf] {
        self.agents
            .iter()
            .find(|(id, _)| id.eq_ignore_ascii_case(agent))
            .map_or(&[], |(_, own)| &own.state)
    }

    pub fn stall(&self) -> Duration {
        self.stall.as_ref().map_or(DEFAULT_STALL, |time| time.0)
    }
}

impl ProjectConfig {
    pub fn read(repo: &Path) -> Result<Self> {
        let path = locate(&repo.join(".flowsmith/config.yaml"));
        let config: Self = parse(&path, &read_text(&path)?.unwrap_or_default())?;
        if config.checks.iter().flatten().any(|check| check.trim().is_empty()) {
            return Err(Error::invalid(format!(
                "{}: a check is empty, and so could never fail",
                path.display()
            )));
        }
        Ok(config)
    }
}

/// The settings file, which may also end in `.yml`.
pub fn locate(path: &Path) -> PathBuf {
    let short = path.with_extension("yml");
    if !path.exists() && short.exists() { short } else { path.into() }
}

pub fn parse<T: DeserializeOwned + Default>(path: &Path, text: &str) -> Result<T> {
    if text.is_empty() {
        return Ok(T::default());
    }
    let config: Option<T> = from_yaml(&path.display().to_string(), text)
        .map_err(|problems| Error::invalid(problems.to_string()))?;
    Ok(config.unwrap_or_default())
}

/// A settings or workflow file, or `None` if there is none.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let invalid = |why| Error::invalid(format!("{}: {why}", path.display()));
    match path.metadata() {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            return Ok(None);
        }
        Ok(file) if !file.is_file() => return Err(invalid("this is not a file")),
        Ok(file) if file.len() > MAX_FILE_BYTES as u64 => {
            return Err(invalid("the file is larger than 1 MB"));
        }
        _ => {}
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).cannot("read", path)?;
    String::from_utf8(bytes)
        .map(Some)
        .map_err(|_| invalid("the file is not UTF-8 text; save it as UTF-8"))
}
