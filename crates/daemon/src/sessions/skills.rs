//! The skills that a stage or a hook names.

use std::path::PathBuf;

use flowsmith_failure::{Explained, Result};
use flowsmith_host::Env;
use flowsmith_inventory::{Site, assets};
use flowsmith_protocol::{
    inventory::{AssetKind, Expansion, Scope},
    rpc::Error,
};

use super::Setting;

/// Each is a mount, and bubblewrap takes only so many arguments.
const MAX_VEILED: usize = 1_000;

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

    /// The folders of the agent's own skills in the home folder, if it is confined to those in `kept`. Some CLIs tell
    /// their model of every skill that they find. A project's are part of the work, and stay.
    pub(super) async fn other_skills(&self, kept: &[PathBuf], env: &Env) -> Result<Vec<PathBuf>> {
        let (folder, message) = (&self.session.folder, &self.session.message);
        if message.tools.is_none() {
            return Ok(Vec::new());
        }
        let site = Site { env: env.clone(), folder: folder.clone() };
        let needed: Vec<_> = kept.iter().chain([folder]).flat_map(|it| it.canonicalize()).collect();
        let is_needed =
            |path: &PathBuf| needed.iter().any(|it| it.starts_with(path) || path.starts_with(it));
        let all = assets::list(&site, None).await.explained()?.into_iter();
        let own = all.filter(|it| {
            it.kind == AssetKind::Skill
                && it.scope != Scope::Project
                && it.agents.contains(&message.agent)
        });
        let folders = own.filter_map(|skill| skill.path.parent()?.canonicalize().ok());
        Ok(folders.filter(|path| !is_needed(path)).take(MAX_VEILED).collect())
    }
}
