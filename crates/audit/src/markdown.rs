//! What a Markdown text links to, imports and quotes as code. Offsets are bytes of the text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

const SHELLS: &[&str] = &["", "sh", "bash", "zsh", "shell", "console", "fish"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Link,
    /// `@path`, which Claude Code and Gemini replace with that file.
    Import,
    /// Between backticks.
    Code,
    /// A line of a block of shell commands.
    Shell,
}

#[derive(Debug)]
pub(crate) struct Mention {
    pub(crate) kind: Kind,
    pub(crate) text: String,
    /// The element that holds it.
    pub(crate) span: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub(crate) mentions: Vec<Mention>,
    /// Code blocks that nothing closes, to the end of the text.
    pub(crate) open_fence: Option<Range<usize>>,
    /// Each comment outside code, by where it starts. `None` for one that never ends.
    pub(crate) comments: Vec<(usize, Option<String>)>,
    pub(crate) fences: Vec<Range<usize>>,
}

pub(crate) fn outline(whole: &str) -> Outline {
    let text = whole.trim_start_matches('\u{feff}');
    let skipped = whole.len() - text.len();
    let mut outline = Outline::default();
    // Inside a code block: whether it is one of shell commands.
    let mut block = None;
    for (event, span) in Parser::new(text).into_offset_iter() {
        let (source, span) = (&text[span.clone()], span.start + skipped..span.end + skipped);
        let mut mention = |kind, text: &str, span| {
            outline.mentions.push(Mention { kind, text: text.into(), span });
        };
        match event {
            Event::Start(Tag::Link { dest_url, link_type, .. })
                if link_type != pulldown_cmark::LinkType::Email =>
            {
                mention(Kind::Link, &dest_url, span);
            }
            Event::Code(code) => mention(Kind::Code, &code, span),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => block = Some(false),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                block = Some(SHELLS.contains(&language.to_lowercase().trim()));
                if whole[span.end..].trim().is_empty() && !is_closed(source) {
                    outline.open_fence = Some(span.clone());
                }
                outline.fences.push(span);
            }
            Event::End(TagEnd::CodeBlock) => block = None,
            Event::Text(_) if block == Some(true) => {
                let mut at = span.start;
                for line in source.split_inclusive('\n') {
                    if !line.trim().is_empty() {
                        mention(Kind::Shell, line.trim(), at..at + line.len());
                    }
                    at += line.len();
                }
            }
            Event::Text(_) if block.is_none() => {
                for (at, _) in source.match_indices('@') {
                    let at = span.start + at;
                    let is_word_start = at == skipped || whole[..at].ends_with(char::is_whitespace);
                    // From the source, since the parser cuts text at `_`.
                    let word =
                        whole[at + 1..].split(char::is_whitespace).next().filter(|_| is_word_start);
                    let path =
                        word.unwrap_or_default().trim_end_matches(['.', ',', ';', ':', ')', '*']);
                    if !path.is_empty() {
                        mention(Kind::Import, path, at..at + 1 + path.len());
                    }
                }
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let mut from = 0;
                while let Some(start) = source[from..].find("<!--").map(|at| from + at) {
                    let inside = whole[span.start + start + 4..].split_once("-->").map(|it| it.0);
                    outline.comments.push((span.start + start, inside.map(|it| it.trim().into())));
                    from = inside.map_or(source.len(), |it| source.len().min(start + 4 + it.len()));
                }
            }
            _ => {}
        }
    }
    outline
}

/// The run of backticks or tildes that opens a block.
pub(crate) fn fence_of(block: &str) -> &str {
    let block = block.trim_start();
    let mark = if block.starts_with('~') { '~' } else { '`' };
    &block[..block.len() - block.trim_start_matches(mark).len()]
}

fn is_closed(block: &str) -> bool {
    let fence = fence_of(block);
    let last = block.trim_end().lines().skip(1).last().unwrap_or_default();
    let last = last.trim_start_matches([' ', '\t', '>']);
    last.starts_with(fence) && fence_of(last) == last
}
