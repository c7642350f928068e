//! The cockpit's terminals, with real shells.

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_testkit::world::{Rpc, is_alive, until};

use crate::*;

struct Terminal {
    rpc: Rpc,
    id: Value,
    cursor: u64,
    seen: Vec<u8>,
}

fn request(world: &World, command: &str, program: Value) -> Value {
    json!({"command": command, "folder": world.repo, "program": program, "columns": 100, "rows": 30})
}

/// An interactive shell that reads no profile.
fn bash() -> Value {
    json!(["bash", "--noprofile", "--norc"])
}

impl Terminal {
    fn open(world: &World, program: Value) -> Self {
        let mut rpc = world.connect_as_owner();
        let id = rpc.result("terminal/open", request(world, "first", program))["id"].take();
        Self { rpc, id, cursor: 0, seen: Vec::new() }
    }

    fn call(&mut self, method: &str, mut params: Value) -> Value {
        params["terminal"] = self.id.clone();
        self.rpc.call(method, params)
    }

    fn enter(&mut self, text: &str) {
        assert_eq!(self.call("terminal/write", json!({"text": text})).get("error"), None);
    }

    fn read(&mut self) -> Value {
        let page = self.call("terminal/read", json!({"cursor": self.cursor}))["result"].take();
        self.cursor = page["next"].as_u64().unwrap();
        self.seen.extend(BASE64_STANDARD.decode(text(&page["base64"])).unwrap());
        page
    }

    #[track_caller]
    fn shows(&mut self, words: &str) {
        let mut has_ended = false;
        while !String::from_utf8_lossy(&self.seen).contains(words) {
            assert!(!has_ended, "{words:?} is not in {:?}", String::from_utf8_lossy(&self.seen));
            has_ended = self.read()["ended"] == true;
        }
    }
}

const SIZE: &str = "python3 -c 'import os; print(*os.get_terminal_size(), sep=\"x\")'\r";

#[test]
fn the_login_shell_gets_a_terminal_in_the_folder_and_no_token() {
    let mut world = world();
    let shell =
        "#!/bin/sh\n[ -t 0 ] && echo \"$1|$TERM|${FLOWSMITH_TOKEN-none}|$PWD\" > /dev/tty\n";
    world.write("../shell", shell);
    world.sh("chmod +x ../shell");
    world.env.insert("SHELL".into(), world.root.join("shell").into());
    let mut terminal = Terminal::open(&world, Value::Null);
    terminal.shows(&format!("-l|xterm-256color|none|{}\r\n", world.repo.display()));
    while terminal.read()["ended"] == false {}
    let listed = terminal.rpc.result("terminal/list", json!({}));
    assert_eq!((text(&listed[0]["title"]), &listed[0]["ended"]), ("shell", &true.into()));
    assert_eq!(
        terminal.call("terminal/write", json!({"text": "x"}))["error"]["data"]["reason"],
        "refused"
    );
}

#[test]
fn typing_resizing_and_ctrl_c_work_and_another_client_gets_it_all_again() {
    let world = world();
    let mut terminal = Terminal::open(&world, bash());
    terminal.enter(SIZE);
    terminal.shows("100x30");
    terminal.call("terminal/resize", json!({"columns": 61, "rows": 17}));
    terminal.enter(SIZE);
    terminal.shows("61x17");
    terminal.enter("sh -c 'echo 你好$((1 + 1)); exec sleep 1000'\r");
    terminal.shows("你好2");
    terminal.enter("\x03");
    until("the sleep is interrupted", || {
        !world.processes().iter().any(|it| it.starts_with("sleep"))
    });
    terminal.enter("echo status$?\r");
    terminal.shows("status130");

    let mut reloaded = Terminal::open(&world, bash());
    assert_eq!(reloaded.id, terminal.id);
    reloaded.shows("status130");
    assert!(reloaded.seen.starts_with(&terminal.seen));
}

#[test]
fn of_a_flood_only_the_end_is_kept_and_the_daemon_goes_on_answering() {
    let world = world();
    let flood = "import sys\nsys.stdout.write('y' * 5_000_000 + 'END')";
    let mut terminal = Terminal::open(&world, json!(["python3", "-c", flood]));
    until("it has ended", || terminal.rpc.result("terminal/list", json!({}))[0]["ended"] == true);
    assert_eq!(terminal.read()["start"], 5_000_003 - (1 << 20));
    terminal.shows("yEND");
    assert_eq!(terminal.seen.len(), 1 << 20);
}

