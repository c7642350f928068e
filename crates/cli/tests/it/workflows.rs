//! Workflow files with real commands. The engine's own tests cover how steps are ordered.

use serde_json::json;

use crate::*;

#[test]
fn a_value_reaches_a_command_as_data() {
    let world = world();
    world.workflow(
        r#"isolation: none
args: { note: { type: string }, quick: { type: boolean } }
steps:
  - id: write
    if: args.quick
    run: |
      printf '%s\n' {{ task }} "{{ task }}" '{{ task }}' "$(printf %s {{ args.note }})" > out.txt
      cat <<END >> out.txt
      {{ task }}
      END
"#,
    );
    let task = r#"a'; touch x; " $(touch y) `touch z` * \ 项目"#;
    let status = world
        .command("flowsmith")
        .args(["run", "-w", "flow", "--quick", "--note", task, task])
        .output()
        .unwrap();
    assert!(status.status.success(), "{status:?}");
    assert_eq!(
        world.sh("cat out.txt; ls"),
        format!("{}a.txt\nout.txt", format!("{task}\n").repeat(5))
    );
}

#[test]
fn a_file_saved_on_windows_runs_like_a_clean_one() {
    let world = world();
    world.write(".flowsmith/workflows/My Flow.YML", "\u{feff}\r\nisolation: None\r\nsteps:\r\n\r\n  - id: a\r\n    run: |\r\n      echo one > out\r\n      echo two >> out\r\n");
    assert_eq!(world.sh("flowsmith run -w 'my flow' > /dev/null; cat out"), "one\ntwo");
}

#[test]
fn typed_data_is_asked_for_again_and_feeds_lanes_in_a_called_workflow() {
    let world = world();
    world.agent(json!([
        {"when": "does not fit", "do": [{"say": "```json\n[\"x\", \"y z\"]\n```"}]},
        {"do": [{"say": "[1, 2]"}]},
    ]));
    world.write("$FLOWSMITH_HOME/workflows/each.yaml", "args: {names: {type: list}}\nsteps: [{id: all, for_each: args.names, parallel: true, steps: [{id: one, run: 'touch {{ item }}'}]}]");
    world.workflow(
        "steps:
  - { id: list, agent: { prompt: List., schema: { type: array, items: { type: string } } } }
  - { id: make, call: each, with: { names: '{{ steps.list.data }}' } }",
    );
    world.sh("flowsmith run -w flow");
    assert_eq!(world.in_worktree("r1", "ls"), "a.txt\nx\ny z");
}

#[test]
fn a_spent_budget_counts_one_turn_in_the_singular() {
    let world = world();
    world.workflow("budget: {turns: 1}\nsteps: [{id: a, agent: Go.}, {id: b, agent: Go.}]");
    world.run("flowsmith run -w flow").exits(3).says("So far: 1 turn,");
}

#[test]
fn a_spent_budget_stops_at_a_gate_with_the_work_kept() {
    let world = world();
    world.agent(json!([{"do": [{"shell": "echo x >> work.txt"}, {"cost": 0.4}]}]));
    world.workflow("budget: {usd: 1}\nsteps: [{id: loop, repeat: {until: 'round == 4', max: 9}, steps: [{id: work, agent: Work.}]}]");
    world.run("flowsmith run -w flow").exits(3).says("The budget is spent (usd: 1)");
    assert_eq!(world.in_worktree("r1", "wc -l < work.txt"), "3");
    world.sh("flowsmith answer g1 continue; flowsmith wait r1");
    assert_eq!(world.prompts().len(), 4);
}

#[test]
fn a_command_that_times_out_is_ended_and_tried_again() {
    let world = world();
    world
        .workflow("isolation: none\nsteps: [{id: slow, run: sleep 1000, timeout: 50ms, retry: 1}]");
    let run =
        world.run("flowsmith run -w flow --json").exits(1).says("timed out after 50ms").json();
    assert_eq!(step(&run, "slow")["attempts"], 2);
    world.until_no_process_is_left();
}
