//! Runs the `flowsmith` program, which is all that the app knows of the daemon.

use std::{
    env,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde::Deserialize;
use tauri::Url;

use crate::{Failure, Result, words::Language};

/// The daemon's address with a code that signs in once. Starts the daemon if need be.
pub fn invitation(language: Language) -> Result<Url> {
    address(language, &["open", "--no-browser"])
}

/// The daemon's address, if it is running. Never starts it.
pub fn running(language: Language) -> Option<Url> {
    address(language, &["daemon", "status"]).ok()
}

fn find() -> Option<PathBuf> {
    let name = format!("flowsmith{}", env::consts::EXE_SUFFIX);
    let beside = env::current_exe().ok().map(|own| own.with_file_name(name));
    beside.filter(|path| path.is_file()).or_else(|| which::which("flowsmith").ok())
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Address { url: Url },
    Refusal { error: Refusal },
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
    hint: Option<String>,
}

fn address(language: Language, words: &[&str]) -> Result<Url> {
    let program = find().ok_or_else(|| Failure(language.no_program().into()))?;
    let mut command = Command::new(&program);
    command.args(words).arg("--json").env_remove("FLOWSMITH_HOST").stdin(Stdio::null());
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    let program = program.display();
    let output =
        command.output().map_err(|error| Failure(format!("cannot run {program}: {error}")))?;
    match serde_json::from_slice(&output.stdout) {
        Ok(Answer::Address { url }) => Ok(url),
        Ok(Answer::Refusal { error: Refusal { message, hint } }) => {
            Err(Failure(hint.into_iter().fold(message, |all, hint| all + "\n\n" + &hint)))
        }
        Err(_) => {
            let said = String::from_utf8_lossy(&output.stderr);
            let said: String = said.trim().chars().take(1000).collect();
            Err(Failure(format!("{program} gave no address ({})\n\n{said}", output.status)))
        }
    }
}
