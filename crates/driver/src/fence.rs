//! Fits our sandbox to one CLI, and tells the dialects where a path leads.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_agents::{Locate, Place, SETTINGS, StateFolder};
use flowsmith_host::{Access, Fence};

/// Lets the CLI write its own state, but not the settings in it.
pub(crate) fn open_state(fence: &mut Fence, folders: &[StateFolder], cwd: &Path) {
    let cwd = cwd.canonicalize().unwrap_or_else(|_| cwd.into());
    let given = fence.clone();
    for StateFolder { path, is_cache } in folders {
        // If this fails, so does the CLI's own first write, and it says so in its own words.
        let _ = fs::create_dir_all(path);
        let Ok(real) = path.canonicalize() else { continue };
        // A link that confined work could have made must not open its target to the next process.
        let is_in_reach = path.parent().is_some_and(|above| fence.access(above) == Access::Write);
        let is_suspect = path.is_symlink() && (is_in_reach || *is_cache);
        if is_suspect || cwd == real || fence.access(&real) == Access::Hide {
            continue;
        }
        // The work keeps its own rule, even where it lies inside the state.
        let work = fence.access(&cwd);
        fence.set(Access::Write, &real);
        fence.set(work, &cwd);
        // A cache holds no settings, and a CLI must be able to add to its `bin`.
        if *is_cache {
            continue;
        }
        // A rule follows links, and one for a link's target could show what is hidden.
        let settings = SETTINGS.iter().filter_map(|name| real.join(name).canonicalize().ok());
        let settings = settings.filter(|setting| setting.starts_with(&real) && *setting != real);
        // What the caller opened or hid stays as it is.
        for setting in settings.filter(|setting| given.access(setting) == Access::Read) {
            fence.set(Access::Read, setting);
        }
    }
}

pub(crate) fn locate(fence: Option<Fence>, cwd: &Path, writes: Option<&[PathBuf]>) -> Locate {
    let mut work = Fence::new(false);
    work.set(Access::Write, cwd);
    let mut withheld = Fence::new(false);
    if let Some(writes) = writes.filter(|all| !all.iter().any(|folder| cwd.starts_with(folder))) {
        withheld.set(Access::Hide, cwd);
        writes.iter().for_each(|folder| withheld.set(Access::Write, folder));
    }
    Arc::new(move |path| match &fence {
        _ if withheld.access(path) == Access::Hide => Place::Withheld,
        Some(fence) if fence.access(path) != Access::Write => Place::Fenced,
        _ if work.access(path) == Access::Write && is_plain(path) => Place::Inside,
        _ => Place::Outside,
    })
}

/// False for a path in `.git`, where a file can run later, and for one through a link to nothing.
fn is_plain(path: &Path) -> bool {
    let is_in_git = |path: &Path| path.iter().any(|part| part.eq_ignore_ascii_case(".git"));
    let real = path.ancestors().find_map(|part| part.canonicalize().ok());
    let dangles = path.ancestors().any(|part| part.is_symlink() && !part.exists());
    !(dangles || is_in_git(path) || real.is_some_and(|real| is_in_git(&real)))
}
