//! Several repositories land together or not at all, and runs land one after another.

use flowsmith_testkit::world::until;

use crate::{workspaces::Desk, *};

/// Runs `$ROOT/before-api-1` before the first move of `main` in `api`, and so on. `die` kills the daemon.
const SHIM: &str = r#"
case "$*" in *"update-ref -m flowsmith refs/heads/main "*) ;; *) real "$@"; exit;; esac
die() { kill -9 $PPID; exit 1; }
name=${PWD##*/}; echo $name >> "$ROOT/moves"; move=$name-$(grep -c $name "$ROOT/moves")
at() { if test -f "$ROOT/$1-$move"; then . "$ROOT/$1-$move"; fi; }
at before; real "$@" || exit; at after; exit 0
"#;
const DIRTY: &str = "echo mine > ../web/a.txt";
const CLEAN: &str = "git -C ../web checkout -q a.txt";
const NEITHER: &str = "old old, old old";
const BOTH: &str = "new new, new new";

/// `api` and its clone `web`.
fn pair(check: &str) -> Desk {
    let desk = Desk::new(world());
    desk.config(&format!("checks: ['{check}']"));
    desk.sh("git clone -q . ../web");
    desk.shim_git(SHIM);
    desk
}

/// `r1` waits at `g1` with `a.txt` changed in both.
fn waiting() -> Desk {
    let desk = pair("! { test -f b.txt && grep -qx new a.txt; }");
    desk.run("flowsmith run task --repo . --repo ../web").exits(3);
    desk
}

impl Desk {
    fn at(&self, move_: &str, script: &str) {
        self.write(&format!("../{move_}"), script);
    }

    /// What `a.txt` holds on each `main` and in each checkout, which must have nothing uncommitted.
    #[track_caller]
    fn both(&self) -> String {
        let each = "echo $(git show main:a.txt; cat a.txt; git status --porcelain)";
        self.sh(&format!("{each}; cd ../web; {each}")).replace('\n', ", ")
    }

    fn tips(&self) -> String {
        self.sh("git rev-parse main; git -C ../web rev-parse main")
    }

    fn subjects(&self) -> String {
        self.sh("for r in api web; do echo $(git -C ../$r log --format=%s); done")
    }

    /// Gives the title and the detail of the gate that follows.
    #[track_caller]
    fn stops_after(&self, command: &str) -> String {
        let run = self.run(&format!("flowsmith {command} >&2; flowsmith wait r1 --json"));
        let gate = &run.exits(3).json()["gates"][0];
        format!("{}\n{}", text(&gate["title"]), text(&gate["detail"]))
    }

    #[track_caller]
    fn lands_on_retry(&self, gate: &str) {
        self.sh(&format!("flowsmith answer {gate} retry; flowsmith wait r1"));
        assert_eq!(self.both(), BOTH);
        assert_eq!(self.subjects(), "task settings first\ntask settings first");
    }
}

#[test]
fn a_conflict_or_a_failed_check_in_the_second_repository_moves_no_branch() {
    for (change, title) in [
        ("echo theirs > a.txt", "The work conflicts with main in web"),
        ("touch b.txt", "A check fails on the merged tree"),
    ] {
        let desk = waiting();
        desk.sh(&format!("cd ../web; {change}; git add -A; git commit -qm meanwhile"));
        let before = (desk.tips(), desk.both());
        assert!(desk.stops_after("approve g1").starts_with(title), "{title}");
        assert_eq!((desk.tips(), desk.both()), before);
        assert!(!desk.root.join("moves").exists());
    }
}

#[test]
fn the_first_branch_goes_back_when_the_second_will_not_move_and_a_retry_lands_both() {
    let conflict = "echo theirs > ../web/a.txt; real -C ../web commit -qam meanwhile";
    for (obstacle, said, mend) in [
        (DIRTY, "uncommitted changes to a.txt", CLEAN),
        ("touch ../web/.git/index.lock", "index.lock", "rm ../web/.git/index.lock"),
        ("touch ../web/.git/refs/heads/main.lock", "main.lock", "rm ../web/.git/refs/heads/*.lock"),
        (conflict, "conflicts with main in web", "git -C ../web reset -q --hard HEAD^"),
    ] {
        let desk = waiting();
        let before = desk.tips();
        desk.at("after-api-1", obstacle);
        let gate = desk.stops_after("approve g1");
        assert!(gate.contains(said) && !gate.contains("alone"), "{gate}");
        assert_eq!(desk.sh("grep -c api ../moves"), "2");
        assert_eq!(desk.status("r1")["work"], "open");
        desk.sh(mend);
        assert_eq!((desk.tips(), desk.both()), (before, NEITHER.into()), "{obstacle}");
        desk.lands_on_retry("g2");
    }
}

#[test]
fn a_roll_back_gives_included_edits_back_and_keeps_a_commit_made_meanwhile() {
    let desk = pair("true");
    desk.sh("echo draft > a.txt");
    desk.run("flowsmith run task --repo . --repo ../web --dirty include").exits(3);
    desk.at("after-api-1", DIRTY);
    desk.stops_after("approve g1");
    assert_eq!(desk.sh(&format!("{CLEAN}; git status --porcelain; cat a.txt")), " M a.txt\ndraft");

    let commit = "real update-ref refs/heads/main $(real commit-tree -p main -m own main^{tree})";
    desk.at("after-api-3", &format!("{DIRTY}; {commit}"));
    desk.stops_after("answer g2 retry");
    assert_eq!(
        desk.sh("git log -3 --format=%s; git show main:a.txt"),
        "Revert \"task\"\nown\ntask\nold"
    );
    assert_eq!(desk.sh("cat a.txt"), "draft");
}

#[test]
fn a_daemon_that_dies_between_the_moves_finishes_them() {
    for point in [
        "before-api-1",
        "after-api-1",
        "advance.performed",
        "advance.recorded",
        "before-web-1",
        "after-web-1",
    ] {
        let desk = waiting();
        let first = dying_at(&desk, point);
        desk.sh("flowsmith approve g1; flowsmith wait r1");
        assert_ne!(desk.daemon(), first, "{point}");
        assert_eq!(desk.both(), BOTH, "{point}");
        assert_eq!(desk.subjects(), "task settings first\ntask settings first", "{point}");
    }
}

#[test]
fn a_daemon_that_dies_during_a_roll_back_finishes_it() {
    for point in
        ["unland.requested", "before-api-2", "after-api-2", "unland.performed", "unland.recorded"]
    {
        let desk = waiting();
        let (before, first) = (desk.tips(), dying_at(&desk, point));
        desk.at("after-api-1", DIRTY);
        desk.stops_after("approve g1");
        assert_ne!(desk.daemon(), first, "{point}");
        desk.sh(CLEAN);
        assert_eq!((desk.tips(), desk.both()), (before, NEITHER.into()), "{point}");
        desk.lands_on_retry("g2");
    }
}

#[test]
fn a_move_that_is_cut_short_and_then_refused_leaves_no_file_behind() {
    let desk = waiting();
    desk.at("before-web-1", "die");
    desk.at("before-web-2", "exit 1");
    desk.stops_after("approve g1");
    assert_eq!(desk.both(), NEITHER);
    desk.lands_on_retry("g2");
}

/// Gives the daemon that will die.
fn dying_at(desk: &Desk, point: &str) -> Option<u64> {
    if point.contains('.') {
        desk.sh(&format!(
            "flowsmith daemon stop; FLOWSMITH_CRASH_AT={point} flowsmith daemon start"
        ));
    } else {
        desk.at(point, "die");
    }
    desk.daemon()
}

/// `api` has landed and will not go back, `web` cannot land, and `g2` says so.
fn stuck() -> Desk {
    let desk = waiting();
    desk.at("after-api-1", &format!("{DIRTY}; echo mine > a.txt"));
    let gate = desk.stops_after("approve g1");
    for words in ["landed in api alone", "web has uncommitted", "in api could not be taken back"] {
        assert!(gate.contains(words), "{gate}");
    }
    desk
}

#[test]
fn a_landing_that_is_stuck_halfway_ends_whole_whichever_side_is_cleared() {
    let desk = stuck();
    desk.sh(&format!("{CLEAN}; flowsmith answer g2 retry; flowsmith wait r1"));
    assert_eq!(desk.both(), "new mine M a.txt, new new");
    assert_eq!(desk.status("r1")["warnings"], json!([]));

    let desk = stuck();
    desk.sh("git checkout -q a.txt");
    assert!(!desk.stops_after("answer g2 retry").contains("alone"));
    desk.sh(CLEAN);
    assert_eq!(desk.both(), NEITHER);
    desk.lands_on_retry("g3");
}

#[test]
fn a_run_that_is_stopped_halfway_takes_its_half_back_or_says_that_it_stays() {
    for command in ["abort", "discard"] {
        let desk = stuck();
        desk.sh(&format!("git checkout -q a.txt; {CLEAN}; flowsmith {command} r1"));
        assert_eq!(desk.both(), NEITHER, "{command}");

        let desk = stuck();
        desk.run(&format!("flowsmith {command} r1")).exits(1).says("could not be taken back");
        assert_eq!(
            desk.status("r1")["warnings"],
            json!(["The work has landed in api alone. `flowsmith undo r1` takes that back."])
        );
        desk.sh(&format!("git checkout -q a.txt; {CLEAN}; flowsmith undo r1"));
        assert_eq!((desk.both(), &desk.status("r1")["warnings"]), (NEITHER.into(), &json!([])));
        assert_eq!(desk.in_worktree("r1", "cat a.txt ../web/a.txt"), "new\nnew");
    }
}

#[test]
fn a_run_cannot_be_stopped_between_the_moves() {
    let desk = waiting();
    desk.at("before-web-1", "until test -f ../go; do sleep 0.05; done");
    desk.sh("flowsmith approve g1; until grep -qs web ../moves; do sleep 0.05; done");
    for command in ["abort r1", "discard r1", "rewind r1 build"] {
        desk.run(&format!("flowsmith {command}")).exits(1).says("is landing right now");
    }
    desk.sh("touch ../go; flowsmith wait r1");
    assert_eq!(desk.both(), BOTH);
}

#[test]
fn a_workspace_follows_only_a_landing_that_is_whole() {
    let desk = pair("true");
    desk.create("worktree", &["api", "web"]);
    desk.within("w1", "echo draft > a.txt");
    desk.call("run/start", json!({"workspace": "w1", "task": "task", "dirty": "include"}));
    desk.run("flowsmith wait r1").exits(3);
    desk.at("after-api-1", DIRTY);
    desk.stops_after("approve g1");
    desk.sh(CLEAN);
    let standing = || {
        let projects = desk.call("change/list", json!({"of": "w1"}));
        let each = |at: usize| json!([projects[at]["file_count"], projects[at]["behind"]]);
        json!([desk.within("w1", "cat a.txt ../web/a.txt"), each(0), each(1)])
    };
    assert_eq!((desk.both(), standing()), (NEITHER.into(), json!(["draft\nold", [1, 0], [0, 0]])));
    desk.lands_on_retry("g2");
    assert_eq!(standing(), json!(["new\nnew", [0, 0], [0, 0]]));
}

#[test]
fn a_workspace_that_was_updated_halfway_keeps_its_own_changes_through_the_roll_back() {
    let desk = pair("true");
    desk.create("worktree", &["api", "web"]);
    desk.within("w1", "echo own > own.txt");
    desk.call("run/start", json!({"workspace": "w1", "task": "task", "dirty": "include"}));
    desk.run("flowsmith wait r1").exits(3);
    desk.at("after-api-1", &format!("{DIRTY}; echo mine > a.txt"));
    desk.stops_after("approve g1");
    desk.control("w1", json!({"type": "update"}));
    assert_eq!(desk.changed("w1"), "");
    desk.sh("git checkout -q a.txt; flowsmith abort r1");
    assert_eq!(desk.changed("w1"), "modified a.txt, added own.txt");
}

/// `r1` and `r2` each add a file of their name, and `web` passes with one of them only.
fn rivals() -> Desk {
    let desk = pair("! { test -f is-web && test -f r1 && test -f r2; }");
    desk.sh("cd ../web; touch is-web; git add -A; git commit -qm web");
    desk.agent(doing("touch $FLOWSMITH_RUN"));
    desk
}

const AT_ONCE: &str = "flowsmith approve g1 & flowsmith approve g2 & wait";

/// Gives the run that landed. The other waits at a failed check.
#[track_caller]
fn one_lands(desk: &Desk) -> &'static str {
    let ends = ["r1", "r2"].map(|id| (desk.run(&format!("flowsmith wait {id}")).code, id));
    let ([(Some(0), winner), (Some(3), loser)] | [(Some(3), loser), (Some(0), winner)]) = ends
    else {
        panic!("{ends:?}")
    };
    assert_eq!(desk.status(loser)["gates"][0]["title"], "A check fails on the merged tree");
    winner
}

