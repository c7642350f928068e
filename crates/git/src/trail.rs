//! Follows a branch from some moment on, until its work lands on the main branch or the branch is deleted.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Branches, Look, Result, is_object_id,
    reflog::{self, Entry},
};

/// The earliest two are kept, and the latest others.
const MAX_TIPS: usize = 8;
const MAX_RIVALS: usize = 256;
/// For so long the work of a deleted branch may still arrive, as from a pull request.
const PATIENCE_SECONDS: u64 = 60 * 24 * 3600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Open,
    Landed,
    /// It can come back, or land after all.
    Discarded,
}

/// It is stored as JSON, so a new field needs a default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {
    /// Tells it from the repository's other trails.
    pub id: i64,
    /// By its present name. `None` for a detached HEAD.
    pub branch: Option<String>,
    /// A worktree that is made for this branch alone: if it is back, so is the branch.
    pub site: Option<PathBuf>,
    /// In seconds since the epoch.
    began: u64,
    ended: Option<u64>,
    first: Option<String>,
    last: Option<String>,
    /// What the branch built on: the main branch as it was, and a branch that it was cut from.
    pub(crate) floor: Vec<String>,
    /// The commits of its own that it has been at. While there is none, nothing can land.
    pub(crate) tips: Vec<String>,
    /// Commits that landed other work. They do not carry this, however alike their changes.
    pub(crate) rivals: Vec<String>,
    /// Whether the work is somewhere else too, from where it may land as a squash. Settled when the branch goes.
    pub(crate) is_shared: Option<bool>,
    /// All of the branch's work had landed when the trail began.
    was_landed: bool,
    /// Commits of the main branch that hold the work of none of them.
    checked: Vec<String>,
    /// How many bytes of the linked reflog have been taken in.
    read: usize,
}

impl Trail {
    /// Of work that was thrown away before anything followed it.
    pub fn discarded() -> Self {
        Self { ended: Some(0), ..Self::default() }
    }

    /// For when a landing is taken back.
    pub fn reopen(&mut self) {
        self.checked.clear();
    }

    pub fn add_rival(&mut self, commit: &str) {
        if self.rivals.len() >= MAX_RIVALS {
            self.rivals.remove(0);
        }
        self.rivals.push(commit.into());
    }

    fn add_tip(&mut self, commit: &str) {
        if !self.tips.iter().any(|tip| tip == commit) {
            if self.tips.len() >= MAX_TIPS {
                self.tips.remove(2);
            }
            self.tips.push(commit.into());
            self.checked.clear();
        }
    }

    fn is_given_up(&self, now: u64) -> bool {
        self.ended.is_some_and(|ended| now > ended.saturating_add(PATIENCE_SECONDS))
    }

    /// A trail can come from a backup, and its commits become arguments of git.
    fn is_sound(&self) -> bool {
        [&self.floor, &self.tips, &self.checked].into_iter().flatten().all(|id| is_object_id(id))
    }
}

