//! Iteration: one change, measured, then kept or reverted. Only a measurement says that the target is met.

use flowsmith_discipline::{fence::Open, iteration};
use flowsmith_protocol::{CriterionStatus, Direction, HypothesisStatus, Iteration, IterationRound};
use serde_json::json;

use super::{Phase, Went, With, trial::Own};
use crate::run::{
    decide::Decider,
    effect::Place,
    record::{Entry, Standing},
    record_view::Goal,
    state::{NodeId, Run},
    step::quote,
};

/// Of the commands that do not pass, how many are quoted for the agent.
const QUOTED: usize = 5;

impl Run {
    fn goal_name(&self, goal: &Goal) -> String {
        let command = format!("`{}`", crate::headline(goal.shell.shown(), 80));
        match (&goal.criterion, goal.place) {
            (Some(id), _) => format!("{id} ({command})"),
            (_, Place::Project(it)) if self.own_projects().len() > 1 => {
                format!("{command} in {}", self.projects[it].spec.name)
            }
            _ => command,
        }
    }

    /// The metric, and how all commands stand. Without `measured`, the first target that is not met is chosen.
    fn measure(&self, node: NodeId, measured: Option<Option<String>>) -> (Option<f64>, Standing) {
        let (goals, mut standing) = (self.goals(), Standing::default());
        let (mut reports, mut numbers) = (Vec::new(), Vec::new());
        for goal in &goals {
            let mut probes = self.nodes[node].seen.probes.iter();
            let Some(probe) = probes.find(|it| it.place == goal.place && it.shell == goal.shell)
            else {
                continue;
            };
            let result = &probe.result;
            let (status, words) = result.verdict(goal.target, &goal.shell);
            let is_met = status == CriterionStatus::Pass;
            if goal.target.is_some() {
                let number = iteration::number(&result.output).filter(|_| result.passed());
                numbers.push((is_met, goal.criterion.clone(), number));
            }
            if is_met {
                standing.passing.push(self.goal_name(goal));
            } else {
                standing.failing += usize::from(!result.passed());
                reports.push(quote(
                    &goal.shell,
                    &format!("does not pass: {words}"),
                    &result.output,
                ));
            }
        }
        standing.is_met = !goals.is_empty() && standing.passing.len() == goals.len();
        standing.report = reports[..reports.len().min(QUOTED)].join("\n\n");
        let chosen =
            || numbers.iter().min_by_key(|(is_met, ..)| *is_met).and_then(|(_, id, _)| id.clone());
        standing.measured = measured.unwrap_or_else(chosen);
        let value = match &standing.measured {
            Some(_) => {
                numbers.iter().find(|(_, id, _)| *id == standing.measured).and_then(|it| it.2)
            }
            None => Some(standing.passing.len() as f64),
        };
        (value, standing)
    }
}

impl Decider<'_> {
    pub(super) fn start_iteration(&mut self, node: NodeId, phase: Phase) -> Went {
        match phase {
            Phase::Begun => return self.look(node, Place::Root),
            Phase::Looked => {
                self.note_breaches(node);
                self.seal(node, Place::Root);
                return self.try_goals(node);
            }
            _ => {}
        }
        let ((baseline, standing), goals) = (self.run.measure(node, None), self.run.goals());
        let goal =
            goals.iter().find(|it| it.criterion.is_some() && it.criterion == standing.measured);
        let (metric, direction, target) =
            match goal.and_then(|it| Some((self.run.row(it).text, it.target?))) {
                Some((text, target)) => (text, target.direction, target.value),
                None => ("Commands that pass".into(), Direction::Up, goals.len() as f64),
            };
        // A loop that starts again on the same question keeps its history.
        let goes_on = self.run.dossier.record.iteration.as_ref().is_some_and(|it| {
            (&it.metric, it.target) == (&metric, target)
                && (standing.is_met || iteration::best(it) == baseline)
        });
        if !goes_on && !goals.is_empty() {
            let rounds = Vec::new();
            self.write(
                node,
                Entry::Iteration(Iteration { metric, direction, target, baseline, rounds }),
            );
        }
        self.write(node, Entry::Standing(standing));
        self.tell_standing(node, "", false, goals.is_empty())
    }

    pub(super) fn judge_round(&mut self, node: NodeId, with: &With, phase: Phase) -> Went {
        let Some(so_far) = self.run.dossier.record.iteration.clone() else {
            return Err("iteration.start has measured nothing to compare with".into());
        };
        let best = self.run.dossier.standing.clone();
        let (value, (is_kept, reason), standing) = match phase {
            Phase::Begun => return self.fence(node, Place::Root, Open::Code, &Own::default()),
            Phase::Looked => {
                self.note_breaches(node);
                let reason = if self.run.changed_files(node).is_empty() {
                    "No file that may change was changed."
                } else if best.failing > 0 && self.run.open_hypothesis(node).is_none() {
                    "A command fails, and no cause had been reproduced."
                } else {
                    return self.try_goals(node);
                };
                (None, (false, reason.into()), best)
            }
            Phase::Probed => {
                let (value, now) = self.run.measure(node, Some(best.measured.clone()));
                let only_in = |a: &Standing, b: &Standing| -> Vec<String> {
                    a.passing.iter().filter(|it| !b.passing.contains(it)).cloned().collect()
                };
                let verdict = iteration::verdict(
                    &so_far,
                    value,
                    &only_in(&best, &now),
                    &only_in(&now, &best),
                );
                (value, verdict, now)
            }
            _ => {
                let said = self.run.nodes[node].last.output.clone();
                return self.tell_standing(node, &said, false, iteration::is_stuck(&so_far));
            }
        };
        let round = IterationRound {
            description: crate::headline(with.text("description").unwrap_or_default(), 200),
            value,
            is_kept,
            reason: reason.clone(),
            tree: self.run.trees(Place::Root).into_iter().next().unwrap_or_default(),
            log: self.run.nodes[node].seen.probes.first().map(|it| it.log),
            at: self.now,
        };
        self.write(node, Entry::Round(round));
        if self.run.open_hypothesis(node).is_some() {
            let (status, note) = match is_kept {
                true => (HypothesisStatus::Confirmed, String::new()),
                false => (HypothesisStatus::Failed, reason.clone()),
            };
            self.write(node, Entry::Concluded { status, note });
        }
        let verb = if is_kept { "kept" } else { "reverted" };
        let said = self.run.with_breaches(node, format!("The last change was {verb}. {reason}"));
        if !is_kept {
            self.give(node, said, serde_json::Value::Null);
            return self.revert(node, Place::Root);
        }
        self.seal(node, Place::Root);
        self.write(node, Entry::Standing(standing));
        self.tell_standing(node, &said, true, false)
    }

    fn try_goals(&mut self, node: NodeId) -> Went {
        let commands = self.run.goals().into_iter().map(|it| (it.place, it.shell)).collect();
        self.run_all(node, commands, Phase::Probed)
    }

    fn tell_standing(&mut self, node: NodeId, said: &str, kept: bool, stuck: bool) -> Went {
        let (standing, so_far) =
            (&self.run.dossier.standing, self.run.dossier.record.iteration.as_ref());
        let data = json!({
            "kept": kept,
            "met": standing.is_met,
            "stuck": stuck,
            "trend": so_far.map_or("flat", iteration::trend),
            "failing": standing.failing,
            "rounds": so_far.map_or(0, |it| it.rounds.len()),
        });
        self.done(node, format!("{said}\n\n{}", standing.report).trim().into(), data)
    }
}
