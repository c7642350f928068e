//! Reads small text files, and makes outside text fit to show.

use std::{fs, path::Path, sync::LazyLock};

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

const MAX_QUOTED_CHARS: usize = 600;

/// A file's text, with plain line ends.
pub(crate) fn read(path: &Path) -> Result<String> {
    read_up_to(path, 1)
}

pub(crate) fn read_up_to(path: &Path, megabytes: u64) -> Result<String> {
    let file = fs::metadata(path).map_err(Error::file("read", path))?;
    if !file.is_file() {
        return Err(Error::invalid(path, "it is not a regular file"));
    }
    if file.len() > megabytes << 20 {
        return Err(Error::invalid(path, format!("it is larger than {megabytes} MB")));
    }
    let bytes = fs::read(path).map_err(Error::file("read", path))?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged || text.contains('\0') {
        return Err(Error::invalid(path, "it is not UTF-8 text; save it as UTF-8"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read(path)?).map_err(|error| Error::invalid(path, error))
}

/// What a program printed, without colours.
pub(crate) fn printed(bytes: &[u8]) -> String {
    console::strip_ansi_codes(&encoding_rs::UTF_8.decode(bytes).0).trim_end().to_owned()
}

pub(crate) fn clip(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// One line with no control characters, which would otherwise reach a terminal.
pub fn one_line(text: &str, chars: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    clip(&line.nfc().collect::<String>(), chars)
}

/// A program's words, for an error message.
pub(crate) fn quote(text: &str) -> String {
    one_line(&mask(text), MAX_QUOTED_CHARS)
}

/// Hides what may be a credential.
pub(crate) fn mask(text: &str) -> String {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?x)
            (?<lead> ://) [^/@\s]+ (?<end> @)
          | (?<scheme> (?i-u: \b (?: bearer | authorization:\ *basic ) \ + )) [^\s"',]+
          | (?<name> (?i-u: (?: token | secret | password | key | cookie ) ["']? \ * [=:] \ * ["']?
                          | -- [a-z-]* (?: token | secret | password | key ) \ + )) [^\s"'&,]+
          | (?-u: \b (?: sk- | gh[pousr]_ | github_pat_ | xox[a-z]- | AIza | AKIA | ya29\. | eyJ ) [\w.-]{8,} )
          | (?<run> [A-Za-z0-9_+=-]{32,} )"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let hide = |found: &Captures| {
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let run = part("run");
        // A long name of plain words has no digit.
        if !run.is_empty() && !run.contains(|c: char| c.is_ascii_digit()) {
            return run.to_owned();
        }
        [part("lead"), part("scheme"), part("name"), "***", part("end")].concat()
    };
    SECRET.replace_all(text, hide).into_owned()
}

/// Whether `name` can be one folder's name on any system, and is no option.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.len() <= 200
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

/// Text to compare: lower case, with accents composed and full-width letters as plain ones.
pub fn fold(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}

pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    fold(a) == fold(b)
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn credentials_are_hidden_and_other_words_are_kept() {
        for (text, masked) in [
            ("401 for Bearer abc.def, sorry", "401 for Bearer ***, sorry"),
            ("https://me:pw@host/x?api_key=k1&page=2", "https://***@host/x?api_key=***&page=2"),
            (r#"{"accessToken": "t1"}"#, r#"{"accessToken": "***"}"#),
            ("server --api-key k1 --port 80", "server --api-key *** --port 80"),
            ("bad sk-ant-abcdefgh here", "bad *** here"),
            ("id 0123456789abcdef0123456789abcdef", "id ***"),
            ("a-long-package-name-made-of-plain-words", "a-long-package-name-made-of-plain-words"),
            ("the token has expired: 请重新登录", "the token has expired: 请重新登录"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }
}
