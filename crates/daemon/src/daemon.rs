//! What the whole daemon shares.

use std::{
    collections::HashMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_credentials::Vault;
use flowsmith_driver::Driver;
use flowsmith_git::Git;
use flowsmith_home::Paths;
use flowsmith_host::{Env, Host, Sandbox};
use flowsmith_inventory::meters::Meters;
use flowsmith_protocol::{RunId, SessionId, method::Environment};
use flowsmith_sandbox::Warden;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::{
    auth::Tokens, browsers::Browsers, folders::Folders, ledger::Ledger, runs::LiveRun,
    sessions::LiveSession, terminals::Terminals, workspaces::Workspaces,
};

pub(crate) struct Daemon {
    pub(crate) paths: Paths,
    pub(crate) url: String,
    /// The environment that the daemon was started in.
    pub(crate) env: Env,
    pub(crate) login_path: OnceCell<Option<OsString>>,
    pub(crate) bubblewrap: OnceCell<Sandbox>,
    pub(crate) host: Host,
    pub(crate) git: Git,
    pub(crate) driver: Driver,
    pub(crate) meters: Meters,
    pub(crate) pets: flowsmith_pets::Shelf,
    pub(crate) tokens: Tokens,
    /// Sessions' tokens are made from it. It lasts as long as this process.
    pub(crate) secret: String,
    pub(crate) folders: Folders,
    pub(crate) indexes: crate::search::Indexes,
    pub(crate) memories: crate::memory::Memories,
    pub(crate) workspaces: Workspaces,
    pub(crate) reflection: crate::reflection::Reflection,
    pub(crate) routers: crate::routing::Routers,
    pub(crate) schedules: crate::schedules::Schedules,
    pub(crate) workers: crate::workers::Workers,
    pub(crate) terminals: Terminals,
    pub(crate) browsers: Browsers,
    pub(crate) bots: crate::bots::Bots,
    pub(crate) looks: flowsmith_looks::Looks,
    pub(crate) push: Arc<flowsmith_push::Pusher>,
    pub(crate) remote: crate::remote::Remote,
    pub(crate) stopping: CancellationToken,
    pub(crate) core: Mutex<Core>,
}

/// The stored state, and the part of it that is in memory. Never held across an await.
pub(crate) struct Core {
    pub(crate) ledger: Ledger,
    pub(crate) runs: HashMap<RunId, LiveRun>,
    pub(crate) sessions: HashMap<SessionId, LiveSession>,
    /// The run whose turn it is to land in each repository.
    pub(crate) landing: HashMap<PathBuf, RunId>,
}

impl Core {
    /// Drops from memory what has ended and nobody watches. It is replayed when it is next wanted.
    pub(crate) fn forget_idle(&mut self) {
        self.runs.retain(|_, live| live.is_needed());
        self.sessions.retain(|_, live| live.is_needed());
    }
}

pub(crate) fn inherit(env: Environment) -> Option<Env> {
    Some(Arc::new(env?.into_iter().map(|(name, value)| (name.into(), value.into())).collect()))
}

/// For a request that the daemon makes of itself, in the environment of a run or session.
pub(crate) fn standpoint(
    folder: &Path,
    env: Option<&Env>,
) -> flowsmith_protocol::method::Standpoint {
    let text = |(name, value): (&OsString, &OsString)| {
        Some((name.to_str()?.into(), value.to_str()?.into()))
    };
    let env = env.map(|env| env.iter().filter_map(text).collect());
    flowsmith_protocol::method::Standpoint { folder: folder.into(), env }
}

impl Daemon {
    pub(crate) fn vault(&self) -> Vault<'_> {
        Vault { paths: &self.paths, host: &self.host, env: &self.env }
    }

    pub(crate) fn warden(&self) -> Warden<'_> {
        let Self { paths, host, env, git, bubblewrap, .. } = self;
        let grants = Box::new(|repo: &Path| self.trusted_sandbox(repo));
        Warden { paths, host, env, git, bubblewrap, grants }
    }

    /// The caller's environment; without one, our own with the login shell's PATH added.
    pub(crate) async fn env_or_own(&self, inherited: Option<Env>) -> Env {
        match inherited {
            Some(env) => env,
            None => self.with_login_path(&self.env).await,
        }
    }

    pub(crate) async fn with_login_path(&self, env: &Env) -> Env {
        let Some(login) =
            self.login_path.get_or_init(|| flowsmith_host::login_path(&self.host, &self.env)).await
        else {
            return env.clone();
        };
        flowsmith_host::with_path_added(env, login)
    }
}
