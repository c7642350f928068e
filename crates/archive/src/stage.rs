//! Unpacks an export into a folder of its own, and checks all of it. Nothing is written outside that folder.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{BufRead, ErrorKind, Write},
    path::{Component, Path, PathBuf},
    time::{Duration, SystemTime},
};

use crate::{
    Cannot, Result,
    database::{Filling, Kind},
    layout::{self, Fate},
    lines::Reader,
    moves::Moves,
    record::{Bytes, Record, Repository, Root, Row},
};

/// Their files are JSON that names folders.
const NAMING: [&str; 3] = ["memory", "wiring", "outside"];

/// A folder for each root.
pub(crate) struct Stage {
    pub folder: PathBuf,
    pub repositories: Vec<Repository>,
    /// The folders that runs and workspaces worked in, by their old paths.
    pub folders: BTreeSet<PathBuf>,
    pub records: u64,
    pub files: u64,
}

/// What the records that follow are added to.
enum Open {
    Nothing,
    Database(Filling),
    File { file: File, path: PathBuf, holds: Holds, modified: Option<SystemTime> },
}

#[derive(Clone, Copy)]
enum Holds {
    Anything,
    Json,
    GitLink,
}

impl Open {
    fn close(self) -> Result<()> {
        match self {
            Self::Nothing => Ok(()),
            Self::Database(database) => database.finish(),
            Self::File { file, path, modified, .. } => {
                modified.map_or(Ok(()), |time| file.set_modified(time)).cannot("write", &path)
            }
        }
    }
}

impl Stage {
    pub fn root(&self, root: Root) -> PathBuf {
        self.folder.join(root.name())
    }

    /// `file` is the export.
    pub fn fill(
        folder: PathBuf,
        mut reader: Reader<impl BufRead>,
        file: &Path,
        moves: &Moves,
    ) -> Result<Self> {
        let mut stage = Self {
            folder,
            repositories: Vec::new(),
            folders: BTreeSet::new(),
            records: 0,
            files: 0,
        };
        for root in [Root::Home, Root::Settings, Root::Git].map(|it| stage.root(it)) {
            fs::create_dir_all(&root).cannot("create", &root)?;
        }
        let mut open = Open::Nothing;
        while let Some(record) = reader.next()? {
            match (record, &mut open) {
                (Record::Row(row), Open::Database(database)) => {
                    database.insert(&row, moves)?.map_err(|why| reader.damaged(why))?;
                    stage.folders.extend(folders_in(&row));
                    stage.records += 1;
                }
                (Record::Data(data), Open::File { file, path, holds, .. }) => {
                    let moved = match (&data, holds) {
                        (Bytes::Text(text), Holds::Json) => Some(moves.json(text)),
                        (Bytes::Text(text), Holds::GitLink) => Some(moves.text(text)),
                        _ => None,
                    };
                    let bytes = moved.as_ref().map(|it| it.as_bytes().into()).or(data.get());
                    let bytes = bytes.ok_or_else(|| reader.damaged("the data is not Base64"))?;
                    file.write_all(&bytes).cannot("write", path)?;
                }
                (record, _) => {
                    std::mem::replace(&mut open, Open::Nothing).close()?;
                    open = stage.begin(record, &reader, file)?;
                }
            }
        }
        open.close().map(|()| stage)
    }

