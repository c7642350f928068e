//! The cockpit's window, and what the app asks of its page.

use std::time::{Duration, Instant};

use serde::Serialize;
use tauri::{AppHandle, Manager, Url, WebviewWindow, WindowEvent, webview::PageLoadEvent};

use crate::{
    Failure, Result,
    daemon::{self, News},
    glass, log, origin, settings, state, tray,
};

pub const LABEL: &str = "cockpit";
/// One more drops the oldest.
const MAX_REQUESTS: usize = 8;
/// X11 takes the focus away when a global shortcut is pressed, and may tell of that first.
const JUST_NOW: Duration = Duration::from_millis(500);

#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Request {
    /// With no `host`, on the one that the page is on.
    Place {
        address: String,
        host: Option<String>,
    },
    Pair {
        link: String,
    },
}

#[derive(Default)]
pub struct Cockpit {
    /// They wait here, since the page may not have loaded yet.
    requests: Vec<Request>,
    /// Whether the window is to show as soon as there is one.
    is_wanted: bool,
    lost_focus_at: Option<Instant>,
}

pub fn window(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

/// Shows the daemon's page, at the place that the window is at.
pub fn load(app: &AppHandle, mut invitation: Url) -> Result {
    if let Some(window) = window(app) {
        if let Some(last) = window.url().ok().filter(|last| last.scheme() == "http") {
            invitation.set_path(last.path());
            invitation.set_query(last.query());
        }
        return Ok(window.navigate(invitation)?);
    }
    let window = origin::window(app, LABEL, invitation)
        .title("Flowsmith")
        .inner_size(1280.0, 820.0)
        .min_inner_size(390.0, 480.0)
        .prevent_overflow()
        .center()
        .visible(false)
        .transparent(true)
        .enable_clipboard_access()
        .zoom_hotkeys_enabled(true)
        .on_document_title_changed(|window, title| log(window.set_title(&title)))
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Started {
                daemon::tell(window.app_handle(), News::Loading);
            }
        })
        .build()?;
    log(glass::frost(&window, settings::get(app).glass));
    let own = window.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::Focused(false) = event {
            state::<Cockpit>(own.app_handle()).lost_focus_at = Some(Instant::now());
        }
        if let WindowEvent::CloseRequested { api, .. } = event {
            let app = own.app_handle();
            if settings::get(app).stays_in_tray && tray::exists(app) {
                api.prevent_close();
                log(own.hide());
            } else {
                app.exit(0);
            }
        }
    });
    if state::<Cockpit>(app).is_wanted {
        window.show()?;
    }
    Ok(())
}

pub fn raise(app: &AppHandle) {
    state::<Cockpit>(app).is_wanted = true;
    daemon::tell(app, News::Wanted);
    if let Some(window) = window(app) {
        log(window.show().and_then(|()| window.unminimize()).and_then(|()| window.set_focus()));
    }
}

pub fn toggle(app: &AppHandle) {
    let is_in_front = |window: &WebviewWindow| {
        // Asked first, so that a loss of the focus has been noted by the time it is looked for.
        let is_focused = window.is_focused().unwrap_or(false);
        let had_focus =
            state::<Cockpit>(app).lost_focus_at.is_some_and(|at| at.elapsed() < JUST_NOW);
        (is_focused || had_focus) && window.is_visible().unwrap_or(false)
    };
    match window(app) {
        Some(window) if is_in_front(&window) => log(window.hide()),
        _ => raise(app),
    }
}

pub fn ask(app: &AppHandle, request: Request) {
    {
        let requests = &mut state::<Cockpit>(app).requests;
        if requests.len() == MAX_REQUESTS {
            requests.remove(0);
        }
        requests.push(request);
    }
    raise(app);
    if let Some(window) = window(app) {
        log(window.eval("dispatchEvent(new Event('flowsmith:desktop'))"));
    }
}

#[tauri::command]
pub fn take_requests(app: AppHandle) -> Vec<Request> {
    std::mem::take(&mut state::<Cockpit>(&app).requests)
}

#[tauri::command]
pub fn open_place(app: AppHandle, address: String, host: Option<String>) -> Result {
    if !address.starts_with('/') || !origin::is_own(&app, &origin::page(&app, &address)?) {
        return Err(Failure(format!("{address} is no place in the cockpit")));
    }
    ask(&app, Request::Place { address, host });
    Ok(())
}
