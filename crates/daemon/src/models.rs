//! Each agent's models: those that its CLI last listed, and those that a person added.

use flowsmith_failure::{Explained, Result};
use flowsmith_home::config::is_auto;
use flowsmith_host::now;
use flowsmith_protocol::{
    ModelView, Timestamp,
    method::{AUTO_AGENT, ModelChange, ModelList, Models},
    rpc::Error,
};
use serde::{Deserialize, Serialize};

use crate::daemon::{Daemon, inherit};

const FRESH_MS: u64 = 7 * 24 * 60 * 60 * 1000;
const MAX_ID_BYTES: usize = 500;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Known {
    listed: Vec<ModelView>,
    listed_at: Timestamp,
    added: Vec<String>,
}

fn key(agent: &str) -> String {
    format!("models/{agent}")
}

fn read(text: Option<String>) -> Result<Known> {
    text.map_or(Ok(Known::default()), |text| serde_json::from_str(&text).explained())
}

impl Daemon {
    /// Those last listed and those added, without asking the CLI.
    pub(crate) fn known_models(&self, agent: &str) -> Result<(Vec<ModelView>, Vec<String>)> {
        read(self.core.lock().ledger.fact(&key(agent))?).map(|known| (known.listed, known.added))
    }

    pub(crate) async fn models(
        &self,
        ModelList { agent, refresh, change, env }: ModelList,
    ) -> Result<Models> {
        if is_auto(agent.as_deref()) && change.is_none() {
            let (models, added, fault) = Default::default();
            return Ok(Models { agent: AUTO_AGENT.into(), models, added, fault });
        }
        let env = self.env_or_own(inherit(env)).await;
        let spec = self.choose(&self.config()?, agent.as_deref(), &env).await?;
        let key = key(&spec.id);
        let known = read(self.core.lock().ledger.fact(&key)?)?;
        let is_due = change.is_none()
            && (known.listed.is_empty() || now().saturating_sub(known.listed_at) > FRESH_MS);
        let listing = if refresh || is_due {
            self.driver.models(&spec, &self.env_for(&spec, &env).await).await
        } else {
            Ok(Vec::new())
        };

        let ledger = &mut self.core.lock().ledger;
        let mut known = read(ledger.fact(&key)?)?;
        // A listing that fails or is empty keeps the one before it.
        if let Some(listed) = listing.as_ref().ok().filter(|listed| !listed.is_empty()) {
            (known.listed, known.listed_at) = (listed.clone(), now());
        }
        match change {
            Some(ModelChange::Add { id }) if !(1..=MAX_ID_BYTES).contains(&id.trim().len()) => {
                return Err(Error::invalid(format!("a model's id has 1 to {MAX_ID_BYTES} bytes")));
            }
            Some(ModelChange::Add { id }) => {
                known.added.extend(Some(id.trim().into()).filter(|id| !known.added.contains(id)))
            }
            Some(ModelChange::Remove { id }) if !known.added.contains(&id) => {
                return Err(Error::refused(format!(
                    "you have added no model `{id}` to {}",
                    spec.id
                )));
            }
            Some(ModelChange::Remove { id }) => known.added.retain(|other| *other != id),
            None => {}
        }
        ledger.set_facts(vec![(key, Some(serde_json::to_string(&known).explained()?))])?;

        let unlisted =
            known.added.iter().filter(|id| known.listed.iter().all(|model| model.id != **id));
        let unlisted = unlisted.map(|id| ModelView {
            id: id.clone(),
            name: id.clone(),
            ..ModelView::default()
        });
        Ok(Models {
            agent: spec.id,
            models: known.listed.iter().cloned().chain(unlisted).collect(),
            added: known.added,
            fault: listing.err(),
        })
    }
}
