//! Which agents there are, and which one serves when none is named.

use flowsmith_agents::Spec;
use flowsmith_host::{Env, can_start, find_program};
use flowsmith_protocol::{AgentView, QuotaWindow, rpc::Error};
use futures_util::future::join_all;

use crate::{
    config::UserConfig,
    daemon::{Daemon, now},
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
}

impl Daemon {
    pub(crate) fn config(&self) -> Result<UserConfig> {
        UserConfig::read(&self.paths.config())
    }

    /// `env`, with the login shell's PATH added if the agent's program or its interpreter needs that.
    pub(crate) async fn env_for(&self, spec: &Spec, env: &Env) -> Env {
        if can_start(&spec.program, env) { env.clone() } else { self.with_login_path(env).await }
    }

    async fn is_installed(&self, spec: &Spec, env: &Env) -> bool {
        find_program(&spec.program, &self.env_for(spec, env).await).is_some()
    }

    /// The agent that is named, or configured, or else the first that is installed.
    pub(crate) async fn choose(
        &self,
        config: &UserConfig,
        named: Option<&str>,
        env: &Env,
    ) -> Result<Spec> {
        const NONE_NEEDED: &str = "`flowsmith demo` shows a run without any agent.";
        if let Some(spec) =
            named.or(config.agent.as_deref()).map(|id| config.spec(id)).transpose()?
        {
            if self.is_installed(&spec, env).await {
                return Ok(spec);
            }
            let install = spec
                .install
                .as_ref()
                .map(|command| format!("Install it with `{command}`. "))
                .unwrap_or_default();
            let error = Error::refused(format!(
                "{} is not installed: no program {} was found",
                spec.name,
                spec.program.display()
            ));
            return Err(error.hint(install + NONE_NEEDED));
        }
        for spec in config.specs() {
            if self.is_installed(&spec, env).await {
                return Ok(spec);
            }
        }
        let commands: String = config
            .specs()
            .iter()
            .take(3)
            .filter_map(|spec| Some(format!("  {}\n", spec.install.as_ref()?)))
            .collect();
        let hint = format!(
            "Install one, and sign in to it:\n{commands}`flowsmith agents` lists more. {NONE_NEEDED}"
        );
        Err(Error::refused("no coding agent is installed").hint(hint))
    }

    pub(crate) fn note_quota(&self, agent: &str, windows: Vec<QuotaWindow>) {
        let report = serde_json::json!({"at": now(), "windows": windows}).to_string();
        // A meter that is out of date says so, and must not cost the turn.
        let _ = self.core.lock().ledger.set_facts(vec![(format!("quota/{agent}"), Some(report))]);
    }

    pub(crate) async fn list_agents(&self, env: &Env) -> Result<Vec<AgentView>> {
        let specs = self.config()?.specs();
        Ok(join_all(
            specs.iter().map(|spec| async {
                self.driver.detect(spec, &self.env_for(spec, env).await).await
            }),
        )
        .await)
    }
}
