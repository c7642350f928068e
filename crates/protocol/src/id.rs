//! Ids that are short enough to type: `w1`, `s2`, `r3`, `g4`.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a {noun} id, which looks like {example}")]
pub struct BadId {
    text: String,
    noun: &'static str,
    example: &'static str,
}

macro_rules! text_form {
    ($name:ident) => {
        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = BadId;

            fn try_from(text: String) -> Result<Self, BadId> {
                text.parse()
            }
        }
    };
}

macro_rules! id {
    ($name:ident, $prefix:literal, $noun:literal) => {
        #[derive(
            Clone,
            Copy,
            Debug,
            Default,
            PartialEq,
            Eq,
            PartialOrd,
            Ord,
            Hash,
            Serialize,
            Deserialize,
            TS,
        )]
        #[ts(as = "String")]
        #[serde(into = "String", try_from = "String")]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&format!("{}{}", $prefix, self.0))
            }
        }

        impl FromStr for $name {
            type Err = BadId;

            fn from_str(text: &str) -> Result<Self, BadId> {
                let number = text
                    .trim()
                    .to_ascii_lowercase()
                    .strip_prefix($prefix)
                    .and_then(|n| n.parse().ok());
                number.map(Self).ok_or_else(|| BadId {
                    text: text.into(),
                    noun: $noun,
                    example: concat!($prefix, "1"),
                })
            }
        }

        text_form!($name);
    };
}

id!(WorkspaceId, "w", "workspace");
id!(SessionId, "s", "session");
id!(RunId, "r", "run");
id!(GateId, "g", "gate");
id!(DeviceId, "d", "device");
id!(ScheduleId, "a", "schedule");
id!(TerminalId, "t", "terminal");

/// Names one log: the output of a command in a run (`r3/12`) or the transcript of a turn (`s2/1`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[ts(as = "String")]
#[serde(into = "String", try_from = "String")]
pub enum LogId {
    Output(RunId, u32),
    Turn(SessionId, u32),
}

impl fmt::Display for LogId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Output(run, number) => write!(f, "{run}/{number}"),
            Self::Turn(session, number) => write!(f, "{session}/{number}"),
        }
    }
}

impl FromStr for LogId {
    type Err = BadId;

    fn from_str(text: &str) -> Result<Self, BadId> {
        let parse = || {
            let (owner, number) = text.split_once('/')?;
            let number = number.parse().ok()?;
            let output = owner.parse().map(|run| Self::Output(run, number));
            output.or_else(|_| owner.parse().map(|session| Self::Turn(session, number))).ok()
        };
        parse().ok_or_else(|| BadId { text: text.into(), noun: "log", example: "r1/2" })
    }
}

text_form!(LogId);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_read_as_people_type_them() {
        assert_eq!(" R12\r\n".parse(), Ok(RunId(12)));
        assert_eq!("s2/7".parse(), Ok(LogId::Turn(SessionId(2), 7)));
        assert_eq!(LogId::Output(RunId(3), 1).to_string(), "r3/1");
    }

    #[test]
    fn an_id_of_another_kind_is_named_as_such() {
        assert_eq!(
            "r3".parse::<GateId>().unwrap_err().to_string(),
            "`r3` is not a gate id, which looks like g1"
        );
        assert!("r1/../x".parse::<LogId>().is_err());
    }
}
