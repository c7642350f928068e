//! Keys and secrets, and what is derived from them.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use blake2::{Blake2b256, Digest};
use serde::{Deserialize, Serialize};

/// Written in URL-safe base64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Bytes<const N: usize>(pub [u8; N]);

pub type Key = Bytes<32>;
pub type Secret = Bytes<16>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub private: Key,
    pub public: Key,
}

impl<const N: usize> Bytes<N> {
    pub fn random() -> Self {
        let mut bytes = [0; N];
        getrandom::fill(&mut bytes).expect("the system gives random bytes");
        Self(bytes)
    }

    pub fn from_slice(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }
}

impl Secret {
    /// The relay sees this.
    pub fn room(&self) -> Key {
        self.derive("flowsmith-room-1")
    }

    /// What the host keeps of a code.
    pub fn digest(&self) -> Key {
        self.derive("flowsmith-code-1")
    }

    fn derive(&self, purpose: &str) -> Key {
        Bytes(Blake2b256::new().chain_update(purpose).chain_update(self.0).finalize().into())
    }
}

impl<const N: usize> fmt::Display for Bytes<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&BASE64_URL_SAFE_NO_PAD.encode(self.0))
    }
}

impl<const N: usize> FromStr for Bytes<N> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok();
        bytes.as_deref().and_then(Self::from_slice).ok_or(format!("not {N} bytes in base64"))
    }
}

impl<const N: usize> From<Bytes<N>> for String {
    fn from(bytes: Bytes<N>) -> Self {
        bytes.to_string()
    }
}

impl<const N: usize> TryFrom<String> for Bytes<N> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
