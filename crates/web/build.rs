//! Builds `web/` inside `OUT_DIR`, so the checkout is never written, and lists its compressed files in `files.rs`.
//!
//! `FLOWSMITH_WEB_BUNDLE` names a copy that is already built, which is then used as it is.

#![expect(clippy::disallowed_methods, reason = "a script that waits for each child")]

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
};

use flate2::{Compression, write::GzEncoder};

const BUNDLE: &str = "FLOWSMITH_WEB_BUNDLE";
/// What is in `web/` and no input of the build.
const LEFT_OUT: [&str; 4] = ["node_modules", "dist", "e2e", "test-results"];
const NEEDED: &str = "Building the cockpit needs npm and Node.js 20.19, or 22.12 or later.";
const WAY_OUT: &str = "To build Flowsmith without the cockpit, add `--features headless`.";

fn main() {
    if let Err(error) = embed() {
        for line in error.to_string().lines().chain([WAY_OUT]) {
            println!("cargo::error={line}");
        }
    }
}

fn embed() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={BUNDLE}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let mut table = String::new();
    if env::var_os("CARGO_FEATURE_HEADLESS").is_none() {
        let bundle = bundle(&out)?;
        if !bundle.join("index.html").is_file() {
            return Err(io::Error::other(format!("{} has no index.html.", bundle.display())));
        }
        let packed = out.join("packed");
        remove(&packed)?;
        fs::create_dir(&packed)?;
        for (index, name) in files(&bundle, "")?.iter().enumerate() {
            let file = fs::File::create(packed.join(index.to_string()))?;
            let mut gzip = GzEncoder::new(file, Compression::best());
            gzip.write_all(&fs::read(bundle.join(name))?)?;
            gzip.finish()?;
            table += &format!(
                "({name:?}, include_bytes!(concat!(env!(\"OUT_DIR\"), \"/packed/{index}\"))),\n"
            );
        }
    }
    fs::write(out.join("files.rs"), format!("&[\n{table}]"))
}

fn bundle(out: &Path) -> io::Result<PathBuf> {
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it")).join("../..");
    if let Some(built) = env::var_os(BUNDLE).filter(|path| !path.is_empty()) {
        let built = root.join(built);
        println!("cargo::rerun-if-changed={}", built.display());
        return Ok(built);
    }
    require_node()?;
    let copy = out.join("web");
    fs::create_dir_all(&copy)?;
    for name in names(&copy)?.iter().filter(|name| *name != "node_modules") {
        remove(&copy.join(name))?;
    }
    let source = root.join("web");
    for name in names(&source)?.iter().filter(|name| !LEFT_OUT.contains(&name.as_str())) {
        println!("cargo::rerun-if-changed={}", source.join(name).display());
        for file in files(&source, name)? {
            let target = copy.join(&file);
            fs::create_dir_all(target.parent().expect("it is inside the copy"))?;
            fs::write(target, fs::read(source.join(&file))?)?;
        }
    }
    // Written last, and inside what `npm ci` empties first, so an interrupted install is repeated.
    let installed = copy.join("node_modules/.installed-lock");
    let lock = fs::read(copy.join("package-lock.json"))?;
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(&copy, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(&copy, &["run", "build"])?;
    Ok(copy.join("dist"))
}

fn require_node() -> io::Result<()> {
    let output = Command::new("node").arg("--version").output();
    let output = output.map_err(|error| io::Error::other(format!("{NEEDED}\nnode: {error}")))?;
    let version = String::from_utf8_lossy(&output.stdout);
    let numbers: Vec<u32> = version.trim().split(['v', '.']).flat_map(str::parse).collect();
    match numbers.first_chunk().map(|&[major, minor]| (major, minor)) {
        Some((20, 19..) | (22, 12..) | (23.., _)) => Ok(()),
        _ => Err(io::Error::other(format!("{NEEDED}\nThis Node.js is {}.", version.trim()))),
    }
}

fn npm(folder: &Path, args: &[&str]) -> io::Result<()> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let output =
        Command::new(npm).args(args).current_dir(folder).env("NODE_ENV", "production").output();
    let output = output.map_err(|error| io::Error::other(format!("{NEEDED}\nnpm: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Err(io::Error::other(format!("`npm {}` failed:\n{}", args.join(" "), said.trim())))
}

fn names(folder: &Path) -> io::Result<Vec<String>> {
    let entries = fs::read_dir(folder)?;
    entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

/// The files at or below `path`, relative to `top` and sorted.
fn files(top: &Path, path: &str) -> io::Result<Vec<String>> {
    if !top.join(path).is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut all = Vec::new();
    for name in names(&top.join(path))? {
        all.extend(files(top, format!("{path}/{name}").trim_start_matches('/'))?);
    }
    all.sort();
    Ok(all)
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
