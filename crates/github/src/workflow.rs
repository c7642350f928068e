//! Writes a GitHub Actions workflow that runs a project's checks, with the tools that its files call for.

use std::path::Path;

use flowsmith_engine::from_yaml;
use flowsmith_failure::Result;
use flowsmith_home::{
    config::ProjectConfig,
    detect::{self, Files},
};
use flowsmith_protocol::rpc::Error;
use serde_json::Value;

/// The one job, whose name is what branch protection requires.
pub(crate) const JOB: &str = "checks";

enum Step {
    /// An action and its inputs.
    Uses(&'static str, Vec<(&'static str, &'static str)>),
    Run(String),
}

fn run(command: &str) -> Step {
    Step::Run(command.into())
}

pub(crate) fn write(root: &Path, branch: &str) -> Result<String> {
    let config = ProjectConfig::read(root)?;
    if let Some(Err(error)) = Files(root).text("package.json").map(|it| it.parse::<Value>()) {
        return Err(Error::invalid(format!("package.json is not valid JSON: {error}"))
            .hint("Mend it: CI could not install its packages."));
    }
    let checks = config.checks.unwrap_or_else(|| detect::checks(root));
    if checks.is_empty() {
        return Err(Error::refused(format!("{} has no checks for CI to run", root.display()))
            .hint("List its test commands under `checks:` in .flowsmith/config.yaml."));
    }
    let commands = checks.iter().chain(&config.setup);
    let words: Vec<_> = commands
        .flat_map(|it| it.split(|it: char| it.is_whitespace() || ";&|()".contains(it)))
        .collect();
    let (tools, installs) = preparation(root, &words);
    let installs = config.setup.map_or(installs, |own| vec![own]);
    let commands = installs.into_iter().chain(checks).filter(|it| !it.trim().is_empty());
    let checkout = Step::Uses("actions/checkout@v6", vec![("persist-credentials", "false")]);
    let steps = [checkout].into_iter().chain(tools).chain(commands.map(Step::Run));
    let steps: String = steps.map(|step| step.yaml()).collect();
    // These mean something in a filter.
    let branch = scalar(&branch.replace('+', "\\+").replace('!', "\\!"));
    Ok(format!(
        "name: CI

on:
  push:
    branches:
      - {branch}
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{{{ github.workflow }}}}-${{{{ github.ref }}}}
  cancel-in-progress: ${{{{ github.event_name == 'pull_request' }}}}

jobs:
  {JOB}:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
{steps}"
    ))
}

