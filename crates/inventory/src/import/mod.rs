//! Finds and reads the conversations that Claude Code, Codex and Cursor have stored. It writes nothing.

pub mod notes;
mod rows;
mod transcript;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use flowsmith_protocol::{
    Timestamp,
    inventory::{ImportView, ImportedSession},
};
use walkdir::WalkDir;

use self::rows::Format;
use crate::{
    Error, Result, Site,
    assets::{document::has_extension, table::layout},
    run::blocking,
    site::real,
};

const UUID_CHARS: usize = 36;

/// A session's file, before it is opened.
struct Stored {
    format: Format,
    id: String,
    path: PathBuf,
    updated_at: Timestamp,
}

/// The newest `limit` sessions, of all folders or of `within` and those inside it. Only the start of
/// each file is read. Like the CLIs' own lists, it leaves out files with no message from a person, and also the
/// ids for which `is_ours` holds.
pub async fn list(
    site: &Site,
    within: Option<&Path>,
    limit: usize,
    is_ours: impl Fn(&str) -> bool + Send + 'static,
) -> Result<Vec<ImportView>> {
    let (site, within) = (site.clone(), within.map(Path::to_owned));
    blocking(move || {
        let within = within.map(|folder| real(&site.folder.join(folder)));
        let is_wanted = |folder: Option<&Path>| match &within {
            Some(within) => folder.is_some_and(|folder| real(folder).starts_with(within)),
            None => true,
        };
        let stored = stored(&site)?;
        let views = stored
            .iter()
            .filter(|file| !is_ours(&file.id))
            .filter_map(|file| transcript::head(file, &is_wanted).ok()?);
        Ok(views.take(limit).collect())
    })
    .await
}

/// The session whose id is `id`, or begins with it.
pub async fn read(site: &Site, id: &str) -> Result<ImportedSession> {
    let (site, id) = (site.clone(), id.trim().to_owned());
    blocking(move || {
        let start = id.to_lowercase();
        let mut found = stored(&site)?;
        found.retain(|file| !start.is_empty() && file.id.to_lowercase().starts_with(&start));
        if let Some(exact) = found.iter().find(|file| file.id.len() == id.len()) {
            return transcript::whole(exact);
        }
        match found.as_slice() {
            [] => Err(Error::NoSession { id }),
            [only] => transcript::whole(only),
            _ => {
                let ids = found.into_iter().take(5).map(|file| file.id).collect();
                Err(Error::AmbiguousSession { id, ids })
            }
        }
    })
    .await
}

/// Newest first, each id once.
fn stored(site: &Site) -> Result<Vec<Stored>> {
    let mut all = Vec::new();
    for (format, folder, depths) in [
        (Format::Claude, "projects", 2..=2),
        (Format::Codex, "sessions", 1..=4),
        (Format::Cursor, "projects", 3..=4),
    ] {
        let root = layout(format.agent())?.own_folder(site)?.join(folder);
        let walk = WalkDir::new(root).min_depth(*depths.start()).max_depth(*depths.end());
        all.extend(walk.follow_links(true).into_iter().flatten().filter_map(|entry| {
            let file = entry.metadata().ok().filter(|file| file.is_file())?;
            let age = file.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            let id = id(format, entry.path())?.to_owned();
            let updated_at = age.as_millis().try_into().ok()?;
            Some(Stored { format, id, path: entry.into_path(), updated_at })
        }));
    }
    all.sort_by(|a, b| b.updated_at.cmp(&a.updated_at).then_with(|| b.id.cmp(&a.id)));
    let mut seen = BTreeSet::new();
    all.retain(|file| seen.insert((file.format.agent(), file.id.clone())));
    Ok(all)
}

fn id(format: Format, path: &Path) -> Option<&str> {
    let stem = path.file_stem()?.to_str().filter(|_| has_extension(path, "jsonl"))?;
    let id = match format {
        Format::Claude => stem,
        Format::Codex => stem.get(stem.len().saturating_sub(UUID_CHARS)..)?,
        Format::Cursor => rows::cursor_project(path).map(|_| stem)?,
    };
    // The id becomes an argument of the CLI.
    crate::text::is_plain_name(id).then_some(id)
}
