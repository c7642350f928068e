//! Waits for a time of day. The runtime's own timers stand still while the machine sleeps, and ignore the clock being set.

use std::time::{Duration, SystemTime};

/// How long a system without an alarm goes between two looks at the clock.
const GLANCE: Duration = Duration::from_secs(30);

/// Returns at `time`, or on waking after it. It may return early, as it does when the clock is set.
pub async fn alarm(time: SystemTime) {
    #[cfg(target_os = "linux")]
    if ring(time).await.is_ok() {
        return;
    }
    tokio::time::sleep(time.duration_since(SystemTime::now()).unwrap_or_default().min(GLANCE)).await
}

#[cfg(target_os = "linux")]
async fn ring(time: SystemTime) -> std::io::Result<()> {
    use rustix::time::{
        Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
        timerfd_settime,
    };

    // A time of zero would switch the timer off.
    let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let since = since.max(Duration::from_nanos(1));
    let once = Itimerspec {
        it_interval: Timespec { tv_sec: 0, tv_nsec: 0 },
        it_value: Timespec::try_from(since).map_err(std::io::Error::other)?,
    };
    let timer =
        timerfd_create(TimerfdClockId::Realtime, TimerfdFlags::NONBLOCK | TimerfdFlags::CLOEXEC)?;
    timerfd_settime(&timer, TimerfdTimerFlags::ABSTIME | TimerfdTimerFlags::CANCEL_ON_SET, &once)?;
    // It becomes readable as a pipe does.
    tokio::net::unix::pipe::Receiver::from_owned_fd_unchecked(timer)?.readable().await
}
