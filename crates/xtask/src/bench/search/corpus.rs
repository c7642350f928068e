//! A folder's projects and questions. Projects come through their package managers, once.

use std::{
    env, fs,
    path::{self, Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::bench::speed::succeed;

pub struct Corpus {
    pub name: String,
    /// The folder to index.
    pub root: PathBuf,
    pub questions: Vec<Question>,
}

#[derive(Deserialize)]
pub struct Question {
    pub query: String,
    pub relevant: Vec<String>,
    pub category: String,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    registry: Registry,
    package: String,
    version: String,
    root: PathBuf,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Registry {
    Pypi,
    PypiSource,
    Npm,
    Crates,
    Debian,
}

impl Registry {
    /// A script that unpacks version `$2` of the package `$1` into `out`.
    fn script(self) -> &'static str {
        match self {
            Self::Pypi => {
                r#"python3 -m pip download --no-deps --only-binary :all: -- "$1==$2"
                python3 -m zipfile -e ./*.whl out"#
            }
            Self::PypiSource => {
                r#"python3 -m pip download --no-deps --no-binary "$1" -- "$1==$2"
                tar xf ./*.tar.gz --strip-components=1 -C out"#
            }
            Self::Npm => r#"npm pack -- "$1@$2"; tar xf ./*.tgz --strip-components=1 -C out"#,
            Self::Crates => {
                r#"cargo info -- "$1@$2"
                set -- "${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$1-$2.crate"
                tar xf "$1" --strip-components=1 -C out"#
            }
            Self::Debian => r#"apt-get download -- "$1=$2"; dpkg-deb -x ./*.deb out"#,
        }
    }
}

pub fn load(folder: &Path) -> Result<Vec<Corpus>> {
    let list = folder.join("corpora.json");
    let packages: Vec<Package> = read(&list, |text| serde_json::from_str(text))?;
    ensure!(!packages.is_empty(), "{} names no project", list.display());
    let corpus = |package: Package| {
        let file = folder.join(format!("{}.jsonl", package.name));
        let questions = questions(&file)?;
        let root = super::existing(&fetch(&package)?.join(&package.root))?;
        for path in questions.iter().flat_map(|question| &question.relevant) {
            let is_there = root.join(path).is_file();
            ensure!(is_there, "{} names {path}, which {} lacks", file.display(), root.display());
        }
        Ok(Corpus { name: package.name, root, questions })
    };
    packages.into_iter().map(corpus).collect()
}

fn read<T>(file: &Path, parse: impl Fn(&str) -> serde_json::Result<T>) -> Result<T> {
    let context = || format!("cannot read {}", file.display());
    let text = fs::read_to_string(file).with_context(context)?;
    parse(text.trim_start_matches('\u{feff}')).with_context(context)
}

fn questions(file: &Path) -> Result<Vec<Question>> {
    let mut all: Vec<Question> =
        read(file, |text| serde_json::Deserializer::from_str(text).into_iter().collect())?;
    all.iter_mut().for_each(|it| it.category = it.category.trim().to_lowercase());
    let is_usable = !all.is_empty() && all.iter().all(|question| !question.relevant.is_empty());
    ensure!(is_usable, "{} needs questions, each with a relevant file", file.display());
    Ok(all)
}

/// Outside the checkout, whose ignore files and history would otherwise apply to the projects.
fn cache() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let cache = variable("FLOWSMITH_CORPORA").or_else(|| Some(caches?.join("flowsmith-corpora")));
    Ok(path::absolute(cache.context("set FLOWSMITH_CORPORA to a folder for the projects")?)?)
}

fn fetch(Package { name, registry, package, version, .. }: &Package) -> Result<PathBuf> {
    let cache = cache()?;
    let (folder, stamp) = (cache.join(name), cache.join(format!("{name}.version")));
    if !folder.is_dir() {
        fs::create_dir_all(&cache)?;
        let scratch = TempDir::new_in(&cache)?;
        let out = scratch.path().join("out");
        fs::create_dir(&out)?;
        let arguments = ["-ec", registry.script(), "sh", package, version];
        succeed(Command::new("sh").args(arguments).current_dir(&scratch))
            .with_context(|| format!("cannot fetch {package} {version}"))?;
        fs::write(&stamp, version)?;
        fs::rename(out, &folder)?;
    }
    let is_other = fs::read_to_string(stamp).is_ok_and(|fetched| fetched != *version);
    ensure!(!is_other, "{} is not version {version}: delete it", folder.display());
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn our_oblique_questions_share_no_word_with_their_answers() {
        let word = Regex::new("[A-Z]?[a-z]+|[A-Z]+").unwrap();
        let words =
            |text: &str| Vec::from_iter(word.find_iter(text).map(|it| it.as_str().to_lowercase()));
        let is_akin = |a: &str, b: &str| {
            a == b
                || a.len().min(b.len()) > 2
                    && (a.contains(b) || a.get(..4) == Some(&b[..b.len().min(4)]))
        };
        for set in ["tuning", "held-out"] {
            let folder = Path::new(crate::ROOT).join("eval/search").join(set);
            let packages: Vec<Package> =
                read(&folder.join("corpora.json"), |text| serde_json::from_str(text)).unwrap();
            for Package { name, .. } in packages {
                let all = questions(&folder.join(format!("{name}.jsonl"))).unwrap();
                let oblique = Vec::from_iter(all.iter().filter(|it| it.category == "oblique"));
                assert_eq!(oblique.len() * 2, all.len(), "{name}");
                for Question { query, relevant, .. } in oblique {
                    for a in words(query) {
                        for b in words(&relevant.join(" ")) {
                            assert!(!is_akin(&a, &b) && !is_akin(&b, &a), "{query}: {a}, {b}");
                        }
                    }
                }
            }
        }
    }
}
