//! Whose index and learnings an agent reaches. For a token, all of it comes from the daemon's own records.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_failure::{Explained, Result};
use flowsmith_home::is_checkout;
use flowsmith_protocol::{
    LearningOrigin, LearningSource, RunId, Tier,
    method::{Call, Standpoint},
    rpc::{Error, Reason},
};
use flowsmith_sandbox::{is_within, repositories_below};

use crate::{
    auth::Principal,
    daemon::{Daemon, standpoint},
    sessions::Setting,
};

pub(crate) struct Standing {
    pub(crate) at: Standpoint,
    pub(crate) origin: LearningOrigin,
    /// It may add a learning, and not replace or delete one.
    pub(crate) is_read_only: bool,
}

impl Standing {
    /// For one who is in no session.
    pub(crate) fn outside(at: Standpoint, run: Option<RunId>) -> Result<Self> {
        let folder = at.folder.canonicalize().cannot("find", &at.folder)?;
        let origin = LearningOrigin { source: LearningSource::Agent, run, ..Default::default() };
        Ok(Self { at: Standpoint { folder, ..at }, origin, is_read_only: false })
    }

    pub(crate) fn of_session(setting: &Setting) -> Result<Self> {
        let Setting { session, env, .. } = setting;
        let mut standing = Self::outside(standpoint(&session.folder, Some(env)), session.run)?;
        // An agent that works below the top of a checkout can put a link in its folder's place.
        if let Some(top) = setting.checkout()
            && !standing.at.folder.starts_with(top.canonicalize().cannot("find", &top)?)
        {
            return Err(not_its_own());
        }
        standing.origin.agent = Some(session.message.agent.clone());
        standing.origin.session = Some(session.id);
        standing.is_read_only =
            session.message.tier == Tier::ReadOnly || session.message.orchestrates;
        Ok(standing)
    }

    pub(crate) fn require_writer(&self) -> Result<()> {
        if self.is_read_only {
            return Err(Error::new(Reason::Forbidden, "a read-only turn cannot delete a learning"));
        }
        Ok(())
    }
}

/// The real path of `asked`, and the innermost of `own` that holds it.
fn locate(asked: &Path, own: &[PathBuf]) -> Result<(PathBuf, PathBuf)> {
    let own = own.iter().filter(|folder| !folder.is_symlink());
    let own: Vec<_> = own.filter_map(|folder| folder.canonicalize().ok()).collect();
    let real =
        asked.canonicalize().ok().filter(|real| asked.is_absolute() && is_within(real, &own));
    let found = real.and_then(|real| {
        // An agent can make a `.git` that names any repository, or that has settings of its choosing.
        let top = real.ancestors().find(|it| own.iter().any(|own| own == it) || is_checkout(it))?;
        let top = own.iter().find(|own| *own == top)?.clone();
        Some((real, top))
    });
    found.ok_or_else(not_its_own)
}

fn not_its_own() -> Error {
    Error::new(Reason::Forbidden, "an agent may search and remember only in its own folders")
        .hint("Change to the folder in which your work began.")
}

impl Daemon {
    /// Holds a token's call about an index or learnings to its own folders, and tells who is the origin of what it stores.
    pub(crate) async fn hold_to_own(
        self: &Arc<Self>,
        principal: impl FnOnce() -> Result<Principal>,
        call: &mut Call,
    ) -> Result<LearningOrigin> {
        let Some((at, subject)) = stands_at(call) else { return Ok(Default::default()) };
        let Principal::Agent { run, session } = principal()? else { return Ok(Default::default()) };
        let job = run.map(|run| self.inspect(run)).transpose()?;
        let mut own = Vec::new();
        let standing = match (session, &job) {
            (Some(id), _) => {
                let setting = self.setting(id).await?;
                if setting.session.message.meditates {
                    return Err(Error::new(Reason::Forbidden, "a meditation only replies"));
                }
                if job.is_none() && setting.checkout().is_none() {
                    own = repositories_below(&setting.session.folder);
                }
                Standing::of_session(&setting)?
            }
            (None, Some(job)) => {
                Standing::outside(standpoint(&job.root, Some(&job.env().await)), run)?
            }
            (None, None) => return Err(Error::new(Reason::Forbidden, "the token has no folder")),
        };
        own.push(standing.at.folder.clone());
        if let Some(job) = &job {
            own.extend(job.projects.iter().map(|project| project.spec.folder.clone()));
            own.push(job.root.clone());
        }
        let (real, top) = locate(&at.folder, &own)?;
        let folder = match subject {
            Subject::Code => real,
            Subject::Learnings => top,
        };
        *at = Standpoint { folder, env: standing.at.env.clone() };
        let persons = |what| Error::new(Reason::Forbidden, format!("only a person may {what}"));
        match call {
            Call::MemoryStore(params) if params.lesson.everyone => {
                return Err(persons("give a learning to everyone before its branch lands"));
            }
            Call::MemoryList(params) if params.all => {
                return Err(persons("list the learnings of other branches"));
            }
            Call::MemoryStore(params) => params.lesson.only_new |= standing.is_read_only,
            Call::MemoryDelete(_) => standing.require_writer()?,
            _ => {}
        }
        Ok(standing.origin)
    }
}

pub(crate) enum Subject {
    Code,
    Learnings,
}

/// Where a call stands, if it is one that a token may make.
pub(crate) fn stands_at(call: &mut Call) -> Option<(&mut Standpoint, Subject)> {
    Some(match call {
        Call::IndexStatus(params) => (&mut params.at, Subject::Code),
        Call::IndexSearch(params) => (&mut params.at, Subject::Code),
        Call::IndexDefine(params) => (&mut params.at, Subject::Code),
        Call::IndexOutline(params) => (&mut params.at, Subject::Code),
        Call::IndexTests(params) => (&mut params.at, Subject::Code),
        Call::IndexMap(params) => (&mut params.at, Subject::Code),
        Call::MemoryStore(params) => (&mut params.at, Subject::Learnings),
        Call::MemoryGet(params) => (&mut params.at, Subject::Learnings),
        Call::MemorySearch(params) => (&mut params.at, Subject::Learnings),
        Call::MemoryList(params) => (&mut params.at, Subject::Learnings),
        Call::MemoryDelete(params) => (&mut params.at, Subject::Learnings),
        Call::MemoryStats(params) => (&mut params.at, Subject::Learnings),
        _ => return None,
    })
}
