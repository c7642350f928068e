//! Scores a valid plan out of 10, from what it holds: precision 3, completeness 2.5, verifiability 2, dependencies 1.5
//! and impact 1. Each point that is lost has a weakness that says how to win it.

use std::collections::{HashMap, HashSet};

use flowsmith_protocol::{Contract, PlanTask, TaskPlan};

use super::{Graph, is_done, paths};
use crate::{likeness::length, markdown::short};

type Test = fn(&PlanTask) -> bool;

/// The points, and what earns a task its share of them.
const OF_TASKS: [(f64, Test, &str); 7] = [
    (0.8, |it| it.files.len() <= 5, "Precision: split the tasks that change over 5 files"),
    (
        1.1,
        |it| !it.place.is_empty() || it.files.is_empty(),
        "Precision: give a line range or a signature in `place`",
    ),
    (1.1, |it| length(&it.change) >= 30, "Precision: describe the `change` in full"),
    (1.2, |it| !it.expect.is_empty(), "Verifiability: say in `expect` what the check prints"),
    (0.8, is_tested, "Verifiability: name the `tests` of the code that changes"),
    (0.8, |it| !it.impact.is_empty(), "Impact: say in `impact` what else is affected"),
    (0.2, |it| !it.rollback.is_empty(), "Impact: say in `rollback` how to undo it"),
];

fn is_tested(task: &PlanTask) -> bool {
    !task.tests.is_empty()
        || task.exempt.is_some()
        || !task.files.iter().any(|it| paths::is_production(it))
}

pub(super) fn of(plan: &TaskPlan, contract: Option<&Contract>) -> (f64, Vec<String>) {
    let mut losses: Vec<(f64, String)> = Vec::new();
    let mut lose = |points: f64, ids: Vec<&str>, of: usize, advice: &str| {
        if !ids.is_empty() {
            let share = ids.len() as f64 / of as f64;
            losses.push((points * share, format!("{advice} ({}).", short(&ids.join(", "), 100))));
        }
    };
    // What is done can no longer be made better.
    let open: Vec<&PlanTask> = plan.tasks.iter().filter(|it| !is_done(it)).collect();
    for (points, test, advice) in OF_TASKS {
        let ids = open.iter().filter(|it| !test(it)).map(|it| it.id.as_str());
        lose(points, ids.collect(), open.len(), advice);
    }
    let advice =
        "Dependencies: these mention a task, or its file, that may run beside them; order them";
    lose(1.5, unordered(&plan.tasks), open.len(), advice);
    if let Some(contract) = contract {
        let covered: HashSet<&String> = plan.tasks.iter().flat_map(|it| &it.covers).collect();
        let is_checked = |command| plan.tasks.iter().any(|it| Some(&it.check) == command);
        let criteria = contract.criteria.iter().filter(|it| !is_checked(it.command.as_ref()));
        let ids = criteria.map(|it| &it.id).chain(contract.stories.iter().map(|it| &it.id));
        let missed = ids.filter(|id| !covered.contains(id)).map(String::as_str).collect();
        let all = contract.criteria.len() + contract.stories.len();
        lose(1.0, missed, all, "Completeness: list in `covers` of some task");
    }
    if plan.summary.is_empty() {
        losses.push((0.75, "Completeness: give the approach in `summary`.".into()));
    }
    if plan.risks.is_empty() {
        losses.push((0.75, "Completeness: name the `risks`.".into()));
    }
    losses.sort_by(|a, b| b.0.total_cmp(&a.0));
    let score = 10.0 - losses.iter().map(|it| it.0).sum::<f64>();
    ((score * 10.0).round() / 10.0, losses.into_iter().map(|it| it.1).collect())
}

/// The tasks whose change or check names what a parallel task makes.
fn unordered(tasks: &[PlanTask]) -> Vec<&str> {
    let graph = Graph::of(tasks);
    let mut owners: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, task) in tasks.iter().enumerate() {
        // An id such as `1` or `api` is also an ordinary word.
        let is_telling =
            |id: &&String| id.starts_with(char::is_alphabetic) && id.ends_with(char::is_numeric);
        for name in paths::of(task).chain([&task.id].into_iter().filter(is_telling)) {
            owners.entry(name).or_default().push(place);
        }
    }
    let mentions = |&(place, task): &(usize, &PlanTask)| {
        let is_gap = |it: char| !it.is_ascii_alphanumeric() && !"/._-".contains(it);
        let words = task.change.split(is_gap).chain(task.check.split(is_gap));
        let mut others = words.filter_map(|word| owners.get(word.trim_end_matches('.'))).flatten();
        others
            .any(|&other| tasks[other].project == task.project && graph.are_parallel(place, other))
    };
    tasks.iter().enumerate().filter(mentions).map(|(_, task)| task.id.as_str()).collect()
}
