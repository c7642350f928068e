//! Abort, discard, clean-up and undo lose nothing.

use flowsmith_testkit::world::until;
use serde_json::json;

use crate::*;

const CONTENTS: &str = "find . -name .git -prune -o -type f -exec sha256sum {} + | sort; git rev-parse HEAD; git status --porcelain";

#[test]
fn abort_keeps_the_work_on_its_branch_and_resume_goes_on() {
    let world = checked_world();
    world.agent(json!([
        {"once": true, "do": [{"shell": "echo half > b.txt; touch \"$ROOT/begun\""}, "hang"]},
        {"do": [{"write": {"path": "a.txt", "text": "new\n"}}]},
    ]));
    world.sh("flowsmith run task --detach");
    until("the agent has begun", || world.root.join("begun").exists());
    world.run("flowsmith abort r1").exits(0).says("kept on flowsmith/r1-task");
    assert_eq!(world.processes().len(), 2, "{:?}", world.processes());
    assert_eq!(world.sh("git show flowsmith/r1-task:b.txt"), "half");
    assert_eq!(world.run("flowsmith wait r1 --json").exits(1).json()["status"], "aborted");

    world.run("flowsmith resume r1; flowsmith wait r1").exits(3);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(world.sh("cat a.txt b.txt"), "new\nhalf");
}

#[test]
fn a_discard_is_undone_byte_for_byte() {
    let world = checked_world();
    world.sh("echo .env > .gitignore; git add -A; git commit -qm ignore");
    let world = at_the_gate(world);
    world.in_worktree(
        "r1",
        "printf 'x\\r\\n\\377' > untracked.bin; echo KEY=1 > .env; echo more >> a.txt",
    );
    let before = world.in_worktree("r1", CONTENTS);
    world.run("flowsmith discard r1").exits(0).says("flowsmith undo r1");
    assert_eq!(
        world.sh("git branch; git worktree list | wc -l; git gc -q --prune=now"),
        "* main\n1"
    );
    world.run("flowsmith undo r1").exits(0).says("Its work is back on flowsmith/r1");
    assert_eq!(world.in_worktree("r1", CONTENTS), before);
}

#[test]
fn an_undone_merge_can_land_again_after_a_new_review() {
    let world = at_the_gate(checked_world());
    let before = world.sh("git rev-parse main");
    world.sh("flowsmith approve g1; flowsmith wait r1; flowsmith undo r1");
    assert_eq!(world.sh("git rev-parse main; cat a.txt"), format!("{before}\nold"));
    assert_eq!(world.in_worktree("r1", "cat a.txt"), "new");
    world.run("flowsmith rewind r1 land; flowsmith wait r1").exits(3);
    world.sh("flowsmith approve g2; flowsmith wait r1");
    assert_eq!(world.sh("cat a.txt"), "new");
}

#[test]
fn cleaned_worktrees_come_back_whether_dirty_untracked_or_detached() {
    let world = world();
    let states = [
        "echo dirty >> a.txt",
        "echo only > untracked.txt",
        "git checkout -q --detach; echo lone > lone.txt; git add -A; git commit -qm lone",
    ];
    let mut before = Vec::new();
    for (number, script) in (1..).zip(states) {
        world.run("flowsmith run task").exits(3);
        world.sh(&format!("flowsmith abort r{number}"));
        before.push(world.in_worktree(&format!("r{number}"), &format!("{script}; {CONTENTS}")));
    }
    world.run("flowsmith run 'still open'").exits(3);
    world.run("flowsmith clean").exits(0).says("Nothing is old enough");
    world.sh("flowsmith clean --older-than 0s --dry-run");
    assert_eq!(world.sh("git worktree list | wc -l"), "5");

    world.sh("flowsmith clean --older-than 0s; git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_eq!(world.sh("git worktree list | wc -l"), "2");
    for (number, before) in (1..).zip(before) {
        world.sh(&format!("flowsmith undo r{number}"));
        assert_eq!(world.in_worktree(&format!("r{number}"), CONTENTS), before);
    }
}

#[test]
fn commits_outlive_an_idle_turn_and_a_clean_up_that_spares_other_worktrees() {
    let world = world();
    world.sh("git worktree add -q ../theirs -b theirs; echo wip > ../theirs/wip.txt");
    world.agent(doing(
        "echo new > a.txt; git commit -qam own; git rev-parse HEAD > \"$ROOT/commit\"",
    ));
    world.run("flowsmith run 'change a' --tier full-access").exits(3);
    world.agent(json!([{"do": [{"say": "Nothing more to do."}]}]));
    world.run("flowsmith send-back g1 -m again; flowsmith wait r1").exits(3);
    world.sh("flowsmith abort r1; flowsmith clean --older-than 0s");
    assert_eq!(
        world.sh("git branch --format='%(refname:short)' --contains $(cat ../commit)"),
        "flowsmith/r1-change-a"
    );
    assert_eq!(world.sh("git -C ../theirs status --porcelain"), "?? wip.txt");
}

#[test]
fn work_in_a_shared_folder_is_never_reverted() {
    let world = world();
    world.workflow("isolation: none\nsteps: [{id: edit, agent: Edit.}]");
    world.sh("echo notes > notes.md; flowsmith run -w flow");
    world.agent(doing("echo other > b.txt"));
    world.sh("flowsmith chat 'Edit too.'");
    for command in ["undo", "discard"] {
        world.run(&format!("flowsmith {command} r1")).exits(1).says("worked in place");
    }
    assert_eq!(world.sh("cat a.txt b.txt notes.md"), "new\nother\nnotes");
}

#[test]
fn a_restored_run_resumes_its_conversation_at_the_same_path() {
    let world = at_the_gate(checked_world());
    world.run("flowsmith discard r1; flowsmith undo r1; flowsmith rewind r1 code -m more; flowsmith wait r1").exits(3);
    let prompts = world.prompts();
    assert_eq!((&prompts[1]["cwd"], &prompts[1]["resumed"]), (&prompts[0]["cwd"], &json!(true)));

    world
        .run("rm -r ../script.json.sessions; flowsmith send-back g2 -m again; flowsmith wait r1")
        .exits(3);
    let fresh = &world.prompts()[2];
    assert!(
        fresh["resumed"] == false
            && text(&fresh["prompt"]).contains("This conversation began earlier"),
        "{fresh}"
    );
    world.run("flowsmith logs r1").says("summary");
}

#[test]
fn large_ignored_data_is_kept_and_a_deleted_worktree_can_be_made_again() {
    let world = world();
    world.sh("echo data > .gitignore; git add -A; git commit -qm ignore");
    let world = at_the_gate(world);
    world.in_worktree("r1", "mkdir data; head -c 11000000 /dev/zero > data/big");
    world.sh("flowsmith discard r1; flowsmith undo r1");
    assert_eq!(world.in_worktree("r1", "wc -c < data/big; rm -rf \"$PWD\""), "11000000");
    world
        .run("flowsmith diff r1")
        .exits(1)
        .says("`flowsmith discard r1` and then `flowsmith undo r1`");
    world.sh("flowsmith discard r1; flowsmith undo r1");
    assert_eq!(world.in_worktree("r1", "cat a.txt"), "new");
}
