//! Puts a gate's findings to the person one at a time, and makes one answer of what they chose.

use flowsmith_protocol::{Answer, GateKind, GateView, PanelFinding, PanelReport, RunView};

use super::{Text, Tone, offers::Pick};
use crate::render::{self, panel};

pub struct Decisions<'a> {
    gate: &'a GateView,
    report: &'a PanelReport,
    asked: Vec<&'a PanelFinding>,
    /// An option for each of the first findings.
    chosen: Vec<usize>,
    /// The place of the finding that was shown last.
    shown: Option<usize>,
}

impl<'a> Decisions<'a> {
    pub fn of(gate: &'a GateView, run: &'a RunView) -> Option<Self> {
        let (report, asked) = (run.record.as_ref()?.reviews.last()?, panel::asked(gate, run));
        let can_ask = gate.kind == GateKind::Decisions && !asked.is_empty();
        can_ask.then(|| Self { gate, report, asked, chosen: Vec::new(), shown: None })
    }

    pub fn opening(&self) -> Text {
        let mut text = render::gate::title(self.gate);
        text.append(panel::settled(self.report));
        text
    }

    /// The finding that is next, unless it has just been shown, and what can be typed.
    pub fn menu(&mut self) -> Text {
        let (at, mut text) = (self.chosen.len(), Text::default());
        if self.shown.replace(at) != Some(at) {
            text.end().put(Tone::Dim, format!("Decision {} of {}", at + 1, self.asked.len())).end();
            text.append(panel::finding(self.asked[at]));
        }
        let recommended = format!("take {}", panel::letter(self.asked[at].recommended));
        let first = [("Enter", &*recommended), ("all", "take the recommendations for the rest")];
        let second =
            [("ask", "ask about it"), ("diff", "diff"), ("back", "send back"), ("leave", "leave")];
        for line in [&first[..], &second] {
            for (key, words) in line {
                text.put(Tone::Command, format!("  [{key}] ")).put(Tone::Plain, words);
            }
            text.end();
        }
        text
    }

    /// `None` while there is more to ask.
    pub fn take(&mut self, typed: &str) -> Option<Pick> {
        let finding = self.asked[self.chosen.len()];
        match &*typed.to_lowercase() {
            "ask" => return Some(Pick::Ask),
            "diff" => return Some(Pick::Diff),
            "back" | "send back" => return Some(Pick::SendBack),
            "leave" => return Some(Pick::Leave),
            "" => self.chosen.push(finding.recommended),
            "all" => {
                self.chosen.extend(self.asked[self.chosen.len()..].iter().map(|it| it.recommended))
            }
            typed => {
                let letter =
                    typed.strip_prefix(&finding.number.to_string()).unwrap_or(typed).trim();
                let is_typed = |option: &usize| letter.parse() == Ok(panel::letter(*option));
                self.chosen.extend((0..finding.options.len()).find(is_typed));
            }
        }
        // If the answer is refused, the asking starts again.
        (self.chosen.len() == self.asked.len()).then(|| {
            let picks = self.asked.iter().zip(self.chosen.drain(..));
            let picks: Vec<_> =
                picks.map(|(finding, option)| panel::pick(finding, option)).collect();
            Pick::Answer(Answer::Text { text: picks.join(" ") })
        })
    }
}
