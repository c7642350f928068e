//! The schemas that a workflow can name, which are those of the values that actions take.

use flowsmith_discipline::{contract, panel, plan, prompt, question, shard};
use serde_json::{Value, json};

use crate::text::suggestion;

#[rustfmt::skip]
const NAMES: &[&str] =
    &["contract", "plan", "review", "question", "hypothesis", "judgement", "shards", "shard-report"];

fn named(name: &str) -> Result<Value, String> {
    Ok(match name.trim().to_lowercase().as_str() {
        "contract" => contract::schema(),
        "plan" => plan::schema(),
        "review" => panel::schema(),
        "question" => question::schema(),
        "hypothesis" => hypothesis(),
        "judgement" => prompt::schema(),
        "shards" => shard::schema(),
        "shard-report" => shard::report_schema(),
        _ => return Err(format!("no schema named \"{name}\"{}", suggestion(name, NAMES))),
    })
}

fn hypothesis() -> Value {
    let text = |about: &str| json!({ "type": "string", "minLength": 1, "maxLength": 4000, "description": about });
    json!({
        "type": "object",
        "required": ["cause", "evidence", "reproduction"],
        "properties": {
            "cause": text("What is wrong and where, and how that gives the symptom"),
            "evidence": text("What you saw that points to it"),
            "reproduction": text("The narrowest shell command that fails now for this cause, and will pass once it is mended"),
        },
    })
}

/// A name becomes its schema, and so does each `$ref` to one.
pub(super) fn resolve(mut schema: Value) -> Result<Value, String> {
    if let Some(name) = schema.as_str() {
        return named(name);
    }
    inline(&mut schema)?;
    jsonschema::validator_for(&schema)
        .map_err(|error| format!("not a valid JSON Schema: {error}"))?;
    Ok(schema)
}

fn inline(schema: &mut Value) -> Result<(), String> {
    match schema {
        Value::Array(items) => items.iter_mut().try_for_each(inline),
        Value::Object(fields) => match fields.get("$ref").and_then(Value::as_str) {
            Some(name) if !name.contains(['#', '/', ':']) => {
                *schema = named(name)?;
                Ok(())
            }
            _ => fields.values_mut().try_for_each(inline),
        },
        _ => Ok(()),
    }
}
