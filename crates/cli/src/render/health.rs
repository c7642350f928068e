//! The reports of `doctor`, `diagnose` and `audit`.

use flowsmith_protocol::method::{AuditFinding, AuditView, DoctorView, Health, Hindrance, Mended};
use serde::Serialize;

use super::{count, shell_word, warning};
use crate::{
    commands::diff::Painter,
    target::command,
    ui::{Text, Tone},
};

/// A step of `diagnose`.
#[derive(Serialize)]
pub struct Tried {
    pub id: &'static str,
    pub status: Health,
    pub seen: String,
    pub ms: u64,
}

/// Begins a row with its status and its name.
fn row(status: Health, name: &str) -> Text {
    let tone = match status {
        Health::Skipped => Tone::Dim,
        Health::Ok => Tone::Good,
        Health::Unknown | Health::Warning => Tone::Warn,
        Health::Failed => Tone::Bad,
    };
    let mut text = Text::default();
    text.put(tone, format!("{status:9}")).put(Tone::Strong, format!("{name:11}"));
    text
}

const MARGIN: &str = "                    ";

/// Such as "1 failed, 9 ok", the worst first.
fn tally(all: impl Iterator<Item = Health>) -> String {
    let mut all = Vec::from_iter(all);
    all.sort_by(|a, b| b.cmp(a));
    let part = |same: &[Health]| match same[0] {
        Health::Warning => count(same.len(), "warning"),
        status => format!("{} {status}", same.len()),
    };
    Vec::from_iter(all.chunk_by(|a, b| a == b).map(part)).join(", ")
}

pub fn mended(all: &[Mended]) -> Text {
    let mut text = Text::default();
    for Mended { action, error } in all {
        match error {
            None => text.put(Tone::Good, "Done: ").put(Tone::Plain, action),
            Some(why) => {
                text.put(Tone::Bad, "Not done: ").put(Tone::Plain, format!("{action}: {why}"))
            }
        }
        .end();
    }
    if !all.is_empty() {
        text.end();
    }
    text
}

pub fn doctor(view: &DoctorView) -> Text {
    let mut text = mended(&view.mended);
    for finding in &view.findings {
        let (first, rest) = finding.seen.split_once('\n').unwrap_or((&finding.seen, ""));
        text.append(row(finding.status, finding.component.as_str())).put(Tone::Plain, first).end();
        text.block(MARGIN, Tone::Plain, rest);
        text.block(MARGIN, Tone::Command, finding.remedy.as_deref().unwrap_or_default());
    }
    text.end().put(Tone::Strong, tally(view.findings.iter().map(|it| it.status))).end();
    text
}

pub fn tried(step: &Tried) -> Text {
    let mut text = row(step.status, step.id);
    text.put(Tone::Dim, format!("{:>5} ms  ", step.ms)).put(Tone::Plain, &step.seen).end();
    text
}

pub fn diagnosis(steps: &[Tried]) -> Text {
    let mut text = Text::default();
    let time = super::duration(steps.iter().map(|it| it.ms).sum());
    text.end()
        .put(Tone::Strong, format!("{}, in {time}", tally(steps.iter().map(|it| it.status))))
        .end();
    if steps.iter().any(|it| it.status == Health::Failed) {
        text.put(Tone::Plain, "`flowsmith doctor` looks for the cause.").end();
    }
    text
}

pub fn audit(view: &AuditView) -> Text {
    const INDENT: &str = "    ";
    let mut text = Text::default();
    for (number, finding) in (1..).zip(&view.findings) {
        let tone = match finding.severity {
            Hindrance::High => Tone::Bad,
            Hindrance::Medium => Tone::Warn,
            Hindrance::Low => Tone::Dim,
        };
        text.put(Tone::Plain, format!("{number:>2}. "))
            .put(tone, format!("{}: ", finding.severity));
        text.put(Tone::Strong, &finding.title).put(Tone::Dim, format!(" [{}]", finding.id)).end();
        text.block(INDENT, Tone::Plain, &finding.why);
        for detail in &finding.details {
            text.put(Tone::Dim, format!("{INDENT}  {detail}")).end();
        }
        if let Some(fix) = &finding.fix {
            text.put(Tone::Plain, INDENT)
                .put(Tone::Command, command(&format!("audit --fix {}", shell_word(&finding.id))));
            text.put(Tone::Dim, format!("  # {}", fix.action)).end();
        }
        for command in commands(finding) {
            text.put(Tone::Plain, INDENT).put(Tone::Command, command).end();
        }
        text.end();
    }
    for sentence in &view.unchecked {
        text.append(warning(sentence));
    }
    text.append(remaining(view));
    text
}

pub fn remaining(view: &AuditView) -> Text {
    let number = if view.findings.is_empty() {
        "No finding".into()
    } else {
        count(view.findings.len(), "finding")
    };
    Text::of(Tone::Strong, format!("{number} in {}", view.folder.display()))
}

/// One finding, with all that would be done about it.
pub fn step(finding: &AuditFinding) -> Text {
    let mut text = Text::default();
    text.end().put(Tone::Strong, &finding.title).end();
    let commands = commands(finding);
    if finding.task.is_some() {
        text.put(Tone::Plain, "This needs judgement. An agent can do it, which spends tokens:")
            .end();
    } else if commands.is_empty() && finding.fix.is_none() {
        text.put(Tone::Plain, "Mend this by hand:").end().block(
            "  ",
            Tone::Plain,
            &finding.details.join("\n"),
        );
    }
    for command in commands {
        text.put(Tone::Command, format!("  {command}")).end();
    }
    if let Some(fix) = &finding.fix {
        text.put(Tone::Plain, format!("Fix: {}", fix.action))
            .end()
            .append(Painter::default().paint(&fix.diff));
    }
    text
}

fn commands(finding: &AuditFinding) -> Vec<String> {
    let own = |line: &String| line.strip_prefix("flowsmith ").map_or(line.clone(), command);
    let run = finding.task.iter().map(|task| command(&format!("run {}", shell_word(task))));
    finding.command.iter().map(own).chain(run).collect()
}
