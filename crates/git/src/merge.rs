//! Merges a run's work with its base: apart from any checkout, or into the worktree for an agent.

use std::collections::BTreeSet;

use flowsmith_host::Exit;
use serde::{Deserialize, Serialize};

use crate::{
    Advance, Error, Repo, Result, Worktree, advance::Move, command::text, entry::records, files,
    site::Site,
};

/// In a worktree's git folder: the last merge of the base, written before any file changes.
pub(crate) const JOURNAL: &str = "flowsmith-merge.json";

/// The work merged with the base at the commit `tip`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Merge {
    /// `is_empty` says that `tree` is the tip's own, so there is nothing to land.
    Clean {
        tip: String,
        tree: String,
        is_empty: bool,
    },
    Conflict {
        tip: String,
        files: Vec<String>,
    },
}

/// The base, merged into a worktree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MergedIn {
    pub tip: String,
    /// Files to resolve. Between conflict markers, the run's side comes first.
    pub conflicts: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Journal {
    from: String,
    to: String,
    /// The files before, with residue, which the merge may overwrite.
    raw: String,
    merged: MergedIn,
}

impl Worktree {
    /// The commit of `base` that the work builds on, and that its changes are measured from. Commits
    /// that the base has since dropped never count as the run's. Needs no worktree on disk.
    pub async fn fork_point(&self, base: &str) -> Result<String> {
        let repo = &self.repo;
        let fork = repo.git("rev-parse --verify").arg(self.fork_ref()).text().await?;
        let (Some(tip), Some(work)) =
            (repo.branch_tip(base).await?, repo.branch_tip(&self.branch).await?)
        else {
            return Ok(fork);
        };
        if tip == fork {
            return Ok(fork);
        }
        // An agent may have merged the base or rebased onto it.
        Ok(match repo.git("merge-base").args([tip, work]).answer().await? {
            Some(shared) if repo.contains(&shared, &fork).await? => shared,
            _ => fork,
        })
    }

    /// Merges `tree`, from a checkpoint, with the present tip of `base`. Changes no file and no ref.
    pub async fn merge(&self, base: &str, tree: &str) -> Result<Merge> {
        let fork = self.fork_point(base).await?;
        let tip = self.repo.tip(base).await?;
        let (tree, files) = self.repo.merge_trees(&fork, tree, &tip).await?;
        Ok(if files.is_empty() {
            Merge::Clean { is_empty: self.repo.tree_of(&tip).await? == tree, tip, tree }
        } else {
            Merge::Conflict { tip, files }
        })
    }

    /// Merges the tip of `base` into the worktree and leaves conflict markers in its files.
    ///
    /// From here on [`Worktree::merge`] is clean whatever those files hold, so ask
    /// [`Repo::conflict_markers`] before landing.
    pub async fn merge_base_in(&self, base: &str) -> Result<MergedIn> {
        let (site, tip) = (self.repo.own_site(&self.path)?, self.repo.tip(base).await?);
        let conflicts = match self.finish_merge(&site).await? {
            Some(merged) if merged.tip == tip => return Ok(merged),
            Some(merged) => merged.conflicts,
            None => Vec::new(),
        };
        self.merge_in(&site, (base, tip), None, conflicts).await
    }

