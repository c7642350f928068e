//! Where a repository's branches are, and which is its main one.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Checkout, Result, command::text, files, reflog};

const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

#[derive(Debug, Clone, Default)]
pub struct Branches {
    /// The checkout's, or the one that it is rebasing. `None` if HEAD is detached.
    pub current: Option<String>,
    /// `None` before the branch's first commit.
    pub head: Option<String>,
    pub(crate) tips: BTreeMap<String, String>,
    /// The names that some remote has.
    pub(crate) pushed: BTreeSet<String>,
    /// The remote's default branch, and the one with a usual name. Mostly they are one.
    main_names: Vec<String>,
    /// Their commits, here and on remotes.
    pub(crate) mains: Vec<String>,
}

impl Branches {
    pub fn is_main(&self, branch: &str) -> bool {
        self.main_names.iter().any(|name| name == branch)
    }

    pub fn has(&self, branch: &str) -> bool {
        self.tips.contains_key(branch)
    }

    pub fn is_on_main(&self) -> bool {
        self.current.as_ref().is_some_and(|branch| self.is_main(branch))
    }
}

impl Checkout {
    pub async fn branches(&self) -> Result<Branches> {
        let format = "for-each-ref --format=%(HEAD):%(objectname):%(refname):%(symref) refs/heads refs/remotes";
        let list = text(&self.repo.git(format).bytes().await?);
        let (mut found, mut remote) = (Branches::default(), Vec::new());
        for line in list.lines() {
            let [mark, commit, name, target] = line.split(':').collect::<Vec<_>>()[..] else {
                continue;
            };
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                found.tips.insert(branch.into(), commit.into());
                if mark == "*" {
                    (found.current, found.head) = (Some(branch.into()), Some(commit.into()));
                }
            } else if name == "refs/remotes/origin/HEAD" {
                found
                    .main_names
                    .extend(target.strip_prefix("refs/remotes/origin/").map(Into::into));
            } else if let Some(branch) = name.splitn(4, '/').nth(3) {
                remote.push((branch, commit));
            }
        }
        if found.current.is_none() {
            found.head = self.repo.resolve("HEAD").await?;
            let named = |file: &str| branch_in(&self.own.join(file), "refs/heads/");
            let rebased =
                || named("rebase-merge/head-name").or_else(|| named("rebase-apply/head-name"));
            found.current = self.repo.git.branch_of(&self.repo.root).await?.or_else(rebased);
        }

        found.pushed = remote.iter().map(|(branch, _)| (*branch).into()).collect();
        let is_local = |name: &&str| found.tips.contains_key(*name);
        let is_remote = |name: &&str| found.pushed.contains(*name);
        let usual = USUAL_NAMES
            .into_iter()
            .find(is_local)
            .or_else(|| USUAL_NAMES.into_iter().find(is_remote));
        found.main_names.extend(usual.map(Into::into));
        if found.main_names.is_empty() {
            found.main_names.extend(self.unusual_main(&found));
        }
        let local = found.tips.iter().map(|(branch, commit)| (branch.as_str(), commit.as_str()));
        let mains = local.chain(remote).filter(|(branch, _)| found.is_main(branch));
        found.mains = mains.map(|(_, commit)| commit.into()).collect();
        found.mains.sort();
        found.mains.dedup();
        Ok(found)
    }

    /// `develop`, or the branch that the repository began with, or the first checkout's.
    fn unusual_main(&self, found: &Branches) -> Option<String> {
        let began = |branch: &&String| {
            let first = reflog::entries(&reflog::read(&self.log_of(branch))).into_iter().next()?;
            let is_first =
                ["commit (initial)", "clone:"].iter().any(|it| first.message.starts_with(it));
            is_first.then(|| (first.seconds, (*branch).clone()))
        };
        let develop = found.tips.get_key_value("develop").map(|(name, _)| name.clone());
        develop
            .or_else(|| Some(found.tips.keys().filter_map(|it| began(&it)).min()?.1))
            .or_else(|| {
                branch_in(&self.common.join("HEAD"), "ref: refs/heads/")
                    .filter(|it| it != ".invalid")
            })
            .or_else(|| found.current.clone())
    }
}

fn branch_in(file: &std::path::Path, prefix: &str) -> Option<String> {
    Some(text(&files::read(file).ok()??).trim_end().strip_prefix(prefix)?.into())
}
