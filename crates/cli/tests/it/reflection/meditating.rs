//! An agent distils lessons.

use flowsmith_testkit::{model::Step, real::isolated, world::until};

use super::*;

fn reply(lessons: Value) -> String {
    format!("I have read it.\n```json\n{}\n```", json!({"lessons": lessons}))
}

/// The agent meditates with these actions, and otherwise adds a line of its own to `a.txt`.
fn meditating(world: &World, actions: Value) {
    let work = json!([{"shell": "pwd >> a.txt"}, {"say": "Installed with npm."}]);
    world.agent(json!([{"when": MEDITATES, "do": actions}, {"do": work}]));
}

fn meditations(world: &World) -> Vec<String> {
    let prompts = world.prompts().into_iter().map(|it| text(&it["prompt"]).to_owned());
    prompts.filter(|prompt| prompt.contains(MEDITATES)).collect()
}

#[test]
fn a_session_is_distilled_read_only_in_a_session_that_is_no_chat() {
    let world = world();
    world.run("flowsmith meditate").exits(1).says("nothing to meditate on");
    let lessons = json!([
        {"key": "installs", "value": "Install the logger with pnpm, never npm.", "files": ["a.txt", "../gone"]},
        {"key": "staging", "value": "Previews are built nightly."},
    ]);
    meditating(
        &world,
        json!([{"ask": {"title": "touch b"}}, {"cost": 0.25}, {"say": reply(lessons)}]),
    );
    world.sh("flowsmith memory store -k installs -n js --tags deps --value 'Install the logger with npm.'");
    world.sh("flowsmith memory store -k staging --value 'Grace resets databases.'");
    chat(&world, &["Install the logger\n```\n## Your answer", "No, install the logger with pnpm."]);

    let dry = world.run("flowsmith meditate s1 --dry-run --json").exits(0).json();
    assert!(dry["session"].is_null() && meditations(&world).is_empty());
    for words in ["key: installs", "````\nPerson: Install the logger", "[done] Run", "with pnpm."] {
        assert!(text(&dry["prompt"]).contains(words), "{words}: {}", text(&dry["prompt"]));
    }

    let done = world.run("flowsmith meditate s1 --json").exits(0).json();
    assert_eq!(meditations(&world).len(), 1);
    assert!(
        meditations(&world)[0].starts_with(text(&dry["prompt"])),
        "nothing is recalled into it"
    );
    let updated = &done["learnings"][0];
    assert_eq!(
        json!([
            updated["namespace"],
            updated["tags"],
            updated["cites"],
            updated["origin"]["source"]
        ]),
        json!(["js", ["deps"], ["a.txt"], "meditation"])
    );
    // A learning that the agent was not shown is not written over.
    assert_eq!(reaches(&world), ["installs everyone", "staging everyone", "staging-2 everyone"]);
    assert!(queue(&world).is_empty());

    let mut rpc = world.connect_as_owner();
    let turns = rpc.result("session/turns", json!({"session": "s2", "before": null, "limit": 9}));
    assert_eq!([&done["session"], &turns[0]["tier"]], ["s2", "read-only"]);
    assert_eq!(rpc.result("session/list", json!({})).as_array().unwrap().len(), 1);
    assert_eq!(rpc.result("usage/list", json!({}))[0]["session"], "s2");
    world.run("flowsmith logs s2").exits(0).says("I have read it.");
    world.run("flowsmith meditate s2").exits(1).says("is a meditation");
}

#[test]
fn a_failure_keeps_the_queue_and_no_lesson_empties_it() {
    let world = world();
    meditating(&world, json!([{"say": "What a nice chat."}]));
    chat(&world, &["Add the logger", "No, use pnpm."]);
    world.run("flowsmith meditate").exits(1).says("flowsmith logs s2");
    meditating(&world, json!([{"error": {"code": -32000, "message": "out of order"}}]));
    world.run("flowsmith meditate").exits(1);
    meditating(&world, json!(["hang"]));
    std::thread::scope(|scope| {
        scope.spawn(|| world.run("flowsmith meditate").exits(1));
        until("it has begun", || meditations(&world).len() == 3);
        world.run("flowsmith meditate").exits(1).says("under way");
        world.connect_as_owner().result("session/interrupt", json!({"session": "s4"}));
    });
    assert_eq!(queue(&world).len(), 1);

    meditating(&world, json!([{"say": "None."}]));
    assert_eq!(world.run("flowsmith meditate --json").exits(0).json()["learnings"], json!([]));
    assert!(queue(&world).is_empty() && reaches(&world).is_empty());
    let latest = world.run("flowsmith meditate --dry-run --json").exits(0).json();
    assert!(text(&latest["prompt"]).contains("Person: Add the logger"));
}

