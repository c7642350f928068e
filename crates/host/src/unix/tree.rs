//! Decides which processes belong to a launch, and ends them. Another launch's are never touched.
//!
//! A root stays unreaped until its tree is gone, so its pid, which also names its session and group,
//! cannot be reused meanwhile.

use std::{
    collections::BTreeMap,
    os::fd::BorrowedFd,
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use parking_lot::Mutex;
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, WaitOptions, kill_process_group, waitid, waitpid,
};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::watch,
};

use super::{
    census::{self, Entry},
    spawn::spawn,
};
use crate::{Error, Exit, Launch, Result, process::OWNER};

static ADOPTING: AtomicBool = AtomicBool::new(false);
/// The unreaped roots of all hosts, by mark. Held while starting or reaping, so that a root is never
/// taken for a stray.
static ROOTS: Mutex<BTreeMap<String, Pid>> = Mutex::new(BTreeMap::new());
/// The unreaped [keepers](crate::spawn_keeper). They are no strays, and own none.
static KEEPERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// Makes this process the parent of every orphan that its launches leave. Call it once, inside the runtime.
///
/// Clean-up then needs no scan of all processes, and also finds those that hid their origin.
/// From here on every child must be started through a [`Host`](crate::Host): any other counts as a stray.
pub fn adopt_strays() -> Result<()> {
    let mut exits = signal(SignalKind::child()).map_err(Error::system("watch child processes"))?;
    if census::adopt().map_err(Error::system("adopt orphaned processes"))?
        && !ADOPTING.swap(true, Ordering::SeqCst)
    {
        tokio::spawn(async move {
            while exits.recv().await.is_some() {
                living_strays(&ROOTS.lock());
            }
        });
    }
    Ok(())
}

/// Reaps the adopted processes that have exited, and lists the others.
fn living_strays(roots: &BTreeMap<String, Pid>) -> Vec<Pid> {
    loop {
        let mut strays = census::adopted();
        strays.retain(|pid| !roots.values().any(|root| root == pid));
        strays.retain(|pid| !KEEPERS.lock().contains(pid));
        let before = strays.len();
        strays.retain(|&pid| !matches!(waitpid(Some(pid), WaitOptions::NOHANG), Ok(Some(_))));
        // One that has just exited may have handed us children since the list was read.
        if strays.len() == before {
            return strays;
        }
    }
}

