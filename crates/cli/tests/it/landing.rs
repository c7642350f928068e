use flowsmith_testkit::world::{is_alive, until};
use serde_json::json;

use crate::{workspaces::Desk, *};

#[test]
fn the_users_staged_unstaged_and_untracked_changes_survive() {
    let world = checked_world();
    world.sh("echo b > b.txt; echo c > c.txt; git add -A; git commit -qm more");
    let world = at_the_gate(world);
    world.sh("echo staged > b.txt; git add b.txt; echo unstaged > c.txt; echo notes > notes.md");
    let state = "git status --porcelain; cat b.txt c.txt notes.md; git stash list";
    let before = world.sh(state);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!((world.sh(state), world.sh("cat a.txt")), (before.clone(), "new".into()));
    world.sh("flowsmith undo r1");
    assert_eq!((world.sh(state), world.sh("cat a.txt")), (before, "old".into()));
}

#[test]
fn an_overlapping_edit_stops_the_landing_and_is_named() {
    let world = at_the_gate(checked_world());
    world.sh("echo mine > a.txt");
    let run = world.run("flowsmith approve g1 >&2; flowsmith wait r1 --json").exits(3).json();
    let detail = text(&run["gates"][0]["detail"]);
    assert!(detail.contains("a.txt") && detail.contains(world.repo.to_str().unwrap()), "{detail}");
    assert_eq!(world.sh("cat a.txt; git show main:a.txt"), "mine\nold");
    world.sh("git checkout -q a.txt; flowsmith answer g2 retry; flowsmith wait r1");
    assert_eq!(world.sh("cat a.txt"), "new");
}

#[test]
fn a_clean_merge_onto_a_base_that_moved_is_checked_there_and_keeps_its_approval() {
    let world = world();
    world.config("checks: ['echo $(ls) >> \"$ROOT/seen\"']");
    let world = at_the_gate(world);
    world.sh("echo b > b.txt; git add -A; git commit -qm meanwhile");
    let run = world.run("flowsmith approve g1 >&2; flowsmith wait r1 --json").exits(0).json();
    assert_eq!(world.sh("cat ../seen"), "a.txt\na.txt b.txt");
    assert_eq!(run["verification"], "verified");
    assert_eq!(
        world.sh("git rev-parse main^{tree}"),
        text(&run["projects"][0]["evidence"][0]["tree"])
    );
    assert_eq!(world.sh("git worktree list | wc -l"), "1");
}

#[test]
fn work_that_fails_only_with_the_moved_base_does_not_land() {
    let world = world();
    world
        .config("checks: ['! { test -f b.txt && grep -qx new a.txt; } || { echo CLASH; false; }']");
    let world = at_the_gate(world);
    let base = world.sh("echo b > b.txt; git add -A; git commit -qm meanwhile; git rev-parse main");
    world
        .run("flowsmith approve g1; flowsmith wait r1")
        .exits(3)
        .says("A check fails on the merged tree")
        .says("answer g2 resolve");
    assert_eq!(world.sh("git rev-parse main"), base);

    world.agent(doing("cat b.txt > a.txt"));
    world.run("flowsmith answer g2 resolve; flowsmith wait r1").exits(3).says("approve g3");
    assert!(text(&world.prompts()[1]["prompt"]).contains("CLASH\n"));
    world.sh("flowsmith approve g3; flowsmith wait r1");
    assert_eq!(world.sh("cat a.txt"), "b");
}

#[test]
fn a_conflict_opens_a_gate_and_an_agents_resolution_is_reviewed() {
    let world = at_the_gate(checked_world());
    world.sh("echo theirs > a.txt; git commit -qam meanwhile");
    world
        .run("flowsmith approve g1; flowsmith wait r1")
        .exits(3)
        .says("conflicts with main")
        .says("Have scripted resolve it");

    world.agent(json!([{"do": [{"say": "Resolved."}]}]));
    world
        .run("flowsmith answer g2 resolve; flowsmith wait r1")
        .exits(3)
        .says("Conflict markers remain");
    world.agent(doing("echo theirs and new > a.txt"));
    world
        .run("flowsmith answer g3 resolve; flowsmith wait r1")
        .exits(3)
        .says("Review the work again");
    assert_eq!(world.sh("cat a.txt"), "theirs");
    world.run("flowsmith approve g4; flowsmith wait r1").exits(0).says("verified and merged");
    assert_eq!(world.sh("cat a.txt; git status --porcelain"), "theirs and new");
}

#[test]
fn the_users_hooks_judge_the_commit_that_lands() {
    let world = at_the_gate(checked_world());
    world.write(".git/hooks/commit-msg", "#!/bin/sh\ntest -f \"$ROOT/ok\" || { echo no ticket; exit 1; }\necho >>\"$1\"; echo Hooked >>\"$1\"\n");
    world.sh("chmod +x .git/hooks/commit-msg");
    world
        .run("flowsmith approve g1; flowsmith wait r1")
        .exits(3)
        .says("a git hook refused the commit")
        .says("no ticket");
    world.sh("touch ../ok; flowsmith approve g2 -m 'feat: paging'; flowsmith wait r1");
    assert_eq!(world.sh("git log -1 --format=%B"), "feat: paging\n\nHooked");
}

