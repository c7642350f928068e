//! `hosts`: the machines that this one may reach, and what waits on them.

use std::{
    io::{IsTerminal, stdin},
    time::Duration,
};

use flowsmith_protocol::{
    GateView,
    method::{GateList, HostAdd, HostEdit, HostRemove, HostView, RemoteGet},
    rpc::{Error, Reason},
};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    Result,
    args::HostsCommand,
    client::{Daemon, mismatch},
    context::{Context, read_input},
    render::{self, remote as show},
    target,
    ui::{Text, Tone},
};

/// How long a list waits for the hosts, which are all asked at once.
const PATIENCE: Duration = Duration::from_secs(5);

pub async fn execute(cx: &mut Context<'_>, command: HostsCommand) -> Result<()> {
    match command {
        HostsCommand::List => list(cx).await,
        HostsCommand::Add { code, name, ssh } => {
            let code = given(cx, code).await?;
            let host = cx.daemon.call_once(&HostAdd { code, name, ssh }).await?;
            let (name, may) = (&host.name, show::may(host.rights));
            let mut text =
                Text::of(Tone::Good, format!("Paired with {name}. This machine {may} there."));
            let next = format!("{} status", target::flag(name));
            cx.out
                .result(&host, text.append(render::commands([(next, "see its runs and gates")])))?;
            cx.out.tell(
                &mismatch(name, &host.version).as_deref().map(render::warning).unwrap_or_default(),
            );
            Ok(())
        }
        HostsCommand::Rename { host, name } => {
            let host = cx.daemon.call_once(&HostEdit { host, name: Some(name), ssh: None }).await?;
            cx.out.result(&host, &Text::of(Tone::Plain, format!("It is now called {}.", host.name)))
        }
        HostsCommand::Ssh { host, destination } => {
            let ssh = Some(destination.unwrap_or_default());
            let host = cx.daemon.call(&HostEdit { host, name: None, ssh }).await?;
            let words = match &host.ssh {
                Some(destination) => format!("The SSH route to {} is {destination}.", host.name),
                None => format!("{} has no SSH route.", host.name),
            };
            cx.out.result(&host, &Text::of(Tone::Plain, words))
        }
        HostsCommand::Remove { host } => {
            let gone = cx.daemon.call_once(&HostRemove { host }).await?;
            let rest = match gone.is_revoked {
                true => "It has revoked this machine.",
                false => {
                    "It could not be told, so `flowsmith devices` there may still list this machine."
                }
            };
            cx.out.result(&gone, &Text::of(Tone::Plain, format!("Removed {}. {rest}", gone.name)))
        }
    }
}

async fn given(cx: &mut Context<'_>, code: Option<String>) -> Result<String> {
    let code = match code.filter(|code| code != "-") {
        Some(code) => code,
        None if cx.out.can_ask => {
            cx.keyboard.read(cx.out, "Paste the code:").await.unwrap_or_default()
        }
        None if stdin().is_terminal() => String::new(),
        None => read_input()?,
    };
    if code.trim().is_empty() {
        return Err(Error::invalid("no code is given")
            .hint("`flowsmith pair` on the other machine shows one. Give it in quotes, or on standard input."));
    }
    if code.contains("pair?") && !code.contains('&') {
        return Err(Error::invalid("the code ends before its first `&`")
            .hint("A shell cuts it there: put it in single quotes, or paste it when `flowsmith hosts add` asks."));
    }
    Ok(code)
}

async fn list(cx: &mut Context<'_>) -> Result<()> {
    let known = cx.daemon.call(&RemoteGet {}).await?.hosts;
    // A route shows only while a connection is open, so these are kept until it has been read.
    let visits = visit(cx, known).await;
    let fresh = cx.daemon.call(&RemoteGet {}).await?.hosts;
    let checked = |host: HostView| {
        let visit = visits.iter().find(|visit| visit.host.key == host.key)?;
        Some((host, visit.found.as_ref().err().cloned()))
    };
    let all: Vec<_> = fresh.into_iter().filter_map(checked).collect();
    let value = |(host, error): &(HostView, Option<Error>)| {
        let mut value = json!(host);
        value["is_reachable"] = error.is_none().into();
        value["problem"] = json!(error.as_ref().map(|it| &it.message));
        value["reason"] = json!(error.as_ref().map(|it| it.data.reason));
        value
    };
    cx.out.result(&all.iter().map(value).collect::<Vec<_>>(), &show::hosts(&all))
}

/// Prints the gates that wait on each host, or that it cannot be asked, and gives the same for `--json`.
pub async fn gates(cx: &mut Context<'_>) -> Vec<Value> {
    if target::host().is_some() {
        return Vec::new();
    }
    let known = match cx.daemon.call(&RemoteGet {}).await {
        // A daemon of a release before hosts has none.
        Err(error) if error.data.reason == Reason::UnknownMethod => Vec::new(),
        // This machine's own list is still worth having.
        Err(error) => {
            let words = format!("The gates of other hosts are not listed: {}", error.message);
            cx.out.tell(&render::warning(&words));
            Vec::new()
        }
        Ok(view) => view.hosts,
    };
    let mut all = Vec::new();
    for Visit { host: HostView { name, key, .. }, found } in visit(cx, known).await {
        let (gates, problem) = match found {
            Ok((gates, _)) => (gates, None),
            Err(error) => (Vec::new(), Some(error.message)),
        };
        if !cx.out.json {
            cx.out.print(&show::gates(&name, &gates));
        }
        if let Some(problem) = &problem {
            cx.out.progress(&render::warning(&format!(
                "The gates of {name} are not listed: {problem}"
            )));
        }
        all.push(json!({"name": name, "key": key, "gates": gates, "problem": problem}));
    }
    all
}

struct Visit {
    host: HostView,
    /// Its open gates, and the connection that they came by.
    found: Result<(Vec<GateView>, Daemon)>,
}

async fn visit(cx: &Context<'_>, hosts: Vec<HostView>) -> Vec<Visit> {
    let ask = |host: &HostView| {
        let mut daemon = Daemon::of(cx.daemon.paths.clone(), Some(&host.name));
        let asked = async move { Ok((daemon.call_once(&GateList {}).await?, daemon)) };
        tokio::spawn(timeout(PATIENCE, asked))
    };
    let asked: Vec<_> = hosts.iter().map(ask).collect();
    let mut visits = Vec::new();
    for (host, asked) in hosts.into_iter().zip(asked) {
        let found = asked.await.ok().and_then(Result::ok).unwrap_or_else(|| {
            let words =
                format!("{} did not answer within {} seconds", host.name, PATIENCE.as_secs());
            Err(Error::new(Reason::Unreachable, words))
        });
        visits.push(Visit { host, found });
    }
    visits
}
