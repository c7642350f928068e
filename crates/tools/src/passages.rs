//! An indexed file as passages that have keys and neighbours. A key is `PATH:FIRST-LAST`, or `PATH` for a whole file.

use std::cmp::Reverse;

use flowsmith_protocol::{Material, SymbolView};
use serde_json::{Value, json};

use crate::arguments::Relation;

/// The most lines in the passage before or after another.
const WINDOW: u32 = 60;
/// The most siblings, nearest first, and the most children.
const MAX_RELATIVES: usize = 20;

/// First and last, counted from 1.
pub type Lines = (u32, u32);

/// MoFlo's name for what the index holds.
pub fn namespace_of(material: Material) -> &'static str {
    match material {
        Material::Docs => "guidance",
        Material::Code => "code-map",
        Material::Tests => "tests",
    }
}

pub fn material_of(namespace: &str) -> Option<Material> {
    let all = [Material::Docs, Material::Code, Material::Tests];
    all.into_iter().find(|material| namespace_of(*material).eq_ignore_ascii_case(namespace.trim()))
}

/// Also takes MoFlo's keys for whole files.
pub fn parse_key(key: &str) -> (&str, Option<Lines>) {
    let key = key.trim();
    let ranged = key.rsplit_once(':').and_then(|(path, lines)| {
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        Some((path, Some((first.parse().ok()?, last.parse().ok()?))))
    });
    let whole = ["file:", "test-file:"].iter().find_map(|prefix| key.strip_prefix(prefix));
    ranged.unwrap_or((whole.unwrap_or(key), None))
}

pub struct Document {
    path: String,
    lines: Vec<String>,
    /// In order, and an outer one before those inside it.
    sections: Vec<(Lines, String)>,
}

fn holds(outer: Lines, inner: Lines) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

impl Document {
    pub fn new(path: String, text: &str, symbols: Vec<SymbolView>) -> Self {
        let mut sections: Vec<_> =
            symbols.into_iter().map(|it| ((it.start_line, it.end_line), it.name)).collect();
        sections.sort_by_key(|((first, last), _)| (*first, Reverse(*last)));
        let lines = text.trim_start_matches('\u{feff}').lines().map(Into::into).collect();
        Self { path, lines, sections }
    }

    fn whole(&self) -> Lines {
        (1, self.lines.len() as u32)
    }

    /// Those of the lines that the file has, or all of it.
    pub fn find(&self, lines: Option<Lines>) -> Option<Lines> {
        let (first, last) = lines.unwrap_or(self.whole());
        Some((first, last.min(self.whole().1))).filter(|(first, last)| (1..=*last).contains(first))
    }

    pub fn key(&self, (first, last): Lines) -> String {
        format!("{}:{first}-{last}", self.path)
    }

    pub fn text(&self, (first, last): Lines) -> String {
        self.lines.get(first as usize - 1..last as usize).unwrap_or_default().join("\n")
    }

    fn has_text(&self, line: &u32) -> bool {
        self.lines.get(*line as usize - 1).is_some_and(|line| !line.trim().is_empty())
    }

    fn spans(&self) -> impl DoubleEndedIterator<Item = Lines> {
        self.sections.iter().filter_map(|(lines, _)| self.find(Some(*lines)))
    }

    /// A passage that opens a section stands for all of it.
    fn widened(&self, lines: Lines) -> Lines {
        self.spans().rfind(|span| span.0 == lines.0 && holds(*span, lines)).unwrap_or(lines)
    }

    fn parent(&self, lines: Lines) -> Option<Lines> {
        let own = self.widened(lines);
        [self.whole()].into_iter().chain(self.spans()).rfind(|it| holds(*it, own) && *it != own)
    }

    fn children(&self, outer: Lines) -> Vec<Lines> {
        let mut children: Vec<Lines> = Vec::new();
        for span in self.spans().filter(|span| holds(outer, *span) && *span != outer) {
            if children.last().is_none_or(|last| last.1 < span.0) {
                children.push(span);
            }
        }
        children
    }

    /// Going on from one to the next leaves out no line but blank ones.
    fn next(&self, lines: Lines) -> Option<Lines> {
        let first = (lines.1 + 1..=self.whole().1).find(|line| self.has_text(line))?;
        let mut ahead = self.spans().filter(|span| span.0 >= first);
        let end = ahead.next().map_or(u32::MAX, |span| {
            ahead.find(|later| later.0 > span.0).map_or(span.1, |later| span.1.min(later.0 - 1))
        });
        Some((first, (first..=end.min(first + WINDOW - 1)).rfind(|line| self.has_text(line))?))
    }

