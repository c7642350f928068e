//! What a confined process may touch.

use std::{
    collections::BTreeMap,
    ops::RangeInclusive,
    path::{Component, Path, PathBuf},
};

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// What holds for a path and all below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Write,
    Read,
    Hide,
}

/// Everything can be read and nothing written, except where a rule says otherwise. The deepest rule wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fence {
    rules: BTreeMap<PathBuf, Access>,
    pub network: bool,
    /// Without the network, these stay open, for a server that the process itself starts.
    pub ports: Option<RangeInclusive<u16>>,
    /// Without the network, a command that is given the process's own and calls [`forward`](crate::forward).
    /// Only bubblewrap starts it.
    pub forwarder: Vec<PathBuf>,
}

impl Fence {
    pub fn new(network: bool) -> Self {
        Self { rules: BTreeMap::new(), network, ports: None, forwarder: Vec::new() }
    }

    /// Follows links. A path that does not exist gets no rule.
    pub fn set(&mut self, access: Access, path: impl AsRef<Path>) {
        if let Ok(path) = path.as_ref().canonicalize() {
            self.rules.insert(path, access);
        }
    }

    /// What holds for an absolute path, which need not exist.
    pub fn access(&self, path: &Path) -> Access {
        self.at(&real_path(path))
    }

    /// The tops of what may be written.
    pub fn writable(&self) -> impl Iterator<Item = &Path> {
        self.rules().filter(|(_, access)| *access == Access::Write).map(|(path, _)| path)
    }

    /// Leaves writable only what is so now and lies in `kept`, which are real paths.
    pub fn write_only(&mut self, kept: &[PathBuf]) {
        self.pin(kept);
        for (path, access) in &mut self.rules {
            if *access == Access::Write && !is_within(path, kept) {
                *access = Access::Read;
            }
        }
    }

    /// Hides all in `tops` but for `kept`, which stay as they are. Both are real paths.
    pub fn hide_but(&mut self, tops: &[PathBuf], kept: &[PathBuf]) {
        self.pin(kept);
        self.pin(tops);
        for (path, access) in &mut self.rules {
            if is_within(path, tops) && !is_within(path, kept) {
                *access = Access::Hide;
            }
        }
    }

    /// Gives each path a rule of its own, so that a change above it leaves it alone.
    fn pin(&mut self, paths: &[PathBuf]) {
        paths.iter().for_each(|path| self.set(self.access(path), path));
    }

    fn at(&self, real: &Path) -> Access {
        real.ancestors().find_map(|path| self.rules.get(path).copied()).unwrap_or(Access::Read)
    }

    /// The rules that change something, each after those above it.
    pub(super) fn rules(&self) -> impl Iterator<Item = (&Path, Access)> {
        let all = self.rules.iter().map(|(path, access)| (path.as_path(), *access));
        // Bubblewrap gives a process a `/dev` of its own, which has nothing that no rule names.
        all.filter(|(path, access)| {
            path.starts_with("/dev")
                || path.parent().map_or(Access::Read, |parent| self.at(parent)) != *access
        })
    }
}

fn is_within(path: &Path, tops: &[PathBuf]) -> bool {
    tops.iter().any(|top| path.starts_with(top))
}

/// Where an absolute path leads, with no `..` and no link left in it. Neither it nor a link's target need exist.
pub fn real_path(path: &Path) -> PathBuf {
    fn walk(real: &mut PathBuf, path: &Path, links: &mut usize) {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                _ => real.push(part),
            }
            // Without its root, `C:` means the working folder on that drive.
            if matches!(part, Component::Prefix(_)) {
                continue;
            }
            if *links < MOST_LINKS
                && let Ok(target) = real.read_link()
            {
                *links += 1;
                real.pop();
                walk(real, &target, links);
            } else if let Ok(spelled) = real.canonicalize() {
                // A file system that ignores letter case has one spelling of its own.
                *real = spelled;
            }
        }
    }
    let mut real = PathBuf::new();
    walk(&mut real, path, &mut 0);
    real
}
