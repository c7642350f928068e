//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

/// One question.
pub fn schema() -> Value { json!({}) }
/// The three limits. `asked` are the earlier questions of the same topic; `is_dialogue` demands `changed` after the first.
pub fn check(draft: &Value, asked: &[&AskedQuestion], is_dialogue: bool) -> Result<AskedQuestion, Faults> { todo!() }
/// Markdown under the question at its gate.
pub fn gate_text(question: &AskedQuestion) -> String { todo!() }
