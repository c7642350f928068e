//! What a person at a terminal sees and types, through `script`.

use std::{
    fs,
    io::Write,
    process::{Child, Stdio},
};

use flowsmith_testkit::world::until;
use serde_json::json;

use crate::*;

pub(crate) struct Terminal<'a> {
    world: &'a World,
    child: Child,
    read: usize,
}

impl<'a> Terminal<'a> {
    pub(crate) fn open(world: &'a World, command: &str) -> Self {
        let screen = fs::File::create(world.root.join("screen")).unwrap();
        let mut script = world.command("script");
        script
            .args(["-qefc", &format!("exec {command}"), "/dev/null"])
            .env("SHELL", "/bin/sh")
            .env("TERM", "xterm")
            .env("NO_COLOR", "1");
        Self { world, child: script.stdin(Stdio::piped()).stdout(screen).spawn().unwrap(), read: 0 }
    }

    #[track_caller]
    pub(crate) fn sees(&mut self, words: &str) -> &mut Self {
        until(&format!("the screen shows {words:?}"), || {
            let screen = fs::read(self.world.root.join("screen")).unwrap();
            let found =
                screen[self.read..].windows(words.len()).position(|part| part == words.as_bytes());
            found.map(|at| self.read += at + words.len()).is_some()
        });
        self
    }

    pub(crate) fn types(&mut self, keys: &str) -> &mut Self {
        self.child.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn exits(&mut self, code: i32) {
        let _keyboard = self.child.stdin.take();
        assert_eq!(self.child.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn dirt_trust_and_gates_are_asked_in_place() {
    let world = world();
    world.config("setup: 'true'\nchecks: [grep -q new a.txt]\n");
    world.sh("echo '# mine' >> .flowsmith/config.yaml");
    let mut terminal = Terminal::open(&world, "flowsmith run task");
    terminal.sees("Trust it? [yes/no]").types("y\n").sees("[include/omit/cancel]").types("omit\n");
    terminal.sees("Verified").sees("g1>").types("d\n").sees("+new").sees("g1>").types("s\n");
    terminal
        .sees("Tell the agent:")
        .types("Once more.\n")
        .sees("g2>")
        .types("a\n")
        .sees("verified and merged")
        .exits(0);
    assert!(text(&world.prompts()[1]["prompt"]).starts_with("Once more."));
    assert_eq!(world.sh("cat a.txt; git status --porcelain"), "new\n M .flowsmith/config.yaml");
}

#[test]
fn progress_is_live_and_ctrl_c_says_what_goes_on() {
    let world = world();
    world.agent(json!([{"do": [{"say": "Reading the router"}, "hang"]}]));
    let mut terminal = Terminal::open(&world, "flowsmith run task");
    terminal.sees("code [api]").sees("Reading the router").types("\x03");
    terminal.sees("Run r1 goes on in the background").sees("flowsmith abort r1").exits(130);
    assert_eq!(world.status("r1")["status"], "running");
}

#[test]
fn a_gate_answered_elsewhere_stops_asking() {
    let world = checked_world();
    let mut terminal = Terminal::open(&world, "flowsmith run task");
    terminal.sees("g1>");
    world.sh("flowsmith approve g1");
    terminal.sees("answered or closed elsewhere").sees("merged").exits(0);
}

#[test]
fn a_conversation_goes_on_after_an_interrupted_turn() {
    let world = world();
    world.agent(json!([{"when": "slow", "do": [{"say": "Thinking\n"}, "hang"]}, {"do": [{"say": "Quick."}]}]));
    let mut terminal = Terminal::open(&world, "flowsmith chat");
    terminal.sees("you>").types("slow\n").sees("Thinking").types("\x03").sees("interrupted");
    terminal
        .sees("you>")
        .types("next\n")
        .sees("Quick.")
        .sees("you>")
        .types("\x04")
        .sees("--session s1")
        .exits(0);
}

#[test]
fn a_slip_in_a_conversation_sends_nothing_and_keeps_what_was_set() {
    let world = world();
    world.agent(json!([{"do": [{"say": "First."}]}]));
    world.second_agent("other", json!([{"do": [{"say": "Second."}]}]));
    world.sh("touch ~/notes.txt");
    let mut terminal = Terminal::open(&world, "flowsmith chat");
    for (typed, answer) in [
        ("/agent other", "other"),
        ("/attach ~/notes.txt", "notes.txt"),
        ("/tier ro", "read-only"),
        ("/attach none.txt", "there is no file"),
        ("\x1b[Aoops", "not sent"),
        ("/help", "set up the next turn"),
        ("hi", "Second."),
    ] {
        terminal.sees("you>").types(&format!("{typed}\n")).sees(answer);
    }
    terminal.sees("you>").types("/exit\n").sees("--session s1").exits(0);
    assert!(
        world.prompts().len() == 1 && text(&world.prompts()[0]["prompt"]).contains("notes.txt")
    );
}
