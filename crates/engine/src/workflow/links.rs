//! Checks what steps say about each other, and puts each group in the order that it runs.

use std::collections::{BTreeMap, BTreeSet};

use serde_saphyr::Location;

use super::{
    file::File,
    plan::{Group, Kind, Step, StepIndex, has_agent, lineage},
};
use crate::{
    deferred,
    run::{RECORD_FIELDS, RECORD_TEXTS},
    template::{self, Form},
    text::suggestion,
};

const VARIABLES: &[&str] = &[
    "task",
    "args",
    "project",
    "item",
    "index",
    "steps",
    "round",
    "feedback",
    "profile",
    "record",
    "credentials",
    "env",
];
const STEP_FIELDS: &[&str] = &[
    "ok",
    "status",
    "output",
    "data",
    "exit_code",
    "attempts",
    "error",
    "lanes",
    "stderr",
    "timed_out",
    "item",
    "index",
];
const PROJECT_FIELDS: &[&str] = &["name", "path", "branch", "base"];

pub(super) enum Mention {
    DependsOn(String),
    /// Without a name, the gate's target is found for it.
    SendBack(Option<String>),
    Template(String, Form),
}

impl File<'_, '_> {
    pub(super) fn link(&mut self) {
        let mentions = std::mem::take(&mut self.mentions);
        let mut places = BTreeMap::new();
        for (step, at, mention) in &mentions {
            if let Mention::DependsOn(name) = mention {
                places.insert(*step, *at);
                self.depend(*step, *at, name);
            }
        }
        let groups: BTreeSet<_> =
            places.keys().filter_map(|&step| self.shared.steps[step].parent).collect();
        for group in groups {
            if let Err(cycle) = order(&mut self.shared.steps, group) {
                let names: Vec<_> =
                    cycle.iter().map(|&step| self.shared.steps[step].id.as_str()).collect();
                let message = format!("depends_on forms a cycle: {}", names.join(" → "));
                self.read.note(places[&cycle[0]], message);
            }
        }
        for (step, at, mention) in mentions {
            match mention {
                Mention::DependsOn(_) => {}
                Mention::SendBack(name) => self.aim(step, at, name.as_deref()),
                Mention::Template(source, form) => match template::names(&source, form) {
                    Ok(names) => {
                        names.iter().for_each(|name| self.variable(step, at, name));
                        self.defer(step, at, (&source, form), &names);
                    }
                    Err(error) => self.read.note(at, error),
                },
            }
        }
    }

    fn find(&mut self, name: &str, at: Location) -> Option<StepIndex> {
        if let Some(step) = self.ids.get(name) {
            return Some(*step);
        }
        let known: Vec<_> = self.ids.keys().map(String::as_str).collect();
        let help = match known
            .iter()
            .find(|id| id.split_once('-').is_some_and(|(start, _)| start == name))
        {
            Some(id) => format!("; in a template, write steps['{id}']"),
            None => suggestion(name, &known),
        };
        self.read.problem(at, format!("no step named \"{name}\"{help}"))
    }

    fn depend(&mut self, step: StepIndex, at: Location, name: &str) {
        let Some(other) = self.find(name, at) else { return };
        let steps = &mut self.shared.steps;
        if steps[other].parent == steps[step].parent {
            steps[step].depends_on.push(other);
        } else if !predecessors(steps, step)
            .any(|before| lineage(steps, other).any(|it| it == before))
        {
            self.read.note(
                at,
                format!("\"{name}\" is in another group, and does not end before this one starts"),
            );
        }
    }

    fn aim(&mut self, gate: StepIndex, at: Location, name: Option<&str>) {
        let named = name.map(|name| (name, self.find(name, at)));
        let steps = &mut self.shared.steps;
        let target = match named {
            None => predecessors(steps, gate)
                .find(|&step| has_agent(steps, step))
                .or_else(|| predecessors(steps, gate).next()),
            Some((_, None)) => None,
            Some((name, Some(target))) => {
                let is_around = lineage(steps, gate).skip(1).any(|step| step == target);
                let is_before = predecessors(steps, gate)
                    .any(|step| lineage(steps, target).any(|it| it == step));
                if !is_around && !is_before {
                    let this = steps[gate].step_kind();
                    self.read.note(at, format!("\"{name}\" does not run before this {this}"));
                }
                Some(target)
            }
        };
        if let Kind::Gate(gate) = &mut steps[gate].kind {
            gate.send_back = target;
        }
    }

