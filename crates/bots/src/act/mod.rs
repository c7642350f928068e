//! Carries out one person's commands, with that person's rights.

mod chat;
mod gate;
mod run;

use std::sync::Arc;

use flowsmith_protocol::{
    Overview, WorkspaceId,
    method::{GateList, Method, OverviewWatch, Rights, RunGet, Tongue},
    rpc::{Error, Reason},
};

use crate::{
    bot::Shared,
    command::{Command, Id},
    platform::Message,
    show,
    state::{Person, Place},
};

type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) struct Caller<'a> {
    pub(crate) bot: &'a Arc<Shared>,
    /// As they were when the message's turn came.
    pub(crate) person: Person,
    /// Made from the message's id, so that a second delivery does nothing.
    pub(crate) command_id: String,
}

impl Caller<'_> {
    pub(crate) fn tongue(&self) -> Tongue {
        self.person.view.language
    }

    /// The only way to the daemon.
    pub(crate) async fn call<M: Method>(&self, params: &M) -> Result<M::Result> {
        self.require::<M>()?;
        self.bot.rpc.call(params).await
    }

    /// Asked anew each time, since they can be unbound at any moment.
    fn require<M: Method>(&self) -> Result<()> {
        let held = self.bot.person(&self.person.view.id).map(|it| it.view.rights);
        if Rights::needed_for(M::NAME).is_some_and(|needed| held >= Some(needed)) {
            return Ok(());
        }
        let may = show::rights(self.tongue(), self.person.view.rights);
        let words = say!(
            self.tongue(),
            "You may not do that. You may {may}.",
            "你无权这样做。你可以{may}。"
        );
        Err(Error::new(Reason::Forbidden, words))
    }

    pub(crate) fn change(&self, change: impl FnOnce(&mut Person)) {
        self.bot.change_person(&self.person.view.id, change);
    }

    pub(crate) async fn carry_out(&self, command: Command) -> Result<Message> {
        let tongue = self.tongue();
        let words = match command {
            Command::Gate { gate, reply, mark } => return self.answer(gate, reply, mark).await,
            Command::Status(Some(Id::Run(run))) => {
                let run = self.call(&RunGet { run }).await?;
                return Ok(match &run.gates[..] {
                    [gate] => self.card(gate, false).await,
                    _ => show::run(tongue, &run).into(),
                });
            }
            Command::Help | Command::Bind(_) | Command::ForAnotherBot => show::help(tongue),
            Command::Misused(verb) => show::usage(tongue, verb),
            Command::Unbind => {
                // The cause is in the bot's view. This reply may go to a group.
                match self.bot.unbind(&self.person.view.id) {
                    Ok(()) => say!(tongue, "You are unbound.", "已解绑。"),
                    Err(_) => say!(
                        tongue,
                        "You are unbound, but that could not be saved. Tell the bot's owner.",
                        "已解绑，但未能保存。请告知机器人的所有者。",
                    ),
                }
            }
            Command::Language(tongue) => {
                self.change(|person| person.view.language = tongue);
                say!(tongue, "I will answer in English.", "我将用中文回复。")
            }
            Command::Push(level) => {
                let level = level.unwrap_or(self.person.view.level);
                self.change(|person| person.view.level = level);
                show::level(tongue, level)
            }
            Command::List => show::overview(tongue, &self.overview().await?, None),
            Command::Status(Some(Id::Workspace(id))) => {
                self.workspace(id).await?;
                show::overview(tongue, &self.overview().await?, Some(id))
            }
            Command::Status(Some(Id::Chat(chat))) => self.chat_status(chat).await?,
            Command::Status(None) => self.status().await?,
            Command::Attach(id) => self.attach(id).await?,
            Command::New { workspace, text } => self.new_chat(workspace, text).await?,
            Command::Model(name) => self.model(name).await?,
            Command::Tier(tier) => self.tier(tier).await?,
            Command::Stop(chat) => self.stop(chat).await?,
            Command::Unnamed(text) => match &self.call(&GateList {}).await?[..] {
                [] if self.person.place.is_none() => {
                    say!(tongue, "No gate is open.", "没有待处理的关卡。")
                }
                [] => self.say(text).await?,
                gates => show::unnamed(tongue, gates),
            },
            Command::Say(text) | Command::Text(text) => self.say(text).await?,
            Command::Workflows => self.workflows().await?,
            Command::Run { workspace, options, task } => {
                self.start(workspace, options, task).await?
            }
            Command::Abort(run) => self.abort(run).await?,
            Command::Resume(run) => self.resume(run).await?,
        };
        Ok(words.into())
    }

    async fn overview(&self) -> Result<Overview> {
        self.call(&OverviewWatch {}).await
    }

    /// The workspace as a place with no chat yet.
    async fn workspace(&self, id: WorkspaceId) -> Result<Place> {
        let found = self.overview().await?.workspaces.into_iter().find(|it| it.id == id);
        let found = found.ok_or_else(|| {
            let words = say!(
                self.tongue(),
                "There is no workspace {id}. Send list to see them.",
                "没有工作区 {id}。发送“列表”查看。",
            );
            Error::new(Reason::NotFound, words)
        })?;
        Ok(Place { workspace: Some(id), folder: found.folder, chat: None, heard: 0 })
    }

    /// The workspace that was named, or else where they are attached.
    async fn place(&self, named: Option<WorkspaceId>) -> Result<Place> {
        match named {
            Some(id) => self.workspace(id).await,
            None => self.person.place.clone().ok_or_else(|| {
                Error::refused(say!(
                    self.tongue(),
                    "You are not attached to anything. Send list, and then attach w1 or attach s1.",
                    "你还没有进入任何工作区或对话。请先发送“列表”，再发送“进入 w1”或“进入 s1”。",
                ))
            }),
        }
    }
}
