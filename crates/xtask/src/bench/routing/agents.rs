//! Whether outcomes lead to the better agent, with simulated agents whose strengths are known.

use flowsmith_protocol::method::{RoutingParts, TaskOutcome, TaskRole, Trajectory};
use flowsmith_routing::{Breaker, Candidate, DEFAULT_PARTS, Learned, Policy};

use super::{Dice, Example, spread};

const ORDERS: u64 = 8;
/// In percent. Each of the two agents is strong in every other role.
const STRONG: usize = 85;
const WEAK: usize = 40;
const BETWEEN_TASKS_MS: u64 = 10 * 60 * 1000;

pub fn run(tasks: &[Example]) {
    println!("| Choice between two simulated agents | Tasks that succeed, % |\n|---|---|");
    for (name, bank, breaker) in [
        ("Always the first", false, false),
        ("Breaker", false, true),
        ("Bank", true, false),
        ("Bank and breaker", true, true),
    ] {
        let parts = RoutingParts { bank, breaker, ..DEFAULT_PARTS };
        let orders = Vec::from_iter((0..ORDERS).map(|seed| live(tasks, parts, Dice(seed))));
        println!("| {name} | {} |", spread(&orders));
    }
    println!("| Always the stronger, in expectation | {STRONG} |");
}

fn live(tasks: &[Example], parts: RoutingParts, mut dice: Dice) -> f64 {
    let candidates = ["a", "b"].map(|id| Candidate { agent: id.into(), has_sizes: false });
    let breaker = Breaker { failures: 3, rest_ms: 3 * BETWEEN_TASKS_MS };
    let (mut learned, mut successes) = (Learned::default(), 0);
    for (number, (task, truth)) in (0..).zip(dice.shuffled(tasks)) {
        let (role, now) = (learned.guess(task, parts).role, number * BETWEEN_TASKS_MS);
        let policy = Policy { candidates: &candidates, pin: None, parts, breaker, now };
        let agent = learned.choose(task, role, &policy).agent.unwrap_or_default();
        let is_success = dice.below(100) < if agent == stronger(*truth) { STRONG } else { WEAK };
        successes += u32::from(is_success);
        let done = Trajectory {
            source: number.to_string(),
            task: task.text().into(),
            role,
            agent,
            model: None,
            size: None,
            outcome: if is_success { TaskOutcome::Approved } else { TaskOutcome::Failed },
            fault: None,
            sent_back: 0,
            files: 1,
            usd: None,
            duration_ms: None,
            at: now,
        };
        learned.record(task, done, parts);
    }
    100.0 * f64::from(successes) / tasks.len() as f64
}

fn stronger(role: TaskRole) -> &'static str {
    ["a", "b"][role as usize % 2]
}
