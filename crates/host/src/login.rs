//! Asks the user's shell for its PATH, which a process started from a desktop does not inherit.

use std::{
    ffi::{OsStr, OsString},
    time::Duration,
};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::{Env, Host, Launch, path_from_bytes};

const PREFIX: &str = "flowsmith-login-path=";
const TIME_LIMIT: Duration = Duration::from_secs(5);
const OUTPUT_LIMIT: u64 = 1 << 20;

/// The PATH of the interactive login shell that `env` names in SHELL. Banners are skipped. `None` if
/// the shell cannot start or gives no answer within 5 seconds, and on Windows, where every program gets the user's PATH.
pub async fn login_path(host: &Host, env: &Env) -> Option<OsString> {
    if cfg!(windows) {
        return None;
    }
    let shell = env.get(OsStr::new("SHELL")).map_or(OsStr::new("/bin/sh"), OsString::as_os_str);
    // The inner `sh` spares us each shell's own syntax: in fish, PATH is a list.
    let script = format!(r#"/bin/sh -c 'printf "\n%s%s\n" {PREFIX} "$PATH"'"#);
    let mut process = host
        .spawn(Launch::new(shell, "/", env.clone()).args(["-i", "-l", "-c"]).arg(script))
        .ok()?;
    let mut lines = BufReader::new(process.stdout.take()?.take(OUTPUT_LIMIT)).split(b'\n');
    let mut errors = process.stderr.take()?;
    tokio::spawn(async move { tokio::io::copy(&mut errors, &mut tokio::io::sink()).await });
    let answer = async {
        loop {
            if let Some(path) = lines.next_segment().await.ok()??.strip_prefix(PREFIX.as_bytes()) {
                return Some(path_from_bytes(path).into_os_string());
            }
        }
    };
    tokio::time::timeout(TIME_LIMIT, answer).await.ok()?.filter(|path| !path.is_empty())
}

/// `env`, with the folders of `more` after those of its own PATH.
pub fn with_path_added(env: &Env, more: &OsStr) -> Env {
    let mut env = (**env).clone();
    let path = env.entry("PATH".into()).or_default();
    let folders = std::env::split_paths(path).chain(std::env::split_paths(more));
    *path = std::env::join_paths(folders.filter(|folder| !folder.as_os_str().is_empty()))
        .unwrap_or(more.into());
    env.into()
}
