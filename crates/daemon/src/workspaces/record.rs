//! What is stored of a workspace, and what clients are shown of it. It is the view of a stream that has no events.

use std::path::PathBuf;

use flowsmith_failure::Result;
use flowsmith_git::Discard;
use flowsmith_home::is_checkout;
use flowsmith_host::now;
use flowsmith_protocol::{
    Isolation, RunId, Timestamp, WorkspaceAction, WorkspaceId, WorkspaceProject, WorkspaceView,
    rpc::{Error, Reason},
};
use serde::{Deserialize, Serialize};

use super::hooks::Hook;
use crate::{
    daemon::{Core, Daemon},
    ledger::{Entry, Ledger},
};

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Workspace {
    pub(super) version: u32,
    pub(crate) id: WorkspaceId,
    pub(crate) name: String,
    pub(crate) isolation: Isolation,
    pub(crate) folder: PathBuf,
    /// None are left of one whose making was rolled back.
    pub(crate) projects: Vec<Project>,
    pub(crate) ports: Option<(u16, u16)>,
    pub(super) pinned: bool,
    pub(crate) archived: bool,
    pub(super) pending: Option<Pending>,
    /// The last command whose change went wrong.
    pub(super) failed: Option<(String, Error)>,
    /// What went wrong with nobody there to be told. It is shown until the next change.
    pub(super) trouble: Option<String>,
    /// Oldest first.
    pub(super) discards: Vec<Discarded>,
    pub(super) hooks: Vec<Hook>,
    pub(super) hook_run: Option<RunId>,
    pub(super) created_at: Timestamp,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Project {
    pub(crate) name: String,
    pub(crate) repo: PathBuf,
    pub(crate) path: PathBuf,
    /// Names its private refs. No project of another home has it.
    pub(crate) key: String,
    /// `None` in place.
    pub(crate) own: Option<OwnWorktree>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OwnWorktree {
    pub(crate) base: String,
    pub(super) branch: String,
    /// The commit that it is made from.
    pub(super) start: String,
    pub(super) stage: Stage,
    pub(super) python_paths: Vec<PathBuf>,
    pub(super) warnings: Vec<String>,
    pub(super) setup_failure: Option<String>,
    /// Files that an update left with conflict markers.
    pub(super) conflicts: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    #[default]
    New,
    /// Its set-up has yet to end.
    Made,
    Ready,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Pending {
    pub(super) command: Option<String>,
    pub(super) change: Change,
}

/// Each can be carried out again from its start.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Change {
    /// Makes the worktrees of the new projects.
    Make,
    /// Takes those away again.
    Unmake,
    Archive,
    Restore,
    Update,
    /// Updates one project unasked, if that is safe.
    Follow {
        project: String,
    },
    Discard(Discarded),
    Undo(Discarded),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Discarded {
    pub(super) project: String,
    /// Names the folder that has copies of its files.
    pub(super) name: String,
    pub(super) trees: Discard,
}

impl Project {
    pub(crate) fn in_place(name: String, path: PathBuf, key: String) -> Self {
        Self { name, repo: path.clone(), path, key, own: None }
    }

    pub(super) fn stage(&self) -> Stage {
        self.own.as_ref().map_or(Stage::Ready, |own| own.stage)
    }

    pub(crate) fn is_made(&self) -> bool {
        self.stage() != Stage::New
    }
}

impl Workspace {
    pub(super) fn is_preparing(&self) -> bool {
        !self.archived && self.projects.iter().any(|project| project.stage() != Stage::Ready)
    }

    pub(super) fn project(&self, name: &str) -> Result<&Project> {
        self.projects.iter().find(|project| project.name == name).ok_or_else(|| {
            Error::new(Reason::NotFound, format!("{} has no project named {name}", self.id))
        })
    }

    pub(super) fn own(&mut self, name: &str) -> Option<&mut OwnWorktree> {
        self.projects.iter_mut().find(|project| project.name == name)?.own.as_mut()
    }

    pub(super) fn begin(&mut self, command: Option<&str>, change: Change) {
        self.pending = Some(Pending { command: command.map(Into::into), change });
        self.trouble.take_if(|_| command.is_some());
    }

    /// Keeps the folder at the one worktree, or above several.
    pub(super) fn place_folder(&mut self, root: PathBuf) {
        self.folder = if let [only] = &self.projects[..] { only.path.clone() } else { root };
    }

    pub(crate) fn require_open(&self) -> Result<()> {
        if self.archived {
            return Err(Error::refused(format!("the workspace {} is archived", self.name))
                .hint(format!("`flowsmith workspace restore {}` brings it back.", self.id)));
        }
        Ok(())
    }

    pub(crate) fn require_ready(&self) -> Result<()> {
        self.require_open()?;
        if self.is_preparing() {
            return Err(Error::refused(format!("the workspace {} is being set up", self.name))
                .hint("Try again when that has ended."));
        }
        Ok(())
    }

    fn actions(&self) -> Vec<WorkspaceAction> {
        if self.archived {
            return vec![WorkspaceAction::Restore];
        }
        let has_worktrees = self.isolation == Isolation::Worktree;
        let has_changes = !self.is_preparing()
            && (has_worktrees || self.projects.iter().any(|project| is_checkout(&project.path)));
        let all = [
            (WorkspaceAction::AddProject, has_worktrees),
            (WorkspaceAction::Archive, true),
            (WorkspaceAction::Merge, has_changes),
            (WorkspaceAction::Update, has_changes && has_worktrees),
            (WorkspaceAction::Discard, has_changes),
            (WorkspaceAction::Undo, has_changes && !self.discards.is_empty()),
        ];
        all.into_iter().filter_map(|(action, is_offered)| is_offered.then_some(action)).collect()
    }

    pub(super) fn view(&self) -> WorkspaceView {
        let mut warnings = Vec::from_iter(self.trouble.clone());
        for (name, own) in self.projects.iter().filter_map(|it| Some((&it.name, it.own.as_ref()?)))
        {
            warnings.extend(own.warnings.iter().chain(&own.setup_failure).cloned());
            if !own.conflicts.is_empty() {
                let files = crate::start::some_of(&own.conflicts);
                warnings
                    .push(format!("{name} has conflicts with {} to resolve in {files}", own.base));
            }
        }
        let project = |project: &Project| WorkspaceProject {
            name: project.name.clone(),
            repo: project.repo.clone(),
            missing: !project.repo.is_dir(),
            path: project.path.clone(),
            base: project.own.as_ref().map(|own| own.base.clone()),
            branch: project.own.as_ref().map(|own| own.branch.clone()),
        };
        WorkspaceView {
            id: self.id,
            name: self.name.clone(),
            isolation: self.isolation,
            folder: self.folder.clone(),
            projects: self.projects.iter().map(project).collect(),
            pinned: self.pinned,
            archived: self.archived,
            preparing: self.is_preparing() || self.due_hooks().is_some(),
            hooks: self.hooks.iter().map(|hook| hook.info.clone()).collect(),
            hook_run: self.hook_run,
            warnings,
            actions: self.actions(),
            created_at: self.created_at,
        }
    }
}

impl Ledger {
    /// Newest first.
    pub(crate) fn workspaces(&self) -> Result<Vec<Workspace>> {
        let mut all = self.views::<Workspace>("w", None)?;
        all.retain(|workspace| !workspace.projects.is_empty());
        Ok(all)
    }

    pub(crate) fn workspace(&self, id: WorkspaceId) -> Result<Workspace> {
        Some(self.stored_workspace(id)?)
            .filter(|it| !it.projects.is_empty())
            .ok_or_else(|| missing(id))
    }

    /// Even one that was rolled back.
    pub(super) fn stored_workspace(&self, id: WorkspaceId) -> Result<Workspace> {
        let alike = self.views::<Workspace>(&id.to_string(), None)?;
        alike.into_iter().find(|workspace| workspace.id == id).ok_or_else(|| missing(id))
    }

    pub(super) fn save_workspace(
        &mut self,
        workspace: &Workspace,
        command: Option<&str>,
    ) -> Result<()> {
        if workspace.version > VERSION {
            return Err(Error::refused(format!("{} is from a newer Flowsmith", workspace.id))
                .hint("Upgrade Flowsmith."));
        }
        let entry = Entry::<()> {
            stream: workspace.id.to_string(),
            seq: 0,
            at: now(),
            events: &[],
            is_live: workspace.pending.is_some()
                || workspace.is_preparing()
                || workspace.due_hooks().is_some(),
            command,
            durable: true,
        };
        self.append(entry, workspace)
    }
}

impl Daemon {
    /// A command that has been carried out changes nothing.
    pub(super) fn edit_workspace(
        &self,
        id: WorkspaceId,
        command: Option<&str>,
        change: impl FnOnce(&mut Workspace, &Core) -> Result<()>,
    ) -> Result<()> {
        let mut core = self.core.lock();
        // A stop kills git, and that must not be recorded as a failure.
        self.refuse_while_stopping()?;
        if command.map(|command| core.ledger.receipt(command)).transpose()?.flatten().is_some() {
            return Ok(());
        }
        let before = core.ledger.stored_workspace(id)?;
        let mut workspace = before.clone();
        change(&mut workspace, &core)?;
        if workspace == before && command.is_none() {
            return Ok(());
        }
        core.ledger.save_workspace(&workspace, command)
    }
}

fn missing(id: WorkspaceId) -> Error {
    Error::new(Reason::NotFound, format!("there is no workspace {id}"))
}
