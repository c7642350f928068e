//! The `check` tool, for an agent whose own sandbox keeps `flowsmith check` from the daemon.

use std::{sync::Arc, time::Duration};

use flowsmith_failure::Result;
use flowsmith_protocol::{
    CheckStatus, RunStatus, Verification,
    method::{RunRequest, RunStart, Standpoint},
};

use crate::{auth::new_token, daemon::Daemon};

/// Codex gives up on a tool after a minute.
const PATIENCE: Duration = Duration::from_secs(50);
const OUTPUT_BYTES: usize = 6_000;

impl Daemon {
    /// Joins the checks that are running in the folder, if some are.
    pub(crate) async fn check_for_agent(self: &Arc<Self>, at: Standpoint) -> Result<String> {
        let running = self.core.lock().runs.values().map(|live| live.run.summary()).find(|run| {
            let is_here = run.repos.iter().any(|repo| at.folder.starts_with(repo));
            run.workflow == "check" && run.status == RunStatus::Running && is_here
        });
        let id = match running {
            Some(run) => run.id,
            None => {
                let workflow = Some("builtin:check".into());
                let request =
                    RunRequest { folder: at.folder, workflow, env: at.env, ..Default::default() };
                self.start(RunStart { command: new_token(), request }).await?.id
            }
        };
        if tokio::time::timeout(PATIENCE, self.until_it_rests(id)).await.is_err() {
            return Ok(
                "The checks are still running. Edit nothing, and call this tool again.".into()
            );
        }
        let run = self.fresh_view(id).await?;
        let mut lines = vec![match run.verification {
            Verification::Verified => {
                "verified: every check passes on the files as they are.".into()
            }
            Verification::Failed => "failed: a check fails on the files as they are.".into(),
            Verification::Stale => {
                "stale: the files changed while the checks ran. Call this tool again.".into()
            }
            Verification::Unverified => format!(
                "unverified: {}.",
                run.error.as_deref().unwrap_or("the project has no checks")
            ),
        }];
        for check in run.projects.iter().flat_map(|project| &project.evidence) {
            lines.push(format!("[{}] {}", check.status, check.command));
            let output = check.output.as_deref().filter(|_| check.status == CheckStatus::Failed);
            lines.extend(output.map(|output| flowsmith_engine::tail(output, OUTPUT_BYTES).into()));
        }
        Ok(lines.join("\n"))
    }
}
