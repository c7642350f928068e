//! Where work happened, which decides whose its lessons are, also after its worktree has gone.

use std::{path::PathBuf, sync::Arc};

use flowsmith_engine::run::{Project, Removal, Run};
use flowsmith_failure::Result;
use flowsmith_host::Env;
use flowsmith_protocol::{RunId, SessionId, method::Standpoint, rpc::Error};

use crate::{
    daemon::{Daemon, standpoint},
    memory::{Need, Opened, Pin},
};

/// One project of a chat or run.
#[derive(Clone)]
pub(super) struct Site {
    pub(super) folder: PathBuf,
    /// The checkout that outlasts `folder`.
    pub(super) repo: PathBuf,
    pub(super) env: Option<Env>,
    pub(super) run: Option<RunId>,
    /// The branch that has the work once `folder` is gone. `None` if it was discarded.
    heir: Option<String>,
}

impl Site {
    pub(super) fn new(folder: PathBuf, env: Option<Env>) -> Self {
        Self { repo: folder.clone(), folder, env, run: None, heir: None }
    }

    /// One for each of its projects, in their order.
    pub(super) fn of_run(run: &Run, env: Option<&Env>) -> Vec<Self> {
        let heir = |Project { spec, removed, landings, .. }: &Project| match removed {
            Some(Removal::Discard) => None,
            _ if landings.is_empty() => spec.branch.clone(),
            _ => spec.base.clone(),
        };
        let site = |project: &Project| Self {
            folder: project.spec.folder.clone(),
            repo: project.spec.repo.clone(),
            env: env.cloned(),
            run: Some(run.id),
            // A task's worktree leaves what it has learnt to the run's.
            heir: heir(project.spec.fork_of.map_or(project, |own| &run.projects[own])),
        };
        run.projects.iter().map(site).collect()
    }

    /// The one whose files `text` names most, or else the first.
    pub(super) fn likeliest<'a>(sites: &'a [Self], text: &str) -> Result<&'a Self> {
        let mentions = |site: &&Self| {
            let name = site.folder.file_name().unwrap_or_default().to_string_lossy();
            text.matches(&format!("{name}/")).count()
        };
        sites
            .iter()
            .rev()
            .max_by_key(mentions)
            .ok_or_else(|| Error::refused("the session has no project"))
    }

    pub(super) fn standpoint(&self) -> Standpoint {
        standpoint(if self.folder.is_dir() { &self.folder } else { &self.repo }, self.env.as_ref())
    }
}

impl Daemon {
    /// `env` serves unless the session's run has its own.
    pub(super) async fn sites_of(&self, id: SessionId, env: Option<Env>) -> Result<Vec<Site>> {
        let folder = {
            let mut core = self.core.lock();
            let session = &core.session(id)?.session;
            let (folder, run) = (session.folder.clone(), session.run);
            if let Some(live) = run.map(|run| core.run(run)).transpose()? {
                let mut sites = Site::of_run(&live.run, live.env.as_ref().or(env.as_ref()));
                sites.retain(|site| {
                    site.folder.starts_with(&folder) || folder.starts_with(&site.folder)
                });
                return Ok(sites);
            }
            folder
        };
        let places = self.memory_places(&standpoint(&folder, env.as_ref())).await?;
        Ok(places.into_iter().map(|place| Site::new(place.top, env.clone())).collect())
    }

    pub(super) async fn pin_site(self: &Arc<Self>, site: &Site) -> Result<Pin> {
        if site.folder.is_dir() {
            return self.pin_branch(&site.standpoint()).await;
        }
        self.pin_named(&site.standpoint(), site.heir.as_deref()).await
    }

    pub(super) async fn memory_at(self: &Arc<Self>, at: &Standpoint) -> Result<Option<Opened>> {
        Ok(self.memories(at, Need::Existing).await?.into_iter().next())
    }
}
