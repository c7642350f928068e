//! Random workflows under random results, answers, edits and restarts.

use std::collections::HashMap;

use flowsmith_engine::{Kind, run::*};
use flowsmith_protocol::{method::Control, rpc::Error, *};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::{
    sim::{Sim, plan},
    tasks::plan_step,
};

/// Every step has the id `@`, which [`workflow`] numbers.
fn step() -> impl Strategy<Value = String> {
    let options = || {
        select(
            &[
                "",
                "",
                "",
                "on_failure: continue,",
                "on_failure: ask,",
                "retry: 1,",
                "retry: {max: 1, delay: 1s},",
                "timeout: 5s,",
                "if: 'false',",
            ][..],
        )
    };
    let kinds = [
        "agent: Go.",
        "agent: Go.",
        "agent: {prompt: Go., document: d.md}",
        "run: x",
        "check: x",
        "check: y",
        "gate: {}",
        "gate: {question: 'Which?'}",
        "wait: 1s",
        "action: git.merge",
        "action: git.changed",
        "action: project.checks",
        "action: memory.read, with: {key: k}",
        "call: story, with: {title: t}",
    ];
    let leaf = (options(), select(kinds.to_vec()))
        .prop_map(|(option, kind)| format!("{{id: @, {option} {kind}}}"));
    leaf.prop_recursive(3, 12, 3, move |inner| {
        let shapes = select(
            &[
                "",
                "parallel: true,",
                "for_each: projects,",
                "for_each: [1, 2], parallel: 2,",
                "for_each: [],",
                "repeat: {until: 'round == 2', max: 2},",
            ][..],
        );
        (options(), shapes, prop::collection::vec(inner, 1..4)).prop_map(
            |(option, shape, steps)| {
                format!("{{id: @, {option} {shape} steps: [{}]}}", steps.join(", "))
            },
        )
    })
}

fn workflow() -> impl Strategy<Value = String> {
    let budget = select(&["", "", "", "budget: {turns: 2}", "budget: {minutes: 0.1}"][..]);
    (budget, prop::collection::vec(step(), 1..5)).prop_map(|(budget, steps)| {
        numbered(&format!("{budget}\nsteps: [{}, {{id: @, action: git.merge}}]", steps.join(", ")))
    })
}

/// Any order of the actions that keep a record, some of them in the lanes of a plan's tasks.
fn disciplined() -> impl Strategy<Value = String> {
    let kinds = [
        "agent: Go.",
        "agent: Go.",
        "action: test.red, with: {command: pytest}",
        "action: test.green, with: {command: pytest}",
        "action: fix.reproduce, retry: 3, with: {hypothesis: {cause: c, reproduction: pytest}}",
        "action: fix.confirm",
        "action: plan.fallback, with: {assumed: a, found: b}",
        "action: contract.verify",
        "action: contract.judge",
        "action: iteration.start",
        "action: iteration.judge",
        "action: panel.seat",
        "gate: {confirm: 'Yes?'}",
    ];
    let options =
        || select(&["", "on_failure: continue,", "on_failure: continue,", "on_failure: ask,"][..]);
    let leaf = (options(), select(kinds.to_vec()))
        .prop_map(|(option, kind)| format!("{{id: @, {option} {kind}}}"));
    let steps = || prop::collection::vec(leaf.clone(), 1..4).prop_map(|steps| steps.join(", "));
    (options(), 1..4, any::<bool>(), steps(), steps()).prop_map(|(option, width, test_first, lane, after)| {
        let plan = plan_step(&[("a", &[]), ("b", &[]), ("c", &["a"])], test_first);
        let goal = "{id: @, action: contract.set, with: {contract: {objective: Page it., criteria: [{text: It reads well}]}}}";
        let tasks = format!("{{id: @, {option} for_each: tasks, parallel: {width}, steps: [{lane}]}}");
        let rounds = format!("{{id: @, repeat: {{until: 'round == 2', max: 2}}, steps: [{tasks}]}}");
        numbered(&format!("steps: [{goal}, {plan}, {rounds}, {after}, {{id: @, action: git.merge}}]"))
    })
}

fn numbered(text: &str) -> String {
    let parts = text.split('@').enumerate();
    parts.map(|(n, part)| if n == 0 { part.into() } else { format!("s{n}{part}") }).collect()
}

