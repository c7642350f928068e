//! A gate, and the commands that answer it.

use flowsmith_protocol::{
    Choice, GateAction, GateKind, GateView, PanelFinding, ReviewView, RunId, RunView,
};

use super::{commands, markdown::markdown, race, record, review, stage, step_name, work};
use crate::ui::{Text, Tone};

const MARGIN: &str = "  │ ";

/// What an agent asks for is shown byte for byte. What a workflow with a record says is Markdown.
fn detail(gate: &GateView, run: Option<&RunView>) -> Text {
    let record = run.and_then(|run| run.record.as_deref());
    let result = record.and_then(|record| record.result.as_ref());
    // A list of gates has not read their runs.
    let is_markdown = record.is_some() || (run.is_none() && gate.run.is_some());
    match gate.kind {
        // The result has been shown above it.
        GateKind::Approval if let Some(result) = result.filter(|it| it.status.is_some()) => {
            markdown(MARGIN, &gate.detail.replace(&flowsmith_discipline::files::result(result), ""))
        }
        GateKind::Confirmation | GateKind::Decisions => markdown(MARGIN, &gate.detail),
        GateKind::Approval | GateKind::Question if is_markdown && gate.session.is_none() => {
            markdown(MARGIN, &gate.detail)
        }
        _ => std::mem::take(Text::default().block(MARGIN, Tone::Plain, &gate.detail)),
    }
}

pub fn title(gate: &GateView) -> Text {
    let mut text = Text::default();
    text.put(Tone::Warn, format!("Gate {} ({}", gate.id, gate.kind));
    if let Some(step) = &gate.step {
        text.put(Tone::Warn, format!(" at {}", step_name(step, gate.lane.as_deref())));
    }
    text.put(Tone::Warn, "): ").passage(Tone::Strong, gate.title.trim_end()).end();
    text
}

fn question(gate: &GateView, run: Option<&RunView>) -> Text {
    let mut text = title(gate);
    text.append(detail(gate, run));
    if let Some(handover) = &gate.handover {
        // A review's note repeats its findings.
        let with_note = run.and_then(|run| review_at(gate, run)).is_none();
        text.append(stage::handover(handover, with_note));
    }
    text
}

/// The review that bears on the answer.
pub fn review_at<'a>(gate: &GateView, run: &'a RunView) -> Option<&'a ReviewView> {
    run.review.as_ref().filter(|review| match gate.kind {
        GateKind::Stage => gate.step.as_ref() == Some(&review.stage),
        kind => kind == GateKind::Approval,
    })
}

/// The gate, after the work if that is what it asks about.
pub fn with_work(gate: &GateView, run: Option<&RunView>) -> Text {
    let mut text = Text::default();
    if let Some(run) = run {
        let findings = review_at(gate, run).map(review::summary).unwrap_or_default();
        match gate.kind {
            GateKind::Approval => {
                text.append(work::projects(run)).append(findings).append(record::summary(run));
                text.append(work::verdict(run.verification)).end()
            }
            GateKind::Stage => text
                .append(run.ribbon.as_ref().map(stage::ribbon).unwrap_or_default())
                .append(work::failing(run))
                .append(stage::documents(run, gate.step.as_deref()))
                .append(findings),
            GateKind::Race => text.append(race::table(run)),
            _ => &mut text,
        };
    }
    text.append(question(gate, run));
    text
}

pub fn with_commands(gate: &GateView, run: Option<&RunView>) -> Text {
    let mut text = question(gate, run);
    text.append(commands(offers(gate, run)));
    text
}

/// With commands that each begin with `flag`.
pub fn with_flag(gate: &GateView, flag: &str) -> Text {
    let flagged = |(words, does)| (format!("{flag} {words}"), does);
    let mut text = question(gate, None);
    text.append(commands(offers(gate, None).into_iter().map(flagged)));
    text
}

