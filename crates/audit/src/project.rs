//! The files of a project that git does not ignore. Paths are from its top, with `/`.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
};

use ignore::{WalkBuilder, gitignore::Gitignore};

pub(crate) const MAX_ENTRIES: usize = 200_000;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Other people's code, whether or not it is ignored.
const FOREIGN: &[&str] = &[".git", "node_modules", ".venv", "site-packages"];
/// What is here is in the repository, and says nothing of how to work on it.
const ASIDE: &str = "vendor third_party third-party example examples fixture fixtures __fixtures__ \
    testdata template templates test tests";

pub(crate) struct Project {
    pub(crate) root: PathBuf,
    /// Files and folders.
    paths: BTreeSet<String>,
    by_name: HashMap<String, Vec<String>>,
    /// False if there were too many to list.
    pub(crate) is_whole: bool,
}

pub(crate) enum Unreadable {
    TooLarge,
    NotUtf8,
    Other(String),
}

pub(crate) fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `None` if it leads out of the project.
pub(crate) fn join(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

impl Project {
    pub(crate) fn list(root: &Path) -> Self {
        let mut walk = WalkBuilder::new(root);
        walk.hidden(false).parents(false).git_global(false).ignore(false).require_git(false);
        walk.filter_entry(|entry| {
            !FOREIGN.iter().any(|name| entry.file_name() == *name)
                && !entry.path().join(".git").exists()
        });
        let entries = walk.build().flatten().skip(1);
        let mut all = entries.filter_map(|entry| {
            let path = entry.path().strip_prefix(root).ok()?.to_str()?;
            Some(path.replace(std::path::MAIN_SEPARATOR, "/"))
        });
        let paths: BTreeSet<String> = all.by_ref().take(MAX_ENTRIES).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for path in &paths {
            by_name.entry(name(path).to_lowercase()).or_default().push(path.clone());
        }
        Self { root: root.into(), is_whole: all.next().is_none(), paths, by_name }
    }

    /// All that have this name in any letter case.
    pub(crate) fn named(&self, name: &str) -> &[String] {
        self.by_name.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// Without those in samples, tests and copies of other projects.
    pub(crate) fn own(&self) -> impl Iterator<Item = &str> {
        let is_aside = |part| ASIDE.split_whitespace().any(|aside| aside == part);
        self.paths.iter().map(String::as_str).filter(move |it| !folder(it).split('/').any(is_aside))
    }

    /// Whether or not it is ignored.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// Whether it may be made later, as by a build or by fetching a submodule.
    pub(crate) fn may_appear(&self, path: &str) -> bool {
        let is_empty = |it: &Path| it.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        self.folders_above(&self.root.join(path)).any(is_empty) || self.is_ignored(path)
    }

    fn folders_above<'a>(&'a self, whole: &'a Path) -> impl Iterator<Item = &'a Path> {
        whole.ancestors().skip(1).take_while(|it| it.starts_with(&self.root))
    }

    pub(crate) fn is_ignored(&self, path: &str) -> bool {
        let whole = self.root.join(path);
        self.folders_above(&whole).any(|above| {
            let rules = above.join(".gitignore");
            let is_ignored = |rules: Gitignore| {
                rules.matched_path_or_any_parents(&whole, true).is_ignore()
                    || rules.matched(whole.join("a file"), false).is_ignore()
            };
            rules.is_file() && is_ignored(Gitignore::new(rules).0)
        })
    }

    pub(crate) fn is_in_submodule(&self, path: &str) -> bool {
        let text = self.text(".gitmodules").unwrap_or_default();
        let mut settings = text.lines().filter_map(|line| line.split_once('='));
        settings.any(|(key, folder)| {
            key.trim() == "path" && Path::new(path).starts_with(folder.trim().trim_matches('"'))
        })
    }

    /// With its byte order mark, if it has one.
    pub(crate) fn read(&self, path: &str) -> Result<String, Unreadable> {
        let (path, other) =
            (self.root.join(path), |why: &dyn ToString| Unreadable::Other(why.to_string()));
        match path.metadata() {
            Err(_) if path.is_symlink() => return Err(other(&"it is a link that leads nowhere")),
            Ok(file) if !file.is_file() => return Err(other(&"it is not a file")),
            Ok(file) if file.len() > MAX_FILE_BYTES => return Err(Unreadable::TooLarge),
            _ => {}
        }
        let text = String::from_utf8(fs::read(path).map_err(|error| other(&error))?);
        text.ok().filter(|text| !text.contains('\0')).ok_or(Unreadable::NotUtf8)
    }

    pub(crate) fn text(&self, path: &str) -> Option<String> {
        Some(self.read(path).ok()?.trim_start_matches('\u{feff}').into())
    }
}
