//! Schedules in the real daemon, on a clock that the test sets.

mod crashes;
mod files;
mod service;

use flowsmith_testkit::world::until;

use crate::*;

const NOTE: &str = "isolation: none\nsteps: [{id: note, run: echo ran >> notes}]\n";
const ASKS: &str = "isolation: none\nsteps: [{id: ask, gate: {question: Why?}}]\n";

/// The person's workflow `flow` adds a line to `notes`.
fn world_at(time: &str) -> World {
    let mut world = world();
    world.env.insert("FLOWSMITH_CLOCK".into(), world.root.join("clock").into());
    world.env.insert("TZ".into(), "UTC".into());
    set_clock(&world, time);
    world.workflow(NOTE);
    world
}

fn set_clock(world: &World, time: &str) {
    world.write("../clock.new", &format!("{time}Z"));
    std::fs::rename(world.root.join("clock.new"), world.root.join("clock")).unwrap();
}

fn executions(world: &World) -> Vec<Value> {
    let all = world.run("flowsmith schedule executions --json").exits(0).json();
    all.as_array().unwrap().iter().rev().cloned().collect()
}

/// Oldest first: the due time in UTC, and its run or why it has none.
fn story(world: &World) -> Vec<String> {
    let line = |it: &Value| {
        let due = it["due_at"].as_i64().map(|due| jiff::Timestamp::from_millisecond(due).unwrap());
        let due = due.map_or("now".into(), |due| due.strftime("%d %H:%M").to_string());
        let fields = if it["run"].is_null() { ["outcome", "cause"] } else { ["run", "status"] };
        let words: Vec<_> = fields.iter().filter_map(|field| it[field].as_str()).collect();
        let times = if it["times"] == 1 { String::new() } else { format!(" x{}", it["times"]) };
        format!("{due} {}{times}", words.join(" "))
    };
    executions(world).iter().map(line).collect()
}

#[track_caller]
fn until_last_is(world: &World, last: &str) {
    until(last, || story(world).last().is_some_and(|it| it == last));
}

#[track_caller]
fn go_to(world: &World, time: &str, last: &str) {
    set_clock(world, time);
    until_last_is(world, last);
}

fn show(world: &World, id: &str) -> Value {
    world.run(&format!("flowsmith schedule show {id} --json")).exits(0).json()
}

#[test]
fn a_daily_job_runs_once_a_day_across_both_changes_of_the_clocks_a_sleep_and_a_restart() {
    let world = world_at("2027-03-13T12:00");
    world
        .run("TZ=america/new_york flowsmith schedule create -w flow --cron '30 2 * * *'")
        .exits(0)
        .says("Sun 2027-03-14 03:00 EDT")
        .says("Mon 2027-03-15 02:30 EDT")
        .says("`flowsmith daemon install`");
    assert_eq!(show(&world, "a1")["timing"]["time_zone"], "America/New_York");
    go_to(&world, "2027-03-14T07:00", "14 07:00 r1 done");
    go_to(&world, "2027-03-17T07:15", "17 06:30 r2 done");
    world.sh("flowsmith daemon stop");
    go_to(&world, "2027-03-18T07:31", "18 06:30 missed late");

    world.sh("flowsmith schedule disable a1");
    set_clock(&world, "2027-11-07T04:00");
    world.sh("flowsmith schedule create -w flow --cron '30 1 * * *' --time-zone America/New_York");
    go_to(&world, "2027-11-07T05:30", "07 05:30 r3 done");
    world.kill_daemon();
    set_clock(&world, "2027-11-07T06:30");
    world.run("flowsmith schedule list").says("next Mon 2027-11-08 01:30 EST");
    go_to(&world, "2027-11-08T06:30", "08 06:30 r4 done");
    assert_eq!(story(&world)[1], "16 06:30 missed late x2");
    assert_eq!((story(&world).len(), &*world.sh("wc -l < notes")), (6, "4"));
}

