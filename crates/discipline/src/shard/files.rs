//! The files that shards can hold, and the ways in which a model writes their paths.

use std::collections::BTreeSet;

const ALL: &str = ".";

#[derive(Debug)]
pub struct Files {
    /// The folder that the paths are relative to.
    root: String,
    /// What every path starts with one of, in a run of several projects.
    projects: Vec<String>,
    paths: Vec<String>,
}

impl Files {
    pub fn new(root: &str, projects: Vec<String>, mut paths: Vec<String>) -> Self {
        paths.sort_unstable();
        paths.dedup();
        Self { root: root.trim_end_matches('/').into(), projects, paths }
    }

    /// Relative, with forward slashes and nothing to spare.
    pub(super) fn plain(&self, path: &str) -> String {
        if self.has(path) {
            return path.into();
        }
        let path = path.trim().trim_matches(['`', '"']).replace('\\', "/");
        let inside =
            path.strip_prefix(&self.root).filter(|it| it.is_empty() || it.starts_with('/'));
        let parts = inside.unwrap_or(&path).split('/');
        let mut parts: Vec<_> = parts.filter(|part| !["", "."].contains(part)).collect();
        while parts.pop_if(|last| ["*", "**"].contains(last)).is_some() {}
        if parts.is_empty() { ALL.into() } else { parts.join("/") }
    }

    pub(super) fn has(&self, file: &str) -> bool {
        !self.file(file).is_empty()
    }

    pub(super) fn has_any(&self, path: &str) -> bool {
        self.has(path) || !self.inside(path).is_empty()
    }

    /// In order, and each once.
    pub(super) fn under(&self, paths: &[String]) -> Vec<&str> {
        let paths: BTreeSet<_> = paths.iter().collect();
        let found = paths.into_iter().flat_map(|it| self.file(it).iter().chain(self.inside(it)));
        let mut found: Vec<_> = found.map(String::as_str).collect();
        found.sort();
        found.dedup();
        found
    }

    /// Ends a sentence on how to name a path.
    pub(super) fn prefixes(&self) -> String {
        match &self.projects[..] {
            [] | [_] => String::new(),
            names => format!(", each after its project's name ({})", names.join(", ")),
        }
    }

    fn file(&self, path: &str) -> &[String] {
        let found = self.paths.binary_search_by(|it| it.as_str().cmp(path));
        found.map_or(&[], |at| &self.paths[at..=at])
    }

    fn inside(&self, folder: &str) -> &[String] {
        let start = if folder == ALL { String::new() } else { format!("{folder}/") };
        let rest = &self.paths[self.paths.partition_point(|it| *it < start)..];
        &rest[..rest.partition_point(|it| it.starts_with(&start))]
    }
}
