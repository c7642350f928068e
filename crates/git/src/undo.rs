//! Takes back a landing, without rewriting history that anyone else may have.

use serde::{Deserialize, Serialize};

use crate::{
    Advance, Obstacle, Repo, Result,
    advance::{Move, edits_ref},
    lock,
    refs::private,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Undo {
    /// The branch is back at the commit before the landing.
    MovedBack { to: String },
    /// The landing was pushed or built on, so this commit reverts it.
    Reverted { commit: String },
    /// The branch no longer holds the landing's changes. Nothing was changed.
    AlreadyGone,
    /// Later commits changed the same lines. Nothing was changed.
    Conflict { files: Vec<String> },
    /// Nothing was changed.
    Refused(Obstacle),
}

impl Repo {
    /// Takes the commit `landed` back off `branch`. Uncommitted edits that the landing took in are
    /// uncommitted edits again, and the commit stays under a private ref of `key`.
    pub async fn undo(&self, key: &str, branch: &str, landed: &str) -> Result<Undo> {
        {
            let _lock = lock::exclusive(&self.common_dir()?).await?;
            self.clear_own_locks().await?;
        }
        let tip = self.tip(branch).await?;
        let parent = self.git("rev-parse --verify").arg(format!("{landed}^")).text().await?;
        let intent = private(key, &format!("undos/{landed}"));
        let target = match self.resolve(&intent).await? {
            Some(target) if target == parent && !self.contains(&tip, landed).await? => target,
            Some(target) if target != parent && self.contains(&tip, &target).await? => target,
            _ => {
                let remotes =
                    self.git("for-each-ref --count=1 refs/remotes --contains").arg(landed);
                let target = if tip == landed && remotes.bytes().await?.is_empty() {
                    parent.clone()
                } else {
                    let (tree, files) = self.merge_trees(landed, &tip, &parent).await?;
                    if !files.is_empty() {
                        return Ok(Undo::Conflict { files });
                    }
                    if tree == self.tree_of(&tip).await? {
                        return Ok(Undo::AlreadyGone);
                    }
                    self.commit_as_user(&tree, &tip, &self.revert_message(landed).await?).await?
                };
                self.set_ref(&private(key, &format!("undone/{landed}")), landed).await?;
                self.set_ref(&intent, &target).await?;
                let step = Move { undoes: Some(landed), ..Move::new(branch, &tip, &target) };
                if let Advance::Refused(obstacle) = self.move_branch(&step).await? {
                    self.delete_ref(&intent).await?;
                    return Ok(Undo::Refused(obstacle));
                }
                target
            }
        };
        // The same commit may land again, over other edits.
        self.delete_ref(&edits_ref(landed)).await?;
        Ok(if target == parent {
            Undo::MovedBack { to: target }
        } else {
            Undo::Reverted { commit: target }
        })
    }

    /// What in a checkout would refuse [`Self::undo`]. It changes nothing.
    pub async fn undo_obstacle(&self, branch: &str, landed: &str) -> Result<Option<Obstacle>> {
        let tip = self.tip(branch).await?;
        let parent = self.git("rev-parse --verify").arg(format!("{landed}^")).text().await?;
        match self.merge_trees(landed, &tip, &parent).await? {
            (tree, conflicts) if conflicts.is_empty() => {
                self.preflight(branch, &tip, &tree, None).await
            }
            _ => Ok(None),
        }
    }

    async fn revert_message(&self, landed: &str) -> Result<String> {
        let subject =
            self.git("rev-list -1 --no-commit-header --encoding=UTF-8 --format=%s").arg(landed);
        Ok(format!("Revert \"{}\"\n\nThis reverts commit {landed}.", subject.text().await?))
    }
}
