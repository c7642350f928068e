//! `dist`: packs a release into `target/dist`, and tries it as a new user would. It runs on Linux, for every platform.

mod archive;
mod contents;
mod deb;
mod notices;
mod npm;
mod platform;
#[cfg(test)]
mod tests;
mod trial;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use flowsmith_testkit::real::is_isolated;

use self::{
    contents::Contents,
    platform::{Binary, Platform},
};
use crate::{ROOT, e2e::given, release};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SUMS: &str = "SHA256SUMS";

/// Pack a release into target/dist. FLOWSMITH_BINARY names a binary to pack in place of a new release build.
#[derive(Parser)]
#[command(name = "cargo xtask dist", no_binary_name = true)]
struct Options {
    /// Pack each FOLDER/TARGET/flowsmith and build nothing; this machine's must be among them
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    /// Add the desktop app's installers in this folder, with their notices
    #[arg(long, value_name = "FOLDER")]
    desktop: Option<PathBuf>,
    /// Strip the binary and compress lightly, for trying a debug build
    #[arg(long)]
    fast: bool,
    /// Install each package as a new user, run the demo and load the cockpit
    #[arg(long)]
    check: bool,
    /// Also try the last commit through `cargo install --git`, which is one more release build
    #[arg(long, requires = "check")]
    git: bool,
}

pub fn run(arguments: &[String]) -> Result<()> {
    // The trial starts this program again, in a network of its own.
    if is_isolated() {
        return trial::inside();
    }
    let options = Options::parse_from(arguments);
    let host = Platform::host()?;
    let target =
        Path::new(ROOT).canonicalize()?.join(given("CARGO_TARGET_DIR").unwrap_or("target".into()));
    if !Path::new(ROOT).join("web/node_modules/.package-lock.json").exists() {
        crate::run("npm --prefix web ci --include=dev --ignore-scripts --no-audit --no-fund")?;
    }
    let mut binaries = match &options.from {
        Some(folder) => Binary::all_in(folder)?,
        None => vec![Binary::new(host, release::build()?)?],
    };

    fs::create_dir_all(&target)?;
    let stage = tempfile::Builder::new().prefix("dist-").tempdir_in(&target)?;
    let own = binaries.iter_mut().find(|binary| binary.platform == host);
    let own = own.with_context(|| format!("the completions need a binary for {}", host.target))?;
    let mut copy = Command::new(if options.fast { "strip" } else { "install" });
    // Artifacts lose their mode on the way.
    let runnable = stage.path().join("flowsmith");
    output(copy.arg(&own.path).args(options.fast.then_some("-o")).arg(&runnable))?;
    own.path = runnable.clone();

    let platforms = Vec::from_iter(binaries.iter().map(|binary| binary.platform));
    let contents = Contents::gather(&runnable, &platforms, stage.path(), options.fast)?;
    let made = stage.path().join("made");
    fs::create_dir(&made)?;
    pack(&contents, &binaries, &made)?;
    if let Some(folder) = &options.desktop {
        add_desktop(folder, &platforms, &made)?;
    }
    sum(&made)?;

    // Only a whole release takes the place of the last.
    let out = target.join("dist");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    fs::rename(made, &out)?;
    drop(stage);
    for name in names(&out)? {
        let file = out.join(name);
        println!("{:6.1} MB  {}", file.metadata()?.len() as f64 / 1e6, file.display());
    }
    if options.check { trial::run(&out, options.git) } else { Ok(()) }
}

fn pack(contents: &Contents, binaries: &[Binary], out: &Path) -> Result<()> {
    for binary in binaries {
        archive::pack(contents, binary, out)?;
        deb::pack(contents, binary, out)?;
    }
    npm::pack(contents, binaries, out)
}

fn add_desktop(folder: &Path, platforms: &[Platform], out: &Path) -> Result<()> {
    for name in names(folder)? {
        ensure!(!out.join(&name).exists(), "the release has a {name} already");
        fs::copy(folder.join(&name), out.join(&name))
            .with_context(|| format!("cannot copy {name}"))?;
    }
    let text = notices::text("desktop/Cargo.toml", "flowsmith-desktop", platforms)?;
    Ok(fs::write(out.join(format!("flowsmith-desktop-{}", notices::FILE)), text)?)
}

fn sum(out: &Path) -> Result<()> {
    let sums = output(Command::new("sha256sum").args(names(out)?).current_dir(out))?;
    Ok(fs::write(out.join(SUMS), sums)?)
}

/// What is in a folder, sorted.
fn names(folder: &Path) -> Result<Vec<String>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// The standard output of a command that must succeed.
fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let done = command.stdin(Stdio::null()).output();
    let done = done.with_context(|| format!("cannot start {program}"))?;
    let [said, complaint] = [&done.stdout, &done.stderr].map(|it| String::from_utf8_lossy(it));
    let words = Vec::from_iter(command.get_args().map(|word| word.to_string_lossy())).join(" ");
    ensure!(
        done.status.success(),
        "`{program} {words}` failed ({}):\n{said}{complaint}",
        done.status
    );
    Ok(said.into_owned())
}
