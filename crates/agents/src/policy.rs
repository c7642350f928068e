//! Our own answer to a request for permission, the same for every CLI.

use flowsmith_protocol::{Tier, ToolCall, ToolKind};

use crate::{Place, request::Decision, turn::Turn};

/// `None` leaves it to a person. `is_users_rule` says that the user's own settings demand a prompt.
pub(crate) fn settle(call: &ToolCall, is_users_rule: bool, turn: &Turn) -> Option<Decision> {
    let allow = Some(Decision::Allow { remember: false });
    let each_path = |fits: &dyn Fn(&str) -> bool| {
        !is_users_rule && !call.paths.is_empty() && call.paths.iter().all(|path| fits(path))
    };
    if turn.is_ours(&call.id) {
        return allow;
    }
    if turn.tier == Tier::ReadOnly && may_write(call.kind) {
        return Some(Decision::Deny("This turn is read-only.".into()));
    }
    if let Some(words) = fenced(call, turn) {
        return Some(Decision::Deny(words));
    }
    match call.kind {
        _ if turn.tier == Tier::FullAccess => allow,
        ToolKind::Edit if each_path(&|path| turn.place(path) == Place::Inside) => allow,
        ToolKind::Read if each_path(&|path| turn.is_attached(path)) => allow,
        _ => None,
    }
}

/// Why our sandbox stops this edit, if it does, and what would let it through.
pub(crate) fn fenced(call: &ToolCall, turn: &Turn) -> Option<String> {
    if call.kind != ToolKind::Edit || turn.tier == Tier::ReadOnly {
        return None;
    }
    let path = call.paths.iter().find(|path| turn.place(path) == Place::Fenced)?;
    Some(format!(
        "The sandbox does not let the agent write {path}. To allow it, add the path to \
         `sandbox.write` in config.yaml, or use --tier full-access."
    ))
}

fn may_write(kind: ToolKind) -> bool {
    match kind {
        ToolKind::Read | ToolKind::Search | ToolKind::Fetch => false,
        ToolKind::Edit | ToolKind::Shell | ToolKind::Agent | ToolKind::Other => true,
    }
}
