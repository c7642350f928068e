//! A person's message: who answers it, and what goes with it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_engine::session::{Input, Message};
use flowsmith_inventory::{Site, assets};
use flowsmith_protocol::{Confinement, SessionView, Tier, method::SessionSend, rpc::Error};

use super::Opening;
use crate::{
    auth::new_token,
    confine,
    daemon::{Core, Daemon, inherit},
    failure::{Explained, Result, require_folder},
};

const MAX_ATTACHMENTS: usize = 32;
const MAX_ATTACHMENT_BYTES: u64 = 100 << 20;

impl Daemon {
    pub(crate) async fn chat(self: &Arc<Self>, params: SessionSend) -> Result<SessionView> {
        let SessionSend {
            command,
            session,
            folder,
            message: prompt,
            agent,
            model,
            effort,
            tier,
            attachments,
            orchestrate,
            continuity,
            env,
        } = params;
        let inherited = inherit(env);
        let env = self.env_or_own(inherited.clone()).await;
        let (last, folder) = {
            let mut core = self.core.lock();
            if let Some(view) = sent_by(&mut core, &command)? {
                return Ok(view);
            }
            let known = session.map(|id| core.session(id).map(|live| &live.session)).transpose()?;
            if let Some((id, run)) = session.zip(known.and_then(|known| known.run)) {
                let hint =
                    format!("Give its agent feedback with `flowsmith rewind {run} STEP -m TEXT`.");
                return Err(Error::refused(format!("{id} belongs to the run {run}")).hint(hint));
            }
            (
                known.map(|known| known.newest().clone()),
                known.map_or(folder, |known| known.folder.clone()),
            )
        };
        if prompt.trim().is_empty() {
            return Err(Error::invalid("the message is empty"));
        }
        require_folder(&folder)?;
        let config = self.config()?;
        let agent = self
            .choose(&config, agent.as_deref().or(last.as_ref().map(|last| &*last.agent)), &env)
            .await?
            .id;
        let expansion =
            assets::expand(&Site { env: env.clone(), folder: folder.clone() }, &agent, &prompt)
                .await
                .explained()?;
        let prompt = expansion.map_or(prompt, |expansion| expansion.prompt);
        let last = last.unwrap_or_default();
        // A model and an effort belong to one vendor. An empty one asks for the agent's own default.
        let carried = |new: Option<String>, old: Option<String>| {
            new.or(old.filter(|_| last.agent == agent)).filter(|word| !word.is_empty())
        };
        let tier = tier.unwrap_or(last.tier);
        let confinement = self.confinement(tier).await?;
        if tier == Tier::WorkspaceWrite && confinement != Confinement::Unconfined {
            confine::refuse_the_home(&folder, &env)?;
        }
        let (id, _stays_in_memory) = match session {
            Some(id) => (id, Some(self.core.lock().session(id)?.changed.subscribe())),
            None => (self.core.lock().ledger.ids.next_session(), None),
        };
        let mut message = Message {
            model: carried(model, last.model.clone()),
            effort: carried(effort, last.effort.clone()),
            orchestrates: orchestrate.unwrap_or(last.orchestrates),
            continuity: config.continuity(continuity.or_from(&last.continuity))?,
            confinement,
            attachments: self.attach(&id.to_string(), attachments).await?,
            command: Some(command.clone()),
            agent,
            tier,
            prompt,
            number: 1,
            needs_git: false,
        };
        let mut core = self.core.lock();
        if let Some(view) = sent_by(&mut core, &command)? {
            return Ok(view);
        }
        if session.is_some() {
            let live = core.session(id)?;
            (message.number, live.env) = (live.session.newest().number + 1, inherited);
            self.feed_session(&mut core, id, Input::Send(message.clone()), Some(&command))?;
        } else {
            self.open_session(
                &mut core,
                id,
                Opening { folder, run: None, parent: None, env: inherited },
                message.clone(),
            )?;
        }
        core.session_view(id, Some(message.number))
    }

    /// Copies files to where the owner's agents can read them, as they are now.
    async fn attach(&self, owner: &str, files: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        if files.len() > MAX_ATTACHMENTS {
            return Err(Error::invalid(format!(
                "a message has at most {MAX_ATTACHMENTS} attachments"
            )));
        }
        let mut copies = Vec::new();
        for file in &files {
            let found = file
                .metadata()
                .cannot("attach", file)
                .map_err(|error| Error::invalid(error.message))?;
            if !found.is_file() || found.len() > MAX_ATTACHMENT_BYTES {
                return Err(Error::invalid(format!(
                    "cannot attach {}: it is not a file of up to 100 MiB",
                    file.display()
                )));
            }
            let folder = self.paths.artifacts(owner).join("attached").join(&new_token()[..8]);
            copies.push(folder.join(file.file_name().unwrap_or_default()));
        }
        for (file, copy) in files.iter().zip(&copies) {
            fs::create_dir_all(copy.parent().unwrap_or(Path::new("/"))).cannot("write", copy)?;
            tokio::fs::copy(file, copy).await.cannot("attach", file)?;
        }
        Ok(copies)
    }
}

fn sent_by(core: &mut Core, command: &str) -> Result<Option<SessionView>> {
    let Some(id) = core.ledger.receipt(command)?.and_then(|stream| stream.parse().ok()) else {
        return Ok(None);
    };
    let turn = core.session(id)?.session.turn_of(command);
    core.session_view(id, turn).map(Some)
}