impl Look<'_> {
    /// A trail from now, of `branch` or else of the detached HEAD. `None` if that is on the main branch.
    pub async fn begin(
        &mut self,
        id: i64,
        branch: Option<&str>,
        now: u64,
    ) -> Result<Option<Trail>> {
        let (first, floor) = (self.tip_of(branch).cloned(), self.branches.mains.clone());
        let mut trail =
            Trail { id, began: now, last: first.clone(), first, floor, ..Trail::default() };
        let Some(branch) = branch else {
            let Some(head) = &self.branches.head else { return Ok(None) };
            trail.add_tip(head);
            return Ok((!self.is_in_main(head).await?).then_some(trail));
        };
        if self.branches.is_main(branch) {
            return Ok(None);
        }
        trail.branch = Some(branch.into());
        let log = self.attach(&mut trail, branch);
        let Some(first) = trail.first.clone() else { return Ok(Some(trail)) };
        // Git may have gone on since the branches were listed.
        let later = log.iter().rposition(|it| it.new == first).map_or(log.len(), |at| at + 1);
        let start = match log.first() {
            Some(entry) => entry.is_creation().then_some(&entry.new),
            None => Some(&first),
        };
        if let Some(start) = start
            && !trail.floor.contains(start)
            && self.is_anothers(start, branch).await?
        {
            trail.floor.push(start.clone());
        }
        if !trail.floor.contains(&first) && !self.is_in_main(&first).await? {
            trail.add_tip(&first);
        }
        trail.was_landed = self.has_landed(&log[..later]).await?;
        self.take_in(&mut trail, &log[later..], now).await?;
        Ok(Some(trail))
    }

    /// Whether a trail that began now would go the same way as this one, which has been followed.
    pub fn is_fresh(&self, trail: &Trail, branch: Option<&str>) -> bool {
        trail.branch.as_deref() == branch
            && trail.ended.is_none()
            && trail.first.as_ref() == self.tip_of(branch)
            && trail.tips.iter().all(|tip| Some(tip) == trail.first.as_ref())
            && self.branches.mains.iter().all(|main| trail.floor.contains(main))
    }

    /// Brings the trail up to date.
    pub async fn follow(&mut self, trail: &mut Trail, now: u64) -> Result<Fate> {
        if !trail.is_sound() {
            return Ok(Fate::Discarded);
        }
        if trail.branch.is_some() && trail.ended.is_none() {
            self.catch_up(trail, now).await?;
        }
        if trail.ended.is_some() {
            self.find_again(trail).await?;
        }
        // As when the only branch is given the usual name.
        let is_main = trail.ended.is_none()
            && trail.branch.as_ref().is_some_and(|it| self.branches.is_main(it));
        // What is written down after the merge, before the branch is tidied away.
        let is_afterthought = trail.was_landed
            && trail.ended.is_some()
            && trail.site.is_none()
            && trail.tips.iter().all(|tip| Some(tip) == trail.first.as_ref());
        let mains = &self.branches.mains;
        let without = if trail.checked.is_empty() { &trail.floor } else { &trail.checked };
        if is_main
            || is_afterthought
            || !trail.is_given_up(now) && self.carries((mains, without), trail).await?
        {
            return Ok(Fate::Landed);
        }
        if trail.branch.as_ref().is_some_and(|it| self.branches.pushed.contains(it)) {
            trail.is_shared.get_or_insert(true);
        } else if trail.ended.is_some() && trail.is_shared.is_none() {
            trail.is_shared = Some(self.checkout.is_merging() || self.is_elsewhere(trail).await?);
        }
        if !trail.tips.is_empty() && !trail.is_given_up(now) {
            trail.checked.clone_from(mains);
        }
        Ok(if trail.ended.is_some() { Fate::Discarded } else { Fate::Open })
    }

    /// Whether the checkout has the trail's work, which has not landed.
    pub async fn has_work_of(&mut self, trail: &Trail, now: u64) -> Result<bool> {
        let Branches { head, mains, .. } = self.branches;
        Ok(trail.is_sound()
            && !trail.is_given_up(now)
            && self.carries((head.as_slice(), mains), trail).await?)
    }

    /// Gives up what is kept in the repository for a trail that needs no more following.
    pub fn release(&self, trail: &Trail) {
        self.checkout.links(trail.id).release();
    }

    fn tip_of(&self, branch: Option<&str>) -> Option<&String> {
        branch.map_or(self.branches.head.as_ref(), |branch| self.branches.tips.get(branch))
    }

    /// Gives the log so far.
    fn attach(&self, trail: &mut Trail, branch: &str) -> Vec<Entry> {
        let path = self.checkout.log_of(branch);
        let is_linked = self.checkout.links(trail.id).attach(&path);
        let log = reflog::read(&path);
        trail.read = if is_linked { log.len() } else { 0 };
        reflog::entries(&log)
    }

    async fn catch_up(&self, trail: &mut Trail, now: u64) -> Result<()> {
        let links = self.checkout.links(trail.id);
        let kept = reflog::read(&links.branch);
        let is_lost = kept.len() < trail.read;
        if !is_lost {
            self.take_in(trail, &reflog::entries(&kept[trail.read..]), now).await?;
            trail.read = kept.len();
        }
        let Some(branch) = trail.branch.clone().filter(|_| trail.ended.is_none()) else {
            return Ok(());
        };
        let path = self.checkout.log_of(&branch);
        if links.is_to(&path) {
            // The log is ahead of the list of branches, if anything.
            return Ok(());
        }
        let Some(tip) = self.branches.tips.get(&branch) else {
            if trail.read == 0 || links.were_all_replaced() {
                self.ask_head(trail, &branch, &reflog::entries(&reflog::read(&links.head)));
            }
            // An unborn branch is in no list.
            trail.ended = trail.last.is_some().then_some(now);
            return Ok(());
        };
        let log = reflog::entries(&reflog::read(&path));
        let since = match reflog::entries(&kept).pop() {
            // This is another clone.
            _ if is_lost => None,
            None => Some(
                log.iter()
                    .rposition(|it| Some(&it.new) == trail.last.as_ref())
                    .map_or(0, |at| at + 1),
            ),
            Some(_) if !links.were_all_replaced() => None,
            Some(last) => {
                let at =
                    log.iter().position(|it| (&it.new, it.seconds) == (&last.new, last.seconds));
                // The entry may have expired, but then so has the first.
                at.map(|at| at + 1).or((!log.first().is_some_and(Entry::is_creation)).then_some(0))
            }
        };
        let Some(since) = since else {
            trail.ended = Some(now);
            return Ok(());
        };
        let renames = |it: &Entry| it.message.starts_with("Branch: renamed ");
        let news: Vec<_> = log.into_iter().skip(since).filter(|it| !renames(it)).collect();
        self.take_in(trail, &news, now).await?;
        self.moved_to(trail, tip, false).await?;
        self.attach(trail, &branch);
        Ok(())
    }

    async fn take_in(&self, trail: &mut Trail, entries: &[Entry], now: u64) -> Result<()> {
        for entry in entries {
            if let Some(names) = entry.message.strip_prefix("Branch: renamed ") {
                trail.branch = names
                    .split_once(" to refs/heads/")
                    .map(|it| it.1.into())
                    .or(trail.branch.take());
            } else if entry.message.starts_with("branch: Reset to ") {
                // `git checkout -B` gives the name to another branch.
                trail.ended = Some(now);
                break;
            } else {
                self.moved_to(trail, &entry.new, entry.is_own_work()).await?;
            }
        }
        Ok(())
    }

    async fn moved_to(&self, trail: &mut Trail, commit: &str, is_own: bool) -> Result<()> {
        if trail.last.as_deref() != Some(commit) && !commit.bytes().all(|digit| digit == b'0') {
            let branch = trail.branch.as_deref().unwrap_or_default();
            if is_own
                || self.checkout.has_commit(commit).await?
                    && !self.is_in_main(commit).await?
                    && !self.is_anothers(commit, branch).await?
            {
                trail.add_tip(commit);
            }
            trail.last = Some(commit.into());
        }
        Ok(())
    }

    /// Without a log of the deleted branch, HEAD's may tell where the first checkout left it.
    fn ask_head(&self, trail: &mut Trail, branch: &str, log: &[Entry]) {
        let leaves = |entry: &Entry| {
            entry.seconds >= trail.began && entry.switch().is_some_and(|it| it.0 == branch)
        };
        let pair = log.windows(2).find(|pair| leaves(&pair[1]) && pair[0].is_own_work());
        if let Some(pair) = pair.filter(|pair| Some(&pair[0].new) != trail.first.as_ref()) {
            trail.add_tip(&pair[0].new);
        }
    }

    /// A new branch of the same name is the old one only if it has the old one's work, or its worktree.
    async fn find_again(&self, trail: &mut Trail) -> Result<()> {
        let found = trail.branch.as_ref().and_then(|it| self.branches.tips.get_key_value(it));
        let is_back = match (found, trail.tips.last()) {
            (None, _) => false,
            _ if trail.site.as_ref().is_some_and(|site| site.join(".git").exists()) => true,
            (Some((_, tip)), Some(own)) => {
                self.checkout.has_commit(own).await?
                    && self.checkout.repo.contains(tip, own).await?
            }
            (Some(_), None) => false,
        };
        match found.filter(|_| is_back) {
            Some((branch, tip)) => {
                (trail.ended, trail.is_shared) = (None, trail.is_shared.filter(|it| *it));
                self.attach(trail, branch);
                self.moved_to(trail, tip, false).await
            }
            None => Ok(()),
        }
    }

    /// Whether the branch with this log has made commits, and the main branch has them.
    async fn has_landed(&mut self, log: &[Entry]) -> Result<bool> {
        let (Some(first), Some(own)) = (log.first(), log.iter().rfind(|it| it.is_own_work()))
        else {
            return Ok(false);
        };
        let (tips, floor) = (vec![own.new.clone()], vec![first.new.clone()]);
        let past = Trail { tips, floor, ..Trail::default() };
        self.carries((&self.branches.mains, &past.floor), &past).await
    }

    /// Whether any branch, here or on a remote, has the work.
    async fn is_elsewhere(&mut self, trail: &Trail) -> Result<bool> {
        for tip in &trail.tips {
            let list =
                self.checkout.repo.git("for-each-ref --count=1 refs/heads refs/remotes --contains");
            if self.checkout.has_commit(tip).await? && !list.arg(tip).bytes().await?.is_empty() {
                return Ok(true);
            }
        }
        let tips = Vec::from_iter(self.branches.tips.values().cloned());
        self.carries((&tips, &self.branches.mains), trail).await
    }

    async fn is_in_main(&self, commit: &str) -> Result<bool> {
        let beyond = self.checkout.repo.git("rev-list -1").args([commit, "--not"]);
        Ok(beyond.args(&self.branches.mains).arg("--").bytes().await?.is_empty())
    }

    /// Whether a local branch other than `own` has the commit.
    async fn is_anothers(&self, commit: &str, own: &str) -> Result<bool> {
        let list = self
            .checkout
            .repo
            .git("for-each-ref --format=%(refname:lstrip=2) refs/heads --contains");
        Ok(list.arg(commit).text().await?.lines().any(|branch| branch != own))
    }
}
