//! Cuts a log into pages. Every cut falls between two lines of a turn's log, or two characters of a command's, so
//! pages that are read forward and backward fit together exactly.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use flowsmith_protocol::{
    Item, LogId,
    method::{LogPage, LogRead},
};

/// A page is longer only by one line.
const PAGE_BYTES: u64 = if cfg!(test) { 64 } else { 128 << 10 };

struct Log {
    file: File,
    length: u64,
    has_lines: bool,
    is_open: bool,
}

pub(crate) fn read(path: &Path, asked: &LogRead, is_open: bool) -> io::Result<LogPage> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Ok(LogPage { items: Vec::new(), start: 0, next: 0, ended: !is_open });
        }
        other => other?,
    };
    let (length, has_lines) = (file.metadata()?.len(), matches!(asked.log, LogId::Turn(..)));
    let mut log = Log { file, length, has_lines, is_open };
    let (start, end) = match (asked.before, asked.tail) {
        (Some(before), _) => {
            let end = log.cut(before)?;
            (log.cut(end.saturating_sub(PAGE_BYTES))?, Some(end))
        }
        (None, Some(tail)) if length.saturating_sub(tail) > asked.cursor => {
            (log.cut(length - tail)?.max(asked.cursor), None)
        }
        (None, _) => (asked.cursor.min(length), None),
    };
    let (items, next) = if has_lines {
        log.lines(start, end.unwrap_or(start + PAGE_BYTES))?
    } else {
        let (text, next) = match end {
            Some(end) => (String::from_utf8_lossy(&log.bytes(start, end)?).into(), end),
            None => text_page(&mut log.file, start, is_open)?,
        };
        (Vec::from_iter((!text.is_empty()).then_some(Item::Output { text })), next)
    };
    Ok(LogPage { items, start, next, ended: !is_open && next >= length })
}

impl Log {
    fn bytes(&mut self, start: u64, end: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity((end - start) as usize);
        self.file.seek(SeekFrom::Start(start))?;
        (&mut self.file).take(end - start).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The last place up to `at` where a page may begin or end.
    fn cut(&mut self, at: u64) -> io::Result<u64> {
        match at.min(self.length) {
            at if at == self.length && !self.is_open => Ok(at),
            at if self.has_lines => self.start_of_line(at),
            at => self.start_of_character(at),
        }
    }

    fn start_of_line(&mut self, mut at: u64) -> io::Result<u64> {
        while at > 0 {
            let from = at.saturating_sub(PAGE_BYTES);
            if let Some(index) = self.bytes(from, at)?.iter().rposition(|byte| *byte == b'\n') {
                return Ok(from + index as u64 + 1);
            }
            at = from;
        }
        Ok(0)
    }

    fn start_of_character(&mut self, at: u64) -> io::Result<u64> {
        let before = self.bytes(at.saturating_sub(3), at)?;
        // What is no whole character may be the start of one, unless a byte follows that cannot continue it.
        let begun = before.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let longer = [begun, &self.bytes(at, at + 1)?].concat();
        let goes_on = str::from_utf8(&longer).err().is_none_or(|error| error.error_len().is_none());
        Ok(if goes_on { at - begun.len() as u64 } else { at })
    }

    /// The items of the lines that begin from `start` and before `limit`, and where the next line begins.
    fn lines(&mut self, start: u64, limit: u64) -> io::Result<(Vec<Item>, u64)> {
        self.file.seek(SeekFrom::Start(start))?;
        let mut file = BufReader::new(&self.file);
        let (mut items, mut line, mut next) = (Vec::new(), Vec::new(), start);
        while next < limit
            && file.read_until(b'\n', &mut line)? > 0
            && (line.ends_with(b"\n") || !self.is_open)
        {
            let torn = |_| Item::Unrecognized { text: String::from_utf8_lossy(&line).into() };
            items.push(serde_json::from_slice(&line).unwrap_or_else(torn));
            next += line.len() as u64;
            line.clear();
        }
        Ok((items, next))
    }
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

#[cfg(test)]
mod tests {
    use flowsmith_protocol::{RunId, SessionId};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Joins a log that holds the first `written` bytes near its end, and reads both ways once it holds them all.
    fn tile(log: LogId, bytes: &[u8], written: usize, tail: Option<u64>) -> Vec<Item> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let page = |cursor, tail, before, is_open| {
            read(file.path(), &LogRead { log, cursor, tail, before, wait: false }, is_open).unwrap()
        };
        std::fs::write(&file, &bytes[..written.min(bytes.len())]).unwrap();
        let mut all = page(0, tail, tail.is_none().then_some(u64::MAX), true);
        std::fs::write(&file, bytes).unwrap();
        while all.start > 0 {
            let earlier = page(0, None, Some(all.start), false);
            assert!(earlier.next == all.start && earlier.start < all.start);
            (all.start, all.items) = (earlier.start, [earlier.items, all.items].concat());
        }
        while !all.ended {
            let later = page(all.next, None, None, false);
            assert_eq!(later.start, all.next);
            all = LogPage { items: [all.items, later.items].concat(), ..later };
        }
        all.items
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_pages_of_a_turn_hold_each_item_once(
            texts in prop::collection::vec("[a世\n\"]{0,9}|[a世]{60,200}", 0..20),
            (is_torn, written, tail) in (any::<bool>(), 0..2000usize, prop::option::of(0..600u64)),
        ) {
            let mut items: Vec<_> = texts.into_iter().map(|text| Item::Text { text }).collect();
            let mut lines: String = items.iter().map(|it| serde_json::to_string(it).unwrap() + "\n").collect();
            if is_torn {
                lines += "{\"ty";
                items.push(Item::Unrecognized { text: "{\"ty".into() });
            }
            prop_assert_eq!(tile(LogId::Turn(SessionId(1), 1), lines.as_bytes(), written, tail), items);
        }

        #[test]
        fn the_pages_of_output_hold_each_character_once(
            pieces in prop::collection::vec(prop_oneof![
                "[aé世😀\n]".prop_map(String::into_bytes),
                prop::collection::vec(0x80..=0xffu8, 1..3),
            ], 0..200),
            (written, tail) in (0..400usize, prop::option::of(0..200u64)),
        ) {
            let bytes = pieces.concat();
            let text = |item| if let Item::Output { text } = item { text } else { panic!("{item:?}") };
            let read: String = tile(LogId::Output(RunId(1), 1), &bytes, written, tail).into_iter().map(text).collect();
            prop_assert_eq!(read, String::from_utf8_lossy(&bytes));
        }
    }
}