    fn begin(
        &mut self,
        record: Record,
        reader: &Reader<impl BufRead>,
        file: &Path,
    ) -> Result<Open> {
        let vacant =
            |root, path: &Bytes| self.vacant(root, path).map_err(|why| reader.damaged(why));
        match record {
            Record::Database { path, format } => {
                let (inner, path) = vacant(Root::Home, &path)?;
                let kind = Kind::of(&inner)
                    .ok_or_else(|| reader.damaged(format!("{inner:?} is no database")))?;
                let schema = kind.schema(format, &file.join(inner))?;
                return Filling::new(&path, kind, format, &schema).map(Open::Database);
            }
            Record::Folder { root, path } => {
                let (_, path) = vacant(root, &path)?;
                fs::create_dir(&path).cannot("create", &path)?;
            }
            Record::File { root, path, executable, modified_at } => {
                let (inner, path) = vacant(root, &path)?;
                let mut options = File::options();
                options.write(true).create_new(true);
                let is_private = root == Root::Settings || inner.iter().count() == 1;
                let file = if is_private {
                    flowsmith_host::open_private(&path, &mut options)
                } else {
                    options.open(&path)
                };
                let file = file.cannot("create", &path)?;
                if executable {
                    flowsmith_host::make_executable(&path).cannot("create", &path)?;
                }
                let holds = match root {
                    Root::Home if inner.ends_with(".git") => Holds::GitLink,
                    Root::Home if NAMING.contains(&layout::top(&inner)) => Holds::Json,
                    _ => Holds::Anything,
                };
                let modified = modified_at
                    .and_then(|it| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(it)));
                self.files += 1;
                return Ok(Open::File { file, path, holds, modified });
            }
            Record::Link { root, path, target } => {
                let (inner, path) = vacant(root, &path)?;
                let target = target.path().filter(|_| layout::keeps_links(&inner));
                let target =
                    target.ok_or_else(|| reader.damaged(format!("{inner:?} may not be a link")))?;
                flowsmith_host::symlink(&target, &path).cannot("create", &path)?;
            }
            Record::Repository(repository) => {
                let number = PathBuf::from(self.repositories.len().to_string());
                for (index, worktree) in repository.worktrees.iter().enumerate() {
                    let inner = inner(worktree).map_err(|why| reader.damaged(why))?;
                    let is_whole = layout::top(&inner) == "worktrees"
                        && self.is_folder(Root::Home, &inner)
                        && self.is_folder(Root::Git, &number.join(index.to_string()));
                    if !is_whole {
                        return Err(
                            reader.damaged(format!("{inner:?} is no worktree of the export"))
                        );
                    }
                }
                self.repositories.push(repository);
            }
            Record::FlowsmithExport(_) | Record::Row(_) | Record::Data(_) | Record::End { .. } => {
                return Err(reader.damaged("the record is out of place"));
            }
        }
        Ok(Open::Nothing)
    }

    /// Whether it is one, and is reached through no link.
    fn is_folder(&self, root: Root, inner: &Path) -> bool {
        let root = self.root(root);
        inner.ancestors().all(|it| root.join(it).symlink_metadata().is_ok_and(|it| it.is_dir()))
    }

    /// The path inside its root, and in the stage.
    fn vacant(&self, root: Root, path: &Bytes) -> Result<(PathBuf, PathBuf), String> {
        let inner = inner(path)?;
        if root == Root::Home && layout::fate(&layout::top(&inner).to_lowercase()) == Fate::Left {
            return Err(format!("{inner:?} is no part of an export"));
        }
        if !inner.parent().is_some_and(|it| self.is_folder(root, it)) {
            return Err(format!("{inner:?} is in no folder of the export"));
        }
        let path = self.root(root).join(&inner);
        match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok((inner, path)),
            Err(error) => Err(format!("{inner:?} cannot be a path here: {error}")),
            Ok(_) => Err(format!(
                "{inner:?} is there twice, or in two cases that this disk takes for one"
            )),
        }
    }
}

fn inner(path: &Bytes) -> Result<PathBuf, String> {
    let path = path.path().ok_or("a path is not Base64")?;
    let is_plain = path.components().all(|it| matches!(it, Component::Normal(_)));
    if is_plain && path.file_name().is_some() {
        return Ok(path.components().collect());
    }
    Err(format!("the path {path:?} leaves its folder"))
}

/// The projects that a run's first event or a workspace's view names.
fn folders_in(row: &Row) -> Vec<PathBuf> {
    let is_first = row.table == "views" || row.values.get("seq").is_some_and(|it| it.get() == "1");
    let body = row.values.get("body").filter(|_| is_first);
    let body: serde_json::Value =
        body.and_then(|it| serde_json::from_str(it.get()).ok()).unwrap_or_default();
    let projects = [&body["spec"]["projects"], &body["projects"]].map(|it| it.as_array());
    projects
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|it| it["path"].as_str().map(Into::into))
        .collect()
}