pub(crate) fn start_keeper(launch: &Launch, stdio: [BorrowedFd<'_>; 3]) -> Result<Pid> {
    let _roots = ROOTS.lock();
    spawn(launch, stdio, &[]).inspect(|&pid| KEEPERS.lock().push(pid))
}

/// How a keeper ended, if it has.
pub(crate) fn reap_keeper(keeper: Pid) -> Option<Exit> {
    let _roots = ROOTS.lock();
    let reaped = waitpid(Some(keeper), WaitOptions::NOHANG).transpose()?;
    KEEPERS.lock().retain(|&pid| pid != keeper);
    Some(reaped.map_or(Exit::Code(-1), |(_, status)| Exit::of(status)))
}

/// Signals each process, and says whether any took it.
pub(crate) fn signal_all(entries: &[Entry], signal: Signal) -> bool {
    entries.iter().filter(|entry| entry.signal(signal)).count() > 0
}

/// A started process and all that descends from it.
#[derive(Debug)]
pub(crate) struct Tree {
    pub root: Pid,
    mark: String,
    /// The inodes of its output pipes. A descendant that holds one would keep our reads waiting, so it is found
    /// by that even when it shows no mark, as during an `exec`.
    pipes: Vec<u64>,
    /// Set once the root is reaped, after which nothing is signalled.
    pub exit: watch::Sender<Option<Exit>>,
    /// Until when descendants may outlive the root, while it is being stopped.
    pub grace: Mutex<Option<Instant>>,
    /// Members seen so far, which remain members when they lose their parent.
    known: Mutex<Vec<Entry>>,
}

impl Tree {
    pub fn start(launch: Launch, host: &str, stdio: [BorrowedFd<'_>; 3]) -> Result<Self> {
        let mark = format!("{host}:{}", uuid::Uuid::new_v4().simple());
        let launch = launch.var(OWNER, &mark);
        let mut roots = ROOTS.lock();
        let start = |launch: &Launch| spawn(launch, stdio, &[]);
        let root = match &launch.confined {
            Some(confined) => confined.start(&launch, start)?,
            None => start(&launch)?,
        };
        roots.insert(mark.clone(), root);
        Ok(Self {
            root,
            mark,
            pipes: stdio[1..].iter().flat_map(rustix::fs::fstat).map(|pipe| pipe.st_ino).collect(),
            exit: watch::Sender::new(None),
            grace: Mutex::new(None),
            known: Mutex::default(),
        })
    }

    pub fn id(&self) -> u32 {
        self.root.as_raw_pid().unsigned_abs()
    }

    /// Whether the root has exited. It is not reaped.
    pub fn root_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        self.exit.borrow().is_some() || !matches!(waitid(WaitId::Pid(self.root), options), Ok(None))
    }

    /// Whether any member lives.
    pub fn lives(&self) -> bool {
        let roots = ROOTS.lock();
        roots.contains_key(&self.mark) && !self.members(&roots).is_empty()
    }

    /// Sends `signal` to every member, and says whether there was one.
    pub fn signal(&self, signal: Signal) -> bool {
        let roots = ROOTS.lock();
        if !roots.contains_key(&self.mark) {
            return false;
        }
        let members = self.members(&roots);
        // A second TERM makes some programs skip their clean-up, so only KILL goes both ways.
        if members.is_empty() || signal == Signal::KILL {
            // This fails only when the group has no process left that we may signal.
            let _ = kill_process_group(self.root, signal);
        }
        signal_all(&members, signal) || !self.root_exited()
    }

    /// Reaps the root if it has exited, and tells those who wait.
    pub fn reap(&self) {
        let mut roots = ROOTS.lock();
        if !roots.contains_key(&self.mark) {
            return;
        }
        let exit = match waitpid(Some(self.root), WaitOptions::NOHANG) {
            Ok(None) => return,
            Ok(Some((_, status))) => Exit::of(status),
            // Someone else reaped it. The status is lost, which must not read as success.
            Err(_) => Exit::Code(-1),
        };
        roots.remove(&self.mark);
        self.exit.send_replace(Some(exit));
    }

    fn members(&self, roots: &BTreeMap<String, Pid>) -> Vec<Entry> {
        let mut known = self.known.lock();
        let is_known = |entry: &Entry| known.iter().any(|seen| seen.is_same(entry));
        let in_session = |entry: &Entry| entry.session == self.root.as_raw_pid();
        let members = if ADOPTING.load(Ordering::SeqCst) {
            // Read first: a root that has exited has already handed us its children.
            let exited = self.root_exited();
            let strays = living_strays(roots);
            let mut ours: Vec<Entry> = strays.into_iter().filter_map(Entry::read).collect();
            ours.retain(|stray| {
                is_known(stray)
                    || stray.writes_to(&self.pipes)
                    || !self.may_be_anothers(stray, roots)
            });
            if exited && ours.is_empty() {
                return Vec::new();
            }
            let is_stray = |entry: &Entry| ours.iter().any(|stray| stray.is_same(entry));
            let mut members =
                census::families(&census::everyone(), |entry| in_session(entry) || is_stray(entry));
            // A stray that died during the scan may have left a child that the scan missed: look again.
            if members.is_empty() {
                members = ours;
            }
            members
        } else {
            let since = Entry::read(self.root).map_or(0, |root| root.started);
            let is_marked = |entry: &Entry| {
                entry.started >= since
                    && (entry.owner().as_ref() == Some(&self.mark) || entry.writes_to(&self.pipes))
            };
            census::families(&census::everyone(), |entry| {
                in_session(entry) || is_known(entry) || is_marked(entry)
            })
        };
        known.clone_from(&members);
        members
    }

    /// Whether another running launch may own `stray`. One that shows neither session nor mark may be
    /// of any launch that is older, and so ends with the last of those.
    fn may_be_anothers(&self, stray: &Entry, roots: &BTreeMap<String, Pid>) -> bool {
        let by_session = roots.values().find(|root| root.as_raw_pid() == stray.session);
        if let Some(&owner) = by_session.or_else(|| roots.get(&stray.owner()?)) {
            return owner != self.root;
        }
        let others =
            roots.values().filter(|&&root| root != self.root).filter_map(|&root| Entry::read(root));
        others.into_iter().any(|root| !root.dead && root.started <= stray.started)
    }
}
