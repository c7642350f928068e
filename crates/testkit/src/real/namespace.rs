//! Runs the current test or program again, where the only network is loopback.

#![expect(
    clippy::disallowed_methods,
    reason = "these children are waited for, outside any runtime"
)]

use std::{
    env,
    ffi::OsString,
    fs::{self, File},
    os::unix::fs::MetadataExt,
    path::PathBuf,
    process::{Command, Stdio},
};

/// Set in the inner process only: the pinned CLIs' folder, the scratch folder, the outer namespace.
const AGENTS: &str = "FLOWSMITH_RIG_AGENTS";
const SCRATCH: &str = "FLOWSMITH_RIG_SCRATCH";
const OUTER: &str = "FLOWSMITH_RIG_OUTER_NETWORK";

/// An ordinary user holds capabilities only long enough to bring loopback up and mount a disk. The CLIs' own sandboxes
/// refuse to start with them.
const ENTER: &str = r#"PATH=$PATH:/usr/sbin:/sbin ip link set lo up &&
mount -t tmpfs -o size=8m small /dev/shm &&
exec setpriv --pdeathsig KILL --inh-caps=-all --ambient-caps=-all "$@""#;

/// Calls `body` in the inner process, which also has `variables`. Both processes get its verdict.
pub(super) fn run(variables: &[(&str, OsString)], body: impl FnOnce() -> bool) -> bool {
    if !is_isolated() {
        return run_again(variables);
    }
    let (_, scratch) = inside();
    let verdict = body();
    fs::write(scratch.join("finished"), verdict.to_string())
        .expect("the scratch folder is writable");
    verdict
}

/// PATH and the scratch folder. Panics outside the namespace.
pub(super) fn inside() -> (String, PathBuf) {
    let routes = fs::read_to_string("/proc/self/net/route").expect("Linux lists its routes");
    assert!(
        env::var_os(OUTER).is_some_and(|outer| outer != network()) && routes.lines().count() <= 1,
        "real agents run only in a network namespace that has nothing but loopback"
    );
    let given = |name| env::var(name).expect("the outer process sets it");
    (path(&given(AGENTS)), given(SCRATCH).into())
}

/// Whether this is the process that [`isolated`](super::isolated) started.
pub fn is_isolated() -> bool {
    env::var_os(SCRATCH).is_some()
}

fn path(agents: &str) -> String {
    format!("{agents}/bin:/usr/bin:/bin")
}

fn network() -> PathBuf {
    fs::read_link("/proc/self/ns/net").expect("the real agents' tests need Linux")
}

fn run_again(variables: &[(&str, OsString)]) -> bool {
    let agents = crate::installed::folder_from("agents/install");
    // Not in the temporary folder, which the CLIs' sandboxes leave writable.
    let scratch = tempfile::Builder::new().prefix("flowsmith-").tempdir_in("/var/tmp");
    let scratch = scratch.expect("/var/tmp is writable");
    let mut command = Command::new("unshare");
    if scratch.path().metadata().expect("it was just made").uid() != 0 {
        command.args(["--map-current-user", "--keep-caps"]);
    }
    let is_cargos = |name: &str| name.starts_with("CARGO") || name.starts_with("RUST");
    command
        .args(["--net", "--mount", "sh", "-c", ENTER, "sh"])
        .arg(env::current_exe().expect("the program knows its own path"))
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_cargos)))
        .envs(variables.iter().cloned())
        .env("PATH", path(&agents))
        .env("HOME", scratch.path().join("home"))
        .env(AGENTS, &agents)
        .env(SCRATCH, scratch.path())
        .env(OUTER, network())
        .stdin(Stdio::null());
    let log = scratch.path().join("log");
    match std::thread::current().name().expect("call this from a test's or program's first thread")
    {
        "main" => command.args(env::args_os().skip(1)),
        // The test harness names each test's thread after it.
        test => {
            let file = File::create(&log).expect("the scratch folder is writable");
            command.stdout(file.try_clone().expect("a file can be shared")).stderr(file);
            command.args([test, "--exact", "--nocapture"])
        }
    };
    let status = command.status().expect("the real agents' tests need `unshare`, from util-linux");
    assert!(
        status.success() && scratch.path().join("finished").exists(),
        "the run inside a network namespace failed ({status}). Making one needs `ip`, `setpriv`, and \
         root or user namespaces.\n{}",
        String::from_utf8_lossy(&fs::read(log).unwrap_or_default())
    );
    fs::read(scratch.path().join("finished")).is_ok_and(|verdict| verdict == b"true")
}
