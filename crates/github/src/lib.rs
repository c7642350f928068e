//! Plans a project's CI workflow, repository settings and branch protection, and applies a plan that was shown.
//!
//! It runs in the process of the person who asks, with their rights, and not in the daemon.

mod settings;
mod workflow;

use std::{
    fs,
    path::{Path, PathBuf},
};

use flowsmith_actions::{
    Reach,
    github::{Gh, git, own_reach},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_home::{config::read_text, is_checkout};
use flowsmith_host::{Env, Host};
use flowsmith_protocol::rpc::Error;
use serde::Serialize;

pub use self::settings::{Change, Settings, WantedSettings};

pub struct Project {
    reach: Reach,
    /// Below `.github/workflows`.
    file: String,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Workflow {
    /// Relative to the project.
    pub path: PathBuf,
    pub change: FileChange,
    pub text: String,
    #[serde(skip)]
    before: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileChange {
    Create,
    Replace,
    None,
}

impl Project {
    /// The checkout around `folder`. Its CI is the workflow named `file`.
    pub fn around(folder: &Path, env: &Env, file: &str) -> Result<Self> {
        if file.contains(['/', '\\']) || !(file.ends_with(".yml") || file.ends_with(".yaml")) {
            return Err(Error::invalid(format!("{file:?} is no name for a workflow's file"))
                .hint("Give a name such as checks.yml, without a folder."));
        }
        let root = folder.ancestors().find(|it| is_checkout(it)).ok_or_else(|| {
            Error::refused(format!("{} is in no git repository", folder.display()))
                .hint("Change to your project's folder.")
        })?;
        Ok(Self { reach: own_reach(&Host::new("github"), env, root), file: file.into() })
    }

    /// The file with its text, under either of the endings that GitHub reads.
    fn present(&self) -> Result<(PathBuf, Option<String>)> {
        let (root, path) = (&self.reach.project, Path::new(".github/workflows").join(&self.file));
        let names = [path.clone(), path.with_extension("yml"), path.with_extension("yaml")];
        let path = names.into_iter().find(|it| root.join(it).exists()).unwrap_or(path);
        if path.ancestors().take(3).any(|it| root.join(it).is_symlink()) {
            return Err(Error::refused(format!("{} is behind a link", path.display()))
                .hint("GitHub follows no link to a workflow. Put a real folder or file there."));
        }
        let text = read_text(&root.join(&path))?;
        Ok((path, text))
    }

    /// Asks no server.
    pub async fn plan_workflow(&self) -> Result<Workflow> {
        let text = workflow::write(&self.reach.project, &self.default_branch().await)?;
        let (path, before) = self.present()?;
        let change = match &before {
            None => FileChange::Create,
            Some(old) if workflow::read(old) == workflow::read(&text) => FileChange::None,
            Some(_) => FileChange::Replace,
        };
        Ok(Workflow { path, change, text, before })
    }

    pub fn write(&self, workflow: &Workflow) -> Result<()> {
        if workflow.change == FileChange::None {
            return Ok(());
        }
        if self.present()?.1 != workflow.before {
            return Err(changed(&workflow.path.display().to_string()));
        }
        let path = self.reach.project.join(&workflow.path);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(&path, &workflow.text)).cannot("write", &path)
    }

    /// Only reads. `planned` is a workflow that is about to be written.
    pub async fn plan_settings(
        &self,
        wanted: &WantedSettings,
        planned: Option<&Workflow>,
    ) -> Result<Settings> {
        let text = match planned {
            Some(workflow) => Some(workflow.text.clone()),
            None => self.present()?.1,
        };
        let job = text.is_some_and(|it| workflow::has_job(&it)).then_some(workflow::JOB);
        Settings::plan(&Gh::open(&self.reach, None).await?, wanted, job).await
    }

    /// GitHub replaces a branch's rules as a whole, so those that changed since the plan must not be written over.
    pub async fn apply(&self, shown: &Settings) -> Result<()> {
        shown.apply(&Gh::open(&self.reach, None).await?).await
    }

    async fn default_branch(&self) -> String {
        let ask = |args| git(&self.reach, &self.reach.project, args);
        let remote = ask(&["symbolic-ref", "refs/remotes/origin/HEAD"]).await;
        let remote =
            remote.and_then(|it| Some(it.strip_prefix("refs/remotes/origin/")?.to_owned()));
        let usual =
            ask(&["branch", "--list", "--format=%(refname:lstrip=2)", "main", "master"]).await;
        let all = [remote, usual, ask(&["branch", "--show-current"]).await].into_iter().flatten();
        all.filter_map(|it| Some(it.lines().next()?.into())).next().unwrap_or("main".into())
    }
}

fn changed(what: &str) -> Error {
    Error::refused(format!("{what} changed since the plan was made")).hint("Run the command again.")
}
