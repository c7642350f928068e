//! The events of a key press, on a US keyboard.

use flowsmith_protocol::rpc::Error;
use serde_json::{Value, json};

use crate::Result;

const SHIFT: u8 = 8;
/// Each with its key code and its bit among the protocol's modifiers.
const MODIFIERS: [(&str, u32, u8); 4] =
    [("Alt", 18, 1), ("Control", 17, 2), ("Meta", 91, 4), ("Shift", 16, SHIFT)];
#[rustfmt::skip]
const NAMED: [(&str, u32); 14] = [
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Escape", 27), ("PageUp", 33), ("PageDown", 34), ("End", 35),
    ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39), ("ArrowDown", 40), ("Insert", 45), ("Delete", 46),
];

/// Keys that go down in order and come up in reverse, as in `Control+Shift+A`.
pub(super) struct Chord(Vec<Key>);

#[derive(Default)]
struct Key {
    name: String,
    code: String,
    number: u32,
    text: String,
    modifier: u8,
}

impl Chord {
    pub fn parse(text: &str) -> Result<Self> {
        // A final plus is the key itself.
        let last =
            text.char_indices().rev().skip(1).find(|(_, c)| *c == '+').map_or(0, |(at, _)| at + 1);
        let held = text[..last]
            .split_terminator('+')
            .map(|name| Key::named(name).filter(|it| it.modifier != 0));
        let keys: Option<_> = held.chain([Key::named(&text[last..])]).collect();
        keys.map(Self).ok_or_else(|| {
            Error::invalid(format!("there is no key {text:?}"))
                .hint("Give a character, or a name such as Enter, Tab, Escape, ArrowDown, F5 or Control+A.")
        })
    }

    pub fn of(character: char) -> Self {
        Self(vec![Key::of(character)])
    }

    /// The parameters of each `Input.dispatchKeyEvent`.
    pub fn events(&self) -> Vec<Value> {
        let mut held = 0;
        let down = self.0.iter().map(|key| ("keyDown", key));
        let events = down.chain(self.0.iter().rev().map(|key| ("keyUp", key))).map(|(kind, key)| {
            held ^= key.modifier;
            let text = if kind == "keyDown" && held & !SHIFT == 0 { &key.text } else { "" };
            json!({
                "type": kind, "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.number,
                "text": text, "unmodifiedText": text, "modifiers": held,
            })
        });
        events.collect()
    }
}

impl Key {
    fn named(given: &str) -> Option<Self> {
        let only = |text: &str| text.parse::<char>().ok();
        let coded = given.strip_prefix("Key").or(given.strip_prefix("Digit")).and_then(only);
        if let Some(character) = only(given).or(coded.map(|it| it.to_ascii_lowercase())) {
            return Some(Self::of(character));
        }
        let lower = given.trim().to_lowercase();
        let name = match lower.as_str() {
            "space" => return Some(Self::of(' ')),
            "controlormeta" if cfg!(target_os = "macos") => "meta",
            "ctrl" | "controlormeta" => "control",
            "esc" => "escape",
            other => other,
        };
        let plain = |name: &str, number| Self {
            name: name.into(),
            code: name.into(),
            number,
            ..Self::default()
        };
        if let Some(&(name, number, modifier)) =
            MODIFIERS.iter().find(|it| it.0.eq_ignore_ascii_case(name))
        {
            return Some(Self { code: format!("{name}Left"), modifier, ..plain(name, number) });
        }
        if let Some(number @ 1..=12) = name.strip_prefix('f').and_then(|it| it.parse::<u32>().ok())
        {
            return Some(plain(&format!("F{number}"), 111 + number));
        }
        let &(name, number) = NAMED.iter().find(|it| it.0.eq_ignore_ascii_case(name))?;
        Some(Self { text: if name == "Enter" { "\r" } else { "" }.into(), ..plain(name, number) })
    }

    fn of(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let code = match upper {
            '\n' | '\r' => return Self::named("Enter").unwrap_or_default(),
            ' ' => "Space".into(),
            'A'..='Z' => format!("Key{upper}"),
            '0'..='9' => format!("Digit{upper}"),
            _ => String::new(),
        };
        let number = if code.is_empty() { 0 } else { upper.into() };
        Self { name: character.into(), code, number, text: character.into(), modifier: 0 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::Chord;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_character_can_end_a_chord_and_every_key_comes_up(key in "[+a-z é中😀]") {
            let events = Chord::parse(&format!("ctrl+Shift+{key}")).unwrap().events();
            let seen: Vec<_> = events.iter().map(|it| (it["key"].as_str().unwrap(), it["modifiers"].as_u64().unwrap())).collect();
            prop_assert_eq!(seen, [("Control", 2), ("Shift", 10), (&key, 10), (&key, 10), ("Shift", 2), ("Control", 0)]);
            let after_a_letter = Chord::parse(&format!("a+{key}"));
            prop_assert!(after_a_letter.is_err());
        }
    }
}
