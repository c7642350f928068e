//! Making a workspace, and adding a project to one. Everything that can refuse is asked before anything is stored.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_failure::{Explained, Result};
use flowsmith_git::Base;
use flowsmith_home::{MAX_PROJECTS, project_name, projects_in};
use flowsmith_host::{Env, now};
use flowsmith_protocol::{
    Isolation, WorkspaceId, WorkspaceView, method::WorkspaceCreate, rpc::Error,
};

use super::{
    Keeper, detached,
    record::{Change, OwnWorktree, Project, VERSION, Workspace},
};
use crate::{
    auth::new_token,
    daemon::{Core, Daemon, inherit},
    start::{branch_name, import_paths},
};

const MAX_NAME_CHARS: usize = 200;

/// A repository that may get a worktree.
struct Fit {
    repo: PathBuf,
    base: Base,
}

impl Daemon {
    pub(crate) async fn create_workspace(
        self: &Arc<Self>,
        params: WorkspaceCreate,
    ) -> Result<WorkspaceView> {
        let WorkspaceCreate { command, name, isolation, folders, hooks, env } = params;
        let daemon = self.clone();
        detached(async move {
            let env = daemon.env_or_own(inherit(env)).await;
            let earlier = made_by(&daemon.core.lock(), &command)?;
            let name = name.filter(|name| !name.trim().is_empty());
            let name = name.as_deref().map(checked_name).transpose()?;
            let id = match (earlier, isolation, &folders[..]) {
                (Some(id), ..) => id,
                (_, Isolation::None, [folder]) => {
                    daemon.open_in_place(&command, name, folder, &hooks, &env)?
                }
                (_, Isolation::None, _) => {
                    return Err(Error::invalid("a workspace in place has exactly one folder")
                        .hint("Open the folder that holds them, or give each a worktree."));
                }
                (_, Isolation::Worktree, _) => {
                    daemon.plan_worktrees(&command, name, &folders, &hooks, &env).await?
                }
            };
            let keeper = daemon.keeper(id, env);
            let _changing = keeper.slot.changing.lock().await;
            keeper.settle(false).await?;
            keeper.answer(&command)
        })
        .await
    }

    fn open_in_place(
        &self,
        command: &str,
        name: Option<String>,
        folder: &Path,
        hooks: &[String],
        env: &Env,
    ) -> Result<WorkspaceId> {
        let folder = existing(folder)?;
        let found = projects_in(&folder, env);
        let hooks = self.copy_hooks(hooks, &found[0].1)?;
        // Opening a folder again runs no hook again.
        let add_hooks = |workspace: &mut Workspace| {
            let lacking = hooks.iter().filter(|hook| !workspace.has_hook(&hook.info.id));
            workspace.add_hooks(lacking.cloned().collect())
        };
        let mut core = self.core.lock();
        if let Some(id) = made_by(&core, command)? {
            return Ok(id);
        }
        if let Some(mut workspace) = self.workspace_around(&core, &folder) {
            if !hooks.is_empty() {
                add_hooks(&mut workspace)?;
                core.ledger.save_workspace(&workspace, Some(command))?;
            }
            return Ok(workspace.id);
        }
        self.refuse_our_worktree(&folder)?;
        let all = core.ledger.workspaces()?;
        let open = all.iter().find(|it| it.folder == folder).cloned();
        let mut workspace = open.unwrap_or_else(|| Workspace {
            version: VERSION,
            id: core.ledger.ids.next_workspace(),
            name: name.unwrap_or_else(|| free_name(&project_name(&folder, []), &all)),
            isolation: Isolation::None,
            folder,
            created_at: now(),
            ..Workspace::default()
        });
        let project = |(name, path)| Project::in_place(name, path, new_key(workspace.id));
        (workspace.projects, workspace.archived) =
            (found.into_iter().map(project).collect(), false);
        add_hooks(&mut workspace)?;
        core.ledger.save_workspace(&workspace, Some(command))?;
        Ok(workspace.id)
    }

    async fn plan_worktrees(
        self: &Arc<Self>,
        command: &str,
        name: Option<String>,
        folders: &[PathBuf],
        hooks: &[String],
        env: &Env,
    ) -> Result<WorkspaceId> {
        if !(1..=MAX_PROJECTS).contains(&folders.len()) {
            return Err(Error::invalid(format!(
                "a workspace has 1 to {MAX_PROJECTS} repositories"
            )));
        }
        let mut fits = Vec::<Fit>::new();
        for folder in folders {
            let fit = self.fit(folder, env).await?;
            if fits.iter().all(|other| other.repo != fit.repo) {
                fits.push(fit);
            }
        }
        let hooks = self.copy_hooks(hooks, &fits[0].repo)?;
        let id = self.core.lock().ledger.ids.next_workspace();
        let names = || fits.iter().map(|fit| project_name(&fit.repo, [])).collect::<Vec<_>>();
        let is_named = name.is_some();
        let mut workspace = Workspace {
            version: VERSION,
            id,
            name: name.unwrap_or_else(|| names().join(", ").chars().take(MAX_NAME_CHARS).collect()),
            created_at: now(),
            ..Workspace::default()
        };
        workspace.add_hooks(hooks)?;
        let keeper = self.keeper(id, env.clone());
        for fit in fits {
            let project = keeper.new_project(&workspace, fit).await?;
            workspace.projects.push(project);
        }
        workspace.place_folder(keeper.root());
        workspace.begin(Some(command), Change::Make);

        let mut core = self.core.lock();
        self.refuse_while_stopping()?;
        if let Some(id) = made_by(&core, command)? {
            return Ok(id);
        }
        if !is_named {
            workspace.name = free_name(&workspace.name, &core.ledger.workspaces()?);
        }
        workspace.ports = self.allot_ports(&core, id)?;
        core.ledger.save_workspace(&workspace, Some(command))?;
        Ok(id)
    }

