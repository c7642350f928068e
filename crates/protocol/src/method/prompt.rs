//! A prompt's score.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptScore {
    /// Out of 10, to one decimal place.
    pub score: f64,
    /// Its Johari quadrant: 1 both know, 2 only the model knows, 3 neither knows, 4 only the user knows.
    pub quadrant: u8,
    pub scene: PromptScene,
    pub band: PromptBand,
    /// What the total is made of. The weights add up to 1.
    pub ratings: Vec<PromptRating>,
    /// Why the score is lower than its ratings add up to.
    pub cap: Option<String>,
    /// Words that only the user knows, and that the prompt does not explain.
    pub undefined_terms: Vec<String>,
    /// The worst first.
    pub faults: Vec<PromptFault>,
    /// Empty unless the prompt sets up a dialogue. They carry no weight.
    pub dialogue: Vec<DialogueCheck>,
    pub remedy: PromptRemedy,
    /// Whether a model supplied ratings. If not, they come from the text alone.
    pub is_judged: bool,
    /// Only ever a model's.
    pub rewrite: Option<String>,
    /// The prompt with blanks for what it lacks, where there is no rewrite.
    pub skeleton: Option<String>,
}

/// Decides the weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PromptScene {
    #[default]
    Simple,
    Complex,
    /// Quadrant 4.
    Private,
    Learning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PromptBand {
    UseAsIs,
    Polish,
    Improve,
    Restructure,
    #[default]
    Rewrite,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptRating {
    pub name: String,
    /// Out of 10.
    pub value: f64,
    pub weight: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptFault {
    /// Such as `mixed-goals`.
    pub kind: String,
    pub class: PromptFaultClass,
    pub message: String,
    pub advice: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PromptFaultClass {
    Critical,
    High,
    Medium,
    Low,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DialogueCheck {
    pub name: String,
    pub is_met: bool,
}

/// How much of the prompt has to change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PromptRemedy {
    #[default]
    Keep,
    LightEdit,
    Rebuild,
    Template,
}
