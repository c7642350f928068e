//! The one part of an issue's text that is ours to write. No other byte of it ever changes.

use std::ops::Range;

use sha2::{Digest, Sha256};

const OPEN: &str = "<!-- flowsmith:ticket v1 -->";
/// The digest of the section follows, so that one that a person has edited counts as theirs.
const CLOSE: &str = "<!-- flowsmith:end ";

fn closing(text: &str) -> String {
    // GitHub's editor saves every line with CRLF.
    let digest = Sha256::digest(text.split_whitespace().collect::<Vec<_>>().join(" "));
    let digits: String = digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{CLOSE}{digits} -->")
}

/// The last section, and whether it is as we left it.
fn last(body: &str) -> Option<(Range<usize>, bool)> {
    let close = body.rfind(CLOSE)?;
    let start = body[..close].rfind(OPEN)?;
    let end = close + body[close..].find("-->")? + "-->".len();
    Some((start..end, body[close..end] == closing(&body[start + OPEN.len()..close])))
}

pub(super) fn place(body: &str) -> Option<Range<usize>> {
    last(body).map(|(place, _)| place)
}

/// `body` with `text` as its section. One that a person has edited stays, and the new one follows.
pub(super) fn with(body: &str, text: &str) -> String {
    let text = text.trim().replace("<!--", "&lt;!--");
    let section = format!("{OPEN}\n\n{text}\n\n{}", closing(&text));
    match last(body) {
        Some((place, true)) => format!("{}{section}{}", &body[..place.start], &body[place.end..]),
        _ if body.is_empty() => section,
        _ => format!("{body}\n\n{section}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_section_that_nobody_edited_is_replaced() {
        let author = format!("It crashes.\r\n{OPEN} mine");
        let once = with(&author, &format!("First {CLOSE}0 --> {OPEN}"));
        assert_eq!(with(&once, "Second"), with(&author, "Second"));
        let saved = format!("{}\r\nP.S.", with("It crashes.", "a\nb").replace('\n', "\r\n"));
        let again = with(&saved, "Second");
        assert!(again.ends_with("-->\r\nP.S.") && !again.contains("a\r\nb"), "{again}");
        let edited = once.replace("First", "Mine now");
        assert!(with(&edited, "Second").starts_with(&edited));
    }
}
