//! Pushes a commit to a branch of its own on the base's remote, over nothing but an earlier push of ours.

use crate::{
    Error, Repo, Result,
    refs::{head, private},
};

/// Where a local branch is published.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Upstream {
    pub remote: String,
    /// Its name there.
    pub branch: String,
    /// The remote's address without credentials, if the repository has others to tell it from.
    pub address: Option<String>,
}

/// A branch to push.
#[derive(Debug, Clone, Copy)]
pub struct Push<'a> {
    /// Names the private refs that record what was pushed.
    pub key: &'a str,
    pub upstream: &'a Upstream,
    pub branch: &'a str,
}

impl Repo {
    /// What `base` tracks, or else the branch of its name on `origin` or on the only remote. Asks no remote.
    pub async fn upstream(&self, base: &str) -> Result<Upstream> {
        let list = self.git("remote").text().await?;
        let remotes: Vec<_> = list.lines().collect();
        let setting = |name| self.git("config --get").arg(format!("branch.{base}.{name}")).answer();
        let (remote, branch) = match setting("remote").await? {
            Some(remote) if remotes.contains(&&*remote) => (remote, setting("merge").await?),
            _ if remotes.contains(&"origin") => ("origin".into(), None),
            _ if remotes.len() == 1 => (remotes[0].into(), None),
            _ => return Err(Error::NoRemote { path: self.root.clone(), branch: base.into() }),
        };
        let branch = branch.as_deref().and_then(|it| it.strip_prefix("refs/heads/"));
        let url = self.git("remote get-url --").arg(&remote).text().await?;
        let address = (remotes.len() > 1).then(|| without_credentials(&url));
        Ok(Upstream { remote, branch: branch.unwrap_or(base).into(), address })
    }

    /// Whether the remote had all of `base` when it was last fetched from or pushed to. Asks no remote.
    pub async fn seems_pushed(&self, base: &str, upstream: &Upstream) -> Result<bool> {
        let tracking = format!("refs/remotes/{}/{}", upstream.remote, upstream.branch);
        let Some(known) = self.resolve(&tracking).await? else { return Ok(false) };
        let ahead = self.git("rev-list --max-count=1").arg(format!("{known}..{}", head(base)));
        Ok(ahead.text().await?.is_empty())
    }

    /// Fails if a push of a commit on `parent` would publish other commits too, or replace someone else's.
    pub async fn require_pushable(&self, push: Push<'_>, parent: &str) -> Result<()> {
        let Upstream { remote, branch, .. } = push.upstream;
        let unpublished = |commits| Error::Unpublished {
            path: self.root.clone(),
            remote: remote.clone(),
            branch: branch.clone(),
            commits,
        };
        let tip = self.remote_tip(remote, branch).await?.ok_or_else(|| unpublished(None))?;
        let tip = match self.resolve(&format!("{tip}^{{commit}}")).await? {
            Some(known) => known,
            None => {
                let name = private(push.key, "upstream");
                self.fetch_into(remote, branch, &name).await?;
                name
            }
        };
        let ahead = self.git("rev-list --count").arg(format!("{tip}..{parent}")).text().await?;
        match ahead.parse().unwrap_or(0) {
            0 => self.lease(push).await.map(drop),
            commits => Err(unpublished(Some(commits))),
        }
    }

    /// Sets the private ref `name`, and no other.
    pub(crate) async fn fetch_into(&self, remote: &str, branch: &str, name: &str) -> Result<()> {
        self.clear_ref_lock(name).await?;
        self.git("fetch --quiet --no-tags --no-write-fetch-head --no-recurse-submodules")
            .args(["--no-prune", "--refmap=", "--", remote])
            .arg(format!("+{}:{name}", head(branch)))
            .run()
            .await
    }

    /// With the user's `pre-push` hook, which is also how Git LFS sends its files.
    pub async fn push(&self, push: Push<'_>, commit: &str) -> Result<()> {
        let (lease, name) = (self.lease(push).await?, head(push.branch));
        if lease == commit {
            return Ok(());
        }
        self.set_ref(&pushed(push.key, commit), commit).await?;
        self.git("push --quiet --no-follow-tags --recurse-submodules=no")
            .for_user()
            .arg(format!("--force-with-lease={name}:{lease}"))
            .args(["--", &push.upstream.remote, &format!("{commit}:{name}")])
            .run()
            .await
    }

    /// A commit's whole message.
    pub async fn message_of(&self, commit: &str) -> Result<String> {
        self.git("rev-list -1 --no-commit-header --encoding=UTF-8 --format=%B")
            .arg(commit)
            .text()
            .await
    }

    /// What a push may replace: a commit that we pushed, or nothing, which is empty.
    async fn lease(&self, Push { key, upstream, branch }: Push<'_>) -> Result<String> {
        let Some(tip) = self.remote_tip(&upstream.remote, branch).await? else {
            return Ok(String::new());
        };
        if branch == upstream.branch || self.resolve(&pushed(key, &tip)).await?.is_none() {
            let (path, remote) = (self.root.clone(), upstream.remote.clone());
            return Err(Error::NotOurPush { path, remote, branch: branch.into() });
        }
        Ok(tip)
    }

    async fn remote_tip(&self, remote: &str, branch: &str) -> Result<Option<String>> {
        let name = head(branch);
        let list = self.git("ls-remote --").args([remote, &name]).text().await?;
        let mut refs = list.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|(_, found)| *found == name).map(|(tip, _)| tip.into()))
    }
}

fn pushed(key: &str, commit: &str) -> String {
    private(key, &format!("pushed/{commit}"))
}

fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.into() };
    let host = rest.split('/').next().and_then(|it| it.rfind('@')).map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_loses_its_credentials_and_nothing_else() {
        for (url, address) in [
            ("https://ada:p@ss@example.com/o/r@2.git", "https://example.com/o/r@2.git"),
            ("https://example.com/o/r@2", "https://example.com/o/r@2"),
            ("git@example.com:o/r.git", "git@example.com:o/r.git"),
        ] {
            assert_eq!(super::without_credentials(url), address);
        }
    }
}
