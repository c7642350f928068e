//! What a user can change about how one agent starts.

use std::{collections::BTreeMap, ffi::OsString};

use crate::Spec;

const PROXY: [&str; 6] =
    ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"];

/// What is absent stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// Another program, then arguments that come before the dialect's own. Empty keeps the usual one.
    pub command: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    /// A URL for every proxy variable. An empty one removes them.
    pub proxy: Option<String>,
    /// For `TZ`. An empty one removes it.
    pub time_zone: Option<String>,
}

impl Spec {
    /// The same agent, started as `settings` say.
    #[must_use]
    pub fn with(mut self, settings: Settings) -> Self {
        let mut command = settings.command.into_iter();
        if let Some(program) = command.next() {
            (self.program, self.args) = (program, command.collect());
        }
        for (names, value) in [(&PROXY[..], settings.proxy), (&["TZ"], settings.time_zone)] {
            let names = names.iter().map(OsString::from);
            match value.as_deref().map(str::trim) {
                None => {}
                Some("") => self.removed.extend(names),
                Some(value) => self.env.extend(names.map(|name| (name, value.into()))),
            }
        }
        self.env.extend(settings.env);
        self
    }

    /// The environment that the agent gets in place of `inherited`.
    pub fn environment(
        &self,
        inherited: &BTreeMap<OsString, OsString>,
    ) -> BTreeMap<OsString, OsString> {
        let mut env = inherited.clone();
        env.retain(|name, _| !self.removed.contains(name));
        env.extend(self.env.iter().cloned());
        env
    }
}

/// The variables that keep a proxy in `env` from getting our MCP server's calls, and with them its token.
pub(crate) fn around_proxy(env: &BTreeMap<OsString, OsString>) -> Vec<(String, String)> {
    let value = |name: &str| env.get(&OsString::from(name)).filter(|value| !value.is_empty());
    let own = value("no_proxy").or(value("NO_PROXY")).map(|own| own.to_string_lossy());
    if PROXY.iter().all(|name| value(name).is_none()) || own.as_deref() == Some("*") {
        return Vec::new();
    }
    let hosts: Vec<&str> = own.as_deref().into_iter().chain(["127.0.0.1", "localhost"]).collect();
    ["NO_PROXY", "no_proxy"].map(|name| (name.into(), hosts.join(","))).into()
}
