//! What a gate offers at a terminal, and which of it was typed.

use flowsmith_protocol::{Answer, GateAction, GateKind, GateView, RunView};

use super::{Text, Tone};
use crate::render;

#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Answer(Answer),
    /// Next, after the note and the briefs have been in an editor.
    Edit,
    Read,
    Say,
    Ask,
    Fix,
    Diff,
    SendBack,
    RollBack,
    Leave,
}

/// Each offer's key, its words and what it does.
fn offers(gate: &GateView, run: Option<&RunView>) -> Vec<(String, String, Pick)> {
    let mut offers = Vec::new();
    for (number, choice) in (1..).zip(&gate.choices) {
        let answer = Answer::Text { text: choice.id.clone() };
        let words = render::gate::choice_label(gate, choice).into();
        offers.push((format!("{number}"), words, Pick::Answer(answer)));
    }
    // A question takes any words, so no letter can be a command.
    if gate.takes_any_text() {
        return offers;
    }
    let approve = |anyway| {
        Pick::Answer(Answer::Approve { anyway, digest: gate.digest.clone(), message: None })
    };
    let next = |anyway| Pick::Answer(Answer::Next { note: None, briefs: Vec::new(), anyway });
    let (may, may_anyway, may_send_back) = {
        let can = |action| gate.actions.contains(&action);
        (can(GateAction::Approve), can(GateAction::ApproveAnyway), can(GateAction::SendBack))
    };
    let (at_stage, at_approval) = (gate.kind == GateKind::Stage, gate.kind == GateKind::Approval);
    let talks = at_stage || gate.kind == GateKind::Doubt;
    let is_the_runs = run.is_some() && gate.session.is_none();
    let is_staged = is_the_runs && run.is_some_and(|run| !run.stages.is_empty());
    let review = run.and_then(|run| render::gate::review_at(gate, run));
    let can_fix = review.is_some_and(|it| it.fixer.is_some() && !it.findings.is_empty());
    let others = [
        (at_stage && may, "n", "next", next(false)),
        (at_stage && may, "e", "edit the note, then next", Pick::Edit),
        (at_stage && may_anyway, "anyway", "next all the same", next(true)),
        (at_approval && may, "a", "approve", approve(false)),
        (gate.kind == GateKind::Confirmation, "a", "agree", approve(false)),
        (gate.kind == GateKind::Decisions, "a", "take every recommendation", approve(false)),
        (at_approval && may_anyway, "anyway", "approve although a check fails", approve(true)),
        (talks || review.is_some(), "r", "read", Pick::Read),
        (can_fix, "f", "fix", Pick::Fix),
        (talks, "t", "talk", Pick::Say),
        (is_the_runs, "q", "ask", Pick::Ask),
        (gate.run.is_some() && gate.kind != GateKind::Permission, "d", "diff", Pick::Diff),
        (may_send_back, "s", render::gate::send_back_label(gate), Pick::SendBack),
        (is_staged && gate.kind != GateKind::Paused, "b", "roll back", Pick::RollBack),
        (true, "l", "leave", Pick::Leave),
    ];
    let others = others.into_iter().filter(|offer| offer.0);
    offers.extend(others.map(|(_, key, words, pick)| (key.into(), words.into(), pick)));
    offers
}

pub fn menu(gate: &GateView, run: Option<&RunView>) -> Text {
    const WIDTH: usize = 80;
    let (mut text, mut used) = (Text::default(), 0);
    for (at, (key, words, _)) in offers(gate, run).into_iter().enumerate() {
        let key = format!("  [{key}] ");
        let width = key.len() + words.len();
        if used > 0 && used + width > WIDTH {
            text.end();
            used = 0;
        }
        text.put(Tone::Command, key).put(Tone::Plain, words);
        if at < gate.choices.len() {
            text.end();
        } else {
            used += width;
        }
    }
    if let Some(default) = &gate.default {
        text.put(Tone::Dim, format!("  Enter alone answers \"{}\".", render::brief(default))).end();
    }
    if gate.takes_any_text() {
        text.put(Tone::Dim, "  Type your answer, or Ctrl-D to leave it for later.");
    }
    text.end();
    text
}

pub fn parse(gate: &GateView, run: Option<&RunView>, typed: &str) -> Option<Pick> {
    let is = |word: &str| word.eq_ignore_ascii_case(typed);
    let answer = |text: &str| Pick::Answer(Answer::Text { text: text.into() });
    let offered = offers(gate, run).into_iter().find(|(key, words, _)| is(key) || is(words));
    offered
        .map(|(.., pick)| pick)
        .or_else(|| {
            gate.choices.iter().find(|choice| is(&choice.id)).map(|choice| answer(&choice.id))
        })
        .or_else(|| {
            let says_something = !typed.is_empty() || gate.default.is_some();
            (gate.takes_any_text() && says_something).then(|| answer(typed))
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::samples;

    fn parse(gate: &GateView, typed: &str) -> Option<Pick> {
        super::parse(gate, None, typed)
    }

    fn text(text: &str) -> Option<Pick> {
        Some(Pick::Answer(Answer::Text { text: text.into() }))
    }

    #[test]
    fn an_approval_names_the_digest_that_was_shown() {
        let gate =
            GateView { actions: vec![GateAction::Approve], ..samples::run().gates.remove(0) };
        let approve = Answer::Approve { anyway: false, digest: Some("abc".into()), message: None };
        assert_eq!(parse(&gate, "A"), Some(Pick::Answer(approve)));
        assert_eq!((parse(&gate, ""), parse(&gate, "s")), (None, None));
    }

    #[test]
    fn failed_work_takes_the_whole_word() {
        let gate = samples::run().gates.remove(0);
        assert_eq!((parse(&gate, "a"), parse(&gate, "approve")), (None, None));
        assert!(matches!(
            parse(&gate, "anyway"),
            Some(Pick::Answer(Answer::Approve { anyway: true, .. }))
        ));
        assert_eq!(parse(&gate, "send back"), Some(Pick::SendBack));
    }

    #[test]
    fn a_choice_goes_by_number_or_word_and_only_a_question_takes_other_words() {
        let gate = samples::permission();
        assert_eq!((parse(&gate, "2"), parse(&gate, "Allow")), (text("deny"), text("allow")));
        assert_eq!((parse(&gate, "3"), parse(&gate, "a")), (None, None));
        let question = GateView { kind: GateKind::Question, choices: Vec::new(), ..gate };
        assert_eq!((parse(&question, "l"), parse(&question, "")), (text("l"), None));
    }

    #[test]
    fn a_verdict_is_passed_only_by_the_whole_word() {
        let gate = GateView { kind: GateKind::Stage, ..samples::run().gates.remove(0) };
        assert!(["n", "next", "e", "a"].iter().all(|typed| parse(&gate, typed).is_none()));
        let next = Answer::Next { note: None, briefs: Vec::new(), anyway: true };
        assert_eq!(parse(&gate, "anyway"), Some(Pick::Answer(next)));
    }
}
