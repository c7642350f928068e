//! Gives each changed file its role, and applies the rule for that role.

use std::collections::BTreeSet;

use flowsmith_protocol::is_test_path;

use super::{
    Edit, Kind, Open, Rule, Ruling, Texts, When,
    checks::Checks,
    paths::{Listed, among, folders_of, resolve, split},
    rust::{Halves, declared_module},
    settings,
    weaken::{Leave, weakening},
};

const CODE_IS_CLOSED: &str = "is production code, and no test has failed yet";

/// A rule, with what its commands run.
pub struct Fence<'a> {
    open: Open,
    tests: Listed,
    files: Listed,
    loosens: Listed,
    mends_tests: bool,
    sealed_tests: Listed,
    closed: Listed,
    checks: Checks,
    texts: &'a Texts,
}

impl<'a> Fence<'a> {
    pub fn new(rule: &Rule, texts: &'a Texts) -> Self {
        let files = Listed::new(&rule.files);
        Self {
            open: rule.open,
            tests: Listed::new(&rule.tests),
            loosens: Listed::new(&rule.loosens),
            mends_tests: rule.mends_tests,
            sealed_tests: Listed::new(&rule.sealed_tests),
            closed: Listed::new(&rule.closed),
            checks: Checks::of(&rule.commands, &files, texts),
            files,
            texts,
        }
    }

    /// One ruling for each edit, in their order.
    pub fn judge(&self, edits: &[Edit]) -> Vec<Ruling> {
        let mut rulings: Vec<_> = edits.iter().map(|edit| self.judge_one(edit)).collect();
        let back = edits
            .iter()
            .zip(&rulings)
            .filter(|(edit, it)| **it != Ruling::Keep && edit.before != Kind::Absent);
        let back: Vec<_> = back.map(|(edit, _)| edit).collect();
        let restored: BTreeSet<_> = back.iter().map(|edit| &*edit.path).collect();
        let needed: BTreeSet<_> = restored.iter().flat_map(|path| folders_of(path)).collect();
        let hidden = back.iter().filter(|edit| edit.is_ignored);
        let hiding: BTreeSet<_> =
            hidden.flat_map(|edit| folders_of(&edit.path).chain([""])).collect();
        for (Edit { path, .. }, ruling) in
            edits.iter().zip(&mut rulings).filter(|it| *it.1 == Ruling::Keep)
        {
            if needed.contains(&**path) || folders_of(path).any(|it| restored.contains(it)) {
                *ruling = Ruling::PutBack("stands where a file must go back".into());
            } else if split(path).1 == ".gitignore" && hiding.contains(split(path).0) {
                *ruling = Ruling::PutBack("hides a protected file from git".into());
            }
        }
        rulings
    }

    /// Those of the task's tests that are absent, empty, or no tests.
    pub fn missing(&self) -> Vec<String> {
        let holds_a_test = |path: &&String| match self.texts.text(When::Now, path) {
            _ if path.contains('*') || self.loosens.names(path) => true,
            Some(text) if is_split(path) => Halves::of(text).has_tests(),
            Some(text) => !text.trim().is_empty() && self.is_test(path),
            None => self.is_test(path) || is_test_path(&format!("{path}/")),
        };
        self.tests.0.iter().filter(|path| !holds_a_test(path)).cloned().collect()
    }

    /// Whether the seal has the file, and all of it is a test or a check's.
    pub fn protects(&self, path: &str) -> bool {
        !is_cache(path)
            && (self.is_check(path) || self.is_test(path))
            && self.texts.has(When::Seal, path)
    }

    /// Whether the file's change since the seal changes what the commands do. Our own settings only name commands.
    pub fn changes_a_check(&self, path: &str) -> bool {
        self.is_check(path) && !path.starts_with(".flowsmith/")
            || settings::is_shared(path) && self.steering_change(path).is_some()
    }

    fn judge_one(&self, edit: &Edit) -> Ruling {
        let path = &*edit.path;
        let why = if is_cache(path) {
            return Ruling::Sweep;
        } else if self.open == Open::Nothing {
            Some("changed while no file may change".into())
        } else if self.closed.covers(path) {
            Some("belongs to another task".into())
        } else if edit.before == Kind::Absent && is_installed(path) {
            None
        } else if self.is_check(path) && !(self.tests.names(path) && self.is_test(path)) {
            self.judge_check(edit)
        } else if self.is_test(path) {
            self.judge_test(edit)
        } else if is_split(path) {
            return self.judge_rust(edit);
        } else {
            self.judge_code(edit)
        };
        why.map_or(Ruling::Keep, Ruling::PutBack)
    }

    fn is_named(&self, path: &str) -> bool {
        self.tests.names(path) || self.files.names(path)
    }

