//! Learnings, each with whatever limits its worth: who sees it, whether it is stale, and when it ends.

use flowsmith_protocol::{
    Learning, Reach, Timestamp,
    method::{Meditation, MemoryView, Noticed, StoreOutcome, StoredLearning},
};
use indicatif::DecimalBytes;

use super::{brief, commands, count};
use crate::ui::{Text, Tone};

/// The most lines of one value among a search's results.
const LINES: usize = 12;

/// The key, with its namespace unless that is the usual one.
fn name(learning: &Learning) -> String {
    match learning.namespace.as_str() {
        "default" => learning.key.clone(),
        namespace => format!("{} (in {namespace})", learning.key),
    }
}

fn marks(learning: &Learning, now: Timestamp) -> Vec<String> {
    let branch = learning.branch.as_deref().unwrap_or("its branch");
    let reach = match learning.reach {
        Reach::Everyone => None,
        Reach::Branch => Some(format!("private to {branch} until it lands")),
        Reach::Hidden => Some(format!("hidden: {branch} was discarded")),
    };
    let stale = (!learning.stale.is_empty())
        .then(|| format!("stale: {} changed", brief(&learning.stale.join(", "))));
    let expiry = learning.expires_at.map(|at| match at.saturating_sub(now) {
        0 => "expired".into(),
        left => format!("expires in {}", roughly(left)),
    });
    let replaced = learning.is_replaced.then(|| "edited or deleted on this branch".into());
    [reach, replaced, stale, expiry].into_iter().flatten().collect()
}

fn heading(text: &mut Text, learning: &Learning, now: Timestamp) {
    text.put(Tone::Strong, name(learning));
    for mark in marks(learning, now) {
        text.put(Tone::Warn, format!(" [{mark}]"));
    }
}

pub fn ago(at: Timestamp, now: Timestamp) -> String {
    format!("{} ago", roughly(now.saturating_sub(at)))
}

/// Rounded to the largest unit that it fills.
fn roughly(ms: u64) -> String {
    let units = [(86_400_000, 'd'), (3_600_000, 'h'), (60_000, 'm')];
    let (size, unit) = units.into_iter().find(|(size, _)| ms >= *size).unwrap_or((1000, 's'));
    format!("{}{unit}", ms.saturating_add(size / 2) / size)
}

pub fn stored(stored: &StoredLearning, now: Timestamp) -> Text {
    let verb = match stored.outcome {
        StoreOutcome::Created => "Stored ",
        StoreOutcome::Updated => "Replaced ",
        StoreOutcome::Merged => "Merged with a learning that says the same: ",
    };
    let mut text = Text::default();
    heading(text.put(Tone::Plain, verb), &stored.learning, now);
    text.end();
    if stored.redacted > 0 {
        let secrets = count(stored.redacted as usize, "secret");
        text.put(Tone::Warn, format!("Redacted {secrets}. What is kept:")).end();
    }
    if stored.redacted > 0 || stored.outcome == StoreOutcome::Merged {
        value(&mut text, &stored.learning);
    }
    text
}

pub fn edited(learning: &Learning, has_changed: bool, now: Timestamp) -> Text {
    let mut text = Text::default();
    text.put(Tone::Plain, if has_changed { "Saved " } else { "No change to " });
    heading(&mut text, learning, now);
    value(text.end(), learning);
    text
}

/// Shows the whole value, which is the last chance to copy it.
pub fn deleted(learning: &Learning) -> Text {
    let mut text = Text::default();
    text.put(Tone::Plain, "Deleted ").put(Tone::Strong, name(learning)).end();
    text.block("  ", Tone::Dim, &learning.value);
    text
}

fn value(text: &mut Text, learning: &Learning) {
    let mut lines = learning.value.trim_end().lines();
    for line in lines.by_ref().take(LINES) {
        text.put(Tone::Plain, format!("  {line}").trim_end()).end();
    }
    let more = lines.count();
    if more > 0 {
        text.put(Tone::Dim, format!("  … and {}", count(more, "more line"))).end();
    }
}

