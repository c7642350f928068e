//! The bare repository behind the mock, in which merges really happen.

#![expect(
    clippy::disallowed_methods,
    reason = "these children are waited for, outside any runtime"
)]

use std::{
    io::{Seek, Write},
    path::PathBuf,
    process::Command,
};

#[derive(Clone)]
pub(super) struct Bare(pub PathBuf);

impl Bare {
    pub fn create(path: PathBuf) -> Self {
        std::fs::create_dir(&path).expect("the scratch folder is writable");
        let bare = Self(path);
        bare.run(&["init", "-q", "--bare", "--template=", "-b", "main"]);
        bare
    }

    fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.0).env_clear();
        git.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        git.env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=GitHub", "-c", "user.email=noreply@github.localhost"]);
        git
    }

    pub fn ask(&self, args: &[&str]) -> Result<String, String> {
        let output = self.git().args(args).output().expect("git runs");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    pub fn run(&self, args: &[&str]) -> String {
        self.ask(args).unwrap_or_else(|said| panic!("git {args:?}: {said}"))
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        self.ask(&["rev-parse", "-q", "--verify", &format!("refs/heads/{branch}")]).ok()
    }

    pub fn contains(&self, commit: &str, ancestor: &str) -> bool {
        self.ask(&["merge-base", "--is-ancestor", ancestor, commit]).is_ok()
    }

    /// `None` if they conflict.
    pub fn merged_tree(&self, base: &str, head: &str) -> Option<String> {
        self.ask(&["merge-tree", "--write-tree", base, head]).ok()
    }

    /// The base's new tip, or `None` if they conflict.
    pub fn merge(&self, method: &str, base: &str, head: &str, message: &str) -> Option<String> {
        if method != "rebase" {
            let tree = self.merged_tree(base, head)?;
            let parents = ["-p", base, "-p", head];
            let parents = &parents[..if method == "merge" { 4 } else { 2 }];
            return Some(self.run(&[&["commit-tree", &tree, "-m", message], parents].concat()));
        }
        let commits =
            self.run(&["rev-list", "--reverse", "--no-merges", &format!("{base}..{head}")]);
        commits.lines().try_fold(base.to_owned(), |tip, commit| {
            let from = format!("--merge-base={commit}^");
            let tree = self.ask(&["merge-tree", "--write-tree", &from, &tip, commit]).ok()?;
            let message = self.run(&["log", "-1", "--format=%B", commit]);
            Some(self.run(&["commit-tree", &tree, "-p", &tip, "-m", &message]))
        })
    }

    /// The output of git's own CGI program.
    pub fn serve(&self, variables: &[(&str, &str)], body: &[u8]) -> Vec<u8> {
        let mut input = tempfile::tempfile().expect("the scratch folder is writable");
        input.write_all(body).and_then(|()| input.rewind()).expect("the file is writable");
        let mut git = self.git();
        git.arg("http-backend").stdin(input).envs(variables.iter().copied());
        git.env("GIT_PROJECT_ROOT", &self.0).env("GIT_HTTP_EXPORT_ALL", "1");
        git.env("REMOTE_USER", "ada").output().expect("git runs").stdout
    }
}
