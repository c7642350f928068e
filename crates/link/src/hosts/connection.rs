//! The one link to each host, which all of this machine's clients share. It is made when one asks, moved when a
//! direct route appears, and closed when none has used it for a while.

use std::{sync::Arc, time::Duration};

use flowsmith_protocol::{
    VERSION,
    method::LinkRoute,
    rpc::{Error, Reason},
};
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout},
};

use super::{
    Hosts, Known, StartSsh, State, checked,
    routes::{Failure, Reached},
    unreachable,
};
use crate::{
    Channel, RELEASE, Result,
    channels::{Event, Link, MAX_CHANNELS, Side},
    code::Card,
    frame::{Control, Welcome},
    key::Key,
};

/// Between two looks at a link, for whether it is still used and whether a direct route works.
const REVIEW: Duration = Duration::from_secs(60);
/// A direct link that ends sooner is not moved to again for `AVOIDANCE`.
const STEADY: Duration = Duration::from_secs(60);
const AVOIDANCE: Duration = Duration::from_secs(300);
/// After a move, the old link ends when it has been quiet for this long, so that replies on their way arrive.
const QUIET: Duration = Duration::from_secs(2);
const MAX_QUIET_WAITS: u32 = 5;

#[derive(Default)]
pub struct Live {
    current: Option<(Arc<Link>, LinkRoute)>,
    /// Those that were moved from.
    fading: Vec<Arc<Link>>,
    /// With when the try ended.
    pub problem: Option<(Instant, Error)>,
    avoid_direct_until: Option<Instant>,
    /// Held while a link is made.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Live {
    fn current(&self) -> Option<&(Arc<Link>, LinkRoute)> {
        self.current.as_ref().filter(|(link, _)| !link.has_ended())
    }

    pub fn route(&self) -> Option<LinkRoute> {
        Some(self.current()?.1)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.current.iter().map(|(link, _)| link).chain(&self.fading).for_each(|link| link.end());
    }
}

fn revoked(name: &str) -> Error {
    Error::new(Reason::Revoked, format!("{name} has revoked this machine"))
        .hint("Run `flowsmith pair` there, and `flowsmith hosts add CODE` here.")
}

fn agree(Known { name, welcome: Welcome { version, protocol, .. }, .. }: &Known) -> Result<()> {
    if *protocol == VERSION {
        return Ok(());
    }
    let older = if *protocol < VERSION { name } else { "this machine" };
    Err(Error::refused(format!(
        "{name} runs Flowsmith {version} with protocol {protocol}, and this machine runs {RELEASE} with protocol {VERSION}"
    ))
    .hint(format!("Update Flowsmith on {older}, and run `flowsmith daemon stop` there.")))
}

impl Hosts {
    /// A connection to the host with this name or key.
    pub async fn open(self: &Arc<Self>, wanted: &str, ssh: StartSsh) -> Result<Channel> {
        let asked = Instant::now();
        let (key, turn) = {
            let mut state = self.state.lock();
            state.stored.check()?;
            let key = state.stored.find(wanted)?.key;
            (key, state.live.entry(key).or_default().turn.clone())
        };
        let _turn = turn.lock().await;
        let (host, identity, is_linked) = {
            let state = self.state.lock();
            let (host, live) = (state.stored.find(&key.to_string())?, state.live.get(&key));
            let is_linked = live.and_then(Live::current).is_some();
            // Those who waited for a try share its failure.
            let problem = live.and_then(|live| live.problem.as_ref()).filter(|(at, _)| *at > asked);
            if let Some((_, error)) = problem.filter(|_| !is_linked) {
                return Err(error.clone());
            }
            (host.clone(), state.stored.identity.clone(), is_linked)
        };
        if !is_linked {
            let reached =
                host.target().reach(&identity, &ssh).await.map_err(|failure| match failure {
                    Failure::Unreachable(why) => unreachable(&host.name, &why),
                    Failure::Refused(_) => revoked(&host.name),
                });
            let mut state = self.state.lock();
            let reached =
                reached.inspect_err(|error| self.report(&mut state, key, error.clone()))?;
            self.adopt(&mut state, key, reached, ssh);
        }
        let state = self.state.lock();
        agree(state.stored.find(&key.to_string())?)?;
        let link = state.live.get(&key).and_then(Live::current);
        let (link, _) = link.ok_or_else(|| unreachable(&host.name, "the connection was closed"))?;
        link.open().ok_or_else(|| {
            Error::refused(format!(
                "{MAX_CHANNELS} clients of this machine already use {}",
                host.name
            ))
        })
    }

