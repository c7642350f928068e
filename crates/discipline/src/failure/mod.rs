//! Reads a test runner's output, to tell a failure that shows a fault, and a pass that shows anything, from the others.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;

/// A pattern that is compiled once, in which `^` and `$` are a line's ends.
macro_rules! pattern {
    ($($part:literal),+ $(,)?) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?m)", $($part),+)).expect("the pattern is valid"));
        &*PATTERN
    }};
}

// After the macro, which it uses.
mod tally;

pub use self::tally::{Tally, cut_short};

/// Node counts a file that reported no test as one that passed.
static FILE_AS_TEST: LazyLock<&Regex> =
    LazyLock::new(|| pattern!(r"^(ok \d+ -|✔) (/.*|\S+)\.[cm]?[jt]s( \(.*\))?$"));

/// Why this ending of a test or a reproduction does not show a fault: it passed, ran out of time, could not start,
/// found no test, or does not parse. Otherwise says how it failed, such as "by assertion".
pub fn shown(exit_code: Option<i32>, output: &str) -> Result<&'static str, String> {
    let output = &plain(output);
    let refuse = |why: &str, sign: &str| Err(format!("{why}: {}", line_of(output, sign)));
    match exit_code {
        None => return Err("it ran out of time".into()),
        Some(0) => return Err(hollow(output).unwrap_or_else(|| "it passed".into())),
        Some(code @ (126 | 127)) => {
            let last = output.trim_end().rsplit('\n').next().unwrap_or_default();
            return refuse(&format!("a program could not be started (exit code {code})"), last);
        }
        Some(_) => {}
    }
    if let Some(sign) = syntax_error(output) {
        return refuse("a file does not parse", sign);
    }
    let asserts = pattern!(
        r"AssertionError|ERR_ASSERTION|^E +assert |\bDID NOT RAISE\b|^\s*expect\(.*\)\.|^\s*assert\.\w+\(",
        r"|^assertion .*failed|^\s*--- FAIL: ",
    );
    if asserts.is_match(output) {
        return Ok("by assertion");
    }
    if let Some(sign) = absent_runner(output) {
        return refuse("the test could not be started", sign);
    }
    let lacks_a_symbol = pattern!(
        r"\b(ModuleNotFound|Import|Name|Attribute|Reference)Error\b|No module named|Cannot find (module|package)",
        r"|is not a (function|constructor)|Named export|provide an export named|Failed to (resolve import|load url)",
        r"|^error\[E0(026|061|107|405|412|422|423|425|432|433|531|559|560|583|599|603|609|616|624)\]|^error: cannot find ",
        r"|: undefined: | undefined \(type |unknown field|(too many|not enough) arguments|no non-test Go files|is not in std",
        r"|no required module provides|cannot find symbol|undefined reference to|\bTS2(304|305|307|339)\b",
    );
    if lacks_a_symbol.is_match(output) {
        return Ok("by a missing symbol");
    }
    // A test may be written for a signature that is still to change.
    if pattern!(r"^error\[E0(277|308|369)\]|: cannot use |assignment mismatch").is_match(output) {
        return Ok("by a type that does not fit");
    }
    if pattern!(r"^error: could not compile|\[(build|setup) failed\]").is_match(output) {
        let first = pattern!(r"^error.*|^\S+\.go:\d+.*|^FAIL.*").find(output);
        return refuse("it does not compile", first.map_or("", |it| it.as_str()));
    }
    // A failed load is counted as no test, so only the runner's own verdict counts here.
    let has_crashed =
        pattern!(r"\b[1-9]\d* (failed|errors?)\b|^(#|ℹ) fail [1-9]|^FAIL|panicked at");
    let is_empty = pattern!(r"must contain at least one test|No test (suite )?found in");
    match hollow(output).filter(|_| !has_crashed.is_match(output)) {
        Some(why) => Err(why),
        None => match is_empty.find(output) {
            Some(sign) => refuse("it ran no test", sign.as_str()),
            None if has_crashed.is_match(output) => Ok("by an error"),
            None => Ok("by its exit code"),
        },
    }
}

/// Why a pass proves nothing: the runner says that it ran no test.
pub fn hollow(output: &str) -> Option<String> {
    let output = &plain(output);
    let sign = pattern!(
        r"\bno tests ran\b|^(=+ )?\d+ (skipped|deselected|xfailed)\b.* in \d|^Ran 0 tests|^OK \((skipped|expected failures)=",
        r"|^(#|ℹ) pass 0$|^(ok \d+ -|✔) (/.*|\S+)\.[cm]?[jt]s( \(.*\))?$|No tests? (files )?found|^\s*Tests:? +(\d+ (skipped|todo)|0 total|no tests)",
        r"|^\s*0 passing|^test result: ok\. 0 passed|\[no test(s to run| files)\]|^--- SKIP: |^1\.\.0\b",
    );
    let sign = sign.find(output)?;
    (!ran_some(output)).then(|| format!("it ran no test: {}", line_of(output, sign.as_str())))
}

