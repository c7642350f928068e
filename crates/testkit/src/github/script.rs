//! What a test tells the mock to do.

use serde_json::{Value, json};

use super::bare::Bare;

/// A commit that CI is run on.
pub struct Commit {
    pub sha: String,
    pub(super) bare: Bare,
}

impl Commit {
    /// Empty if the commit has no such file.
    pub fn file(&self, path: &str) -> String {
        self.bare.ask(&["show", &format!("{}:{path}", self.sha)]).unwrap_or_default()
    }
}

#[derive(Clone)]
pub struct Check {
    pub(super) name: String,
    pub(super) conclusion: &'static str,
    pub(super) log: String,
    pub(super) pending_looks: u32,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Job,
    Status,
    Workflow,
}

impl Check {
    pub fn passed(name: &str) -> Self {
        Self::ended(name, "success", "")
    }

    pub fn failed(name: &str, log: &str) -> Self {
        Self::ended(name, "failure", log)
    }

    pub fn ended(name: &str, conclusion: &'static str, log: &str) -> Self {
        Self { name: name.into(), conclusion, log: log.into(), pending_looks: 0, kind: Kind::Job }
    }

    /// It is still running for the first `looks` times that it is listed.
    #[must_use]
    pub fn after(self, looks: u32) -> Self {
        Self { pending_looks: looks, ..self }
    }

    /// A commit status of an outside service, with the log as its description.
    #[must_use]
    pub fn as_status(self) -> Self {
        Self { kind: Kind::Status, ..self }
    }

    /// A workflow run that shows no job: it is between two, or could not start.
    #[must_use]
    pub fn as_workflow(self) -> Self {
        Self { kind: Kind::Workflow, ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Fault {
    Status(u16),
    /// The hourly limit, which resets in this time.
    RateLimit {
        seconds: u64,
    },
    /// With `Retry-After`.
    SecondaryLimit {
        seconds: u64,
    },
    /// The request takes effect, and its answer is a 502.
    Lost,
}

pub(super) enum Cue {
    Fail(Fault),
    Run(Box<dyn FnOnce() + Send>),
}

#[derive(Clone, Default)]
pub struct Protection {
    pub checks: Vec<String>,
    /// A branch must be up to date.
    pub strict: bool,
    pub reviews: u64,
    /// Otherwise an administrator's merge goes through.
    pub enforce_admins: bool,
}

impl Protection {
    pub(super) fn request(&self) -> Value {
        let checks: Vec<_> = self.checks.iter().map(|name| json!({"context": name})).collect();
        json!({
            "required_status_checks":
                (!checks.is_empty()).then(|| json!({"strict": self.strict, "checks": checks})),
            "required_pull_request_reviews":
                (self.reviews > 0).then(|| json!({"required_approving_review_count": self.reviews})),
            "enforce_admins": self.enforce_admins,
        })
    }
}
