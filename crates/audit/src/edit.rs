//! One change to one of a project's files: shown as a diff, and made whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// Paths are from the project's top.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Create { path: String, text: String },
    Replace { path: String, before: String, after: String },
    Rename { from: String, to: String },
}

impl Edit {
    pub fn diff(&self) -> String {
        let unified = |old: &str, path: &str, before: &str, after: &str| {
            let diff = similar::TextDiff::from_lines(before, after);
            diff.unified_diff().context_radius(2).header(old, &format!("b/{path}")).to_string()
        };
        match self {
            Self::Create { path, text } => unified("/dev/null", path, "", text),
            Self::Replace { path, before, after } => {
                unified(&format!("a/{path}"), path, before, after)
            }
            Self::Rename { from, to } => format!("rename from {from}\nrename to {to}\n"),
        }
    }

    /// Refuses a file that is no longer as it was read, and a link that leads out of `root`.
    pub fn apply(&self, root: &Path) -> io::Result<()> {
        match self {
            Self::Create { path, text } => {
                fs::File::create_new(root.join(path))?.write_all(text.as_bytes())
            }
            Self::Rename { from, to } => {
                // Where letter case makes no difference, the new name finds the old file.
                if fs::read_dir(root)?.flatten().any(|entry| entry.file_name() == **to) {
                    return Err(io::Error::other(format!("{to} exists")));
                }
                fs::rename(root.join(from), root.join(to))
            }
            Self::Replace { path, before, after } => {
                let real = root.join(path).canonicalize()?;
                let Some(folder) = real.parent().filter(|_| real.starts_with(root)) else {
                    return Err(io::Error::other(format!("{path} leads out of the project")));
                };
                if fs::read(&real)? != before.as_bytes() {
                    return Err(io::Error::other(format!("{path} has changed meanwhile")));
                }
                let mut file = tempfile::NamedTempFile::new_in(folder)?;
                file.write_all(after.as_bytes())?;
                file.as_file().set_permissions(real.metadata()?.permissions())?;
                file.as_file().sync_all()?;
                Ok(file.persist(&real).map(drop)?)
            }
        }
    }
}