    fn leave(&self, path: &str) -> Leave {
        match (self.loosens.covers(path), self.tests.covers(path)) {
            (true, _) => Leave::Loosen,
            (_, true) if self.mends_tests => Leave::Mend,
            (_, true) => Leave::Rewrite,
            _ => Leave::Add,
        }
    }

    /// Being listed as a test does not make one of production code that was there before.
    fn is_test(&self, path: &str) -> bool {
        let is_sealed = self.sealed_tests.names(path);
        if is_test_path(path) || is_split(path) || !(is_sealed || self.tests.names(path)) {
            return is_test_path(path);
        }
        // An earlier task's code is new to the run, and not to this task.
        let since = if is_sealed || self.open == Open::Code { When::Start } else { When::Seal };
        !self.texts.has(since, path)
            || self.checks.files.contains(path)
            || self.checks.run.contains(path)
                && !self.checks.tried.contains(path)
                && !self.files.covers(path)
    }

    fn is_check(&self, path: &str) -> bool {
        let shadows = |folder: &String| {
            let inside = path.strip_prefix(folder.as_str()).map(|it| it.trim_start_matches('/'));
            inside.is_some_and(settings::shadows)
        };
        self.checks.files.contains(path)
            || settings::is_setting(path)
            || settings::is_tool_setting(path, &self.checks)
            || (settings::shadows(path) || self.checks.folders.iter().any(shadows))
                && !self.texts.has(When::Start, path)
    }

    fn judge_check(&self, edit: &Edit) -> Option<String> {
        let path = &*edit.path;
        if self.open == Open::Code {
            return Some(
                "decides what a check does, and is sealed while the code is written".into(),
            );
        }
        // A command that starts a script names it too.
        let is_harmless = edit.before == Kind::Absent
            && (self.checks.run.contains(path)
                || self.is_blank(path) && path.ends_with("conftest.py"));
        (!self.is_named(path) && !is_harmless)
            .then(|| "decides what a check does, and the task does not name it".into())
    }

    fn is_blank(&self, path: &str) -> bool {
        self.texts.text(When::Now, path).is_some_and(|text| text.trim().is_empty())
    }

    fn judge_test(&self, edit: &Edit) -> Option<String> {
        let path = &*edit.path;
        let leave = self.leave(path);
        Some(
            match (edit.before, edit.after) {
                (Kind::Absent, _) if self.open == Open::Code => {
                    "is a new test, and tests are sealed while the code is written"
                }
                _ if self.open == Open::Code => {
                    "is a test, and tests are sealed while the code is written"
                }
                (_, Kind::Link) => "is a link in place of a test",
                (_, Kind::Absent) if leave != Leave::Loosen => {
                    "is a test, and the task's `loosens` does not name it as one to delete"
                }
                (Kind::Executable, Kind::File) => "is a test that is no longer executable",
                _ => match [When::Start, When::Seal, When::Now]
                    .map(|when| self.texts.text(when, path))
                {
                    [start, Some(seal), Some(now)] => {
                        return weakening([start.unwrap_or_default(), seal, now], leave);
                    }
                    _ if leave >= Leave::Rewrite || edit.before == Kind::Absent => return None,
                    _ => "is not one of this task's tests, and cannot be compared by its lines",
                },
            }
            .into(),
        )
    }

    fn judge_code(&self, edit: &Edit) -> Option<String> {
        let path = &*edit.path;
        if settings::is_shared(path)
            && (self.open == Open::Code || !self.is_named(path))
            && let Some(why) = self.steering_change(path)
        {
            return Some(why);
        }
        let is_scaffolding = || match edit.after {
            Kind::Absent | Kind::Link => false,
            Kind::File | Kind::Executable => {
                settings::is_manifest(path)
                    || edit.before == Kind::Absent
                        && split(path).1 == "__init__.py"
                        && self.is_blank(path)
            }
        };
        (self.open == Open::Tests && !is_scaffolding()).then(|| CODE_IS_CLOSED.into())
    }

    fn steering_change(&self, path: &str) -> Option<String> {
        let [old, new] = [When::Seal, When::Now]
            .map(|when| settings::steering(path, self.texts.text(when, path)?, &self.checks));
        let (old, new) = match (old, new) {
            (None, None) => return None,
            (Some(_), None) => {
                return Some("no longer parses, so what it tells the checks is unknown".into());
            }
            (old, Some(new)) => (old.unwrap_or_default(), new),
        };
        let is_allowed =
            |key: &str| self.open != Open::Code && settings::only_enables(key, &self.checks);
        let (key, _) = old
            .difference(&new)
            .chain(new.difference(&old).filter(|it| !is_allowed(&it.0)))
            .next()?;
        Some(format!(
            "changed `{key}`, which decides what a check does. Its other settings may change"
        ))
    }

