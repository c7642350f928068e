//! A path that a client gave, once it is known to stay in its project and out of git's own files.

use std::path::{Path, PathBuf};

use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::rpc::Error;

const MAX_BYTES: usize = 4_096;

/// Relative, with single slashes. It is empty for the project's top.
pub(super) struct Inside(String);

impl Inside {
    pub(super) fn folder(path: &str) -> Result<Self> {
        let names: Vec<_> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        // On Windows these lead to another folder, drive or stream.
        let marks: &[char] = if cfg!(windows) { &['\0', '\\', ':'] } else { &['\0'] };
        let is_barred = |name: &&str| *name == ".." || is_gits(name) || name.contains(marks);
        if path.len() > MAX_BYTES || path.starts_with('/') || names.iter().any(is_barred) {
            return Err(outside(path));
        }
        Ok(Self(names.join("/")))
    }

    pub(super) fn file(path: &str) -> Result<Self> {
        let named = Some(Self::folder(path)?).filter(|inside| !inside.0.is_empty());
        named.ok_or_else(|| Error::invalid("the path is empty"))
    }

    pub(super) fn text(&self) -> &str {
        &self.0
    }

    pub(super) fn parent(&self) -> Option<Self> {
        let above = self.0.rsplit_once('/').map_or("", |(above, _)| above);
        (!self.0.is_empty()).then(|| Self(above.into()))
    }

    /// Where this folder is on disk, unless a link leads out of `top`. `None` if it is not there.
    pub(super) fn resolve(&self, top: &Path) -> Result<Option<PathBuf>> {
        let top = top.canonicalize().cannot("find", top)?;
        let Ok(real) = top.join(&self.0).canonicalize() else { return Ok(None) };
        match real.strip_prefix(&top) {
            Ok(rest) if !rest.iter().any(|name| is_gits(&name.to_string_lossy())) => Ok(Some(real)),
            _ => Err(outside(&self.0)),
        }
    }
}

/// Some file systems take names that differ only in case for the same.
pub(super) fn is_gits(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}

fn outside(path: &str) -> Error {
    let path: String = path.chars().take(200).collect();
    Error::invalid(format!("{path} is not among the project's files"))
        .hint("Give a path from the project's top, which stays inside it and out of .git.")
}

#[cfg(test)]
mod tests {
    use std::path::Component;

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_path_is_taken_exactly_when_it_only_goes_down(
            names in prop::collection::vec(prop::sample::select(&["", ".", "..", "...", ".git", ".GIT", ".github", "a b", "项目", "-x"][..]), 0..6),
        ) {
            let path = names.join("/");
            let steps: Vec<_> = Path::new(&path).components().filter(|it| *it != Component::CurDir).collect();
            let goes_down = steps.iter().all(|it| matches!(it, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")));
            let taken = Inside::folder(&path).ok().map(|inside| PathBuf::from(inside.0));
            prop_assert_eq!(taken, goes_down.then(|| steps.iter().collect()));
        }
    }
}
