//! Copies the untracked files that `.worktreeinclude` names, such as `.env`, into a worktree.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use flowsmith_host::path_from_bytes;

use crate::{
    Error, Repo, Result,
    entry::{Entry, path_list, records},
    files,
    index::Index,
    site::{Site, resolved},
};

const FILE: &str = ".worktreeinclude";
/// In a worktree's git folder: the paths that were copied.
const COPIED: &str = "flowsmith-copied";
const MAX_BYTES: u64 = 64 * 1024;
const MAX_PATTERNS: usize = 1000;

/// The paths that were copied into the worktree with this git folder.
pub(crate) fn copied(git_dir: &Path) -> Result<BTreeSet<PathBuf>> {
    Ok(records(&files::read(&git_dir.join(COPIED))?.unwrap_or_default())
        .map(path_from_bytes)
        .collect())
}

impl Repo {
    fn patterns(&self) -> Result<Vec<String>> {
        let path = self.root.join(FILE);
        let read = || -> io::Result<Vec<String>> {
            let mut text = String::new();
            File::open(&path)?.take(MAX_BYTES + 1).read_to_string(&mut text)?;
            let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
            let patterns: Vec<String> = lines
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .map(Into::into)
                .collect();
            if text.contains('\0') {
                return Err(io::Error::other("it is not UTF-8 text"));
            }
            if text.len() as u64 > MAX_BYTES || patterns.len() > MAX_PATTERNS {
                return Err(io::Error::other("it may hold at most 1000 patterns and 64 KiB"));
            }
            // Git would match nothing for `./.env`, which people write for `/.env`.
            let anchor = |line: String| {
                line.strip_prefix("./").map_or(line.clone(), |rest| format!("/{rest}"))
            };
            Ok(patterns.into_iter().map(anchor).collect())
        };
        if path.exists() { read().map_err(Error::file("read", &path)) } else { Ok(Vec::new()) }
    }

    /// The untracked files of the user's checkout that the list names.
    pub(crate) async fn files_to_include(&self) -> Result<BTreeSet<PathBuf>> {
        let excludes: Vec<String> =
            self.patterns()?.iter().map(|line| format!("--exclude={line}")).collect();
        if excludes.is_empty() {
            return Ok(BTreeSet::new());
        }
        let list = self.git("ls-files -z --others --ignored").args(excludes).bytes().await?;
        // A nested repository is listed as a folder.
        Ok(records(&list).filter(|path| !path.ends_with(b"/")).map(path_from_bytes).collect())
    }

    /// Returns warnings.
    pub(crate) async fn copy_included(&self, site: &Site) -> Result<Vec<String>> {
        let mut wanted = self.files_to_include().await?;
        let warnings = self.unmatched(&wanted).await?;
        if wanted.is_empty() {
            return Ok(warnings);
        }
        let tracked = Index::copy(&self.git, &site.path)?.entries().await?;
        wanted.retain(|path| !path.ancestors().any(|part| tracked.contains_key(part)));
        // Listed before they exist, so that no snapshot can take them.
        files::write(&site.admin.join(COPIED), path_list(&wanted))?;
        let (root, worktree) = (resolved(&self.root), site.path.clone());
        files::blocking(move || {
            for path in wanted {
                let (from, to) = (root.join(&path), worktree.join(&path));
                files::remove(&to)?;
                match from.canonicalize() {
                    // A relative link out of the checkout would lead nowhere from the worktree.
                    Ok(target) if !target.starts_with(&root) => {
                        files::create_parent(&to)?;
                        flowsmith_host::symlink(&target, &to)
                            .map_err(Error::file("create", &to))?;
                    }
                    _ => files::copy(&from, &to)?,
                }
            }
            Ok(warnings)
        })
        .await
    }

    async fn unmatched(&self, found: &BTreeSet<PathBuf>) -> Result<Vec<String>> {
        let mut patterns = self.patterns()?;
        patterns.retain(|pattern| !pattern.starts_with('!'));
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        // Git matches each pattern against an index of what was found, and need not walk the disk again.
        let index = Index::empty(&self.git, &self.root)?;
        let blank = Entry::new("100644", &self.git("hash-object --stdin").text().await?);
        let entries: Vec<_> = found.iter().map(|path| (path.clone(), blank.clone())).collect();
        index.set(&entries).await?;
        let mut warnings = Vec::new();
        for pattern in patterns {
            let matches =
                index.git("ls-files --cached --ignored").arg(format!("--exclude={pattern}"));
            if matches.bytes().await?.is_empty() {
                let root = self.root.display();
                warnings
                    .push(format!("{FILE} lists {pattern}, but {root} has no such untracked file"));
            }
        }
        Ok(warnings)
    }
}
