//! The system's own dialog for choosing a folder.

use std::path::PathBuf;

use tauri::{WebviewWindow, async_runtime::spawn_blocking};
use tauri_plugin_dialog::DialogExt;

use crate::{Failure, Result};

#[tauri::command]
pub async fn pick_folder(
    window: WebviewWindow,
    title: String,
    start: Option<PathBuf>,
) -> Result<Option<String>> {
    let mut dialog = window.dialog().file().set_title(title).set_parent(&window);
    if let Some(start) = start.filter(|start| start.is_dir()) {
        dialog = dialog.set_directory(start);
    }
    let Some(picked) = spawn_blocking(|| dialog.blocking_pick_folder()).await? else {
        return Ok(None);
    };
    let path = picked.into_path()?.into_os_string().into_string();
    path.map(Some).map_err(|path| Failure(format!("the name of {} is not UTF-8", path.display())))
}
