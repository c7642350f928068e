//! What an agent waits for, and which of it is settled without a person.

use flowsmith_protocol::{Ask, Reply, ToolCall, ToolKind};
use serde_json::Value;

use crate::{
    json::Lenient,
    policy::{self, Objection},
    text::{MAX_FIELD_BYTES, clip, title},
    turn::Turn,
};

/// A person approves what they are shown, so this is far above [`MAX_FIELD_BYTES`].
const MAX_DETAIL_BYTES: usize = 1 << 20;

pub(crate) struct Request {
    /// The CLI's name for the request.
    pub id: Value,
    /// What the dialect needs to word its answer.
    pub data: Value,
    pub need: Need,
    /// Whether the CLI asks because a rule in the user's settings tells it to.
    pub is_users_rule: bool,
    /// The command of a shell call whose `input` holds more than that.
    pub command: Option<String>,
}

pub(crate) enum Need {
    Permission {
        call: ToolCall,
        can_remember: bool,
        objection: Option<Objection>,
    },
    /// Asked one after another; `answers` grows until each has one.
    Answers {
        questions: Vec<Question>,
        answers: Vec<String>,
    },
}

pub(crate) struct Question {
    pub text: String,
    pub options: Vec<String>,
}

impl Question {
    /// Reads `{question, options: [{label}]}`, the shape that Claude Code and Codex share.
    pub fn labelled(question: &Value) -> Self {
        let options = question["options"].list().iter().map(|one| one["label"].text().into());
        Self { text: question["question"].text().into(), options: options.collect() }
    }
}

pub(crate) enum Decision {
    Allow {
        remember: bool,
    },
    /// With the reason that the model is told, where the CLI can pass one on.
    Deny(String),
    Answers(Vec<String>),
    /// The turn is being interrupted.
    Cancel,
}

/// What comes next for a request.
pub(crate) enum Next {
    Ask(Ask),
    Decide(Decision),
}

impl Request {
    pub fn permission(id: &Value, data: Value, call: ToolCall, can_remember: bool) -> Self {
        let need = Need::Permission { call, can_remember, objection: None };
        Self { id: id.clone(), data, need, is_users_rule: false, command: None }
    }

    /// Has the guard judge what a shell call would run.
    pub fn guarded(mut self, turn: &Turn) -> Self {
        if let Need::Permission { call, can_remember, objection } = &mut self.need
            && call.kind == ToolKind::Shell
        {
            *objection = policy::guard(self.command.as_deref().unwrap_or(&call.input), turn);
            // A remembered yes would let the CLI run the like of it without asking.
            *can_remember &= objection.is_none();
        }
        self
    }

    pub fn questions(id: &Value, data: Value, questions: Vec<Question>) -> Self {
        let need = Need::Answers { questions, answers: Vec::new() };
        Self { id: id.clone(), data, need, is_users_rule: false, command: None }
    }

    pub fn next(&self, turn: &Turn) -> Next {
        match &self.need {
            Need::Answers { questions, answers } => match questions.get(answers.len()) {
                Some(question) => Next::Ask(Ask::Question {
                    text: clip(&question.text, MAX_FIELD_BYTES),
                    options: question.options.clone(),
                }),
                None => Next::Decide(Decision::Answers(answers.clone())),
            },
            Need::Permission { call, can_remember, objection } => {
                let doubt = match (policy::settle(call, self.is_users_rule, turn), objection) {
                    (Some(denial @ Decision::Deny(_)), _) => return Next::Decide(denial),
                    (_, Some(Objection::Refusal(reason))) => {
                        return Next::Decide(Decision::Deny(reason.clone()));
                    }
                    (_, Some(Objection::Doubt(reason))) => format!("{reason}\n\n"),
                    (Some(decision), None) => return Next::Decide(decision),
                    (None, None) => String::new(),
                };
                Next::Ask(Ask::Permission {
                    title: title(&call.title),
                    detail: doubt + &clip(&call.input, MAX_DETAIL_BYTES),
                    can_remember: *can_remember,
                })
            }
        }
    }

    /// Takes a person's reply. Anything but a yes to a permission is a no.
    pub fn take(&mut self, reply: Reply, turn: &Turn) -> Next {
        let decision = match (&mut self.need, reply) {
            (Need::Answers { answers, .. }, Reply::Answer { text }) => {
                answers.push(text);
                return self.next(turn);
            }
            (Need::Permission { can_remember, .. }, Reply::Allow { remember }) => {
                Decision::Allow { remember: remember && *can_remember }
            }
            (_, Reply::Deny { message: Some(text) } | Reply::Answer { text }) => {
                Decision::Deny(text)
            }
            (_, Reply::Deny { message: None } | Reply::Allow { .. }) => {
                Decision::Deny("The user declined.".into())
            }
        };
        Next::Decide(decision)
    }
}
