//! What a project learns, through the crate's own doors. Vectors here are made up; the CLI's tests have the model.

mod choosing;
mod files;

use flowsmith_protocol::method::{
    ModelSize, RoutingParts, TaskOutcome,
    TaskRole::{self, *},
    Trajectory,
};
use flowsmith_text::Vector;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    DAY_MS, Learned, Task,
    bank::{MAX_DEEDS, MAX_PATTERNS},
    gist,
    learned::MAX_TRAJECTORIES,
    scores::ROLES,
    tally,
    wording::key,
};

const ALL: RoutingParts =
    RoutingParts { learn: true, bank: true, adapter: true, penalty: true, breaker: true };

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 64, ..ProptestConfig::default() }
}

/// Nearly at right angles to that of any other seed.
pub(crate) fn vector(seed: u64) -> Vector {
    let noise = |at: usize| key([&*format!("{seed} {at} vector")]) >> 24;
    std::array::from_fn(|at| (noise(at) % 71) as i8 - 35)
}

fn task(text: &str) -> Task {
    Task::new(text, None)
}

fn role(learned: &Learned, text: &str) -> TaskRole {
    learned.guess(&task(text), ALL).role
}

fn trajectory(source: usize, agent: &str, outcome: TaskOutcome) -> Trajectory {
    Trajectory {
        source: source.to_string(),
        task: String::new(),
        role: Coder,
        agent: agent.into(),
        model: None,
        size: None::<ModelSize>,
        outcome,
        fault: None,
        sent_back: 0,
        files: 1,
        usd: None,
        duration_ms: None,
        at: source as u64,
    }
}

#[test]
fn words_alone_route_most_tasks_that_are_no_seeds() {
    let rows = include_str!("../../../eval/routing/unseen.jsonl").lines();
    let rows =
        Vec::from_iter(rows.map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap()));
    let is_right = |row: &&serde_json::Value| {
        let text = row["task"].as_str().unwrap();
        assert!(crate::seeds::tasks().all(|(_, seed)| seed != text), "{text} is a seed");
        row["role"] == role(&Learned::default(), text).as_str()
    };
    let right = rows.iter().filter(is_right).count();
    assert!(right * 100 >= rows.len() * 75, "{right} of {}", rows.len());
}

#[test]
fn what_is_no_task_gets_little_confidence() {
    for text in ["", "???", "asdf qwer zxcv", "do it", "12345", "thanks, that looks great", "嗯嗯"]
    {
        let guess = Learned::default().guess(&task(text), ALL);
        assert!(guess.confidence <= 0.3, "{text}: {guess:?}");
    }
    assert!(Learned::default().guess(&task("write unit tests"), ALL).confidence > 0.8);
}

#[test]
fn a_lesson_beats_the_seeds_spreads_by_the_projects_words_and_spares_the_rest() {
    let mut learned = Learned::default();
    let text = "write unit tests with pytest for coverage";
    for taught in [Reviewer, Architect] {
        learned.teach(&task(text), taught, ALL, 0);
        assert_eq!(role(&learned, text), taught);
    }
    assert_eq!(learned.patterns().len(), 1);

    let unseen = "Zephyr drops the order of entries";
    assert_ne!(role(&learned, unseen), DatabaseDev);
    for text in ["Zephyr is slow", "add refunds to Zephyr"] {
        learned.teach(&task(text), DatabaseDev, ALL, 0);
    }
    assert_eq!(role(&learned, unseen), DatabaseDev);
    assert_eq!(role(&learned, "add a dark mode toggle"), FrontendDev);
    assert_ne!(learned.guess(&task(unseen), RoutingParts { bank: false, ..ALL }).role, DatabaseDev);
}

#[test]
fn a_role_that_is_ruled_out_or_only_mentioned_does_not_get_the_task() {
    let tasks = include_str!("../../../eval/routing/mentions.jsonl").lines();
    for row in tasks.map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap()) {
        assert_eq!(
            row["role"],
            role(&Learned::default(), row["task"].as_str().unwrap()).as_str(),
            "{row}"
        );
    }
}

#[test]
fn a_lesson_does_not_spread_through_a_common_verb() {
    for (verb, object) in [("update", "docs"), ("fix", "parser"), ("tweak", "footer")] {
        let (mut learned, other) = (Learned::default(), task(&format!("{verb} the {object}")));
        let before = learned.guess(&other, ALL);
        learned.teach(&task(&format!("{verb} the zorblax ledger")), DatabaseDev, ALL, 0);
        assert_eq!(learned.guess(&other, ALL), before);
        assert_eq!(role(&learned, "shrink the zorblax ledger"), DatabaseDev);
    }
}

#[test]
fn the_adapter_alone_carries_a_lesson_to_a_task_of_the_same_meaning() {
    let parts = RoutingParts { bank: false, ..ALL };
    let [taught, unseen] = ["change Zephyr", "change Quasar"]
        .map(|text| Task::with_vector(text.into(), Some(vector(5))));
    let mut learned = Learned::default();
    assert_ne!(learned.guess(&unseen, parts).role, Tester);
    (0..3).for_each(|_| learned.teach(&taught, Tester, parts, 0));
    assert_eq!(learned.guess(&unseen, parts).role, Tester);
    assert_ne!(learned.guess(&unseen, RoutingParts { adapter: false, ..parts }).role, Tester);
}

#[test]
fn successes_never_confirm_a_guessed_role() {
    let (mut learned, task) =
        (Learned::default(), Task::with_vector("tidy it up".into(), Some(vector(1))));
    let before = learned.guess(&task, ALL);
    for source in 0..20 {
        let done =
            Trajectory { role: before.role, ..trajectory(source, "a", TaskOutcome::Approved) };
        learned.record(&task, done, ALL);
    }
    assert_eq!(learned.guess(&task, ALL), before);
    assert_eq!(learned.patterns()[0].tasks as usize, MAX_DEEDS);
}

