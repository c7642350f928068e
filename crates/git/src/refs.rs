//! Branches, private refs and bookkeeping commits.

use crate::{Repo, Result, files, lock};

/// The longest branch name that we make, in characters. Each is a file name, and may be Chinese.
const LONGEST_BRANCH: usize = 72;

impl Repo {
    /// A valid branch name close to `wanted` that no branch has or stands in the way of.
    pub async fn free_branch(&self, wanted: &str) -> Result<String> {
        let list = self.git("for-each-ref --format=%(refname:lstrip=2) refs/heads").text().await?;
        // Some file systems take names that differ only in case for the same.
        let list = list.to_lowercase();
        let is_below = |name: &str, folder: &str| {
            name.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
        };
        let mut stem = branch_name(wanted);
        if list.lines().any(|taken| is_below(&stem.to_lowercase(), taken)) {
            stem = stem.replace('/', "-");
        }
        let is_taken =
            |name: &str| list.lines().any(|taken| taken == name || is_below(taken, name));
        let (mut name, mut number) = (stem.clone(), 1);
        while is_taken(&name.to_lowercase()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        Ok(name)
    }

    /// Keeps `tree` from garbage collection under a private ref of `key`. Returns the ref's name.
    pub async fn pin(&self, key: &str, tree: &str) -> Result<String> {
        let name = private(key, &format!("trees/{tree}"));
        if self.resolve(&name).await?.is_none() {
            self.set_ref(&name, &self.bookkeep(tree, &[], "Snapshot").await?).await?;
        }
        Ok(name)
    }

    pub(crate) async fn resolve(&self, name: &str) -> Result<Option<String>> {
        self.git("rev-parse --quiet --verify --end-of-options").arg(name).answer().await
    }

    /// Takes `branch` as a name only, never as an expression such as `main~1`.
    pub(crate) async fn branch_tip(&self, branch: &str) -> Result<Option<String>> {
        let name = head(branch);
        let list =
            self.git("for-each-ref --format=%(objectname)%(refname)").arg(&name).text().await?;
        let tip =
            |line: &str| Some(line.strip_suffix(&name).filter(|id| !id.contains('/'))?.to_owned());
        Ok(list.lines().find_map(tip))
    }

    /// Whether `commit` is `tip` or in its history.
    pub(crate) async fn contains(&self, tip: &str, commit: &str) -> Result<bool> {
        Ok(tip == commit
            || self.git("merge-base --is-ancestor").args([commit, tip]).answer().await?.is_some())
    }

    /// Those of `commits` that are in no other's history, in the same order.
    pub(crate) async fn independent(&self, mut commits: Vec<String>) -> Result<Vec<String>> {
        let mut seen = std::collections::HashSet::new();
        commits.retain(|commit| seen.insert(commit.clone()));
        if commits.len() > 1 {
            let tips = self.git("merge-base --independent").args(&commits).text().await?;
            commits.retain(|commit| tips.contains(commit.as_str()));
        }
        Ok(commits)
    }

    /// Makes a commit with no hooks and no signature.
    pub(crate) async fn bookkeep(
        &self,
        tree: &str,
        parents: &[String],
        message: &str,
    ) -> Result<String> {
        let mut commit = self.git("commit-tree --no-gpg-sign").arg(tree);
        for parent in parents {
            commit = commit.args(["-p", parent]);
        }
        commit.input(format!("{}\n", message.trim())).text().await
    }

    /// Sets a ref that is ours alone.
    pub(crate) async fn set_ref(&self, name: &str, commit: &str) -> Result<()> {
        self.clear_ref_lock(name).await?;
        self.git("update-ref").args([name, commit]).run().await
    }

    pub(crate) async fn delete_ref(&self, name: &str) -> Result<()> {
        self.clear_ref_lock(name).await?;
        // Deleting also locks the list of all refs. That lock is ours only if a deletion of ours was killed.
        let common = self.common_dir()?;
        let _lock = lock::exclusive(&common).await?;
        let deleting = common.join("flowsmith-deleting");
        if deleting.exists() {
            lock::clear_stale(&common.join("packed-refs.lock")).await?;
        }
        files::write(&deleting, name)?;
        self.git("update-ref -d").arg(name).run().await.and(files::remove(&deleting))
    }

    pub(crate) async fn clear_ref_lock(&self, name: &str) -> Result<()> {
        lock::clear_stale(&self.common_dir()?.join(format!("{name}.lock"))).await
    }
}

pub(crate) fn head(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// The ref `name` of `key`. What a ref cannot hold is escaped, so different keys stay different.
pub(crate) fn private(key: &str, name: &str) -> String {
    let escape = |c: char| match c {
        '/' | '-' | '_' => c.to_string(),
        _ if c.is_ascii_alphanumeric() || !c.is_ascii() => c.to_string(),
        _ => format!("%{:02X}", u32::from(c)),
    };
    format!("refs/flowsmith/{}/{name}", key.chars().map(escape).collect::<String>())
}

fn branch_name(wanted: &str) -> String {
    let wanted: String = wanted.chars().take(LONGEST_BRANCH).collect();
    let part = |part: &str| {
        let words = part.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
    };
    let parts: Vec<String> = wanted.split('/').map(part).filter(|part| !part.is_empty()).collect();
    match parts.join("/") {
        name if name.is_empty() || name == "HEAD" => "work".to_owned(),
        name => name,
    }
}
