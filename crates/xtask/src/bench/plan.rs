//! What the laws cost for each task of a plan, and whether that grows with the plan.

use std::time::Instant;

use anyhow::{Result, ensure};
use flowsmith_testkit::{real::Rig, world::World};
use serde_json::{Value, json};

use super::{binary, report};

pub fn plan(_: &Rig) -> Result<()> {
    for (what, flags) in [("one at a time", "--no-multi"), ("two at a time", "--parallel 2")] {
        let (few, many) = (per_task(10, flags)?, per_task(100, flags)?);
        let what = format!("A test-first task in a plan of 100, {what}");
        report(&what, many, ("in a plan of 10", few), "ms");
    }
    Ok(())
}

/// From the start of `flow` to its last gate, with an agent that answers at once.
fn per_task(count: usize, flags: &str) -> Result<f64> {
    let task = |n: usize| {
        json!({
            "id": format!("T{n}"), "title": format!("Add note {n}"), "change": format!("Write the word yes into note {n}"),
            "files": [format!("notes/{n}.dat")], "tests": [format!("tests/{n}.sh")], "check": format!("sh tests/{n}.sh"),
        })
    };
    let turn = |when: String, path: String, text: String| json!({"when": when, "do": [{"write": {"path": path, "text": text}}, {"json": {"summary": "Done."}}]});
    let turns = |n: usize| {
        let test = format!("[ -f notes/{n}.dat ]\n");
        [
            turn(format!("Write the tests of task T{n},"), format!("tests/{n}.sh"), test),
            turn(format!("Implement task T{n},"), format!("notes/{n}.dat"), "yes\n".into()),
        ]
    };
    let plan = json!({"summary": "Adds notes.", "tasks": (1..=count).map(task).collect::<Value>()});
    let planner = json!({"when": "Write the plan for", "do": [{"json": plan}]});
    let world = World::new(binary());
    world.agent([planner].into_iter().chain((1..=count).flat_map(turns)).collect());
    world.sh("flowsmith daemon start");

    let start = Instant::now();
    let run = "flowsmith run 'Add the notes' -w flow --tdd --no-prompt --no-strict-plan --json";
    let mut view: Value = serde_json::from_str(&world.sh(&format!("{run} {flags} || true")))?;
    // So many turns can spend the workflow's budget.
    while view["gates"][0]["title"].as_str().is_some_and(|it| it.starts_with("The budget")) {
        let gate = view["gates"][0]["id"].as_str().unwrap_or_default();
        let go_on = format!("flowsmith approve {gate} >&2; flowsmith wait r1 --json || true");
        view = serde_json::from_str(&world.sh(&go_on))?;
    }
    ensure!(view["record"]["result"]["status"] == "done", "it stopped at {}", view["gates"]);
    Ok(start.elapsed().as_secs_f64() * 1000.0 / count as f64)
}
