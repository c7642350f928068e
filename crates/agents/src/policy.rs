//! Our own answer to a request for permission, the same for every CLI.

use flowsmith_guard::{Around, Decision as Risk};
use flowsmith_protocol::{Fault, FaultKind, Grant, Tier, ToolCall, ToolKind};

use crate::{Place, grant, request::Decision, text::is_clipped, turn::Turn};

/// The guard's objection to a command, with its reason.
pub(crate) enum Objection {
    Refusal(String),
    /// Only a person may allow it.
    Doubt(String),
}

pub(crate) fn guard(command: &str, turn: &Turn) -> Option<Objection> {
    let verdict =
        flowsmith_guard::judge_in(command, &Around { folder: Some(&turn.cwd), home: None });
    match verdict.decision {
        Risk::Deny => Some(Objection::Refusal(format!(
            "Flowsmith's guard refused this command. {}",
            verdict.reason
        ))),
        Risk::Ask => Some(Objection::Doubt(verdict.reason)),
        Risk::Allow => is_clipped(command)
            .then(|| Objection::Doubt("The command is too long to be checked.".into())),
    }
}

/// `None` leaves it to a person. `is_users_rule` says that the user's own settings demand a prompt.
pub(crate) fn settle(call: &ToolCall, is_users_rule: bool, turn: &Turn) -> Option<Decision> {
    let allow = Some(Decision::Allow { remember: false });
    let each_path = |fits: &dyn Fn(&str) -> bool| {
        !is_users_rule && !call.paths.is_empty() && call.paths.iter().all(|path| fits(path))
    };
    if turn.is_ours(&call.id) {
        return allow;
    }
    // Many CLIs do not tell another server's tool from one of their own.
    let unnamed = grant::lacks(turn.granted.as_deref(), Grant::Mcp).then_some(false);
    match grant::covers(call, turn).or(unnamed) {
        Some(false) => {
            let granted = grant::listed(turn);
            return Some(Decision::Deny(format!("This is outside the granted tools: {granted}.")));
        }
        Some(true) if is_users_rule => {}
        Some(true) if call.kind == ToolKind::Fetch || turn.is_users_server(&call.id) => {
            return allow;
        }
        Some(true) | None => {}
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
        ToolKind::Read if each_path(&|path| turn.may_read(path)) => allow,
        _ => None,
    }
}

/// Why our sandbox stops this edit, if it does, and what would let it through.
pub(crate) fn fenced(call: &ToolCall, turn: &Turn) -> Option<String> {
    if call.kind != ToolKind::Edit || turn.tier == Tier::ReadOnly {
        return None;
    }
    if let Some(path) = withheld(call, turn) {
        return Some(format!("{path} is outside the folders that this agent may write."));
    }
    let path = call.paths.iter().find(|path| turn.place(path) == Place::Fenced)?;
    Some(format!(
        "The sandbox does not let the agent write {path}. To allow it, add the path to \
         `sandbox.write` in config.yaml, or use --tier full-access."
    ))
}

fn withheld<'a>(call: &'a ToolCall, turn: &Turn) -> Option<&'a String> {
    call.paths.iter().find(|path| turn.place(path) == Place::Withheld)
}

/// What a call that has succeeded should not have been able to do. The user's own allow rules can let a CLI act
/// without asking us, and some CLIs never ask.
pub(crate) fn breach(call: &ToolCall, turn: &Turn) -> Option<Fault> {
    const ALLOW_RULE: &str = "Look for an allow rule in the agent's own settings.";
    let (title, has_written) = (&call.title, call.kind == ToolKind::Edit);
    let (what, hint) = if grant::is_breached_by(call, turn) {
        let granted = grant::listed(turn);
        (
            format!("it used a tool outside its grant ({granted}): {title}"),
            "Add the tool to the hook's `tools`, or give the hook another agent.",
        )
    } else if has_written && turn.tier == Tier::ReadOnly {
        (format!("it wrote in a read-only turn: {title}"), ALLOW_RULE)
    } else if has_written && withheld(call, turn).is_some() {
        (
            format!("it wrote outside the folders that it may write: {title}"),
            "Only Flowsmith's sandbox can stop that. Check the file.",
        )
    } else {
        return None;
    };
    Some(Fault { hint: Some(hint.into()), ..turn.spec.fault(FaultKind::Other, &what) })
}

fn may_write(kind: ToolKind) -> bool {
    match kind {
        ToolKind::Read | ToolKind::Search | ToolKind::Fetch => false,
        ToolKind::Edit | ToolKind::Shell | ToolKind::Agent | ToolKind::Other => true,
    }
}
