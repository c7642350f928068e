//! A learning shares the fate of the branch that it was made on.

use crate::{
    learnings::{keys, memory},
    *,
};

/// Each case is a repository of its own, on `main`. Flowsmith is not asked between `learn` and the end, where the key
/// is seen or not.
#[track_caller]
fn check(cases: &[(&str, bool)]) {
    let world = world();
    let start = r#"rm -rf ../case; git init -q -b main ../case; cd ../case; commit a.txt "case $CASE"
        main() { git checkout -q main; }
        squash() { git merge -q --squash "$1"; git commit -qm squashed; }
        drop() { git branch -qD "$1"; }"#;
    let is_wrong = |(number, (script, is_seen)): &(usize, &(&str, bool))| {
        (keys(&world, &format!("CASE={number}; {start}; {script}")) == "k") != *is_seen
    };
    assert_eq!(Vec::from_iter(cases.iter().enumerate().filter(is_wrong)), []);
}

#[test]
fn main_sees_a_learning_once_its_branch_has_landed_by_plain_git() {
    check(&[
        ("git switch -c f; commit b; learn k; main; git merge f; drop f", true),
        ("git switch -c f; learn k; commit b; main; commit c; git merge --no-edit f; drop f", true),
        ("git switch -c f; learn k; commit b; main; commit c; git rebase main f; main; git merge f; drop f", true),
        ("git switch -c f; commit b; commit c; learn k; main; commit d; git cherry-pick main..f; drop f", true),
        ("git switch -c f; commit b; learn k; echo redone > b; commit c; main; squash f; drop f", true),
        ("git switch -c f; commit b; learn k; main; commit c; squash f; drop f; echo other > b; commit c", true),
        ("git switch -c f; learn k; git branch -m g; commit b; main; squash g; drop g", true),
        ("git switch -c f; learn k; git gc -q; commit b; main; squash f; drop f", true),
        ("git switch -c f; printf '\\0\\1' > b; git add b; git commit -m b; learn k; main; squash f", true),
        ("git switch -c f; commit b; main; git merge f; git switch f; learn k; main; drop f", true),
        ("git switch -c f; commit b; main; squash f; git switch f; learn k; main; drop f", true),
        ("git switch -c f; commit b; learn k; git switch -c g; commit c; drop f; flowsmith memory list; main; squash g", true),
        ("git switch -c f; git rm a.txt; git commit -m gone; learn k; main; squash f; drop f", true),
        (
            "git worktree add ../wt -b f; (cd ../wt; learn k; commit b); git worktree remove ../wt; squash f; drop f",
            true,
        ),
        (
            "git clone . ../remote; git remote add origin ../remote; git switch -c f; learn k; commit b
            git push origin f; main; drop f; flowsmith memory list; (cd ../remote; commit c; squash f)
            git pull origin main",
            true,
        ),
    ]);
}

#[test]
fn main_never_sees_a_learning_whose_branch_has_not_landed() {
    check(&[
        ("git switch -c f; learn k; main", false),
        ("git switch -c f; learn k; main; commit b; drop f", false),
        ("git switch -c f; learn k; main; commit b; git switch f; git merge main; main", false),
        ("git switch -c f; learn k; main; commit b; git rebase main f; main; drop f", false),
        ("git switch -c f; commit a.txt mine; learn k; main; commit a.txt theirs; drop f", false),
        (
            "git switch -c f; learn k; main; drop f; git switch -c f; commit b; main; git merge f",
            false,
        ),
        (
            "git switch -c f; commit b; learn k; git checkout -B f main; commit c; main; git merge f",
            false,
        ),
        ("git switch -c f; commit b; git switch -c g; learn k; main; git merge f; drop g", false),
        (
            "git switch -c f; commit b; learn k; main; drop f; flowsmith memory list; seq 9 > c; commit b",
            false,
        ),
        (
            "git switch -c f; commit b; main; git merge f; git switch f; learn k; commit c; main; drop f",
            false,
        ),
        (
            "git switch -c f; commit b; git reset --hard main; learn k; main; commit c; drop f",
            false,
        ),
        (
            "git switch -c f; seq 50 > b; commit b; git switch -c g; commit c; learn k; main; squash f",
            false,
        ),
        (
            "git switch -c f; commit b; main; squash f; git switch f; learn k; main; commit b later",
            false,
        ),
    ]);
}

#[test]
fn a_learning_is_seen_wherever_its_branch_is_built_on() {
    check(&[
        ("git switch -c f; learn k; git switch -c g", true),
        ("git switch -c f; commit b; learn k; git switch -c g main; squash f; drop f", true),
        ("git switch -c f; commit b; learn k; git switch -c g main", false),
        ("git switch -c f; learn k; git branch -m g; git gc -q; commit b", true),
        ("git switch -c f; learn k; main; drop f; git switch -c f", false),
        (
            "git switch -c f; commit b; learn k; main; drop f; flowsmith memory list; git switch -c f HEAD@{1}",
            true,
        ),
        ("git switch --detach; commit b; learn k", true),
        ("git switch --detach; commit b; learn k; main", false),
        ("git switch --detach; commit b; learn k; git branch f; main; squash f", true),
        ("git switch --orphan f; learn k; commit b", true),
        ("git switch --orphan f; learn k; main", false),
    ]);
}

#[test]
fn the_main_branch_may_have_any_name() {
    for name in ["master", "trunk", "develop", "稳定"] {
        let world = world();
        let start = format!(
            "git init -qb {name} ../other; cd ../other; learn first; commit a; git switch -c f"
        );
        assert_eq!(
            keys(&world, &format!("{start}; learn k; commit b; git switch {name}")),
            "first"
        );
        assert_eq!(keys(&world, "cd ../other; git merge f"), "first k");
    }
}

