//! `scan [COUNT]` times the exact scan against a plain loop over `f32`, and prints a row for `cargo xtask bench search`.

#![expect(clippy::print_stdout, reason = "a benchmark that reports")]

use std::{array, env, error::Error, hint::black_box, time::Instant};

use flowsmith_text::{DIMENSIONS, Nearest, Vector};

const KEPT: usize = 50;
const SAMPLES: usize = 7;

fn main() -> Result<(), Box<dyn Error>> {
    let count: usize = env::args().nth(1).map_or(Ok(1_000_000), |count| count.parse())?;
    let mut state = 1_u64;
    // Components of at most 35 give about the length that real vectors have.
    let mut random = || -> Vector {
        array::from_fn(|_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            ((state >> 33) % 71) as i8 - 35
        })
    };
    let vectors = Vec::from_iter((0..count).map(|_| random()));
    let floats = Vec::from_iter(vectors.iter().map(|vector| vector.map(f32::from)));

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLES {
        let query = random();
        let found = timed(&mut ours, || {
            let mut nearest = Nearest::new(&query, KEPT);
            (0..).zip(&vectors).for_each(|(id, vector)| nearest.offer(id, vector));
            nearest.finish()
        });
        let query = query.map(f32::from);
        let best = timed(&mut theirs, || floats.iter().map(|it| dot(&query, it)).reduce(f32::max));
        let first = found.first().map(|(id, _)| dot(&query, &floats[*id as usize]));
        assert_eq!(first, best, "the two scans disagree");
    }
    let [ours, theirs] = [ours, theirs].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[SAMPLES / 2]
    });
    println!(
        "| The {KEPT} nearest of {count} vectors | {ours:.1} ms | {theirs:.1} ms, a plain `f32` loop | {:.2} |",
        ours / theirs
    );
    Ok(())
}

fn dot(a: &[f32; DIMENSIONS], b: &[f32; DIMENSIONS]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn timed<T>(times: &mut Vec<f64>, body: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(body());
    times.push(start.elapsed().as_secs_f64() * 1000.0);
    result
}
