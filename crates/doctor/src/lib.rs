//! Examines an installation, and mends what is safe to mend. It needs no daemon, since that may be what is broken.

mod agents;
mod cure;
mod data;
mod finding;
mod home;
mod tools;
mod trial;
mod wired;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use flowsmith_failure::Result;
use flowsmith_home::{ModelSource, Paths};
use flowsmith_host::{Env, Host};
use flowsmith_protocol::{
    method::{Component, DaemonView, DoctorView, Health, Treatment},
    rpc::Error,
};
use tokio::sync::OnceCell;

use self::finding::Finding;
pub use self::{
    cure::mended,
    data::lag,
    finding::count,
    trial::{ask_mcp, tool_event},
};

const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Each agent has 20 seconds of its own, and a few are asked at once.
const AGENTS_LIMIT: Duration = Duration::from_secs(100);

/// What came of asking the daemon for its status.
#[derive(Clone, Debug)]
pub enum Pulse {
    Absent,
    /// It did not answer within this time.
    Silent(Duration),
    Refuses(Error),
    Answers(DaemonView),
}

pub struct Doctor {
    paths: Paths,
    env: Env,
    folder: Option<PathBuf>,
    pulse: Pulse,
    host: Host,
    within: Option<Within>,
}

type DropIndex = dyn Fn(&Path) -> Result<()> + Send + Sync;

/// What a doctor has of the daemon that it runs in.
pub struct Within {
    /// With the login shell's PATH, which the daemon has asked for already.
    pub agents_env: Env,
    /// Closes an index, and deletes it. It blocks.
    pub drop_index: Arc<DropIndex>,
}

/// Where the embedding model is, or would be.
pub fn model_folder(paths: &Paths, env: &Env) -> PathBuf {
    ModelSource::of(paths, env).folder
}

impl Doctor {
    pub fn new(paths: Paths, env: Env, folder: Option<&Path>, pulse: Pulse) -> Self {
        Self {
            paths: paths.clone().resolved().unwrap_or(paths),
            folder: folder.and_then(|folder| folder.canonicalize().ok()),
            host: Host::new("doctor"),
            within: None,
            env,
            pulse,
        }
    }

    pub fn within(self, host: Host, daemon: Within) -> Self {
        Self { host, within: Some(daemon), ..self }
    }

    /// Examines `components`, or all. If any of `treatments` applies, it is given and they are examined again.
    pub async fn check(&self, components: &[Component], treatments: &[Treatment]) -> DoctorView {
        let mut findings = self.examine(components).await;
        let mut cures = Vec::new();
        for cure in findings.iter().filter_map(|(_, finding)| finding.cure.as_ref()) {
            if treatments.iter().any(|it| cure.is_part_of(*it)) && !cures.contains(cure) {
                cures.push(cure.clone());
            }
        }
        let mut mended = Vec::new();
        for cure in &cures {
            mended.push(self.give(cure).await);
        }
        if !mended.is_empty() {
            findings = self.examine(components).await;
        }
        let status = findings.iter().map(|(_, it)| it.status).max().unwrap_or(Health::Skipped);
        let findings = findings.into_iter().map(|(component, it)| it.view(component)).collect();
        DoctorView { status, findings, mended }
    }

    async fn examine(&self, wanted: &[Component]) -> Vec<(Component, Finding)> {
        let (mut all, agents) = (Vec::new(), OnceCell::new());
        let components: Vec<Component> =
            Component::WORDS.iter().flat_map(|it| it.parse()).collect();
        for component in components {
            if !wanted.is_empty() && !wanted.contains(&component) {
                continue;
            }
            let probe = async {
                match component {
                    Component::Git => self.git().await,
                    Component::Settings => Ok(self.settings()),
                    Component::Agents => Ok(agents.get_or_init(|| self.survey()).await.agents()),
                    Component::SignIn => Ok(agents.get_or_init(|| self.survey()).await.sign_in()),
                    Component::Sandbox => self.sandbox().await,
                    Component::Daemon => self.daemon().await,
                    Component::Databases => self.databases().await,
                    Component::Index => self.index().await,
                    Component::Model => self.model().await,
                    Component::Hooks | Component::Mcp => self.wired(component).await,
                    Component::Disk => self.disk(),
                    Component::Processes => self.processes().await,
                }
            };
            let asks_agents = matches!(component, Component::Agents | Component::SignIn);
            let limit = if asks_agents { AGENTS_LIMIT } else { TIME_LIMIT };
            let findings =
                tokio::time::timeout(limit, Box::pin(probe)).await.unwrap_or_else(|_| {
                    let error =
                        Error::failed(format!("it took more than {} seconds", limit.as_secs()));
                    Err(error.hint(format!("Try it alone: `flowsmith doctor -c {component}`.")))
                });
            let findings = findings.unwrap_or_else(|error| vec![Finding::unchecked(error)]);
            all.extend(findings.into_iter().map(|finding| (component, finding)));
        }
        all
    }

    /// The top of each project that the folder is in, or holds.
    fn projects(&self) -> Vec<PathBuf> {
        let projects = self.folder.iter().flat_map(|it| flowsmith_home::projects_in(it, &self.env));
        projects.map(|(_, top)| top).collect()
    }
}
