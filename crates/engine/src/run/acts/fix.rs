//! Root cause first: a fix stays only after a stated cause whose reproduction the engine saw fail, and then pass.

use flowsmith_discipline::{failure, fence::Open};
use flowsmith_protocol::{Answer, AskedQuestion, GateId, Hypothesis, HypothesisStatus, rpc::Error};
use serde_json::json;

use super::{
    Ask, Phase, Went, With,
    test_first::sentence,
    trial::{Own, runnable},
};
use crate::{
    Shell,
    choice::{choose, reply_or_first},
    run::{
        decide::Decider,
        event::Event,
        record::Entry,
        state::{NodeId, Run},
        step::quote,
    },
};

/// The topic under which the record has the person's answer to failed hypotheses.
pub(in crate::run) const ESCALATION: &str = "Failed hypotheses";
pub(super) const WAYS_ON: [&str; 2] = ["Think again, and try three more", "Leave it failing"];
const MAX_FAILED: usize = 3;
/// A fix of more files needs consent.
const MAX_FILES: usize = 5;

impl Run {
    /// The hypothesis that has been reproduced, and waits for its fix.
    pub(super) fn open_hypothesis(&self, node: NodeId) -> Option<&Hypothesis> {
        self.hypotheses(node).next_back().filter(|it| it.status == HypothesisStatus::Reproduced)
    }
}

