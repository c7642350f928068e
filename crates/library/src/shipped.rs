//! The files that are built into the program.

use flowsmith_engine::Source;
use flowsmith_protocol::method::LibraryKind;

/// Before a name, asks for the shipped one whatever else has that name.
pub const BUILTIN: &str = "builtin:";

/// Each file's folder, name and text.
type Files = &'static [(&'static str, &'static str, &'static str)];

macro_rules! files {
    ($($folder:literal: $($name:literal),+);+) => {
        &[$($(($folder, $name, include_str!(concat!("../../../workflows/", $folder, $name, ".yaml")))),+),+]
    };
}

const WORKFLOWS: Files = files!(
    "": "default", "standard", "race", "check", "merge", "prompt", "flow", "flow-deep", "multi-agent",
        "issue", "ticket", "epic";
    "parts/": "flow-code-plan", "flow-contract", "flow-debug", "flow-direct", "flow-distil",
        "flow-execute", "flow-explore", "flow-iterate", "flow-open", "flow-plan",
        "flow-prompt", "flow-recall", "flow-review", "flow-survey", "flow-task", "flow-think",
        "epic-answer", "issue-checks", "issue-hive", "issue-swarm"
);

pub(crate) fn all(kind: LibraryKind) -> impl Iterator<Item = Source> {
    let files: Files = match kind {
        LibraryKind::Workflow => WORKFLOWS,
        LibraryKind::Stage => {
            files!("stages/": "requirement", "design", "develop", "test", "review")
        }
        LibraryKind::Hook => files!("hooks/": "changelog", "env-file", "preflight", "secrets"),
        LibraryKind::Template => {
            files!("templates/": "bug-fix", "quick-change", "refactor", "docs", "review-only", "investigate")
        }
    };
    sources(files)
}

pub(crate) fn spells() -> impl Iterator<Item = Source> {
    sources(files!(
        "spells/": "nightly-tests", "dependency-audit", "stale-branches", "todo-report", "mail-digest", "standup"
    ))
}

fn sources(files: Files) -> impl Iterator<Item = Source> {
    files.iter().map(|&(folder, name, text)| Source {
        label: format!("{BUILTIN}{folder}{name}"),
        name: name.into(),
        text: text.into(),
    })
}
