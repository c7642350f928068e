//! Writes and reads records as lines of JSON, under a checksum that shows any damage or cut.

use std::{
    io::{self, BufRead, Read, Write},
    path::{Path, PathBuf},
};

use flowsmith_protocol::rpc::Error;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    Cannot, Result,
    record::{Header, Record, VERSION},
};

const MAX_LINE: u64 = 256 << 20;
const MAX_HEADER: u64 = 64 << 10;

fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) struct Writer<W> {
    to: W,
    hash: Sha256,
}

impl<W: Write> Writer<W> {
    pub fn new(to: W) -> Self {
        Self { to, hash: Sha256::new() }
    }

    pub fn put(&mut self, record: &Record) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        if line.len() as u64 > MAX_LINE {
            return Err(io::Error::other(format!("a record is over {} MiB", MAX_LINE >> 20)));
        }
        self.hash.update(&line);
        self.to.write_all(&line)
    }

    pub fn end(mut self) -> io::Result<()> {
        self.put(&Record::End { sha256: hex(self.hash.clone()) })?;
        self.to.flush()
    }
}

pub(crate) struct Reader<R> {
    from: R,
    path: PathBuf,
    hash: Sha256,
    number: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn begin(from: R, path: &Path) -> Result<(Self, Header)> {
        let mut reader = Self { from, path: path.into(), hash: Sha256::new(), number: 0 };
        let line = reader.line(MAX_HEADER)?.unwrap_or_default();
        let mut first: Value = serde_json::from_slice(&line).unwrap_or_default();
        let Some(header) = first.get_mut("flowsmith_export").map(Value::take) else {
            return Err(no_export(path, &line));
        };
        if let Some(version) = header["version"].as_u64().filter(|it| *it > VERSION.into()) {
            return Err(newer(path, version, VERSION.into()));
        }
        let header = serde_json::from_value(header).map_err(|error| reader.damaged(error))?;
        reader.count(&line);
        Ok((reader, header))
    }

    /// `None` after a sound end.
    pub fn next(&mut self) -> Result<Option<Record>> {
        let Some(line) = self.line(MAX_LINE)? else {
            return Err(self.damaged("it is cut short"));
        };
        let record = serde_json::from_slice(&line).map_err(|error| match error.is_eof() {
            true => self.damaged("it is cut short"),
            false => self.damaged(error.to_string().split(" at line ").next().unwrap_or_default()),
        })?;
        let Record::End { sha256 } = record else {
            self.count(&line);
            return Ok(Some(record));
        };
        if sha256 != hex(self.hash.clone()) {
            return Err(self.damaged("its checksum shows that it was changed or reformatted"));
        }
        self.line(MAX_HEADER)?.map_or(Ok(None), |_| Err(self.damaged("it goes on after its end")))
    }

    fn count(&mut self, line: &[u8]) {
        self.hash.update(line);
        self.hash.update(b"\n");
    }

    /// The next that is not blank, without what an editor or another system may have put around it.
    fn line(&mut self, most: u64) -> Result<Option<Vec<u8>>> {
        loop {
            let mut line = Vec::new();
            let mut some = (&mut self.from).take(most);
            if some.read_until(b'\n', &mut line).cannot("read", &self.path)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            if line.len() as u64 == MAX_LINE && !line.ends_with(b"\n") {
                return Err(self.damaged(format!("the line is over {} MiB", MAX_LINE >> 20)));
            }
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !line.is_empty() {
                return Ok(Some(line.into()));
            }
        }
    }

    pub fn damaged(&self, why: impl std::fmt::Display) -> Error {
        Error::invalid(format!("{} is damaged at line {}: {why}", self.path.display(), self.number))
            .hint("Nothing was imported. Copy the file again, or make another export.")
    }
}

pub(crate) fn newer(path: &Path, found: u64, known: u64) -> Error {
    Error::refused(format!(
        "{} is from a newer Flowsmith: its format is {found}, and this one reads up to {known}",
        path.display()
    ))
    .hint("Upgrade Flowsmith. Nothing was changed.")
}

fn no_export(path: &Path, start: &[u8]) -> Error {
    let hint = match start {
        [0x1f, 0x8b, ..] | [b'P', b'K', ..] | [0x28, 0xb5, ..] | [0xfd, b'7', ..] => {
            "It is compressed: unpack it first."
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] => "It is UTF-16: save it as UTF-8.",
        [b'{'] => "An export has one record on each line: `jq -c .` puts them back.",
        _ => {
            "`flowsmith export` writes one. For a file of learnings, use `flowsmith memory import`."
        }
    };
    Error::invalid(format!("{} is not an export of Flowsmith", path.display())).hint(hint)
}
