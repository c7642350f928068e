//! A rank-2 adapter on the embedding, `e + up·down·e`, and the online elastic-weight penalty that steadies it.
//!
//! The roles' axes stay fixed. A lesson moves the vectors that resemble its own along its role's axis.

use flowsmith_protocol::method::TaskRole;
use flowsmith_text::{DIMENSIONS, Vector};
use serde::{Deserialize, Serialize};

use crate::{
    scores::{Scores, add, dot, softmax},
    seeds::SEEDS,
    task::{MEANING, direction},
    wording::key,
};

const RANK: usize = 2;
/// The rows of `down`, and then the columns of `up`.
const WEIGHTS: usize = 2 * RANK * DIMENSIONS;
/// A lesson takes so many steps at most, and stops once its role has this chance.
const STEPS: usize = 8;
const LEARNED: f32 = 0.8;
const RATE: f32 = 0.02;
/// A longer gradient is cut to this length.
const STEEPEST: f32 = 10.0;
const PENALTY: f32 = 100.0;
/// What is left of each weight's importance after a further lesson.
const FADING: f32 = 0.98;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Adapter {
    weights: Vec<f32>,
    /// How much each weight has mattered to earlier lessons: a fading sum of the Fisher information's diagonal.
    importance: Vec<f32>,
}

/// One example, and the weights that the penalty pulls back to.
struct Lesson<'a> {
    input: [f32; DIMENSIONS],
    prior: &'a Scores,
    role: usize,
    anchor: Vec<f32>,
    strength: f32,
}

impl Default for Adapter {
    /// `up` is zero, so it changes nothing. `down` is not, or no gradient would flow.
    fn default() -> Self {
        let noise = |at: usize| (key([&*at.to_string(), "down"]) >> 16 & 0xffff) as f32 / 32768.0;
        let down = (0..WEIGHTS / 2).map(|at| (noise(at) - 1.0) * 0.1);
        Self { weights: down.chain([0.0; WEIGHTS / 2]).collect(), importance: vec![0.0; WEIGHTS] }
    }
}

impl Adapter {
    pub(crate) fn is_sound(&self) -> bool {
        let is_sound = |all: &[f32]| all.len() == WEIGHTS && all.iter().all(|it| it.abs() < 1e6);
        is_sound(&self.weights)
            && is_sound(&self.importance)
            && self.importance.iter().all(|it| *it >= 0.0)
    }

    /// What it adds to each role's log-odds.
    pub(crate) fn shift(&self, vector: &Vector) -> Scores {
        self.pass(&direction(vector)).shift()
    }

    fn pass(&self, input: &[f32; DIMENSIONS]) -> Pass {
        let row = |at: usize| &self.weights[at * DIMENSIONS..][..DIMENSIONS];
        let towards = |k, role: usize| MEANING * dot(&SEEDS.axes[role], row(RANK + k));
        Pass {
            hidden: std::array::from_fn(|k| dot(row(k), input)),
            pulls: std::array::from_fn(|k| std::array::from_fn(|role| towards(k, role))),
        }
    }

    /// The chance of each role, and the gradient of the cross-entropy plus the penalty.
    fn gradient(&self, lesson: &Lesson) -> (Scores, Vec<f32>) {
        let pass = self.pass(&lesson.input);
        let mut scores = *lesson.prior;
        add(&mut scores, 1.0, &pass.shift());
        let chances = softmax(&scores);
        let mut gradient = pass.back(&lesson.input, &chances, lesson.role);
        for (at, slope) in gradient.iter_mut().enumerate() {
            *slope +=
                lesson.strength * self.importance[at] * (self.weights[at] - lesson.anchor[at]);
        }
        (chances, gradient)
    }

    pub(crate) fn learn(&mut self, vector: &Vector, prior: &Scores, role: TaskRole, penalty: bool) {
        let lesson = Lesson {
            input: direction(vector),
            prior,
            role: role as usize,
            anchor: self.weights.clone(),
            strength: if penalty { PENALTY } else { 0.0 },
        };
        for _ in 0..STEPS {
            let (chances, gradient) = self.gradient(&lesson);
            if chances[lesson.role] > LEARNED {
                break;
            }
            let rate = RATE / (dot(&gradient, &gradient).sqrt() / STEEPEST).max(1.0);
            for (at, slope) in gradient.iter().enumerate() {
                // Divided so, the penalty's part of a step cannot overshoot the anchor, however strong it is.
                self.weights[at] -=
                    rate * slope / (1.0 + rate * lesson.strength * self.importance[at]);
            }
        }
        let (pass, (chances, _)) = (self.pass(&lesson.input), self.gradient(&lesson));
        self.importance.iter_mut().for_each(|it| *it *= FADING);
        for (role, chance) in chances.iter().enumerate().filter(|(_, chance)| **chance > 0.01) {
            let slopes = pass.back(&lesson.input, &chances, role);
            self.importance.iter_mut().zip(slopes).for_each(|(it, g)| *it += chance * g * g);
        }
    }
}

