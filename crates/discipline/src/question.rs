//! One question for a person, held to three limits: it says what the last answer changed, it could change the
//! conclusion, and it is one new question.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use flowsmith_protocol::AskedQuestion;
use regex::Regex;
use serde_json::Value;

use crate::{
    Faults,
    draft::{Draft, object, string, strings},
    likeness::Words,
    markdown::{line, paragraphs, short},
};

const MAX_KB: usize = 20;
const MAX_OPTIONS: usize = 4;

/// One question.
pub fn schema() -> Value {
    object(
        &["question", "stakes", "recommended", "reason"],
        [
            ("question", string("One question, about a decision. Look facts up yourself")),
            (
                "changed",
                string("What the last answer changed in your understanding, if there was one"),
            ),
            ("stakes", string("How the answer could change the conclusion")),
            (
                "options",
                strings("2 to 4 answers to pick from. The person may also write their own"),
            ),
            (
                "recommended",
                string("The answer that you advise: one of the options, word for word"),
            ),
            ("reason", string("Why you advise it")),
        ],
    )
}

/// The three limits. `asked` are the earlier questions of the same topic; `is_dialogue` demands `changed` after the first.
pub fn check(
    draft: &Value,
    asked: &[&AskedQuestion],
    is_dialogue: bool,
) -> Result<AskedQuestion, Faults> {
    let draft = Draft::open(draft, "question", MAX_KB)?;
    let said = |name| draft.optional(name).unwrap_or_default();
    // "No" and "None" are answers here, not empty fields.
    let mut options: Vec<String> = Vec::new();
    for option in draft.items("options").into_iter().map(Draft::wording) {
        if !option.is_empty() && !options.iter().any(|it| it.eq_ignore_ascii_case(&option)) {
            options.push(option);
        }
    }
    let mut it = AskedQuestion {
        question: draft.text("question"),
        changed: said("changed"),
        stakes: said("stakes"),
        options,
        recommended: draft.text("recommended"),
        reason: said("reason"),
        ..AskedQuestion::default()
    };
    let mut faults = Faults::new();
    let mut fault = |is_broken: bool, text: &str| faults.extend(is_broken.then(|| text.to_owned()));
    fault(it.question.is_empty(), "Write the `question`.");
    fault(
        is_several(&it.question),
        "That is more than one question. Ask the one that matters most, and keep the rest for later.",
    );
    fault(
        is_dialogue && !asked.is_empty() && it.changed.is_empty(),
        "Say in `changed` what the last answer changed. If it changed nothing, you know enough: stop asking.",
    );
    fault(
        it.stakes.is_empty() || Words::of(&it.stakes) == Words::of(&it.question),
        "Say in `stakes` how the answer could change the conclusion. If it could not, do not ask.",
    );
    fault(
        it.options.len() == 1 || it.options.len() > MAX_OPTIONS,
        "Give 2 to 4 `options`, or none for an open question.",
    );
    match option(&it.options, &it.recommended) {
        Some(option) => it.recommended = option.clone(),
        None if it.options.is_empty() => {
            fault(it.recommended.is_empty(), "Give the answer that you advise in `recommended`.")
        }
        None => fault(true, "Set `recommended` to one of the `options`, word for word."),
    }
    fault(it.reason.is_empty(), "Say in `reason` why you recommend that answer.");
    unlabel(&mut it);
    let words = Words::of(&it.question);
    // One word in place of another makes another question, however long the rest is.
    let is_same = |other: Words| {
        other.likeness(&words) > 0.8 && (other.is_within(&words) || words.is_within(&other))
    };
    if let Some(earlier) = asked.iter().find(|it| is_same(Words::of(&it.question))) {
        faults.push(format!(
            "\"{}\" has been asked, and the answer was \"{}\". Ask something new, or stop.",
            short(&earlier.question, 120),
            short(&earlier.answer, 200)
        ));
    }
    if faults.is_empty() { Ok(it) } else { Err(faults) }
}

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\(?[A-Da-d1-4]([.):] +|[、）：] *)").expect("the pattern is fixed")
});
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" *[(（]([Rr]ecommended|推荐)[)）]$").expect("the pattern is fixed")
});

