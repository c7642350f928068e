//! Cuts a text into messages, each within a limit as a platform counts it.

use super::{Button, Message};

/// A message's texts. The buttons go with the last.
pub(super) fn pieces(
    message: &Message,
    limit: usize,
    cost: fn(char) -> usize,
) -> impl Iterator<Item = (&str, &[Button])> {
    let mut texts = cut(&message.text, limit, cost);
    // No platform takes a message without text.
    if texts.is_empty() && !message.buttons.is_empty() {
        texts.push("…");
    }
    let count = texts.len();
    let buttons = move |at: usize| {
        if at + 1 == count { &message.buttons[..] } else { &[] }
    };
    texts.into_iter().enumerate().map(move |(at, text)| (text, buttons(at)))
}

/// Prefers the end of a line, then of a word, in a piece's second half. Only blank pieces are left out.
fn cut(mut text: &str, limit: usize, cost: fn(char) -> usize) -> Vec<&str> {
    let mut all = Vec::new();
    while !text.is_empty() {
        let mut spent = 0;
        let past = text.char_indices().find(|&(at, c)| {
            spent += cost(c);
            at > 0 && spent > limit
        });
        let end = past.map_or(text.len(), |(end, _)| {
            let after = |marks: &[char]| {
                let (at, mark) = text[..end].rmatch_indices(marks).next()?;
                Some(at + mark.len()).filter(|it| *it > end / 2)
            };
            after(&['\n']).or_else(|| after(&[' ', '。', '，', '；'])).unwrap_or(end)
        });
        let (piece, rest) = text.split_at(end);
        all.extend(Some(piece).filter(|it| !it.trim().is_empty()));
        text = rest;
    }
    all
}

/// A character's bytes in JSON that is itself a string in JSON.
pub(super) fn twice_escaped(c: char) -> usize {
    match c {
        '"' | '\\' => 4,
        '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => 3,
        ..' ' => 7,
        _ => c.len_utf8(),
    }
}

pub(super) fn start(text: &str, characters: usize) -> String {
    text.chars().take(characters).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cut_prefers_a_line_and_then_a_word() {
        let cut = |text| cut(text, 10, char::len_utf16);
        assert_eq!(cut("one two\na b c"), ["one two\n", "a b c"]);
        assert_eq!(cut("a\nbcde fghijk"), ["a\nbcde ", "fghijk"]);
        assert_eq!(cut("一二三四五六。七八九十"), ["一二三四五六。", "七八九十"]);
        assert_eq!(cut("a😀😀😀😀😀"), ["a😀😀😀😀", "😀"]);
        assert_eq!(cut(" \n "), [""; 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn pieces_fit_on_the_wire_and_lose_only_blanks(
            text in "[a-c \n\r\t\"\\\\\u{0}-\u{1f}\u{7f}é中。😀]{0,300}",
            limit in 7..80_usize,
        ) {
            type Count = (fn(char) -> usize, fn(&str) -> usize);
            let counts: [Count; 2] = [
                (char::len_utf16, |it| it.encode_utf16().count()),
                (twice_escaped, |it| json!(json!(it).to_string()).to_string().len() - r#""\"\"""#.len()),
            ];
            for (cost, measure) in counts {
                let all = cut(&text, limit, cost);
                let mut rest = text.as_str();
                for piece in &all {
                    prop_assert!(measure(piece) <= limit && !piece.trim().is_empty(), "{piece:?}");
                    let (skipped, after) = rest.split_once(piece).unwrap();
                    prop_assert_eq!(skipped.trim(), "");
                    rest = after;
                }
                prop_assert_eq!(rest.trim(), "");
                prop_assert!(all.len() <= 1 || measure(&text) > limit);
            }
        }
    }
}
