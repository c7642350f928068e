//! `library`: lists, shows, makes, checks and removes workflows, stages and hooks.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use flowsmith_protocol::{
    method::{
        LibraryCheck, LibraryDelete, LibraryEntry, LibraryFile, LibraryKey, LibraryKind,
        LibraryList, LibraryRead, LibraryWrite, WorkflowSource,
    },
    rpc::{Error, Reason},
};

use crate::{
    Exit, Result,
    args::{Entry, LibraryCommand as Command},
    context::{Context, folder},
    render::library as render,
};

const MAX_FILE_BYTES: u64 = 1 << 20;

pub async fn library(cx: &mut Context<'_>, command: Option<Command>) -> Result<Exit> {
    let mut all = list(cx).await?;
    match command.unwrap_or(Command::List { kind: None }) {
        Command::List { kind } => {
            all.retain(|entry| kind.is_none_or(|kind| entry.kind == kind));
            cx.out.result(&all, &render::list(&all))?;
        }
        Command::Show(Entry { kind, name, project }) => {
            let entry = find(&all, &[kind], &name, project.then_some(WorkflowSource::Project))?;
            let file = read(cx, entry).await?;
            cx.out.result(&file, &render::file(&file.text))?;
        }
        Command::New { entry, from, file } => {
            if let Ok(taken) = find(&all, &[entry.kind], &entry.name, Some(source(&entry))) {
                let why = format!("there is already a {} named \"{}\"", taken.kind, taken.name);
                return Err(Error::refused(why).hint("Choose another name."));
            }
            let text = match (from, file) {
                (Some(from), _) => {
                    let kinds = match entry.kind {
                        LibraryKind::Workflow => {
                            &[LibraryKind::Template, LibraryKind::Workflow][..]
                        }
                        _ => &[entry.kind],
                    };
                    let from = find(&all, kinds, &from, None)?;
                    unnamed(&read(cx, from).await?.text, &from.name)
                }
                (None, Some(file)) => text_of(&file)?,
                (None, None) => starter(entry.kind).into(),
            };
            let key = key(entry.kind, source(&entry), &entry.name)?;
            write(cx, LibraryWrite { key, text, digest: None, was: None }).await?;
        }
        Command::Check { kind: Some(kind), file: Some(file) } => {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            let key = key(kind, WorkflowSource::Project, &name)?;
            let problems = cx.daemon.call(&LibraryCheck { key, text: text_of(&file)? }).await?;
            cx.out.result(&problems, &render::problems(&file, &problems))?;
            return Ok(if problems.is_empty() { Exit::DONE } else { Exit::INVALID });
        }
        Command::Check { kind, .. } => {
            all.retain(|it| it.problem.is_some() || !it.warnings.is_empty());
            all.retain(|entry| kind.is_none_or(|kind| entry.kind == kind));
            cx.out.result(&all, &render::faults(&all))?;
            let is_sound = all.iter().all(|entry| entry.problem.is_none());
            return Ok(if is_sound { Exit::DONE } else { Exit::INVALID });
        }
        Command::Rename { entry, new_name } => {
            let old = own(&all, &entry)?;
            let LibraryFile { text, digest } = read(cx, old).await?;
            let (key, text) = (key(old.kind, old.source, &new_name)?, unnamed(&text, &old.name));
            let was = Some(old.name.clone());
            write(cx, LibraryWrite { key, text, digest: Some(digest), was }).await?;
            cx.out.progress(&render::users(old));
        }
        Command::Remove(entry) => {
            let old = own(&all, &entry)?;
            let key = key(old.kind, old.source, &old.name)?;
            let deleted = cx.daemon.call(&LibraryDelete { key }).await?;
            cx.out.result(&deleted, &render::removed(old, &deleted.kept))?;
        }
    }
    Ok(Exit::DONE)
}

async fn list(cx: &mut Context<'_>) -> Result<Vec<LibraryEntry>> {
    cx.daemon.call(&LibraryList { folder: project()? }).await
}

async fn read(cx: &mut Context<'_>, entry: &LibraryEntry) -> Result<LibraryFile> {
    cx.daemon.call(&LibraryRead { key: key(entry.kind, entry.source, &entry.name)? }).await
}

