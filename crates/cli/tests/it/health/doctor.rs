//! `doctor` on a broken installation.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixListener,
};

use flowsmith_testkit::real::isolated;

use super::*;
use crate::terminal::Terminal;

fn used_world() -> World {
    let world = world();
    world.sh("flowsmith memory store -k tea --value 'Tea is at four.'; flowsmith index");
    world
}

#[test]
fn without_a_flag_it_changes_nothing_and_starts_nothing() {
    let mut world = used_world();
    world.sh("flowsmith daemon stop");
    let asked = search::hub(&mut world, true);
    let before = snapshot(&world);
    let view = doctor(&world, "");
    let found = by_component(&view);
    assert_eq!(found.len(), flowsmith_protocol::method::Component::WORDS.len());
    for component in ["git", "settings", "databases", "index", "processes"] {
        assert_eq!(found[component], "ok", "{view}");
    }
    // The scripted agent tells neither its version nor its sign-in.
    assert_eq!([found["agents"], found["sign-in"]], ["unknown"; 2]);
    assert_eq!([found["daemon"], found["model"]], ["skipped", "warning"]);
    assert_eq!(snapshot(&world), before);
    assert!(asked.lock().unwrap().is_empty() && world.prompts().is_empty());
    assert_eq!(world.processes(), [""; 0]);
    world.run("flowsmith healer -c GIT").exits(0).says("1 ok");
    world.run("flowsmith doctor -c gut").exits(2);
}

#[test]
fn it_works_with_no_home_no_repository_and_no_git() {
    let world = world();
    world.sh("rm -r \"$FLOWSMITH_HOME\" .git");
    assert_eq!(statuses(&doctor(&world, "-c git")), "ok");
    world.sh("git init -q");
    assert_eq!(statuses(&doctor(&world, "-c git")), "warning");
    world.sh("rm ../bin/git");
    let view = doctor(&world, "");
    assert_eq!([by_component(&view)["git"], by_component(&view)["agents"]], ["failed"; 2]);
    assert!(!world.home.exists());
    world.sh("touch \"$FLOWSMITH_HOME\"");
    let view = doctor(&world, "-c disk,daemon");
    assert_eq!(Vec::from_iter(by_component(&view).into_values()), ["failed"; 2]);
}

#[test]
fn what_broken_settings_hide_is_not_called_fine() {
    let world = world();
    world.settings("sandbox: {use: off}");
    assert_eq!(statuses(&doctor(&world, "-c sandbox")), "warning");
    world.settings("stall: [");
    world.write(".flowsmith/config.yaml", "chekcs: []\n");
    assert_eq!(statuses(&doctor(&world, "-c settings --fix")), "failed, failed");
    assert_eq!(
        statuses(&doctor(&world, "-c agents,sign-in,sandbox,model,hooks")),
        ["unknown"; 5].join(", ")
    );
}

#[test]
fn settings_that_routing_refuses_are_not_valid() {
    let world = world();
    for routing in ["pins: {tester: nosuch}", "agents: [nosuch]", "sizes: {nosuch: {small: a}}"] {
        world.write("$FLOWSMITH_HOME/config.yaml", &format!("routing: {{{routing}}}\n"));
        world.run("flowsmith doctor -c settings").exits(1).says("config.yaml").says("`nosuch`");
    }
    world.write("$FLOWSMITH_HOME/config.yaml", "agent: auto\nrouting: {agents: [qwen]}\n");
    program(&world, "../bin/qwen", "echo 1.2.3");
    assert_eq!(statuses(&doctor(&world, "-c settings,agents")), "ok, ok");
}

#[test]
fn an_agent_that_cannot_be_installed_or_does_not_run_fails_with_the_cause() {
    let world = world();
    world.write("$FLOWSMITH_HOME/config.yaml", "agent: qwen\n");
    let view = doctor(&world, "-c agents --install --yes");
    let remedy = text(&view["findings"][0]["remedy"]);
    assert!(remedy.contains("Node.js") && !remedy.contains("--install"), "{view}");
    program(&world, "../bin/qwen", "printf 'TypeError: no fetch\\nNode.js v12\\n' >&2; exit 1");
    world.run("flowsmith doctor -c agents").exits(1).says("exit code 1: TypeError: no fetch");
}

