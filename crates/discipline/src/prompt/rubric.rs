//! Turns signs into ratings, and ratings into a total. No model has a say in the weights or the caps.

use flowsmith_protocol::method::{PromptBand, PromptRating, PromptScene};
use serde::Deserialize;

use super::{explained::Example, signs::Signs};

/// For quadrant 4 with nothing that explains it.
pub(super) const UNFED_CAP: f64 = 2.0;
/// For quadrant 4 at its best: an explanation never conveys all that the user knows.
pub(super) const FED_CAP: f64 = 8.5;

/// Each is out of 10.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Ratings {
    pub goal: f64,
    pub single: f64,
    pub specific: f64,
    pub short: f64,
    pub clarity: f64,
    pub constraints: f64,
    pub skill_fit: f64,
    pub workflow: f64,
    pub examples: f64,
}

fn points(is: bool, points: f64) -> f64 {
    if is { points } else { 0.0 }
}

impl Ratings {
    pub(super) fn of(signs: &Signs, is_private: bool) -> Self {
        let has_example = signs.example == Example::Given;
        let is_asking = signs.is_question || signs.is_exploration;
        let is_concrete = signs.anchors > 0 || signs.names_technology || signs.subjects > 5;
        let is_bare =
            signs.subjects < 3 && signs.anchors == 0 && !(is_asking && signs.subjects > 0);
        let is_measured = signs.has_criterion && signs.is_checkable;
        let vagueness = signs.vague.len().min(3) as f64 * if is_measured { 0.3 } else { 1.5 };
        let softness = signs.soft.len().min(2) as f64;
        let is_mixed = signs.goals > 1;
        let has_request = signs.has_action || is_asking || signs.has_criterion;

        let goal = 2.0
            + points(has_request, 2.5)
            + points(is_concrete, 1.5)
            + points(signs.has_scope || signs.has_format, 1.0)
            + points(signs.has_criterion || is_asking, 2.0)
            + points(is_measured, 1.0)
            - vagueness
            - points(is_bare, 2.0)
            - points(is_mixed, 3.0);
        let specific = match (signs.has_format, signs.has_scope) {
            (true, true) if has_example => 9.5,
            (true, true) => 7.0 + points(signs.has_criterion, 1.0),
            (false, false) => 2.0 + points(is_concrete, 2.0) + points(has_example, 2.0),
            _ => 5.0 + points(is_concrete, 1.0) + points(has_example, 1.5),
        };
        let clarity = 6.0
            + points(is_concrete, 1.5)
            + points(signs.anchors > 0 || is_asking, 1.0)
            + points(is_measured, 1.0)
            - vagueness
            - softness
            - points(is_bare, 3.0)
            - points(!has_request, 2.5)
            - points(is_mixed || signs.is_wall, 1.5)
            - points(signs.is_padded, 1.5)
            - points(signs.conflict.is_some(), 3.0);
        let constraints = match signs.constraints {
            _ if signs.conflict.is_some() => 2.0,
            0 => 3.0 + points(is_measured, 3.0),
            1 => 7.5,
            _ => 9.0,
        };
        let material = 3.0 + 1.5 * signs.anchors.min(3) as f64;
        let rated = |value: f64| value.clamp(1.0, 10.0);
        Self {
            goal: rated(goal),
            single: rated(
                13.0 - 3.0 * signs.goals as f64 - points(is_mixed, 2.0) - points(!has_request, 5.0),
            ),
            specific,
            short: if signs.is_padded {
                4.0
            } else if is_bare || signs.is_wall {
                6.0
            } else {
                9.5
            },
            clarity: rated(clarity),
            constraints: rated(constraints - softness),
            // Without a role, the agent picks its skills from the subject.
            skill_fit: if signs.is_miscast {
                2.0
            } else {
                5.0 + points(is_concrete, 2.0) + points(signs.has_role || signs.anchors > 0, 2.0)
            },
            workflow: rated(
                4.0 + 1.5 * signs.steps.min(2) as f64
                    + points(signs.has_criterion, 2.0)
                    + points(is_measured, 1.5),
            ),
            examples: if is_private {
                feed(signs)
            } else if has_example {
                9.5
            } else {
                material
            },
        }
    }

    pub(super) fn values(&self) -> [f64; 9] {
        let Self {
            goal,
            single,
            specific,
            short,
            clarity,
            constraints,
            skill_fit,
            workflow,
            examples,
        } = *self;
        [goal, single, specific, short, clarity, constraints, skill_fit, workflow, examples]
    }

    /// The ratings that count in a scene.
    pub(super) fn weighed(&self, scene: PromptScene) -> Vec<PromptRating> {
        // Goal, 3S and clarity make the base; the last four make the depth.
        let weights = |goal: f64, three_s: f64, clarity: f64, depth: f64| {
            let (s, d) = (three_s / 3.0, depth / 4.0);
            [goal, s, s, s, clarity, d, d, d, d]
        };
        let weights = match scene {
            PromptScene::Simple => weights(0.4, 0.3, 0.3, 0.0),
            PromptScene::Complex => weights(0.2, 0.15, 0.15, 0.5),
            PromptScene::Learning => weights(0.3, 0.3, 0.4, 0.0),
            PromptScene::Private => [0.2, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.8],
        };
        let names = [
            "goal",
            "single",
            "specific",
            "short",
            "clarity",
            "constraints",
            "skill fit",
            "workflow",
            "examples or terms",
        ];
        let rows =
            names.into_iter().zip(self.values()).zip(weights).filter(|(_, weight)| *weight > 0.0);
        let row = |((name, value), weight): ((&str, f64), f64)| PromptRating {
            name: name.into(),
            value: tenths(value),
            weight: (weight * 1e3).round() / 1e3,
        };
        rows.map(row).collect()
    }
}

/// How well a quadrant-4 prompt explains what only the user knows.
fn feed(signs: &Signs) -> f64 {
    let terms = &signs.terms.all;
    let defined = terms.iter().filter(|term| term.is_defined).count();
    let share = if terms.is_empty() { 1.0 } else { defined as f64 / terms.len() as f64 };
    match (defined > 0 || signs.has_glossary, signs.example == Example::Given) {
        (true, true) => 8.2 + 0.8 * share,
        (true, false) if signs.terms.are_unexplained() => 1.0 + share,
        (true, false) => 5.5 + share,
        (false, true) if terms.iter().any(|term| term.is_described) => 8.0,
        (false, true) => 5.5,
        (false, false) => 1.0,
    }
}

pub(super) fn scene(signs: &Signs, quadrant: u8) -> PromptScene {
    match quadrant {
        4 => PromptScene::Private,
        2 if !signs.has_role => PromptScene::Learning,
        _ if signs.has_role || signs.goals > 1 || signs.characters > 200 => PromptScene::Complex,
        _ if signs.characters >= 100 && signs.steps > 1 => PromptScene::Complex,
        _ => PromptScene::Simple,
    }
}

pub(super) fn band(score: f64) -> PromptBand {
    match score {
        9.0.. => PromptBand::UseAsIs,
        7.0.. => PromptBand::Polish,
        5.0.. => PromptBand::Improve,
        3.0.. => PromptBand::Restructure,
        _ => PromptBand::Rewrite,
    }
}

pub(super) fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
