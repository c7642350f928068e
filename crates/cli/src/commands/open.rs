//! `open`: prints the cockpit's address with a code that signs one browser in, and shows it in the browser.

use std::{ffi::OsStr, path::Path};

use flowsmith_home::is_checkout;
use flowsmith_host::{Env, Launch, NULL_DEVICE, desktop_opener, find_program, spawn_detached};
use flowsmith_protocol::method::{BrowserInvite, BrowserSignOut};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::{
    Exit, Result,
    args::OpenArgs,
    context::{Context, env_without, folder},
    ui::{Text, Tone},
};

pub async fn open(cx: &mut Context<'_>, args: OpenArgs) -> Result<Exit> {
    if args.sign_out {
        cx.daemon.call(&BrowserSignOut {}).await?;
        let text = Text::of(Tone::Plain, "Signed every browser out.");
        return cx.out.result(&json!({"signed_out": true}), &text).map(|()| Exit::DONE);
    }
    let mut url = cx.daemon.call(&BrowserInvite {}).await?;
    if let Some(root) = repository() {
        url += &format!("&folder={}", utf8_percent_encode(&root, NON_ALPHANUMERIC));
    }
    // Never waited for: a browser may run until its last window is closed.
    let start = |launch: &Launch| spawn_detached(launch, Path::new(NULL_DEVICE)).is_ok();
    let opened = !args.no_browser && browsers(&env_without(|_| false), &url).iter().any(start);
    let first = if opened { "Opening the cockpit:" } else { "Open the cockpit in a browser:" };
    cx.out.progress(&Text::of(Tone::Plain, first));
    cx.out.result(&json!({"url": url, "opened": opened}), &Text::of(Tone::Command, &url))?;
    let last = "The address works once, within 5 minutes. `flowsmith --help` lists the commands.";
    cx.out.progress(&Text::of(Tone::Dim, last));
    Ok(Exit::DONE)
}

fn repository() -> Option<String> {
    let folder = folder().ok()?;
    let root = folder.ancestors().find(|folder| is_checkout(folder))?;
    root.to_str().map(Into::into)
}

/// In the order to try them. `$BROWSER` is a list, parted by colons, of programs or of commands in which `%s` stands
/// for the address.
fn browsers(env: &Env, url: &str) -> Vec<Launch> {
    let launch = |program: &OsStr| Launch::new(program, "/", env.clone());
    let Some(listed) = env.get(OsStr::new("BROWSER")).filter(|listed| !listed.is_empty()) else {
        return Vec::from_iter(desktop_opener(env).map(|it| launch(it.as_os_str()).arg(url)));
    };
    let command = |text: &str| {
        if let Some(program) = find_program(text, env) {
            return Some(launch(program.as_os_str()).arg(url));
        }
        let mut words = text.split_whitespace();
        let launch = launch(words.next()?.as_ref());
        let words = words.map(|word| word.trim_matches(['"', '\'']).replace("%s", url));
        Some(launch.args(words).args((!text.contains("%s")).then_some(url)))
    };
    listed.to_string_lossy().split(':').filter_map(command).collect()
}
