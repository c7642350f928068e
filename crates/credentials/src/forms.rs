//! The forms in which programs usually print a value.

use std::{collections::BTreeSet, fmt::Write};

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD},
};

/// Anything shorter occurs by chance all over ordinary output.
pub(crate) const SHORTEST: usize = 4;
/// Of a line, or of an encoding.
const SHORTEST_PART: usize = 8;

/// What URL encoders leave alone, beside letters and digits.
const UNESCAPED: [&str; 5] = ["-_.~", "-_.~/", "-_.*", "-_.~!*'()", "-_.~!*'();/?:@&=+$,#"];

pub(crate) fn forms(value: &str) -> BTreeSet<String> {
    let mut whole = BTreeSet::from([value.to_owned(), value.trim().into()]);
    let json = serde_json::Value::from(value).to_string();
    let json = &json[1..json.len() - 1];
    whole.extend([json.into(), json.replace('/', "\\/")]);
    whole.insert(escaped(json, |it| !it.is_ascii()));
    whole.insert(escaped(json, |it| matches!(it, '<' | '>' | '&')));
    for kept in UNESCAPED {
        let encoded = [false, true].map(|is_lower| percent(value, kept, is_lower));
        whole.extend(encoded.into_iter().flat_map(|it| [it.replace("%20", "+"), it]));
    }
    // As a shell's trace quotes it.
    whole.insert(value.replace('\'', r"'\''"));
    whole.retain(|form| form.len() >= SHORTEST);

    let mut parts: Vec<String> = value.lines().map(|line| line.trim().into()).collect();
    parts.push(value.bytes().map(|byte| format!("{byte:02x}")).collect());
    let encoded = in_base64(value);
    parts.extend(encoded.into_iter().flat_map(|it| [it.replace('+', "-").replace('/', "_"), it]));
    whole.extend(parts.into_iter().filter(|part| part.len() >= SHORTEST_PART));
    whole
}

/// Alone, in the lines of `base64` and of PEM, and at each of the three places that it can have in a longer text.
fn in_base64(value: &str) -> Vec<String> {
    let mut all = Vec::new();
    for text in [value.to_owned(), format!("{value}\n")] {
        let encoded = BASE64_STANDARD.encode(text);
        let lines = [64, 76].into_iter().flat_map(|width| encoded.as_bytes().chunks(width));
        all.extend(lines.map(|line| String::from_utf8_lossy(line).into_owned()));
        all.push(encoded);
    }
    for before in 0..3_usize {
        let encoded = BASE64_STANDARD_NO_PAD.encode("\0".repeat(before) + value);
        // The characters whose six bits are all the value's.
        let own = (before * 8).div_ceil(6)..(before + value.len()) * 8 / 6;
        all.extend(encoded.get(own).map(String::from));
    }
    all
}

fn percent(value: &str, kept: &str, is_lower: bool) -> String {
    value.bytes().fold(String::new(), |mut text, byte| {
        let _ = if byte.is_ascii_alphanumeric() || kept.as_bytes().contains(&byte) {
            text.write_char(byte.into())
        } else if is_lower {
            write!(text, "%{byte:02x}")
        } else {
            write!(text, "%{byte:02X}")
        };
        text
    })
}

fn escaped(json: &str, escapes: fn(char) -> bool) -> String {
    let one = |it: char| match escapes(it) {
        true => it.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        false => it.to_string(),
    };
    json.chars().map(one).collect()
}
