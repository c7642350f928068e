//! One task for several agents.

use super::*;

/// `other` passes the check, and `scripted` does not.
pub(super) fn racing() -> World {
    let world = checked_world();
    world.agent(doing("echo wrong > a.txt"));
    world.second_agent("other", json!([{"do": [{"shell": "echo new > a.txt"}, {"cost": 0.25}]}]));
    world
}

#[test]
fn checks_rank_the_entrants_and_the_picked_one_lands() {
    let world = racing();
    world.run("flowsmith run Paging -w race --agents other").exits(2).says("2 to 8 entrants");
    let said = world.run("flowsmith run Paging -w race --agents scripted,other").exits(3);
    let cells = |line: &str| {
        line.split("  ")
            .filter(|it| !it.is_empty())
            .take(5)
            .collect::<Vec<_>>()
            .join("|")
            .replace("| ", "|")
    };
    assert_eq!(
        said.stdout.lines().take(3).map(cells).collect::<Vec<_>>(),
        [
            "Rank|Entrant|Checks|Size|Cost",
            "1|other|verified|1 file, +1 -1|$0.25",
            "2|scripted|failed|1 file, +1 -1|-"
        ]
    );
    said.says("Run r1: waiting, 1 of 2 entrants verified");
    world.run("flowsmith status").says("r1  waiting  no winner yet");
    let diff = world.sh("flowsmith diff r1 --entrant 2 | tee ../patch; git apply --check ../patch");
    assert!(diff.contains("+wrong") && !diff.contains("+new"), "{diff}");
    world.run("flowsmith diff r1 --entrant nobody").exits(2).says("It has other, scripted.");

    assert_eq!(waits_at(&then(&world, "flowsmith answer g1 other")), "approval review");
    assert_eq!(world.sh("flowsmith diff r1"), world.sh("flowsmith diff r1 --entrant Other"));
    world
        .run("flowsmith approve g2; flowsmith wait r1")
        .exits(0)
        .says("won")
        .says("merged into main");
    assert_eq!(world.sh("cat a.txt; git status --porcelain"), "new");
}
