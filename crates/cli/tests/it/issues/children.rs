//! `run.start`, in a workflow of the user's.

use super::*;

const STARTS: &str =
    "{ action: run.start, with: { workflow: default, task: '{{ item }}' }, id: child }";

fn parent(top: &str) -> World {
    let world = checked_world();
    world.workflow(&format!(
        "isolation: none\n{top}\nsteps: [{{ id: each, for_each: [one, two], steps: [{STARTS}] }}]"
    ));
    world
}

#[test]
fn a_childs_gate_shows_in_its_parent_and_an_abort_reaches_it() {
    let world = parent("");
    let run = world.run("flowsmith run -w flow --json").exits(3).json();
    assert_eq!(
        (&run["gates"][0]["run"], &run["activity"]),
        (&json!("r2"), &json!("r2 (one): review"))
    );
    assert_eq!(world.sh("flowsmith status").matches("Gate g1").count(), 1);
    world.sh("flowsmith abort r1");
    flowsmith_testkit::world::until("it stops", || world.status("r2")["status"] == "aborted");
    world.run("flowsmith resume r1; flowsmith wait r1").exits(3).says("flowsmith diff r2");
    assert_eq!(world.prompts().len(), 1);
}

#[test]
fn a_child_gets_no_more_than_its_parent() {
    let world = parent("budget: { turns: 1 }");
    world.run("flowsmith run -w flow").exits(3);
    world.run("flowsmith approve g1; flowsmith wait r1").exits(1).says("the budget is spent");
    assert_eq!(world.sh("git log -1 --format=%s"), "one");

    let world = parent("");
    world.agent(json!([{"do": [{"say": "Done."}]}]));
    world.run("flowsmith run -w flow --tier read-only").exits(1).says("the run is read-only");
    world.workflow(&format!("needs: [shell]\nsteps: [{}]", STARTS.replace("item", "task")));
    world.run("flowsmith run -w flow").exits(2).says("run.start cannot be held");
    world.workflow(
        "isolation: none\nsteps: [{ id: me, action: run.start, with: { workflow: flow } }]",
    );
    world.run("flowsmith run -w flow").exits(1).says("would wait for itself");
}

#[test]
fn a_child_needs_the_sandbox_that_its_parent_requires() {
    let world = world();
    world.write("../wide.yaml", "steps: [{ id: a, agent: { prompt: Go, tier: full-access } }]");
    world.workflow(
        "isolation: none\nsandbox: required\n\
        steps: [{ id: child, action: run.start, with: { workflow: ../wide.yaml } }]",
    );
    world.run("flowsmith run -w flow").exits(1).says("that one would have none");
    assert!(world.prompts().is_empty());
}
