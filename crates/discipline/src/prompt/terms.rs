//! Finds the words that only the user knows, and whether the prompt explains them.
//!
//! No list holds every public name, so one unknown word proves little. Each gets a weight from its form and its
//! neighbours, and the weights must add up before a prompt counts as leaning on them.

use std::collections::{HashMap, HashSet};

use super::{
    explained::{is_defined, is_described, is_pointed_to, is_spelled_out},
    names::{INSIDER, SURE, WORD, names, practices, systems},
    text::{Cue, KNOWN, Text},
};

static OURS: Cue = Cue::new("our|we|internal", "我们|咱们|内部");

/// A way of working that is said to be the organisation's own.
static HOUSE_PRACTICE: Cue = Cue::new(
    concat!(
        r"(?:(?:our|my) (?:team|company|org~|squad|department|group)(?:'s|s')?|(?:the )?(?:team|company|org|squad|department)'s",
        r"|(?:our|the) (?:house|in-house|usual|agreed|team|company)|our (?:own|internal|standard|normal|regular|proprietary)|(?:per|follow~|to|with|using) (?:the )?(?:internal|house|company|team))",
        r"(?: [a-z0-9^'\x22-]+){0,3}? (?:",
        practices!(en),
        ")"
    ),
    concat!(
        "(?:(?:我们|咱们)(?:团队|公司|组|部门|内部|这边|自己)|(?:公司|团队|部门|组)(?:内部|内|里)|我司|(?:按照?|遵循|根据|符合|依照|参照|走|用)(?:公司|团队|部门|内部))",
        r"[^,。;:!?\n]{0,14}?(?:模型|",
        practices!(zh),
        ")"
    ),
);
/// One that is only called "ours": in a repository, an agent may well find it.
static OUR_PRACTICE: Cue = Cue::new(
    concat!(
        r"(?:follow~|per|to|using|use|in|into|with|against|by|apply|match~|meets?|through) our(?: [a-z0-9^'\x22-]+){0,3}? (?:",
        practices!(en),
        ")"
    ),
    concat!(
        r"(?:按照?|遵循|根据|符合|依照|参照|走|用|成)(?:我们|咱们)[^,。;:!?\n]{0,12}?(?:",
        practices!(zh),
        ")"
    ),
);
static HOUSE_TOOL: Cue = Cue::new(
    concat!(
        r"(?:us(?:e|ing)|with|via|through|on|onto|against) (?:our (?:team's |company's )?(?:internal|in-house|proprietary|own|home-?grown)|the (?:in-house|home-?grown))(?: [a-z0-9^-]+){0,2}? (?:framework|library|sdk|dsl|api|language|toolkit|",
        systems!(en),
        ")"
    ),
    concat!(
        r"(?:用|基于|接入|对接|通过|调用)(?:我们|咱们|公司|团队)*(?:内部|自研)[^,。;:!?\n]{0,12}?(?:库|",
        systems!(zh),
        ")"
    ),
);
/// A match that runs on past the thing that is ours: "to our parser in the standard style".
static STRAYS: Cue = Cue::new(
    "our(?: [a-z-]+)* (?:following|using|to|in|into|with|for|and|needs|wants) [a-z0-9 -]+",
    "",
);
/// Something that was said or done where the reader was not.
static SHARED_PAST: Cue = Cue::new(
    r"(?:as|what|like|way|how) we (?:always|usually|normally|discussed|agreed|decided|talked about|did (?:it )?(?:last|before|for))|(?:like|as) last (?:time|quarter|sprint|month|week)|the usual (?:way|drill|thing|stuff|suspects)|you know the (?:drill|one)|(?:the way|how) (?:our|my|the) team (?:likes|does|wants|expects|prefers)|same (?:[a-z]+ ){1,2}(?:as |that )?we (?:used?|did|have|had)|(?:our team|we) (?:built|wrote|invented) in-house|our team (?:built|wrote|invented)",
    "老规矩|老样子|老办法|老套路|按惯例|照旧|[和跟像照]上次|上次(?:说|讲|讨论|会上|那)|之前(?:说|讨论|定|约定)|会上(?:说|定)|你懂的",
);
pub(super) struct Term {
    pub name: String,
    pub is_defined: bool,
    /// The prompt comes back to it and says more, though in no form that is surely a definition.
    pub is_described: bool,
    weight: usize,
    /// A phrase such as "our house style", and no name.
    is_phrase: bool,
}

pub(super) struct Terms {
    /// In the order in which they appear. Those that an agent can look up are left out.
    pub all: Vec<Term>,
    pub is_insider: bool,
    /// Doubtful terms do not add up: the prompt is about public things.
    needs_sure: bool,
    bonus: usize,
    needed: usize,
}

