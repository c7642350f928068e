//! The two files of a session: its small state, which is rewritten under a lock, and its journal, which only grows.
//!
//! Neither is synced to the disk. State that cannot be read starts afresh, and a broken line of a journal is skipped.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use flowsmith_protocol::{
    Timestamp, Verification,
    method::{Bracket, ContextBracket, HookAgent},
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Deed, Line};

const VERSION: u32 = 1;
/// Nobody holds the lock for longer than one write takes, unless they have been stopped.
const LOCK_PATIENCE: Duration = Duration::from_millis(40);
/// The end of a journal that counts as recent: some thousands of tool calls.
const RECENT_BYTES: u64 = 1 << 20;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_KEPT: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    version: u32,
    pub agent: Option<HookAgent>,
    pub id: String,
    /// The top of the checkout that it began in.
    pub folder: PathBuf,
    pub model: Option<String>,
    /// The time of the last line that the daemon has learned from.
    pub digested: Timestamp,
    pub(crate) verification: Option<Verification>,
    pub(crate) window: Option<u64>,
    pub(crate) context: Option<ContextBracket>,
    /// The last one that the agent was told of.
    pub(crate) announced: Bracket,
    /// The marks of the learnings that its context holds.
    pub(crate) recalled: Vec<String>,
    /// The tasks of sub-agents that are about to start.
    pub(crate) delegated: Vec<String>,
    pub(crate) has_task_tool: bool,
    /// The trees on which Stop has been refused.
    pub(crate) stopped_on: Vec<String>,
    /// The trees on which a pull request has been refused.
    pub(crate) proposed_on: Vec<String>,
    /// Digests of what was held for the user in the turn before this one, and so may go ahead now.
    pub(crate) released: Vec<String>,
    pub(crate) turn: Turn,
}

/// What each prompt begins anew.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    /// The prompt, until memory has been searched for it.
    pub(crate) unsearched: Option<String>,
    /// A task has been registered, or the agent has been told to.
    pub(crate) has_task: bool,
    pub(crate) stops_refused: u32,
    pub(crate) held: Vec<String>,
}

/// The folder that holds them all.
#[derive(Clone, Debug)]
pub struct Sessions(pub PathBuf);

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    journal: PathBuf,
}

pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Adds to a list that keeps only its newest entries.
pub(crate) fn keep(list: &mut Vec<String>, more: impl IntoIterator<Item = String>, most: usize) {
    list.extend(more);
    list.drain(..list.len().saturating_sub(most));
}

/// The last `bytes` of a plain file. Its first line may be a part of one.
pub(crate) fn tail(path: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    let found = path.metadata()?;
    // Opening a pipe would wait for its writer.
    if !found.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let (mut file, length) = (File::open(path)?, bytes.min(found.len()));
    file.seek(SeekFrom::Start(found.len() - length))?;
    let mut end = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut end)?;
    Ok(end)
}

impl Sessions {
    pub fn get(&self, agent: HookAgent, id: &str) -> Session {
        Session { journal: self.0.join(format!("{agent}-{}.jsonl", digest(id))) }
    }

    /// The one that was last heard of comes first.
    pub fn all(&self) -> Vec<Session> {
        let files = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|it| it.path());
        let journals = files.filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
        let mut all: Vec<_> = journals.map(|journal| Session { journal }).collect();
        all.sort_by_cached_key(|it| {
            Reverse(it.journal.metadata().and_then(|it| it.modified()).ok())
        });
        all
    }

    /// Newest first.
    pub fn within(&self, folder: &Path) -> impl Iterator<Item = (Session, State)> {
        let all = self.all().into_iter().map(|session| (session.clone(), session.state()));
        all.filter(move |(_, state)| state.agent.is_some() && state.folder.starts_with(folder))
    }

    pub fn prune(&self) {
        for (place, session) in self.all().into_iter().enumerate() {
            let age =
                session.journal.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
            if place >= MAX_KEPT || age.is_ok_and(|age| age.is_ok_and(|age| age > KEPT_FOR)) {
                // What will not go is tried again at the next start.
                let _ = [session.state_file(), session.journal].map(fs::remove_file);
            }
        }
    }
}

impl Session {
    fn state_file(&self) -> PathBuf {
        self.journal.with_extension("json")
    }

    fn open(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
        flowsmith_host::open_private(path, options.create(true)).or_else(|error| {
            let folder = path.parent().ok_or(error)?;
            flowsmith_host::create_private_dir(folder).map_err(io::Error::other)?;
            flowsmith_host::open_private(path, options)
        })
    }

    /// The default if it cannot be read.
    pub fn state(&self) -> State {
        let read = File::open(self.state_file()).and_then(|mut file| read_locked(&mut file));
        read.map(|(state, _)| state).unwrap_or_default()
    }

    /// `None` if the change could not be kept. Then nothing may be refused on the strength of it, or it would be for ever.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> Option<T> {
        let mut file =
            Self::open(&self.state_file(), File::options().read(true).write(true)).ok()?;
        let (before, length) = read_locked(&mut file).ok()?;
        let mut state = State { version: VERSION, ..before.clone() };
        let result = change(&mut state);
        if state != before {
            // Padded, since cutting a file short or replacing it makes some file systems wait for the disk.
            let mut text = serde_json::to_vec(&state).ok()?;
            text.resize(text.len().max(length), b' ');
            file.rewind().and_then(|()| file.write_all(&text)).ok()?;
        }
        Some(result)
    }

    /// A line that cannot be written is lost. Each starts with a line break, so that half of one spoils no other.
    pub fn note(&self, at: Timestamp, deed: Deed) {
        let mut line = vec![b'\n'];
        if serde_json::to_writer(&mut line, &Line { at, deed }).is_ok() {
            let file = Self::open(&self.journal, File::options().append(true));
            let _ = file.and_then(|mut file| file.write_all(&line));
        }
    }

    pub fn recent(&self) -> Vec<Line> {
        let end = tail(&self.journal, RECENT_BYTES).unwrap_or_default();
        end.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice).collect()
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = Line> {
        let lines =
            File::open(&self.journal).into_iter().flat_map(|it| BufReader::new(it).split(b'\n'));
        lines.map_while(Result::ok).flat_map(|line| serde_json::from_slice(&line))
    }
}

/// The lock lasts until the file is closed. Also gives the file's length.
fn read_locked(file: &mut File) -> io::Result<(State, usize)> {
    let start = Instant::now();
    while let Err(error) = file.try_lock() {
        if start.elapsed() > LOCK_PATIENCE {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    let mut text = Vec::new();
    file.read_to_end(&mut text)?;
    let state: State = serde_json::from_slice(&text).unwrap_or_default();
    if state.version > VERSION {
        return Err(io::Error::other("a newer release keeps this session"));
    }
    Ok((state, text.len()))
}
