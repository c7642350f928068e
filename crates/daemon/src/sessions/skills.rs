//! The skills that a stage or a hook names.

use std::path::PathBuf;

use flowsmith_host::Env;
use flowsmith_inventory::{Site, assets};
use flowsmith_protocol::{inventory::Expansion, rpc::Error};

use super::Setting;
use crate::failure::{Explained, Result};

/// Each of `names`, from the home folder or the first of `repos` that has it. An unknown name is refused.
pub(crate) async fn find_skills(
    names: &[String],
    agent: &str,
    repos: &[PathBuf],
    env: &Env,
) -> Result<Vec<Expansion>> {
    let mut skills = Vec::<Expansion>::new();
    for name in names {
        let mut found = None;
        for repo in repos {
            if found.is_none() {
                let site = Site { env: env.clone(), folder: repo.clone() };
                found = assets::skill(&site, agent, name).await.explained()?;
            }
        }
        let skill = found.ok_or_else(|| {
            Error::invalid(format!("there is no skill named `{name}`")).hint(
                "`flowsmith skills list` shows those that you have, and `flowsmith skills install` adds one.",
            )
        })?;
        if skills.iter().all(|other| other.asset.path != skill.asset.path) {
            skills.push(skill);
        }
    }
    Ok(skills)
}

impl Setting {
    /// A run's come from the person's checkouts, where no earlier stage can have rewritten them.
    pub(super) async fn skills(&self, env: &Env) -> Result<Vec<Expansion>> {
        let (folder, message) = (&self.session.folder, &self.session.message);
        let mut projects: Vec<_> = self.job.iter().flat_map(|job| &job.projects).collect();
        projects.sort_by_key(|project| !folder.starts_with(&project.spec.folder));
        let mut repos: Vec<_> = projects.iter().map(|project| project.spec.repo.clone()).collect();
        repos.extend(repos.is_empty().then(|| folder.clone()));
        find_skills(&message.skills, &message.agent, &repos, env).await
    }
}
