//! The goal contract: reads an agent's draft, adds the launch's terms, and ties each criterion to a command or a person.

mod command;
mod outcome;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use command::objection;
pub(crate) use command::read as read_command;
use flowsmith_protocol::{
    Contract, Criterion, Direction, MetricTarget, Requirement, Story, TaskKind,
};
pub(crate) use outcome::{bound, is_met};
pub use outcome::{judge, result};
use serde_json::{Value, json};

use crate::{
    Faults,
    draft::{self, Draft, array, id_key, object, string, strings, typed},
    iteration,
    markdown::short,
    profile,
};

const MAX_KB: usize = 100;
const MAX_CRITERIA: usize = 30;
const MAX_OPEN_QUESTIONS: usize = 3;
const MAX_OBJECTIVE: usize = 500;

const WHEN_FIXING_TESTS: [&str; 5] = [
    "No test is skipped, deleted or weakened.",
    "No error is suppressed.",
    "The root cause is found before anything is changed.",
    "The change is the smallest that removes the cause.",
    "The command that failed at first is run again.",
];

pub fn schema() -> Value {
    let target = object(
        &["direction", "value"],
        [
            ("direction", string("up if higher is better, down if lower is")),
            (
                "value",
                typed(json!(["number", "string"]), "What the last number printed must reach"),
            ),
        ],
    );
    let criterion = object(
        &["text"],
        [
            ("id", string("Such as SC-001")),
            ("text", string("Something that can be observed")),
            ("command", string("Exits with 0 only if this holds. Omit it if a person must judge")),
            ("project", string("Where the command runs, if there are several projects")),
            ("target", target),
        ],
    );
    let story = object(
        &["text"],
        [
            ("id", string("Such as US1")),
            ("priority", typed(json!(["integer", "string"]), "1 is the highest")),
            ("text", string("Who wants what, and why")),
            ("acceptance", strings("Each as given, when, then")),
        ],
    );
    let requirement =
        object(&["text"], [("id", string("Such as FR-001")), ("text", string("What, never how"))]);
    object(
        &["objective", "criteria"],
        [
            ("objective", string("One sentence")),
            ("kind", string(&format!("One of: {}", TaskKind::WORDS.join(", ")))),
            ("low_risk", typed("boolean", "Small and easy to undo; then 1 to 3 criteria suffice")),
            ("criteria", array(criterion, "What proves that the work is done")),
            ("constraints", strings("What must stay true")),
            ("non_goals", strings("What is left out on purpose")),
            ("strategy", string("How the work is to be done, and why")),
            ("stories", array(story, "For work of three or more steps")),
            ("requirements", array(requirement, "The plan must cover each")),
            ("edge_cases", strings("Unusual input or state, and what should happen")),
            ("assumptions", strings("Taken as true, and not checked")),
            ("entities", strings("The things that the work is about")),
            ("open_questions", strings("At most 3")),
        ],
    )
}

/// What the launch adds to an agent's draft.
#[derive(Clone, Debug, Default)]
pub struct Terms<'a> {
    pub task: &'a str,
    pub projects: &'a [&'a str],
    /// Whether any project has checks of its own.
    pub has_checks: bool,
    /// Becomes a criterion with `target`.
    pub metric: Option<&'a str>,
    pub target: Option<&'a str>,
    pub direction: Option<&'a str>,
    /// Becomes a criterion.
    pub guard: Option<&'a str>,
}