/// The steps that install tools, and the commands that install the project's packages. The runner has Rust and make.
fn preparation(root: &Path, words: &[&str]) -> (Vec<Step>, Vec<String>) {
    let (project, mut tools, mut installs) = (Files(root), Vec::new(), Vec::new());
    let calls = |names: &[&str]| names.iter().any(|name| words.contains(name));
    let version = |input_of_file, files: &[&'static str], usual| {
        vec![files.iter().find(|it| project.has(it)).map_or(usual, |file| (input_of_file, *file))]
    };
    if project.has("package.json") || calls(&["node", "npm", "npx", "pnpm", "yarn", "bun"]) {
        let node =
            version("node-version-file", &[".nvmrc", ".node-version"], ("node-version", "lts/*"));
        tools.push(Step::Uses("actions/setup-node@v6", node));
        let manager = project.manager();
        if manager == "bun" || calls(&["bun"]) {
            tools.push(Step::Uses("oven-sh/setup-bun@v2", Vec::new()));
        }
        if ["pnpm", "yarn"].contains(&manager) || calls(&["pnpm", "yarn"]) {
            tools.push(run("npm install --global --force corepack && corepack enable"));
        }
        let unlocked = project.has("package.json").then(|| format!("{manager} install"));
        installs.extend(detect::install(root).or(unlocked));
    }
    let pyproject = project.text("pyproject.toml");
    let requirements = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"];
    let requirements: Vec<_> = requirements.into_iter().filter(|it| project.has(it)).collect();
    if project.has("uv.lock") || calls(&["uv", "uvx"]) {
        tools.push(Step::Uses("astral-sh/setup-uv@v7", Vec::new()));
        installs.extend(project.has("uv.lock").then(|| "uv sync --locked --all-extras".into()));
    } else if pyproject.is_some()
        || project.has("setup.py")
        || !requirements.is_empty()
        || calls(&["python", "python3", "pytest", "pip"])
    {
        let python =
            version("python-version-file", &[".python-version"], ("python-version", "3.x"));
        tools.push(Step::Uses("actions/setup-python@v6", python));
        if project.has("poetry.lock") {
            tools.push(run("pipx install poetry"));
            installs.push("poetry install".into());
        } else {
            let is_package = project.has("setup.py")
                || pyproject
                    .is_some_and(|it| it.contains("[project]") || it.contains("[build-system]"));
            let wanted = (requirements.iter().map(|file| format!(" -r {file}")))
                .chain(is_package.then(|| " -e .".into()));
            installs.extend(
                Some(wanted.collect::<String>())
                    .filter(|it| !it.is_empty())
                    .map(|it| format!("python3 -m pip install{it}")),
            );
            let runners = ["pytest", "ruff", "mypy", "tox"].into_iter().filter(|it| calls(&[it]));
            let runners = runners.collect::<Vec<_>>().join(" ");
            tools.extend(
                (!runners.is_empty()).then(|| run(&format!("python3 -m pip install {runners}"))),
            );
        }
    }
    if project.has("go.mod") || calls(&["go"]) {
        let go = version("go-version-file", &["go.mod"], ("go-version", "stable"));
        tools.push(Step::Uses("actions/setup-go@v6", go));
    }
    if project.has("rust-toolchain.toml") || project.has("rust-toolchain") {
        tools.push(run("rustup toolchain install"));
    }
    if calls(&["just"]) {
        tools.push(Step::Uses("extractions/setup-just@v3", Vec::new()));
    }
    (tools, installs)
}

impl Step {
    fn yaml(&self) -> String {
        match self {
            Self::Run(command) => format!("      - run: {}\n", scalar(command.trim())),
            Self::Uses(action, inputs) => {
                let with = if inputs.is_empty() { "" } else { "        with:\n" };
                let inputs =
                    inputs.iter().map(|(name, value)| format!("          {name}: {value}\n"));
                format!("      - uses: {action}\n{with}{}", inputs.collect::<String>())
            }
        }
    }
}

/// Text that stays text, to YAML and to GitHub's expressions.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || " -_./=&".contains(it))
        && !text.ends_with(' ')
        && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"]
            .contains(&&*text.to_lowercase());
    if is_plain {
        return text.into();
    }
    let escaped = |it: char| match it {
        '"' | '\\' => format!("\\{it}"),
        '\n' => "\\n".into(),
        _ if it.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(it) => {
            format!("\\u{:04x}", u32::from(it))
        }
        _ => it.into(),
    };
    format!("\"{}\"", text.replace("${{", "${{ '$' }}{{").chars().map(escaped).collect::<String>())
}

/// What it means, whatever its line ends, comments and layout.
pub(crate) fn read(text: &str) -> Option<Value> {
    from_yaml("", text.trim_start_matches('\u{feff}')).ok()
}

/// Whether every pull request gets a check by our job's name. Requiring one that never comes would block them all.
pub(crate) fn has_job(text: &str) -> bool {
    let workflow = read(text).unwrap_or_default();
    let (on, job) = (&workflow["on"], &workflow["jobs"][JOB]);
    let is_on_all = match on {
        Value::Object(events) => events.get("pull_request").is_some_and(Value::is_null),
        Value::Array(events) => events.contains(&"pull_request".into()),
        event => event == "pull_request",
    };
    is_on_all && job["steps"].is_array() && job["name"].is_null() && job["strategy"].is_null()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn any_command_is_read_back_as_it_was(text in "[a-z &=.-]{1,6}|(?s).{1,12}|[a:#'\"\\\\\r\n\u{85}\u{2028} ]{1,8}") {
            let yaml = format!("run: {}\n", scalar(&text));
            prop_assert_eq!(read(&yaml), Some(serde_json::json!({"run": text})));
        }
    }
}
