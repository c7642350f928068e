//! What a file's path says of it.

use flowsmith_text::terms;

/// Files that are named by their folder.
const FOLDER_FILES: &[&str] = &["mod", "index", "__init__", "lib", "main", "readme"];
const ASIDE: &[&str] = &[
    "example",
    "examples",
    "_examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "fixtures",
    "vendor",
    "third_party",
    "third-party",
];
const HISTORIES: &[&str] = &["changelog", "changes", "history", "news", "releases"];
/// A shorter beginning, such as `re`, says nothing.
const MIN_PREFIX: usize = 4;

pub(crate) struct Naming {
    name: Vec<String>,
    folders: Vec<String>,
    /// An example, a benchmark, somebody else's code, or a list of past changes.
    pub(crate) is_aside: bool,
}

impl Naming {
    pub(crate) fn of(path: &str) -> Self {
        let mut steps = Vec::from_iter(path.split('/'));
        let file = steps.pop().unwrap_or_default().trim_start_matches('.');
        let stem = file.split('.').next().unwrap_or_default();
        let is_in = |list: &[&str], word: &str| list.iter().any(|it| it.eq_ignore_ascii_case(word));
        let is_aside = steps.iter().any(|step| is_in(ASIDE, step))
            || (is_in(HISTORIES, stem) && !flowsmith_syntax::is_code(path));
        let name = if is_in(FOLDER_FILES, stem) { steps.pop().unwrap_or(stem) } else { stem };
        Self { name: terms(name), folders: steps.into_iter().flat_map(terms).collect(), is_aside }
    }

    /// The share of the file's name that the query has.
    pub(crate) fn share_asked(&self, asked: &[String], joined: &[String]) -> f32 {
        let is_asked =
            |term: &String| asked.iter().any(|it| are_akin(it, term)) || joined.contains(term);
        // The last term of a name of several parts is the whole of it.
        if self.name.last().is_some_and(|whole| asked.contains(whole) || joined.contains(whole)) {
            return 1.0;
        }
        let parts = &self.name[..self.name.len() - usize::from(self.name.len() > 2)];
        parts.iter().filter(|part| is_asked(part)).count() as f32 / parts.len().max(1) as f32
    }

    pub(crate) fn name_has(&self, term: &str) -> bool {
        self.name.iter().any(|own| are_akin(own, term))
    }

    pub(crate) fn folders_have(&self, term: &str) -> bool {
        self.folders.iter().any(|own| are_akin(own, term))
    }
}

/// Names are often cut short, as `config` and `auth` are.
fn are_akin(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    short == long || (short.len() >= MIN_PREFIX && long.starts_with(short))
}
