//! Names the sides of conflict markers. Git labels each with the commit that it was given, and takes no other label.

use crate::{
    Repo, Result,
    entry::{Entry, shown},
    index::Index,
};

impl Repo {
    /// `merged`, with each `(commit, name)` of `labels` replaced in the files that conflict.
    pub(crate) async fn relabel(
        &self,
        ours: &str,
        merged: &str,
        conflicts: &[String],
        labels: [(&str, &str); 2],
    ) -> Result<String> {
        let mut entries = Vec::new();
        for (path, change) in self.git.diff(&self.root, ours, merged).await? {
            if !change.after.is_file() || !conflicts.contains(&shown(&path)) {
                continue;
            }
            let before = self.git("cat-file blob").arg(&change.after.id).bytes().await?;
            let mut after = Vec::with_capacity(before.len());
            for line in before.split_inclusive(|&byte| byte == b'\n') {
                after.extend(relabelled(line, labels).as_deref().unwrap_or(line));
            }
            if after != before {
                let id =
                    self.git("hash-object -w --stdin --no-filters").input(after).text().await?;
                entries.push((path, Entry::new(&change.after.mode, &id)));
            }
        }
        let index = Index::of_tree(&self.git, &self.root, merged).await?;
        index.set(&entries).await?;
        index.write_tree().await
    }
}

fn relabelled(line: &[u8], labels: [(&str, &str); 2]) -> Option<Vec<u8>> {
    let signs = line.iter().take_while(|byte| matches!(byte, b'<' | b'>')).count();
    let (marker, label) = line.split_at_checked(signs + 1).filter(|_| signs > 0)?;
    labels.into_iter().find_map(|(commit, name)| {
        Some([marker, name.as_bytes(), label.strip_prefix(commit.as_bytes())?].concat())
    })
}
