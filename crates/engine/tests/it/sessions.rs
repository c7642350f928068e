//! Sessions against a clock of our own. Every decision is stored and replayed.

use std::collections::BTreeMap;

use flowsmith_engine::{Context, Ids, session::*};
use flowsmith_protocol::*;
use proptest::{prelude::*, test_runner::RngSeed};

const HOUR: Timestamp = 3_600_000;

struct Talk {
    session: Session,
    now: Timestamp,
    ids: Ids,
    log: Vec<(Timestamp, Event)>,
    /// Each turn as the last decision that moved it left it.
    turns: BTreeMap<u32, TurnView>,
}

fn message(number: u32, agent: &str, continuity: &Continuity) -> Message {
    Message {
        number,
        agent: agent.into(),
        prompt: format!("<ask {number}>"),
        continuity: continuity.clone(),
        ..Message::default()
    }
}

fn said(text: &str, percent: u64) -> TurnEnd {
    let usage = Usage { input_tokens: 1, ..Usage::default() };
    TurnEnd {
        outcome: TurnOutcome::Done,
        text: text.into(),
        usage,
        context: Some(ContextFill { used: percent, window: Some(100) }),
    }
}

fn failed(kind: FaultKind, resets_at: Option<Timestamp>) -> TurnEnd {
    TurnEnd::bare(TurnOutcome::Failed { fault: Fault { resets_at, ..Fault::new(kind, "No.") } })
}

impl Talk {
    fn new(continuity: &Continuity, run: Option<RunId>) -> Self {
        let (session, events) =
            Session::open(SessionId(1), "/w".into(), run, None, message(1, "a", continuity), 0);
        Self {
            turns: session.turns_moved_by(&events).into_iter().map(|it| (it.number, it)).collect(),
            session,
            now: 0,
            ids: Ids::default(),
            log: events.into_iter().map(|event| (0, event)).collect(),
        }
    }

    fn feed(&mut self, input: Input) -> &mut Self {
        let events =
            self.session.decide(input, Context { now: self.now, ids: &mut self.ids }).events;
        self.turns
            .extend(self.session.turns_moved_by(&events).into_iter().map(|it| (it.number, it)));
        let copy = serde_json::to_string(&self.session).unwrap();
        assert!(serde_json::from_str::<Session>(&copy).unwrap() == self.session, "a copy differs");
        self.log.extend(events.iter().map(|event| {
            (self.now, serde_json::from_str(&serde_json::to_string(event).unwrap()).unwrap())
        }));
        assert!(
            Session::replay(self.session.id, self.log.clone()).unwrap() == self.session,
            "a replay differs after {events:?}"
        );
        self
    }

    /// The agent that is at work at the time `now`.
    fn at(&mut self, now: Timestamp) -> Option<String> {
        self.now = now;
        self.feed(Input::Tick).session.leg().map(|_| self.session.message.agent.clone())
    }

    /// All that the next leg's agent is told.
    fn told(&self) -> String {
        let leg = self.session.leg().unwrap();
        self.session
            .briefing(&Surroundings::default())
            .filter(|_| leg.native.is_none())
            .unwrap_or_default()
            + &leg.prompt
    }

    fn reply(&mut self, end: TurnEnd) -> &mut Self {
        self.feed(Input::Identified(NativeSession {
            id: "native".into(),
            totals: Usage::default(),
        }))
        .feed(Input::Ended(end))
    }
}

#[test]
fn by_default_the_reset_of_a_quota_starts_nothing() {
    let mut talk = Talk::new(&Continuity::default(), Some(RunId(1)));
    talk.reply(failed(FaultKind::Quota, Some(HOUR)));
    assert!(
        talk.session
            .view(None)
            .turn
            .fault
            .unwrap()
            .hint
            .unwrap()
            .starts_with("It resets at 1970-01-01T01:00:00Z.")
    );
    assert_eq!((talk.at(24 * HOUR), talk.session.is_live()), (None, false));
}

#[test]
fn a_parked_turn_resumes_once_at_the_reset_unless_it_was_cancelled() {
    let parks = Continuity { park: Some(true), ..Continuity::default() };
    let mut talk = Talk::new(&parks, Some(RunId(1)));
    talk.reply(failed(FaultKind::Quota, Some(HOUR))).feed(Input::Recovered);
    assert_eq!([talk.at(HOUR - 1), talk.at(HOUR)], [None, Some("a".into())]);
    let epoch = talk.session.epoch;
    talk.at(2 * HOUR);
    assert!(talk.session.epoch == epoch && talk.session.gates().is_empty());

    talk.reply(failed(FaultKind::Quota, Some(3 * HOUR)));
    talk.feed(Input::Answer(GateId(2), Answer::Text { text: "cancel".into() }));
    assert_eq!(
        (talk.at(24 * HOUR), talk.session.view(None).turn.status),
        (None, TurnStatus::Interrupted)
    );
}

