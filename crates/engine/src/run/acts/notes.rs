//! Notes, scores, questions and the plan: what is checked and written down before any code.

use flowsmith_discipline::{fence::Open, files, plan, prompt, question};
use flowsmith_protocol::{
    Answer, AskedQuestion, Fallback, GateId, PlanTaskStatus, RecordNote, rpc::Error,
};
use serde_json::{Value, json};

use super::{Ask, Phase, Went, With, listed, trial::Own};
use crate::{
    choice::reply_or_first,
    run::{decide::Decider, effect::Place, event::Event, record::Entry, state::NodeId},
    text::{headline, is_inner_path},
};

const MAX_NOTE_BYTES: usize = 256 << 10;

impl Decider<'_> {
    pub(super) fn open_record(&mut self, node: NodeId, with: &With) -> Went {
        let copy_to = with.text("copy_to").map(String::from);
        if let Some(path) = copy_to.as_ref().filter(|path| !is_inner_path(path)) {
            return Err(format!("\"{path}\" is not a folder inside the project"));
        }
        self.write(node, Entry::Opened { copy_to });
        self.done(node, self.run.dossier.record.folder.display().to_string(), Value::Null)
    }

    pub(super) fn note(&mut self, node: NodeId, with: &With) -> Went {
        let (title, text) =
            (with.text("title").unwrap_or_default(), with.text("text").unwrap_or_default());
        if text.len() > MAX_NOTE_BYTES {
            return Err("a note has at most 256 KB".into());
        }
        let note = RecordNote { title: headline(title, 200), text: text.into(), at: self.now };
        self.write(node, Entry::Note(note));
        self.done(node, text.into(), Value::Null)
    }

    pub(super) fn score_prompt(&mut self, node: NodeId, with: &With) -> Went {
        let score = prompt::score(with.text("text").unwrap_or_default(), with.0.get("judgement"))
            .map_err(|faults| listed("the judgement cannot be used", faults))?;
        let data =
            json!({"score": score.score, "quadrant": score.quadrant, "rewrite": score.rewrite});
        let text = prompt::report(&score);
        self.write(node, Entry::Prompt(score.into()));
        self.done(node, text, data)
    }

    pub(super) fn ask_question(&mut self, node: NodeId, with: &With) -> Went {
        let topic = with.text("topic").unwrap_or_default();
        // What was asked before the run went back may be asked again.
        let since = self
            .run
            .lineage(node)
            .find(|&it| self.run.step(it).group().is_some_and(|it| it.repeat.is_some()));
        let since =
            since.or(self.run.nodes[node].parent).and_then(|it| self.run.nodes[it].started_at);
        let asked = self.run.dossier.record.questions.iter();
        let asked: Vec<_> = asked.filter(|it| it.topic == topic && Some(it.at) >= since).collect();
        let mut question = question::check(with.data("question"), &asked, with.flag("dialogue"))
            .map_err(|faults| listed("the question cannot be asked", faults))?;
        question.topic = topic.into();
        // An approval takes the first option.
        let recommended = Some(question.recommended.clone()).filter(|it| !it.is_empty());
        let others =
            question.options.iter().filter(|it| Some(*it) != recommended.as_ref()).cloned();
        question.options = recommended.iter().cloned().chain(others).collect();
        let (title, detail) = (question.question.clone(), question::gate_text(&question));
        self.put(node, Ask::Question { question: question.into() }, title, detail)
    }

    pub(super) fn answer_question(
        &mut self,
        id: GateId,
        node: NodeId,
        question: &AskedQuestion,
        answer: Answer,
    ) -> Result<(), Error> {
        let said = reply_or_first(id, &question.options, &answer)?;
        let overruled = !question.recommended.is_empty() && said != question.recommended;
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        let question =
            AskedQuestion { answer: said.clone(), overruled, at: self.now, ..question.clone() };
        self.write(node, Entry::Question(question.into()));
        self.give(node, said.clone(), json!({"answer": said, "overruled": overruled}));
        self.succeed(node);
        Ok(())
    }

    pub(super) fn set_plan(&mut self, node: NodeId, with: &With) -> Went {
        let (record, projects) = (&self.run.dossier.record, self.run.project_names());
        let plan = plan::check(with.data("plan"), record, &projects, with.flag("test_first"))
            .map_err(|faults| listed("the plan is not valid", faults))?;
        let (text, data) =
            (files::plan(&plan), json!({"score": plan.score, "weaknesses": plan.weaknesses}));
        self.write(node, Entry::Plan(plan.into()));
        self.done(node, text, data)
    }

    pub(super) fn fall_back(&mut self, node: NodeId, with: &With, phase: Phase) -> Went {
        let (place, lane) = (self.run.place(node), self.run.task_lane(node));
        let origin = lane.and_then(|lane| self.run.nodes[lane].shift.origin.clone());
        let (Some(task), Some(origin), Place::Project(project)) =
            (self.run.task(node), origin, place)
        else {
            return Err("plan.fallback goes inside `for_each: tasks`".into());
        };
        let (assumed, found) =
            (with.text("assumed").unwrap_or_default(), with.text("found").unwrap_or_default());
        if phase == Phase::Reverted {
            self.note_breaches(node);
            self.seal(node, place);
            return Err(format!("the plan assumed: {assumed}\nBut: {found}"));
        }
        let dossier = &self.run.dossier;
        // Two lanes that stumble on one plan are one fallback.
        let mut earlier =
            dossier.record.fallbacks[dossier.rethought_at..].iter().filter(|it| it.is_amended);
        let done = self.run.tasks().iter().filter(|it| it.status == PlanTaskStatus::Done);
        let fallback = Fallback {
            task: task.id.clone(),
            phase: task.phase.clone(),
            assumed: assumed.into(),
            found: found.into(),
            done: done.map(|it| it.id.clone()).collect(),
            is_second: earlier
                .any(|it| it.task == task.id || it.phase.eq_ignore_ascii_case(&task.phase)),
            is_amended: false,
            at: self.now,
        };
        self.write(node, Entry::Fallback(fallback.into()));
        self.fence_from(node, (project, origin), Open::Nothing, &Own::default(), Phase::Reverted);
        Ok(())
    }

    pub(super) fn go_back(&mut self, node: NodeId, with: &With) -> Went {
        let to = with.text("to").unwrap_or_default();
        let target = self.run.step_named(node, to);
        let target = target.ok_or(format!("there is no step \"{to}\" to go back to"))?;
        self.write(node, Entry::Rethought);
        self.rewind(self.run.find(node, target).0, with.text("message").map(Into::into));
        if self.run.nodes[node].status == flowsmith_protocol::StepStatus::Running {
            return Err(format!("\"{to}\" has nothing to run again"));
        }
        Ok(())
    }
}
