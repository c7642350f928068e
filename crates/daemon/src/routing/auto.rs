//! `auto` as an agent: it is replaced by a real one before a run or a message is stored.

use std::{path::Path, sync::Arc};

use flowsmith_engine::{Kind, Plan, Role, session::Session};
use flowsmith_failure::Result;
use flowsmith_home::config::{UserConfig, is_auto};
use flowsmith_host::Env;
use flowsmith_protocol::method::{Route, RunRequest};

use super::Question;
use crate::daemon::Daemon;

/// Past it the oldest choice goes untold.
const MAX_UNTOLD: usize = 64;

impl Daemon {
    /// It always has an agent. An empty `model` is none.
    pub(crate) async fn route_for_work(
        self: &Arc<Self>,
        config: &UserConfig,
        (folder, env): (&Path, &Env),
        task: &str,
        model: Option<&str>,
    ) -> Result<Route> {
        let model = model.filter(|model| !model.is_empty());
        let route = self.answer_route(Question { config, folder, env, task, model }).await?;
        if route.agent.is_none() {
            let first = config.routing.agents.first();
            self.choose(config, first.map(String::as_str), env).await?;
        }
        Ok(route)
    }

    /// Puts the choice wherever the request or a step says `auto`. `None` if none that counts does.
    pub(crate) async fn route_run(
        self: &Arc<Self>,
        config: &UserConfig,
        at: (&Path, &Env),
        task: &str,
        request: &mut RunRequest,
        plan: &mut Plan,
    ) -> Result<Option<Route>> {
        let is_the_runs = is_auto(request.agent.as_deref().or(config.agent.as_deref()));
        request.agent.take_if(|_| is_the_runs);
        let is_wanted = |agent: &Option<String>| match agent.as_deref() {
            Some(agent) if !agent.contains('{') => is_auto(Some(agent)),
            _ => is_the_runs && plan.race.is_none(),
        };
        if !plan.agents().any(|step| is_wanted(&step.agent)) {
            return Ok(None);
        }
        let model = request.model.as_deref().filter(|_| is_the_runs);
        let mut route = self.route_for_work(config, at, task, model).await?;
        if is_the_runs {
            route.effort = request.effort.take().or(route.effort);
            (request.agent, request.model) = (route.agent.clone(), route.model.clone());
            request.effort.clone_from(&route.effort);
        }
        for step in &mut plan.steps {
            if let Kind::Agent(step) = &mut step.kind
                && is_auto(step.agent.as_deref())
            {
                if step.model.is_none() {
                    step.model.clone_from(&route.model);
                    step.effort = step.effort.take().or(route.effort.clone());
                }
                step.agent.clone_from(&route.agent);
            }
            if let Some(Role::Stage(stage)) = &mut step.role
                && is_auto(stage.agent.as_deref())
            {
                stage.model = stage.model.take().or(route.model.clone());
                stage.agent.clone_from(&route.agent);
            }
        }
        Ok(Some(route))
    }

    /// Has the choice open the transcript of the next turn of `owner`, which is a run's id or a message's command.
    pub(crate) fn tell_route(&self, owner: String, route: &Route) {
        let Route { role, confidence, reason, .. } = route;
        let (who, percent) = (route.worker(), (confidence * 100.0).round());
        let mut untold = self.routers.untold.lock();
        untold.truncate(MAX_UNTOLD - 1);
        untold
            .push_front((owner, format!("Routed to {who} as {role} work ({percent}%). {reason}")));
    }

    pub(crate) fn untold_route(&self, session: &Session) -> Option<String> {
        let owner = session.run.map(|run| run.to_string()).or(session.message.command.clone())?;
        let mut untold = self.routers.untold.lock();
        let at = untold.iter().position(|(own, _)| *own == owner)?;
        Some(untold.remove(at)?.1)
    }
}
