//! Reads a transcript a line at a time, in bounded memory. Damaged lines are counted and passed over.

use std::{
    collections::VecDeque,
    fs::File,
    io::{BufRead, BufReader, Read},
    ops::ControlFlow,
    path::Path,
};

use flowsmith_protocol::inventory::{Exchange, ImportView, ImportedSession};

use super::{
    Stored,
    rows::{self, Format, Row, Said},
};
use crate::{Error, Result, text};

const MAX_FILE_BYTES: u64 = 4 << 30;
/// A message with pasted images is one line.
const MAX_LINE_BYTES: u64 = 32 << 20;
const MAX_EXCHANGES: usize = 30;
const MAX_MESSAGE_CHARS: usize = 20_000;
const TITLE_CHARS: usize = 40;

/// What the file says up to its first message, if it has one and `is_wanted` takes its folder.
pub(super) fn head(
    file: &Stored,
    is_wanted: &impl Fn(Option<&Path>) -> bool,
) -> Result<Option<ImportView>> {
    let mut view = blank(file);
    each_row(file, MAX_LINE_BYTES, |row| {
        if row.is_delegated {
            return ControlFlow::Break(());
        }
        note(&mut view, &row);
        let is_elsewhere = row.folder.is_some() && !is_wanted(view.folder.as_deref());
        if is_elsewhere || !view.title.is_empty() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    })?;
    Ok(Some(view).filter(|view| !view.title.is_empty() && is_wanted(view.folder.as_deref())))
}

pub(super) fn whole(file: &Stored) -> Result<ImportedSession> {
    if file.path.metadata().map_err(Error::file("read", &file.path))?.len() > MAX_FILE_BYTES {
        return Err(Error::invalid(&file.path, "it is larger than 4 GB"));
    }
    let mut session = blank(file);
    let mut exchanges = VecDeque::<Exchange>::new();
    let mut omitted = 0;
    let damaged = each_row(file, MAX_FILE_BYTES, |row| {
        note(&mut session, &row);
        match (row.said, exchanges.back_mut()) {
            (Some(Said::User(user)), _) => {
                if exchanges.len() == MAX_EXCHANGES {
                    exchanges.remove(1);
                    omitted += 1;
                }
                let user = text::clip(&user, MAX_MESSAGE_CHARS);
                exchanges.push_back(Exchange { user, assistant: String::new() });
            }
            (Some(Said::Assistant(more)), Some(Exchange { assistant, .. })) => {
                *assistant = ending(format!("{assistant}\n\n{more}").trim_start());
            }
            (Some(Said::Assistant(_)), None) | (None, _) => {}
        }
        ControlFlow::Continue(())
    })?;
    if exchanges.is_empty() {
        let problem = "it has no message from a person, as UTF-8 JSON with one record on each line";
        return Err(Error::invalid(&file.path, problem));
    }
    Ok(ImportedSession { session, exchanges: exchanges.into(), omitted, damaged })
}

/// A long reply keeps its end, where the conclusion is.
fn ending(reply: &str) -> String {
    match reply.char_indices().nth_back(MAX_MESSAGE_CHARS) {
        Some((at, last_cut)) => format!("…{}", &reply[at + last_cut.len_utf8()..]),
        None => reply.into(),
    }
}

fn blank(file: &Stored) -> ImportView {
    ImportView {
        agent: file.format.agent().into(),
        id: file.id.clone(),
        title: String::new(),
        folder: (file.format == Format::Cursor).then(|| rows::cursor_folder(&file.path)).flatten(),
        updated_at: file.updated_at,
        path: file.path.clone(),
    }
}

/// The first of each fact holds: the agent may change folder, and a fork repeats its parent's rows.
fn note(view: &mut ImportView, row: &Row) {
    if view.folder.is_none() {
        view.folder.clone_from(&row.folder);
        if let Some(id) = &row.id {
            view.id.clone_from(id);
        }
    }
    if let (Some(Said::User(text)), true) = (&row.said, view.title.is_empty()) {
        view.title = text::one_line(text, TITLE_CHARS);
    }
}

/// Gives the number of damaged lines.
fn each_row(
    file: &Stored,
    bytes: u64,
    mut take: impl FnMut(Row) -> ControlFlow<()>,
) -> Result<u64> {
    let mut read = || {
        let mut reader = BufReader::new(File::open(&file.path)?.take(bytes));
        let (mut line, mut damaged) = (Vec::new(), 0);
        while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                reader.skip_until(b'\n')?;
            }
            match serde_json::from_str(&encoding_rs::UTF_8.decode(&line).0) {
                Ok(value) if take(file.format.row(&value)).is_break() => break,
                Ok(_) => {}
                Err(_) => damaged += u64::from(!line.trim_ascii().is_empty()),
            }
            line.clear();
        }
        Ok(damaged)
    };
    read().map_err(Error::file("read", &file.path))
}
