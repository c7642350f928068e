//! The `github.*` actions. Each is safe to repeat after a crash, but for a comment without a marker.

mod checks;
mod feedback;
mod gh;
mod issues;
mod merge;
mod place;
mod pulls;
mod views;
mod with;

use serde_json::Value;

pub use self::{
    feedback::feedback,
    gh::{Gh, own_reach, require_gh, segment},
    issues::{close, comment, edit, issue, label},
    merge::merge,
    place::git,
    pulls::{Proposal, find, propose},
    views::repo,
};
pub use crate::given::With;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
