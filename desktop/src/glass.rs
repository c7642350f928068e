//! What shows through the cockpit's window where its page is not opaque.

use serde::Serialize;
use tauri::{
    WebviewWindow,
    window::{Effect, EffectsBuilder},
};

use crate::Result;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Glass {
    None,
    /// Any blur is the compositor's own doing.
    Clear,
    Frosted,
}

/// On the main thread only.
pub fn offered() -> Glass {
    #[cfg(target_os = "linux")]
    let is_composited = gtk::gdk::Screen::default().is_some_and(|screen| screen.is_composited());
    #[cfg(not(target_os = "linux"))]
    let is_composited = true;
    match is_composited {
        false => Glass::None,
        true if cfg!(any(target_os = "macos", windows)) => Glass::Frosted,
        true => Glass::Clear,
    }
}

/// Each system takes the effect that it knows, and Linux knows neither.
pub fn frost(window: &WebviewWindow, amount: f64) -> Result {
    let effects = EffectsBuilder::new().effects([Effect::UnderWindowBackground, Effect::Acrylic]);
    Ok(window.set_effects((amount > 0.0).then(|| effects.build()))?)
}
