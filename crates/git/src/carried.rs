//! Whether a branch's work has reached other commits: merged, rebased or squashed.
//!
//! Where it has no ancestry to go by, it asks whether those commits made the work's changes, line for line. What later
//! commits did to the same lines does not matter.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
    sync::Arc,
};

use flowsmith_host::path_from_bytes;

use crate::{Branches, Checkout, Result, Trail, command::text, entry::records};

/// A larger piece of work is judged by this many of its files.
const MAX_FILES: usize = 200;
const MAX_PATCH_BYTES: u64 = 32 << 20;
const MAX_REMEMBERED: usize = 500;
const LOG: &str = "log --ignore-missing --topo-order --max-count=5000 --no-show-signature --no-follow --no-notes \
    --no-renames --encoding=UTF-8 --diff-merges=first-parent --format=%x01%H%n%B%x02";
const PATCH: [&str; 6] =
    ["-U0", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv", "--histogram"];

/// Removed and added lines, each hashed with the name of its file.
type Lines = [HashSet<u64>; 2];

/// What a commit has changed beyond the commits that its branch builds on.
#[derive(Debug, Default)]
struct Work {
    fork: String,
    paths: Vec<PathBuf>,
    lines: Lines,
}

/// Spares later looks the reading of the same commits.
#[derive(Debug, Default)]
pub struct Works(HashMap<(String, Vec<String>), Arc<Work>>);

/// Some commits, with those that their messages say they were made from, and the paths that they touch.
#[derive(Default)]
struct Arrivals {
    commits: HashSet<String>,
    paths: HashSet<PathBuf>,
}

/// Questions about a repository while its branches stand still.
pub struct Look<'a> {
    pub(crate) checkout: &'a Checkout,
    pub(crate) branches: &'a Branches,
    works: &'a mut Works,
    arrivals: HashMap<[Vec<String>; 2], Arc<Arrivals>>,
}

impl<'a> Look<'a> {
    pub fn new(checkout: &'a Checkout, branches: &'a Branches, works: &'a mut Works) -> Self {
        Self { checkout, branches, works, arrivals: HashMap::new() }
    }

