//! A staged run, as the person in charge drives it.

use expect_test::expect;
use flowsmith_engine::run::Input;
use flowsmith_protocol::*;

use crate::sim::Sim;

const DESIGN: &str = "# Paging\nShared.\n## api\nAdd a cursor.\n## web\nAdd a button.";

fn at_the_design_gate(yaml: &str) -> Sim {
    let mut sim = Sim::new(yaml, &["api", "web"]);
    sim.play(&[&format!("finish design-agent {DESIGN}")]);
    sim
}

fn build(sim: &mut Sim, stage: &str, lanes: &[&str]) {
    for lane in lanes {
        sim.play(&[
            &format!("finish {stage}-agent/{lane} Built."),
            &format!("finish {stage}-checks/{lane}"),
        ]);
    }
}

fn design(sim: &Sim) -> &str {
    sim.run.papers().find(|(path, ..)| *path == "forge-docs/design.md").unwrap().1
}

#[test]
fn only_next_advances_and_the_note_joins_the_next_prompt() {
    let mut sim = Sim::new("stages: [requirement, design]", &["api", "web"]);
    sim.play(&["finish requirement-agent Pages of 20.", "!answer go"])
        .stands(expect!["waiting | requirement waiting, stage: Requirement is ready"]);
    let ribbon = sim.view().ribbon.unwrap();
    assert_eq!(
        (ribbon.number, ribbon.total, &*ribbon.title, &ribbon.agents[..]),
        (1, 2, "Requirement", &["claude".to_owned()][..])
    );
    let prompt = sim.play(&["next Mind the old clients."]).turn("design-agent").prompt;
    for part in ["Mind the old clients.", "Design the smallest change", "Pages of 20.", "the task"]
    {
        assert!(prompt.contains(part), "{part}: {prompt}");
    }
    sim.play(&[&format!("finish design-agent {DESIGN}"), "next"])
        .stands(expect!["done | requirement done, design done"]);
}

#[test]
fn a_follow_up_reruns_nothing_and_changes_the_document_only_between_tags() {
    let mut sim = at_the_design_gate("stages: [design, develop]");
    let turn = sim.play(&["say Why a cursor?"]).turn("design-agent");
    assert!(
        turn.prompt.starts_with("Why a cursor?") && !turn.prompt.contains("You are at the stage")
    );
    assert_eq!((turn.number, turn.typed.as_deref()), (2, Some("Why a cursor?")));
    // The second comes during the turn, and outlasts a passing fault and a restart.
    sim.play(&["say Use offsets.", "finish design-agent It is stable."]);
    assert_eq!(design(&sim), DESIGN);
    sim.play(&["fail design-agent overloaded", "restart", "pass 5"]);
    assert_eq!(sim.turn("design-agent").typed.as_deref(), Some("Use offsets."));
    sim.play(&[
        "finish design-agent Changed.\n<document>\n## api\nOffsets.\n## web\nB\n</document>",
    ])
    .is(expect![
        "waiting unverified | design-agent done, design-next#2 waiting, stage: Design is ready"
    ]);
    assert_eq!(design(&sim), "## api\nOffsets.\n## web\nB");
    assert_eq!(sim.view().gates[0].handover.as_ref().unwrap().note, "Changed.");
}

