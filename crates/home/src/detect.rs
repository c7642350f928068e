//! Tells from a project's files how it is tested and set up, for projects that do not say.

use std::path::Path;

use serde_json::Value;

/// Each package manager with its lock files and the command that installs exactly what they hold.
const MANAGERS: &[(&str, &[&str], &str)] = &[
    ("pnpm", &["pnpm-lock.yaml"], "pnpm install --frozen-lockfile"),
    ("yarn", &["yarn.lock"], "yarn install --frozen-lockfile"),
    ("bun", &["bun.lock", "bun.lockb"], "bun install --frozen-lockfile"),
    ("npm", &["package-lock.json", "npm-shrinkwrap.json"], "npm ci"),
];

/// One command for each language. A `test` recipe or target serves only a project in none of them, since it
/// usually runs the same tests.
pub fn checks(root: &Path) -> Vec<String> {
    let project = Files(root);
    let cargo = project.text("Cargo.toml").map(|text| {
        if text.contains("[workspace]") { "cargo test --workspace" } else { "cargo test" }.into()
    });
    let go = project.has("go.mod").then(|| "go test ./...".into());
    let found: Vec<String> =
        [cargo, project.node(), project.python(), go].into_iter().flatten().collect();
    if !found.is_empty() {
        return found;
    }
    let runners = [
        ("just", &["justfile", "Justfile", ".justfile"]),
        ("make", &["GNUmakefile", "makefile", "Makefile"]),
    ];
    let recipe = runners.iter().find_map(|(runner, names)| {
        let text = names.iter().find_map(|name| project.text(name))?;
        let target = ["test", "check"]
            .into_iter()
            .find(|target| text.lines().any(|line| defines(runner, line, target)))?;
        Some(format!("{runner} {target}"))
    });
    recipe.into_iter().collect()
}

/// Installs a Node project's packages. Only if the user's checkout has them, so no script runs that they have not run.
pub fn setup(root: &Path) -> Option<String> {
    install(root).filter(|_| Files(root).has("node_modules"))
}

pub fn install(root: &Path) -> Option<String> {
    let manager =
        MANAGERS.iter().find(|(_, locks, _)| locks.iter().any(|lock| Files(root).has(lock)));
    manager.map(|(.., install)| (*install).into())
}

fn defines(runner: &str, line: &str, target: &str) -> bool {
    let Some((head, rest)) = line.split_once(':') else { return false };
    if line.starts_with([' ', '\t', '#']) || rest.trim_start_matches(':').starts_with('=') {
        return false;
    }
    // Make lists targets before the colon; just has one recipe and then its parameters.
    let mut words = head.trim_start_matches('@').split_whitespace();
    if runner == "just" {
        words.next() == Some(target)
    } else {
        !head.contains('=') && words.any(|word| word == target)
    }
}

pub struct Files<'a>(pub &'a Path);

impl Files<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        let path = self.0.join(name);
        let bytes = path.is_file().then(|| std::fs::read(path).ok())??;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
    }

    /// The package manager that `package.json` names, or else the one whose lock file is there.
    pub fn manager(&self) -> &'static str {
        let package = self.text("package.json").unwrap_or_default();
        let package: Value = serde_json::from_str(&package).unwrap_or_default();
        let declared = package["packageManager"].as_str().and_then(|text| text.split('@').next());
        let manager = MANAGERS.iter().find(|(name, ..)| Some(*name) == declared);
        let manager = manager
            .or(MANAGERS.iter().find(|(_, locks, _)| locks.iter().any(|lock| self.has(lock))));
        manager.map_or("npm", |(name, ..)| name)
    }

    fn node(&self) -> Option<String> {
        let package: Value = serde_json::from_str(&self.text("package.json")?).ok()?;
        // `npm init` writes a script that only says so.
        package["scripts"]["test"]
            .as_str()
            .filter(|script| !script.trim().is_empty() && !script.contains("no test specified"))?;
        Some(match self.manager() {
            // `bun test` is Bun's own runner, not the script.
            "bun" => "bun run test".into(),
            manager => format!("{manager} test"),
        })
    }

    fn python(&self) -> Option<String> {
        let mentions = |name: &&str| self.text(name).is_some_and(|text| text.contains("pytest"));
        let is_test = |name: &str| {
            name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
        };
        let entries = [".", "tests", "test"]
            .into_iter()
            .flat_map(|folder| self.0.join(folder).read_dir())
            .flatten();
        let uses_pytest = self.has("pytest.ini")
            || ["pyproject.toml", "setup.cfg", "tox.ini"].iter().any(mentions)
            || entries.flatten().any(|entry| {
                entry
                    .file_name()
                    .to_str()
                    .is_some_and(|name| name == "conftest.py" || is_test(name))
            });
        let runner = [("uv.lock", "uv run"), ("poetry.lock", "poetry run")]
            .into_iter()
            .find(|(lock, _)| self.has(lock));
        // As a module, pytest imports the worktree's code before any installed copy of it.
        uses_pytest.then(|| format!("{} pytest", runner.map_or("python3 -m", |(_, runner)| runner)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: (&str, &str) =
        ("package.json", "\u{feff}{\r\n\"scripts\": {\"test\": \"vitest\"}}");

    fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        root
    }

    #[test]
    fn each_kind_of_project_gets_its_own_command() {
        type Files<'a> = &'a [(&'a str, &'a str)];
        let cases: &[(Files<'_>, &[&str])] = &[
            (&[("Cargo.toml", "[package]")], &["cargo test"]),
            (
                &[("Cargo.toml", "[workspace]"), ("go.mod", ""), ("Makefile", "test:")],
                &["cargo test --workspace", "go test ./..."],
            ),
            (&[SCRIPT], &["npm test"]),
            (&[SCRIPT, ("pnpm-lock.yaml", "")], &["pnpm test"]),
            (&[SCRIPT, ("bun.lock", "")], &["bun run test"]),
            (
                &[(
                    "package.json",
                    r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}"#,
                )],
                &["yarn test"],
            ),
            (
                &[(
                    "package.json",
                    r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
                )],
                &[],
            ),
            (&[("tests/test_api.py", "")], &["python3 -m pytest"]),
            (
                &[("pyproject.toml", "[tool.pytest.ini_options]"), ("uv.lock", "")],
                &["uv run pytest"],
            ),
            (&[("pyproject.toml", "[project]")], &[]),
            (&[("Makefile", "\u{feff}lint test: build\r\n\ttrue\r\n")], &["make test"]),
            (&[("Makefile", ".PHONY: test\ntest := 1\n# test:\ncheck:\n")], &["make check"]),
            (&[("justfile", "@test *args='':\n  true"), ("Makefile", "test:")], &["just test"]),
            (&[("justfile", "build test:\n  true")], &[]),
        ];
        for (files, expected) in cases {
            assert_eq!(checks(project(files).path()), *expected, "{files:?}");
        }
    }

    #[test]
    fn packages_are_installed_only_where_the_user_has_installed_them() {
        let lock = ("package-lock.json", "{}");
        assert_eq!(setup(project(&[lock]).path()), None);
        assert_eq!(
            setup(project(&[lock, ("node_modules/x", "")]).path()).as_deref(),
            Some("npm ci")
        );
    }
}
