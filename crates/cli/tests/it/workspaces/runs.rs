//! Runs that are started in a workspace, and how it follows what they land.

use super::*;

fn desk() -> Desk {
    let desk = Desk::new(checked_world());
    desk.create("worktree", &["api"]);
    desk
}

impl Desk {
    /// `r1` waits at `g1`.
    #[track_caller]
    fn start(&self, workflow: &str, dirty: &str) -> Value {
        let params =
            json!({"workspace": "w1", "workflow": workflow, "task": "Add 分页", "dirty": dirty});
        self.call("run/start", params);
        self.run("flowsmith wait r1").exits(3);
        self.status("r1")
    }

    fn standing(&self) -> (String, u64) {
        (self.changed("w1"), self.changes("w1")["behind"].as_u64().unwrap())
    }
}

#[test]
fn a_workspaces_changes_land_through_checks_and_a_gate_and_undo_gives_them_back() {
    let desk = desk();
    desk.write("$FLOWSMITH_HOME/config.yaml", "");
    desk.within("w1", "echo new > a.txt; git commit -qam own; echo b > b.txt");
    desk.sh("echo c > c.txt; git add -A; git commit -qm later; echo mine > c.txt");
    let unsaid = json!({"workspace": "w1", "workflow": "builtin:merge", "task": "x"});
    assert_eq!(
        desk.refusal("run/start", unsaid),
        "dirty: api has unmerged changes to a.txt, b.txt"
    );

    let run = desk.start("builtin:merge", "include");
    assert_eq!(
        json!([run["verification"], run["gates"][0]["actions"]]),
        json!(["verified", ["approve"]])
    );
    let listed = &desk.call("run/list", json!({}))[0];
    assert_eq!(
        json!([listed["started_in"], listed["step"], listed["size"]]),
        json!(["w1", "review", {"files": 2, "added": 2, "removed": 1}])
    );
    desk.within("w1", "echo since > b.txt");
    desk.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(desk.sh("git log -1 --format=%s; cat a.txt b.txt c.txt"), "Add 分页\nnew\nb\nmine");
    assert_eq!(desk.standing(), ("modified b.txt".into(), 0));
    assert_eq!(desk.within("w1", "cat b.txt c.txt"), "since\nc");

    desk.sh("flowsmith undo r1");
    assert_eq!(desk.standing(), ("modified a.txt, added b.txt".into(), 0));
    desk.sh("git commit -qam again");
    desk.control("w1", json!({"type": "update"}));
    assert_eq!(desk.within("w1", "cat a.txt b.txt c.txt"), "new\nsince\nmine");
    assert_eq!(desk.standing(), ("modified a.txt, added b.txt".into(), 0));
}

#[test]
fn a_merge_that_is_undone_by_a_revert_is_the_workspaces_change_again() {
    let desk = desk();
    desk.within("w1", "echo new > a.txt");
    desk.start("builtin:merge", "include");
    desk.sh(
        "flowsmith approve g1; flowsmith wait r1; echo c > c.txt; git add -A; git commit -qm later",
    );
    assert_eq!(desk.standing(), (String::new(), 1));
    assert_eq!(desk.sh("flowsmith undo r1 >&2; cat a.txt"), "old");
    assert_eq!(desk.standing(), ("modified a.txt".into(), 0));
    assert_eq!(desk.within("w1", "cat a.txt c.txt"), "new\nc");
}

#[test]
fn failing_changes_reach_the_gate_as_failed() {
    let desk = desk();
    desk.within("w1", "echo broken > a.txt");
    assert_eq!(desk.start("builtin:merge", "include")["verification"], "failed");
    desk.run("flowsmith approve g1").exits(1).says("fails");
}

