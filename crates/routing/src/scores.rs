//! One number for each role.

use flowsmith_protocol::method::TaskRole::{self, *};

/// In the enum's order, so that a role is its own index.
pub(crate) const ROLES: [TaskRole; 10] = [
    Architect,
    Coder,
    Tester,
    Reviewer,
    Researcher,
    SecurityAuditor,
    DatabaseDev,
    FrontendDev,
    CicdEngineer,
    Coordinator,
];

pub(crate) type Scores = [f32; ROLES.len()];

pub(crate) fn add(sum: &mut Scores, weight: f32, more: &Scores) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += weight * more);
}

pub(crate) fn highest(scores: &Scores) -> f32 {
    scores.iter().copied().fold(f32::MIN, f32::max)
}

/// The first of equals.
pub(crate) fn best(scores: &Scores) -> TaskRole {
    let top = highest(scores);
    ROLES[scores.iter().position(|score| *score == top).unwrap_or(Coder as usize)]
}

pub(crate) fn softmax(scores: &Scores) -> Scores {
    let top = highest(scores);
    let odds = scores.map(|score| (score - top).exp());
    let sum: f32 = odds.iter().sum();
    odds.map(|odds| odds / sum)
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// 0 up to `low`, 1 from `high`, and a straight line between.
pub(crate) fn ramp(value: f32, low: f32, high: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
