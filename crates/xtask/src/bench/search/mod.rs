//! Benchmarks of code search, over folders of labelled questions.

mod corpus;
mod costs;
mod ranking;
mod tree;

use std::{
    env,
    path::{self, Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use flowsmith_testkit::world::World;
use serde::Deserialize;
use serde_json::Value;

use self::corpus::Corpus;
use super::speed::output;
use crate::ROOT;

const USAGE: &str = "usage: cargo xtask bench ranking|search [--baseline SCRIPT] [FOLDER]...";
const BASELINE: &str = "eval/search/fts5.py";
const TUNING: &str = "eval/search/tuning";
const HELD_OUT: &str = "eval/search/held-out";

struct Setup {
    binary: PathBuf,
    /// The script of plain FTS5.
    baseline: PathBuf,
    /// Each folder's name, with its projects.
    sets: Vec<(String, Vec<Corpus>)>,
}

#[derive(Deserialize)]
struct Hit {
    path: String,
    #[serde(default)]
    text: String,
}

pub fn ranking(arguments: &[String]) -> Result<()> {
    ranking::run(&Setup::new(arguments, &[TUNING, HELD_OUT])?)
}

pub fn costs(arguments: &[String]) -> Result<()> {
    costs::run(&Setup::new(arguments, &[TUNING])?)
}

pub fn ripgrep() -> Result<PathBuf> {
    which::which("rg").context("the baseline of `search` needs `rg`: install ripgrep")
}

impl Setup {
    /// `own` are the folders of this repository that serve if the arguments name none.
    fn new(arguments: &[String], own: &[&str]) -> Result<Self> {
        let (baseline, folders) = match arguments {
            [flag, script, folders @ ..] if flag == "--baseline" => (script.into(), folders),
            folders => (Path::new(ROOT).join(BASELINE), folders),
        };
        ensure!(!folders.iter().any(|it| it.starts_with('-')), USAGE);
        let (base, folders) = match folders {
            [] => (ROOT, own.to_vec()),
            named => ("", named.iter().map(String::as_str).collect()),
        };
        let set = |name: &str| Ok((name.into(), corpus::load(&Path::new(base).join(name))?));
        let sets = folders.into_iter().map(set).collect::<Result<_>>()?;
        Ok(Self { binary: existing(&super::binary())?, baseline: existing(&baseline)?, sets })
    }

    fn corpora(&self) -> impl Iterator<Item = &Corpus> {
        self.sets.iter().flat_map(|(_, corpora)| corpora)
    }

    fn keywords_only(&self) -> World {
        let world = World::new(&self.binary);
        world.settings("memory: {vectors: false}");
        world
    }

    /// With the model, and in the home that outlasts the run if one is named.
    fn with_kept_vectors(&self) -> Result<World> {
        let mut world = World::new(&self.binary).with_model();
        if let Some(home) = env::var_os("FLOWSMITH_BENCH_HOME") {
            world.home = path::absolute(home)?;
            world.env.insert("FLOWSMITH_HOME".into(), world.home.clone().into());
            // One that an interrupted run left may be of another build.
            world.run("flowsmith daemon stop");
        }
        Ok(world)
    }

    fn baseline(&self, world: &World, verb: &str, corpus: &Corpus) -> Command {
        let mut command = world.command("python3");
        command.arg(&self.baseline).arg(verb).arg(world.root.join(format!("{}.db", corpus.name)));
        command
    }
}

fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
}

fn flowsmith(world: &World, folder: &Path, arguments: &[&str]) -> Command {
    let mut command = world.command("flowsmith");
    command.current_dir(folder).args(arguments);
    command
}

/// The report of a finished index, and the milliseconds that it took.
fn index(world: &World, folder: &Path, flags: &[&str]) -> Result<(Value, f64)> {
    let start = Instant::now();
    let printed = output(flowsmith(world, folder, &["index", "--json"]).args(flags))?;
    let time = start.elapsed().as_secs_f64() * 1000.0;
    let view: Value = serde_json::from_slice(&printed)?;
    let is_whole = view["pending"] == 0 && view["files"].as_u64() > Some(0);
    ensure!(is_whole, "{} is not indexed: {view}", folder.display());
    Ok((view, time))
}

/// Like [`index`], and fails unless every passage has its vector.
fn embed(world: &World, folder: &Path) -> Result<(Value, f64)> {
    let (view, time) = index(world, folder, &["--wait"])?;
    let vectors = &view["vectors"];
    let is_whole = vectors["done"] == vectors["total"] && vectors["done"].as_u64() > Some(0);
    ensure!(is_whole, "{} lacks vectors: {vectors}", folder.display());
    Ok((view, time))
}

fn hits(command: &mut Command) -> Result<Vec<Hit>> {
    serde_json::from_slice(&output(command)?).with_context(|| format!("{command:?} gave no hits"))
}

fn search(world: &World, folder: &Path, flags: &[&str], query: &str) -> Result<Vec<Hit>> {
    hits(flowsmith(world, folder, &["search", "--json"]).args(flags).args(["--", query]))
}
