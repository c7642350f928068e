//! Makes a fresh home into the one that an export describes, or leaves it as it was.

use std::{
    fs::{self, File},
    io::BufReader,
    path::{Path, PathBuf},
};

use flowsmith_git::Adopted;
use flowsmith_host::Lock;
use flowsmith_protocol::{method::DataKind, rpc::Error};
use serde::Serialize;

use crate::{
    Cannot, Home, Result, children,
    database::{Kind, Snapshot},
    layout::{self, DATABASE, Fate, LOCK, SETTINGS, STAGE},
    lines::Reader,
    moves::Moves,
    name_of,
    place::{self, Placing},
    present,
    record::{Bytes, Header, PACK, Root},
    stage::Stage,
};

#[derive(Clone, Debug, Default)]
pub struct Import {
    pub file: PathBuf,
    /// Folders that have another path here: the old one, and the new.
    pub relinks: Vec<(PathBuf, PathBuf)>,
    /// Lets a worktree whose repository is missing come as plain files.
    pub allow_missing: bool,
}

#[derive(Debug, Serialize)]
pub struct Restored {
    pub home: PathBuf,
    /// The home that was exported.
    pub from: PathBuf,
    pub records: u64,
    pub files: u64,
    pub worktrees: u64,
    pub secrets: bool,
    pub notes: Vec<String>,
}

impl Home {
    /// A home that a daemon has only started in is fresh, as is one with only settings.
    pub fn require_fresh(&self) -> Result<()> {
        if place::is_half_done(&self.data) {
            return Ok(());
        }
        for entry in children(&self.data)? {
            let name = name_of(&entry);
            let has_data = match layout::fate(&name) {
                _ if name == DATABASE => Snapshot::of(&entry, Kind::Main)?.has_records()?,
                Fate::Exported => {
                    layout::kind(&name) != DataKind::Other && crate::size_of(&entry) > 0
                }
                Fate::Secret | Fate::Left => false,
            };
            if has_data {
                return Err(Error::refused(format!("{} has data already, in {name}", self.data.display()))
                    .hint("An import needs a fresh home: set FLOWSMITH_HOME to a new folder, or move this one aside."));
            }
        }
        Ok(())
    }

    /// No daemon may be running.
    pub fn import(&self, import: &Import) -> Result<Restored> {
        let file = File::open(&import.file).cannot("read", &import.file)?;
        let (reader, header) = Reader::begin(BufReader::new(file), &import.file)?;
        let lock = self.data.join(LOCK);
        let _lock = Lock::try_acquire(&lock).cannot("lock", &lock)?.ok_or_else(|| {
            Error::refused(format!("a daemon or another import is using {}", self.data.display()))
                .hint("Run `flowsmith daemon stop`, and try again.")
        })?;
        place::take_back(&self.data)?;
        self.require_fresh()?;
        let moves = self.moves(&header, import);
        let mut adopted = Vec::new();
        let result = Stage::fill(self.data.join(STAGE), reader, &import.file, &moves)
            .and_then(|stage| self.install(&stage, header, import, &moves, &mut adopted));
        for adopted in adopted {
            // What either leaves undone is a stale record in git, which harms nothing.
            match &result {
                Ok(_) => drop(adopted.settle()),
                Err(_) => drop(self.wait(adopted.take_back(&self.git))),
            }
        }
        let cleared = place::take_back(&self.data);
        result.and_then(|restored| cleared.map(|()| restored))
    }

    fn moves(&self, header: &Header, import: &Import) -> Moves {
        let settings = SETTINGS.map(|name| (header.settings.join(name), self.settings.join(name)));
        let roots = [
            (header.home.clone(), self.data.clone()),
            (header.settings.clone(), self.settings.clone()),
        ];
        Moves::new(roots.into_iter().chain(settings).chain(import.relinks.clone()))
    }

