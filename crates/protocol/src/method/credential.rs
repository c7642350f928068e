//! Parameters of the methods about stored credentials. None of them gives a value back.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Timestamp;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct CredentialList {}

/// Stores a credential, or replaces it.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct CredentialSet {
    pub name: String,
    pub value: String,
}

impl std::fmt::Debug for CredentialSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CredentialSet").field("name", &self.name).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct CredentialDelete {
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct CredentialView {
    pub name: String,
    pub set_at: Timestamp,
    /// False for a value so short that hiding it would shred all other output.
    pub is_redacted: bool,
}
