//! Arguments and printing; a client of the daemon like any other.

mod scripted;

use std::{io::Write, path::PathBuf, process::ExitCode};

use clap::Parser;

#[derive(Parser)]
enum Command {
    ScriptedAgent { script: Option<PathBuf> },
}

fn main() -> std::io::Result<ExitCode> {
    let Command::ScriptedAgent { script } = Command::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(scripted::serve(script.as_deref()));
    runtime.shutdown_background();
    match result {
        Ok(code) => Ok(code.into()),
        Err(error) => writeln!(std::io::stderr(), "Error: {error}").map(|()| 2.into()),
    }
}
