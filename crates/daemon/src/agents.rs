//! Which agents there are, and which one serves when none is named.

use flowsmith_agents::Spec;
use flowsmith_host::{Env, find_program};
use flowsmith_protocol::{AgentView, rpc::Error};
use futures_util::future::join_all;

use crate::{
    config::UserConfig,
    daemon::Daemon,
    failure::{Explained, Result},
};

/// The scripted agent inside this binary. It is never picked unasked.
pub(crate) const DEMO: &str = "demo";

impl UserConfig {
    /// In order of preference.
    pub(crate) fn specs(&self) -> Vec<Spec> {
        let custom = self.agents.iter().map(|(id, agent)| {
            let env = agent.env.iter().map(|(name, value)| (name.into(), value.into()));
            Spec::acp(id, &agent.command, env.collect())
        });
        let known =
            Spec::supported().into_iter().filter(|spec| !self.agents.contains_key(&spec.id));
        known.chain(custom).collect()
    }

    pub(crate) fn spec(&self, id: &str) -> Result<Spec> {
        match self.specs().into_iter().find(|spec| spec.id.eq_ignore_ascii_case(id.trim())) {
            Some(spec) => Ok(spec),
            None if id == DEMO => {
                let program = flowsmith_host::current_exe().explained()?;
                Ok(Spec::acp(DEMO, [program.into_os_string(), "scripted-agent".into()], Vec::new()))
            }
            None => Spec::find(id).map_err(|error| {
                Error::invalid(error.to_string())
                    .hint("`flowsmith agents` shows what is installed.")
            }),
        }
    }

    /// The agent with this id, if its program is there.
    pub(crate) fn installed(&self, id: &str, env: &Env) -> Result<Spec> {
        let spec = self.spec(id)?;
        if find_program(&spec.program, env).is_some() {
            return Ok(spec);
        }
        let install = spec.install.as_ref().map(|command| format!("Install it with `{command}`. "));
        let hint = format!(
            "{}`flowsmith demo` shows a run without any agent.",
            install.unwrap_or_default()
        );
        Err(Error::refused(format!(
            "{} is not installed: no program {} was found",
            spec.name,
            spec.program.display()
        ))
        .hint(hint))
    }

    /// The agent that is named, or configured, or else the first that is installed.
    pub(crate) fn choose(&self, named: Option<&str>, env: &Env) -> Result<Spec> {
        if let Some(id) = named.or(self.agent.as_deref()) {
            return self.installed(id, env);
        }
        self.specs().into_iter().find(|spec| find_program(&spec.program, env).is_some()).ok_or_else(|| {
            let commands: String = self.specs().iter().filter_map(|spec| Some(format!("  {}\n", spec.install.as_ref()?))).collect();
            let hint = format!("Install one, and sign in to it:\n{commands}`flowsmith demo` shows a run without any agent.");
            Error::refused("no coding agent is installed").hint(hint)
        })
    }
}

impl Daemon {
    pub(crate) fn config(&self) -> Result<UserConfig> {
        UserConfig::read(&self.paths.config())
    }

    pub(crate) async fn list_agents(&self, env: &Env) -> Result<Vec<AgentView>> {
        let specs = self.config()?.specs();
        Ok(join_all(specs.iter().map(|spec| self.driver.detect(spec, env))).await)
    }
}
