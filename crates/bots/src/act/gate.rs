//! Shows a gate, and answers one that was named.

use flowsmith_protocol::{
    Answer, Choice, GateAction, GateId, GateKind, GateView,
    method::{GateAnswer, GateList, RunDocument, RunGet, Tongue},
    rpc::Reason,
};

use super::{Caller, Result};
use crate::{
    command::{Reply, folded},
    platform::Message,
    show::{self, Card},
};

impl Caller<'_> {
    /// `is_whole` gives its long form, with a stage's documents.
    pub(crate) async fn card(&self, gate: &GateView, is_whole: bool) -> Message {
        let run = match gate.run {
            Some(run) => self.call(&RunGet { run }).await.ok(),
            None => None,
        };
        let mut documents = Vec::new();
        if let Some(run) = run.as_ref().filter(|_| is_whole && gate.kind == GateKind::Stage) {
            for it in run.documents.iter().filter(|it| Some(&it.stage) == gate.step.as_ref()) {
                let text = self.call(&RunDocument { run: run.id, path: it.path.clone() }).await;
                documents.push(text.unwrap_or_else(|error| show::error(&error)));
            }
        }
        let mark = self.bot.state.lock().mark.clone();
        let may_answer = self.require::<GateAnswer>().is_ok();
        let (tongue, run) = (self.tongue(), run.as_ref());
        Card { tongue, gate, run, documents, is_whole, may_answer, mark }.message()
    }

    pub(super) async fn answer(
        &self,
        id: GateId,
        reply: Reply,
        mark: Option<String>,
    ) -> Result<Message> {
        let tongue = self.tongue();
        if mark.is_some_and(|mark| mark != self.bot.state.lock().mark) {
            return Ok(say!(
                tongue,
                "That button is from an earlier set-up of this bot, so it did nothing.",
                "这个按钮来自该机器人以前的配置，未执行任何操作。",
            )
            .into());
        }
        if reply != Reply::Show {
            self.require::<GateAnswer>()?;
        }
        let gates = self.call(&GateList {}).await?;
        let Some(gate) = gates.iter().find(|it| it.id == id) else {
            let closed = say!(
                tongue,
                "{id} is not open: it has been answered or withdrawn, or never was. Nothing was done.",
                "{id} 未处于等待状态：已被回答、已撤回或不存在。未执行任何操作。",
            );
            return Ok(show::lines([closed, show::gates(tongue, &gates)]).into());
        };
        if reply == Reply::Show {
            return Ok(self.card(gate, true).await);
        }
        let Some((answer, done)) = read(tongue, gate, reply) else {
            let mut card = self.card(gate, false).await;
            let unfit = say!(tongue, "That does not answer {id}.\n\n", "这样无法回答 {id}。\n\n");
            card.text.insert_str(0, &unfit);
            return Ok(card);
        };
        let answer = GateAnswer { command: self.command_id.clone(), gate: id, answer, env: None };
        match self.call(&answer).await {
            Ok(_) => Ok(done.into()),
            Err(error) if error.data.reason == Reason::Voided => Ok(say!(
                tongue,
                "The work changed after {id} was shown, so it is not approved. A new gate follows.",
                "{id} 显示之后内容有变动，因此未批准。稍后会有新的关卡。",
            )
            .into()),
            Err(error) => Err(error),
        }
    }
}

/// The answer, and the words that confirm it. `None` if the gate takes no such reply.
fn read(tongue: Tongue, gate: &GateView, reply: Reply) -> Option<(Answer, String)> {
    let (id, can) = (gate.id, |action| gate.actions.contains(&action));
    let passes = |anyway| can(GateAction::Approve) || (anyway && can(GateAction::ApproveAnyway));
    let chosen = |choice: &Choice| {
        // A question's option can itself be a number, and its text is matched first.
        let text = if gate.takes_any_text() { &choice.label } else { &choice.id };
        let label = show::choice(tongue, gate, choice);
        let done = say!(tongue, "Answered {id}: {label}", "已回答 {id}：{label}");
        (Answer::Text { text: text.clone() }, done)
    };
    let named = |word: &str| gate.choices.iter().find(|it| folded(&it.id) == word).map(chosen);
    let numbered = |number: usize| gate.choices.get(number.checked_sub(1)?).map(chosen);
    match reply {
        Reply::Approve { anyway } | Reply::Next { anyway } if gate.kind == GateKind::Stage => {
            let done = say!(tongue, "Went on past {id}.", "已通过 {id}，继续下一步。");
            passes(anyway).then(|| (Answer::Next { note: None, briefs: Vec::new(), anyway }, done))
        }
        Reply::Approve { .. } if gate.kind == GateKind::Permission => named("allow"),
        // Elsewhere it would pick the first choice, which need not mean yes.
        Reply::Approve { anyway } if gate.choices.is_empty() || gate.default.is_some() => {
            let answer = Answer::Approve { anyway, digest: gate.digest.clone(), message: None };
            passes(anyway).then(|| (answer, say!(tongue, "Approved {id}.", "已批准 {id}。")))
        }
        Reply::Deny(reason) if reason.is_empty() || !can(GateAction::SendBack) => {
            named("deny").or_else(|| named("skip").filter(|_| gate.kind == GateKind::Permission))
        }
        Reply::SendBack(message) | Reply::Deny(message) => can(GateAction::SendBack).then(|| {
            (Answer::SendBack { message }, say!(tongue, "Sent {id} back.", "已退回 {id}。"))
        }),
        Reply::Pick(number) => numbered(number),
        Reply::Choose(word) => named(word),
        Reply::Text(text) if gate.takes_any_text() || gate.kind == GateKind::Decisions => {
            let word = folded(&text);
            let is_code = gate.kind == GateKind::Decisions || word.parse::<usize>().is_ok();
            let text = if is_code { word } else { text };
            Some((Answer::Text { text }, say!(tongue, "Answered {id}.", "已回答 {id}。")))
        }
        Reply::Text(text) => {
            named(&folded(&text)).or_else(|| numbered(folded(&text).parse().ok()?))
        }
        Reply::Approve { .. } | Reply::Next { .. } | Reply::Show => None,
    }
}
