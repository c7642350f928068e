//! The home folder as a whole: its size, its export, old logs, and handing it to a newer release.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use flowsmith_archive::Home;
use flowsmith_engine::run::Recovery;
use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_git::Git;
use flowsmith_home::Paths;
use flowsmith_protocol::{
    Item, LogId, RunId,
    method::{DataExport, DataPart, Exported, TerminalList},
};

use crate::{daemon::Daemon, desk::require_absolute};

const CLEANED_LOG: &str = "This log was removed by `flowsmith clean --logs`.\n";

/// This program's release. A debug build poses as the one that `FLOWSMITH_RELEASE` names.
pub fn release() -> String {
    let posed = cfg!(debug_assertions).then(|| std::env::var("FLOWSMITH_RELEASE").ok());
    posed.flatten().unwrap_or(env!("CARGO_PKG_VERSION").into())
}

/// Call it inside a runtime.
pub fn archive(paths: &Paths, git: Git) -> Home {
    let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
    let runtime = tokio::runtime::Handle::current();
    Home { data: real(&paths.home), settings: real(&paths.settings), git, runtime }
}

/// Refuses a home that is not this release's to change, and touches nothing.
pub(crate) fn require_usable(paths: &Paths) -> Result<()> {
    flowsmith_archive::require_no_half_import(&paths.home)?;
    flowsmith_store::require_known(&paths.database()).explained()
}

/// A folder stands for a file in it that is named after the time.
pub async fn export(home: Home, mut path: PathBuf, secrets: bool) -> Result<Exported> {
    if path.is_dir() {
        path.push(format!(
            "flowsmith-{}.jsonl",
            jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S")
        ));
    }
    blocking(move || home.export(&path, secrets)).await
}

impl Daemon {
    pub(crate) async fn data_usage(&self) -> Result<Vec<DataPart>> {
        let home = self.paths.home.clone();
        blocking(move || Ok(flowsmith_archive::usage(&home))).await
    }

    pub(crate) async fn export(
        &self,
        DataExport { path, secrets }: DataExport,
    ) -> Result<Exported> {
        let own = PathBuf::from(self.env.get(OsStr::new("HOME")).cloned().unwrap_or_default());
        let path = match path {
            Some(path) => path.strip_prefix("~").map(|rest| own.join(rest)).unwrap_or(path),
            None => Some(own.join("Downloads")).filter(|it| it.is_dir()).unwrap_or(own),
        };
        require_absolute(&path)?;
        export(
            crate::data::archive(&self.paths, self.git.with_env(self.env_or_own(None).await)),
            path,
            secrets,
        )
        .await
    }

    /// Puts a line in place of each log of a run that has ended, and gives the bytes that they had.
    pub(crate) fn clean_logs(&self, run: RunId, dry_run: bool) -> Result<u64> {
        // Held throughout, so that nobody sets the run going meanwhile.
        let mut core = self.core.lock();
        let (run, mut bytes) = (&core.run(run)?.run, 0);
        for log in run.logs.iter().map(|it| it.log).filter(|_| run.status().has_ended()) {
            let line = match log {
                LogId::Output(..) => CLEANED_LOG.into(),
                LogId::Turn(..) => {
                    serde_json::to_string(&Item::Output { text: CLEANED_LOG.into() }).explained()?
                        + "\n"
                }
            };
            let path = self.paths.log(log);
            let length = flowsmith_archive::size_of(&path);
            if length > line.len() as u64 {
                bytes += length;
                if !dry_run {
                    std::fs::write(&path, line).cannot("write", &path)?;
                }
            }
        }
        Ok(bytes)
    }

    /// Stops, or gives the work that a restart would end or have to ask about.
    pub(crate) async fn retire(&self) -> Result<Vec<String>> {
        let terminals = self.list_terminals(TerminalList {}).await?;
        let core = self.core.lock();
        let runs = core.runs.values().map(|live| &live.run).filter(|run| {
            run.effects().any(|(_, effect)| matches!(effect.recovery(), Recovery::Ask))
        });
        let chats = core.sessions.iter().filter(|(_, live)| {
            live.session.run.is_none() && live.session.is_pending(live.session.message.number)
        });
        let mut busy =
            Vec::from_iter(runs.map(|run| format!("a step of {} that cannot be repeated", run.id)));
        busy.extend(chats.map(|(id, _)| format!("a turn of {id}")));
        busy.extend(
            terminals.iter().filter(|it| !it.ended).map(|it| format!("the terminal {}", it.id)),
        );
        if busy.is_empty() {
            // Under the lock, so that no such work begins in between.
            self.stopping.cancel();
        }
        Ok(busy)
    }
}
