//! The unfinished runs that could go on in place of a new one.

use flowsmith_engine::run::ProjectSpec;
use flowsmith_failure::Result;
use flowsmith_protocol::{RunStatus, RunSummary, WorkState};

use crate::daemon::Daemon;

/// Only a run's history tells whether it has a record, so no more than these are read.
const LOOKED_AT: usize = 10;
const OFFERED: usize = 3;

impl Daemon {
    /// Those with a record in any of the repositories, newest first.
    pub(super) fn resumable(&self, projects: &[(ProjectSpec, bool)]) -> Result<Vec<RunSummary>> {
        let mut core = self.core.lock();
        let unfinished = core.ledger.views_where("r", Some(LOOKED_AT), |run: &RunSummary| {
            let is_here = projects.iter().any(|(spec, _)| run.repos.contains(&spec.repo));
            is_here && run.status != RunStatus::Done && run.work == WorkState::Open
        })?;
        let has_record =
            |it: &RunSummary| core.run(it.id).is_ok_and(|it| crate::record::has_files(&it.run));
        let found = unfinished.into_iter().filter(has_record).take(OFFERED).collect();
        core.forget_idle();
        Ok(found)
    }
}
