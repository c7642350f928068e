//! Finds the headings and blocks of Markdown, reStructuredText and AsciiDoc.

use flowsmith_protocol::SymbolKind;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::layout::{Layout, Scope, tidy};

struct Heading {
    level: usize,
    name: String,
    /// Where its overline or label is, if it has one.
    first: usize,
    row: usize,
}

pub(crate) fn markdown(layout: &mut Layout) {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
        | Options::ENABLE_HEADING_ATTRIBUTES;
    let (mut headings, mut open, mut depth) = (Vec::new(), None, 0usize);
    for (event, bytes) in Parser::new_ext(layout.text, options).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                let row = layout.row_at(bytes.start);
                match tag {
                    Tag::Heading { level, .. } if depth == 0 => {
                        let (level, name) = (level as usize, String::new());
                        open = Some(Heading { level, name, first: row, row });
                    }
                    // An example stays with the sentence that leads to it, if there is room.
                    Tag::CodeBlock(_) => layout.mark_start(row, depth.min(8) as u8 + 3),
                    Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. } => {}
                    _ => layout.mark_start(row, depth.min(8) as u8),
                }
                depth += 1;
            }
            Event::End(tag) => {
                depth -= 1;
                if matches!(tag, TagEnd::Heading(_)) {
                    headings.extend(open.take());
                }
            }
            Event::Text(text) | Event::Code(text) => {
                open.iter_mut().for_each(|heading| heading.name.push_str(&text));
            }
            Event::SoftBreak => open.iter_mut().for_each(|heading| heading.name.push(' ')),
            _ => {}
        }
    }
    add_sections(layout, headings);
}

pub(crate) fn rst(layout: &mut Layout) {
    // A level is a style of line, ranked by where it first appears.
    let (mut headings, mut styles) = (Vec::new(), Vec::new());
    for row in 0..layout.rows.len() {
        let above = |by: usize| row.checked_sub(by).map_or("", |row| layout.line(row).trim_end());
        let (line, below) = (layout.line(row).trim_end(), layout.line(row + 1).trim_end());
        let is_indented = line.starts_with([' ', '\t']);
        let is_spaced = above(1).is_empty();
        if let Some(mark) = rule(below)
            && (below.len() >= 4 || below.len() >= line.chars().count())
            && !line.is_empty()
            && rule(line).is_none()
            && (above(1) == below || is_spaced && !is_indented)
        {
            let style = (mark, is_spaced);
            let level = styles.iter().position(|&known| known == style).unwrap_or_else(|| {
                styles.push(style);
                styles.len() - 1
            });
            let top = usize::from(!is_spaced);
            let is_labelled = above(top + 2).starts_with(".. _") && above(top + 2).ends_with(':');
            let first = row - top - if is_labelled { 2 } else { 0 };
            headings.push(Heading { level, name: line.replace('`', ""), first, row });
        } else if is_spaced && !line.is_empty() {
            layout.mark_start(row, if is_indented { 3 } else { 0 });
        }
    }
    add_sections(layout, headings);
}

pub(crate) fn asciidoc(layout: &mut Layout) {
    let (mut headings, mut fence) = (Vec::new(), None);
    for row in 0..layout.rows.len() {
        let line = layout.line(row).trim_end();
        let above = row.checked_sub(1).map_or("", |above| layout.line(above));
        if let Some(open) = fence {
            fence = (line != open).then_some(open);
            continue;
        }
        if above.trim().is_empty() {
            layout.mark_start(row, 0);
        }
        if line.starts_with("```") {
            fence = Some("```");
        } else if line.len() >= 4 && matches!(rule(line), Some(b'-' | b'.' | b'/' | b'+')) {
            fence = Some(line);
        } else if let Some((marks, name)) = line.split_once(' ')
            && (1..=6).contains(&marks.len())
            && marks.bytes().all(|mark| mark == b'=')
        {
            let first = row - usize::from(above.starts_with('['));
            headings.push(Heading { level: marks.len(), name: name.replace('`', ""), first, row });
        }
    }
    add_sections(layout, headings);
}

/// The punctuation mark that the line is made of.
fn rule(line: &str) -> Option<u8> {
    let mark = line.bytes().next().filter(u8::is_ascii_punctuation)?;
    line.bytes().all(|byte| byte == mark).then_some(mark)
}

fn add_sections(layout: &mut Layout, headings: Vec<Heading>) {
    let mut open: Vec<(usize, usize)> = Vec::new();
    let close = |layout: &mut Layout, scope: usize, before: usize| {
        let row = layout.scopes[scope].name_row;
        let last = (row..before).rfind(|&row| !layout.line(row).trim_start().is_empty());
        layout.scopes[scope].last = last.unwrap_or(row);
    };
    for Heading { level, name, first, row } in headings {
        let name = tidy(&name);
        if name.is_empty() {
            continue;
        }
        while let Some((_, scope)) = open.pop_if(|(open, _)| *open >= level) {
            close(layout, scope, first);
        }
        let parent = open.last().map(|&(_, scope)| scope);
        open.push((level, layout.scopes.len()));
        layout.scopes.push(Scope {
            name,
            kind: Some(SymbolKind::Heading),
            owner: None,
            parent,
            first,
            name_row: row,
            last: row,
            is_test: false,
            is_prototype: false,
        });
    }
    for (_, scope) in open {
        close(layout, scope, layout.rows.len());
    }
}
