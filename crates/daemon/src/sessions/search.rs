//! Finds chats by plain words. It reads through a connection of its own, so no other work waits for it.

use flowsmith_failure::Result;
use flowsmith_protocol::{ChatMatch, method::SessionSearch, rpc::Error};
use tokio_util::sync::CancellationToken;

use crate::{daemon::Daemon, ledger::Ledger};

const MAX_QUERY_BYTES: usize = 1_000;
/// The characters of an excerpt before the match, and in all.
const LEAD_CHARS: usize = 30;
const EXCERPT_CHARS: usize = 160;

impl Daemon {
    pub(crate) async fn search_sessions(&self, params: SessionSearch) -> Result<Vec<ChatMatch>> {
        let SessionSearch { query, workspace, limit } = params;
        if query.len() > MAX_QUERY_BYTES {
            return Err(Error::invalid(format!("a search has at most {MAX_QUERY_BYTES} bytes"))
                .hint("A few of the words are enough."));
        }
        let (backdrop, database, words) =
            (self.backdrop()?, self.paths.database(), Words::new(&query));
        // A client gives a search up with each key that is typed.
        let given_up = CancellationToken::new();
        let _waits = given_up.clone().drop_guard();
        let search = move || {
            let (ledger, mut found) = (Ledger::open_to_read(&database)?, Vec::new());
            for mut chat in ledger.chat_summaries(None)? {
                if found.len() >= limit || given_up.is_cancelled() {
                    break;
                }
                backdrop.complete_chat(&mut chat);
                if workspace.is_some() && chat.workspace != workspace {
                    continue;
                }
                if words.0.is_empty() {
                    found.push(ChatMatch { chat, turn: None, excerpt: String::new() });
                } else if let Some((turn, excerpt)) =
                    ledger.find_turn(chat.id, |text| words.excerpt(text))?
                {
                    found.push(ChatMatch { chat, turn: Some(turn), excerpt });
                } else if let Some(excerpt) = words.excerpt(&chat.title) {
                    found.push(ChatMatch { chat, turn: None, excerpt });
                }
            }
            Ok(found)
        };
        let searched = tokio::task::spawn_blocking(search).await;
        searched.map_err(|error| Error::failed(format!("the search did not finish: {error}")))?
    }
}

struct Words(Vec<String>);

/// A sigma's small form depends on its place in a word, which a part of the word cannot tell.
fn fold(text: &str) -> String {
    text.to_lowercase().replace('ς', "σ")
}

impl Words {
    fn new(query: &str) -> Self {
        Self(query.split_whitespace().map(fold).collect())
    }

    /// One line from around the first word, if `text` has them all.
    fn excerpt(&self, text: &str) -> Option<String> {
        let folded = fold(text);
        let places: Vec<_> = self.0.iter().map(|word| folded.find(word)).collect::<Option<_>>()?;
        // A letter's small form can have another length.
        let (first, mut passed) = (*places.first()?, 0);
        let (at, _) = text.char_indices().find(|(_, letter)| {
            passed += letter.to_lowercase().map(char::len_utf8).sum::<usize>();
            passed > first
        })?;
        let start = text[..at].char_indices().nth_back(LEAD_CHARS).map_or(0, |(index, _)| index);
        let rest = &text[start..];
        let end = rest.char_indices().nth(EXCERPT_CHARS).map_or(rest.len(), |(index, _)| index);
        let line = rest[..end].split_whitespace().collect::<Vec<_>>().join(" ");
        let mark = |is_cut| if is_cut { "…" } else { "" };
        Some(format!("{}{line}{}", mark(start > 0), mark(end < rest.len())))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_part_of_a_text_is_found_in_either_case_and_is_in_the_excerpt(
            before in "[İẞKa世 \n]{0,300}", word in "[aÉΣя分页%_*\"(]{1,8}", after in "[İb界 ]{0,300}",
        ) {
            let text = format!("{before}{word}{after}");
            for query in [word.to_uppercase(), word.to_lowercase()] {
                let excerpt = Words::new(&query).excerpt(&text).unwrap();
                prop_assert!(fold(&excerpt).contains(&fold(&word)) && excerpt.chars().count() <= EXCERPT_CHARS + 2);
            }
            prop_assert_eq!(Words::new(&format!("{word} absent")).excerpt(&text), None);
        }
    }
}