#[test]
fn a_stopped_process_is_named_and_not_killed() {
    let world = used_world();
    let pid = world.daemon().unwrap();
    assert_eq!(statuses(&doctor(&world, "-c daemon")), "ok");
    world.sh(&format!("kill -STOP {pid}"));
    let view = doctor(&world, "-c daemon,databases,processes --fix --kill-zombies");
    world.sh(&format!("kill -CONT {pid}"));
    assert_eq!(statuses(&view), "failed, ok, ok");
    assert!(text(&view["findings"][0]["remedy"]).contains(&format!("kill -KILL {pid}")));
    assert_eq!(world.daemon(), Some(pid));
}

#[test]
fn a_daemon_of_another_release_or_protocol_is_told_apart() {
    let world = world();
    world.write("$FLOWSMITH_HOME/owner.token", "token");
    let status = json!({"role": "person", "version": "0.0.1", "pid": 1, "url": "", "home": "/", "running": []});
    let refusal = json!({"code": -32000, "message": "the daemon speaks protocol 9", "data": {"reason": "refused"}});
    for (key, value, expected) in [("result", status, "warning"), ("error", refusal, "failed")] {
        let listener = UnixListener::bind(world.home.join("daemon.sock")).unwrap();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                for line in BufReader::new(&stream).lines().map_while(Result::ok) {
                    let id = serde_json::from_str::<Value>(&line).unwrap()["id"].take();
                    writeln!(&stream, "{}", json!({"jsonrpc": "2.0", "id": id, key: value}))
                        .unwrap();
                }
            }
        });
        assert_eq!(statuses(&doctor(&world, "-c daemon --fix")), expected);
        std::fs::remove_file(world.home.join("daemon.sock")).unwrap();
    }
}

#[test]
fn damaged_databases_are_reported_and_never_touched() {
    let world = used_world();
    world.sh("flowsmith daemon stop; cd \"$FLOWSMITH_HOME\"; cp flowsmith.db ../sound; echo 'no database' > flowsmith.db
        dd if=/dev/zero of=\"$(ls memory/*.db)\" bs=4096 seek=1 count=3 conv=notrunc");
    world.run("flowsmith daemon start").exits(1);
    let before = snapshot(&world);
    let view = doctor(&world, "-c daemon,databases --fix");
    assert_eq!(statuses(&view), "failed, failed, failed");
    assert!(text(&view["findings"][0]["seen"]).contains("flowsmith.db"), "{view}");
    assert_eq!(snapshot(&world), before);

    world.sh("cd \"$FLOWSMITH_HOME\"; cp ../sound flowsmith.db; rm memory/*.db; flowsmith daemon start; flowsmith daemon stop");
    assert_eq!(statuses(&doctor(&world, "-c daemon,databases")), "skipped, ok");
    world.write("$FLOWSMITH_HOME/routing/a.json", "{");
    assert_eq!(statuses(&doctor(&world, "-c databases --fix")), "failed, ok");
    // The last byte of `user_version`.
    world.sh("printf z | dd of=\"$FLOWSMITH_HOME/flowsmith.db\" bs=1 seek=63 conv=notrunc");
    world.run("flowsmith doctor -c databases").exits(1).says("has format 122");
}

#[test]
fn a_stale_socket_and_open_permissions_are_mended() {
    let world = used_world();
    world.kill_daemon();
    world.sh("chmod 755 \"$FLOWSMITH_HOME\"; chmod 644 \"$FLOWSMITH_HOME/owner.token\"");
    let found = statuses(&doctor(&world, "-c daemon,disk"));
    assert!(found.starts_with("warning fix, warning fix, warning fix, "), "{found}");
    let view = doctor(&world, "-c daemon,disk --fix");
    assert!(
        !statuses(&view).contains("fix") && view["mended"].as_array().unwrap().len() == 3,
        "{view}"
    );
    assert_eq!(world.sh("cd \"$FLOWSMITH_HOME\"; find . -maxdepth 1 -name daemon.sock -o -name owner.token -printf %m"), "600");
}

