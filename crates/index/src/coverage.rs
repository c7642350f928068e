//! Ties a test to a source by their paths and the test's imports. It reads no manifest, so it knows
//! packages only by the folders that they are in.

use flowsmith_protocol::{TestTie, is_test_folder, test_subject};

/// Folders that imports start from, and do not name.
const ROOTS: &[&str] = &["src", "lib", "app", "source", "python"];
/// The folders of packages in the standard library of Go, where a short module name could stand.
const GO_LIBRARY: &[&str] = &[
    "archive",
    "compress",
    "container",
    "crypto",
    "database",
    "debug",
    "encoding",
    "go",
    "hash",
    "html",
    "image",
    "io",
    "log",
    "math",
    "mime",
    "net",
    "os",
    "path",
    "runtime",
    "sync",
    "testing",
    "text",
];

/// Both paths are relative to the same folder.
pub(crate) fn ties(source: &str, test: &str, test_imports: &[String]) -> Vec<TestTie> {
    let (Some(source), Some(test)) = (File::new(source), File::new(test)) else {
        return Vec::new();
    };
    if source.family != test.family {
        return Vec::new();
    }
    let named = is_named_after(&source, &test).then_some(TestTie::Named);
    let imports = test_imports.iter().any(|import| leads_to(&source, &test, import));
    named.into_iter().chain(imports.then_some(TestTie::Imports)).collect()
}

/// Languages that can import each other.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Rust,
    Script,
    Python,
    Go,
    Jvm,
    C,
    CSharp,
    Ruby,
    Php,
    Swift,
    Shell,
}

struct File<'a> {
    family: Family,
    folders: Vec<&'a str>,
    name: &'a str,
    stem: &'a str,
    /// The folders and the stem, unless the file stands for its folder as `index.js` does.
    module: Vec<&'a str>,
}

impl<'a> File<'a> {
    fn new(path: &'a str) -> Option<Self> {
        let mut folders: Vec<_> = path.split('/').collect();
        let name = folders.pop()?;
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let (family, entries): (_, &[&str]) = match extension.to_ascii_lowercase().as_str() {
            "rs" => (Family::Rust, &["mod", "lib", "main"]),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => {
                (Family::Script, &["index"])
            }
            "py" | "pyi" => (Family::Python, &["__init__"]),
            "go" => (Family::Go, &[]),
            "java" | "kt" => (Family::Jvm, &[]),
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => (Family::C, &[]),
            "cs" => (Family::CSharp, &[]),
            "rb" => (Family::Ruby, &[]),
            "php" => (Family::Php, &[]),
            "swift" => (Family::Swift, &[]),
            "sh" | "bash" | "zsh" | "bats" | "" => (Family::Shell, &[]),
            _ => return None,
        };
        let own = Some(stem).filter(|stem| !entries.contains(stem));
        let module = folders.iter().copied().chain(own).collect();
        Some(Self { family, folders, name, stem, module })
    }
}

/// `user_store`, `user-store` and `UserStore` are one name.
fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

fn is_same_path(a: &[&str], b: &[&str]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_name(a, b))
}

fn is_named_after(source: &File, test: &File) -> bool {
    let subject = test_subject(test.name).unwrap_or(test.stem);
    // A folder of tests speaks for what lies beside it, and any other test for its own folder.
    let tests = test.folders.iter().position(|folder| is_test_folder(folder));
    let is_near = match tests {
        Some(at) => source.folders.starts_with(&test.folders[..at]),
        None => source.folders == test.folders || source.module == test.folders,
    };
    if subject.is_empty() {
        // Such as `user/tests.rs` for `user.rs`.
        return source.module == test.folders;
    }
    let is_entry = source.module.len() == source.folders.len();
    let is_beside = || source.folders == test.folders[..tests.unwrap_or(test.folders.len())];
    // The name may include the folder's, as `sync_mutex.rs` does for `sync/mutex.rs`.
    let mut names = (1..=source.module.len().min(3))
        .map(|parts| source.module[source.module.len() - parts..].concat());
    is_near
        && (names.any(|name| is_same_name(&name, subject))
            || is_entry && source.stem == subject && is_beside())
}

