//! A repository's set-up command runs only once a person has trusted that very text.

use std::path::Path;

use flowsmith_engine::digest;
use flowsmith_protocol::{
    method::{ProjectTrust, TrustChange, TrustView},
    rpc::{Error, Reason},
};

use crate::{
    config::{ProjectConfig, read_text},
    daemon::{Daemon, inherit},
    failure::{Explained, Result},
};

pub(crate) fn key(repo: &Path) -> String {
    format!("trust/{}", repo.display())
}

/// Covers the command and the repository's files that it names, such as the script in `sh ./setup.sh`.
fn content(repo: &Path, setup: &str) -> String {
    let words = setup.split(|c: char| c.is_whitespace() || "'\";&|()<>".contains(c));
    let named = words
        .filter(|word| Path::new(word).is_relative())
        .filter_map(|word| read_text(&repo.join(word)).ok()?);
    digest([setup.to_owned()].into_iter().chain(named))
}

impl Daemon {
    pub(crate) fn require_trust(&self, repo: &Path, setup: String) -> Result<String> {
        let why = match self.core.lock().ledger.fact(&key(repo))? {
            Some(trusted) if trusted == content(repo, &setup) => return Ok(setup),
            Some(_) => "has changed since you trusted it",
            None => "is not trusted yet",
        };
        let error = Error::new(
            Reason::Untrusted,
            format!("the set-up command of {} {why}: {}", repo.display(), setup.trim()),
        );
        Err(error.hint("Read it, and run `flowsmith trust` there."))
    }

    pub(crate) async fn trust(
        &self,
        ProjectTrust { folder, change, env }: ProjectTrust,
    ) -> Result<TrustView> {
        let git = self.git.with_env(self.env_or_own(inherit(env)).await);
        let repo = git.open(&folder).await.explained()?.root().to_owned();
        let setup = ProjectConfig::read(&repo)?.setup.filter(|setup| !setup.trim().is_empty());
        let digest = content(&repo, setup.as_deref().unwrap_or_default());
        let ledger = &mut self.core.lock().ledger;
        match change {
            Some(TrustChange::Grant { digest: shown }) if shown != digest => {
                return Err(Error::refused("the set-up command has changed since it was shown")
                    .hint("Run `flowsmith trust` again."));
            }
            Some(TrustChange::Grant { digest }) => {
                ledger.set_facts(vec![(key(&repo), Some(digest))])?
            }
            Some(TrustChange::Revoke) => ledger.set_facts(vec![(key(&repo), None)])?,
            None => {}
        }
        let trusted = ledger.fact(&key(&repo))?.is_some_and(|trusted| trusted == digest);
        Ok(TrustView { repo, setup, digest, trusted })
    }
}
