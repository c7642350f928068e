//! Keeps many runs going while processes are killed, and then proves that nothing was lost, left or leaked.

mod census;
mod evidence;
mod kills;
mod person;
mod stage;
mod verdict;

use std::{
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use clap::Parser;
use fastrand::Rng;
use flowsmith_testkit::world::World;

use self::{
    person::Person,
    verdict::{Job, Verdict},
};

/// How long the runs that are under way at the end may take to finish.
const DRAIN: Duration = Duration::from_secs(600);

/// Keep runs going under random kills. FLOWSMITH_BINARY names a binary to use in place of a new release build.
#[derive(Parser)]
#[command(name = "cargo xtask soak", no_binary_name = true)]
struct Options {
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    minutes: u32,
    /// How many are under way at once
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=200))]
    runs: u32,
    /// Fixes the kills and the jobs, though not what each kill meets [default: a random one]
    #[arg(long)]
    seed: Option<u64>,
}

/// What the people and the killer share.
struct Soak {
    world: World,
    began: Instant,
    length: Duration,
    last_job: AtomicUsize,
    /// Clients that were killed in the middle of a command that changes something.
    cut_short: AtomicUsize,
    jobs: Mutex<Vec<Job>>,
}

impl Soak {
    fn is_over(&self) -> bool {
        self.began.elapsed() >= self.length
    }

    fn is_given_up(&self) -> bool {
        self.began.elapsed() >= self.length + DRAIN
    }

    fn jobs(&self) -> MutexGuard<'_, Vec<Job>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn say(&self, words: &str) {
        let seconds = self.began.elapsed().as_secs();
        println!("{:2}:{:02} {words}", seconds / 60, seconds % 60);
    }
}

pub fn run(arguments: &[String]) -> Result<()> {
    let Options { minutes, runs, seed } = Options::parse_from(arguments);
    let seed = seed.unwrap_or_else(|| fastrand::u32(..).into());
    let world = stage::world(&crate::release::build()?);
    println!("{minutes} minutes, {runs} runs at once, seed {seed}, in {}", world.root.display());
    let empty = census::at_start_up(&world)?;
    let soak = Soak {
        world,
        began: Instant::now(),
        length: Duration::from_secs(u64::from(minutes) * 60),
        last_job: 0.into(),
        cut_short: 0.into(),
        jobs: Mutex::default(),
    };
    let mut rng = Rng::with_seed(seed);
    let (kills, calm) = thread::scope(|scope| {
        for _ in 0..runs {
            let person = Person::new(&soak, rng.fork());
            scope.spawn(|| person.work());
        }
        kills::rage(&soak, rng.fork())
    });
    Person::new(&soak, rng.fork()).finish_strays()?;

    let world = &soak.world;
    let beside_daemon = census::left(world, census::Kind::is_work);
    world.run("flowsmith daemon stop");
    let after_stop = census::left(world, |_| true);
    let full = census::at_start_up(world)?;
    let found = evidence::gather(world)?;
    world.run("flowsmith daemon stop");

    let jobs = std::mem::take(&mut *soak.jobs());
    let cut_short = soak.cut_short.load(Ordering::Relaxed);
    println!("\nKilled: {kills}, and {cut_short} clients as they gave a command");
    let verdicts = [
        verdict::work(&found),
        verdict::commands(&jobs, &found),
        verdict::stores(&found),
        verdict::processes(&beside_daemon, &after_stop),
        verdict::flat(&calm),
        verdict::start_up(empty, full, found.runs.len()),
    ];
    verdicts.iter().for_each(|verdict| println!("{verdict}"));
    if verdicts.iter().any(Verdict::has_failed) {
        let root = soak.world.root.clone();
        // Dropping the world would delete the evidence.
        std::mem::forget(soak);
        bail!("the soak with seed {seed} failed; its files are kept in {}", root.display());
    }
    Ok(())
}
