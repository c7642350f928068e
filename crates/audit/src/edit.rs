//! One change to one of a project's files: shown as a diff, and made whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use similar::{
    algorithms::{Capture, Replace, myers::diff_deadline_raw},
    group_diff_ops,
    udiff::UnifiedHunkHeader,
};

const CONTEXT_LINES: usize = 2;

/// Paths are from the project's top.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Create { path: String, text: String },
    Replace { path: String, before: String, after: String },
    Rename { from: String, to: String },
}

impl Edit {
    pub fn diff(&self) -> String {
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

/// Calls one algorithm, since `TextDiff` would link all of `similar`'s, several times over.
fn unified(old_name: &str, path: &str, before: &str, after: &str) -> String {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut changes = Replace::new(Capture::new());
    let Ok(()) = diff_deadline_raw(&mut changes, &old, 0..old.len(), &new, 0..new.len(), None);
    let mut diff = format!("--- {old_name}\n+++ b/{path}\n");
    for hunk in group_diff_ops(changes.into_inner().into_ops(), CONTEXT_LINES) {
        diff += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for line in hunk.iter().flat_map(|change| change.iter_changes(&old, &new)) {
            diff += &format!("{}{}", line.tag(), line.value());
            if !diff.ends_with('\n') {
                diff += "\n\\ No newline at end of file\n";
            }
        }
    }
    diff
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::Edit;

    #[test]
    fn a_diff_has_the_form_of_gits() {
        let (before, after) =
            ("1\n2\n3\n4\n5\n6\n7\n8".into(), "0\n1\n2\n3\n4\n5\n6\n7\n八\n".into());
        let replaced = Edit::Replace { path: "a.md".into(), before, after }.diff();
        let created = Edit::Create { path: "b.md".into(), text: "new\n".into() }.diff();
        expect![[r"
            --- a/a.md
            +++ b/a.md
            @@ -1,2 +1,3 @@
            +0
             1
             2
            @@ -6,3 +7,3 @@
             6
             7
            -8
            \ No newline at end of file
            +八
            --- /dev/null
            +++ b/b.md
            @@ -0,0 +1 @@
            +new
        "]]
        .assert_eq(&(replaced + &created));
    }
}