    fn prev(&self, lines: Lines) -> Option<Lines> {
        let last = (1..lines.0).rfind(|line| self.has_text(line))?;
        let start = self.spans().rfind(|span| span.0 <= last).map_or(1, |span| span.0);
        let start = start.max(last.saturating_sub(WINDOW - 1));
        Some(((start..=last).find(|line| self.has_text(line))?, last))
    }

    pub fn related(&self, lines: Lines, relation: Relation) -> Vec<Lines> {
        let own = self.widened(lines);
        let mut found = match relation {
            Relation::Prev => Vec::from_iter(self.prev(lines)),
            Relation::Next => Vec::from_iter(self.next(lines)),
            Relation::Parent => Vec::from_iter(self.parent(lines)),
            Relation::Children => self.children(own),
            Relation::Siblings => {
                let mut all = self.parent(lines).map(|it| self.children(it)).unwrap_or_default();
                all.retain(|span| span.1 < own.0 || own.1 < span.0);
                all.sort_by_key(|span| span.0.abs_diff(own.0));
                all
            }
        };
        found.truncate(MAX_RELATIVES);
        found.sort_unstable();
        found
    }

    /// In MoFlo's words. The lists of relatives come only `in_full`.
    pub fn navigation(&self, lines: Lines, in_full: bool) -> Value {
        let keys = |relation| -> Vec<_> {
            self.related(lines, relation).into_iter().map(|lines| self.key(lines)).collect()
        };
        let around = self.sections.iter().rfind(|(span, _)| holds(*span, lines));
        let title = around.or_else(|| self.sections.iter().find(|(span, _)| holds(lines, *span)));
        let mut navigation = json!({
            "parentDoc": self.path,
            "chunkTitle": title.map(|(_, name)| name),
            "prevChunk": keys(Relation::Prev).pop(),
            "nextChunk": keys(Relation::Next).pop(),
        });
        if in_full {
            navigation["siblings"] = keys(Relation::Siblings).into();
            navigation["hierarchicalParent"] = keys(Relation::Parent).pop().into();
            navigation["hierarchicalChildren"] = keys(Relation::Children).into();
        }
        navigation
    }
}

#[cfg(test)]
mod tests {
    use flowsmith_protocol::SymbolKind;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn document(text: &str, spans: &[Lines]) -> Document {
        let symbol = |&(start_line, end_line): &Lines| SymbolView {
            path: String::new(),
            name: format!("at {start_line}"),
            kind: SymbolKind::Heading,
            parent: None,
            start_line,
            end_line,
            text: String::new(),
        };
        Document::new("a.md".into(), text, spans.iter().map(symbol).collect())
    }

    #[test]
    fn a_passage_has_the_relatives_of_the_section_that_it_opens() {
        let text = "# T\r\nt\r\n\r\n## A\r\na\r\n### A1\r\nx\r\n\r\n## B\r\nb\r\n## C\r\nc\r\n";
        let document = document(text, &[(1, 12), (4, 7), (6, 7), (9, 10), (11, 12)]);
        assert_eq!(
            document.navigation((4, 5), true),
            json!({
                "parentDoc": "a.md", "chunkTitle": "at 4", "prevChunk": "a.md:1-2", "nextChunk": "a.md:6-7",
                "siblings": ["a.md:9-10", "a.md:11-12"], "hierarchicalParent": "a.md:1-12",
                "hierarchicalChildren": ["a.md:6-7"],
            })
        );
        assert_eq!(document.text((4, 5)), "## A\na");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_key_leads_back_to_its_lines(path in "[a-z项 :/0-9-]{0,12}", first: u32, last: u32) {
            let document = Document::new(format!("x{path}"), "", Vec::new());
            let key = document.key((first, last));
            prop_assert_eq!(parse_key(&key), (&*document.path, Some((first, last))));
            prop_assert_eq!(document.find(Some((first, last))), None);
        }

        #[test]
        fn next_and_prev_each_pass_every_line_once(
            lines in prop::collection::vec("x?", 0..150),
            spans in prop::collection::vec((0..160u32, 0..160u32), 0..8),
        ) {
            let document = document(&format!("x\n{}\nx", lines.join("\n")), &spans);
            let end = document.whole().1;
            for (start, relation) in [((1, 1), Relation::Next), ((end, end), Relation::Prev)] {
                let walk = std::iter::successors(Some(start), |at| document.related(*at, relation).pop());
                let seen: usize = walk.map(|at| document.text(at).matches('x').count()).sum();
                prop_assert_eq!(seen, lines.concat().len() + 2);
            }
        }
    }
}
