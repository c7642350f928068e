//! `cargo xtask`: `test`, `e2e`, `soak`, `dist` and `bench`.

#![expect(
    clippy::disallowed_methods,
    clippy::print_stdout,
    reason = "a script that waits for each child and reports"
)]

mod bench;
mod dist;
mod e2e;
#[cfg(test)]
mod layout;
mod release;
mod soak;
mod suite;

use std::{env, path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Later builds embed its result, so the cockpit is built once for all of cargo's profiles.
const BUILD_COCKPIT: &str = "npm --prefix web run build";

fn main() -> Result<()> {
    let words: Vec<String> = env::args().skip(1).collect();
    match words.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("test", [])) => suite::run(),
        Some(("bench", names)) => bench::run(names),
        Some(("soak", arguments)) => soak::run(arguments),
        Some(("dist", arguments)) => dist::run(arguments),
        Some(("e2e", arguments)) => e2e::run(arguments),
        Some(("e2e-world", agents)) => e2e::hold_world(agents),
        _ => bail!(
            "usage: cargo xtask test | e2e [PLAYWRIGHT ARGUMENT]... | soak [OPTION]... | dist [OPTION]... | bench [NAME]..."
        ),
    }
}

fn run(line: &str) -> Result<()> {
    println!("$ {line}");
    ensure!(shell(line).status().context("cannot start sh")?.success(), "`{line}` failed");
    Ok(())
}

fn shell(line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(Path::new(ROOT)).env("FLOWSMITH_WEB_BUNDLE", "web/dist");
    shell
}
