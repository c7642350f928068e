//! Keeps the windows on the daemon and signed in, over its restarts and changes of port. A daemon that has stopped
//! is started only when the person asks for the cockpit.

use std::{
    sync::mpsc::{Receiver, SyncSender, sync_channel},
    thread,
    time::{Duration, Instant},
};

use serde::Deserialize;
use tauri::AppHandle;
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};

use crate::{Failure, Result, binary, cockpit, log, origin, pet, state, tray};

/// How often the daemon is looked for while the page has no link to it.
const POLL: Duration = Duration::from_secs(2);
/// A page that has said nothing for this long did not load.
const SILENCE: Duration = Duration::from_secs(45);

/// The state of the page's link to the daemon.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Link {
    #[default]
    Connecting,
    Open,
    Lost,
    SignedOut,
    Outdated,
}

pub enum News {
    Loading,
    Link(Link),
    /// The person has asked for the cockpit.
    Wanted,
}

pub struct Inbox(SyncSender<News>, Option<Receiver<News>>);

impl Default for Inbox {
    fn default() -> Self {
        // It fills only while the daemon is slow to start, and what follows is then dropped.
        let (sender, receiver) = sync_channel(256);
        Self(sender, Some(receiver))
    }
}

pub fn tell(app: &AppHandle, news: News) {
    state::<Inbox>(app).0.try_send(news).ok();
}

#[tauri::command]
pub fn report(app: AppHandle, shown: tray::Shown) -> Result {
    tell(&app, News::Link(shown.link));
    tray::show(&app, shown)
}

pub fn follow(app: &AppHandle) {
    let Some(inbox) = state::<Inbox>(app).1.take() else { return };
    let app = app.clone();
    thread::spawn(move || match sign_in(&app) {
        Ok(()) => watch(&app, &inbox),
        Err(failure) => {
            complain(&app, failure);
            app.exit(1);
        }
    });
}

fn watch(app: &AppHandle, inbox: &Receiver<News>) {
    let (mut link, mut since) = (Link::Connecting, Instant::now());
    // A page that is still outdated when loaded anew is left to say so.
    let mut may_reload = true;
    // The first start has just done what these ask for.
    inbox.try_iter().for_each(drop);
    loop {
        let news = match link {
            Link::Open => inbox.recv().ok(),
            _ => inbox.recv_timeout(POLL).ok(),
        };
        let is_wanted = match news {
            Some(News::Loading) => {
                (link, since) = (Link::Connecting, Instant::now());
                continue;
            }
            Some(News::Link(now)) => {
                (link, since) = (now, Instant::now());
                may_reload |= link == Link::Open;
                continue;
            }
            Some(News::Wanted) if link == Link::Open => continue,
            Some(News::Wanted) => true,
            None => false,
        };
        let outcome = match binary::running(tray::language(app)) {
            None if is_wanted => sign_in(app),
            None => continue,
            Some(url) if !origin::is_own(app, &url) || link == Link::SignedOut => sign_in(app),
            Some(_) if link == Link::Outdated && std::mem::take(&mut may_reload) => reload(app),
            Some(_) if link == Link::Connecting && since.elapsed() > SILENCE => reload(app),
            Some(_) => continue,
        };
        since = Instant::now();
        match outcome {
            Err(failure) if is_wanted => complain(app, failure),
            outcome => log(outcome),
        }
    }
}

fn sign_in(app: &AppHandle) -> Result {
    let invitation = binary::invitation(tray::language(app))?;
    let has_moved = origin::adopt(app, &invitation)?;
    cockpit::load(app, invitation)?;
    if has_moved { pet::reload(app) } else { Ok(()) }
}

fn reload(app: &AppHandle) -> Result {
    cockpit::window(app).map_or(Ok(()), |window| window.reload())?;
    pet::reload(app)
}

fn complain(app: &AppHandle, Failure(cause): Failure) {
    eprintln!("Error: {cause}");
    let title = tray::language(app).cannot_start();
    app.dialog().message(cause).title(title).kind(MessageDialogKind::Error).blocking_show();
}
