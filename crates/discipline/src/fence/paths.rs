//! Paths as plans and commands write them, and as git does.

/// `written` as git names it, seen from `folder`. `None` if it is no path inside the project.
pub(super) fn resolve(folder: &str, written: &str) -> Option<String> {
    // As in `test_a.py::test_b`.
    let written = written.split("::").next()?.trim();
    if written.starts_with('/') || written.contains(['\0', '\n']) || written.len() > 1024 {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(written.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Its folder and its name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(super) fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// Whether `word` is one of `list`, which has spaces between its words.
pub(super) fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}

/// Whether `name` is `pattern`, in which `*` stands for anything.
pub(super) fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, patterns)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = patterns.rsplit_once('*').unwrap_or(("", patterns));
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|inner| {
            middle
                .split('*')
                .try_fold(inner, |rest, part| Some(&rest[rest.find(part)? + part.len()..]))
        })
        .is_some()
}

/// One of a rule's lists.
pub(super) struct Listed(pub(super) Vec<String>);

impl Listed {
    pub(super) fn new(written: &[String]) -> Self {
        Self(written.iter().filter_map(|it| resolve("", it)).filter(|it| !it.is_empty()).collect())
    }

    pub(super) fn names(&self, path: &str) -> bool {
        self.0.iter().any(|it| it == path)
    }

    /// By its name, a folder above it or a pattern.
    pub(super) fn covers(&self, path: &str) -> bool {
        self.0.iter().any(|it| fits(it, path) || folders_of(path).any(|folder| folder == it))
    }
}
