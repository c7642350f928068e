//! What the daemon does for a run with a record: capabilities, shards, and the files under `.plan/`.

mod launch;
mod shown;

use crate::*;

/// It waits at `g1` with a note on record, and then lands a new file.
const NOTED: &str = "args: { to: { type: string, default: '' } }
steps:
  - { id: open, action: record.open, with: { copy_to: '{{ args.to }}' } }
  - { id: note, action: record.note, with: { title: Idea, text: FIRST } }
  - { id: agree, gate: { confirm: Go on? } }
  - { id: again, action: record.note, with: { title: Idea, text: SECOND } }
  - { id: work, run: touch new.txt }
  - { id: land, action: git.merge }";

fn folder(world: &World) -> String {
    text(&world.status("r1")["record"]["folder"]).into()
}

#[test]
fn the_files_follow_the_log_and_outlive_a_restart_and_the_merge() {
    let world = world();
    world.workflow(NOTED);
    world.write("docs/plan/STATE.md", "mine\n");
    world.write("docs/plan/STATE.md.bak", "older\n");
    world.run("flowsmith run task -w flow --to docs/plan/").exits(3);
    let folder = folder(&world);
    assert_eq!(
        world.sh(&format!("LC_ALL=C ls -A \"{folder}\"")),
        "HANDOFF.md\nSTATE.md\nfindings.md\nprogress.md\nspec.md\ntask_plan.md"
    );
    assert_eq!(world.sh("cat docs/plan/STATE.md.bak docs/plan/STATE.md.bak.2"), "older\nmine");
    assert_eq!(world.sh("flowsmith document r1 findings"), world.sh("cat docs/plan/findings.md"));

    world.kill_daemon();
    world.sh(&format!(
        "rm -r \"{folder}\"; flowsmith daemon start; grep FIRST \"{folder}/findings.md\""
    ));
    world.sh("flowsmith approve g1; flowsmith wait r1; test -f new.txt");
    world.sh(&format!("grep SECOND \"{folder}/findings.md\""));
    assert_eq!(world.sh(&format!("cat \"{folder}/STATE.md\"")), world.sh("cat docs/plan/STATE.md"));
    assert_eq!(world.sh("git ls-files; ls docs/plan | grep -c bak"), "a.txt\nnew.txt\n2");
}

#[test]
fn a_successor_reads_how_the_run_hands_off_and_no_secret() {
    let world = world();
    world.workflow(NOTED);
    let task = "'Log in with password=hunter2hunter2'";
    world.run(&format!("flowsmith run {task} -w flow --no-auto-handoff --handoff-max 5")).exits(3);
    for name in ["STATE.md", "HANDOFF.md"] {
        let page = world.sh(&format!("cat \"{}/{name}\"", folder(&world)));
        let has_all = ["Log in", "Auto handoff: off", "0 of 5"].iter().all(|it| page.contains(it));
        assert!(has_all && !page.contains("hunter2"), "{page}");
    }
}

#[test]
fn no_file_is_written_outside_the_checkout_or_through_a_link() {
    let world = world();
    world.workflow(NOTED);
    world.sh("mkdir ../outside; echo safe > ../victim; ln -s ../outside link");
    world.run("flowsmith run task -w flow --to link/").exits(3).says("behind a symbolic link");
    let findings = format!("{}/findings.md", folder(&world));
    world.sh(&format!(
        "ln -sf \"$PWD/../victim\" \"{findings}\"; flowsmith approve g1; flowsmith wait r1"
    ));
    world.sh(&format!("grep SECOND \"{findings}\""));
    world.run("flowsmith run task -w flow --to ../outside").exits(2).says("not a folder inside");
    assert_eq!(world.sh("ls -A ../outside; cat ../victim"), "safe");
}

#[test]
fn what_a_person_edits_at_a_gate_stands_while_a_steps_edit_is_put_back() {
    let world = world();
    world.workflow(
        "steps:
  - { id: open, action: record.open }
  - { id: goal, action: contract.set, with: { guard: test -f a.txt } }
  - { id: seal, action: contract.verify }
  - { id: ask, gate: { question: Ready? } }
  - { id: meddle, run: echo meddled > tests/a_test.py }
  - { id: verify, action: contract.verify }",
    );
    world.config("checks: []");
    world.write("tests/a_test.py", "def test_a():\n    assert 1\n");
    world.sh("git add .; git commit -m test");
    let run = world.run("flowsmith run task -w flow --json").exits(3).json();
    let file = format!("{}/tests/a_test.py", text(&run["worktrees"][0]["path"]));
    // Nothing looks at the run between the edit and the answer.
    world.sh(&format!("echo '# mine' > \"{file}\"; flowsmith answer g1 yes; flowsmith wait r1 || flowsmith answer g2 revert; flowsmith wait r1"));
    assert_eq!(world.sh(&format!("cat \"{file}\"")), "# mine");
}

