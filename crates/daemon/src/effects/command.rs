//! Runs a shell command to its end, with its output in a log and the last of it in the result.

use std::{collections::VecDeque, ffi::OsString, path::Path, time::Duration};

use flowsmith_credentials::Redactor;
use flowsmith_engine::{
    Capability, Shell,
    run::{Outcome, Place, Ran},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_host::{Container, Env, Exit, Launch};
use flowsmith_protocol::{Confinement, LogId, Permit, Tier};
use flowsmith_sandbox::{DOCKER_PATIENCE, Network, Released, Starts, Step, Work};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::sync::CancellationToken;

use super::Job;
use crate::{
    auth::{Principal, TOKEN_VARIABLE, new_token},
    daemon::Daemon,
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
    /// A `run` step's permit narrows its work.
    pub(crate) step: Option<Step<'a>>,
    /// What people are told of it.
    pub(crate) confinement: Confinement,
    pub(crate) env: Env,
    pub(crate) variables: Vec<(OsString, OsString)>,
    pub(crate) redactor: Redactor,
    pub(crate) limit: Option<Duration>,
    pub(crate) cancel: &'a CancellationToken,
}

impl Job {
    pub(super) async fn command(
        &self,
        place: Place,
        shell: &Shell,
        permit: &Permit,
        log: LogId,
    ) -> Result<Outcome> {
        let folder = self.folder(place)?;
        let _editing = self.daemon.folders.edit(folder);
        let (work, step) =
            (self.step_work(folder, permit), Step { starts: Starts::Command, permit, folder });
        let ran =
            self.launch(shell, (folder, work, Some(step)), Some(&mut self.log(log)), None).await?;
        Ok(Outcome::Ran(ran))
    }

    /// What a command or an action has before its scopes narrow it.
    pub(super) fn step_work(&self, folder: &Path, permit: &Permit) -> Work {
        let network = if permit.has(Capability::Net) { Network::On } else { Network::Off };
        let mut work = Work {
            tier: self.spec.tier.unwrap_or_default(),
            network,
            git: permit.has(Capability::Git),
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
        work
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
        self.launch(shell, (folder, work, None), log, limit).await
    }

    async fn launch(
        &self,
        shell: &Shell,
        (folder, work, step): (&Path, Work, Option<Step<'_>>),
        log: Option<&mut LogWriter>,
        limit: Option<Duration>,
    ) -> Result<Ran> {
        let grant = self
            .daemon
            .tokens
            .grant(new_token(), Principal::Agent { run: Some(self.run), session: None });
        let env = self.env().await;
        let mut variables = self.variables(&env, folder);
        // With a token, it could search the files that it may not read.
        if !step.is_some_and(|step| step.is_narrowed()) {
            variables.push((TOKEN_VARIABLE.into(), (&grant.token).into()));
        }
        if let Some(step) = step {
            let given = self.given(step.permit).await?;
            let values = shell.variables_with(|wanted| given.value(wanted))?;
            variables.extend(values.into_iter().map(|(name, value)| (name.into(), value.into())));
            variables.extend(given.variables());
        }
        let (confinement, cancel) = (self.spec.confinement, &self.cancel);
        let redactor = self.redactor().await?;
        let execution = Execution {
            shell,
            folder,
            work,
            step,
            confinement,
            env,
            variables,
            redactor,
            limit,
            cancel,
        };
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
        let Execution {
            shell,
            folder,
            work,
            step,
            confinement,
            env,
            variables,
            redactor,
            limit,
            cancel,
        } = execution;
        let _released = Released(&self.paths, &work.owner);
        let hold = self.warden().hold(&work, step, confinement, &env).await?;
        let container = hold.container();
        let mut launch =
            Launch::new(shell.program(), folder, env.clone()).arg("-c").arg(&shell.script);
        launch.extra_env.extend(variables);
        launch.extra_env.extend(shell.variables().map(|(name, value)| (name.into(), value.into())));
        launch.extra_env.extend(hold.variables());
        launch.stdin = container.is_some();
        let mut process =
            self.host.spawn(launch.confined(hold.cell.confined.clone())).explained()?;

        // The two streams together could spell what neither does.
        let all = Mutex::new((log, VecDeque::new(), None, redactor.stream()));
        let keep = |bytes: &[u8], is_last| {
            let (log, tail, fault, both) = &mut *all.lock();
            let bytes = both.pass(bytes, is_last);
            keep_tail(tail, &bytes, OUTPUT_BYTES);
            // The command goes on without its log: stopping it halfway could lose more.
            if let Some(Err(error)) =
                log.as_mut().filter(|_| !bytes.is_empty()).map(|log| log.bytes(&bytes))
            {
                *fault = Some(error);
            }
        };
        let read_stdout = drain(process.stdout.take(), &redactor, STDOUT_BYTES, keep);
        let read_stderr = drain(process.stderr.take(), &redactor, OUTPUT_BYTES, keep);
        let finish = async {
            let in_time = tokio::time::timeout(limit.unwrap_or(Duration::MAX), process.wait());
            let exit = cancel.run_until_cancelled(in_time).await.and_then(Result::ok);
            if exit.is_none() {
                process.stop(GRACE).await;
            }
            if let Some(container) = container.filter(|_| !matches!(exit, Some(Exit::Code(_)))) {
                let _ =
                    tokio::time::timeout(DOCKER_PATIENCE, container.remove(&self.host, &env)).await;
            }
            exit
        };
        let (exit, stdout, stderr) = tokio::join!(finish, read_stdout, read_stderr);
        keep(b"", true);
        let output = String::from_utf8_lossy(all.lock().1.make_contiguous()).into_owned();
        if container.is_some() && exit == Some(Exit::Code(Container::NOT_STARTED)) {
            return Err(self.warden().no_docker(&output));
        }
        let has_failed = exit.is_some_and(|exit| !exit.success());
        if let Some(advice) =
            hold.refused().or_else(|| has_failed.then(|| hold.advice(work.tier, &output))?)
        {
            keep(format!("\n{advice}\n").as_bytes(), true);
        }
        let (_, tail, fault, _) = all.into_inner();
        let text = |bytes: VecDeque<u8>| String::from_utf8_lossy(&Vec::from(bytes)).into_owned();
        let note =
            fault.map(|error| format!("\n(The log is incomplete: {error})")).unwrap_or_default();
        Ok(Ran {
            exit_code: exit.map(|exit| exit.code()),
            stdout: text(stdout),
            stderr: text(stderr),
            output: text(tail) + &note,
        })
    }
}

/// Gives `keep` all that comes, redacted, and returns the last `limit` bytes of it.
async fn drain(
    pipe: Option<impl AsyncRead + Unpin>,
    redactor: &Redactor,
    limit: usize,
    keep: impl Fn(&[u8], bool),
) -> VecDeque<u8> {
    let (mut tail, mut stream) = (VecDeque::new(), redactor.stream());
    let Some(mut pipe) = pipe else { return tail };
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    loop {
        let is_last = !pipe.read_buf(&mut chunk).await.is_ok_and(|length| length > 0);
        let shown = stream.pass(&chunk, is_last);
        keep_tail(&mut tail, &shown, limit);
        keep(&shown, false);
        if is_last {
            return tail;
        }
        chunk.clear();
    }
}

fn keep_tail(tail: &mut VecDeque<u8>, bytes: &[u8], limit: usize) {
    tail.extend(bytes);
    tail.drain(..tail.len().saturating_sub(limit));
}
