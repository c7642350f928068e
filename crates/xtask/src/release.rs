//! The binary that is measured or soaked: `FLOWSMITH_BINARY`, or else a new release build.

use std::{
    env,
    path::{self, Path, PathBuf},
};

use anyhow::{Result, ensure};

use crate::{BUILD_COCKPIT, ROOT};

pub const BINARY: &str = "FLOWSMITH_BINARY";

pub fn named() -> Option<PathBuf> {
    path::absolute(env::var_os(BINARY).filter(|it| !it.is_empty())?).ok()
}

pub fn binary() -> PathBuf {
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    named().unwrap_or_else(|| Path::new(ROOT).join(target).join("release/flowsmith"))
}

/// Builds the binary unless one is named, and returns its path.
pub fn build() -> Result<PathBuf> {
    if named().is_none() {
        let cargo = "cargo build --release --locked --package flowsmith";
        ["sh tools/setup", BUILD_COCKPIT, cargo].into_iter().try_for_each(crate::run)?;
    }
    let binary = binary();
    ensure!(binary.is_file(), "there is no binary at {}", binary.display());
    Ok(binary)
}
