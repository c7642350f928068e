//! Actions that take values and give data. Each is safe to perform twice.

use flowsmith_actions::{Done, undeclared};
use flowsmith_engine::{
    Action,
    run::{Found, Outcome, Place, fenced},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    Capability::Memory,
    Learning, LearningOrigin, LearningSource, LogId, Permit, SearchHit,
    method::{MemoryGet, MemorySearch, MemoryStore},
    rpc::{Error, Reason},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::Job;

/// Words for a reader, data for later steps, and what goes on record.
pub(super) type Acted = (String, Value, Option<Found>);

impl Job {
    pub(super) async fn act(
        &self,
        place: Place,
        action: Action,
        with: &Map<String, Value>,
        permit: &Permit,
        log: LogId,
    ) -> Result<Outcome> {
        let given = || Value::Object(with.clone());
        if action.delivers() {
            return Box::pin(self.deliver(place, action, given(), log)).await;
        }
        let (output, data, found) = match action {
            Action::CapabilitiesCheck => self.check_capabilities(read(given())?).await?,
            Action::ShardsSet => self.set_shards(read(given())?).await?,
            Action::ShardsTick => self.tick_shard(read(given())?).await?,
            _ => self
                .look_up(place, action, with, permit)
                .await
                .map(|(output, data)| (output, data, None))?,
        };
        self.acted(Done::new(output, data), found, log).await
    }

    /// Logs what an action gave, less the run's secrets.
    pub(super) async fn acted(
        &self,
        done: Done,
        found: Option<Found>,
        log: LogId,
    ) -> Result<Outcome> {
        let (Done { mut output, mut data, mut failure }, redactor) = (done, self.redactor().await?);
        failure.iter_mut().chain([&mut output]).for_each(|text| redactor.text(text));
        redactor.value(&mut data);
        if !output.is_empty() {
            self.log(log).bytes(format!("{output}\n").as_bytes())?;
        }
        Ok(Outcome::Acted { output, data, found, failure })
    }

    /// The actions of memory and search.
    async fn look_up(
        &self,
        place: Place,
        action: Action,
        with: &Map<String, Value>,
        permit: &Permit,
    ) -> Result<(String, Value)> {
        if place == Place::Root && action != Action::CodeSearch {
            return Err(Error::refused(format!(
                "{action} needs one project, and the run has several"
            ))
            .hint("Give the step a `project`, or put it inside `for_each: projects`."));
        }
        let daemon = &self.daemon;
        let named = with.get("namespace").and_then(Value::as_str).filter(|it| !it.is_empty());
        // A search that names none keeps to the scope. The others then mean the default one.
        let namespace = named.or((action != Action::MemorySearch).then_some("default"));
        if let Some(namespace) = namespace.filter(|_| permit.scope(Memory).is_some())
            && !permit.allows(Memory, |it| it == namespace)
        {
            return Err(undeclared(permit, Memory, Some(namespace)));
        }
        Ok(match action {
            Action::MemoryStore => self.store(self.params(place, with)?).await?,
            Action::MemoryRead => self.read(self.params(place, with)?).await?,
            Action::MemorySearch => {
                let found = self.search(self.params(place, with)?, permit).await?;
                let line =
                    |it: &Learning| format!("- {}: {}", it.key, it.value.replace('\n', "\n  "));
                let lines: Vec<_> = found.iter().map(line).collect();
                (lines.join("\n"), json!({"count": found.len(), "results": found}))
            }
            Action::CodeSearch => {
                let hits = daemon.search_code(self.params(place, with)?).await?.hits;
                let passage = |it: &SearchHit| {
                    format!("{}:{}-{}\n{}", it.path, it.start_line, it.end_line, fenced(&it.text))
                };
                let passages: Vec<_> = hits.iter().map(passage).collect();
                (passages.join("\n\n"), json!({"count": hits.len(), "results": hits}))
            }
            _ => {
                return Err(Error::failed(format!("{action} is the engine's to carry out")));
            }
        })
    }

    /// An action's keys are those of the method that it calls.
    fn params<T: DeserializeOwned>(&self, place: Place, with: &Map<String, Value>) -> Result<T> {
        let at = crate::daemon::standpoint(self.folder(place)?, self.inherited.as_ref());
        let mut params = serde_json::to_value(at).explained()?;
        with.iter().for_each(|(name, value)| params[name] = value.clone());
        serde_json::from_value(params).explained()
    }

    async fn search(&self, params: MemorySearch, permit: &Permit) -> Result<Vec<Learning>> {
        let is_open = params.namespace.as_ref().is_none_or(String::is_empty);
        let Some(scope) = permit.scope(Memory).filter(|_| is_open) else {
            return self.daemon.search_learnings(params).await;
        };
        let mut found = Vec::new();
        for namespace in scope.iter().filter(|name| permit.allows(Memory, |it| it == *name)) {
            let params = MemorySearch { namespace: Some(namespace.clone()), ..params.clone() };
            found.extend(self.daemon.search_learnings(params).await?);
        }
        found.sort_by(|a, b| b.score.unwrap_or_default().total_cmp(&a.score.unwrap_or_default()));
        found.truncate(params.limit.unwrap_or(usize::MAX));
        Ok(found)
    }

    async fn store(&self, params: MemoryStore) -> Result<(String, Value)> {
        let origin = LearningOrigin {
            source: LearningSource::Step,
            run: Some(self.run),
            ..LearningOrigin::default()
        };
        let stored = self.daemon.store_learning(params, origin).await?;
        let (key, outcome) = (stored.learning.key, stored.outcome);
        Ok((format!("{key}: {outcome}"), json!({"key": key, "outcome": outcome})))
    }

    async fn read(&self, params: MemoryGet) -> Result<(String, Value)> {
        let key = params.key.clone();
        let value = match self.daemon.get_learning(params).await {
            Ok(learning) => Some(learning.value),
            Err(error) if error.data.reason == Reason::NotFound => None,
            Err(error) => return Err(error),
        };
        let data = json!({"key": key, "found": value.is_some(), "value": value});
        Ok((value.unwrap_or_default(), data))
    }
}

pub(super) fn read<T: DeserializeOwned>(with: Value) -> Result<T> {
    serde_path_to_error::deserialize(with)
        .map_err(|error| Error::invalid(format!("under \"with\", {error}")))
}
