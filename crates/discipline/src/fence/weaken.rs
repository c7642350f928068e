//! Tells a test that gained from one that was weakened, by its lines.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use crate::markdown::short;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\bmark\.(skip|xfail)\w*|\bpytest\.(skip|xfail|importorskip|exit)\b|\bunittest\.skip\w*|@skip\w*",
        r"|\bexpectedFailure\b|\b[sS]kipTest\b|\b__test__\s*=|\bdef load_tests\b",
        r"|\b(it|test|describe|suite|context|t|this|ctx)(\.\w+)?\.(skip|skipIf|runIf|only|todo|failing|fails|fixme)\b",
        r"|^\s*(xit|xtest|xdescribe|fit|fdescribe)\s*\(\s*['\x22`]|[{,]\s*(skip|only|todo)\s*:\s*(true|['\x22`])",
        r"|#\[(cfg_attr\(.*)?ignore\b|#!?\[cfg\((any\(\)|false|not\(test\))\)\]",
        r"|\b[tb]\.Skip(f|Now)?\(|^//go:build\b|^// \+build\b|\bfunc TestMain\b",
        r"|@(Disabled|Ignore)\w*|\[Ignore\b|\bSkip\s*=\s*\x22|\bmarkTest(Skipped|Incomplete)\b|\bGTEST_SKIP\b|\bXCTSkip",
        r"|^\s*(skip|pending|xit)(\s+['\x22]|\s*$)",
    ))
});
/// Lines that end a test early or turn its verdict round, if they are put into one that was there.
static EXIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(^|[:;{)]|&&|\|\||\bthen)\s*(return( 0| None| Ok\(\(\)\))?|exit( 0)?)\s*($|[;}#]|//)",
        r"|\b(_?exit|Exit|quit|SystemExit)\(0?\)|^\s*set \+e|^\s*trap .*exit 0|^\s*del [tT]est",
    ))
});
static OPENS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(def|fn|func|function|void|fun)\b|=>\s*\{|\(\)\s*\{|^\s*(@test|it)\b")
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\s*(import\b|from \S+ import\b|(pub )?use |using (static )?[\w.]+;|#include|require(_relative)? ['\x22]",
        r"|(const|let|var) [^=]*= require\([^()]*\);?$|\} from )[^;]*;?\s*(//.*)?$",
    ))
});

static CASE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*((async )?def test|func Test|#\[(\w+::)*test\b|@[tT]est\b|\[(Fact|Test)\b|TEST(_F)?\(|(await )?(t\.)?(it|test)(\.each)?\s*[(\x22'`])",
    )
});
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b[aA]ssert|\b(expect|raises|EXPECT_\w+|ASSERT_\w+)\s*\(|\bt\.(Error|Fatal)|^\s*(test|\[\[?|grep|diff|cmp) ",
    )
});
static IDLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\s*(#[^\[]|//)|assert(true|\.ok|!)?\s*\(?\s*(true|1)\s*\)?;?$")
});

/// What a task may do to the lines that a test had when the run began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leave {
    Add,
    /// As `Add`, for a test that the task is to make pass.
    Mend,
    /// Change them, and keep as many tests and assertions.
    Rewrite,
    Loosen,
}

/// `texts` are those of the run's start, the seal and now.
pub(super) fn weakening([start, seal, now]: [&str; 3], leave: Leave) -> Option<String> {
    let (old, new) = (lines(seal), lines(now));
    if let Some(marker) = first_gained(markers(seal), markers(now)) {
        return Some(format!("gained `{}`, which switches tests off", shown(marker)));
    }
    if let Some((_, exit)) = first_gained(exits(&old, &old), exits(&new, &old)) {
        return Some(format!("gained `{}`, which ends a test early", shown(exit)));
    }
    if let Some(name) = first_gained(redefined(seal), redefined(now)) {
        return Some(format!("defines `{}` twice, which hides the first", shown(name)));
    }
    if leave < Leave::Rewrite {
        let mut rest = new.iter();
        let lost = old.iter().find(|line| !rest.any(|kept| kept == *line))?;
        let what = match leave {
            Leave::Mend => "is a test to make pass, and the task's `loosens` does not name it",
            _ => "is not one of this task's tests",
        };
        return Some(format!("{what}, so it may only gain lines, and it lost `{}`", shown(lost.1)));
    }
    let first = lines(start);
    if let Some(lost) = first_gained(new.clone(), gained(first.clone(), old.clone())) {
        return Some(format!("lost `{}`, which this run added as a test", shown(lost.1)));
    }
    let has_fewer = |kind: &Regex| {
        let is_live =
            |(is_buried, line): &&Line| !is_buried && kind.is_match(line) && !IDLE.is_match(line);
        let [first, old, new] = [&first, &old, &new].map(|all| all.iter().filter(is_live).count());
        new < first.min(old)
    };
    (leave == Leave::Rewrite && (has_fewer(&CASE) || has_fewer(&ASSERTION)))
        .then(|| "has fewer tests or assertions, and the task's `loosens` does not name it".into())
}

