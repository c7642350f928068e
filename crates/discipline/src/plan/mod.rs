//! A plan as data: reads an agent's draft, and gives a plan that the engine can run or all that is wrong with it.

mod graph;
mod paths;
mod score;
mod task;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::{HashMap, HashSet};

use flowsmith_protocol::{Contract, PlanTask, PlanTaskKind, PlanTaskStatus, RunRecord, TaskPlan};
pub(crate) use graph::Graph;
use serde_json::{Value, json};

use crate::{
    Faults,
    draft::{Draft, array, id_key, object, string, strings, typed},
    markdown::short,
};

const MAX_KB: usize = 1000;
const MAX_TASKS: usize = 200;

pub fn schema() -> Value {
    let id = json!(["string", "integer"]);
    let task = object(
        &["title", "change", "check"],
        [
            ("id", typed(id.clone(), "Such as T1")),
            ("title", string("A few words")),
            ("phase", typed(id.clone(), "The name of its phase")),
            ("kind", string(&format!("One of: {}", PlanTaskKind::WORDS.join(", ")))),
            ("project", string("Needed if there are several projects")),
            ("role", string("The kind of agent that suits it")),
            ("files", strings("Exact paths that it makes or changes, relative to the project")),
            ("tests", strings("Exact paths of the files whose tests it adds or changes")),
            (
                "loosens",
                strings("Only if it must: existing tests that it deletes or makes less strict"),
            ),
            ("place", string("A line range or a signature")),
            ("change", string("Exactly what to write, complete in itself")),
            ("check", string("A command that fails before the change and exits with 0 after it")),
            ("expect", string("What the check prints when it passes")),
            ("impact", string("What else the change affects")),
            ("rollback", string("How to undo it")),
            (
                "depends_on",
                array(
                    json!({"type": id}),
                    "Ids of tasks that must end first. Tasks that share a file need an order",
                ),
            ),
            ("covers", strings("Ids of the requirements, stories and criteria that it serves")),
            ("exempt", string("Only if no test can fail before the change: why")),
        ],
    );
    object(
        &["tasks"],
        [
            ("summary", string("The approach, in a few sentences")),
            ("tasks", array(task, "Those with no order between them run in parallel")),
            ("risks", strings("What may go wrong, worst first")),
            (
                "violations",
                strings("Each rule of the project's constitution that it breaks, with the reason"),
            ),
        ],
    )
}

/// The tasks of `record.plan` that are done stay as they are, whatever the draft says; all others become pending.
pub fn check(
    draft: &Value,
    record: &RunRecord,
    projects: &[&str],
    test_first: bool,
) -> Result<TaskPlan, Faults> {
    let draft = Draft::open(draft, "plan", MAX_KB)?;
    let earlier = record.plan.iter().flat_map(|plan| &plan.tasks);
    let mut tasks: Vec<PlanTask> = earlier.filter(|it| is_done(it)).cloned().collect();
    let done = tasks.len();
    let mut notes = Vec::new();
    let mut items = draft.items("tasks");
    items.retain(|item| {
        let id = item.text("id");
        let kept = tasks.iter().find(|it| match id.as_str() {
            "" => it.title == item.text("title") && it.change == item.text("change"),
            id => it.id.eq_ignore_ascii_case(id),
        });
        if let Some(kept) = kept.filter(|kept| kept.title != item.text("title")) {
            notes.push(format!(
                "{} is done, and stays as it was. New work needs a new id.",
                kept.id
            ));
        }
        kept.is_none()
    });
    match done + items.len() {
        0 => return Err(vec!["The plan has no `tasks`. Give at least one.".into()]),
        count if count > MAX_TASKS => {
            return Err(vec![format!(
                "The plan has {count} tasks. Join some, to have at most {MAX_TASKS}."
            )]);
        }
        _ => {}
    }

    let mut faults = Faults::new();
    let named =
        items.iter().map(|item| item.text("id")).chain(tasks.iter().map(|it| it.id.clone()));
    let taken: HashSet<String> = named.map(|id| id_key(&id)).collect();
    let mut free =
        (1..).map(|number| format!("T{number}")).filter(|id| !taken.contains(&id_key(id)));
    for item in items {
        let id = item.optional("id").or_else(|| free.next()).unwrap_or_default();
        if tasks.iter().any(|it| it.id.eq_ignore_ascii_case(&id)) {
            faults.push(format!("Two tasks have the id `{}`. Give each its own.", short(&id, 40)));
        }
        tasks.push(task::read(item, id, projects, test_first, &mut faults));
    }
    link(&mut tasks, done, &mut faults);
    cover(&mut tasks, done, record.contract.as_ref(), &mut faults);
    let graph = Graph::of(&tasks);
    let order = graph.order(&tasks).map_err(|fault| faults.push(fault)).unwrap_or_default();
    faults.extend(paths::collisions(&tasks, &graph));
    if !faults.is_empty() {
        return Err(faults);
    }

    let mut plan = TaskPlan {
        summary: draft.text("summary"),
        tasks: order.into_iter().map(|place| tasks[place].clone()).collect(),
        risks: draft.list("risks"),
        violations: draft.list("violations"),
        ..TaskPlan::default()
    };
    // An amendment need not repeat what still holds.
    if let Some(earlier) = &record.plan {
        for (name, now, before) in [
            ("risks", &mut plan.risks, &earlier.risks),
            ("violations", &mut plan.violations, &earlier.violations),
        ] {
            if draft.get(name).0.is_null() {
                now.clone_from(before);
            }
        }
        if plan.summary.is_empty() {
            plan.summary.clone_from(&earlier.summary);
        }
    }
    (plan.score, plan.weaknesses) = score::of(&plan, record.contract.as_ref());
    plan.weaknesses.extend(notes);
    Ok(plan)
}