fn staged() -> impl Strategy<Value = String> {
    let stages = [
        "requirement",
        "design",
        "develop",
        "test",
        "review",
        "{id: own, prompt: Go., checks: true, projects: [api]}",
    ];
    let hooks = [
        "{id: a, when: before-run, run: x}",
        "{id: b, when: after-run, prompt: Go., tools: [edit]}",
    ];
    let stages = prop::sample::subsequence(stages.to_vec(), 1..=6);
    let stages = prop_oneof![stages.clone(), stages.prop_shuffle()];
    let top = select(
        &["", "auto: true", "auto: true", "budget: {turns: 3}", "landing: pull-request"][..],
    );
    (top, stages, prop::sample::subsequence(hooks.to_vec(), 0..=2)).prop_map(
        |(top, stages, hooks)| {
            format!("{top}\nstages: [{}]\nhooks: [{}]", stages.join(", "), hooks.join(", "))
        },
    )
}

/// Each fits any stage, but for the last two.
const REPLIES: [&str; 8] = [
    "## api\nA\n## web\nB\n```\n{\"summary\": \"\", \"findings\": []}\n```",
    "## api\nA\n## web\nB\n```\n{\"summary\": \"\", \"findings\": []}\n```",
    "## api\nC\n## web\nB\n```\n{\"summary\": \"\", \"findings\": []}\n```",
    "{\"summary\": \"\", \"findings\": []}\n## api\nA\n## web\nNo change.",
    "## api\nA\n## web\nB\n{\"summary\": \"\", \"findings\": [{\"file\": \"web/a\", \"severity\": \"major\", \"title\": \"T\"}]}",
    "DOUBT: why?\n\n## api\nA\n## web\nB\n{\"summary\": \"\", \"findings\": []}",
    "BLOCKED: no key",
    "Hm.",
];

struct Chaos {
    sim: Sim,
    /// Results that have been given, or that come too late.
    spent: Vec<(EffectId, Outcome)>,
    /// The last word of each check on each set of trees.
    verdicts: HashMap<(Projects, String, Vec<String>), bool>,
    excused: bool,
}

type Projects = std::ops::Range<usize>;

/// With fewer upsets, so that a run gets through its stages.
fn long_acts() -> impl Strategy<Value = Vec<(u8, usize, usize)>> {
    prop::collection::vec((0..64u8, 0..64usize, 0..240usize), 0..160)
}

impl Chaos {
    fn play(sim: Sim, acts: Vec<(u8, usize, usize)>) {
        let mut chaos = Self { sim, spent: Vec::new(), verdicts: HashMap::new(), excused: false };
        for act in acts {
            chaos.act(act);
            chaos.assert_sound();
        }
    }

    fn settle(&mut self, id: EffectId, effect: &Effect, luck: usize) {
        let outcome = match (effect, luck % 16) {
            (Effect::Turn(_), 0) => Outcome::Lost,
            (Effect::Sleep { .. }, _) => self.sim.outcome(effect, true, ""),
            (_, 1) => Outcome::Failed(Error::failed("broken")),
            (Effect::Turn(_), 3..) if self.sim.run.spec.plan.is_staged() => {
                self.sim.outcome(effect, true, REPLIES[luck / 3 % REPLIES.len()])
            }
            (_, luck) => self.sim.outcome(effect, luck > 4, ""),
        };
        // A law tries a command without making it evidence, so it need not pass on what lands.
        let is_trial = |log: &LogId| {
            let step =
                self.sim.run.logs.iter().find(|it| it.log == *log).and_then(|it| it.step.as_ref());
            let step = self.sim.run.spec.plan.steps.iter().find(|it| Some(&it.id) == step).unwrap();
            matches!(step.kind, Kind::Action { action, .. } if ["test.", "fix.", "iteration."].iter().any(|it| action.as_str().starts_with(it)))
        };
        if let (
            Effect::Check { place, checks, on: Subject::Work | Subject::Merged(_), log, .. },
            Outcome::Checked { results },
        ) = (effect, &outcome)
            && !is_trial(log)
        {
            for (shell, result) in checks.iter().zip(results) {
                self.verdicts.insert(
                    (self.sim.run.within(*place), shell.script.clone(), result.trees.clone()),
                    result.exit_code == Some(0),
                );
            }
        }
        self.spent.push((id, outcome.clone()));
        self.feed(Input::Settled(id, outcome));
    }

    fn feed(&mut self, input: Input) {
        let before: Vec<_> = self.sim.run.effects().map(|(id, _)| id).collect();
        let _ = self.sim.feed(input);
        let cancelled = before.iter().filter(|id| self.sim.run.effect(**id).is_none());
        self.spent.extend(cancelled.map(|id| (*id, Outcome::Done)));
        for (_, effect) in self.sim.run.effects().filter(|(id, _)| !before.contains(id)) {
            self.assert_proven(effect);
            self.assert_bound(effect);
        }
    }

