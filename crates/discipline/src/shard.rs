//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

pub fn schema() -> Value { json!({}) }
pub fn report_schema() -> Value { json!({}) }
