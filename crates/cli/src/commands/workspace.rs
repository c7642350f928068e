//! `workspace`: lists, makes and changes the workspaces that a person keeps.

use std::path::PathBuf;

use flowsmith_protocol::{
    Dirty, Isolation, Landing, ProjectChanges, RunId, WorkspaceId, WorkspaceView,
    method::{
        OverviewWatch, RunRequest, WorkspaceChange, WorkspaceControl, WorkspaceCreate,
        WorkspaceList,
    },
    rpc::{Error, Reason},
};

use super::changes;
use crate::{
    Exit, Result,
    args::{NewWorkspace, WorkspaceCommand as Command},
    client::Watch,
    context::{Context, absolute, command_id, environment, folder},
    follow::{self, Gates},
    render,
    ui::{Text, Tone},
};

pub async fn workspace(cx: &mut Context<'_>, command: Command) -> Result<Exit> {
    let (which, action) = match command {
        Command::List => {
            let all = cx.daemon.call(&WorkspaceList {}).await?;
            return cx.out.result(&all, &render::workspace::list(&all)).map(|()| Exit::DONE);
        }
        Command::Create { repos, new } => {
            return create(cx, new, Isolation::Worktree, &repos).await;
        }
        Command::Open { folder, new } => {
            return create(cx, new, Isolation::None, folder.as_slice()).await;
        }
        Command::Merge { which, message, landing } => {
            return merge(cx, &which.workspace, message, landing).await;
        }
        Command::Diff { which, paths, project, stat } => {
            let workspace = find(cx, &which.workspace).await?;
            return changes::diff(cx, &workspace, project, &paths, stat).await;
        }
        Command::Add { which, repo } => {
            (which, WorkspaceChange::AddProject { folder: absolute(&repo)? })
        }
        Command::AddHook { which, name } => (which, WorkspaceChange::AddHook { name }),
        Command::RemoveHook { which, name } => (which, WorkspaceChange::RemoveHook { name }),
        Command::Rename { which, name } => (which, WorkspaceChange::Rename { name }),
        Command::Pin(which) => (which, WorkspaceChange::Pin { pinned: true }),
        Command::Unpin(which) => (which, WorkspaceChange::Pin { pinned: false }),
        Command::Archive(which) => (which, WorkspaceChange::Archive),
        Command::Restore(which) => (which, WorkspaceChange::Restore),
        Command::Update(which) => (which, WorkspaceChange::Update),
        Command::Undo(which) => (which, WorkspaceChange::Undo),
        Command::Discard { which, paths, project } => {
            let workspace = find(cx, &which.workspace).await?.id;
            (which, discard(cx, workspace, project, paths).await?)
        }
    };
    let WorkspaceView { id: workspace, hook_run, .. } = find(cx, &which.workspace).await?;
    let before = look(cx, workspace, &action).await;
    let request = WorkspaceControl { command: command_id(), workspace, action, env: environment() };
    let view = cx.daemon.call(&request).await?;
    let after = look(cx, workspace, &request.action).await;
    let done = render::workspace::done(&request.action, &view, &before, &after);
    show(cx, done, view, hook_run).await
}

/// The changes, if they tell a person what `action` does. One that cannot be looked at may still succeed.
async fn look(
    cx: &mut Context<'_>,
    id: WorkspaceId,
    action: &WorkspaceChange,
) -> Vec<ProjectChanges> {
    let moves_files = matches!(
        action,
        WorkspaceChange::Discard { .. } | WorkspaceChange::Undo | WorkspaceChange::Update
    );
    if cx.out.json || !moves_files {
        return Vec::new();
    }
    changes::list(cx, id).await.unwrap_or_default()
}

/// By its id or, failing that, by its name.
async fn find(cx: &mut Context<'_>, word: &str) -> Result<WorkspaceView> {
    let mut all = cx.daemon.call(&WorkspaceList {}).await?;
    let id = word.parse().ok().filter(|id| all.iter().any(|it| it.id == *id));
    all.retain(|it| id.map_or(it.name == word, |id| it.id == id));
    if all.len() > 1 {
        let ids: Vec<_> = all.iter().map(|it| it.id.to_string()).collect();
        return Err(Error::invalid(format!("several workspaces are named {word}"))
            .hint(format!("Give one of their ids: {}.", ids.join(", "))));
    }
    all.pop().ok_or_else(|| {
        Error::new(Reason::NotFound, format!("there is no workspace {word}"))
            .hint("`flowsmith workspace list` shows them.")
    })
}

