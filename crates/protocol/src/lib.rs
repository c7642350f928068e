//! The words that the daemon and its clients share: ids, the method table, views and transcript items.
//!
//! Names here are public. Scripts read them as JSON, and many are stored in the event log.

// So that `words!` names this crate the same way here and elsewhere.
extern crate self as flowsmith_protocol;

mod agent;
mod evidence;
mod gate;
mod id;
mod index;
pub mod inventory;
mod learning;
pub mod method;
mod overview;
mod permit;
mod record;
pub mod rpc;
mod run;
mod session;
mod stage;
mod test_path;
mod transcript;
#[cfg(test)]
mod typescript;
mod workspace;

pub use agent::*;
pub use evidence::*;
pub use gate::*;
pub use id::*;
pub use index::*;
pub use learning::*;
pub use overview::*;
pub use permit::*;
pub use record::*;
pub use run::*;
pub use session::*;
pub use stage::*;
pub use test_path::*;
pub use transcript::*;
#[doc(hidden)]
pub use ts_rs;
pub use workspace::*;

/// Raised only for a change that an older client cannot ignore.
pub const VERSION: u32 = 1;

/// Milliseconds since the Unix epoch.
pub type Timestamp = u64;

/// Declares an enum of plain words that reads, prints and serializes the same way.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, $crate::ts_rs::TS)]
        #[ts(crate = "flowsmith_protocol::ts_rs")]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $(if text.trim().eq_ignore_ascii_case($word) {
                    return Ok(Self::$variant);
                })+
                Err(format!("`{text}` is not one of: {}", Self::WORDS.join(", ")))
            }
        }
    };
}
