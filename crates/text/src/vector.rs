//! Vectors of one byte to a dimension, and the exact scan for the nearest ones.

use std::{cmp::Reverse, collections::BinaryHeap};

pub const DIMENSIONS: usize = 384;

pub type Vector = [i8; DIMENSIONS];

/// Every vector has this length, which leaves room for a component of 0.3. The model's stay below that.
const LENGTH: f32 = 400.0;

pub(crate) fn quantize(values: &[f32; DIMENSIONS]) -> Vector {
    let norm = values.iter().map(|value| value * value).sum::<f32>().sqrt();
    values.map(|value| (value * LENGTH / norm).round() as i8)
}

pub fn to_bytes(vector: &Vector) -> [u8; DIMENSIONS] {
    vector.map(i8::cast_unsigned)
}

pub fn from_bytes(bytes: &[u8]) -> Option<Vector> {
    Some(<[u8; DIMENSIONS]>::try_from(bytes).ok()?.map(u8::cast_signed))
}

/// The cosine.
pub fn similarity(a: &Vector, b: &Vector) -> f32 {
    cosine(dot(&a.map(i16::from), b))
}

fn cosine(dot: i32) -> f32 {
    (dot as f32 / (LENGTH * LENGTH)).clamp(-1.0, 1.0)
}

/// With one side widened beforehand, the compiler multiplies and adds in one instruction.
fn dot(query: &[i16; DIMENSIONS], vector: &Vector) -> i32 {
    query.iter().zip(vector).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

/// Keeps the `count` nearest of the vectors that it is offered.
pub struct Nearest {
    query: [i16; DIMENSIONS],
    count: usize,
    best: BinaryHeap<Reverse<(i32, u64)>>,
}

impl Nearest {
    pub fn new(query: &Vector, count: usize) -> Self {
        Self { query: query.map(i16::from), count, best: BinaryHeap::new() }
    }

    /// Of equally near ones, those offered first stay.
    pub fn offer(&mut self, id: u64, vector: &Vector) {
        let dot = dot(&self.query, vector);
        if self.best.len() < self.count {
            self.best.push(Reverse((dot, id)));
        } else if let Some(mut worst) = self.best.peek_mut().filter(|worst| worst.0.0 < dot) {
            *worst = Reverse((dot, id));
        }
    }

    /// Nearest first, each with its cosine.
    pub fn finish(self) -> Vec<(u64, f32)> {
        self.best
            .into_sorted_vec()
            .into_iter()
            .map(|Reverse((dot, id))| (id, cosine(dot)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scan_finds_what_sorting_by_the_true_cosine_finds() {
        let wave = |n: u64| std::array::from_fn(|at| (at as f32 + n as f32 * 0.3).sin());
        let mut nearest = Nearest::new(&quantize(&wave(0)), 3);
        (0..12).rev().for_each(|n| nearest.offer(n, &quantize(&wave(n))));
        let found = nearest.finish();
        assert_eq!(Vec::from_iter(found.iter().map(|(id, _)| *id)), [0, 1, 2]);
        for (n, cosine) in found {
            assert!((cosine - (n as f32 * 0.3).cos()).abs() < 0.01, "{n}: {cosine}");
        }
    }
}
