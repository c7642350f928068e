//! What the English around a piece of code says of it: whether it is meant to exist in this project.

const SUPPOSING: &str = "e.g eg example examples such create creates created generate generates \
    generated writes written new optional optionally if removed deleted formerly";
const NEGATIONS: &str = "never not no don't doesn't isn't cannot can't shouldn't mustn't avoid";
/// Each begins another clause, or undoes a negation, as in "never commit without `x`".
const TURNS: &str =
    ". , ; ( ) — – - -- but so because without before after until unless when instead";
const OTHERS: &str = "other another separate sibling external their";
/// Before "repository", these leave it the project's own.
const OWN: &str =
    "this the our a your whole entire same git current local main of in at per . , ; (";
/// Stands for any piece of code.
const CODE: &str = "`";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// Words in lower case, marks, and `CODE`. `is_after` if the text follows the piece of code.
fn tokens(text: &str, is_after: bool) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'").replace("``", "`");
    let pieces = Vec::from_iter(text.split('`'));
    let mut tokens = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        // Counted from the piece of code, since the far end may be cut inside another.
        if (if is_after { at } else { pieces.len() - 1 - at }) % 2 == 1 {
            tokens.push(if piece.contains('/') { "`/" } else { CODE }.into());
            continue;
        }
        let spaced = [",", ";", "(", ")", "—", "–"]
            .iter()
            .fold(piece.replace([':', '*', '_'], " "), |it, mark| {
                it.replace(mark, &format!(" {mark} "))
            });
        for word in spaced.split_whitespace() {
            let bare = word.trim_end_matches(['.', '!', '?']);
            tokens.extend((!bare.is_empty()).then(|| bare.into()));
            tokens.extend((bare != word && bare != "e.g").then(|| ".".into()));
        }
    }
    tokens
}

/// The words of a line on both sides of a piece of code, each side from the nearest outwards.
pub(crate) struct Prose {
    before: Vec<String>,
    after: Vec<String>,
}

impl Prose {
    pub(crate) fn between(before: &str, after: &str) -> Self {
        let mut before = tokens(before, false);
        before.reverse();
        Self { before, after: tokens(after, true) }
    }

    /// Whether it is an example, is yet to be made, is what not to do, or is another project's.
    pub(crate) fn excuses(&self) -> bool {
        self.before.iter().chain(&self.after).any(|word| is_in(SUPPOSING, word))
            || self.is_negated()
            || self.is_elsewhere()
    }

    /// Only by its own clause.
    fn is_negated(&self) -> bool {
        // In "never run `a`, `b` or `c`", the list is one thing.
        let is_listed = |side: &[String], at: usize| {
            let is_code = |it: &String| it.starts_with(CODE);
            side[at] == ","
                && side[at + 1..].iter().find(|it| !is_in("or and", it)).is_some_and(is_code)
        };
        let has_negation = |side: &[String], more_turns: &str| {
            let is_own = |at: &usize| {
                is_listed(side, *at) || !is_in(TURNS, &side[*at]) && !is_in(more_turns, &side[*at])
            };
            (0..side.len()).take_while(is_own).any(|at| is_in(NEGATIONS, &side[at]))
        };
        match Vec::from_iter(self.after.iter().take(3).map(String::as_str))[..] {
            ["(" | "—" | "-", "no", "longer"] => true,
            // "Use `a` not `b`".
            ["not" | "never", ..] => has_negation(&self.before, ""),
            _ => has_negation(&self.before, "") || has_negation(&self.after, "and to that which"),
        }
    }

    /// Whether its sentence speaks of another repository.
    fn is_elsewhere(&self) -> bool {
        let [mut sentence, after] = [&self.before, &self.after].map(|side| {
            Vec::from_iter(side.iter().map(String::as_str).take_while(|it| !is_in(". ;", it)))
        });
        sentence.reverse();
        sentence.push(CODE);
        sentence.extend(after);
        let names_another = |pair: &[&str]| {
            is_in("repo repository", pair[1]) && !is_in(OWN, pair[0])
                || is_in("repo repository", pair[0]) && pair[1].contains('/')
                || is_in("repos repositories project codebase", pair[1]) && is_in(OTHERS, pair[0])
        };
        sentence.iter().any(|it| is_in("upstream upstream's", it) || it.contains("//github.com/"))
            || sentence.windows(2).any(names_another)
    }
}
