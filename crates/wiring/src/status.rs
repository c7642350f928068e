//! Tells how a project is wired, and writes nothing.

use std::path::PathBuf;

use flowsmith_host::find_program;

use crate::{
    Plan, Result, Site,
    agents::{self, SHARED_SERVERS},
    claude, codex,
    draft::{read, read_if_there},
    hooks, json,
    part::Job,
    record::Record,
    switches::{self, Switch},
    toml, trust,
};

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub root: PathBuf,
    /// Only those that are wired.
    pub agents: Vec<AgentStatus>,
    /// The tools whose set-up `init` would replace.
    pub rivals: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct AgentStatus {
    pub id: String,
    pub has_hooks: bool,
    pub has_mcp: bool,
    /// The programs that its hooks and its server start.
    pub commands: Vec<String>,
    /// Each of them can be started.
    pub is_found: bool,
    /// The files that `init` would make or change for it.
    pub stale: Vec<PathBuf>,
    /// For Codex: whether it trusts the project and each of our hooks.
    pub is_trusted: Option<bool>,
    /// The agent's own setting that keeps the hooks from running, or the server from starting.
    pub hooks_off: Option<Switch>,
    pub mcp_off: Option<Switch>,
}

pub(crate) fn hook_programs(job: &Job, agent: &str) -> Vec<String> {
    let name = match agent {
        "claude" => claude::SETTINGS,
        "codex" => codex::HOOKS,
        _ => return Vec::new(),
    };
    let file = json::value(&read_if_there(&job.site.root.join(name)));
    hooks::all(&file).iter().filter_map(|hook| hook.program(&job.program, agent)).collect()
}

fn server_program(job: &Job, agent: &str) -> Option<String> {
    let read = |name: &str| read_if_there(&job.site.root.join(name));
    match agents::servers(agent) {
        Some((names, dialect)) => {
            names.iter().find_map(|name| dialect.program(&job.program, &json::value(&read(name))))
        }
        None => codex::server_program(&job.program, &toml::parse(&read(codex::CONFIG)).ok()?),
    }
}

/// A server in the file that several agents share does not tell for which of them it is there.
pub(crate) fn is_wired(job: &Job, record: &Record, agent: &str) -> bool {
    let is_shared = agents::servers(agent).is_some_and(|(names, _)| names == [SHARED_SERVERS]);
    let has_file = || agents::files(job, agent, true).iter().any(|(path, _)| path.exists());
    record.agents.contains(agent) && has_file()
        || !hook_programs(job, agent).is_empty()
        || !is_shared && server_program(job, agent).is_some()
}

fn programs(job: &Job, agent: &str) -> Vec<String> {
    let mut all = hook_programs(job, agent);
    all.extend(server_program(job, agent));
    all.sort();
    all.dedup();
    all
}

impl Site {
    /// With the Flowsmith that is wired already in place of its own, if that one can still be started.
    pub fn keeping_program(self) -> Result<Self> {
        let plan = Plan::empty(&self, false)?;
        let mut wired = plan.wired.iter().flat_map(|agent| programs(&plan.job, agent));
        let found = wired.find_map(|program| find_program(program, &self.env));
        Ok(Self { program: found.unwrap_or(self.program.clone()), ..self.clone() })
    }
}

pub fn status(site: &Site) -> Result<Status> {
    let bare = Plan::empty(site, false)?;
    let (root, job) = (site.root.clone(), &bare.job);
    let names = |all: &[&str]| all.iter().map(|name| String::from(*name)).collect::<Vec<_>>();
    if bare.wired.is_empty() {
        return Ok(Status { root, agents: Vec::new(), rivals: names(&job.rivals.0) });
    }
    let view = Plan::wiring(site, &names(&bare.wired))?.view();
    let is_trusted = || {
        let hooks = read(&site.main.join(codex::HOOKS)).ok().flatten().unwrap_or_default();
        // Codex takes nothing but plain JSON.
        serde_json::from_str::<serde_json::Value>(&hooks).is_ok()
            && trust::file(site)
                .is_some_and(|file| trust::holds(job, &read_if_there(&file), &hooks))
    };
    let agent = |id: &&str| {
        let commands = programs(job, id);
        let changes = view.changes.iter().filter(|change| change.agents.iter().any(|it| it == id));
        AgentStatus {
            id: String::from(*id),
            has_hooks: !hook_programs(job, id).is_empty(),
            has_mcp: server_program(job, id).is_some(),
            is_found: commands.iter().all(|program| find_program(program, &site.env).is_some()),
            commands,
            stale: changes.map(|change| change.path.clone()).collect(),
            is_trusted: (*id == "codex").then(is_trusted),
            hooks_off: switches::hooks_off(job, id),
            mcp_off: switches::server_off(job, id),
        }
    };
    Ok(Status {
        root,
        agents: bare.wired.iter().map(agent).collect(),
        rivals: view.migrates.clone(),
    })
}
