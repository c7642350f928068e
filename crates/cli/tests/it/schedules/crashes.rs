//! A due time gets one run, wherever the daemon dies.

use flowsmith_testkit::world::is_alive;

use super::*;

/// The daemon has died at `point`, in the start for 03:00.
fn crashed_at(point: &str) -> World {
    let world = world_at("2027-01-01T02:30");
    world.workflow("isolation: none\nsteps: [{id: a, action: value.set, with: {value: 1}}]");
    world.sh(&format!(
        "FLOWSMITH_CRASH_AT={point} flowsmith schedule create -w flow --cron '0 * * * *'"
    ));
    let pid = world.daemon().unwrap();
    set_clock(&world, "2027-01-01T03:00");
    until("the daemon has died", || !is_alive(pid));
    world
}

fn runs(world: &World) -> usize {
    world.run("flowsmith status --json").json()["runs"].as_array().unwrap().len()
}

#[test]
fn a_crash_before_in_or_after_a_start_leaves_one_run() {
    for point in ["schedule.requested", "start.recorded", "schedule.recorded"] {
        let world = crashed_at(point);
        until_last_is(&world, "01 03:00 r1 done");
        go_to(&world, "2027-01-01T04:00", "01 04:00 r2 done");
        assert_eq!((story(&world).len(), runs(&world)), (2, 2), "{point}");
    }
}

#[test]
fn a_run_that_began_just_before_a_long_stoppage_is_not_taken_for_missed() {
    let world = crashed_at("start.recorded");
    set_clock(&world, "2027-01-01T05:10");
    until("05:00 is decided", || story(&world).len() == 3);
    let story = story(&world);
    assert!(story[0].starts_with("01 03:00 r1") && story[1] == "01 04:00 missed late", "{story:?}");
}

#[test]
fn a_run_by_hand_that_is_sent_again_after_a_crash_starts_once() {
    let world = world_at("2027-01-01T00:00");
    world.sh("FLOWSMITH_CRASH_AT=start.recorded flowsmith schedule create -w flow --cron @daily");
    world.workflow(ASKS);
    world.run("flowsmith schedule run a1").exits(3);
    assert_eq!((story(&world), runs(&world)), (vec!["now r1 waiting".into()], 1));
}