#[test]
fn a_later_word_on_a_task_replaces_the_earlier_and_send_backs_count_against_it() {
    let (mut learned, task) = (Learned::default(), task("fix the parser"));
    let results = |learned: &Learned| {
        let all = learned.patterns().into_iter().flat_map(|pattern| pattern.results);
        Vec::from_iter(all.map(|it| (it.successes, it.failures)))
    };
    let sent_back = Trajectory { sent_back: 3, ..trajectory(1, "a", TaskOutcome::Approved) };
    learned.record(&task, sent_back, ALL);
    assert_eq!(results(&learned), [(0.25, 0.75)]);
    learned.record(&task, trajectory(1, "a", TaskOutcome::Undone), ALL);
    assert_eq!(results(&learned), [(0.0, 1.0)]);
    learned.record(&task, trajectory(1, "a", TaskOutcome::Unverified), ALL);
    assert_eq!((results(&learned), learned.trajectories().len()), (vec![], 1));
}

#[test]
fn consolidating_merges_kindred_patterns_and_prunes_only_stale_guesses() {
    let mut learned = Learned::default();
    learned.teach(&task("rotate Zephyr signing keys weekly"), CicdEngineer, ALL, 0);
    learned.teach(&task("rotate Zephyr signing keys monthly"), CicdEngineer, ALL, 0);
    learned.teach(&task("rotate Zephyr signing keys manually"), Reviewer, ALL, 0);
    learned.record(&task("fix the parser"), trajectory(1, "a", TaskOutcome::Failed), ALL);
    let done = learned.consolidate(DAY_MS);
    assert_eq!((done.merged, done.pruned, done.kept), (1, 0, 3));
    let done = learned.consolidate(200 * DAY_MS);
    assert_eq!((done.merged, done.pruned, done.kept), (0, 1, 2));
    assert_eq!(role(&learned, "rotate Zephyr signing keys weekly"), CicdEngineer);
}

#[test]
fn the_bank_and_the_trajectories_are_bounded_and_lessons_go_last() {
    let mut learned = Learned::default();
    learned.teach(&task("Zephyr is slow"), DatabaseDev, ALL, 0);
    for source in 0..MAX_TRAJECTORIES + 5 {
        let outcome =
            if source <= MAX_PATTERNS { TaskOutcome::Failed } else { TaskOutcome::Unverified };
        learned.record(&task(&source.to_string()), trajectory(source, "a", outcome), ALL);
    }
    assert!((400..=MAX_PATTERNS).contains(&learned.patterns().len()));
    assert_eq!(learned.trajectories().len(), MAX_TRAJECTORIES);
    assert_eq!(learned.trajectories()[0].source, "5");
    assert_eq!(role(&learned, "Zephyr is slow"), DatabaseDev);
}

#[test]
fn an_unknown_cost_is_not_zero() {
    let costing =
        |source, agent, outcome, usd| Trajectory { usd, ..trajectory(source, agent, outcome) };
    let view = tally(&[
        costing(1, "a", TaskOutcome::Approved, Some(0.5)),
        costing(2, "a", TaskOutcome::Discarded, None),
        costing(DAY_MS as usize + 1, "a", TaskOutcome::Interrupted, Some(0.0)),
        costing(3, "b", TaskOutcome::Unverified, None),
    ]);
    let totals = view.agents.iter().map(|it| it.totals);
    let totals = Vec::from_iter(totals.map(|it| (it.tasks, it.success_rate, it.usd, it.priced)));
    assert_eq!(totals, [(3, Some(0.5), Some(0.5), 2), (1, None, None, 0)]);
    let days = Vec::from_iter(view.days.iter().map(|it| (&*it.agent, it.day, it.totals.usd)));
    assert_eq!(days, [("a", 0, Some(0.5)), ("b", 0, None), ("a", DAY_MS, Some(0.0))]);
}

#[test]
fn a_secret_that_the_gist_would_cut_in_half_is_still_taken_out() {
    let secret = format!("ghp_{}", "aB3xY9".repeat(6));
    assert!(!gist(&format!("{} {secret}", "word ".repeat(76))).contains("aB3x"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_gets_chances_that_add_up(text in "(\\PC|test |sql |审查|, no |，不要| but |\\s){0,200}", seed: Option<u64>) {
        let task = Task::with_vector(gist(&text), seed.map(vector));
        let guess = Learned::default().guess(&task, ALL);
        let others = Vec::from_iter(guess.alternatives.iter().map(|it| it.confidence));
        prop_assert!((0.1..1.0).contains(&guess.confidence), "{guess:?}");
        prop_assert!(others.iter().all(|it| *it <= guess.confidence), "{guess:?}");
        prop_assert!(others.iter().sum::<f64>() + guess.confidence <= 1.01);
    }

    #[test]
    fn the_newest_lesson_holds_whatever_came_before(
        lessons in prop::collection::vec((0..6_u64, 0..ROLES.len()), 1..12),
    ) {
        let mut learned = Learned::default();
        for (seed, role) in lessons {
            let task = Task::with_vector(format!("audit the security of unit {seed}"), Some(vector(seed)));
            learned.teach(&task, ROLES[role], ALL, 0);
            prop_assert_eq!(learned.guess(&task, ALL).role, ROLES[role]);
        }
        prop_assert_eq!(Learned::from_json(&learned.to_json().unwrap()).unwrap(), learned);
    }
}
