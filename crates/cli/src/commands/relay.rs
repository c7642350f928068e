//! `relay` and `app export`. Neither needs a home folder or a daemon.

use std::{
    env,
    net::ToSocketAddrs,
    path::{Path, PathBuf},
};

use flowsmith_protocol::rpc::Error;
use flowsmith_relay::{BadSetting, Limits, setting};
use flowsmith_web::{ExportError, FOLDER_VARIABLE, IS_HEADLESS, Page};
use serde_json::json;
use tokio::net::TcpListener;

use crate::{
    Exit, Result,
    args::{AppCommand, RelayArgs, RelayCommand},
    failure,
    ui::{Out, Text, Tone},
};

/// Descriptors that are not for connections: the process's own, and those being refused.
const SPARE_DESCRIPTORS: usize = 64;
const NO_APP_HINT: &str = "Use a build that was made without the feature `headless`.";

pub async fn execute(out: &Out, command: RelayCommand) -> Result<Exit> {
    let built = env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
    match command {
        RelayCommand::Relay(args) => relay(out, args, built).await,
        RelayCommand::App(AppCommand::Export { folder }) => export(out, &folder, built.as_deref()),
    }
}

fn variable(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

fn bad_setting(error: BadSetting) -> Error {
    Error::invalid(error.to_string()).hint(format!("Correct {}, or unset it.", error.name))
}

async fn relay(out: &Out, args: RelayArgs, built: Option<PathBuf>) -> Result<Exit> {
    if args.app && IS_HEADLESS {
        return Err(failure("cannot serve the app", &ExportError::NoApp).hint(NO_APP_HINT));
    }
    let mut limits = Limits::read(&variable).map_err(bad_setting)?;
    let stop = flowsmith_host::terminated().map_err(|error| failure("cannot start", &error))?;
    let listener = listen(&args)?;
    let address = listener.local_addr().map_err(|error| failure("cannot listen", &error))?;
    let descriptors = flowsmith_host::raise_descriptor_limit();
    let possible = descriptors.saturating_sub(SPARE_DESCRIPTORS).max(1);

    let url = format!("ws://{address}");
    out.result(&json!({"url": url, "app": args.app}), &Text::of(Tone::Command, &url))?;
    let say = |tone, words: &str| out.progress(&Text::of(tone, words));
    if address.ip().is_loopback() {
        say(
            Tone::Dim,
            "Only this machine can reach it. Put a proxy in front, or set HOST=0.0.0.0.",
        );
    }
    if args.app {
        say(Tone::Dim, "It serves the phone app, so its users trust this server with their keys.");
    }
    if possible < limits.max_connections {
        limits.max_connections = possible;
        say(Tone::Dim, &format!("The limit on open files allows {possible} connections."));
    }
    let app = args.app.then(|| flowsmith_web::router(Page::Phone, built));
    flowsmith_relay::serve(listener, limits, app, stop).await;
    Ok(Exit::DONE)
}

fn listen(args: &RelayArgs) -> Result<TcpListener> {
    let given = |name: &str| match name {
        "HOST" => args.bind.clone().or_else(|| variable(name)),
        _ => args.port.map(|port| port.to_string()).or_else(|| variable(name)),
    };
    let port = ("a port from 0 to 65535", (|text| text.parse().ok()) as fn(&str) -> Option<u16>);
    let port = setting(&given, ("PORT", "8787"), port).map_err(bad_setting)?;
    // A name that has both kinds of address, as localhost does, means the one that proxies' examples dial.
    let resolve = |text: &str| {
        let found = (text.trim_matches(['[', ']']), 0).to_socket_addrs().ok()?;
        found.map(|address| address.ip()).min_by_key(|address| address.is_ipv6())
    };
    let host = setting(&given, ("HOST", "127.0.0.1"), ("an address such as 0.0.0.0", resolve));
    let address = (host.map_err(bad_setting)?, port).into();
    flowsmith_relay::listen(address).map_err(|error| {
        failure(format_args!("cannot listen on {address}"), &error)
            .hint("Choose another with HOST and PORT, or with --bind and --port.")
    })
}

fn export(out: &Out, folder: &Path, built: Option<&Path>) -> Result<Exit> {
    let files = flowsmith_web::export(folder, built).map_err(|error| {
        failure("cannot export the app", &error).hint(match error {
            ExportError::NoApp => NO_APP_HINT,
            ExportError::Foreign(_) => "Move it away, or export to another folder.",
            ExportError::Record(_) => "Update Flowsmith, or export to an empty folder.",
            ExportError::File { .. } => "Mend that and export again.",
        })
    })?;
    let text = Text::of(Tone::Plain, format_args!("Wrote {files} files to {}.", folder.display()));
    out.result(&json!({"folder": folder.to_string_lossy(), "files": files}), &text)?;
    let next =
        "Serve it over HTTPS, on a domain that runs no other scripts: they could read its keys.";
    out.progress(&Text::of(Tone::Dim, next));
    Ok(Exit::DONE)
}
