//! `diff`: a run's work, a page at a time. Into a pipe or a file it goes unchanged, so that `git apply` takes it.

use std::fmt::Display;

use flowsmith_protocol::{RunId, method::RunDiff};

use crate::{
    Exit, Result,
    context::Context,
    ui::{Out, Text, Tone, to_json},
};

pub async fn diff(cx: &mut Context<'_>, request: RunDiff) -> Result<Exit> {
    let mut printer = Printer::new(cx.out, "run", request.run, request.binary);
    read(cx, request, |page| printer.print(page)).await.map(|()| Exit::DONE)
}

/// Prints a diff as it comes: in colour on a terminal, as it is elsewhere, or as one JSON value.
pub struct Printer<'a> {
    out: &'a Out,
    /// The start of the JSON, until it is printed.
    opening: Option<String>,
    painter: Option<Painter>,
}

impl<'a> Printer<'a> {
    /// `key` and `id` name its owner in the JSON.
    pub fn new(out: &'a Out, key: &str, id: impl Display, is_raw: bool) -> Self {
        let opening = Some(format!(r#"{{"{key}":"{id}","diff":""#));
        Self { out, opening, painter: (out.stdout_is_terminal && !is_raw).then(Painter::default) }
    }

    pub fn print(&mut self, page: &str) -> Result<()> {
        match &mut self.painter {
            _ if self.out.json => {
                let string = to_json(page)?;
                let opening = self.opening.take().unwrap_or_default();
                self.out.raw(&(opening + &string[1..string.len() - 1]));
            }
            Some(painter) => self.out.print(&painter.paint(page)),
            None => self.out.raw(page),
        }
        Ok(())
    }
}

impl Drop for Printer<'_> {
    /// JSON that was begun is ended, also after an error.
    fn drop(&mut self) {
        if self.opening.is_none() {
            self.out.raw("\"}\n");
        }
    }
}

/// Shows the diff to a person.
pub async fn pages(
    cx: &mut Context<'_>,
    run: RunId,
    entrant: Option<String>,
    show: impl Fn(&Text),
) -> Result<()> {
    let mut painter = Painter::default();
    read(cx, RunDiff { run, cursor: None, binary: false, entrant }, |page| {
        show(&painter.paint(page));
        Ok(())
    })
    .await
}

async fn read(
    cx: &mut Context<'_>,
    mut request: RunDiff,
    mut take: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    loop {
        let page = cx.daemon.call(&request).await?;
        take(&page.text)?;
        if page.next.is_none() || cx.out.is_closed() {
            return Ok(());
        }
        request.cursor = page.next;
    }
}

/// Colours a diff whose pages may end anywhere in a line.
#[derive(Default)]
pub struct Painter {
    is_in_hunk: bool,
    unfinished: Option<Tone>,
}

impl Painter {
    pub fn paint(&mut self, page: &str) -> Text {
        let mut text = Text::default();
        for line in page.split_inclusive('\n') {
            let tone = self.unfinished.take().unwrap_or_else(|| self.tone(line));
            match line.strip_suffix('\n') {
                Some(line) => text.put(tone, line.strip_suffix('\r').unwrap_or(line)).end(),
                None => text.put(*self.unfinished.insert(tone), line),
            };
        }
        text
    }

    fn tone(&mut self, line: &str) -> Tone {
        // In a hunk, only the next file's `diff` line starts with a letter.
        self.is_in_hunk = line.starts_with('@') || (self.is_in_hunk && !line.starts_with('d'));
        match line.chars().next() {
            _ if !self.is_in_hunk => Tone::Strong,
            Some('@') => Tone::Command,
            Some('+') => Tone::Good,
            Some('-') => Tone::Bad,
            _ => Tone::Plain,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_its_colour_across_pages_and_shows_its_escapes() {
        let mut painter = Painter::default();
        let header = painter.paint("--- a/x\n@@ -1 +1 @@\n--- gone\r\n+ne").render(true);
        assert_eq!(
            header,
            "\x1b[1m--- a/x\x1b[0m\n\x1b[36m@@ -1 +1 @@\x1b[0m\n\x1b[31m--- gone\x1b[0m\n\x1b[32m+ne\x1b[0m"
        );
        assert_eq!(painter.paint("-w\x1b[8m\n").render(true), "\x1b[32m-w^[[8m\x1b[0m\n");
    }
}
