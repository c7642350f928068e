//! Home folders of every stored format, made by `stored/make`.

use flowsmith_testkit::real::{Rig, isolated};

use crate::*;

fn finish_the_runs(rig: &Rig, format: u32) -> World {
    let mut world = World::in_rig(BINARY, rig);
    world.env.insert("FLOWSMITH_HOME".into(), rig.small_disk.join("stored").into());
    world.env.insert(
        "ARCHIVE".into(),
        format!("{}/tests/it/stored/{format}.tar.gz", env!("CARGO_MANIFEST_DIR")).into(),
    );
    world.sh("tar --no-same-owner -xzf \"$ARCHIVE\" -C /dev/shm");

    world.run("flowsmith wait r4").exits(3).says("work verified").says("approve g4");
    for (gate, run) in [("g2", "r2"), ("g4", "r4")] {
        world
            .run(&format!("flowsmith approve {gate}; flowsmith wait {run}"))
            .exits(0)
            .says("verified and merged");
    }
    for run in ["r1", "r3"] {
        world
            .run(&format!("flowsmith undo {run}; flowsmith logs {run}"))
            .exits(0)
            .says("FAIL users.sh");
        assert_eq!(world.in_worktree(run, "sh users.sh 3"), "grace");
    }
    assert_eq!(world.run("flowsmith chat -s s4 again --json").exits(0).json()["turn"], 2);
    world
}

/// One after another: their homes have one path, so each daemon would sweep up the other's processes.
#[test]
fn a_home_of_each_format_opens_and_its_work_goes_on() {
    isolated(|rig| {
        finish_the_runs(&rig, 1).sh("flowsmith daemon stop; rm -r \"$FLOWSMITH_HOME\"");
        let world = finish_the_runs(&rig, 2);
        world.sh("flowsmith workspace undo kept; flowsmith workspace restore shelved");
        assert_eq!(world.sh("cat \"$FLOWSMITH_HOME\"/worktrees/*/*/note.txt"), "kept\nshelved");
        assert_eq!(world.run("flowsmith sessions hello --json").json()[0]["chat"]["id"], "s4");
    });
}
