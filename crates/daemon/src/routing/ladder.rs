//! What small, medium and large mean to each agent, where that is known.

use flowsmith_failure::Result;
use flowsmith_home::config::UserConfig;
use flowsmith_host::Env;
use flowsmith_protocol::method::{ModelSize, RoutePin};

use crate::daemon::Daemon;

const SIZES: [ModelSize; 3] = [ModelSize::Small, ModelSize::Medium, ModelSize::Large];
/// Claude Code's own aliases, which follow its newest models.
const CLAUDE_MODELS: [&str; 3] = ["haiku", "sonnet", "opus"];
const EFFORTS: [&str; 3] = ["low", "medium", "high"];

/// A model and an effort. With neither, the agent's default serves.
type Rung = (Option<String>, Option<String>);

pub(super) struct Ladder {
    pub(super) agent: String,
    rungs: [Rung; 3],
    /// The ids of the models that it is known to have.
    models: Vec<String>,
}

impl Ladder {
    pub(super) fn has_sizes(&self) -> bool {
        self.rungs.iter().any(|rung| *rung != (None, None))
    }

    pub(super) fn rung(&self, size: ModelSize) -> Rung {
        self.rungs[size as usize].clone()
    }

    pub(super) fn offers(&self, model: &str) -> bool {
        self.models.iter().any(|own| own == model) || self.size_of(Some(model), None).is_some()
    }

    /// A full name such as `claude-opus-5` has the size of the alias in it.
    pub(super) fn size_of(&self, model: Option<&str>, effort: Option<&str>) -> Option<ModelSize> {
        let fits = |size: &ModelSize| match &self.rungs[*size as usize] {
            (Some(own), _) if CLAUDE_MODELS.contains(&&**own) => {
                model.is_some_and(|model| model.to_lowercase().contains(own))
            }
            (Some(own), _) => model == Some(own),
            (None, own) => self.has_sizes() && model.is_none() && effort == own.as_deref(),
        };
        SIZES.into_iter().find(fits)
    }
}

impl Daemon {
    /// It asks no CLI, and goes by the models that were last listed.
    pub(super) fn ladder(&self, config: &UserConfig, agent: &str) -> Ladder {
        let (listed, added) = self.known_models(agent).unwrap_or_default();
        let default = listed.iter().find(|model| model.is_default);
        let has_efforts = default.map_or(agent == "codex", |model| {
            EFFORTS.iter().all(|effort| model.efforts.iter().any(|own| own == effort))
        });
        let rungs = SIZES.map(|size| match config.routing.model(agent, size) {
            Some(model) => (Some(model.clone()), None),
            None if agent == "claude" => (Some(CLAUDE_MODELS[size as usize].into()), None),
            None => (None, has_efforts.then(|| EFFORTS[size as usize].into())),
        });
        let models = listed.into_iter().map(|model| model.id).chain(added).collect();
        Ladder { agent: agent.into(), rungs, models }
    }

    /// Of the installed agents that may be chosen, in order of preference.
    pub(super) async fn ladders(
        &self,
        config: &UserConfig,
        pin: Option<&RoutePin>,
        env: &Env,
    ) -> Result<Vec<Ladder>> {
        let listed = config.routing.agents.iter().map(|name| config.routed_agent(name));
        let mut ids = listed.collect::<Result<Vec<_>>>()?;
        if ids.is_empty() {
            ids.extend(
                config.default_agent().map(|id| config.spec(id)).transpose()?.map(|it| it.id),
            );
            ids.extend(config.specs().into_iter().map(|spec| spec.id));
        }
        ids.extend(pin.and_then(|pin| pin.agent.clone()));
        let mut ladders = Vec::<Ladder>::new();
        for id in ids {
            if ladders.iter().all(|it| it.agent != id)
                && self.is_installed(&config.spec(&id)?, env).await
            {
                ladders.push(self.ladder(config, &id));
            }
        }
        Ok(ladders)
    }
}
