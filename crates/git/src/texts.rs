//! Fetches from git's objects the files that a judgement of the fence asks for, and no others.

use std::collections::BTreeSet;

use flowsmith_discipline::fence::{Content, Fence, Open, Rule, Texts, When};

use crate::{Error, Repo, Result, StoredKind, command::text, entry::shown};

/// A larger file is not compared by its lines.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_TOTAL_BYTES: u64 = 128 << 20;

pub(crate) struct Reader<'a> {
    repo: &'a Repo,
    rule: &'a Rule,
    start: &'a str,
    seal: &'a str,
}

impl Repo {
    pub(crate) fn reader<'a>(
        &'a self,
        rule: &'a Rule,
        start: &'a str,
        seal: &'a str,
    ) -> Reader<'a> {
        Reader { repo: self, rule, start, seal }
    }

    /// Those of `paths` whose change between two trees or commits changes what the commands do.
    pub async fn changed_check_files(
        &self,
        (from, to): (&str, &str),
        commands: &[String],
        paths: &[&str],
    ) -> Result<BTreeSet<String>> {
        let rule = Rule::new(Open::Code, commands.into());
        let changed = |fence: &Fence| {
            paths.iter().filter(|it| fence.changes_a_check(it)).map(|it| it.to_string()).collect()
        };
        if paths.is_empty() {
            Ok(BTreeSet::new())
        } else {
            self.reader(&rule, from, from).ask(to, changed).await
        }
    }
}

impl Reader<'_> {
    /// Asks until `question` has all the files that it reads.
    pub async fn ask<T>(&self, now: &str, question: impl Fn(&Fence) -> T) -> Result<T> {
        let (mut texts, mut total) = (Texts::default(), 0);
        loop {
            let answer = question(&Fence::new(self.rule, &texts));
            let wanted = texts.take_wanted();
            if wanted.is_empty() {
                return Ok(answer);
            }
            for (when, paths) in wanted {
                let tree = match when {
                    When::Start => self.start,
                    When::Seal => self.seal,
                    When::Now => now,
                };
                let mut paths: Vec<&str> = paths.iter().map(String::as_str).collect();
                paths.iter().for_each(|path| texts.insert(when, (*path).into(), Content::Absent));
                paths.retain(|path| !path.is_empty());
                for paths in paths.chunks(100) {
                    for (path, content) in self.read(tree, paths, &mut total).await? {
                        texts.insert(when, path, content);
                    }
                }
            }
        }
    }

    async fn read(
        &self,
        tree: &str,
        paths: &[&str],
        total: &mut u64,
    ) -> Result<Vec<(String, Content)>> {
        let listed = self.repo.list_tree(tree, paths).await?;
        let (files, others): (Vec<_>, Vec<_>) = listed
            .into_iter()
            .filter(|it| paths.contains(&&*shown(&it.path)))
            .partition(|it| it.kind == StoredKind::File && it.size <= MAX_FILE_BYTES);
        let mut found: Vec<_> =
            others.iter().map(|it| (shown(&it.path), Content::Opaque)).collect();
        *total += files.iter().map(|it| it.size).sum::<u64>();
        if *total > MAX_TOTAL_BYTES {
            let cause =
                std::io::Error::other(format!("they hold over {} MiB", MAX_TOTAL_BYTES >> 20));
            return Err(Error::file("compare the changed tests and sources in", &self.repo.root)(
                cause,
            ));
        }
        if files.is_empty() {
            return Ok(found);
        }
        let ids: String = files.iter().map(|it| format!("{}\n", it.id)).collect();
        let output = self.repo.git("cat-file --batch=").input(ids).bytes().await?;
        let mut rest = &output[..];
        for file in files {
            // Each lies between two line ends.
            let (record, after) = rest.split_at_checked(file.size as usize + 2).unwrap_or_default();
            let bytes = record.get(1..=file.size as usize).filter(|it| !it.contains(&0));
            found.push((
                shown(&file.path),
                bytes.map_or(Content::Opaque, |it| Content::Text(text(it))),
            ));
            rest = after;
        }
        Ok(found)
    }
}