#[test]
fn runs_that_pass_alone_and_fail_together_do_not_both_land() {
    let in_turn = "flowsmith approve g1; flowsmith wait r1; flowsmith approve g2";
    let (web, both, reversed) =
        ("--repo ../web", "--repo . --repo ../web", "--repo ../web --repo .");
    for (first, second, approve) in
        [(web, web, in_turn), (web, web, AT_ONCE), (both, reversed, AT_ONCE)]
    {
        let desk = rivals();
        desk.run(&format!("flowsmith run one {first}")).exits(3);
        desk.run(&format!("flowsmith run two {second}")).exits(3);
        desk.sh(approve);
        let winner = one_lands(&desk);
        let repos = if first == web { &["web"][..] } else { &["api", "web"] };
        assert_eq!(desk.sh("sort ../moves"), repos.join("\n"));
        for repo in repos {
            assert_eq!(desk.sh(&format!("cd ../{repo}; git ls-files 'r?'")), winner);
        }
    }
}

#[test]
fn nor_do_two_runs_of_a_workspace() {
    let desk = rivals();
    desk.create("worktree", &["api", "web"]);
    for id in ["r1", "r2"] {
        desk.call("run/start", json!({"workspace": "w1", "task": id}));
        desk.run(&format!("flowsmith wait {id}")).exits(3);
    }
    desk.sh(AT_ONCE);
    let winner = one_lands(&desk);
    assert_eq!(desk.within("w1", "ls r?; cd ../web; ls r?"), format!("{winner}\n{winner}"));
}

