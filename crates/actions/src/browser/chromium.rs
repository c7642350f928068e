//! Finds Chromium and says how to start it: on a pipe and no port, and reaching for nothing by itself.

use std::{ffi::OsString, net::SocketAddr, path::PathBuf};

use flowsmith_host::{Launch, create_private_dir, find_program, is_root};
use flowsmith_protocol::rpc::Error;

use super::files::Profile;
use crate::{Reach, Result, child::failed, http};

const VARIABLE: &str = "FLOWSMITH_CHROMIUM";
const PROGRAMS: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
/// Chromium reads commands from descriptor 3 and answers on 4.
const ON_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#;
const FLAGS: &str = "--remote-debugging-pipe --no-startup-window --no-first-run --no-default-browser-check \
    --password-store=basic --use-mock-keychain --disable-extensions --disable-default-apps --disable-breakpad \
    --disable-component-extensions-with-background-pages --disable-field-trial-config --disable-smooth-scrolling \
    --disable-back-forward-cache --disable-background-networking --disable-component-update --disable-sync \
    --disable-domain-reliability --disable-client-side-phishing-detection --no-pings --log-level=2";
/// The first five use the network, and the rest start processes for what nobody looks at.
const FEATURES_OFF: &str = "--disable-features=Translate,OptimizationHints,AutofillServerCommunication,\
    NetworkTimeServiceQuerying,PreconnectToSearch,MediaRouter,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,\
    SpareRendererForSitePerProcess";
/// These services have no switch, so they are sent to a port that Chromium refuses to connect to.
const NOWHERE: [&str; 3] = ["--gaia-url", "--gcm-checkin-url", "--component-updater=url-source"];
/// No flag stops it from downloading a dictionary once something is typed.
const NO_SPELLING: &str = r#"{"browser": {"enable_spellchecking": false}, "spellcheck": {"dictionaries": [], "dictionary": ""}}"#;
/// With a proxy, nothing may go round it: not loopback, a name look-up or UDP.
const ONLY_BY_PROXY: [&str; 5] = [
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
];

pub(super) fn launch(
    headless: bool,
    profile: &Profile,
    proxy: Option<SocketAddr>,
    reach: &Reach,
) -> Result<Launch> {
    let mut user_data = OsString::from("--user-data-dir=");
    user_data.push(&profile.folder);
    let preferences = profile.folder.join("Default/Preferences");
    if !preferences.exists() {
        create_private_dir(&profile.folder.join("Default")).map_err(failed)?;
        flowsmith_host::write_private(&preferences, NO_SPELLING).map_err(failed)?;
    }
    let home = reach.scratch.join("chromium");
    create_private_dir(&home).map_err(failed)?;
    let proxied = proxy.into_iter().flat_map(|address| {
        ONLY_BY_PROXY
            .map(String::from)
            .into_iter()
            .chain([format!("--proxy-server=http://{address}")])
    });
    let launch = (reach.launch_online("/bin/sh").args(["-c", ON_PIPES]).arg(program(reach)?))
        .args(FLAGS.split(' ').chain([FEATURES_OFF]))
        .args(NOWHERE.map(|flag| format!("{flag}=https://localhost:9")))
        .args(proxied)
        .args(["--headless", "--disable-gpu", "--mute-audio"].into_iter().filter(|_| headless))
        // Chromium's own sandbox refuses to run as root.
        .args(is_root().then_some("--no-sandbox"))
        .arg(user_data)
        .var("XDG_CONFIG_HOME", &home)
        .var("XDG_CACHE_HOME", &home)
        // It makes a socket there, whose whole path must be short.
        .var("TMPDIR", ".");
    Ok(Launch { cwd: home, ..launch })
}

fn program(reach: &Reach) -> Result<PathBuf> {
    let find = |name: &str| find_program(name, &reach.env);
    match http::variable(&reach.env, VARIABLE) {
        Some(given) => find(given).ok_or_else(|| {
            Error::failed(format!("{VARIABLE} names {given}, which is no program"))
                .hint("Set it to the full path of Chromium or Chrome, or unset it.")
        }),
        None => PROGRAMS.into_iter().find_map(find).ok_or_else(|| {
            Error::failed("neither Chromium nor Chrome is on the PATH").hint(format!(
                "Install one, as with `apt install chromium`, or set {VARIABLE} to its path."
            ))
        }),
    }
}

/// A next step for a browser that ended with these words.
pub(super) fn hint(errors: &str) -> &'static str {
    if errors.contains("$DISPLAY") {
        "There is no display for its window. Leave out `headless: false`."
    } else if errors.contains("sandbox") {
        "Chromium's own sandbox needs user namespaces, and cannot start under Landlock. Install bubblewrap."
    } else {
        "Check that it starts by itself. A Snap cannot start in the sandbox: set FLOWSMITH_CHROMIUM to another build."
    }
}
