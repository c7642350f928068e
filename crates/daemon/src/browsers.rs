//! Signs browsers in: a code that works once is swapped for a person's token, of which only a digest is kept.
//!
//! A page gives its token to whoever listens on its port. So the tokens belong to one port, and end when another
//! program is found on it.

use std::{collections::VecDeque, net::Ipv4Addr, path::PathBuf};

use flowsmith_engine::digest;
use flowsmith_failure::{Explained, Result};
use flowsmith_home::Paths;
use flowsmith_host::now;
use flowsmith_protocol::{
    Timestamp,
    method::{BrowserInvite, BrowserSignIn, BrowserSignOut},
    rpc::{Error, Reason},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;

use crate::{auth::new_token, daemon::Daemon};

const MINUTE: Timestamp = 60_000;
const DAY: Timestamp = 24 * 60 * MINUTE;
const CODE_LIFE: Timestamp = 5 * MINUTE;
/// Counted from a token's last use.
const TOKEN_LIFE: Timestamp = 30 * DAY;
/// How old the stored time of a last use may be, so that few requests write.
const USE_PRECISION: Timestamp = 60 * MINUTE;
/// Of codes, and of tokens. One more ends the oldest code, or the token that has been unused for longest.
const MAX_KEPT: usize = 64;
const VERSION: u32 = 1;

pub(crate) struct Browsers {
    file: PathBuf,
    stored: Mutex<Stored>,
    codes: Mutex<VecDeque<Secret>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stored {
    version: u32,
    port: u16,
    tokens: Vec<Secret>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Secret {
    digest: String,
    /// When a code was made, or a token last used.
    at: Timestamp,
}

impl Browsers {
    /// Takes the port of the last start if it is free, and any other if not.
    pub(crate) async fn listen(paths: &Paths) -> Result<(Self, TcpListener)> {
        let file = paths.home.join("browsers.json");
        // A file that cannot be understood costs only a new sign-in.
        let stored = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        if let Some(stored) = stored.filter(|it: &Stored| it.version == VERSION && it.port != 0)
            && let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, stored.port)).await
        {
            return Ok((Self::new(file, stored), listener));
        }
        if file.exists() {
            std::fs::remove_file(&file).cannot("remove", &file)?;
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.explained()?;
        let port = listener.local_addr().explained()?.port();
        let browsers = Self::new(file, Stored { version: VERSION, port, tokens: Vec::new() });
        // A full disk must not stop the start. The first sign-in stores the port too.
        let _ = browsers.save(&browsers.stored.lock());
        Ok((browsers, listener))
    }

    fn new(file: PathBuf, stored: Stored) -> Self {
        Self { file, stored: Mutex::new(stored), codes: Mutex::default() }
    }

    fn save(&self, stored: &Stored) -> Result<()> {
        flowsmith_host::write_private(&self.file, serde_json::to_vec(stored).explained()?)
            .explained()
    }

    fn invite(&self, now: Timestamp) -> String {
        let code = new_token();
        let mut codes = self.codes.lock();
        if codes.len() == MAX_KEPT {
            codes.pop_front();
        }
        codes.push_back(Secret { digest: digest([&code]), at: now });
        code
    }

    fn sign_in(&self, code: &str, now: Timestamp) -> Result<String> {
        let mut codes = self.codes.lock();
        let code = digest([code]);
        let index = codes.iter().position(|it| it.digest == code && now < it.at + CODE_LIFE);
        let index = index.ok_or_else(|| {
            Error::new(Reason::Unauthenticated, "the code is unknown, used or too old")
                .hint("Run `flowsmith open` for a new one.")
        })?;
        let token = new_token();
        let mut stored = self.stored.lock();
        let mut next = stored.clone();
        next.tokens.insert(0, Secret { digest: digest([&token]), at: now });
        next.tokens.sort_by_key(|token| std::cmp::Reverse(token.at));
        next.tokens.truncate(MAX_KEPT);
        self.save(&next)?;
        *stored = next;
        codes.remove(index);
        Ok(token)
    }

    fn sign_out(&self) -> Result<()> {
        self.codes.lock().clear();
        let mut stored = self.stored.lock();
        stored.tokens.clear();
        // Removing needs no room on the disk.
        self.save(&stored)
            .or_else(|_| std::fs::remove_file(&self.file).cannot("remove", &self.file))
    }

    /// Whether a browser was given this token and it still holds. Asking counts as a use.
    pub(crate) fn admits(&self, token: &str, now: Timestamp) -> bool {
        let token = digest([token]);
        let mut stored = self.stored.lock();
        stored.tokens.retain(|it| now < it.at.saturating_add(TOKEN_LIFE));
        let Some(found) = stored.tokens.iter_mut().find(|it| it.digest == token) else {
            return false;
        };
        if now > found.at.saturating_add(USE_PRECISION) {
            found.at = now;
            // If this fails, the token only ends sooner.
            let _ = self.save(&stored);
        }
        true
    }
}

impl Daemon {
    pub(crate) async fn invite_browser(&self, _: BrowserInvite) -> Result<String> {
        if flowsmith_web::IS_HEADLESS {
            let hint = "Install it again without `--features headless`, which needs Node.js, and run \
                `flowsmith daemon stop`. `flowsmith --help` lists what works without it.";
            return Err(Error::refused("this build of Flowsmith has no cockpit").hint(hint));
        }
        Ok(format!("{}/#code={}", self.url, self.browsers.invite(now())))
    }

    pub(crate) async fn sign_in_browser(&self, params: BrowserSignIn) -> Result<String> {
        self.browsers.sign_in(&params.code, now())
    }

    pub(crate) async fn sign_out_browsers(&self, _: BrowserSignOut) -> Result<()> {
        self.browsers.sign_out()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn browsers(folder: &tempfile::TempDir) -> Browsers {
        let stored = Stored { version: VERSION, port: 1, tokens: Vec::new() };
        Browsers::new(folder.path().join("browsers.json"), stored)
    }

    #[test]
    fn a_code_expires_and_a_token_lasts_while_it_is_used() {
        let folder = tempfile::tempdir().unwrap();
        let browsers = browsers(&folder);
        assert!(browsers.sign_in(&browsers.invite(0), CODE_LIFE).is_err());
        let token = browsers.sign_in(&browsers.invite(0), CODE_LIFE - 1).unwrap();
        assert!(browsers.admits(&token, 29 * DAY));
        assert!(browsers.admits(&token, 58 * DAY));
        assert!(!browsers.admits(&token, 88 * DAY));
    }

    #[test]
    fn one_token_too_many_ends_the_one_unused_for_longest() {
        let folder = tempfile::tempdir().unwrap();
        let browsers = browsers(&folder);
        let sign_in = |at| browsers.sign_in(&browsers.invite(at), at).unwrap();
        let tokens: Vec<_> = (0..MAX_KEPT as Timestamp).map(sign_in).collect();
        assert!(browsers.admits(&tokens[0], DAY));
        sign_in(DAY);
        let ended: Vec<_> = tokens.iter().filter(|token| !browsers.admits(token, 0)).collect();
        assert_eq!(ended, [&tokens[1]]);
    }
}
