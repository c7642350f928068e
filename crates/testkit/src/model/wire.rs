//! What the four vendors' formats have in common.

use serde_json::{Value, json};

use super::{CACHED_TOKENS, Failure, INPUT_TOKENS, Step, script::Entry};

/// One vendor's format.
pub(super) struct Wire {
    pub history: fn(&Value) -> Vec<Entry>,
    /// The events of a reply. `id` is unique to the request.
    pub stream: fn(id: usize, cli: &str, model: &str, steps: &[Step]) -> Events,
    pub error: fn(Failure) -> Refusal,
}

pub(super) struct Events {
    pub body: Vec<Value>,
    /// Left out when the reply hangs.
    pub closing: Vec<Value>,
}

pub(super) struct Refusal {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a content field, which is a string or a list of parts.
pub(super) fn text_of(content: &Value) -> String {
    let parts = list(content).iter().filter_map(|part| part["text"].as_str());
    content.as_str().into_iter().chain(parts).collect::<Vec<_>>().join("\n")
}

/// Text is streamed a word at a time.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(' ')
}

/// The input that a reply reports, and how much of it was cached.
pub(super) fn input_tokens(steps: &[Step]) -> (u64, u64) {
    let set = steps.iter().rev().find_map(|step| match step {
        Step::Tokens(count) => Some(*count),
        _ => None,
    });
    let input = set.unwrap_or(INPUT_TOKENS);
    (input, input.min(CACHED_TOKENS))
}

pub(super) fn has_call(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step, Step::Call(_)))
}

/// The arguments of a question tool, which differ between CLIs by one field.
pub(super) fn questions(question: &str, options: &[String], own: (&str, Value)) -> Value {
    let options: Vec<_> =
        options.iter().map(|label| json!({"label": label, "description": label})).collect();
    json!({"questions": [{"question": question, "header": "Choice", "options": options, own.0: own.1}]})
}
