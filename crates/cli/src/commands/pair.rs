//! `pair`: turns on the routes that were named, shows a code and, on a terminal, waits for its device.

use std::time::Duration;

use console::Term;
use flowsmith_protocol::{
    method::{
        DeviceInvite, DeviceUninvite, DeviceView, Invitation, RemoteGet, RemoteWatch, Rights,
    },
    rpc::Error,
};
use tokio::time::{sleep, timeout};

use super::remote::{has_route, set};
use crate::{
    Exit, Result,
    args::RouteArgs,
    client::{LAST_TRY, Watch},
    context::Context,
    failure,
    render::{self, count, remote as show},
    ui::{Out, Text, Tone, qr},
};

pub async fn pair(
    cx: &mut Context<'_>,
    rights: Rights,
    minutes: u32,
    routes: RouteArgs,
) -> Result<Exit> {
    let view = cx.daemon.call(&RemoteGet {}).await?;
    let mut settings = view.settings.clone();
    routes.apply(&mut settings);
    if !has_route(&settings) {
        let mut text = Text::of(Tone::Plain, "A device can reach this machine by any of these:");
        cx.out.progress(text.append(show::choices("pair")));
        return Err(Error::refused("no route is on, so no code was made")
            .hint("Add `--lan`, `--relay URL` or `--ssh USER@HOST`, or several of them."));
    }
    let view = set(cx, view, settings).await?;
    cx.out.progress(&show::routes(&view));
    cx.out.tell(&show::problems(&view));
    // Caught before there is a code, so that Ctrl-C cannot leave one behind.
    let waits = !cx.out.json && cx.out.stdout_is_terminal;
    let stop = waits.then(flowsmith_host::terminated).transpose();
    let stop = stop.map_err(|error| failure("cannot watch for Ctrl-C", &error))?;
    let invitation = cx.daemon.call_once(&DeviceInvite { rights, minutes: Some(minutes) }).await?;
    let lasts = count(minutes as usize, "minute");
    let terms = format!("The code works once, within {lasts}. Its device {}.", show::may(rights));
    let Some(stop) = stop else {
        cx.out.progress(&Text::of(Tone::Plain, terms));
        return cx
            .out
            .result(&invitation, &Text::of(Tone::Plain, &invitation.code))
            .map(|()| Exit::DONE);
    };
    present(cx.out, &invitation, &terms);
    let (out, id) = (cx.out, invitation.id);
    let paired = tokio::select! {
        device = device_of(cx, &id, view.relay_problem) => Some(device?),
        () = sleep(Duration::from_mins(minutes.into())) => {
            return Err(Error::failed(format!("no device paired within {lasts}"))
                .hint("`flowsmith pair` makes a new code, and `--minutes` makes it last longer."));
        }
        () = stop => None,
    };
    let device = match paired {
        Some(device) => Some(device),
        None => timeout(LAST_TRY, withdraw(cx, id)).await.map_err(|_| {
            Error::failed("the code could not be ended").hint(format!("It ends within {lasts}."))
        })??,
    };
    let Some(device) = device else {
        out.tell(Text::default().end().put(Tone::Plain, "The code no longer works.").end());
        return Ok(Exit::INTERRUPTED);
    };
    let words =
        format!("Paired {} as {}. It {}.", device.name, device.id, show::may(device.rights));
    let undo = render::commands([(format!("devices revoke {}", device.id), "shut it out again")]);
    out.print(Text::of(Tone::Good, words).append(undo));
    Ok(Exit::DONE)
}

/// The picture comes last, so that a short window scrolls the words away first.
fn present(out: &Out, invitation: &Invitation, terms: &str) {
    let mut text = Text::default();
    text.end().put(Tone::Plain, "On a computer, run `flowsmith hosts add` and paste this:").end();
    text.put(Tone::Command, &invitation.code).end().end();
    match &invitation.link {
        Some(link) => {
            text.put(Tone::Plain, "On a phone, scan the picture, or open this:").end();
            text.put(Tone::Command, link).end()
        }
        None => text
            .put(Tone::Plain, "On a phone, scan the picture from inside the Flowsmith app. ")
            .put(Tone::Plain, "With `--app URL`, the camera alone opens it.")
            .end(),
    };
    out.print(text.put(Tone::Plain, terms).end());
    let size = Term::stdout().size_checked().map(|(rows, columns)| (rows.into(), columns.into()));
    let (height, width) = size.unwrap_or((usize::MAX, usize::MAX));
    let picture = qr::draw(&invitation.qr, width, console::colors_enabled());
    let advice = match &picture {
        None => "The window is too narrow for the picture: widen it, and run this again. ",
        Some(it) if it.lines().count() + 2 > height => "Zoom out to see the whole picture. ",
        Some(_) if !console::colors_enabled() => "Without colour, the picture needs a dark theme. ",
        Some(_) => "",
    };
    out.raw(&picture.unwrap_or_default());
    out.tell(
        Text::default()
            .put(Tone::Warn, advice)
            .put(Tone::Dim, "Waiting; Ctrl-C ends the code.")
            .end(),
    );
}

/// The relay is dialled only once a code waits, so this is the first to hear that it fails.
async fn device_of(
    cx: &Context<'_>,
    invitation: &str,
    mut known: Option<String>,
) -> Result<DeviceView> {
    let mut watch = Watch::new(&cx.daemon, RemoteWatch {});
    loop {
        let view = watch.next().await?;
        if let Some(device) = view.devices.into_iter().find(|it| it.invitation == invitation) {
            return Ok(device);
        }
        if let Some(problem) = view.relay_problem.filter(|it| Some(it) != known.as_ref()) {
            cx.out.tell(&render::warning(known.insert(problem)));
        }
    }
}

/// Gives the device that took the code at the last moment, if one did.
async fn withdraw(cx: &mut Context<'_>, invitation: String) -> Result<Option<DeviceView>> {
    let ended = cx.daemon.call(&DeviceUninvite { invitation: invitation.clone() }).await;
    let devices = cx.daemon.call(&RemoteGet {}).await?.devices;
    match devices.into_iter().find(|it| it.invitation == invitation) {
        Some(device) => Ok(Some(device)),
        None => ended.map(|()| None),
    }
}
