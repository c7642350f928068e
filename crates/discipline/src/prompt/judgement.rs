//! What a model may contribute to a score: ratings, terms, faults and a rewrite. It has no field for the total.

use flowsmith_protocol::method::PromptFault;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    faults::{KINDS, fault},
    rubric::Ratings,
    text::shown,
};
use crate::Faults;

const RATINGS: [(&str, &str); 9] = [
    ("goal", "How plainly it says what is wanted and when that is done"),
    ("single", "10 for one task; 5 or less for unrelated ones"),
    (
        "specific",
        "9-10 with format, scope and an example; 7-8 with format and scope; 2-6 with neither",
    ),
    ("short", "9-10 if dense; 4-6 if padded"),
    ("clarity", "Whether it can be read in only one way"),
    ("constraints", "Whether its limits are stated, agree, and can be checked"),
    ("skill_fit", "Whether the role or skills that it calls on suit the work"),
    ("workflow", "Whether the order of work and the way to check it are clear"),
    ("examples", "How well examples, definitions or named files convey what only the author knows"),
];

#[derive(Deserialize)]
pub(super) struct Judgement {
    /// JSON may spell it `4.0`.
    pub quadrant: f64,
    pub ratings: Ratings,
    pub undefined_terms: Option<Vec<String>>,
    faults: Option<Vec<Found>>,
    pub rewrite: Option<String>,
}

#[derive(Deserialize)]
struct Found {
    kind: String,
    message: String,
    advice: Option<String>,
}

/// A model's judgement and rewrite.
pub fn schema() -> Value {
    let rating =
        |about| json!({"type": "number", "minimum": 0, "maximum": 10, "description": about});
    let ratings = Map::from_iter(RATINGS.map(|(name, about)| (name.into(), rating(about))));
    json!({
        "type": "object",
        "required": ["quadrant", "ratings", "rewrite"],
        "properties": {
            "quadrant": {
                "enum": [1, 2, 3, 4],
                "description": "Who knows what the task needs: 1 both; 2 only the model (an open question); 3 neither (exploration); 4 only the author (internal names, jargon, house rules)"
            },
            "ratings": {
                "type": "object",
                "description": "Of the prompt as it was given, not of the rewrite",
                "required": RATINGS.map(|(name, _)| name),
                "properties": ratings
            },
            "undefined_terms": {
                "type": ["array", "null"],
                "items": {"type": "string"},
                "description": "Words of the prompt, spelled as there, that it does not explain and that are neither public nor to be found in the project"
            },
            "faults": {
                "type": ["array", "null"],
                "items": {
                    "type": "object",
                    "required": ["kind", "message"],
                    "properties": {
                        "kind": {"enum": KINDS.map(|(kind, ..)| kind)},
                        "message": {"type": "string"},
                        "advice": {"type": ["string", "null"]}
                    }
                }
            },
            "rewrite": {
                "type": ["string", "null"],
                "description": "The whole prompt, improved, in its own language. Keep every path, identifier, number, quotation, code block and prohibition, and its main words. Invent no facts: leave a blank in angle brackets for what only the author knows. Null if it needs no change"
            }
        }
    })
}

impl Judgement {
    pub(super) fn read(value: &Value) -> Result<Self, Faults> {
        let judgement: Self = serde_path_to_error::deserialize(value)
            .map_err(|error| vec![format!("the judgement does not fit its schema: {error}")])?;
        let mut faults = Faults::new();
        if ![1.0, 2.0, 3.0, 4.0].contains(&judgement.quadrant) {
            faults.push(format!("`quadrant` is {}; give 1, 2, 3 or 4", judgement.quadrant));
        }
        for ((name, _), value) in RATINGS.iter().zip(judgement.ratings.values()) {
            if !(0.0..=10.0).contains(&value) {
                faults.push(format!("`ratings.{name}` is {value}; give a number from 0 to 10"));
            }
        }
        for found in
            judgement.faults.iter().flatten().filter(|found| found.known().is_none()).take(10)
        {
            let kinds = KINDS.map(|(kind, ..)| kind).join(", ");
            faults.push(format!("{} is no kind of fault; use one of: {kinds}", shown(&found.kind)));
        }
        if faults.is_empty() { Ok(judgement) } else { Err(faults) }
    }

    pub(super) fn faults(&self) -> impl Iterator<Item = PromptFault> {
        self.faults.iter().flatten().filter_map(Found::known).take(30)
    }
}

impl Found {
    fn known(&self) -> Option<PromptFault> {
        let kind = self.kind.trim().to_lowercase().replace(['_', ' '], "-");
        let mut fault = fault(&kind, self.message.trim().into())?;
        if let Some(advice) = self.advice.as_deref().map(str::trim).filter(|it| !it.is_empty()) {
            fault.advice = advice.into();
        }
        Some(fault)
    }
}
