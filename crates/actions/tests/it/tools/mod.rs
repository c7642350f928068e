//! The actions that start a program: a browser, an MCP server or a connector.

mod browser;
mod connector;
mod mcp;

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf, sync::Arc};

use flowsmith_actions::{Done, Reach, Result};
use flowsmith_protocol::Capability;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

/// A step's surroundings, with a space and Chinese in every path, and longer than a socket's may be.
struct Step {
    reach: Reach,
    _top: TempDir,
}

impl Step {
    fn new(needs: &[(Capability, &[&str])]) -> Self {
        let top = TempDir::new().unwrap();
        let [folder, scratch, home] = ["project", "scratch", "home"].map(|name| {
            let path = top.path().canonicalize().unwrap().join("我的 files".repeat(6)).join(name);
            fs::create_dir_all(&path).map(|()| path).unwrap()
        });
        let mut reach = Reach::new(&folder, &scratch, needs);
        let kept =
            std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "FLOWSMITH_CHROMIUM");
        reach.env = Arc::new(kept.chain([("HOME".into(), home.into())]).collect());
        Self { reach, _top: top }
    }

    fn set(&mut self, name: &str, value: &str) {
        Arc::make_mut(&mut self.reach.env).insert(name.into(), value.into());
    }

    /// An executable file. A relative path starts in the project.
    fn write(&self, path: impl Into<PathBuf>, text: &str) -> PathBuf {
        let path = self.reach.project.join(path.into());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Whether a process still runs in one of the step's folders.
    fn has_processes(&self) -> bool {
        let top = self.reach.folder.parent().unwrap();
        let folders =
            fs::read_dir("/proc").unwrap().flatten().map(|it| it.path().join("cwd").read_link());
        folders.flatten().any(|folder| folder.starts_with(top))
    }
}

fn with<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

/// Asserts that the step failed, in whichever way, and that its message and hint hold all of `words`.
#[track_caller]
fn fails(result: &Result<Done>, words: &[&str]) -> String {
    let said = match result {
        Ok(done) => done.failure.clone().unwrap_or_else(|| panic!("it passed: {done:?}")),
        Err(error) => {
            format!("{}\n{}", error.message, error.data.hint.as_deref().unwrap_or_default())
        }
    };
    assert!(words.iter().all(|word| said.contains(word)), "expected {words:?} in: {said}");
    said
}

#[track_caller]
fn passes(result: Result<Done>) -> Done {
    let done = result.unwrap();
    assert_eq!(done.failure, None, "after: {}", done.output);
    done
}
