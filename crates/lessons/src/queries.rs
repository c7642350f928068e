//! What to search for, given a message. Each query is short, so that no part of a long message drowns another.

use std::collections::VecDeque;

use flowsmith_engine::session::abridge;
use flowsmith_text::query_terms;

const QUERY_BYTES: usize = 400;
/// Only so much of the two ends of a message is looked at.
const READ_BYTES: usize = 64 << 10;

/// The paragraphs of `text`, long ones in pieces that end with a line or a sentence where they can.
fn pieces(text: &str) -> VecDeque<String> {
    let (mut all, mut open) = (VecDeque::new(), String::new());
    for mut part in text.split_inclusive(['\n', '。']).flat_map(|line| line.split_inclusive(". "))
    {
        let is_break = (part.trim().is_empty() && open.ends_with('\n')) || part.starts_with("```");
        if is_break || open.len() + part.len() > QUERY_BYTES {
            all.push_back(std::mem::take(&mut open));
        }
        while part.len() > QUERY_BYTES {
            let (piece, rest) = part.split_at(part.floor_char_boundary(QUERY_BYTES));
            all.push_back(piece.into());
            part = rest;
        }
        if !is_break {
            open += part;
        }
    }
    all.push_back(open);
    all.iter()
        .map(|it| it.trim().into())
        .filter(|it: &String| !query_terms(it).is_empty())
        .collect()
}

/// At most `most`, from the two ends in turn: a request stands before or after what is pasted with it.
pub fn queries(text: &str, most: usize) -> Vec<String> {
    let mut pieces = pieces(&abridge(text, READ_BYTES));
    let next = |turn| if turn % 2 == 0 { pieces.pop_front() } else { pieces.pop_back() };
    (0..most).map_while(next).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn the_request_around_a_pasted_log_is_asked_by_itself() {
        let text =
            format!("Deploys fail.\n```sh\n{}```\n\n修复部署。", "log line\n".repeat(50_000));
        for text in [text.replace('\n', "\r\n"), text] {
            assert_eq!(queries(&text, 2), ["Deploys fail.", "修复部署。"]);
        }
        assert_eq!(queries("One thing. Another\nthing.", 4), ["One thing. Another\nthing."]);
        assert!(queries(" ?! \n\n", 4).is_empty());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn each_query_is_a_short_part_of_the_message(text in "(word|\\. |\n|\r\n|```|项目{1,200}|。| ){0,40}") {
            for query in queries(&text, 6) {
                prop_assert!(query.len() <= QUERY_BYTES && text.contains(&query));
            }
        }
    }
}
