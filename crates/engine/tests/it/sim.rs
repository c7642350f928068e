//! Drives a run with words. After every decision the stored events are replayed, and the run goes on from the replay.

use std::collections::BTreeMap;

use expect_test::Expect;
use flowsmith_engine::{Catalog, Context, Ids, Plan, Problems, Source, load, run::*};
use flowsmith_protocol::{method::Control, rpc::Error, *};

use crate::world::{Folder, World};

pub fn plan(yaml: &str, projects: &[&str]) -> Result<Plan, Problems> {
    tailored(yaml, projects, &Tailoring::default(), &[])
}

pub fn tailored(
    yaml: &str,
    projects: &[&str],
    tailoring: &Tailoring,
    hooks: &[Source],
) -> Result<Plan, Problems> {
    let source = |name: &str, text: &str| Source {
        label: format!("{name}.yaml"),
        name: name.into(),
        text: text.into(),
    };
    let find = |name: &str, _: &Source| match name {
        "story" => Ok(source(name, include_str!("workflows/story.yaml"))),
        "flow" => Ok(source(name, yaml)),
        _ => std::fs::read_to_string(format!("../../workflows/parts/{name}.yaml"))
            .or_else(|_| std::fs::read_to_string(format!("../../workflows/{name}.yaml")))
            .map(|text| source(name, &text))
            .map_err(|_| format!("no workflow named \"{name}\"")),
    };
    let stage = |name: &str, _: &Source| {
        let text = std::fs::read_to_string(format!("../../workflows/stages/{name}.yaml"));
        text.map(|text| source(name, &text)).map_err(|_| format!("no stage named \"{name}\""))
    };
    let agents = &["claude", "codex", "gemini"];
    load(
        &source("flow", yaml),
        &Catalog {
            find: &find,
            stage: &stage,
            lower: &|_, _| None,
            hooks,
            tailoring,
            agents,
            projects,
        },
    )
}

pub struct Sim {
    pub run: Run,
    pub world: World,
    pub now: Timestamp,
    ids: Ids,
    pub log: Vec<(Timestamp, Event)>,
}

/// Plays `script` on a run of `yaml` in one project, and compares how it then stands.
pub fn check(yaml: &str, script: &[&str], expect: Expect) {
    Sim::new(yaml, &["api"]).play(script).is(expect);
}

impl Sim {
    pub fn new(yaml: &str, names: &[&str]) -> Self {
        let plan = plan(yaml, names).unwrap_or_else(|problems| panic!("{problems}\n{yaml}"));
        Self::of(plan, names, &[])
    }

    pub fn of(plan: Plan, names: &[&str], flags: &[String]) -> Self {
        Self::set_up(plan, names, flags, None)
    }

    pub fn set_up(plan: Plan, names: &[&str], flags: &[String], setup: Option<&str>) -> Self {
        let args = plan.invoke("the task", &BTreeMap::new(), flags).unwrap().args;
        let entrants = plan.entrants(&args).unwrap();
        let project = |name: &&str| ProjectSpec {
            name: (*name).into(),
            folder: format!("/w/{name}").into(),
            is_git: true,
            base: Some("main".into()),
            branch: Some("work".into()),
            setup: setup.map(Into::into),
            checks: vec![format!("test {name}")],
            ..ProjectSpec::default()
        };
        let mut projects: Vec<_> = names.iter().map(project).collect();
        if !entrants.is_empty() {
            projects = entrants
                .iter()
                .flat_map(|entrant| projects.iter().map(|it| entrant.copy(it)))
                .collect();
        }
        let world = World(vec![Folder::default(); projects.len()]);
        let (task, agent, key) = ("the task".into(), Some("claude".into()), "key".into());
        let spec = Spec {
            plan,
            task,
            args,
            agent,
            model: None,
            effort: None,
            continuity: Continuity::default(),
            confinement: Confinement::Confined,
            tier: None,
            workspace: WorkspaceId(1),
            started_in: None,
            replaces: None,
            chat: None,
            background: String::new(),
            unattended: false,
            ports: None,
            key,
        };
        let mut ids = Ids::default();
        let (run, events) =
            Run::start(RunId(1), spec, "/w".into(), projects, Context { now: 0, ids: &mut ids });
        let mut sim = Self { run, world, now: 0, ids, log: Vec::new() };
        sim.store(events);
        sim
    }

    /// As if the run had begun with no sandbox.
    pub fn unconfine(&mut self) -> &mut Self {
        self.as_if(|spec| spec.confinement = Confinement::Unconfined)
    }

    pub fn as_if(&mut self, change: impl FnOnce(&mut Spec)) -> &mut Self {
        if let Event::Started { spec, .. } = &mut self.log[0].1 {
            change(std::sync::Arc::make_mut(spec));
        }
        self.run = Run::replay(self.run.id, self.log.iter().cloned()).unwrap();
        self
    }