    /// Whether `targets` hold the work that one of the trail's tips has beyond its floor. `without` are known not to.
    pub(crate) async fn carries(
        &mut self,
        (targets, without): (&[String], &[String]),
        Trail { tips, floor, rivals, is_shared, .. }: &Trail,
    ) -> Result<bool> {
        if tips.is_empty() || targets.iter().all(|it| without.contains(it)) {
            return Ok(false);
        }
        let arrivals = self.arrivals(targets, without).await?;
        if tips.iter().any(|tip| arrivals.commits.contains(tip)) {
            return Ok(true);
        }
        // Like changes, after the only copy was thrown away, are somebody's second try.
        if arrivals.paths.is_empty() || *is_shared == Some(false) {
            return Ok(false);
        }
        for tip in tips.iter().rev() {
            let work = self.work(tip, floor).await?;
            if work.paths.iter().any(|path| arrivals.paths.contains(path)) {
                let older = [floor, std::slice::from_ref(&work.fork)].concat();
                let made = self.changes((targets, &older), rivals, &work.paths).await?;
                // Some lines are changed again on the way, in a review or to resolve a conflict.
                let is_made = |(own, made): (&HashSet<u64>, &HashSet<u64>)| {
                    own.intersection(made).count() * 4 >= own.len() * 3
                };
                if work.lines.iter().zip(&made).all(is_made) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    async fn arrivals(&mut self, targets: &[String], without: &[String]) -> Result<Arc<Arrivals>> {
        let key = [targets.to_vec(), without.to_vec()];
        if let Some(known) = self.arrivals.get(&key) {
            return Ok(known.clone());
        }
        let log = self.checkout.repo.git(LOG).args(["-z", "--name-only"]);
        let log = log
            .args(targets)
            .arg("--not")
            .args(without)
            .arg("--")
            .first_bytes(MAX_PATCH_BYTES)
            .await?;
        let mut arrivals = Arrivals::default();
        for record in records(&log).map(<[u8]>::trim_ascii_start) {
            let Some(commit) = record.strip_prefix(b"\x01").map(text) else {
                arrivals.paths.insert(path_from_bytes(record));
                continue;
            };
            // `git merge --squash` lists its commits so.
            let named = commit.lines().filter_map(|line| line.strip_prefix("commit "));
            arrivals.commits.extend(commit.lines().take(1).chain(named).map(Into::into));
        }
        Ok(self.arrivals.entry(key).or_insert(arrivals.into()).clone())
    }

    async fn work(&mut self, tip: &str, floor: &[String]) -> Result<Arc<Work>> {
        let key = (tip.to_owned(), floor.to_vec());
        if let Some(known) = self.works.0.get(&key) {
            return Ok(known.clone());
        }
        let (repo, mut work) = (&self.checkout.repo, Work::default());
        // Git may have pruned any of these.
        let present = repo.git("rev-list --ignore-missing --no-walk").arg(tip).args(floor);
        let present = present.args(&self.branches.mains).arg("--").text().await?;
        let bases: Vec<_> = present.lines().filter(|commit| *commit != tip).collect();
        if present.contains(tip)
            && !bases.is_empty()
            && let Some(fork) = repo.git("merge-base").arg(tip).args(bases).answer().await?
        {
            let names = repo.git("diff-tree -r -z --name-only").args([&fork, tip]).bytes().await?;
            work.paths = records(&names).take(MAX_FILES).map(path_from_bytes).collect();
            if !work.paths.is_empty() {
                let patch = repo.git("diff").args(PATCH).args([&fork, tip, "--"]).args(&work.paths);
                work.lines = changed_lines(&patch.first_bytes(MAX_PATCH_BYTES).await?);
                // A branch that goes on after a squash still has the lines that landed then.
                let earlier =
                    self.changes((floor, std::slice::from_ref(&fork)), &[], &work.paths).await?;
                work.lines
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(own, earlier)| *own = &*own - &earlier);
            }
            work.fork = fork;
        }
        if work.lines.iter().all(HashSet::is_empty) {
            work.paths.clear();
        }
        if self.works.0.len() == MAX_REMEMBERED {
            self.works.0.clear();
        }
        Ok(self.works.0.entry(key).or_insert(work.into()).clone())
    }

    async fn changes(
        &self,
        (targets, without): (&[String], &[String]),
        rivals: &[String],
        paths: &[PathBuf],
    ) -> Result<Lines> {
        if targets.iter().all(|it| without.contains(it)) {
            return Ok(Lines::default());
        }
        let log = self.checkout.repo.git(LOG).args(["--first-parent", "-p"]).args(PATCH);
        let log = log.args(targets).arg("--not").args(without).arg("--").args(paths);
        Ok(lasting_lines(&log.first_bytes(MAX_PATCH_BYTES).await?, rivals))
    }
}

/// The lines of a log's commits, but for `rivals`, each that was reverted, and the one that reverted it.
fn lasting_lines(log: &[u8], rivals: &[String]) -> Lines {
    let mut commits = Vec::<(String, Vec<u8>)>::new();
    let mut is_message = false;
    for line in log.split_inclusive(|byte| *byte == b'\n') {
        if !is_message && line.starts_with(b"\x01") {
            commits.push(Default::default());
            is_message = true;
        }
        let Some((message, patch)) = commits.last_mut() else { continue };
        if is_message {
            message.push_str(&text(line.strip_prefix(b"\x01").unwrap_or(line)));
            is_message = !line.ends_with(b"\x02\n");
        } else {
            patch.extend(line);
        }
    }
    let id = |text: &str| {
        text.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap_or_default().to_owned()
    };
    let mut lasting: HashSet<_> = commits.iter().map(|(message, _)| id(message)).collect();
    lasting.retain(|commit| !rivals.contains(commit));
    let mut lines = Lines::default();
    for (message, patch) in &commits {
        let reverted = message.split_once("This reverts commit ").map(|(_, rest)| id(rest));
        if lasting.contains(&id(message)) && !reverted.is_some_and(|it| lasting.remove(&it)) {
            lines.iter_mut().zip(changed_lines(patch)).for_each(|(all, own)| all.extend(own));
        }
    }
    lines
}

fn changed_lines(patch: &[u8]) -> Lines {
    let mut lines = Lines::default();
    let (mut file, mut blob, mut has_lines, mut is_header) = (&b""[..], None, false, true);
    let hash = |file: &[u8], line: &[u8]| {
        let mut hasher = DefaultHasher::new();
        (file, line).hash(&mut hasher);
        hasher.finish()
    };
    for line in patch.split(|byte| *byte == b'\n').chain([&b"diff --git "[..]]) {
        match line {
            _ if line.starts_with(b"diff --git ") => {
                // A binary or empty file is known by its new content, and a change of mode by that.
                lines[1].extend(blob.filter(|_| !has_lines).map(|blob| hash(file, blob)));
                (file, blob, has_lines, is_header) = (line, None, false, true);
            }
            [b'@', ..] => is_header = false,
            _ if is_header && (line.starts_with(b"index ") || line.starts_with(b"new mode ")) => {
                blob = line.rsplit(|byte| *byte == b'.').next();
            }
            [sign @ (b'-' | b'+'), rest @ ..] if !is_header && !rest.trim_ascii().is_empty() => {
                lines[usize::from(*sign == b'+')].insert(hash(file, rest.trim_ascii()));
                has_lines = true;
            }
            _ => {}
        }
    }
    lines
}
