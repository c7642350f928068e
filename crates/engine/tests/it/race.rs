//! Entrants are ranked by their checks, and only the winner lands.

use expect_test::expect;
use flowsmith_protocol::Verification;

use crate::sim::{Sim, plan};

const RACE: &str = include_str!("../../../../workflows/race.yaml");

fn race(agents: &str) -> Sim {
    Sim::of(
        plan(RACE, &["api"]).unwrap(),
        &["api"],
        &[format!("--agents={agents}"), "--rounds=1".into()],
    )
}

fn at_the_pick() -> Sim {
    let mut sim = race("claude,Codex:gpt/5,gemini,claude");
    let turn = sim.play(&[]).turn("code/api@codex-gpt-5");
    assert_eq!((&*turn.agent, turn.model.as_deref()), ("codex", Some("gpt/5")));
    sim.play(&[
        "finish code/api@claude",
        "fail test/api@claude",
        "finish code/api@codex-gpt-5",
        "finish test/api@codex-gpt-5",
    ]);
    sim.play(&[
        "fail code/api@gemini quota",
        "finish remains/api@gemini",
        "finish code/api@claude-2 idle",
        "finish test/api@claude-2",
    ]);
    sim
}

#[test]
fn the_checks_rank_and_only_the_winner_lands() {
    let mut sim = at_the_pick();
    let table: String = sim
        .view()
        .entrants
        .iter()
        .map(|it| format!("{:?} {} {} {}\n", it.rank, it.name, it.status, it.verification))
        .collect();
    expect![[r#"
        Some(1) codex:gpt/5 done verified
        Some(2) claude done failed
        None claude-2 done unverified
        None gemini failed unverified
    "#]]
    .assert_eq(&table);
    assert_eq!(sim.view().verification, Verification::Unverified);
    sim.play(&["!answer gemini", "approve"]);
    assert_eq!(sim.view().verification, Verification::Verified);
    sim.play(&["approve"]);
    assert_eq!(sim.world.0.iter().map(|it| it.landed.len()).collect::<Vec<_>>(), [0, 1, 0, 0]);
    assert!(
        sim.run.is_at_rest() && sim.run.projects.iter().all(|project| project.removed.is_some())
    );
}

#[test]
fn a_winner_alone_is_sent_back_and_the_pick_can_be_made_again() {
    let mut sim = at_the_pick();
    sim.play(&["answer claude", "finish review", "!approve", "send-back Mend it."]);
    assert_eq!(sim.run.effects().count(), 1);
    sim.play(&[
        "finish code/api@claude",
        "finish test/api@claude",
        "rewind pick ",
        "answer codex:gpt/5",
        "approve",
    ]);
    assert_eq!(sim.world.0.iter().map(|it| it.landed.len()).collect::<Vec<_>>(), [0, 1, 0, 0]);
}

#[test]
fn a_race_with_no_work_fails() {
    race("claude,codex").play(&["fail code/api@claude quota", "finish remains/api@claude", "fail code/api@codex quota", "finish remains/api@codex"]).is(expect![[r#"failed unverified | code/api@claude failed, remains/api@claude done, changed/api@claude failed, code/api@codex failed, remains/api@codex done, changed/api@codex failed, pick failed, the step "pick" failed: no entrant changed a file"#]]);
}

#[test]
fn what_a_failed_agent_left_is_checked_and_what_the_run_began_with_is_nobodys_work() {
    let mut sim = race("claude,codex");
    sim.world.0.iter_mut().for_each(|folder| folder.edits = 1);
    sim.play(&[
        "edit",
        "fail code/api@claude quota",
        "fail remains/api@claude",
        "finish code/api@codex idle",
        "finish test/api@codex",
    ]);
    let ranks: Vec<_> = sim.view().entrants.iter().map(|it| (it.rank, it.verification)).collect();
    assert_eq!(ranks, [(Some(1), Verification::Failed), (None, Verification::Verified)]);
    sim.play(&["answer claude", "finish review", "!approve"]);
}
