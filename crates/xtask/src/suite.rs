//! Every lint and test, in lanes: tests spend much of their time waiting, and the other lanes use it.

use std::{thread, time::Instant};

use anyhow::{Context, Result, ensure};

use crate::{BUILD_COCKPIT, shell};

/// Commands that run one after another.
type Lane = &'static [&'static str];

/// The lanes of a stage run side by side. A stage starts when all of the one before has passed.
const STAGES: &[&[Lane]] = &[
    &[&["sh tools/node-modules", BUILD_COCKPIT]],
    &[
        &["cargo test --workspace --locked --no-run"],
        &[
            "sh tools/setup",
            "cargo fmt --all --check",
            "npm --prefix web run check",
            "npm --prefix deploy run check",
            "npm --prefix web test",
            "sh tools/platforms",
        ],
    ],
    &[
        &["cargo test --workspace --locked --no-fail-fast"],
        &["cargo xtask e2e", "npm --prefix deploy test", "cargo xtask dist --fast --check"],
        // Clippy holds the build folder, which the other lanes need at their start.
        &["sh desktop/check", "cargo clippy --workspace --all-targets --locked -- -D warnings"],
    ],
];

/// What the second stage builds, the third tests.
const BUILT: &str = "export FLOWSMITH_BINARY=${CARGO_TARGET_DIR:-$PWD/target}/debug/flowsmith";

pub fn run() -> Result<()> {
    STAGES.iter().try_for_each(|lanes| stage(lanes))
}

/// Runs every command, so that one pass shows all failures.
fn stage(lanes: &[Lane]) -> Result<()> {
    let failures: Vec<String> = thread::scope(|scope| {
        let lanes: Vec<_> = lanes.iter().map(|lane| scope.spawn(|| failures(lane))).collect();
        lanes.into_iter().flat_map(|lane| lane.join().expect("a lane does not panic")).collect()
    });
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn failures(lane: Lane) -> Vec<String> {
    lane.iter().filter_map(|line| step(line).err()).map(|error| format!("{error:#}")).collect()
}

/// Prints the output in one piece at the end, since lanes would mix theirs.
fn step(line: &str) -> Result<()> {
    println!("Started: {line}");
    let start = Instant::now();
    let script = format!("exec 2>&1; {BUILT}; {line}");
    let output = shell(&script).output().context("cannot start sh")?;
    let said = String::from_utf8_lossy(&output.stdout);
    println!("$ {line}\n{said}Ended after {} s: {line}", start.elapsed().as_secs());
    ensure!(output.status.success(), "`{line}` failed");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_names_every_command_that_failed() {
        let error = stage(&[&["exit 1", "true", "exit 2"], &["true"], &["exit 3"]]).unwrap_err();
        assert_eq!(error.to_string(), "`exit 1` failed\n`exit 2` failed\n`exit 3` failed");
    }
}
