//! Logs are files: a command's bytes as they came, or a turn's items as JSON lines. They are written as they come
//! and read a page at a time, so no log is ever whole in memory.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use flowsmith_protocol::{
    Item, LogId,
    method::{LogPage, LogRead},
    rpc::{Error, Reason},
};
use tokio::sync::watch;

use crate::{
    daemon::Daemon,
    failure::{Explained, Result},
};

const PAGE_BYTES: u64 = 128 << 10;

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
        let LogRead { log, cursor, tail, wait, .. } = params;
        let path = self.paths.log(log);
        loop {
            // Asked before reading, so that nothing written just before the end is missed.
            let (is_open, mut wrote) = self.log_state(log)?;
            let page = read_page(&path, log, cursor, tail, is_open).cannot("read", &path)?;
            if !wait || page.ended || !page.items.is_empty() {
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
                Ok(live) if number <= live.session.newest().number => {
                    let is_open =
                        number >= live.session.message.number && live.session.end.is_none();
                    return Ok((is_open, live.wrote.subscribe()));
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

fn read_page(
    path: &Path,
    log: LogId,
    cursor: u64,
    tail: Option<u64>,
    is_open: bool,
) -> io::Result<LogPage> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Ok(LogPage { items: Vec::new(), start: cursor, next: cursor, ended: !is_open });
        }
        other => BufReader::new(other?),
    };
    let length = file.get_ref().metadata()?.len();
    let mut next = tail.map_or(0, |tail| length.saturating_sub(tail)).max(cursor).min(length);
    let mut items = Vec::new();
    if let LogId::Output(..) = log {
        let (text, end) = text_page(file.get_mut(), next, is_open)?;
        items.extend((!text.is_empty()).then_some(Item::Output { text }));
        return Ok(LogPage { items, start: next, next: end, ended: !is_open && end >= length });
    }
    if next > cursor {
        next = file.seek(SeekFrom::Start(next - 1))? + file.skip_until(b'\n')? as u64;
    }
    let start = next;
    let full = file.seek(SeekFrom::Start(next))? + PAGE_BYTES;
    let mut line = Vec::new();
    while next < full
        && file.read_until(b'\n', &mut line)? > 0
        && (line.ends_with(b"\n") || !is_open)
    {
        let torn = |_| Item::Unrecognized { text: String::from_utf8_lossy(&line).into() };
        items.push(serde_json::from_slice(&line).unwrap_or_else(torn));
        next += line.len() as u64;
        line.clear();
    }
    Ok(LogPage { items, start, next, ended: !is_open && next >= length })
}

/// A page of text from `start`, and where the next begins. A character that the page would cut is left for the next.
pub(crate) fn text_page(file: &mut File, start: u64, may_grow: bool) -> io::Result<(String, u64)> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    if file.take(PAGE_BYTES).read_to_end(&mut bytes)? as u64 == PAGE_BYTES || may_grow {
        bytes.truncate(
            bytes.len() - bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len()),
        );
    }
    Ok((String::from_utf8_lossy(&bytes).into(), start + bytes.len() as u64))
}
