//! Follows `find`: which files it reaches, and what it does to them.

use super::{Input, Shell};
use crate::{
    holes::{FOUND, OUTPUT, is_unknown},
    options::among,
    rules,
};

/// Tests that pick some files out of a tree, where `-type f` or `-mindepth 1` leave nearly all.
const NARROWING: &str = "-name -iname -path -ipath -wholename -regex -iregex -lname -empty -mtime \
    -mmin -atime -amin -ctime -cmin -newer -newermt -size -user -group -perm -inum -samefile -xtype";
/// What tools leave behind, and nobody misses.
const LITTER: &str =
    ".DS_Store Thumbs.db __pycache__ node_modules .pytest_cache *.pyc *.pyo *.swp *.tmp *~";

impl Shell {
    /// Gives a path for each starting point, which stands for all that is found there.
    pub(super) fn find(&mut self, words: &[String]) -> String {
        let is_global = |word: &&String| among(word, "-H -L -P -E -x -O1 -O2 -O3 --");
        let words = &words[words.iter().take_while(is_global).count()..];
        let is_root = |word: &&String| !word.starts_with('-') && !among(word, "( !");
        let (roots, mut rest) = words.split_at(words.iter().take_while(is_root).count());
        let here = [".".to_owned()];
        let roots = if roots.is_empty() { &here } else { roots };
        // An empty variable is an error here, or the working folder.
        let named = |root: &String| if is_unknown(root) { OUTPUT.into() } else { root.clone() };
        let roots = &roots.iter().map(named).collect::<Vec<_>>();
        let paths =
            |below: &str| roots.iter().map(|root| format!("{root}/{below}")).collect::<Vec<_>>();
        let (mut below, mut is_negated, mut grouped) = ("**".to_owned(), false, 0_usize);
        while let Some(word) = rest.split_off_first().filter(|_| self.spend(super::size(roots))) {
            match word.as_str() {
                "-delete" => {
                    for path in paths(&below) {
                        self.note(rules::delete(&self.site(), &path, true));
                    }
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let length = rest.iter().take_while(|word| !among(word, "; +")).count();
                    let command = rest.split_off(..length).unwrap_or_default();
                    for path in paths(&below) {
                        if let Some(words) = self.fill(command, "{}", &path) {
                            self.inner(&words, Input::default());
                        }
                    }
                    // It is a test of what follows, too.
                    if command.first().is_some_and(|program| among(program, "grep test [")) {
                        below = FOUND.into();
                    }
                }
                "-type" if !is_negated && rest.first().is_some_and(|kind| among(kind, "l s p")) => {
                    below = FOUND.into()
                }
                "(" => grouped += 1,
                ")" => grouped = grouped.saturating_sub(1),
                "-o" | "-or" if grouped == 0 => below = "**".into(),
                test if among(test, NARROWING) => {
                    let value = if test == "-empty" { None } else { rest.split_off_first() };
                    match value.map_or("", String::as_str) {
                        _ if is_negated => {}
                        "*" | "*.*" => {}
                        ".git" => below = ".git".into(),
                        name if among(name, LITTER) => below = format!("{OUTPUT}/{OUTPUT}/{name}"),
                        _ if below == "**" => below = FOUND.into(),
                        _ => {}
                    }
                }
                _ => {}
            }
            is_negated = among(word, "! -not");
        }
        paths(&below).join("\n")
    }
}
