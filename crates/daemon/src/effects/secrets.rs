//! Gives a step the secrets that it names, and knows those of the whole run, to keep them from the others.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    sync::{Arc, OnceLock},
};

use flowsmith_credentials::{Redactor, looks_secret, missing, variable};
use flowsmith_engine::{Deferred, Kind, run::Outcome};
use flowsmith_failure::Result;
use flowsmith_host::Env;
use flowsmith_protocol::{Capability, Permit, rpc::Error};
use parking_lot::Mutex;

use super::Job;

/// In memory only.
#[derive(Default)]
pub(crate) struct RunSecrets {
    names: OnceLock<Names>,
    /// Every value so far: a file may hold one that has been replaced since.
    seen: Mutex<(BTreeSet<String>, Redactor)>,
}

struct Names {
    credentials: Vec<String>,
    variables: BTreeSet<String>,
}

/// What one step may put in place of its markers.
pub(super) struct Given {
    credentials: BTreeMap<String, String>,
    env: Env,
}

impl Given {
    pub(super) fn value(&self, wanted: Deferred<'_>) -> Result<String> {
        match wanted {
            Deferred::Credential(name) => self.credentials.get(name).cloned().ok_or_else(|| {
                flowsmith_actions::undeclared(&Permit::default(), Capability::Credentials, Some(name))
            }),
            Deferred::Env(name) => variable(&self.env, name).map(Into::into).ok_or_else(|| {
                Error::failed(format!("the variable {name} is not set, or is empty")).hint(format!(
                    "Set it where you start or resume the run; a restart of the daemon forgets it. If a step names it as a credential, write `credentials.{name}`."
                ))
            }),
        }
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = (OsString, OsString)> {
        self.credentials.iter().map(|(name, value)| (name.into(), value.into()))
    }
}

/// What follows `env.` or `env['` in a step's templates. A name too many costs nothing.
fn variables_named(kind: &Kind) -> Vec<String> {
    let text = match kind {
        Kind::Run { command, .. } => command.clone(),
        Kind::Action { with, .. } => serde_json::json!(with).to_string(),
        _ => return Vec::new(),
    };
    let name = |(at, root): (usize, &str)| {
        let rest = text[at + root.len()..].strip_prefix(['.', '['])?;
        let rest = rest.trim_start_matches(['\'', '"', '\\']);
        rest.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).next().map(String::from)
    };
    text.match_indices("env").filter_map(name).collect()
}

impl Job {
    fn secret_names(&self) -> &Names {
        let plan = &self.spec.plan;
        self.secrets.names.get_or_init(|| Names {
            credentials: Vec::from_iter(plan.credentials()),
            variables: plan.steps.iter().flat_map(|step| variables_named(&step.kind)).collect(),
        })
    }

    async fn whole_env(&self) -> Env {
        self.daemon.env_or_own(self.inherited.clone()).await
    }

    /// The run's environment, less what any of its steps names as a credential.
    pub(crate) async fn env(&self) -> Env {
        let mut env = self.whole_env().await;
        for name in self.secret_names().credentials.iter().map(OsString::from) {
            if env.contains_key(&name) {
                Arc::make_mut(&mut env).remove(&name);
            }
        }
        env
    }

    pub(super) async fn given(&self, permit: &Permit) -> Result<Given> {
        let names = permit.scope(Capability::Credentials).unwrap_or_default();
        let credentials = self.daemon.vault().values(names, &self.whole_env().await).await?;
        let lacking: Vec<_> =
            names.iter().filter(|it| !credentials.contains_key(*it)).cloned().collect();
        if !lacking.is_empty() {
            return Err(missing(&lacking));
        }
        self.note_secrets(credentials.values().map(String::as_str))?;
        Ok(Given { credentials, env: self.env().await })
    }

    /// Hides the secrets of every step of the run.
    pub(crate) async fn redactor(&self) -> Result<Redactor> {
        let (names, env) = (self.secret_names(), self.whole_env().await);
        let stored = self.daemon.vault().values(&names.credentials, &env).await?;
        let inherited = names.credentials.iter().filter_map(|name| variable(&env, name));
        let variables = names
            .variables
            .iter()
            .filter_map(|name| variable(&env, name).filter(|value| looks_secret(name, value)));
        self.note_secrets(stored.values().map(String::as_str).chain(inherited).chain(variables))
    }

    fn note_secrets<'a>(&self, values: impl Iterator<Item = &'a str>) -> Result<Redactor> {
        let (seen, redactor) = &mut *self.secrets.seen.lock();
        let new: Vec<_> = values.filter(|value| !seen.contains(*value)).map(String::from).collect();
        if !new.is_empty() {
            *redactor = Redactor::new(seen.iter().chain(&new).map(String::as_str))?;
            seen.extend(new);
        }
        Ok(redactor.clone())
    }

    pub(super) fn failed(&self, error: Error) -> Outcome {
        Outcome::Failed(self.secrets.seen.lock().1.error(error))
    }
}
