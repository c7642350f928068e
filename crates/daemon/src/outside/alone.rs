//! What a hook finds out in its own process, with or without a daemon. It only reads our files.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::SystemTime,
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_git::Git;
use flowsmith_home::{
    Paths,
    config::{ProjectConfig, UserConfig},
    detect, is_checkout,
};
use flowsmith_hooks::{Gates, Proof};
use flowsmith_host::{Env, Host, now};
use flowsmith_lessons::Pick;
use flowsmith_memory::{Memory, Query, Sight};
use flowsmith_protocol::{
    EvidenceView, Isolation, Reach, Timestamp, Verification,
    method::{Told, Wish},
    rpc::Error,
};

use super::search_of;
use crate::{
    ledger::Ledger,
    recall::{HITS_PER_QUERY, RELEVANT},
};

/// Evidence is looked for in so many of the latest runs, and in so many of those that checked this folder.
const RUNS_LISTED: usize = 500;
const RUNS_READ: usize = 20;

#[derive(Clone)]
pub struct Alone {
    pub paths: Paths,
    /// The real path of a checkout's top, or of a plain folder.
    pub top: PathBuf,
    pub env: Env,
}

impl Alone {
    pub fn gates(&self) -> Result<Gates> {
        Ok(ProjectConfig::read(&self.top)?
            .gates
            .over(UserConfig::read(&self.paths.config())?.gates))
    }

    fn git(&self) -> Git {
        Git::new(Host::new("hook"), self.env.clone())
    }

    /// By keywords alone, and of other branches' learnings only those that the daemon has seen land.
    pub async fn recall(self, wish: Wish) -> Result<Told> {
        let Some((queries, known)) = search_of(&wish) else { return Ok(Told::default()) };
        let budget = UserConfig::read(&self.paths.config())?.memory.recall;
        let git = self.git();
        let checkout =
            is_checkout(&self.top).then(|| git.checkout(&self.top)).transpose().explained()?;
        let name = crate::memory::memory_name(&self.paths, &self.top, checkout.as_ref())?;
        let Some(file) = name
            .map(|name| crate::memory::memory_file(&self.paths, &name))
            .filter(|file| file.exists())
        else {
            return Ok(Told::default());
        };
        let (memory, mut stints) = blocking(move || {
            let memory = Memory::open(&file).explained()?;
            memory.stints(false).explained().map(|stints| (memory, stints))
        })
        .await?;
        if !stints.is_empty() {
            let branch = git.branch_of(&self.top).await.explained()?;
            stints.retain(|stint| {
                stint.reach == Reach::Branch && branch.is_some() && stint.branch == branch
            });
        }
        let sight =
            Sight { top: self.top, stints: stints.iter().map(|it| it.id).collect(), now: now() };
        let found = blocking(move || {
            let query = |text| Query {
                text,
                vector: None,
                filter: Default::default(),
                limit: HITS_PER_QUERY,
                threshold: Some(RELEVANT),
            };
            queries
                .into_iter()
                .map(|text| memory.search(&sight, &query(text)).explained())
                .collect::<Result<Vec<_>>>()
        });
        let pick = Pick::of(found.await?.concat(), known.iter().cloned().collect(), budget);
        Ok(pick.map(Told::from).unwrap_or_default())
    }

    pub async fn proof(self, since: Option<Timestamp>) -> Result<Proof> {
        if !is_checkout(&self.top) {
            return Err(Error::refused("the folder is no git repository"));
        }
        let checks =
            ProjectConfig::read(&self.top)?.checks.unwrap_or_else(|| detect::checks(&self.top));
        let (git, residue) = (self.git(), self.paths.clone().resolved()?.residue(&self.top));
        let tree = git.snapshot(&self.top, Some(&residue)).await.explained()?.tree;
        let mut paths = BTreeSet::new();
        if let Some(since) = since {
            let repo = git.repo(&self.top);
            // The first has what was committed since, and the second a file that was committed and then deleted.
            for base in [repo.commit_before(since / 1000).await, repo.head().await] {
                let files = repo.changed(&base.explained()?, &tree).await.explained()?;
                paths.extend(files.into_iter().map(|it| self.top.join(it.change.path)));
            }
        }
        let dated = |path: PathBuf| last_written(&path).map(|at| (path, at));
        let changed = paths.into_iter().filter_map(dated).collect();
        let results = blocking(move || self.results()).await?;
        let passes = |check: &String| {
            let result =
                results.iter().find(|it| it.command == *check && it.tree.as_ref() == Some(&tree));
            result.map(|it| it.exit_code == Some(0))
        };
        let with = |outcome| {
            checks.iter().filter(|check| passes(check) == outcome).cloned().collect::<Vec<_>>()
        };
        let (verification, wanting) = match (with(Some(false)), with(None)) {
            _ if checks.is_empty() => (Verification::Unverified, Vec::new()),
            (failed, _) if !failed.is_empty() => (Verification::Failed, failed),
            (_, unrun) if !unrun.is_empty() => (Verification::Stale, unrun),
            _ => (Verification::Verified, Vec::new()),
        };
        Ok(Proof { tree, verification, wanting, changed })
    }

    /// Of the checks that have run in this folder, newest first. It blocks.
    fn results(&self) -> Result<Vec<EvidenceView>> {
        if !self.paths.database().exists() {
            return Ok(Vec::new());
        }
        let ledger = Ledger::open_to_read(&self.paths.database())?;
        let runs = ledger.runs(Some(RUNS_LISTED))?.into_iter();
        let here =
            runs.filter(|run| run.isolation == Isolation::None && run.repos.contains(&self.top));
        let mut results = Vec::new();
        for summary in here.take(RUNS_READ) {
            let projects = ledger.load_run(summary.id)?.view(Vec::new()).projects;
            results.extend(
                projects.into_iter().filter(|it| it.repo == self.top).flat_map(|it| it.evidence),
            );
        }
        Ok(results)
    }
}

/// For a file that has gone, that is when the folder changed that held it.
fn last_written(path: &Path) -> Option<Timestamp> {
    let found = path.ancestors().find_map(|path| path.symlink_metadata().ok())?;
    let since = flowsmith_host::changed_at(&found).duration_since(SystemTime::UNIX_EPOCH).ok()?;
    Some(since.as_millis() as Timestamp)
}
