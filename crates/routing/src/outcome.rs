//! What an ending says about an agent. Only checks and people are believed.

use flowsmith_protocol::{
    FaultKind, Verification,
    method::{TaskOutcome, Trajectory},
};

/// The facts about one agent's work on a task.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    pub verification: Verification,
    /// Checks that pass on untouched files say nothing of the agent.
    pub has_changes: bool,
    /// Whether the checks that fail also fail without the work, or could not start.
    pub was_broken: bool,
    /// Whether the agent's last turn ran to its end.
    pub has_finished: bool,
    pub fault: Option<FaultKind>,
    pub is_approved: bool,
    pub is_aborted: bool,
    pub is_discarded: bool,
    pub is_undone: bool,
}

impl Ending {
    /// Of work that nobody has judged or stopped.
    pub fn checked(verification: Verification, has_changes: bool) -> Self {
        Self {
            verification,
            has_changes,
            was_broken: false,
            has_finished: true,
            fault: None,
            is_approved: false,
            is_aborted: false,
            is_discarded: false,
            is_undone: false,
        }
    }

    pub fn outcome(self) -> TaskOutcome {
        match self.verification {
            _ if matches!(self.fault, Some(FaultKind::Empty | FaultKind::Refused)) => {
                TaskOutcome::Failed
            }
            _ if !self.has_finished => TaskOutcome::Interrupted,
            _ if self.is_undone => TaskOutcome::Undone,
            _ if self.is_discarded => TaskOutcome::Discarded,
            // A person who approves failing checks has excused them.
            Verification::Failed if !self.was_broken && !self.is_approved => TaskOutcome::Failed,
            _ if self.is_aborted => TaskOutcome::Interrupted,
            Verification::Verified if self.has_changes && self.is_approved => TaskOutcome::Approved,
            Verification::Verified if self.has_changes => TaskOutcome::Verified,
            _ => TaskOutcome::Unverified,
        }
    }
}

/// `None` for an outcome that is neither a success nor a failure.
pub(crate) fn is_success(outcome: TaskOutcome) -> Option<bool> {
    match outcome {
        TaskOutcome::Approved | TaskOutcome::Verified | TaskOutcome::Reported => Some(true),
        TaskOutcome::Failed | TaskOutcome::Discarded | TaskOutcome::Undone => Some(false),
        TaskOutcome::Unverified | TaskOutcome::Interrupted => None,
    }
}

/// How much of a success and of a failure it was. Each time that work was sent back is one try that failed.
pub(crate) fn credit(done: &Trajectory) -> (f32, f32) {
    let last_try = 1.0 / (1.0 + done.sent_back as f32);
    match is_success(done.outcome) {
        Some(true) => (last_try, 1.0 - last_try),
        Some(false) => (0.0, 1.0),
        None => (0.0, 1.0 - last_try),
    }
}

#[cfg(test)]
mod tests {
    use TaskOutcome::*;

    use super::*;

    #[test]
    fn only_evidence_makes_a_success_and_only_the_work_a_failure() {
        let [good, bad, stale, unchecked] = [
            Verification::Verified,
            Verification::Failed,
            Verification::Stale,
            Verification::Unverified,
        ]
        .map(|verification| Ending::checked(verification, true));
        let faulty = |kind| Ending { has_finished: false, fault: Some(kind), ..bad };
        for (ending, expected) in [
            (good, Verified),
            (Ending { is_approved: true, ..good }, Approved),
            (Ending { is_approved: true, has_changes: false, ..good }, Unverified),
            (Ending { is_approved: true, is_undone: true, ..good }, Undone),
            (Ending { is_discarded: true, is_aborted: true, ..good }, Discarded),
            (Ending { is_aborted: true, ..good }, Interrupted),
            (Ending { is_approved: true, ..unchecked }, Unverified),
            (stale, Unverified),
            (bad, Failed),
            (Ending { is_aborted: true, ..bad }, Failed),
            (Ending { is_approved: true, ..bad }, Unverified),
            (Ending { was_broken: true, ..bad }, Unverified),
            (Ending { is_discarded: true, ..faulty(FaultKind::Quota) }, Interrupted),
            (faulty(FaultKind::Exited), Interrupted),
            (faulty(FaultKind::Refused), Failed),
        ] {
            assert_eq!(ending.outcome(), expected, "{ending:?}");
        }
    }
}
