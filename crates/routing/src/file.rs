//! The two stored formats, both JSON: a project's own state, and patterns on their way to another project.

use flowsmith_failure::Explain;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    bank::{Deed, MAX_DEEDS, MAX_PATTERNS, Pattern},
    learned::Learned,
    wording::terms,
};

pub const MAX_FILE_BYTES: u64 = 16 << 20;
const VERSION: u64 = 1;
const STATE: &str = "flowsmith-routing-state";
const PATTERNS: &str = "flowsmith-routing-patterns";
/// Of an agent's id or a task's source.
const MAX_NAME_BYTES: usize = 500;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("its `format` is not \"{0}\"")]
    Foreign(&'static str),
    #[error("it is of version {0}, and this Flowsmith reads version {VERSION}")]
    Version(u64),
    #[error("{0}")]
    Unsound(String),
}

impl Explain for Error {}

/// A bank without its vectors, which the project that takes it makes again.
#[derive(Clone, Debug, PartialEq)]
pub struct Patterns(pub(crate) Vec<Pattern>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct Written<T> {
    format: &'static str,
    version: u64,
    #[serde(flatten)]
    body: T,
}

#[derive(Serialize, Deserialize)]
struct Listed<T> {
    patterns: T,
}

fn read<T: DeserializeOwned>(text: &str, format: &'static str) -> Result<T, Error> {
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Header>(text)? {
        header if header.format != format => Err(Error::Foreign(format)),
        header if header.version != VERSION => Err(Error::Version(header.version)),
        _ => Ok(serde_json::from_str(text)?),
    }
}

fn check(patterns: &mut [Pattern]) -> Result<(), Error> {
    if patterns.len() > MAX_PATTERNS {
        return Err(Error::Unsound(format!("it has more than {MAX_PATTERNS} patterns")));
    }
    let is_sound = |Deed { source, agent, success, failure, .. }: &Deed| {
        [success, failure].iter().all(|share| (0.0..=1.0).contains(*share))
            && [source, agent].iter().all(|name| (1..=MAX_NAME_BYTES).contains(&name.len()))
    };
    for (index, pattern) in patterns.iter_mut().enumerate() {
        let fault = match &pattern.deeds {
            _ if pattern.task.trim().is_empty() => "has no task".into(),
            deeds if deeds.len() > MAX_DEEDS => format!("has more than {MAX_DEEDS} deeds"),
            deeds if !deeds.iter().all(is_sound) => format!(
                "has a deed with a success or failure outside 0 to 1, or a name outside 1 to {MAX_NAME_BYTES} bytes"
            ),
            _ => {
                pattern.terms = terms(&pattern.task[..pattern.task.floor_char_boundary(1 << 10)]);
                continue;
            }
        };
        return Err(Error::Unsound(format!("pattern {} {fault}", index + 1)));
    }
    Ok(())
}

impl Learned {
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let mut learned: Self = read(text, STATE)?;
        check(&mut learned.bank.0)?;
        if learned.adapter.as_ref().is_some_and(|adapter| !adapter.is_sound()) {
            return Err(Error::Unsound("its adapter is damaged".into()));
        }
        Ok(learned)
    }

    pub fn to_json(&self) -> Result<String, Error> {
        Ok(serde_json::to_string(&Written { format: STATE, version: VERSION, body: self })?)
    }
}

impl Patterns {
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let Listed::<Vec<_>> { mut patterns } = read(text, PATTERNS)?;
        check(&mut patterns)?;
        Ok(Self(patterns))
    }

    pub fn to_json(&self) -> Result<String, Error> {
        let body = Listed { patterns: &self.0 };
        let file = Written { format: PATTERNS, version: VERSION, body };
        Ok(serde_json::to_string_pretty(&file)? + "\n")
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// A vector as Base64.
pub(crate) mod packed {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use flowsmith_text::{Vector, from_bytes, to_bytes};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(it: &Option<Vector>, to: S) -> Result<S::Ok, S::Error> {
        it.as_ref().map(|vector| BASE64_STANDARD.encode(to_bytes(vector))).serialize(to)
    }

    /// One that cannot be read is made again.
    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Vector>, D::Error> {
        let text = Option::<String>::deserialize(from)?;
        Ok(text.and_then(|text| from_bytes(&BASE64_STANDARD.decode(text).ok()?)))
    }
}
