//! `diff`: a run's work, a page at a time. Into a pipe or a file it goes unchanged, so that `git apply` takes it.

use flowsmith_protocol::{RunId, method::RunDiff};

use crate::{
    Exit, Result,
    context::Context,
    ui::{Text, Tone, to_json},
};

pub async fn diff(cx: &mut Context<'_>, request: RunDiff) -> Result<Exit> {
    let (out, run) = (cx.out, request.run);
    if out.json {
        let mut opening = format!(r#"{{"run":"{run}","diff":""#);
        let done = read(cx, request, |page| {
            let string = to_json(page)?;
            out.raw(&(std::mem::take(&mut opening) + &string[1..string.len() - 1]));
            Ok(())
        })
        .await;
        if opening.is_empty() {
            out.raw("\"}\n");
        }
        done?;
    } else if out.stdout_is_terminal && !request.binary {
        pages(cx, run, request.entrant, |text| out.print(text)).await?;
    } else {
        read(cx, request, |page| {
            out.raw(page);
            Ok(())
        })
        .await?;
    }
    Ok(Exit::DONE)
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
