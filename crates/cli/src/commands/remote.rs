//! `remote` and `devices`: how this machine is reached, and by whom.

use flowsmith_protocol::{
    method::{DeviceEdit, DeviceRevoke, RemoteGet, RemoteSet, RemoteSettings, RemoteView},
    rpc::Error,
};

use super::{hosts, pair};
use crate::{
    Exit, Result,
    args::{DevicesCommand, HostsCommand, RemoteCommand, RoutesCommand},
    context::Context,
    render::{self, remote as show},
    ui::{Text, Tone},
};

pub async fn execute(cx: &mut Context<'_>, command: RemoteCommand) -> Result<Exit> {
    match command {
        RemoteCommand::Pair { rights, minutes, routes } => {
            return pair::pair(cx, rights, minutes, routes).await;
        }
        RemoteCommand::Remote { command } => {
            routes(cx, command.unwrap_or(RoutesCommand::Show)).await?
        }
        RemoteCommand::Devices { command } => {
            devices(cx, command.unwrap_or(DevicesCommand::List)).await?
        }
        RemoteCommand::Hosts { command } => {
            hosts::execute(cx, command.unwrap_or(HostsCommand::List)).await?
        }
    }
    Ok(Exit::DONE)
}

pub fn has_route(settings: &RemoteSettings) -> bool {
    settings.lan || settings.ssh.is_some() || settings.relay.is_some()
}

/// Sends nothing if the settings are those of `view`.
pub async fn set(
    cx: &mut Context<'_>,
    view: RemoteView,
    settings: RemoteSettings,
) -> Result<RemoteView> {
    if settings == view.settings {
        return Ok(view);
    }
    // It may end the very link that it came by.
    cx.daemon.call_once(&RemoteSet { settings }).await
}

async fn routes(cx: &mut Context<'_>, command: RoutesCommand) -> Result<()> {
    let view = cx.daemon.call(&RemoteGet {}).await?;
    let mut settings = view.settings.clone();
    match command {
        RoutesCommand::Show => {}
        RoutesCommand::Set { on, off } => {
            on.apply(&mut settings);
            off.apply(&mut settings);
        }
        RoutesCommand::Off => (settings.lan, settings.ssh, settings.relay) = (false, None, None),
    }
    if let Some(host) = crate::target::host().filter(|_| !has_route(&settings)) {
        return Err(Error::refused(format!("with no route, {host} could not be reached again"))
            .hint("To do it all the same, run `flowsmith remote off` on that machine."));
    }
    let view = set(cx, view, settings).await?;
    let mut text = show::routes(&view);
    if !has_route(&view.settings) {
        text.put(Tone::Plain, "No other machine can reach it. To change that:").end();
        text.append(show::choices("remote set"));
    }
    cx.out.result(&view, &text)?;
    cx.out.tell(&show::problems(&view));
    Ok(())
}

async fn devices(cx: &mut Context<'_>, command: DevicesCommand) -> Result<()> {
    let edit = match command {
        DevicesCommand::List => {
            let all = cx.daemon.call(&RemoteGet {}).await?.devices;
            return cx.out.result(&all, &show::devices(&all, render::now()));
        }
        DevicesCommand::Revoke { device } => {
            let gone = cx.daemon.call_once(&DeviceRevoke { device }).await?;
            let words = format!("Revoked {} ({}).", gone.name, gone.id);
            return cx.out.result(&gone, &Text::of(Tone::Plain, words));
        }
        DevicesCommand::Rename { device, name } => {
            DeviceEdit { device, name: Some(name), rights: None }
        }
        DevicesCommand::Limit { device, rights } => {
            DeviceEdit { device, name: None, rights: Some(rights) }
        }
    };
    let device = cx.daemon.call_once(&edit).await?;
    let words = format!("{} ({}) {}.", device.name, device.id, show::may(device.rights));
    cx.out.result(&device, &Text::of(Tone::Plain, words))
}
