//! Routes, devices, hosts, and the gates that wait on other hosts.

use flowsmith_protocol::{
    GateView, Timestamp,
    method::{DeviceView, HostView, RemoteView, Rights},
    rpc::{Error, Reason},
};

use super::{commands, count, gate, memory::ago, warning};
use crate::{
    client::mismatch,
    target::{self, aimed},
    ui::{Text, Tone},
};

pub fn may(rights: Rights) -> &'static str {
    match rights {
        Rights::View => "may only look",
        Rights::Gates => "may look and answer gates",
        Rights::Full => "may do everything",
    }
}

/// Each route as a flag of `command`.
pub fn choices(command: &str) -> Text {
    let choices = [
        ("--lan", "on the same network or VPN; listens on every interface"),
        ("--relay URL", "from anywhere, through a relay that cannot read what it carries"),
        ("--ssh USER@HOST", "from a computer that can log in here; listens on loopback"),
    ];
    commands(choices.map(|(flag, does)| (format!("{command} {flag}"), does)))
}

pub fn routes(view: &RemoteView) -> Text {
    let RemoteView { settings, listen_problem, relay_problem, .. } = view;
    let listening =
        if listen_problem.is_some() { (Tone::Bad, "failing") } else { (Tone::Good, "on") };
    let relayed = match (view.is_on_relay, relay_problem) {
        (true, _) => (Tone::Good, "connected"),
        (false, Some(_)) => (Tone::Bad, "failing"),
        (false, None) => (Tone::Good, "on"),
    };
    let tunnel = |it| format!("{it}, to port {} on loopback", settings.port);
    let row = |name: &str, state: (Tone, &str), detail: Option<String>| {
        let (tone, state) = if detail.is_some() { state } else { (Tone::Dim, "off") };
        let detail = (Tone::Plain, detail.unwrap_or_default());
        vec![(Tone::Strong, name.into()), (tone, state.into()), detail]
    };
    let mut rows = vec![
        row("lan", listening, settings.lan.then(|| view.addresses.join(" "))),
        row("ssh", listening, settings.ssh.as_ref().map(tunnel)),
        row("relay", relayed, settings.relay.clone()),
    ];
    rows.extend(settings.app.clone().map(|url| row("app", (Tone::Plain, ""), Some(url))));
    let paired = count(view.devices.len(), "paired device");
    let mut text = Text::of(Tone::Plain, format!("{} has {paired}.", settings.name));
    text.table("  ", &rows);
    text
}

pub fn problems(view: &RemoteView) -> Text {
    let mut text = Text::default();
    for problem in view.listen_problem.iter().chain(&view.relay_problem) {
        text.append(warning(problem));
    }
    text
}

pub fn devices(all: &[DeviceView], now: Timestamp) -> Text {
    if all.is_empty() {
        return Text::of(Tone::Plain, aimed("No device is paired. `flowsmith pair` pairs one."));
    }
    let row = |device: &DeviceView| {
        vec![
            (Tone::Strong, device.id.to_string()),
            (Tone::Plain, device.name.clone()),
            (Tone::Plain, device.rights.to_string()),
            match device.route {
                Some(route) => (Tone::Good, format!("connected ({route})")),
                None => (Tone::Dim, format!("seen {}", ago(device.seen_at, now))),
            },
            (Tone::Dim, format!("paired {}", ago(device.paired_at, now))),
        ]
    };
    let mut text = Text::default();
    text.table("", &all.iter().map(row).collect::<Vec<_>>());
    text
}

/// Each with what stopped it from being reached.
pub fn hosts(all: &[(HostView, Option<Error>)]) -> Text {
    if all.is_empty() {
        let none = "No host is paired. Run `flowsmith pair` there, and `flowsmith hosts add` here.";
        return Text::of(Tone::Plain, none);
    }
    let row = |(host, error): &(HostView, Option<Error>)| {
        let state = match (error.as_ref().map(|it| it.data.reason), host.route) {
            (None, Some(route)) => (Tone::Good, format!("reached ({route})")),
            (None, None) => (Tone::Good, "reached".into()),
            (Some(Reason::Revoked), _) => (Tone::Bad, "revoked".into()),
            (Some(Reason::Refused), _) => (Tone::Bad, "refused".into()),
            (Some(_), _) => (Tone::Warn, "unreachable".into()),
        };
        let rights = (Tone::Plain, host.rights.to_string());
        vec![(Tone::Strong, host.name.clone()), state, rights, (Tone::Dim, host.version.clone())]
    };
    let mut text = Text::default();
    text.table("", &all.iter().map(row).collect::<Vec<_>>());
    for (host, error) in all {
        let note = match error {
            Some(error) => Some(error.message.clone()),
            None => mismatch(&host.name, &host.version),
        };
        text.block("", Tone::Dim, &note.unwrap_or_default());
    }
    text
}

pub fn gates(host: &str, open: &[GateView]) -> Text {
    let mut text = Text::default();
    for open in open {
        let owner = open.run.map(String::from).or(open.session.map(String::from));
        text.end().put(Tone::Strong, format!("{host}: {}  ", owner.unwrap_or_default()));
        text.append(gate::with_flag(open, &target::flag(host)));
    }
    text
}