    async fn fit(&self, folder: &Path, env: &Env) -> Result<Fit> {
        let repo = self.git.with_env(env.clone()).open(&existing(folder)?).await.explained()?;
        self.refuse_our_worktree(repo.root())?;
        self.trusted_setup(repo.root())?;
        let base = repo.base(None).await.map_err(|error| match error {
            flowsmith_git::Error::DetachedHead { .. } => Error::refused(error.to_string())
                .hint("Switch to the branch that the work should land on."),
            error => flowsmith_failure::Explain::explain(error),
        })?;
        Ok(Fit { repo: repo.root().into(), base })
    }

    fn refuse_our_worktree(&self, folder: &Path) -> Result<()> {
        if folder.starts_with(self.paths.worktrees()) {
            let why =
                format!("{} is a worktree of Flowsmith's, which can be removed", folder.display());
            return Err(Error::refused(why).hint("Choose your own checkout."));
        }
        Ok(())
    }
}

impl Keeper {
    pub(super) async fn add_project(
        &self,
        workspace: &Workspace,
        command: &str,
        folder: &Path,
    ) -> Result<()> {
        workspace.require_open()?;
        if workspace.isolation == Isolation::None {
            return Err(Error::refused(format!("{} is a folder in place", workspace.name)).hint(
                "Make a workspace with worktrees of both, or open the folder that holds them.",
            ));
        }
        if workspace.projects.len() >= MAX_PROJECTS {
            return Err(Error::refused(format!(
                "a workspace has at most {MAX_PROJECTS} repositories"
            )));
        }
        let fit = self.daemon.fit(folder, &self.env).await?;
        if let Some(known) = workspace.projects.iter().find(|project| project.repo == fit.repo) {
            return Err(Error::refused(format!("{} is already in {}", known.name, workspace.name)));
        }
        let project = self.new_project(workspace, fit).await?;
        self.edit(Some(command), |workspace, _| {
            workspace.projects.push(project);
            workspace.place_folder(self.root());
            workspace.begin(Some(command), Change::Make);
            Ok(())
        })
    }

    async fn new_project(&self, workspace: &Workspace, Fit { repo, base }: Fit) -> Result<Project> {
        // A chat may have left files of its own beside the worktrees.
        let beside = self.root().read_dir().into_iter().flatten().flatten();
        let mut taken: Vec<String> =
            beside.map(|it| it.file_name().to_string_lossy().into()).collect();
        taken.extend(workspace.projects.iter().map(|project| project.name.clone()));
        let name = project_name(&repo, taken.iter().map(String::as_str));
        // Two checkouts can be of one repository, whose branches they then share.
        let mut wanted = branch_name(self.id, &workspace.name);
        let common = |repo: &Path| self.git.repo(repo).common_dir().ok();
        if workspace.projects.iter().any(|other| common(&other.repo) == common(&repo)) {
            wanted = format!("{wanted}-{}", workspace.projects.len() + 1);
        }
        let own = OwnWorktree {
            base: base.branch,
            start: base.commit,
            branch: self.git.repo(&repo).free_branch(&wanted).await.explained()?,
            python_paths: import_paths(&self.daemon.host, &self.env, &repo).await,
            ..OwnWorktree::default()
        };
        Ok(Project {
            path: self.root().join(&name),
            name,
            repo,
            key: new_key(self.id),
            own: Some(own),
        })
    }
}

pub(super) fn checked_name(name: &str) -> Result<String> {
    let name = name.trim_start_matches('\u{feff}').trim();
    if name.is_empty() || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "a workspace's name is one line of 1 to {MAX_NAME_CHARS} characters"
        )));
    }
    Ok(name.into())
}

/// `plain`, with a number if an open workspace has that name.
fn free_name(plain: &str, all: &[Workspace]) -> String {
    let ends = [String::new()].into_iter().chain((2..).map(|number| format!(" {number}")));
    let mut names =
        ends.map(|end| plain.chars().take(MAX_NAME_CHARS - end.len()).collect::<String>() + &end);
    names.find(|name| all.iter().all(|it| it.archived || it.name != *name)).unwrap_or_default()
}

fn made_by(core: &Core, command: &str) -> Result<Option<WorkspaceId>> {
    let used = |_| Error::invalid("that command id was used for something else");
    core.ledger.receipt(command)?.map(|stream| stream.parse().map_err(used)).transpose()
}

fn existing(folder: &Path) -> Result<PathBuf> {
    if !folder.is_absolute() || !folder.is_dir() {
        let hint = if folder.is_absolute() {
            "Check the path, or make the folder first."
        } else {
            "Give a folder's whole path."
        };
        return Err(Error::invalid(format!("there is no folder {}", folder.display())).hint(hint));
    }
    folder.canonicalize().cannot("find", folder)
}

fn new_key(id: WorkspaceId) -> String {
    format!("{id}-{}", &new_token()[..8])
}
