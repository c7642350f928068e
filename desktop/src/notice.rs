//! The system's notifications. A click on one opens the place that it is about.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use notify_rust::{Notification, NotificationResponse};
use tauri::{AppHandle, async_runtime::channel};

use crate::{Failure, Result, cockpit, log, tray, words::one_line};

/// Each holds a thread until it is clicked or closed. More still show, and a click on those does nothing.
const MAX_AWAITED: usize = 64;
static AWAITED: AtomicUsize = AtomicUsize::new(0);

#[tauri::command]
pub async fn notify(
    app: AppHandle,
    title: String,
    body: String,
    address: String,
    host: Option<String>,
) -> Result {
    let (shown, mut outcome) = channel(1);
    thread::spawn(move || {
        let handle = compose(&app, &title, &body).show();
        let cause = handle.as_ref().err().map(|error| format!("cannot notify: {error}"));
        shown.try_send(cause).ok();
        let Ok(handle) = handle else { return };
        if AWAITED.fetch_add(1, Ordering::Relaxed) < MAX_AWAITED {
            log(handle.wait_for_response(|response: &NotificationResponse| {
                if !matches!(response, NotificationResponse::Closed(_)) {
                    log(cockpit::open_place(app, address, host));
                }
            }));
        }
        AWAITED.fetch_sub(1, Ordering::Relaxed);
    });
    outcome.recv().await.flatten().map_or(Ok(()), |cause| Err(Failure(cause)))
}

fn compose(app: &AppHandle, title: &str, body: &str) -> Notification {
    let mut notification = Notification::new();
    notification
        .appname("Flowsmith")
        .summary(&one_line(title, 120))
        .body(&as_text(one_line(body, 300)))
        .action("default", tray::language(app).open());
    #[cfg(target_os = "linux")]
    notification
        .icon("flowsmith-desktop")
        .hint(notify_rust::Hint::DesktopEntry("flowsmith-desktop".into()));
    // Only the first call counts, and the others fail.
    #[cfg(target_os = "macos")]
    notify_rust::set_application(&app.config().identifier).ok();
    notification
}

/// Most of Linux's notification servers read a body as markup, with links and pictures.
fn as_text(body: String) -> String {
    #[cfg(target_os = "linux")]
    if notify_rust::get_capabilities().map_or(true, |all| all.iter().any(|it| it == "body-markup"))
    {
        return gtk::glib::markup_escape_text(&body).into();
    }
    body
}