/// The files and tests of the unfinished tasks of its project that may run beside this one.
pub fn closed_to(plan: &TaskPlan, task: &str) -> Vec<String> {
    let Some(own) = plan.tasks.iter().position(|it| it.id == task) else { return Vec::new() };
    let graph = Graph::of(&plan.tasks);
    let beside = plan.tasks.iter().enumerate().filter(|(other, it)| {
        it.project == plan.tasks[own].project && graph.are_parallel(own, *other)
    });
    let mut paths: Vec<String> = beside.flat_map(|(_, it)| paths::of(it)).cloned().collect();
    paths.sort();
    paths.dedup();
    paths
}

pub(crate) fn is_done(task: &PlanTask) -> bool {
    task.status == PlanTaskStatus::Done
}

/// Spells each dependency as its task does.
fn link(tasks: &mut [PlanTask], done: usize, faults: &mut Faults) {
    let loose = tasks.iter().map(|it| (id_key(&it.id), it.id.clone()));
    let ids: HashMap<String, String> =
        loose.chain(tasks.iter().map(|it| (it.id.to_lowercase(), it.id.clone()))).collect();
    for task in &mut tasks[done..] {
        for name in std::mem::take(&mut task.depends_on) {
            match ids.get(&name.to_lowercase()).or_else(|| ids.get(&id_key(&name))) {
                Some(id) if task.depends_on.contains(id) => {}
                Some(id) => task.depends_on.push(id.clone()),
                None => faults.push(format!(
                    "Task {}: it depends on `{}`, which is no task's id. Correct or remove that.",
                    task.id,
                    short(&name, 40)
                )),
            }
        }
    }
}

/// With a spec, every requirement has a task and every task a purpose.
fn cover(tasks: &mut [PlanTask], done: usize, contract: Option<&Contract>, faults: &mut Faults) {
    let Some(contract) = contract else { return };
    let has_spec = !contract.requirements.is_empty() || !contract.stories.is_empty();
    let ids = (contract.requirements.iter().map(|it| &it.id))
        .chain(contract.stories.iter().map(|it| &it.id))
        .chain(contract.criteria.iter().map(|it| &it.id));
    let all = short(&ids.clone().cloned().collect::<Vec<_>>().join(", "), 200);
    let ids: HashMap<String, &String> = ids.map(|id| (id_key(id), id)).collect();
    for task in &mut tasks[done..] {
        if has_spec && task.covers.is_empty() {
            faults.push(format!(
                "Task {}: it serves nothing. Remove it, or list in `covers` some of: {all}.",
                task.id
            ));
        }
        for name in std::mem::take(&mut task.covers) {
            match ids.get(&id_key(&name)) {
                Some(id) => task.covers.push((*id).clone()),
                None if has_spec => faults.push(format!(
                    "Task {}: it covers `{}`, which the contract does not have. Use some of: {all}.",
                    task.id,
                    short(&name, 40)
                )),
                None => {}
            }
        }
    }
    let covered: HashSet<&String> = tasks.iter().flat_map(|it| &it.covers).collect();
    for missed in contract.requirements.iter().filter(|it| !covered.contains(&it.id)) {
        faults.push(format!(
            "No task covers {} \"{}\". Add one, or list it in a task's `covers`.",
            missed.id,
            short(&missed.text, 60)
        ));
    }
}
