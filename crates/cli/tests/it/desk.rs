//! The folder picker and the person's editors.

use flowsmith_testkit::world::{is_alive, until};

use crate::*;

fn names(view: &Value) -> Vec<&str> {
    view["entries"].as_array().unwrap().iter().map(|entry| text(&entry["name"])).collect()
}

#[test]
fn the_picker_lists_folders_with_hidden_ones_last_and_marks_repositories() {
    let world = world();
    world.sh("cd ~; mkdir .cache Zoo 项目; touch file; ln -s ../api api; ln -s gone broken");
    let mut rpc = world.connect_as_owner();
    let home = rpc.result("folder/list", json!({}));
    assert_eq!(names(&home), ["api", "Zoo", "项目", ".cache"]);
    assert_eq!(
        (&home["entries"][0]["is_repo"], &home["entries"][1]["is_repo"]),
        (&true.into(), &false.into())
    );
    assert_eq!(home["parent"], json!(world.root));
    assert_eq!(rpc.result("folder/list", json!({"path": "~/Zoo/../"})), home);
    assert_eq!(rpc.result("folder/list", json!({"path": "~/api"}))["is_repo"], true);
    for (path, reason) in [("~/gone", "not-found"), ("~/file", "invalid"), ("Zoo", "invalid")] {
        assert_eq!(
            rpc.call("folder/list", json!({"path": path}))["error"]["data"]["reason"],
            reason
        );
    }
    world.sh("cd ~/Zoo; mkdir $(seq 2003)");
    let many = rpc.result("folder/list", json!({"path": "~/Zoo"}));
    assert_eq!((names(&many).len(), &many["omitted"]), (2000, &3.into()));
}

#[test]
fn an_editor_gets_the_path_as_it_is_and_outlives_runs_a_stop_and_a_kill() {
    for ending in ["stop", "kill"] {
        let world = checked_world();
        // As real ones do, it leaves a window behind that shows nothing of where it came from.
        let code = "#!/bin/sh\nprintf %s \"$1\" > \"$ROOT/given\"\n\
            setsid env -i \"$ROOT/bin/sleep\" 120 & echo $! > \"$ROOT/p\"; mv \"$ROOT/p\" \"$ROOT/pid\"\n";
        world.write("../bin/code", code);
        world.write("../bin/subl", "#!/bin/sh\nexit 7\n");
        world.write("../$(touch x); -n/a", "");
        world.sh("chmod +x ../bin/code ../bin/subl");
        let mut rpc = world.connect_as_owner();
        let listed = rpc.result("editor/list", json!({}));
        assert_eq!(
            listed,
            json!([{"id": "vscode", "name": "VS Code"}, {"id": "sublime", "name": "Sublime Text"}])
        );

        let path = world.root.join("$(touch x); -n");
        let mut open =
            |editor, path| rpc.call("editor/open", json!({"editor": editor, "path": path}));
        assert_eq!(open("zed", json!(path))["error"]["data"]["reason"], "not-found");
        assert_eq!(open("vscode", json!("--help"))["error"]["data"]["reason"], "invalid");
        assert_eq!(open("vscode", json!(path)).get("error"), None);
        until("the window is open", || world.root.join("pid").exists());
        assert_eq!(json!(world.sh("cat ../given")), json!(path));

        let pid = world.sh("cat ../pid").parse().unwrap();
        let world = at_the_gate(world);
        if ending == "kill" {
            world.kill_daemon();
        }
        world.sh("flowsmith daemon stop");
        until("the guard is gone", || {
            !world.processes().iter().any(|it| it.contains("daemon guard"))
        });
        world.sh("flowsmith daemon start");
        assert!(is_alive(pid), "{ending}");
        world.sh(&format!("kill {pid}"));
        world.until_no_process_is_left();
    }
}
