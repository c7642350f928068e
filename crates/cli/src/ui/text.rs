//! Text for people. Whatever goes into a [`Text`], the only escapes that come out are our own colours.

use std::{borrow::Cow, fmt::Display, fmt::Write};

use console::Style;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Dim,
    Good,
    Warn,
    Bad,
    /// Something to type.
    Command,
}

#[derive(Clone, Debug, Default)]
pub struct Text(Vec<(Tone, String)>);

impl Text {
    /// One whole line.
    pub fn of(tone: Tone, words: impl Display) -> Self {
        let mut text = Self::default();
        text.put(tone, words).end();
        text
    }

    /// Adds to the line. A line break in `words` is shown as `^J`, so a file's name cannot pose as a line of ours.
    pub fn put(&mut self, tone: Tone, words: impl Display) -> &mut Self {
        self.push(tone, &visible(&words.to_string(), false))
    }

    pub fn end(&mut self) -> &mut Self {
        self.push(Tone::Plain, "\n")
    }

    /// Adds text with its line breaks.
    pub fn passage(&mut self, tone: Tone, words: &str) -> &mut Self {
        self.push(tone, &visible(words, true))
    }

    /// Adds whole lines, each after `margin`.
    pub fn block(&mut self, margin: &str, tone: Tone, words: &str) -> &mut Self {
        for line in words.trim_end().lines() {
            self.put(Tone::Dim, margin).put(tone, line).end();
        }
        self
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        self.0.extend(other.0);
        self
    }

    /// Adds rows in aligned columns.
    pub fn table(&mut self, margin: &str, rows: &[Vec<(Tone, String)>]) -> &mut Self {
        let width = |cell: &str| console::measure_text_width(&visible(cell, false));
        let mut widths = Vec::new();
        for (column, (_, cell)) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths.resize(widths.len().max(column + 1), 0);
            widths[column] = widths[column].max(width(cell));
        }
        for row in rows {
            self.put(Tone::Plain, margin);
            let mut gap = 0;
            for ((tone, cell), &column) in row.iter().zip(&widths).filter(|(_, width)| **width > 0)
            {
                if !cell.is_empty() {
                    self.put(Tone::Plain, " ".repeat(std::mem::take(&mut gap))).put(*tone, cell);
                }
                gap += column - width(cell) + 2;
            }
            self.end();
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn render(&self, colour: bool) -> String {
        let mut rendered = String::new();
        for (tone, words) in &self.0 {
            if colour {
                let style = match tone {
                    Tone::Plain => Style::new(),
                    Tone::Strong => Style::new().bold(),
                    Tone::Dim => Style::new().dim(),
                    Tone::Good => Style::new().green(),
                    Tone::Warn => Style::new().yellow(),
                    Tone::Bad => Style::new().red(),
                    Tone::Command => Style::new().cyan(),
                };
                write!(rendered, "{}", style.force_styling(true).apply_to(words)).ok();
            } else {
                rendered.push_str(words);
            }
        }
        rendered
    }

    fn push(&mut self, tone: Tone, words: &str) -> &mut Self {
        match self.0.last_mut() {
            _ if words.is_empty() => {}
            Some((last, text)) if *last == tone => text.push_str(words),
            _ => self.0.push((tone, words.into())),
        }
        self
    }
}

/// A program's output without its colours and redrawn lines. Not for what a person approves: that shows every byte.
pub fn uncoloured(output: &str) -> Cow<'_, str> {
    if !output.contains('\x1b') && !output.contains('\r') {
        return output.into();
    }
    // A final CR may be half of a CRLF.
    console::strip_ansi_codes(output)
        .trim_end_matches('\r')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .into()
}

/// Spells out the characters that would move the cursor, start an escape or reorder the line.
fn visible(words: &str, keep_lines: bool) -> String {
    let mut shown = String::with_capacity(words.len());
    for c in words.chars() {
        match c {
            ' '..='~' | '\t' => shown.push(c),
            '\n' if keep_lines => shown.push(c),
            '\0'..='\x7f' => shown.extend(['^', char::from(c as u8 ^ 0x40)]),
            '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(c.escape_unicode());
            }
            _ => shown.push(c),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn escapes_are_spelled_out_and_hide_nothing() {
        let text = Text::of(Tone::Plain, "项\x1b]0;; rm x\x07\r\n\u{9b}2J\u{202e}");
        assert_eq!(text.render(false), "项^[]0;; rm x^G^M^J\\u{9b}2J\\u{202e}\n");
    }

    #[test]
    fn output_loses_its_colours_and_carriage_returns() {
        assert_eq!(uncoloured("\x1b[31mred\x1b[0m\r\n1%\r2%\r"), "red\n1%\n2%");
    }

    #[test]
    fn colour_is_added_only_when_asked_for() {
        let text = Text::of(Tone::Bad, "no");
        assert_eq!((&*text.render(true), &*text.render(false)), ("\x1b[31mno\x1b[0m\n", "no\n"));
    }

    #[test]
    fn columns_align_by_display_width() {
        let row = |cells: [&str; 4]| cells.map(|cell| (Tone::Plain, cell.to_owned())).to_vec();
        let rows = [row(["项目", "", "a", ""]), row(["x", "", "", "b"])];
        assert_eq!(Text::default().table("", &rows).render(false), "项目  a\nx        b\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_control_character_gets_through(words in r"[\x00-\xa0\x1b\[\];m项]{0,40}") {
            let mut text = Text::of(Tone::Bad, &words);
            text.passage(Tone::Dim, &uncoloured(&words)).block(&words, Tone::Plain, &words);
            text.table(&words, &[vec![(Tone::Plain, words.clone())]]);
            prop_assert!(text.render(false).chars().all(|c| !c.is_control() || c == '\n' || c == '\t'));
        }
    }
}
