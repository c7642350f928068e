//! The real agent CLIs, pinned, with a scratch home, a dummy key and no network but loopback.
//!
//! A [`Rig`] exists only inside the namespace of [`isolated`], so no test can run one of them any other way.

mod namespace;
mod settings;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

pub use self::namespace::is_isolated;
use crate::model::Model;

/// Everything that the ten pinned CLIs need to run against [`Rig::model`].
pub struct Rig {
    pub model: Model,
    /// The CLIs' home, with their settings.
    pub home: PathBuf,
    /// An empty folder for repositories. No CLI's sandbox takes it for a temporary one.
    pub folder: PathBuf,
    /// An empty file system of 8 MB that is this test's alone, always at the same path.
    pub small_disk: PathBuf,
    /// A whole environment: start a CLI, or a daemon that starts CLIs, with this and nothing else.
    pub env: BTreeMap<OsString, OsString>,
}

/// Runs `body` in a new process inside a loopback-only network namespace, and panics if it fails or
/// no namespace can be made. The pinned CLIs are installed first if they are missing.
///
/// The new process runs the current test, or `main` with the same arguments, again from its start, so
/// make this the whole of that function. Of the caller's variables it keeps `CARGO*` and `RUST*`.
pub fn isolated(body: impl FnOnce(Rig)) {
    namespace::run(&[], || {
        let (path, scratch) = namespace::inside();
        body(Rig::new(path, &scratch));
        true
    });
}

/// Like [`isolated`], for a program whose children each make a [`Rig::of_its_own`]. The new process also has
/// `variables`. Returns what `body` did, in both processes.
pub fn isolated_with(variables: &[(&str, OsString)], body: impl FnOnce() -> bool) -> bool {
    namespace::run(variables, body)
}

impl Rig {
    /// A rig that shares neither its home nor its model, and lasts as long as the folder. Panics outside the namespace.
    pub fn of_its_own() -> (Self, TempDir) {
        let (path, scratch) = namespace::inside();
        let folder = TempDir::with_prefix_in("", scratch).expect("the scratch folder is writable");
        (Self::new(path, folder.path()), folder)
    }

    fn new(path: String, scratch: &Path) -> Self {
        let model = Model::start();
        let [home, folder, temporary] = ["home", "work", "tmp"].map(|name| scratch.join(name));
        for folder in [&folder, &temporary] {
            fs::create_dir_all(folder).expect("the scratch folder is writable");
        }
        for (file, text) in settings::files(model.url()) {
            let file = home.join(file);
            fs::create_dir_all(file.parent().expect("it is in the home folder"))
                .expect("the scratch folder is writable");
            fs::write(file, text).expect("the scratch folder is writable");
        }
        let basics = [("PATH", path), ("SHELL", "/bin/bash".into()), ("LANG", "C.UTF-8".into())];
        let texts = basics.into_iter().chain(settings::variables(model.url()));
        let mut env: BTreeMap<_, _> =
            texts.map(|(name, text)| (name.into(), text.into())).collect();
        env.insert("HOME".into(), home.clone().into());
        env.insert("DSH_HOME".into(), home.join(".dsh").into());
        for name in ["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"] {
            env.insert(name.into(), temporary.clone().into());
        }
        Self { model, home, folder, small_disk: "/dev/shm".into(), env }
    }
}
