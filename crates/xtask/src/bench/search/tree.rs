//! Makes a repository of any size from the projects' smaller files, with no two files the same.

use std::{
    fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use regex::Regex;

use super::corpus::Corpus;

const BYTES: RangeInclusive<u64> = 1_000..=9_000;
/// Each extension with what starts a comment.
const LANGUAGES: [(&str, &str); 6] =
    [("py", "#"), ("rb", "#"), ("js", "//"), ("ts", "//"), ("rs", "//"), ("go", "//")];
/// Names of several words, which are hardly ever a language's keywords.
const COMPOUND: &str = r"\b[A-Za-z][a-z0-9]+(?:_[a-z0-9]+|[A-Z][a-z0-9]+)+\b";

pub struct Seed {
    /// Starts with the project's name.
    pub path: PathBuf,
    text: String,
    comment: &'static str,
}

/// Every file under a folder with its size, in a fixed order.
pub fn files(folder: &Path) -> Result<Vec<(PathBuf, u64)>> {
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build() {
        let entry = entry?;
        let metadata = entry.metadata()?;
        if metadata.is_file() {
            files.push((entry.into_path(), metadata.len()));
        }
    }
    Ok(files)
}

pub fn seeds<'a>(corpora: impl Iterator<Item = &'a Corpus>) -> Result<Vec<Seed>> {
    let mut seeds = Vec::new();
    for corpus in corpora {
        for (file, bytes) in files(&corpus.root)? {
            let language = LANGUAGES.iter().find(|it| file.extension() == Some(it.0.as_ref()));
            if let Some((_, comment)) = language.filter(|_| BYTES.contains(&bytes)) {
                let path = Path::new(&corpus.name).join(file.strip_prefix(&corpus.root)?);
                seeds.push(Seed { path, text: fs::read_to_string(&file)?, comment });
            }
        }
    }
    ensure!(!seeds.is_empty(), "the projects have no source file of {BYTES:?} bytes");
    Ok(seeds)
}

/// A word that no project has, and that no stemmer takes for another number's.
pub fn word(number: usize) -> String {
    let letter = |digit: u8| char::from(b"bcfhjkmpvw"[usize::from(digit - b'0')]);
    format!("zq{}x", String::from_iter(number.to_string().bytes().map(letter)))
}

/// The word that only the file of this number has.
pub fn mark(number: usize) -> String {
    format!("mark{}", word(number))
}

/// Writes `count` files, and returns their bytes. Each round of the seeds has its own folder and names.
pub fn grow(folder: &Path, seeds: &[Seed], count: usize) -> Result<usize> {
    let compound = Regex::new(COMPOUND)?;
    let mut bytes = 0;
    for (number, seed) in seeds.iter().cycle().take(count).enumerate() {
        let round = number / seeds.len();
        let text = compound.replace_all(&seed.text, format!("${{0}}_{}", word(round)));
        let text = format!("{text}\n{} {}\n", seed.comment, mark(number));
        let file = folder.join(format!("part{round}")).join(&seed.path);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, &text)?;
        bytes += text.len();
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_round_has_its_own_names_and_keeps_the_keywords() {
        let folder = tempfile::tempdir().unwrap();
        let text = "def read_all(): return HttpClient".into();
        grow(folder.path(), &[Seed { path: "p/a.py".into(), text, comment: "#" }], 2).unwrap();
        let files = files(folder.path()).unwrap();
        assert_eq!(
            Vec::from_iter(files.iter().map(|(file, _)| fs::read_to_string(file).unwrap())),
            [
                "def read_all_zqbx(): return HttpClient_zqbx\n# markzqbx\n",
                "def read_all_zqcx(): return HttpClient_zqcx\n# markzqcx\n"
            ]
        );
    }
}
