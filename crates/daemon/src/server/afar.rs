//! Conversations that no socket of this machine carries: a device's, the daemon's own, and a client's with another host.

use std::{sync::Arc, time::Duration};

use flowsmith_link::{Channel, Sender};
use flowsmith_protocol::{DeviceId, method::DeviceRevoke, rpc::Change};
use futures_util::{SinkExt, Stream, StreamExt, sink, stream};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;

use super::connection::{self, Client, Door};
use crate::daemon::Daemon;

/// For the reply to a device that revokes itself to leave.
const PARTING_TIME: Duration = Duration::from_millis(500);

pub(super) async fn accept(
    daemon: &Arc<Daemon>,
    mut channels: mpsc::UnboundedReceiver<(DeviceId, Channel)>,
) {
    while let Some((device, Channel { sender, receiver })) = channels.recv().await {
        let input = stream::unfold(receiver, |mut receiver| async move {
            Some((Ok(receiver.receive().await?), receiver))
        });
        let output = sink::unfold(sender, |mut sender: Sender, text: String| async move {
            sender.send(&text).await.then_some(sender).ok_or(())
        });
        tokio::spawn(connection::serve(daemon.clone(), Door::Device(device), input, output));
    }
}

impl Daemon {
    /// A JSON-RPC connection as the person, which needs no `hello`.
    pub(crate) fn converse(self: &Arc<Self>) -> (mpsc::Sender<String>, mpsc::Receiver<String>) {
        let ((requests, mut input), (output, replies)) = (mpsc::channel(16), mpsc::channel(4));
        let input = stream::poll_fn(move |context| input.poll_recv(context)).map(Ok);
        let output = PollSender::new(output).sink_map_err(drop);
        tokio::spawn(connection::serve(self.clone(), Door::Inside, input, output));
        (requests, replies)
    }
}

/// Passes messages both ways until either side ends, or the client's token does.
pub(super) async fn pass_on(
    daemon: &Daemon,
    client: &Client,
    mut input: impl Stream<Item = Result<String, String>> + Unpin,
    Channel { mut sender, mut receiver }: Channel,
) {
    let may_go_on = || client.principal(daemon).is_ok();
    let up = async {
        while let Some(Ok(text)) = input.next().await
            && may_go_on()
            && sender.send(&text).await
        {}
    };
    let down = async {
        while let Some(text) = receiver.receive().await
            && may_go_on()
        {
            client.send_text(text).await;
        }
    };
    tokio::select! {
        () = up => {}
        () = down => {}
    }
}

pub(super) async fn watch(daemon: &Daemon, client: &Client, id: Value) {
    let mut changes = daemon.remote.changes();
    let view = daemon.remote.checked_view();
    client.reply(id, view.clone()).await;
    let Ok(mut last) = view else { return };
    while changes.changed().await.is_ok() && client.principal(daemon).is_ok() {
        let view = daemon.remote.view();
        if view != last {
            last = view;
            client.notify(Change::Remote(last.clone().into())).await;
        }
    }
}

pub(super) async fn revoke(daemon: &Daemon, client: &Client, id: Value, params: DeviceRevoke) {
    let station = &daemon.remote.station;
    let device = match station.device(&params.device) {
        Ok(device) => device,
        Err(error) => return client.reply::<()>(id, Err(error)).await,
    };
    let (is_own, saved) = (client.device() == Some(device.id), station.revoke(device.id));
    let reply = client.reply(id, saved.map(|()| device));
    if !is_own {
        station.disconnect_revoked();
        return reply.await;
    }
    tokio::join!(reply, async {
        tokio::time::sleep(PARTING_TIME).await;
        station.disconnect_revoked();
    });
}
