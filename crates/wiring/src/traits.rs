//! Tells a project's languages, docs and tests from its files' names, by the rules that the index has.

use std::{cmp::Reverse, collections::BTreeMap, path::Path};

use flowsmith_protocol::{is_test_path, method::ProjectTraits};
use flowsmith_syntax::is_doc;
use ignore::WalkBuilder;

/// More would not change the picture, and a person is waiting.
const MAX_ENTRIES: usize = 100_000;
const MOST_LANGUAGES: usize = 6;
const LANGUAGES: &[(&str, &str)] = &[
    ("C", "c"),
    ("C#", "cs"),
    ("C++", "cc cpp cxx hpp"),
    ("Dart", "dart"),
    ("Elixir", "ex exs"),
    ("Go", "go"),
    ("Java", "java"),
    ("JavaScript", "js jsx mjs cjs"),
    ("Kotlin", "kt"),
    ("PHP", "php"),
    ("Python", "py"),
    ("Ruby", "rb"),
    ("Rust", "rs"),
    ("Scala", "scala"),
    ("Shell", "sh bash zsh"),
    ("SQL", "sql"),
    ("Svelte", "svelte"),
    ("Swift", "swift"),
    ("TypeScript", "ts tsx mts cts"),
    ("Vue", "vue"),
];

/// Leaves out hidden and ignored files, and the checks.
pub fn traits(root: &Path) -> ProjectTraits {
    let (mut traits, mut counts) = (ProjectTraits::default(), BTreeMap::<&str, usize>::new());
    let mut walk = WalkBuilder::new(root);
    walk.git_global(false).require_git(false).parents(false);
    walk.filter_entry(|entry| entry.file_name() != "node_modules");
    for entry in walk.build().flatten().take(MAX_ENTRIES).filter(|it| it.path().is_file()) {
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
        let path = path.replace(std::path::MAIN_SEPARATOR, "/");
        if is_test_path(&path) {
            traits.tests += 1;
        } else if is_doc(&path) {
            traits.docs += 1;
        }
        let is_its =
            |ending| entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        if let Some((name, _)) =
            LANGUAGES.iter().find(|(_, endings)| endings.split(' ').any(is_its))
        {
            *counts.entry(name).or_default() += 1;
        }
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    traits.languages = counts.iter().take(MOST_LANGUAGES).map(|(name, _)| (*name).into()).collect();
    traits
}
