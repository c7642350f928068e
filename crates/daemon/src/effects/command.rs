//! Runs a shell command to its end, with its output in a log and the last of it in the result.

use std::{collections::VecDeque, ffi::OsString, path::Path, time::Duration};

use flowsmith_engine::{
    Capability, Shell,
    run::{Outcome, Place, Ran},
};
use flowsmith_host::{Env, Launch};
use flowsmith_protocol::{Confinement, LogId, Tier};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::sync::CancellationToken;

use super::Job;
use crate::{
    auth::{Principal, TOKEN_VARIABLE, new_token},
    confine::{Cell, Network, Work, denial},
    daemon::Daemon,
    failure::{Explained, Result},
    logs::LogWriter,
};

/// How much of a command's standard output later steps can read.
const STDOUT_BYTES: usize = 1 << 20;
/// How much of what a command printed goes to agents and gates.
const OUTPUT_BYTES: usize = 16 << 10;
const CHUNK_BYTES: usize = 32 << 10;
/// The time between asking a command to stop and killing it.
const GRACE: Duration = Duration::from_secs(2);

/// A command, with where and how it runs.
pub(crate) struct Execution<'a> {
    pub(crate) shell: &'a Shell,
    pub(crate) folder: &'a Path,
    pub(crate) work: Work,
    /// What people are told of it.
    pub(crate) confinement: Confinement,
    pub(crate) env: Env,
    pub(crate) variables: Vec<(OsString, OsString)>,
    pub(crate) limit: Option<Duration>,
    pub(crate) cancel: &'a CancellationToken,
}

impl Job {
    pub(super) async fn command(
        &self,
        place: Place,
        shell: &Shell,
        needs: &[Capability],
        log: LogId,
    ) -> Result<Outcome> {
        let folder = self.folder(place)?;
        let _editing = self.daemon.folders.edit(folder);
        let network = if needs.contains(&Capability::Net) { Network::On } else { Network::Off };
        let mut work = Work {
            tier: self.spec.tier.unwrap_or_default(),
            network,
            git: needs.contains(&Capability::Git),
            ..self.work(folder)
        };
        let is_closed = |folder: &std::path::PathBuf| {
            let mut specs = self.projects.iter().map(|project| &project.spec);
            specs.any(|spec| {
                let name = spec.fork_of.map_or(&spec.name, |own| &self.projects[own].spec.name);
                spec.folder == *folder && !self.spec.plan.may_change(name)
            })
        };
        work.visible.extend(work.folders.extract_if(.., |folder| is_closed(folder)));
        Ok(Outcome::Ran(self.launch(shell, (folder, work), Some(&mut self.log(log)), None).await?))
    }

    /// Runs a check or a set-up. It writes its build output even in a read-only run.
    pub(super) async fn shell(
        &self,
        shell: &Shell,
        folder: &Path,
        log: Option<&mut LogWriter>,
        limit: Option<Duration>,
    ) -> Result<Ran> {
        let mut work = Work {
            tier: self.spec.tier.unwrap_or_default().max(Tier::WorkspaceWrite),
            network: Network::ByProject,
            ..self.work(folder)
        };
        self.daemon.unconfine_if_listed(shell, &mut work)?;
        self.launch(shell, (folder, work), log, limit).await
    }

    async fn launch(
        &self,
        shell: &Shell,
        (folder, work): (&Path, Work),
        log: Option<&mut LogWriter>,
        limit: Option<Duration>,
    ) -> Result<Ran> {
        let grant = self
            .daemon
            .tokens
            .grant(new_token(), Principal::Agent { run: Some(self.run), session: None });
        let env = self.env().await;
        let mut variables = self.variables(&env, folder);
        variables.push((TOKEN_VARIABLE.into(), (&grant.token).into()));
        let (confinement, cancel) = (self.spec.confinement, &self.cancel);
        let execution =
            Execution { shell, folder, work, confinement, env, variables, limit, cancel };
        self.daemon.execute(execution, log).await
    }
}

impl Daemon {
    /// A project's trusted settings can name a check or set-up that needs no sandbox.
    pub(crate) fn unconfine_if_listed(&self, shell: &Shell, work: &mut Work) -> Result<()> {
        for repo in &work.repos {
            let listed = self.trusted_sandbox(repo)?.unconfined;
            if listed.iter().any(|command| command.trim() == shell.script.trim()) {
                work.tier = Tier::FullAccess;
            }
        }
        Ok(())
    }

    /// Returns once the command and all that it started are gone.
    pub(crate) async fn execute(
        &self,
        execution: Execution<'_>,
        log: Option<&mut LogWriter>,
    ) -> Result<Ran> {
        let Execution { shell, folder, work, confinement, env, variables, limit, cancel } =
            execution;
        let mut launch = Launch::shell(&shell.script, folder, env);
        launch.extra_env.extend(variables);
        launch.extra_env.extend(shell.variables().map(|(name, value)| (name.into(), value.into())));
        let Cell { confined, variables } = self.confine(&work, confinement, &launch.env).await?;
        launch.extra_env.extend(variables);
        let mut process = self.host.spawn(launch.confined(confined.clone())).explained()?;

        let all = Mutex::new((log, VecDeque::new(), None));
        let keep = |bytes: &[u8]| {
            let (log, tail, fault) = &mut *all.lock();
            keep_tail(tail, bytes, OUTPUT_BYTES);
            // The command goes on without its log: stopping it halfway could lose more.
            if let Some(Err(error)) = log.as_mut().map(|log| log.bytes(bytes)) {
                *fault = Some(error);
            }
        };
        let mut stdout = VecDeque::new();
        let read_stdout = drain(process.stdout.take(), |bytes| {
            keep_tail(&mut stdout, bytes, STDOUT_BYTES);
            keep(bytes);
        });
        let read_stderr = drain(process.stderr.take(), keep);
        let finish = async {
            let in_time = tokio::time::timeout(limit.unwrap_or(Duration::MAX), process.wait());
            let exit = cancel.run_until_cancelled(in_time).await.and_then(Result::ok);
            if exit.is_none() {
                process.stop(GRACE).await;
            }
            exit
        };
        let (exit, (), ()) = tokio::join!(finish, read_stdout, read_stderr);
        self.release(&work.owner);
        let output = String::from_utf8_lossy(all.lock().1.make_contiguous()).into_owned();
        if let Some(advice) = confined
            .filter(|_| exit.is_some_and(|exit| !exit.success()))
            .and_then(|confined| denial(&confined, work.tier, &output))
        {
            keep(format!("\n{advice}\n").as_bytes());
        }
        let (_, tail, fault) = all.into_inner();
        let text = |bytes: VecDeque<u8>| String::from_utf8_lossy(&Vec::from(bytes)).into_owned();
        let note =
            fault.map(|error| format!("\n(The log is incomplete: {error})")).unwrap_or_default();
        Ok(Ran {
            exit_code: exit.map(|exit| exit.code()),
            stdout: text(stdout),
            output: text(tail) + &note,
        })
    }
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>, mut keep: impl FnMut(&[u8])) {
    let Some(mut pipe) = pipe else { return };
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    while pipe.read_buf(&mut chunk).await.is_ok_and(|length| length > 0) {
        keep(&chunk);
        chunk.clear();
    }
}

fn keep_tail(tail: &mut VecDeque<u8>, bytes: &[u8], limit: usize) {
    tail.extend(bytes);
    tail.drain(..tail.len().saturating_sub(limit));
}
