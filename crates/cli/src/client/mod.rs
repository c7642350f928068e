//! Calls the daemon: starts it on demand, and carries a command across its crashes.
//!
//! A daemon that stops cleanly removes its socket file before it closes its connections. So a connection that is lost
//! while the file is there means a crash.

mod link;
mod start;
mod watch;

use flowsmith_daemon::Paths;
use flowsmith_protocol::{method::Method, rpc::Error};

pub use self::{
    link::{Link, agent_token, too_large},
    watch::Watch,
};
use crate::Result;

/// How many crashes one connection outlasts.
const MAX_RECONNECTS: u32 = 5;

pub struct Daemon {
    pub paths: Paths,
    link: Option<Link>,
    /// Once true, a daemon that someone stopped is left stopped.
    has_met: bool,
    lost: u32,
}

impl Daemon {
    /// Connects at the first call.
    pub fn new(paths: Paths) -> Self {
        Self { paths, link: None, has_met: false, lost: 0 }
    }

    /// After a crash the same request is sent again, so its command id makes it happen once.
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
            let log = self.paths.daemon_log();
            Error::failed("the daemon ended before this was done")
                .hint(format!("Run the command again. {} may say why.", log.display()))
        })
    }

    async fn link(&mut self) -> Result<&mut Link> {
        let link = match self.link.take() {
            Some(link) => link,
            None => self.connect().await?,
        };
        self.has_met = true;
        Ok(self.link.insert(link))
    }

    async fn connect(&self) -> Result<Link> {
        if self.lost > MAX_RECONNECTS {
            return Err(Error::failed(format!(
                "the daemon died {} times during this command",
                self.lost
            ))
            .hint(format!("See {}.", self.paths.daemon_log().display())));
        }
        if let Some(link) = Link::open(&self.paths).await? {
            return Ok(link);
        }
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
        self.lost += 1;
    }
}
