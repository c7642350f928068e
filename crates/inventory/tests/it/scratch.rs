//! A home and a project in a temporary folder, with spaces and Chinese in their paths.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_host::Host;
use flowsmith_inventory::{Catalogues, Site};
use tempfile::TempDir;

pub struct Scratch {
    _folder: TempDir,
    pub root: PathBuf,
    pub site: Site,
    pub host: Host,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("我的 files").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("repo/.git")).unwrap();
        fs::create_dir_all(root.join("home")).unwrap();
        let site = Site { env: Arc::default(), folder: root.join("repo") };
        let mut scratch = Self { _folder: folder, root, site, host: Host::new("inventory-test") };
        scratch.set("HOME", scratch.path("home"));
        scratch.set("PATH", "/usr/bin:/bin");
        scratch
    }

    pub fn set(&mut self, name: &str, value: impl Into<PathBuf>) {
        Arc::make_mut(&mut self.site.env).insert(name.into(), value.into().into());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        write(&self.path(name), contents)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let path = self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    pub fn link(&self, name: &str, target: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        flowsmith_host::symlink(&self.path(target), &self.path(name)).unwrap();
    }

    pub fn skill(&self, folder: &str, name: &str, description: &str) {
        let text =
            format!("---\nname: {name}\ndescription: {description}\n---\nSteps of {name}.\n");
        self.write(&format!("{folder}/SKILL.md"), text);
    }

    pub fn catalogues(&self, sources: &[&str]) -> Catalogues {
        let sources = sources.iter().map(|source| (*source).into()).collect();
        Catalogues { host: self.host.clone(), sources, cache: self.path("cache"), refresh: false }
    }

    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap().to_string_lossy().into()
    }
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
    path.into()
}

/// Fails to compile unless the daemon could run `future` as a task.
pub fn sent<T: Future + Send>(future: T) -> T {
    future
}
