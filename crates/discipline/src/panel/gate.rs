//! The gate at which a person decides: its pages, its text, the answer, and the changes that follow.

use std::{collections::BTreeMap, sync::LazyLock};

use flowsmith_protocol::{Disposition, PanelFinding, PanelReport, Principle};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{MAX_BLOCKERS, MAX_TASTE};
use crate::markdown::{bullets, codes, line, paragraphs, section, short};

/// Of the findings that one principle settled.
const MAX_EXAMPLES: usize = 5;

/// The numbers of the undecided findings for the next gate: at most 5 blockers and 8 taste decisions.
pub fn next_page(report: &PanelReport) -> Vec<usize> {
    let open = |kind| {
        report.findings.iter().filter(move |it| it.chosen.is_none() && it.disposition == kind)
    };
    let page = open(Disposition::Blocker)
        .take(MAX_BLOCKERS)
        .chain(open(Disposition::Taste).take(MAX_TASTE));
    page.map(|it| it.number).collect()
}

pub(crate) fn letter(option: usize) -> char {
    ('a'..='z').nth(option).unwrap_or('?')
}

/// What stands, as text.
pub(crate) fn outcome(finding: &PanelFinding) -> &str {
    finding.chosen.and_then(|it| finding.options.get(it)).map_or("Not yet decided", |it| &it.text)
}

/// Markdown for that gate.
pub fn gate_text(report: &PanelReport, page: &[usize]) -> String {
    let seats = report.seats.iter().map(|seat| match seat.verdict {
        Some(verdict) => format!("{} ({verdict})", line(&seat.role)),
        None => format!("{} (**no report**, so the review is partial)", line(&seat.role)),
    });
    let mut settled: BTreeMap<Principle, Vec<&PanelFinding>> = BTreeMap::new();
    for finding in report.findings.iter().filter(|it| it.chosen.is_some() && !it.is_by_person) {
        settled.entry(finding.principle).or_default().push(finding);
    }
    let counts = settled.iter().map(|(principle, all)| {
        let example = |it: &&PanelFinding| {
            let title = line(&short(&it.title, 100));
            match it.disposition {
                Disposition::Logged => format!("\n  - {title} → only logged"),
                _ => format!("\n  - {title} → will be done: {}", line(&short(outcome(it), 200))),
            }
        };
        let examples: String = all.iter().take(MAX_EXAMPLES).map(example).collect();
        format!("{} by the principle `{principle}`{examples}", all.len())
    });
    let asked: Vec<_> = report.findings.iter().filter(|it| page.contains(&it.number)).collect();
    let later = report
        .findings
        .iter()
        .filter(|it| it.chosen.is_none() && !page.contains(&it.number))
        .count();
    let other =
        |it: &&PanelFinding| format!("{}{}", it.number, letter(usize::from(it.recommended == 0)));
    let example: Vec<_> = asked.iter().take(2).map(other).collect();
    let how = format!(
        "Approve to take every recommendation. To choose otherwise, answer with numbers and letters, such as `{}`; the rest take their recommendation. Send it back to have the work revised.",
        example.join(" ")
    );
    paragraphs([
        format!("Reviewed by {}.", seats.collect::<Vec<_>>().join(", ")),
        section("**Settled without you** (`findings.md` has them all)", bullets(counts)),
        paragraphs(asked.iter().map(|it| decision(it))),
        if later > 0 {
            format!("{later} more will follow at the next gate.")
        } else {
            String::new()
        },
        if asked.is_empty() { "Nothing needs your decision.".into() } else { how },
    ])
}

fn decision(finding: &PanelFinding) -> String {
    let blocker = (finding.disposition == Disposition::Blocker).then_some("blocker");
    let tags: Vec<_> = blocker.into_iter().chain(finding.tag.map(|it| it.as_str())).collect();
    let places = if finding.places.is_empty() {
        String::new()
    } else {
        format!(", at {}", codes(&finding.places))
    };
    let why = if finding.principle == Principle::Reversibility {
        " It is yours because the fix reaches 3 or more files, a schema, a protocol or a public signature."
    } else {
        ""
    };
    let options = finding.options.iter().enumerate().map(|(place, option)| {
        let mark = if place == finding.recommended { " **(recommended)**" } else { "" };
        format!("**{}{}** {}{mark}", finding.number, letter(place), line(&option.text))
    });
    paragraphs([
        format!(
            "### {}. {}: {}",
            finding.number,
            tags.join(", ").to_uppercase(),
            line(&finding.title)
        ),
        line(&short(&finding.detail, 1500)),
        format!("From {}; {} risk{places}.{why}", line(&finding.sources.join(", ")), finding.risk),
        bullets(options),
    ])
}

static PICK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"#?([0-9]+) *[=:.)-]? *([a-z])").expect("the pattern is fixed"));

/// Rules on the page. An empty answer takes each recommendation.
pub fn rule(report: &PanelReport, page: &[usize], answer: &str) -> Result<PanelReport, String> {
    let mut text =
        short(answer, 1000).nfkc().collect::<String>().to_lowercase().replace(" and ", " ");
    if let ([only], true) = (page, text.len() == 1 && text.starts_with(char::is_alphabetic)) {
        text = format!("{only}{text}");
    }
    if PICK.replace_all(&text, "").contains(|it| !" ,;.、。`".contains(it)) {
        return Err(format!(
            "`{}` is not a list of choices. Give each as a number and a letter, such as `{}b`, or send the work back with your words.",
            short(answer, 60),
            page.first().unwrap_or(&1)
        ));
    }
    let mut picks = BTreeMap::new();
    for (_, [number, pick]) in PICK.captures_iter(&text).map(|it| it.extract()) {
        let is_asked =
            |it: &&PanelFinding| number.parse() == Ok(it.number) && page.contains(&it.number);
        let finding = report.findings.iter().find(is_asked).ok_or_else(|| {
            let numbers: Vec<_> = page.iter().map(usize::to_string).collect();
            format!("This gate does not ask about {number}. It asks about {}.", numbers.join(", "))
        })?;
        let count = finding.options.len();
        let option = (0..count).find(|it| pick.starts_with(letter(*it))).ok_or_else(|| {
            format!(
                "Finding {number} has no option {pick}. Its options are a to {}.",
                letter(count.saturating_sub(1))
            )
        })?;
        if picks.insert(finding.number, option).is_some_and(|before| before != option) {
            return Err(format!("Finding {number} has two answers. Give one."));
        }
    }
    let mut report = report.clone();
    for finding in report.findings.iter_mut().filter(|it| page.contains(&it.number)) {
        finding.chosen = Some(picks.get(&finding.number).copied().unwrap_or(finding.recommended));
        finding.is_by_person = true;
    }
    Ok(report)
}

/// The chosen options that change something, each as an instruction with its finding.
pub fn changes(report: &PanelReport) -> Vec<String> {
    let change = |finding: &PanelFinding| {
        let option = finding.options.get(finding.chosen?)?;
        (option.changes && finding.disposition != Disposition::Logged).then(|| {
            let places = finding.places.join(", ");
            let about = [finding.title.as_str(), &places, &finding.detail];
            let about: Vec<_> = about.into_iter().filter(|it| !it.is_empty()).collect();
            format!(
                "{} (finding {}: {})",
                option.text,
                finding.number,
                short(&about.join("; "), 2000)
            )
        })
    };
    report.findings.iter().filter_map(change).collect()
}
