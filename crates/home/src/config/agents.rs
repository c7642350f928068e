//! The agents that the settings name, over those that Flowsmith knows.

use flowsmith_agents::{Settings, Spec};
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{method::AUTO_AGENT, rpc::Error};

use super::UserConfig;

/// The scripted agent inside this binary. It is never picked unasked.
pub const DEMO: &str = "demo";

/// Some CLIs take 500 MB to start.
pub const LOOKS_AT_ONCE: usize = 4;

pub fn is_auto(agent: Option<&str>) -> bool {
    agent.is_some_and(|agent| agent.trim().eq_ignore_ascii_case(AUTO_AGENT))
}

impl UserConfig {
    /// In order of preference.
    pub fn specs(&self) -> Vec<Spec> {
        let mut specs = Spec::supported();
        for (id, own) in &self.agents {
            let env = own.env.iter().map(|(name, value)| (name.into(), value.into())).collect();
            let command = own.command.iter().map(Into::into).collect();
            let settings = Settings {
                command,
                env,
                proxy: own.proxy.clone(),
                time_zone: own.time_zone.clone(),
            };
            match specs.iter_mut().find(|spec| spec.id.eq_ignore_ascii_case(id)) {
                Some(known) => *known = known.clone().with(settings),
                None => specs.push(Spec::acp(id, &own.command, Vec::new()).with(settings)),
            }
        }
        specs
    }

    /// `None` also for `auto`, which needs a task to choose by.
    pub fn default_agent(&self) -> Option<&str> {
        self.agent.as_deref().filter(|id| !is_auto(Some(id)))
    }

    pub fn spec(&self, id: &str) -> Result<Spec> {
        match self.specs().into_iter().find(|spec| spec.id.eq_ignore_ascii_case(id.trim())) {
            Some(spec) => Ok(spec),
            None if id == DEMO => {
                let program = flowsmith_host::current_exe().explained()?;
                Ok(Spec::acp(DEMO, [program.into_os_string(), "scripted-agent".into()], Vec::new()))
            }
            None if is_auto(Some(id)) => Err(Error::invalid(
                "`auto` cannot stand for an agent here",
            )
            .hint(
                "It serves a run, a step and a chat. `flowsmith agents` shows what is installed.",
            )),
            None => {
                let ids = Vec::from_iter(self.specs().into_iter().map(|spec| spec.id)).join(", ");
                let id = id.trim().to_lowercase();
                Err(Error::invalid(format!("there is no agent called `{id}`; use one of: {ids}"))
                    .hint("`flowsmith agents` shows what is installed."))
            }
        }
    }
}