#[test]
fn a_merge_needs_changes_and_an_agent_cannot_pass_off_the_workspaces_as_its_own() {
    let desk = desk();
    desk.agent(json!([{"do": [{"say": "Nothing to do."}]}]));
    desk.create("none", &["api"]);
    for (id, name) in [("w1", "api"), ("w2", "api 2")] {
        let merge = json!({"workspace": id, "workflow": "merge", "task": "x", "dirty": "include"});
        for method in ["run/plan", "run/start"] {
            let refusal = desk.refusal(method, merge.clone());
            assert_eq!(refusal, format!("refused: {name} has no changes"));
        }
    }
    assert_eq!(desk.call("run/list", json!({})), json!([]));
    desk.within("w1", "echo new > a.txt");
    desk.call("run/start", json!({"workspace": "w1", "task": "x", "dirty": "include"}));
    desk.run("flowsmith wait r1").exits(1).says("no file was changed");
}

#[test]
fn a_merge_replaces_the_one_that_waits_once_even_across_a_crash() {
    let desk = desk();
    let merge = json!({"workspace": "w1", "workflow": "merge", "task": "x", "dirty": "include"});
    let work =
        |runs: &[&str]| json!(Vec::from_iter(runs.iter().map(|id| desk.status(id)["work"].take())));
    let until_discarded = |id| until("it is discarded", || work(&[id]) == json!(["discarded"]));
    desk.within("w1", "echo broken > a.txt");
    desk.start("builtin:merge", "include");
    desk.call("run/start", json!({"workspace": "w1", "task": "change a", "dirty": "omit"}));
    desk.run("flowsmith wait r2").exits(3);
    desk.within("w1", "echo new > a.txt");
    desk.call("run/start", merge.clone());
    desk.run("flowsmith wait r3").exits(3);
    until_discarded("r1");

    desk.sh("flowsmith undo r1");
    assert_eq!(desk.in_worktree("r1", "cat a.txt"), "broken");
    desk.run("flowsmith resume r1; flowsmith wait r1").exits(3);
    desk.sh("flowsmith daemon stop; FLOWSMITH_CRASH_AT=start.recorded flowsmith daemon start");
    let pid = desk.daemon().unwrap();
    assert_eq!(desk.status("r1")["status"], "waiting");

    // A start ends with its connection.
    let mut rpc = desk.connect_as_owner();
    rpc.send("run/start", desk.numbered(merge));
    until("the daemon is gone", || !flowsmith_testkit::world::is_alive(pid));
    desk.run("flowsmith wait r4").exits(3);
    until_discarded("r1");
    until_discarded("r3");
    assert_eq!(work(&["r2", "r4"]), json!(["open", "open"]));
}

#[test]
fn several_projects_land_together_and_one_without_changes_is_left_alone() {
    let desk = Desk::new(checked_world());
    desk.sh(
        "echo new > a.txt; git commit -qam green; for r in web docs; do git clone -q . ../$r; done",
    );
    desk.create("worktree", &["api", "web", "docs"]);
    desk.within("w1", "echo b > b.txt; echo c > ../web/c.txt");
    desk.start("builtin:merge", "include");
    desk.sh("flowsmith approve g1; flowsmith wait r1");
    let subjects = desk.sh("for r in api web docs; do git -C ../$r log -1 --format=%s; done");
    assert_eq!(subjects, "Add 分页\nAdd 分页\ngreen");
    for project in desk.call("change/list", json!({"of": "w1"})).as_array().unwrap() {
        assert_eq!(
            json!([project["file_count"], project["behind"], project["problem"]]),
            json!([0, 0, null])
        );
    }
}

#[test]
fn a_workspace_at_work_stays_behind_and_its_update_takes_what_the_run_made_of_its_lines() {
    let desk = desk();
    desk.within("w1", "echo draft > a.txt");
    desk.agent(json!([{"do": [{"shell": "sed -i 's/draft/new/' a.txt"}, {"cost": 0.25}, {"say": "Done."}]}]));
    assert_eq!(step(&desk.start("default", "include"), "code")["usage"]["usd"], 0.25);
    desk.keep_busy(&desk.list()[0]["folder"]);
    desk.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(desk.standing(), ("modified a.txt".into(), 1));
    assert!(desk.refused("w1", json!({"type": "update"})).contains("s2 is at work"));

    desk.call("session/interrupt", json!({"session": "s2"}));
    assert_eq!(desk.control("w1", json!({"type": "update"}))["warnings"], json!([]));
    assert_eq!(
        (desk.standing(), desk.within("w1", "cat a.txt")),
        ((String::new(), 0), "new".into())
    );
}

