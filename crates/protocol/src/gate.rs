//! Gates: stored questions that any of a person's clients may answer. The first answer wins.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Brief, GateId, Handover, RunId, SessionId, method::RunRequest, words};

words! {
    GateKind {
        /// Work to look at. The run's `projects` hold the changes and the evidence.
        Approval = "approval",
        Question = "question",
        Permission = "permission",
        /// A failed step, a conflict, a spent budget or a landing that cannot go on.
        Failure = "failure",
        /// A command that was running when the daemon stopped.
        Interrupted = "interrupted",
        /// A stage has done its work, and waits for Next. An approval is Next with the `handover` as it is.
        Stage = "stage",
        /// An agent doubts the contract. A send-back goes to the contract's stage.
        Doubt = "doubt",
        Paused = "paused",
        /// The choices are a race's entrants, best first.
        Race = "race",
        /// Something to agree to or send back, such as a plan. It approves no files.
        Confirmation = "confirmation",
        /// The findings that `findings` numbers. An approval takes each recommendation, and an answer such as `2b 5a`
        /// picks other options.
        Decisions = "decisions",
    }
}

words! {
    GateAction {
        /// Approves the work, or picks the first choice.
        Approve = "approve",
        /// Offered in place of `approve` when a check fails, or a review is stale or its verdict not `can-merge`.
        ApproveAnyway = "approve-anyway",
        /// Sends the work back with feedback, or denies a permission with a reason.
        SendBack = "send-back",
        /// Picks a choice by its id, or answers a question.
        Answer = "answer",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Choice {
    /// The word to answer with.
    pub id: String,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GateView {
    pub id: GateId,
    pub kind: GateKind,
    pub run: Option<RunId>,
    pub step: Option<String>,
    pub lane: Option<String>,
    /// Set when an agent is asking.
    pub session: Option<SessionId>,
    pub title: String,
    pub detail: String,
    pub choices: Vec<Choice>,
    pub actions: Vec<GateAction>,
    /// Names the trees that an approval is for.
    pub digest: Option<String>,
    /// For a stage's gate.
    #[serde(default)]
    pub handover: Option<Box<Handover>>,
    /// The run that a chat's agent proposes. An approval starts it as it is; a client that starts it with changes
    /// answers with the run's id.
    #[serde(default)]
    pub proposal: Option<Box<RunRequest>>,
    /// For decisions: the numbers of the findings that it asks about, in the last review of the run's record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<usize>>", optional)]
    pub findings: Vec<usize>,
    /// For a question: what an approval or an empty answer stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub default: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Answer {
    Approve {
        #[serde(default)]
        anyway: bool,
        /// The digest that the person was shown. A gate's digest never changes, so its id alone also serves.
        #[serde(default)]
        digest: Option<String>,
        /// For the commit that lands, in place of the task.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
    /// Leaves a stage. What is absent is as the gate's `handover` has it.
    Next {
        #[serde(default)]
        note: Option<String>,
        #[serde(default)]
        briefs: Vec<Brief>,
        /// Goes past a review whose verdict is not `can-merge`.
        #[serde(default)]
        anyway: bool,
    },
    SendBack {
        message: String,
    },
    /// A choice's id or number, or free text for a question.
    Text {
        text: String,
    },
}

impl GateView {
    /// Whether an answer may be other words than a choice. A question's own options are numbered.
    pub fn takes_any_text(&self) -> bool {
        self.kind == GateKind::Question
            && self.choices.iter().all(|choice| choice.id.parse::<usize>().is_ok())
    }
}
