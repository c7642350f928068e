//! The files that are built into the program.

use flowsmith_engine::Source;
use flowsmith_protocol::method::LibraryKind;

/// Before a name, asks for the shipped one whatever else has that name.
pub(crate) const BUILTIN: &str = "builtin:";

macro_rules! files {
    ($folder:literal: $($name:literal),+) => {
        ($folder, &[$(($name, include_str!(concat!("../../../../workflows/", $folder, $name, ".yaml")))),+])
    };
}

pub(super) fn all(kind: LibraryKind) -> impl Iterator<Item = Source> {
    let (folder, files): (&str, &[(&str, &str)]) = match kind {
        LibraryKind::Workflow => files!("": "default", "standard", "race", "check", "merge"),
        LibraryKind::Stage => {
            files!("stages/": "requirement", "design", "develop", "test", "review")
        }
        LibraryKind::Hook => files!("hooks/": "changelog", "env-file", "preflight", "secrets"),
        LibraryKind::Template => {
            files!("templates/": "bug-fix", "quick-change", "refactor", "docs", "review-only", "investigate")
        }
    };
    files.iter().map(move |&(name, text)| Source {
        label: format!("{BUILTIN}{folder}{name}"),
        name: name.into(),
        text: text.into(),
    })
}
