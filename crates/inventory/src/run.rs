//! Runs what would hold up the runtime: file work, and short commands under a time limit.

use std::{path::Path, time::Duration};

use flowsmith_host::{Host, Launch, Output};

use crate::{Error, Result, text};

const MAX_OUTPUT_BYTES: usize = 32 << 20;

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and drops this future next.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Gives up on `work` after `seconds`. Dropping it kills what it started.
pub(crate) async fn within<T>(
    command: &str,
    seconds: u64,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let ended = tokio::time::timeout(Duration::from_secs(seconds), work).await;
    ended.map_err(|_| Error::TimedOut { command: command.into(), seconds })?
}

pub(crate) async fn output(host: &Host, launch: Launch, seconds: u64) -> Result<Output> {
    let command = describe(&launch);
    within(&command, seconds, async { Ok(host.output(launch, &[], MAX_OUTPUT_BYTES).await?) }).await
}

/// What a command that must succeed prints.
pub(crate) async fn words(host: &Host, launch: Launch, seconds: u64) -> Result<String> {
    let command = describe(&launch);
    let output = output(host, launch, seconds).await?;
    if !output.exit.success() {
        return Err(Error::Command { command, said: complaint(&output) });
    }
    Ok(said(&output))
}

/// Standard output, or standard error for the CLIs that print their results there.
pub(crate) fn said(output: &Output) -> String {
    let said = text::printed(&output.stdout);
    if said.is_empty() { text::printed(&output.stderr) } else { said }
}

/// Why a command says that it failed.
pub(crate) fn complaint(output: &Output) -> String {
    let said = [&output.stderr, &output.stdout].map(|bytes| text::quote(&text::printed(bytes)));
    said.into_iter().find(|said| !said.is_empty()).unwrap_or_else(|| output.exit.to_string())
}

pub(crate) fn describe(launch: &Launch) -> String {
    let program = Path::new(&launch.program).file_name().unwrap_or_default();
    let words = std::iter::once(program).chain(launch.args.iter().map(AsRef::as_ref));
    text::quote(&words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "))
}