    pub fn feed(&mut self, input: Input) -> Result<(), Error> {
        let decision = self.run.decide(input, Context { now: self.now, ids: &mut self.ids });
        self.store(decision.events);
        decision.reply
    }

    fn store(&mut self, events: Vec<Event>) {
        let stored = events
            .iter()
            .map(|event| serde_json::from_str(&serde_json::to_string(event).unwrap()).unwrap());
        self.log.extend(stored.map(|event| (self.now, event)));
        let replayed = Run::replay(self.run.id, self.log.iter().cloned()).unwrap();
        assert!(replayed == self.run, "a replay differs after {events:?}");
        self.run = replayed;
        self.world.0.resize(self.run.projects.len(), Folder::default());
    }

    /// What comes of an effect. An agent that may write changes the tree.
    pub fn outcome(&mut self, effect: &Effect, ok: bool, text: &str) -> Outcome {
        let (exit_code, output) = (Some(i32::from(!ok)), text.to_owned());
        match effect {
            Effect::Turn(_) if !ok => {
                let kind = text.parse().unwrap_or(FaultKind::Exited);
                Outcome::Turn(TurnEnd::bare(TurnOutcome::Failed {
                    fault: Fault::new(kind, kind.as_str()),
                }))
            }
            Effect::Turn(turn) => {
                let writes = turn.writes.clone().unwrap_or(self.run.within(turn.place).collect());
                for project in
                    writes.into_iter().filter(|_| turn.tier != Tier::ReadOnly && text != "idle")
                {
                    self.world.0[project].edits += 1;
                }
                Outcome::Turn(TurnEnd { text: output, ..TurnEnd::bare(TurnOutcome::Done) })
            }
            Effect::Check { place, on, checks, .. } => {
                // A real runner gives its verdict.
                let is_pytest = checks.iter().any(|it| it.script.starts_with("pytest"));
                let output =
                    if ok && text.is_empty() && is_pytest { "1 passed".into() } else { output };
                let result = CheckResult {
                    trees: self.world.trees(&self.run, *place, on),
                    exact: true,
                    exit_code,
                    output,
                    duration_ms: 1,
                };
                Outcome::Checked { results: vec![result; checks.len()] }
            }
            Effect::Command { .. } | Effect::Setup { .. } => Outcome::Ran(Ran {
                exit_code,
                stdout: output.clone(),
                stderr: String::new(),
                output,
            }),
            Effect::Act { .. } if !ok => Outcome::Failed(Error::failed(text)),
            Effect::Act { .. } => Outcome::Acted {
                data: serde_json::from_str(text).unwrap_or_default(),
                output,
                found: None,
                failure: None,
            },
            Effect::Sleep { until } => {
                self.now = self.now.max(*until);
                Outcome::Done
            }
            _ => self.world.perform(&self.run, effect).unwrap(),
        }
    }

    pub fn answer(&mut self, gate: GateId, answer: Answer) -> Result<(), Error> {
        if matches!(answer, Answer::Approve { .. }) {
            self.feed(Input::Observed(self.world.look(&self.run, Place::Root)))?;
        }
        self.feed(Input::Answer(gate, answer))
    }

    /// The effect that `step` or `step/lane` waits for.
    pub fn waiting(&self, name: &str) -> (EffectId, Effect) {
        let is_named = |(_, effect): &(EffectId, &Effect)| {
            let entry = self
                .run
                .logs
                .iter()
                .find(|entry| effect.log().is_some_and(|(log, _)| log == entry.log));
            entry.is_some_and(|entry| {
                label(entry.step.as_deref().unwrap_or_default(), &entry.lane) == name
            })
        };
        let found = self.run.effects().find(is_named);
        found
            .map(|(id, effect)| (id, effect.clone()))
            .unwrap_or_else(|| panic!("{name} is not running: {}", self.state()))
    }

    pub fn turn(&self, name: &str) -> Turn {
        let Effect::Turn(turn) = self.waiting(name).1 else { panic!("{name} has no turn") };
        turn
    }

    pub fn command(&self, name: &str) -> String {
        self.waiting(name).1.log().unwrap().1
    }

    fn settle_the_rest(&mut self) {
        loop {
            let effects: Vec<_> =
                self.run.effects().map(|(id, effect)| (id, effect.clone())).collect();
            let Some((id, outcome)) = effects.iter().find_map(|(id, effect)| match effect {
                Effect::Sleep { until } if *until <= self.now => Some((*id, Outcome::Done)),
                _ => Some((*id, self.world.perform(&self.run, effect)?)),
            }) else {
                return;
            };
            self.feed(Input::Settled(id, outcome)).unwrap();
        }
    }

