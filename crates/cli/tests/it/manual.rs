//! Runs the manual's examples. `src/manual` holds its command lines to the parser, and checks its links.

use flowsmith_testkit::manual::{Block, Page, pages};

use crate::*;

/// What builds, installs and tests Flowsmith, which a test of it cannot do again.
const NOT_RUN: [&str; 2] = ["cargo install --locked --path crates/cli", "cargo xtask test"];

/// Types a page's lines in order, from the home folder. Gives those that stopped at a gate, and all that was printed.
fn follow(world: &World, page: &str) -> (Vec<String>, String) {
    let (mut folder, mut waited, mut printed) = ("cd".to_owned(), Vec::new(), String::new());
    for line in Page::read(page).shell_lines().into_iter().filter(|line| !NOT_RUN.contains(line)) {
        let said = world.run(&format!("{folder}; {line}"));
        printed += &said.stdout;
        if said.code == Some(3) {
            waited.push(line.to_owned());
        } else {
            said.exits(0);
        }
        if line.starts_with("cd ") {
            folder = format!("{folder}; {line}");
        }
    }
    (waited, printed)
}

#[test]
fn the_readme_merges_a_task() {
    let world = checked_world();
    world.sh("mkdir ~/src; ln -s \"$PWD\" ~/src/api");
    let (waited, printed) = follow(&world, "README.md");
    assert_eq!(waited, ["flowsmith demo", "flowsmith run \"add paging to /users\""]);
    assert!(printed.contains("/#code=") && printed.contains("-old\n+new\n"), "{printed}");
    assert!(printed.contains("Run r2: done, work verified and merged"), "{printed}");
    assert_eq!(world.sh("git log -1 --format=%s; cat a.txt"), "add paging to /users\nnew");
}

#[test]
fn the_first_steps_go_as_the_page_says() {
    let world = world();
    let greet =
        |text: &str| json!([{"write": {"path": "greet.sh", "text": text}}, {"say": "Done."}]);
    world.agent(json!([
        {"when": "The reviewer has a question.", "do": [{"say": "It greets the world."}]},
        {"when": "What does this project do?", "do": [{"say": "It greets."}]},
        {"when": "usage line", "do": greet("# Usage: greet.sh [NAME]\necho \"Hello, ${1:-world}\"\n")},
        {"do": greet("echo \"Hello, ${1:-world}\"\n")},
    ]));
    let (waited, printed) = follow(&world, "docs/first-steps.md");
    assert_eq!(
        waited,
        [
            "flowsmith run \"Let greet.sh take a name, with world as the default\"",
            "flowsmith wait r2"
        ]
    );
    for words in [
        "Run r1: done, work verified",
        "It greets the world.",
        "Run r2: done, work verified and merged",
        "\nHello, Ada\n",
        "the merge is taken back",
        "greet.sh:1",
        "Stopped the daemon.",
    ] {
        assert!(printed.contains(words), "{words:?} is missing:\n{printed}");
    }
    let chat = world.prompts().pop().unwrap();
    assert!(text(&chat["prompt"]).contains("plain POSIX sh"), "{chat}");
    assert_eq!(world.sh("cd ~/greeter; git log --format=%s; git branch"), "First commit\n* main");
}

