//! What `run` says and offers before a start, and how a workflow's flags reach it.

use crate::{terminal::Terminal, *};

const LIGHT: &str = "description: A light one
args:
  quick: { type: boolean }
  review: { type: boolean, default: true, description: Review it }
  panel_roles: { type: list, default: [] }
  guard: { type: string, default: '' }
  iterate: { type: integer, default: 3 }
launch:
  - { if: args.iterate > 9, say: That is too many rounds, refuse: true }
  - { if: \"'payment' in task\", say: This is risky., suggest: deep }
steps:
  - { id: open, action: record.open }
  - { id: tell, title: Tell, run: 'echo {{ task }} {{ args | tojson }} > told' }
  - { id: agree, gate: { confirm: Go on? } }";

fn light() -> World {
    let world = world();
    world.workflow(LIGHT);
    let deep =
        LIGHT.replace("  quick: { type: boolean }\n", "").replace("suggest: deep", "suggest: flow");
    world.write(
        "$FLOWSMITH_HOME/workflows/deep.yaml",
        &deep
            .replace("  iterate: { type: integer, default: 3 }\n", "")
            .replace("args.iterate > 9", "'false'"),
    );
    world
}

#[test]
fn flags_work_on_either_side_of_the_task_and_have_help() {
    let world = light();
    let flags =
        "--no-review --panel-roles R02,R06 --guard 'make -k' --agent scripted --iterate 5 --quick";
    for (run, words) in [("r1", format!("'do it' {flags}")), ("r2", format!("{flags} 'do it'"))] {
        world.run(&format!("flowsmith run -w flow {words}")).exits(3);
        assert_eq!(
            world.in_worktree(run, "tr -d ' \"' < told"),
            "doit{guard:make-k,iterate:5,panel_roles:[R02,R06],quick:true,review:false}"
        );
    }
    world.run("flowsmith run x -w flow --iterate 10").exits(2).says("That is too many rounds");
    world
        .run("flowsmith run -w flow --help")
        .exits(0)
        .says("--panel-roles A,B")
        .says("Turns off: Review it");
    let outline = world.sh("flowsmith run x -w flow --dry-run");
    assert!(outline.contains("  Tell  tell\n") && !outline.contains("record.open"), "{outline}");
}

#[test]
fn a_script_is_told_of_advice_and_unfinished_runs_and_goes_on() {
    let world = light();
    world.run("flowsmith run plain").exits(3);
    world.run("flowsmith run first -w flow").exits(3);
    let said = world.run("flowsmith run 'a payment' -w flow --json").exits(3);
    let said = said
        .says("Unfinished here: r2 (flow, waiting): first")
        .says("This is risky. Consider -w deep.");
    assert_eq!(said.json()["id"], "r3");
    world.sh("flowsmith discard r2");
    let plan = world.run("flowsmith run x -w flow --dry-run --json").json();
    assert_eq!(
        plan["resumable"].as_array().unwrap().iter().map(|it| text(&it["id"])).collect::<Vec<_>>(),
        ["r3"]
    );
}

#[test]
fn a_person_can_switch_to_the_suggested_workflow_and_later_resume_it() {
    let world = light();
    let mut terminal =
        Terminal::open(&world, "flowsmith run -w flow --iterate 5 --no-review --quick 'a payment'");
    terminal.sees("Run deep in place of flow?").types("y\n");
    terminal.sees("deep does not take them: --iterate 5 --quick").sees("g1>").types("l\n").exits(3);
    assert_eq!(world.status("r1")["workflow"], "deep");
    assert_eq!(
        world.in_worktree("r1", "tr -d ' \"' < told"),
        "apayment{guard:,panel_roles:[],review:false}"
    );

    world.sh("flowsmith abort r1");
    Terminal::open(&world, "flowsmith run again -w flow").sees("Resume r1").types("c\n").exits(1);
    let mut terminal = Terminal::open(&world, "flowsmith run again -w flow");
    terminal
        .sees("Resume r1")
        .types("r\n")
        .sees("[a] agree")
        .sees(">")
        .types("a\n")
        .sees("Run r1: done")
        .exits(0);
    world.run("flowsmith status r2").exits(1);
}

#[test]
fn a_shipped_part_is_hidden_and_only_its_user_can_override_it() {
    let world = world();
    assert!(!world.sh("flowsmith workflows").contains("flow-execute"));
    let part = world.sh("flowsmith library show workflow flow-execute");
    let own = part.replacen(
        "\nsteps:\n",
        "\nsteps:\n  - { id: mine, title: My own step, run: 'true' }\n",
        1,
    );
    world.write(".flowsmith/workflows/flow-execute.yaml", &own);
    assert!(!world.sh("flowsmith run 'add paging' -w flow --dry-run").contains("My own step"));
    world.sh("mv .flowsmith/workflows \"$FLOWSMITH_HOME\"");
    world.run("flowsmith run 'add paging' -w flow --dry-run").exits(0).says("My own step");
    assert!(
        !world.sh("flowsmith run 'add paging' -w builtin:flow --dry-run").contains("My own step")
    );
    assert!(!world.sh("flowsmith workflows").contains("flow-execute"));
}

#[test]
fn compact_hands_off_sooner_and_no_context_guard_never() {
    for (flag, percent, generations) in
        [("", 65, 1), ("--compact", 65, 2), ("--no-context-guard", 90, 1)]
    {
        let world = world();
        world.agent(json!([
            {"when": "began earlier", "do": [{"say": "Done."}]},
            {"do": [{"say": "Half done."}, {"context": {"used": percent, "size": 100}}]},
        ]));
        world.workflow("steps: [{id: open, action: record.open}, {id: twice, repeat: {until: 'false', max: 2}, on_failure: continue, steps: [{id: work, agent: Work.}]}]");
        world.run(&format!("flowsmith run task -w flow {flag}")).exits(0);
        let mut sessions: Vec<_> = world.prompts().iter().map(|it| it["session"].clone()).collect();
        sessions.dedup();
        assert_eq!(sessions.len(), generations, "{flag}");
        let handoff = world.sh("flowsmith document r1 HANDOFF");
        let facts = [format!("Handoffs: {} of 3", generations - 1), format!("{percent}% full")];
        assert!(facts.iter().all(|it| handoff.contains(it)), "{handoff}");
    }
}