async fn write(cx: &mut Context<'_>, request: LibraryWrite) -> Result<()> {
    cx.daemon.call(&request).await?;
    let (all, LibraryKey { kind, source, name, .. }) = (list(cx).await?, request.key);
    let entry = find(&all, &[kind], &name, Some(source))?;
    cx.out.result(entry, &render::saved(entry))
}

fn key(kind: LibraryKind, source: WorkflowSource, name: &str) -> Result<LibraryKey> {
    let folder = if source == WorkflowSource::Project { Some(folder()?) } else { project()? };
    Ok(LibraryKey { kind, source, name: name.into(), folder })
}

/// On another host, no folder need be given.
fn project() -> Result<Option<PathBuf>> {
    folder().map(Some).or_else(|error| crate::target::host().map(|_| None).ok_or(error))
}

fn source(entry: &Entry) -> WorkflowSource {
    if entry.project { WorkflowSource::Project } else { WorkflowSource::User }
}

/// The nearest of the first kind that has the name.
fn find<'a>(
    all: &'a [LibraryEntry],
    kinds: &[LibraryKind],
    name: &str,
    source: Option<WorkflowSource>,
) -> Result<&'a LibraryEntry> {
    let (plain, source) = match name.strip_prefix("builtin:") {
        Some(plain) if source.is_none() => (plain, Some(WorkflowSource::BuiltIn)),
        _ => (name, source),
    };
    let mut of_kind = kinds.iter().flat_map(|kind| all.iter().filter(|it| it.kind == *kind));
    let found = of_kind.find(|it| {
        it.name.to_lowercase() == plain.to_lowercase() && source.is_none_or(|of| it.source == of)
    });
    found.ok_or_else(|| {
        let kinds: Vec<_> = kinds.iter().map(|kind| kind.as_str()).collect();
        let why = format!("there is no {} named \"{name}\"", kinds.join(" or "));
        Error::new(Reason::NotFound, why).hint("`flowsmith library` lists them.")
    })
}

/// One that is to be changed, which is never guessed to be in another library than was said.
fn own<'a>(all: &'a [LibraryEntry], entry: &Entry) -> Result<&'a LibraryEntry> {
    find(all, &[entry.kind], &entry.name, Some(source(entry))).map_err(|error| {
        let hint = match find(all, &[entry.kind], &entry.name, None).map(|other| other.source) {
            Ok(WorkflowSource::Project) => "Give `--project`.",
            Ok(WorkflowSource::User) => "Leave `--project` out.",
            Ok(WorkflowSource::BuiltIn) => {
                "It cannot be changed, but `library new --from` copies it."
            }
            Err(_) => return error,
        };
        let whose = if entry.project { "the project's" } else { "your own" };
        Error::refused(format!("the {} \"{}\" is not {whose}", entry.kind, entry.name)).hint(hint)
    })
}

/// Without a `name` that only repeats its file's, a workflow goes by the name of its new file.
fn unnamed(text: &str, name: &str) -> String {
    let is_kept = |line: &&str| {
        line.strip_prefix("name:").is_none_or(|it| it.trim().trim_matches(['"', '\'']) != name)
    };
    text.split_inclusive('\n').filter(is_kept).collect()
}

fn starter(kind: LibraryKind) -> &'static str {
    match kind {
        LibraryKind::Workflow | LibraryKind::Template => {
            "version: 1\nstages:\n  - requirement\n  - develop\n  - review\n"
        }
        LibraryKind::Stage => "version: 1\nprompt: |\n  Do the task, and say what you changed.\n",
        LibraryKind::Hook => "version: 1\nwhen: after-run\nrun: git --version\n",
    }
}

fn text_of(file: &Path) -> Result<String> {
    let invalid =
        |why: &dyn std::fmt::Display| Error::invalid(format!("{}: {why}", file.display()));
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|it| it.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| invalid(&error))? as u64 > MAX_FILE_BYTES {
        return Err(invalid(&"the file is larger than 1 MB"));
    }
    String::from_utf8(bytes).map_err(|_| invalid(&"the file is not UTF-8 text; save it as UTF-8"))
}
