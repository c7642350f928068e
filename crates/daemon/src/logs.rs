//! Logs are files: a command's bytes as they came, or a turn's items as JSON lines. They are written as they come
//! and read a page at a time, so no log is ever whole in memory.

mod page;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
};

use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    Item, LogId,
    method::{LogPage, LogRead},
    rpc::{Error, Reason},
};
use tokio::sync::watch;

pub(crate) use self::page::{read as read_page, text_page};
use crate::daemon::Daemon;

/// Makes its file at the first write, since most commands of a long workflow print nothing.
pub(crate) struct LogWriter {
    path: PathBuf,
    file: Option<(File, u64)>,
    wrote: watch::Sender<()>,
}

impl LogWriter {
    pub(crate) fn new(path: PathBuf, wrote: watch::Sender<()>) -> Self {
        Self { path, file: None, wrote }
    }

    /// Writes all of `bytes` or none.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        let mut write = || -> io::Result<()> {
            let (file, length) = match &mut self.file {
                Some(open) => open,
                vacant @ None => {
                    self.path.parent().map(fs::create_dir_all).transpose()?;
                    let file = File::options().create(true).append(true).open(&self.path)?;
                    let length = file.metadata()?.len();
                    vacant.insert((file, length))
                }
            };
            file.write_all(bytes).or_else(|error| file.set_len(*length).and(Err(error)))?;
            *length += bytes.len() as u64;
            Ok(())
        };
        write().cannot("write", &self.path)?;
        self.wrote.send_replace(());
        Ok(())
    }

    pub(crate) fn items(&mut self, items: &[Item]) -> Result<()> {
        let mut lines = Vec::new();
        for item in items {
            serde_json::to_writer(&mut lines, item).explained()?;
            lines.push(b'\n');
        }
        self.bytes(&lines)
    }
}

impl Daemon {
    pub(crate) async fn read_log(&self, params: LogRead) -> Result<LogPage> {
        let LogRead { log, wait, before, .. } = params;
        let path = self.paths.log(log);
        loop {
            // Asked before reading, so that nothing written just before the end is missed.
            let (is_open, mut wrote) = self.log_state(log)?;
            let page = page::read(&path, &params, is_open).cannot("read", &path)?;
            if !wait || before.is_some() || page.ended || !page.items.is_empty() {
                return Ok(page);
            }
            // Closed means that its owner has ended, which the next look sees.
            let _ = wrote.changed().await;
        }
    }

    fn log_state(&self, log: LogId) -> Result<(bool, watch::Receiver<()>)> {
        let mut core = self.core.lock();
        let missing = || Error::new(Reason::NotFound, format!("there is no log {log}"));
        let run = match log {
            LogId::Output(run, _) => run,
            LogId::Turn(id, number) => match core.session(id) {
                Ok(live) if number < live.session.next_number() => {
                    return Ok((live.session.is_pending(number), live.wrote.subscribe()));
                }
                // A run lists a turn's log a moment before the turn begins.
                _ => {
                    *core
                        .runs
                        .iter()
                        .find(|(_, live)| live.run.logs.iter().any(|it| it.log == log))
                        .ok_or_else(missing)?
                        .0
                }
            },
        };
        let live = core.run(run)?;
        live.run.logs.iter().find(|entry| entry.log == log).ok_or_else(missing)?;
        let is_open =
            live.run.effects().any(|(_, effect)| effect.log().is_some_and(|(id, _)| id == log));
        Ok((is_open, live.wrote.subscribe()))
    }
}