struct Pass {
    hidden: [f32; RANK],
    /// What one unit of each hidden value adds to each role.
    pulls: [Scores; RANK],
}

impl Pass {
    fn shift(&self) -> Scores {
        let mut shift = Scores::default();
        (0..RANK).for_each(|k| add(&mut shift, self.hidden[k], &self.pulls[k]));
        shift
    }

    /// The gradient of the cross-entropy, were `role` the right one.
    fn back(&self, input: &[f32; DIMENSIONS], chances: &Scores, role: usize) -> Vec<f32> {
        let mut error = *chances;
        error[role] -= 1.0;
        let mut at_output = [0.0; DIMENSIONS];
        for (axis, error) in SEEDS.axes.iter().zip(error) {
            at_output.iter_mut().zip(axis).for_each(|(it, along)| *it += MEANING * error * along);
        }
        let down = self.pulls.map(|pull| dot(&pull, &error)).map(|it| input.map(|x| it * x));
        let up = self.hidden.map(|hidden| at_output.map(|it| it * hidden));
        [down.as_flattened(), up.as_flattened()].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        scores::{ROLES, best},
        tests::vector,
    };

    const FLAT: Scores = [0.0; ROLES.len()];

    fn taught(lessons: &[(u64, TaskRole)], penalty: bool) -> Adapter {
        let mut adapter = Adapter::default();
        for (seed, role) in lessons {
            adapter.learn(&vector(*seed), &FLAT, *role, penalty);
        }
        adapter
    }

    /// By the definition, with no code of the adapter's.
    fn loss(adapter: &Adapter, lesson: &Lesson) -> f64 {
        let weight = |at: usize| f64::from(adapter.weights[at]);
        let input = lesson.input.map(f64::from);
        let hidden = |k| (0..DIMENSIONS).map(|d| weight(k * DIMENSIONS + d) * input[d]).sum();
        let hidden: [f64; RANK] = std::array::from_fn(hidden);
        let moved = |d| (0..RANK).map(|k| weight((RANK + k) * DIMENSIONS + d) * hidden[k]).sum();
        let moved: [f64; DIMENSIONS] = std::array::from_fn(moved);
        let score = |role: usize| {
            let along = SEEDS.axes[role].iter().zip(moved).map(|(c, m)| f64::from(*c) * m);
            f64::from(lesson.prior[role]) + f64::from(MEANING) * along.sum::<f64>()
        };
        let stretch = |at: usize| {
            f64::from(adapter.importance[at]) * (weight(at) - f64::from(lesson.anchor[at])).powi(2)
        };
        (0..ROLES.len()).map(|role| score(role).exp()).sum::<f64>().ln() - score(lesson.role)
            + f64::from(lesson.strength) / 2.0 * (0..WEIGHTS).map(stretch).sum::<f64>()
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_loss_and_its_penalty() {
        let adapter = taught(&[(1, TaskRole::Tester), (2, TaskRole::Reviewer)], true);
        let prior = std::array::from_fn(|role| role as f32 * 0.2);
        let anchor = Adapter::default().weights;
        for strength in [0.0, 50.0] {
            let input = direction(&vector(1));
            let lesson = Lesson { input, prior: &prior, role: 4, anchor: anchor.clone(), strength };
            let (_, gradient) = adapter.gradient(&lesson);
            assert!(dot(&gradient, &gradient) > 1.0);
            for at in (0..WEIGHTS).step_by(29) {
                let moved = |by: f32| {
                    let mut moved = adapter.clone();
                    moved.weights[at] += by;
                    loss(&moved, &lesson)
                };
                let slope = (moved(1e-3) - moved(-1e-3)) / 2e-3;
                let miss = (slope - f64::from(gradient[at])).abs();
                assert!(miss < 1e-4 + slope.abs() * 1e-3, "{at}: {slope} and {}", gradient[at]);
            }
        }
    }

    #[test]
    fn it_changes_nothing_until_it_is_taught() {
        assert_eq!(Adapter::default().shift(&vector(1)), FLAT);
        let adapter = taught(&[(1, TaskRole::Tester)], true);
        assert_eq!(best(&adapter.shift(&vector(1))), TaskRole::Tester);
    }

    #[test]
    fn the_penalty_keeps_more_of_an_earlier_lesson() {
        let later = (2..30).map(|seed| (seed, ROLES[3 + seed as usize % 7]));
        let lessons = Vec::from_iter([(1, TaskRole::Tester); 3].into_iter().chain(later));
        let kept = |penalty| {
            softmax(&taught(&lessons, penalty).shift(&vector(1)))[TaskRole::Tester as usize]
        };
        assert!(kept(true) > kept(false) + 0.05, "{} and {}", kept(true), kept(false));
    }
}
