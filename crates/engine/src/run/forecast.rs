//! What a launch alone tells of a run's first pass: which steps are skipped, and which values are sure to be refused.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use flowsmith_discipline::{contract, panel, profile};
use flowsmith_protocol::TaskKind;
use minijinja::{
    Value,
    value::{Enumerator, Object, Serde},
};
use serde_json::json;

use super::ProjectSpec;
use crate::{
    Action, Call, Invocation, Kind, OnFailure, Plan, StepIndex, template, text::is_inner_path,
};

type Json = serde_json::Value;
type Fields = BTreeMap<String, Value>;

/// The steps that a first pass is sure to skip. Fails with the words of a step that is sure to fail the run.
pub fn forecast(
    plan: &Plan,
    invocation: &Invocation,
    projects: &[&ProjectSpec],
) -> Result<BTreeSet<StepIndex>, String> {
    let mut pass = Pass {
        plan,
        task: &invocation.task,
        profile: Serde(profile::of(&invocation.task)).into(),
        projects,
        acted: Vec::new(),
        skipped: BTreeSet::new(),
    };
    if !plan.is_staged() {
        let args = invocation.args.iter().map(|(name, it)| (name.clone(), Serde(it).into()));
        pass.walk(0, &args.collect(), true)?;
    }
    Ok(pass.skipped)
}

/// Some of a value's fields. Whatever was computed after asking for another is void.
#[derive(Debug)]
struct Partial {
    known: Fields,
    is_void: Arc<AtomicBool>,
}

impl Object for Partial {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let value = key.as_str().and_then(|key| self.known.get(key)).cloned();
        self.is_void.fetch_or(value.is_none(), Ordering::Relaxed);
        value
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.is_void.store(true, Ordering::Relaxed);
        Enumerator::Empty
    }
}

/// What a step knows of its file.
struct Sight<'a> {
    args: &'a Fields,
    /// The statuses of earlier steps of its group.
    ended: Vec<(&'a str, &'static str)>,
}

struct Pass<'a> {
    plan: &'a Plan,
    task: &'a str,
    profile: Value,
    projects: &'a [&'a ProjectSpec],
    /// The actions that may have run so far.
    acted: Vec<Action>,
    skipped: BTreeSet<StepIndex>,
}

