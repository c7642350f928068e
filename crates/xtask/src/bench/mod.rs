//! Measures a release build, each figure beside a baseline from the same run.

mod hooks;
mod memory;
mod plan;
mod relay;
mod routing;
mod search;
mod speed;

use std::{
    env,
    panic::{AssertUnwindSafe, catch_unwind},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use flowsmith_testkit::real::{Rig, is_isolated, isolated_with};

pub use self::memory::megabytes;
use crate::release::{self, BINARY, binary};

const HEADING: &str = "| Benchmark | Flowsmith | Baseline | Ratio |\n|---|---|---|---|";

type InRig = fn(&Rig) -> Result<()>;
type Outside = fn() -> Result<()>;

/// Where the only network is loopback, since a real agent is among the baselines.
const IN_RIG: [(&str, InRig); 7] = [
    ("size", memory::program),
    ("turn", speed::warm_turn),
    ("steps", speed::steps),
    ("plan", plan::plan),
    ("idle", memory::idle),
    ("log", memory::long_log),
    ("relay", relay::relay),
];

/// These need the model or a registry, or make a namespace of their own.
const OUTSIDE: [(&str, Outside); 6] = [
    ("hooks", hooks::hooks),
    ("cockpit", || in_browser("cockpit")),
    ("lanes", || in_browser("lanes")),
    ("routing", || routing::run(&[])),
    ("ranking", || search::ranking(&[])),
    ("search", || search::costs(&[])),
];

const ELSEWHERE: &str = "The manual's other figures:
  Semble's questions, which are not in this repository: cargo xtask bench ranking FOLDER
  The soak, which takes half an hour: cargo xtask soak
  The scores of the sample prompts, which a test holds: cargo test -p flowsmith-discipline prompt::";

fn names() -> impl Iterator<Item = &'static str> {
    IN_RIG.iter().map(|it| it.0).chain(OUTSIDE.iter().map(|it| it.0))
}

pub fn run(words: &[String]) -> Result<()> {
    let is_name = |word: &String| names().any(|name| name == word);
    if !words.iter().all(is_name) {
        return match (words[0].as_str(), &words[1..]) {
            ("routing", arguments) => routing::run(arguments),
            ("ranking", arguments) => release::build().and_then(|_| search::ranking(arguments)),
            ("search", arguments) => release::build().and_then(|_| search::costs(arguments)),
            _ => bail!(
                "the benchmarks are: {}. With arguments, and alone: ranking FOLDER..., search FOLDER... and routing FILE",
                Vec::from_iter(names()).join(", ")
            ),
        };
    }
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|it| it == name);
    if !is_isolated() && is_wanted("search") {
        // It comes last, so say now what it lacks.
        search::ripgrep()?;
    }
    if !is_isolated() && words != ["routing"] {
        release::build()?;
    }
    let mut failed = Vec::new();
    let in_rig = Vec::from_iter(IN_RIG.iter().filter(|(name, _)| is_wanted(name)));
    if !in_rig.is_empty() {
        let passed = isolated_with(&[(BINARY, binary().into())], || {
            let (rig, _folder) = Rig::of_its_own();
            println!("{HEADING}");
            in_rig.iter().filter(|(name, bench)| has_failed(name, || bench(&rig))).count() == 0
        });
        if is_isolated() {
            return Ok(());
        }
        failed.extend((!passed).then_some("the first table"));
    }
    for (name, bench) in OUTSIDE.iter().filter(|(name, _)| is_wanted(name)) {
        println!("\n## {name}\n");
        failed.extend(has_failed(name, bench).then_some(*name));
    }
    if words.is_empty() {
        println!("\n{ELSEWHERE}");
    }
    ensure!(failed.is_empty(), "figures are missing from {}", failed.join(", "));
    Ok(())
}

/// One failure does not cost the figures of the rest.
fn has_failed(name: &str, bench: impl FnOnce() -> Result<()>) -> bool {
    // A world panics when one of its commands fails.
    let outcome = catch_unwind(AssertUnwindSafe(bench)).unwrap_or_else(|_| bail!("see above"));
    outcome.inspect_err(|error| println!("{name} failed: {error:#}")).is_err()
}

/// Measured by `web/e2e/NAME.bench.ts`.
fn in_browser(name: &str) -> Result<()> {
    let mut e2e = Command::new(env::current_exe()?);
    e2e.args(["e2e", "--config", "playwright.bench.ts", &format!("{name}.bench.ts")]);
    ensure!(e2e.env(BINARY, binary()).status().context("cannot start it")?.success(), "see above");
    Ok(())
}

fn report(what: &str, ours: f64, (baseline, theirs): (&str, f64), unit: &str) {
    let ratio = if theirs > 0.0 { format!("{:.2}", ours / theirs) } else { String::new() };
    println!("| {what} | {ours:.1} {unit} | {theirs:.1} {unit}, {baseline} | {ratio} |");
}