fn offers(gate: &GateView, run: Option<&RunView>) -> Vec<(String, String)> {
    let id = gate.id;
    let can = |action| gate.actions.contains(&action);
    let mut list: Vec<(String, String)> = Vec::new();
    let mut offer = |words: String, does: &str| list.push((words, does.into()));
    match (gate.kind, gate.run) {
        (GateKind::Approval, Some(run)) => {
            offer(format!("diff {run}"), "see the changes");
            if can(GateAction::Approve) {
                offer(format!("approve {id}"), "approve");
            }
            if can(GateAction::ApproveAnyway) {
                offer(format!("approve {id} --anyway"), "approve although a check fails");
            }
        }
        (GateKind::Confirmation, _) => offer(format!("approve {id}"), "agree, and go on"),
        (GateKind::Decisions, Some(owner)) => {
            offer(format!("approve {id}"), "take every recommendation");
            let asked = run.map(|run| super::panel::asked(gate, run)).unwrap_or_default();
            let other =
                |it: &&PanelFinding| super::panel::pick(it, usize::from(it.recommended == 0));
            let picks: Vec<_> = asked.iter().take(2).map(other).collect();
            let picks = if picks.is_empty() { "PICKS".into() } else { picks.join(" ") };
            offer(format!("answer {id} \"{picks}\""), "choose otherwise, by number and letter");
            offer(format!("findings {owner}"), "see what was decided for you");
        }
        (GateKind::Race, Some(run)) => {
            offer(format!("diff {run} --entrant RANK"), "see one entrant's changes");
        }
        (GateKind::Stage, Some(owner)) => at_a_stage(gate, owner, run, &mut offer),
        _ => {}
    }
    for (number, choice) in (1..).zip(&gate.choices) {
        // An agent may have written the id, and a person will paste this line into a shell.
        let is_word = choice.id.starts_with(|c: char| c.is_ascii_alphabetic())
            && choice.id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let word = if is_word { choice.id.clone() } else { format!("{number}") };
        offer(format!("answer {id} {word}"), choice_label(gate, choice));
    }
    if gate.takes_any_text() {
        offer(format!("answer {id} \"TEXT\""), "answer in your own words");
    }
    if can(GateAction::SendBack) {
        offer(format!("send-back {id} -m \"TEXT\""), send_back_label(gate));
    }
    match (gate.kind, gate.run) {
        (GateKind::Stage, Some(run)) => offer(format!("rewind {run} STAGE"), "roll back"),
        (GateKind::Doubt, Some(run)) => {
            let lane = if gate.lane.is_some() { " --lane LANE" } else { "" };
            offer(format!("say {run} \"TEXT\"{lane}"), "answer the agent");
        }
        _ => {}
    }
    list
}

fn at_a_stage(
    gate: &GateView,
    id: RunId,
    run: Option<&RunView>,
    offer: &mut impl FnMut(String, &str),
) {
    let documents = run.iter().flat_map(|run| &run.documents);
    if let Some(it) = documents.into_iter().find(|it| Some(&it.stage) == gate.step.as_ref()) {
        offer(format!("document {id} {}", it.stage), "read the document");
    }
    let review = run.and_then(|run| review_at(gate, run));
    let is_objected_to = gate.actions.contains(&GateAction::ApproveAnyway);
    if review.is_some() {
        offer(format!("findings {id}"), "read the report");
    }
    for (words, does) in review.iter().flat_map(|review| review::offers(id, review)) {
        offer(words, &does);
    }
    if is_objected_to {
        offer(
            format!("next {id} --anyway"),
            if review.is_some() { "go on despite the verdict" } else { "go on all the same" },
        );
    } else {
        offer(format!("next {id}"), "go on; --edit changes what is handed over");
    }
    offer(format!("say {id} \"TEXT\""), "talk to the stage's agent");
    offer(format!("ask {id} \"TEXT\""), "ask, and change nothing");
}

pub fn choice_label<'a>(gate: &GateView, choice: &'a Choice) -> &'a str {
    match (&gate.proposal, choice.id.as_str()) {
        (Some(_), "allow") => "Start it",
        (Some(_), "deny") => "Do not start it",
        _ => &choice.label,
    }
}

pub fn send_back_label(gate: &GateView) -> &'static str {
    match gate.kind {
        _ if gate.proposal.is_some() => "ask for another plan",
        GateKind::Permission => "deny with a reason",
        GateKind::Doubt => "go back, and say what to change",
        _ => "send back",
    }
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
        .assert_eq(&with_commands(&gate, None).render(false));
    }
}