impl Pass<'_> {
    /// With `is_vital`, the run comes to this group, and fails if it does.
    fn walk(&mut self, index: StepIndex, args: &Fields, is_vital: bool) -> Result<(), String> {
        let plan = self.plan;
        let Some(group) = plan.steps[index].group() else { return Ok(()) };
        if group.width > 1 || group.for_each.is_some() || group.repeat.is_some() {
            self.pass_over(index);
            return Ok(());
        }
        let mut sight = Sight { args, ended: Vec::new() };
        for &index in &group.steps {
            let step = &plan.steps[index];
            let runs = step.condition.as_ref().map_or(Some(true), |source| {
                self.known(&sight, |scope| Ok(template::evaluate(source, scope)?.is_true()))
            });
            if runs == Some(false) {
                self.skipped.insert(index);
                sight.ended.push((&step.id, "skipped"));
                continue;
            }
            let must_pass =
                runs.is_some() && step.on_failure == OnFailure::Fail && step.depends_on.is_empty();
            match &step.kind {
                Kind::Action { action, with } => {
                    if let Some(with) = self.values(&sight, with).filter(|_| is_vital && must_pass)
                    {
                        self.rehearse(*action, with)?;
                    }
                    self.acted.push(*action);
                }
                Kind::Group(group) => {
                    let own = group.call.as_ref().map(|call| self.arguments(&sight, call));
                    self.walk(index, own.as_ref().unwrap_or(args), is_vital && must_pass)?;
                }
                _ => {}
            }
            sight.ended.extend(must_pass.then_some((&*step.id, "done")));
        }
        Ok(())
    }

    /// Its steps run in no fixed order, or more than once.
    fn pass_over(&mut self, index: StepIndex) {
        match &self.plan.steps[index].kind {
            Kind::Action { action, .. } => self.acted.push(*action),
            Kind::Group(group) => group.steps.iter().for_each(|&inner| self.pass_over(inner)),
            _ => {}
        }
    }

    /// What `compute` gives, unless it fails or reads something that is not known yet.
    fn known<T>(
        &self,
        sight: &Sight<'_>,
        compute: impl FnOnce(Value) -> Result<T, String>,
    ) -> Option<T> {
        let is_void = Arc::new(AtomicBool::new(false));
        let partial = |known| Value::from_object(Partial { known, is_void: is_void.clone() });
        let empty = [
            ("contract", Action::ContractSet, json!(null)),
            ("plan", Action::PlanSet, json!(null)),
            ("open_tasks", Action::PlanSet, json!(0)),
            ("waivers", Action::PlanSet, json!(0)),
            ("fallback", Action::PlanFallback, json!(null)),
            ("fallbacks", Action::PlanFallback, json!([])),
        ];
        let record = empty.into_iter().filter(|(_, writer, _)| !self.acted.contains(writer));
        let record = record.map(|(name, _, value)| (name.into(), Serde(value).into()));
        let steps = sight.ended.iter().map(|&(id, status)| {
            (id.into(), partial(Fields::from([("status".into(), status.into())])))
        });
        let scope = [
            ("task", self.task.into()),
            ("profile", self.profile.clone()),
            ("args", partial(sight.args.clone())),
            ("feedback", "".into()),
            ("record", partial(record.collect())),
            ("steps", partial(steps.collect())),
        ];
        let result = compute(partial(scope.map(|(name, it)| (name.to_owned(), it)).into()));
        result.ok().filter(|_| !is_void.load(Ordering::Relaxed))
    }

    fn value(&self, sight: &Sight<'_>, source: &Json) -> Option<Json> {
        let Some(source) = source.as_str() else {
            return (!source.to_string().contains('{')).then(|| source.clone());
        };
        self.known(sight, |scope| match template::sole_expression(source) {
            Some(_) => serde_json::to_value(template::evaluate(source, scope)?)
                .map_err(|error| error.to_string()),
            None => template::text(source, scope).map(Json::from),
        })
    }

    fn values(&self, sight: &Sight<'_>, with: &BTreeMap<String, Json>) -> Option<Json> {
        with.iter().map(|(name, it)| Some((name.clone(), self.value(sight, it)?))).collect()
    }

    /// Those of a call's arguments that are known.
    fn arguments(&self, sight: &Sight<'_>, call: &Call) -> Fields {
        let known = call.args.iter().filter_map(|arg| {
            let value = match call.with.get(&arg.name) {
                Some(source) => self.value(sight, source),
                None => arg.default.clone(),
            };
            Some((arg.name.clone(), Serde(arg.accept(value?).ok()?).into()))
        });
        known.collect()
    }

    /// Makes the checks of the actions that take a person's flags.
    fn rehearse(&self, action: Action, mut with: Json) -> Result<(), String> {
        if !matches!(action, Action::RecordOpen | Action::ContractSet | Action::PanelSeat) {
            return Ok(());
        }
        for parameter in action.signature().takes {
            if let Some(value) = with.get_mut(parameter.name) {
                *value = parameter.accept(value.take())?.unwrap_or_default();
            }
        }
        let text = |name: &str| with[name].as_str().map(str::trim);
        match action {
            Action::ContractSet => {
                let terms = contract::Terms {
                    task: self.task,
                    projects: &self.projects.iter().map(|it| &*it.name).collect::<Vec<_>>(),
                    has_checks: self.projects.iter().any(|it| !it.checks.is_empty()),
                    metric: text("metric"),
                    target: text("target"),
                    direction: text("direction"),
                    guard: text("guard"),
                };
                contract::check(with.get("contract"), &terms).map(drop).map_err(|it| it.join("\n"))
            }
            Action::PanelSeat => {
                let roles: Vec<String> =
                    serde_json::from_value(with["roles"].clone()).unwrap_or_default();
                panel::seat(TaskKind::Unknown, text("depth").unwrap_or("basic"), &roles).map(drop)
            }
            _ => match text("copy_to").filter(|path| !is_inner_path(path)) {
                Some(path) => Err(format!("\"{path}\" is not a folder inside the project")),
                None => Ok(()),
            },
        }
    }
}
