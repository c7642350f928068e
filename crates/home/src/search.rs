//! Which indexes and which embedding model serve a folder.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use flowsmith_git::Git;
use flowsmith_host::Env;
use flowsmith_index::Place;

use crate::{Paths, projects_in};

const HUB: &str = "https://huggingface.co";

/// Where a caller's model is.
#[derive(Clone)]
pub struct ModelSource {
    pub folder: PathBuf,
    /// `None` for a folder that the person has named, which is only read.
    pub hub: Option<String>,
}

impl ModelSource {
    pub fn of(paths: &Paths, env: &Env) -> Self {
        let set = |name| env.get(OsStr::new(name)).filter(|value| !value.is_empty());
        match set("FLOWSMITH_MODEL_DIR") {
            Some(folder) => Self { folder: folder.into(), hub: None },
            None => Self {
                folder: paths.models().join(flowsmith_text::MODEL_NAME),
                hub: Some(
                    set("HF_ENDPOINT").map_or(HUB.into(), |hub| hub.to_string_lossy().into()),
                ),
            },
        }
    }
}

/// The indexes that serve a folder, each with its path there.
pub fn places(paths: &Paths, git: &Git, folder: &Path, env: &Env) -> Vec<(String, Place)> {
    let place = |root: &Path, top: &Path| {
        let repository = git.repo(top).common_dir().unwrap_or(top.into());
        Place::new(&paths.indexes(), root.into(), top, &repository)
    };
    let tops = Vec::from_iter(projects_in(folder, env).into_iter().map(|(_, top)| top));
    if let Some(top) = tops.iter().find(|top| folder.starts_with(top)) {
        return vec![(String::new(), place(folder, top))];
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    if !folder.starts_with(paths.worktrees()) && shown.any(|entry| !tops.contains(&entry.path())) {
        return vec![(String::new(), place(folder, folder))];
    }
    let name = |top: &Path| format!("{}/", top.file_name().unwrap_or_default().to_string_lossy());
    tops.iter().map(|top| (name(top), place(top, top))).collect()
}
