//! Reads what a schedule would run, and tells whether a repository has a hand in it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use flowsmith_actions::{connector, mcp};
use flowsmith_engine::{Action, Kind, Plan, digest};
use flowsmith_failure::{Explained, Result, blocking, require_folder};
use flowsmith_library::Loaded;
use flowsmith_protocol::{StepPermit, method::ScheduleBudget};
use flowsmith_schedule::{Record, Seen};

use super::request;
use crate::daemon::Daemon;

pub(super) struct Workflow {
    pub(super) label: String,
    pub(super) loaded: Loaded,
    pub(super) seen: Seen,
}

impl Workflow {
    /// What the steps that may touch anything would do, uncut, since a person vouches for it.
    pub(super) fn deeds(&self, permits: &[StepPermit]) -> Vec<String> {
        let ids: BTreeSet<_> = permits.iter().map(|it| &it.step).collect();
        let steps = self.loaded.plan.steps.iter().filter(|it| ids.contains(&it.id));
        let deeds = steps.filter_map(|step| {
            let deed = match &step.kind {
                Kind::Run { command, .. } | Kind::Check { command } => format!("runs {command}"),
                Kind::Agent(agent) => format!("tells an agent: {}", agent.prompt),
                Kind::Action { action, with } => {
                    format!("does {action} {}", serde_json::json!(with))
                }
                _ => return None,
            };
            Some(format!("{} {}", step.id, deed.trim_end()))
        });
        deeds.collect()
    }
}

/// The project's files that choose programs for the plan: its connectors, and its list of MCP servers.
fn programs(plan: &Plan, root: &Path, settings: &Path) -> BTreeSet<PathBuf> {
    let (mut files, folder) = (BTreeSet::new(), root.join(connector::FOLDER));
    for step in &plan.steps {
        let Kind::Action { action, with } = &step.kind else { continue };
        if matches!(action, Action::McpCall | Action::McpTools) {
            files.insert(root.join(mcp::FILE));
        } else if *action == Action::ConnectorRun {
            match with.get("name").and_then(|it| it.as_str()).filter(|it| !it.contains('{')) {
                Some(name) => files.extend(
                    connector::find(name, root, settings).filter(|file| file.starts_with(&folder)),
                ),
                None => files
                    .extend(folder.read_dir().into_iter().flatten().flatten().map(|it| it.path())),
            }
        }
    }
    files.retain(|file| file.is_file());
    files
}

/// Comments and layout are no part of it.
fn digest_of(plan: &Plan, programs: &BTreeSet<PathBuf>) -> Result<String> {
    let mut plan = plan.clone();
    plan.schedule.iter_mut().for_each(|schedule| schedule.line = 0);
    let mut parts = vec![serde_json::to_string(&plan).explained()?];
    for file in programs {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        parts.push(digest([name, &std::fs::read(file).cannot("read", file)?]));
    }
    Ok(digest(parts))
}

impl Daemon {
    pub(super) async fn read_source(&self, record: &Record) -> Result<Workflow> {
        let (folder, request) = (&record.work.folder, request(&record.work));
        let is_own_file = folder.starts_with(self.paths.scheduled());
        if is_own_file {
            std::fs::create_dir_all(folder).cannot("create", folder)?;
        }
        require_folder(folder)?;
        let read = self.read_workflow(&request).await?;
        let path = Some(PathBuf::from(&read.label)).filter(|path| path.is_absolute());
        let settings = self.paths.settings.canonicalize().unwrap_or(self.paths.settings.clone());
        let is_checked_out = |path: &PathBuf| {
            // A person may keep their own in a repository of dotfiles.
            let mut own = self.workflow_files(None).into_iter().flat_map(|it| it.canonicalize());
            path.ancestors().any(flowsmith_home::is_checkout)
                && !path.starts_with(&settings)
                && !own.any(|it| it == *path)
        };
        let (plan, root) = (read.loaded.plan.clone(), read.root);
        let programs = programs(&plan, &root, &settings);
        let is_brought = read.needs_project
            || !programs.is_empty()
            || !is_own_file && (record.is_from_file() || path.iter().any(is_checked_out));
        let flowsmith_engine::Budget { turns, minutes, usd, daily_turns } = plan.budget;
        let seen = Seen {
            name: plan.name.clone(),
            path,
            root,
            budget: ScheduleBudget { turns, minutes, usd, daily_turns },
            is_off: record.is_from_file() && plan.schedule.as_ref().is_some_and(|it| !it.enabled),
            digest: blocking(move || is_brought.then(|| digest_of(&plan, &programs)).transpose())
                .await?,
            problem: None,
        };
        Ok(Workflow { label: read.label, loaded: read.loaded, seen })
    }
}
