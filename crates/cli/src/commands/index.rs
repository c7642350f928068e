//! `index`: brings a folder's index up to date and follows the work, which goes on without us.

use std::{convert::Infallible, future::pending, time::Duration};

use flowsmith_protocol::{
    IndexView, ModelState,
    method::{IndexRefresh, IndexStatus},
    rpc::Error,
};
use tokio::time::sleep;

use crate::{
    Exit, Result,
    args::IndexArgs,
    client::Daemon,
    context::{Context, standpoint},
    render,
    ui::{Live, Text, Tone},
};

const POLL: Duration = Duration::from_millis(100);

/// How the daemon's warning says that no more vectors will come.
const STOPPED: &str = "vectors have stopped";

pub async fn index(cx: &mut Context<'_>, args: IndexArgs) -> Result<Exit> {
    let status = IndexStatus { at: standpoint()? };
    // This also starts the daemon, so that two connections do not race to.
    let known = cx.daemon.call(&status).await?;
    let view = if args.status {
        known
    } else {
        tokio::select! {
            view = work(cx, &status, &args) => Some(view?),
            Ok(()) = tokio::signal::ctrl_c() => {
                let mut text = Text::of(Tone::Plain, "Indexing goes on.");
                text.append(render::commands([("index --status".into(), "see how far it is")]));
                cx.out.progress(Text::default().end().append(text));
                return Ok(Exit::INTERRUPTED);
            }
        }
    };
    cx.out.result(&view, &render::index::report(view.as_ref()))?;
    if let Some(view) = &view {
        cx.out.tell(&render::index::warnings(view));
    }
    Ok(Exit::DONE)
}

async fn work(cx: &mut Context<'_>, status: &IndexStatus, args: &IndexArgs) -> Result<IndexView> {
    let mut live = cx.out.can_draw.then(Live::default);
    let second = cx.daemon.twin();
    let refresh = IndexRefresh { at: status.at.clone(), rebuild: args.rebuild };
    let mut view = tokio::select! {
        view = cx.daemon.call_once(&refresh) => view?,
        never = draw_reading(second, status, live.as_mut()) => match never {},
    };
    while args.wait && vectors_are_coming(&view)? {
        if let Some(live) = &mut live {
            live.show(&render::index::vectors_bar(&view.vectors));
        }
        sleep(POLL).await;
        view = cx.daemon.call_once(status).await?.ok_or_else(|| {
            Error::failed("the index was closed before its vectors were done")
                .hint("`flowsmith index --wait` goes on from where it was.")
        })?;
    }
    Ok(view)
}

/// Never ends. A failure here is left for the refresh to report.
async fn draw_reading(
    mut daemon: Daemon,
    status: &IndexStatus,
    live: Option<&mut Live>,
) -> Infallible {
    if let Some(live) = live {
        let mut most = 0;
        while let Ok(view) = daemon.call_once(status).await {
            let left = view.map_or(0, |view| view.pending);
            most = most.max(left);
            live.show(&render::index::reading_bar(most - left, most));
            sleep(POLL).await;
        }
    }
    pending().await
}

fn vectors_are_coming(view: &IndexView) -> Result<bool> {
    let vectors = &view.vectors;
    let has_model = match vectors.model.state {
        ModelState::Ready | ModelState::Downloading | ModelState::Absent => true,
        ModelState::Off | ModelState::Failed => false,
    };
    if !has_model || vectors.done >= vectors.total {
        return Ok(false);
    }
    match view.warnings.iter().find(|warning| warning.to_lowercase().contains(STOPPED)) {
        Some(warning) => Err(Error::failed(warning)
            .hint("Search works by keywords meanwhile. `flowsmith index --wait` tries again.")),
        None => Ok(true),
    }
}