/// The workspace that a `--workspace` flag names, if it was given.
pub async fn flag(cx: &mut Context<'_>, word: Option<&str>) -> Result<Option<WorkspaceView>> {
    let Some(word) = word else { return Ok(None) };
    let found = find(cx, word).await?;
    prepared(cx, found).await.map(Some)
}

async fn create(
    cx: &mut Context<'_>,
    NewWorkspace { name, hook: hooks }: NewWorkspace,
    isolation: Isolation,
    folders: &[PathBuf],
) -> Result<Exit> {
    let folders = match folders {
        [] => vec![folder()?],
        given => given.iter().map(|folder| absolute(folder)).collect::<Result<_>>()?,
    };
    let request = WorkspaceCreate {
        command: command_id(),
        name,
        isolation,
        folders,
        hooks,
        env: environment(),
    };
    let view = cx.daemon.call(&request).await?;
    // A folder that was open already may have run its hooks long ago.
    let earlier = view.hook_run.filter(|_| request.hooks.is_empty());
    let verb = if isolation == Isolation::None { "Opened" } else { "Made" };
    let done = Text::of(Tone::Plain, format!("{verb} {}.", view.id));
    let next = render::workspace::first_steps(&view);
    let exit = show(cx, done, view, earlier).await?;
    if exit == Exit::DONE {
        cx.out.progress(&next);
    }
    Ok(exit)
}

/// Also waits for a run of its hooks other than `earlier`, and exits as that run would.
async fn show(
    cx: &mut Context<'_>,
    mut done: Text,
    view: WorkspaceView,
    earlier: Option<RunId>,
) -> Result<Exit> {
    let view = prepared(cx, view).await?;
    cx.out.result(&view, done.append(render::workspace::one(&view)))?;
    let Some(run) = view.hook_run.filter(|run| Some(*run) != earlier) else {
        return Ok(Exit::DONE);
    };
    let run = if cx.out.json {
        // The workspace is the one value that is printed.
        Some(follow::until_it_rests(cx, run, Gates::Return).await?)
    } else {
        follow::follow(cx, run, Gates::Ask).await?
    };
    Ok(follow::exit(run.as_ref()))
}

/// Waits until its worktrees can be used.
async fn prepared(cx: &Context<'_>, mut view: WorkspaceView) -> Result<WorkspaceView> {
    let (id, mut watch) = (view.id, Watch::new(&cx.daemon, OverviewWatch {}));
    while view.preparing {
        let found = watch.next().await?.workspaces.into_iter().find(|it| it.id == id);
        view = found.ok_or_else(|| Error::failed(format!("{id} could not be made")))?;
    }
    Ok(view)
}

async fn merge(
    cx: &mut Context<'_>,
    word: &str,
    message: Option<String>,
    landing: Option<Landing>,
) -> Result<Exit> {
    let view = find(cx, word).await?;
    let request = RunRequest {
        folder: view.folder,
        task: message.unwrap_or(view.name),
        workflow: Some("builtin:merge".into()),
        workspace: Some(view.id),
        dirty: Some(Dirty::Include),
        landing,
        env: environment(),
        ..RunRequest::default()
    };
    let run = super::run::start(cx, request).await?;
    Ok(follow::exit(follow::follow(cx, run.id, Gates::Ask).await?.as_ref()))
}

/// One project at a time, since `undo` takes back one discard.
async fn discard(
    cx: &mut Context<'_>,
    workspace: WorkspaceId,
    project: Option<String>,
    paths: Vec<String>,
) -> Result<WorkspaceChange> {
    let mut all = changes::list(cx, workspace).await?;
    let hint = changes::choose_a_project(&all);
    match &project {
        Some(name) => changes::narrow(&mut all, workspace, name)?,
        None => all.retain(|it| it.file_count > 0 || it.problem.is_some()),
    }
    let only = match &all[..] {
        [only] => only,
        [] => return Err(Error::refused(format!("{workspace} has no changes"))),
        _ => return Err(Error::invalid("several projects have changes").hint(hint)),
    };
    if let Some(problem) = &only.problem {
        return Err(Error::refused(problem));
    }
    let paths = Some(paths).filter(|paths| !paths.is_empty());
    Ok(WorkspaceChange::Discard { project: only.project.clone(), to: only.to.clone(), paths })
}
