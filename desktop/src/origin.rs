//! The app's windows show the daemon's pages and no others, and only those pages may give it commands.

use tauri::{
    AppHandle, Manager, Url, WebviewUrl, WebviewWindowBuilder, Wry,
    ipc::{CapabilityBuilder, Invoke},
    utils::config::BackgroundThrottlingPolicy,
    webview::NewWindowResponse,
};

use crate::{Failure, Result, cockpit, log, pet, state};

/// The daemon's address, once it is known.
#[derive(Default)]
pub struct Own(Option<Url>);

pub fn is_own(app: &AppHandle, url: &Url) -> bool {
    state::<Own>(app).0.as_ref().is_some_and(|own| own.origin() == url.origin())
}

pub fn page(app: &AppHandle, path: &str) -> Result<Url> {
    let own = state::<Own>(app).0.clone();
    Ok(own.ok_or_else(|| Failure("the daemon has not started".into()))?.join(path)?)
}

/// Trusts this address in place of the last, and tells whether it is another.
pub fn adopt(app: &AppHandle, url: &Url) -> Result<bool> {
    if is_own(app, url) {
        return Ok(false);
    }
    let origin = url.origin().ascii_serialization();
    if url.scheme() != "http" || url.host_str() != Some("127.0.0.1") {
        return Err(Failure(format!("the daemon's address {origin} is not on this machine")));
    }
    let grant = |label: &str| {
        let capability = CapabilityBuilder::new(format!("{label} at {origin}"));
        capability.local(false).remote(origin.clone()).window(label).permission(label)
    };
    app.add_capability(grant(cockpit::LABEL).permission("core:webview:allow-set-webview-zoom"))?;
    app.add_capability(grant(pet::LABEL))?;
    state::<Own>(app).0 = Some(url.join("/")?);
    Ok(true)
}

/// A capability cannot be taken back, so this shuts out a port that the daemon has left.
pub fn guard(invoke: Invoke, commands: fn(Invoke) -> bool) -> bool {
    let webview = invoke.message.webview();
    if webview.url().is_ok_and(|url| is_own(webview.app_handle(), &url)) {
        return commands(invoke);
    }
    invoke.resolver.reject("only the daemon's pages may give commands");
    true
}

pub fn window<'a>(
    app: &'a AppHandle,
    label: &str,
    url: Url,
) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    let (here, there) = (app.clone(), app.clone());
    WebviewWindowBuilder::new(app, label, WebviewUrl::External(url))
        // A hidden page still counts gates and sends notifications.
        .background_throttling(BackgroundThrottlingPolicy::Disabled)
        // The page takes dropped files itself.
        .disable_drag_drop_handler()
        .on_navigation(move |url| {
            let may_stay = is_own(&here, url) || url.as_str() == "about:blank";
            if !may_stay {
                open_outside(url);
            }
            may_stay
        })
        .on_new_window(move |url, _| {
            if is_own(&there, &url) {
                let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
                log(cockpit::open_place(there.clone(), format!("{}{query}", url.path()), None));
            } else {
                open_outside(&url);
            }
            NewWindowResponse::Deny
        })
}

/// Any other scheme could start a program.
fn open_outside(url: &Url) {
    if matches!(url.scheme(), "http" | "https" | "mailto") {
        log(open::that_detached(url.as_str()));
    }
}
