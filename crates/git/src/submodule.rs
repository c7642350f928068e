//! Fills a worktree's submodules, from the user's own copies where they have the pinned commit.

use std::path::{Path, PathBuf};

use flowsmith_host::path_from_bytes;

use crate::{
    Error, Git, Result,
    entry::records,
    files,
    index::Index,
    site::{Site, git_dir, link_target, write_link},
};

/// Submodules can name each other in a circle.
const MAX_DEPTH: usize = 8;

impl Git {
    /// The submodules in the index of `dir`, with their pinned commits.
    pub(crate) async fn submodules(&self, dir: &Path) -> Result<Vec<(PathBuf, String)>> {
        let entries = Index::copy(self, dir)?.entries().await?.into_iter();
        let submodules =
            entries.filter(|(_, staged)| staged.entry.is_submodule() && !staged.skipped);
        Ok(submodules.map(|(path, staged)| (path, staged.entry.id)).collect())
    }

    /// Checks out the submodules of `worktree` that `wanted` picks, and all below them. Returns warnings.
    pub(crate) async fn fill_submodules(
        &self,
        worktree: &Path,
        checkout: &Path,
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let mut parents = vec![(PathBuf::new(), 0)];
        while let Some((parent, depth)) = parents.pop() {
            let dir = worktree.join(&parent);
            for (path, commit) in self.submodules(&dir).await? {
                let whole = parent.join(&path);
                let name = whole.display().to_string();
                if depth == 0 && !wanted(&path) {
                    continue;
                }
                if depth == MAX_DEPTH {
                    warnings.push(format!("the submodule {name} is nested over {MAX_DEPTH} deep"));
                    continue;
                }
                match self.fill(&dir, &path, &commit, &checkout.join(&whole)).await {
                    Ok(()) if git_dir(&dir.join(&path)).is_ok() => parents.push((whole, depth + 1)),
                    Ok(()) => warnings.push(format!("the submodule {name} was left empty by git")),
                    Err(Error::Failed { message, .. }) => {
                        let cause = message
                            .lines()
                            .find_map(|line| line.strip_prefix("fatal: "))
                            .unwrap_or(&message);
                        warnings.push(format!("cannot check out the submodule {name}: {cause}"));
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(warnings)
    }

    async fn fill(&self, dir: &Path, path: &Path, commit: &str, local: &Path) -> Result<()> {
        let update = self
            .at(dir, "submodule --quiet update --checkout")
            .config("protocol.file.allow", "always");
        let has_commit = git_dir(local).is_ok()
            && self.repo(local).resolve(&format!("{commit}^{{commit}}")).await?.is_some();
        let Some(name) = self.submodule_name(dir, path).await?.filter(|_| has_commit) else {
            return update.args(["--init", "--"]).arg(path).run().await;
        };
        let target = dir.join(path);
        if git_dir(&target).is_ok() {
            let fetch = self.at(&target, "fetch --quiet --no-recurse-submodules");
            fetch.config("protocol.file.allow", "always").arg(local).arg(commit).run().await?;
        }
        let update = update.config(&format!("submodule.{name}.url"), local);
        update
            .config(&format!("submodule.{name}.active"), "true")
            .arg("--")
            .arg(path)
            .run()
            .await?;
        match self.at(local, "config remote.origin.url").answer().await? {
            Some(url) => self.at(&target, "config -- remote.origin.url").arg(url).run().await,
            None => Ok(()),
        }
    }

    async fn submodule_name(&self, dir: &Path, path: &Path) -> Result<Option<String>> {
        let list = self.at(dir, r"config -z --file .gitmodules --get-regexp ^submodule\..*\.path$");
        let list = list.answer().await?.unwrap_or_default();
        let name = |record: &[u8]| {
            let (key, value) = str::from_utf8(record).ok()?.split_once('\n')?;
            let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
            (path_from_bytes(value.as_bytes()) == path).then(|| name.to_owned())
        };
        Ok(records(list.as_bytes()).find_map(name))
    }

    /// Empties the submodules of a worktree whose preparation was cut short.
    pub(crate) async fn empty_submodules(&self, site: &Site) -> Result<()> {
        let modules = site.admin.join("modules");
        if modules.exists() {
            for (path, _) in self.submodules(&site.path).await? {
                files::remove_large(&site.path.join(&path)).await?;
                files::create_folder(&site.path.join(&path))?;
            }
        }
        files::remove_large(&modules).await
    }

    /// Points each submodule and its git folder at each other, after the repository has moved.
    pub(crate) async fn relink_submodules(&self, site: &Site) -> Result<()> {
        let mut parents = vec![site.path.clone()];
        while let Some(parent) = parents.pop() {
            for (path, _) in self.submodules(&parent).await? {
                let dir = parent.join(path);
                let Some(old) = link_target(&dir) else { continue };
                let inside: PathBuf =
                    old.iter().skip_while(|part| !site.is_name(part)).skip(1).collect();
                if inside.starts_with("modules") {
                    let config = site.admin.join(&inside).join("config");
                    files::remove(&config.with_extension("lock"))?;
                    let set = self.at(&site.path, "config --file").arg(config).arg("core.worktree");
                    set.arg(&dir).run().await?;
                    write_link(&dir, &site.admin.join(inside))?;
                    parents.push(dir);
                }
            }
        }
        Ok(())
    }
}