#[test]
fn nor_do_runs_that_change_one_repository_each_under_a_check_of_both() {
    let desk = pair("true");
    desk.workflow(
        "steps:
  - { id: make, run: 'if test $FLOWSMITH_RUN = r1; then touch api/x; else touch web/x; fi' }
  - { id: test, check: '! { test -f api/x && test -f web/x; }' }
  - { id: review, gate: {} }
  - { id: land, action: git.merge }",
    );
    for _ in 0..2 {
        desk.run("flowsmith run -w flow --repo . --repo ../web").exits(3);
    }
    desk.sh(AT_ONCE);
    one_lands(&desk);
    assert_eq!(desk.sh("wc -l < ../moves"), "1");
}

#[test]
fn a_run_keeps_its_turn_across_a_restart() {
    let desk = rivals();
    for _ in 0..2 {
        desk.run("flowsmith run task --repo . --repo ../web").exits(3);
    }
    desk.at("before-web-1", "until test -f ../go; do sleep 0.05; done; die");
    // Time for the other run to overtake, if it would.
    desk.at("before-web-2", "sleep 3");
    desk.sh("flowsmith approve g1; until grep -qs web ../moves; do sleep 0.05; done");
    desk.sh("flowsmith approve g2");
    until("r2 is in the queue", || step(&desk.status("r2"), "land")["activity"] == "Merging");
    desk.sh("touch ../go");
    assert_eq!(one_lands(&desk), "r1");
    assert_eq!(desk.sh("cat ../moves"), "api\nweb\nweb");
}