/// Gives what is wrong with an example, by the command that would judge such a file. A block of settings is your own
/// unless its fence says `yaml project`.
fn fault(world: &World, schema: &jsonschema::Validator, block: &Block) -> Option<String> {
    let mut yaml = block.text.clone();
    let mut tree: Value = flowsmith_engine::from_yaml(&block.place, &yaml).unwrap();
    if tree.is_array() {
        (yaml, tree) = (format!("steps:\n{yaml}"), json!({"steps": tree}));
    }
    let has = |key| tree.get(key).is_some();
    let is_spell = ["type", "command"].iter().any(|key| tree["steps"][0].get(key).is_some());
    let (file, script) = if is_spell {
        let script = "flowsmith spell validate ./a.yaml --json > ../spell.json
            flowsmith spell convert ./a.yaml > ../b.yaml
            flowsmith spell validate ../b.yaml --json > ../converted.json";
        ("a.yaml".into(), script)
    } else if has("steps") || has("stages") {
        if let Err(error) = schema.validate(&tree) {
            return Some(format!("{}: {error}", block.place));
        }
        ("a.yaml".into(), "flowsmith library check workflow a.yaml")
    } else if has("when") {
        ("a.yaml".into(), "flowsmith library check hook a.yaml")
    } else if has("prompt") {
        ("a.yaml".into(), "flowsmith library check stage a.yaml")
    } else if has("actions") {
        let inputs = tree["inputs"].as_object().unwrap().keys();
        let config = Value::from_iter(inputs.map(|name| (name.clone(), "text")));
        let spell = json!({"steps": [{"id": "a", "type": tree["name"], "config": config}]});
        world.write(".flowsmith/spells/uses.yaml", &spell.to_string());
        let file = format!(".flowsmith/spells/steps/{}.yaml", text(&tree["name"]));
        (file, "flowsmith spell validate uses")
    } else if has("capabilities") {
        world.workflow("isolation: none\nsteps: [{id: a, action: capabilities.check}]");
        (".flowsmith/capabilities.yaml".into(), "flowsmith run -w flow")
    } else if block.info == "yaml project" {
        (".flowsmith/config.yaml".into(), "flowsmith doctor -c settings")
    } else {
        (
            "../other/config.yaml".into(),
            "FLOWSMITH_HOME=\"$ROOT/other\" flowsmith doctor -c settings",
        )
    };
    world.write(&file, &yaml);
    let said = world.run(script);
    std::fs::remove_file(world.repo.join(file)).unwrap();
    if said.code != Some(0) {
        return Some(format!("{}: {said}", block.place));
    }
    let read = |name| world.run(&format!("cat ../{name}.json")).json();
    let [spell, converted] = is_spell.then(|| ["spell", "converted"].map(read))?;
    for key in ["args", "permissions", "scheduled"] {
        assert_eq!(spell[key], converted[key], "{}", block.place);
    }
    (spell["warnings"] != json!([])).then(|| format!("{}: {}", block.place, spell["warnings"]))
}

#[test]
fn every_yaml_example_passes_the_real_check() {
    let world = world();
    let schema = jsonschema::validator_for(&world.run("flowsmith schema").json()).unwrap();
    let mut blocks: Vec<_> = pages().into_iter().flat_map(|page| page.blocks).collect();
    blocks.retain(|block| block.info.starts_with("yaml"));
    assert!(blocks.len() > 30, "only {} examples were found", blocks.len());
    let faults: Vec<_> = blocks.iter().filter_map(|block| fault(&world, &schema, block)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));

    for (info, text) in [
        ("yaml", "steps: [{id: a, run: 'echo {{ tsak }}'}]"),
        ("yaml", "steps: [{id: a, type: bash, config: {command: ls, tiemout: 1}}]"),
        ("yaml", "when: later\nrun: ls"),
        ("yaml", "prompt: Do it.\nscope: all"),
        ("yaml", "capabilities: [{id: a, depends_on: [gone]}]"),
        ("yaml", "checks: [make]"),
        ("yaml project", "stall: 1m"),
    ] {
        let block = Block { place: "here".into(), info: info.into(), text: text.into() };
        assert!(fault(&world, &schema, &block).is_some(), "{text}");
    }
}

#[test]
fn a_command_that_keeps_things_lists_them_when_it_stands_alone() {
    let world = world();
    for command in ["credentials", "memory", "schedule", "spell"] {
        let list = world.sh(&format!("flowsmith {command} list"));
        assert_eq!(world.sh(&format!("flowsmith {command}")), list);
    }
    for words in ["--help", "-h", "help"] {
        world.run(&format!("flowsmith {words}")).exits(0).says("Gates and stages:\n  approve ");
    }
}

#[test]
fn an_empty_git_folder_is_not_offered_to_the_cockpit_as_a_repository() {
    let world = world();
    let address = world.sh("mkdir -p ../plain/.git; cd ../plain; flowsmith open --no-browser");
    assert!(address.contains("#code=") && !address.contains("plain"), "{address}");
}
