//! Puts the app's settings in force, at its start and when the page changes them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager};

use crate::{
    Failure, Result, cockpit,
    glass::{self, Glass},
    log, shortcut, state,
    stored::{self, Settings},
    tray,
};

#[derive(Default)]
pub struct InForce {
    settings: Settings,
    /// What went wrong at the start, until a change succeeds.
    problem: Option<Failure>,
}

#[derive(Serialize)]
pub struct View {
    #[serde(flatten)]
    settings: Settings,
    problem: Option<Failure>,
    path: PathBuf,
    release: &'static str,
    offered_glass: Glass,
    offers_shortcut: bool,
    has_tray: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Shortcut(Option<String>),
    Glass(f64),
    StaysInTray(bool),
}

fn path(app: &AppHandle) -> Result<PathBuf> {
    Ok(app.path().app_config_dir()?.join("desktop.json"))
}

pub fn start(app: &AppHandle) {
    let outcome = path(app).and_then(|path| stored::read(&path)).and_then(|settings| {
        state::<InForce>(app).settings = settings.clone();
        shortcut::change(app, None, settings.shortcut.as_deref())
    });
    state::<InForce>(app).problem = outcome.clone().err();
    log(outcome);
}

pub fn get(app: &AppHandle) -> Settings {
    state::<InForce>(app).settings.clone()
}

/// They are in force even if they cannot be stored.
pub fn keep_pet_margins(app: &AppHandle, margins: [f64; 2]) -> Result {
    if std::mem::replace(&mut state::<InForce>(app).settings.pet_margins, margins) == margins {
        return Ok(());
    }
    let path = path(app)?;
    let mut settings = stored::read(&path)?;
    settings.pet_margins = margins;
    stored::write(&path, &settings)
}

#[tauri::command]
pub fn read_settings(app: AppHandle) -> Result<View> {
    let problem = state::<InForce>(&app).problem.clone();
    Ok(View {
        settings: get(&app),
        problem,
        path: path(&app)?,
        release: env!("CARGO_PKG_VERSION"),
        offered_glass: glass::offered(),
        offers_shortcut: shortcut::is_offered(),
        has_tray: tray::exists(&app),
    })
}

#[tauri::command]
pub fn change_settings(app: AppHandle, change: Change) -> Result<View> {
    // From the file, so that an edit by hand is kept, and one that cannot be understood is not written over.
    let mut new = stored::read(&path(&app)?)?;
    match change {
        Change::Shortcut(keys) => new.shortcut = keys,
        Change::Glass(amount) => new.glass = amount.clamp(0.0, 1.0),
        Change::StaysInTray(stays) => new.stays_in_tray = stays,
    }
    let (before, after) = (get(&app).shortcut, new.shortcut.clone());
    let (before, after) = (before.as_deref(), after.as_deref());
    if before != after {
        shortcut::change(&app, before, after)?;
    }
    let written = stored::write(&path(&app)?, &new);
    written.inspect_err(|_| log(shortcut::change(&app, after, before)))?;
    state::<InForce>(&app).settings = new;
    if after.is_none() || before != after {
        state::<InForce>(&app).problem = None;
    }
    if let Some(window) = cockpit::window(&app) {
        glass::frost(&window, get(&app).glass)?;
    }
    read_settings(app)
}
