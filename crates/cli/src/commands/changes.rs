//! `workspace diff`: a workspace's changes, a file at a time.

use std::path::{Component, Path, PathBuf};

use flowsmith_protocol::{
    ChangeKind, FileChange, FileDiff, PlaceId, ProjectChanges, WorkspaceId, WorkspaceView,
    method::{ChangeDiff, ChangeList},
    rpc::Error,
};

use super::diff::Printer;
use crate::{
    Exit, Result,
    context::Context,
    render::{self, count},
    ui::{Text, Tone},
};

pub async fn list(cx: &mut Context<'_>, workspace: WorkspaceId) -> Result<Vec<ProjectChanges>> {
    cx.daemon.call(&ChangeList { of: PlaceId::Workspace(workspace) }).await
}

pub fn choose_a_project(all: &[ProjectChanges]) -> String {
    let names: Vec<_> = all.iter().map(|it| it.project.as_str()).collect();
    format!("Give `--project` with one of: {}.", names.join(", "))
}

/// Keeps only the project that `--project` names.
pub fn narrow(all: &mut Vec<ProjectChanges>, workspace: WorkspaceId, name: &str) -> Result<()> {
    if !all.iter().any(|it| it.project == name) {
        let message = format!("{workspace} has no project {name}");
        return Err(Error::invalid(message).hint(choose_a_project(all)));
    }
    all.retain(|it| it.project == name);
    Ok(())
}

/// Exits with 1 if what it prints is not all that was asked for.
pub async fn diff(
    cx: &mut Context<'_>,
    view: &WorkspaceView,
    project: Option<String>,
    paths: &[String],
    is_stat: bool,
) -> Result<Exit> {
    let workspace = view.id;
    if view.archived {
        return Err(Error::refused(format!("the workspace {} is archived", view.name))
            .hint(format!("`flowsmith workspace restore {workspace}` brings it back.")));
    }
    let mut all = list(cx, workspace).await?;
    if let Some(name) = &project {
        narrow(&mut all, workspace, name)?;
    }
    if let [ProjectChanges { problem: Some(problem), .. }] = &all[..] {
        return Err(Error::refused(problem));
    }
    let gaps: Vec<_> = all.iter().filter_map(gap).collect();
    gaps.iter().for_each(|words| cx.out.tell(&render::warning(words)));
    if !paths.is_empty() {
        keep(&mut all, workspace, paths)?;
    }
    if is_stat {
        cx.out.result(&all, &render::workspace::changes(&all))?;
    } else {
        print(cx, workspace, &all).await?;
        cx.out.progress(&render::workspace::left_out(&all));
        if gaps.is_empty() && all.iter().all(|it| it.files.is_empty()) {
            cx.out.progress(&Text::of(Tone::Plain, format!("{workspace} has no changes.")));
        }
    }
    Ok(if gaps.is_empty() { Exit::DONE } else { Exit::FAILED })
}

fn gap(
    ProjectChanges { project, problem, files, file_count, .. }: &ProjectChanges,
) -> Option<String> {
    match problem {
        Some(problem) => Some(format!("{project} is not shown: {problem}")),
        None if files.len() < *file_count => Some(format!(
            "{project} has {}, and only the first {} are looked at.",
            count(*file_count, "changed file"),
            files.len()
        )),
        None => None,
    }
}

fn keep(all: &mut [ProjectChanges], workspace: WorkspaceId, paths: &[String]) -> Result<()> {
    let is_under = |file: &FileChange, path: &String| {
        let path: PathBuf =
            Path::new(path).components().filter(|it| *it != Component::CurDir).collect();
        file.from.iter().chain([&file.path]).any(|it| Path::new(it).starts_with(&path))
    };
    let files = || all.iter().flat_map(|it| &it.files);
    if let Some(path) = paths.iter().find(|path| !files().any(|it| is_under(&it.change, path))) {
        return Err(Error::invalid(format!("{workspace} has no change to {path}")).hint(format!(
            "`flowsmith workspace diff {workspace} --stat` lists the changed files."
        )));
    }
    for project in all {
        project.files.retain(|it| paths.iter().any(|path| is_under(&it.change, path)));
        project.file_count = project.files.len();
        project.added = project.files.iter().filter_map(|it| it.change.added).sum();
        project.removed = project.files.iter().filter_map(|it| it.change.removed).sum();
    }
    Ok(())
}

async fn print(cx: &mut Context<'_>, workspace: WorkspaceId, all: &[ProjectChanges]) -> Result<()> {
    let mut printer = Printer::new(cx.out, "workspace", workspace, false);
    for ProjectChanges { project, from, to, files, .. } in all {
        let prefix = if all.len() > 1 { format!("{project}/") } else { String::new() };
        for file in files.iter().map(|it| &it.change) {
            if cx.out.is_closed() {
                return Ok(());
            }
            let request = ChangeDiff {
                of: PlaceId::Workspace(workspace),
                project: project.clone(),
                from: from.clone(),
                to: to.clone(),
                path: file.path.clone(),
                old_path: file.from.clone(),
                context: None,
            };
            printer.print(&patch(&prefix, file, &cx.daemon.call(&request).await?))?;
        }
    }
    printer.print("")
}

/// Git's own header must give the mode of a file that comes or goes, which the daemon does not tell.
fn patch(prefix: &str, file: &FileChange, diff: &FileDiff) -> String {
    let (before, after) = (file.from.as_ref().unwrap_or(&file.path), &file.path);
    let name = |side: &str, path: &str| quoted(&format!("{side}{prefix}{path}"));
    let (old, new) = (name("a/", before), name("b/", after));
    let header = match file.kind {
        ChangeKind::Renamed => format!(
            "diff --git {old} {new}\nrename from {}\nrename to {}\n",
            name("", before),
            name("", after)
        ),
        ChangeKind::Added | ChangeKind::Modified | ChangeKind::Deleted => {
            format!("diff -u {old} {new}\n")
        }
    };
    let (old, new, without_lines) = match file.kind {
        ChangeKind::Added => ("/dev/null", &*new, "An empty file is added\n"),
        ChangeKind::Deleted => (&*old, "/dev/null", "An empty file is deleted\n"),
        ChangeKind::Modified => (&*old, &*new, "Only its mode differs\n"),
        ChangeKind::Renamed => (&*old, &*new, ""),
    };
    header
        + &match diff {
            FileDiff::Text { hunks } if hunks.is_empty() => without_lines.into(),
            FileDiff::Text { hunks } => format!("--- {old}\n+++ {new}\n{hunks}"),
            FileDiff::Binary => format!("Binary files {old} and {new} differ\n"),
            FileDiff::TooLarge { .. } => {
                format!("Files {old} and {new} differ, and are too large to show\n")
            }
        }
}

/// As git quotes a path, so that no name can pose as a line of the diff.
fn quoted(path: &str) -> String {
    let is_special = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if !path.contains(is_special) {
        return path.into();
    }
    let escape = |c: char| if is_special(c) { format!("\\{:03o}", u32::from(c)) } else { c.into() };
    format!("\"{}\"", path.chars().map(escape).collect::<String>())
}
