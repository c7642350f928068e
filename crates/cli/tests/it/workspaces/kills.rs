//! The daemon is killed after each git command that writes. A restart alone must finish the change, and the command,
//! sent again, must do nothing twice.

use flowsmith_testkit::world::is_alive;

use super::*;

const KILLER: &str = r#"
real "$@"; code=$?
case " $* " in *" update-ref "*|*" checkout-index "*|*" read-tree --reset "*|*" --refresh "*|*" worktree add "*)
  if test -e "$ROOT/armed"; then
    read pid at < "$ROOT/armed"; echo >> "$ROOT/points"
    if test $(wc -l < "$ROOT/points") = $at; then rm "$ROOT/armed"; kill -9 $pid; fi
  fi;;
esac
exit $code"#;

/// `prepare` gives the parameters for a round, and `check` gets the reply to them.
fn at_each_point(desk: &Desk, method: &str, prepare: impl Fn() -> Value, check: impl Fn(Value)) {
    let (mut point, mut points) = (0, 0);
    while point <= points {
        let (params, mut rpc) = (desk.numbered(prepare()), desk.connect_as_owner());
        let pid = desk.daemon().unwrap();
        desk.sh(&format!(": > ../points; echo {pid} {point} > ../armed"));
        if point == 0 {
            rpc.result(method, params.clone());
            points = desk.sh("rm ../armed; wc -l < ../points").parse().unwrap();
            assert!(points > 1);
        } else {
            rpc.send(method, params.clone());
            until("the daemon is gone", || !is_alive(pid));
        }
        check(desk.call(method, params));
        assert_eq!(desk.sh("find .git -name '*.lock' -o -name '*-staging'"), "", "point {point}");
        point += 1;
    }
}

fn desk() -> Desk {
    let desk = Desk::new(world());
    desk.shim_git(KILLER);
    desk
}

fn order(action: Value) -> Value {
    json!({"workspace": "w1", "action": action})
}

#[test]
fn in_the_middle_of_creating() {
    let (desk, count) = (desk(), Cell::new(0));
    desk.sh("git clone -q . ../web");
    at_each_point(
        &desk,
        "workspace/create",
        || desk.creation("worktree", &["api", "web"]),
        |view| {
            count.set(count.get() + 1);
            let id = text(&view["id"]);
            assert_eq!(
                desk.within(id, "git status --porcelain; cat a.txt ../web/a.txt; ls .."),
                "old\nold\napi\nweb"
            );
            assert_eq!(json!([view["preparing"], view["warnings"]]), json!([false, []]));
            assert_eq!(desk.list().len(), count.get());
            assert_eq!(desk.sh("git branch --list 'flowsmith/*' | wc -l"), count.get().to_string());
        },
    );
}

#[test]
fn in_the_middle_of_archiving() {
    let desk = desk();
    desk.create("worktree", &["api"]);
    desk.within("w1", WORK);
    let (before, round) = (Cell::new(String::new()), Cell::new(0));
    let prepare = || {
        // A tree that is already pinned would take fewer commands.
        round.set(round.get() + 1);
        before.set(desk.within("w1", &format!("echo {} > round; {FINGERPRINT}", round.get())));
        order(json!({"type": "archive"}))
    };
    at_each_point(&desk, "workspace/control", prepare, |view| {
        assert_eq!(
            (&view["archived"], desk.sh("ls ../home/worktrees")),
            (&json!(true), String::new())
        );
        desk.control("w1", json!({"type": "restore"}));
        assert_eq!(desk.within("w1", FINGERPRINT), before.take());
    });
}

#[test]
fn in_the_middle_of_discarding_in_place() {
    let (desk, round) = (desk(), Cell::new(0));
    desk.create("none", &["api"]);
    let state = "git status --porcelain; git show :a.txt; cat a.txt b.txt keep";
    let before = Cell::new(String::new());
    let prepare = || {
        round.set(round.get() + 1);
        let edit = "echo staged$n > a.txt; git add a.txt; for f in a.txt b.txt keep; do echo $n > $f; done";
        before.set(desk.sh(&format!("n={}; {edit}; {state}", round.get())));
        order(desk.discarding("w1", json!(["a.txt", "b.txt"])))
    };
    at_each_point(&desk, "workspace/control", prepare, |_| {
        assert_eq!(desk.sh("git status --porcelain; cat a.txt"), "?? keep\nold");
        let undone = desk.control("w1", json!({"type": "undo"}));
        assert!(!undone["actions"].to_string().contains("undo"));
        assert_eq!(desk.sh(state), before.take());
    });
}

#[test]
fn in_the_middle_of_updating() {
    let (desk, round) = (desk(), Cell::new(0));
    desk.create("worktree", &["api"]);
    let prepare = || {
        round.set(round.get() + 1);
        desk.sh(&format!("echo {} > a.txt; git commit -qam base", round.get()));
        desk.within("w1", &format!("echo {} > own", round.get()));
        order(json!({"type": "update"}))
    };
    at_each_point(&desk, "workspace/control", prepare, |_| {
        assert_eq!(desk.within("w1", "cat a.txt own"), format!("{0}\n{0}", round.get()));
        assert_eq!(
            (desk.changed("w1"), &desk.changes("w1")["behind"]),
            ("added own".into(), &json!(0))
        );
    });
}

#[test]
fn a_restart_finishes_a_change_that_nobody_asks_for_again() {
    let desk = Desk::new(world());
    let crash = |at: &str, method: &str, params: Value| {
        desk.run("flowsmith daemon stop");
        desk.sh(&format!("FLOWSMITH_CRASH_AT=workspace-{at} flowsmith daemon start"));
        let (pid, mut rpc) = (desk.daemon().unwrap(), desk.connect_as_owner());
        rpc.send(method, desk.numbered(params));
        drop(rpc);
        until("the daemon is gone", || !is_alive(pid));
    };
    crash("make.requested", "workspace/create", desk.creation("worktree", &["api"]));
    desk.prepared();
    let before = desk.within("w1", &format!("{WORK}; {FINGERPRINT}"));
    crash("archive.performed", "workspace/control", order(json!({"type": "archive"})));
    assert_eq!(desk.list()[0]["archived"], true);
    crash("restore.requested", "workspace/control", order(json!({"type": "restore"})));
    until("it is back", || desk.list()[0]["archived"] == false);
    assert_eq!(desk.within("w1", FINGERPRINT), before);
}
