//! Installs a release in each way, as an ordinary user with an empty home, outside the checkout and with no network.
//! Each copy must merge the demo's work, name itself in hooks and services, and serve a cockpit that shows the run.

use std::{
    env, fs,
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use flowsmith_testkit::real::isolated_with;
use serde_json::Value;

use super::{SUMS, archive, deb, given, names, notices, npm, output, platform::Platform};
use crate::{ROOT, e2e};

/// Holds the downloads and every home.
const PLACE: &str = "FLOWSMITH_TRIAL";
/// The Node.js on the caller's PATH. The tests' own is in a folder that another user may not read.
const NODE: &str = "FLOWSMITH_TRIAL_NODE";
const NOBODY: u32 = 65534;

pub fn run(release: &Path, from_git: bool) -> Result<()> {
    let place = tempfile::Builder::new().prefix("flowsmith-trial-").tempdir()?;
    fs::set_permissions(&place, fs::Permissions::from_mode(0o755))?;
    let downloads = place.path().join("downloads");
    fs::create_dir(&downloads)?;
    for name in names(release)? {
        fs::copy(release.join(&name), downloads.join(&name))?;
    }
    output(Command::new("sha256sum").args(["--check", "--strict", SUMS]).current_dir(&downloads))?;
    if from_git {
        build_from_git(&downloads.join("cargo"))?;
    }
    output(Command::new("chmod").args(["-R", "a+rX"]).arg(&downloads))?;
    let node = which::which("node").context("no Node.js is on PATH")?;
    let mut variables = vec![
        (PLACE, place.path().into()),
        (NODE, node.into()),
        (e2e::CHROMIUM, e2e::chromium()?.into()),
    ];
    if let Some(shots) = given(e2e::SHOTS) {
        variables.push((e2e::SHOTS, std::path::absolute(shots)?.into()));
    }
    ensure!(
        isolated_with(&variables, || unreachable!("that process starts at `inside`")),
        "the trial failed"
    );
    Ok(())
}

/// The caller builds it, since the toolchain and the registries' settings are theirs.
fn build_from_git(root: &Path) -> Result<()> {
    let url = format!("file://{}", Path::new(ROOT).canonicalize()?.display());
    let mut cargo = Command::new("cargo");
    cargo.args(["install", "--locked", "--git", &url, "flowsmith", "--root"]).arg(root);
    cargo.env_remove("FLOWSMITH_WEB_BUNDLE").env_remove("CARGO_TARGET_DIR").current_dir("/");
    ensure!(
        cargo.status().context("cannot start cargo")?.success(),
        "`cargo install --git {url}` failed"
    );
    Ok(())
}

pub fn inside() -> Result<()> {
    isolated_with(&[], || try_each().inspect_err(|error| println!("{error:#}")).is_ok());
    Ok(())
}

fn try_each() -> Result<()> {
    let place = given(PLACE).context("only `cargo xtask dist --check` can start this")?;
    let host = Platform::host()?;
    let (top, notices) = (archive::name(host), notices::FILE);
    // Each name, how to install it, and where the real binary then is.
    let mut ways = vec![
        (
            "archive",
            format!(
                "tar xf \"$DOWNLOADS/{top}.tar.gz\"; install -D {top}/flowsmith .local/bin/flowsmith
                 cd {top}; test -s LICENSE; test -s {notices}; test -s completions/zsh/_flowsmith"
            ),
            ".local/bin/flowsmith".to_owned(),
        ),
        (
            "deb",
            format!(
                "dpkg-deb --raw-extract \"$DOWNLOADS/{}\" root; cd root; md5sum --check --quiet DEBIAN/md5sums
                 cd usr/share; test -s doc/flowsmith/copyright; test -s doc/flowsmith/{notices}
                 bash -c '. bash-completion/completions/flowsmith; complete -p flowsmith'",
                deb::name(host.debian.context("Debian has no name for this machine")?)
            ),
            "root/usr/bin/flowsmith".into(),
        ),
        (
            "npm",
            format!(
                "npm install --global --prefix .local --offline --ignore-scripts \"$DOWNLOADS/{}\"
                 cd .local/lib/node_modules/flowsmith; test -s LICENSE; test -s {notices}",
                npm::name()
            ),
            format!(".local/lib/node_modules/flowsmith/binaries/{}/flowsmith", host.node.join("-")),
        ),
    ];
    if place.join("downloads/cargo").exists() {
        let install = "install -D \"$DOWNLOADS/cargo/bin/flowsmith\" .local/bin/flowsmith";
        ways.push(("git", install.into(), ".local/bin/flowsmith".into()));
    }

    let mut users = Vec::new();
    for (name, install, binary) in ways {
        let user = User::new(&place, name)?;
        user.sh(&install)
            .and_then(|_| try_one(&user, &binary))
            .with_context(|| format!("from {name}"))?;
        println!("{name}: the demo merged its work");
        users.push((name, user));
    }
    let mut browser = Command::new("node");
    browser.arg(Path::new(ROOT).join("packaging/cockpit.mjs"));
    for (name, user) in &users {
        browser.arg(name).arg(
            user.json("flowsmith open --no-browser --json")?["url"]
                .as_str()
                .context("no address")?,
        );
    }
    print!("{}", output(&mut browser)?);
    Ok(())
}

fn try_one(user: &User, binary: &str) -> Result<()> {
    ensure!(user.sh("id -u")?.trim() != "0", "the user is root");
    let run = user.json("flowsmith demo --yes --json")?;
    ensure!(
        run["verification"] == "verified" && run["work"] == "merged",
        "the demo ended as {run}"
    );
    let repository = "cd .local/share/flowsmith/demo/*";
    let landed = user.sh(&format!("{repository}; git rev-parse main; sh users.sh 3"))?;
    let commit = run["projects"][0]["landed"].as_str().unwrap_or_default();
    ensure!(landed == format!("{commit}\ngrace\n"), "main is not the merged work: {landed}");

    let binary = user.home.join(binary).canonicalize()?.display().to_string();
    let service = user.json("flowsmith daemon install --dry-run --json")?;
    let unit = service["definition"].as_str().unwrap_or_default();
    ensure!(
        unit.contains(&format!("\"{binary}\"")),
        "the service does not start {binary}:\n{unit}"
    );
    let wired = user
        .json(&format!("{repository}; flowsmith init --yes --agent claude >&2; cat .mcp.json"))?;
    let command = wired["mcpServers"]["flowsmith"]["command"].as_str().unwrap_or_default();
    let found = user.sh(&format!("realpath \"$(command -v '{command}')\""))?;
    ensure!(found.trim() == binary, "`init` names {command}, which is not {binary}");
    let hook = user.json(&format!("{repository}; cat .claude/settings.json"))?;
    let hook = hook["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap_or_default();
    ensure!(
        hook.trim_start_matches(['\'', '"']).starts_with(command),
        "the hook is `{hook}`, not {command}"
    );
    Ok(())
}

/// The caller, or `nobody` in place of root. Their daemon stops when this is dropped.
struct User {
    home: PathBuf,
    downloads: PathBuf,
    is_nobody: bool,
}

impl User {
    fn new(place: &Path, name: &str) -> Result<Self> {
        let home = place.join(format!("{name} 用户"));
        fs::create_dir(&home)?;
        let is_nobody = home.metadata()?.uid() == 0;
        if is_nobody {
            chown(&home, Some(NOBODY), Some(NOBODY))?;
        }
        Ok(Self { home, downloads: place.join("downloads"), is_nobody })
    }

    fn sh(&self, script: &str) -> Result<String> {
        let node = given(NODE).context("Node.js is not named")?.with_file_name("");
        let own = [".local/bin", "root/usr/bin"].map(|folder| self.home.join(folder));
        let path =
            env::join_paths(own.into_iter().chain([node, "/usr/bin".into(), "/bin".into()]))?;
        let mut shell = Command::new("setpriv");
        if self.is_nobody {
            shell.args([
                &format!("--reuid={NOBODY}"),
                &format!("--regid={NOBODY}"),
                "--clear-groups",
            ]);
        }
        shell.args(["sh", "-ec", script]).current_dir(&self.home).env_clear();
        output(shell.env("HOME", &self.home).env("PATH", path).env("DOWNLOADS", &self.downloads))
    }

    fn json(&self, script: &str) -> Result<Value> {
        serde_json::from_str(&self.sh(script)?)
            .with_context(|| format!("`{script}` printed no JSON"))
    }
}

impl Drop for User {
    fn drop(&mut self) {
        // It fails only where nothing was installed.
        let _ = self.sh("flowsmith daemon stop");
    }
}
