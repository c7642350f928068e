//! The pinned agent CLIs on a clone of this repository, against the scripted model.

use flowsmith_testkit::{
    model::{Api, Step},
    real::{Rig, isolated},
    world::until,
};

use crate::*;

const FILE: &str = "crates/protocol/src/paging.rs";
const WRONG: &str = "pub fn pages(items: u32, size: u32) -> u32 {\n    items / size\n}\n";
const TEST: &str =
    "\n#[test]\nfn a_part_of_a_page_counts() {\n    assert_eq!(pages(7, 3), 3);\n}\n";

pub fn clone(rig: &Rig) -> World {
    let mut world = World::in_rig(BINARY, rig);
    world.env.insert("SOURCE".into(), concat!(env!("CARGO_MANIFEST_DIR"), "/../..").into());
    world
        .env
        .insert("RUSTC".into(), std::path::Path::new(env!("CARGO")).with_file_name("rustc").into());
    world.sh("git -c safe.directory='*' clone -q \"$SOURCE\" . 2>&1; git switch -qC main");
    world
}

fn one_breaks_and_another_mends(first: (&str, Api), second: (&str, Api)) {
    isolated(|rig| {
        let world = clone(&rig);
        let right = WRONG.replace("items / size", "items.div_ceil(size)") + TEST;
        rig.model.on(
            "Count pages",
            [Step::write(FILE, format!("{WRONG}{TEST}")), Step::say("All tests pass.")],
        );
        rig.model.on(
            "a_part_of_a_page_counts ... FAILED",
            [Step::read(FILE), Step::write(FILE, &right), Step::say("Mended.")],
        );
        world.workflow(&format!(
            r#"steps:
  - id: until_green
    repeat: {{ until: steps.test.ok, max: 2 }}
    steps:
      - id: code
        agent: {{ prompt: "{{{{ task }}}}", use: "{{{{ '{}' if round == 1 else '{}' }}}}" }}
      - id: test
        check: '"$RUSTC" --test {FILE} -o "$TMPDIR/test" && "$TMPDIR/test"'
        on_failure: continue
  - {{ id: review, gate: {{}} }}
  - {{ id: land, action: git.merge }}
"#,
            first.0, second.0
        ));

        let run = world.run("flowsmith run -w flow 'Count pages' --json").exits(3).json();
        assert_eq!(
            (text(&run["verification"]), &step(&run, "test")["attempts"]),
            ("verified", &2.into()),
            "{run}"
        );
        assert_eq!(run["gates"][0]["kind"], "approval");
        assert!(run["usage"]["output_tokens"].as_u64() > Some(0));
        let requests = rig.model.requests();
        assert_eq!(requests[0].api, first.1);
        let told = requests.iter().find(|request| request.prompt.contains("left: 2")).unwrap();
        assert_eq!(told.api, second.1);

        world.sh("flowsmith approve g1; flowsmith wait r1");
        assert_eq!(
            world.sh("git rev-parse main^{tree}"),
            text(&run["projects"][0]["evidence"][0]["tree"])
        );
        assert_eq!(world.sh("git diff --name-only main^ main; git status --porcelain"), FILE);
        assert_eq!(world.sh(&format!("cat {FILE}")), right.trim_end());
        world.until_no_process_is_left();
    });
}

#[test]
fn codex_mends_what_claude_code_broke() {
    one_breaks_and_another_mends(("claude", Api::Anthropic), ("codex", Api::Responses));
}

#[test]
fn gemini_mends_what_claude_code_broke() {
    one_breaks_and_another_mends(("claude", Api::Anthropic), ("gemini", Api::Gemini));
}

#[test]
fn gemini_mends_its_own_work() {
    one_breaks_and_another_mends(("gemini", Api::Gemini), ("gemini", Api::Gemini));
}

#[test]
fn codex_mends_what_opencode_broke() {
    one_breaks_and_another_mends(("opencode", Api::Chat), ("codex", Api::Responses));
}

#[test]
fn claude_code_asks_at_gates_and_resumes_after_a_killed_daemon() {
    isolated(|rig| {
        let world = clone(&rig);
        world.settings("sandbox: {ask: true}");
        let steps = [
            Step::ask("Which size?", &["10", "50"]),
            Step::shell("python3 -V; echo half > half.txt"),
            Step::say("Halfway."),
            Step::Hang,
        ];
        rig.model.on("Count pages", steps);
        let run = world
            .run("flowsmith run 'Count pages' --agent claude --rounds 1 --json")
            .exits(3)
            .json();
        assert_eq!(
            [&run["gates"][0]["kind"], &run["gates"][0]["title"]],
            ["question", "Which size?"]
        );
        let run = world.run("flowsmith answer g1 50 >&2; flowsmith wait r1 --json").exits(3).json();
        assert_eq!(run["gates"][0]["kind"], "permission");
        world.sh("flowsmith approve g2");
        until("the agent hangs", || world.run("flowsmith logs r1").stdout.contains("Halfway."));

        rig.model.on(
            "cut short by a restart",
            [Step::write("rest.txt", "rest\n"), Step::say("Finished.")],
        );
        world.kill_daemon();
        let run = world.run("flowsmith wait r1 --json").exits(3).json();
        assert_eq!(run["gates"][0]["kind"], "approval", "{run}");
        assert_eq!(world.in_worktree("r1", "cat half.txt rest.txt"), "half\nrest");
        assert!(rig.model.requests().pop().unwrap().body.contains("Which size?"));
        world.until_no_process_is_left();
    });
}
