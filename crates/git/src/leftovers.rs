//! What a worktree holds that no git tree does. It does not land, so a check that passed beside it proves less.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use flowsmith_host::path_from_bytes;
use flowsmith_protocol::MAX_LISTED_FILES;

use crate::{
    Result, Worktree,
    entry::{records, shown},
    files, include,
    site::git_dir,
    status::{self, Kind},
};

impl Worktree {
    /// The first 500 of: ignored paths that the user's checkout lacks, other than tools' caches; included files that
    /// were edited; empty folders; and files that git was told not to look at.
    pub async fn leftovers(&self) -> Result<Vec<String>> {
        let git = |words| self.repo.git.at(&self.path, words);
        let (theirs, ours) =
            (|path: &Path| self.repo.root().join(path), |path: &Path| self.path.join(path));
        let mut found = BTreeSet::<PathBuf>::new();
        let listed = status::parse(&git(status::LIST_ALL).arg("--ignored=matching").bytes().await?);
        let ignored =
            listed.iter().filter(|item| item.kind == Kind::Ignored).map(|item| item.path.clone());
        found.extend(
            ignored.filter(|path| !files::exists(&theirs(path)) && !is_cache(&self.path, path)),
        );
        for path in include::copied(&git_dir(&self.path)?)? {
            if ours(&path).is_file()
                && theirs(&path).is_file()
                && files::read(&ours(&path))? != files::read(&theirs(&path))?
            {
                found.insert(path);
            }
        }
        for record in records(
            &git("ls-files -z -v --cached --others --directory --exclude-standard").bytes().await?,
        ) {
            let [tag, _, path @ ..] = record else { continue };
            let path = path_from_bytes(path);
            let is_unseen = match tag {
                b'?' => {
                    record.ends_with(b"/")
                        && !listed.iter().any(|item| item.path.starts_with(&path))
                }
                tag => (*tag == b'S' || tag.is_ascii_lowercase()) && files::exists(&ours(&path)),
            };
            found.extend(is_unseen.then_some(path));
        }
        Ok(found.iter().take(MAX_LISTED_FILES).map(shown).collect())
    }
}

pub(crate) fn is_cache(root: &Path, path: &Path) -> bool {
    let mut folders = path.ancestors().filter(|folder| folder.file_name().is_some());
    folders.any(|folder| {
        folder.ends_with("__pycache__") || root.join(folder).join("CACHEDIR.TAG").is_file()
    })
}