    fn judge_rust(&self, edit: &Edit) -> Ruling {
        let [Some(seal), now] =
            [When::Seal, When::Now].map(|when| self.texts.text(when, &edit.path))
        else {
            return self.judge_code(edit).map_or(Ruling::Keep, Ruling::PutBack);
        };
        let (old, new) = (Halves::of(seal), Halves::of(now.unwrap_or_default()));
        let is_text = now.is_some() && edit.after != Kind::Absent;
        let (mended, why) =
            match (self.code_breach(edit, &old, &new), self.tests_breach(edit, &old, &new)) {
                (None, None) if is_text || self.open != Open::Tests => return Ruling::Keep,
                (None, None) => (None, CODE_IS_CLOSED.into()),
                (Some(why), Some(_)) => (None, why),
                (Some(why), None) => (old.with_tests_of(&new).filter(|_| new.has_tests()), why),
                (None, Some(why)) => (new.with_tests_of(&old), why),
            };
        let keeps_the_rule = |text: &String| {
            let halves = Halves::of(text);
            self.code_breach(edit, &old, &halves)
                .or(self.tests_breach(edit, &old, &halves))
                .is_none()
        };
        match mended.filter(|text| {
            is_text && text != seal && !text.trim().is_empty() && keeps_the_rule(text)
        }) {
            Some(text) => {
                Ruling::Mend { text, why: format!("{why}. Only that half of the file went back") }
            }
            None => Ruling::PutBack(why),
        }
    }

    fn code_breach(&self, edit: &Edit, old: &Halves, new: &Halves) -> Option<String> {
        let (old, new) = (old.code(), new.code());
        let kept: BTreeSet<_> = new.lines().filter_map(declared_module).collect();
        let mut dropped = old.lines().filter_map(declared_module).filter(|it| !kept.contains(it));
        if self.open == Open::Tests {
            // A test in a new file is not compiled until a module is declared for it.
            let is_code = |line: &&str| {
                !line.trim_start().starts_with("//") && declared_module(line).is_none()
            };
            let is_same = lines(&old).filter(is_code).eq(lines(&new).filter(is_code));
            return (!is_same || dropped.next().is_some()).then(|| CODE_IS_CLOSED.into());
        }
        let switches = |code: &str| {
            ["cfg(any())", "cfg(false)", "#![cfg(not(test))"].map(|it| code.matches(it).count())
        };
        if switches(&new).iter().zip(switches(&old)).any(|(new, old)| *new > old) {
            return Some("gained a `cfg` that switches tests off".into());
        }
        let module = dropped.find(|name| self.module_has_tests(&edit.path, name))?;
        Some(format!("no longer declares the module `{module}`, which holds tests"))
    }

    fn module_has_tests(&self, parent: &str, name: &str) -> bool {
        let folders = [split(parent).0, parent.trim_end_matches(".rs")];
        let files = folders.into_iter().flat_map(|it| {
            [format!("{name}.rs"), format!("{name}/mod.rs")].map(|file| resolve(it, &file))
        });
        // A file that was rightly deleted has no tests to hide.
        let has_tests = |when, path: &str| {
            self.texts.text(when, path).is_some_and(|it| Halves::of(it).has_tests())
        };
        files.flatten().any(|path| {
            has_tests(When::Seal, &path)
                && (has_tests(When::Now, &path) || self.open == Open::Code || !self.is_named(&path))
        })
    }

    fn tests_breach(&self, edit: &Edit, old: &Halves, new: &Halves) -> Option<String> {
        if new.buries(old) {
            return Some("has its tests inside another item, where they may not run".into());
        }
        let (path, old, new) = (&*edit.path, old.tests(), new.tests());
        if lines(&old).eq(lines(&new)) {
            return None;
        }
        if self.open == Open::Code {
            return Some("holds tests, which are sealed while the code is written".into());
        }
        let start = Halves::of(self.texts.text(When::Start, path).unwrap_or_default()).tests();
        weakening([&start, &old, &new], self.leave(path))
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

/// Whether it may hold both tests and production code.
fn is_split(path: &str) -> bool {
    path.ends_with(".rs") && !is_test_path(path)
}

/// Running a test writes these, in a project that does not ignore them.
fn is_cache(path: &str) -> bool {
    path.split('/').any(|part| among(part, "__pycache__ .pytest_cache .mypy_cache .ruff_cache"))
}

fn is_installed(path: &str) -> bool {
    path.starts_with("target/debug/")
        || path.split('/').any(|part| among(part, "node_modules .venv"))
}