/// Without a draft, the objective is the task and the criteria come from the terms alone (there may be none).
pub fn check(draft: Option<&Value>, terms: &Terms<'_>) -> Result<Contract, Faults> {
    let draft = draft.filter(|it| !it.is_null());
    let mut faults = Faults::new();
    let mut contract = match draft {
        Some(draft) => read(Draft::open(draft, "contract", MAX_KB)?, terms, &mut faults),
        None => Contract { objective: terms.task.trim().into(), ..Contract::default() },
    };
    add_terms(&mut contract.criteria, terms, &mut faults);
    if draft.is_some() && contract.criteria.is_empty() {
        faults.push("Give at least one criterion that shows the work to be done.".into());
    } else if draft.is_some()
        && !terms.has_checks
        && contract.criteria.iter().all(|it| it.command.is_none())
    {
        faults.push(
            "The project has no checks, so nothing could verify the work. Give at least one criterion a `command`."
                .into(),
        );
    }

    let mut taken = HashSet::new();
    let criteria = contract.criteria.iter_mut().map(|it| (&mut it.id, "SC-", 3));
    let requirements = contract.requirements.iter_mut().map(|it| (&mut it.id, "FR-", 3));
    let stories = contract.stories.iter_mut().map(|it| (&mut it.id, "US", 1));
    let mut ids: Vec<_> = criteria.chain(requirements).chain(stories).collect();
    for (id, ..) in ids.iter().filter(|(id, ..)| !id.is_empty()) {
        if !taken.insert(id_key(id)) {
            faults.push(format!("The id `{}` is used twice. Give each its own.", short(id, 40)));
        }
    }
    let (mut series, mut number) = ("", 0);
    for (id, prefix, width) in &mut ids {
        if series != *prefix {
            (series, number) = (*prefix, 0);
        }
        while id.is_empty() {
            number += 1;
            let next = format!("{prefix}{number:0width$}", width = *width);
            if taken.insert(id_key(&next)) {
                **id = next;
            }
        }
    }

    let profile = profile::of(terms.task);
    if contract.kind == TaskKind::Unknown {
        contract.kind = profile.kind;
    }
    contract.low_risk &= !profile.is_risky;
    for constraint in WHEN_FIXING_TESTS.map(String::from) {
        if profile.fixes_tests && !contract.constraints.contains(&constraint) {
            contract.constraints.push(constraint);
        }
    }
    if faults.is_empty() { Ok(contract) } else { Err(faults) }
}

fn read(draft: Draft<'_>, terms: &Terms<'_>, faults: &mut Faults) -> Contract {
    let objective = draft.text("objective");
    if objective.is_empty() || objective.chars().count() > MAX_OBJECTIVE {
        faults.push(format!(
            "State the `objective` in one sentence of at most {MAX_OBJECTIVE} characters."
        ));
    }
    let (criteria, open_questions) = (draft.items("criteria"), draft.list("open_questions"));
    if criteria.len() > MAX_CRITERIA {
        faults.push(format!("There are {} criteria. Keep at most {MAX_CRITERIA}.", criteria.len()));
    }
    if open_questions.len() > MAX_OPEN_QUESTIONS {
        faults.push(format!(
            "There are {} open questions. Keep the {MAX_OPEN_QUESTIONS} that matter most, and turn the rest into assumptions.",
            open_questions.len()
        ));
    }
    for list in ["criteria", "stories", "requirements"] {
        for (item, number) in draft.items(list).into_iter().zip(1..) {
            if item.wording().is_empty() {
                faults.push(format!(
                    "Item {number} of `{list}` has no `text`. Write it, or remove the item."
                ));
            }
        }
    }
    let story = |(item, place): (Draft<'_>, u8)| Story {
        id: id(item),
        priority: item
            .text("priority")
            .trim_start_matches(['P', 'p'])
            .parse()
            .unwrap_or(place)
            .max(1),
        text: item.wording(),
        acceptance: item.list("acceptance"),
    };
    let places = (1..=u8::MAX).chain(std::iter::repeat(u8::MAX));
    let criteria = criteria.into_iter().take(MAX_CRITERIA);
    Contract {
        objective,
        kind: draft.text("kind").parse().unwrap_or_default(),
        low_risk: draft.flag("low_risk"),
        criteria: criteria.map(|item| criterion(item, terms, faults)).collect(),
        constraints: draft.list("constraints"),
        non_goals: draft.list("non_goals"),
        strategy: draft.text("strategy"),
        stories: draft.items("stories").into_iter().zip(places).map(story).collect(),
        requirements: (draft.items("requirements").into_iter())
            .map(|item| Requirement { id: id(item), text: item.wording() })
            .collect(),
        edge_cases: draft.list("edge_cases"),
        assumptions: draft.list("assumptions"),
        entities: draft.list("entities"),
        open_questions,
    }
}

fn id(item: Draft<'_>) -> String {
    short(&item.text("id"), 40).to_uppercase()
}

