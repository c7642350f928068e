//! Which agents there are, and which one serves when none is named.

use flowsmith_agents::Spec;
use flowsmith_failure::Result;
use flowsmith_home::config::{LOOKS_AT_ONCE, UserConfig};
use flowsmith_host::{Env, can_start, find_program};
use flowsmith_protocol::{
    method::{AgentList, AgentStatus},
    rpc::Error,
};
use futures_util::StreamExt;

use crate::daemon::{Daemon, inherit};

impl Daemon {
    pub(crate) fn config(&self) -> Result<UserConfig> {
        UserConfig::read(&self.paths.config())
    }

    /// `env`, with the login shell's PATH added if the agent's program or its interpreter needs that.
    pub(crate) async fn env_for(&self, spec: &Spec, env: &Env) -> Env {
        if can_start(&spec.program, env) { env.clone() } else { self.with_login_path(env).await }
    }

    pub(crate) async fn is_installed(&self, spec: &Spec, env: &Env) -> bool {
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
            named.or(config.default_agent()).map(|id| config.spec(id)).transpose()?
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

    /// All that the agent's program runs with.
    pub(crate) async fn agent_env(&self, spec: &Spec, env: &Env) -> Env {
        spec.environment(&*self.env_for(spec, env).await).into()
    }

    pub(crate) async fn list_agents(
        &self,
        AgentList { updates, env }: AgentList,
    ) -> Result<Vec<AgentStatus>> {
        let (specs, env) = (self.config()?.specs(), self.env_or_own(inherit(env)).await);
        let env = &env;
        let look = |spec| async move {
            let env = self.env_for(spec, env).await;
            let view = self.driver.detect(spec, &env).await;
            let asked = match view.version.as_ref().filter(|_| updates) {
                Some(version) => self.driver.available_update(spec, &env, version).await,
                None => Ok(None),
            };
            AgentStatus {
                view,
                update: asked.clone().unwrap_or_default(),
                update_error: asked.err().map(|fault| fault.message),
            }
        };
        let looks: Vec<_> = specs.iter().map(look).collect();
        Ok(futures_util::stream::iter(looks).buffered(LOOKS_AT_ONCE).collect().await)
    }
}