#[test]
fn a_design_must_cover_each_project_also_after_a_person_edits_it() {
    let mut sim = Sim::new("stages: [design, develop]", &["api", "web"]);
    let half = "finish design-agent ## api\nOnly this.";
    assert!(sim.play(&[half]).turn("design-agent").prompt.contains("has no section for web"));
    sim.play(&[half, half])
        .stands(expect![[r#"waiting | design waiting, failure: The stage "Design" failed"#]]);
    sim.play(&["answer retry", &format!("finish design-agent {DESIGN}")]);
    let edit = |sim: &mut Sim, text: &str| {
        sim.feed(Input::Edited { path: "forge-docs/design.md".into(), text: text.into() }).unwrap()
    };
    edit(&mut sim, "## web\nB");
    sim.play(&["!next"]);
    edit(&mut sim, "\u{feff}## API\r\nMine.\r\n## web\r\nNo change.\r\n");
    sim.play(&["next"])
        .stands(expect!["running | design done, develop running (api running, web skipped)"]);
    edit(&mut sim, "## api\nToo late.\n## web");
    assert_eq!(design(&sim), "## API\nMine.\n## web\nNo change.");
    assert!(sim.turn("develop-agent/api").prompt.contains(design(&sim)));
}

#[test]
fn briefs_are_cut_from_the_design_and_one_project_must_remain() {
    let mut sim = at_the_design_gate("stages: [design, develop, test]");
    let gate = sim.view().gates.remove(0);
    let brief = |project: &str, text: &str, skip| Brief {
        project: project.into(),
        text: text.into(),
        skip,
    };
    assert_eq!(
        gate.handover.unwrap().briefs,
        [brief("api", "Add a cursor.", false), brief("web", "Add a button.", false)]
    );
    let next = |briefs| Answer::Next { note: None, briefs, anyway: false };
    sim.answer(gate.id, next(vec![brief("api", "", true), brief("web", "", true)])).unwrap_err();
    sim.answer(gate.id, next(vec![brief("docs", "", true)])).unwrap_err();
    sim.answer(
        gate.id,
        next(vec![brief("API", "Start with the index.", false), brief("web", "", true)]),
    )
    .unwrap();
    let turn = sim.play(&[]).turn("develop-agent/api");
    assert!(turn.prompt.contains("Start with the index.") && turn.prompt.contains(DESIGN));
    assert_eq!(turn.writes, Some(vec![0]));
    build(&mut sim, "develop", &["api"]);
    sim.play(&["next"]).stands(expect!["running | design done, develop done (api done, web skipped), test running (api running, web skipped)"]);
}

#[test]
fn a_send_back_puts_the_feedback_first_and_the_last_output_under_it() {
    let mut sim = at_the_design_gate("stages: [design]");
    let prompt = sim.play(&["!send-back  ", "send-back No cursors."]).turn("design-agent").prompt;
    let at = |part| prompt.find(part).unwrap();
    assert!(at("No cursors.") == 0 && at(DESIGN) < at("Design the smallest change"));
}

#[test]
fn a_rollback_reruns_only_the_lanes_whose_part_of_the_design_changed() {
    let mut sim =
        at_the_design_gate("auto: true\nstages: [design, develop, {stage: test, gate: true}]");
    sim.play(&["next"]);
    build(&mut sim, "develop", &["api", "web"]);
    build(&mut sim, "test", &["api", "web"]);
    sim.play(&["rewind Design Use offsets."]).stands(expect!["running | design running, develop stale (api stale, web stale), test stale (api stale, web stale)"]);
    sim.play(&[
        &format!("finish design-agent {}", DESIGN.replace("a cursor", "an offset")),
        "next",
        "finish develop-checks/web",
    ]);
    build(&mut sim, "develop", &["api"]);
    sim.play(&["finish test-checks/web"]).stands(expect!["running | design done, develop done (api done, web reused), test running (api running, web reused)"]);
    build(&mut sim, "test", &["api"]);

    let shared = DESIGN.replace("a cursor", "an offset").replace("Shared.", "Another field.");
    sim.play(&["rewind design ", &format!("finish design-agent {shared}"), "next"]).stands(expect!["running | design done, develop running (api running, web running), test stale (api stale, web stale)"]);
}

#[test]
fn a_doubt_holds_the_run_until_a_person_settles_it() {
    let doubting = || {
        let mut sim = at_the_design_gate("stages: [design, develop]");
        sim.play(&[
            "next",
            "finish develop-agent/api Half done.\nDOUBT: ids are not ordered",
            "finish develop-agent/web Built.",
        ]);
        sim
    };
    doubting().is(expect!["waiting unverified | design-agent done, design-next done, develop-agent/api waiting, develop-agent/web done, doubt: An agent doubts forge-docs/design.md"]);
    doubting().play(&["answer dismiss"]).is(expect!["running unverified | design-agent done, design-next done, develop-agent/api done, develop-checks/api running, develop-agent/web done, develop-checks/web running"]);
    assert!(
        doubting()
            .play(&["answer redo"])
            .turn("develop-agent/api")
            .prompt
            .starts_with("The person has read your doubt")
    );
    assert_eq!(
        doubting().play(&["say @api Order by time."]).turn("develop-agent/api").prompt,
        "Order by time."
    );
    let prompt = doubting().play(&["send-back It is right."]).turn("design-agent").prompt;
    assert!(prompt.starts_with(
        "It is right.\n\nAn agent at work in api doubts the document: ids are not ordered"
    ));
}

#[test]
fn a_blocker_stops_and_only_a_passing_fault_is_tried_again_unasked() {
    let stage = || Sim::new("stages: [{id: a, prompt: Go.}]", &["api"]);
    stage()
        .play(&["finish a-agent **BLOCKED:** no token"])
        .stands(expect![[r#"waiting | a waiting, failure: The stage "a" failed"#]]);
    stage()
        .play(&["fail a-agent exited"])
        .stands(expect![[r#"waiting | a waiting, failure: The stage "a" failed"#]]);
    let mut sim = stage();
    sim.play(&["fail a-agent overloaded", "pass 5", "fail a-agent stalled", "pass 19"]);
    assert_eq!(sim.view().turns, 2);
    sim.play(&["pass 1", "fail a-agent overloaded"])
        .is(expect![[r#"waiting unverified | a-agent#3 waiting, failure: The stage "a" failed"#]]);
}

#[test]
fn a_pause_lets_running_work_finish_and_auto_passes_all_but_gates() {
    let mut sim = Sim::new("stages: [requirement, design, develop]", &["api", "web"]);
    sim.play(&["pause", "!pause", "finish requirement-agent R", "restart"])
        .is(expect!["waiting unverified | requirement-agent done, paused: The run is paused"]);
    sim.play(&[
        "resume",
        "!resume",
        "auto on",
        &format!("finish design-agent {DESIGN}"),
        "auto on",
    ])
    .stands(expect!["waiting | requirement done, design waiting, stage: Design is ready"]);
    sim.play(&["next"]);
    build(&mut sim, "develop", &["api", "web"]);
    sim.stands(expect!["waiting | requirement done, design done, develop done (api done, web done), approval: Review the work"]).play(&["!say More.", "approve"]).stands(expect!["done | requirement done, design done, develop done (api done, web done)"]);
    assert!(sim.world.0.iter().all(|folder| folder.landed == ["t1"]));
}

#[test]
fn hooks_run_in_their_slots_once_and_a_failure_blocks() {
    let yaml = "
stages: [{id: a, prompt: Go., tier: read-only}, {id: b, prompt: Go.}]
hooks:
  - {id: notes, when: after-run, prompt: Write notes., tools: [read, edit], skills: [style]}
  - {id: first, when: before-run, run: one}
  - {id: lint, stage: a, run: two}
  - {id: look, stage: a, prompt: Look.}";
    let mut sim = Sim::new(yaml, &["api"]);
    sim.play(&["finish first up\nAll set.", "finish a-agent", "next", "fail lint"]).stands(expect![[r#"waiting | a done, first done "All set.", lint waiting "`two` exited with 1", look pending "", notes pending "", failure: The hook "lint" failed"#]]);
    let look = sim.play(&["answer retry", "fail lint", "answer skip"]).turn("look");
    assert_eq!((look.tier, look.tools), (Tier::ReadOnly, Some(vec![Grant::Read, Grant::Grep])));
    sim.play(&["finish look Fine.", "rewind a Again.", "finish a-agent", "next", "finish b-agent", "next"]).stands(expect![[r#"running | a done, b done, first done "All set.", lint skipped "`two` exited with 1", look done "Fine.", notes running """#]]);
    assert_eq!(sim.turn("notes").skills, ["style"]);
    sim.play(&["finish notes Wrote them.", "finish checks", "rewind first "]).stands(expect![[r#"running | a stale, b stale, first running "", lint skipped "`two` exited with 1", look done "Fine.", notes done "Wrote them.""#]]);
}

#[test]
fn a_stage_at_the_root_writes_and_checks_only_its_projects() {
    let mut sim = Sim::new(
        "stages: [{id: a, prompt: Go., projects: [web], checks: true}]",
        &["api", "web", "docs"],
    );
    assert_eq!(sim.play(&[]).turn("a-agent").writes, Some(vec![1]));
    assert_eq!(sim.play(&["finish a-agent"]).command("a-checks"), "test web");
    sim.play(&["finish a-checks", "next", "approve"]).is(expect!["done verified | a-agent done, a-checks done, a-next done, changed done, checks skipped, approve done, land done"]);
}

#[test]
fn a_hook_does_not_vouch_for_work_that_it_has_not_seen() {
    let mut sim = Sim::new(
        "auto: true\nstages: [{id: a, prompt: Go.}]\nhooks: [{id: lint, stage: a, run: lint}]",
        &["api"],
    );
    sim.play(&[
        "finish a-agent",
        "finish lint",
        "finish checks",
        "send-back Again.",
        "finish a-agent",
    ]);
    assert_eq!(sim.command("lint"), "lint");
}

#[test]
fn a_lane_can_be_spoken_to_before_it_starts_even_if_it_was_to_be_skipped() {
    let mut sim = Sim::new("stages: [design, develop]", &["api", "web", "docs"]);
    sim.play(&["finish design-agent ## api\nA\n## web\nNo change.\n## docs\nNo change."]);
    sim.answer(
        sim.view().gates[0].id,
        Answer::Next { note: None, briefs: Vec::new(), anyway: false },
    )
    .unwrap();
    for (message, lane) in [("To all.", None), ("You too.", Some("web".into()))] {
        sim.feed(Input::Control(method::Control::Say { message: message.into(), lane })).unwrap();
    }
    sim.play(&[]).stands(expect![
        "running | design done, develop running (api running, web running, docs skipped)"
    ]);
    assert!(
        sim.turn("develop-agent/api").prompt.contains("To all.")
            && sim.turn("develop-agent/web").prompt.contains("You too.")
    );
    sim.play(&["pause", "finish develop-agent/api"]).stands(expect!["waiting | design done, develop running (api pending, web running, docs skipped), paused: The run is paused"]);
    sim.play(&["abort", "!auto on"]);
}

#[test]
fn a_project_that_no_stage_writes_is_closed_to_the_design_and_to_hooks() {
    let yaml = "stages: [design, {stage: develop, projects: web}]\nhooks: [{id: h, when: before-run, prompt: Go., tools: edit}]";
    let mut sim = Sim::new(yaml, &["api", "web"]);
    assert_eq!(sim.play(&[]).turn("h").writes, Some(vec![1]));
    assert!(
        sim.play(&["finish h"]).turn("design-agent").prompt.contains("This run cannot change api.")
    );
}

#[test]
fn work_that_a_new_design_no_longer_wants_is_taken_back_not_skipped() {
    let mut sim = at_the_design_gate("stages: [design, develop]");
    sim.play(&["next"]);
    build(&mut sim, "develop", &["api", "web"]);
    sim.play(&["say @api Why?", "finish develop-agent/api Because.", "finish develop-checks/api"]);
    assert_eq!(
        sim.view().gates[0].handover.as_ref().unwrap().note,
        "api: Built.\n\nBecause.\n\nweb: Built."
    );
    sim.play(&["rewind design ", "finish design-agent BLOCKED: how?", "send-back Leave web out."]);
    assert!(sim.turn("design-agent").prompt.starts_with("Leave web out."));
    sim.play(&["finish design-agent ```md\n## api\nA\n## web\nNo change.\n```", "next"]);
    assert!(sim.turn("develop-agent/web").prompt.contains("Take back what you built"));
}

#[test]
fn a_stage_without_its_contract_or_with_red_checks_waits_even_with_auto() {
    let mut sim =
        Sim::new("auto: true\nstages: [{stage: design, gate: false}, develop, test]", &["api"]);
    sim.play(&["fail design-agent", "answer skip", "!next"])
        .stands(expect!["waiting | design waiting, stage: Design has no document"]);
    sim.play(&[
        "approve anyway",
        "finish develop-agent/api BLOCKED: no key",
        "answer skip",
        "fail develop-checks/api",
    ]);
    sim.stands(expect![
        "waiting | design done, develop waiting (api skipped), stage: Develop fails its checks"
    ]);
}

#[test]
fn a_rollback_keeps_what_a_person_wrote_and_redoes_what_they_changed() {
    let mut sim = at_the_design_gate("stages: [design, develop]");
    let briefs = vec![Brief { project: "web".into(), text: "In grey.".into(), skip: false }];
    sim.answer(
        sim.view().gates[0].id,
        Answer::Next { note: Some("Mine.".into()), briefs, anyway: false },
    )
    .unwrap();
    build(&mut sim, "develop", &["api", "web"]);
    sim.play(&["rewind design ", "edit", &format!("finish design-agent {DESIGN}")]);
    let offered = sim.view().gates.remove(0).handover.unwrap();
    assert_eq!((&*offered.note, &*offered.briefs[1].text), ("Mine.", "In grey."));
    sim.play(&["next", "finish develop-checks/web"])
        .stands(expect!["running | design done, develop running (api running, web reused)"]);
}

#[test]
fn a_remark_does_not_replace_a_document() {
    let mut sim = Sim::new("stages: [requirement]", &["api"]);
    let document = "# Goal\nPages of twenty users, newest first.";
    sim.play(&[
        &format!("finish requirement-agent {document}"),
        "send-back Fifty.",
        "finish requirement-agent Changed it.",
    ]);
    assert!(sim.turn("requirement-agent").prompt.starts_with("The document was not in that reply"));
    assert_eq!(sim.run.papers().next().unwrap().1, document);
}

#[test]
fn hooks_that_end_the_run_see_work_that_changed_at_the_approval() {
    let yaml = "auto: true\nstages: [{id: a, prompt: Go.}]\nhooks: [{id: x, when: after-run, run: x}, {id: y, when: after-run, run: y}]";
    let mut sim = Sim::new(yaml, &["api"]);
    let ending = ["finish x", "finish y", "finish checks"];
    sim.play(&["finish a-agent"])
        .play(&ending)
        .play(&["edit", "!approve"])
        .play(&ending)
        .play(&["approve"]);
    assert_eq!(sim.world.0[0].landed, ["t2"]);
}
