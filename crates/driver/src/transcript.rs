//! Finds out why a turn failed from the CLI's own record, for one that does not say.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use flowsmith_protocol::{Fault, Timestamp};

use crate::start::Identity;

const TAIL_BYTES: u64 = 256 << 10;

/// The failure that the CLI recorded for `session` at or after `began`. Call it once the CLI has left.
pub(crate) fn failure(identity: &Identity, session: &str, began: Timestamp) -> Option<Fault> {
    let (projects, file) = identity.agent.transcript(&identity.env, session)?;
    let tail = projects.read_dir().ok()?.flatten().find_map(|one| tail(&one.path().join(&file)))?;
    identity.agent.recorded_failure(&String::from_utf8_lossy(&tail), began)
}

fn tail(path: &Path) -> Option<Vec<u8>> {
    // The agent can write there, and could have left a pipe, or a link to what it may not read.
    let length = path.symlink_metadata().ok().filter(|file| file.is_file())?.len();
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
