//! Calls the daemon: starts it on demand, and carries a command across its crashes and another host's outages.
//!
//! A daemon that stops cleanly removes its socket file before it closes its connections. So a connection that is lost
//! while the file is there means a crash.

mod host;
mod link;
mod replace;
mod start;
mod watch;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use flowsmith_home::Paths;
use flowsmith_protocol::{
    method::Method,
    rpc::{Error, Reason},
};

use self::host::Host;
pub use self::{
    host::mismatch,
    link::{Link, agent_token, too_large},
    watch::Watch,
};
use crate::Result;

/// How many crashes one connection outlasts.
const MAX_RECONNECTS: u32 = 5;
/// Links to another host drop for many reasons, so only so many in a row that each were this short end a command.
const MAX_SHORT_LINKS: (u32, Duration) = (20, Duration::from_secs(2));
/// How long a person who has pressed Ctrl-C is kept for a host that does not answer.
pub const LAST_TRY: Duration = Duration::from_secs(5);

pub struct Daemon {
    pub paths: Paths,
    /// `None` is this machine.
    host: Option<Arc<Host>>,
    link: Option<Link>,
    linked_at: Instant,
    /// Once true, a daemon that someone stopped is left stopped.
    has_met: bool,
    lost: u32,
}

impl Daemon {
    /// This machine's. It connects at the first call.
    pub fn new(paths: Paths) -> Self {
        Self::of(paths, None)
    }

    pub fn of(paths: Paths, host: Option<&str>) -> Self {
        let host = host.map(|name| Arc::new(Host::new(name)));
        Self { paths, host, link: None, linked_at: Instant::now(), has_met: false, lost: 0 }
    }

    /// A second connection to the same daemon.
    pub fn twin(&self) -> Self {
        Self { host: self.host.clone(), has_met: self.has_met, ..Self::new(self.paths.clone()) }
    }

    /// After a crash or a dropped link the same request is sent again, so its command id makes it happen once.
    pub async fn call<M: Method>(&mut self, params: &M) -> Result<M::Result> {
        loop {
            match self.link().await?.call(params).await? {
                Some(result) => return Ok(result),
                None => self.lose(),
            }
        }
    }

    /// For a request that must not be sent twice, or whose work ends with the daemon.
    pub async fn call_once<M: Method>(&mut self, params: &M) -> Result<M::Result> {
        self.link().await?.call(params).await?.ok_or_else(|| {
            self.lose();
            if let Some(host) = &self.host {
                let message = format!("the link to {} dropped before it answered", host.name);
                return Error::new(Reason::Unreachable, message)
                    .hint("It may have been done: look before you run the command again.");
            }
            let log = self.paths.daemon_log();
            Error::failed("the daemon ended before this was done")
                .hint(format!("Run the command again. {} may say why.", log.display()))
        })
    }

    async fn link(&mut self) -> Result<&mut Link> {
        let link = match self.link.take() {
            Some(link) => link,
            None => {
                let link = match &self.host {
                    Some(host) => self.connect_to(host).await?,
                    None => self.connect().await?,
                };
                self.linked_at = Instant::now();
                link
            }
        };
        self.has_met = true;
        Ok(self.link.insert(link))
    }

    async fn connect_to(&self, host: &Host) -> Result<Link> {
        if self.lost > MAX_SHORT_LINKS.0 {
            let message = format!("the link to {} dropped {} times in a row", host.name, self.lost);
            return Err(Error::new(Reason::Unreachable, message).hint(host.what_goes_on()));
        }
        host.reach(|| async {
            loop {
                match Link::open_to(&self.paths, &host.name).await? {
                    Some(link) => return Ok(link),
                    None => drop(self.start().await?),
                }
            }
        })
        .await
    }

    async fn connect(&self) -> Result<Link> {
        if self.lost > MAX_RECONNECTS {
            return Err(Error::failed(format!(
                "the daemon died {} times during this command",
                self.lost
            ))
            .hint(format!("See {}.", self.paths.daemon_log().display())));
        }
        let link = match replace::open(&self.paths).await? {
            Some(link) => link,
            None => self.start().await?,
        };
        replace::if_older(&self.paths, link).await
    }

    async fn start(&self) -> Result<Link> {
        if link::agent_token().is_some() {
            let hint = format!(
                "An agent's token ends with its turn or step. In your own shell, unset {}.",
                crate::context::TOKEN
            );
            return Err(Error::failed("the daemon that gave this token is not running").hint(hint));
        }
        if self.has_met && !self.paths.socket().exists() {
            return Err(Error::failed("the daemon was stopped")
                .hint("Nothing is lost: runs go on after `flowsmith daemon start`, and a chat with its next message."));
        }
        start::start(&self.paths).await
    }

    fn lose(&mut self) {
        self.link = None;
        if self.host.is_some() && self.linked_at.elapsed() > MAX_SHORT_LINKS.1 {
            self.lost = 0;
        }
        self.lost += 1;
    }
}
