//! `hook` and `statusline`: one short process for each event of the user's own agent.
//!
//! Both exit with 0 whatever goes wrong, since to an agent another status means a refusal or a fault of the user's.

use std::{
    cell::{LazyCell, OnceCell},
    env,
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use flowsmith_daemon::Alone;
use flowsmith_home::{Paths, is_checkout};
use flowsmith_hooks::{Answer, Event, Gates, Hook, Proof, Sessions, Surroundings};
use flowsmith_protocol::{
    Timestamp,
    method::{HookAgent, OutsideAsk, Standpoint, Told, Wish},
    rpc::Error,
};
use tokio::time::timeout;

use crate::{
    Exit, Result,
    client::{Daemon, Link, agent_token},
    context::{absolute, env_without, environment, folder, paths},
    failure, render,
    ui::Out,
};

/// How long the daemon has to answer. Without its answer, our own search of the learnings has a third of that.
const PATIENCE: Duration = Duration::from_millis(300);
const PATIENCE_VARIABLE: &str = "FLOWSMITH_HOOK_PATIENCE";
/// For looking at the git tree. The agent allows 20 seconds.
const GIT_PATIENCE: Duration = Duration::from_secs(15);
const MAX_EVENT_BYTES: u64 = 64 << 20;

/// `posing` is `EVENT` or `EVENT:TOOL`. With it the input may be empty, and the answer is plain text as MoFlo's gates give it.
pub fn hook(out: &Out, agent: HookAgent, posing: Option<&str>) -> Exit {
    let answered = read_event(posing).and_then(|event| {
        // A turn or step of ours does all this by itself.
        let answer = if agent_token().is_some() {
            Answer::Nothing
        } else {
            with_hook(agent, &event, |hook| hook.answer())?
        };
        Ok((event.hook_event_name.unwrap_or_default(), answer))
    });
    match (answered, posing) {
        (Err(error), _) => out.fail(&error),
        (Ok((event, answer)), None) => {
            answer.json(&event).into_iter().for_each(|line| out.raw(&(line + "\n")))
        }
        (Ok((_, Answer::Refuse(why) | Answer::Ask(why))), Some(_)) => {
            out.tell(&render::problem(&why, None));
            return Exit::INVALID;
        }
        (Ok((_, Answer::Tell { model, .. })), Some(_)) => out.raw(&(model + "\n")),
        (Ok((_, Answer::Nothing)), Some(_)) => {}
    }
    Exit::DONE
}

pub fn status_line(out: &Out) -> Exit {
    let line = read_event(Some(""))
        .and_then(|event| with_hook(HookAgent::Claude, &event, |hook| hook.status_line()));
    out.raw(&(line.unwrap_or_else(|error| format!("Flowsmith: {error}")) + "\n"));
    Exit::DONE
}

fn read_event(posing: Option<&str>) -> Result<Event> {
    let mut bytes = Vec::new();
    if !io::stdin().is_terminal() {
        let read = io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes);
        if read.map_err(|error| failure("cannot read standard input", &error))? as u64
            > MAX_EVENT_BYTES
        {
            return Err(Error::invalid("the event is larger than 64 MiB"));
        }
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}').trim();
    let mut event = Event::parse(if text.is_empty() && posing.is_some() { "{}" } else { text })
        .map_err(|error| {
            failure("standard input is not a hook's event", &error)
                .hint("Your agent runs this command, after `flowsmith init`.")
        })?;
    if let Some(posing) = posing {
        let (name, tool) = posing.split_once(':').unwrap_or((posing, ""));
        event.hook_event_name = Some(name.into());
        event.tool_name.get_or_insert(tool.into());
        event.session_id = event.session_id.or(env::var("CLAUDE_CODE_SESSION_ID").ok());
    }
    Ok(event)
}

fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|it| is_checkout(it))
}

fn with_hook<T>(agent: HookAgent, event: &Event, act: impl FnOnce(&Hook) -> T) -> Result<T> {
    let paths = paths()?;
    // The guard must speak even in a folder that has gone.
    let cwd = event.cwd.clone().or_else(|| folder().ok()).unwrap_or_default();
    let cwd = cwd.canonicalize().unwrap_or(cwd);
    let top = checkout_of(&cwd).unwrap_or(&cwd);
    let id = event.session_id.clone().unwrap_or_else(|| top.to_string_lossy().into());
    let (sessions, user_home) = (Sessions(paths.outside()), env::home_dir());
    let alone = || Alone { paths: paths.clone(), top: top.into(), env: env_without(|_| false) };
    let around = Around {
        agent,
        id: &id,
        paths: &paths,
        top,
        alone: LazyCell::new(alone),
        gates: OnceCell::new(),
        began: Instant::now(),
    };
    let (session, user_home) = (sessions.get(agent, &id), user_home.as_deref());
    Ok(act(&Hook {
        agent,
        event,
        sessions: &sessions,
        session,
        cwd: &cwd,
        top,
        user_home,
        around: &around,
    }))
}

struct Around<'a, F> {
    agent: HookAgent,
    id: &'a str,
    paths: &'a Paths,
    top: &'a Path,
    alone: LazyCell<Alone, F>,
    gates: OnceCell<Result<Gates, String>>,
    began: Instant,
}

/// Leaves behind whatever still waits, such as for a locked database.
fn within<T>(patience: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| failure("cannot start a runtime", &error))?;
    let result = runtime.block_on(async { timeout(patience, work).await });
    runtime.shutdown_background();
    result.map_err(|_| Error::failed("looking at the files took too long"))?
}

impl<F: FnOnce() -> Alone> Surroundings for Around<'_, F> {
    fn gates(&self) -> Result<Gates, String> {
        self.gates.get_or_init(|| self.alone.gates().map_err(|error| error.message)).clone()
    }

    fn ask(&self, wish: Wish) -> Told {
        let patience = env::var(PATIENCE_VARIABLE)
            .ok()
            .and_then(|it| humantime::parse_duration(&it).ok())
            .unwrap_or(PATIENCE);
        let patience_ms = patience.as_millis() as u64;
        let at = Standpoint { folder: self.top.into(), env: environment() };
        let ask = OutsideAsk { at, agent: self.agent, session: self.id.into(), patience_ms, wish };
        let told = within(patience, async {
            // Only a new session starts the daemon: one that the user has stopped since stays stopped.
            if ask.wish == Wish::Start {
                return Daemon::new(self.paths.clone()).call(&ask).await.map(Some);
            }
            Link::call_at_once(self.paths, &ask).await
        });
        let by_ourselves = || within(patience / 3, self.alone.clone().recall(ask.wish));
        told.ok().flatten().or_else(|| by_ourselves().ok()).unwrap_or_default()
    }

    fn checkout_of(&self, path: &Path) -> Option<PathBuf> {
        checkout_of(&absolute(path).ok()?).map(Into::into)
    }

    fn proof(&self, top: &Path, since: Option<Timestamp>) -> Result<Proof, String> {
        let left = GIT_PATIENCE.saturating_sub(self.began.elapsed());
        let alone = Alone { top: top.into(), ..self.alone.clone() };
        within(left, alone.proof(since)).map_err(|error| error.message)
    }

    fn now(&self) -> Timestamp {
        render::now()
    }
}
