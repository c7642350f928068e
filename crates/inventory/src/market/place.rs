//! Puts a skill in folders and takes it out. Only our own unedited copies are replaced or removed.

use std::path::PathBuf;

use flowsmith_protocol::inventory::{Placement, PlacementOutcome};

use super::folders::Folder;
use crate::{
    Error, Result,
    bundle::{self, Bundle},
    text::is_same_name,
};

pub(super) fn install(
    skill: &Bundle,
    name: &str,
    source: &str,
    folders: Vec<Folder>,
) -> Result<Vec<Placement>> {
    let _locks: Vec<_> = folders.iter().map(|it| bundle::lock(&it.path)).collect::<Result<_>>()?;
    let digest = skill.digest();
    let (mut placements, mut staged) = (Vec::new(), Vec::new());
    for folder in folders {
        let path = copy_in(&folder, name);
        let outcome = match bundle::installed(&path)? {
            None => PlacementOutcome::Installed,
            Some(old) if old == digest => PlacementOutcome::Unchanged,
            Some(_) => PlacementOutcome::Updated,
        };
        if outcome != PlacementOutcome::Unchanged {
            staged.push(skill.stage(&path, source)?);
        }
        placements.push(Placement { path, agents: folder.agents, outcome, reason: None });
    }
    staged.into_iter().try_for_each(bundle::Staged::commit)?;
    Ok(placements)
}

pub(super) fn remove(name: &str, folders: Vec<Folder>) -> Result<Vec<Placement>> {
    let (mut placements, mut refusal) = (Vec::new(), None);
    for folder in folders {
        let path = copy_in(&folder, name);
        if path.symlink_metadata().is_err() {
            continue;
        }
        let _lock = bundle::lock(&folder.path)?;
        let removed = bundle::installed(&path).and_then(|_| bundle::remove(&path));
        let reason = removed.as_ref().err().map(Error::line);
        let outcome =
            if removed.is_ok() { PlacementOutcome::Removed } else { PlacementOutcome::Kept };
        refusal = refusal.or(removed.err());
        placements.push(Placement { path, agents: folder.agents, outcome, reason });
    }
    if placements.iter().all(|placement| placement.outcome == PlacementOutcome::Kept) {
        return Err(refusal.unwrap_or(Error::NotInstalled { name: name.into() }));
    }
    Ok(placements)
}

/// Letter case is ignored on every system, as it is on some.
fn copy_in(folder: &Folder, name: &str) -> PathBuf {
    let exact = folder.path.join(name);
    if exact.exists() {
        return exact;
    }
    let mut entries = folder.path.read_dir().into_iter().flatten().flatten();
    let found = entries.find(|entry| is_same_name(&entry.file_name().to_string_lossy(), name));
    found.map_or(exact, |entry| entry.path())
}
