//! Starts the daemon and connects to it, or says why it did not start.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    time::{Duration, Instant},
};

use flowsmith_home::Paths;
use flowsmith_host::{Detached, Exit, Launch, current_exe, spawn_detached};
use flowsmith_protocol::rpc::Error;

use super::Link;
use crate::{
    Result,
    context::{HOME, TOKEN, env_without},
    failure,
};

const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(2);
/// The wait before another start, while a daemon that is starting or stopping holds the home.
const RETRY: Duration = Duration::from_millis(200);
/// The most of the daemon's last words that is shown.
const LAST_WORDS: u64 = 4096;

pub async fn start(paths: &Paths) -> Result<Link> {
    paths.create()?;
    let log = paths.daemon_log();
    let offset = fs::metadata(&log).map_or(0, |file| file.len());
    let deadline = Instant::now() + PATIENCE;
    let (mut guard, mut spawned) = (spawn(paths)?, Instant::now());
    while Instant::now() < deadline {
        tokio::time::sleep(POLL).await;
        if let Some(link) = Link::open(paths).await? {
            return Ok(link);
        }
        match guard.exited() {
            Some(exit) if !exit.success() => return Err(why_it_died(&log, offset, exit)),
            Some(_) if spawned.elapsed() > RETRY => {
                (guard, spawned) = (spawn(paths)?, Instant::now())
            }
            _ => {}
        }
    }
    Err(Error::failed(format!("the daemon did not answer within {} seconds", PATIENCE.as_secs()))
        .hint(format!("See {}.", log.display())))
}

fn spawn(paths: &Paths) -> Result<Detached> {
    let spawn = || {
        let env = env_without(|name| name == TOKEN || name == crate::target::HOST);
        let mut launch = Launch::new(current_exe()?, "/", env).args(["daemon", "guard"]);
        if std::env::var_os(HOME).is_some_and(|home| !home.is_empty()) {
            launch = launch.var(HOME, &paths.home);
        }
        spawn_detached(&launch, &paths.daemon_log())
    };
    spawn().map_err(|error| failure("the daemon did not start", &error).hint(CHECK_HOME))
}

const CHECK_HOME: &str = "Check that Flowsmith's home folder is yours and that its disk has room.";

/// Reads what the daemon wrote to its log past `offset`.
fn why_it_died(log: &Path, offset: u64, exit: Exit) -> Error {
    let read = || -> io::Result<String> {
        let mut file = File::options().read(true).append(true).open(log)?;
        let end = file.metadata()?.len();
        file.seek(SeekFrom::Start(offset.max(end.saturating_sub(LAST_WORDS))))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // On a full disk the daemon could not say so. This write then fails for the same reason.
        writeln!(file, "The daemon did not start ({exit}).")?;
        Ok(String::from_utf8_lossy(&bytes).trim().into())
    };
    let words = match read() {
        Ok(words) if words.is_empty() => exit.to_string(),
        Ok(words) => words,
        Err(error) => {
            let attempt = format!("the daemon did not start: cannot write {}", log.display());
            return failure(attempt, &error).hint(CHECK_HOME);
        }
    };
    let words = words.rsplit_once("Error: ").map_or(&*words, |(_, last)| last);
    let see_log = format!("See {}.", log.display());
    let (cause, hint) = words.split_once("\nHint: ").unwrap_or((words, &see_log));
    Error::failed(format!("the daemon did not start: {cause}")).hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_what_this_start_logged() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let old = "Error: old\n";
        fs::write(&log, format!("{old}Error: the database is newer\nHint: Upgrade.\n")).unwrap();
        assert_eq!(
            why_it_died(log.path(), old.len() as u64, Exit::Code(1)),
            Error::failed("the daemon did not start: the database is newer").hint("Upgrade.")
        );
        fs::write(&log, old).unwrap();
        let silent = why_it_died(log.path(), old.len() as u64, Exit::Signal(9));
        assert_eq!(silent.message, "the daemon did not start: signal 9");
    }
}