#[test]
fn a_damaged_index_is_dropped_with_or_without_the_daemon() {
    let world = used_world();
    world.sh("touch a.txt; echo b > b.txt");
    world.run("flowsmith doctor -c index").exits(0).says("reads 1 change");
    for then in ["true", "flowsmith daemon start"] {
        world.sh(&format!("flowsmith daemon stop; echo 'no database' > \"$(ls \"$FLOWSMITH_HOME\"/index/*.db)\"; {then}"));
        assert_eq!(statuses(&doctor(&world, "-c index")), "failed fix");
        assert_eq!(statuses(&doctor(&world, "-c index --fix")), "skipped");
        world.run("flowsmith search old").exits(0).says("a.txt");
    }
    let params = json!({"folder": world.repo, "components": ["daemon", "index"]});
    assert_eq!(statuses(&world.connect_as_owner().result("doctor/check", params)), "ok, ok");
}

#[test]
fn a_missing_or_damaged_model_is_fetched() {
    let mut world = world();
    assert_eq!(
        statuses(&doctor(&world, "-c model --fix")),
        "warning",
        "a named folder is only read"
    );
    let asked = search::hub(&mut world, true);
    assert_eq!(statuses(&doctor(&world, "-c model --install")), "ok");
    world.write("$FLOWSMITH_HOME/models/all-MiniLM-L6-v2/tokenizer.json", "{}");
    assert_eq!(statuses(&doctor(&world, "-c model")), "failed fix");
    assert_eq!(statuses(&doctor(&world, "-c model --fix")), "ok");
    assert_eq!(asked.lock().unwrap().len(), 3);
}

#[test]
fn an_agent_is_installed_only_with_consent() {
    let world = world();
    world.write("$FLOWSMITH_HOME/config.yaml", "agent: qwen\n");
    program(&world, "../qwen", "echo 1.2.3");
    program(
        &world,
        "../bin/npm",
        "echo \"$PWD $*\" >> \"$ROOT/asked\"; cp \"$ROOT/qwen\" \"$ROOT/bin\" || exit 7",
    );
    assert_eq!(statuses(&doctor(&world, "-c agents --fix")), "failed install");
    world
        .run("flowsmith doctor -c agents --install")
        .exits(1)
        .says("npm install -g @qwen-code/qwen-code")
        .says("--yes");
    let mut terminal = Terminal::open(&world, "flowsmith doctor -c agents --install");
    terminal.sees("npm install -g").sees("[yes/no]").types("n\n").sees("declined").exits(1);
    world.run("flowsmith doctor -c agents --install cursor --yes").exits(1).says("no package");
    world.run("flowsmith doctor --install nobody --yes").exits(2);
    assert!(!world.root.join("asked").exists());
    for _ in 0..2 {
        assert_eq!(statuses(&doctor(&world, "-c agents --install --yes")), "ok");
    }
    assert_eq!(world.sh("cat ../asked; rm ../qwen"), "/ install -g @qwen-code/qwen-code");
    world.run("flowsmith doctor -c agents --install codex --yes").exits(1).says("exit code 7");
    world.write("../bin/qwen", "#!/usr/bin/env no-such-node\n");
    world.run("flowsmith doctor -c agents").exits(1).says("interpreter");
}

#[test]
fn the_default_agent_must_be_signed_in() {
    let world = world();
    world.write("$FLOWSMITH_HOME/config.yaml", "agent: antigravity\n");
    program(&world, "../bin/agy", "echo 'Not signed in.' >&2; exit 1");
    world
        .run("flowsmith doctor -c sign-in")
        .exits(1)
        .says("not signed in")
        .says("Run `agy` and sign in");
}

#[test]
fn real_agents_are_asked_without_a_model_call_and_a_full_disk_fails() {
    isolated(|rig| {
        let mut world = World::in_rig(BINARY, &rig);
        // A login shell would add the machine's own agents.
        world.env.insert("SHELL".into(), "/bin/false".into());
        // The others take seconds each to start.
        let others = "gemini opencode qwen copilot kimi pi reasonix deepseek qoder".split(' ');
        let absent = others.map(|id| (id.to_owned(), json!({"command": ["absent"]})));
        world.settings(&format!("agents: {}", Value::Object(absent.collect())));
        let view = doctor(&world, "-c agents,sign-in");
        // Codex cannot tell whether it has a key for the rig's provider.
        assert_eq!(statuses(&view), "ok, ok, ok, unknown", "{view}");
        assert!(rig.model.requests().is_empty());
        world.env.insert("FLOWSMITH_HOME".into(), rig.small_disk.join("home").into());
        world.run("flowsmith doctor -c disk").exits(1).says("8 MB free");
    });
}
