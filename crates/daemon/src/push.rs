//! Feeds Web Push with the overview and the paired devices, for as long as a device has a subscription.

use std::{ffi::OsStr, sync::Arc, time::Duration};

use flowsmith_failure::Result;
use flowsmith_home::Paths;
use flowsmith_host::Env;
use flowsmith_protocol::{DeviceId, method::PushSet, rpc::Error};
use flowsmith_push::{Origin, Pusher};

use crate::daemon::Daemon;

/// In a debug build, the origin of a further push service.
const MOCK_VARIABLE: &str = "FLOWSMITH_PUSH_SERVICE";
/// Before the next try to read an overview that could not be read.
const PAUSE: Duration = Duration::from_secs(5);

pub(crate) fn open(paths: &Paths, env: &Env) -> Arc<Pusher> {
    let mock = env.get(OsStr::new(MOCK_VARIABLE)).filter(|_| cfg!(debug_assertions));
    Pusher::open(paths.push(), mock.map(|origin| origin.to_string_lossy().into()))
}

fn paired(device: Option<DeviceId>) -> Result<DeviceId> {
    device.ok_or_else(|| {
        Error::refused("pushes go only to a paired device").hint("Run `flowsmith pair`.")
    })
}

impl Daemon {
    pub(crate) fn set_push(&self, device: Option<DeviceId>, params: PushSet) -> Result<()> {
        let device = paired(device)?;
        let Some(subscription) = params.subscription else {
            return self.push.retain(|id| id != device);
        };
        let open = self.open_gates()?.iter().map(|gate| gate.id).collect();
        self.push.subscribe(device, subscription, open)
    }

    pub(crate) async fn test_push(&self, device: Option<DeviceId>) -> Result<()> {
        self.push.test(paired(device)?, &self.heed_devices()).await
    }

    /// Ends only with an error, or when it is dropped.
    pub(crate) async fn hold_push(&self, device: Option<DeviceId>) -> Result<()> {
        let _hold = self.push.hold(paired(device)?);
        std::future::pending().await
    }

    pub(crate) async fn keep_pushing(self: Arc<Self>) {
        let mut is_wanted = self.push.is_wanted();
        while is_wanted.wait_for(|it| *it).await.is_ok() {
            tokio::select! {
                () = async { drop(is_wanted.wait_for(|it| !*it).await) } => {}
                () = self.push_news() => {}
                () = self.follow_devices() => {}
            }
        }
    }

    async fn push_news(self: &Arc<Self>) {
        if let Ok(mut overviews) = self.watch_overview() {
            let mut before = overviews.last().clone();
            self.push.look(self.heed_devices(), &before, &before);
            while let Some(now) = overviews.next().await {
                self.push.look(self.heed_devices(), &before, &now);
                before = now;
            }
        }
        tokio::time::sleep(PAUSE).await;
    }

    async fn follow_devices(&self) {
        let mut changes = self.remote.changes();
        while changes.changed().await.is_ok() {
            self.heed_devices();
        }
    }

    /// Drops the subscriptions of revoked devices, and says what the others know this machine as.
    fn heed_devices(&self) -> Origin {
        let view = self.remote.view();
        // Unsaved, they are dropped again at the next start, before anything is sent.
        let _ = self.push.retain(|id| view.devices.iter().any(|device| device.id == id));
        Origin { key: self.remote.key(), name: view.settings.name }
    }
}