pub fn whole(learning: &Learning, now: Timestamp) -> Text {
    let origin = &learning.origin;
    let from = [
        Some(origin.source.to_string()),
        origin.author.clone(),
        origin.agent.clone(),
        origin.session.map(|it| it.to_string()),
        origin.run.map(|it| it.to_string()),
    ];
    let facts = [
        ("Also named", learning.aliases.join(", ")),
        ("Tags", learning.tags.join(", ")),
        ("Cites", learning.cites.join(", ")),
        ("From", from.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        ("Changed", ago(learning.updated_at, now)),
        ("Used", count(learning.uses as usize, "time")),
        ("Metadata", learning.metadata.as_ref().map(ToString::to_string).unwrap_or_default()),
        ("Id", learning.id.clone()),
    ];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let row = |(name, value): (&str, _)| vec![(Tone::Dim, name.into()), (Tone::Dim, value)];
    let mut text = Text::default();
    heading(&mut text, learning, now);
    text.end().block("  ", Tone::Plain, &learning.value).end();
    text.table("", &facts.map(row).collect::<Vec<_>>());
    text
}

pub fn found(learnings: &[Learning], now: Timestamp) -> Text {
    let mut text = Text::default();
    for learning in learnings {
        if !text.is_empty() {
            text.end();
        }
        heading(&mut text, learning, now);
        if let Some(score) = learning.score {
            text.put(Tone::Dim, format!("  {score:.2}"));
        }
        value(text.end(), learning);
    }
    text
}

pub fn list(learnings: &[Learning], with_ids: bool, now: Timestamp) -> Text {
    let row = |learning: &Learning| {
        let marks: Vec<_> = marks(learning, now).iter().map(|it| format!("[{it}]")).collect();
        vec![
            (Tone::Dim, if with_ids { learning.id.clone() } else { String::new() }),
            (Tone::Strong, name(learning)),
            (Tone::Plain, brief(&learning.value)),
            (Tone::Warn, marks.join(" ")),
        ]
    };
    let mut text = Text::default();
    text.table("", &learnings.iter().map(row).collect::<Vec<_>>());
    text
}

pub fn stats(view: &MemoryView) -> Text {
    let namespaces = view.namespaces.iter().map(|(name, number)| (*number, format!("in {name}")));
    let others = [
        (view.with_vectors, "with a vector"),
        (view.private, "private to this branch"),
        (view.stale, "stale (`memory list --stale`)"),
        (view.unseen, "more of other branches, hidden or expired (`memory list --all`)"),
    ];
    let rows = namespaces.chain(others.map(|(number, words)| (number, words.into())));
    let rows = rows.filter(|(number, _)| *number > 0);
    let row =
        |(number, words): (u64, _)| vec![(Tone::Plain, number.to_string()), (Tone::Plain, words)];
    let mut text = Text::default();
    text.put(Tone::Strong, count(view.total as usize, "learning"));
    text.put(Tone::Dim, format!(", {} on disk", DecimalBytes(view.bytes))).end();
    text.table("  ", &rows.map(row).collect::<Vec<_>>()).append(waiting(view.noticed as usize));
    text
}

pub fn queue(queue: &[Noticed], now: Timestamp) -> Text {
    let row = |moment: &Noticed| {
        vec![
            (Tone::Strong, moment.id.to_string()),
            (Tone::Plain, moment.kind.to_string()),
            (Tone::Dim, moment.session.map(|it| it.to_string()).unwrap_or_default()),
            (Tone::Dim, ago(moment.at, now)),
            (Tone::Plain, brief(&moment.text)),
        ]
    };
    let mut text = Text::default();
    text.table("", &queue.iter().map(row).collect::<Vec<_>>()).append(waiting(queue.len()));
    text
}

fn waiting(moments: usize) -> Text {
    let mut text = Text::default();
    if moments > 0 {
        let words = format!("{} may hold a lesson.", count(moments, "moment"));
        text.end().put(Tone::Plain, words).end();
        text.append(commands([("meditate".into(), "have your agent distil lessons now")]));
        let words =
            "The setting `memory.meditate: true` does it automatically. Either spends tokens.";
        text.put(Tone::Plain, words).end();
    }
    text
}

pub fn meditation(meditation: &Meditation, dry_run: bool, now: Timestamp) -> Text {
    let Meditation { agent, prompt, learnings, .. } = meditation;
    let mut text = Text::default();
    if dry_run {
        text.put(Tone::Strong, format!("{agent} would be sent:")).end();
        text.block("  │ ", Tone::Plain, prompt);
    } else if learnings.is_empty() {
        text.put(Tone::Plain, format!("{agent} found no lesson worth keeping.")).end();
    } else {
        let lessons = count(learnings.len(), "lesson");
        text.put(Tone::Plain, format!("{agent} distilled {lessons}.")).end().end();
        text.append(found(learnings, now));
    }
    text
}
