//! Tells a client of each change to the appearance.

use flowsmith_protocol::rpc::Change;
use serde_json::Value;

use super::connection::Client;
use crate::daemon::Daemon;

pub(super) async fn watch(daemon: &Daemon, client: &Client, id: Value) {
    let mut changes = daemon.looks.changes();
    client.reply(id, Ok(daemon.looks.view())).await;
    while changes.changed().await.is_ok() && client.principal(daemon).is_ok() {
        client.notify(Change::Appearance(daemon.looks.view().into())).await;
    }
}
