//! Tells failures apart, and words each with the agent's name and a next step.

use flowsmith_protocol::{Fault, FaultKind};

use crate::{Spec, text::clip};

const MAX_DETAIL_BYTES: usize = 2000;

/// No error code is shared between the CLIs, so their words decide. The first row that fits wins.
const PHRASES: &[(FaultKind, &[&str])] = &[
    (
        FaultKind::ContextFull,
        &[
            "prompt is too long",
            "context window",
            "context length",
            "context_length",
            "contextoverflow",
            "maximum number of tokens",
        ],
    ),
    (
        FaultKind::Quota,
        &[
            "quota",
            "rate limit",
            "rate_limit",
            "usage limit",
            "hit your limit",
            "limit reached",
            "too many requests",
            "resource_exhausted",
            "credit balance",
            "insufficient balance",
        ],
    ),
    (
        FaultKind::NotSignedIn,
        &[
            "api key",
            "api-key",
            "unauthorized",
            "unauthenticated",
            "authentication",
            "providerautherror",
            "not logged in",
            "not signed in",
            "no model configured",
        ],
    ),
    (FaultKind::Overloaded, &["overloaded", "service unavailable", "high demand", "at capacity"]),
];

/// The kind that an HTTP status, or else the words of an error, point to.
pub(crate) fn classify(status: Option<u64>, text: &str) -> Option<FaultKind> {
    match status {
        Some(401) => Some(FaultKind::NotSignedIn),
        Some(402 | 429) => Some(FaultKind::Quota),
        Some(500..=599) => Some(FaultKind::Overloaded),
        _ => {
            let text = text.to_lowercase();
            let fits = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
            PHRASES.iter().find(|(_, phrases)| fits(phrases)).map(|(kind, _)| *kind)
        }
    }
}

impl Spec {
    /// The refusal of a read-only turn outside our sandbox.
    pub fn unheld(&self, why: &str) -> Fault {
        let message =
            format!("{} cannot be held to read-only without the sandbox: {why}.", self.name);
        let hint = "Turn the sandbox on, or use another agent for read-only work.";
        Fault { hint: Some(hint.into()), ..Fault::new(FaultKind::Refused, message) }
    }

    /// A fault of this agent. `detail` is the cause in the CLI's words or ours, and may be empty.
    pub fn fault(&self, kind: FaultKind, detail: &str) -> Fault {
        let hint = |text: &str| Some(text.to_owned());
        let (what, hint) = match kind {
            FaultKind::NotInstalled => (
                "is not installed",
                (self.install.as_ref().map(|command| format!("Install it with `{command}`.")))
                    .or(hint("Check the agent's command and PATH.")),
            ),
            FaultKind::NotSignedIn => (
                "is not signed in",
                self.sign_in.clone().or(hint("Sign in with the agent's own command.")),
            ),
            FaultKind::Quota => (
                "has reached a usage limit",
                hint("Wait for the limit to reset, or use another agent."),
            ),
            FaultKind::Overloaded => (
                "found its model overloaded",
                hint("Try again in a few minutes, or use another model."),
            ),
            FaultKind::ContextFull => (
                "has filled its context",
                hint("`--auto-handoff` goes on in a fresh context. Or give it a smaller task."),
            ),
            FaultKind::Stalled => ("stalled", hint("Check the network, then try again.")),
            FaultKind::Exited => (
                "ended before its turn did",
                Some(format!("Check that `{}` runs in a terminal.", self.program.display())),
            ),
            FaultKind::Empty => (
                "ended its turn with no reply and no finished tool call",
                hint("Read the log, then try again or use another agent."),
            ),
            FaultKind::Refused => {
                ("would not go on", hint("Reword the task, or allow what it needs."))
            }
            FaultKind::Other => (
                "failed",
                Some(format!(
                    "Check that `{}` is signed in and answers in a terminal.",
                    self.program.display()
                )),
            ),
        };
        let message = match clip(detail.trim(), MAX_DETAIL_BYTES).as_str() {
            "" => format!("{} {what}.", self.name),
            detail => format!("{} {what}: {detail}", self.name),
        };
        Fault { kind, message, hint, resets_at: None }
    }
}