#[test]
fn runs_that_work_at_once_all_land() {
    let world = world();
    world.config("checks: [test -f a.txt]");
    world.agent(doing("echo $FLOWSMITH_RUN > $FLOWSMITH_RUN.txt"));
    world.sh("for n in $(seq 9); do flowsmith run task --detach & done; wait");
    world.sh("for n in $(seq 9); do flowsmith wait r$n || test $? = 3; done");
    world.sh("for n in $(seq 9); do flowsmith approve g$n & done; wait; for n in $(seq 9); do flowsmith wait r$n; done");
    assert_eq!(
        world.sh("echo $(cat r?.txt); git status --porcelain"),
        "r1 r2 r3 r4 r5 r6 r7 r8 r9"
    );
}

#[test]
fn no_project_lands_while_another_cannot() {
    let world = checked_world();
    world.sh("git clone -q . ../web");
    world.run("flowsmith run task --repo . --repo ../web").exits(3);
    world.run("flowsmith diff r1").says("+++ b/api/a.txt").says("+++ b/web/a.txt");
    world.sh("echo mine > ../web/a.txt");
    world.run("flowsmith approve g1; flowsmith wait r1").exits(3);
    assert_eq!(world.sh("cat a.txt"), "old");
    world.sh("git -C ../web checkout -q a.txt; flowsmith answer g2 retry; flowsmith wait r1");
    assert_eq!(world.sh("cat a.txt ../web/a.txt"), "new\nnew");

    world
        .run("echo mine > ../web/a.txt; flowsmith undo r1")
        .exits(1)
        .says("nothing was taken back, because in web");
    assert_eq!(world.sh("cat a.txt ../web/a.txt"), "new\nmine");
    world
        .run("git -C ../web commit -qam later; flowsmith undo r1")
        .exits(1)
        .says("In api, the merge is taken back: main is back at");
    world
        .run("git -C ../web reset -q --hard HEAD~; flowsmith undo r1")
        .exits(0)
        .says("web: the merge is taken back");
    assert_eq!(world.sh("cat a.txt ../web/a.txt"), "old\nold");
}

#[test]
fn a_resolution_that_leaves_the_approved_files_is_still_reviewed() {
    for change in ["echo fix > a.txt", "rm a.txt"] {
        let world = at_the_gate(checked_world());
        let base = world.sh(&format!("{change}; git commit -qam meanwhile; git rev-parse main"));
        world.run("flowsmith approve g1; flowsmith wait r1").exits(3);
        world
            .run("flowsmith answer g2 resolve; flowsmith wait r1")
            .exits(3)
            .says("Review the work again");
        assert_eq!(world.sh("git rev-parse main"), base);
    }
}

#[test]
fn an_answer_gives_a_run_the_environment_that_a_restart_took() {
    let world = world();
    world.config("checks: ['echo \"[$WHOSE]\" >> \"$ROOT/seen\"']");
    let world = at_the_gate(world);
    world.sh("flowsmith daemon stop; WHOSE=stranger flowsmith daemon start; touch b; git add b; git commit -qm b");
    world.sh("WHOSE=mine flowsmith approve g1; flowsmith wait r1");
    assert_eq!(world.sh("cat ../seen"), "[]\n[mine]");
}

#[test]
fn a_projects_first_packages_are_installed_in_the_fresh_copy() {
    let world = world();
    world.write("../bin/npm", "#!/bin/sh\nmkdir node_modules\n");
    world.sh("chmod +x ../bin/npm; echo node_modules > .gitignore; git add -A");
    world.config("checks: [test -d node_modules]");
    world.agent(doing("npm install; touch package-lock.json node_modules/x"));
    at_the_gate(world)
        .run("flowsmith approve g1; flowsmith wait r1")
        .exits(0)
        .says("verified and merged");
}

#[test]
fn a_landing_that_was_killed_halfway_does_not_stop_the_next_run_as_uncommitted_changes() {
    let desk = Desk::new(at_the_gate(checked_world()));
    desk.shim_git(
        r#"case "$*" in *"update-ref -m flowsmith refs/heads/main"*)
          if read pid < "$ROOT/armed"; then rm "$ROOT/armed"; kill -9 $pid; exit 1; fi; sleep 0.5;;
        esac 2> /dev/null
        real "$@""#,
    );
    let (mut rpc, pid) = (desk.connect_as_owner(), desk.daemon().unwrap());
    desk.sh(&format!("echo {pid} > ../armed"));
    rpc.send("gate/answer", json!({"command": "c", "gate": "g1", "answer": {"type": "approve"}}));
    until("the daemon is gone", || !is_alive(pid));
    assert_eq!(desk.sh("git status --porcelain"), "M  a.txt");
    desk.sh("flowsmith run next --detach; flowsmith wait r1");
    assert_eq!(desk.sh("git status --porcelain; git show main:a.txt"), "new");
}
