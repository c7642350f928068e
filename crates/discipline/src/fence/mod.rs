//! Judges each file that changed since the seal: it stays, goes back, or loses the half that broke the rule.

mod checks;
mod judge;
mod paths;
mod rust;
mod settings;
#[cfg(test)]
mod tests;
mod texts;
mod weaken;

use serde::{Deserialize, Serialize};

pub use self::{
    judge::Fence,
    rust::edits_inline_tests,
    settings::steers_a_runner,
    texts::{Content, Texts, When},
};

/// What may have changed since the seal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Open {
    /// Tests, and no production code.
    Tests,
    /// Production code, and neither a test nor what a check runs.
    Code,
    /// Code, the task's own tests, and those of a check's files that the task names.
    Task,
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub open: Open,
    /// The task's own. Paths are relative to the project.
    pub tests: Vec<String>,
    pub files: Vec<String>,
    /// The tests that the task may delete, or take tests and assertions from.
    #[serde(default)]
    pub loosens: Vec<String>,
    /// The run is to make failing tests pass, so the task's other tests may only gain lines.
    #[serde(default)]
    pub mends_tests: bool,
    /// Files that count as tests whatever their names, as earlier tasks gave them.
    pub sealed_tests: Vec<String>,
    /// The files of tasks that may run beside it.
    pub closed: Vec<String>,
    /// The commands that judge the work. What they run is protected like a test.
    pub commands: Vec<String>,
}

impl Rule {
    /// One that names no file.
    pub fn new(open: Open, commands: Vec<String>) -> Self {
        let (tests, files, loosens, mends_tests, sealed_tests, closed) = Default::default();
        Self { open, tests, files, loosens, mends_tests, sealed_tests, closed, commands }
    }
}

/// A file that was put back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breach {
    pub path: String,
    /// Follows the path, as in "is production code, and no test has failed yet".
    pub why: String,
}

/// What a tree holds at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Absent,
    File,
    Executable,
    /// A symbolic link or a submodule, whose contents lie elsewhere.
    Link,
}

/// A path that differs from the seal. A rename is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub path: String,
    pub before: Kind,
    pub after: Kind,
    /// The tree has lost it, and it is still on disk.
    pub is_ignored: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Keep,
    /// It goes back, for this reason.
    PutBack(String),
    /// It is a tool's cache, and goes back unremarked.
    Sweep,
    /// A Rust file becomes `text`, which has the half that kept the rule and the seal's other half.
    Mend {
        text: String,
        why: String,
    },
}
