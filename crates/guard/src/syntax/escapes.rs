//! Reads the backslash escapes of `$'…'`, `echo -e` and `printf`.

/// With `zero_leads`, as for `echo`, an octal number has up to three digits after a zero.
pub(crate) fn unescape(text: &str, zero_leads: bool) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        plain += before;
        let Some(first) = after.chars().next() else { return plain + "\\" };
        rest = &after[first.len_utf8()..];
        let (digits, radix, most) = match first {
            'x' => (rest, 16, 2),
            'u' => (rest, 16, 4),
            'U' => (rest, 16, 8),
            '0' if zero_leads => (after, 8, 4),
            '0'..='7' => (after, 8, 3),
            _ => ("", 8, 0),
        };
        let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        if let Ok(code) = u32::from_str_radix(&digits[..length], radix) {
            plain.extend(char::from_u32(code).map(crate::holes::disarm));
            rest = &digits[length..];
            continue;
        }
        match first {
            'n' => plain.push('\n'),
            't' => plain.push('\t'),
            'r' => plain.push('\r'),
            '\\' | '\'' | '"' => plain.push(first),
            _ => plain.extend(['\\', first]),
        }
    }
    plain + rest
}