#[test]
fn registries_are_laid_over_each_other_and_nothing_in_them_runs() {
    let world = world();
    world.workflow(
        "steps:
  - { id: check, action: capabilities.check, with: { agent: scripted, without: c22 } }
  - { id: tell, run: 'echo {{ steps.check.missing | join }} {{ steps.check.others_active }} > told' }",
    );
    world.write(
        "$FLOWSMITH_HOME/capabilities.yaml",
        "\u{feff}version: 1\r\ncapabilities:\r\n  - { id: deck, name: Decks, layer: 4, trigger: slides, presence: { skill: slides } }\r\n  - { id: vcs, layer: 2, presence: { program: git } }\r\n",
    );
    world.write(
        ".flowsmith/capabilities.yml",
        "capabilities: [{ id: DECK, layer: 1 }, { id: C33, trigger: ticket }]",
    );
    world
        .write(".mcp.json", r#"{"mcpServers": {"linear": {"command": "touch", "args": ["ran"]}}}"#);
    world.write(
        ".claude/skills/pdf/SKILL.md",
        "---\nname: pdf\ndescription: Reads PDFs\n---\nRead it.",
    );
    let run = world.run("flowsmith run 'Make Slides of the ticket' -w flow --json").exits(0).json();
    let rows = run["record"]["capabilities"].as_array().unwrap();
    let row = |id: &str| {
        let row = rows.iter().find(|row| row["id"] == id).unwrap();
        format!("{} {}", text(&row["state"]), row["applies"])
    };
    assert_eq!(
        ["deck", "vcs", "C33", "C22", "C31", "skill:pdf"].map(row),
        [
            "missing true",
            "present true",
            "present true",
            "built-in false",
            "missing false",
            "unlisted false"
        ]
    );
    assert_eq!(world.in_worktree("r1", "cat told").to_lowercase(), "decks false");
    world.sh("test ! -e ran");

    world.write(".flowsmith/capabilities.yml", "capabilities: [{ id: C10, depends_on: C06 }]");
    world
        .run("flowsmith run task -w flow")
        .exits(1)
        .says("capabilities.yml: C10 depends on the orchestrator C06");
}

#[test]
fn a_note_that_ends_a_run_is_printed() {
    let world = world();
    world.workflow(
        "steps:
  - { id: open, action: record.open }
  - { id: early, action: record.note, with: { title: Aside, text: EARLY } }
  - { id: last, action: record.note, with: { title: Answer, text: It is **42**. } }",
    );
    let told = world.sh("flowsmith run task -w flow");
    assert!(told.contains("Answer\n  It is 42.") && !told.contains("EARLY"), "{told}");
}

#[test]
fn shards_span_projects_and_a_report_is_held_to_the_files() {
    let world = world();
    world.sh("git clone -q . ../web; cd ../web; git config user.name t; git config user.email t@t");
    let shard = |id: &str| json!({"id": id, "title": "Read it", "paths": [id]});
    let report = |anchor: &str| json!({"covered": ["."], "conclusions": [{"text": "Seen", "anchor": anchor}]});
    world.agent(json!([
        {"when": "No shard has web/a.txt", "do": [{"json": {"scope": ["."], "shards": [shard("api"), shard("web")]}}]},
        {"when": "Divide", "do": [{"json": {"scope": ["."], "shards": [shard("api")]}}]},
        {"when": "Read api", "do": [{"json": report("./api/a.txt:1")}]},
        {"when": "Read web", "do": [{"json": report("web/a.txt:2")}]},
    ]));
    world.workflow(
        "steps:
  - id: divide
    repeat: { until: steps.set.ok, max: 2 }
    steps:
      - { id: draft, agent: { prompt: 'Divide. {{ steps.set.error }}', schema: shards, tier: read-only } }
      - { id: set, action: shards.set, with: { shards: '{{ steps.draft.data }}' }, on_failure: continue }
  - id: each
    for_each: steps.set.shards
    steps:
      - { id: read, agent: { prompt: 'Read {{ item.id }}', schema: shard-report, tier: read-only } }
      - { id: tick, action: shards.tick, with: { shard: '{{ item }}', report: '{{ steps.read.data }}' } }",
    );
    world
        .run("flowsmith run task -w flow --repo . --repo ../web")
        .exits(1)
        .says("web/a.txt ends at line 1");
    let shards = world.status("r1")["record"]["shards"].take();
    assert_eq!((&shards[0]["is_ticked"], &shards[1]["is_ticked"]), (&true.into(), &false.into()));
    assert_eq!(shards[0]["conclusions"][0]["anchor"], "api/a.txt:1");
}
