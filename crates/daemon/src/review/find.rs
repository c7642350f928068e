//! Finds files by a few letters of their paths.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_home::is_checkout;
use flowsmith_protocol::{method::FileFind, rpc::Error};
use nucleo_matcher::{
    Config, Matcher,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};

use super::place::{Part, Place};
use crate::daemon::Daemon;

const MAX_FOUND: usize = 50;
const MAX_QUERY_BYTES: usize = 1_000;
/// How much is searched of a folder that is no repository.
const MAX_WALKED: usize = 20_000;

impl Daemon {
    pub(crate) async fn find_files(
        self: &Arc<Self>,
        FileFind { of, query }: FileFind,
    ) -> Result<Vec<String>> {
        if query.len() > MAX_QUERY_BYTES {
            return Err(Error::invalid(format!("a query has at most {MAX_QUERY_BYTES} bytes")));
        }
        let place = self.place(of).await?;
        let mut projects = Vec::new();
        for part in &place.parts {
            if part.path.starts_with(&place.folder) || place.folder.starts_with(&part.path) {
                projects.push((
                    part.path.clone(),
                    part.folder.is_some(),
                    names(&place, part).await?,
                ));
            }
        }
        blocking(move || {
            let mut paths = Vec::new();
            for (top, is_on_disk, names) in projects {
                let relative = |name: &String| {
                    let path = top.join(name);
                    let path = path.strip_prefix(&place.folder).ok()?.to_str()?;
                    Some((path.replace(std::path::MAIN_SEPARATOR, "/"), is_on_disk))
                };
                paths.extend(names.iter().filter_map(relative));
            }
            // Git still lists a file that was deleted and not staged.
            let is_there = |(path, is_on_disk): &(String, bool)| {
                !is_on_disk || place.folder.join(path).symlink_metadata().is_ok()
            };
            Ok(ranked(&query, paths)
                .filter(is_there)
                .take(MAX_FOUND)
                .map(|(path, _)| path)
                .collect())
        })
        .await
    }
}

async fn names(place: &Place, part: &Part) -> Result<Vec<String>> {
    match part.folder.clone() {
        Some(top) if is_checkout(&top) => place.git.repo(top).file_names(None).await.explained(),
        Some(top) => blocking(move || Ok(walk(&top))).await,
        None => {
            let tree = place.span(part).await?.to;
            place.git.repo(&part.repo).file_names(Some(&tree)).await.explained()
        }
    }
}

/// Best first. Of equal matches, the shorter path is the likelier.
fn ranked<T>(query: &str, paths: Vec<(String, T)>) -> impl Iterator<Item = (String, T)> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
    let score = |(path, rest): (String, T)| {
        let score =
            pattern.score(nucleo_matcher::Utf32Str::new(&path, &mut buffer), &mut matcher)?;
        Some((score, path, rest))
    };
    let mut scored: Vec<_> = paths.into_iter().filter_map(score).collect();
    scored.sort_unstable_by(|(a, one, _), (b, other, _)| {
        (b, one.len(), one).cmp(&(a, other.len(), other))
    });
    scored.into_iter().map(|(_, path, rest)| (path, rest))
}

/// Nearest first. With no git to say what is ignored, hidden folders and installed packages are.
fn walk(top: &Path) -> Vec<String> {
    let (mut files, mut folders, mut left) =
        (Vec::new(), VecDeque::from([PathBuf::new()]), MAX_WALKED);
    while let Some(folder) = folders.pop_front().filter(|_| left > 0) {
        for child in top.join(&folder).read_dir().into_iter().flatten().flatten().take(left) {
            left -= 1;
            let name = child.file_name();
            if !child.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(folder.join(name).to_string_lossy().into());
            } else if name != "node_modules" && !name.as_encoded_bytes().starts_with(b".") {
                folders.push_back(folder.join(name));
            }
        }
    }
    files
}
