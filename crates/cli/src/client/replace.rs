//! Replaces a daemon of an older release with this one's.
//!
//! The old daemon is told to stop over a connection to that very process, so no command can stop its successor. The
//! command that replaces it holds a lock meanwhile, for which others wait before they start a daemon or give up.

use std::{
    sync::Once,
    time::{Duration, Instant},
};

use flowsmith_daemon::release;
use flowsmith_home::Paths;
use flowsmith_host::Lock;
use flowsmith_protocol::{method::DaemonRetire, rpc::Error};
use semver::Version;

use super::{Link, agent_token, start::start};
use crate::{
    Result, failure, render,
    ui::{Text, Tone, interject},
};

const PATIENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(10);
/// A service that was waiting for the home takes it first, and may be as old.
const MAX_REPLACED: usize = 3;

fn is_older(theirs: &str, ours: &str) -> bool {
    let both = Version::parse(theirs).ok().zip(Version::parse(ours).ok());
    both.is_some_and(|(theirs, ours)| theirs.cmp_precedence(&ours).is_lt())
}

async fn lock(paths: &Paths) -> Result<Lock> {
    let (path, since) = (paths.upgrade_lock(), Instant::now());
    while since.elapsed() < PATIENCE {
        match Lock::try_acquire(&path).map_err(|it| failure("cannot replace the daemon", &it))? {
            Some(lock) => return Ok(lock),
            None => tokio::time::sleep(POLL).await,
        }
    }
    Err(Error::failed("another command is still replacing the daemon")
        .hint(format!("See {}.", paths.daemon_log().display())))
}

/// Connects to the daemon, or to the one that is taking its place.
pub async fn open(paths: &Paths) -> Result<Option<Link>> {
    match Link::open(paths).await? {
        None if agent_token().is_none() && paths.upgrade_lock().exists() => {
            let _lock = lock(paths).await?;
            Link::open(paths).await
        }
        link => Ok(link),
    }
}

/// Gives a link to a daemon of this release or a newer one, unless the old one cannot be spared yet.
pub async fn if_older(paths: &Paths, link: Link) -> Result<Link> {
    let (old, ours) = (link.release.clone(), release());
    if agent_token().is_some() || !is_older(&old, &ours) {
        return Ok(link);
    }
    drop(link);
    let _lock = lock(paths).await?;
    for replaced in 0..=MAX_REPLACED {
        let mut link = match Link::open(paths).await? {
            Some(link) => link,
            None => start(paths).await?,
        };
        if !is_older(&link.release, &ours) {
            if replaced > 0 {
                let words =
                    format!("Replaced the daemon of {old} with {}. Runs go on.", link.release);
                interject(&Text::of(Tone::Dim, words));
                if let Err(error) = crate::commands::service::stand_by(paths).await {
                    interject(&render::warning(&error.message));
                }
            }
            return Ok(link);
        }
        // It may exit before it replies.
        if let Some(busy) = link.call(&DaemonRetire {}).await?.filter(|it| !it.is_empty()) {
            static TOLD: Once = Once::new();
            let words = format!(
                "The daemon is {old}, and this command is {ours}. It is replaced once this has ended: {}.",
                busy.join(", ")
            );
            TOLD.call_once(|| interject(&render::warning(&words)));
            return Ok(link);
        }
        let closed = async { while let Ok(Some(_)) = link.change().await {} };
        if tokio::time::timeout(PATIENCE, closed).await.is_err() {
            break;
        }
    }
    Err(Error::failed(format!("the daemon of {old} does not make way for {ours}"))
        .hint("Run `flowsmith daemon stop`. If a service keeps starting it, run `flowsmith daemon install` again."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_ordered_by_their_numbers() {
        for (older, newer) in [("0.9.0", "0.10.0"), ("1.0.0-rc.1", "1.0.0")] {
            assert!(is_older(older, newer) && !is_older(newer, older));
        }
        assert!(!is_older("1.0.0+a", "1.0.0+b") && !is_older("unknown", "1.0.0"));
    }
}
