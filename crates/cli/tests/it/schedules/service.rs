//! The user's service, with a stand-in for `systemctl` and a scratch home.

use std::process::Stdio;

use super::*;

const UNIT: &str = "\"$HOME\"/.config/systemd/user/flowsmith-*.service";

fn with_systemctl(script: &str) -> World {
    let world = world_at("2027-01-01T00:00");
    world
        .write("../bin/systemctl", &format!("#!/bin/sh\necho \"$*\" >> \"$ROOT/calls\"\n{script}"));
    world.sh("chmod +x ../bin/systemctl");
    world
}

#[test]
fn the_service_is_installed_known_and_removed() {
    let world = with_systemctl("");
    world.run("flowsmith daemon install --dry-run").exits(0).says("WantedBy=default.target");
    assert_eq!(world.sh("ls -A \"$HOME\"; test ! -e ../calls"), "");

    world.run("flowsmith daemon install").exits(0).says("loginctl enable-linger");
    let name = world.sh(&format!("basename {UNIT}"));
    assert_eq!(
        world.sh("cat ../calls"),
        format!("--user daemon-reload\n--user enable --now {name}")
    );
    world.run(&format!("cat {UNIT}")).says(&format!("\"FLOWSMITH_HOME={}\"", world.home.display()));
    let made = world.run("flowsmith schedule create -w flow --cron @daily --json").json();
    assert_eq!(made["warnings"], json!([]));
    assert_eq!(world.run("flowsmith daemon status --json").json()["service"]["installed"], true);

    world.sh(&format!("flowsmith daemon uninstall --dry-run; test -e {UNIT}"));
    world.sh(&format!("flowsmith daemon uninstall; test ! -e {UNIT}"));
    assert_eq!(world.sh("tail -n +3 ../calls"), format!("--user disable --now {name}"));
    world.run("flowsmith daemon uninstall").exits(0).says("No service is installed");
    world.run("flowsmith daemon status").says("does not start at login");
}

#[test]
fn a_manager_that_refuses_leaves_nothing_installed() {
    let world = with_systemctl("echo 'Failed to connect to bus' >&2; exit 1");
    world.run("flowsmith daemon install").exits(1).says("connect to bus").says("daemon run");
    world.sh(&format!("test ! -e {UNIT}"));
}

#[test]
fn the_services_daemon_takes_over_from_one_that_is_running() {
    let world = world_at("2027-01-01T00:00");
    world.sh("flowsmith schedule create -w flow --cron '0 3 * * *'");
    let first = world.daemon();
    let mut command = world.command("flowsmith");
    let log = std::fs::File::create(world.root.join("service.log")).unwrap();
    let mut service =
        command.args(["daemon", "run"]).stdout(Stdio::null()).stderr(log).spawn().unwrap();
    until("it waits", || world.sh("cat ../service.log").contains("takes over"));
    assert_eq!(world.daemon(), first);
    world.kill_daemon();
    set_clock(&world, "2027-01-01T03:00");
    until("it has run the job", || world.repo.join("notes").exists());
    world.sh(&format!("kill {}", service.id()));
    assert!(service.wait().unwrap().success());
    assert_eq!(world.daemon(), None);
}
