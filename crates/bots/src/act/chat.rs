//! The commands about a person's attached chat.

use flowsmith_protocol::{
    Continuity, SessionId, SessionView, Tier, TurnStatus, WorkspaceId,
    method::{ModelList, SessionInterrupt, SessionSend, SessionWatch},
    rpc::Error,
};

use super::{Caller, Result};
use crate::{
    command::{Id, folded},
    show,
    state::{Place, Wishes},
};

impl Caller<'_> {
    async fn session(&self, session: SessionId) -> Result<SessionView> {
        self.call(&SessionWatch { session, turn: None }).await
    }

    async fn attached(&self) -> Result<Option<SessionView>> {
        match self.person.place.as_ref().and_then(|place| place.chat) {
            Some(chat) => self.session(chat).await.map(Some),
            None => Ok(None),
        }
    }

    pub(super) async fn attach(&self, id: Id) -> Result<String> {
        let (tongue, chats) = (self.tongue(), self.overview().await?.chats);
        let not_a_chat = |id: &dyn std::fmt::Display| {
            Error::refused(say!(
                tongue,
                "{id} is not a chat. Attach to a workspace or a chat from the list.",
                "{id} 不是对话。请进入列表中的工作区或对话。",
            ))
        };
        let chat = match id {
            Id::Run(run) => return Err(not_a_chat(&run)),
            Id::Chat(chat) => chat,
            Id::Workspace(id) => {
                match chats.iter().find(|it| it.workspace == Some(id) && !it.archived) {
                    Some(latest) => latest.id,
                    None => return self.new_chat(Some(id), String::new()).await,
                }
            }
        };
        let session = self.session(chat).await?;
        if session.run.is_some() || session.parent.is_some() {
            return Err(not_a_chat(&chat));
        }
        let workspace = chats.iter().find(|it| it.id == chat).and_then(|it| it.workspace);
        let SessionView { folder, turn, .. } = session;
        let heard = turn.number.saturating_sub(u32::from(!show::has_ended(turn.status)));
        self.change(|person| {
            person.place = Some(Place { workspace, folder, chat: Some(chat), heard });
            person.wishes = Wishes::default();
        });
        let last = show::turn(tongue, chat, &turn);
        Ok(say!(tongue, "Attached to {chat}.\n{last}", "已进入 {chat}。\n{last}"))
    }

    pub(super) async fn new_chat(
        &self,
        workspace: Option<WorkspaceId>,
        text: String,
    ) -> Result<String> {
        let place = Place { chat: None, heard: 0, ..self.place(workspace).await? };
        if !text.is_empty() {
            return self.send(place, text).await;
        }
        let name = show::place(&place);
        self.change(|person| person.place = Some(place));
        Ok(say!(
            self.tongue(),
            "Your next message starts a chat in {name}.",
            "你的下一条消息将在 {name} 中开始新对话。",
        ))
    }

    pub(super) async fn say(&self, text: String) -> Result<String> {
        if text.is_empty() {
            return Ok(say!(self.tongue(), "I read only text.", "我只能读取文字。"));
        }
        self.require::<SessionSend>()?;
        self.send(self.place(None).await?, text).await
    }

    async fn send(&self, place: Place, message: String) -> Result<String> {
        let Wishes { agent, model, tier } = self.person.wishes.clone();
        let send = SessionSend {
            command: self.command_id.clone(),
            session: place.chat,
            folder: place.folder.clone(),
            message,
            agent,
            model,
            effort: None,
            tier,
            attachments: Vec::new(),
            orchestrate: None,
            continuity: Continuity::default(),
            env: None,
        };
        let SessionView { id, turn, gates, .. } = self.call(&send).await?;
        self.change(|person| {
            person.wishes = Wishes::default();
            if place.chat.is_none() {
                person.place = Some(Place { chat: Some(id), heard: 0, ..place });
            }
        });
        let (tongue, agent) = (self.tongue(), turn.agent);
        Ok(match gates.first().map(|gate| gate.id) {
            Some(gate) => say!(
                tongue,
                "Queued in {id}, which still waits for an answer to {gate}.",
                "已在 {id} 中排队，它仍在等待 {gate} 的回答。",
            ),
            None if turn.status == TurnStatus::Queued => {
                say!(tongue, "Queued in {id}.", "已在 {id} 中排队。")
            }
            None => say!(tongue, "Sent to {agent} in {id}.", "已发送给 {id} 中的 {agent}。"),
        })
    }

    pub(super) async fn stop(&self, chat: Option<SessionId>) -> Result<String> {
        self.require::<SessionInterrupt>()?;
        let tongue = self.tongue();
        let session = match chat {
            Some(chat) => Some(self.session(chat).await?),
            None => self.attached().await?,
        };
        let Some(session) = session.filter(|it| !show::has_ended(it.turn.status)).map(|it| it.id)
        else {
            return Ok(say!(
                tongue,
                "No turn is under way. To stop a run, name it: abort r1",
                "没有进行中的回合。要中止运行，请指明：中止 r1",
            ));
        };
        self.call(&SessionInterrupt { session }).await?;
        Ok(say!(tongue, "Stopped {session}.", "已停止 {session}。"))
    }

    pub(super) async fn chat_status(&self, chat: SessionId) -> Result<String> {
        let session = self.session(chat).await?;
        let turn = show::turn(self.tongue(), chat, &session.turn);
        Ok(show::lines([turn, show::gates(self.tongue(), &session.gates)]))
    }

    pub(super) async fn status(&self) -> Result<String> {
        let (tongue, overview) = (self.tongue(), self.overview().await?);
        let here = match &self.person.place {
            Some(Place { chat: Some(chat), .. }) => {
                show::turn_line(tongue, *chat, &self.session(*chat).await?.turn)
            }
            Some(place) => {
                let name = show::place(place);
                say!(tongue, "Attached to {name}, with no chat yet.", "已进入 {name}，尚无对话。")
            }
            None => say!(tongue, "You are not attached to anything.", "你还没有进入工作区或对话。"),
        };
        let runs = overview.runs.iter().filter(|it| !it.status.has_ended());
        let runs = show::some(tongue, runs.map(|run| show::run_line(tongue, run)));
        Ok(show::lines([here, runs, show::gates(tongue, &overview.gates)]))
    }

    pub(super) async fn tier(&self, wish: Option<Tier>) -> Result<String> {
        let tongue = self.tongue();
        if wish.is_some() {
            self.require::<SessionSend>()?;
            self.change(|person| person.wishes.tier = wish);
        }
        let present = self.attached().await?.map(|it| it.turn.tier);
        let tier = wish.or(self.person.wishes.tier).or(present).unwrap_or_default();
        let tier = show::tier(tongue, tier);
        Ok(say!(
            tongue,
            "Your next message has the tier {tier}.\ntier read-only | workspace-write | full-access",
            "下一条消息的权限：{tier}。\n权限 只读 | 可写 | 完全",
        ))
    }

    /// `wish` is a number from the list, or `[AGENT:]MODEL`.
    pub(super) async fn model(&self, wish: Option<String>) -> Result<String> {
        let (tongue, wishes) = (self.tongue(), self.person.wishes.clone());
        let turn = self.attached().await?.map(|it| it.turn);
        let (agent, model) = turn.map(|it| (it.agent, it.model)).unzip();
        let list = |agent| ModelList { agent, refresh: false, change: None, env: None };
        let mut models = self.call(&list(wishes.agent.or(agent))).await?;
        let Some(wish) = wish else {
            return Ok(show::models(tongue, &models, wishes.model.or(model.flatten())));
        };
        let is_listed = models.models.iter().any(|it| folded(&it.id) == folded(&wish));
        // A model's own id may have a colon.
        let name = match wish.split_once([':', '：']).filter(|_| !is_listed) {
            Some((agent, name)) => {
                models = self.call(&list(Some(folded(agent)))).await?;
                name.trim()
            }
            None => &wish,
        };
        let word = folded(name);
        let named =
            models.models.iter().find(|it| [&it.id, &it.name].map(|it| folded(it)).contains(&word));
        let numbered = || models.models.get(word.parse::<usize>().ok()?.checked_sub(1)?);
        let model = match named.or_else(numbered) {
            Some(model) => model.id.clone(),
            None if ["", "default"].contains(&&*word) => String::new(),
            // The agent lists none, so only it can judge the name.
            None if models.models.is_empty() => name.into(),
            None => {
                let (name, list) = (show::line(name), show::models(tongue, &models, None));
                return Ok(say!(
                    tongue,
                    "No model is called {name}.\n{list}",
                    "没有模型 {name}。\n{list}"
                ));
            }
        };
        let agent = models.agent;
        let name = if model.is_empty() { agent.clone() } else { format!("{agent}:{model}") };
        self.change(|person| {
            (person.wishes.agent, person.wishes.model) = (Some(agent), Some(model))
        });
        Ok(say!(tongue, "Your next message goes to {name}.", "下一条消息将发给 {name}。"))
    }
}
