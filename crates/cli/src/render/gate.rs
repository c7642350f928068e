//! A gate, and the commands that answer it.

use flowsmith_protocol::{GateAction, GateKind, GateView, RunView};

use super::{commands, step_name, work};
use crate::ui::{Text, Tone};

fn question(gate: &GateView) -> Text {
    let mut text = Text::default();
    text.put(Tone::Warn, format!("Gate {} ({}", gate.id, gate.kind));
    if let Some(step) = &gate.step {
        text.put(Tone::Warn, format!(" at {}", step_name(step, gate.lane.as_deref())));
    }
    text.put(Tone::Warn, "): ").passage(Tone::Strong, gate.title.trim_end()).end();
    text.block("  │ ", Tone::Plain, &gate.detail);
    text
}

/// The gate, after the work if that is what it asks about.
pub fn with_work(gate: &GateView, run: Option<&RunView>) -> Text {
    let run = run.filter(|_| gate.kind == GateKind::Approval);
    let mut text = Text::default();
    if let Some(run) = run {
        text.append(work::projects(run)).append(work::verdict(run.verification)).end();
    }
    text.append(question(gate));
    text
}

pub fn with_commands(gate: &GateView) -> Text {
    let id = gate.id;
    let can = |action| gate.actions.contains(&action);
    let mut list = Vec::new();
    if let Some(run) = gate.run.filter(|_| gate.kind == GateKind::Approval) {
        list.push((format!("diff {run}"), "see the changes"));
    }
    if can(GateAction::Approve) && gate.choices.is_empty() {
        list.push((format!("approve {id}"), "approve"));
    }
    if can(GateAction::ApproveAnyway) {
        list.push((format!("approve {id} --anyway"), "approve although a check fails"));
    }
    for (number, choice) in (1..).zip(&gate.choices) {
        // An agent may have written the id, and a person will paste this line into a shell.
        let is_word = choice.id.starts_with(|c: char| c.is_ascii_alphabetic())
            && choice.id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let word = if is_word { choice.id.clone() } else { format!("{number}") };
        list.push((format!("answer {id} {word}"), &choice.label));
    }
    if gate.takes_any_text() {
        list.push((format!("answer {id} \"TEXT\""), "answer in your own words"));
    }
    if can(GateAction::SendBack) {
        list.push((format!("send-back {id} -m \"TEXT\""), send_back_label(gate)));
    }
    let mut text = question(gate);
    text.append(commands(list));
    text
}

pub fn send_back_label(gate: &GateView) -> &'static str {
    if gate.kind == GateKind::Permission { "deny with a reason" } else { "send back" }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::render::samples;

    #[test]
    fn each_choice_has_a_command_that_is_safe_to_paste() {
        let mut gate = samples::permission();
        gate.choices[1].id = "no; $(x)".into();
        expect![[r#"
            Gate g5 (permission): Run `make`
              │ make
              │ make install
              flowsmith answer g5 allow         # Allow once
              flowsmith answer g5 2             # Deny
              flowsmith send-back g5 -m "TEXT"  # deny with a reason
        "#]]
        .assert_eq(&with_commands(&gate).render(false));
    }
}
