//! What an agent that is confined to a list of tools may call, whatever its CLI still offers it.

use flowsmith_protocol::{Grant, ToolCall, ToolKind};

use crate::{spec::Protocol, turn::Turn};

/// `None` if the turn has no list, or the call is of no kind that a list speaks of, such as a note to itself.
pub(crate) fn covers(call: &ToolCall, turn: &Turn) -> Option<bool> {
    let granted = turn.granted.as_ref()?;
    let needed = match call.kind {
        _ if turn.is_ours(&call.id) => return Some(true),
        _ if turn.is_users_server(&call.id) => Grant::Mcp,
        ToolKind::Read => Grant::Read,
        ToolKind::Search => Grant::Grep,
        ToolKind::Edit => Grant::Edit,
        ToolKind::Shell => Grant::Bash,
        ToolKind::Fetch => Grant::Web,
        ToolKind::Agent => return Some(false),
        ToolKind::Other => return None,
    };
    Some(granted.contains(&needed))
}

/// Whether a call that has run shows that the list did not hold.
pub(crate) fn is_breached_by(call: &ToolCall, turn: &Turn) -> bool {
    let reads_by_shell = turn.spec.protocol == Protocol::Codex && reads(turn.granted.as_deref());
    covers(call, turn) == Some(false) && !(call.kind == ToolKind::Shell && reads_by_shell)
}

pub(crate) fn reads(granted: Option<&[Grant]>) -> bool {
    !(lacks(granted, Grant::Read) && lacks(granted, Grant::Grep))
}

pub(crate) fn lacks(granted: Option<&[Grant]>, grant: Grant) -> bool {
    granted.is_some_and(|granted| !granted.contains(&grant))
}

/// The names in a CLI's `table` that the list grants.
pub(crate) fn names<'a>(granted: &[Grant], table: &[(Grant, &'a str)]) -> Vec<&'a str> {
    table.iter().filter(|(grant, _)| granted.contains(grant)).map(|(_, name)| *name).collect()
}

/// Such as "read, grep".
pub(crate) fn listed(turn: &Turn) -> String {
    let words: Vec<_> = turn.granted.iter().flatten().map(Grant::to_string).collect();
    if words.is_empty() { "none".into() } else { words.join(", ") }
}
