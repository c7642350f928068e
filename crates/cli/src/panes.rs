//! `--panes`: a tmux pane for each lane's agent that is at work. It closes only the panes that it opened.

use std::{
    collections::HashMap,
    env,
    ffi::OsString,
    time::{Duration, Instant},
};

use flowsmith_host::{Host, Launch};
use flowsmith_protocol::{
    LogId, RunId, RunView, SessionId, StepKind,
    method::{LogRead, RunWatch},
};
use tokio::{sync::Notify, time::timeout};

use crate::{
    Result,
    client::{Daemon, Watch},
    context::{Context, HOME, env_without},
    follow::{self, Gates},
    render::{outline, progress},
    target,
};

const SILENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(200);
/// A server that does not answer must not hold the command.
const PATIENCE: Duration = Duration::from_secs(5);
/// More would be too small to read. The other lanes get theirs as these close.
const MAX_PANES: usize = 6;

/// As [`follow::follow`], with panes if they are wanted and we are inside tmux.
pub async fn follow(
    cx: &mut Context<'_>,
    run: RunId,
    gates: Gates,
    wanted: bool,
) -> Result<Option<RunView>> {
    let set = |name| env::var_os(name).filter(|value| wanted && !value.is_empty());
    let Some((_, own)) = set("TMUX").zip(set("TMUX_PANE")) else {
        return follow::follow(cx, run, gates).await;
    };
    cx.has_panes = true;
    let (watch, over) = (Watch::new(&cx.daemon, RunWatch { run }), Notify::new());
    let (daemon, host) = (cx.daemon.twin(), Host::new("panes"));
    let panes = Panes { daemon, host, own, lanes: HashMap::new(), open: Vec::new() };
    let followed = async {
        let run = follow::follow(cx, run, gates).await;
        over.notify_one();
        run
    };
    tokio::join!(followed, panes.tend(watch, &over)).0
}

#[derive(Default)]
struct Lane {
    cursor: u64,
    /// When its log last grew.
    heard: Option<Instant>,
    /// Its pane is open, or could not be opened, or has been closed by the person.
    was_offered: bool,
}

impl Lane {
    fn deserves_a_pane(&self, now: Instant) -> bool {
        self.heard.is_some_and(|heard| now - heard < SILENCE)
    }
}

struct Panes {
    daemon: Daemon,
    host: Host,
    /// The pane that this command runs in.
    own: OsString,
    lanes: HashMap<LogId, Lane>,
    /// With tmux's ids, which a server never gives twice.
    open: Vec<(LogId, String)>,
}

impl Panes {
    async fn tend(mut self, mut watch: Watch<RunView>, over: &Notify) {
        let (mut run, mut polls) = (None, tokio::time::interval(POLL));
        polls.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut is_watching = true;
        loop {
            tokio::select! {
                biased;
                () = over.notified() => break,
                _ = polls.tick() => self.fit(run.as_ref()).await,
                // Whoever follows the run reports a lost daemon.
                next = watch.next(), if is_watching => (is_watching, run) = (next.is_ok(), next.ok()),
            }
        }
        self.fit(None).await;
    }

    async fn fit(&mut self, run: Option<&RunView>) {
        let working = run.into_iter().flat_map(|run| progress::working(&run.steps));
        let agents = working.filter(|step| step.kind == StepKind::Agent && step.lane.is_some());
        let agents: Vec<_> = agents
            .filter_map(|step| Some((step.log?, step.session?, outline::name(step))))
            .collect();
        self.lanes.retain(|log, _| agents.iter().any(|(own, ..)| own == log));
        let now = Instant::now();
        for &(log, ..) in &agents {
            let lane = self.lanes.entry(log).or_default();
            let read = LogRead {
                before: None,
                log,
                cursor: lane.cursor,
                tail: Some(1 << 10),
                wait: false,
            };
            if let Ok(Ok(page)) = timeout(PATIENCE, self.daemon.call(&read)).await
                && page.next > lane.cursor
            {
                (lane.cursor, lane.heard) = (page.next, Some(now));
            }
            lane.was_offered &= lane.deserves_a_pane(now);
        }
        let is_over =
            |(log, _): &mut (LogId, String)| !self.lanes.get(log).is_some_and(|it| it.was_offered);
        for (_, pane) in self.open.extract_if(.., is_over).collect::<Vec<_>>() {
            self.tmux(["kill-pane", "-t", &pane]).await;
        }
        for (log, session, name) in agents {
            let lane = self.lanes.entry(log).or_default();
            if lane.deserves_a_pane(now) && !lane.was_offered && self.open.len() < MAX_PANES {
                lane.was_offered = true;
                let pane = self.split(session, &name).await;
                self.open.extend(pane.map(|pane| (log, pane)));
            }
        }
    }

    /// The first goes beside our own pane, and the others below it.
    async fn split(&self, session: SessionId, name: &str) -> Option<String> {
        let mut viewer: Vec<OsString> = Vec::new();
        // A pane gets the server's environment, which may lead to another home.
        for name in [HOME, "HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"] {
            let folder = env::var_os(name).and_then(|it| std::path::absolute(it).ok());
            let mut setting = OsString::from(format!("{name}="));
            // tmux would take a final `;` for the end of its command.
            setting.extend(folder.map(|it| it.join("").into_os_string()));
            viewer.extend(["-e".into(), setting]);
        }
        viewer.push(flowsmith_host::current_exe().ok()?.into());
        if let Some(host) = target::host().or(env::var_os(target::HOST).map(|_| "")) {
            viewer.push(format!("--host={host}").into());
        }
        viewer.extend(["logs", &session.to_string(), "--follow", "--tail", "40"].map(Into::into));
        let below = self.open.last().map(|(_, pane)| ("-v", OsString::from(pane)));
        for (side, target) in below.into_iter().chain([("-h", self.own.clone())]) {
            let words =
                ["split-window", side, "-d", "-P", "-F", "#{pane_id}", "-t"].map(OsString::from);
            let pane = self.tmux(words.into_iter().chain([target]).chain(viewer.clone())).await;
            if let Some(pane) =
                pane.filter(|id| id.strip_prefix('%').is_some_and(|it| it.parse::<u32>().is_ok()))
            {
                // An agent may have named the lane, and tmux expands `#` in a title.
                let title: String = name
                    .chars()
                    .filter(|&it| it.is_alphanumeric() || " -_./[]".contains(it))
                    .collect();
                self.tmux(["select-pane", "-t", &pane, "-T", &title]).await;
                if side == "-v" {
                    self.tmux(["select-layout", "-E", "-t", &pane]).await;
                }
                return Some(pane);
            }
        }
        None
    }

    /// What it printed. Panes are a convenience, so a failure goes unsaid.
    async fn tmux(&self, words: impl IntoIterator<Item = impl Into<OsString>>) -> Option<String> {
        let launch = Launch::new("tmux", "/", env_without(|_| false)).args(words);
        let output = timeout(PATIENCE, self.host.output(launch, b"", 1 << 10)).await.ok()?.ok()?;
        output.exit.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lane_has_a_pane_from_its_first_words_until_two_minutes_after_its_last() {
        let heard = Instant::now();
        let lane = Lane { heard: Some(heard), ..Lane::default() };
        let after =
            [0, 119, 120].map(|seconds| lane.deserves_a_pane(heard + Duration::from_secs(seconds)));
        assert_eq!((Lane::default().deserves_a_pane(heard), after), (false, [true, true, false]));
    }
}
