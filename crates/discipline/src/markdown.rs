//! Puts the words of people and agents into Markdown so that they stay words.

/// Without colour codes, control characters or marks that turn the text's direction.
pub(crate) fn printable(text: &str) -> String {
    let is_hidden = |it: char| {
        (it.is_control() && !matches!(it, '\n' | '\t'))
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    console::strip_ansi_codes(text).replace("\r\n", "\n").replace('\r', "\n").replace(is_hidden, "")
}

/// On one line, and at most `most` characters long. It is not escaped.
pub(crate) fn short(text: &str, most: usize) -> String {
    let text = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text,
    }
}

/// One line that opens no block, tag or image. Its code spans stay.
pub(crate) fn line(text: &str) -> String {
    let text = inline(&short(text, usize::MAX));
    let opens_block =
        text.starts_with(['#', '>']) || text.starts_with("~~~") || text.starts_with("---");
    if opens_block { format!("\\{text}") } else { text }
}

fn inline(text: &str) -> String {
    let escape = |text: &str| {
        let mut escaped = String::new();
        let mut letters = text.chars().peekable();
        let mut is_escaped = false;
        while let Some(letter) = letters.next() {
            let opens = match (letter, letters.peek()) {
                ('<', Some(next)) => next.is_ascii_alphabetic() || "/!?".contains(*next),
                ('!', Some('[')) | ('`', _) => true,
                _ => false,
            };
            if opens && !is_escaped {
                escaped.push('\\');
            }
            is_escaped = letter == '\\' && !is_escaped;
            escaped.push(letter);
        }
        escaped
    };
    let has_plain_spans = text.matches('`').count().is_multiple_of(2)
        && !text.contains("``")
        && !text.contains("\\`");
    if !has_plain_spans {
        return escape(text);
    }
    let parts = text.split('`').enumerate();
    let parts = parts.map(|(place, part)| if place % 2 == 0 { escape(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("`")
}

/// A command or path, exactly, but for its line ends.
pub(crate) fn code(text: &str) -> String {
    let text = printable(text).replace('\n', " ⏎ ");
    let ticks = "`".repeat(text.split(|it| it != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub(crate) fn codes(texts: &[String]) -> String {
    texts.iter().map(|text| code(text)).collect::<Vec<_>>().join(", ")
}

/// Markdown of many lines, whose headings go below the page's own and whose code ends with it.
pub(crate) fn block(text: &str) -> String {
    let (mut lines, mut fence) = (Vec::new(), None::<String>);
    for text in printable(text).trim().lines() {
        let start = text.trim_start();
        let mark = start.chars().next().filter(|it| matches!(it, '`' | '~'));
        let run: String = start.chars().take_while(|it| Some(*it) == mark).collect();
        let level = start.chars().take_while(|it| *it == '#').count();
        lines.push(match &fence {
            Some(open) => {
                if run.starts_with(open.as_str()) && run == start.trim_end() {
                    fence = None;
                }
                text.to_owned()
            }
            None if run.len() >= 3 && !start[run.len()..].contains('`') => {
                fence = Some(run);
                text.to_owned()
            }
            None if (1..=3).contains(&level) && start[level..].starts_with(' ') => {
                format!("###{}", inline(start))
            }
            None => inline(text),
        });
    }
    lines.extend(fence);
    lines.join("\n")
}

/// Empty without rows. The cells are Markdown of one line.
pub(crate) fn table<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let row =
        |cells: [String; N]| format!("| {} |", cells.map(|it| it.replace('|', "\\|")).join(" | "));
    let rows: Vec<String> = rows.into_iter().map(row).collect();
    if rows.is_empty() {
        return String::new();
    }
    format!("| {} |\n{}|\n{}", head.join(" | "), "|---".repeat(N), rows.join("\n"))
}

/// The items are Markdown.
pub(crate) fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

/// The items are text.
pub(crate) fn list(items: &[String]) -> String {
    bullets(items.iter().map(|item| line(item)))
}

/// Joins those that are not empty.
pub(crate) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Empty without a body. `heading` comes with its marks.
pub(crate) fn section(heading: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("{heading}\n\n{body}") }
}

/// A list of `NAME: VALUE`, for the values that are not empty.
pub(crate) fn facts<const N: usize>(facts: [(&str, String); N]) -> String {
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    bullets(known.map(|(name, value)| format!("{name}: {value}")))
}
