//! The sessions that the user began in their own terminal.

use flowsmith_protocol::{Timestamp, method::OutsideSession};

use super::{brief, count, duration};
use crate::ui::{Text, Tone};

/// Of each list.
const SHOWN: usize = 5;

pub fn sessions(all: &[OutsideSession], now: Timestamp) -> Text {
    if all.is_empty() {
        return Text::of(
            Tone::Plain,
            "No session yet. After `flowsmith init`, those of Claude Code and Codex show here.",
        );
    }
    let mut text = Text::default();
    for session in all {
        let ago = duration(now.saturating_sub(session.updated_at));
        text.put(Tone::Strong, format!("{}  {}", session.agent, brief(&session.title))).end();
        let state = [
            Some(format!("{}, {ago} ago", session.status)),
            session.notice.clone(),
            Some(count(session.prompts as usize, "prompt")),
            (session.recalled > 0).then(|| format!("{} recalled", session.recalled)),
            session.context.map(|context| format!("context {}", context.bracket)),
            session.verification.map(|verification| format!("checks {verification}")),
        ];
        let edited = session.files.iter().filter(|file| file.edits > 0);
        let lists: [(_, Vec<_>); 5] = [
            ("state", state.into_iter().flatten().collect()),
            ("in", vec![session.folder.display().to_string(), session.id.clone()]),
            (
                "tools",
                session
                    .tools
                    .iter()
                    .take(SHOWN)
                    .map(|it| format!("{} {}", it.name, it.calls))
                    .collect(),
            ),
            ("edited", edited.take(SHOWN).map(|file| file.path.clone()).collect()),
            (
                "refused",
                session.refusals.iter().rev().take(SHOWN).map(|it| it.gate.to_string()).collect(),
            ),
        ];
        let rows = lists.into_iter().filter(|(_, list)| !list.is_empty());
        let rows = rows
            .map(|(name, list)| vec![(Tone::Dim, name.into()), (Tone::Plain, list.join(" · "))]);
        text.table("  ", &rows.collect::<Vec<_>>());
    }
    text
}
