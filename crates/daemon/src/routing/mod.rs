//! Routing: who should take a task. `flowsmith_routing` decides; this finds the agents, and keeps what it learns.

mod auto;
mod finished;
mod ladder;
mod manage;
mod shelf;

use std::{collections::VecDeque, path::Path, sync::Arc};

use flowsmith_failure::{Result, blocking};
use flowsmith_home::config::UserConfig;
use flowsmith_host::{Env, now};
use flowsmith_protocol::{
    method::{Route, RouteAsk, Standpoint},
    rpc::Error,
};
use flowsmith_routing::{Candidate, Policy, Task, difficulty};
use flowsmith_text::Embedder;
use parking_lot::Mutex;

pub(crate) use self::finished::{Finished, is_telling};
use self::{ladder::Ladder, shelf::Shelf};
use crate::daemon::{Daemon, inherit};

/// Below it a hint would be wrong too often to be worth its tokens.
const HINT_CONFIDENCE: f64 = 0.7;
/// Shorter prompts, such as "fix it", lean on the conversation.
const HINT_TOKENS: usize = 5;

#[derive(Default)]
pub(crate) struct Routers {
    shelf: Shelf,
    /// Held while runs that have finished are learned from.
    catching_up: tokio::sync::Mutex<()>,
    /// Choices that the first turn of a run or message is yet to tell.
    untold: Mutex<VecDeque<(String, String)>>,
}

/// A task, and all that its route depends on.
struct Question<'a> {
    config: &'a UserConfig,
    folder: &'a Path,
    env: &'a Env,
    task: &'a str,
    /// The person's own choice.
    model: Option<&'a str>,
}

async fn read(text: &str, embedder: Option<Arc<Embedder>>) -> Result<Task> {
    let text = text.to_owned();
    blocking(move || Ok(Task::new(&text, embedder.as_deref()))).await
}

fn require_task(task: &str) -> Result<()> {
    if task.trim().is_empty() {
        return Err(Error::invalid("the task is empty").hint(
            "Say what is to be done, as in `flowsmith route \"add tests for the parser\"`.",
        ));
    }
    Ok(())
}

impl Daemon {
    pub(crate) async fn route(self: &Arc<Self>, RouteAsk { at, task }: RouteAsk) -> Result<Route> {
        require_task(&task)?;
        let (config, env) = (&self.config()?, &self.env_or_own(inherit(at.env)).await);
        // As a search does, it begins the model's download and does not wait for it.
        self.embedder(env).await;
        self.answer_route(Question { config, folder: &at.folder, env, task: &task, model: None })
            .await
    }

    /// One line for a prompt hook, unless routing is unsure. It starts no process.
    pub(crate) async fn route_hint(
        self: &Arc<Self>,
        at: &Standpoint,
        task: &str,
    ) -> Option<String> {
        let parts = self.config().ok()?.routing.parts();
        let place = self.memory_places(at).await.ok()?.into_iter().next()?;
        let learned = self.learned_in(&place).await.unwrap_or_default();
        let task = read(task, self.embedder_if_here(&place.env).await).await.ok()?;
        let guess = learned.guess(&task, parts);
        let is_sure = guess.confidence >= HINT_CONFIDENCE
            && flowsmith_text::tokens(task.text()) >= HINT_TOKENS;
        is_sure.then(|| {
            let (role, size) = (guess.role, difficulty(&task, guess.role));
            let percent = (guess.confidence * 100.0).round();
            format!("Routing: this looks like {role} work ({percent}%), for a {size} model.")
        })
    }

    async fn answer_route(self: &Arc<Self>, question: Question<'_>) -> Result<Route> {
        let Question { config, folder, env, task, model } = question;
        self.catch_up_on_runs().await;
        let (settings, mut reasons) = (&config.routing, Vec::new());
        let place = self.routing_place(folder, Some(env)).await?;
        let learned = match &place {
            Some(place) => self.learned_in(place).await,
            None => Ok(Arc::default()),
        };
        let learned = learned.unwrap_or_else(|error| {
            reasons.push(format!("What was learned here is left out: {error}."));
            Arc::default()
        });
        let embedder = self.embedder_if_here(env).await;
        let task = read(task, embedder.clone()).await?;
        let guess = learned.guess(&task, settings.parts());
        reasons.push(guess.reason);
        if !task.is_embedded() {
            let why = match embedder {
                Some(_) => "reads only English",
                None if config.memory.vectors => "is not here",
                None => "is switched off",
            };
            reasons.push(format!("It went by words alone, as the embedding model {why}."));
        }

        let pin = config.pins()?.into_iter().find(|pin| pin.role == guess.role);
        let mut ladders = self.ladders(config, pin.as_ref(), env).await?;
        // A model belongs to one vendor.
        if let Some(model) = model.filter(|model| ladders.iter().any(|it| it.offers(model))) {
            ladders.retain(|it| it.offers(model));
        }
        let candidate = |it: &Ladder| Candidate {
            agent: it.agent.clone(),
            has_sizes: it.has_sizes() && model.is_none(),
        };
        let policy = Policy {
            candidates: &Vec::from_iter(ladders.iter().map(candidate)),
            pin: pin.as_ref(),
            parts: settings.parts(),
            breaker: settings.breaker(),
            now: now(),
        };
        let choice = learned.choose(&task, guess.role, &policy);
        reasons.extend(choice.reasons);
        let ladder = ladders.iter().find(|it| Some(&it.agent) == choice.agent.as_ref());
        let pinned = pin.filter(|pin| pin.agent == choice.agent).and_then(|pin| pin.model);
        let (model, effort) = match (model, pinned) {
            (Some(model), _) => {
                reasons.push("The model is the one that you named.".into());
                (Some(model.into()), None)
            }
            (None, Some(model)) => {
                reasons.push("The model is pinned.".into());
                (Some(model), None)
            }
            (None, None) => ladder.map(|it| it.rung(choice.size)).unwrap_or_default(),
        };
        Ok(Route {
            role: guess.role,
            confidence: guess.confidence,
            alternatives: guess.alternatives,
            agent: choice.agent,
            size: choice.size,
            model,
            effort,
            reason: reasons.join(" "),
            embedded: task.is_embedded(),
        })
    }
}
