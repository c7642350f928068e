//! Cuts text into words, and an identifier into its parts.

/// Scripts that put no spaces between words, and Hangul, whose endings join them.
pub(crate) fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}'
        | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Identifiers, numbers and runs of CJK characters.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_letter =
        |c: char| c.is_alphanumeric() || c == '_' || ('\u{300}'..'\u{370}').contains(&c);
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(is_letter)?..];
        let is_run = rest.starts_with(is_cjk);
        let end = rest.find(|c| !is_letter(c) || is_cjk(c) != is_run).unwrap_or(rest.len());
        let (word, after) = rest.split_at(end);
        rest = after;
        Some(word)
    })
}

/// `parseHTTPUrls2` has `parse`, `HTTP`, `Urls` and `2`.
pub fn parts(word: &str) -> impl Iterator<Item = &str> {
    word.split('_').flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let (part, after) = rest.split_at(first_part(rest)?);
            rest = after;
            Some(part)
        })
    })
}

fn first_part(text: &str) -> Option<usize> {
    let mut chars = text.char_indices();
    let (_, mut before) = chars.next()?;
    while let Some((at, c)) = chars.next() {
        let mut ahead = chars.clone().map(|(_, c)| c.is_lowercase().then_some(c));
        // The `s` of `URLs` starts no word.
        let starts_word = match (ahead.next().flatten(), ahead.next().flatten()) {
            (None, _) | (Some('s'), None) => false,
            (Some(_), _) => true,
        };
        if c.is_numeric() != before.is_numeric()
            || (c.is_uppercase() && (!before.is_uppercase() || starts_word))
        {
            return Some(at);
        }
        before = c;
    }
    Some(text.len())
}

/// About how many tokens a model makes of a text.
pub fn tokens(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum::<usize>().div_ceil(4)
}