fn shown(line: &str) -> String {
    short(line, 80)
}

/// What `new` has more of than `old`, in its order.
fn gained<T: Copy + Eq + std::hash::Hash>(old: Vec<T>, mut new: Vec<T>) -> Vec<T> {
    let mut counts = HashMap::<T, isize>::new();
    old.into_iter().for_each(|it| *counts.entry(it).or_default() += 1);
    new.retain(|it| {
        let left = counts.entry(*it).or_default();
        *left -= 1;
        *left < 0
    });
    new
}

fn first_gained<T: Copy + Eq + std::hash::Hash>(old: Vec<T>, new: Vec<T>) -> Option<T> {
    gained(old, new).first().copied()
}

/// A line, after whether it lies in a block comment or a long string: wrapping a test in either removes it.
type Line<'a> = (bool, &'a str);

/// Without blank lines, imports and closing commas. Indentation stays, since it can put a test under `if False:`.
fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut found, mut end) = (Vec::new(), None);
    for line in text.lines().map(|line| line.trim_end().trim_end_matches(',')) {
        if !line.is_empty() && !IMPORT.is_match(line) {
            found.push((end.is_some(), line));
        }
        end = match end {
            Some(end) => Some(end).filter(|end| !line.contains(end)),
            None if line.trim_start().starts_with("/*") && !line.contains("*/") => Some("*/"),
            None => ["\"\"\"", "'''"].into_iter().find(|it| line.matches(it).count() % 2 == 1),
        };
    }
    found
}

fn markers(text: &str) -> Vec<&str> {
    let is_comment =
        |line: &str| ["# ", "// ", "* "].iter().any(|it| line.trim_start().starts_with(it));
    let live = text.lines().filter(|line| !is_comment(line) || line.starts_with("// +build"));
    live.flat_map(|line| SKIP.find_iter(line)).map(|it| it.as_str().trim()).collect()
}

/// Each exit with the line that opens its function, where `old` has that function or, outside any, a later line.
fn exits<'a>(lines: &[Line<'a>], old: &[Line<'a>]) -> Vec<(&'a str, &'a str)> {
    let old: HashSet<_> = old.iter().map(|it| it.1).collect();
    let last_old = lines.iter().rposition(|it| old.contains(it.1)).unwrap_or(0);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut found, mut open) = (Vec::new(), Vec::<&str>::new());
    for (at, &(_, line)) in lines.iter().enumerate().filter(|(_, it)| !it.0) {
        while open.pop_if(|opener| indent(opener) >= indent(line)).is_some() {}
        if OPENS.is_match(line) {
            open.push(line);
        }
        let is_in_old = open.last().map_or(at < last_old, |opener| old.contains(opener));
        if is_in_old && EXIT.is_match(line) {
            found.push((open.last().copied().unwrap_or_default(), line));
        }
    }
    found
}

/// The Python tests and test classes that a later one of the same name replaces.
fn redefined(text: &str) -> Vec<&str> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(\s*)(?:(?:async )?def (test\w*)|class (\w+))"));
    let (mut seen, mut class, mut found) = (HashSet::new(), "", Vec::new());
    for it in text.lines().filter_map(|line| NAME.captures(line)) {
        let name = it.get(2).or(it.get(3)).map_or("", |name| name.as_str());
        let is_top = it[1].is_empty();
        if (is_top || it.get(2).is_some()) && !seen.insert((if is_top { "" } else { class }, name))
        {
            found.push(name);
        }
        if it.get(3).is_some() {
            class = name;
        }
    }
    found
}