    fn try_line(&mut self, line: &str) -> Result<(), Error> {
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (name, text) = rest.split_once(' ').unwrap_or((rest, ""));
        let gate = self.run.open_gates().next().unwrap_or(GateId(0));
        match verb {
            "finish" | "fail" => {
                let (id, effect) = self.waiting(name);
                let outcome = self.outcome(&effect, verb == "finish", text);
                return self.feed(Input::Settled(id, outcome));
            }
            "approve" => {
                return self.answer(
                    gate,
                    Answer::Approve { anyway: rest == "anyway", digest: None, message: None },
                );
            }
            "send-back" => return self.answer(gate, Answer::SendBack { message: rest.into() }),
            "answer" => return self.answer(gate, Answer::Text { text: rest.into() }),
            "next" => {
                let note = Some(rest.to_owned()).filter(|note| !note.is_empty());
                return self.answer(gate, Answer::Next { note, briefs: Vec::new(), anyway: false });
            }
            "say" => {
                let lane = name.strip_prefix('@').map(String::from);
                let message = if lane.is_some() { text } else { rest }.into();
                return self.feed(Input::Control(Control::Say { message, lane }));
            }
            "fix" => {
                let findings = rest.split_whitespace().map(|it| it.parse().unwrap()).collect();
                return self.feed(Input::Control(Control::Fix { findings, message: None }));
            }
            "pause" => return self.feed(Input::Control(Control::Pause)),
            "auto" => return self.feed(Input::Control(Control::Auto { on: rest == "on" })),
            "restart" => return self.feed(Input::Recovered),
            "abort" => return self.feed(Input::Control(Control::Abort)),
            "resume" => return self.feed(Input::Control(Control::Resume)),
            "rewind" => {
                return self.feed(Input::Control(Control::Rewind {
                    step: name.into(),
                    message: Some(text.into()),
                }));
            }
            "pass" => self.now += rest.parse::<u64>().unwrap() * 1000,
            "edit" => self.world.0[0].edits += 1,
            "move-base" => self.world.0[0].base_moves += 1,
            "conflict" => self.world.0[0].conflicts = true,
            _ => panic!("unknown: {line}"),
        }
        Ok(())
    }

    /// A line that starts with `!` must be refused.
    pub fn play(&mut self, script: &[&str]) -> &mut Self {
        self.settle_the_rest();
        for line in script {
            let reply = self.try_line(line.trim_start_matches('!'));
            assert_eq!(
                reply.is_err(),
                line.starts_with('!'),
                "{line}: {reply:?}: {}",
                self.state()
            );
            self.settle_the_rest();
        }
        self
    }

    pub fn is(&mut self, expect: Expect) -> &mut Self {
        expect.assert_eq(&self.state());
        self
    }

    pub fn view(&self) -> RunView {
        self.run.view(Vec::new())
    }

    /// Each stage that has begun with its lanes, then the hooks and gates.
    pub fn stands(&mut self, expect: Expect) -> &mut Self {
        let view = self.view();
        let stages =
            view.stages.iter().filter(|it| it.status != StepStatus::Pending).map(|stage| {
                let lane = |it: &WorkerView| {
                    let status = if it.reused { "reused".into() } else { it.status.to_string() };
                    (it.lane.is_some() || it.reused)
                        .then(|| format!("{} {status}", it.lane.as_deref().unwrap_or("all")))
                };
                let lanes: Vec<_> = stage.workers.iter().filter_map(lane).collect();
                format!("{} {} ({})", stage.info.id, stage.status, lanes.join(", "))
                    .replace(" ()", "")
            });
        let hooks = view.hooks.iter().map(|it| {
            format!("{} {} {:?}", it.info.id, it.status, it.report.as_deref().unwrap_or_default())
        });
        let gates = view.gates.iter().map(|gate| format!("{}: {}", gate.kind, gate.title));
        let all: Vec<_> = stages.chain(hooks).chain(gates).chain(view.error.clone()).collect();
        expect.assert_eq(&format!("{} | {}", view.status, all.join(", ")));
        self
    }

    /// Leaves out groups and pending steps.
    pub fn state(&self) -> String {
        let view = self.run.view(Vec::new());
        let steps = view.steps.iter().filter(|step| {
            ![StepKind::Group, StepKind::Call].contains(&step.kind)
                && step.status != StepStatus::Pending
        });
        let steps = steps.map(|step| {
            let attempts =
                if step.attempts > 1 { format!("#{}", step.attempts) } else { String::new() };
            format!("{}{attempts} {}", label(&step.id, &step.lane), step.status)
        });
        let gates = view.gates.iter().map(|gate| format!("{}: {}", gate.kind, gate.title));
        let all: Vec<_> = steps.chain(gates).chain(view.error.clone()).collect();
        format!("{} {} | {}", view.status, view.verification, all.join(", "))
    }
}

fn label(step: &str, lane: &Option<String>) -> String {
    lane.as_ref().map_or(step.into(), |lane| format!("{step}/{lane}"))
}
