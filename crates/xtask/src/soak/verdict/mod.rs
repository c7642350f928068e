//! Judges what a soak found. No IO.

use std::{collections::BTreeMap, fmt, time::Duration};

use super::evidence::Found;

/// A shorter calm is mostly the daemon's warming up.
const SHORTEST_CALM: Duration = Duration::from_secs(300);
const FEWEST_SAMPLES: usize = 40;

/// How much a figure of the busy daemon may grow: a tenth, and this much for what the runs are doing just then.
const BUSY_SLACK: Sample = Sample { pid: 0, anonymous: 1.0, descriptors: 8.0, threads: 4.0 };

/// How much more a new daemon may hold for its history. SQLite's cache is 2 MB.
const HISTORY_SLACK: Sample = Sample { pid: 0, anonymous: 3.0, descriptors: 2.0, threads: 2.0 };

/// The most faults of one verdict that are printed.
const SHOWN: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Merged,
    Aborted,
    /// Discarded, and brought back by `undo`.
    Restored,
}

/// What a person did about one task, and what Flowsmith acknowledged of it.
#[derive(Clone)]
pub struct Job {
    pub name: String,
    pub fate: Fate,
    /// The run, if its start was acknowledged.
    pub started: Option<String>,
    /// Commands after the start.
    pub acknowledged: usize,
    pub answered: Vec<String>,
    pub feedback: Vec<String>,
    /// Why it had to be resumed or tried again.
    pub setbacks: Vec<String>,
    /// What went wrong before the person's eyes.
    pub faults: Vec<String>,
}

impl Job {
    pub fn new(name: String, fate: Fate) -> Self {
        let [answered, feedback, setbacks, faults] = Default::default();
        Self { name, fate, started: None, acknowledged: 0, answered, feedback, setbacks, faults }
    }
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub pid: u64,
    /// In MB. Pages of files are left out, since the kernel maps and drops them as it likes.
    pub anonymous: f64,
    pub descriptors: f64,
    pub threads: f64,
}

impl Sample {
    fn figures(&self) -> [(&'static str, f64); 3] {
        [
            ("anonymous memory", self.anonymous),
            ("descriptors", self.descriptors),
            ("threads", self.threads),
        ]
    }

    fn median(samples: &[Self]) -> Self {
        let of = |figure: fn(&Self) -> f64| {
            let mut all: Vec<_> = samples.iter().map(figure).collect();
            all.sort_by(f64::total_cmp);
            all[all.len() / 2]
        };
        Self {
            pid: samples[0].pid,
            anonymous: of(|it| it.anonymous),
            descriptors: of(|it| it.descriptors),
            threads: of(|it| it.threads),
        }
    }

    fn growth_to(&self, later: &Self, factor: f64, slack: &Self) -> Vec<String> {
        let all = self.figures().into_iter().zip(later.figures()).zip(slack.figures());
        all.filter_map(|(((name, before), (_, after)), (_, slack))| {
            let most = before * factor + slack;
            (after > most)
                .then(|| format!("{name} grew from {before:.1} to {after:.1}, past {most:.1}"))
        })
        .collect()
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { anonymous, descriptors, threads, .. } = self;
        write!(f, "{anonymous:.1} MB, {descriptors} descriptors, {threads} threads")
    }
}

/// The stretch in which the daemon was spared.
pub struct Calm {
    pub length: Duration,
    pub samples: Vec<Sample>,
}

pub struct Verdict {
    claim: &'static str,
    figures: String,
    /// `None` if it cannot be judged.
    faults: Option<Vec<String>>,
}

impl Verdict {
    fn new(claim: &'static str, figures: String, faults: Vec<String>) -> Self {
        Self { claim, figures, faults: Some(faults) }
    }

