//! A temporary home with a repository in it.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_git::{Advance, Committed, Git, Merge, Repo, Squash, Worktree};
use flowsmith_host::{Env, Host, Launch, find_program};
use tempfile::TempDir;

pub const KEY: &str = "r1/my 项目.v2";

pub struct World {
    pub home: PathBuf,
    pub root: PathBuf,
    pub host: Host,
    pub env: Env,
    pub git: Git,
    pub repo: Repo,
    /// Not created yet.
    pub run: Worktree,
    _folder: Option<TempDir>,
}

/// A commit that is ready to land.
pub struct Ready {
    pub tip: String,
    pub commit: String,
    pub tree: String,
}

impl World {
    /// `main` holds `a.txt`, `b.txt`, `c.txt` and `lines.txt`, and ignores `.env` and `build/`.
    pub async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mut world = Self::at(folder.path().canonicalize().unwrap().join("a b/项目 it's"));
        world._folder = Some(folder);
        fs::create_dir_all(&world.root).unwrap();
        let config =
            "[user]\nname = Ada\nemail = ada@example.com\n[protocol \"file\"]\nallow = user\n";
        fs::write(world.home.join(".gitconfig"), config).unwrap();
        world
            .sh("git init -q -b main; for f in a b c; do echo $f > $f.txt; done; seq 20 > lines.txt
                 printf '.env\\nbuild/\\n' > .gitignore; git add -A; git commit -qm first")
            .await;
        world
    }

    pub fn at(home: PathBuf) -> Self {
        let variables = [
            ("PATH", std::env::var_os("PATH").unwrap()),
            ("HOME", home.clone().into()),
            ("TMPDIR", home.parent().unwrap().into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ];
        let env: Env =
            Arc::new(variables.into_iter().map(|(name, value)| (name.into(), value)).collect());
        let host = Host::new("git-tests");
        let git = Git::new(host.clone(), env.clone());
        let root = home.join("项目");
        let repo = git.repo(&root);
        let run = Worktree {
            repo: repo.clone(),
            path: home.join("runs/r1/项目"),
            branch: "flowsmith/分页".into(),
            key: KEY.into(),
            residue: home.join("data/residue"),
        };
        Self { home, root, host, env, git, repo, run, _folder: None }
    }

    /// A world whose run has its worktree, after `script` ran in the checkout.
    pub async fn started(script: &str) -> Self {
        let world = Self::new().await;
        world.sh(script).await;
        world.start(false).await;
        world
    }

    pub async fn start(&self, include_dirty: bool) -> Option<String> {
        let base = self.repo.base(None).await.unwrap();
        let included = self.run.create(&base.commit, include_dirty).await.unwrap();
        self.repo.prepare(&self.run.path).await.unwrap();
        included
    }

    /// Changes the environment of the code under test, but not of the test's scripts.
    pub fn set_env(&mut self, variables: &[(&str, OsString)]) {
        self.git = self.git.with_env(self.env_with(variables));
        self.repo = self.git.repo(&self.root);
        self.run.repo = self.repo.clone();
    }

    pub fn env_with(&self, variables: &[(&str, OsString)]) -> Env {
        let mut env = BTreeMap::clone(&self.env);
        env.extend(variables.iter().map(|(name, value)| (name.into(), value.clone())));
        Arc::new(env)
    }

    /// A PATH on which `git` is `script`. In it, `real` is git and `$sub` the subcommand.
    pub async fn shim(&self, script: &str) -> (&'static str, OsString) {
        let real = find_program("git", &self.env).unwrap();
        let head = format!(
            "#!/bin/sh\nreal() {{ '{}' \"$@\"; }}\n\
             for sub; do case $sub in -*|*=*) ;; *) break;; esac; done\n",
            real.display()
        );
        // Copied by a shell: a file cannot run while another test's child still shares our descriptor.
        let folder = self.home.join("bin");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("git.sh"), head + script).unwrap();
        self.sh_in(&folder, "cp git.sh git; chmod +x git").await;
        let mut path = folder.into_os_string();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap());
        ("PATH", path)
    }

    pub async fn sh_in(&self, dir: &Path, script: &str) -> String {
        let launch = Launch::shell(format!("set -e\n{script}"), dir, self.env.clone());
        let output = self.host.output(launch, &[], 1 << 24).await.unwrap();
        assert!(output.exit.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// Acts as the user, in the checkout.
    pub async fn sh(&self, script: &str) -> String {
        self.sh_in(&self.root, script).await
    }

    /// Acts as the agent, in the worktree.
    pub async fn agent(&self, script: &str) -> String {
        self.sh_in(&self.run.path, script).await
    }

    pub async fn status(&self) -> String {
        self.sh("git -c core.quotePath=false status --porcelain -uall").await
    }

    pub async fn files_in(&self, tree: &str) -> Vec<String> {
        let list = self.sh(&format!("git ls-tree -rz --name-only {tree}")).await;
        list.split_terminator('\0').map(Into::into).collect()
    }

    pub async fn ready(&self, base: &str) -> Ready {
        let work = self.run.checkpoint("Work").await.unwrap();
        let merge = self.run.merge(base, &work.snapshot.tree).await.unwrap();
        let Merge::Clean { tip, tree, .. } = merge else { panic!("{merge:?}") };
        let squash = Squash { key: KEY, parent: &tip, tree: &tree, message: "Add paging" };
        let made = self.repo.landing_commit(squash, None).await.unwrap();
        let Committed::Made { commit, tree } = made else { panic!("{made:?}") };
        Ready { tip, commit, tree }
    }

    pub async fn advance(&self, ready: &Ready, included: Option<&str>) -> Advance {
        self.repo.advance("main", &ready.tip, &ready.commit, included).await.unwrap()
    }

    pub async fn land(&self) -> Ready {
        let ready = self.ready("main").await;
        assert_eq!(self.advance(&ready, None).await, Advance::Landed);
        ready
    }

    pub fn kept(&self) -> PathBuf {
        self.home.join("kept/r1")
    }

    /// Commits a submodule `libs/outer`, which has one called `inner`.
    pub async fn add_submodules(&self) {
        self.sh("for name in inner outer; do
                   git init -q -b main ../$name; echo $name > ../$name/file
                   git -C ../$name add -A; git -C ../$name commit -qm one
                 done
                 git -C ../outer -c protocol.file.allow=always submodule -q add ../inner inner
                 git -C ../outer commit -qm two
                 git -c protocol.file.allow=always submodule -q add ../outer libs/outer
                 git commit -qm submodule")
            .await;
    }
}

/// Everything below a folder but git's own files: contents, link targets and execute bits.
pub fn contents(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let about = path.symlink_metadata().unwrap();
            let content = if path.ends_with(".git") {
                continue;
            } else if about.is_symlink() {
                format!("link to {:?}", fs::read_link(&path).unwrap())
            } else if about.is_dir() {
                folders.push(path.clone());
                "folder".to_owned()
            } else {
                format!(
                    "{:o} {}",
                    about.permissions().mode() & 0o100,
                    fs::read(&path).unwrap().escape_ascii()
                )
            };
            found.insert(path.strip_prefix(root).unwrap().to_owned(), content);
        }
    }
    found
}
