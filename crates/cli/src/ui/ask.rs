//! Asks a gate in place and sends the answer.

use flowsmith_protocol::{
    Answer, GateAction, GateKind, GateView, RunView, method::GateAnswer, rpc::Reason,
};

use super::{Text, Tone};
use crate::{
    Result,
    client::Watch,
    commands::diff,
    context::{Context, command_id, environment},
    render,
};

pub enum Asked {
    /// By us or by someone else.
    Closed,
    /// The person left it open.
    Left,
}

#[derive(Clone, Debug, PartialEq)]
enum Pick {
    Answer(Answer),
    Diff,
    SendBack,
    Leave,
}

/// Asks until the gate closes or the person leaves. Keeps `view` current meanwhile; `gates` lists a view's open ones.
pub async fn gate<V: Send + 'static>(
    cx: &mut Context<'_>,
    gate: &GateView,
    run: Option<&RunView>,
    (watch, view): (&mut Watch<V>, &mut V),
    gates: fn(&V) -> &[GateView],
) -> Result<Asked> {
    cx.keyboard.forget().await;
    cx.out.tell(Text::default().end().append(render::gate::with_work(gate, run)));
    loop {
        let closed = async {
            while gates(view).iter().any(|open| open.id == gate.id) {
                *view = watch.next().await?;
            }
            Ok(())
        };
        let out = cx.out;
        let pick = tokio::select! {
            pick = pick(cx, gate) => pick,
            closed = closed => {
                if out.can_draw {
                    console::Term::stderr().clear_line().ok();
                } else {
                    out.tell(Text::default().end());
                }
                let () = (closed as Result<()>)?;
                out.tell(&Text::of(Tone::Dim, format!("{} was answered or closed elsewhere.", gate.id)));
                return Ok(Asked::Closed);
            }
        };
        let sent = match (pick, gate.run) {
            (Pick::Leave, _) => return Ok(Asked::Left),
            (Pick::Diff, Some(run)) => {
                diff::pages(cx, run, |text| out.tell(text)).await.map(|()| false)
            }
            (Pick::Answer(answer), _) => {
                let answer =
                    GateAnswer { command: command_id(), gate: gate.id, answer, env: environment() };
                cx.daemon.call(&answer).await.map(|_| true)
            }
            (Pick::Diff | Pick::SendBack, _) => Ok(false),
        };
        match sent {
            Ok(true) => return Ok(Asked::Closed),
            Ok(false) => {}
            Err(error) => {
                out.tell(&render::error(&error));
                if error.data.reason == Reason::Voided {
                    return Ok(Asked::Closed);
                }
            }
        }
    }
}

/// Gives `SendBack` only when the person then wrote no feedback.
async fn pick(cx: &mut Context<'_>, gate: &GateView) -> Pick {
    cx.out.tell(&menu(gate));
    let pick = loop {
        let Some(typed) = cx.keyboard.read(cx.out, &format!("{}>", gate.id)).await else {
            return Pick::Leave;
        };
        match parse(gate, &typed) {
            Some(pick) => break pick,
            None => cx.out.tell(&menu(gate)),
        }
    };
    if pick == Pick::SendBack
        && let Some(message) = cx.keyboard.read(cx.out, "Tell the agent:").await
        && !message.is_empty()
    {
        return Pick::Answer(Answer::SendBack { message });
    }
    pick
}

/// Each offer's key, its words and what it does.
fn offers(gate: &GateView) -> Vec<(String, String, Pick)> {
    let mut offers = Vec::new();
    for (number, choice) in (1..).zip(&gate.choices) {
        let answer = Answer::Text { text: choice.id.clone() };
        offers.push((format!("{number}"), choice.label.clone(), Pick::Answer(answer)));
    }
    // A question takes any words, so no letter can be a command.
    if gate.takes_any_text() {
        return offers;
    }
    let approve = |anyway| {
        Pick::Answer(Answer::Approve { anyway, digest: gate.digest.clone(), message: None })
    };
    let can = |action| gate.actions.contains(&action);
    let others = [
        (can(GateAction::Approve) && gate.choices.is_empty(), "a", "approve", approve(false)),
        (can(GateAction::ApproveAnyway), "anyway", "approve although a check fails", approve(true)),
        (gate.run.is_some() && gate.kind != GateKind::Permission, "d", "diff", Pick::Diff),
        (can(GateAction::SendBack), "s", render::gate::send_back_label(gate), Pick::SendBack),
        (true, "l", "leave", Pick::Leave),
    ];
    let others = others.into_iter().filter(|offer| offer.0);
    offers.extend(others.map(|(_, key, words, pick)| (key.into(), words.into(), pick)));
    offers
}

fn menu(gate: &GateView) -> Text {
    let mut text = Text::default();
    for (at, (key, words, _)) in offers(gate).into_iter().enumerate() {
        text.put(Tone::Command, format!("  [{key}] ")).put(Tone::Plain, words);
        if at < gate.choices.len() {
            text.end();
        }
    }
    if gate.takes_any_text() {
        text.put(Tone::Dim, "  Type your answer, or Ctrl-D to leave it for later.");
    }
    text.end();
    text
}

fn parse(gate: &GateView, typed: &str) -> Option<Pick> {
    let is = |word: &str| word.eq_ignore_ascii_case(typed);
    let answer = |text: &str| Pick::Answer(Answer::Text { text: text.into() });
    let offered = offers(gate).into_iter().find(|(key, words, _)| is(key) || is(words));
    offered
        .map(|(.., pick)| pick)
        .or_else(|| {
            gate.choices.iter().find(|choice| is(&choice.id)).map(|choice| answer(&choice.id))
        })
        .or_else(|| (gate.takes_any_text() && !typed.is_empty()).then(|| answer(typed)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::samples;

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
}
