//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

pub fn schema() -> Value { json!({}) }
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Seat { pub id: String, pub name: String, pub focus: String }
/// `roles` (codes or names) overrides `depth` (quick, basic or advanced).
pub fn seat(kind: TaskKind, depth: &str, roles: &[String]) -> Result<Vec<Seat>, String> { todo!() }
/// Merges the reports (role, and a value that fits `schema` or `None` for a member that failed) and auto-decides.
/// `record` has the decisions so far.
pub fn decide(title: &str, reports: &[(String, Option<Value>)], record: &RunRecord, at: Timestamp) -> PanelReport { todo!() }
/// The numbers of the undecided findings for the next gate: at most 5 blockers and 8 taste decisions.
pub fn next_page(report: &PanelReport) -> Vec<usize> { todo!() }
/// Markdown for that gate.
pub fn gate_text(report: &PanelReport, page: &[usize]) -> String { todo!() }
/// Rules on the page. An empty answer takes each recommendation.
pub fn rule(report: &PanelReport, page: &[usize], answer: &str) -> Result<PanelReport, String> { todo!() }
/// The chosen options that change something, each as an instruction with its finding.
pub fn changes(report: &PanelReport) -> Vec<String> { todo!() }
