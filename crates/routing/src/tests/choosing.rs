//! Agents and sizes: outcomes, breakers and pins.

use flowsmith_protocol::{
    FaultKind,
    method::{BreakerState, ModelSize::*, RoutePin, TaskOutcome::*},
};

use super::*;
use crate::{Breaker, Candidate, Policy, difficulty};

const BREAKER: Breaker = Breaker { failures: 3, rest_ms: 1_000 };
const TASK: &str = "fix the parser";
const NO_BANK: RoutingParts = RoutingParts { bank: false, ..ALL };

/// The agent `a` has sizes, and `b` has none.
struct Bench {
    learned: Learned,
    parts: RoutingParts,
    pin: Option<RoutePin>,
    now: u64,
}

impl Bench {
    fn new(parts: RoutingParts) -> Self {
        Self { learned: Learned::default(), parts, pin: None, now: 0 }
    }

    fn ended(&mut self, times: usize, agent: &str, size: Option<ModelSize>, outcome: TaskOutcome) {
        for _ in 0..times {
            self.now += 1;
            let done = Trajectory { size, ..trajectory(self.now as usize, agent, outcome) };
            self.learned.record(&task(TASK), done, self.parts);
        }
    }

    fn choice(&self, text: &str, role: TaskRole) -> String {
        let candidates = ["a", "b"].map(|id| Candidate { agent: id.into(), has_sizes: id == "a" });
        let (pin, parts, now) = (self.pin.as_ref(), self.parts, self.now);
        let policy = Policy { candidates: &candidates, pin, parts, breaker: BREAKER, now };
        let choice = self.learned.choose(&task(text), role, &policy);
        format!("{} {}", choice.agent.unwrap(), choice.size)
    }

    fn next(&self) -> String {
        self.choice(TASK, Coder)
    }
}

#[test]
fn the_words_and_the_role_give_the_first_size() {
    for (text, role, size) in [
        ("fix a typo in the README", Coder, Small),
        ("改一下错别字", Coder, Small),
        ("add paging", Coder, Medium),
        ("find the root cause of the intermittent deadlock", Coder, Large),
        ("design the billing system", Architect, Large),
    ] {
        assert_eq!(difficulty(&task(text), role), size, "{text}");
    }
}

#[test]
fn the_breaker_moves_up_a_size_then_to_another_agent_and_recovers() {
    let mut bench = Bench::new(NO_BANK);
    bench.ended(2, "a", Some(Medium), Failed);
    bench.ended(5, "a", Some(Medium), Interrupted);
    assert_eq!(bench.next(), "a medium");
    bench.ended(1, "a", Some(Medium), Discarded);
    assert_eq!(bench.next(), "a large");
    bench.ended(3, "a", Some(Large), Failed);
    assert_eq!(bench.next(), "b medium");
    bench.ended(3, "b", None, Failed);
    assert_eq!(bench.next(), "a large");

    bench.now += BREAKER.rest_ms;
    let states = BREAKER.views(bench.learned.trajectories(), bench.now);
    assert_eq!(Vec::from_iter(states.iter().map(|it| it.state)), [BreakerState::HalfOpen; 3]);
    assert_eq!(bench.next(), "a medium");
    bench.ended(1, "a", Some(Medium), Failed);
    assert_eq!(bench.next(), "a large");
    bench.ended(1, "a", Some(Medium), Verified);
    bench.ended(2, "a", Some(Medium), Failed);
    assert_eq!(bench.next(), "a medium");
}

#[test]
fn with_both_switched_off_failures_change_nothing() {
    let mut bench = Bench::new(RoutingParts { breaker: false, ..NO_BANK });
    bench.ended(9, "a", None, Failed);
    assert_eq!(bench.next(), "a medium");
}

#[test]
fn failures_move_only_their_own_kind_of_task_and_fade() {
    let mut bench = Bench::new(RoutingParts { breaker: false, ..ALL });
    bench.ended(2, "a", Some(Medium), Failed);
    assert_eq!(bench.next(), "a large");
    bench.ended(2, "a", Some(Large), Failed);
    assert_eq!(bench.next(), "b medium");
    assert_eq!(bench.choice("style the footer", FrontendDev), "a medium");
    bench.now += 120 * DAY_MS;
    assert_eq!(bench.next(), "a medium");
}

#[test]
fn successes_win_tasks_for_a_smaller_size_or_a_later_agent() {
    let mut bench = Bench::new(ALL);
    bench.ended(2, "b", None, Approved);
    assert_eq!(bench.next(), "b medium");
    bench.ended(3, "a", Some(Small), Approved);
    assert_eq!(bench.next(), "a small");
}

#[test]
fn a_pin_holds_against_failures() {
    let mut bench = Bench::new(ALL);
    bench.ended(3, "a", Some(Medium), Failed);
    bench.ended(3, "b", None, Failed);
    for (agent, size, expected) in [
        (Some("b"), None, "b medium"),
        (Some("a"), None, "a large"),
        (Some("a"), Some(Medium), "a medium"),
        (Some("gone"), None, "a large"),
    ] {
        bench.pin = Some(RoutePin { role: Coder, agent: agent.map(Into::into), size, model: None });
        assert_eq!(bench.next(), expected);
    }
}

#[test]
fn an_agent_that_is_out_of_quota_is_passed_over_for_a_while_and_not_blamed() {
    let mut bench = Bench::new(ALL);
    let done = Trajectory { fault: Some(FaultKind::Quota), ..trajectory(0, "a", Interrupted) };
    bench.learned.record(&task(TASK), done, ALL);
    assert_eq!(bench.next(), "b medium");
    bench.now += BREAKER.rest_ms;
    assert_eq!(bench.next(), "a medium");
}

#[test]
fn an_agent_that_keeps_crashing_is_passed_over_until_it_has_rested() {
    let mut bench = Bench::new(ALL);
    let end = |bench: &mut Bench, fault, outcome| {
        bench.now += 1;
        let done = Trajectory { fault, ..trajectory(bench.now as usize, "a", outcome) };
        bench.learned.record(&task(TASK), done, ALL);
        bench.next()
    };
    let crash = |bench: &mut Bench| end(bench, Some(FaultKind::Exited), Interrupted);
    assert_eq!([crash(&mut bench), crash(&mut bench)], ["a medium"; 2]);
    assert_eq!(end(&mut bench, None, Interrupted), "a medium");
    assert_eq!(end(&mut bench, Some(FaultKind::Stalled), Interrupted), "b medium");
    bench.now += BREAKER.rest_ms;
    assert_eq!(bench.next(), "a medium");
    assert_eq!(crash(&mut bench), "b medium");
    end(&mut bench, None, Unverified);
    assert_eq!(crash(&mut bench), "a medium");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn hearing_of_every_task_again_changes_nothing(past in prop::collection::vec(0..8_usize, 1..14)) {
        let mut learned = Learned::default();
        let hear = |learned: &mut Learned, delay| {
            for (source, kind) in past.iter().enumerate() {
                let outcome = [Approved, Failed, Undone, Unverified][kind % 4];
                let done = trajectory(source, ["a", "b"][kind / 4], outcome);
                learned.record(&task(TASK), Trajectory { at: done.at + delay, ..done }, ALL);
            }
        };
        hear(&mut learned, 0);
        let once = learned.clone();
        hear(&mut learned, DAY_MS);
        prop_assert_eq!(learned, once);
    }
}
