//! The projects of a folder that is worked on in place. Runs no git command.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use flowsmith_host::Env;

pub const MAX_PROJECTS: usize = 64;

/// An empty `.git` folder makes none.
pub fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").is_file() || folder.join(".git/HEAD").exists()
}

/// The checkout that `folder` is in, or else the checkouts directly in it, or else the folder itself; each with its
/// name. A repository of dotfiles does not make the whole home one.
pub fn projects_in(folder: &Path, env: &Env) -> Vec<(String, PathBuf)> {
    let home = env.get(OsStr::new("HOME")).map(Path::new);
    let around = folder.ancestors().find(|top| is_checkout(top));
    let mut paths: Vec<PathBuf> = match around
        .filter(|top| *top == folder || home.is_none_or(|home| !home.starts_with(top)))
    {
        Some(top) => vec![top.into()],
        None => {
            let children = folder.read_dir().into_iter().flatten().flatten();
            let folders = children.filter(|child| child.file_type().is_ok_and(|it| it.is_dir()));
            folders.map(|child| child.path()).filter(|path| is_checkout(path)).collect()
        }
    };
    paths.sort();
    paths.truncate(MAX_PROJECTS);
    if paths.is_empty() {
        paths.push(folder.into());
    }
    let mut projects = Vec::<(String, PathBuf)>::new();
    for path in paths {
        let name = project_name(&path, projects.iter().map(|(name, _)| name.as_str()));
        projects.push((name, path));
    }
    projects
}

/// The folder's own name, with a number if that is taken.
pub fn project_name<'a>(root: &Path, taken: impl IntoIterator<Item = &'a str>) -> String {
    let taken: Vec<_> = taken.into_iter().collect();
    let plain = root.file_name().map_or("root".into(), |name| name.to_string_lossy());
    let numbered = (2..).map(|number| format!("{plain}-{number}"));
    let mut names = [plain.to_string()].into_iter().chain(numbered);
    names
        .find(|name| !taken.iter().any(|other| other.eq_ignore_ascii_case(name)))
        .unwrap_or_default()
}
