//! Text as it is edited, with no byte-order mark and `\n` for each line's end, and the marked blocks in it.

use std::{
    collections::{HashMap, VecDeque},
    ops::Range,
};

use crate::Edited;

const MARK: &str = "\u{feff}";

pub(crate) fn plain(saved: &str) -> String {
    saved.strip_prefix(MARK).unwrap_or(saved).replace("\r\n", "\n")
}

/// `edited` in the manner of `saved`. A line that was there keeps its ending, and a new one gets the commoner.
pub(crate) fn saved_like(saved: &str, edited: &str) -> String {
    if plain(saved) == edited {
        return saved.into();
    }
    let body = saved.strip_prefix(MARK).unwrap_or(saved);
    let mut endings: HashMap<&str, VecDeque<&str>> = HashMap::new();
    for (line, whole) in body.lines().zip(body.split_inclusive('\n')) {
        let ending = Some(&whole[line.len()..]).filter(|ending| !ending.is_empty());
        endings.entry(line).or_default().extend(ending);
    }
    let is_crlf = body.matches("\r\n").count() * 2 > body.matches('\n').count();
    let mut text = String::from(&saved[..saved.len() - body.len()]);
    for whole in edited.split_inclusive('\n') {
        let Some(line) = whole.strip_suffix('\n') else { return text + whole };
        let ending = endings.get_mut(line).and_then(VecDeque::pop_front);
        text.extend([line, ending.unwrap_or(if is_crlf { "\r\n" } else { "\n" })]);
    }
    text
}

/// Each line outside fenced code, trimmed, with where the whole of it lies.
pub(crate) fn prose(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let (mut end, mut fence) = (0, None::<&str>);
    text.split_inclusive('\n').filter_map(move |whole| {
        end += whole.len();
        let line = whole.trim();
        match fence {
            Some(open) => {
                fence = fence.filter(|_| !line.starts_with(open));
                return None;
            }
            None if line.starts_with("```") || line.starts_with("~~~") => {
                let rest = line.trim_start_matches(&line[..1]);
                let open = &line[..line.len() - rest.len()];
                // One that is never closed must not hide what is added after it.
                let is_closed = text[end..].lines().any(|it| it.trim().starts_with(open));
                fence = Some(open).filter(|_| is_closed && !rest.contains('`'));
            }
            None => {}
        }
        Some((end - whole.len()..end, line))
    })
}

/// The lines that open and close a block.
#[derive(Clone, Copy)]
pub(crate) struct Markers<'a>(pub(crate) &'a str, pub(crate) &'a str);

impl Markers<'_> {
    /// Every block, with its markers.
    pub(crate) fn find(self, text: &str) -> Edited<Vec<Range<usize>>> {
        let (mut blocks, mut open) = (Vec::new(), None);
        let alone = |at: usize, marker, other| {
            let line = text[..at].lines().count() + 1;
            format!("line {line} has `{marker}` with no `{other}` to match")
        };
        for (place, line) in prose(text) {
            if line.eq_ignore_ascii_case(self.0) {
                if let Some(earlier) = open.replace(place.start) {
                    return Err(alone(earlier, self.0, self.1));
                }
            } else if line.eq_ignore_ascii_case(self.1) {
                let start = open.take().ok_or_else(|| alone(place.start, self.1, self.0))?;
                blocks.push(start..place.end);
            }
        }
        open.map_or(Ok(blocks), |start| Err(alone(start, self.0, self.1)))
    }

    pub(crate) fn around(self, body: &str) -> String {
        format!("{}\n{body}{}\n", self.0, self.1)
    }
}

/// `block` after `text` and an empty line.
pub(crate) fn appended(text: &str, block: &str) -> String {
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    format!("{text}{gap}{block}")
}

/// `text` without `blocks`, which are in order, and without the empty line that set each apart.
pub(crate) fn without(text: &str, blocks: &[Range<usize>]) -> String {
    let mut text = String::from(text);
    for block in blocks.iter().rev() {
        let (before, after) = (&text[..block.start], &text[block.end.min(text.len())..]);
        let is_apart = after.is_empty() || after.starts_with('\n');
        text = match before.strip_suffix('\n') {
            Some(shorter) if is_apart && shorter.ends_with('\n') => [shorter, after].concat(),
            _ => [before, after].concat(),
        };
    }
    text
}