#[test]
fn no_process_outlives_a_close_a_stop_or_a_kill() {
    for ending in ["close", "stop", "kill"] {
        let world = world();
        let mut terminal = Terminal::open(&world, bash());
        let stubborn = "sh -c 'trap \"\" HUP TERM; echo $$ >> ../pids; exec sleep 1000'";
        terminal.enter(&format!(
            "{stubborn} & (setsid {stubborn} &); echo $$ >> ../pids; {stubborn}\r"
        ));
        let pids = || std::fs::read_to_string(world.root.join("pids")).unwrap_or_default();
        until("all four run", || pids().lines().count() == 4);
        let any_lives = || pids().lines().any(|pid| is_alive(pid.parse().unwrap()));
        match ending {
            "close" => drop(terminal.call("terminal/close", json!({}))),
            "stop" => drop(world.sh("flowsmith daemon stop")),
            _ => {
                world.kill_daemon();
                until("the guard has ended them", || !any_lives());
            }
        }
        assert!(!any_lives(), "{ending}");
        let mut rpc = world.connect_as_owner();
        assert_eq!(rpc.result("terminal/list", json!({})), json!([]));
        assert_ne!(rpc.result("terminal/open", request(&world, "next", bash()))["id"], terminal.id);
    }
}

#[test]
fn input_for_a_program_that_does_not_read_is_bounded_and_close_still_works() {
    let world = world();
    let deaf = "import time, tty; tty.setraw(0); print('ready', flush=True); time.sleep(1000)";
    let mut terminal = Terminal::open(&world, json!(["python3", "-c", deaf]));
    terminal.shows("ready");
    let mut write = |bytes| {
        terminal.call("terminal/write", json!({"text": "x".repeat(bytes)}))["error"]["data"]["reason"].take()
    };
    assert_eq!(write((1 << 20) + 1), "invalid");
    assert!((0..20).any(|_| write(100_000) == "refused"));
    terminal.call("terminal/close", json!({}));
    world.until_no_process_is_left();
}

#[test]
fn bad_requests_and_one_terminal_too_many_are_refused() {
    let world = world();
    let mut rpc = world.connect_as_owner();
    for (key, value, words) in [
        ("folder", json!(world.root.join("gone")), "there is no folder"),
        ("folder", json!("api"), "not a whole path"),
        ("program", json!([]), "empty"),
        ("program", json!(["absent"]), "absent was not found"),
        ("program", json!(["./a.txt"]), "a.txt was not found"),
        ("rows", json!(0), "columns and rows"),
    ] {
        let mut params = request(&world, "bad", bash());
        params[key] = value;
        let reply = rpc.call("terminal/open", params);
        assert!(text(&reply["error"]["message"]).contains(words), "{reply}");
    }
    let mut first = Terminal::open(&world, json!(["cat"]));
    let mut open =
        |n: u32| rpc.call("terminal/open", request(&world, &n.to_string(), json!(["cat"])));
    assert!((2..=32).all(|n| open(n).get("result").is_some()));
    assert_eq!(open(33)["error"]["message"], "32 terminals are open");
    first.enter("\x04");
    while first.read()["ended"] == false {}
    assert_eq!(open(33)["result"]["title"], "cat");
}

#[test]
fn a_terminal_for_an_agent_has_its_proxy_and_variables() {
    let world = world();
    let settings = "agents: { claude: { proxy: 'http://proxy.invalid:1', env: { MINE: here } } }";
    std::fs::write(world.home.join("config.yaml"), settings).unwrap();
    let mut params = request(&world, "first", json!(["sh", "-c", "echo $MINE $HTTPS_PROXY"]));
    params["agent"] = "claude".into();
    let mut rpc = world.connect_as_owner();
    let id = rpc.result("terminal/open", params)["id"].take();
    Terminal { rpc, id, cursor: 0, seen: Vec::new() }.shows("here http://proxy.invalid:1");
}
