//! Measures a release build, each figure beside a baseline from the same run.

mod hooks;
mod memory;
mod plan;
mod relay;
mod routing;
mod search;
mod speed;

use std::{env, path::PathBuf};

use anyhow::{Result, ensure};
use flowsmith_testkit::real::{Rig, is_isolated, isolated};

use crate::ROOT;

const HEADING: &str = "| Benchmark | Flowsmith | Baseline | Ratio |\n|---|---|---|---|";

type Bench = fn(&Rig) -> Result<()>;

const ALL: [(&str, Bench); 6] = [
    ("turn", speed::warm_turn),
    ("steps", speed::steps),
    ("plan", plan::plan),
    ("idle", memory::idle),
    ("log", memory::long_log),
    ("relay", relay::relay),
];

/// Measured in a browser, by `web/e2e/NAME.bench.ts`.
const IN_BROWSER: [&str; 2] = ["cockpit", "lanes"];
const MEASURE_IN_BROWSER: &str = "FLOWSMITH_BINARY=${CARGO_TARGET_DIR:-target}/release/flowsmith \
    cargo xtask e2e --config playwright.bench.ts";

pub fn run(names: &[String]) -> Result<()> {
    match names.split_first().map(|(name, rest)| (name.as_str(), rest)) {
        Some(("ranking", arguments)) => return search::ranking(arguments),
        Some(("routing", arguments)) => return routing::run(arguments),
        Some(("search", arguments)) => return search::costs(arguments),
        _ => {}
    }
    let known: Vec<_> =
        ALL.iter().map(|(name, _)| *name).chain(["hooks"]).chain(IN_BROWSER).collect();
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|it| it == name);
    ensure!(
        names.iter().all(|name| known.contains(&name.as_str())),
        "the benchmarks are: {}; and by themselves, ranking FOLDER..., search FOLDER... and routing [FILE]",
        known.join(", ")
    );
    if !is_isolated() {
        build("cargo build --release --locked --package flowsmith")?;
    }
    isolated(|rig| {
        println!("{HEADING}");
        for (name, bench) in ALL.iter().filter(|(name, _)| is_wanted(name)) {
            bench(&rig).unwrap_or_else(|error| panic!("{name}: {error:?}"));
        }
    });
    // It runs no agent, and the model is not to be found from inside the namespace.
    if !is_isolated() && is_wanted("hooks") {
        hooks::hooks()?;
    }
    for name in IN_BROWSER.iter().filter(|name| !is_isolated() && is_wanted(name)) {
        crate::run(&format!("{MEASURE_IN_BROWSER} {name}.bench.ts"))?;
    }
    Ok(())
}

fn build(cargo: &str) -> Result<()> {
    ["sh tools/setup", crate::BUILD_COCKPIT, cargo].into_iter().try_for_each(crate::run)
}

fn binary() -> PathBuf {
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    PathBuf::from(ROOT).join(target).join("release/flowsmith")
}

fn report(what: &str, ours: f64, (baseline, theirs): (&str, f64), unit: &str) {
    let ratio = if theirs > 0.0 { format!("{:.2}", ours / theirs) } else { String::new() };
    println!("| {what} | {ours:.1} {unit} | {theirs:.1} {unit}, {baseline} | {ratio} |");
}
