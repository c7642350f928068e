//! Starts one run after another and sees each to its end, with the commands that a person would give.

use std::{
    io::{self, Seek},
    sync::atomic::Ordering,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use serde_json::Value;

use super::{
    Soak, evidence,
    stage::REPOS,
    verdict::{Fate, Job},
};

/// One command in this many has its client killed.
const CUT_ONE_IN: u8 = 4;

/// More commands than any job needs.
const MOST_COMMANDS: usize = 300;

pub struct Person<'a> {
    soak: &'a Soak,
    rng: Rng,
}

impl<'a> Person<'a> {
    pub fn new(soak: &'a Soak, rng: Rng) -> Self {
        Self { soak, rng }
    }

    pub fn work(mut self) {
        // So that the runs are not in step.
        thread::sleep(Duration::from_millis(self.rng.u64(..15_000)));
        while !self.soak.is_over() {
            let number = self.soak.last_job.fetch_add(1, Ordering::Relaxed) + 1;
            let fate = match self.rng.u8(..10) {
                0 => Fate::Aborted,
                1 => Fate::Restored,
                _ => Fate::Merged,
            };
            let mut job = Job::new(format!("job-{number}"), fate);
            let outcome = self.start(&mut job).and_then(|run| match run {
                Some(run) => self.follow(&mut job, &run),
                None => Ok(()),
            });
            self.close(job, outcome);
        }
    }

    /// Ends the runs that began only after their client's death.
    pub fn finish_strays(mut self) -> Result<()> {
        for run in evidence::runs(&self.soak.world)?.iter().filter(|run| !run.has_ended()) {
            let place = self.soak.jobs().iter().position(|job| job.name == run.job);
            let mut job = self.soak.jobs().remove(place.context("a run belongs to no job")?);
            let outcome = self.follow(&mut job, &run.id);
            self.close(job, outcome);
        }
        Ok(())
    }

    fn close(&self, mut job: Job, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.soak.say(&format!("{}: {error:#}", job.name));
            job.faults.push(format!("{error:#}"));
        }
        self.soak.jobs().push(job);
    }

    fn start(&mut self, job: &mut Job) -> Result<Option<String>> {
        let count = if self.rng.u8(..5) == 0 { 2 } else { 1 };
        let repos = self.rng.choose_multiple(REPOS, count);
        let repos: Vec<_> = repos.iter().map(|repo| format!("--repo=../{repo}")).collect();
        let mut words = vec!["run", &job.name, "--detach"];
        words.extend(repos.iter().map(String::as_str));
        if let Some(run) = self.command(&words)? {
            job.started = Some(text(&run["id"]));
            return Ok(job.started.clone());
        }
        thread::sleep(Duration::from_secs(2));
        let listed = self.client(&["status", "--limit=200"], None)?.unwrap_or_default();
        let mut runs = listed["runs"].as_array().into_iter().flatten();
        Ok(runs.find(|run| run["task"] == job.name).map(|run| text(&run["id"])))
    }

    fn follow(&mut self, job: &mut Job, id: &str) -> Result<()> {
        let mut wants_more = self.rng.u8(..5) == 0;
        // Whether a discard has been seen to hold, and whether one was acknowledged.
        let (mut was_discarded, mut must_be_discarded) = (false, false);
        for _ in 0..MOST_COMMANDS {
            let Some(run) = self.client(&["wait", id], None)? else { continue };
            let (status, work) = (text(&run["status"]), text(&run["work"]));
            ensure!(!must_be_discarded || work == "discarded", "{id} forgot its discard");
            must_be_discarded = false;
            let gate = &run["gates"][0];
            let gate_id = text(&gate["id"]);
            ensure!(!job.answered.contains(&gate_id), "{id} forgot the answer to {gate_id}");
            let offers = |word: &str| {
                let all =
                    [&gate["actions"], &gate["choices"]].into_iter().filter_map(Value::as_array);
                all.flatten().any(|it| it == word || it["id"] == word)
            };
            let feedback = format!("feedback-at-{gate_id}.");
            let words = match (status.as_str(), gate["kind"].as_str()) {
                _ if work == "discarded" => {
                    was_discarded = true;
                    vec!["undo", id]
                }
                _ if was_discarded => return Ok(()),
                ("done" | "aborted", _) => return Ok(()),
                ("failed", _) => vec!["resume", id],
                (_, Some("approval")) if wants_more || !offers("approve") => {
                    vec!["send-back", &gate_id, "-m", &feedback]
                }
                (_, Some("approval")) => match job.fate {
                    Fate::Merged => vec!["approve", &gate_id],
                    Fate::Aborted => vec!["abort", id],
                    Fate::Restored => vec!["discard", id],
                },
                (_, Some(_)) if offers("retry") => vec!["answer", &gate_id, "retry"],
                (_, Some(_)) => bail!("{id} has a gate that no kill explains: {gate}"),
                (_, None) => continue,
            };
            if matches!(words[0], "resume" | "answer") {
                let why = if gate.is_null() { &run["error"] } else { &gate["title"] };
                job.setbacks.push(text(why));
            }
            if self.command(&words)?.is_none() {
                continue;
            }
            job.acknowledged += 1;
            if words[1] == gate_id {
                job.answered.push(gate_id.clone());
            }
            match words[0] {
                "send-back" => {
                    wants_more = false;
                    job.feedback.push(feedback.clone());
                }
                "discard" => must_be_discarded = true,
                _ => {}
            }
        }
        bail!("{id} has not ended after {MOST_COMMANDS} commands")
    }

    /// A command that changes something. `None` if it was not acknowledged, and so may or may not take effect.
    fn command(&mut self, words: &[&str]) -> Result<Option<Value>> {
        // From 1 to 32 ms, and mostly short, as commands are.
        let life = Duration::from_millis(1).mul_f64(32_f64.powf(self.rng.f64()));
        let is_cut = self.rng.u8(..CUT_ONE_IN) == 0 && !self.soak.is_over();
        self.client(words, is_cut.then_some(life))
    }

    /// What the client printed, unless it was killed or refused.
    fn client(&self, words: &[&str], life: Option<Duration>) -> Result<Option<Value>> {
        let mut output = tempfile::tempfile()?;
        let mut command = self.soak.world.command("flowsmith");
        command.args(words).arg("--json").stdout(output.try_clone()?);
        let (mut child, began) =
            (command.stderr(std::process::Stdio::null()).spawn()?, Instant::now());
        thread::sleep(life.unwrap_or_default());
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if life.is_some() || self.soak.is_given_up() {
                child.kill()?;
                ensure!(life.is_some(), "`{}` has not ended", words.join(" "));
                self.soak.cut_short.fetch_add(1, Ordering::Relaxed);
                break child.wait()?;
            }
            thread::sleep(
                (began.elapsed() / 10).clamp(Duration::from_millis(10), Duration::from_millis(250)),
            );
        };
        if status.code().is_none() {
            return Ok(None);
        }
        output.rewind()?;
        let printed = io::read_to_string(output)?;
        let value: Value = serde_json::from_str(&printed).with_context(|| {
            format!("`{}` ended with {status} and printed {printed:?}", words.join(" "))
        })?;
        // A run's own `error` is a text.
        if value["error"].is_object() {
            self.soak.say(&format!(
                "`{}` was refused: {}",
                words.join(" "),
                value["error"]["message"]
            ));
            thread::sleep(Duration::from_secs(1));
            return Ok(None);
        }
        Ok(Some(value))
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
