//! Imports the team file when it has changed, and only as the main branch has it.

use std::{
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_failure::{Explain, Explained, Result, blocking};
use flowsmith_git::{Stored, StoredKind};
use flowsmith_host::{changed_at, file_id};
use flowsmith_memory::share::{self, Exchange, Incoming, MAX_TEXT_BYTES, TEAM_FILE};
use flowsmith_protocol::{
    method::Transfer,
    rpc::{Error, Reason},
};
use parking_lot::Mutex;

use super::{Place, first_checkout};
use crate::daemon::Daemon;

/// Past this all are forgotten, and each is read once more.
const MAX_FOLLOWED: usize = 1000;

/// By checkout. To import a file again changes nothing, so none of this need be stored.
#[derive(Default)]
pub(super) struct Followed(Mutex<HashMap<PathBuf, Look>>);

#[derive(Clone)]
struct Look {
    files: [Option<u64>; 2],
    refs: Option<(u64, bool)>,
    source: Source,
    warnings: Vec<String>,
}

#[derive(Clone, PartialEq)]
enum Source {
    /// The checkout is the main branch's, or is no repository.
    Disk,
    Commits(Vec<Stored>),
}

impl Followed {
    pub(super) fn forget(&self) {
        self.0.lock().clear();
    }
}

impl Daemon {
    /// Gives what is wrong with the file. While nothing has changed it opens no file and starts no git.
    pub(crate) async fn follow_team_file(self: &Arc<Self>, place: &Place) -> Vec<String> {
        self.follow(place).await.unwrap_or_else(|error| vec![warning(&error)])
    }

    async fn follow(self: &Arc<Self>, place: &Place) -> Result<Vec<String>> {
        let files = [place.top.as_path(), first_checkout(place)].map(stamp);
        if files == [None, None] {
            return Ok(Vec::new());
        }
        let refs = place.checkout.as_ref().map(|it| (it.stamp(), it.is_merging()));
        let followed = &self.memories.sharing.followed.0;
        let last = followed.lock().get(&place.top).filter(|last| last.files == files).cloned();
        if let Some(last) = last.as_ref().filter(|last| last.refs == refs) {
            return Ok(last.warnings.clone());
        }
        let source = source(place).await?;
        let warnings = match last.filter(|last| last.source == source) {
            Some(last) => last.warnings,
            None => match read(place, &source).await {
                Ok(Some(file)) => {
                    let warnings = file.report().notes;
                    self.take_in(place, Incoming::Exchange(file), false).await?;
                    warnings
                }
                Ok(None) => Vec::new(),
                // It stays so until the file changes.
                Err(error) if error.data.reason == Reason::Invalid => {
                    vec![warning(&error)]
                }
                Err(error) => return Err(error),
            },
        };
        let mut followed = followed.lock();
        if followed.len() >= MAX_FOLLOWED {
            followed.clear();
        }
        followed
            .insert(place.top.clone(), Look { files, refs, source, warnings: warnings.clone() });
        Ok(warnings)
    }

    pub(super) async fn import_team_file(
        self: &Arc<Self>,
        place: &Place,
        dry_run: bool,
    ) -> Result<Transfer> {
        let (source, path) = (source(place).await?, place.top.join(TEAM_FILE));
        let mut report = match read(place, &source).await? {
            Some(file) => self.take_in(place, Incoming::Exchange(file), dry_run).await?,
            None if path.exists() => Transfer { paths: vec![path], ..Transfer::default() },
            None => {
                return Err(Error::failed(format!("there is no team file at {}", path.display()))
                    .hint("`flowsmith memory team-export` writes one. `flowsmith memory import --moflo` reads MoFlo's."));
            }
        };
        if source != Source::Disk {
            let note = "The file is read as the main branch has it. Other changes to it count once they have landed.";
            report.notes.push(note.into());
        }
        Ok(report)
    }
}

fn stamp(top: &Path) -> Option<u64> {
    fn hash(value: impl Hash) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
    }
    let file = top.join(TEAM_FILE).symlink_metadata().ok()?;
    Some(hash((file_id(&file), changed_at(&file), file.len())))
}

async fn source(place: &Place) -> Result<Source> {
    let Some(checkout) = &place.checkout else { return Ok(Source::Disk) };
    let branches = checkout.branches().await.explained()?;
    if branches.is_on_main() && !checkout.is_merging() {
        return Ok(Source::Disk);
    }
    let mut files = Vec::new();
    for commit in checkout.landed_commits(&branches).await.explained()? {
        let file = checkout.repo().stored(&commit, TEAM_FILE).await.explained()?;
        files.extend(file.filter(|file| file.kind == StoredKind::File && !files.contains(file)));
    }
    Ok(Source::Commits(files))
}

async fn read(place: &Place, source: &Source) -> Result<Option<Exchange>> {
    let (top, path) = (place.top.clone(), place.top.join(TEAM_FILE));
    let (Source::Commits(files), Some(checkout)) = (source, &place.checkout) else {
        return blocking(move || {
            stamp(&top).map(|_| Exchange::team_in(&top)).transpose().explained()
        })
        .await;
    };
    // Two copies, one after the other, are a valid file.
    let mut bytes = Vec::new();
    for file in files {
        if file.size > MAX_TEXT_BYTES {
            return Err(share::Error::TooLarge { path, megabytes: MAX_TEXT_BYTES >> 20 }.explain());
        }
        bytes.extend(checkout.repo().read_stored(file, MAX_TEXT_BYTES).await.explained()?);
        bytes.push(b'\n');
    }
    blocking(move || {
        (!bytes.is_empty()).then(|| Exchange::team(&path, &bytes)).transpose().explained()
    })
    .await
}

fn warning(error: &Error) -> String {
    let hint = error.data.hint.as_deref().unwrap_or_default();
    format!("The team file is not imported: {}. {hint}", error.message).trim_end().into()
}
