//! A prompt's score.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptScore {
    /// Out of 10.
    pub score: f64,
    /// Its Johari quadrant, from 1 to 4.
    pub quadrant: u8,
    pub rewrite: Option<String>,
}
