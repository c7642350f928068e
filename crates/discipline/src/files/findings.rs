//! What was learned and decided: notes, answers, reviews and the conclusions of shards.

use flowsmith_protocol::{
    AskedQuestion, Disposition, PanelFinding, PanelReport, RunRecord, Shard, Timestamp,
};

use crate::{
    markdown::{block, bullets, code, codes, facts, line, list, paragraphs, section, table},
    panel::{letter, outcome},
    prompt,
};

pub(super) struct Decision {
    pub at: Timestamp,
    pub place: String,
    pub what: String,
    pub why: String,
}

/// Oldest first, as text.
pub(super) fn log(record: &RunRecord) -> Vec<Decision> {
    let answers = record.questions.iter().filter(|it| !it.answer.is_empty()).map(|it| Decision {
        at: it.at,
        place: if it.topic.is_empty() { "Question".into() } else { it.topic.clone() },
        what: format!("{} → {}", it.question, it.answer),
        why: match it.overruled {
            true => format!("the person's answer, over the advice \"{}\"", it.recommended),
            false => format!("the person's answer. {}", it.reason),
        },
    });
    let rulings = record.reviews.iter().flat_map(|report| {
        let ruled = report
            .findings
            .iter()
            .filter(|it| it.is_by_person || it.disposition == Disposition::Applied);
        ruled.map(|it| Decision {
            at: report.at,
            place: report.title.clone(),
            what: format!("{} → {}", it.title, outcome(it)),
            why: decider(it),
        })
    });
    let mut all: Vec<_> = answers.chain(rulings).collect();
    all.sort_by_key(|it| it.at);
    all
}

fn decider(finding: &PanelFinding) -> String {
    match (finding.is_by_person, finding.chosen) {
        (true, _) => "the person's ruling".into(),
        (false, Some(_)) => {
            format!("{} by the principle {}", finding.disposition, finding.principle)
        }
        (false, None) => "waits for the person".into(),
    }
}

/// The person's answers and the rulings on findings, which later agents must respect. Empty if there are none.
pub fn decisions(record: &RunRecord) -> String {
    bullets(
        log(record)
            .iter()
            .map(|it| line(&format!("{}: {} ({})", it.place, it.what, it.why.trim()))),
    )
}

pub(super) fn page(record: &RunRecord) -> String {
    let capabilities = record.capabilities.iter().filter(|it| it.applies);
    let capabilities = capabilities
        .map(|it| [line(&format!("{} {}", it.id, it.name)), it.state.to_string(), line(&it.note)]);
    paragraphs([
        section("## Capabilities that apply", table(["Capability", "State", "Use"], capabilities)),
        section(
            "## Prompt",
            record.prompt.as_ref().map(|it| block(&prompt::report(it))).unwrap_or_default(),
        ),
        section("## Questions", paragraphs(record.questions.iter().map(question))),
        paragraphs(
            record
                .notes
                .iter()
                .map(|it| section(&format!("## {}", line(&it.title)), block(&it.text))),
        ),
        paragraphs(record.reviews.iter().map(review)),
        section("## Shards", paragraphs(record.shards.iter().map(shard))),
    ])
}

fn question(asked: &AskedQuestion) -> String {
    let facts = facts([
        ("The answer before changed", line(&asked.changed)),
        ("Why it matters", line(&asked.stakes)),
        ("Options", line(&asked.options.join("; "))),
        ("Recommended", line(&asked.recommended)),
        ("Because", line(&asked.reason)),
        (
            if asked.overruled { "Answer, against the advice" } else { "Answer" },
            line(&asked.answer),
        ),
    ]);
    format!("### {}\n\n{facts}", line(&asked.question))
}

fn review(report: &PanelReport) -> String {
    let seats = report.seats.iter().map(|seat| {
        let verdict = seat.verdict.map_or("no report: the review is partial", |it| it.as_str());
        [line(&seat.role), verdict.into(), line(&seat.summary), line(&seat.good_points.join("; "))]
    });
    paragraphs([
        format!("## {} ({})", line(&report.title), super::time(report.at)),
        table(["Role", "Verdict", "Summary", "Good points"], seats),
        paragraphs(report.findings.iter().map(finding)),
    ])
}

fn finding(finding: &PanelFinding) -> String {
    let options = finding
        .options
        .iter()
        .enumerate()
        .map(|(place, it)| format!("({}) {}", letter(place), line(&it.text)));
    let blocker = if finding.disposition == Disposition::Blocker { ", a blocker" } else { "" };
    paragraphs([
        format!("### {}. {}", finding.number, line(&finding.title)),
        block(&finding.detail),
        facts([
            ("From", line(&finding.sources.join(", "))),
            ("Risk", format!("{}{blocker}", finding.risk)),
            ("Tag", finding.tag.map(|it| it.to_string()).unwrap_or_default()),
            ("At", codes(&finding.places)),
            ("Options", options.collect::<Vec<_>>().join(" ")),
            ("Outcome", format!("{} ({})", line(outcome(finding)), decider(finding))),
        ]),
    ])
}

fn shard(shard: &Shard) -> String {
    let conclusions = shard.conclusions.iter().map(|it| {
        let anchor =
            if it.anchor.is_empty() { String::new() } else { format!(" ({})", code(&it.anchor)) };
        format!("{}{}{anchor}", if it.is_guess { "A guess: " } else { "" }, line(&it.text))
    });
    let state = if shard.is_ticked { "Covered" } else { "Not yet covered" };
    paragraphs([
        format!("### {}: {}", line(&shard.id), line(&shard.title)),
        format!("{state}: {} (files: {}).", codes(&shard.paths), shard.files),
        bullets(conclusions),
        section("Leads outside it:", list(&shard.leads)),
    ])
}
