//! The daemon's life: take the home's lock, recover, serve, and leave no process behind.

mod afar;
mod connection;
mod http;
mod looks;
mod methods;

use std::{sync::Arc, time::Duration};

use flowsmith_driver::Driver;
use flowsmith_engine::{run, session};
use flowsmith_failure::{Explained, Result};
use flowsmith_git::Git;
use flowsmith_home::{Paths, config::read_text};
use flowsmith_host::{Env, Host, Listener, Lock};
use flowsmith_inventory::meters::Meters;
use flowsmith_protocol::{RunId, SessionId, rpc::MAX_REQUEST_BYTES};
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use tokio_util::codec::{Framed, LinesCodec};

use self::connection::Door;
use crate::{
    auth::{Grant, Principal, Tokens, new_token},
    browsers::Browsers,
    daemon::{Core, Daemon},
    ledger::{Ledger, RETRY_AFTER},
    schedules::Schedules,
};

/// The time between asking the daemon's processes to stop and killing them.
const GRACE: Duration = Duration::from_secs(2);

/// Takes the home's lock. If another daemon has it, calls `waiting` and blocks until that one has ended.
pub fn wait_for_home(paths: &Paths, waiting: impl FnOnce()) -> Result<Lock> {
    paths.create()?;
    if let Some(lock) = Lock::try_acquire(&paths.lock()).explained()? {
        return Ok(lock);
    }
    waiting();
    Lock::acquire(&paths.lock()).explained()
}

/// Serves until it is told to stop. Without `lock`, returns at once if another daemon has this home.
pub fn serve(paths: Paths, env: Env, lock: Option<Lock>) -> Result<()> {
    paths.create()?;
    let lock = lock.map_or_else(|| Lock::try_acquire(&paths.lock()), |lock| Ok(Some(lock)));
    let Some(_lock) = lock.explained()? else { return Ok(()) };
    crate::data::require_usable(&paths)?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .explained()?;
    let result = runtime.block_on(live(paths.resolved()?, env));
    runtime.shutdown_timeout(GRACE);
    result
}

async fn live(paths: Paths, env: Env) -> Result<()> {
    let terminated = flowsmith_host::terminated().explained()?;
    let host = Host::new(paths.mark());
    host.sweep();
    flowsmith_host::adopt_strays().explained()?;
    // What an earlier daemon left. The folders are often not there.
    let _ = [paths.diffs(), paths.temporary()].map(std::fs::remove_dir_all);
    flowsmith_host::create_private_dir(&paths.agent_folder()).explained()?;
    let agent_socket = flowsmith_host::listen(&paths.agent_socket()).explained()?;
    let core = Core {
        ledger: Ledger::open(&paths.database())?,
        runs: Default::default(),
        sessions: Default::default(),
        landing: Default::default(),
    };
    let tokens = Tokens::default();
    let _owner = owner(&paths, &tokens)?;
    let (browsers, web) = Browsers::listen(&paths).await?;
    let port = web.local_addr().explained()?.port();
    let (remote, channels) = crate::remote::Remote::start(&paths, &env).await;
    let daemon = Arc::new(Daemon {
        url: format!("http://127.0.0.1:{port}"),
        git: Git::new(host.clone(), env.clone()),
        driver: Driver::new(host.clone(), paths.temporary().join("agents")),
        meters: Meters::new(host.clone(), paths.meters()),
        pets: flowsmith_pets::Shelf::new(paths.pets()),
        secret: new_token(),
        login_path: Default::default(),
        bubblewrap: Default::default(),
        folders: Default::default(),
        memories: Default::default(),
        indexes: Default::default(),
        workspaces: Default::default(),
        reflection: Default::default(),
        routers: Default::default(),
        schedules: Schedules::read(&core.ledger)?,
        workers: Default::default(),
        terminals: Default::default(),
        browsers,
        bots: Default::default(),
        looks: flowsmith_looks::Looks::new(
            &paths.home,
            env.get(std::ffi::OsStr::new(flowsmith_looks::MIRROR_VARIABLE))
                .map(|url| url.to_string_lossy().into()),
        ),
        push: crate::push::open(&paths, &env),
        remote,
        stopping: Default::default(),
        core: Mutex::new(core),
        paths,
        env,
        host,
        tokens,
    });
    daemon.recover()?;
    tokio::spawn(daemon.clone().count_warm_agents());
    tokio::spawn(daemon.clone().keep_bots());
    tokio::spawn(daemon.stopping.clone().run_until_cancelled_owned(daemon.clone().keep_pushing()));
    tokio::spawn(
        daemon.stopping.clone().run_until_cancelled_owned(daemon.clone().keep_schedules()),
    );
    let socket = flowsmith_host::listen(&daemon.paths.socket()).explained()?;
    tokio::select! {
        () = accept(&daemon, socket, Door::Open) => {}
        () = accept(&daemon, agent_socket, Door::AgentsOnly) => {}
        () = afar::accept(&daemon, channels) => {}
        () = http::serve(daemon.clone(), web, port) => {}
        () = daemon.stopping.cancelled() => {}
        () = terminated => {}
    }
    // From here no result is recorded, so a process that we stop does not count as having failed.
    daemon.stopping.cancel();
    // Clients read a missing socket as a stop that was meant.
    let removed = std::fs::remove_file(daemon.paths.socket());
    daemon.host.stop_all(GRACE).await;
    daemon.memories.close_spares();
    removed.cannot("remove", &daemon.paths.socket())
}

/// The owner's token outlives the daemon, so that a start needs no write and a client's copy stays good.
fn owner(paths: &Paths, tokens: &Tokens) -> Result<Grant> {
    let stored = read_text(&paths.owner_token())?.map(|text| text.trim().to_owned());
    let token = match stored.filter(|token| !token.is_empty()) {
        Some(token) => token,
        None => {
            let token = new_token();
            flowsmith_host::write_private(&paths.owner_token(), &token).explained()?;
            token
        }
    };
    Ok(tokens.grant(token, Principal::Person))
}

impl Daemon {
    /// Sessions first: a run asks its sessions how their turns ended.
    fn recover(self: &Arc<Self>) -> Result<()> {
        let mut core = self.core.lock();
        let live = core.ledger.live()?;
        for id in live.iter().filter_map(|stream| stream.parse::<SessionId>().ok()) {
            self.feed_session(&mut core, id, session::Input::Recovered, None)?;
        }
        for id in live.iter().filter_map(|stream| stream.parse::<RunId>().ok()) {
            self.feed_run(&mut core, id, run::Input::Recovered, None)?;
        }
        for id in live.iter().filter_map(|stream| stream.parse::<RunId>().ok()) {
            self.discard_replaced(&mut core, id);
        }
        self.recover_records(&mut core)?;
        self.recover_workspaces(&mut core)
    }
}

async fn accept(daemon: &Arc<Daemon>, socket: Listener, door: Door) {
    loop {
        let Ok((stream, _)) = socket.accept().await else {
            // Out of descriptors, most likely; some will close.
            tokio::time::sleep(RETRY_AFTER).await;
            continue;
        };
        let lines = Framed::new(stream, LinesCodec::new_with_max_length(MAX_REQUEST_BYTES));
        let (output, input) = lines.split::<String>();
        let input = input.map(|line| line.map_err(|error| error.to_string()));
        tokio::spawn(connection::serve(daemon.clone(), door, input, output.sink_map_err(drop)));
    }
}
