//! Wiring real files in a scratch project, with a scratch home.

mod formats;
mod migration;
mod properties;
mod removal;
mod subfolders;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_protocol::method::WiringView;
use flowsmith_wiring::{Plan, Site};
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";
const HOOKS: &str = ".codex/hooks.json";
const TRUST: &str = "../home/.codex/config.toml";

struct Project {
    site: Site,
    _folder: tempfile::TempDir,
}

impl Project {
    /// Claude Code and Codex are installed, and PATH finds the program.
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap().join("a b/项目 it's");
        let [root, home, bin] = ["api", "home", "bin"].map(|name| top.join(name));
        [&root, &home, &bin].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        let program = bin.join("flowsmith");
        flowsmith_host::symlink(Path::new("/bin/sh"), &program).unwrap();
        let site = Site {
            main: root.clone(),
            root,
            env: Arc::new([("HOME".into(), home.into()), ("PATH".into(), bin.into())].into()),
            program,
            records: folder.path().join("records"),
            installed: vec!["claude".into(), "codex".into()],
        };
        let project = Self { site, _folder: folder };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.site.root.join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn link(&self, name: &str, target: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        flowsmith_host::symlink(Path::new(target), &self.path(name)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    #[track_caller]
    fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{}", self.read(name));
        self.write(name, &self.read(name).replacen(old, new, 1));
    }

    fn append(&self, name: &str, more: &str) {
        self.write(name, &(self.read(name) + more));
    }

    /// Every file, link and folder of the project and the home.
    fn tree(&self) -> BTreeMap<String, String> {
        let top = self.site.root.parent().unwrap();
        let (mut tree, mut open) = (BTreeMap::new(), vec![top.to_owned()]);
        while let Some(path) = open.pop() {
            let content = match path.read_link() {
                Ok(target) => format!("-> {}", target.display()),
                Err(_) if path.is_dir() => {
                    open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
                    "/".into()
                }
                Err(_) => String::from_utf8_lossy(&fs::read(&path).unwrap()).into(),
            };
            tree.insert(path.strip_prefix(top).unwrap().display().to_string(), content);
        }
        tree
    }

    #[track_caller]
    fn wire(&self) -> WiringView {
        Plan::wiring(&self.site, &[]).unwrap().apply().unwrap()
    }

    #[track_caller]
    fn remove(&self) -> WiringView {
        Plan::removal(&self.site, &[]).unwrap().apply().unwrap()
    }

    /// As in a fresh clone.
    fn forget(&self) {
        fs::remove_dir_all(&self.site.records).unwrap();
    }
}

#[track_caller]
fn assert_noted(view: &WiringView, words: &str) {
    assert!(view.notes.iter().any(|note| note.contains(words)), "{:?}", view.notes);
}

fn hook(command: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": command}]})
}
