//! A person's message: who answers it, and what goes with it.

use std::sync::Arc;

use flowsmith_engine::session::{Input, Message};
use flowsmith_failure::{Explained, Result, require_folder};
use flowsmith_home::config::is_auto;
use flowsmith_inventory::{Site, assets};
use flowsmith_protocol::{Confinement, SessionView, Tier, method::SessionSend, rpc::Error};
use flowsmith_sandbox::refuse_the_home;

use super::Opening;
use crate::daemon::{Core, Daemon, inherit};

impl Daemon {
    pub(crate) async fn chat(self: &Arc<Self>, params: SessionSend) -> Result<SessionView> {
        let SessionSend {
            command,
            session,
            folder,
            message: prompt,
            mut agent,
            mut model,
            mut effort,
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
            if let Some(view) = core.sent_by(&command)? {
                return Ok(view);
            }
            let known = session.map(|id| core.session(id).map(|live| &live.session)).transpose()?;
            if let Some((id, run)) = session.zip(known.and_then(|known| known.run)) {
                let hint =
                    format!("Give its agent feedback with `flowsmith rewind {run} STEP -m TEXT`.");
                return Err(Error::refused(format!("{id} belongs to the run {run}")).hint(hint));
            }
            if let Some(known) = known.filter(|known| known.message.meditates) {
                return Err(Error::refused(format!("{} is a meditation", known.id))
                    .hint("Start a chat, or run `flowsmith meditate` again."));
            }
            (
                known.map(|known| known.newest().clone()),
                known.map_or(folder, |known| known.folder.clone()),
            )
        };
        if prompt.trim().is_empty() {
            return Err(Error::invalid("the message is empty"));
        }
        self.require_workable(&self.core.lock(), &folder)?;
        require_folder(&folder)?;
        let config = self.config()?;
        agent = agent.or(last.as_ref().map(|last| last.agent.clone()));
        let mut route = None;
        if is_auto(agent.as_deref().or(config.agent.as_deref())) {
            let mut chosen =
                self.route_for_work(&config, (&folder, &env), &prompt, model.as_deref()).await?;
            chosen.effort = effort.filter(|word| !word.is_empty()).or(chosen.effort);
            // Empty ones keep the last turn's from being carried over.
            [model, effort] =
                [&chosen.model, &chosen.effort].map(|it| Some(it.clone().unwrap_or_default()));
            (agent, route) = (chosen.agent.clone(), Some(chosen));
        }
        let agent = self.choose(&config, agent.as_deref(), &env).await?.id;
        let expansion =
            assets::expand(&Site { env: env.clone(), folder: folder.clone() }, &agent, &prompt)
                .await
                .explained()?;
        let (prompt, typed) = match expansion {
            Some(expansion) => (expansion.prompt, Some(prompt)),
            None => (prompt, None),
        };
        let last = last.unwrap_or_default();
        // A model and an effort belong to one vendor. An empty one asks for the agent's own default.
        let carried = |new: Option<String>, old: Option<String>| {
            new.or(old.filter(|_| last.agent == agent)).filter(|word| !word.is_empty())
        };
        let tier = tier.unwrap_or(last.tier);
        let confinement = self.warden().confinement(tier).await?;
        if tier == Tier::WorkspaceWrite && confinement != Confinement::Unconfined {
            refuse_the_home(&folder, &env)?;
        }
        let (id, _stays_in_memory) = match session {
            Some(id) => (id, Some(self.core.lock().session(id)?.changed.subscribe())),
            None => (self.core.lock().ledger.ids.next_session(), None),
        };
        let continuity = config.continuity(continuity.or_from(&last.continuity))?;
        let copies = self.attach(&id.to_string(), &attachments).await;
        let mut core = self.core.lock();
        // Before a failed copy counts: the same command may have been carried out meanwhile, and taken the uploads.
        if let Some(view) = core.sent_by(&command)? {
            return Ok(view);
        }
        self.require_workable(&core, &folder)?;
        let mut message = Message {
            model: carried(model, last.model.clone()),
            effort: carried(effort, last.effort.clone()),
            orchestrates: orchestrate.unwrap_or(last.orchestrates),
            continuity,
            confinement,
            attachments: copies?,
            command: Some(command.clone()),
            agent,
            tier,
            prompt,
            typed,
            number: 1,
            ..Message::default()
        };
        route.iter().for_each(|route| self.tell_route(command.clone(), route));
        if session.is_some() {
            let live = core.session(id)?;
            (message.number, live.env) = (live.session.next_number(), inherited);
            self.feed_session(&mut core, id, Input::Send(message.clone()), Some(&command))?;
        } else {
            self.open_session(
                &mut core,
                id,
                Opening { folder, run: None, parent: None, env: inherited },
                message.clone(),
            )?;
        }
        self.drop_uploads(&attachments);
        core.session_view(id, Some(message.number))
    }
}

impl Core {
    /// The turn that a command has already sent.
    pub(crate) fn sent_by(&mut self, command: &str) -> Result<Option<SessionView>> {
        let Some(id) = self.ledger.receipt(command)?.and_then(|stream| stream.parse().ok()) else {
            return Ok(None);
        };
        let turn = self.session(id)?.session.turn_of(command);
        self.session_view(id, turn).map(Some)
    }
}
