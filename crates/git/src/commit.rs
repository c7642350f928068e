//! Makes the commit that lands: in the user's name, signed as they ask, through the base's hooks.

use std::path::{Path, PathBuf};

use flowsmith_host::{Exit, is_executable, path_from_bytes};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Repo, Result,
    command::text,
    entry::{listing, records},
    files,
    index::Index,
    refs::private,
    site::{digest, resolved},
};

const HOOKS: [&str; 4] = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

/// A commit to make.
#[derive(Debug, Clone, Copy)]
pub struct Squash<'a> {
    /// Names the private ref that holds it.
    pub key: &'a str,
    /// The tip of the base.
    pub parent: &'a str,
    pub tree: &'a str,
    pub message: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Committed {
    /// `tree` differs from the one asked for if a hook changed it.
    Made { commit: String, tree: String },
    /// A hook said no. `output` is the end of what it printed.
    Refused { output: String },
}

/// Where the user's hooks are.
enum Hooks {
    /// In a folder of the checkout, which a run can edit.
    InTree(PathBuf),
    Outside(PathBuf),
}

impl Repo {
    /// Whether a commit on top of `parent` runs hooks, so that [`Repo::landing_commit`] needs a scratch worktree.
    pub async fn has_commit_hooks(&self, parent: &str) -> Result<bool> {
        let folder = match self.hooks().await? {
            Hooks::Outside(folder) => folder,
            Hooks::InTree(folder) => {
                let list =
                    self.git("ls-tree -z").arg(parent).args(HOOKS.map(|hook| folder.join(hook)));
                if listing(&list.bytes().await?).any(|(words, _)| !words.starts_with("100644")) {
                    return Ok(true);
                }
                self.root.join(folder)
            }
        };
        Ok(HOOKS.iter().any(|hook| is_executable(&folder.join(hook))))
    }

    /// Makes the commit, on no branch yet. The same request gives the same commit again.
    ///
    /// Hooks run in `scratch`, from [`Repo::create_scratch`], after its tracked files are reset to the tree.
    pub async fn landing_commit(
        &self,
        squash: Squash<'_>,
        scratch: Option<&Path>,
    ) -> Result<Committed> {
        let Squash { key, parent, tree, message } = squash;
        let request = digest(format!("{parent} {tree} {message}").as_bytes());
        let name = private(key, &format!("landings/{request}"));
        let commit = if let Some(commit) = self.resolve(&name).await? {
            commit
        } else if self.has_commit_hooks(parent).await? {
            let scratch =
                scratch.ok_or_else(|| Error::HooksNeedScratch { path: self.root.clone() })?;
            match self.commit_with_hooks(squash, scratch).await? {
                Ok(commit) => commit,
                Err(output) => return Ok(Committed::Refused { output }),
            }
        } else {
            self.commit_as_user(tree, parent, message).await?
        };
        self.set_ref(&name, &commit).await?;
        Ok(Committed::Made { tree: self.tree_of(&commit).await?, commit })
    }

    /// With the user's identity and signing, and no hooks.
    pub(crate) async fn commit_as_user(
        &self,
        tree: &str,
        parent: &str,
        message: &str,
    ) -> Result<String> {
        self.require_identity().await?;
        let signs = self.git("config --type=bool commit.gpgSign").answer().await?.as_deref()
            == Some("true");
        let commit = self.git("commit-tree").for_user().config("i18n.commitEncoding", "UTF-8");
        let commit = commit.args(signs.then_some("-S")).args([tree, "-p", parent]);
        commit.input(format!("{}\n", message.trim())).text().await
    }

    /// The commit, or what the hook that refused it printed.
    async fn commit_with_hooks(
        &self,
        squash: Squash<'_>,
        scratch: &Path,
    ) -> Result<Result<String, String>> {
        self.require_identity().await?;
        let site = self.own_site(scratch)?;
        site.clear_locks().await?;
        let here = self.git.repo(&site.path);
        here.git("update-ref --no-deref HEAD").arg(squash.parent).run().await?;
        here.git("read-tree --reset -u").arg(squash.tree).run().await?;
        let hooks = match self.hooks().await? {
            Hooks::Outside(folder) => folder,
            Hooks::InTree(folder) => {
                let base = site.admin.join("flowsmith-base");
                self.export_base(squash.parent, &folder, &base).await?;
                base.join(folder)
            }
        };
        let commit = here
            .git("commit --quiet --allow-empty --cleanup=whitespace --file=-")
            .for_user()
            .config("core.hooksPath", hooks)
            .config("i18n.commitEncoding", "UTF-8")
            .input(squash.message);
        let output = commit.output().await?;
        match output.exit {
            Exit::Code(0) => Ok(Ok(here.git("rev-parse --verify HEAD").text().await?)),
            Exit::Code(1) => Ok(Err(text(output.stderr.trim_ascii()))),
            _ => Err(commit.failure(&output)),
        }
    }

    /// Writes all of the base, since a hook may link to or call its neighbours, and adds the
    /// untracked files that tools such as Husky put in the `hooks` folder.
    async fn export_base(&self, parent: &str, hooks: &Path, target: &Path) -> Result<()> {
        files::remove_large(target).await?;
        Index::of_tree(&self.git, &self.root, parent)
            .await?
            .export(target)
            .arg("--all")
            .run()
            .await?;
        let untracked =
            self.git("ls-files -z --others --").arg(Path::new(".").join(hooks)).bytes().await?;
        let mut missing = records(&untracked)
            .map(path_from_bytes)
            .filter(|path| !files::exists(&target.join(path)));
        missing.try_for_each(|path| files::copy(&self.root.join(&path), &target.join(&path)))
    }

    async fn hooks(&self) -> Result<Hooks> {
        let path = self.git("rev-parse --git-path hooks").for_user().bytes().await?;
        let folder = resolved(&self.root.join(path_from_bytes(path.trim_ascii_end())));
        Ok(match folder.strip_prefix(resolved(&self.root)) {
            Ok(inside) if !inside.starts_with(".git") => Hooks::InTree(inside.to_owned()),
            _ => Hooks::Outside(folder),
        })
    }
}
