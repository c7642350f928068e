//! Turns stages and hooks into plain steps.

use std::collections::BTreeMap;

use flowsmith_protocol::{HookMoment, Isolation, StageInfo, StageScope, Tier};
use serde_saphyr::Location;

use super::{
    Action,
    file::File,
    hook::Hook,
    links::Mention,
    plan::{Agent, Gate, Group, Items, Kind, OnFailure, Repeat, Role, Step, StepIndex, developer},
    stage::Stage,
    step::DEFAULT_WIDTH,
    yaml::{Node, Yaml},
};
use crate::{run::findings_schema, template::Form, text::suggestion};

/// Of each, in one workflow.
const MAX_STAGES_OR_HOOKS: usize = 100;
/// How often a stage's agent works before failing checks go to the person.
const ROUNDS: u32 = 3;

impl Step {
    /// A passing fault is tried again after 5 and 20 seconds. Any other waits for a person.
    pub(super) fn of_a_stage(agent: Agent) -> Self {
        let (kind, on_failure) = (Kind::Agent(agent), OnFailure::Ask);
        Self {
            kind,
            on_failure,
            retries: 2,
            retry_delay_ms: 5_000,
            retry_growth: 4,
            ..Self::default()
        }
    }

    fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    fn action(action: Action, with: &[(&str, &str)]) -> Self {
        let with: BTreeMap<_, _> =
            with.iter().map(|(key, it)| ((*key).into(), (*it).into())).collect();
        Self::of(Kind::Action { action, with })
    }
}

fn in_turn() -> Group {
    Group { width: 1, ..Group::default() }
}

impl File<'_, '_> {
    /// Adds a step at the end of a group.
    pub(super) fn append(
        &mut self,
        parent: StepIndex,
        id: String,
        mut step: Step,
        at: Location,
    ) -> StepIndex {
        if step.hook().is_none() {
            self.grant(&mut step, &super::needs::Needs::default(), at);
        }
        let index = self.shared.steps.len();
        if self.ids.insert(id.clone(), index).is_some() {
            self.read.note(at, format!("the id \"{id}\" is taken, by a stage, a hook or a step that every staged run has"));
        }
        self.shared.steps.push(Step { id, parent: Some(parent), file: self.root, ..step });
        if let Kind::Group(group) = &mut self.shared.steps[parent].kind {
            group.steps.push(index);
        }
        index
    }

