//! Keeps credentials, gives each to the steps that name it, and keeps it out of all that is recorded.

mod forms;
mod redact;
mod store;

use std::{collections::BTreeMap, ffi::OsStr};

use flowsmith_failure::Result;
use flowsmith_home::Paths;
use flowsmith_host::{Env, Host, now};
use flowsmith_protocol::{
    method::{CredentialSet, CredentialView},
    rpc::{Error, Reason},
};

pub use self::redact::{Redactor, Transcript};
use self::store::{Entries, Entry};

/// A variable of a process may have twice this.
const VALUE_BYTES: usize = 64 << 10;
const NAME_BYTES: usize = 128;
const OWN: &str = "own/";

/// A home's credentials. `host` and `env` reach the system's keychain.
pub struct Vault<'a> {
    pub paths: &'a Paths,
    pub host: &'a Host,
    pub env: &'a Env,
}

impl Vault<'_> {
    /// Without Flowsmith's own, whose names no person or step can give.
    async fn persons_credentials(&self) -> Result<Entries> {
        let mut entries = self.stored_credentials().await?;
        entries.retain(|name, _| !name.starts_with(OWN));
        Ok(entries)
    }

    pub async fn own_secret(&self, name: &str) -> Result<Option<String>> {
        Ok(self.stored_credentials().await?.remove(&format!("{OWN}{name}")).map(|it| it.value))
    }

    /// `None` deletes it.
    pub async fn set_own_secret(&self, name: &str, value: Option<String>) -> Result<()> {
        let name = format!("{OWN}{name}");
        let change = |entries: &mut Entries| match value {
            Some(value) => Ok(entries.insert(name, Entry { value, set_at: now() })),
            None => Ok(entries.remove(&name)),
        };
        self.change_credentials(change).await.map(drop)
    }

    pub async fn list(&self) -> Result<Vec<CredentialView>> {
        Ok(self.persons_credentials().await?.iter().map(|(name, it)| view(name, it)).collect())
    }

    pub async fn set(&self, params: CredentialSet) -> Result<CredentialView> {
        let CredentialSet { name, value } = params;
        require_name(&name)?;
        let fault = match &value {
            value if value.trim().is_empty() => Some("is empty"),
            value if value.len() > VALUE_BYTES => Some("is larger than 64 kB"),
            value if value.contains('\0') => Some("holds a NUL byte, which no variable can"),
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(Error::invalid(format!("the value of {name} {fault}"))
                .hint("Give it as text: type it at the prompt, or pipe it in."));
        }
        let entry = Entry { value, set_at: now() };
        let view = view(&name, &entry);
        self.change_credentials(|entries| Ok(entries.insert(name, entry))).await.map(|_| view)
    }

    pub async fn delete(&self, name: &str) -> Result<CredentialView> {
        require_name(name)?;
        let missing = || {
            Error::new(Reason::NotFound, format!("no credential {name} is stored"))
                .hint("`flowsmith credentials list` shows those that are.")
        };
        let entry = self.change_credentials(|entries| entries.remove(name).ok_or_else(missing));
        Ok(view(name, &entry.await?))
    }

    /// Those of `names` that have a value: the stored one, or else that of the same name in `env`.
    pub async fn values(&self, names: &[String], env: &Env) -> Result<BTreeMap<String, String>> {
        if names.is_empty() {
            return Ok(BTreeMap::new());
        }
        let stored = self.persons_credentials().await?;
        let found = names.iter().filter_map(|name| {
            let value = stored.get(name).map(|entry| &*entry.value).or(variable(env, name))?;
            Some((name.clone(), value.into()))
        });
        Ok(found.collect())
    }

    /// Those of `names` that have no value.
    pub async fn lacking(&self, names: &[String], env: &Env) -> Result<Vec<String>> {
        let found = self.values(names, env).await?;
        Ok(names.iter().filter(|name| !found.contains_key(*name)).cloned().collect())
    }
}

pub fn missing(names: &[String]) -> Error {
    let commands: Vec<_> =
        names.iter().map(|name| format!("`flowsmith credentials set {name}`")).collect();
    Error::refused(format!("no value is set for the credential {}", names.join(", ")))
        .hint(format!("Run {}, or set a variable of that name.", commands.join(" and ")))
}

/// An empty one counts as missing.
pub fn variable<'a>(env: &'a Env, name: &str) -> Option<&'a str> {
    env.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
}

/// Whether a variable's name or value says that it is a secret.
pub fn looks_secret(name: &str, value: &str) -> bool {
    const WORDS: [&str; 8] = ["KEY", "APIKEY", "PASS", "PAT", "AUTH", "DSN", "WEBHOOK", "COOKIE"];
    let name = name.to_uppercase();
    ["TOKEN", "SECRET", "PASSW", "PASSPHRASE", "CREDENTIAL", "_PWD"]
        .iter()
        .any(|it| name.contains(it))
        || name.split('_').any(|word| WORDS.contains(&word))
        || flowsmith_text::secrets::redact(value).1 > 0
}

fn view(name: &str, entry: &Entry) -> CredentialView {
    let is_redacted = entry.value.len() >= forms::SHORTEST;
    CredentialView { name: name.into(), set_at: entry.set_at, is_redacted }
}

/// A bad name is not quoted: it may be `NAME=value`, or the value itself.
fn require_name(name: &str) -> Result<()> {
    let is_name = (1..=NAME_BYTES).contains(&name.len())
        && name.chars().all(|it| it.is_alphanumeric() || "_-.".contains(it));
    is_name.then_some(()).ok_or_else(|| {
        Error::invalid("a credential's name has up to 128 letters, digits, `_`, `-` and `.`").hint(
            "Give only a name, such as API_TOKEN. The value is asked for, or read from a pipe.",
        )
    })
}
