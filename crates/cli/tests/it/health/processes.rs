//! `doctor --kill-zombies` ends what is provably ours, and nothing else.

use std::process::Child;

use flowsmith_testkit::world::{is_alive, until};

use super::*;

/// A process of the test's own, in its own session.
struct Bystander(Child);

impl Bystander {
    /// It is named like us.
    fn marked(world: &World, mark: &str) -> Self {
        let mut command = world.command("setsid");
        let script = "exec -a 'flowsmith daemon serve' sleep 300";
        let child =
            command.args(["bash", "-c", script]).env("FLOWSMITH_OWNER", mark).spawn().unwrap();
        let line = format!("/proc/{}/cmdline", child.id());
        until("it runs", || std::fs::read(&line).unwrap().starts_with(b"flowsmith"));
        Self(child)
    }

    fn lives(&self) -> bool {
        is_alive(self.0.id().into())
    }
}

impl Drop for Bystander {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Starts a run whose step stays, and gives that step's process id and mark.
fn working(world: &World) -> (u64, String) {
    world.settings("sandbox: {use: off}");
    let script = r#"echo "$$ $FLOWSMITH_OWNER" > "$ROOT/step"; exec sleep 300"#;
    world.workflow(&json!({"name": "flow", "steps": [{"id": "stay", "run": script}]}).to_string());
    world.sh("flowsmith run -w flow --detach");
    let read = || std::fs::read_to_string(world.root.join("step")).unwrap_or_default();
    until("the step runs", || read().ends_with('\n'));
    let line = read();
    let (pid, mark) = line.trim().split_once(' ').unwrap();
    (pid.parse().unwrap(), mark.into())
}

#[test]
fn what_a_killed_daemon_left_is_ended_and_others_survive() {
    let (world, other) = (world(), world());
    let ((left, _), (theirs, their_mark)) = (working(&world), working(&other));
    let bystanders = ["", "nobody", &their_mark].map(|mark| Bystander::marked(&world, mark));
    let daemon = world.daemon().unwrap();
    let guard: u64 = world.sh(&format!("cut -d' ' -f4 /proc/{daemon}/stat")).parse().unwrap();
    for pid in [guard, daemon] {
        world.sh(&format!("kill -KILL {pid}"));
        until("it is gone", || !is_alive(pid));
    }
    let view = doctor(&world, "-c processes --fix");
    assert_eq!(statuses(&view), "warning kill-zombies");
    assert!(text(&view["findings"][0]["seen"]).contains(&format!("({left})")) && is_alive(left));
    assert_eq!(statuses(&doctor(&world, "-c processes --kill-zombies")), "ok");
    assert!(!is_alive(left) && is_alive(theirs) && bystanders.iter().all(Bystander::lives));
}

#[test]
fn beside_a_daemon_only_what_no_live_work_owns_is_ended() {
    let world = world();
    let (step, mark) = working(&world);
    let home = mark.split_once(':').unwrap().0;
    let [of_the_step, of_the_past] =
        [&mark, &format!("{home}:past")].map(|it| Bystander::marked(&world, it));
    world.run("flowsmith doctor -c processes").exits(0).says("1 process left");
    assert_eq!(statuses(&doctor(&world, "-c processes --kill-zombies")), "ok");
    assert!(is_alive(step) && of_the_step.lives() && !of_the_past.lives());

    // With no socket, nothing tells which process the daemon is.
    world.sh("cd \"$FLOWSMITH_HOME\"; mv daemon.sock a; mv for-agents/agent.sock b");
    let view = doctor(&world, "-c daemon,processes --fix --kill-zombies");
    world.sh("cd \"$FLOWSMITH_HOME\"; mv a daemon.sock; mv b for-agents/agent.sock");
    assert_eq!(statuses(&view), "failed, unknown");
    assert_eq!(world.status("r1")["status"], "running");
    assert!(is_alive(step));
}
