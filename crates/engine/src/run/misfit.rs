//! Tells an agent why its reply holds no value that fits a schema, in words that it can act on.

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind};
use serde_json::Value;

use crate::text::headline;

const MAX_FAULTS: usize = 10;

/// `values` are those that the reply holds.
pub(super) fn of(reply: &str, values: &[Value], validator: &Validator) -> String {
    // The whole values inside a broken one would be blamed for lacking its fields.
    if let Some(fault) = broken(reply) {
        return fault;
    }
    let Some(last) = values.last() else { return "it holds no JSON value".into() };
    let mut faults = Vec::new();
    validator.iter_errors(last).take(MAX_FAULTS).for_each(|error| explain(&error, &mut faults));
    faults.truncate(MAX_FAULTS);
    faults.join("; ")
}

/// The syntax error of the last object that opens a code block or the reply.
fn broken(reply: &str) -> Option<String> {
    let (mut start, mut at, mut opens) = (None, 0, true);
    for line in reply.split_inclusive('\n') {
        let text = line.trim();
        if opens && text.starts_with('{') {
            start = Some(at);
        }
        opens = text.starts_with("```") || (opens && text.is_empty());
        at += line.len();
    }
    let text = &reply[start?..];
    let error = serde_json::Deserializer::from_str(text).into_iter::<Value>().next()?.err()?;
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let end = line.floor_char_boundary(error.column());
    let before = &line[line.floor_char_boundary(end.saturating_sub(60))..end];
    Some(format!("it is not valid JSON: {error}, after `{}`", before.trim()))
}

/// Where one of several forms would do, the faults are those of the form that came nearest.
fn explain(error: &ValidationError<'_>, faults: &mut Vec<String>) {
    let depth = |it: &ValidationError<'_>| it.instance_path().as_str().len();
    let nearest = match error.kind() {
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            let is_near = |it: &ValidationError<'_>| {
                depth(it) > depth(error) || !matches!(it.kind(), ValidationErrorKind::Type { .. })
            };
            let mut near = context.iter().filter(|form| form.iter().all(is_near));
            near.next().filter(|_| near.next().is_none())
        }
        _ => None,
    };
    match nearest {
        Some(form) => form.iter().for_each(|it| explain(it, faults)),
        None => {
            // A long value would push the reason out of the line.
            let is_long = error.instance().to_string().len() > 100;
            let why = if is_long { error.masked().to_string() } else { error.to_string() };
            faults.push(headline(&format!("at \"{}\": {why}", error.instance_path()), 300));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::run::agent::json_values;

    #[test]
    fn the_cause_is_named() {
        let idea = json!({"type": "object", "required": ["cause"], "properties": {"cause": {"type": "string"}}});
        let schema = json!({"type": "object", "required": ["idea"], "properties": {
            "idea": {"anyOf": [idea, {"type": "null"}]}, "risks": {"maxItems": 1}}});
        let validator = jsonschema::validator_for(&schema).unwrap();
        let long = json!({"idea": null, "risks": ["a".repeat(400), "b"]}).to_string();
        for (reply, cause) in [
            (r#"{"idea": {"cause": ["a"]}}"#, r#"at "/idea/cause": ["a"] is not of type "string""#),
            (r#"{"idea": {}}"#, r#""cause" is a required property"#),
            ("So:\n```json\n{\"idea\": {\"cause\": \"a\"},}\n```", "trailing comma"),
            (r#"{"risks": [], "idea": {"cause": "用 grep a\.b"}}"#, r#"用 grep a\.`"#),
            (r#"{"idea": {"cause": "a"}"#, "EOF"),
            (&long, "more than 1 item"),
            ("I cannot.", "no JSON value"),
        ] {
            let told = of(reply, &json_values(reply), &validator);
            assert!(told.contains(cause), "{reply}: {told}");
        }
    }
}
