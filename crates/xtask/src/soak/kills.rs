//! Kills the world's processes at seeded moments, and samples the daemon while it is spared.

use std::{collections::BTreeMap, ops::Range, thread, time::Duration};

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};

use super::{
    Soak,
    census::{self, Kind, Process},
    verdict::Calm,
};

/// The part of the soak in which one daemon lives on. A kill would reset its memory, and so hide a leak.
const CALM: Range<f64> = 0.2..0.8;

/// Milliseconds between two kills.
const PAUSE: Range<u64> = 500..7500;

const VICTIMS: [(&str, &[Kind]); 6] = [
    ("agents", &[Kind::Agent]),
    ("checks", &[Kind::Check]),
    ("waiting clients", &[Kind::Client]),
    ("daemons", &[Kind::Daemon]),
    ("guards", &[Kind::Guard]),
    ("daemons with their guards", &[Kind::Guard, Kind::Daemon]),
];

/// How many of [`VICTIMS`] are also killed in the calm.
const ALWAYS: usize = 3;

/// Lasts as long as the soak. Returns a count of the kills, in words.
pub fn rage(soak: &Soak, mut rng: Rng) -> (String, Calm) {
    let mut counts = BTreeMap::from(VICTIMS.map(|(name, _)| (name, 0)));
    let mut calm = Calm { length: soak.length.mul_f64(CALM.end - CALM.start), samples: Vec::new() };
    let mut minute = 0;
    while !soak.is_over() {
        thread::sleep(Duration::from_millis(rng.u64(PAUSE)));
        let is_calm = CALM.contains(&soak.began.elapsed().div_duration_f64(soak.length));
        let (name, kinds) = VICTIMS[rng.usize(..if is_calm { ALWAYS } else { VICTIMS.len() })];
        let pick = rng.usize(..);
        let all = census::processes(&soak.world);
        let of = |kind| all.iter().filter(|it| it.kind == kind).collect::<Vec<_>>();
        let sample = daemon(&of(Kind::Daemon)).and_then(|pid| census::sample(pid).ok());
        calm.samples.extend(sample.filter(|_| is_calm));
        if let Some(sample) = sample.filter(|_| soak.began.elapsed().as_secs() / 60 > minute) {
            minute = soak.began.elapsed().as_secs() / 60;
            let (jobs, agents) = (soak.jobs().len(), of(Kind::Agent).len());
            soak.say(&format!(
                "{jobs} jobs over, {agents} agents; daemon {}: {sample}",
                sample.pid
            ));
        }
        let victim =
            |&kind| Some(of(kind)).and_then(|it| Some(it[pick.checked_rem(it.len())?].pid));
        let victims: Vec<_> = kinds.iter().filter_map(victim).filter_map(Pid::from_raw).collect();
        if victims.len() == kinds.len()
            && victims.iter().all(|&pid| kill_process(pid, Signal::KILL).is_ok())
        {
            *counts.entry(name).or_default() += 1;
        }
    }
    (VICTIMS.map(|(name, _)| format!("{} {name}", counts[name])).join(", "), calm)
}

/// `None` while several contend for the home, or while a child that has not yet run its program looks like one.
fn daemon(candidates: &[&Process]) -> Option<u64> {
    let [only] = candidates else { return None };
    only.pid.try_into().ok()
}
