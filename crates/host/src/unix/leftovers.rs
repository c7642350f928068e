//! Finds and ends what earlier hosts with one marker left. A name or a command line is never taken for proof.

use std::collections::HashSet;

use rustix::process::{Pid, Signal, getpid};

use super::{
    census::{self, Entry},
    tree::signal_all,
};
use crate::{Host, Leftover, process::until_gone};

impl Host {
    /// Kills what earlier hosts with this marker left, and blocks until it is gone. Call it with the
    /// home's lock held and before the first spawn. The caller and its ancestors are spared.
    pub fn sweep(&self) {
        self.sweep_beside(None);
    }

    /// As [`Self::sweep`], while the process `daemon` is the host with this marker. All of its work is spared.
    pub fn sweep_beside(&self, daemon: Option<u32>) {
        until_gone(|| signal_all(&self.left(daemon).unwrap_or_default(), Signal::KILL));
    }

    /// What [`Self::sweep_beside`] would kill. `None` if this system does not show processes, or not `daemon`.
    pub fn leftovers(&self, daemon: Option<u32>) -> Option<Vec<Leftover>> {
        let view = |entry: &Entry| Leftover {
            pid: entry.pid.as_raw_pid().unsigned_abs(),
            name: entry.name().unwrap_or_default(),
        };
        Some(self.left(daemon)?.iter().map(view).collect())
    }

    fn left(&self, daemon: Option<u32>) -> Option<Vec<Entry>> {
        let Some(pid) = daemon else { return self.look(None) };
        let daemon = Entry::read(Pid::from_raw(pid.try_into().ok()?)?).filter(|it| !it.dead)?;
        // A census is not one moment, so in one of them the daemon's work may seem to have no parent.
        let (first, mut second) = (self.look(Some(daemon))?, self.look(Some(daemon))?);
        second.retain(|entry| first.iter().any(|seen| seen.is_same(entry)));
        Some(second)
    }

    fn look(&self, daemon: Option<Entry>) -> Option<Vec<Entry>> {
        let parent = |entry: &Entry| Entry::read(Pid::from_raw(entry.parent)?);
        let lines = [Some(Entry::read(getpid())?), daemon];
        let mut spared =
            Vec::from_iter(lines.into_iter().flat_map(|last| std::iter::successors(last, parent)));
        let mut table = census::everyone();
        let live = census::families(&table, |entry| daemon.is_some_and(|it| it.is_same(entry)));
        // Work may have had another program start a process for it, which then has its mark and not its parent.
        let live_marks: HashSet<String> = live.iter().filter_map(Entry::owner).collect();
        spared.extend(live);
        table.retain(|entry| !spared.iter().any(|kin| kin.is_same(entry)));
        let is_marked = |entry: &Entry| {
            entry.owner().is_some_and(|owner| {
                owner.rsplit_once(':').is_some_and(|(host, _)| host == &*self.marker)
                    && !live_marks.contains(&owner)
            })
        };
        // Every launch has its own session, so one marked member gives away the unmarked ones.
        let marked: Vec<Entry> = table.iter().copied().filter(is_marked).collect();
        let is_ours = |entry: &Entry| {
            let is_shared = spared.iter().any(|kin| kin.session == entry.session);
            marked
                .iter()
                .any(|one| one.is_same(entry) || (one.session == entry.session && !is_shared))
        };
        Some(census::families(&table, is_ours))
    }
}
