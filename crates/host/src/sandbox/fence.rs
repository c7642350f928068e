//! What a confined process may touch.

use std::{
    collections::BTreeMap,
    ops::RangeInclusive,
    path::{Component, Path, PathBuf},
};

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
}

impl Fence {
    pub fn new(network: bool) -> Self {
        Self { rules: BTreeMap::new(), network, ports: None }
    }

    /// Follows links. A path that does not exist gets no rule.
    pub fn set(&mut self, access: Access, path: impl AsRef<Path>) {
        if let Ok(path) = path.as_ref().canonicalize() {
            self.rules.insert(path, access);
        }
    }

    /// What holds for an absolute path, which need not exist.
    pub fn access(&self, path: &Path) -> Access {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
            } else {
                real.push(part);
                real = real.canonicalize().unwrap_or(real);
            }
        }
        self.at(&real)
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
