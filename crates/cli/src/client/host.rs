//! Reaches another host through this machine's daemon, and outlasts the times when no route works.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use flowsmith_protocol::{
    method::Welcome,
    rpc::{Error, Reason},
};
use tokio::time::sleep;

use crate::{
    Result, target,
    ui::{Text, Tone, interject},
};

const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// How long a command that has reached its host goes on trying to reach it again.
const PATIENCE: Duration = Duration::from_mins(15);
/// A move to another route takes less, and is not worth a word.
const QUIET: Duration = Duration::from_millis(500);
const RETRY: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(5));

/// Shared by the connections of one command, so that an outage is told once.
pub struct Host {
    pub name: String,
    was_reached: AtomicBool,
    is_told_down: AtomicBool,
}

impl Host {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), was_reached: false.into(), is_told_down: false.into() }
    }

    /// Only a host that has answered before is waited for.
    pub async fn reach<T, F>(&self, connect: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        if !self.was_reached.load(Relaxed) {
            return connect().await.inspect(|_| self.was_reached.store(true, Relaxed));
        }
        let (since, mut pause) = (Instant::now(), RETRY.0);
        loop {
            let mut attempt = std::pin::pin!(connect());
            let tried = tokio::select! {
                tried = &mut attempt => tried,
                () = sleep(QUIET) => {
                    self.tell(true);
                    attempt.await
                }
            };
            match tried {
                Err(error) if error.data.reason != Reason::Unreachable => return Err(error),
                Err(error) if since.elapsed() > PATIENCE => {
                    let minutes = PATIENCE.as_secs() / 60;
                    let message = format!("gave up after {minutes} minutes: {}", error.message);
                    return Err(Error::new(Reason::Unreachable, message).hint(self.what_goes_on()));
                }
                Err(_) => self.tell(true),
                Ok(link) => {
                    self.tell(false);
                    return Ok(link);
                }
            }
            sleep(pause).await;
            pause = RETRY.1.min(pause * 2);
        }
    }

    fn tell(&self, is_down: bool) {
        let name = &self.name;
        if self.is_told_down.swap(is_down, Relaxed) != is_down {
            interject(&match is_down {
                true => Text::of(Tone::Warn, format!("Lost the link to {name}. Reconnecting…")),
                false => Text::of(Tone::Dim, format!("Reconnected to {name}.")),
            });
        }
    }

    pub fn what_goes_on(&self) -> String {
        format!("Work there goes on. `flowsmith {} status` shows it.", target::flag(&self.name))
    }
}

/// Names both releases, if they differ.
pub fn mismatch(host: &str, release: &str) -> Option<String> {
    (release != RELEASE).then(|| {
        format!("{host} runs Flowsmith {release}, and this machine runs {RELEASE}. Update the older one.")
    })
}

/// Adds what the host's own words cannot know: that they are read on another machine.
pub fn explain(mut error: Error, host: &str, welcome: &Welcome) -> Error {
    let reason = error.data.reason;
    let is_misread = matches!(reason, Reason::UnknownMethod | Reason::Malformed)
        || error.message.starts_with("bad parameters for ");
    error.data.hint = match (mismatch(host, &welcome.version), error.data.hint) {
        (Some(mismatch), ..) if is_misread => Some(mismatch),
        (_, Some(ref hint)) if let Some(rest) = hint.strip_prefix("On the host, ") => {
            Some(format!("On {host}, {rest}"))
        }
        (.., Some(hint)) if target::names_a_local_command(&hint) => {
            Some(format!("On {host}: {hint}"))
        }
        (.., hint) => hint,
    };
    error
}

#[cfg(test)]
mod tests {
    use flowsmith_protocol::method::Role;

    use super::*;

    fn hint(version: &str, error: Error) -> Option<String> {
        let welcome = Welcome { role: Role::Person, version: version.into(), device: None };
        explain(error, "desk", &welcome).data.hint
    }

    #[test]
    fn another_release_is_named_only_where_it_may_be_the_cause() {
        let unknown = Error::new(Reason::UnknownMethod, "there is no method run/novel");
        let both = format!("desk runs Flowsmith 0.0.1, and this machine runs {RELEASE}.");
        assert!(hint("0.0.1", unknown.clone()).unwrap().starts_with(&both));
        assert_eq!(hint(RELEASE, unknown), None);
        assert_eq!(hint("0.0.1", Error::refused("the run has ended")), None);
    }

    #[test]
    fn a_remedy_that_only_works_there_says_so() {
        let error = Error::failed("no editor").hint("Run `flowsmith daemon stop`.");
        assert_eq!(hint(RELEASE, error).unwrap(), "On desk: Run `flowsmith daemon stop`.");
    }
}
