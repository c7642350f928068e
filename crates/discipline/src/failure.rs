//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

/// Why this ending of a test or a reproduction does not show a fault: it passed, ran out of time, could not start,
/// found no test, or does not parse. Otherwise says how it failed, such as "by assertion".
pub fn shown(exit_code: Option<i32>, output: &str) -> Result<&'static str, String> { todo!() }
/// Why a pass proves nothing: the runner says that it ran no test.
pub fn hollow(output: &str) -> Option<String> { todo!() }
