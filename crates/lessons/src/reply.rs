//! Reads the lessons out of an agent's reply, in the shapes that agents give when asked for one.

use flowsmith_engine::{headline, run::json_values};
use serde_json::Value;

/// Those after so many are left out. The prompt asks for no more.
pub const MAX_LESSONS: usize = 5;
const MAX_KEY_CHARS: usize = 80;

#[derive(Debug, PartialEq)]
pub struct Drawn {
    pub key: String,
    pub value: String,
    pub tags: Vec<String>,
    pub cites: Vec<String>,
    /// The number of the moment that it comes from.
    pub moment: Option<u64>,
}

/// `None` if the reply neither has a lesson nor says that there is none.
pub fn lessons(reply: &str) -> Option<Vec<Drawn>> {
    let values = json_values(reply);
    let is_lesson = |value: &Value| lesson(value).is_some();
    let is_list = |value: &&Value| value.as_array().is_some_and(|all| all.iter().any(is_lesson));
    let listed = values.iter().rev().find_map(|value| field(value, &["lessons", "learnings"]));
    let items = match listed.or_else(|| values.iter().rfind(is_list)) {
        Some(Value::Array(items)) if items.is_empty() => return Some(Vec::new()),
        Some(Value::Array(items)) => items,
        Some(Value::Null) => return Some(Vec::new()),
        Some(Value::String(text)) => return says_none(text).then(Vec::new),
        Some(one) => std::slice::from_ref(one),
        None if says_none(reply) => return Some(Vec::new()),
        // A list with a stray comma, or one cut short, still has whole lessons in it.
        None => &values,
    };
    let mut drawn: Vec<Drawn> = Vec::new();
    for lesson in items.iter().filter_map(lesson) {
        if drawn.len() < MAX_LESSONS && drawn.iter().all(|other| other.key != lesson.key) {
            drawn.push(lesson);
        }
    }
    (!drawn.is_empty()).then_some(drawn)
}

fn says_none(reply: &str) -> bool {
    let frame = |c: char| c.is_whitespace() || "\u{feff}`*\".。".contains(c);
    let words = reply.trim_matches(frame).to_lowercase();
    ["none", "no lessons", "[]", "无", "没有"].contains(&words.trim_start_matches("json").trim())
}

fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let fields = object.as_object()?;
    let named = |name: &&str| fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    names.iter().find_map(named).map(|(_, value)| value)
}

fn lesson(item: &Value) -> Option<Drawn> {
    let text = |names| field(item, names)?.as_str().map(str::trim).filter(|it| !it.is_empty());
    let words = |names| {
        let all: Vec<_> = match field(item, names) {
            Some(Value::String(text)) => text.split(',').collect(),
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            _ => Vec::new(),
        };
        all.into_iter().map(str::trim).filter(|it| !it.is_empty()).map(String::from).collect()
    };
    let moment = field(item, &["moment"]).map(|it| it.get(0).unwrap_or(it));
    Some(Drawn {
        key: headline(text(&["key", "title"])?, MAX_KEY_CHARS),
        value: text(&["value", "lesson"])?.into(),
        tags: words(&["tags"]),
        cites: words(&["files", "cites"]),
        moment: moment.and_then(|it| it.as_u64().or_else(|| it.as_str()?.parse().ok())),
    })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_gives_its_lessons_or_none_or_is_unusable() {
        let a = r#"{"key": "a", "value": "A", "files": []}"#;
        let cases = [
            (format!("I looked [briefly].\n```json\n{{\"lessons\": [{a}]}}\n```\nDone."), Some(1)),
            (format!("\u{feff}```JSON\r\n{{\"Lessons\":\r\n\r\n[{a}]}}\r\n```\r\n"), Some(1)),
            (format!("[{a}, {a}, 7]"), Some(1)),
            (format!("{{\"lessons\": {a}}}"), Some(1)),
            (format!("{{\"lessons\": [{a}, {{\"Title\": \"b\", \"lesson\": \"B\"}},]}}"), Some(2)),
            (format!("{{\"lessons\": [{a}, {{\"key\": \"b\", \"val"), Some(1)),
            (format!("I thought of {a}, but the code says so.\n{{\"lessons\": []}}"), Some(0)),
            ("**None.**".into(), Some(0)),
            ("```json\n[]\n```".into(), Some(0)),
            (r#"{"lessons": "none"}"#.into(), Some(0)),
            (String::new(), None),
            ("None of the files could be read, so I cannot say.".into(), None),
            (r#"{"lessons": [{"files": [], "key": "a", "val"#.into(), None),
            (r#"{"lessons": [{"key": "a", "value": " "}]}"#.into(), None),
        ];
        for (reply, count) in cases {
            assert_eq!(lessons(&reply).map(|all| all.len()), count, "{reply}");
        }
    }

    #[test]
    fn lists_may_be_text_and_a_number_may_be_quoted() {
        let reply =
            r#"{"key": "k", "value": "V", "tags": "a, b", "cites": ["x y.rs"], "moment": ["2"]}"#;
        let Drawn { tags, cites, moment, .. } = lessons(reply).unwrap().remove(0);
        assert_eq!(
            (tags.join("+"), cites.join("+"), moment),
            ("a+b".into(), "x y.rs".into(), Some(2))
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn lessons_come_through_whatever_they_hold_and_whatever_precedes_them(
            before in "[a-z世 \n`\\[\\]{}:,]{0,60}",
            values in prop::collection::vec("[a世][a世`\"{}\\[\\]\n\\\\]{0,30}[a世]", 0..8),
        ) {
            let all: Vec<_> = values.iter().enumerate().map(|(n, it)| json!({"key": n.to_string(), "value": it})).collect();
            let reply = format!("{before}\n```json\n{}\n```", json!({"lessons": all}));
            let read: Vec<_> = lessons(&reply).unwrap().into_iter().map(|it| it.value).collect();
            prop_assert_eq!(&read, &values[..values.len().min(MAX_LESSONS)]);
        }
    }
}