impl Decider<'_> {
    pub(super) fn reproduce(&mut self, node: NodeId, with: &With, phase: Phase) -> Went {
        let said = |name: &str| {
            let text = with.data("hypothesis")[name].as_str().map(str::trim);
            text.filter(|it| !it.is_empty()).ok_or(format!("the hypothesis states no {name}"))
        };
        let (place, cause, reproduction) =
            (self.run.place(node), said("cause")?, said("reproduction")?);
        let (shown, output) = match (phase, runnable(reproduction)) {
            (_, Err(why)) => (Err(why), String::new()),
            (Phase::Begun, _) => return self.look(node, place),
            (Phase::Looked, Ok(shell)) => {
                self.note_breaches(node);
                self.seal(node, place);
                return self.run_all(node, vec![(place, shell)], Phase::Probed);
            }
            (_, Ok(shell)) => {
                let result = self.run.probe_of(node, reproduction)?.result;
                let shown = failure::shown(result.exit_code, &result.output);
                let shown =
                    shown.map_err(|why| format!("the reproduction does not show the fault: {why}"));
                (shown, quote(&shell, &result.ending(), &result.output))
            }
        };
        let hypothesis = Hypothesis {
            task: self.run.task_id(node),
            cause: cause.into(),
            reproduction: reproduction.into(),
            status: if shown.is_ok() {
                HypothesisStatus::Reproduced
            } else {
                HypothesisStatus::Failed
            },
            note: shown.as_ref().err().map(|why| sentence(why)).unwrap_or_default(),
            is_escalated: false,
            at: self.now,
        };
        self.write(node, Entry::Hypothesis(hypothesis));
        match shown {
            Ok(_) => self.done(node, output, json!({"given_up": false})),
            Err(why) => {
                self.give(
                    node,
                    format!("{why}\n{output}").trim().into(),
                    json!({"given_up": false}),
                );
                self.after_failure(node)
            }
        }
    }

    pub(super) fn confirm_fix(&mut self, node: NodeId, with: &With, phase: Phase) -> Went {
        let (place, task) = (self.run.place(node), self.run.task(node));
        let command = with.text("command").or(task.map(|it| it.check.as_str())).map(String::from);
        let tests = task.map(|it| it.tests.clone()).unwrap_or_default();
        let reproduction = self.run.open_hypothesis(node).map(|it| it.reproduction.clone());
        let Some(reproduction) = reproduction.filter(|_| !self.run.lacks_red(node)) else {
            if phase == Phase::Reverted {
                return self.after_failure(node);
            }
            let why = "a fix needs a cause that has been reproduced, so its edits were taken back";
            self.give(node, why.into(), json!({"given_up": false}));
            return self.revert(node, place);
        };
        let commands: Vec<_> = [reproduction.clone()].into_iter().chain(command.clone()).collect();
        match phase {
            Phase::Begun => self.fence(
                node,
                place,
                Open::Code,
                &Own { tests, commands: command.into_iter().collect() },
            ),
            Phase::Looked if self.run.changed_files(node).len() > MAX_FILES => {
                self.note_breaches(node);
                let files = self.run.changed_files(node);
                let cause =
                    self.run.open_hypothesis(node).map(|it| it.cause.clone()).unwrap_or_default();
                let detail = format!("{cause}\n\n- {}", files[..files.len().min(50)].join("\n- "));
                self.put(
                    node,
                    Ask::Wide,
                    format!("This fix changes {} files. Keep it?", files.len()),
                    detail,
                )
            }
            Phase::Looked | Phase::Checked => {
                if phase == Phase::Looked {
                    self.note_breaches(node);
                }
                let shells = commands.iter().map(|it| Ok((place, runnable(it)?)));
                self.run_all(node, shells.collect::<Result<_, String>>()?, Phase::Probed)
            }
            _ => {
                let result = self.run.probe_of(node, &reproduction)?.result;
                if !result.passed() {
                    let output =
                        quote(&Shell::plain(reproduction), &result.ending(), &result.output);
                    return self.reject_fix(
                        node,
                        "the reproduction still fails after the fix",
                        &output,
                    );
                }
                self.write(
                    node,
                    Entry::Concluded { status: HypothesisStatus::Confirmed, note: String::new() },
                );
                self.seal(node, place);
                self.give(node, String::new(), json!({"given_up": false}));
                let said = match command {
                    Some(command) => self.take_green(node, self.run.probe_of(node, &command)?)?,
                    None => "The reproduction passes.".into(),
                };
                self.done(node, said, json!({"given_up": false}))
            }
        }
    }

    fn reject_fix(&mut self, node: NodeId, why: &str, output: &str) -> Went {
        self.write(
            node,
            Entry::Concluded { status: HypothesisStatus::Failed, note: sentence(why) },
        );
        let message =
            self.run.with_breaches(node, format!("{why}, so the fix was taken back\n{output}"));
        self.give(node, message, json!({"given_up": false}));
        self.revert(node, self.run.place(node))
    }

    /// Fails with the step's output, unless it is time to ask.
    fn after_failure(&mut self, node: NodeId) -> Went {
        let counts = |it: &&Hypothesis| it.status == HypothesisStatus::Failed && !it.is_escalated;
        if self.run.hypotheses(node).rev().take_while(counts).count() < MAX_FAILED {
            return Err(self.run.nodes[node].last.output.clone());
        }
        let about = self.run.task_id(node).map(|id| format!(" for {id}")).unwrap_or_default();
        let tried = self.run.record_text(node, "hypotheses").unwrap_or_default();
        let detail = format!(
            "{tried}\n\nAn answer in your own words goes to the agent as guidance. If you mend it yourself, \
                answer 2: the check runs once more."
        );
        self.put(
            node,
            Ask::Stuck,
            format!("Three hypotheses have failed{about}. How should it go on?"),
            detail,
        )
    }

    pub(super) fn answer_stuck(
        &mut self,
        id: GateId,
        node: NodeId,
        answer: Answer,
    ) -> Result<(), Error> {
        let options = WAYS_ON.map(String::from).to_vec();
        let said = reply_or_first(id, &options, &answer)?;
        let question = AskedQuestion {
            topic: ESCALATION.into(),
            question: self.run.gates.get(&id).map(|gate| gate.title.clone()).unwrap_or_default(),
            overruled: !options.contains(&said),
            answer: said.clone(),
            options,
            at: self.now,
            ..AskedQuestion::default()
        };
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        self.write(node, Entry::Question(question.into()));
        self.write(node, Entry::Escalated);
        let message = self.run.nodes[node].last.output.clone();
        self.give(node, message.clone(), json!({"given_up": said == WAYS_ON[1]}));
        self.fail(node, Error::failed(message));
        Ok(())
    }

    pub(super) fn answer_wide(
        &mut self,
        id: GateId,
        node: NodeId,
        answer: Answer,
    ) -> Result<(), Error> {
        let is_allowed = choose(id, &Ask::Wide.choices(), &answer)? == "allow";
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        if is_allowed {
            self.perform(node, Phase::Checked);
        } else if let Err(message) =
            self.reject_fix(node, "the person refused a fix of so many files", "")
        {
            self.fail(node, Error::failed(message));
        }
        Ok(())
    }
}
