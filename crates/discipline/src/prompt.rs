//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

/// A model's judgement and rewrite.
pub fn schema() -> Value { json!({}) }
/// `judgement` fits `schema`. A rewrite that does not keep the task is refused.
pub fn score(text: &str, judgement: Option<&Value>) -> Result<PromptScore, Faults> { todo!() }
/// In Markdown that also reads well as plain text.
pub fn report(score: &PromptScore) -> String { todo!() }
