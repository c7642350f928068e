//! A disk that really fills: a small tmpfs, in a mount namespace of the test's own.

use flowsmith_testkit::{real::isolated, world::until};
use serde_json::json;

use crate::*;

const FILL: &str = "cat /dev/zero > \"$FLOWSMITH_HOME/filler\" || true";
const FREE: &str = "rm \"$FLOWSMITH_HOME/filler\"";

#[test]
fn a_full_disk_is_named_and_the_run_goes_on_once_there_is_room() {
    isolated(|rig| {
        let mut world = checked_world();
        world.sh(&format!("cp \"$FLOWSMITH_HOME/config.yaml\" '{}'", rig.small_disk.display()));
        world.home = rig.small_disk.clone();
        world.env.insert("FLOWSMITH_HOME".into(), rig.small_disk.into());

        world.run(&format!("{FILL}; flowsmith run task")).exits(1).says("o space left");
        world.sh(&format!("{FREE}; flowsmith daemon start; {FILL}"));
        world.run("flowsmith run task").exits(1).says("o space left").says("Free some space");
        assert_eq!(
            world.sh(&format!("{FREE}; git branch; git worktree list | wc -l")),
            "* main\n1"
        );

        world.agent(json!([{"do": [{"shell": format!("echo new > a.txt; {FILL}")}, {"say": "x".repeat(1 << 16)}]}]));
        let run = world
            .run("flowsmith run task --tier full-access --json")
            .exits(1)
            .says("o space left")
            .json();
        let id = text(&run["id"]);
        world.run(&format!("flowsmith status {id}")).exits(0).says("o space left");
        world.sh(FREE);
        until("the run has gone on", || world.status(id)["status"] == "waiting");

        world.run(&format!("{FILL}; flowsmith approve g1")).exits(1).says("o space left");
        world.kill_daemon();
        world.sh(&format!("{FREE}; flowsmith approve g1; flowsmith wait {id}"));
        assert_eq!((world.sh("cat a.txt"), world.prompts().len()), ("new".into(), 1));
    });
}
