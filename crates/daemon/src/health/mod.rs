//! Examines an installation, and mends what is safe to mend. It needs no daemon, since that may be what is broken.

mod agents;
mod audit;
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

use flowsmith_host::{Env, Host};
use flowsmith_protocol::{
    method::{Component, DaemonView, DoctorCheck, DoctorView, Health, Treatment},
    rpc::Error,
};
use tokio::sync::OnceCell;

use self::finding::Finding;
pub use self::trial::{ask_mcp, tool_event};
use crate::{
    Paths,
    daemon::{Daemon, inherit},
    failure::{Result, require_folder},
    search::Source,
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
    /// The daemon that this runs in, if any.
    within: Option<Arc<Daemon>>,
}

/// Where the embedding model is, or would be.
pub fn model_folder(paths: &Paths, env: &Env) -> PathBuf {
    Source::of(paths, env).folder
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
        let projects =
            self.folder.iter().flat_map(|it| crate::workspaces::projects_in(it, &self.env));
        projects.map(|(_, top)| top).collect()
    }
}

impl Daemon {
    pub(crate) async fn doctor(self: &Arc<Self>, params: DoctorCheck) -> Result<DoctorView> {
        params.folder.as_deref().map(require_folder).transpose()?;
        let pulse = Pulse::Answers(DaemonView {
            service: crate::service::view(&self.paths, &self.env),
            pid: std::process::id(),
            url: self.url.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            home: self.paths.home.clone(),
            running: Vec::new(),
        });
        let env = self.env_or_own(inherit(params.env)).await;
        let doctor = Doctor::new(self.paths.clone(), env, params.folder.as_deref(), pulse);
        let doctor = Doctor { host: self.host.clone(), within: Some(self.clone()), ..doctor };
        let treatments = [
            params.fix.then_some(Treatment::Fix),
            params.kill_zombies.then_some(Treatment::KillZombies),
        ];
        let treatments = Vec::from_iter(treatments.into_iter().flatten());
        Ok(doctor.check(&params.components, &treatments).await)
    }
}
