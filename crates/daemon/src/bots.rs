//! Keeps the chat bots that a person has set up. With none, nothing of theirs runs.

use std::{collections::BTreeMap, fs, io, sync::Arc};

use flowsmith_bots::{Bot, State};
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    method::{BotAdd, BotCode, BotInvite, BotPerson, BotPlatform, BotUnbind, BotView},
    rpc::{Error, Reason},
};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};

use crate::daemon::Daemon;

/// An error stands for a bot that could not be started.
type Started = BTreeMap<BotPlatform, Result<Bot>>;

/// `None` until their files have been read.
#[derive(Default)]
pub(crate) struct Bots(Mutex<Option<Started>>);

fn secret_name(platform: BotPlatform) -> String {
    format!("bot/{platform}")
}

fn missing(platform: BotPlatform) -> Error {
    Error::new(Reason::NotFound, format!("no {platform} bot is set up"))
        .hint(format!("Add one with `flowsmith bot add {platform}`."))
}

fn running(bots: &Started, platform: BotPlatform) -> Result<&Bot> {
    bots.get(&platform).ok_or_else(|| missing(platform))?.as_ref().map_err(Clone::clone)
}

impl Daemon {
    /// Starts those that are set up, and stops them with the daemon.
    pub(crate) async fn keep_bots(self: Arc<Self>) {
        drop(self.started_bots().await);
        self.stopping.cancelled().await;
        self.started_bots().await.clear();
    }

    async fn started_bots(self: &Arc<Self>) -> MappedMutexGuard<'_, Started> {
        let mut bots = self.bots.0.lock().await;
        if bots.is_none() {
            let mut started = Started::new();
            for platform in BotPlatform::WORDS.iter().filter_map(|word| word.parse().ok()) {
                started
                    .extend(self.resume_bot(platform).await.transpose().map(|it| (platform, it)));
            }
            *bots = Some(started);
        }
        MutexGuard::map(bots, Option::get_or_insert_default)
    }

    async fn resume_bot(self: &Arc<Self>, platform: BotPlatform) -> Result<Option<Bot>> {
        let path = self.paths.bot(platform);
        let Some(state) = State::read(&path)? else { return Ok(None) };
        let secret = self.vault().own_secret(&secret_name(platform)).await?.ok_or_else(|| {
            Error::failed("the bot's secret is no longer stored")
                .hint(format!("Give it again with `flowsmith bot add {platform}`."))
        })?;
        let connected = flowsmith_bots::connect(state.account(secret))?;
        Ok(Some(Bot::start(state, path, connected, || self.converse())))
    }

    pub(crate) async fn list_bots(self: &Arc<Self>) -> Result<Vec<BotView>> {
        let view = |(&platform, bot): (_, &Result<Bot>)| match bot {
            Ok(bot) => bot.view(),
            Err(error) => {
                let hint = error.data.hint.as_deref().unwrap_or_default();
                let problem = Some(format!("{error}. {hint}").trim_end().into());
                let (name, endpoint, is_connected, people) = Default::default();
                BotView { platform, name, endpoint, is_connected, problem, people }
            }
        };
        Ok(self.started_bots().await.iter().map(view).collect())
    }

    pub(crate) async fn add_bot(self: &Arc<Self>, params: BotAdd) -> Result<BotView> {
        let account = flowsmith_bots::account(params)?;
        let (connected, name) = flowsmith_bots::try_account(&account).await?;
        let (platform, path) = (account.platform, self.paths.bot(account.platform));
        let mut bots = self.started_bots().await;
        State::read(&path)?;
        self.vault().set_own_secret(&secret_name(platform), Some(account.secret.clone())).await?;
        // It writes its file until it has stopped.
        bots.remove(&platform);
        let started = State::read(&path).and_then(|earlier| {
            let state = State::new(&account, name, earlier);
            state.write(&path)?;
            Ok(Bot::start(state, path, connected, || self.converse()))
        });
        bots.insert(platform, started);
        running(&bots, platform).map(Bot::view)
    }

    pub(crate) async fn remove_bot(self: &Arc<Self>, platform: BotPlatform) -> Result<()> {
        let (mut bots, path) = (self.started_bots().await, self.paths.bot(platform));
        drop(bots.remove(&platform).ok_or_else(|| missing(platform))?);
        let removed = match fs::remove_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.cannot("remove", &path),
        };
        let removed = removed.and(self.vault().set_own_secret(&secret_name(platform), None).await);
        // It stays listed, so that it can be removed again.
        removed.inspect_err(|error| _ = bots.insert(platform, Err(error.clone())))
    }

    pub(crate) async fn invite_to_bot(self: &Arc<Self>, params: BotInvite) -> Result<BotCode> {
        running(&*self.started_bots().await, params.platform)?.invite(params.rights)
    }

    pub(crate) async fn unbind_from_bot(self: &Arc<Self>, params: BotUnbind) -> Result<BotPerson> {
        running(&*self.started_bots().await, params.platform)?.unbind(&params.person)
    }
}
