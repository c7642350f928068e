//! The processes of one world, and what its daemon holds.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use flowsmith_testkit::world::World;

use super::{stage::CHECK_SECONDS, verdict::Sample};
use crate::bench::megabytes;

/// How long a process that has been told to end may take.
const GRACE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Daemon,
    Guard,
    Agent,
    Check,
    Client,
    Other,
}

impl Kind {
    fn of(words: &[&str]) -> Self {
        let Some((program, arguments)) = words.split_first() else { return Self::Other };
        match (program.rsplit('/').next(), arguments) {
            (_, ["daemon", "serve"]) => Self::Daemon,
            (_, ["daemon", "guard"]) => Self::Guard,
            (_, ["scripted-agent", ..]) => Self::Agent,
            (Some("sleep"), [CHECK_SECONDS]) => Self::Check,
            (Some("flowsmith"), [.., "--json"]) => Self::Client,
            _ => Self::Other,
        }
    }

    pub fn is_work(self) -> bool {
        !matches!(self, Self::Daemon | Self::Guard)
    }
}

pub struct Process {
    pub pid: i32,
    pub kind: Kind,
    pub line: String,
}

/// Those whose environment or arguments name the world's own folder.
pub fn processes(world: &World) -> Vec<Process> {
    let root = world.root.to_string_lossy();
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ours = entries.filter_map(|entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let read = |name| {
            Some(String::from_utf8_lossy(&fs::read(entry.path().join(name)).ok()?).into_owned())
        };
        let line = read("cmdline")?;
        let words: Vec<_> = line.split_terminator('\0').collect();
        (line.contains(&*root) || read("environ")?.contains(&*root)).then(|| Process {
            pid,
            kind: Kind::of(&words),
            line: words.join(" "),
        })
    });
    ours.collect()
}

/// Describes the processes of those kinds that do not end by themselves.
pub fn left(world: &World, counts: impl Fn(Kind) -> bool) -> Vec<String> {
    let began = Instant::now();
    loop {
        let all = processes(world).into_iter().filter(|process| counts(process.kind));
        let left: Vec<_> = all.map(|Process { pid, line, .. }| format!("{pid} {line}")).collect();
        if left.is_empty() || began.elapsed() > GRACE {
            return left;
        }
        thread::sleep(Duration::from_millis(200));
    }
}

pub fn sample(pid: u64) -> Result<Sample> {
    let count = |name| fs::read_dir(format!("/proc/{pid}/{name}")).map(|all| all.count() as f64);
    Ok(Sample {
        pid,
        anonymous: megabytes(pid, "RssAnon")?,
        descriptors: count("fd")?,
        threads: count("task")?,
    })
}

/// A new daemon that has listed its runs and come to rest. None may be running.
pub fn at_start_up(world: &World) -> Result<Sample> {
    world.sh("flowsmith status");
    // Threads for blocking work leave after ten seconds.
    thread::sleep(Duration::from_secs(12));
    sample(world.daemon().context("the daemon did not start")?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_known_by_its_own_arguments_and_not_by_those_that_it_passes_on() {
        let kind = |line: &str| Kind::of(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(kind("/x/flowsmith-1.0 daemon serve"), Kind::Daemon);
        assert_eq!(kind("/x/flowsmith scripted-agent s.json"), Kind::Agent);
        assert_eq!(kind("bwrap -- /x/flowsmith scripted-agent s.json"), Kind::Other);
        assert_eq!(kind("/x/flowsmith wait r1 --json"), Kind::Client);
        assert_eq!([kind("sleep 1.5"), kind("sleep 999999")], [Kind::Check, Kind::Other]);
    }
}
