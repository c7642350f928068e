//! Where spells are found, and the commands and tools about them.

use crate::{knowledge::Server, *};

fn saying(name: &str, words: &str) -> String {
    format!(
        "name: {name}\nsteps:\n  - {{ id: say, type: bash, config: {{ command: echo {words} }} }}\n"
    )
}

const GREET: &str = r#"name: greet
abbreviation: hi
arguments:
  who: { type: "string[]", required: true }
  tone: { type: string, enum: [warm, cold], default: warm }
steps:
  - { id: say, type: bash, config: { command: 'echo {args.tone} {args.who.1} | tee out' } }
  - { id: send, type: bash, capabilities: { net: [] }, config: { command: "true" } }
"#;

#[test]
fn the_nearest_spell_of_a_name_is_cast() {
    let world = world();
    let cast = |name: &str| world.run(&format!("flowsmith spell cast -n {name}")).exits(0);
    world.write("mine.yaml", &saying("standup", "from-the-person"));
    world.sh(r#"mkdir -p "$FLOWSMITH_HOME/spells" && mv mine.yaml "$FLOWSMITH_HOME/spells""#);
    cast("standup").says("from-the-person");
    world.write(".claude/spells/Any Name.YML", &saying("Standup", "from-claude"));
    cast("STANDUP").says("from-claude");
    world.write("moflo.yaml", "\u{feff}spells:\r\n  userDirs: ['魔法\\mine']\r\n");
    world.write(
        "魔法/mine/a.json",
        r#"{"name": "standup", "steps": [{"name": "say", "command": "echo from-moflo"}]}"#,
    );
    cast("standup").says("from-moflo");
    world.write(".flowsmith/config.yaml", "spells: { folders: [tasks] }");
    world.write("tasks/b.yaml", &saying("standup", "from-the-settings"));
    cast("standup").says("from-the-settings");

    world.write("tasks/broken.yaml", "name: [");
    let all = world.run("flowsmith spell grimoire list --json").exits(0).json();
    let named = |name: &str| {
        all.as_array().unwrap().iter().filter(|it| it["name"] == name).collect::<Vec<_>>()
    };
    let [standup] = named("standup")[..] else { panic!("{all}") };
    assert_eq!((&standup["source"], &standup["overrides"]), (&json!("project"), &json!(true)));
    assert!(text(&named("broken")[0]["problem"]).contains("broken.yaml:1:"));
    assert_eq!(named("todo-report")[0]["source"], "built-in");

    world.run("flowsmith spell cast -n stand-up").exits(2).says("did you mean \"standup\"?");
    world.write("tasks/c.yaml", &saying("standup", "again"));
    world
        .run("flowsmith spell cast -n standup")
        .exits(2)
        .says("b.yaml and")
        .says("c.yaml are named");
}

#[test]
fn a_spell_is_shown_tried_dry_and_converted_without_being_run() {
    let world = world();
    world.write(".claude/spells/greet.yaml", GREET);
    world
        .run("flowsmith spell validate hi")
        .exits(0)
        .says("warm|cold")
        .says("shell, net, fs:read, fs:write");
    world.run("flowsmith spell cast hi --dry-run").exits(2).says("\"who\" is required");
    world
        .run("flowsmith spell cast hi --arg who=a,b --arg tone=hot")
        .exits(2)
        .says("one of \"warm\", \"cold\"");
    world
        .run("flowsmith spell cast hi --arg who=a,b --dry-run")
        .exits(0)
        .says("Permissions")
        .says("shell, net");
    world.sh("flowsmith spell convert greet > ../ours.yaml");
    assert_eq!(
        world.sh("test ! -e out && flowsmith status --json").parse::<Value>().unwrap()["runs"],
        json!([])
    );

    world
        .run(r#"flowsmith spell cast hi --args '{"who": ["a", "b, c"]}'"#)
        .exits(0)
        .says("warm b, c");
    world.sh("flowsmith run -w ../ours.yaml --who x,y --tone cold");
    assert_eq!(world.sh("cat out"), "cold y");
    world.run("flowsmith spell convert -f ../ours.yaml").exits(2).says("is a workflow already");
}

#[test]
fn an_agent_casts_a_plain_spell_and_a_person_must_agree_to_a_wider_one() {
    let world = world();
    world.write(".claude/spells/greet.yaml", GREET);
    world.write("plain.yaml", &saying("plain", "hello"));
    world.write("bad.yaml", "name: bad\nsteps: [{ id: a, type: bsah, config: {} }]");
    let mut server = Server::start(&world);
    assert_eq!(server.json("spell_list", json!({}))["spells"][0]["args"][0]["name"], "who");
    let checked = server.json("spell_validate", json!({"name": "greet"}));
    assert_eq!(checked["permissions"]["send"], "shell, net, fs:read, fs:write");
    let checked = server.json("spell_validate", json!({"file": "bad.yaml"}));
    assert!(
        checked["valid"] == false && text(&checked["errors"][0]).contains("bad.yaml:2:"),
        "{checked}"
    );

    let cast = server.json("spell_cast", json!({"file": "plain.yaml"}));
    assert_eq!(cast["steps"], json!([{"id": "say", "status": "done", "output": "hello"}]));

    let cast = server.json("spell_cast", json!({"name": "greet", "args": {"who": ["a", "b"]}}));
    assert_eq!(cast["status"], "waiting");
    world.sh("test ! -e out");
    world.run("flowsmith status r2").says("An agent wants to cast").says("send: shell, net");
    world.sh("flowsmith approve g1");
    let cast = server.json("spell_cast", json!({"run": "r2"}));
    assert_eq!((&cast["status"], &cast["steps"][1]["output"]), (&json!("done"), &json!("warm b")));
}
