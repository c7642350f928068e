//! What the checks prove. A result holds for the trees that the check began on, and for no other.

use flowsmith_discipline::{contract, failure};
use flowsmith_protocol::{
    CheckStatus, CriterionStatus, EvidenceView, LogId, MetricTarget, Verification,
};

use super::{
    effect::{CheckResult, Observation, Place, Subject},
    state::{ProjectIndex, Run},
};
use crate::Shell;

/// Results kept for each check. An older tree that comes back is checked again.
const KEPT: usize = 8;

/// A command that the run has asked for as evidence. From then on it must pass on whatever lands.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Check {
    pub(super) place: Place,
    pub(super) shell: Shell,
    pub(super) timeout_ms: Option<u64>,
    /// Oldest first, one for each set of trees.
    pub(super) results: Vec<(CheckResult, LogId)>,
    pub(super) fails_on_base: Option<bool>,
    /// A person approved the work while this check failed.
    pub(super) excused: bool,
}

impl CheckResult {
    pub(super) fn passed(&self) -> bool {
        self.exit_code == Some(0)
    }

    /// How it counts towards a contract, with the evidence in words.
    pub(super) fn verdict(
        &self,
        target: Option<MetricTarget>,
        shell: &Shell,
    ) -> (CriterionStatus, String) {
        let verdict = contract::judge(target, self.exit_code, &self.output);
        let is_pass = verdict.0 == CriterionStatus::Pass && target.is_none();
        match is_pass.then(|| failure::cut_short(&shell.script, &self.output)).flatten() {
            Some(why) => (CriterionStatus::Fail, format!("exit 0, which proves nothing: {why}")),
            None => verdict,
        }
    }

    /// Follows a command's name, as in "`cargo test` exited with 101".
    pub(super) fn ending(&self) -> String {
        self.exit_code.map_or("ran out of time".into(), |code| format!("exited with {code}"))
    }
}

impl Check {
    pub(super) fn on(&self, trees: &[String]) -> Option<&(CheckResult, LogId)> {
        self.results.iter().find(|(result, _)| result.trees == trees)
    }
}

impl Run {
    /// Why the result is no pass, to follow the command's name. Under a contract, exit code 0 is not enough.
    pub(super) fn fault(&self, check: &Check, result: &CheckResult) -> Option<String> {
        if !result.passed() {
            return Some(result.ending());
        }
        let own = self.dossier.record.contract.as_ref()?.criteria.iter().filter(|it| {
            it.command.as_ref() == Some(&check.shell.script)
                && self.place_named(it.project.as_ref()) == check.place
        });
        let mut targets: Vec<_> = own.map(|it| it.target).collect();
        targets.extend(targets.is_empty().then_some(None));
        let mut verdicts = targets.into_iter().map(|target| result.verdict(target, &check.shell));
        let (_, words) = verdicts.find(|(status, _)| *status != CriterionStatus::Pass)?;
        Some(format!("does not pass ({words})"))
    }

    pub(super) fn register(&mut self, place: Place, shell: &Shell, timeout_ms: Option<u64>) {
        if !self.checks.iter().any(|check| check.place == place && check.shell == *shell) {
            let (shell, results) = (shell.clone(), Vec::new());
            self.checks.push(Check {
                place,
                shell,
                timeout_ms,
                results,
                fails_on_base: None,
                excused: false,
            });
        }
    }

    pub(super) fn record_result(
        &mut self,
        place: Place,
        on: &Subject,
        shell: &Shell,
        result: &CheckResult,
        log: LogId,
    ) {
        let known = self.checks.iter().position(|it| it.place == place && it.shell == *shell);
        let Some(index) = known else { return };
        if *on == Subject::Base {
            self.checks[index].fails_on_base =
                Some(self.fault(&self.checks[index], result).is_some());
            return;
        }
        let check = &mut self.checks[index];
        check.results.retain(|(other, _)| other.trees != result.trees);
        check.results.drain(..check.results.len().saturating_sub(KEPT - 1));
        check.results.push((result.clone(), log));
        if *on == Subject::Work {
            for (project, tree) in self.within(place).zip(&result.trees) {
                self.observed(&Observation {
                    project,
                    tree: tree.clone(),
                    changes: None,
                    conflicts: None,
                });
            }
        }
    }

    pub(super) fn trees(&self, place: Place) -> Vec<String> {
        self.within(place)
            .map(|project| self.projects[project].tree.clone().unwrap_or_default())
            .collect()
    }

    /// The checks that say something about a project of `place`, with their numbers.
    pub(super) fn checks_about(&self, place: Place) -> impl Iterator<Item = (usize, &Check)> {
        let projects = self.within(place);
        let overlaps = move |check: &Check| {
            matches!(check.place, Place::Project(it) if projects.contains(&it))
                || check.place == Place::Root
        };
        self.checks.iter().enumerate().filter(move |(_, check)| overlaps(check))
    }

    pub(super) fn status_of(&self, check: &Check) -> CheckStatus {
        let is_sure = self.within(check.place).all(|project| !self.projects[project].unsure);
        match check.on(&self.trees(check.place)).filter(|_| is_sure) {
            Some((result, _)) if self.fault(check, result).is_none() => CheckStatus::Passed,
            Some(_) => CheckStatus::Failed,
            None if check.results.is_empty() => CheckStatus::Pending,
            None => CheckStatus::Stale,
        }
    }

    pub fn verification(&self) -> Verification {
        // Until a race is won, each entrant has its own, and the run has no work to judge.
        let is_undecided = self.spec.plan.race.is_some() && self.winner.is_none();
        if is_undecided { Verification::Unverified } else { self.verification_of(Place::Root) }
    }

    pub(super) fn verification_of(&self, place: Place) -> Verification {
        let statuses: Vec<_> =
            self.checks_about(place).map(|(_, check)| self.status_of(check)).collect();
        let is_unchecked = |index: ProjectIndex| {
            let project = &self.projects[index];
            let is_changed =
                project.unsure || project.tree != project.start_tree || project.included.is_some();
            is_changed && self.checks_about(Place::Project(index)).next().is_none()
        };
        if statuses.contains(&CheckStatus::Failed) {
            Verification::Failed
        } else if statuses.contains(&CheckStatus::Stale) {
            Verification::Stale
        } else if statuses.is_empty()
            || statuses.contains(&CheckStatus::Pending)
            || self.within(place).any(is_unchecked)
        {
            Verification::Unverified
        } else {
            Verification::Verified
        }
    }

    pub(super) fn evidence(&self, project: ProjectIndex) -> Vec<EvidenceView> {
        let view = |(_, check): (usize, &Check)| {
            let shown = check.on(&self.trees(check.place)).or(check.results.last());
            let result = shown.map(|(result, _)| result);
            let failure = result.filter(|result| self.fault(check, result).is_some());
            let position = project - self.within(check.place).start;
            EvidenceView {
                command: check.shell.shown().into(),
                status: self.status_of(check),
                tree: result.and_then(|result| result.trees.get(position).cloned()),
                exit_code: result.and_then(|result| result.exit_code),
                duration_ms: result.map(|result| result.duration_ms),
                output: failure.map(|result| result.output.clone()),
                log: shown.map(|(_, log)| *log),
                fails_on_base: failure.and(check.fails_on_base),
            }
        };
        self.checks_about(Place::Project(project)).map(view).collect()
    }
}