    pub fn has_failed(&self) -> bool {
        self.faults.as_ref().is_some_and(|faults| !faults.is_empty())
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = match self.faults.as_deref() {
            None => "not judged".into(),
            Some([]) => "passed".into(),
            Some(faults) => format!("FAILED, with {} faults", faults.len()),
        };
        write!(f, "{}: {word}. {}", self.claim, self.figures)?;
        self.faults.iter().flatten().take(SHOWN).try_for_each(|fault| write!(f, "\n  - {fault}"))
    }
}

/// Every line that an agent wrote is on `main` once if its run merged, and otherwise in its worktree or branch alone.
pub fn work(found: &Found) -> Verdict {
    let mut faults = Vec::new();
    let merged =
        Vec::from_iter(found.runs.iter().filter(|run| run.work == "merged").map(|run| &run.job));
    for ((job, repo), edit) in &found.edits {
        let mut fault = |words: String| faults.push(format!("{job} in {repo}: {words}"));
        let is_merged = merged.contains(&job);
        if edit.landings != usize::from(is_merged) {
            fault(format!(
                "it landed {} times, and its run says merged: {is_merged}",
                edit.landings
            ));
        }
        if is_merged && edit.kept.is_some() {
            fault("its branch outlived the merge".into());
        }
        if !is_merged && !edit.on_main.is_empty() {
            fault("its file is on main unapproved".into());
        }
        let file = if is_merged { &edit.on_main } else { edit.kept.as_deref().unwrap_or_default() };
        for line in &edit.written {
            let count = file.lines().filter(|it| it == line).count();
            if count != 1 {
                fault(format!("the line {line} is there {count} times"));
            }
        }
    }
    let idle = found.runs.iter().filter(|run| !found.edits.keys().any(|(job, _)| *job == run.job));
    faults.extend(idle.map(|run| format!("{} has no edit in the ledger", run.job)));
    faults.extend(merged.is_empty().then(|| "no run merged".into()));
    let lines: usize = found.edits.values().map(|edit| edit.written.len()).sum();
    let (all, merged) = (found.runs.len(), merged.len());
    let figures = format!(
        "{lines} edits in {all} runs, of which {merged} merged and {} kept their work",
        all - merged
    );
    Verdict::new("No lost work", figures, faults)
}

/// Each acknowledged command took effect, no start made two runs, and each run ended as its person meant it to.
pub fn commands(jobs: &[Job], found: &Found) -> Verdict {
    let mut faults = Vec::new();
    let mut setbacks = BTreeMap::<_, usize>::new();
    for job in jobs {
        let mut fault = |words: String| faults.push(format!("{}: {words}", job.name));
        job.faults.iter().cloned().for_each(&mut fault);
        let runs: Vec<_> = found.runs.iter().filter(|run| run.job == job.name).collect();
        if runs.len() > 1 {
            fault(format!("one start made {} runs", runs.len()));
        }
        if let Some(id) = job.started.as_ref().filter(|&id| runs.iter().all(|run| run.id != *id)) {
            fault(format!("{id} was acknowledged and is gone"));
        }
        let meant = match job.fate {
            Fate::Merged => ["done", "merged"],
            Fate::Aborted | Fate::Restored => ["aborted", "open"],
        };
        for run in runs.iter().filter(|run| [&run.status, &run.work] != meant) {
            fault(format!(
                "{} is {} and {}, not {}",
                run.id,
                run.status,
                run.work,
                meant.join(" and ")
            ));
        }
        for feedback in job.feedback.iter().filter(|&it| !found.prompts.contains(it)) {
            fault(format!("no agent was told {feedback:?}"));
        }
        for why in &job.setbacks {
            *setbacks.entry(why.replace(char::is_numeric, "")).or_default() += 1;
        }
    }
    let count: usize =
        jobs.iter().map(|job| job.acknowledged + usize::from(job.started.is_some())).sum();
    let setbacks = String::from_iter(
        setbacks.iter().map(|(why, count)| format!("\n  {count} went on after: {why}")),
    );
    Verdict::new("No lost command", format!("{count} were acknowledged{setbacks}"), faults)
}

pub fn stores(found: &Found) -> Verdict {
    let figures =
        "Git's fsck, status and worktrees, SQLite's integrity check, and panics in the log";
    Verdict::new("No damage", figures.into(), found.damage.clone())
}

pub fn processes(beside_daemon: &[String], after_stop: &[String]) -> Verdict {
    let figures = format!(
        "{} beside the idle daemon, {} after its stop",
        beside_daemon.len(),
        after_stop.len()
    );
    Verdict::new("No process left", figures, [beside_daemon, after_stop].concat())
}

/// Compares the calm's last quarter with its second. In the first, the daemon warms up.
pub fn flat(Calm { length, samples }: &Calm) -> Verdict {
    let claim = "Flat memory";
    if *length < SHORTEST_CALM {
        let figures =
            format!("The daemon must be spared for {} s: soak for longer", SHORTEST_CALM.as_secs());
        return Verdict { claim, figures, faults: None };
    }
    if samples.len() < FEWEST_SAMPLES {
        return Verdict::new(claim, String::new(), vec![format!("only {} samples", samples.len())]);
    }
    let quarter = samples.len() / 4;
    let quarters = [0, 1, 2, 3].map(|it| Sample::median(&samples[it * quarter..][..quarter]));
    let mut faults = quarters[1].growth_to(&quarters[3], 1.1, &BUSY_SLACK);
    if samples[quarter..].iter().any(|sample| sample.pid != quarters[1].pid) {
        faults.push("the daemon ended although it was spared".into());
    }
    let medians = quarters.map(|it| it.to_string()).join("; ");
    Verdict::new(
        claim,
        format!("By quarters of one daemon's {} s: {medians}", length.as_secs()),
        faults,
    )
}

pub fn start_up(empty: Sample, full: Sample, runs: usize) -> Verdict {
    let figures = format!("A new daemon has {empty} with no history, and {full} with {runs} runs");
    Verdict::new("Flat start-up", figures, empty.growth_to(&full, 1.0, &HISTORY_SLACK))
}

#[cfg(test)]
mod tests;
