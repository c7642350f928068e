//! Reads one file, folder or file's diff out of git's objects, for showing. It takes no lock.

use std::path::PathBuf;

use flowsmith_host::path_from_bytes;
use flowsmith_protocol::FileDiff;

use crate::{
    Repo, Result,
    command::text,
    entry::{SUBMODULE, listing, records, shown},
};

const MAX_DIFF_BYTES: u64 = 8 << 20;
/// Git holds both sides in memory.
const MAX_COMPARED_BYTES: u64 = 64 << 20;
/// Any more would overflow git's arithmetic, and no diff within the limit has as many lines.
const MAX_CONTEXT: u32 = 10_000_000;
const DIFF: &str = "diff --no-color --no-ext-diff --no-textconv --diff-algorithm=myers \
                    --inter-hunk-context=0";

/// What a tree holds at a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stored {
    pub path: PathBuf,
    pub kind: StoredKind,
    pub size: u64,
    pub(crate) id: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StoredKind {
    File,
    Link,
    Folder,
    Submodule,
}

/// Whether `text` is a whole object id, and so neither an option nor an expression.
pub fn is_object_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Repo {
    /// The commit that the checkout is at or, before the first one, the empty tree.
    pub async fn head(&self) -> Result<String> {
        match self.resolve("HEAD").await? {
            Some(commit) => Ok(commit),
            None => self.empty_tree().await,
        }
    }

    /// The last commit of HEAD's line from before that second, or else the empty tree.
    pub async fn commit_before(&self, second: u64) -> Result<String> {
        let list = self.git("rev-list -1 --first-parent --ignore-missing");
        let limit = format!("--min-age={}", second.saturating_sub(1));
        match list.args([&*limit, "HEAD", "--"]).text().await? {
            commit if commit.is_empty() => self.empty_tree().await,
            commit => Ok(commit),
        }
    }

    async fn empty_tree(&self) -> Result<String> {
        self.git("hash-object -t tree --stdin").text().await
    }

    pub async fn stored(&self, tree: &str, path: &str) -> Result<Option<Stored>> {
        Ok(self.list_tree(tree, &[path]).await?.pop())
    }

    /// `folder` is empty for the top.
    pub async fn stored_in(&self, tree: &str, folder: &str) -> Result<Vec<Stored>> {
        let inside = (!folder.is_empty()).then(|| format!("{folder}/"));
        self.list_tree(tree, inside.as_deref().as_slice()).await
    }

    pub(crate) async fn list_tree(&self, tree: &str, paths: &[&str]) -> Result<Vec<Stored>> {
        let list = self.git("ls-tree -z --long").args([tree, "--"]).args(paths).bytes().await?;
        let parse = |(words, path): (String, PathBuf)| {
            let [mode, _, id, size] = words.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let kind = match mode {
                "040000" => StoredKind::Folder,
                "120000" => StoredKind::Link,
                SUBMODULE => StoredKind::Submodule,
                _ => StoredKind::File,
            };
            Some(Stored { path, kind, size: size.parse().unwrap_or(0), id: id.into() })
        };
        Ok(listing(&list).filter_map(parse).collect())
    }

    /// The first `limit` bytes of a file, or of a link's target.
    pub async fn read_stored(&self, file: &Stored, limit: u64) -> Result<Vec<u8>> {
        self.git("cat-file blob").arg(&file.id).first_bytes(limit).await
    }

    /// The files of `tree` or, without one, those on disk that are not ignored.
    pub async fn file_names(&self, tree: Option<&str>) -> Result<Vec<String>> {
        let list = match tree {
            Some(tree) => self.git("ls-tree -z -r --name-only").arg(tree),
            None => self.git("ls-files -z --cached --others --exclude-standard --deduplicate"),
        };
        let list = list.bytes().await?;
        // A nested repository is listed as a folder.
        let files = records(&list).filter(|path| !path.ends_with(b"/"));
        Ok(files.map(|path| shown(path_from_bytes(path))).collect())
    }

    /// The hunks between two files, each given as a tree or commit and a path. `None` if neither is there.
    pub async fn file_diff(
        &self,
        before: (&str, &str),
        after: (&str, &str),
        context: u32,
    ) -> Result<Option<FileDiff>> {
        let too_large = Ok(Some(FileDiff::TooLarge { limit: MAX_DIFF_BYTES }));
        let (mut blobs, mut is_there) = (Vec::new(), false);
        for (tree, path) in [before, after] {
            let found = self.stored(tree, path).await?.filter(|it| it.kind != StoredKind::Folder);
            is_there |= found.is_some();
            let blob_of = |text: String| self.git("hash-object -w --stdin").input(text).text();
            blobs.push(match found {
                Some(file) if file.size > MAX_COMPARED_BYTES => return too_large,
                Some(Stored { kind: StoredKind::Submodule, id, .. }) => {
                    blob_of(format!("Subproject commit {id}\n")).await?
                }
                Some(file) => file.id,
                None => blob_of(String::new()).await?,
            });
        }
        if !is_there {
            return Ok(None);
        }
        let diff = self.git(DIFF).arg(format!("-U{}", context.min(MAX_CONTEXT))).args(blobs);
        let diff = diff.arg("--").first_bytes(MAX_DIFF_BYTES + 1).await?;
        if diff.len() as u64 > MAX_DIFF_BYTES {
            return too_large;
        }
        let diff = text(&diff);
        Ok(Some(match diff.find("\n@@ ") {
            Some(start) => FileDiff::Text { hunks: diff[start + 1..].into() },
            None if diff.contains("\nBinary files ") => FileDiff::Binary,
            None => FileDiff::Text { hunks: String::new() },
        }))
    }
}
