//! The tray's icon, with the count of waiting gates, and its menu.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;
use tauri::{
    AppHandle, Wry,
    menu::{Menu, MenuBuilder, MenuItemBuilder},
    tray::{MouseButton, MouseButtonState, TrayIconBuilder, TrayIconEvent},
};

use crate::{
    Failure, Result, badge, cockpit,
    daemon::Link,
    log, state,
    words::{Language, one_line},
};

const ID: &str = "flowsmith";
const MAX_LISTED: usize = 8;

/// What the page last reported.
#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Shown {
    pub link: Link,
    language: Language,
    gates: Vec<Gate>,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Gate {
    title: String,
    host: String,
    address: String,
}

pub fn language(app: &AppHandle) -> Language {
    state::<Shown>(app).language
}

pub fn exists(app: &AppHandle) -> bool {
    app.tray_by_id(ID).is_some()
}

pub fn start(app: &AppHandle) -> Result {
    let shown = state::<Shown>(app).clone();
    let builder = TrayIconBuilder::with_id(ID)
        .icon(badge::icon(0))
        .menu(&menu(app, &shown)?)
        .show_menu_on_left_click(!cfg!(windows))
        .on_menu_event(|app, event| choose(app, event.id().as_ref()))
        .on_tray_icon_event(|tray, event| {
            if let TrayIconEvent::Click { button, button_state, .. } = event
                && cfg!(windows)
                && (button, button_state) == (MouseButton::Left, MouseButtonState::Up)
            {
                cockpit::raise(tray.app_handle());
            }
        });
    // On Linux it loads its library only now, and panics if there is none.
    catch_unwind(AssertUnwindSafe(|| builder.build(app)))
        .map_err(|_| Failure("there is no tray without libayatana-appindicator3".into()))??;
    Ok(())
}

pub fn show(app: &AppHandle, shown: Shown) -> Result {
    if std::mem::replace(&mut *state::<Shown>(app), shown.clone()) == shown {
        return Ok(());
    }
    let count = shown.gates.len();
    if let Some(window) = cockpit::window(app).filter(|_| !cfg!(windows)) {
        window.set_badge_count(i64::try_from(count).ok().filter(|count| *count > 0))?;
    }
    let Some(tray) = app.tray_by_id(ID) else { return Ok(()) };
    tray.set_icon(Some(badge::icon(count)))?;
    tray.set_tooltip(Some(format!("Flowsmith: {}", summary(&shown))))?;
    Ok(tray.set_menu(Some(menu(app, &shown)?))?)
}

fn summary(Shown { link, language, gates }: &Shown) -> String {
    match link {
        Link::Open => language.waiting(gates.len()),
        Link::Lost => language.stopped().into(),
        Link::Connecting | Link::SignedOut | Link::Outdated => language.connecting().into(),
    }
}

fn menu(app: &AppHandle, shown: &Shown) -> Result<Menu<Wry>> {
    let Shown { link, language, gates } = shown;
    let summary = MenuItemBuilder::with_id("home", summary(shown))
        .enabled(*link == Link::Lost || !gates.is_empty())
        .build(app)?;
    let mut menu = MenuBuilder::new(app).text("open", language.open()).separator().item(&summary);
    for Gate { title, host, address } in gates.iter().take(MAX_LISTED) {
        // A single `&` would mark the next letter as the item's key.
        menu = menu.text(format!("{address} {host}"), one_line(title, 60).replace('&', "&&"));
    }
    let menu = menu.separator().text("settings", language.settings()).text("quit", language.quit());
    Ok(menu.build()?)
}

fn choose(app: &AppHandle, id: &str) {
    let open = |address: &str, host: Option<&str>| {
        log(cockpit::open_place(app.clone(), address.into(), host.map(Into::into)));
    };
    match (id, id.split_once(' ')) {
        ("open", _) => cockpit::raise(app),
        ("home", _) => open("/", None),
        ("settings", _) => open("/settings/desktop", None),
        ("quit", _) => app.exit(0),
        (_, Some((address, host))) => open(address, Some(host)),
        (_, None) => {}
    }
}
