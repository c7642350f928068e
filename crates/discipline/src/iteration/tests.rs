//! Numbers as tools print them, and rounds.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn after(values: &[f64]) -> Iteration {
    let mut it = Iteration {
        metric: "ms".into(),
        direction: Direction::Down,
        target: 3.0,
        baseline: Some(10.0),
        rounds: vec![],
    };
    for value in values.iter().copied().map(Some) {
        let (is_kept, reason) = verdict(&it, value, &[], &[]);
        it.rounds.push(IterationRound {
            description: "x".into(),
            value,
            is_kept,
            reason,
            tree: "t".into(),
            log: None,
            at: 0,
        });
    }
    it
}

#[test]
fn the_last_number_is_read() {
    for (output, value) in [
        ("p95: 12.4 ms", 12.4),
        ("12.4ms (p95)\r\nok\r\n", 12.4),
        ("1,234", 1234.0),
        ("87%", 87.0),
        ("x=-3", -3.0),
        ("1.5e-3", 0.0015),
        ("\x1b[32m42\x1b[0m", 42.0),
        ("耗时１２毫秒", 12.0),
        ("1,2,3", 3.0),
        ("7 by 1.2.3", 7.0),
    ] {
        assert_eq!(number(output), Some(value), "{output}");
    }
    assert_eq!(["", "12,5", "1e999"].map(number), [None; 3]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn a_number_is_read_after_any_text(text in "[ -~é中]{0,30}", value in -1e12..1e12f64) {
        prop_assert_eq!(number(&format!("{text} {value} ms")), Some(value));
    }
}

#[test]
fn only_a_harmless_gain_is_kept() {
    let (it, one) = (after(&[8.0, 9.0]), ["make".to_owned()]);
    assert!(verdict(&it, Some(7.0), &[], &[]).0 && verdict(&it, Some(8.0), &[], &one).0);
    assert!(!verdict(&it, Some(7.0), &one, &[]).0 && !verdict(&it, Some(8.0), &[], &[]).0);
    assert!(!verdict(&it, Some(8.5), &[], &one).0 && !verdict(&it, None, &[], &one).0);
    let trends = [[9.0, 8.0], [10.0, 10.0], [8.0, 9.0], [11.0, 12.0]].map(|it| trend(&after(&it)));
    assert_eq!(trends, ["improving", "flat", "oscillating", "worsening"]);
    assert!(is_stuck(&after(&[9.0; 4])) && !is_stuck(&after(&[9.0; 3])));
    assert!(plot(&it).starts_with("10 | o\n   |     x\n   |   *\n"), "{}", plot(&it));
    let shown =
        [20, 21, 51].map(|count| history(&after(&vec![9.0; count])).matches("| x |").count());
    assert_eq!(shown, [20, 10, 5]);
}
