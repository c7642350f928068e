//! The `github.*` actions, with the real `gh` against the mock.

#![expect(clippy::disallowed_methods, reason = "these children are waited for")]

mod api;
mod feedback;
mod issues;
mod pulls;

use std::{env, path::Path, process::Command, sync::Arc};

use flowsmith_actions::{Done, Reach, Result, github};
use flowsmith_protocol::Capability;
use flowsmith_testkit::github::{Check, Fault, GitHub, Protection, programs};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A checkout of `acme/api`, which has `a.txt` on `main`.
struct Site {
    hub: GitHub,
    reach: Reach,
    _folder: TempDir,
}

impl Site {
    fn new() -> Self {
        let (hub, folder) = (GitHub::start(), TempDir::with_prefix("a 项目").unwrap());
        let needs: [(_, &[&str]); 2] = [(Capability::Shell, &[]), (Capability::Net, &[])];
        let mut reach = Reach::new(folder.path(), folder.path(), &needs);
        let mut env = hub.env();
        let path = env::var_os("PATH").unwrap();
        let path = [programs().into()].into_iter().chain(env::split_paths(&path));
        env.insert("PATH".into(), env::join_paths(path).unwrap());
        env.insert("HOME".into(), folder.path().join(".git/home").into());
        env.insert("GIT_CONFIG_NOSYSTEM".into(), "1".into());
        reach.env = Arc::new(env);
        let site = Self { hub, reach, _folder: folder };
        site.sh(
            "git init -q -b main; git config user.name Ada; git config user.email ada@example.com
            echo old > a.txt; git add -A; git commit -qm first",
        );
        site.hub.publish(&site.reach.folder);
        site
    }

    fn sh(&self, script: &str) -> String {
        let mut sh = Command::new("sh");
        sh.args(["-ec", script]).current_dir(&self.reach.folder).env_clear().envs(&*self.reach.env);
        let output = sh.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().into()
    }

    /// Pushes a commit that writes `text` to `file` on a branch, which starts from `main`. Gives the commit.
    fn push(&self, branch: &str, file: &str, text: &str) -> String {
        self.sh(&format!(
            "git switch -q {branch} 2>/dev/null || git switch -qc {branch} main
            echo {text} > {file}; git add -A; git commit -qm {text}; git push -q origin {branch}; git rev-parse HEAD"
        ))
    }

    fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        Arc::make_mut(&mut self.reach.env).insert(name.into(), value.as_ref().into());
    }

    async fn run(&self, action: &str, with: Value) -> Result<Done> {
        let (with, reach) = (serde_json::from_value(with).unwrap(), &self.reach);
        match action {
            "issue" => github::issue(with, reach).await,
            "edit" => github::edit(with, reach).await,
            "label" => github::label(with, reach).await,
            "comment" => github::comment(with, reach).await,
            "close" => github::close(with, reach).await,
            "propose" => github::propose(with, reach).await,
            "merge" => github::merge(with, reach).await,
            "find" => github::find(with, reach).await,
            "repo" => github::repo(with, reach).await,
            "feedback" => github::feedback(with, reach).await,
            _ => panic!("no action {action}"),
        }
    }

    async fn data(&self, action: &str, with: Value) -> Value {
        self.run(action, with).await.unwrap().data
    }

    async fn fails(&self, action: &str, with: Value, words: &str) {
        let error = self.run(action, with).await.unwrap_err();
        let said = format!("{} {}", error.message, error.data.hint.unwrap_or_default());
        assert!(said.contains(words), "{words:?} is missing: {said}");
    }

    fn count(&self, start: &str) -> usize {
        self.hub.requests().iter().filter(|it| it.starts_with(start)).count()
    }
}

/// One field of each entry.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}
