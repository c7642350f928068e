//! What each entry of the home folder is. One that is not listed is exported, so that none can be left behind.

use std::path::Path;

use flowsmith_protocol::method::DataKind;

pub(crate) const DATABASE: &str = "flowsmith.db";
pub(crate) const LOCK: &str = "daemon.lock";
/// Where an import is unpacked and checked.
pub(crate) const STAGE: &str = "importing";
/// Their folders, two levels down, are worktrees or what is left of them.
pub(crate) const WORK: [&str; 2] = ["worktrees", "kept"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Exported,
    /// Exported only on request.
    Secret,
    /// It is made again, or belongs to a running daemon.
    Left,
}

use DataKind::{Attachments, Caches, History, Kept, Learnings, Logs, Other, Worktrees};
use Fate::{Exported, Left, Secret};

/// A name that ends in `*` stands for all that start so.
const ENTRIES: &[(&str, DataKind, Fate)] = &[
    ("flowsmith.db outside", History, Exported),
    ("flowsmith.db-*", History, Left),
    ("logs", Logs, Exported),
    ("daemon.log", Logs, Left),
    ("worktrees residue", Worktrees, Exported),
    ("kept", Kept, Exported),
    ("memory routing backups", Learnings, Exported),
    ("artifacts uploads", Attachments, Exported),
    ("scheduled library wiring meters demo appearance pets", Other, Exported),
    ("credentials.json credentials.key remote.json hosts.json push.json bot-*", Other, Secret),
    ("index models fonts catalogues cache scratch tmp", Caches, Left),
    ("daemon.sock daemon.lock upgrade.lock for-agents owner.token browsers.json", Other, Left),
    // The second is a file that is being written in place of another, which may be a secret one.
    ("importing .tmp*", Other, Left),
];

/// What belongs in the folder of settings, where that is not the home.
pub(crate) const SETTINGS: [&str; 7] =
    ["config.yaml", "credentials.key", "workflows", "stages", "hooks", "spells", "connectors"];

fn listed(name: &str) -> Option<(DataKind, Fate)> {
    let fits = |it: &str| it.strip_suffix('*').map_or(it == name, |start| name.starts_with(start));
    ENTRIES.iter().find(|(names, ..)| names.split(' ').any(fits)).map(|it| (it.1, it.2))
}

pub(crate) fn kind(name: &str) -> DataKind {
    listed(name).map_or(Other, |it| it.0)
}

pub(crate) fn fate(name: &str) -> Fate {
    listed(name).map_or(Exported, |it| it.1)
}

/// The first part of a path inside the home.
pub(crate) fn top(path: &Path) -> &str {
    path.iter().next().and_then(|it| it.to_str()).unwrap_or_default()
}

/// Whether a link there stays a link. Where the daemon itself writes, it would lead those writes out of the home.
pub(crate) fn keeps_links(path: &Path) -> bool {
    let depth = path.iter().count();
    match top(path) {
        "logs" | "memory" | "residue" | "outside" | "routing" | "wiring" => false,
        "worktrees" | "kept" | "artifacts" => depth > 2,
        _ => depth > 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Exporting is safe for a new entry unless it is a secret or a cache, and only its author knows.
    #[test]
    fn every_documented_entry_of_the_home_has_been_decided() {
        let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/settings.md");
        let page = std::fs::read_to_string(page).unwrap();
        let table = page.split_once("## The home folder").unwrap().1.split("\n## ").next().unwrap();
        let cells = table.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
        let paths = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
        let names = Vec::from_iter(paths.map(|path| top(path.as_ref())));
        assert!(names.len() > 20, "{names:?}");
        let open = Vec::from_iter(
            names.iter().filter(|it| listed(it).is_none() && !SETTINGS.contains(it)),
        );
        assert!(open.is_empty(), "add {open:?} to ENTRIES");
    }
}
