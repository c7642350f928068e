//! The findings of a record's reviews, and who decided each.

use flowsmith_protocol::{Disposition, GateView, PanelFinding, PanelReport, RunView};

use super::{brief, count};
use crate::ui::{Text, Tone};

/// The findings that a gate asks about.
pub fn asked<'a>(gate: &GateView, run: &'a RunView) -> Vec<&'a PanelFinding> {
    let report = run.record.as_ref().and_then(|record| record.reviews.last());
    let all = report.into_iter().flat_map(|report| &report.findings);
    all.filter(|finding| gate.findings.contains(&finding.number)).collect()
}

pub fn letter(option: usize) -> char {
    ('a'..='z').nth(option).unwrap_or('?')
}

/// As an answer names it.
pub fn pick(finding: &PanelFinding, option: usize) -> String {
    format!("{}{}", finding.number, letter(option))
}

/// Such as "3 findings: 1 applied for you, 2 decided by you".
pub fn counts(reports: &[PanelReport]) -> String {
    let all: Vec<_> = reports.iter().flat_map(|report| &report.findings).map(fate).collect();
    let number = |fate| (all.iter().filter(|it| **it == fate).count(), fate);
    let parts = FATES.map(number).into_iter().filter(|(number, _)| *number > 0);
    let parts: Vec<_> = parts.map(|(number, fate)| format!("{number} {fate}")).collect();
    format!("{}: {}", count(all.len(), "finding"), parts.join(", ")).trim_end_matches(": ").into()
}

const FATES: [&str; 4] = ["applied for you", "logged for you", "decided by you", "undecided"];

fn fate(finding: &PanelFinding) -> &'static str {
    let [applied, logged, by_person, undecided] = FATES;
    match finding.chosen.and_then(|option| finding.options.get(option)) {
        None => undecided,
        Some(_) if finding.is_by_person => by_person,
        Some(option) if option.changes => applied,
        Some(_) => logged,
    }
}

fn seats(report: &PanelReport) -> Text {
    let rows = report.seats.iter().map(|seat| {
        let verdict = seat
            .verdict
            .map_or((Tone::Warn, "no report".into()), |it| (Tone::Plain, it.to_string()));
        vec![(Tone::Plain, brief(&seat.role)), verdict, (Tone::Dim, brief(&seat.summary))]
    });
    let mut text = Text::default();
    text.table("  ", &rows.collect::<Vec<_>>());
    text
}

/// Who sat, and what became of their findings.
pub fn settled(report: &PanelReport) -> Text {
    let mut text = seats(report);
    text.put(Tone::Plain, format!("  {}", counts(std::slice::from_ref(report)))).end();
    text
}

pub fn finding(finding: &PanelFinding) -> Text {
    let mut text = Text::of(Tone::Strong, format!("{}. {}", finding.number, finding.title));
    let blocker = (finding.disposition == Disposition::Blocker).then(|| "blocker".into());
    let facts = blocker.into_iter().chain(finding.tag.map(|tag| tag.to_string())).chain([
        format!("{} risk", finding.risk),
        format!("from {}", finding.sources.join(" and ")),
    ]);
    let facts: Vec<_> = facts.chain(finding.places.iter().cloned()).collect();
    text.block("   ", Tone::Warn, &facts.join(", ")).block("   ", Tone::Plain, &finding.detail);
    for (place, option) in finding.options.iter().enumerate() {
        text.put(Tone::Command, format!("   ({}) ", letter(place))).put(Tone::Plain, &option.text);
        match finding.chosen {
            Some(chosen) if chosen == place && finding.is_by_person => {
                text.put(Tone::Good, "  ← your choice")
            }
            Some(chosen) if chosen == place => text.put(
                Tone::Good,
                format!("  ← {} (principle: {})", fate(finding), finding.principle),
            ),
            None if finding.recommended == place => text.put(Tone::Good, "  ← recommended"),
            _ => &mut text,
        }
        .end();
    }
    text
}

pub fn whole(reports: &[PanelReport]) -> Text {
    let mut text = Text::default();
    for report in reports {
        if !text.is_empty() {
            text.end();
        }
        text.put(Tone::Strong, &report.title).end().append(settled(report));
        for each in &report.findings {
            text.end().append(finding(each));
        }
    }
    text
}