fn criterion(item: Draft<'_>, terms: &Terms<'_>, faults: &mut Faults) -> Criterion {
    let text = item.wording();
    let mut fault = |why: String| faults.push(format!("Criterion \"{}\": {why}", short(&text, 50)));
    let command = command::read(item, "command");
    let drafted = item.get("target");
    let target = match drafted.optional("value").or_else(|| item.optional("target")) {
        Some(value) => {
            target(&value, drafted.optional("direction").as_deref()).map_err(&mut fault).ok()
        }
        None => None,
    };
    let mut project = None;
    match &command {
        Some(command) => {
            let objects = if target.is_some() { command::metric_objection } else { objection };
            objects(command).map(&mut fault);
            project =
                draft::project(item.optional("project"), terms.projects).map_err(&mut fault).ok();
        }
        None if target.is_some() => {
            fault("a `target` needs a `command` that prints the number.".into())
        }
        None => {}
    }
    Criterion { id: id(item), text, command, project: project.flatten(), target }
}

/// Reads `200`, `87%` or `<= 1,500 ms`.
fn target(text: &str, direction: Option<&str>) -> Result<MetricTarget, String> {
    let figure = text.trim_start_matches(['<', '>', '=', '≤', '≥', ' ']);
    let is_unit = |it: char| it.is_alphabetic() || matches!(it, '%' | '％' | '/' | ' ');
    let digits = figure.trim_end_matches(is_unit);
    let is_figure = digits.chars().all(|it| it.is_numeric() || "+-−.,eE".contains(it));
    let value = iteration::only_number(digits).filter(|_| is_figure).ok_or_else(|| {
        format!("the target `{}` is not a number. Write one such as 200 or 87.5.", short(text, 40))
    })?;
    let signed = match text.chars().next() {
        Some('<' | '≤') => Some(Direction::Down),
        Some('>' | '≥') => Some(Direction::Up),
        _ => None,
    };
    let direction = match direction.map(str::to_lowercase).as_deref() {
        Some("up" | "higher" | "increase" | "maximize" | "maximise") => Some(Direction::Up),
        Some("down" | "lower" | "decrease" | "minimize" | "minimise") => Some(Direction::Down),
        Some(_) => None,
        None => signed,
    };
    match (direction, signed) {
        (Some(said), Some(signed)) if said != signed => Err(format!(
            "the target `{text}` goes against the direction `{said}`. Change one of them."
        )),
        (Some(direction), _) => Ok(MetricTarget { direction, value }),
        (None, _) => {
            Err("set `direction` to `up` if higher is better, or `down` if lower is.".into())
        }
    }
}

/// The launch's commands run in the first project, and replace a drafted criterion with the same command.
fn add_terms(criteria: &mut Vec<Criterion>, terms: &Terms<'_>, faults: &mut Faults) {
    let [metric, goal, direction, guard] =
        [terms.metric, terms.target, terms.direction, terms.guard]
            .map(|term| term.map(str::trim).filter(|it| !it.is_empty()));
    let mut add = |command: &str, text: String, target: Option<MetricTarget>| {
        let project = terms.projects.first().filter(|_| terms.projects.len() > 1);
        let (command, project) = (Some(command.to_owned()), project.map(|it| (*it).to_owned()));
        let same = criteria.iter().position(|it| it.command == command && it.project == project);
        if target.is_none() && same.is_some() {
            return;
        }
        let id = same.map(|place| criteria.remove(place).id).unwrap_or_default();
        // Iteration follows the first target.
        let first = criteria.iter().position(|it| it.target.is_some() && target.is_some());
        criteria.insert(
            first.unwrap_or(criteria.len()),
            Criterion { id, text, command, project, target },
        );
    };
    match (metric, goal) {
        (Some(metric), Some(goal)) => {
            faults
                .extend(command::metric_objection(metric).map(|why| format!("The metric: {why}")));
            match target(goal, direction) {
                Ok(target) => add(metric, format!("The metric is {}", bound(target)), Some(target)),
                Err(why) => faults.push(format!("The metric: {why}")),
            }
        }
        (Some(_), None) => {
            faults.push("The metric has no target. Give `target` the number to reach.".into())
        }
        (None, Some(_)) => {
            faults.push(
                "The target has no metric. Give `metric` a command that prints the number.".into(),
            );
        }
        (None, None) => {}
    }
    if let Some(guard) = guard {
        faults.extend(objection(guard).map(|why| format!("The guard: {why}")));
        add(guard, "The guard command passes".into(), None);
    }
}
