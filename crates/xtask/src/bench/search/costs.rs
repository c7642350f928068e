//! The time, processor time and memory that indexing and searching take.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{self, Command},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use flowsmith_testkit::world::World;

use super::{Setup, corpus::Corpus, embed, index, search, tree};
use crate::bench::{
    HEADING,
    memory::{megabytes, spent},
    report,
    speed::{medians, output, succeed},
};

/// For what needs a fresh home each time.
const ROUNDS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(30);
const BUILD_SCAN: &str = "cargo build --release --locked --package flowsmith-text --example scan";
const COMMIT: &str = "git config gc.auto 0; git add -A; git commit -qm files";

pub fn run(setup: &Setup) -> Result<()> {
    let files: usize = match env::var("FLOWSMITH_BENCH_FILES") {
        Ok(count) => count.parse().context("FLOWSMITH_BENCH_FILES is not a number")?,
        Err(_) => 50_000,
    };
    ensure!(files >= 10, "FLOWSMITH_BENCH_FILES is at least 10");
    let node = which::which("node").context("the baseline needs `node`")?;
    let ripgrep = super::ripgrep()?;
    let scan = setup.binary.with_file_name("examples").join("scan");
    if crate::release::named().is_none() {
        crate::run(BUILD_SCAN)?;
    }

    println!("{HEADING}");
    keyword_index(setup)?;
    warm_search(setup, &node)?;
    one_project(setup)?;
    large_tree(setup, files, &ripgrep)?;
    if !scan.is_file() {
        println!(
            "\nThe scan of vectors is not measured. It needs {}, from `{BUILD_SCAN}`.",
            scan.display()
        );
        return Ok(());
    }
    let row = output(Command::new(scan).arg((files * 20).to_string()))?;
    print!("{}", String::from_utf8(row)?);
    Ok(())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn peak(world: &World) -> Result<f64> {
    megabytes(world.daemon().context("no daemon")?, "VmHWM")
}

/// The processor time of the children that `body` waits for.
fn children(body: impl FnOnce() -> Result<()>) -> Result<f64> {
    let so_far = || spent(process::id().into()).map(|[_, children]| children);
    let before = so_far()?;
    body()?;
    Ok(so_far()? - before)
}

fn keyword_index(setup: &Setup) -> Result<()> {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let world = setup.keywords_only();
        let clients =
            children(|| setup.corpora().try_for_each(|it| index(&world, &it.root, &[]).map(drop)))?;
        ours.push(clients + spent(world.daemon().context("no daemon")?)?.iter().sum::<f64>());
        let baseline = |it: &Corpus| succeed(setup.baseline(&world, "index", it).arg(&it.root));
        theirs.push(children(|| setup.corpora().try_for_each(baseline))?);
    }
    let count = setup.corpora().count();
    let what = format!("The keyword index of {count} projects, processor time");
    report(&what, median(ours), ("plain FTS5", median(theirs)), "ms");
    Ok(())
}

/// Asks the next question at each call, so that no one answer is all that is timed.
fn asker<'a>(
    world: &'a World,
    folder: &'a Path,
    corpus: &'a Corpus,
) -> impl FnMut() -> Result<()> + 'a {
    let mut questions = corpus.questions.iter().cycle();
    move || search(world, folder, &[], &questions.next().context("no question")?.query).map(drop)
}

fn largest(setup: &Setup) -> Result<&Corpus> {
    let size = |corpus: &Corpus| -> Result<u64> {
        Ok(tree::files(&corpus.root)?.iter().map(|(_, bytes)| bytes).sum())
    };
    let sized = setup.corpora().map(|it| Ok((size(it)?, it))).collect::<Result<Vec<_>>>()?;
    Ok(sized.into_iter().max_by_key(|(bytes, _)| *bytes).context("no project")?.1)
}

fn warm_search(setup: &Setup, node: &Path) -> Result<()> {
    let (world, corpus) = (setup.with_kept_vectors()?, largest(setup)?);
    let (view, _) = embed(&world, &corpus.root)?;
    let [ours, theirs] = medians([&mut asker(&world, &corpus.root, corpus), &mut || {
        succeed(Command::new(node).env_clear().args(["-e", "0"]))
    }])?;
    let passages = &view["vectors"]["total"];
    let what = format!("A warm search of {} with vectors, {passages} passages", corpus.name);
    report(&what, ours, ("`node -e 0`", theirs), "ms");
    Ok(())
}

/// At each call, gives a file a new word and searches until that is found.
fn editor<'a>(world: &'a World, file: &Path) -> Result<impl FnMut() -> Result<()> + use<'a>> {
    let (file, mut edits) = (file.to_owned(), 0);
    let text = fs::read_to_string(&file)?;
    Ok(move || {
        edits += 1;
        let word = format!("edit{}", tree::word(edits));
        fs::write(&file, format!("{text}\n{word}\n"))?;
        let start = Instant::now();
        while !search(world, &world.repo, &[], &word)?.iter().any(|hit| hit.text.contains(&word)) {
            ensure!(start.elapsed() < PATIENCE, "an edit of {} is not found", file.display());
        }
        Ok(())
    })
}