#[test]
fn when_every_agent_is_spent_the_turn_waits_for_the_first_to_come_back_but_not_for_ever() {
    let both = Continuity {
        park: Some(true),
        failover: Some(vec!["b".into(), "c".into()]),
        ..Continuity::default()
    };
    let mut talk = Talk::new(&both, None);
    for hours in [5, 2] {
        talk.reply(failed(FaultKind::Quota, Some(hours * HOUR)));
    }
    talk.reply(failed(FaultKind::NotSignedIn, None));
    assert_eq!([talk.at(HOUR), talk.at(2 * HOUR)], [None, Some("b".into())]);
    let mut legs = 0;
    while talk.at(talk.now + HOUR).is_some() {
        talk.reply(failed(FaultKind::Quota, Some(talk.now)));
        legs += 1;
    }
    assert_eq!((legs, talk.session.view(None).turn.status), (6, TurnStatus::Failed));
}

#[test]
fn a_long_conversation_is_told_within_a_budget_and_keeps_its_goal() {
    let mut talk = Talk::new(&Continuity::default(), None);
    for number in 2..30 {
        talk.reply(said(&"长".repeat(20_000), 1)).feed(Input::Send(message(
            number,
            if number < 29 { "a" } else { "b" },
            &Continuity::default(),
        )));
    }
    let told = talk.told();
    assert!(
        told.len() < 82_000
            && ["<ask 1>", "<ask 28>", "22 exchanges are left out"]
                .iter()
                .all(|words| told.contains(words))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_agent_hears_every_exchange_exactly_once(agents in prop::collection::vec("[abc]", 1..12)) {
        let mut talk = Talk::new(&Continuity::default(), None);
        let mut heard = std::collections::HashMap::<String, String>::new();
        for (number, agent) in (1..).zip(["a".to_owned()].into_iter().chain(agents)) {
            if number > 1 {
                talk.feed(Input::Send(message(number, &agent, &Continuity::default())));
            }
            let own = heard.entry(agent).or_default();
            *own += &format!("{}<say {number}>", talk.told());
            talk.reply(said(&format!("<say {number}>"), 1));
            for words in (1..=number).flat_map(|number| [format!("<ask {number}>"), format!("<say {number}>")]) {
                prop_assert_eq!(own.matches(&words).count(), 1, "{} in {}", words, own);
            }
        }
    }

    #[test]
    fn a_turn_never_sticks_and_all_usage_is_counted_once(
        (run, auto_handoff, park) in any::<(bool, Option<bool>, Option<bool>)>(),
        acts in prop::collection::vec((0..13u8, 60..95u64), 0..80),
    ) {
        let continuity = Continuity { auto_handoff, park, failover: Some(vec!["b".into()]), ..Continuity::default() };
        let (mut talk, mut tokens) = (Talk::new(&continuity, run.then_some(RunId(1))), 0);
        for (kind, percent) in acts {
            let gate = talk.session.gates().pop().map_or(GateId(0), |gate| gate.id);
            talk.now += HOUR / 4;
            tokens += u64::from(kind < 5 && talk.session.has_leg());
            talk.feed(match kind {
                0..3 => Input::Ended(said("Hm.", percent)),
                3 => Input::Filled(said("", percent)),
                4 => Input::Followed { end: said("", percent), results: "Yes.".into() },
                5 => Input::Ended(failed([FaultKind::Quota, FaultKind::ContextFull][percent as usize % 2], Some(talk.now + HOUR))),
                6 | 7 => Input::Send(message(talk.session.next_number(), "a", &continuity)),
                8 | 9 => Input::Answer(gate, Answer::Text { text: (percent % 4 + 1).to_string() }),
                10 => Input::Tick,
                11 => Input::Unqueue(talk.session.newest().number.saturating_sub(percent as u32 % 2)),
                _ => [Input::Recovered, Input::Interrupt][percent as usize % 2].clone(),
            });
            let (session, view) = (&talk.session, talk.session.view(None));
            prop_assert!(if session.end.is_some() { view.queued == 0 } else { session.has_leg() == view.gates.is_empty() }, "{:?}", view);
            prop_assert_eq!(talk.turns.len() as u32, session.summary().turns);
            prop_assert!(talk.turns.values().all(|turn| turn.ended_at.is_some() != session.is_pending(turn.number)));
            prop_assert!(session.spending.iter().all(|slot| slot.at <= session.summary().updated_at));
            prop_assert!(session.leg().is_none_or(|leg| !leg.prompt.is_empty()));
            prop_assert_eq!(session.spending.iter().map(|slot| slot.usage.input_tokens).sum::<u64>(), tokens);
        }
    }
}
