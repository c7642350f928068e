//! Gives stored paths the places that their folders have now.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

/// Pairs of an old folder and a new one, the longest old one first.
#[derive(Default)]
pub(crate) struct Moves {
    plain: Vec<(String, String)>,
    /// As they are inside a JSON string.
    escaped: Vec<(String, String)>,
}

impl Moves {
    pub fn new(pairs: impl IntoIterator<Item = (PathBuf, PathBuf)>) -> Self {
        let text =
            |path: &Path| path.components().collect::<PathBuf>().to_string_lossy().into_owned();
        let pairs = pairs.into_iter().filter(|(old, _)| old.parent().is_some());
        let mut plain = Vec::from_iter(pairs.map(|(old, new)| (text(&old), text(&new))));
        plain.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));
        let escape = |text: &str| {
            let quoted = serde_json::Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let escaped = plain.iter().map(|(old, new)| (escape(old), escape(new))).collect();
        Self { plain, escaped }
    }

    pub fn path(&self, path: &Path) -> PathBuf {
        let moved = |(old, new): &(String, String)| {
            Some(
                Path::new(new)
                    .components()
                    .chain(path.strip_prefix(old).ok()?.components())
                    .collect(),
            )
        };
        self.plain.iter().find_map(moved).unwrap_or(path.into())
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, &self.plain)
    }

    pub fn json<'a>(&self, json: &'a str) -> Cow<'a, str> {
        replace(json, &self.escaped)
    }
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || "._-".contains(character)
}

/// In one pass, so that no result is moved again. `/a/b` is found neither in `/x/a/b` nor in `/a/bc`.
fn replace<'a>(text: &'a str, pairs: &[(String, String)]) -> Cow<'a, str> {
    if !pairs.iter().any(|(old, _)| text.contains(old)) {
        return text.into();
    }
    let (mut result, mut copied) = (String::new(), 0);
    for (at, _) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        let fits = |(old, _): &&(String, String)| {
            // A full stop that nothing follows ends a sentence.
            let after =
                rest.strip_prefix(old.as_str()).map(|it| it.strip_prefix('.').unwrap_or(it));
            after.is_some_and(|after| !after.starts_with(is_in_a_name))
                && (!before.ends_with(is_in_a_name)
                    || before.ends_with("\\n")
                    || before.ends_with("\\t"))
        };
        if let Some((old, new)) = pairs.iter().find(fits).filter(|_| at >= copied) {
            result.extend([&text[copied..at], new]);
            copied = at + old.len();
        }
    }
    (result + &text[copied..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_move_and_each_moves_once() {
        let pairs = [("/a/b", "/a/b/\"新\""), ("/a/b/hooks/", "/c")];
        let moves = Moves::new(pairs.map(|(old, new)| (old.into(), new.into())));
        assert_eq!(
            moves.text("/a/b /x/a/b /a/bc /a/b.old trust//a/b/r /a/b/hooks/h in /a/b."),
            "/a/b/\"新\" /x/a/b /a/bc /a/b.old trust//a/b/\"新\"/r /c/h in /a/b/\"新\"."
        );
        assert_eq!(moves.json(r#"["x\n/a/b/w"]"#), r#"["x\n/a/b/\"新\"/w"]"#);
        assert_eq!(moves.path("/a/b/hooks".as_ref()), Path::new("/c"));
        assert_eq!(moves.path("/a/bc".as_ref()), Path::new("/a/bc"));
    }
}
