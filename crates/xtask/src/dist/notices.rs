//! Finds the work of others that a program holds, crates and the cockpit's packages, and writes their notices.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::Value;

use super::{output, platform::Platform};
use crate::ROOT;

pub const FILE: &str = "THIRD-PARTY-NOTICES.txt";
const UNSHIPPED: [&str; 5] = ["node_modules", "examples", "test", "test_data", "tests"];
const EMBEDS_ITS_DEV_DEPENDENCIES: &str = "flowsmith-grammars";
const OPENING: &str = "\
This program holds the work of others, which is listed here with its licence and its source, and used unchanged,
except that the parse tables of tree-sitter's grammars are compressed.
The licences' texts follow the list; where a work offers a choice, it is never used under a GNU licence.
The program also holds Rust's standard library (MIT OR Apache-2.0), and may hold SQLite, which is in the public domain.
";

pub struct Work {
    /// With its version.
    pub name: String,
    pub licence: String,
    authors: String,
    source: String,
    folder: PathBuf,
}

/// For a package of the workspace of `manifest`. Only `flowsmith` holds the cockpit.
pub fn text(manifest: &str, package: &str, platforms: &[Platform]) -> Result<String> {
    let mut works = crates(manifest, package, platforms)?;
    if package == "flowsmith" {
        works.extend(cockpit()?);
    }
    let mut text = format!("{OPENING}\n");
    let mut users = BTreeMap::<String, BTreeSet<&str>>::new();
    for work in &works {
        writeln!(
            text,
            "{}",
            format!("{}  ({})  {}", work.name, work.licence, work.source).trim_end()
        )?;
        for licence in licences(work)? {
            users.entry(licence).or_default().insert(&work.name);
        }
    }
    let (heavy, light) = ("=".repeat(80), "-".repeat(80));
    for (licence, names) in users {
        write!(text, "\n{heavy}\n{}\n{light}\n{licence}\n", Vec::from_iter(names).join("\n"))?;
    }
    Ok(text)
}

/// The texts that a work comes with, also for what it has copied in, or else its authors and what it declares.
fn licences(work: &Work) -> Result<Vec<String>> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(third[-_]?party[-_]?)?((un)?licen[cs]e|copying|copyright|notice)")
            .expect("it is valid")
    });
    let is_code = |file: &Path| {
        let extension = file.extension().and_then(|it| it.to_str());
        matches!(extension, Some("rs" | "js" | "mjs" | "cjs" | "ts" | "map" | "toml" | "json"))
    };
    let mut walk = ignore::WalkBuilder::new(&work.folder);
    walk.standard_filters(false)
        .max_depth(Some(3))
        .filter_entry(|it| !UNSHIPPED.iter().any(|name| it.file_name() == *name));
    let mut texts = Vec::new();
    for entry in walk.build() {
        let entry = entry?;
        let file = entry.path();
        if NAME.is_match(&entry.file_name().to_string_lossy()) && file.is_file() && !is_code(file) {
            texts.push(String::from_utf8_lossy(&fs::read(file)?).replace('\r', "").trim().into());
        }
    }
    if texts.is_empty() {
        let authors = if work.authors.is_empty() { "its authors" } else { &work.authors };
        let mut text =
            format!("By {authors}, under {}. It comes with no licence file.", work.licence);
        if work.licence.contains("MIT") {
            let ours = fs::read_to_string(Path::new(ROOT).join("LICENSE"))?;
            let terms = ours.find("Permission is").context("LICENSE is not the MIT licence")?;
            write!(text, " The MIT licence's terms are:\n\n{}", ours[terms..].trim())?;
        }
        texts.push(text);
    }
    Ok(texts)
}

/// What is linked on any of the platforms, with the macros that write part of it.
fn crates(manifest: &str, package: &str, platforms: &[Platform]) -> Result<Vec<Work>> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--locked", "--format-version=1", "--manifest-path", manifest]);
    cargo.args(platforms.iter().flat_map(|platform| ["--filter-platform", platform.target]));
    let metadata: Value = serde_json::from_str(&output(cargo.current_dir(ROOT))?)?;
    let [packages, nodes] = [&metadata["packages"], &metadata["resolve"]["nodes"]]
        .map(|all| BTreeMap::from_iter(items(all).map(|it| (word(&it["id"]), it))));
    let root = packages.iter().find(|(_, it)| it["name"] == package && it["source"].is_null());
    let mut waiting = vec![*root.with_context(|| format!("{manifest} has no {package}"))?.0];
    let mut linked = BTreeSet::new();
    while let Some(id) = waiting.pop() {
        if linked.insert(id) {
            let embeds = packages[id]["name"] == EMBEDS_ITS_DEV_DEPENDENCIES;
            let is_held = |it: &Value| it["kind"].is_null() || (embeds && it["kind"] == "dev");
            let is_linked = |it: &&Value| items(&it["dep_kinds"]).any(is_held);
            waiting.extend(items(&nodes[id]["deps"]).filter(is_linked).map(|it| word(&it["pkg"])));
        }
    }
    let theirs = linked.iter().map(|id| packages[id]).filter(|it| !it["source"].is_null());
    let work = |it: &Value| Work {
        name: format!("{} {}", word(&it["name"]), word(&it["version"])),
        licence: word(&it["license"]).into(),
        authors: Vec::from_iter(items(&it["authors"]).map(word)).join(", "),
        source: word(&it["repository"]).into(),
        folder: Path::new(word(&it["manifest_path"])).with_file_name(""),
    };
    Ok(theirs.map(work).collect())
}

/// All that the cockpit's code can import. Vite adds a little code of its own to the bundle; its dependencies add none.
pub fn cockpit() -> Result<Vec<Work>> {
    let web = Path::new(ROOT).join("web");
    let lock = json(&web.join("package-lock.json"))?;
    let packages = &lock["packages"];
    let (mut waiting, mut found) = (vec![PathBuf::new()], BTreeSet::new());
    while let Some(place) = waiting.pop() {
        let needs = packages[&*place.to_string_lossy()]["dependencies"].as_object();
        for name in needs.into_iter().flat_map(|all| all.keys()) {
            let mut places = place.ancestors().map(|above| above.join("node_modules").join(name));
            let next = places.find(|it| packages.get(&*it.to_string_lossy()).is_some());
            let next = next.with_context(|| format!("web/package-lock.json lacks {name}"))?;
            if found.insert(next.clone()) && name != "vite" {
                waiting.push(next);
            }
        }
    }
    let work = |place: &PathBuf| {
        let (folder, locked) = (web.join(place), &packages[&*place.to_string_lossy()]);
        let it = json(&folder.join("package.json"))?;
        ensure!(
            it["version"] == locked["version"],
            "{} is stale; run `npm --prefix web ci`",
            folder.display()
        );
        let either = |field: &str, part| word(it[field].get(part).unwrap_or(&it[field])).into();
        Ok(Work {
            name: format!("{} {}", word(&it["name"]), word(&it["version"])),
            licence: either("license", "type"),
            authors: either("author", "name"),
            source: either("repository", "url"),
            folder,
        })
    };
    found.iter().map(work).collect()
}

fn json(file: &Path) -> Result<Value> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    serde_json::from_slice(&bytes).with_context(|| format!("{} is no JSON", file.display()))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
