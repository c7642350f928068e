//! A repository's set-up command runs, and its sandbox grants hold, only once a person has trusted that very text.
//! Its schedules are trusted by the same command, each by itself.

use std::path::Path;

use flowsmith_engine::digest;
use flowsmith_failure::{Explained, Result};
use flowsmith_home::{
    config::{ProjectConfig, ProjectSandbox, read_text},
    detect,
};
use flowsmith_protocol::{
    method::{ProjectTrust, TrustChange, TrustView},
    rpc::{Error, Reason},
};

use crate::{
    daemon::{Daemon, inherit},
    ledger::Ledger,
};

fn key(repo: &Path) -> String {
    format!("trust/{}", repo.display())
}

/// Takes a repository's trust along to where it has moved.
pub(crate) fn carry(ledger: &mut Ledger, from: &Path, to: &Path) -> Result<()> {
    let Some(trusted) = ledger.fact(&key(from))? else { return Ok(()) };
    ledger.set_facts(vec![(key(from), None), (key(to), Some(trusted))])
}

/// What a repository brings that needs trust.
struct Brought {
    setup: Option<String>,
    grants: Vec<String>,
    /// Covers both, and the repository's files that the set-up names, such as the script in `sh ./setup.sh`.
    digest: String,
}

impl Brought {
    fn by(repo: &Path, config: &ProjectConfig) -> Self {
        let (setup, grants) = (
            config.setup.clone().filter(|setup| !setup.trim().is_empty()),
            config.sandbox.grants(),
        );
        let command = setup.clone().unwrap_or_default();
        let words = command.split(|c: char| c.is_whitespace() || "'\";&|()<>".contains(c));
        let named = words
            .filter(|word| Path::new(word).is_relative())
            .filter_map(|word| read_text(&repo.join(word)).ok()?);
        Self {
            digest: digest([command.clone()].into_iter().chain(named).chain(grants.clone())),
            setup,
            grants,
        }
    }
}

impl Daemon {
    /// `with_setup` is false for work that runs none.
    pub(crate) fn require_trust(
        &self,
        repo: &Path,
        config: &ProjectConfig,
        with_setup: bool,
    ) -> Result<()> {
        let Brought { setup, grants, digest } = Brought::by(repo, config);
        let what = match setup.filter(|_| with_setup) {
            Some(setup) => ("set-up command", setup),
            None if grants.is_empty() => return Ok(()),
            None => ("`sandbox` setting", grants.join(", ")),
        };
        let why = match self.core.lock().ledger.fact(&key(repo))? {
            Some(trusted) if trusted == digest => return Ok(()),
            Some(_) => "has changed since you trusted it",
            None => "is not trusted yet",
        };
        let error = Error::new(
            Reason::Untrusted,
            format!("the {} of {} {why}: {}", what.0, repo.display(), what.1.trim()),
        );
        Err(error.hint("Read it, and run `flowsmith trust` there."))
    }

    /// What prepares a new worktree of `repo`. Refused while what the repository brings is not trusted.
    pub(crate) fn trusted_setup(&self, repo: &Path) -> Result<Option<String>> {
        let config = ProjectConfig::read(repo)?;
        self.require_trust(repo, &config, true)?;
        Ok(match config.setup {
            Some(setup) => Some(setup).filter(|setup| !setup.trim().is_empty()),
            None => detect::setup(repo),
        })
    }

    /// Read at each use, so that a run can be resumed with a path that it lacked. Without trust, it grants nothing.
    pub(crate) fn trusted_sandbox(&self, repo: &Path) -> Result<ProjectSandbox> {
        let config = ProjectConfig::read(repo)?;
        Ok(match self.require_trust(repo, &config, false) {
            Ok(()) => config.sandbox,
            Err(_) => {
                ProjectSandbox { network: config.sandbox.network, ..ProjectSandbox::default() }
            }
        })
    }

    pub(crate) async fn trust(
        &self,
        ProjectTrust { folder, change, env }: ProjectTrust,
    ) -> Result<TrustView> {
        let git = self.git.with_env(self.env_or_own(inherit(env)).await);
        // A plain folder can bring schedules too.
        let (repo, without_git) = match git.open(&folder).await.explained() {
            Ok(repo) => (repo.root().to_owned(), None),
            Err(error) => (folder, Some(error)),
        };
        let Brought { setup, grants, digest } = Brought::by(&repo, &ProjectConfig::read(&repo)?);
        let mut schedules = self.trust_schedules(&repo, &[], false).await?;
        without_git.filter(|_| schedules.is_empty()).map_or(Ok(()), Err)?;
        let store = |digest| self.core.lock().ledger.set_facts(vec![(key(&repo), digest)]);
        match change {
            Some(TrustChange::Grant { digest: shown, schedules: granted }) => {
                let granted = granted.unwrap_or_default();
                let is_there = |shown: &String| schedules.iter().any(|it| it.digest == *shown);
                if shown != digest || !granted.iter().all(is_there) {
                    return Err(Error::refused("the settings have changed since they were shown")
                        .hint("Run `flowsmith trust` again."));
                }
                store(Some(shown))?;
                schedules = self.trust_schedules(&repo, &granted, false).await?;
            }
            Some(TrustChange::Revoke) => {
                store(None)?;
                schedules = self.trust_schedules(&repo, &[], true).await?;
            }
            None => {}
        }
        let trusted = self.core.lock().ledger.fact(&key(&repo))?.is_some_and(|it| it == digest);
        Ok(TrustView { repo, setup, grants, digest, trusted, schedules })
    }
}