    /// Each check that has run in a project has passed on the very tree that is about to land there.
    fn assert_proven(&self, effect: &Effect) {
        let (Effect::Advance { project, candidate } | Effect::Propose { project, candidate }) =
            effect
        else {
            return;
        };
        let entrants = self.sim.view().entrants;
        let name = &self.sim.run.projects[*project].spec.name;
        assert!(entrants.iter().all(|entrant| entrant.won == entrant.projects.contains(name)));
        for (place, script, _) in
            self.verdicts.keys().filter(|(place, ..)| place.contains(project) && !self.excused)
        {
            let passed =
                |((other, name, trees), passed): (&(Projects, String, Vec<String>), &bool)| {
                    *passed
                        && other == place
                        && name == script
                        && trees[project - place.start] == candidate.tree
                };
            assert!(
                self.verdicts.iter().any(passed),
                "`{script}` has not passed on {}",
                candidate.tree
            );
        }
    }

    /// An agent of a stage after the design has all of it, and only the stages that may write can.
    fn assert_bound(&self, effect: &Effect) {
        let (Effect::Turn(turn), view) = (effect, self.sim.view()) else { return };
        let works =
            |stage: &StageView| stage.workers.iter().any(|it| it.session == Some(turn.session));
        let Some(position) = view.stages.iter().position(works) else { return };
        assert_eq!(turn.tier, view.stages[position].info.tier);
        let is_after = view.stages[..position].iter().any(|stage| stage.info.contract);
        let design = self.sim.run.papers().find(|(path, ..)| path.ends_with("design.md"));
        if let Some((_, text, _)) = design.filter(|_| {
            is_after && turn.losses == 0 && turn.prompt.contains("You are at the stage")
        }) {
            assert!(turn.prompt.contains(text), "{}", turn.prompt);
        }
    }

    fn act(&mut self, (kind, pick, luck): (u8, usize, usize)) {
        let effects: Vec<_> =
            self.sim.run.effects().map(|(id, effect)| (id, effect.clone())).collect();
        let view = self.sim.run.view(Vec::new());
        let folder = pick % self.sim.world.0.len();
        match kind {
            0 if !self.spent.is_empty() => {
                let (before, (id, outcome)) =
                    (self.sim.run.clone(), self.spent[pick % self.spent.len()].clone());
                self.feed(Input::Settled(id, outcome));
                assert!(self.sim.run == before, "a late or doubled result changed the run");
            }
            1 => self.feed(Input::Recovered),
            2 if luck % 3 == 0 => self.sim.world.0[folder].edits += 1,
            2 if luck % 3 == 1 => self.sim.world.0[folder].base_moves += 1,
            2 => self.sim.world.0[folder].conflicts = true,
            3 => {
                let rewind = Control::Rewind {
                    step: view.steps[pick % view.steps.len()].id.clone(),
                    message: None,
                };
                let controls = [
                    Control::Abort,
                    Control::Resume,
                    Control::Resume,
                    rewind.clone(),
                    rewind,
                    Control::Discard,
                    Control::Undo,
                ];
                self.feed(controls.get(luck % 8).cloned().map_or(Input::Clean, Input::Control));
            }
            4 if luck % 2 == 0 => {
                let lane = [None, Some("web".into())][pick % 2].clone();
                let controls = [
                    Control::Pause,
                    Control::Auto { on: pick % 2 == 0 },
                    Control::Say { message: "And this.".into(), lane: lane.clone() },
                    Control::Say { message: "And that.".into(), lane },
                    Control::Fix { findings: Vec::new(), message: None },
                ];
                self.feed(Input::Control(controls[luck / 2 % controls.len()].clone()));
            }
            _ if !view.gates.is_empty() && (kind < 12 || effects.is_empty()) => {
                let gate = &view.gates[pick % view.gates.len()];
                let answer = match (gate.kind, luck % 8) {
                    (GateKind::Approval | GateKind::Confirmation, 0 | 1)
                    | (GateKind::Stage | GateKind::Doubt, 0) => {
                        Answer::SendBack { message: "Again.".into() }
                    }
                    (GateKind::Approval | GateKind::Confirmation, luck) => {
                        Answer::Approve { anyway: luck == 2, digest: None, message: None }
                    }
                    (GateKind::Stage, luck) => {
                        Answer::Next { note: None, briefs: Vec::new(), anyway: luck > 3 }
                    }
                    (GateKind::Paused, _) => Answer::Text { text: "resume".into() },
                    _ => Answer::Text { text: (luck % 5 / 2 + 1).to_string() },
                };
                self.excused |= matches!(answer, Answer::Approve { anyway: true, .. });
                let _ = self.sim.answer(gate.id, answer);
            }
            _ if !effects.is_empty() => {
                let (id, effect) = &effects[pick % effects.len()];
                self.settle(*id, effect, luck);
            }
            _ => self.feed(Input::Control(Control::Resume)),
        }
    }

