//! A worktree that is forked from another's branch, and joins it again.

use serde::{Deserialize, Serialize};

use crate::{
    Advance, Error, Merge, Result, Worktree, advance::Move, files, refs::private, residue,
};

/// In the git folder of the worktree that is joined: the move under way, written before any file changes.
const JOURNAL: &str = "flowsmith-join.json";

#[derive(Serialize, Deserialize)]
struct Journal {
    from: String,
    to: String,
    /// The files before, with residue, which the move may overwrite.
    raw: String,
}

impl Worktree {
    /// As [`Self::create`], at the tip of `base`. A repeat takes the commit that the first try took.
    pub async fn fork(&self, base: &str) -> Result<()> {
        let (repo, origin) = (&self.repo, private(&self.key, "origin"));
        let commit = match repo.resolve(&origin).await? {
            Some(commit) => commit,
            None => {
                // An earlier fork may have had this folder.
                files::remove(&self.residue)?;
                let tip = repo.tip(base).await?;
                repo.set_ref(&origin, &tip).await.map(|()| tip)?
            }
        };
        self.create(&commit, false).await.map(drop)
    }

    /// Commits the work of both, and merges this one's into the branch and files of `parent`, without hooks.
    /// Gives the files that conflict, or those of `unresolved` that still have markers; then nothing was merged.
    ///
    /// The caller sees to it that nothing else changes `parent` meanwhile.
    pub async fn join(
        &self,
        parent: &Self,
        unresolved: &[String],
        message: &str,
    ) -> Result<Vec<String>> {
        let (repo, journal_file) =
            (&self.repo, self.repo.own_site(&parent.path)?.admin.join(JOURNAL));
        // Half of a move that was killed must not be committed as the parent's own work.
        if let Some(last) = files::read_json::<Journal>(&journal_file)?
            && repo.tip(&parent.branch).await? == last.from
        {
            parent.take_in(&last).await?;
        }
        files::remove(&journal_file)?;
        let work = self.checkpoint(message).await?;
        let marked = repo.conflict_markers(&work.snapshot.tree, unresolved).await?;
        if !marked.is_empty() {
            return Ok(marked);
        }
        let before = parent.checkpoint(message).await?;
        if repo.contains(&before.commit, &work.commit).await? {
            return Ok(Vec::new());
        }
        let tree = match self.merge(&parent.branch, &work.snapshot.tree).await? {
            Merge::Conflict { files, .. } => return Ok(files),
            Merge::Clean { tree, .. } => tree,
        };
        let parents = [before.commit.clone(), work.commit];
        let to = repo.bookkeep(&tree, &parents, &format!("Join {}", self.branch)).await?;
        let journal = Journal { from: before.commit, to, raw: before.snapshot.raw };
        files::write_json(&journal_file, &journal)?;
        parent.take_in(&journal).await?;
        files::remove(&journal_file).map(|()| Vec::new())
    }

    async fn take_in(&self, Journal { from, to, raw }: &Journal) -> Result<()> {
        let repo = &self.repo;
        let changed = repo.git.diff(&repo.root, from, to).await?;
        let step = Move { included: Some(raw), ..Move::new(&self.branch, from, to) };
        // A check here may have written the very file that now comes as work, such as a lock file.
        residue::forget(&self.residue, changed.keys())?;
        if let Advance::Refused(obstacle) = repo.move_branch(&step).await? {
            files::remove(&repo.own_site(&self.path)?.admin.join(JOURNAL))?;
            return Err(Error::Obstructed(obstacle));
        }
        repo.git
            .fill_submodules(&self.path, &repo.root, |path| changed.contains_key(path))
            .await
            .map(drop)
    }
}