#[test]
fn the_real_clock_wakes_the_daemon_and_nothing_scheduled_leaves_no_timer() {
    let world = world();
    world.workflow(NOTE);
    world.sh("flowsmith daemon start");
    let timers = format!("ls -l /proc/{}/fd | grep -c timerfd || true", world.daemon().unwrap());
    world.sh("flowsmith schedule create -w flow --cron @yearly");
    until("the alarm is set", || world.sh(&timers) == "1");
    world.sh("flowsmith schedule create -w flow --interval 1s");
    until("it has run twice", || world.run("cat notes").stdout.lines().count() >= 2);
    world.sh("flowsmith schedule cancel a2; flowsmith schedule disable a1");
    until("no alarm is set", || world.sh(&timers) == "0");
}

#[test]
fn a_day_of_idling_in_ten_worktrees_launches_no_agent() {
    let world = world_at("2027-01-01T00:00");
    let brought = "schedule: {interval: 1m}\nisolation: none\nsteps: [{id: a, agent: Spend.}]";
    world.write(".flowsmith/workflows/spend.yaml", brought);
    world.sh("git add -A; git commit -qm spend; flowsmith schedule list
        for n in $(seq 10); do git worktree add -q ../w$n; (cd ../w$n; flowsmith schedule list); done");
    world.write("../spend.yaml", brought);
    world.sh("flowsmith schedule create -f ../spend.yaml --cron '0 * * * *'; flowsmith schedule disable a2");
    // It shows that the scheduler has seen each time.
    world.sh("flowsmith schedule create -w flow --cron '0 */6 * * *'");
    for (run, (day, hour)) in (1..).zip([(1, 6), (1, 12), (1, 18), (2, 0)]) {
        let last = format!("0{day} {hour:02}:00 r{run} done");
        go_to(&world, &format!("2027-01-0{day}T{hour:02}:00"), &last);
    }
    assert_eq!((world.prompts().len(), story(&world).len()), (0, 4));
    let all = world.run("flowsmith schedule list --json").json();
    let states: Vec<_> = all.as_array().unwrap().iter().map(|it| text(&it["state"])).collect();
    assert_eq!(states, ["held", "disabled", "active"]);
    world.until_no_process_is_left();
}

#[test]
fn a_run_that_waits_is_overlapped_neither_by_its_next_time_nor_by_hand() {
    let world = world_at("2027-01-01T00:00");
    world.workflow(ASKS);
    world.run("flowsmith schedule create -w flow --interval 1h").exits(0);
    until_last_is(&world, "01 00:00 r1 waiting");
    world.kill_daemon();
    go_to(&world, "2027-01-01T01:00", "01 01:00 skipped overlap");
    world.run("flowsmith schedule run a1").exits(1).says("its last run, r1, has not ended");
    world.sh("flowsmith answer g1 Because; flowsmith wait r1");
    world.run("flowsmith schedule run a1").exits(3);
    go_to(&world, "2027-01-01T02:00", "01 02:00 skipped overlap");
    world.run("flowsmith schedule cancel a1").says("r2 goes on");
    world.run("flowsmith schedule show a1").exits(1).says("there is no schedule a1");
}

#[test]
fn a_run_over_the_limit_starts_when_another_ends_and_a_watcher_hears_of_it() {
    let world = world_at("2027-01-01T00:00");
    world.settings("schedules: {max_running: 1}");
    world.write("../slow.yaml", "isolation: none\nsteps: [{id: a, wait: 1h}]");
    world.sh("flowsmith schedule create -f ../slow.yaml --at 2027-01-01T02:59");
    world.sh("flowsmith schedule create -w flow --at 2027-01-01T03:00");
    let mut rpc = world.connect_as_owner();
    assert_eq!(rpc.result("schedule/watch", json!({}))["schedules"][1]["state"], "active");
    let mut until_board = |holds: &dyn Fn(&Value) -> bool| loop {
        let board = rpc.receive()["params"].take();
        if holds(&board) {
            break board;
        }
    };
    set_clock(&world, "2027-01-01T03:00");
    let board = until_board(&|board| board["schedules"][1]["problem"].is_string());
    assert_eq!(board["schedules"][0]["running"], "r1");
    world.sh("flowsmith abort r1");
    let board = until_board(&|board| board["executions"][0]["status"] == "done");
    assert_eq!(board["schedules"][1]["state"], "finished");
    assert!(board["workers"][0]["last_at"].is_u64());
    assert_eq!(story(&world), ["01 02:59 r1 aborted", "01 03:00 r2 done"]);
}

#[test]
fn a_run_stops_at_its_budget_and_a_day_at_its_own() {
    let world = world_at("2027-01-01T00:00");
    world.workflow("isolation: none\nsteps: [{id: a, agent: One.}, {id: b, agent: Two.}]");
    world.sh("flowsmith schedule create -w flow --interval 1h --daily-turns 3");
    let budget = json!({"turns": 30, "minutes": 40.0, "usd": null, "daily_turns": 3});
    assert_eq!(show(&world, "a1")["budget"], budget);
    until_last_is(&world, "01 00:00 r1 done");
    go_to(&world, "2027-01-01T01:00", "01 01:00 r2 waiting");
    world.run("flowsmith status r2").says("budget");
    world.sh("flowsmith abort r2");
    go_to(&world, "2027-01-01T02:00", "01 02:00 skipped budget");
    assert_eq!(world.prompts().len(), 3);
    go_to(&world, "2027-01-02T00:00", "02 00:00 r3 done");
}

#[test]
fn workers_are_listed_with_what_they_have_done() {
    let world = world();
    let worker = |id: &str| {
        let all = world.run("flowsmith daemon workers --json").exits(0).json();
        let it = all.as_array().unwrap().iter().find(|it| it["id"] == id).unwrap().clone();
        json!([it["state"], it["last_at"].is_u64(), it["spends_tokens"]])
    };
    assert_eq!(worker("indexing"), json!(["idle", false, false]));
    assert_eq!(worker("meditation"), json!(["off", false, true]));
    world.sh("flowsmith search old; flowsmith chat hello");
    until("the index rests", || worker("indexing") == json!(["idle", true, false]));
    until("the turn is looked at", || worker("reflection") == json!(["idle", true, false]));
    assert_eq!(worker("warm-agents"), json!(["working", true, false]));
}

#[test]
fn bad_input_and_a_dry_run_make_no_schedule() {
    let world = world_at("2027-01-01T00:00");
    for (flags, words) in [
        ("--cron '0 3 * *'", "expected 5 fields, and found 4"),
        ("--cron '61 3 * * *'", "cron \"61 3 * * *\": 61 is no minute"),
        ("--cron '0 0 30 2 *'", "has no time to come"),
        ("--at 2026-12-31T23:59", "has no time to come"),
        ("--at tomorrow", "as in 2027-03-01T09:00"),
        ("--interval 0s", "the shortest is 1s"),
        ("--interval 1h --time-zone ../../etc/passwd", "there is no time zone"),
        ("--interval 1h --usd NaN", "more than zero"),
        ("--interval 1h --arg colour=red", "colour"),
        ("--interval 1h --cron @daily", "cannot be used with"),
    ] {
        world.run(&format!("flowsmith schedule create -w flow {flags}")).exits(2).says(words);
    }
    world.run("flowsmith schedule create -n nothing --interval 1h").exits(2).says("nothing");
    let dry = world.run("flowsmith schedule create -w flow --interval 90m --dry-run --json").json();
    assert_eq!(dry["times"][1].as_u64(), dry["times"][0].as_u64().map(|it| it + 5_400_000));
    assert_eq!(dry["preview"]["steps"][0]["id"], "note");
    world.workflow("isolation: none\nsteps: [{id: a, run: 'true', needs: {credentials: [KEY]}}]");
    world
        .run("KEY=only-here flowsmith schedule create -w flow --cron @daily --dry-run")
        .says("run `flowsmith credentials set KEY`");
    assert_eq!(world.sh("flowsmith schedule list --json; ls"), "[]\na.txt");
}
