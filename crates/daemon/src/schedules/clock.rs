//! The scheduler's clock. A debug build takes the time from the file that `FLOWSMITH_CLOCK` names, for the tests.

use std::{
    ffi::OsStr,
    time::{Duration, SystemTime},
};

use flowsmith_host::Env;
use flowsmith_protocol::Timestamp;

fn staged(env: &Env) -> Option<Timestamp> {
    let path = env.get(OsStr::new("FLOWSMITH_CLOCK")).filter(|_| cfg!(debug_assertions))?;
    let time: jiff::Timestamp = std::fs::read_to_string(path).ok()?.trim().parse().ok()?;
    time.as_millisecond().try_into().ok()
}

pub(super) fn now(env: &Env) -> Timestamp {
    staged(env).unwrap_or_else(flowsmith_host::now)
}

/// Returns at `time`, or once the clock has been set to before `since`. It may return early.
pub(super) async fn until(env: &Env, since: Timestamp, time: Timestamp) {
    if staged(env).is_none() {
        return flowsmith_host::alarm(SystemTime::UNIX_EPOCH + Duration::from_millis(time)).await;
    }
    while (since..time).contains(&now(env)) {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}