    fn report(&self, state: &mut State, key: Key, error: Error) {
        if let Some(live) = state.live.get_mut(&key) {
            live.problem = Some((Instant::now(), error));
            self.changed.send_replace(());
        }
    }

    fn learn(&self, state: &mut State, key: Key, welcome: Welcome) {
        let welcome = checked(welcome);
        if state.stored.hosts.iter().any(|host| host.key == key && host.welcome != welcome) {
            // The host says it again at each connection.
            let _ = state.stored.force(|stored| {
                stored
                    .hosts
                    .iter_mut()
                    .filter(|it| it.key == key)
                    .for_each(|it| it.welcome = welcome.clone());
            });
        }
        self.changed.send_replace(());
    }

    /// Makes it the link that new channels take.
    pub(super) fn adopt(
        self: &Arc<Self>,
        state: &mut State,
        key: Key,
        reached: Reached,
        ssh: StartSsh,
    ) {
        let Reached { sealed, route, welcome } = reached;
        let Ok(known) = state.stored.find(&key.to_string()) else { return };
        let news = Arc::new(Notify::new());
        if known.welcome.card.addresses != welcome.card.addresses {
            news.notify_one();
        }
        let (link, driver) = Link::new(sealed, Side::Device);
        let live = state.live.entry(key).or_default();
        live.problem = None;
        live.fading.retain(|link| !link.has_ended());
        if let Some((old, _)) = live.current.replace((link.clone(), route)) {
            live.fading.push(old.clone());
            tokio::spawn(fade(old));
        }
        self.learn(state, key, welcome);
        let (hosts, began) = (self.clone(), Instant::now());
        tokio::spawn(async move {
            let hear = |event| {
                let mut state = hosts.state.lock();
                match event {
                    Event::Said(Control::Welcome(welcome)) => {
                        hosts.learn(&mut state, key, *welcome);
                        news.notify_one();
                    }
                    Event::Said(Control::Refused { .. }) => {
                        if let Ok(error) =
                            state.stored.find(&key.to_string()).map(|it| revoked(&it.name))
                        {
                            hosts.report(&mut state, key, error);
                        }
                        link.end();
                    }
                    _ => {}
                }
            };
            tokio::select! {
                _ = driver.run(hear) => {}
                () = hosts.review(key, &link, &news, ssh) => {}
            }
            if route == LinkRoute::Direct && began.elapsed() < STEADY {
                let until = Some(Instant::now() + AVOIDANCE);
                hosts
                    .state
                    .lock()
                    .live
                    .entry(key)
                    .and_modify(|live| live.avoid_direct_until = until);
            }
            hosts.changed.send_replace(());
        });
    }

    /// Returns when the link is no longer used.
    async fn review(self: &Arc<Self>, key: Key, link: &Arc<Link>, news: &Notify, ssh: StartSsh) {
        loop {
            let has_news = timeout(REVIEW, news.notified()).await.is_ok();
            if matches!(link.rest(), (rest, false) if rest >= REVIEW) {
                return;
            }
            let could_move = |state: &State| {
                state.live.get(&key).is_some_and(|live| {
                    live.current().is_some_and(|(it, route)| {
                        Arc::ptr_eq(it, link) && *route != LinkRoute::Direct
                    }) && (has_news || live.avoid_direct_until < Some(Instant::now()))
                })
            };
            let probe = {
                let state = self.state.lock();
                let host = state.stored.find(&key.to_string()).ok().filter(|_| could_move(&state));
                host.map(|host| (host.target(), state.stored.identity.clone()))
            };
            let Some((mut target, identity)) = probe else { continue };
            target.card = Card { ssh: None, relay: None, ..target.card };
            if let Ok(reached) = target.reach(&identity, &ssh).await {
                let mut state = self.state.lock();
                if could_move(&state) {
                    self.adopt(&mut state, key, reached, ssh.clone());
                }
            }
        }
    }
}

async fn fade(link: Arc<Link>) {
    for _ in 0..MAX_QUIET_WAITS {
        sleep(QUIET).await;
        if link.rest().0 >= QUIET {
            break;
        }
    }
    link.end();
}