fn second_worktree(world: &World) -> PathBuf {
    world.sh("git worktree add -q ../second");
    world.root.join("second")
}

/// With vectors, in a fresh home, on a copy of the first project.
fn one_project(setup: &Setup) -> Result<()> {
    let corpus = setup.corpora().next().context("no project")?;
    let name = &corpus.name;
    let world = World::new(&setup.binary).with_model();
    succeed(world.command("cp").arg("-R").arg(&corpus.root).arg(name))?;
    world.sh(&format!("{COMMIT}; flowsmith daemon start"));
    let idle = peak(&world)?;
    let (_, first) = embed(&world, &world.repo)?;
    let what = format!("The daemon's peak memory while embedding {name}");
    report(&what, peak(&world)?, ("before", idle), "MB");
    let (_, second) = embed(&world, &second_worktree(&world))?;
    let what = format!("Indexing a second worktree of {name}, with vectors");
    report(&what, second, ("the first", first), "ms");

    let file = world.repo.join(&tree::seeds([corpus].into_iter())?[0].path);
    let [edited, unchanged] =
        medians([&mut editor(&world, &file)?, &mut asker(&world, &world.repo, corpus)])?;
    let what = format!("From an edit to its hit in {name}, with vectors");
    report(&what, edited, ("a search alone", unchanged), "ms");
    Ok(())
}

/// A generated repository, with what its index took.
struct Grown {
    world: World,
    bytes: usize,
    times: Vec<f64>,
    peak: f64,
    files: usize,
}

impl Grown {
    fn new(setup: &Setup, seeds: &[tree::Seed], files: usize) -> Result<Self> {
        let world = setup.keywords_only();
        let bytes = tree::grow(&world.repo, seeds, files)?;
        world.sh(COMMIT);
        Ok(Self { world, bytes, times: Vec::new(), peak: 0.0, files })
    }

    fn index_afresh(&mut self) -> Result<()> {
        let world = &self.world;
        world.run("flowsmith daemon stop");
        world.sh(r#"rm -rf "$FLOWSMITH_HOME/index"; flowsmith daemon start"#);
        let (view, time) = index(world, &world.repo, &[])?;
        let parsed = view["parsed"].as_u64().unwrap_or_default() as usize;
        ensure!(parsed * 100 >= self.files * 99, "only {parsed} of {} files were read", self.files);
        self.times.push(time);
        self.peak = self.peak.max(peak(world)?);
        Ok(())
    }
}

/// By keywords alone: vectors for so many files would take hours.
fn large_tree(setup: &Setup, files: usize, ripgrep: &Path) -> Result<()> {
    let seeds = tree::seeds(setup.corpora())?;
    let mut large = Grown::new(setup, &seeds, files)?;
    let mut small = Grown::new(setup, &seeds, files / 10)?;
    for _ in 0..ROUNDS {
        large.index_afresh()?;
        small.index_afresh()?;
    }
    let (many, few) = (format!("{files} files"), format!("{} files", small.files));
    let (first, size) = (median(large.times), large.bytes as f64 / 1e6);
    let what = format!("The keyword index of {many}, {size:.0} MB");
    report(&what, first, (&few, median(small.times)), "ms");
    report("The daemon's peak memory meanwhile", large.peak, (&few, small.peak), "MB");

    let (large, small) = (&large.world, &small.world);
    let (mark, corpus) = (tree::mark(0), largest(setup)?);
    let [name, question, fewer, theirs] = medians([
        &mut || {
            let hits = search(large, &large.repo, &[], &mark)?;
            ensure!(hits.iter().any(|hit| hit.text.contains(&mark)), "{mark} is not found");
            Ok(())
        },
        &mut asker(large, &large.repo, corpus),
        &mut asker(small, &small.repo, corpus),
        &mut || succeed(large.command("env").arg(ripgrep).args(["-nF", &mark, "."])),
    ])?;
    report(&format!("A search of {many} for a rare name"), name, ("ripgrep", theirs), "ms");
    let what = format!("A search of {many} for a question");
    report(&what, question, ("ripgrep for the name", theirs), "ms");
    report(&what, question, (&few, fewer), "ms");

    let file = Path::new("part0").join(&seeds[0].path);
    let [ours, fewer] = medians([
        &mut editor(large, &large.repo.join(&file))?,
        &mut editor(small, &small.repo.join(&file))?,
    ])?;
    report(&format!("From an edit to its hit in {many}"), ours, (&few, fewer), "ms");

    let (_, second) = index(large, &second_worktree(large), &[])?;
    report(&format!("Indexing a second worktree of {many}"), second, ("the first", first), "ms");
    Ok(())
}
