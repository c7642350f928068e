//! The keys that show and hide the cockpit from any program. There are none until the person chooses them.

use tauri::AppHandle;
use tauri_plugin_global_shortcut::{GlobalShortcutExt, Modifiers, Shortcut, ShortcutState};

use crate::{Failure, Result, cockpit};

/// Wayland gives a program no keys while another has the focus.
pub fn is_offered() -> bool {
    !cfg!(target_os = "linux") || std::env::var_os("WAYLAND_DISPLAY").is_none()
}

fn parse(keys: &str) -> Result<Shortcut> {
    let shortcut: Shortcut =
        keys.parse().map_err(|_| Failure(format!("{keys} cannot be a shortcut")))?;
    if !shortcut.mods.intersects(Modifiers::CONTROL | Modifiers::ALT | Modifiers::SUPER) {
        return Err(Failure(format!("{keys} needs Ctrl, Alt or Super, or it could not be typed")));
    }
    Ok(shortcut)
}

/// If the new keys are refused, the old ones stay.
pub fn change(app: &AppHandle, old: Option<&str>, new: Option<&str>) -> Result {
    let all = app.global_shortcut();
    let old = old.and_then(|keys| parse(keys).ok()).filter(|old| all.is_registered(*old));
    if let Some(keys) = new {
        let new = parse(keys)?;
        if old == Some(new) {
            return Ok(());
        }
        all.on_shortcut(new, |app, _, event| {
            if event.state == ShortcutState::Pressed {
                cockpit::toggle(app);
            }
        })
        .map_err(|_| Failure(format!("{keys} is taken by the system or another program")))?;
    }
    Ok(old.map_or(Ok(()), |old| all.unregister(old))?)
}
