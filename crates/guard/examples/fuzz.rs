//! Fuzzes the guard with the test tables, mutated and wrapped in shell syntax. Nothing is run.
//!
//! `cargo run -p flowsmith-guard --example fuzz -- SECONDS [SEED]`
//!
//! An input fails if the guard panics or is slow, if its reason is malformed, if quoting it as an argument is not
//! allowed, or if a nested shell makes it allowed. An input that gets a new kind of verdict is kept and mutated further.

#![allow(clippy::print_stdout)]

use std::{
    collections::HashSet,
    process::ExitCode,
    time::{Duration, Instant},
};

use flowsmith_guard::{Decision, Verdict, judge};

const TABLES: [&str; 3] = [
    include_str!("../tests/it/cases/allow.txt"),
    include_str!("../tests/it/cases/ask.txt"),
    include_str!("../tests/it/cases/deny.txt"),
];
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "'", "\"", "`", "\\", "$", "$(", "$((", "${", "$'", "(", ")", "))", "{", "}", ",", "[", "]", "[[ ", " ]]", ";", ";;",
    "&", "|", "<", ">", "<<", "<<''", "<(", "\n", "\r", "\0", " ", "#", "~", "*", "/", "..", "-", "--", "=", ":", "%", "!",
    "é", "界", "\u{fdd0}", "\u{fdd3}", "\u{fdd4}", "99999999999999999999", "$@", "$a$a", "{a,b}", "/*", "$$", "\\x", "\\u",
    " case ", " esac ", " in ", " do ", " done ", " function ", " time ",
];
#[rustfmt::skip]
const FRAMES: &[(&str, &str)] = &[
    ("$(", ")"), ("\"$(", ")\""), ("( ", " )"), ("{ ", "; }"), ("${a:-", "}"), ("`", "`"), ("a=(", ")"), ("eval ", ""),
    ("if a; then ", "; fi"), ("for a in b c d; do ", "; done"), ("case a in b) ", ";; esac"), ("f() { ", "; }; f"),
    ("sh <<E\n", "\nE\n"), ("", " | sh"), ("", " | xargs -Ia "), ("psql -c '", "'"), ("python -c '", "'"), ("a=", "; $a"),
];
const MAX_INPUT_BYTES: usize = 64 << 10;
/// For a build without optimisation.
const SLOW: Duration = Duration::from_secs(5);

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a, T>(&mut self, from: &'a [T]) -> &'a T {
        &from[self.below(from.len())]
    }

    /// Cuts the text in three.
    fn cut<'a>(&mut self, text: &'a str) -> [&'a str; 3] {
        let (before, rest) = text.split_at(text.floor_char_boundary(self.below(text.len() + 1)));
        let (middle, after) = rest.split_at(rest.floor_char_boundary(self.below(rest.len() + 1)));
        [before, middle, after]
    }

    fn mutate(&mut self, text: &str, corpus: &[String]) -> String {
        let ([before, middle, after], (open, close)) = (self.cut(text), self.pick(FRAMES));
        let other = self.pick(corpus);
        let times = if self.below(200) == 0 { 1 << self.below(12) } else { 1 + self.below(3) };
        let mut text = match self.below(8) {
            0 => [before, after].concat(),
            1 => [before, self.cut(other)[1], after].concat(),
            2 => [text, *self.pick(&[";", "|", "&&", "\n", " "]), other].concat(),
            3 => [before, &middle.repeat(times), after].concat(),
            4 => [before, open, middle, close, after].concat(),
            5 => [&open.repeat(times), text, &close.repeat(times)].concat(),
            _ => [before, &self.pick(PIECES).repeat(times), middle, after].concat(),
        };
        text.truncate(text.floor_char_boundary(MAX_INPUT_BYTES));
        text
    }
}

fn examine(input: &str) -> Result<(Verdict, Duration), &'static str> {
    let judge = |text: &str| std::panic::catch_unwind(|| judge(text)).or(Err("panic"));
    let (start, verdict) = (Instant::now(), judge(input)?);
    let (took, quoted) = (start.elapsed(), format!("'{}'", input.replace('\'', r"'\''")));
    if took > SLOW {
        return Err("slow");
    }
    if verdict.reason.len() > 500 || verdict.reason.contains(char::is_control) {
        return Err("malformed reason");
    }
    if judge(&format!("echo {quoted}"))?.decision != Decision::Allow {
        return Err("a mention is not allowed");
    }
    if verdict.decision == Decision::Deny
        && judge(&format!("sudo sh -c -- {quoted}"))?.decision == Decision::Allow
    {
        return Err("a nested shell hides it");
    }
    Ok((verdict, took))
}

fn main() -> ExitCode {
    let number = |at, default| std::env::args().nth(at).map_or(Ok(default), |text| text.parse());
    let (Ok(seconds), Ok(seed)) = (number(1, 60), number(2, 1)) else {
        println!("Usage: fuzz SECONDS [SEED]");
        return ExitCode::from(2);
    };
    let lines = TABLES.iter().flat_map(|table| table.lines().skip(1));
    let mut corpus: Vec<_> = lines.map(|line| line.replace('⏎', "\n")).collect();
    let (mut dice, mut seen, start) = (Dice(seed), HashSet::new(), Instant::now());
    let (mut inputs, mut failures, mut slowest) = (0_u64, 0, Duration::ZERO);
    while start.elapsed().as_secs() < seconds && failures < 10 {
        let mut input = dice.pick(&corpus).clone();
        for _ in 0..=dice.below(3) {
            input = dice.mutate(&input, &corpus);
        }
        inputs += 1;
        match examine(&input) {
            Ok((verdict, took)) => {
                slowest = slowest.max(took);
                let gist: String = verdict.reason.chars().take(26).collect();
                if input.len() < 400
                    && seen.insert((gist, verdict.commands.len().min(20), input.len() / 40))
                {
                    corpus.push(input);
                }
            }
            Err(fault) => {
                failures += 1;
                println!("{fault}: {input:?}");
            }
        }
    }
    println!(
        "{inputs} inputs, {failures} failures, {} kept; the slowest took {slowest:?}",
        corpus.len()
    );
    ExitCode::from(u8::from(failures > 0))
}
