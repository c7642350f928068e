//! `capabilities.check`: reads the registries and the names of what is installed. It starts no process.

use std::{collections::BTreeMap, path::Path};

use flowsmith_discipline::capability::{Entry, Installed, REQUIRED, Registry, matrix};
use flowsmith_engine::run::Found;
use flowsmith_failure::{Explained, Result};
use flowsmith_home::config::{Version, locate, parse, read_text};
use flowsmith_inventory::{Site, assets};
use flowsmith_protocol::{CapabilityState, RunStatus, inventory::AssetKind, rpc::Error};
use serde::Deserialize;
use serde_json::json;

use super::{Job, action::Acted};

const NAME: &str = "capabilities.yaml";
const SHIPPED: &str = include_str!("../../../../workflows/capabilities.yaml");

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Version,
    capabilities: Option<Vec<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Check {
    task: Option<String>,
    agent: Option<String>,
    without: Vec<String>,
}

fn extended(registry: Registry, path: &Path, text: &str) -> Result<Registry> {
    let entries = parse::<File>(path, text)?.capabilities.unwrap_or_default();
    registry.extend(entries).map_err(|faults| {
        let lines: Vec<_> = faults.iter().map(|it| format!("{}: {it}", path.display())).collect();
        Error::invalid(lines.join("\n"))
    })
}

impl Job {
    pub(super) async fn check_capabilities(&self, check: Check) -> Result<Acted> {
        // The person's checkouts, where no agent of this run can have written.
        let mut repos: Vec<_> = self.projects.iter().map(|it| it.spec.repo.as_path()).collect();
        repos.sort();
        repos.dedup();
        let mut registry = extended(Registry::default(), Path::new(NAME), SHIPPED)?;
        let of_projects = repos.iter().map(|repo| repo.join(".flowsmith"));
        for folder in [self.daemon.paths.settings.clone()].into_iter().chain(of_projects) {
            let path = locate(&folder.join(NAME));
            registry = extended(registry, &path, &read_text(&path)?.unwrap_or_default())?;
        }

        let env = self.env().await;
        if let Some(id) = &check.agent {
            self.daemon.choose(&self.daemon.config()?, Some(id), &env).await?;
        }
        // Where an agent's files are not known, any agent's count.
        let agent = check.agent.as_ref().or(self.spec.agent.as_ref());
        let agent = agent.and_then(|id| assets::agents().find(|it| it.eq_ignore_ascii_case(id)));
        let (mut skills, mut servers) = (BTreeMap::new(), Vec::new());
        for repo in repos {
            let site = Site { env: env.clone(), folder: repo.into() };
            let found = assets::list(&site, agent).await.explained()?.into_iter();
            let usable = found.filter(|it| it.kind == AssetKind::Skill && it.problem.is_none());
            skills.extend(usable.map(|it| {
                (it.name, flowsmith_engine::headline(&it.description.unwrap_or_default(), 200))
            }));
            servers.extend(assets::server_names(&site, agent).await.explained()?);
        }
        let installed = Installed {
            skills,
            servers: servers.into_iter().collect(),
            has_program: &|name| flowsmith_host::find_program(name, &env).is_some(),
        };
        let task = check.task.as_ref().unwrap_or(&self.spec.task);
        let rows = registry.survey(task, &check.without, &installed).map_err(Error::invalid)?;

        let matched: Vec<_> = rows.iter().filter(|row| row.applies).collect();
        let absent = matched
            .iter()
            .filter(|it| it.layer == REQUIRED && it.state == CapabilityState::Missing);
        let missing: Vec<_> = absent.map(|row| &row.name).collect();
        let data = json!({"missing": missing, "others_active": self.others_are_at_work(), "matched": matched});
        Ok((matrix(&rows), data, Some(Found::Capabilities(rows))))
    }

    fn others_are_at_work(&self) -> bool {
        let core = self.daemon.core.lock();
        let mut runs = core.runs.values().map(|live| &live.run);
        let mut sessions = core.sessions.values().map(|live| &live.session);
        runs.any(|run| run.id != self.run && run.status() == RunStatus::Running)
            || sessions.any(|session| session.run != Some(self.run) && session.end.is_none())
    }
}