    /// The daemon fills in credentials and the environment, so only what it performs can have them, and no
    /// template can work on them.
    fn defer(
        &mut self,
        step: StepIndex,
        at: Location,
        (source, form): (&str, Form),
        names: &BTreeSet<String>,
    ) {
        let root = |names: &BTreeSet<String>| {
            deferred::ROOTS
                .into_iter()
                .find(|root| names.iter().any(|it| it.split('.').next() == Some(root)))
        };
        let Some(named) = root(names) else { return };
        let is_performed = match (&self.shared.steps[step].kind, form) {
            (Kind::Run { .. }, Form::Command) => true,
            (Kind::Action { action, .. }, Form::Text) => action.is_outside(),
            _ => false,
        };
        if !is_performed {
            let message = format!(
                "\"{named}\" has values only in a \"run\" command, and for an action that reaches outside"
            );
            return self.read.note(at, message);
        }
        if let Some(named) =
            template::names(&deferred::references(source).1, form).ok().as_ref().and_then(root)
        {
            self.read.note(at, format!("write {{{{ {named}.NAME }}}} alone between its braces"));
        }
    }

    fn variable(&mut self, step: StepIndex, at: Location, name: &str) {
        let steps = &self.shared.steps;
        let within = |wanted: fn(&Group) -> bool| {
            let mut around = lineage(steps, step).take_while(|&step| step != self.root);
            around.any(|step| steps[step].group().is_some_and(wanted))
        };
        let unknown = |what: &str, word: &str, known: &[&str]| {
            (!known.contains(&word))
                .then(|| format!("no {what} named \"{word}\"{}", suggestion(word, known)))
        };
        let problem = match name.split('.').collect::<Vec<_>>()[..] {
            ["steps" | "args", ..] if self.shared.is_fragment => None,
            ["steps", id, ref rest @ ..] => {
                let own = self.find(id, at).map(|step| self.shared.steps[step].gives());
                let fields = [STEP_FIELDS, own.unwrap_or_default()].concat();
                rest.first().and_then(|field| unknown("field of a step", field, &fields))
            }
            ["args", arg, ..] => unknown(
                "argument",
                arg,
                &self.args.iter().map(|arg| &*arg.name).collect::<Vec<_>>(),
            ),
            ["project", field, ..] => unknown("field of a project", field, PROJECT_FIELDS),
            ["record", "text", field, ..] => unknown("text of the record", field, RECORD_TEXTS),
            ["record", field, ..] => unknown("field of the record", field, RECORD_FIELDS),
            [name @ ("item" | "index"), ..] if !within(|group| group.for_each.is_some()) => {
                Some(format!("\"{name}\" has a value only inside for_each"))
            }
            ["round", ..] if !within(|group| group.repeat.is_some()) => {
                Some("\"round\" has a value only inside repeat".into())
            }
            [first, ..] => unknown("variable", first, VARIABLES),
            [] => None,
        };
        if let Some(problem) = problem {
            self.read.note(at, problem);
        }
    }
}

/// The steps of the same file that always end before `step` starts, nearest first.
fn predecessors(steps: &[Step], step: StepIndex) -> impl Iterator<Item = StepIndex> {
    let file = steps[step].file;
    lineage(steps, step).take_while(move |&step| step != file).flat_map(|step| {
        let Some(group) = steps[step].parent.and_then(|parent| steps[parent].group()) else {
            return Vec::new();
        };
        let in_turn = group.width == 1 || group.for_each.is_some();
        let mut needed: BTreeSet<_> = steps[step].depends_on.iter().copied().collect();
        let earlier = group.steps.iter().rev().copied().skip_while(|&other| other != step).skip(1);
        let is_needed = |other: &StepIndex| {
            let is_needed = in_turn || needed.contains(other);
            if is_needed {
                needed.extend(&steps[*other].depends_on);
            }
            is_needed
        };
        earlier.filter(is_needed).collect()
    })
}

/// Moves each step of the group behind those that it depends on. Fails with a cycle, whose ends are the same step.
fn order(steps: &mut [Step], group: StepIndex) -> Result<(), Vec<StepIndex>> {
    let written = steps[group].group().map(|group| group.steps.clone()).unwrap_or_default();
    let (mut ordered, mut placed) = (Vec::new(), BTreeSet::new());
    for first in written {
        let mut path = vec![first];
        while let Some(&step) = path.last() {
            match steps[step].depends_on.iter().find(|other| !placed.contains(*other)) {
                Some(&other) => {
                    let seen = path.iter().position(|&step| step == other);
                    path.push(other);
                    if let Some(start) = seen {
                        return Err(path.split_off(start));
                    }
                }
                None => {
                    ordered.extend(placed.insert(step).then_some(step));
                    path.pop();
                }
            }
        }
    }
    if let Kind::Group(group) = &mut steps[group].kind {
        group.steps = ordered;
    }
    Ok(())
}