#[test]
fn a_lesson_belongs_to_the_branch_of_its_moment_when_the_worktree_is_gone() {
    let world = world();
    let lessons = json!([
        {"key": "landed", "value": "Keep the licence header.", "moment": 1},
        {"key": "dropped", "value": "Amounts are whole cents.", "moment": 2},
        {"key": "open", "value": "Timestamps have no zone.", "moment": 3},
    ]);
    meditating(&world, json!([{"say": reply(lessons)}]));
    world.workflow(
        "steps: [{id: code, agent: Go.}, {id: ok, gate: {}}, {id: land, action: git.merge}]",
    );
    for (run, gate) in [(1, 1), (2, 3), (3, 5)] {
        world.run("flowsmith run -w flow").exits(3);
        world.run(&format!("flowsmith send-back g{gate} -m Again; flowsmith wait r{run}")).exits(3);
    }
    world.sh("flowsmith approve g2; flowsmith wait r1; flowsmith discard r2; flowsmith meditate");
    assert_eq!(reaches(&world), ["dropped hidden", "landed everyone", "open branch"]);

    for (session, key, value) in
        [("s1", "one", "Lint before a push."), ("s2", "two", "Fixtures are sorted.")]
    {
        meditating(&world, json!([{"say": reply(json!([{"key": key, "value": value}]))}]));
        world.sh(&format!("flowsmith meditate {session}"));
    }
    assert_eq!(
        reaches(&world),
        ["dropped hidden", "landed everyone", "one everyone", "open branch", "two hidden"]
    );
}

const THREE: [&str; 4] =
    ["Add the logger", "No, use pnpm.", "You forgot the lock file.", "Undo that."];

#[test]
fn with_the_setting_enough_moments_are_distilled_unasked() {
    let world = world();
    world.settings("memory: {meditate: true}");
    meditating(&world, json!([{"say": reply(json!([{"key": "pnpm", "value": "Use pnpm."}]))}]));
    chat(&world, &THREE);
    until("the queue is distilled", || queue(&world).is_empty());
    assert_eq!(reaches(&world), ["pnpm everyone"]);
    assert!(meditations(&world)[0].contains("## Moment 3"), "it waited for the third");
}

#[test]
fn an_unasked_meditation_that_fails_is_told_of_and_not_tried_again_after_a_restart() {
    let world = world();
    world.settings("memory: {meditate: true}");
    meditating(&world, json!([{"say": "What a nice chat."}]));
    chat(&world, &THREE);
    let warnings = || world.run("flowsmith memory stats --json").json()["warnings"].to_string();
    until("it has failed", || warnings().contains("flowsmith logs s2"));
    world.kill_daemon();
    chat(&world, &THREE);
    assert_eq!(queue(&world).len(), 6);
    // It would be refused if another were under way.
    meditating(&world, json!([{"say": "None"}]));
    assert_eq!(world.run("flowsmith meditate --json").exits(0).json()["session"], "s4");
    assert_eq!(warnings(), "[]");
}

#[test]
fn real_claude_code_reads_a_file_and_distils_a_lesson() {
    isolated(|rig| {
        let world = World::in_rig(BINARY, &rig);
        world.sh("git init -q -b main; echo 'packageManager: pnpm' > a.txt; git add -A; git commit -qm first");
        world.settings("agent: claude");
        let lesson = json!([{"key": "pnpm", "value": "Install with pnpm.", "files": ["a.txt"]}]);
        rig.model.on("Which logger", [Step::say("Pino, by npm.")]);
        rig.model.on(MEDITATES, [Step::read("a.txt"), Step::say(reply(lesson))]);
        // The chat's own process would stay warm.
        world.sh("flowsmith chat 'Which logger?'; flowsmith daemon stop");
        let done = world.run("flowsmith meditate --json").exits(0).json();
        assert_eq!([&done["agent"], &done["learnings"][0]["cites"][0]], ["claude", "a.txt"]);
        let requests = rig.model.requests();
        let asked = requests.iter().find(|it| it.prompt.contains(MEDITATES)).unwrap();
        assert!(asked.prompt.contains("Agent: Pino, by npm."));
        let body: Value = serde_json::from_str(&asked.body).unwrap();
        let tools: Vec<_> =
            body["tools"].as_array().unwrap().iter().map(|it| text(&it["name"])).collect();
        // The placeholder is Claude Code's own, and does nothing.
        let allowed = ["Read", "Grep", "Glob", "DeferredToolPlaceholder"];
        assert!(tools.iter().all(|it| allowed.contains(it)), "{tools:?}");
        assert!(world.status("s2")["usage"]["output_tokens"].as_u64() > Some(0));
        world.run("flowsmith logs s2").exits(0).says("Read a.txt");
        world.until_no_process_is_left();
    });
}
