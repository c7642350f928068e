//! The projects of anything that has files, and the two trees that the changes of each lie between.

use std::{path::PathBuf, sync::Arc};

use flowsmith_engine::run::ProjectIndex;
use flowsmith_failure::{Explained, Result};
use flowsmith_git::Git;
use flowsmith_home::projects_in;
use flowsmith_protocol::{
    Isolation, PlaceId, RunId, WorkspaceId,
    rpc::{Error, Reason},
};

use crate::{
    daemon::Daemon,
    effects::Job,
    workspaces::{Project, Seen, Workspace},
};

pub(super) struct Place {
    daemon: Arc<Daemon>,
    pub(super) git: Git,
    /// Where a chat there works.
    pub(super) folder: PathBuf,
    pub(super) parts: Vec<Part>,
}

pub(super) struct Part {
    pub(super) name: String,
    /// Where its git objects are.
    pub(super) repo: PathBuf,
    /// Where its files are or, if `folder` is `None`, were.
    pub(super) path: PathBuf,
    pub(super) folder: Option<PathBuf>,
    source: Source,
}

enum Source {
    Run(Arc<Job>, ProjectIndex),
    Folder(Option<WorkspaceId>, Box<Project>),
    Absent(Error),
}

pub(super) struct Span {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) behind: u64,
    pub(super) left_out: Vec<String>,
}

impl Daemon {
    pub(super) async fn place(self: &Arc<Self>, id: PlaceId) -> Result<Place> {
        let env = self.env_or_own(None).await;
        let (folder, parts) = match id {
            PlaceId::Run(run) => return self.place_of_run(run).await,
            PlaceId::Workspace(id) => {
                let workspace = self.core.lock().ledger.workspace(id)?;
                (workspace.folder.clone(), parts_of(workspace))
            }
            PlaceId::Session(id) => {
                let (folder, run, workspace) = {
                    let mut core = self.core.lock();
                    let session = &core.session(id)?.session;
                    let (folder, run) = (session.folder.clone(), session.run);
                    let workspace = self.workspace_around(&core, &folder);
                    (folder, run, workspace)
                };
                let in_place =
                    |(name, path)| part(None, Project::in_place(name, path, String::new()), None);
                let parts = match (run, workspace) {
                    (Some(run), _) => return Ok(Place { folder, ..self.place_of_run(run).await? }),
                    (None, Some(workspace)) => parts_of(workspace),
                    (None, None) => projects_in(&folder, &env).into_iter().map(in_place).collect(),
                };
                (folder, parts)
            }
        };
        Ok(Place { daemon: self.clone(), git: self.git.with_env(env), folder, parts })
    }

    /// The folders whose files a place shows.
    pub(crate) async fn tops_of(self: &Arc<Self>, id: PlaceId) -> Result<Vec<PathBuf>> {
        Ok(self.place(id).await?.parts.into_iter().map(|part| part.path).collect())
    }

    async fn place_of_run(self: &Arc<Self>, run: RunId) -> Result<Place> {
        let job = Arc::new(self.inspect(run)?);
        let part = |(index, project): (usize, &flowsmith_engine::run::Project)| Part {
            name: project.spec.name.clone(),
            repo: project.spec.repo.clone(),
            path: project.spec.folder.clone(),
            folder: project.is_present().then(|| project.spec.folder.clone()),
            source: Source::Run(job.clone(), index),
        };
        let parts: Vec<_> = job.own_projects().iter().enumerate().map(part).collect();
        let folder = if let [only] = &parts[..] { only.path.clone() } else { job.root.clone() };
        Ok(Place { daemon: self.clone(), git: job.git().await, folder, parts })
    }
}

fn parts_of(workspace: Workspace) -> Vec<Part> {
    let gone =
        workspace.require_open().err().filter(|_| workspace.isolation == Isolation::Worktree);
    let each = |project: Project| {
        let unmade = (!project.is_made()).then(|| not_made(&project.name));
        part(Some(workspace.id), project, gone.clone().or(unmade))
    };
    workspace.projects.iter().cloned().map(each).collect()
}

fn part(workspace: Option<WorkspaceId>, project: Project, absence: Option<Error>) -> Part {
    Part {
        name: project.name.clone(),
        repo: project.repo.clone(),
        path: project.path.clone(),
        folder: absence.is_none().then(|| project.path.clone()),
        source: absence.map_or(Source::Folder(workspace, project.into()), Source::Absent),
    }
}

fn not_made(name: &str) -> Error {
    Error::refused(format!("the worktree of {name} is not made yet"))
}

impl Place {
    pub(super) fn part(&self, name: &str) -> Result<&Part> {
        self.parts.iter().find(|part| part.name == name).ok_or_else(|| {
            let known: Vec<_> = self.parts.iter().map(|part| part.name.as_str()).collect();
            Error::new(Reason::NotFound, format!("there is no project named {name}"))
                .hint(format!("There are: {}.", known.join(", ")))
        })
    }

    pub(super) async fn span(&self, part: &Part) -> Result<Span> {
        match &part.source {
            Source::Absent(why) => Err(why.clone()),
            Source::Run(job, index) => match job.span(*index).await? {
                Some((from, to)) => Ok(Span { from, to, behind: 0, left_out: Vec::new() }),
                None if job.projects[*index].spec.branch.is_some() => Err(not_made(&part.name)),
                None => Err(Error::refused(format!("{} keeps no record of its changes", job.run))),
            },
            Source::Folder(workspace, project) => {
                let Seen { from, snapshot } = self.daemon.see(&self.git, project).await?;
                let mut behind = 0;
                if let (Some(id), Some(own), Some(worktree)) =
                    (workspace, &project.own, self.daemon.worktree_of(&self.git, project))
                {
                    behind = worktree.behind(&from, &own.base).await.explained()?;
                    self.daemon.unresolved(&self.git, (*id, project), &snapshot.tree).await?;
                }
                Ok(Span { from, to: snapshot.tree, behind, left_out: snapshot.left_out })
            }
        }
    }
}
