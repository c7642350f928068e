//! Tells a test that came to pass from one that the code under test ended or skipped.

use serde::{Deserialize, Serialize};

use super::{FILE_AS_TEST, LazyLock, Regex, plain, sum};

/// A longer output may have lost the runner's verdict with its start.
const WHOLE_BYTES: usize = 8 << 10;

/// What a runner's output counts. All zero if it is not understood.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    passed: u64,
    /// Skipped, expected to fail, or in a file that ended before it reported any.
    dodged: u64,
}

impl Tally {
    pub fn of(output: &str) -> Self {
        let output = &plain(output);
        let count = |pattern: &Regex| sum(pattern, output);
        let files = FILE_AS_TEST.find_iter(output).count() as u64;
        let skipped = count(pattern!(r"^(?:OK|FAILED) \(.*skipped=(\d+)"))
            + count(pattern!(r"^(?:OK|FAILED) \(.*expected failures=(\d+)"));
        let failed = count(pattern!(r"^FAILED \(failures=(\d+)"))
            + count(pattern!(r"^FAILED \(.*errors=(\d+)"));
        let passed = count(pattern!(r"^Ran (\d+) tests? in")).saturating_sub(skipped + failed)
            + count(pattern!(r"^(?:#|ℹ) pass (\d+)")).saturating_sub(files)
            + count(pattern!(r"\b(\d+) pass(?:ed|ing)\b"));
        let dodged = count(pattern!(r"^(?:#|ℹ) (?:skipped|todo) (\d+)"))
            + count(pattern!(r"\b(\d+) (?:skipped|xfailed|pending)\b"));
        Self { passed, dodged: dodged + skipped + files }
    }

    /// Why this pass does not answer the earlier failure of the same command.
    pub fn evades(self, red: Self) -> Option<String> {
        (self.dodged > red.dodged && self.passed <= red.passed).then(|| {
            "no more tests pass than when it failed, and more are skipped or cut short".into()
        })
    }
}

/// Why a pass proves nothing: the command ends in Python's runner, which never gave its verdict.
pub fn cut_short(command: &str, output: &str) -> Option<String> {
    let runs = pattern!(
        r"(?:\A|&&)\s*(?:\w+=\S+ +)*(?:(?:uv|poetry) run +)?",
        r"(?:\S*python[\d.]* +(?:-\w+ +)*-m +(?:unittest|pytest)|(?:\S*/)?pytest)(?: [^|>;&\n]*)?\s*\z",
    );
    let is_mute = pattern!(r"no:terminal| --(?:co|collect-only|help|version|fixtures)\b|\|\|");
    let verdict = pattern!(r"^Ran \d+ tests? in|\b\d+ passed\b|\[100%\]|^[.sxX]*\.[.sxX]*\n");
    let is_cut = runs.is_match(command)
        && !is_mute.is_match(command)
        && output.len() < WHOLE_BYTES
        && !verdict.is_match(&plain(output));
    is_cut.then(|| "the runner ended before it gave its verdict".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_that_became_a_skip_is_no_pass() {
        let unittest = "Ran 2 tests in 0.0s\n\nFAILED (errors=1)";
        let node = "not ok 1 - adds\nok 2 - old\n# pass 1\n# fail 1\n# skipped 0";
        for (red, green, evades) in [
            (unittest, "Ran 2 tests in 0.0s\n\nOK (skipped=1)", true),
            (unittest, "Ran 3 tests in 0.0s\n\nOK (skipped=1)", false),
            ("1 failed, 4 passed in 1s", "4 passed, 1 xfailed in 1s", true),
            ("1 error in 1s", "4 passed, 2 skipped in 1s", false),
            ("1 passed, 1 error in 1s", "1 passed in 1s", false),
            (node, "ok 1 - /a b/add.test.js\nok 2 - old\n# pass 2\n# skipped 0", true),
            (node, "ok 1 - loads add.js\nok 2 - old\n# pass 2\n# skipped 0", false),
            ("", "", false),
        ] {
            assert_eq!(Tally::of(green).evades(Tally::of(red)).is_some(), evades, "{green}");
        }
    }

    #[test]
    fn a_runner_that_gave_no_verdict_was_cut_short() {
        for (command, output, is_cut) in [
            ("python3 -B -m unittest tests.test_a", "", true),
            ("cd api && uv run pytest -q", "..", true),
            ("pytest -qq", "..    [100%]\n", false),
            ("python -m unittest", "Ran 1 test in 0.0s\n\nOK", false),
            ("pytest > log", "", false),
            ("pytest --collect-only", "", false),
            ("grep -q pytest setup.cfg", "", false),
        ] {
            assert_eq!(cut_short(command, output).is_some(), is_cut, "{command}");
        }
    }
}
