//! A gate's message: what it asks, the work behind it, and each way to answer. The text does without the buttons.

use flowsmith_protocol::{GateAction, GateKind, GateView, RunView, method::Tongue};

use super::{line, lines, quote, words, work};
use crate::platform::{Button, Message};

pub(super) const SHORT_CHARS: usize = 1500;
const WHOLE_CHARS: usize = 12_000;
const BUTTONS: usize = 8;
const LABEL_CHARS: usize = 40;

pub(crate) struct Card<'a> {
    pub(crate) tongue: Tongue,
    pub(crate) gate: &'a GateView,
    pub(crate) run: Option<&'a RunView>,
    pub(crate) documents: Vec<String>,
    pub(crate) is_whole: bool,
    pub(crate) may_answer: bool,
    pub(crate) mark: String,
}

struct Offer {
    typed: String,
    label: String,
    /// `None` for one that must be typed.
    button: Option<String>,
}

impl Card<'_> {
    pub(crate) fn message(&self) -> Message {
        let Self { tongue, gate, run, .. } = *self;
        let (id, kind) = (gate.id, words::gate_kind(tongue, gate.kind));
        let owner = gate.run.map(String::from).or(gate.session.map(String::from));
        let task = run.map(|it| it.task.clone()).filter(|it| !it.is_empty());
        let whose = [owner, gate.step.clone(), gate.lane.clone(), task].into_iter().flatten();
        let whose: String = whose.map(|it| format!(" · {}", line(&it))).collect();
        let note = gate.handover.as_ref().map(|it| it.note.clone());
        let asked = [gate.title.clone(), gate.detail.clone()].into_iter().chain(note);
        let asked = lines(asked.chain(self.documents.clone()));
        let limit = if self.is_whole { WHOLE_CHARS } else { SHORT_CHARS };
        let is_cut = asked.trim_end().chars().count() > limit;
        let has_document = gate.kind == GateKind::Stage
            && run
                .iter()
                .flat_map(|it| &it.documents)
                .any(|it| Some(&it.stage) == gate.step.as_ref());

        let mut offers = if self.may_answer { self.offers() } else { Vec::new() };
        // Nobody should allow with one tap a command whose end they were not shown.
        if (is_cut && gate.kind == GateKind::Permission) || (gate.run.is_some() && run.is_none()) {
            offers.iter_mut().for_each(|offer| offer.button = None);
        }
        if (is_cut || has_document) && !self.is_whole {
            let (typed, button) =
                (say!(tongue, "show {id}", "查看 {id}"), Some(format!("show {id}")));
            offers
                .insert(0, Offer { typed, label: say!(tongue, "Read it all", "查看全文"), button });
        }
        let head = say!(tongue, "Gate {id} ({kind}){whose}", "关卡 {id}（{kind}）{whose}");
        let about = lines([head, quote(tongue, &asked, limit), work::at(tongue, gate, run)]);
        let ways = lines(offers.iter().map(|it| format!("{} → {}", it.typed, it.label)));
        let buttons = offers.into_iter().filter_map(|Offer { label, button, .. }| {
            let (kept, more) = super::cut(&label, LABEL_CHARS);
            let label = format!("{kept}{}", if more > 0 { "…" } else { "" });
            Some(Button { label, says: format!("#{} {}", self.mark, button?) })
        });
        let text = format!("{about}\n\n{ways}").trim_end().into();
        Message { text, buttons: buttons.take(BUTTONS).collect() }
    }

    fn offers(&self) -> Vec<Offer> {
        let Self { tongue, gate, .. } = *self;
        let (id, can) = (gate.id, |action| gate.actions.contains(&action));
        let mut offers = Vec::new();
        let mut offer = |typed, label, button| offers.push(Offer { typed, label, button });
        let (typed, button) = match gate.kind {
            GateKind::Stage => (say!(tongue, "next {id}", "推进 {id}"), format!("next {id}")),
            _ => (say!(tongue, "approve {id}", "批准 {id}"), format!("approve {id}")),
        };
        if can(GateAction::ApproveAnyway) {
            let label = say!(tongue, "Go on despite what is wrong", "无视上述问题继续");
            offer(say!(tongue, "{typed} anyway", "{typed} 强制"), label, None);
        } else if can(GateAction::Approve) && (gate.choices.is_empty() || gate.default.is_some()) {
            let label = match (gate.kind, gate.default.as_deref().map(line)) {
                (_, Some(default)) => say!(tongue, "Default: {default}", "默认：{default}"),
                (GateKind::Stage, _) => say!(tongue, "Next", "下一步"),
                (GateKind::Decisions, _) => {
                    say!(tongue, "Take every recommendation", "采纳全部建议")
                }
                (GateKind::Confirmation, _) => say!(tongue, "Agree", "同意"),
                _ => say!(tongue, "Approve", "批准"),
            };
            offer(typed, label, Some(button));
        }
        for (number, choice) in (1..).zip(&gate.choices) {
            let typed = say!(tongue, "pick {id} {number}", "选择 {id} {number}");
            offer(typed, words::choice(tongue, gate, choice), Some(format!("pick {id} {number}")));
        }
        if gate.takes_any_text() {
            let label = say!(tongue, "Answer in your own words", "用自己的话回答");
            offer(say!(tongue, "answer {id} TEXT", "回答 {id} 内容"), label, None);
        }
        if let Some(number) = gate.findings.first() {
            let label =
                say!(tongue, "Choose otherwise, by number and letter", "按编号和字母另作选择");
            offer(say!(tongue, "answer {id} {number}b", "回答 {id} {number}b"), label, None);
        }
        if can(GateAction::SendBack) && gate.kind == GateKind::Permission {
            let label = say!(tongue, "Refuse, and say why", "拒绝并说明原因");
            offer(say!(tongue, "deny {id} TEXT", "拒绝 {id} 原因"), label, None);
        } else if can(GateAction::SendBack) {
            let label = say!(tongue, "Say what to change", "说明要改什么");
            offer(say!(tongue, "send-back {id} TEXT", "退回 {id} 意见"), label, None);
        }
        offers
    }
}
