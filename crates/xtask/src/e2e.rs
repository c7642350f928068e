//! Runs the browser tests in `web/e2e` where the only network is loopback, and gives each of them a world.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `FLOWSMITH_BINARY` | The `flowsmith` to test. Nothing is installed or built then |
//! | `FLOWSMITH_CHROMIUM` | The browser, in place of the one on PATH |
//! | `FLOWSMITH_WEB_DIR` | A built cockpit, which a debug binary serves in place of its own |
//! | `FLOWSMITH_SHOTS` | A folder for screenshots |

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use flowsmith_testkit::{
    real::{Rig, is_isolated, isolated_with},
    world::World,
};
use serde_json::json;

use crate::ROOT;

const BINARY: &str = "FLOWSMITH_BINARY";
pub const CHROMIUM: &str = "FLOWSMITH_CHROMIUM";
const WEB_DIR: &str = "FLOWSMITH_WEB_DIR";
pub const SHOTS: &str = "FLOWSMITH_SHOTS";
const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

pub fn run(arguments: &[String]) -> Result<()> {
    let variables = if is_isolated() { Vec::new() } else { prepare()? };
    let passed = isolated_with(&variables, || {
        let mut playwright = Command::new("node");
        playwright
            .args(["node_modules/@playwright/test/cli.js", "test"])
            .args(arguments)
            .current_dir(Path::new(ROOT).join("web"))
            .env("FLOWSMITH_XTASK", env::current_exe().expect("the program knows its own path"));
        playwright.status().expect("Node.js is among the pinned programs").success()
    });
    ensure!(passed || is_isolated(), "the browser tests failed");
    Ok(())
}

/// Builds what is needed, and gives the variables with absolute paths.
fn prepare() -> Result<Vec<(&'static str, OsString)>> {
    let binary = match given(BINARY) {
        Some(binary) => binary,
        None => {
            crate::run("sh tools/setup")?;
            crate::run(crate::BUILD_COCKPIT)?;
            crate::run("cargo build --locked --package flowsmith")?;
            let target = given("CARGO_TARGET_DIR").unwrap_or("target".into());
            Path::new(ROOT).join(target).join("debug/flowsmith")
        }
    };
    let optional = [WEB_DIR, SHOTS].into_iter().filter_map(|name| Some((name, given(name)?)));
    let all = [(BINARY, binary), (CHROMIUM, chromium()?)].into_iter().chain(optional);
    all.map(|(name, path)| Ok((name, std::path::absolute(path)?.into()))).collect()
}

pub fn chromium() -> Result<PathBuf> {
    given(CHROMIUM)
        .or_else(|| BROWSERS.into_iter().find_map(|name| which::which(name).ok()))
        .with_context(|| format!("no Chromium is on PATH; install it, or set {CHROMIUM}"))
}

/// The path in a variable, unless that is empty.
pub fn given(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Describes a new world in one line of JSON, and keeps it until the input ends, so that it goes even when its test
/// is killed.
pub fn hold_world(agents: &[String]) -> Result<()> {
    let binary = env::var_os(BINARY).context("only `cargo xtask e2e` can start this")?;
    let (rig, _folder) = Rig::of_its_own();
    let mut world = World::for_browser(Path::new(&binary), &rig, agents);
    world.env.extend(env::var_os(WEB_DIR).map(|folder| (WEB_DIR.into(), folder)));
    let env: BTreeMap<_, _> =
        world.env.iter().map(|(name, it)| (name.to_string_lossy(), it.to_string_lossy())).collect();
    let model = rig.model.url();
    println!("{}", json!({"root": world.root, "home": world.home, "env": env, "model": model}));
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}
