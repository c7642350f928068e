//! From what a turn wants to the launch of a process.

use std::{
    collections::BTreeMap,
    error::Error as _,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use flowsmith_agents::{Conversation, Mcp, Setup, Spec, Walls};
use flowsmith_host::{Access, Confined, Error, Launch, create_private_dir, user_id};
use flowsmith_protocol::{Fault, FaultKind, Grant, NativeSession, Tier};
use uuid::Uuid;

use crate::{Turn, fence};

/// What a process was started with. It serves only turns that want the same.
#[derive(PartialEq)]
pub(crate) struct Identity {
    pub agent: Spec,
    model: Option<String>,
    effort: Option<String>,
    tier: Tier,
    confined: Option<Confined>,
    unasked: bool,
    mcp: Option<Mcp>,
    sub_agents: bool,
    granted: Option<Vec<Grant>>,
    writes: Option<Vec<PathBuf>>,
    readable: Vec<PathBuf>,
    cwd: PathBuf,
    pub env: BTreeMap<OsString, OsString>,
}

impl Identity {
    pub fn of(turn: &Turn) -> Self {
        let mut env = turn.agent.environment(&turn.env);
        env.extend(turn.extra_env.iter().cloned());
        Self {
            model: turn.model.clone(),
            effort: turn.effort.clone(),
            confined: turn.confined.clone(),
            unasked: turn.unasked,
            mcp: turn.mcp.clone(),
            sub_agents: turn.sub_agents && turn.granted.is_none(),
            granted: turn.granted.clone(),
            writes: turn.writes.clone(),
            readable: turn.readable.clone(),
            ..Self::plain(&turn.agent, turn.tier, &turn.cwd, env)
        }
    }

    /// The CLI with its own defaults, outside our sandbox.
    pub fn plain(agent: &Spec, tier: Tier, cwd: &Path, env: BTreeMap<OsString, OsString>) -> Self {
        let (model, effort, confined, mcp, granted, writes, readable) = Default::default();
        let (agent, cwd, unasked, sub_agents) = (agent.clone(), cwd.into(), false, true);
        Self {
            agent,
            model,
            effort,
            tier,
            confined,
            unasked,
            mcp,
            sub_agents,
            granted,
            writes,
            readable,
            cwd,
            env,
        }
    }

    /// A file of the user's rules that read-only would not hold against.
    fn loophole(&self) -> Option<PathBuf> {
        let is_exposed = self.tier == Tier::ReadOnly && self.confined.is_none();
        let folders =
            is_exposed.then(|| self.agent.rule_folders(&self.env, user_id(), &self.cwd))?;
        let entries =
            folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        entries.map(|entry| entry.path()).find(|path| path.extension() == Some("rules".as_ref()))
    }

    /// How to start the process, and the state machine for it. `scratch` must outlive the process.
    pub fn launch(
        &self,
        native: Option<&NativeSession>,
        prompt: &str,
        scratch: &Scratch,
    ) -> Result<(Conversation, Launch), Fault> {
        let (spec, mut confined) = (&self.agent, self.confined.clone());
        if let Some(rules) = self.loophole() {
            return Err(
                spec.unheld(&format!("a rule in {} could let a command write", rules.display()))
            );
        }
        if let Some(confined) = &mut confined {
            // An agent that is not there gets no folders made for it.
            let env = self.env.clone().into();
            if flowsmith_host::find_program(&spec.program, &env).is_some() {
                fence::open_state(
                    &mut confined.fence,
                    &spec.state_folders(&self.env, user_id()),
                    &self.cwd,
                );
            }
        }
        let walls = confined.as_ref().map(|one| Walls { network: one.fence.network });
        let fence = confined.as_ref().map(|one| one.fence.clone());
        let locate = fence::locate(fence, &self.cwd, self.writes.as_deref());
        let setup = Setup {
            model: self.model.as_deref(),
            effort: self.effort.as_deref(),
            tier: self.tier,
            walls,
            unasked: self.unasked,
            mcp: self.mcp.as_ref(),
            sub_agents: self.sub_agents,
            granted: self.granted.as_deref(),
            readable: &self.readable,
            cwd: &self.cwd,
            locate: Some(&locate),
            native,
            env: &self.env,
            secret: &Uuid::new_v4().simple().to_string(),
            scratch: scratch.path(),
            prompt,
        };
        let (conversation, command) = Conversation::open(spec, setup)?;
        if !command.files.is_empty() {
            scratch.fill(&command.files).map_err(|error| spec.fault(FaultKind::Exited, &error))?;
            if let Some(confined) = &mut confined {
                confined.fence.set(Access::Read, scratch.path());
            }
        }
        let launch = Launch::new(&spec.program, &self.cwd, self.env.clone().into())
            .args(&spec.args)
            .args(command.args)
            // Some CLIs believe PWD over their real folder, and the caller's is that of another.
            .var("PWD", &self.cwd)
            .confined(confined);
        let launch = Launch { stdin: !command.is_single_turn, ..launch };
        let launch =
            command.env.into_iter().fold(launch, |all, (name, value)| all.var(name, value));
        Ok((conversation, launch))
    }
}

/// A private folder for one process. It is made when it is filled, and goes when dropped.
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub fn new(parent: &Path) -> Self {
        Self(parent.join(Uuid::new_v4().simple().to_string()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn fill(&self, files: &[(&str, String)]) -> Result<(), String> {
        create_private_dir(&self.0).map_err(|error| error.to_string())?;
        let written = files.iter().try_for_each(|(name, text)| fs::write(self.0.join(name), text));
        written.map_err(|error| format!("cannot write in {}: {error}", self.0.display()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Most are never made.
        let _ = fs::remove_dir_all(&self.0);
    }
}

pub(crate) fn cannot_start(spec: &Spec, error: &Error) -> Fault {
    let cause = error.source().map_or(error.to_string(), |source| format!("{error}: {source}"));
    match error {
        Error::NotFound { .. } | Error::NoInterpreter { .. } => {
            spec.fault(FaultKind::NotInstalled, &cause)
        }
        _ => Fault {
            hint: Some("Check the folder and the agent's command.".into()),
            ..Fault::new(FaultKind::Exited, format!("{} could not start: {cause}", spec.name))
        },
    }
}
