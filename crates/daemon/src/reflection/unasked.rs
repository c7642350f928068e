//! Distils the queue when work ends, for a person whose settings ask for that.

use std::sync::Arc;

use flowsmith_failure::{Explained, Result};
use flowsmith_host::now;
use flowsmith_memory::{Memory, Waiting};
use flowsmith_protocol::Timestamp;
use serde::{Deserialize, Serialize};

use super::{meditate::Subject, site::Site};
use crate::daemon::Daemon;

const ENOUGH: usize = 3;
const REST_MS: u64 = 60 * 60_000;
const LAST_TRY: &str = "meditation/last-try";
/// Why the last unasked one failed, until any succeeds.
pub(super) const FAILURE: &str = "meditation/failure";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Try {
    at: Timestamp,
    /// The newest moment that was in the queue.
    newest: u64,
}

impl Try {
    fn is_followed_by(&self, next: &Self, waiting: usize) -> bool {
        // A clock that was set back must not stop it for good.
        waiting >= ENOUGH && next.newest != self.newest && next.at.abs_diff(self.at) >= REST_MS
    }
}

pub(crate) fn warning(memory: &mut Memory) -> flowsmith_memory::Result<Option<String>> {
    memory.fact(FAILURE)
}

impl Daemon {
    /// Returns before any agent has answered.
    pub(super) async fn meditate_if_due(self: &Arc<Self>, sites: Vec<Site>) -> Result<()> {
        if !self.config()?.memory.meditate {
            return Ok(());
        }
        for site in sites {
            // A run's worktree may be removed at any time.
            let site = Site::new(site.repo, site.env);
            let Some(opened) = self.memory_at(&site.standpoint()).await? else { continue };
            let Ok(seat) = self.seat(opened.path.clone()) else { continue };
            let (waiting, last): (Vec<Waiting>, _) =
                opened.with(|memory| Ok((memory.waiting()?, memory.fact(LAST_TRY)?))).await?;
            let last: Try = last.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
            let next = Try { at: now(), newest: waiting.last().map_or(0, |it| it.id) };
            if !last.is_followed_by(&next, waiting.len()) {
                continue;
            }
            // Written first, so that not even a crash brings a second try.
            let next = serde_json::to_string(&next).explained()?;
            opened.with(move |memory| memory.set_fact(LAST_TRY, Some(&next))).await?;
            let daemon = self.clone();
            tokio::spawn(async move {
                let _working =
                    daemon.workers.begin(flowsmith_protocol::method::WorkerId::Meditation);
                let subject = Subject::queue(site, waiting);
                let done = daemon.distil_unasked(subject).await;
                drop(seat);
                let Err(error) = done else { return };
                let hint = error.data.hint.as_deref().unwrap_or_default();
                let warning = format!("the queue could not be distilled: {error}. {hint}");
                // There is nowhere else to tell of it.
                let _ =
                    opened.with(move |memory| memory.set_fact(FAILURE, Some(warning.trim()))).await;
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_try_needs_enough_moments_a_new_one_and_an_hour() {
        let last = Try { at: REST_MS, newest: 3 };
        let is_due = |at, newest, waiting| last.is_followed_by(&Try { at, newest }, waiting);
        assert!(is_due(2 * REST_MS, 4, ENOUGH));
        assert!(!is_due(2 * REST_MS - 1, 4, ENOUGH));
        assert!(!is_due(9 * REST_MS, 3, ENOUGH));
        assert!(!is_due(9 * REST_MS, 4, ENOUGH - 1));
    }
}
