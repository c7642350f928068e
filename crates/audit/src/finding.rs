//! A finding, and the ways in which it can be mended.

use flowsmith_protocol::method::{AuditFinding, AuditRepair, Hindrance};

use crate::Edit;

const MAX_DETAILS: usize = 20;
const MAX_DETAIL_CHARS: usize = 200;

#[derive(Clone, Debug)]
pub struct Finding {
    pub view: AuditFinding,
    /// What its fix writes, if it writes the project's files.
    pub edit: Option<Edit>,
}

impl Finding {
    pub fn new(
        id: impl Into<String>,
        severity: Hindrance,
        title: impl Into<String>,
        why: impl Into<String>,
    ) -> Self {
        let view = AuditFinding {
            id: id.into(),
            severity,
            title: title.into(),
            why: why.into(),
            details: Vec::new(),
            fix: None,
            task: None,
            command: None,
        };
        Self { view, edit: None }
    }

    /// Keeps the first twenty.
    #[must_use]
    pub fn details(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        let mut lines = lines.into_iter();
        let cut = |line: String| line.chars().take(MAX_DETAIL_CHARS).collect();
        self.view.details = lines.by_ref().take(MAX_DETAILS).map(cut).collect();
        match lines.count() {
            0 => {}
            more => self.view.details.push(format!("and {more} more")),
        }
        self
    }

    #[must_use]
    pub fn task(mut self, task: impl Into<String>) -> Self {
        self.view.task = Some(task.into());
        self
    }

    #[must_use]
    pub fn command(mut self, command: impl Into<String>) -> Self {
        self.view.command = Some(command.into());
        self
    }

    /// For a fix that the caller carries out.
    #[must_use]
    pub fn fix(mut self, action: impl Into<String>, diff: String) -> Self {
        self.view.fix = Some(AuditRepair { action: action.into(), diff });
        self
    }

    #[must_use]
    pub(crate) fn edit(self, action: impl Into<String>, edit: Edit) -> Self {
        let fixed = self.fix(action, edit.diff());
        Self { edit: Some(edit), ..fixed }
    }
}
