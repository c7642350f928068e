//! Ignored files that only a worktree has. They do not land, so a check that passed beside them proves less.

use std::path::Path;

use flowsmith_protocol::MAX_LISTED_FILES;

use crate::{
    Result, Worktree,
    entry::shown,
    files,
    status::{self, Kind},
};

impl Worktree {
    /// The first 500 ignored paths that the user's checkout lacks, other than tools' caches.
    pub async fn novel_ignored(&self) -> Result<Vec<String>> {
        let list = self.repo.git.at(&self.path, status::LIST_ALL).arg("--ignored=matching");
        let items = status::parse(&list.bytes().await?);
        let novel = items.into_iter().filter(|item| {
            item.kind == Kind::Ignored
                && !files::exists(&self.repo.root().join(&item.path))
                && !is_cache(&self.path, &item.path)
        });
        Ok(novel.take(MAX_LISTED_FILES).map(|item| shown(&item.path)).collect())
    }
}

fn is_cache(root: &Path, path: &Path) -> bool {
    let mut folders = path.ancestors().filter(|folder| folder.file_name().is_some());
    folders.any(|folder| {
        folder.ends_with("__pycache__") || root.join(folder).join("CACHEDIR.TAG").is_file()
    })
}
