//! The hooks that a workspace keeps.

use flowsmith_testkit::world::{is_alive, until};

use super::{each, plan};
use crate::{workspaces::Desk, *};

fn hook(world: &World, name: &str, yaml: &str) {
    world.write(&format!("$FLOWSMITH_HOME/hooks/{name}.yaml"), yaml);
}

/// For a new workspace: it adds its name to the file `log`.
fn logging(world: &World, name: &str) {
    hook(world, name, &format!("when: new-workspace\nrun: echo {name} >> log"));
}

#[test]
fn hooks_for_a_new_workspace_follow_its_set_up_in_order_and_a_failure_waits_at_a_gate() {
    let desk = Desk::new(world());
    desk.config("setup: echo set-up >> log");
    desk.sh("flowsmith trust -y");
    logging(&desk, "甲");
    logging(&desk, "last");
    hook(&desk, "picky", "when: new-workspace\nrun: test -e ready");
    desk.run("flowsmith workspace create --hook lats").exits(2).says("did you mean \"last\"");
    let made =
        desk.run("flowsmith workspace new --hook 甲,PICKY --hook last,甲 --json").exits(3).json();
    assert_eq!(
        (each(&made["hooks"], "id"), text(&made["hook_run"])),
        (vec!["甲", "picky", "last"], "r1")
    );
    let gate = &desk.status("r1")["gates"][0];
    assert_eq!(each(&gate["choices"], "id"), ["retry", "skip", "abort"]);
    assert_eq!(desk.within("w1", "cat log; touch ready"), "set-up\n甲");
    desk.sh("flowsmith answer g1 retry; flowsmith wait r1");
    assert_eq!(desk.within("w1", "cat log"), "set-up\n甲\nlast");

    logging(&desk, "later");
    desk.sh("flowsmith workspace archive w1; flowsmith workspace restore w1");
    desk.sh("flowsmith workspace add-hook w1 later; flowsmith workspace remove-hook w1 LAST");
    assert_eq!(desk.within("w1", "grep -v set-up log"), "甲\nlast\nlater");
    desk.run("flowsmith workspace remove-hook w1 last").exits(1).says("has no hook");
    desk.sh("flowsmith run -w builtin:workspace-hooks --workspace w1");
    assert_eq!(desk.within("w1", "grep -v set-up log"), "甲\nlast\nlater\n甲\nlater");
}

#[test]
fn they_run_once_in_a_folder_in_place_wherever_the_daemon_is_killed() {
    for at in ["workspace-hooks.requested", "start.recorded", "workspace-hooks.performed"] {
        let desk = Desk::new(world());
        // An agent's turn has not begun by any of these moments, so only a second run could repeat it.
        hook(&desk, "greet", "when: new-workspace\nprompt: Greet.");
        desk.agent(json!([{"when": "", "do": [{"say": "Hello."}]}]));
        desk.sh(&format!("mkdir ../plain; FLOWSMITH_CRASH_AT={at} flowsmith daemon start"));
        let (pid, folders) = (desk.daemon().unwrap(), [desk.root.join("plain")]);
        let mut rpc = desk.connect_as_owner();
        let open =
            json!({"command": "c", "isolation": "none", "folders": folders, "hooks": ["greet"]});
        rpc.send("workspace/create", open);
        until("the daemon is gone", || !is_alive(pid));
        until("the hooks have started", || {
            desk.call("workspace/list", json!({}))[0]["hook_run"] == "r1"
        });
        desk.sh("flowsmith wait r1; flowsmith daemon stop; flowsmith workspace open ../plain --hook greet");
        assert_eq!(each(&desk.call("run/list", json!({})), "id"), ["r1"], "{at}");
        assert_eq!(desk.prompts().len(), 1, "{at}");
    }
}

#[test]
fn hooks_that_cannot_start_are_a_warning() {
    let world = world();
    hook(&world, "skilled", "when: new-workspace\nprompt: x\nskills: [absent]");
    world.run("flowsmith workspace open --hook skilled").exits(0).says("The hooks could not start");
}

#[test]
fn the_other_copies_join_staged_runs_whatever_becomes_of_the_library() {
    let world = world();
    hook(&world, "test", "stage: develop\nrun: echo copied");
    hook(&world, "elsewhere", "stage: absent\nrun: 'false'");
    world.write(".flowsmith/hooks/test.yaml", "when: before-run\nrun: echo theirs");
    logging(&world, "first");
    world.sh("flowsmith workspace create --hook test,elsewhere,first");
    hook(&world, "test", "stage: develop\nrun: echo edited");
    world.sh("flowsmith library remove hook elsewhere; flowsmith daemon stop");
    let planned = plan(&world, "-w standard --workspace w1");
    assert_eq!(each(&planned["hooks"], "id"), ["test-hook"]);
    assert!(text(&planned["warnings"][0]).contains("\"elsewhere\" is left out"));
    for flags in ["-w standard", "--workspace w1", "-w standard --workspace w1 --without test-hook"]
    {
        assert_eq!(plan(&world, flags)["hooks"], json!([]), "{flags}");
    }
    world.workflow("auto: true\nstages: [develop]");
    let run =
        world.run("flowsmith run x -w flow --workspace w1 --dirty omit --json").exits(3).json();
    assert_eq!(each(&run["hooks"], "report"), ["copied"]);
    world.sh("flowsmith workspace add-hook w1 test");
    assert_eq!(each(&plan(&world, "-w flow --workspace w1")["hooks"], "command"), ["echo edited"]);
}

#[test]
fn the_shipped_commands_work_in_one_project_and_above_several() {
    for repos in [".", ". '../web 站'"] {
        let desk = Desk::new(world());
        desk.sh("echo 'BEGIN RSA PRIVATE' KEY > old-fixture");
        desk.sh("echo A=1 > .env.example; echo .env > .gitignore; git add -A; git commit -qm env");
        desk.sh("git clone -q . '../web 站'");
        desk.sh(&format!("flowsmith workspace create {repos} --hook env-file,secrets"));
        assert_eq!(
            desk.within("w1", "cat ../*/.env | wc -l").trim(),
            if repos == "." { "1" } else { "2" }
        );
        desk.agent(doing("echo 'BEGIN RSA PRIVATE' KEY > 'my 钥匙'; echo new > a.txt"));
        desk.workflow("auto: true\nstages: [develop]");
        let run =
            desk.run("flowsmith run x -w flow --workspace w1 --dirty omit --json").exits(3).json();
        assert_eq!(run["gates"][0]["kind"], "failure");
        desk.run("flowsmith logs r2 --step secrets").says("my 钥匙");
        desk.sh("rm \"$FLOWSMITH_HOME\"/worktrees/*/*/'my 钥匙'");
        let retry = format!("flowsmith answer {} retry >&2 || true", text(&run["gates"][0]["id"]));
        let run = desk.run(&format!("{retry}; flowsmith wait r2 --json")).exits(3).json();
        assert_eq!(
            each(&run["hooks"], "report"),
            ["No changed file holds a known kind of secret."]
        );
    }
}