    /// Plays the last merge again, unless the branch has gone on since.
    pub(crate) async fn finish_merge(&self, site: &Site) -> Result<Option<MergedIn>> {
        let work = self.repo.branch_tip(&self.branch).await?;
        match files::read_json::<Journal>(&site.admin.join(JOURNAL))? {
            Some(last) if work.is_some_and(|work| work == last.from || work == last.to) => {
                self.apply(site, last).await.map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Merges what has changed since `basis`, or else since the fork point. `unresolved` are earlier conflicts.
    pub(crate) async fn merge_in(
        &self,
        site: &Site,
        (base, tip): (&str, String),
        basis: Option<String>,
        unresolved: Vec<String>,
    ) -> Result<MergedIn> {
        let (repo, mut conflicts) = (&self.repo, BTreeSet::from_iter(unresolved));
        let work = self.checkpoint("Work before merging the base").await?;
        let fork = match basis {
            Some(basis) => basis,
            None => self.fork_point(base).await?,
        };
        let (tree, files) =
            repo.merge_named(&fork, [&work.commit, &tip], Some([&self.branch, base])).await?;
        conflicts.extend(files);
        let parents = [work.commit.clone(), tip.clone()];
        let journal = Journal {
            to: repo.bookkeep(&tree, &parents, &format!("Merge {base}")).await?,
            from: work.commit,
            raw: work.snapshot.raw,
            merged: MergedIn {
                tip,
                conflicts: conflicts.into_iter().collect(),
                warnings: Vec::new(),
            },
        };
        files::write_json(&site.admin.join(JOURNAL), &journal)?;
        self.apply(site, journal).await
    }

    async fn apply(&self, site: &Site, journal: Journal) -> Result<MergedIn> {
        let Journal { from, to, raw, mut merged } = journal;
        let repo = &self.repo;
        let step = Move { included: Some(&raw), ..Move::new(&self.branch, &from, &to) };
        if let Advance::Refused(obstacle) = repo.move_branch(&step).await? {
            files::remove(&site.admin.join(JOURNAL))?;
            return Err(Error::Obstructed(obstacle));
        }
        repo.set_ref(&self.fork_ref(), &merged.tip).await?;
        let changed = repo.git.diff(&repo.root, &from, &to).await?;
        merged.warnings = repo
            .git
            .fill_submodules(&site.path, &repo.root, |path| changed.contains_key(path))
            .await?;
        Ok(merged)
    }
}

impl Repo {
    /// Those of `paths` that hold conflict markers in `tree`.
    pub async fn conflict_markers(&self, tree: &str, paths: &[String]) -> Result<Vec<String>> {
        self.grep(tree, "^(<{7,}|>{7,}) ", paths).await
    }

    /// Those of `paths` in which a line matches `pattern` in `tree`.
    pub(crate) async fn grep(
        &self,
        tree: &str,
        pattern: &str,
        paths: &[String],
    ) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for paths in paths.chunks(200) {
            let grep =
                self.git("grep --no-color -l -z -E -e").args([pattern, tree, "--"]).args(paths);
            let list = grep.answer().await?.unwrap_or_default();
            found.extend(
                list.split('\0').filter_map(|name| Some(name.split_once(':')?.1.to_owned())),
            );
        }
        Ok(found)
    }

    /// Merges what two trees or commits changed since `base`. Returns the tree, with markers, and
    /// the conflicted paths.
    pub(crate) async fn merge_trees(
        &self,
        base: &str,
        ours: &str,
        theirs: &str,
    ) -> Result<(String, Vec<String>)> {
        self.merge_named(base, [ours, theirs], None).await
    }

    /// `names` label the two sides of the markers.
    async fn merge_named(
        &self,
        base: &str,
        [ours, theirs]: [&str; 2],
        names: Option<[&str; 2]>,
    ) -> Result<(String, Vec<String>)> {
        let (base, ours, theirs) =
            (self.tree_of(base).await?, self.tree_of(ours).await?, self.tree_of(theirs).await?);
        if base == theirs || ours == theirs {
            return Ok((ours, Vec::new()));
        }
        if base == ours {
            return Ok((theirs, Vec::new()));
        }
        // Git 2.39 cannot be told the merge base, so it gets a history in which that is the only one.
        let base = [self.bookkeep(&base, &[], "Base").await?];
        let sides = [
            self.bookkeep(&ours, &base, "Ours").await?,
            self.bookkeep(&theirs, &base, "Theirs").await?,
        ];
        let merge = self.git("merge-tree --write-tree -z --name-only --no-messages").args(&sides);
        let output = merge.output().await?;
        let mut fields = records(&output.stdout).map(text);
        match (output.exit, fields.next(), fields.collect::<Vec<_>>()) {
            (Exit::Code(0), Some(tree), _) => Ok((tree, Vec::new())),
            (Exit::Code(1), Some(tree), files) if !files.is_empty() => {
                let Some([own, other]) = names else { return Ok((tree, files)) };
                let labels = [(&*sides[0], own), (&*sides[1], other)];
                Ok((self.relabel(&ours, &tree, &files, labels).await?, files))
            }
            // Some conflicts, such as a folder renamed two ways, belong to no one file.
            (Exit::Code(1), Some(tree), _) => Ok((tree, vec![".".to_owned()])),
            _ => Err(merge.failure(&output)),
        }
    }
}
