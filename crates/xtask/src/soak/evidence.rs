//! Reads what is there at the end: from git, SQLite and the files themselves, not from what Flowsmith says of them.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};
use flowsmith_testkit::world::World;
use rusqlite::{Connection, OpenFlags};
use serde::Deserialize;

use super::stage::{LEDGER, REPOS};

#[derive(Clone, Default)]
pub struct Found {
    pub runs: Vec<Run>,
    /// By job and repository.
    pub edits: BTreeMap<(String, String), Edit>,
    /// All that the agents were told.
    pub prompts: String,
    /// What git, SQLite and the daemon's log complain of.
    pub damage: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub struct Run {
    pub id: String,
    #[serde(rename = "task")]
    pub job: String,
    pub status: String,
    pub work: String,
}

impl Run {
    pub fn has_ended(&self) -> bool {
        !matches!(self.status.as_str(), "running" | "waiting")
    }
}

/// One job's file in one repository.
#[derive(Clone, Default)]
pub struct Edit {
    /// The lines that its agents said they had written.
    pub written: Vec<String>,
    /// The commits of `main` that are named after the job.
    pub landings: usize,
    pub on_main: String,
    /// As its worktree has it, or else its branch. `None` if it has neither.
    pub kept: Option<String>,
}

pub fn runs(world: &World) -> Result<Vec<Run>> {
    let mut listed = world.run("flowsmith status --limit 1000000 --json").json();
    serde_json::from_value(listed["runs"].take()).context("cannot list the runs")
}

pub fn gather(world: &World) -> Result<Found> {
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let mut found = Found {
        runs: runs(world)?,
        prompts: read(&world.root.join("prompts.jsonl")),
        ..Found::default()
    };
    for line in read(&world.root.join(LEDGER)).lines() {
        let [job, repo, text] = line.split(' ').collect::<Vec<_>>()[..] else {
            anyhow::bail!("the ledger has the line {line:?}")
        };
        found.edits.entry((job.into(), repo.into())).or_default().written.push(text.into());
    }
    for repo in REPOS {
        let git = |words: &str| world.run(&format!("git -C ../{repo} {words}"));
        let (subjects, branches) = (git("log --format=%s main").stdout, git(BRANCHES).stdout);
        for ((job, _), edit) in found.edits.iter_mut().filter(|((_, it), _)| it == repo) {
            edit.landings = subjects.lines().filter(|subject| subject == job).count();
            // The checkout is held to `main` below.
            edit.on_main = read(&world.root.join(repo).join("edits").join(job));
            let mut branches = branches.lines().filter_map(|line| line.split_once(' '));
            edit.kept =
                branches.find(|(name, _)| name.ends_with(&format!("-{job}"))).map(|it| match it {
                    (branch, "") => git(&format!("show {branch}:edits/{job}")).stdout,
                    (_, worktree) => read(&Path::new(worktree).join("edits").join(job)),
                });
        }
        for words in
            ["fsck --full --strict --no-dangling", "status --porcelain", "worktree prune -nv"]
        {
            let said = git(words);
            if said.code != Some(0) || !said.stdout.is_empty() || !said.stderr.is_empty() {
                found.damage.push(said.to_string());
            }
        }
    }
    let database = Connection::open_with_flags(
        world.home.join("flowsmith.db"),
        OpenFlags::SQLITE_OPEN_READ_ONLY,
    )?;
    let integrity: String = database.query_row("PRAGMA integrity_check", [], |row| row.get(0))?;
    found.damage.extend((integrity != "ok").then(|| format!("flowsmith.db: {integrity}")));
    let log = read(&world.home.join("daemon.log"));
    found.damage.extend(log.lines().filter(|line| line.contains("panicked")).map(String::from));
    Ok(found)
}

const BRANCHES: &str = "branch --format='%(refname:short) %(worktreepath)'";
