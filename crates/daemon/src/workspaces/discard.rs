//! Takes back the changes that a person has seen in a project, and brings them back.

use std::{collections::BTreeMap, path::PathBuf};

use flowsmith_failure::{Explained, Result};
use flowsmith_git::Obstacle;
use flowsmith_protocol::rpc::{Error, Reason};

use super::{
    Keeper, Seen,
    record::{Change, Discarded, Workspace},
    settle::Done,
};
use crate::auth::new_token;

/// How many discards in a row can be taken back. Earlier ones stay pinned.
const UNDO_DEPTH: usize = 20;

impl Keeper {
    pub(super) async fn plan_discard(
        &self,
        workspace: &Workspace,
        command: &str,
        project: &str,
        to: &str,
        mut paths: Option<Vec<String>>,
    ) -> Result<()> {
        workspace.require_ready()?;
        workspace.require_quiet(&self.daemon.core.lock())?;
        let project = workspace.project(project)?;
        let Seen { from, snapshot } = self.daemon.see(&self.git, project).await?;
        if snapshot.tree != to {
            let why = format!("the files of {} have changed since they were shown", project.name);
            return Err(Error::new(Reason::Voided, why).hint("Look at the changes again."));
        }
        let repo = self.git.repo(&project.path);
        if let Some(paths) = &mut paths {
            let files = repo.changed(&from, to).await.explained()?;
            // A rename is one change, whichever of its names is given.
            let mut others = BTreeMap::new();
            for change in files.iter().map(|file| &file.change) {
                others.insert(&change.path, change.from.as_ref());
                others.extend(change.from.iter().map(|from| (from, Some(&change.path))));
            }
            for path in paths.clone() {
                let unknown =
                    || Error::invalid(format!("{} has no change to {path}", project.name));
                paths.extend(others.get(&path).ok_or_else(unknown)?.cloned());
            }
        }
        let name = format!("discard-{}", &new_token()[..8]);
        let (seen, kept) = ((&*from, &snapshot), self.copies(&name));
        let trees =
            repo.plan_discard(&project.key, seen, paths.as_deref(), &kept).await.explained()?;
        let trees = trees.ok_or_else(|| {
            Error::refused(format!("{} has nothing to discard", project.name))
                .hint("A submodule is put back with `git submodule update`.")
        })?;
        let discarded = Discarded { project: project.name.clone(), name, trees };
        self.edit(Some(command), |workspace, core| {
            workspace.require_quiet(core)?;
            // From here on it can be taken back, even if it fails halfway.
            workspace.discards.push(discarded.clone());
            workspace.begin(Some(command), Change::Discard(discarded));
            Ok(())
        })
    }

    pub(super) async fn discard(
        &self,
        workspace: &Workspace,
        discarded: &Discarded,
    ) -> Result<Done> {
        let path = &workspace.project(&discarded.project)?.path;
        let folder = self.daemon.folders.get(path);
        let (_alone, _editing) = (folder.lock().await, self.daemon.folders.edit(path));
        if let Some(obstacle) = self.git.repo(path).discard(&discarded.trees).await.explained()? {
            self.note(|workspace| workspace.discards.retain(|other| other != discarded))?;
            return Err(refusal(&obstacle, "are not as they were shown"));
        }
        Ok(Box::new(|workspace| {
            workspace.discards.drain(..workspace.discards.len().saturating_sub(UNDO_DEPTH));
        }))
    }

    pub(super) async fn undo(&self, workspace: &Workspace, discarded: &Discarded) -> Result<Done> {
        let path = &workspace.project(&discarded.project)?.path;
        let folder = self.daemon.folders.get(path);
        let (_alone, _editing) = (folder.lock().await, self.daemon.folders.edit(path));
        let (repo, kept) = (self.git.repo(path), self.copies(&discarded.name));
        if let Some(obstacle) = repo.undo_discard(&discarded.trees, &kept).await.explained()? {
            let hint = format!(
                "{} Copies of the discarded files are in {}.",
                obstacle.hint(),
                kept.display()
            );
            return Err(refusal(&obstacle, "have changed since the discard").hint(hint));
        }
        Ok(Box::new(|workspace| drop(workspace.discards.pop())))
    }

    fn copies(&self, name: &str) -> PathBuf {
        self.daemon.paths.kept(self.id, name)
    }
}

fn refusal(obstacle: &Obstacle, how: &str) -> Error {
    let why = match obstacle {
        Obstacle::Overlap { files, .. } => {
            format!("these files {how}: {}", crate::start::some_of(files))
        }
        Obstacle::Busy { .. } | Obstacle::BaseMoved { .. } => obstacle.to_string(),
    };
    Error::refused(why).hint(obstacle.hint())
}