    fn listed<'n>(&mut self, node: &'n Node, key: &str) -> &'n [Node] {
        let message = match &node.value {
            Yaml::List(items) if items.len() <= MAX_STAGES_OR_HOOKS => return items,
            Yaml::Scalar(serde_json::Value::Null) => return &[],
            Yaml::List(_) => format!("a workflow has at most {MAX_STAGES_OR_HOOKS} {key}"),
            _ => format!("\"{key}\" must be a list: start each with \"- \""),
        };
        self.read.problem(node.referenced, message).unwrap_or_default()
    }

    pub(super) fn staged(&mut self, list: &Node, hooks: Option<&Node>) {
        let at = list.referenced;
        if self.root != 0 || self.shared.isolation == Isolation::None {
            return self.read.note(
                at,
                "a workflow with stages works in worktrees of its own, and cannot be called",
            );
        }
        if self.shared.catalog.projects.iter().any(|name| name.eq_ignore_ascii_case("forge-docs")) {
            self.refuse(
                "a staged run keeps its documents in forge-docs, so no project can have that name"
                    .into(),
            );
        }
        let items = self.listed(list, "stages");
        let mut stages: Vec<_> =
            items.iter().filter_map(|it| Some((self.stage(it)?, it.referenced))).collect();
        if stages.len() < items.len() {
            return;
        }
        let mut hooks: Vec<_> = hooks
            .map_or(&[][..], |node| self.listed(node, "hooks"))
            .iter()
            .filter_map(|it| self.hook(it))
            .collect();
        let ids: Vec<_> = stages.iter().map(|(stage, _)| stage.id.clone()).collect();
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        for hook in &hooks {
            if let Some(name) =
                hook.info.stage.as_ref().filter(|it| super::reader::spelling(it, &ids).is_none())
            {
                self.read
                    .note(hook.at, format!("no stage named \"{name}\"{}", suggestion(name, &ids)));
            }
        }
        let mut brought = self.brought_hooks(at);
        brought.retain(|other| hooks.iter().all(|own| own.info.id != other.info.id));
        hooks.extend(brought);
        self.choose(&mut stages, &mut hooks, &ids);
        if stages.is_empty() {
            return self.read.note(at, "a run needs at least one stage");
        }

        self.hooks_at(&hooks, HookMoment::BeforeRun, "");
        for (mut stage, at) in stages {
            let info = self.settle(&mut stage, at);
            self.stage_steps(&stage, info, at);
            self.hooks_at(&hooks, HookMoment::AfterStage, &stage.id);
        }
        self.hooks_at(&hooks, HookMoment::AfterRun, "");
        self.ending(at);
    }

    /// Those of the workspace.
    pub(super) fn brought_hooks(&mut self, at: Location) -> Vec<Hook> {
        let sources = self.shared.catalog.hooks;
        let read = sources
            .iter()
            .filter_map(|source| self.other(source, |file, top| file.library_hook(top)));
        read.map(|hook| hook.placed(at)).collect()
    }

    pub(super) fn hooks_at(&mut self, hooks: &[Hook], when: HookMoment, stage: &str) {
        let is_due = |hook: &&Hook| {
            hook.info.when == when
                && hook.info.stage.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(stage))
        };
        for hook in hooks.iter().filter(is_due) {
            self.hook_step(hook);
        }
    }

    /// Applies the launch's choices.
    fn choose(&mut self, stages: &mut Vec<(Stage, Location)>, hooks: &mut Vec<Hook>, ids: &[&str]) {
        let tailoring = self.shared.catalog.tailoring;
        if let Some(names) = &tailoring.write_in {
            let known = self.shared.catalog.projects;
            let projects: Vec<_> =
                names.iter().filter_map(|it| self.chosen(it, "project", known)).collect();
            stages.iter_mut().for_each(|(stage, _)| Self::narrow(stage, &projects));
        }
        for (name, choice) in &tailoring.stages {
            if hooks.iter().any(|hook| hook.info.id.eq_ignore_ascii_case(name)) {
                self.refuse(format!(
                    "\"{name}\" is a hook, not a stage; give its agent with --use hook:{name}=AGENT"
                ));
                continue;
            }
            let id = self.chosen(name, "stage", ids);
            if let Some((stage, _)) = stages.iter_mut().find(|(it, _)| Some(&it.id) == id.as_ref())
            {
                self.tailor(stage, choice);
            }
        }
        let hook_ids: Vec<_> = hooks.iter().map(|hook| hook.info.id.as_str()).collect();
        for name in tailoring.hooks.keys() {
            self.chosen(name, "hook", &hook_ids);
        }
        let both = [ids, &hook_ids].concat();
        let without: Vec<_> = tailoring
            .without
            .iter()
            .filter_map(|it| self.chosen(it, "stage or hook", &both))
            .collect();
        stages.retain(|(stage, _)| !without.contains(&stage.id));
        hooks.retain(|hook| !without.contains(&hook.info.id));
        if let Some(order) = &tailoring.order {
            let order: Vec<_> =
                order.iter().filter_map(|it| self.chosen(it, "stage", ids)).collect();
            stages.retain(|(stage, _)| order.contains(&stage.id));
            stages.sort_by_key(|(stage, _)| order.iter().position(|id| *id == stage.id));
        }
    }

    pub(super) fn stage_steps(&mut self, stage: &Stage, info: StageInfo, at: Location) {
        let taken = |step: &Step| {
            step.stage().is_some_and(|it| {
                it.document
                    .as_ref()
                    .zip(info.document.as_ref())
                    .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
            })
        };
        if self.shared.steps.iter().any(taken) {
            self.read
                .note(at, format!("the stage \"{}\" has the document of an earlier one", stage.id));
        }
        let id = |part: &str| format!("{}-{part}", stage.id);
        let role = Some(Role::Stage(info.clone().into()));
        let whole = self.append(
            self.root,
            stage.id.clone(),
            Step { role, ..Step::of(Kind::Group(in_turn())) },
            at,
        );
        let mut home = whole;
        let lanes = match info.scope {
            _ if !info.lenses.is_empty() => {
                Some(Items::List(info.lenses.iter().map(|it| it.as_str().into()).collect()))
            }
            StageScope::Projects => Some(Items::Projects),
            StageScope::Root => None,
        };
        if lanes.is_some() {
            let group = Group { width: DEFAULT_WIDTH, for_each: lanes, ..Group::default() };
            home = self.append(home, id("lanes"), Step::of(Kind::Group(group)), at);
        }
        if stage.checks {
            let until = format!(
                "steps[{:?}].ok or steps[{:?}].status == 'skipped' or round >= {ROUNDS}",
                id("checks"),
                id("agent")
            );
            let group = Group { repeat: Some(Repeat { until, max: ROUNDS }), ..in_turn() };
            home = self.append(home, id("rounds"), Step::of(Kind::Group(group)), at);
        }
        let texts = || stage.texts.iter().flatten();
        let agent = Agent {
            prompt: texts().map(|(text, _)| text.trim_end()).collect::<Vec<_>>().join("\n\n"),
            agent: info.agent,
            model: info.model,
            effort: stage.effort.clone(),
            tier: stage.tier,
            skills: info.skills,
            schema: (!info.lenses.is_empty()).then(findings_schema),
            ..Agent::default()
        };
        let worker = self.append(home, id("agent"), Step::of_a_stage(agent), at);
        self.mentions.extend(
            texts().map(|(text, at)| (worker, *at, Mention::Template(text.clone(), Form::Text))),
        );
        if stage.checks {
            let step = Step {
                on_failure: OnFailure::Continue,
                ..Step::action(Action::ProjectChecks, &[])
            };
            self.append(home, id("checks"), step, at);
        }
        self.append(whole, id("next"), Step::of(Kind::Gate(Gate::default())), at);
    }

    /// What may have changed a file is checked, shown and landed.
    fn ending(&mut self, at: Location) {
        let steps = &self.shared.steps;
        let send_back = developer(steps, steps.len());
        let hook_writes = |step: &Step| {
            step.hook().is_some()
                && !matches!(&step.kind, Kind::Agent(it) if it.tier == Some(Tier::ReadOnly))
        };
        if send_back.is_none() && !steps.iter().any(hook_writes) {
            return;
        }
        // Work that fails goes on to the gate, labelled as failed, where a person can judge it.
        let checks = Step {
            on_failure: OnFailure::Continue,
            ..Step::action(Action::ProjectChecks, &[("only", "unproven")])
        };
        let mut ending = [
            ("changed", Step::action(Action::GitChanged, &[])),
            ("checks", checks),
            ("approve", Step::of(Kind::Gate(Gate { send_back, ..Gate::default() }))),
            ("land", Step::action(Action::GitMerge, &[])),
        ];
        if send_back.is_none() {
            // No stage was meant to change anything, so it is no failure if no hook did.
            ending[0].1.on_failure = OnFailure::Continue;
            ending[1..]
                .iter_mut()
                .for_each(|(_, step)| step.condition = Some("steps.changed.ok".into()));
        }
        for (id, step) in ending {
            self.append(self.root, id.into(), step, at);
        }
    }
}
