use serde_json::json;

use crate::*;

fn assert_nothing_happened(world: &World) {
    assert_eq!(world.run("flowsmith status --json").json()["runs"], json!([]));
    assert!(world.prompts().is_empty() && !world.root.join("ran").exists());
}

#[test]
fn a_bad_workflow_is_refused_whole_with_its_cause_and_place() {
    let first = "steps:\n  - { id: first, run: touch \"$ROOT/ran\" }\n";
    let levels = (1..10)
        .map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)));
    let bomb = format!("l0: &l0 [x]\n{}", levels.collect::<String>());
    let cases = [
        (
            "  - { id: b, run: ls, timout: 5s }",
            "flow.yaml:3:23: unknown key \"timout\" in a step; did you mean \"timeout\"?",
        ),
        ("  - id: b\n\trun: ls", "flow.yaml:4:1: this line is indented with a tab"),
        ("\t- id: b", "flow.yaml:3:1: this line is indented with a tab"),
        (
            "  - { id: b, run: ls, depends_on: frist }",
            "flow.yaml:3:35: no step named \"frist\"; did you mean \"first\"?",
        ),
        ("  - { id: b, action: git.marge }", "no action named \"git.marge\""),
        (
            "  - { id: b, run: ls, depends_on: c }\n  - { id: c, run: ls, depends_on: b }",
            "cycle: b → c → b",
        ),
        ("  - { id: b, call: flow }", "the calls form a cycle"),
        (&bomb, "aliases"),
    ];
    let world = world();
    for (rest, words) in cases {
        world.workflow(&format!("{first}{rest}"));
        world.run("flowsmith run -w flow").exits(2).says(words);
    }
    world.run("flowsmith run -w flwo").exits(2).says("did you mean \"flow\"?");
    assert_nothing_happened(&world);
}

#[test]
fn bad_settings_are_named() {
    let world = world();
    world.write(".flowsmith/config.yaml", "version: '1'\nchekcs: [make]\n");
    world.run("flowsmith run task").exits(2).says("config.yaml:2:1").says("chekcs");
    world.write(".flowsmith/config.yaml", "version: 2\n");
    world.run("flowsmith check").exits(2).says("reads version 1");
    world.sh("rm -r .flowsmith; printf '\\377\\376a\\0' > \"$FLOWSMITH_HOME/config.yaml\"");
    world.run("flowsmith run task").exits(2).says("not UTF-8");
    assert_nothing_happened(&world);
}

#[test]
fn a_folder_that_git_cannot_work_in_is_named() {
    let world = world();
    world
        .run("mkdir ../plain; cd ../plain; echo x > x; flowsmith run task")
        .exits(1)
        .says("plain is not in a git repository")
        .says("git init");
    world.run("cd ../plain; git init -q; flowsmith run task").exits(1).says("has no commit");
    world.run("flowsmith run task --repo ../nowhere").exits(1).says("nowhere does not exist");
    world.run("flowsmith run task --base nope").exits(1).says("nope");
    world.run("git checkout -q --detach; flowsmith run task").exits(1).says("--base");
    world.write("../gitconfig", "[user]\nuseConfigOnly = true\n");
    world
        .run("git switch -q main; flowsmith run task")
        .exits(1)
        .says("git config --global user.name");
    assert_eq!(world.sh("cat ../plain/x; git status --porcelain; git branch"), "x\n* main");
    assert_nothing_happened(&world);
}

#[test]
fn bad_usage_exits_2_and_is_json_when_json_was_asked_for() {
    let world = world();
    world.run("flowsmith run").exits(2).says("needs a task");
    world.run("flowsmith run add paging").exits(2).says("quotes");
    world.run("flowsmith run task --agent cluade").exits(2).says("cluade");
    world.run("flowsmith run task --agent claude").exits(1).says("Claude Code is not installed");
    world.run("flowsmith run task --ronds 2").exits(2).says("did you mean \"--rounds\"?");
    world.run("flowsmith approve r1").exits(2).says("not a gate id");
    world.run("flowsmith approve g9").exits(1).says("there is no gate g9");
    assert_eq!(
        world.run("flowsmith status r9 --json").exits(1).json()["error"]["reason"],
        "not-found"
    );
    assert_nothing_happened(&world);
}

#[test]
fn a_damaged_database_is_named_and_left_as_it_is() {
    let world = world();
    world.write("$FLOWSMITH_HOME/flowsmith.db", &"not a database".repeat(100));
    world.run("flowsmith status").exits(1).says("flowsmith.db").says("not a database");
    assert_eq!(world.sh("wc -c < \"$FLOWSMITH_HOME/flowsmith.db\""), "1400");
}
