//! Test first: the engine sees the test fail with no new production code, and then pass with the test as it was.

use flowsmith_discipline::{
    failure::{self, Tally},
    fence::Open,
};
use flowsmith_protocol::ProofKind;
use serde_json::Value;

use super::{
    Phase, Went, With,
    trial::{Own, runnable},
};
use crate::run::{
    decide::Decider,
    record::{Entry, Probe},
    state::{NodeId, Run},
    step::quote,
};

impl Run {
    /// The command and the test files: the step's, or else its task's.
    fn tested(&self, node: NodeId, with: &With) -> Result<(String, Own), String> {
        let task = self.task(node);
        let command = with.text("command").or(task.map(|it| it.check.as_str()));
        let command = command.ok_or("outside a plan's task, this needs a \"command\"")?.to_owned();
        let tests = Some(with.words("tests")).filter(|it| !it.is_empty());
        let tests = tests.or(task.map(|it| it.tests.clone())).unwrap_or_default();
        Ok((command.clone(), Own { tests, commands: vec![command] }))
    }

    /// What was counted when an earlier try at the task saw the test fail, if no file has changed in this one.
    fn earlier_red(&self, node: NodeId) -> Option<Tally> {
        let task = self.task(node)?;
        let (then, tally) = self.dossier.reds.get(&task.id)?;
        let is_same =
            (&then.check, &then.tests, &then.change) == (&task.check, &task.tests, &task.change);
        (is_same && self.changed_files(node).is_empty()).then_some(*tally)
    }

    /// Whether the node's task lists files to change, and the tree is still the one that it began on.
    fn is_idle(&self, node: NodeId, probe: &Probe) -> bool {
        let task = self.task(node).filter(|it| !it.files.is_empty() || !it.tests.is_empty());
        let begun_on = task.and_then(|it| self.dossier.begun_on.get(&it.id));
        begun_on.is_some_and(|tree| probe.result.trees.contains(tree))
    }

    /// Whether the node's task must be seen to fail first, and has not been.
    pub(super) fn lacks_red(&self, node: NodeId) -> bool {
        self.task(node).is_some_and(|task| task.test_first)
            && self.task_lane(node).is_some_and(|lane| !self.nodes[lane].shift.is_red)
    }
}

impl Decider<'_> {
    pub(super) fn see_red(&mut self, node: NodeId, with: &With, phase: Phase) -> Went {
        let (place, (command, own)) = (self.run.place(node), self.run.tested(node, with)?);
        let shell = runnable(&command)?;
        match phase {
            Phase::Begun => self.fence(node, place, Open::Tests, &own),
            Phase::Looked => {
                self.note_breaches(node);
                let fenced = &self.run.nodes[node].seen.fenced;
                let is_missing = |path: &&String| fenced.iter().all(|it| it.missing.contains(path));
                let missing: Vec<_> = own.tests.iter().filter(is_missing).cloned().collect();
                if !missing.is_empty() {
                    return self.refuse(
                        node,
                        format!("there is no test in {}", missing.join(", ")),
                        None,
                    );
                }
                if own.tests.is_empty() && self.run.changed_files(node).is_empty() {
                    return self.refuse(node, "no test was written".into(), None);
                }
                self.run_all(node, vec![(place, shell)], Phase::Probed)
            }
            _ => {
                let probe = self.run.probe_of(node, &command)?;
                let earlier = self.run.earlier_red(node).filter(|_| probe.result.passed());
                let shown = match earlier {
                    Some(_) => Ok("in an earlier try"),
                    None => failure::shown(probe.result.exit_code, &probe.result.output),
                };
                match shown {
                    Ok(how) => {
                        let text = format!("It failed {how}, before any production code changed.");
                        self.write(
                            node,
                            Entry::Red(earlier.unwrap_or_else(|| Tally::of(&probe.result.output))),
                        );
                        self.write(
                            node,
                            Entry::Proof(self.proof(node, ProofKind::Red, text, Some(&probe))),
                        );
                        self.seal(node, place);
                        let said = quote(&shell, &format!("failed {how}"), &probe.result.output);
                        self.done(node, self.run.with_breaches(node, said), Value::Null)
                    }
                    Err(why) => self.refuse(
                        node,
                        format!("the test has not failed as it must: {why}"),
                        Some(&probe),
                    ),
                }
            }
        }
    }

    pub(super) fn see_green(&mut self, node: NodeId, with: &With, phase: Phase) -> Went {
        let (place, (command, own)) = (self.run.place(node), self.run.tested(node, with)?);
        let shell = runnable(&command)?;
        match phase {
            Phase::Begun if self.run.lacks_red(node) => self.revert(node, place),
            Phase::Reverted => {
                self.note_breaches(node);
                self.refuse(node, "no test of this task has been seen to fail".into(), None)
            }
            Phase::Begun => {
                let is_sealed = match self.run.task_lane(node) {
                    Some(lane) => self.run.nodes[lane].shift.is_red,
                    None => self.run.has_seen_red(),
                };
                self.fence(node, place, if is_sealed { Open::Code } else { Open::Task }, &own)
            }
            Phase::Looked => {
                self.note_breaches(node);
                self.seal(node, place);
                self.run_all(node, vec![(place, shell)], Phase::Probed)
            }
            _ => {
                let said = self.take_green(node, self.run.probe_of(node, &command)?)?;
                self.done(node, said, Value::Null)
            }
        }
    }

    /// A pass becomes evidence, which must hold for whatever lands.
    pub(super) fn take_green(&mut self, node: NodeId, probe: Probe) -> Result<String, String> {
        let shift = self.run.task_lane(node).map(|lane| &self.run.nodes[lane].shift);
        let (red, output) = (shift.filter(|it| it.is_red).map(|it| it.tally), &probe.result.output);
        let fault = match probe.result.passed() {
            true => failure::hollow(output)
                .or_else(|| failure::cut_short(&probe.shell.script, output))
                .or_else(|| Tally::of(output).evades(red?))
                .or_else(|| {
                    self.run.is_idle(node, &probe).then(|| "the task has changed no file".into())
                })
                .map(|why| format!("the check proves nothing: {why}")),
            false => Some("the check does not pass".into()),
        };
        if let Some(fault) = fault {
            return self.refuse(node, fault, Some(&probe)).map(|()| String::new());
        }
        let text = if red.is_some() {
            "It passed, with its tests as they were when it failed."
        } else {
            "It passed."
        };
        self.write(
            node,
            Entry::Proof(self.proof(node, ProofKind::Green, text.into(), Some(&probe))),
        );
        let said = format!("`{}` passes.", probe.shell.shown());
        self.write(node, Entry::Proved(probe));
        Ok(self.run.with_breaches(node, said))
    }

    fn refuse(&mut self, node: NodeId, why: String, probe: Option<&Probe>) -> Went {
        self.write(node, Entry::Proof(self.proof(node, ProofKind::Refused, sentence(&why), probe)));
        let output = probe.map(|it| quote(&it.shell, &it.result.ending(), &it.result.output));
        Err(self.run.with_breaches(node, format!("{why}\n{}", output.unwrap_or_default())))
    }
}

pub(super) fn sentence(words: &str) -> String {
    let mut letters = words.trim().trim_end_matches('.').chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}
