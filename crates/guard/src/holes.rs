//! Characters that stand, inside a word or a stream, for text that is known only at run time.
//!
//! They are Unicode noncharacters, so a partly known text is a plain string, and can be parsed again by a nested shell.

/// A variable that the command did not set. It may be empty.
pub(crate) const UNSET: char = '\u{fdd0}';
/// What a file holds, or a program prints.
pub(crate) const OUTPUT: char = '\u{fdd1}';
/// What a filter makes of its input.
pub(crate) const FILTERED: char = '\u{fdd2}';
/// What was downloaded or decoded.
pub(crate) const FOREIGN: char = '\u{fdd3}';
/// The files, at any depth, that pass the tests of a `find`.
pub(crate) const FOUND: char = '\u{fdd4}';
/// Comes before `folder/*` where that stands for the bare names in the folder, as `ls` prints them.
pub(crate) const LISTED: char = '\u{fdd7}';
/// The working folder, when the caller does not say where it is. It is taken to be six levels deep.
pub(crate) const SOME_FOLDER: &str = "/\u{fdd6}/\u{fdd6}/\u{fdd6}/\u{fdd6}/\u{fdd6}/\u{fdd6}";
/// The home folder, when the caller does not say where it is.
pub(crate) const SOME_HOME: &str = "/home/\u{fdd5}";

pub(crate) fn is_hole(letter: char) -> bool {
    (UNSET..=FOUND).contains(&letter) || letter == '\u{fdd6}'
}

/// Keeps text from outside from posing as one of these characters.
pub(crate) fn disarm(letter: char) -> char {
    if (UNSET..='\u{fdef}').contains(&letter) { char::REPLACEMENT_CHARACTER } else { letter }
}

pub(crate) fn is_unknown(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_hole)
}

pub(crate) fn shown(text: &str) -> String {
    if text.is_ascii() {
        text.into()
    } else if let Some((before, _)) = text.split_once(LISTED) {
        shown(before) + "…"
    } else {
        text.replace(SOME_HOME, "~").replace(SOME_FOLDER, ".").replace(is_hole, "…")
    }
}

/// A name from the command, made fit for a one-line reason.
pub(crate) fn named(text: &str) -> String {
    const MAX_LETTERS: usize = 80;
    let text = shown(text);
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = letters.by_ref().take(MAX_LETTERS).collect();
    if letters.next().is_some() { start + "…" } else { start }
}
