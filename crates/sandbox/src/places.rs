//! The usual places that ordinary work writes to, and those through which it could leave a sandbox.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use flowsmith_home::is_checkout;
use flowsmith_host::Env;

use crate::variable;

/// A tool's variable, the folder in the home that serves without it, and the parts of that which are caches.
/// Programs and settings beside them stay read-only, since the user runs those outside any sandbox.
const CACHES: &[(&str, &str, &[&str])] = &[
    ("XDG_CACHE_HOME", ".cache", &[""]),
    ("npm_config_cache", ".npm", &[""]),
    ("CARGO_HOME", ".cargo", &["registry", "git"]),
    ("GOPATH", "go", &["pkg"]),
    ("GRADLE_USER_HOME", ".gradle", &["caches", "daemon", "native", "wrapper", ".tmp"]),
    ("BUN_INSTALL_CACHE_DIR", ".bun/install/cache", &[""]),
    ("YARN_GLOBAL_FOLDER", ".yarn/berry", &[""]),
];
/// Caches in the home that are writable where they exist.
const OTHER_CACHES: &[&str] = &[
    ".cargo/.package-cache",
    ".cargo/.package-cache-mutate",
    ".local/share/pnpm/store",
    ".local/share/virtualenvs",
    ".m2/repository",
    ".nuget/packages",
    "Library/Caches",
    "Library/pnpm/store",
];
/// Variables that name a folder for installs or caches.
const NAMED: &[&str] = &[
    "VIRTUAL_ENV",
    "CARGO_TARGET_DIR",
    "GOCACHE",
    "GOMODCACHE",
    "NPM_CONFIG_CACHE",
    "PIP_CACHE_DIR",
    "UV_CACHE_DIR",
    "SCCACHE_DIR",
];

pub(crate) fn temporary(env: &Env) -> Vec<&Path> {
    [Path::new("/tmp")].into_iter().chain(variable(env, "TMPDIR")).collect()
}

/// The caches, and the variables that move those which the user does not have into `ours`. Nothing new appears in
/// the home folder itself.
pub(crate) fn caches(env: &Env, ours: &Path) -> (Vec<PathBuf>, Vec<(OsString, OsString)>) {
    let in_home = |path: &str| variable(env, "HOME").map(|home| home.join(path));
    let mut caches: Vec<PathBuf> =
        NAMED.iter().filter_map(|name| variable(env, name)).map(Into::into).collect();
    caches.extend(OTHER_CACHES.iter().filter_map(|path| in_home(path)));
    let mut moved = Vec::new();
    for (name, usual, parts) in CACHES {
        let folders = match variable(env, name)
            .map(Into::into)
            .or(in_home(usual).filter(|usual| usual.is_dir()))
        {
            Some(folder) => parts.iter().map(|part| folder.join(part)).collect(),
            None => {
                moved.push((name.into(), ours.join(name.to_lowercase()).into()));
                vec![ours.to_owned()]
            }
        };
        // One that cannot be made could not be used without a sandbox either.
        caches.extend(
            folders
                .into_iter()
                .filter(|folder| folder.is_dir() || fs::create_dir_all(folder).is_ok()),
        );
    }
    (caches, moved)
}

/// Whoever can talk to one of these can start a process outside the sandbox.
pub(crate) fn control_sockets(env: &Env) -> Vec<PathBuf> {
    let system = [
        "/run/docker.sock",
        "/var/run/docker.sock",
        "/run/podman",
        "/run/containerd",
        "/run/dbus",
        "/run/systemd/private",
    ];
    let own = variable(env, "XDG_RUNTIME_DIR").into_iter().flat_map(|folder| {
        ["bus", "systemd", "docker.sock", "podman"].map(|name| folder.join(name))
    });
    let desktop = variable(env, "HOME")
        .into_iter()
        .flat_map(|home| [".docker/run", ".docker/desktop"].map(|name| home.join(name)));
    let terminals = Path::new("/tmp").join(format!("tmux-{}", flowsmith_host::user_id()));
    system.map(PathBuf::from).into_iter().chain(own).chain(desktop).chain([terminals]).collect()
}

/// Browsers' folders in the settings folder, and again in the cache folder.
const BROWSERS: &[&str] = &[
    "BraveSoftware",
    "chromium",
    "google-chrome",
    "google-chrome-beta",
    "google-chrome-unstable",
    "microsoft-edge",
    "mozilla",
    "opera",
    "vivaldi",
];
const BROWSERS_IN_HOME: &[&str] = &[
    ".librewolf",
    ".mozilla",
    ".zen",
    ".var/app/com.brave.Browser",
    ".var/app/com.google.Chrome",
    ".var/app/com.microsoft.Edge",
    ".var/app/org.chromium.Chromium",
    ".var/app/org.mozilla.firefox",
    "snap/brave",
    "snap/chromium",
    "snap/firefox",
    "Library/Application Support/Arc",
    "Library/Application Support/BraveSoftware",
    "Library/Application Support/Chromium",
    "Library/Application Support/Firefox",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Microsoft Edge",
    "Library/Containers/com.apple.Safari",
];

/// Where a browser keeps the cockpit's token, which is a person's.
pub(crate) fn browser_profiles(env: &Env, home: &Path) -> Vec<PathBuf> {
    let settings = variable(env, "XDG_CONFIG_HOME").map_or(home.join(".config"), Into::into);
    let in_home = BROWSERS_IN_HOME.iter().map(|path| home.join(path));
    BROWSERS.iter().map(|name| settings.join(name)).chain(in_home).collect()
}

/// Where a browser keeps the cockpit's scripts, which run with that token.
pub(crate) fn browser_caches(env: &Env, home: &Path) -> Vec<PathBuf> {
    let caches = variable(env, "XDG_CACHE_HOME").map_or(home.join(".cache"), Into::into);
    BROWSERS.iter().map(|name| caches.join(name)).collect()
}

pub(crate) fn expand(path: &Path, home: &Path, base: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| base.join(path), |rest| home.join(rest))
}

const SEARCHED_LEVELS: usize = 3;
const SEARCHED_FOLDERS: usize = 2_000;

/// The repositories in a folder of projects, nearest first.
pub fn repositories_below(top: &Path) -> Vec<PathBuf> {
    let (mut found, mut level, mut left) = (Vec::new(), vec![top.to_owned()], SEARCHED_FOLDERS);
    for _ in 0..SEARCHED_LEVELS {
        let entries = level.iter().flat_map(fs::read_dir).flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let (repositories, others): (Vec<_>, Vec<_>) =
            folders.take(left).map(|entry| entry.path()).partition(|path| is_checkout(path));
        left -= repositories.len() + others.len();
        found.extend(repositories);
        level = others;
    }
    found
}
