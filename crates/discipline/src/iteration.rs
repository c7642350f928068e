//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

/// The last number in what a command printed.
pub fn number(output: &str) -> Option<f64> { todo!() }
/// The last value that was kept, or the baseline.
pub fn best(iteration: &Iteration) -> Option<f64> { todo!() }
/// Keep or revert, and why. `broken` passed before the change and fail now; `mended` the other way round.
pub fn verdict(iteration: &Iteration, value: Option<f64>, broken: &[String], mended: &[String]) -> (bool, String) { todo!() }
/// The last three rounds were reverted.
pub fn is_stuck(iteration: &Iteration) -> bool { todo!() }
/// `improving`, `flat`, `oscillating` or `worsening`.
pub fn trend(iteration: &Iteration) -> &'static str { todo!() }
/// Markdown for a prompt: whole up to 20 rounds, then shortened.
pub fn history(iteration: &Iteration) -> String { todo!() }
/// A small plot in text.
pub fn plot(iteration: &Iteration) -> String { todo!() }
