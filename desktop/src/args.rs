//! The command line, of a first start and of each later one that is handed to it.

use crate::{Failure, Result};

pub const USAGE: &str = "\
Flowsmith's cockpit in a window, with a tray

Usage: flowsmith-desktop [--hidden] [LINK]

Arguments:
  [LINK]  A pairing link from `flowsmith pair`. You are asked before it is used

Options:
      --hidden   Start in the tray, with no window
  -h, --help     Print help
  -V, --version  Print version";

/// As for any pairing code.
const MAX_LINK: usize = 8192;

#[derive(Debug, PartialEq)]
pub enum Args {
    Help,
    Version,
    Run { is_hidden: bool, link: Option<String> },
}

impl Args {
    pub fn parse(words: impl Iterator<Item = String>) -> Result<Self> {
        let (mut is_hidden, mut link) = (false, None);
        for word in words {
            // A word is never repeated in an error: it may hold a secret.
            let refuse = |why: &str| Err(Failure(why.into()));
            match &*word {
                "-h" | "--help" => return Ok(Self::Help),
                "-V" | "--version" => return Ok(Self::Version),
                "--hidden" => is_hidden = true,
                _ if word.starts_with('-') => return refuse("there is no such option"),
                _ if word.len() > MAX_LINK => return refuse("a pairing link has at most 8 KiB"),
                _ if !is_pairing(&word) => return refuse("that is not a pairing link"),
                _ if link.is_some() => return refuse("give one link at a time"),
                _ => link = Some(word),
            }
        }
        Ok(Self::Run { is_hidden, link })
    }
}

/// Some systems put a slash after what they take for a host's name.
fn is_pairing(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    ["flowsmith://pair?", "flowsmith://pair/?"].iter().any(|start| word.starts_with(start))
        || word.starts_with("http") && word.contains("#pair?")
}
