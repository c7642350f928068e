//! The `gates` of a settings file. What no file names is on.

use flowsmith_protocol::method::HookGate;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gates {
    guard: Option<bool>,
    memory_first: Option<bool>,
    task_first: Option<bool>,
    context: Option<bool>,
    check_before_pr: Option<bool>,
    check_before_stop: Option<bool>,
}

impl Gates {
    /// A project's settings over the user's own. The guard is the user's alone to switch off: an agent can edit the project.
    #[must_use]
    pub fn over(self, user: Self) -> Self {
        Self {
            guard: user.guard.map(|is_on| is_on || self.guard == Some(true)),
            memory_first: self.memory_first.or(user.memory_first),
            task_first: self.task_first.or(user.task_first),
            context: self.context.or(user.context),
            check_before_pr: self.check_before_pr.or(user.check_before_pr),
            check_before_stop: self.check_before_stop.or(user.check_before_stop),
        }
    }

    pub(crate) fn has(self, gate: HookGate) -> bool {
        let setting = match gate {
            HookGate::Guard => self.guard,
            HookGate::MemoryFirst => self.memory_first,
            HookGate::TaskFirst => self.task_first,
            HookGate::CheckBeforePr => self.check_before_pr,
            HookGate::CheckBeforeStop => self.check_before_stop,
        };
        setting.unwrap_or(true)
    }

    pub(crate) fn tells_context(self) -> bool {
        self.context.unwrap_or(true)
    }
}
