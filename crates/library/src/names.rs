//! What a file of a library may be called.

use std::path::Path;

use flowsmith_failure::Result;
use flowsmith_protocol::{method::LibraryKind, rpc::Error};

const MAX_CHARS: usize = 64;
/// Leaves room for an extension, and for what the name of a deleted file's copy adds.
const MAX_BYTES: usize = 200;
/// The steps that end every staged run.
pub(crate) const ENDING: [&str; 4] = ["changed", "checks", "approve", "land"];

pub fn same(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

pub(crate) fn has_our_extension(path: &Path) -> bool {
    let is_ours = |found: &str| same(found, "yaml") || same(found, "yml");
    path.extension().and_then(|found| found.to_str()).is_some_and(is_ours)
}

/// A stage's or a hook's name becomes the id of its step.
pub(crate) fn require_usable(kind: LibraryKind, name: &str) -> Result<()> {
    let is_id = name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        && name.chars().count() <= MAX_CHARS;
    if matches!(kind, LibraryKind::Stage | LibraryKind::Hook) && !is_id {
        let why = format!("a {kind}'s name is up to {MAX_CHARS} letters, digits, _ and -");
        return Err(Error::invalid(format!("{why}, so it cannot be {name:?}")));
    }
    Ok(())
}

/// A project's files are also checked out on Windows, so its rules hold everywhere.
pub(crate) fn require_fit(kind: LibraryKind, name: &str) -> Result<()> {
    require_usable(kind, name)?;
    let first = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_port = matches!(first.as_bytes(), [b'c', b'o', b'm', n] | [b'l', b'p', b't', n] if n.is_ascii_digit());
    let fault = if name.is_empty() || name.chars().count() > MAX_CHARS || name.len() > MAX_BYTES {
        format!("a name has 1 to {MAX_CHARS} characters")
    } else if name.contains(|c: char| c.is_control() || "/\\<>:\"|?*\u{feff}".contains(c)) {
        "a name is one line, without any of / \\ < > : \" | ? *".into()
    } else if name.trim() != name || name.starts_with(['.', '-']) || name.ends_with('.') {
        "a name cannot begin with a space, a dot or a dash, or end with a space or a dot".into()
    } else if has_our_extension(Path::new(name)) {
        "give the name without .yaml or .yml".into()
    } else if is_port || ["con", "prn", "aux", "nul"].contains(&&*first) {
        format!("Windows allows no file named {first}")
    } else if kind == LibraryKind::Stage && ENDING.contains(&name) {
        format!("every staged run has a step named {name}")
    } else {
        return Ok(());
    };
    Err(Error::invalid(fault))
}
