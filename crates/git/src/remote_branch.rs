//! Local branches that begin at a remote's, and go to it, without any checkout. Each only ever moves forward.

use crate::{
    Repo, Result, Upstream,
    refs::{head, private},
};

impl Repo {
    /// Makes `branch` at the remote's tip of `base`, unless it exists. With `tracks` it is brought forward to that tip
    /// each time, and work that builds on it is proposed to `base`. Git refuses to move a branch that is checked out.
    pub async fn branch_from_remote(
        &self,
        branch: &str,
        base: &Upstream,
        tracks: bool,
    ) -> Result<String> {
        let name = head(branch);
        self.git("check-ref-format").arg(&name).run().await?;
        if tracks || self.branch_tip(branch).await?.is_none() {
            // The second fetch is git's own move that goes only forward, and never under a checkout.
            let fetched = private("fetched", branch);
            self.fetch_into(&base.remote, &base.branch, &fetched).await?;
            self.clear_ref_lock(&name).await?;
            self.git("fetch --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune .")
                .arg(format!("{fetched}:{name}"))
                .run()
                .await?;
            self.delete_ref(&fetched).await?;
        }
        let settings = [("remote", base.remote.clone()), ("merge", head(&base.branch))];
        for (key, value) in settings.into_iter().filter(|_| tracks) {
            let key = format!("branch.{branch}.{key}");
            if self.git("config --get").arg(&key).answer().await?.as_ref() != Some(&value) {
                self.git("config --").args([key, value]).run().await?;
            }
        }
        self.tip(branch).await
    }

    /// Never by force, and with the user's `pre-push` hook. Gives the commit.
    pub async fn push_branch(&self, branch: &str, remote: &str) -> Result<String> {
        let tip = self.tip(branch).await?;
        self.git("push --quiet --no-follow-tags --recurse-submodules=no")
            .for_user()
            .args(["--", remote, &format!("{tip}:{}", head(branch))])
            .run()
            .await?;
        Ok(tip)
    }

    /// The first local branch that has this name, alone or before a dash.
    pub async fn branch_with_stem(&self, stem: &str) -> Result<Option<String>> {
        let list = self.git("for-each-ref --count=1 --format=%(refname:lstrip=2)");
        let found = list.args([head(stem), head(&format!("{stem}-*"))]).text().await?;
        Ok(Some(found).filter(|it| !it.is_empty()))
    }

    /// The messages of a branch's newest commits, one after another.
    pub async fn messages(&self, branch: &str, count: usize) -> Result<String> {
        self.git("rev-list --no-commit-header --encoding=UTF-8 --format=%B")
            .args([format!("--max-count={count}"), head(branch), "--".into()])
            .text()
            .await
    }
}
