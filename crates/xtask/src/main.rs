//! `cargo xtask test` and `cargo xtask bench [NAME]...`.

#![expect(
    clippy::disallowed_methods,
    clippy::print_stdout,
    reason = "a script that waits for each child and reports"
)]

mod bench;
#[cfg(test)]
mod layout;

use std::{env, path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

const TEST: &[&str] = &[
    "sh tools/setup",
    "cargo fmt --all --check",
    "cargo clippy --workspace --all-targets --locked -- -D warnings",
    "cargo test --workspace --locked --no-fail-fast",
];

fn main() -> Result<()> {
    let words: Vec<String> = env::args().skip(1).collect();
    match words.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("test", [])) => TEST.iter().try_for_each(|line| run(line)),
        Some(("bench", names)) => bench::run(names),
        _ => bail!("usage: cargo xtask test | bench [NAME]..."),
    }
}

fn run(line: &str) -> Result<()> {
    println!("$ {line}");
    let status = Command::new("sh").args(["-c", line]).current_dir(Path::new(ROOT)).status();
    ensure!(status.context("cannot start sh")?.success(), "`{line}` failed");
    Ok(())
}
