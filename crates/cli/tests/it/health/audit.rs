//! `audit` through the daemon: its ranking, what only the daemon knows, and its fixes. The rules have their own tests.

use super::*;
use crate::terminal::Terminal;

fn ids(world: &World, arguments: &str) -> String {
    let view = world.run(&format!("flowsmith audit --json {arguments}")).exits(0).json();
    assert_eq!(view["unchecked"], json!([]));
    Vec::from_iter(view["findings"].as_array().unwrap().iter().map(|it| text(&it["id"]))).join(" ")
}

#[test]
fn findings_are_ranked_and_each_goes_when_it_is_mended() {
    let world = world();
    assert_eq!(ids(&world, ""), "no-instructions no-checks not-wired no-index");
    assert_eq!(world.sh("git status --porcelain"), "");
    world.config("checks: [grep -q new a.txt]");
    world.write("AGENTS.md", "Be brief.\n");
    assert_eq!(ids(&world, "--fix no-index"), "not-wired");
    world.sh("flowsmith memory store -k a --value 'It is old.' --cites a.txt; echo newer > a.txt
        for n in $(seq 20); do echo $n > $n.txt; done");
    assert_eq!(ids(&world, ""), "stale-learnings not-wired stale-index");
    world.sh("flowsmith memory edit a --confirm; flowsmith init --yes --agent claude,codex");
    world.sh(
        "flowsmith index; mkdir src; cd src; flowsmith audit | grep 'No finding'; rm ../.mcp.json",
    );
    assert_eq!(ids(&world, ""), "stale-wiring");
    assert!(world.prompts().is_empty());
}

fn with_two_fixes() -> World {
    let world = checked_world();
    world.write("docs/style.md", "");
    world.write("AGENTS.md", "Read [this](style.md).\n```sh\nls\n");
    world
}

#[test]
fn a_script_names_its_fixes_and_one_bad_id_stops_them_all() {
    let world = with_two_fixes();
    world.run("flowsmith audit --fix").exits(2);
    world
        .run("flowsmith audit --fix dead-paths:AGENTS.md nonsense")
        .exits(1)
        .says("no finding `nonsense`");
    world.run("flowsmith audit --fix dead-paths:AGENTS.md not-wired").exits(1).says("no fix");
    let params =
        json!({"folder": world.repo, "ids": ["dead-paths:AGENTS.md"], "shown": "another diff"});
    assert_eq!(
        world.connect_as_owner().call("audit/fix", params)["error"]["data"]["reason"],
        "voided"
    );
    assert_eq!(world.sh("head -1 AGENTS.md"), "Read [this](style.md).");
    assert_eq!(
        ids(&world, "--fix dead-paths:AGENTS.md unclosed-fence:AGENTS.md"),
        "not-wired no-index"
    );
    assert_eq!(world.sh("cat AGENTS.md"), "Read [this](docs/style.md).\n```sh\nls\n```");
}

#[test]
fn a_person_sees_each_change_before_it_is_made() {
    let world = with_two_fixes();
    let mut terminal = Terminal::open(&world, "flowsmith audit --fix");
    terminal
        .sees("Which ones?")
        .types("9\n")
        .sees("from 1 to 4")
        .sees("Which ones?")
        .types("3, 1\n");
    terminal.sees("+```").sees("Do it?").types("n\n");
    terminal
        .sees("+Read [this](docs/style.md).")
        .sees("Do it?")
        .types("y\n")
        .sees("3 findings")
        .exits(0);
    assert_eq!(world.sh("cat AGENTS.md"), "Read [this](docs/style.md).\n```sh\nls");
}

#[test]
fn a_task_can_be_pasted_whatever_the_files_are_called() {
    let world = checked_world();
    let path = "it's $(touch ran)/AGENTS.md";
    world.write(path, "[a](gone.md)\n");
    world.write("AGENTS.md", "Be brief.\n");
    world.run("eval \"$(flowsmith audit | grep 'flowsmith run')\"").exits(3);
    assert!(text(&world.prompts()[0]["prompt"]).contains(path) && !world.repo.join("ran").exists());
}
