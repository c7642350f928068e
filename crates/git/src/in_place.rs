//! An ordinary commit in the user's own checkout, at an agent's request and with the user's leave.

use std::path::PathBuf;

use crate::{Repo, Result, entry::path_list, status};

impl Repo {
    /// The files that differ from HEAD, at or below any of the absolute paths in `within`, or anywhere if it is empty.
    pub async fn changed_files(&self, within: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let changed = status::parse(&self.git(status::LIST_ALL).bytes().await?)
            .into_iter()
            .map(|item| item.path);
        Ok(changed
            .filter(|path| {
                within.is_empty()
                    || within.iter().any(|wanted| self.root.join(path).starts_with(wanted))
            })
            .collect())
    }

    /// Commits these files as they are on disk, with the user's name, hooks and signing. What else is staged stays so.
    pub async fn commit_files(
        &self,
        files: &[PathBuf],
        message: &str,
        new_branch: Option<&str>,
    ) -> Result<String> {
        self.require_identity().await?;
        if let Some(branch) = new_branch {
            self.git("switch --quiet").arg(format!("--create={branch}")).for_user().run().await?;
        }
        let listed = |words| {
            self.git(words)
                .args(["--pathspec-from-file=-", "--pathspec-file-nul"])
                .var("GIT_LITERAL_PATHSPECS", "1")
        };
        let present = files.iter().filter(|file| crate::files::exists(&self.root.join(file)));
        let commit = async {
            listed("add --intent-to-add").input(path_list(present)).run().await?;
            let commit = listed("commit --quiet").arg(format!("--message={message}"));
            commit.for_user().input(path_list(files)).run().await
        };
        let outcome = commit.await;
        // The cause of the failure matters more than one in going back. A first branch has none to go back to.
        if let Some(branch) = new_branch.filter(|_| outcome.is_err())
            && self.git("checkout --quiet -").for_user().run().await.is_ok()
        {
            let _ = self.git("branch --delete").arg(branch).run().await;
        }
        outcome?;
        self.git("rev-parse HEAD").text().await
    }
}