fn sum(pattern: &Regex, output: &str) -> u64 {
    let counts = pattern.captures_iter(output).filter_map(|it| it[1].parse::<u32>().ok());
    counts.map(u64::from).sum()
}

fn ran_some(output: &str) -> bool {
    let sum = |pattern: &Regex| sum(pattern, output);
    // Vitest counts a file whose tests were all skipped, and Node a file that has none.
    let passed = pattern!(r"\b[1-9]\d* (passed|passing|xpassed)\b");
    let is_of_files = |line: &str| ["Test Files", "Test Suites"].iter().any(|it| line.contains(it));
    let files = FILE_AS_TEST.find_iter(output).count();
    let go = if output.contains("=== RUN") {
        pattern!(r"^\s*--- PASS: ")
    } else {
        pattern!(r"^ok +\t\S+\t[^\[\n]*$")
    };
    output.lines().any(|line| passed.is_match(line) && !is_of_files(line))
        || sum(pattern!(r"^(?:#|ℹ) pass (\d+)")) > files as u64
        || sum(pattern!(r"^Ran (\d+) tests? in"))
            > sum(pattern!(r"^OK \(skipped=(\d+)"))
                + sum(pattern!(r"^OK \(.*expected failures=(\d+)"))
        || go.is_match(output)
}

/// One met while a file was loaded. A test of a parser may well fail by a `SyntaxError` of its own.
fn syntax_error(output: &str) -> Option<&str> {
    let found = pattern!(
        r#"(?:File "[^"\n]+\.py", line \d+\n(?:.*\n){0,3}?(?:E +)?|\.[cm]?[jt]sx?:\d+\n(?:.*\n){0,4}?(?:# )?)"#,
        r"((?:Syntax|Indentation|Tab)Error: .*)",
        r"|(?:Test suite failed to run|Failed Suites \d)(?s:.){0,3000}?(SyntaxError: .*)",
        r"|(Failed to parse source.*|Transform failed.*|Parse fail(?:ure|ed).*|\[PARSE_ERROR\].*|error TS1\d{3}:.*)",
        r"|(^\S+: (?:line )?\d+: (?:[sS]yntax error|unexpected EOF).*|^\S+\.go:\d+:\d+: (?:syntax error|expected ).*)",
        r"|(^error: (?:expected|unexpected|mismatched closing|this file contains an unclosed|unknown start).*)\n +--> ",
    );
    let mut signs = found.captures_iter(output).filter_map(|it| it.iter().skip(1).flatten().next());
    // Node reports a missing export in this way.
    signs
        .find(|it| !it.as_str().contains("export ") || it.as_str().contains("token"))
        .map(|it| it.as_str())
}

fn absent_runner(output: &str) -> Option<&str> {
    let sign = pattern!(
        r"No module named '?(pytest|nose2?|tox|coverage|tests?|test_\w+|[\w.]+\.test_\w+|\w+_test)'?$",
        r"|^ERROR: (file or directory )?not found: |error: unrecognized arguments: -.*\n +inifile|can't open file '",
        r"|Start directory is not importable|fixture '\w+' not found|has no attribute '(test_|Test)\w*'$",
        r"|^\w*sh: (\d+: )?(cannot|Can't) open |\b(pytest|jest|vitest|mocha|node|python3?|cargo|go): (command )?not found",
        r"|Missing script: |could not determine executable|Could not read package\.json|no test specified|^Could not find '",
        r"|Cannot find module '[^'\n]*[./_-](test|spec)\.[cm]?[jt]s'|Cannot find (module|package) '(jest|vitest|mocha)'",
        r"|No rule to make target .(test|check)|no makefile found|\*\*\* .* Error 12[67]$",
        r"|^error: (no test target named|no such command|could not find `Cargo\.toml`|package ID specification)",
        r"|go\.mod file not found|does not contain main module|: directory not found",
    );
    sign.find(output).map(|it| it.as_str())
}

/// Without colours and carriage returns.
fn plain(output: &str) -> String {
    pattern!(r"\x1b\[[0-9;]*[A-Za-z]|\r").replace_all(output, "").into_owned()
}

fn line_of(output: &str, sign: &str) -> String {
    let sign = sign.trim().lines().next().unwrap_or_default();
    let line = output
        .lines()
        .find(|line| !sign.is_empty() && line.contains(sign))
        .unwrap_or("it printed nothing");
    line.trim_matches([' ', '=']).chars().take(200).collect()
}