impl Terms {
    pub(super) fn of(text: &Text, is_question: bool) -> Self {
        let mut found = names(text);
        let anchors = text.anchors();
        let loose = if anchors < 2 { SURE } else { 2 };
        for (cue, weight) in [
            (&HOUSE_PRACTICE, SURE),
            (&HOUSE_TOOL, SURE),
            (&OUR_PRACTICE, loose),
            (&SHARED_PAST, loose),
        ] {
            let phrases = cue.ranges(&text.bare).filter(|at| !STRAYS.is_in(&text.bare[at.clone()]));
            found.extend(phrases.map(|at| (at, weight, true)));
        }
        found.sort_by_key(|(at, ..)| at.start);

        let literals =
            text.literals.iter().map(|at| &text.lower[at.clone()]).filter(|it| !is_one_word(it));
        let blocks = text.blocks.concat().to_ascii_lowercase();
        let in_code: HashSet<_> = literals
            .chain([&*blocks])
            .flat_map(|it| it.split(|c: char| !c.is_alphanumeric()))
            .collect();
        let (mut all, mut places, mut findable) =
            (Vec::<Term>::new(), HashMap::new(), HashSet::new());
        let mut phrase_end = 0;
        for (at, weight, is_phrase) in found {
            if is_phrase && at.start < std::mem::replace(&mut phrase_end, at.end) {
                continue;
            }
            let key = text.lower[at.clone()].trim_end_matches('s');
            let is_repeated = places.contains_key(key);
            let index = *places.entry(key).or_insert_with(|| {
                all.push(Term {
                    name: text.prose[at.clone()].into(),
                    is_defined: false,
                    is_described: false,
                    weight,
                    is_phrase,
                });
                all.len() - 1
            });
            let term = &mut all[index];
            term.is_described |= is_described(text, &at, is_repeated);
            term.weight = term.weight.max(weight);
            term.is_defined |=
                if is_phrase { is_spelled_out(text, &at) } else { is_defined(text, &at) };
            if is_pointed_to(text, &at, is_phrase) || in_code.contains(&text.lower[at]) {
                findable.insert(index);
            }
        }
        // A name may be defined where it does not look like one: at the start of a line, or in lower case.
        for at in WORD.ranges(&text.bare) {
            if let Some(&index) = places.get(text.lower[at.clone()].trim_end_matches('s')) {
                all[index].is_defined |= is_defined(text, &at);
            }
        }
        let kept = |(index, term): &(usize, Term)| {
            term.weight > 0 && (term.is_defined || !findable.contains(index))
        };
        let mut all =
            Vec::from_iter(all.into_iter().enumerate().filter(kept).map(|(_, term)| term));
        // "Our ZQX format" is as well explained as ZQX is.
        let is_any_defined = all.iter().any(|term| term.is_defined && !term.is_phrase);
        all.iter_mut()
            .filter(|term| term.is_phrase)
            .for_each(|term| term.is_defined |= is_any_defined);

        let is_insider = INSIDER.is_in(&text.bare)
            || all.iter().any(|term| term.is_phrase && term.weight == SURE);
        let is_ours = OURS.is_in(&text.bare);
        let bonus = if is_insider { 2 } else { usize::from(is_ours) };
        // Beside much that can be looked up, or in a question about the world, a strange name is seldom the crux.
        let is_incidental = !is_insider && (anchors > 1 || is_question && !is_ours);
        let needed = if is_incidental { 2 * SURE - 1 + text.length() / 300 } else { SURE };
        let is_product = |word: &str| word.len() > 4 && KNOWN.contains(word);
        let needs_sure = is_incidental
            || !is_ours && WORD.ranges(&text.bare).any(|at| is_product(&text.bare[at]));
        Self { all, is_insider, needs_sure, bonus, needed }
    }

    fn add_up<'a>(&self, terms: impl Iterator<Item = &'a Term>) -> bool {
        let (faint, clear): (Vec<_>, Vec<_>) =
            terms.map(|term| term.weight).partition(|weight| *weight == 1);
        // Mere capitals are mostly people and places, however many there are.
        let weight =
            clear.iter().sum::<usize>() + faint.len().min(if clear.is_empty() { 2 } else { 3 });
        let has_core = clear.contains(&SURE) || !self.needs_sure;
        weight > 0 && has_core && weight + self.bonus >= self.needed
    }

    /// The prompt rests on what only the user knows, explained or not.
    pub(super) fn are_private(&self) -> bool {
        self.add_up(self.all.iter())
    }

    pub(super) fn are_unexplained(&self) -> bool {
        self.add_up(self.all.iter().filter(|term| !term.is_defined))
    }

    /// The names, or if there are none the phrases.
    pub(super) fn undefined(&self) -> Vec<String> {
        let open = |is_phrase| {
            let terms =
                self.all.iter().filter(move |term| !term.is_defined && term.is_phrase == is_phrase);
            Vec::from_iter(terms.take(50).map(|term| term.name.clone()))
        };
        Some(open(false)).filter(|names| !names.is_empty()).unwrap_or_else(|| open(true))
    }
}

fn is_one_word(literal: &str) -> bool {
    literal.trim_matches('`').chars().all(char::is_alphanumeric)
}
