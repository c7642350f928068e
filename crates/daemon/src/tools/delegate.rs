//! `delegate`: each task is a session of its own, a lane that a person can see and stop.

use std::path::PathBuf;

use flowsmith_engine::session::{Input, Message};
use flowsmith_failure::Result;
use flowsmith_protocol::{SessionId, TurnOutcome, rpc::Error};
use flowsmith_tools::turn::Task;
use futures_util::future::join_all;

use super::Caller;
use crate::sessions::Opening;

const MAX_AT_ONCE: usize = 8;
const MAX_IN_A_TURN: usize = 32;
/// How much of each delegate's reply goes back.
const REPLY_BYTES: usize = 32 << 10;

impl Caller {
    pub(super) async fn delegate(&self, tasks: Vec<Task>) -> Result<String> {
        let (daemon, id) = (&self.setting.daemon, self.setting.session.id);
        if !(1..=MAX_AT_ONCE).contains(&tasks.len()) {
            return Err(Error::invalid(format!("give 1 to {MAX_AT_ONCE} tasks")));
        }
        let mut briefs = Vec::new();
        for task in tasks {
            briefs.push(self.brief(task).await?);
        }
        let mut lanes = Vec::new();
        let opened = {
            let mut core = daemon.core.lock();
            if core.session(id)?.session.lanes.len() + briefs.len() > MAX_IN_A_TURN {
                return Err(Error::refused(format!(
                    "a turn has at most {MAX_IN_A_TURN} delegates"
                )));
            }
            briefs.into_iter().try_for_each(|(opening, message)| {
                let lane = core.ledger.ids.next_session();
                daemon.open_session(&mut core, lane, opening, message)?;
                lanes.push(lane);
                daemon.feed_session(&mut core, id, Input::Delegated(lane), None)
            })
        };
        let replies: Result<Vec<_>> =
            join_all(lanes.into_iter().map(|lane| self.reply_of(lane))).await.into_iter().collect();
        opened.and(replies).map(|replies| replies.join("\n\n"))
    }

    async fn brief(
        &self,
        Task { task, tier, agent, model, folder }: Task,
    ) -> Result<(Opening, Message)> {
        let (daemon, session, own) =
            (&self.setting.daemon, &self.setting.session, &self.setting.session.message);
        if task.trim().is_empty() {
            return Err(Error::invalid("a task is empty"));
        }
        if tier > own.tier {
            return Err(Error::refused(format!(
                "a delegate cannot have {tier}, since this session has {}",
                own.tier
            )));
        }
        let inside = session
            .folder
            .join(&folder)
            .canonicalize()
            .ok()
            .filter(|inside| inside.is_dir() && inside.starts_with(&session.folder));
        let folder = inside
            .ok_or_else(|| Error::invalid(format!("{folder} is not a folder inside yours")))?;
        let agent = daemon
            .choose(
                &daemon.config()?,
                Some(if agent.is_empty() { &own.agent } else { &agent }),
                &self.setting.env,
            )
            .await?
            .id;
        let is_near = |path: &&PathBuf| path.starts_with(&folder) || folder.starts_with(path);
        let message = Message {
            writes: own.writes.as_ref().map(|all| all.iter().filter(is_near).cloned().collect()),
            number: 1,
            model: Some(model)
                .filter(|model| !model.is_empty())
                .or(own.model.clone().filter(|_| agent == own.agent)),
            continuity: own.continuity.clone(),
            confinement: daemon.warden().confinement(tier).await?,
            prompt: task,
            agent,
            tier,
            ..Message::default()
        };
        Ok((
            Opening {
                folder,
                run: session.run,
                parent: Some(session.id),
                env: Some(self.setting.env.clone()),
            },
            message,
        ))
    }

    async fn reply_of(&self, lane: SessionId) -> Result<String> {
        let daemon = &self.setting.daemon;
        if self.errands.stop.run_until_cancelled(daemon.turn_ended(lane, 1)).await.is_none() {
            daemon.interrupt(lane).await?;
        }
        let session = daemon.turn_ended(lane, 1).await?;
        let turn = session.view(Some(1)).turn;
        daemon.insist(self.setting.session.id, Input::Charged(turn.usage)).await;
        let ending = match session.end.map(|end| end.outcome) {
            Some(TurnOutcome::Failed { fault }) => format!("failed: {}", fault.message),
            Some(TurnOutcome::Interrupted) => {
                "was stopped by the user, and may have done part of its task".into()
            }
            Some(TurnOutcome::Done) | None => "finished".into(),
        };
        Ok(format!(
            "## {lane} ({}) {ending}\n\n{}",
            turn.agent,
            flowsmith_engine::tail(&turn.text, REPLY_BYTES)
        )
        .trim_end()
        .into())
    }
}
