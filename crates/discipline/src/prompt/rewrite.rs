//! Checks that a rewrite keeps the task. It compares words, so it sees what is dropped and not what is added.

use std::collections::HashSet;

use super::{
    signs::PROHIBITION,
    text::{Cue, Text, after, before, is_han, main_words, sentences, some, stem_set, stems},
};
use crate::Faults;

static ATOM: Cue = Cue::new("", r"[a-z0-9_]+|[^\x00-\x7f、。「」《》【】]");
static NUMBER: Cue = Cue::new("", r"\d+(?:,\d{3})*(?:\.\d+)*");
static LIST_MARK: Cue = Cue::new("", r"(?m)^ *\d+(?:[)、]|\.[^0-9])|(?:\(|[:;,.] )\d\)");
/// Any way to say that something must not happen, or must stay.
static RESTRAINT: Cue = Cue::new(
    "not|no|never|none|nothing|neither|nor|without|avoid~|[a-z]+n't|dont|cannot|keep~|kept|leave|unchanged|untouched|unmodified|intact|preserv~|retain~|remain~|stays?|same|only|out of scope|non-goals?|forbid~|prohibit~|exclud~|off.limits|maintain~|refrain",
    "[不别勿禁无]|避免|保持|保留|维持|只|仅|非目标|排除",
);
const SMALL_NUMBERS: [&str; 11] = [
    "zero 零",
    "one single once 一",
    "two twice both 二 两",
    "three 三",
    "four 四",
    "five 五",
    "six 六",
    "seven 七",
    "eight 八",
    "nine 九",
    "ten 十",
];

/// The words of a text and each pair of neighbours, so that a phrase is found whatever its spacing and marks.
struct Phrases<'a>(HashSet<(&'a str, &'a str)>);

fn atoms(text: &str) -> Vec<&str> {
    ATOM.ranges(text).map(|at| &text[at]).collect()
}

impl<'a> Phrases<'a> {
    fn of(text: &'a str) -> Self {
        let atoms = atoms(text);
        let pairs = atoms.windows(2).map(|pair| (pair[0], pair[1]));
        Self(pairs.chain(atoms.iter().map(|atom| (*atom, ""))).collect())
    }

    fn has(&self, phrase: &str) -> bool {
        match atoms(&phrase.to_ascii_lowercase())[..] {
            [atom] => self.0.contains(&(atom, "")),
            ref atoms => atoms.windows(2).all(|pair| self.0.contains(&(pair[0], pair[1]))),
        }
    }
}

pub(super) fn dropped(task: &Text, rewrite: &Text) -> Faults {
    let whole = format!("{}{}", rewrite.lower, rewrite.blocks.concat().to_ascii_lowercase());
    let (phrases, own) = (Phrases::of(&whole), Phrases::of(&task.lower));
    static TYPE_NAME: Cue = Cue::new("", r"\b[A-Z][a-z0-9]+(?:[A-Z][a-z0-9]+)+\b");
    let lost = |places: &mut dyn Iterator<Item = std::ops::Range<usize>>| {
        Vec::from_iter(
            places.map(|at| &task.prose[at]).filter(|it| own.has(it) && !phrases.has(it)),
        )
    };
    let code = task.blocks.iter().flat_map(|block| block.lines());
    let kinds = [
        (
            "paths or identifiers",
            lost(&mut task.literals.iter().cloned().chain(TYPE_NAME.ranges(&task.prose))),
        ),
        ("quoted text", lost(&mut task.quotes.iter().cloned())),
        ("lines of code", code.filter(|line| !phrases.has(line)).collect()),
        ("numbers", numbers(task, &whole, &phrases)),
        ("prohibitions", prohibitions(task, &whole)),
        ("main words", subjects(task, &whole)),
    ];
    let mut faults = Faults::new();
    for (kind, mut items) in kinds.into_iter().filter(|(_, items)| !items.is_empty()) {
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(*item));
        faults.push(format!("the rewrite drops {kind} of the task: {}", some(&items)));
    }
    if !faults.is_empty() && task.is_chinese() != rewrite.is_chinese() {
        faults.push("write the rewrite in the language of the task".into());
    }
    faults
}

fn numbers<'a>(task: &'a Text, rewrite: &str, phrases: &Phrases) -> Vec<&'a str> {
    let stated = |text: &'_ str| {
        let marks: HashSet<_> = LIST_MARK
            .ranges(text)
            .filter_map(|at| Some(at.start + text[at].find(|c: char| c.is_ascii_digit())?))
            .collect();
        Vec::from_iter(NUMBER.ranges(text).filter(|at| !marks.contains(&at.start)))
    };
    let kept: HashSet<_> =
        stated(rewrite).into_iter().map(|at| rewrite[at].replace(',', "")).collect();
    let is_spelled = |number: &str| {
        let words = number.parse().ok().and_then(|number: usize| SMALL_NUMBERS.get(number));
        words.is_some_and(|words| words.split(' ').any(|word| phrases.has(word)))
    };
    let all = stated(&task.bare).into_iter().map(|at| &task.bare[at]);
    all.filter(|number| !kept.contains(&number.replace(',', "")) && !is_spelled(number)).collect()
}

/// A prohibition is kept if a clause that restrains, or a list under a heading that does, speaks of its subject.
fn prohibitions<'a>(task: &'a Text, rewrite: &str) -> Vec<&'a str> {
    static NO_ORDER: Cue = Cue::new("", r"\b(?:i|we|they|it|users?|that|which|but|still) $");
    static IDIOM: Cue = Cue::new("", r"^ (?:forget|worry|hesitate|mind|know|care|work)|^忘");
    let (mut restrained, mut is_under_heading) = (HashSet::new(), false);
    for line in rewrite.lines() {
        if line.trim_end_matches('*').ends_with(':') || line.starts_with('#') {
            is_under_heading = RESTRAINT.is_in(line);
        }
        let clauses = sentences(line).filter(|it| is_under_heading || RESTRAINT.is_in(it));
        restrained.extend(clauses.flat_map(stem_set));
    }
    let has_restraint = RESTRAINT.is_in(rewrite);
    let lost = PROHIBITION.ranges(&task.bare).filter_map(|at| {
        let rest = after(&task.lower, at.end, 120);
        let object = rest
            .split([',', '\n', '。', ';', '!', '?'])
            .next()?
            .split(". ")
            .next()?
            .trim_end_matches('.');
        let subjects = stem_set(object);
        let is_order = !NO_ORDER.is_in(before(&task.bare, at.start, 8)) && !IDIOM.is_in(rest);
        let is_kept =
            if subjects.is_empty() { has_restraint } else { !subjects.is_disjoint(&restrained) };
        (is_order && !is_kept).then(|| &task.prose[at.start..at.end + object.len()])
    });
    lost.collect()
}

/// Empty if enough of them are left: half, or a third for a long task, which may ramble.
fn subjects<'a>(task: &'a Text, rewrite: &str) -> Vec<&'a str> {
    let kept = stem_set(rewrite);
    let words = main_words(&task.lower);
    let mut seen = HashSet::new();
    let (mut all, mut found, mut lost) = (0, 0, Vec::new());
    for word in words.into_iter().filter(|word| seen.insert(*word)) {
        let stems = stems(word);
        let count = stems.iter().filter(|stem| kept.contains(*stem)).count();
        // Every other pair of a Chinese run straddles two words.
        let size = if word.starts_with(is_han) { stems.len().div_ceil(2) } else { 1 };
        all += size;
        found += count.min(size);
        if count < size {
            lost.push(word);
        }
    }
    if found * if all > 20 { 3 } else { 2 } >= all { Vec::new() } else { lost }
}
