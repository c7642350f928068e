//! What a tree changes: as a summary for the gate, and as a diff.

use std::path::Path;

use flowsmith_discipline::fence::edits_inline_tests;
use flowsmith_protocol::{
    ChangeKind, ChangedFile, Changes, FileChange, MAX_LISTED_FILES, is_test_path,
};

use crate::{
    Repo, Result, Snapshot,
    command::text,
    entry::{Change, parse_change},
    site::digest,
};

const DIFF: &str =
    "diff-tree -r -M -l2000 --no-color --no-ext-diff --no-textconv --ignore-submodules=none";

impl Repo {
    /// The changes from the commit `from`, usually the fork point, to `snapshot.tree`.
    pub async fn changes(&self, from: &str, snapshot: &Snapshot) -> Result<Changes> {
        let files = self.differing(from, &snapshot.tree).await?;
        let old_path = |file: &FileChange| file.from.as_ref().unwrap_or(&file.path).clone();
        let existing: Vec<_> =
            files.iter().filter(|(file, _)| file.kind != ChangeKind::Added).collect();
        let mut rust: Vec<String> = existing.iter().map(|(file, _)| old_path(file)).collect();
        rust.retain(|path| path.ends_with(".rs") && !is_test_path(path));
        let with_inline_tests = self.grep(from, r"#\[.*test", &rust).await?;
        let mut tests = Vec::new();
        for (file, change) in existing {
            let path = old_path(file);
            if tests.len() < MAX_LISTED_FILES
                && (is_test_path(&path)
                    || (with_inline_tests.contains(&path)
                        && self.edits_inline_tests(change).await?))
            {
                tests.push(file.clone());
            }
        }
        Ok(Changes {
            file_count: files.len(),
            added: files.iter().filter_map(|(file, _)| file.added).sum(),
            removed: files.iter().filter_map(|(file, _)| file.removed).sum(),
            files: files.into_iter().take(MAX_LISTED_FILES).map(|(file, _)| file).collect(),
            tests,
            left_out: snapshot.left_out.clone(),
        })
    }

    /// Every file that differs between two trees or commits, in the order of their paths.
    pub async fn changed(&self, from: &str, to: &str) -> Result<Vec<ChangedFile>> {
        let versioned = |(change, Change { before, after }): (FileChange, Change)| {
            let sides = [before.mode, before.id, after.mode, after.id].join(" ");
            ChangedFile { change, version: digest(sides.as_bytes()) }
        };
        Ok(self.differing(from, to).await?.into_iter().map(versioned).collect())
    }

    async fn differing(&self, from: &str, to: &str) -> Result<Vec<(FileChange, Change)>> {
        let list = self.git(DIFF).args(["-z", "--raw", "--numstat", from, to, "--"]);
        let mut files = parse(&list.bytes().await?);
        files.sort_by(|(a, _), (b, _)| a.path.cmp(&b.path));
        Ok(files)
    }

    /// Replaces `file` with the unified diff between two trees or commits. With a `prefix`, such as
    /// a project's name, paths read `a/<prefix>/<path>`.
    pub async fn write_diff(
        &self,
        from: &str,
        to: &str,
        prefix: Option<&str>,
        with_binary: bool,
        file: &Path,
    ) -> Result<()> {
        let prefix =
            prefix.map(|prefix| format!("{}/", prefix.trim_end_matches('/'))).unwrap_or_default();
        let prefixes = [format!("--src-prefix=a/{prefix}"), format!("--dst-prefix=b/{prefix}")];
        self.git(DIFF)
            .arg(if with_binary { "--binary" } else { "--patch" })
            .args(prefixes)
            .args([from, to, "--"])
            .write_to(file)
            .await
    }

    async fn edits_inline_tests(&self, change: &Change) -> Result<bool> {
        let mut sides = Vec::new();
        for entry in [&change.before, &change.after] {
            let blob = self.git("cat-file blob").arg(&entry.id);
            sides.push(if entry.is_file() { blob.text().await? } else { String::new() });
        }
        Ok(edits_inline_tests(&sides[0], &sides[1]))
    }
}

/// Reads raw records, and then line counts for the same files in the same order.
fn parse(bytes: &[u8]) -> Vec<(FileChange, Change)> {
    let mut fields = bytes.split(|&byte| byte == 0).peekable();
    let mut files = Vec::new();
    while let Some(header) = fields.next_if(|field| field.starts_with(b":")) {
        let Some(change) = parse_change(header) else { break };
        let kind = match header.rsplit(|&byte| byte == b' ').next() {
            Some([b'A', ..]) => ChangeKind::Added,
            Some([b'D', ..]) => ChangeKind::Deleted,
            Some([b'R', ..]) => ChangeKind::Renamed,
            _ => ChangeKind::Modified,
        };
        let from = if kind == ChangeKind::Renamed { fields.next().map(text) } else { None };
        let path = text(fields.next().unwrap_or_default());
        files.push((FileChange { path, kind, from, added: None, removed: None }, change));
    }
    for (file, _) in &mut files {
        let counts = text(fields.next().unwrap_or_default());
        let mut counts = counts.split('\t').map(|count| count.parse().ok());
        (file.added, file.removed) = (counts.next().flatten(), counts.next().flatten());
        if file.from.is_some() {
            fields.nth(1);
        }
    }
    files
}
