//! Teaches each project's conventions a phase at a time, with some parts off, and tests on tasks that were never taught.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use flowsmith_protocol::method::{RoutingParts, TaskRole};
use flowsmith_routing::{DEFAULT_PARTS, Learned, Task};
use flowsmith_text::Embedder;
use serde::Deserialize;

use super::{Dice, Example, mean, read, spread};

const ORDERS: u64 = 8;

/// Each with whether the bank, the adapter and the penalty are on.
const VARIANTS: [(&str, [bool; 3]); 6] = [
    ("Seeds alone", [false, false, false]),
    ("Adapter", [false, true, false]),
    ("Adapter and penalty", [false, true, true]),
    ("Bank", [true, false, false]),
    ("Bank and adapter", [true, true, false]),
    ("Bank, adapter and penalty", [true, true, true]),
];

#[derive(Deserialize)]
struct Row {
    project: String,
    /// Whether parameters were chosen on this project.
    tuning: bool,
    phase: u32,
    held_out: bool,
    task: String,
    role: TaskRole,
}

#[derive(Default)]
struct Phase {
    taught: Vec<Example>,
    held_out: Vec<Example>,
}

pub fn run(file: &Path, is_tuning: bool, general: &[Example], embedder: &Embedder) -> Result<()> {
    let mut projects = BTreeMap::<String, BTreeMap<u32, Phase>>::new();
    for row in read::<Row>(file)?.into_iter().filter(|row| row.tuning == is_tuning) {
        let phase = projects.entry(row.project).or_default().entry(row.phase).or_default();
        let list = if row.held_out { &mut phase.held_out } else { &mut phase.taught };
        list.push((Task::new(&row.task, Some(embedder)), row.role));
    }
    println!("| Parts | Unseen tasks, % right | Forgotten, points | General tasks, % right |");
    println!("|---|---|---|---|");
    for (name, [bank, adapter, penalty]) in VARIANTS {
        let parts = RoutingParts { bank, adapter, penalty, ..DEFAULT_PARTS };
        let order = |seed| {
            let mut dice = Dice(seed);
            Vec::from_iter(projects.values().map(|it| live(it, parts, general, &mut dice)))
        };
        let orders = Vec::from_iter((0..ORDERS).map(order));
        let column = |at: usize| {
            let of_order = |all: &Vec<[f64; 3]>| mean(&Vec::from_iter(all.iter().map(|it| it[at])));
            spread(&Vec::from_iter(orders.iter().map(of_order)))
        };
        println!("| {name} | {} | {} | {} |", column(0), column(1), column(2));
    }
    println!();
    Ok(())
}

/// One project's life. Forgetting is what an earlier phase's unseen tasks lose between its end and the last one's.
fn live(
    phases: &BTreeMap<u32, Phase>,
    parts: RoutingParts,
    general: &[Example],
    dice: &mut Dice,
) -> [f64; 3] {
    let score = |learned: &Learned, examples: &[Example]| {
        let right = examples.iter().filter(|(task, role)| learned.guess(task, parts).role == *role);
        100.0 * right.count() as f64 / examples.len() as f64
    };
    let (phases, mut learned, mut fresh) =
        (dice.shuffled(phases.values()), Learned::default(), Vec::new());
    for phase in &phases {
        for (task, role) in dice.shuffled(&phase.taught) {
            learned.teach(task, *role, parts, 0);
        }
        fresh.push(score(&learned, &phase.held_out));
    }
    let last = Vec::from_iter(phases.iter().map(|phase| score(&learned, &phase.held_out)));
    let earlier = phases.len() - 1;
    [mean(&last), mean(&fresh[..earlier]) - mean(&last[..earlier]), score(&learned, general)]
}
