//! The guard as a command, in requests for permission and in `run` steps.
//!
//! What a step or an agent would run here is harmless: there is no such program as `./psql`.

use crate::*;

const REFUSED: &str = "./psql -c 'drop table users'; touch ran";
const DOUBTED: &str = "./psql -c 'drop index names'; touch ran";

fn with_step(world: &World, command: &str, more: &str) {
    let step = format!("{{id: wipe, run: {}, {more}}}", json!(command));
    world.workflow(&format!(
        "isolation: none\nargs: {{sql: {{default: select 1}}}}\nsteps: [{step}]"
    ));
}

fn has_run(world: &World) -> bool {
    world.sh("ls").contains("ran")
}

#[test]
fn the_command_prints_a_verdict_and_needs_no_home() {
    let world = world();
    world.run("flowsmith guard 'git status'").exits(0).says("allow: Nothing destructive");
    world
        .run("flowsmith guard '-x; git stash clear'")
        .exits(1)
        .says("ask: This would delete every stash.");
    world.run("printf 'ls\\r\\ngit clean -fd\\r\\n' | flowsmith guard -").exits(1).says("deny: ");
    world.run("flowsmith guard").exits(2);
    let verdict =
        world.run("env -u HOME FLOWSMITH_HOME=none flowsmith guard 'git push origin +main' --json");
    let reason = "This would overwrite the history of main on the remote.";
    assert_eq!(verdict.exits(1).json(), json!({"decision": "deny", "reason": reason}));
    world.run("test -e none").exits(1);
}

#[test]
fn a_destructive_step_fails_before_it_starts_unless_it_is_unguarded() {
    let world = world();
    with_step(&world, REFUSED, "retry: 2");
    world
        .run("flowsmith run -w flow --dry-run")
        .exits(0)
        .says("The guard will refuse the step \"wipe\"");
    world
        .run("flowsmith run -w flow")
        .exits(1)
        .says("drop the table users")
        .says("needs: [unguarded]");
    assert!(!has_run(&world));
    with_step(&world, REFUSED, "needs: [unguarded]");
    assert!(!world.sh("flowsmith run -w flow --dry-run").contains("guard will"));
    world.sh("flowsmith run -w flow");
    assert!(has_run(&world));
}

#[test]
fn a_step_is_judged_with_its_values_which_stay_data() {
    let world = world();
    with_step(&world, "./psql -c {{ args.sql }}; touch ran", "");
    world.run("flowsmith run -w flow --sql 'truncate users'").exits(1).says("every row of users");
    assert!(!has_run(&world));
    with_step(&world, "echo {{ args.sql }}; touch ran", "");
    world.sh("flowsmith run -w flow --sql 'a; ./psql -c \"truncate users\"'");
    assert!(has_run(&world));
}

#[test]
fn a_doubtful_step_waits_for_a_person_even_across_a_restart() {
    let world = world();
    with_step(&world, DOUBTED, "");
    let gate = &world.run("flowsmith run -w flow --json").exits(3).json()["gates"][0];
    assert_eq!(gate["kind"], "permission");
    assert_eq!(gate["detail"], format!("This would drop the index names.\n\n{DOUBTED}"));
    world.run("flowsmith answer g1 skip; flowsmith wait r1");
    assert!(!has_run(&world));
    world.run("flowsmith run -w flow").exits(3);
    world.sh("flowsmith daemon stop; flowsmith answer g2 allow; flowsmith wait r2");
    assert!(has_run(&world));
}

#[test]
fn full_access_approves_neither_a_refused_nor_a_doubted_request() {
    let world = world();
    world.workflow("isolation: none\nsteps: [{id: work, agent: {prompt: Go., tier: full-access}}]");
    let asks = |command: &str| {
        let ask = json!({"title": command, "then": [{"shell": "touch ran"}], "else": [{"shell": "true"}]});
        world.agent(json!([{"do": [{"ask": ask}, {"say": "Done."}]}]));
    };
    asks(REFUSED);
    world.sh("flowsmith run -w flow --tier full-access");
    assert!(!has_run(&world));
    world
        .run("flowsmith logs r1 --json")
        .says("guard refused this command. This would drop the table users");

    asks(DOUBTED);
    let gate =
        &world.run("flowsmith run -w flow --tier full-access --json").exits(3).json()["gates"][0];
    assert!(text(&gate["detail"]).starts_with("This would drop the index names."), "{gate}");
    assert!(!gate["choices"].to_string().contains("always") && !has_run(&world), "{gate}");
    world.sh("flowsmith approve g1; flowsmith wait r2");
    assert!(has_run(&world));
}
