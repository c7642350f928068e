//! Which of the work around a checkout has reached the main branch.

use crate::{Branches, Checkout, Result};

/// Any other remote may be a contributor's fork.
const REMOTES: &str = "refs/remotes/origin refs/remotes/upstream";

impl Checkout {
    /// Whether its files hold another branch's work that is not committed yet, and may be taken back.
    pub fn is_merging(&self) -> bool {
        let marks = ["MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD"];
        marks.iter().any(|name| self.own.join(name).exists())
    }

    /// The commit of the local main branch, and the last of a remote's that HEAD has.
    pub async fn landed_commits(&self, branches: &Branches) -> Result<Vec<String>> {
        let local = branches.tips.iter().filter(|(branch, _)| branches.is_main(branch));
        let mut commits: Vec<_> = local.map(|(_, commit)| commit.clone()).collect();
        let list = format!("for-each-ref --format=%(objectname):%(refname:lstrip=3) {REMOTES}");
        for line in self.repo.git(&list).text().await?.lines() {
            if let Some((commit, branch)) = line.split_once(':')
                && let Some(head) = branches.head.as_deref().filter(|_| branches.is_main(branch))
            {
                commits.extend(self.repo.git("merge-base").args([head, commit]).answer().await?);
            }
        }
        commits.sort();
        commits.dedup();
        Ok(commits)
    }
}
