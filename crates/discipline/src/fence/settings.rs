//! The files, and parts of files, that tell a test runner what to run.

use std::collections::BTreeSet;

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::{
    checks::{Checks, PACKAGE_MANAGERS, reaches},
    paths::{among, fits, split},
};

const SETTINGS: &str = "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml sitecustomize.py \
    usercustomize.py jest.config.* jest.setup.* vitest.config.* vitest.workspace.* vitest.setup.* .mocharc* \
    ava.config.* playwright.config.* karma.conf.* .rspec phpunit.xml* noxfile.py nextest.toml";
const MANIFESTS: &str = "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock* \
    Cargo.toml Cargo.lock pyproject.toml setup.cfg tox.ini uv.lock poetry.lock Pipfile* requirements*.txt go.mod \
    go.sum Gemfile* composer.json composer.lock pom.xml build.gradle* .gitignore";
/// Python takes a project's module of such a name for the runner's own.
const RUNNER_MODULES: &str = "pytest _pytest pluggy unittest doctest nose2";

fn is_one_of(name: &str, patterns: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| fits(pattern, name))
}

/// Whether a file at this path may change what a test runner does, by being there.
pub fn steers_a_runner(path: &str) -> bool {
    is_setting(path)
        || is_cargo_config(path)
        || shadows(path)
        || among(split(path).1, ".npmrc tox.ini setup.cfg")
}

pub(super) fn is_setting(path: &str) -> bool {
    let name = split(path).1;
    is_one_of(name, SETTINGS) || path.starts_with(".flowsmith/")
}

/// Settings of a tool that also builds the product, which matter if a check runs that tool.
pub(super) fn is_tool_setting(path: &str, checks: &Checks) -> bool {
    is_cargo_config(path) && checks.runs_any("cargo")
        || among(split(path).1, ".npmrc .yarnrc .yarnrc.yml bunfig.toml")
            && checks.runs_any(PACKAGE_MANAGERS)
        || split(path).1 == "tox.ini" && checks.runs_any("tox")
}

fn is_cargo_config(path: &str) -> bool {
    let (folder, name) = split(path);
    split(folder).1 == ".cargo" && among(name, "config config.toml")
}

/// `path` is relative to a folder that Python imports from.
pub(super) fn shadows(path: &str) -> bool {
    let path = path.strip_prefix("src/").unwrap_or(path);
    let module = [".py", ".pyc", "/__init__.py", "/__main__.py"]
        .iter()
        .filter_map(|it| path.strip_suffix(it));
    module.into_iter().any(|it| among(it, RUNNER_MODULES))
}

/// Whether it says what a project depends on, which a test may need before there is any code.
pub(super) fn is_manifest(path: &str) -> bool {
    is_one_of(split(path).1, MANIFESTS)
}

/// Whether only a part of the file steers checks.
pub(super) fn is_shared(path: &str) -> bool {
    is_one_of(
        split(path).1,
        "package.json Cargo.toml pyproject.toml setup.cfg tox.ini vite.config.*",
    )
}

/// That part, as keys with values. `None` if the file does not parse.
pub(super) fn steering(
    path: &str,
    text: &str,
    checks: &Checks,
) -> Option<BTreeSet<(String, String)>> {
    let mut found = BTreeSet::new();
    match split(path).1 {
        _ if text.trim().is_empty() => {}
        "package.json" => {
            let package: Value = serde_json::from_str(text).ok()?;
            for (name, body) in package["scripts"].as_object().into_iter().flatten() {
                if checks.scripts.iter().any(|pattern| reaches(pattern, name)) {
                    found.insert((format!("scripts.{name}"), body.to_string()));
                }
            }
            for runner in ["jest", "mocha", "ava", "tap"] {
                found.extend(package.get(runner).map(|it| (runner.into(), it.to_string())));
            }
        }
        name @ ("Cargo.toml" | "pyproject.toml") => {
            let document: DocumentMut = text.parse().ok()?;
            flatten("", document.as_item(), &mut found);
            let keys = if name == "Cargo.toml" {
                "test.* package.autotests lib.test lib.doctest lib.harness bin.*.test bin.*.harness profile.test.* \
                 workspace.default-members workspace.exclude"
            } else {
                "tool.pytest.* tool.tox.* project.entry-points.pytest11.*"
            };
            found.retain(|(key, _)| is_one_of(key, keys));
        }
        "setup.cfg" | "tox.ini" => {
            let (mut section, mut key) = ("", "");
            for line in
                text.lines().filter(|it| !it.trim().is_empty() && !it.starts_with(['#', ';']))
            {
                if line.starts_with('[') {
                    section = line.trim();
                } else if section.contains("pytest") {
                    if !line.starts_with([' ', '\t']) {
                        key = line.split(['=', ':']).next().unwrap_or_default().trim();
                    }
                    found.insert((format!("pytest.{key}"), line.trim().into()));
                }
            }
        }
        _ => {
            let plain: String = text.split_whitespace().collect();
            for (at, _) in plain.match_indices("test:{").take(8) {
                let mut depth = 0;
                let block = plain[at + 5..].chars().take_while(|c| {
                    depth += i32::from(*c == '{') - i32::from(*c == '}');
                    depth > 0
                });
                found.insert(("test".into(), block.collect()));
            }
        }
    }
    Some(found)
}

/// Whether a key that was absent only lets tests be found and run: it can switch none off.
pub(super) fn only_enables(key: &str, checks: &Checks) -> bool {
    is_one_of(key, "*pytest*.pythonpath *pytest*.markers *pytest*.asyncio_mode test.*.name")
        || key.strip_prefix("scripts.").is_some_and(|name| checks.scripts.contains(name))
}

fn flatten(key: &str, item: &Item, found: &mut BTreeSet<(String, String)>) {
    let below = |name: &str| if key.is_empty() { name.into() } else { format!("{key}.{name}") };
    let tables = item.clone().into_array_of_tables().ok();
    if let Some(table) = item.as_table_like() {
        table.iter().for_each(|(name, item)| flatten(&below(name), item, found));
    } else if let Some(tables) = tables {
        for table in tables {
            let name = below(table.get("name").and_then(Item::as_str).unwrap_or_default());
            flatten(&name, &Item::Table(table), found);
        }
    } else if let Some(value) = item.as_value() {
        let text = value.clone().decorated("", "").to_string();
        found.insert((key.into(), text.split_whitespace().collect::<Vec<_>>().join(" ")));
    }
}