/// The gate numbers the options, in another order, and says which is recommended.
fn unlabel(question: &mut AskedQuestion) {
    let is_labelled = question.options.iter().all(|it| LABEL.is_match(it));
    let plain = |option: &String| {
        let text = MARK.replace(option, "");
        if is_labelled { LABEL.replace(&text, "").into_owned() } else { text.into_owned() }
    };
    let options: Vec<String> = question.options.iter().map(plain).collect();
    let is_sound = |(at, it): (usize, &String)| !it.is_empty() && !options[..at].contains(it);
    if !options.is_empty() && options.iter().enumerate().all(is_sound) {
        question.recommended = plain(&question.recommended);
        question.options = options;
    }
}

/// By its words, its number or letter, or words that it alone starts with or is the start of.
fn option<'a>(options: &'a [String], named: &str) -> Option<&'a String> {
    let named = named.to_lowercase();
    let labelled = || {
        let named = named.trim_start_matches("option").trim_start_matches("选项").trim();
        let place = ["1", "2", "3", "4", "a", "b", "c", "d"].iter().position(|it| *it == named)?;
        options.get(place % MAX_OPTIONS)
    };
    let partly = || {
        let starts = |long: &str, start: &str| {
            let rest = long.strip_prefix(start).filter(|_| !start.is_empty());
            rest.is_some_and(|rest| !rest.starts_with(|it: char| it.is_ascii_alphanumeric()))
        };
        let mut near = options
            .iter()
            .filter(|it| starts(&it.to_lowercase(), &named) || starts(&named, &it.to_lowercase()));
        near.next().filter(|_| near.next().is_none())
    };
    options.iter().find(|it| it.to_lowercase() == named).or_else(partly).or_else(labelled)
}

static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"`[^`]*`|"[^"]*"|“[^”]*”|\([^()]*\)|（[^（）]*）|\?[a-z0-9_]+=|\?[.:][ a-z(\[]| \?\?? "#,
    )
    .expect("the pattern is fixed")
});
/// Two clauses that each ask. A clause that only sets the scene is no question.
static JOINED: LazyLock<Regex> = LazyLock::new(|| {
    let asks = "(what|which|how|where|who|why|should|do|does|is|are|can|when (should|do|does|is))";
    let pattern = format!(
        r"(^|[.:] )\s*{asks} [^.]*(, and|; also,?| and also) {asks} |(吗|呢|哪|什么|怎|如何|是否|多少)[^。]*，(另外|还有)"
    );
    Regex::new(&pattern).expect("the pattern is fixed")
});
/// How a part starts that puts the same question in other words.
const RESTATES: [&str; 13] = [
    "for example",
    "for instance",
    "e.g.",
    "i.e.",
    "that is",
    "in other words",
    "specifically",
    "say,",
    "比如",
    "例如",
    "也就是",
    "换句话说",
    "即",
];

/// "Which store? Redis or SQLite?" is one question: its second part only offers answers.
fn is_several(question: &str) -> bool {
    let text = question.to_lowercase();
    let text = ASIDE.replace_all(&text, "_");
    let asks: Vec<&str> =
        text.split_inclusive(['?', '？']).filter(|it| it.ends_with(['?', '？'])).collect();
    let is_new = |part: &&str| {
        let part = part.trim_start();
        let first = part.split(' ').next().unwrap_or_default();
        let opens = "and also what which how when where who why should do does is are can"
            .split(' ')
            .any(|it| it == first);
        let offers = first == "or" || part.contains(" or ") || part.contains("还是");
        let restates = RESTATES.iter().any(|it| part.starts_with(it));
        // "What happens at zero? Should it throw or return nothing?" offers answers too.
        let is_choice = offers && ["should", "do", "does", "is", "are"].contains(&first);
        part.contains(char::is_alphanumeric) && !restates && !is_choice && (opens || !offers)
    };
    asks.iter().skip(1).any(is_new) || asks.iter().any(|it| JOINED.is_match(it))
}

/// Markdown under the question at its gate.
pub fn gate_text(question: &AskedQuestion) -> String {
    let part = |name: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("**{name}:** {}", line(text)) }
    };
    paragraphs([
        part("Your last answer changed", &question.changed),
        part("Why it matters", &question.stakes),
        part("Recommended", &question.recommended),
        part("Because", &question.reason),
    ])
}
