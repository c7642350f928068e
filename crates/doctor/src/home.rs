//! The probes of the daemon, of its home folder, and of the processes that it has left.

use std::{
    fs::{self, File},
    io::{ErrorKind, Read, Seek, SeekFrom},
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_host::{Host, Lock, listener_pid};
use flowsmith_protocol::{
    method::Health::{Failed, Warning},
    rpc::{Error, Reason},
};

use crate::{
    Doctor, Pulse,
    cure::Cure,
    finding::{Finding, count, last_words},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const NO_ROOM: u64 = 100_000_000;
const LITTLE_ROOM: u64 = 1_000_000_000;
const NAMED: usize = 10;
pub(crate) const FIX: &str = "Run `flowsmith doctor --fix`.";

/// Who has the home.
pub(crate) enum Holder {
    /// With its lock, unless no daemon has ever made that.
    Nobody(Option<Lock>),
    Process(u32),
    Unseen,
}

impl Holder {
    /// The daemon whose work must be spared.
    pub(crate) fn daemon(&self) -> Result<Option<u32>> {
        match self {
            Self::Nobody(_) => Ok(None),
            Self::Process(pid) => Ok(Some(*pid)),
            Self::Unseen => Err(Error::refused("a daemon that cannot be found holds the home")),
        }
    }
}

impl Doctor {
    pub(crate) async fn holder(&self) -> Result<Holder> {
        for socket in [self.paths.socket(), self.paths.agent_socket()] {
            if let Some(pid) = listener_pid(&socket).await {
                return Ok(Holder::Process(pid));
            }
        }
        let lock = self.paths.lock();
        if !lock.try_exists().cannot("find", &lock)? {
            return Ok(Holder::Nobody(None));
        }
        let lock = Lock::try_acquire(&lock).explained()?;
        Ok(lock.map_or(Holder::Unseen, |lock| Holder::Nobody(Some(lock))))
    }

    /// A host with the mark of this home's daemon. It must start nothing.
    pub(crate) fn marked(&self) -> Host {
        Host::new(self.paths.mark())
    }

    pub(crate) async fn daemon(&self) -> Result<Vec<Finding>> {
        const AFTER: &str = "The next command starts another, and runs go on.";
        let (who, end) = match (&self.pulse, self.holder().await) {
            (Pulse::Answers(view), _) if view.version == VERSION => {
                return Ok(vec![Finding::ok(format!(
                    "{VERSION}, process {}, at {}",
                    view.pid, view.url
                ))]);
            }
            (Pulse::Answers(view), _) => {
                let seen = format!(
                    "the daemon is release {}, and this command is {VERSION}",
                    view.version
                );
                return Ok(vec![Finding::new(
                    Warning,
                    seen,
                    format!("Run `flowsmith daemon stop`. {AFTER}"),
                )]);
            }
            (_, Ok(Holder::Process(pid))) => {
                (format!("the daemon (process {pid})"), format!("`kill -KILL {pid}` ends it."))
            }
            (Pulse::Absent, Ok(Holder::Nobody(_))) => return Ok(self.stopped()),
            (_, Ok(Holder::Unseen)) => (
                "the daemon".into(),
                format!("End the process that holds {}.", self.paths.lock().display()),
            ),
            (Pulse::Refuses(error), _) => return Ok(vec![Finding::of(Failed, error.clone(), FIX)]),
            (Pulse::Silent(_), Ok(Holder::Nobody(_))) => {
                return Err(Error::failed("the daemon has just ended"));
            }
            (_, Err(error)) => {
                let seen = format!("it cannot start: {error}");
                return Ok(vec![Finding::new(
                    Failed,
                    seen,
                    "FLOWSMITH_HOME must be a folder of your own.",
                )]);
            }
        };
        let seen = match &self.pulse {
            Pulse::Silent(wait) => {
                format!("{who} did not answer within {} seconds", wait.as_secs())
            }
            Pulse::Refuses(error) if error.data.reason == Reason::Unauthenticated => {
                format!("{who} does not accept {}", self.paths.owner_token().display())
            }
            Pulse::Refuses(error) => format!("{who} cannot be used: {error}"),
            Pulse::Absent | Pulse::Answers(_) => {
                format!("{who} holds the home and has no socket, unless it is still starting")
            }
        };
        Ok(vec![Finding::new(Failed, seen, format!("{end} {AFTER}"))])
    }

    fn stopped(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Some(why) = self.failed_start() {
            let remedy = format!(
                "Mend that, and run `flowsmith daemon start`. Its log is {}.",
                self.paths.daemon_log().display()
            );
            findings.push(Finding::new(Failed, format!("its last start failed: {why}"), remedy));
        }
        if self.paths.socket().symlink_metadata().is_ok() {
            let seen = "the daemon died, and left its socket behind";
            findings.push(Finding::new(Warning, seen, FIX).cured_by(Cure::RemoveSocket));
        }
        if findings.is_empty() {
            findings.push(Finding::skipped("not running; any command that needs it starts it"));
        }
        findings
    }

    /// The cause that the log gives, unless a daemon has started since.
    fn failed_start(&self) -> Option<String> {
        const TAIL: u64 = 4096;
        let path = self.paths.daemon_log();
        let log = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        // Each start makes this anew.
        let started = fs::metadata(self.paths.agent_socket()).and_then(|it| it.modified()).ok();
        let (mut file, mut tail) = (File::open(path).ok()?, Vec::new());
        file.seek(SeekFrom::Start(log.len().saturating_sub(TAIL))).ok()?;
        file.take(TAIL).read_to_end(&mut tail).ok()?;
        let is_last = tail
            .trim_ascii_end()
            .rsplit(|&byte| byte == b'\n')
            .next()?
            .starts_with(b"The daemon did not start");
        (is_last && log.modified().ok() >= started)
            .then(|| last_words(&tail).trim_start_matches("Error: ").into())
    }

    pub(crate) fn disk(&self) -> Result<Vec<Finding>> {
        let home = &self.paths.home;
        let nearest = home.ancestors().find(|it| it.exists()).unwrap_or(home);
        let usable = if nearest.is_dir() {
            flowsmith_host::can_write(nearest)
        } else {
            Err(ErrorKind::NotADirectory.into())
        };
        let mut findings = Vec::new();
        if let Err(error) = usable.cannot("write in", nearest) {
            let remedy = "Make it a folder of your own, or set FLOWSMITH_HOME to one.";
            findings.push(Finding::new(Failed, error.message, remedy));
        }
        for path in [home.clone(), self.paths.owner_token()] {
            if home.is_dir() && flowsmith_host::is_private(&path).is_ok_and(|is| !is) {
                let seen = format!("{} is open to other users", path.display());
                findings.push(Finding::new(Warning, seen, FIX).cured_by(Cure::Protect(path)));
            }
        }
        let free = flowsmith_host::free_bytes(nearest).cannot("measure the disk of", nearest)?;
        let amount = if free < LITTLE_ROOM {
            format!("{} MB", free / 1_000_000)
        } else {
            format!("{} GB", free / 1_000_000_000)
        };
        let seen = format!("{amount} free for {}", home.display());
        let remedy =
            "Free some space. `flowsmith clean` removes the worktrees of runs that have ended.";
        findings.push(match free {
            ..NO_ROOM => Finding::new(Failed, seen, remedy),
            NO_ROOM..LITTLE_ROOM => Finding::new(Warning, seen, remedy),
            _ => Finding::ok(seen),
        });
        Ok(findings)
    }

    pub(crate) async fn processes(&self) -> Result<Vec<Finding>> {
        let (holder, host) = (self.holder().await?, self.marked());
        if matches!(holder, Holder::Nobody(None)) {
            return Ok(vec![Finding::skipped("no daemon has run in this home")]);
        }
        let left =
            blocking(move || Ok(host.leftovers(holder.daemon()?))).await?.ok_or_else(|| {
                Error::refused("this system does not show where a process came from")
                    .hint("Look with `ps`.")
            })?;
        if left.is_empty() {
            return Ok(vec![Finding::ok("none is left over")]);
        }
        let names =
            Vec::from_iter(left.iter().take(NAMED).map(|it| format!("{} ({})", it.name, it.pid)));
        let seen =
            format!("{} left by earlier work: {}", count(left.len(), "process"), names.join(", "));
        Ok(vec![
            Finding::new(Warning, seen, "Run `flowsmith doctor --kill-zombies`.")
                .cured_by(Cure::EndLeftovers),
        ])
    }
}
