//! Routing's accuracy and calibration on labelled tasks, and what each part that learns adds.

mod ablation;
mod agents;

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use flowsmith_protocol::method::TaskRole;
use flowsmith_routing::{DEFAULT_PARTS, Learned, Task, seeds};
use flowsmith_text::{Embedder, query_terms};
use serde::{Deserialize, de::DeserializeOwned};

use crate::ROOT;

/// The upper ends of the confidences that are compared with their accuracy.
const BINS: [f64; 4] = [0.5, 0.7, 0.9, 1.0];

#[derive(Deserialize)]
struct Labelled {
    task: String,
    role: TaskRole,
}

type Example = (Task, TaskRole);

pub fn run(arguments: &[String]) -> Result<()> {
    let embedder = Embedder::load(&flowsmith_testkit::model_folder())?;
    let own = |name: &str| Path::new(ROOT).join(name);
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["--axes"] => {
            let text = seeds::axes(|task| embedder.embed(task))?;
            Ok(fs::write(own("crates/routing/seeds/axes.txt"), text)?)
        }
        [] | ["--tuning"] => {
            let is_tuning = !arguments.is_empty();
            let name = if is_tuning { "tune" } else { "unseen" };
            let general = accuracy(&own(&format!("eval/routing/{name}.jsonl")), &embedder)?;
            ablation::run(&own("eval/routing/stream.jsonl"), is_tuning, &general, &embedder)?;
            agents::run(&general);
            Ok(())
        }
        [file] if !file.starts_with('-') => accuracy(Path::new(file), &embedder).map(drop),
        _ => bail!("usage: cargo xtask bench routing [FILE | --tuning | --axes]"),
    }
}

fn read<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let text =
        fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let row = |(number, line)| {
        serde_json::from_str(line).with_context(|| format!("{}:{number}", file.display()))
    };
    let rows: Vec<T> =
        lines.filter(|it| !it.1.trim().is_empty()).map(row).collect::<Result<_>>()?;
    ensure!(!rows.is_empty(), "{} has no tasks", file.display());
    Ok(rows)
}

/// Prints how a router that has learned nothing does on the file, and returns its tasks.
fn accuracy(file: &Path, embedder: &Embedder) -> Result<Vec<Example>> {
    let rows: Vec<Labelled> = read(file)?;
    let all = rows.len();
    let share =
        |right: usize| format!("{right} of {all} ({:.0}%)", 100.0 * right as f64 / all as f64);
    println!(
        "| Router | Right | Calibration error | Right at a confidence up to {BINS:?} |\n|---|---|---|---|"
    );
    let examples = |embedder| {
        Vec::from_iter(rows.iter().map(|row| (Task::new(&row.task, embedder), row.role)))
    };
    let (embedded, by_words) = (examples(Some(embedder)), examples(None));
    for (name, examples) in [("Words and embedding", &embedded), ("Words alone", &by_words)] {
        // For each bin: how many are right, how many there are, and the sum of their confidences.
        let mut bins = [(0, 0, 0.0); BINS.len()];
        for (task, role) in examples {
            let guess = Learned::default().guess(task, DEFAULT_PARTS);
            let bin = &mut bins[BINS.partition_point(|end| *end < guess.confidence)];
            *bin = (bin.0 + usize::from(guess.role == *role), bin.1 + 1, bin.2 + guess.confidence);
        }
        let error: f64 = bins.iter().map(|(right, _, sum)| (*right as f64 - sum).abs()).sum();
        let right = share(bins.iter().map(|bin| bin.0).sum());
        let bins = bins.map(|(right, count, _)| format!("{right}/{count}")).join(", ");
        println!("| {name} | {right} | {:.3} | {bins} |", error / all as f64);
    }
    let seeds = Vec::from_iter(seeds::tasks().map(|(role, task)| (role, query_terms(task))));
    let is_nearest_right = |row: &&Labelled| {
        let terms = query_terms(&row.task);
        let shared = |own: &[String]| own.iter().filter(|term| terms.contains(term)).count();
        seeds.iter().max_by_key(|(_, own)| shared(own)).is_some_and(|it| it.0 == row.role)
    };
    let nearest = share(rows.iter().filter(is_nearest_right).count());
    println!("| Baseline: the seed that shares most words | {nearest} | | |");
    let coder = share(rows.iter().filter(|row| row.role == TaskRole::Coder).count());
    println!("| Baseline: always coder | {coder} | | |\n");
    Ok(embedded)
}

/// SplitMix64, so that a seed gives the same order on every machine.
struct Dice(u64);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % end as u64) as usize
    }

    fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        (1..items.len()).rev().for_each(|at| items.swap(at, self.below(at + 1)));
        items
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean and the standard deviation.
fn spread(values: &[f64]) -> String {
    let squares: f64 = values.iter().map(|value| (value - mean(values)).powi(2)).sum();
    format!("{:.1} ± {:.1}", mean(values), (squares / (values.len() - 1) as f64).sqrt())
}
