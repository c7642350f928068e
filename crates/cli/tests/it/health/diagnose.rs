//! `diagnose` tries every part, can fail, and leaves nothing.

use super::*;

/// The steps that did not pass, with their status.
fn diagnose(world: &World, code: i32) -> String {
    world.sh("mkdir ../tmp");
    let before = snapshot(world);
    let view = world.run("TMPDIR=\"$ROOT/tmp\" flowsmith diagnose --json").exits(code).json();
    assert_eq!((snapshot(world), world.processes()), (before, Vec::new()));
    let others = view["steps"].as_array().unwrap().iter().filter(|step| step["status"] != "ok");
    Vec::from_iter(others.map(|step| format!("{} {}", text(&step["id"]), text(&step["status"]))))
        .join(", ")
}

#[test]
fn every_step_passes_whatever_the_users_own_home_holds() {
    let world = world().with_model();
    world.settings("not: [valid");
    assert_eq!(diagnose(&world, 0), "");
}

#[test]
fn a_step_fails_and_only_what_needs_it_is_skipped() {
    let world = world();
    world.sh("rm ../bin/git");
    let expected =
        "git failed, sandbox skipped, run skipped, search skipped, model skipped, init skipped";
    assert_eq!(diagnose(&world, 1), expected);
}
