//! What a probe saw, and what can be done about it.

use flowsmith_protocol::{
    method::{Component, DoctorFinding, Health},
    rpc::Error,
};

use crate::cure::Cure;

pub(crate) struct Finding {
    pub(crate) status: Health,
    seen: String,
    remedy: Option<String>,
    pub(crate) cure: Option<Cure>,
}

impl Finding {
    pub(crate) fn ok(seen: impl Into<String>) -> Self {
        Self { status: Health::Ok, seen: seen.into(), remedy: None, cure: None }
    }

    pub(crate) fn skipped(seen: impl Into<String>) -> Self {
        Self { status: Health::Skipped, ..Self::ok(seen) }
    }

    pub(crate) fn new(status: Health, seen: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status, seen: seen.into(), remedy: Some(remedy.into()), cure: None }
    }

    /// `remedy` serves if the error has no hint.
    pub(crate) fn of(status: Health, error: Error, remedy: &str) -> Self {
        Self::new(status, error.message, error.data.hint.unwrap_or(remedy.into()))
    }

    pub(crate) fn unchecked(error: Error) -> Self {
        let error = Error { message: format!("not checked: {error}"), ..error };
        Self::of(Health::Unknown, error, "Mend that, and run `flowsmith doctor` again.")
    }

    pub(crate) fn cured_by(self, cure: Cure) -> Self {
        Self { cure: Some(cure), ..self }
    }

    pub(crate) fn view(self, component: Component) -> DoctorFinding {
        let Self { status, seen, remedy, cure } = self;
        DoctorFinding { component, status, seen, remedy, treatment: cure.map(|it| it.treatment()) }
    }
}

pub fn count(number: usize, noun: &str) -> String {
    let ending = if noun.ends_with(['s', 'x']) { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { ending })
}

/// The last line that a program wrote.
pub(crate) fn last_words(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let error = text.lines().rfind(|line| line.starts_with("Error: "));
    error.or(text.trim().lines().last()).unwrap_or_default().chars().take(300).collect()
}