    fn assert_sound(&self) {
        let run = &self.sim.run;
        let has_work = run.effects().any(|(_, effect)| !matches!(effect, Effect::Sleep { .. }));
        let view = run.view(Vec::new());
        let is_waiting = view.steps.iter().any(|step| {
            step.status == StepStatus::Running
                && (step.kind == StepKind::Wait || step.activity.is_some())
        });
        assert!(
            run.is_at_rest() || has_work || is_waiting || !view.gates.is_empty(),
            "stuck: {} after {:?}",
            self.sim.state(),
            self.sim.log.iter().rev().take(20).rev().collect::<Vec<_>>()
        );
        if let Some(record) = &view.record {
            let is_done =
                record.result.as_ref().is_some_and(|it| it.status == Some(GoalStatus::Done));
            assert!(!is_done || view.verification == Verification::Verified);
            for task in record.plan.iter().flat_map(|plan| &plan.tasks) {
                let own = record.proofs.iter().filter(|it| it.task.as_ref() == Some(&task.id));
                let mut since_red = own.skip_while(|it| it.kind != ProofKind::Red);
                let is_proven = !task.test_first || since_red.any(|it| it.kind == ProofKind::Green);
                assert!(task.status != PlanTaskStatus::Done || is_proven);
            }
        }
        let is_open =
            |step: &StepView| matches!(step.status, StepStatus::Running | StepStatus::Waiting);
        assert!(
            !view.status.has_ended() || !view.steps.iter().any(is_open),
            "{}",
            self.sim.state()
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_run_never_sticks_and_lands_only_what_passed(
        yaml in workflow(),
        projects in 1..3usize,
        acts in prop::collection::vec((0..32u8, 0..64usize, 0..80usize), 0..120),
    ) {
        Chaos::play(Sim::new(&yaml, &["api", "web"][..projects]), acts);
    }

    #[test]
    fn nor_does_a_staged_run(yaml in staged(), projects in 1..3usize, acts in long_acts()) {
        Chaos::play(Sim::new(&yaml, &["api", "web"][..projects]), acts);
    }

    #[test]
    fn nor_does_a_race(projects in 1..3usize, acts in long_acts()) {
        let names = &["api", "web"][..projects];
        let plan = plan(include_str!("../../../../workflows/race.yaml"), names).unwrap();
        Chaos::play(Sim::of(plan, names, &["--agents=claude,codex".into()]), acts);
    }

    #[test]
    fn a_damaged_file_loads_or_has_problems_inside_it(yaml in workflow(), at in any::<prop::sample::Index>(), cut in 0..6usize, insert in "[ \t\r\n:,{}\\[\\]&*!|>'\"#%@é项-]{0,4}") {
        let start = at.index(yaml.len());
        let mut text = yaml.clone();
        text.replace_range(start..yaml.len().min(start + cut), &insert);
        for problem in plan(&text, &["api"]).err().into_iter().flat_map(|problems| problems.0) {
            prop_assert!(!problem.message.is_empty() && problem.line as usize <= text.split(['\r', '\n']).count() + 1);
        }
    }

    #[test]
    fn no_value_enters_a_script(before in "[ a\n'\"`$(){}#<\\\\;E-]{0,12}", value in "[ a\n'\"`$();]{0,8}") {
        let command = serde_json::json!(format!("{{% raw %}}x{before}{{% endraw %}}{{{{ steps.a.output }}}}"));
        let mut sim = Sim::new(&format!("steps: [{{id: a, run: x}}, {{id: b, run: {command}}}]"), &["api"]);
        sim.play(&[&format!("finish a MARK{value}MARK")]);
        for (_, effect) in sim.run.effects() {
            let Effect::Command { shell, .. } = effect else { panic!("{effect:?}") };
            prop_assert!(!shell.script.contains("MARK"));
            prop_assert_eq!(shell.variables().map(|(_, value)| value).collect::<Vec<_>>(), [format!("MARK{value}MARK")]);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_run_with_a_record_never_sticks_and_is_done_only_when_proven(yaml in disciplined(), projects in 1..3usize, acts in long_acts()) {
        Chaos::play(Sim::new(&yaml, &["api", "web"][..projects]), acts);
    }
}
