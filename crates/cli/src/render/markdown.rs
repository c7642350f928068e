//! Markdown for a terminal. Only its marks go: every word, address and tag stays in sight.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::ui::{Text, Tone};

/// A table that is wider becomes a few lines for each row.
const WIDTH: usize = 100;
/// Lists and quotes that are nested deeper are indented no further.
const MAX_DEPTH: usize = 8;

#[derive(Default)]
struct Writer<'a> {
    margin: &'a str,
    text: Text,
    is_in_line: bool,
    wants_gap: bool,
    /// What each open quote, item or code block puts before a line.
    indents: Vec<String>,
    /// Takes the place of the last indent, once.
    bullet: Option<String>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    strong: usize,
    addresses: Vec<String>,
    table: Option<Vec<Vec<String>>>,
}

pub fn markdown(margin: &str, source: &str) -> Text {
    let mut writer = Writer { margin, ..Writer::default() };
    Parser::new_ext(source, Options::ENABLE_TABLES).for_each(|event| writer.take(event));
    writer.end_line();
    writer.text
}

impl Writer<'_> {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Code(code) => self.words(Tone::Command, &format!("`{code}`")),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                for part in words.split_inclusive('\n') {
                    let tone = if self.strong > 0 { Tone::Strong } else { Tone::Plain };
                    self.words(tone, part.trim_end_matches(['\r', '\n']));
                    if part.ends_with('\n') {
                        self.end_line();
                    }
                }
            }
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::Heading { .. } | Tag::Strong => self.strong += 1,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.addresses.push(dest_url.into_string())
            }
            Tag::BlockQuote(_) => self.indent("> "),
            Tag::CodeBlock(_) => self.indent("  "),
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let bullet = number
                    .map_or("- ".into(), |it| format!("{}. ", std::mem::replace(it, *it + 1)));
                self.indent(&" ".repeat(bullet.len()));
                self.bullet = Some(bullet);
            }
            Tag::Table(_) => self.table = Some(Vec::new()),
            Tag::TableHead | Tag::TableRow => {
                self.table.iter_mut().for_each(|rows| rows.push(Vec::new()))
            }
            Tag::TableCell => self.row().into_iter().for_each(|row| row.push(String::new())),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) | TagEnd::Strong => self.strong -= 1,
            TagEnd::Link | TagEnd::Image => {
                let address = self.addresses.pop().unwrap_or_default();
                self.words(Tone::Dim, &format!(" ({address})"));
            }
            TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Item => {
                self.end_line();
                self.indents.pop();
                self.bullet = None;
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Table => self.finish_table(),
            _ => {}
        }
        use TagEnd::{CodeBlock, Heading, HtmlBlock, List, Paragraph, Table};
        if matches!(tag, Paragraph | Heading(_) | CodeBlock | HtmlBlock | List(_) | Table) {
            self.end_line();
            self.wants_gap = self.lists.is_empty();
        }
    }

    fn indent(&mut self, indent: &str) {
        self.end_line();
        self.indents.push(indent.into());
    }

    fn row(&mut self) -> Option<&mut Vec<String>> {
        self.table.as_mut()?.last_mut()
    }

    fn words(&mut self, tone: Tone, words: &str) {
        if let Some(cell) = self.row().and_then(|row| row.last_mut()) {
            return cell.push_str(words);
        }
        if !std::mem::replace(&mut self.is_in_line, true) {
            if std::mem::take(&mut self.wants_gap) {
                self.text.put(Tone::Dim, self.margin.trim_end()).end();
            }
            let bullet = self.bullet.take();
            let outer =
                &self.indents[..self.indents.len().saturating_sub(usize::from(bullet.is_some()))];
            let indent = outer[..outer.len().min(MAX_DEPTH)].concat() + &bullet.unwrap_or_default();
            self.text.put(Tone::Dim, self.margin).put(Tone::Plain, indent);
        }
        self.text.put(tone, words);
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_in_line) {
            self.text.end();
        }
    }

    fn finish_table(&mut self) {
        let rows = self.table.take().unwrap_or_default();
        let Some(head) = rows.first() else { return };
        let width = |cell: &String| console::measure_text_width(cell);
        let widest = |column| {
            rows.iter().filter_map(|row| row.get(column)).map(width).max().unwrap_or(0) + 2
        };
        let widths: Vec<_> = (0..head.len()).map(widest).collect();
        let fits = rows.len() == 1 || widths.iter().sum::<usize>() <= WIDTH;
        for (at, row) in rows.iter().enumerate().skip(usize::from(!fits)) {
            if fits {
                let cells = row
                    .iter()
                    .zip(&widths)
                    .map(|(cell, all)| cell.clone() + &" ".repeat(all - width(cell)));
                self.words(
                    if at == 0 { Tone::Strong } else { Tone::Plain },
                    cells.collect::<String>().trim_end(),
                );
                self.end_line();
                continue;
            }
            for (place, (name, cell)) in
                head.iter().zip(row).filter(|it| !it.1.is_empty()).enumerate()
            {
                self.words(
                    Tone::Dim,
                    &format!("{}{}: ", if place == 0 { "- " } else { "  " }, super::brief(name)),
                );
                self.words(Tone::Plain, cell);
                self.end_line();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn marks_go_and_words_stay() {
        let wide = "w".repeat(WIDTH);
        let source = format!(
            "## Plan\r\n\r\nSee **[this](https://a.example)** <!-- hidden -->\n\n1. One `a|b`\n   - Inner\n2. Two\n\n\
             ```sh\nmake\n\nmake *\n```\n\n| Task | 项目 |\n|---|---|\n| T1 \\| x | y |\n\n| A | B |\n|---|---|\n| a | {wide} |"
        );
        expect![[r#"
            │ Plan
            │
            │ See this (https://a.example) <!-- hidden -->
            │
            │ 1. One `a|b`
            │    - Inner
            │ 2. Two
            │
            │   make
            │
            │   make *
            │
            │ Task    项目
            │ T1 | x  y
            │
            │ - A: a
            │   B: WIDE
        "#]]
        .assert_eq(
            &markdown("│ ", &source).render(false).replace(&wide, "WIDE").replace("│   \n", "│\n"),
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_line_leaves_the_margin(source in r"([-#>|*`\[\]()a \r\n\x1b]|1\. |&#10;|&#27;|\|-\|\n){0,40}") {
            let shown = markdown("│ ", &source).render(false);
            prop_assert!(shown.lines().all(|line| line.starts_with('│') && !line.contains(['\x1b', '\r'])));
        }
    }
}
