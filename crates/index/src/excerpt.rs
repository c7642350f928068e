//! Chooses the lines of a passage to show, within a number of tokens.

use flowsmith_text::{Splitter, tokens};

/// Fewer show nothing of use.
const MIN_TOKENS: usize = 8;

/// Shares a budget among hits. The first ones get more, and what one leaves goes to the others.
pub(crate) struct Budget {
    tokens: usize,
    pub(crate) hits: usize,
}

impl Budget {
    pub(crate) fn new(tokens: usize, hits: usize) -> Self {
        Self { tokens, hits: hits.min((tokens / MIN_TOKENS).max(1)) }
    }

    pub(crate) fn allowance(&self) -> usize {
        self.tokens.saturating_mul(2) / (self.hits + 1)
    }

    pub(crate) fn spend(&mut self, text: &str) {
        (self.tokens, self.hits) = (self.tokens.saturating_sub(tokens(text)), self.hits - 1);
    }
}

/// Finds the line that best answers a query.
pub(crate) struct Focus<'a> {
    pub(crate) terms: &'a [String],
    pub(crate) rarity: &'a [f32],
    pub(crate) splitter: Splitter,
}

impl Focus<'_> {
    fn weight(&mut self, line: &str) -> f32 {
        let mut has = 0u64;
        self.splitter.each(line, |term| {
            has |= self.terms.iter().position(|it| **it == **term).map_or(0, |at| 1 << at)
        });
        (0..self.terms.len())
            .filter(|at| has >> at & 1 == 1)
            .map(|at| self.rarity.get(at).unwrap_or(&1.0))
            .sum()
    }

    /// The range of the lines, and their text. `defining` is a line that is to be shown in any case.
    pub(crate) fn excerpt(
        &mut self,
        lines: &[&str],
        defining: Option<usize>,
        allowance: usize,
    ) -> (usize, usize, String) {
        let cost = |at: usize| tokens(lines[at]) + 1;
        let whole = lines.join("\n");
        if tokens(&whole) <= allowance {
            return (0, lines.len(), whole);
        }
        let best = defining.unwrap_or_else(|| {
            let weights = lines.iter().map(|line| self.weight(line)).enumerate().rev();
            weights.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
        });
        let Some(mut left) = allowance.checked_sub(cost(best)) else {
            return (best, best + 1, self.part_of(lines[best], allowance).into());
        };
        let (mut start, mut end) = (best, best + 1);
        loop {
            let can_rise = start > 0 && cost(start - 1) <= left;
            let can_fall = end < lines.len() && cost(end) <= left;
            // What follows a line says more of it than what comes before.
            if can_fall && (!can_rise || end - best <= 2 * (best - start + 1)) {
                (left, end) = (left - cost(end), end + 1);
            } else if can_rise {
                (left, start) = (left - cost(start - 1), start - 1);
            } else {
                return (start, end, lines[start..end].join("\n"));
            }
        }
    }

    /// The best of the pieces that a line must be cut into.
    fn part_of<'t>(&mut self, mut line: &'t str, allowance: usize) -> &'t str {
        let mut best = (-1.0, "");
        while !line.is_empty() {
            let (piece, rest) = line.split_at(within(line, allowance));
            let weight = self.weight(piece);
            if weight > best.0 {
                best = (weight, piece);
            }
            line = rest;
        }
        best.1
    }
}

/// The length of the longest beginning that has at most this many tokens, and at least one character.
fn within(text: &str, allowance: usize) -> usize {
    let mut end = text.ceil_char_boundary(allowance.max(1).saturating_mul(4));
    while tokens(&text[..end]) > allowance.max(1) {
        end = text.ceil_char_boundary(end * 3 / 4).min(text.floor_char_boundary(end - 1));
    }
    end
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..Default::default() })]

        #[test]
        fn an_excerpt_keeps_to_its_tokens_and_shows_the_line_asked_for(
            mut lines in prop::collection::vec("[a-m 用户😀]{0,90}", 1..30), at in 0..30usize, allowance in 1..200usize,
        ) {
            let at = at % lines.len();
            lines[at].insert_str(0, "zoo ");
            let lines = Vec::from_iter(lines.iter().map(String::as_str));
            let mut focus = Focus { terms: &["zoo".into()], rarity: &[1.0], splitter: Splitter::default() };
            let (start, end, text) = focus.excerpt(&lines, None, allowance);
            prop_assert!(tokens(&text) <= allowance && (start..end).contains(&at));
            prop_assert!(text == lines[start..end].join("\n") || (end == start + 1 && lines[at].contains(&text)));
        }
    }
}
