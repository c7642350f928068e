//! Tells tests from other files by path, so that a review and the index agree on it.

const FOLDERS: &[&str] =
    &["test", "tests", "spec", "e2e", "testdata", "__tests__", "__snapshots__", "__mocks__"];

/// Whether projects keep tests in a folder of this name, such as `tests`, `Shop.Tests` or `androidTest`.
pub fn is_test_folder(name: &str) -> bool {
    FOLDERS.iter().any(|folder| name.eq_ignore_ascii_case(folder))
        || ["Test", "Tests", "_tests", "-tests", ".tests"].iter().any(|it| name.ends_with(it))
}

/// Whether projects keep tests at such a path, which has `/` between its parts.
pub fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    folders.split('/').any(is_test_folder) || test_subject(name).is_some()
}

/// For a file that is named as tests are, what the name says it tests: `user` for `user.spec.ts`.
pub fn test_subject(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let (starts, endings, whole): (&[&str], &[&str], &[&str]) =
        match extension.to_ascii_lowercase().as_str() {
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => {
                (&[], &[".test", ".spec", "_test", "-test", "-spec", ".cy", ".test-d"], &["test"])
            }
            "rs" | "py" | "rb" => {
                (&["test_"], &["_test", "_tests", "_spec"], &["test", "tests", "conftest"])
            }
            "go" => (&[], &["_test"], &[]),
            "java" | "kt" => (&[], &["Test", "Tests", "TestCase", "IT"], &[]),
            "cs" | "php" | "swift" => (&[], &["Test", "Tests", "TestCase"], &[]),
            "c" | "cc" | "cpp" | "cxx" => (
                &["test_", "test-"],
                &["_test", "_tests", "_unittest", "-test", ".test", "Test", "Tests"],
                &["test", "tests"],
            ),
            "sh" | "bash" | "zsh" => (&["test_"], &["_test", "-test", ".test", "_spec"], &[]),
            "bats" => return Some(stem),
            _ => return None,
        };
    let after = starts.iter().find_map(|start| stem.strip_prefix(start));
    let before = endings.iter().find_map(|ending| stem.strip_suffix(ending));
    after.or(before).or(whole.contains(&stem).then_some(""))
}
