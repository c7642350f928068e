//! The login keychain of macOS, through its own program. A secret goes on standard input, never in an argument.

use crate::{Env, Host, Launch};

const PROGRAM: &str = "/usr/bin/security";
const SERVICE: &str = "flowsmith";

/// `None` if there is no keychain, it is locked, or it has no such entry.
pub async fn keychain_read(host: &Host, env: &Env, account: &str) -> Option<String> {
    let find = ["find-generic-password", "-w", "-s", SERVICE, "-a", account];
    let said = host.output(program(env)?.args(find), b"", 1 << 16).await.ok()?;
    said.exit.success().then(|| String::from_utf8_lossy(&said.stdout).trim().into())
}

/// Whether the keychain now gives `secret` back. Neither word may hold a space or a quote.
pub async fn keychain_write(host: &Host, env: &Env, account: &str, secret: &str) -> bool {
    let Some(launch) = program(env) else { return false };
    let line = format!("add-generic-password -U -s {SERVICE} -a {account} -w {secret}\n");
    host.output(launch.arg("-i"), line.as_bytes(), 1 << 16).await.is_ok()
        && keychain_read(host, env, account).await.as_deref() == Some(secret)
}

fn program(env: &Env) -> Option<Launch> {
    cfg!(target_os = "macos").then(|| Launch::new(PROGRAM, "/", env.clone()))
}
