//! `runners.txt` is what real runners printed, without stack frames and blank lines. A case's name says what it was.

use proptest::{prelude::*, test_runner::RngSeed};

use super::{hollow, shown};

#[test]
fn each_ending_of_a_real_runner_is_told_apart() {
    let all = format!("\n{}", include_str!("runners.txt"));
    let cases: Vec<_> = all.split("\n@@@ ").skip(1).collect();
    assert!(cases.len() > 60);
    let mut wrong = Vec::new();
    for case in cases {
        let (head, output) = case.split_once('\n').unwrap();
        let (name, code) = head.split_once(' ').unwrap();
        let wanted = match name.split('-').nth(1).unwrap() {
            "assertion" => "by assertion",
            "error" => "by an error",
            "symbol" => "by a missing symbol",
            "syntax" => "a file does not parse",
            "none" | "skipped" => "it ran no test",
            "absent" | "runner" => "the test could not be started",
            "passed" => "it passed",
            other => panic!("{other}"),
        };
        let coloured = output.lines().map(|line| format!("\x1b[1m{line}\x1b[0m\r\n")).collect();
        for output in [output.to_owned(), coloured] {
            let got = shown(code.parse().ok(), &output).map_or_else(|why| why, Into::into);
            if !got.starts_with(wanted)
                || code == "0" && hollow(&output).is_some() != (wanted != "it passed")
            {
                wrong.push(format!("{name}: {got}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn plain_commands_are_judged_by_their_exit_code() {
    assert_eq!(shown(Some(1), ""), Ok("by its exit code"));
    assert_eq!(shown(Some(2), "grep: out.txt: No such file or directory"), Ok("by its exit code"));
    assert_eq!(shown(None, "AssertionError"), Err("it ran out of time".into()));
    let why = "a program could not be started (exit code 127): sh: 1: tset: not found";
    assert_eq!(shown(Some(127), "sh: 1: tset: not found\n"), Err(why.into()));
    assert!(shown(Some(126), "").is_err());
    assert_eq!(hollow("all good"), None);
    assert_eq!(hollow("Ran 0 tests in 0.0s\nOK\n# pass 2\n"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_cut_output_never_makes_a_pass_a_failure(from in 0..9000usize, length in 0..600usize) {
        let output: String = include_str!("runners.txt").chars().skip(from).take(length).collect();
        prop_assert!(shown(Some(0), &output).is_err());
        prop_assert!(shown(Some(1), &output).err().is_none_or(|why| why.chars().count() < 300));
    }
}
