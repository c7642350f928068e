//! Reading stages and hooks, and a launch's choices.

use expect_test::expect;
use flowsmith_engine::Source;
use flowsmith_protocol::Tailoring;
use serde_json::{from_value, json};

use crate::sim::{Sim, plan, tailored};

const STANDARD: &str = include_str!("../../../../workflows/standard.yaml");

#[test]
fn every_problem_of_stages_and_hooks_is_reported_with_its_place() {
    let yaml = "\
stages:
  - { stage: design, scope: projects, promt: x }
  - { id: a, prompt: '{{ tsak }}', document: ../a.md, projects: [wbe] }
  - { stage: review, tier: full-access, lenses: [speed, security] }
  - { id: land, prompt: Go. }
  - { id: b }
hooks:
  - { id: h, stage: desing, run: x, tools: [read] }
  - { id: i, when: new-workspace, run: x }
  - { id: j, when: after-stage, prompt: Go., tools: [shell] }
  - { id: k, when: before-run }
";
    expect![[r#"
        flow.yaml:2:3: the id "land" is taken, by a stage, a hook or a step that every staged run has
        flow.yaml:2:5: the stage "design" is a contract, which one agent writes at the root
        flow.yaml:2:39: unknown key "promt" in a stage; did you mean "prompt"?
        flow.yaml:3:5: the stage "a" needs a "document" inside forge-docs/, such as forge-docs/notes.md
        flow.yaml:3:5: the stage "a" needs a project; leave the stage out instead
        flow.yaml:3:22: no variable named "tsak"; did you mean "task"?
        flow.yaml:3:66: no project named "wbe"; did you mean "web"?
        flow.yaml:4:5: the stage "review" is a review, which is always read-only
        flow.yaml:4:50: `speed` is not one of: correctness, security, performance, conventions
        flow.yaml:6:5: the stage "b" needs a "prompt"
        flow.yaml:8:34: no stage named "desing"; did you mean "design"?
        flow.yaml:8:37: "tools" goes on a hook that has "prompt"
        flow.yaml:9:5: a hook for a new workspace belongs in the library of hooks
        flow.yaml:10:5: "stage" and "when: after-stage" go together
        flow.yaml:10:54: `shell` is not one of: read, grep, edit, bash, git, web, mcp
        flow.yaml:11:5: a hook needs either "run" or "prompt""#]].assert_eq(&plan(yaml, &["api", "web"]).unwrap_err().to_string());
    let others = [
        "stages: [nothing]",
        "stages: []",
        "stages: [design]\nisolation: none",
        "stages: [design]\nsteps: [{id: a, run: x}]",
        "steps: [{id: a, action: race.pick}]",
        "race: who\nsteps: [{id: a, action: race.pick}]",
        "race: who\nsteps: [{id: a, action: git.merge}, {id: b, action: race.pick}]",
    ];
    expect![[r#"
        flow.yaml:1:10: no stage named "nothing"
        flow.yaml:1:9: a run needs at least one stage
        flow.yaml:1:9: a workflow with stages works in worktrees of its own, and cannot be called
        flow.yaml:1:1: "stages" does not go with "steps"
        flow.yaml:1:1: race.pick needs "race" at the top
        flow.yaml:1:7: "race" names an argument of type list
        flow.yaml:1:7: a race needs worktrees and a race.pick step before any merge, and cannot be called"#]].assert_eq(&others.map(|yaml| plan(yaml, &["api"]).unwrap_err().to_string()).join("\n"));
}

#[test]
fn a_launch_drops_reorders_and_assigns() {
    let tailoring: Tailoring = from_value(json!({
        "order": ["develop", "Requirement", "review"], "without": ["review", "skipped"], "auto": true,
        "stages": {"develop": {"agent": "codex", "model": "m", "projects": ["web", "api"], "lanes": {"web": {"agent": "gemini"}}}},
    }))
    .unwrap();
    let hook = |name: &str, text: &str| Source {
        label: name.into(),
        name: name.into(),
        text: text.into(),
    };
    let hooks = [
        hook("kept", "\u{feff}stage: develop\r\nrun: x\r\n"),
        hook("skipped", "when: before-run\nrun: x"),
        hook("orphan", "stage: design\nrun: x"),
        hook("early", "when: new-workspace\nrun: x"),
    ];
    let names = ["api", "web", "docs"];
    let mut sim = Sim::of(tailored(STANDARD, &names, &tailoring, &hooks).unwrap(), &names, &[]);
    sim.play(&[]).stands(expect![[
        r#"running | develop running (api running, web running), kept pending """#
    ]]);
    let who = |lane| {
        let turn = sim.turn(&format!("develop-agent/{lane}"));
        (turn.agent, turn.model)
    };
    assert_eq!(
        [who("api"), who("web")],
        [("codex".into(), Some("m".into())), ("gemini".into(), None)]
    );
    assert_eq!(
        sim.view().stages.iter().map(|it| &*it.info.id).collect::<Vec<_>>(),
        ["develop", "requirement"]
    );
}

#[test]
fn a_launch_names_the_projects_to_write_once_for_all_stages() {
    let tailoring =
        from_value(json!({"write_in": ["WEB"], "stages": {"test": {"projects": ["api"]}}}))
            .unwrap();
    let plan = tailored(STANDARD, &["api", "web"], &tailoring, &[]).unwrap();
    let projects: Vec<_> = plan.stages().map(|stage| stage.projects.join(",")).collect();
    assert_eq!(projects, ["api,web", "api,web", "web", "api", "api,web"]);
}

#[test]
fn a_choice_that_names_nothing_is_refused() {
    let tailoring: Tailoring = from_value(json!({
        "without": ["tset"], "hooks": {"lint": {}},
        "stages": {"design": {"agent": "cladue", "lanes": {"api": {}}}, "review": {"lenses": []}, "develop": {"projects": []}},
    }))
    .unwrap();
    let problems = |yaml| tailored(yaml, &["api"], &tailoring, &[]).unwrap_err().to_string();
    expect![[r#"
        no agent named "cladue"; did you mean "claude"?
        no hook named "lint"
        no stage or hook named "tset"; did you mean "test"?
        the stage "design" has one agent, and no lanes
        the stage "review" needs a lens; leave the stage out instead
        flow.yaml:7:5: the stage "develop" needs a project; leave the stage out instead
        the workflow "flow" has no stages or hooks to choose from"#]]
    .assert_eq(&[problems(STANDARD), problems("steps: [{id: a, run: x}]")].join("\n"));
}
