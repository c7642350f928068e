//! What a step may touch.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use crate::words;

words! {
    Capability {
        Shell = "shell",
        /// Its scopes are hosts and addresses.
        Net = "net",
        /// Its scopes are paths.
        FsRead = "fs:read",
        FsWrite = "fs:write",
        /// Writes the repository's own files.
        Git = "git",
        /// Its scopes are namespaces.
        Memory = "memory",
        /// Its scopes are the names of credentials.
        Credentials = "credentials",
        Browser = "browser",
        BrowserEvaluate = "browser:evaluate",
        /// Its scopes are agents.
        Agent = "agent",
        /// The command starts whatever the guard would say.
        Unguarded = "unguarded",
    }
}

/// A step's capabilities. Each has the scopes that the file, the groups and the step gave it, outermost first.
/// Something is allowed when every scope has an entry that covers it, so a capability without scopes is whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Permit(pub BTreeMap<Capability, Vec<Vec<String>>>);

impl Permit {
    pub fn has(&self, capability: Capability) -> bool {
        self.0.contains_key(&capability)
    }

    /// The innermost scope. `None` for a capability that is whole or absent.
    pub fn scope(&self, capability: Capability) -> Option<&[String]> {
        self.0.get(&capability)?.last().map(Vec::as_slice)
    }

    /// Whether it goes beyond the sandbox that any command gets, or spends tokens.
    pub fn is_wide(&self) -> bool {
        use Capability::{FsRead, FsWrite, Memory, Shell};
        self.0.keys().any(|it| ![Shell, FsRead, FsWrite, Memory].contains(it))
    }

    pub fn allows(&self, capability: Capability, covers: impl Fn(&str) -> bool) -> bool {
        let scopes = self.0.get(&capability);
        scopes.is_some_and(|all| all.iter().all(|scope| scope.iter().any(|entry| covers(entry))))
    }

    pub fn allows_address(&self, address: &Url) -> bool {
        self.allows(Capability::Net, |entry| {
            NetScope::parse(entry).is_ok_and(|it| it.covers(address))
        })
    }

    /// For a connection whose paths cannot be seen. An entry with a path opens its whole host.
    pub fn allows_host(&self, host: &str, port: u16) -> bool {
        self.allows(Capability::Net, |entry| {
            NetScope::parse(entry).is_ok_and(|it| it.covers_host(host, port))
        })
    }
}

impl fmt::Display for Permit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = |&capability: &Capability| match self.scope(capability) {
            Some(scope) => format!("{capability} ({})", scope.join(", ")),
            None => capability.to_string(),
        };
        f.write_str(&self.0.keys().map(words).collect::<Vec<_>>().join(", "))
    }
}

/// An entry of a `net` scope: `example.com`, `*.example.com`, `example.com:8080` or `https://example.com/v1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetScope {
    host: String,
    /// It stands for the names below `host`.
    is_wild: bool,
    port: Option<u16>,
    path: String,
}

impl NetScope {
    pub fn parse(entry: &str) -> Result<Self, String> {
        let (scheme, rest) = entry.trim().split_once("://").unwrap_or(("any", entry.trim()));
        let below = rest.strip_prefix("*.");
        let read = |scheme| Url::parse(&format!("{scheme}://{}", below.unwrap_or(rest))).ok();
        // Only a web address has its host and path put in their one form.
        let parsed = read("http").zip(read(scheme)).and_then(|(web, given)| {
            let host = web.host_str().filter(|host| !host.contains('*'))?;
            Some(Self {
                host: host.trim_end_matches('.').into(),
                is_wild: below.is_some(),
                port: given.port_or_known_default(),
                path: web.path().trim_end_matches('/').into(),
            })
        });
        parsed.ok_or_else(|| {
            format!("\"{entry}\" is no host or address, such as example.com, *.example.com or example.com:8080")
        })
    }

    pub fn covers(&self, address: &Url) -> bool {
        let place = address.host_str().zip(address.port_or_known_default());
        place.is_some_and(|(host, port)| self.covers_host(host, port))
            && self.covers_path(address.path())
    }

    /// Whether it allows all that `inner` does.
    pub fn includes(&self, inner: &Self) -> bool {
        let is_named = if inner.is_wild && inner.host == self.host {
            self.is_wild
        } else {
            self.covers_name(&inner.host)
        };
        is_named
            && (self.port.is_none() || self.port == inner.port)
            && self.covers_path(&inner.path)
    }

    fn covers_host(&self, host: &str, port: u16) -> bool {
        self.covers_name(host.to_lowercase().trim_end_matches('.'))
            && self.port.is_none_or(|own| own == port)
    }

    fn covers_name(&self, host: &str) -> bool {
        let before = host.strip_suffix(&self.host);
        before.is_some_and(
            |before| if self.is_wild { before.ends_with('.') } else { before.is_empty() },
        )
    }

    fn covers_path(&self, path: &str) -> bool {
        path.strip_prefix(&self.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// A line of a run's preview.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct StepPermit {
    pub step: String,
    pub permit: Permit,
}
