//! `branch.fetch` and `branch.push`: a branch that collects work apart from any checkout.

use std::path::Path;

use flowsmith_actions::Done;
use flowsmith_failure::{Explained, Result};
use flowsmith_git::Upstream;
use serde::Deserialize;
use serde_json::json;

use super::{Job, pull_request::patiently};

#[derive(Deserialize)]
pub(super) struct Branch {
    branch: String,
    base: String,
    #[serde(default)]
    track: bool,
}

impl Job {
    pub(super) async fn fetch_branch(&self, repo: &Path, with: Branch) -> Result<Done> {
        let repo = self.git().await.repo(repo);
        let mut base = repo.upstream(&with.base).await.explained()?;
        // A local branch of that name may track another. Only a branch that is its own base means what it tracks.
        if with.base != with.branch {
            base = Upstream { branch: with.base, ..base };
        }
        let fetch =
            async { repo.branch_from_remote(&with.branch, &base, with.track).await.explained() };
        let commit = patiently(&base, fetch).await?;
        let output = format!("{} is at {commit}", with.branch);
        Ok(Done::new(output, json!({"branch": with.branch, "commit": commit})))
    }

    pub(super) async fn push_branch(&self, repo: &Path, with: Branch) -> Result<Done> {
        let repo = self.git().await.repo(repo);
        let base = repo.upstream(&with.base).await.explained()?;
        let push = async { repo.push_branch(&with.branch, &base.remote).await.explained() };
        let commit = patiently(&base, push).await?;
        let output = format!("Pushed {} to {}", with.branch, base.remote);
        Ok(Done::new(output, json!({"branch": with.branch, "commit": commit})))
    }
}
