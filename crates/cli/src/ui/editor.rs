//! Text in a person's editor. What they wrote outlasts any failure.

use std::{env, fs};

use flowsmith_protocol::rpc::Error;

use crate::{Result, failure};

/// The editor that the environment names.
pub fn named() -> Option<String> {
    let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok());
    named.into_iter().find(|it| !it.trim().is_empty())
}

/// Hands the edited text to `send`. If anything fails, the error names a file that keeps it.
pub async fn edit<T>(
    name: &str,
    before: &str,
    send: impl AsyncFnOnce(&str) -> Result<T>,
) -> Result<T> {
    let file = tempfile::Builder::new().prefix(&format!("{name}-")).suffix(".md").tempfile();
    let mut file = file
        .and_then(|file| fs::write(&file, before).map(|()| file.into_temp_path()))
        .map_err(|error| failure("cannot write a file to edit", &error))?;
    let editor = named().unwrap_or("vi".into());
    let sent = async {
        let status = flowsmith_host::edit_file(&editor, &file)
            .map_err(|error| failure(format!("cannot start {editor}"), &error))?;
        if !status.success() {
            return Err(Error::refused(format!("{editor} failed ({status}), so nothing was sent"))
                .hint("$VISUAL or $EDITOR names the editor."));
        }
        let text = fs::read_to_string(&file)
            .map_err(|error| failure("cannot read what you edited", &error))?;
        send(&text).await
    };
    sent.await.map_err(|error: Error| {
        if !fs::read(&file).is_ok_and(|after| after != before.as_bytes()) {
            return error;
        }
        file.disable_cleanup(true);
        let hint = error.data.hint.clone().unwrap_or_default();
        error.hint(format!("{hint} What you wrote is kept in {}.", file.display()).trim())
    })
}