#[test]
fn a_change_to_everyones_learning_waits_for_its_branch_and_a_hidden_one_can_be_rescued() {
    let world = world();
    let change = "learn kept old; learn gone; git switch -c f; commit b; learn kept new; flowsmith memory delete gone";
    assert_eq!(keys(&world, change), "kept");
    let all = memory(&world, "list --all");
    let replaced = all.as_array().unwrap().iter().filter(|it| it["is_replaced"] == true);
    assert_eq!(Vec::from_iter(replaced.map(|it| text(&it["value"]))), ["about gone", "old"]);
    assert_eq!(keys(&world, "git switch main"), "gone kept");
    assert_eq!(memory(&world, "get kept")["value"], "old");
    assert_eq!(keys(&world, "flowsmith daemon stop; git merge f; git branch -d f"), "kept");
    assert_eq!(memory(&world, "get kept")["value"], "new");

    assert_eq!(
        keys(&world, "git switch -c g; learn lost; git switch main; git branch -D g"),
        "kept"
    );
    let lost = memory(&world, "list --all")[0].clone();
    assert_eq!([&lost["key"], &lost["reach"], &lost["branch"]], ["lost", "hidden", "g"]);
    let rescue = format!("flowsmith memory edit --id {} --everyone", text(&lost["id"]));
    assert_eq!(keys(&world, &rescue), "kept lost");
}

#[test]
fn git_is_not_asked_again_until_a_ref_moves() {
    let world = world();
    keys(&world, "git switch -c f; commit b; learn k");
    world.sh("mkdir ../spy; printf '#!/bin/sh\\necho >> \"$ROOT/asked\"; exec \"$ROOT/bin/git\" \"$@\"' > ../spy/git");
    let search = "chmod +x ../spy/git; : > ../asked; PATH=\"$ROOT/spy:$PATH\" flowsmith memory search k >&2; wc -l < ../asked";
    assert_eq!(world.sh(search), "0");
    assert_ne!(world.sh(&format!("git switch -q main; git merge -q f; {search}")), "0");
    assert_eq!(world.sh(&format!("git branch -qd f; {search}")), "0");
}

const IN_THE_RUN: &str = "cd \"$FLOWSMITH_HOME\"/worktrees/w1/api";

#[test]
fn a_runs_learnings_land_and_are_taken_back_with_its_work() {
    let world = at_the_gate(checked_world());
    assert_eq!(keys(&world, &format!("({IN_THE_RUN}; learn k)")), "");
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(keys(&world, "commit b"), "k");
    assert_eq!(keys(&world, "flowsmith undo r1"), "");
    assert_eq!(keys(&world, IN_THE_RUN), "k");
    assert_eq!(keys(&world, "flowsmith discard r1"), "");
    assert_eq!(memory(&world, "list --all")[0]["reach"], "hidden");
    assert_eq!(keys(&world, &format!("flowsmith undo r1; {IN_THE_RUN}")), "k");
}

#[test]
fn a_run_that_lands_the_same_changes_brings_no_learning_of_another_try() {
    let world = at_the_gate(checked_world());
    world.run("flowsmith run again").exits(3);
    keys(
        &world,
        &format!(
            "({IN_THE_RUN}; learn first); cd \"$FLOWSMITH_HOME\"/worktrees/w2/api; learn second"
        ),
    );
    assert_eq!(world.sh("git diff $(git branch --list 'flowsmith/*' --format '%(refname)')"), "");
    assert_eq!(keys(&world, "flowsmith approve g2; flowsmith wait r2"), "second");
    assert_eq!(keys(&world, "flowsmith discard r1"), "second");
}

#[test]
fn a_run_on_a_feature_branch_shares_with_that_branch_even_if_it_changes_nothing() {
    let world = world();
    world.workflow("version: 1\nisolation: worktree\nsteps: [{id: look, gate: {}}]");
    keys(&world, "git switch -c f; learn base; flowsmith run -w flow || test $? = 3");
    assert_eq!(keys(&world, &format!("{IN_THE_RUN}; learn run")), "base run");
    assert_eq!(keys(&world, ":"), "base");
    assert_eq!(keys(&world, "flowsmith approve g1; flowsmith wait r1"), "base run");
    assert_eq!(keys(&world, "commit b; git switch main"), "");
    assert_eq!(keys(&world, "git merge --squash f; git commit -m squashed"), "base run");
}

#[test]
fn a_workspace_passes_on_its_learnings_each_time_it_lands() {
    let world = checked_world();
    world.sh("flowsmith workspace create --name long");
    for (round, key, before, after) in [(1, "one", "", "one"), (2, "two", "one", "one two")] {
        assert_eq!(
            keys(&world, &format!("({IN_THE_RUN}; learn {key}; echo new {key} >> a.txt)")),
            before
        );
        world.run("flowsmith workspace merge w1 -m work").exits(3);
        assert_eq!(
            keys(&world, &format!("cd \"$FLOWSMITH_HOME\"/worktrees/w{}/api", round + 1)),
            after
        );
        assert_eq!(
            keys(&world, &format!("flowsmith approve g{round}; flowsmith wait r{round}")),
            after
        );
    }
    assert_eq!(keys(&world, "flowsmith undo r2"), "one");
    assert_eq!(keys(&world, IN_THE_RUN), "one two");
}
