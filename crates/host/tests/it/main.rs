//! Real processes, files and sockets, all of them the test's own.
#![cfg(unix)]

mod files;
mod launching;
mod login;
#[cfg(target_os = "linux")]
mod orphans;
mod sandbox;
mod sockets;

use std::{ffi::OsStr, sync::Arc};

use flowsmith_host::Env;

/// A minimal PATH, and these variables.
fn env(variables: &[(&str, &OsStr)]) -> Env {
    let path = [("PATH", OsStr::new("/usr/bin:/bin"))];
    Arc::new(
        path.iter().chain(variables).map(|(name, value)| (name.into(), value.into())).collect(),
    )
}

/// Runs a script that must succeed, and returns what it printed.
async fn sh(folder: &std::path::Path, script: &str) -> String {
    let launch = flowsmith_host::Launch::shell(format!("set -e\n{script}"), folder, env(&[]));
    let output =
        flowsmith_host::Host::new("host-tests").output(launch, &[], 1 << 20).await.unwrap();
    assert!(output.exit.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
