//! How the CLI shows a record, asks its decisions, and shows its lanes in panes.

use flowsmith_testkit::world::until;

use crate::{terminal::Terminal, *};

fn reviewed() -> World {
    let world = checked_world();
    let finding = |title: &str, risk: &str, place: &str| json!({"title": title, "detail": "As it says.", "risk": risk, "places": [place], "fix": format!("Mend {place}")});
    let findings = [
        finding("Slow start", "high", "start.txt"),
        finding("Wide lock", "high", "lock.txt"),
        finding("A typo", "low", "a.txt"),
    ];
    world.agent(json!([{"do": [{"json": {"verdict": "concerns", "summary": "Some.", "findings": findings}}]}]));
    world.workflow(
        "steps:
  - { id: open, action: record.open }
  - { id: goal, action: contract.set }
  - { id: never, title: Never, if: 'false', run: 'true' }
  - { id: work, run: echo new > a.txt }
  - id: review
    title: Review
    steps:
      - { id: seat, action: panel.seat }
      - { id: look, agent: { prompt: Review., schema: review, tier: read-only } }
      - { id: decide, action: panel.decide, with: { title: Code review, reports: '{{ [steps.look] }}' } }
  - { id: verify, title: Verify, action: contract.verify }
  - { id: accept, gate: { message: '{{ record.text.result }}' } }",
    );
    world
}

#[test]
fn decisions_are_asked_one_at_a_time_and_the_result_is_shown_at_the_approval() {
    let world = reviewed();
    let mut terminal = Terminal::open(&world, "flowsmith run task -w flow");
    terminal
        .sees("1 applied for you")
        .sees("Decision 1 of 2")
        .sees("recommended")
        .sees("g1>")
        .types("z\n");
    terminal.sees("g1>").types("\n").sees("Decision 2 of 2").sees("g1>").types("B\n");
    terminal.sees("Result: DONE").sees("grep -q new a.txt").sees("g2>").types("a\n").exits(0);
    let findings =
        world.run("flowsmith findings r1 --json").json()["reviews"][0]["findings"].take();
    let chosen: Vec<_> = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (&it["chosen"], &it["is_by_person"]))
        .collect();
    assert_eq!(json!(chosen), json!([[0, true], [1, true], [0, false]]));
    world.run("flowsmith findings r1").says("Mend a.txt  ← applied for you");
}

#[test]
fn a_script_sees_the_outline_and_commands_that_work() {
    let world = reviewed();
    let told = world.sh("flowsmith run task -w flow 2>&1 || true; flowsmith status r1");
    assert!(["Never", "record.open", "panel.seat"].iter().all(|it| !told.contains(it)), "{told}");
    assert!(["? Review", "look", "· Verify"].iter().all(|it| told.contains(it)), "{told}");
    world.sh(told.lines().find(|line| line.contains("flowsmith answer")).unwrap());
    let told = world.sh("flowsmith wait r1 2> /dev/null || true");
    assert_eq!(told.matches("DONE").count(), 1, "{told}");
    assert!(told.contains("3 findings: 1 applied for you, 2 decided by you"), "{told}");
}

/// The `tmux` here is a stand-in that records its arguments, and numbers the panes from `%11`.
#[test]
fn panes_open_for_lanes_and_only_those_are_closed() {
    let world = world();
    let tmux = "#!/bin/sh\necho \"$*\" >> \"$0.log\"\n[ \"$1\" != split-window ] || echo \"%1$(grep -c ^split \"$0.log\")\"\n";
    world.write("../stand-in/tmux", tmux);
    world.sh("chmod +x ../stand-in/tmux; touch ../stand-in/tmux.log");
    world.agent(json!([{"do": [{"say": "Working.\n"}, "hang"]}]));
    world.workflow("steps: [{id: all, for_each: \"['a', '#(b);']\", parallel: true, steps: [{id: work, agent: Work.}]}]");
    let log = || world.sh("cat ../stand-in/tmux.log");
    let inside = "env PATH=\"$PWD/../stand-in:$PATH\" TMUX=none TMUX_PANE=%0";
    let mut terminal =
        Terminal::open(&world, &format!("{inside} flowsmith run task -w flow --panes"));
    until("both panes are laid out", || log().contains("select-layout"));
    terminal.types("\x03").exits(130);
    assert_eq!(world.sh("grep ^kill ../stand-in/tmux.log"), "kill-pane -t %11\nkill-pane -t %12");
    assert!(
        ["logs s1 --follow", "logs s2 --follow", "-T work [b]\n"]
            .iter()
            .all(|it| log().contains(it)),
        "{}",
        log()
    );

    let before = log();
    let mut outside = Terminal::open(&world, &format!("{inside} TMUX= flowsmith wait r1 --panes"));
    outside.sees("Working.").types("\x03").exits(130);
    assert_eq!(log(), before);
}