#[test]
fn a_conflict_is_never_brought_in_unasked_and_its_markers_cannot_be_merged() {
    let desk = desk();
    desk.within("w1", "echo own > a.txt");
    desk.start("default", "omit");
    desk.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!((desk.standing().1, desk.within("w1", "cat a.txt")), (1, "own".into()));

    let updated = desk.control("w1", json!({"type": "update"}));
    assert_eq!(updated["warnings"], json!(["api has conflicts with main to resolve in a.txt"]));
    assert_eq!(
        desk.within("w1", "cat a.txt"),
        "<<<<<<< flowsmith/w1-api\nown\n=======\nnew\n>>>>>>> main"
    );
    let merge = json!({"workspace": "w1", "workflow": "merge", "task": "x", "dirty": "include"});
    assert!(desk.refusal("run/start", merge.clone()).contains("markers remain in api: a.txt"));
    desk.within("w1", "echo new own > a.txt");
    assert_eq!(desk.standing(), ("modified a.txt".into(), 0));
    assert_eq!(desk.list()[0]["warnings"], json!([]));
    desk.call("run/start", merge);
}

#[test]
fn a_run_lands_on_the_workspaces_base_and_the_workspace_follows_across_a_crash() {
    let desk = desk();
    desk.sh("git switch -qc other; echo dirt > a.txt; flowsmith daemon stop");
    desk.sh("FLOWSMITH_CRASH_AT=workspace-follow.requested flowsmith daemon start");
    let pid = desk.daemon().unwrap();
    desk.call("run/start", json!({"workspace": "w1", "task": "change a"}));
    desk.run("flowsmith wait r1").exits(3);
    desk.connect_as_owner()
        .send("gate/answer", desk.numbered(json!({"gate": "g1", "answer": {"type": "approve"}})));
    until("the daemon is gone", || !flowsmith_testkit::world::is_alive(pid));
    assert_eq!(desk.sh("flowsmith wait r1 >&2; git show main:a.txt other:a.txt"), "new\nold");
    assert_eq!(
        (desk.standing(), desk.within("w1", "cat a.txt")),
        ((String::new(), 0), "new".into())
    );

    desk.sh("flowsmith undo r1");
    assert_eq!(
        (desk.standing(), desk.within("w1", "cat a.txt")),
        ((String::new(), 0), "old".into())
    );
    assert_eq!(desk.in_worktree("r1", "cat a.txt"), "new");
}

#[test]
fn a_check_judges_the_workspaces_own_worktree() {
    let desk = desk();
    desk.within("w1", "echo new > a.txt; flowsmith check");
    desk.call("run/start", json!({"workspace": "w1", "workflow": "builtin:check"}));
    desk.sh("flowsmith wait r2");
    desk.create("none", &["api"]);
    desk.call("run/start", json!({"workspace": "w4", "workflow": "builtin:check"}));
    desk.run("flowsmith wait r3").exits(1);
    let runs = desk.call("run/list", json!({}));
    let facts: Vec<_> = runs
        .as_array()
        .unwrap()
        .iter()
        .map(|run| [&run["started_in"], &run["verification"]])
        .collect();
    assert_eq!(json!(facts), json!([["w4", "failed"], ["w1", "verified"], ["w1", "verified"]]));
}

#[test]
fn a_folder_in_place_merges_its_uncommitted_changes_as_a_commit() {
    let desk = Desk::new(checked_world());
    desk.create("none", &["api"]);
    desk.sh("echo new > a.txt; echo b > b.txt");
    desk.start("builtin:merge", "include");
    desk.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(desk.sh("git status --porcelain; git show main:a.txt main:b.txt"), "new\nb");
}