    fn install(
        &self,
        stage: &Stage,
        header: Header,
        import: &Import,
        moves: &Moves,
        adopted: &mut Vec<Adopted>,
    ) -> Result<Restored> {
        rename_by_path(stage, &header, moves)?;
        // It has no record, or the home would not be fresh.
        for suffix in ["-wal", "-shm", ""]
            .into_iter()
            .filter(|_| stage.root(Root::Home).join(DATABASE).exists())
        {
            place::remove(&self.data.join(format!("{DATABASE}{suffix}")))?;
        }
        if !self.settings.exists() {
            flowsmith_host::create_private_dir(&self.settings).cannot("create", &self.settings)?;
        }
        let mut placing = Placing::default();
        placing.add(&stage.root(Root::Settings), &self.settings)?;
        placing.add(&stage.root(Root::Home), &self.data)?;
        placing.carry_out(&self.data)?;

        let (mut notes, mut worktrees) = (placing.notes, 0);
        for (number, repository) in stage.repositories.iter().enumerate() {
            let (git_dir, files) =
                (moves.path(&repository.git_dir), stage.root(Root::Git).join(number.to_string()));
            let shown = top_of(&git_dir).display();
            if !git_dir.join("HEAD").exists() {
                if !repository.worktrees.is_empty() && !import.allow_missing {
                    return Err(Error::refused(format!("there is no repository at {shown}, and the export has work in it"))
                        .hint("Nothing was imported. Clone it there, or name its place with `--relink OLD=NEW`. \
                            With `--allow-missing`, its worktrees come as plain files."));
                }
                notes.push(format!("There is no repository at {shown}, so its runs can be read, but cannot go on or be undone."));
                let plain = repository.worktrees.iter().filter_map(Bytes::path);
                notes
                    .extend(plain.map(|it| {
                        format!("{} came as plain files.", self.data.join(it).display())
                    }));
                continue;
            }
            let mut into = Adopted::new(&git_dir);
            let mut adopt = || {
                let moved =
                    self.wait(into.unpack(&self.git, &files.join(PACK), &repository.refs))?;
                notes.extend(moved.iter().map(|it| {
                    format!("In {shown}, {it} has moved since the export, and stays where it is.")
                }));
                for (index, inner) in
                    repository.worktrees.iter().filter_map(Bytes::path).enumerate()
                {
                    let (record, old) = (files.join(index.to_string()), header.home.join(&inner));
                    self.wait(into.attach(&self.git, &self.data.join(inner), &record, &old))?;
                    worktrees += 1;
                }
                Ok::<_, Error>(())
            };
            let done = adopt();
            if into.is_shared() {
                notes.push(format!(
                    "The old home still has worktrees of {shown}, on the same branches. Stop using it; once it is deleted, run `git worktree prune` there."
                ));
            }
            adopted.push(into);
            done.map_err(|error| {
                Error::failed(format!("cannot bring the work into {shown}: {error}"))
                    .hint("Nothing was imported. It must be the same repository: run `git fetch --all` there, and try again.")
            })?;
        }
        place::settle(&self.data)?;
        let Stage { records, files, .. } = *stage;
        Ok(Restored {
            home: self.data.clone(),
            from: header.home,
            records,
            files,
            worktrees,
            secrets: header.secrets,
            notes,
        })
    }
}

fn top_of(git_dir: &Path) -> &Path {
    git_dir.parent().filter(|_| git_dir.ends_with(".git")).unwrap_or(git_dir)
}

/// Some files are named by the digest of the folder that they are about.
fn rename_by_path(stage: &Stage, header: &Header, moves: &Moves) -> Result<()> {
    let home = stage.root(Root::Home);
    let name = |folder: &Path| flowsmith_engine::digest([folder.as_os_str().as_encoded_bytes()]);
    let rename = |from: &Path, folder: &Path| {
        let to =
            from.with_file_name(name(folder)).with_extension(from.extension().unwrap_or_default());
        present(fs::rename(from, &to)).map(drop).cannot("create", &to)
    };
    for (folder, key) in [("memory/places", "path"), ("wiring", "root")] {
        for file in children(&home.join(folder))? {
            let record = fs::read(&file)
                .ok()
                .and_then(|it| serde_json::from_slice::<serde_json::Value>(&it).ok());
            if let Some(about) = record.as_ref().and_then(|it| it[key].as_str()) {
                rename(&file, &Path::new(about).components().collect::<PathBuf>())?;
            }
        }
    }
    let mut folders = stage.folders.clone();
    folders.extend(
        stage
            .repositories
            .iter()
            .flat_map(|it| &it.worktrees)
            .filter_map(Bytes::path)
            .map(|it| header.home.join(it)),
    );
    for old in folders {
        for extension in ["json", "sealed"] {
            rename(
                &home.join("residue").join(name(&old)).with_extension(extension),
                &moves.path(&old),
            )?;
        }
    }
    Ok(())
}
