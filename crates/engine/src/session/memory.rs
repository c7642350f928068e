//! What has been said, for an agent that was not there: all that matters, or only what it missed.

use std::{collections::VecDeque, path::PathBuf};

use flowsmith_protocol::{Notes, TurnEnd, TurnOutcome};
use serde::{Deserialize, Serialize};

use super::{Message, Session};

/// The most that an agent is told: about 20,000 tokens of English, or 27,000 of Chinese.
const BUDGET_BYTES: usize = 80_000;
/// The most of one message, and of each other part of a briefing.
const PART_BYTES: usize = 12_000;

/// What only the daemon can know.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    pub changed_files: Vec<String>,
    /// A passage for each check, with the output of one that failed.
    pub checks: Vec<String>,
    /// The file that says where its run stands.
    pub handoff: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Memory {
    /// The first message.
    goal: String,
    /// The latest exchanges, each with the agent that had it.
    recent: VecDeque<(String, String)>,
    forgotten: usize,
}

/// Without its middle, if it is longer than `bytes`.
pub fn abridge(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    format!(
        "{}\n[…]\n{}",
        &text[..text.floor_char_boundary(bytes / 2)],
        crate::tail(text, bytes / 2)
    )
}

fn clip(text: &str) -> String {
    abridge(text.trim(), PART_BYTES)
}

impl Session {
    /// The last `chars` characters of who said what, with the message of a turn that is under way.
    pub fn last_words(&self, chars: usize) -> String {
        let open = self.end.is_none().then(|| format!("User: {}", clip(&self.message.prompt)));
        let said: Vec<_> = self
            .memory
            .recent
            .iter()
            .map(|(_, text)| text.as_str())
            .chain(open.as_deref())
            .collect();
        let said = said.join("\n\n");
        match said.char_indices().nth_back(chars) {
            Some((at, cut)) => format!("…{}", &said[at + cut.len_utf8()..]),
            None => said,
        }
    }
}

impl Memory {
    pub(super) fn count(&self) -> usize {
        self.forgotten + self.recent.len()
    }

    pub(super) fn add(
        &mut self,
        Message { agent, prompt, attachments, .. }: &Message,
        end: &TurnEnd,
    ) {
        if self.count() == 0 {
            self.goal = clip(prompt);
        }
        let attached: String =
            attachments.iter().map(|path| format!("\n(attached: {})", path.display())).collect();
        let ending = if end.outcome == TurnOutcome::Done { "" } else { " (did not finish)" };
        self.recent.push_back((
            agent.clone(),
            format!("User: {}{attached}\n\n{agent}{ending}: {}", clip(prompt), clip(&end.text)),
        ));
        while self.recent.iter().map(|(_, text)| text.len()).sum::<usize>() > BUDGET_BYTES {
            self.recent.pop_front();
            self.forgotten += 1;
        }
    }

    /// What was said with other agents after the first `seen` exchanges.
    pub(super) fn since(&self, seen: usize, agent: &str) -> Option<String> {
        let unseen = self
            .recent
            .iter()
            .skip(seen.saturating_sub(self.forgotten))
            .filter(|(other, _)| other != agent);
        let mut parts: Vec<_> = unseen.map(|(_, text)| text.clone()).collect();
        if parts.is_empty() {
            return None;
        }
        if seen < self.forgotten {
            parts.insert(0, format!("({} earlier exchanges are left out.)", self.forgotten - seen));
        }
        Some(format!(
            "Since your last turn, the user has talked with other agents here, who may have changed files:\n\n{}\n\nThe next message follows.",
            parts.join("\n\n")
        ))
    }

    pub(super) fn briefing(&self, notes: &Notes, surroundings: &Surroundings) -> String {
        let list = |items: &[String]| items.iter().map(|item| format!("- {item}\n")).collect();
        let section = |(title, body): (&str, String)| {
            (!body.trim().is_empty()).then(|| format!("## {title}\n\n{}\n\n", clip(&body)))
        };
        let whole = surroundings.handoff.as_ref().map(|file| {
            format!("You do one step of a longer run. {} says where that stands.", file.display())
        });
        let facts = [
            ("Notes from the agent before you", notes.summary.clone()),
            ("Decisions", list(&notes.decisions)),
            ("Open steps", list(&notes.open_steps)),
            ("Files changed", list(&surroundings.changed_files)),
            ("Last check results", surroundings.checks.join("\n\n")),
            ("The run", whole.unwrap_or_default()),
        ];
        let facts: String = facts.into_iter().filter_map(section).collect();
        let mut room = BUDGET_BYTES.saturating_sub(facts.len() + self.goal.len());
        let fits = |(_, text): &&(String, String)| {
            room.checked_sub(text.len()).map(|left| room = left).is_some()
        };
        let mut told: Vec<_> = self
            .recent
            .iter()
            .rev()
            .take_while(fits)
            .map(|(_, text)| format!("{text}\n\n"))
            .collect();
        told.reverse();
        // While the first exchange is told, it holds the goal.
        let left_out = self.count() - told.len();
        let goal = section(("Goal", self.goal.clone()))
            .filter(|_| left_out > 0)
            .map(|goal| format!("{goal}({left_out} exchanges are left out.)\n\n"));
        let heading = if told.is_empty() { "" } else { "## The conversation\n\n" };
        format!(
            "This conversation began earlier, without you.\n\n{}{heading}{}{facts}The next message follows.",
            goal.unwrap_or_default(),
            told.concat()
        )
    }
}
