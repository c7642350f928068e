//! `commit`. A run's own branch takes one unasked; the person's checkout only with their leave.

use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{Tier, rpc::Error};
use flowsmith_tools::turn::Commit;

use super::Caller;

fn not_its_own() -> Error {
    Error::refused("you may write in no repository here")
}

impl Caller {
    pub(super) async fn commit(&self, Commit { message, paths, branch }: Commit) -> Result<String> {
        let (setting, session) = (&self.setting, &self.setting.session);
        if session.leg().is_none_or(|leg| leg.tier == Tier::ReadOnly) {
            return Err(Error::refused("this turn is read-only"));
        }
        if message.trim().is_empty() {
            return Err(Error::invalid("the message is empty"));
        }
        if let Some(job) = setting
            .job
            .as_ref()
            .filter(|job| job.projects.iter().any(|project| project.spec.branch.is_some()))
        {
            let mut made = Vec::new();
            for project in job.visible_from(&session.folder) {
                let is_ours = |folder: &std::path::Path| {
                    (folder.starts_with(&session.folder) || session.folder.starts_with(folder))
                        && setting.may_write(folder)
                };
                if let Some(worktree) =
                    job.worktree(project).await?.filter(|worktree| is_ours(&worktree.path))
                {
                    let commit = worktree.checkpoint(&message).await.explained()?.commit;
                    made.push(format!(
                        "All your changes are committed on {} as {commit}.",
                        worktree.branch
                    ));
                }
            }
            return if made.is_empty() { Err(not_its_own()) } else { Ok(made.join("\n")) };
        }

        let top = setting
            .checkout()
            .ok_or_else(|| Error::refused("this folder is in no git repository"))?;
        if !setting.may_write(&top) {
            return Err(not_its_own());
        }
        let repo = setting.daemon.git.with_env(setting.env.clone()).repo(&top);
        let wanted: Vec<_> = paths.iter().map(|path| session.folder.join(path)).collect();
        let files = repo.changed_files(&wanted).await.explained()?;
        if files.is_empty() {
            return Err(Error::refused("there is nothing to commit"));
        }
        let branch = Some(branch.trim()).filter(|branch| !branch.is_empty());
        let listed: Vec<_> = files.iter().map(|path| path.display().to_string()).collect();
        let title = format!(
            "Commit in {}, on {}",
            top.display(),
            branch.map_or("the current branch".into(), |branch| format!("the new branch {branch}"))
        );
        self.permission(title, format!("{}\n\n{}", message.trim(), listed.join("\n"))).await?;
        Ok(format!(
            "Committed as {}.",
            repo.commit_files(&files, &message, branch).await.explained()?
        ))
    }
}
