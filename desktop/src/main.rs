//! The desktop app: windows on the pages that the daemon serves, a tray, and what else a browser cannot give them.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod args;
mod badge;
mod binary;
mod cockpit;
mod daemon;
mod folder;
mod glass;
mod notice;
mod origin;
mod pet;
mod settings;
mod shortcut;
mod stored;
mod tray;
mod words;

use std::{
    process::ExitCode,
    sync::{Mutex, MutexGuard, PoisonError},
};

use tauri::{AppHandle, Manager, RunEvent, ipc::Invoke};

use crate::{
    args::{Args, USAGE},
    cockpit::Request,
};

/// An error is shown to the person as it is.
type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
struct Failure(String);

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// The app's one value of a type. Away from the main thread, hold it over no call to a window: that call waits for
/// the main thread, which may be waiting for this.
fn state<T: Send + 'static>(app: &AppHandle) -> MutexGuard<'_, T> {
    app.state::<Mutex<T>>().inner().lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a failure that nobody waits to hear of.
fn log<T>(result: std::result::Result<T, impl Into<Failure>>) {
    if let Err(error) = result {
        eprintln!("Error: {}", error.into().0);
    }
}

fn main() -> ExitCode {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    match Args::parse(words) {
        Ok(Args::Help) => println!("{USAGE}"),
        Ok(Args::Version) => println!("flowsmith-desktop {}", env!("CARGO_PKG_VERSION")),
        Ok(Args::Run { is_hidden, link }) => {
            return run(is_hidden, link).unwrap_or_else(|failure| {
                log::<()>(Err(failure));
                ExitCode::FAILURE
            });
        }
        Err(Failure(cause)) => {
            eprintln!("Error: {cause}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

fn run(is_hidden: bool, link: Option<String>) -> Result<ExitCode> {
    #[cfg(target_os = "linux")]
    gtk::init().map_err(|_| {
        Failure("there is no display\nHint: `flowsmith` prints an address for a browser.".into())
    })?;
    let commands: fn(Invoke) -> bool = tauri::generate_handler![
        cockpit::open_place,
        cockpit::take_requests,
        daemon::report,
        folder::pick_folder,
        notice::notify,
        pet::drag_pet,
        pet::show_pet,
        pet::size_pet,
        settings::change_settings,
        settings::read_settings,
    ];
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, words, _| {
            if let Ok(Args::Run { is_hidden, link }) = Args::parse(words.into_iter().skip(1)) {
                arrive(app, is_hidden, link);
            }
        }))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_global_shortcut::Builder::new().build())
        .manage(Mutex::<cockpit::Cockpit>::default())
        .manage(Mutex::<origin::Own>::default())
        .manage(Mutex::<pet::Pet>::default())
        .manage(Mutex::<settings::InForce>::default())
        .manage(Mutex::<tray::Shown>::default())
        .manage(Mutex::<daemon::Inbox>::default())
        .invoke_handler(move |invoke| origin::guard(invoke, commands))
        .setup(move |app| {
            let app = app.handle();
            settings::start(app);
            log(tray::start(app));
            arrive(app, is_hidden && tray::exists(app), link);
            daemon::follow(app);
            Ok(())
        })
        .build(tauri::generate_context!())?;
    Ok(if app.run_return(on_event) == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Acts on the arguments of this start, or of a later one.
fn arrive(app: &AppHandle, is_hidden: bool, link: Option<String>) {
    match link {
        Some(link) => cockpit::ask(app, Request::Pair { link }),
        None if is_hidden => {}
        None => cockpit::raise(app),
    }
}

#[cfg(target_os = "macos")]
fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        RunEvent::Reopen { .. } => cockpit::raise(app),
        RunEvent::Opened { urls } => {
            if let Ok(Args::Run { link, .. }) = Args::parse(urls.into_iter().map(String::from)) {
                arrive(app, false, link);
            }
        }
        _ => {}
    }
}

#[cfg(not(target_os = "macos"))]
fn on_event(_: &AppHandle, _: RunEvent) {}