fn leads_to(source: &File, test: &File, import: &str) -> bool {
    let parts = |separator| import.split(separator).filter(|it| !it.is_empty()).collect::<Vec<_>>();
    match source.family {
        Family::Rust => rust(source, test, &parts("::")),
        Family::Python => {
            let (path, dots) = (parts("."), import.len() - import.trim_start_matches('.').len());
            // The last part may be a module or something in one.
            [&path[..], &path[..path.len().saturating_sub(1)]].iter().any(|path| match dots {
                0 => is_below_root(source, test, path),
                _ => (test.folders.len() + 1)
                    .checked_sub(dots)
                    .is_some_and(|kept| [&test.folders[..kept], path].concat() == source.module),
            })
        }
        // The module's name comes first, which tells these from the standard library's.
        Family::Go => {
            let path = parts("/");
            let module = path.strip_suffix(&source.folders[..]).filter(|it| !it.is_empty());
            !source.folders.is_empty()
                && module.is_some_and(|it| {
                    it[0].contains('.') || it.len() == 1 && !GO_LIBRARY.contains(&it[0])
                })
        }
        Family::Jvm => match &parts(".")[..] {
            [package @ .., "*"] => {
                !package.is_empty()
                    && (source.folders.ends_with(package) || source.module.ends_with(package))
            }
            path => (2..=path.len()).any(|kept| source.module.ends_with(&path[..kept])),
        },
        Family::CSharp => {
            let (path, module) = (parts("."), source.module.join("."));
            let module: Vec<_> = module.split('.').collect();
            !path.is_empty()
                && (module.ends_with(&path) || module[..module.len() - 1].ends_with(&path))
        }
        // The folder below the root stands for any first parts of the namespace.
        Family::Php if !import.contains(['/', '.']) => {
            let root = source.folders.iter().rposition(|folder| ROOTS.contains(folder));
            parts("\\").ends_with(&source.module[root.map_or(0, |at| at + 1)..])
        }
        // An import names a whole target, which says nothing about one of its files.
        Family::Swift => false,
        Family::Script | Family::C | Family::Ruby | Family::Php | Family::Shell => {
            by_path(source, test, import)
        }
    }
}

/// Whether `path` names the source from a folder that imports are likely to start at.
fn is_below_root(source: &File, test: &File, path: &[&str]) -> bool {
    let root = source.module.strip_suffix(path).filter(|_| !path.is_empty());
    root.is_some_and(|root| {
        test.folders.starts_with(root) || root.last().is_some_and(|last| ROOTS.contains(last))
    })
}

fn rust(source: &File, test: &File, path: &[&str]) -> bool {
    let Some(src) = source.folders.iter().rposition(|&folder| folder == "src") else {
        return false;
    };
    let (package, module) = (&source.folders[..src], &source.module[src + 1..]);
    let whole = match path {
        [] | ["std" | "core" | "alloc", ..] => return false,
        ["crate", rest @ ..] if test.folders.starts_with(&source.folders[..=src]) => rest.to_vec(),
        ["crate", ..] => return false,
        ["self" | "super", ..] => {
            let own = test.module.strip_prefix(&source.folders[..=src]);
            let up = path.iter().take_while(|&&part| part == "super").count();
            let Some(base) = own.and_then(|own| own.get(..own.len().checked_sub(up)?)) else {
                return false;
            };
            [base, &path[up.max(1)..]].concat()
        }
        [name, rest @ ..] => {
            // A crate's folder often lacks the project's prefix. At the top, it has no known name.
            let is_ours = package.last().map_or(!module.is_empty(), |folder| {
                is_same_name(name, folder) || name.ends_with(&format!("_{folder}"))
            });
            if !is_ours {
                return false;
            }
            rest.to_vec()
        }
    };
    // By name, so that a re-exported `sync::Mutex` leads to `sync/mutex.rs` too.
    is_same_path(&whole, module) || whole.split_last().is_some_and(|(_, path)| path == module)
}

fn by_path(source: &File, test: &File, import: &str) -> bool {
    // In `$HERE/../lib/a.sh` and `$(dirname "$0")/a.sh`, the start may be any folder.
    let computed = import.rfind('$').and_then(|at| Some(import[at..].split_once('/')?.1));
    let aliased = ["@/", "~/", "#/"].iter().find_map(|alias| import.strip_prefix(alias));
    let import = computed.or(aliased).unwrap_or(import).trim_matches(['"', '\'']);
    let mut path: Vec<_> = import.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    // `a.js` may be written for `a.ts`, and `a.h` stands for `a.c`.
    if let Some(last) = path.last_mut()
        && let Some(file) = File::new(last).filter(|it| it.family == source.family)
    {
        *last = file.stem;
    }
    let is_source = |path: &[&str]| {
        path == source.module || path.split_last() == Some((&source.stem, &source.folders[..]))
    };
    let is_relative = import.starts_with('.') && computed.is_none();
    let is_bare_package = source.family == Family::Script && !is_relative;
    let mut resolved = test.folders.clone();
    let is_inside = path.iter().all(|&part| {
        if part == ".." {
            return resolved.pop().is_some();
        }
        resolved.push(part);
        true
    });
    if is_inside && !is_bare_package && is_source(&resolved) {
        return true;
    }
    match source.family {
        // A script's relative path starts where it is run, which is mostly the top.
        Family::Shell if computed.is_none() => is_source(&path),
        _ if is_relative || path.is_empty() => false,
        Family::C | Family::Shell => source.module.ends_with(&path),
        Family::Script if aliased.is_none() => {
            // A package of the same repository, whose folder has its name.
            let path = &path[usize::from(import.starts_with('@'))..];
            let mut module = source.module.clone();
            let root = source.folders.iter().rposition(|part| ROOTS.contains(part));
            let package = root.and_then(|at| at.checked_sub(1));
            root.into_iter().for_each(|at| _ = module.remove(at));
            package.is_some_and(|at| module[at..] == *path)
                || path.len() > 1 && is_below_root(source, test, path)
        }
        _ => is_below_root(source, test, &path),
    }
}

#[cfg(test)]
mod tests;
