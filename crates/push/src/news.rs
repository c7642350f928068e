//! What is worth a push, and its words.

use flowsmith_protocol::{
    ChatSummary, GateId, GateKind, GateView, Overview, RunStatus, TurnStatus, method::Tongue,
};
use serde_json::json;

/// In characters. With these, the longest push stays under the 4096 bytes that every service takes.
const MAX_BODY: usize = 180;
const MAX_NAME: usize = 60;

/// The host that pushes.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub key: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct News {
    pub(crate) gate: Option<GateId>,
    /// In English and in Chinese.
    heading: [&'static str; 2],
    text: String,
    /// The route in the app. A later push for one route replaces the earlier.
    path: String,
}

impl News {
    pub(crate) fn trial() -> Self {
        let heading = ["Notifications work", "通知已生效"];
        Self { gate: None, heading, text: String::new(), path: "/".into() }
    }

    pub(crate) fn of_gate(gate: &GateView, overview: &Overview) -> Self {
        let run = overview.runs.iter().find(|run| Some(run.id) == gate.run).map(|run| &run.task);
        let chat = overview.chats.iter().find(|chat| Some(chat.id) == gate.session);
        let about = run.or(chat.map(|chat| &chat.title)).map_or("", String::as_str);
        let text = match gate.kind {
            GateKind::Approval if !about.is_empty() => shorten(about, MAX_BODY),
            _ => format!("{}\n{}", shorten(&gate.title, MAX_BODY), shorten(about, MAX_BODY)),
        };
        let path = format!("/g/{}", gate.id);
        Self { gate: Some(gate.id), heading: heading(gate.kind), text, path }
    }

    /// The runs and turns that have finished or failed between two overviews.
    pub(crate) fn endings(before: &Overview, after: &Overview) -> Vec<Self> {
        let ending = |is_done, text: &str, path| Self {
            gate: None,
            heading: if is_done { ["Finished", "已完成"] } else { ["Failed", "失败"] },
            text: shorten(text, MAX_BODY),
            path,
        };
        let newest_run = before.runs.iter().map(|run| run.id).max();
        let runs = after.runs.iter().filter(|run| {
            let earlier = before.runs.iter().find(|it| it.id == run.id);
            matches!(run.status, RunStatus::Done | RunStatus::Failed)
                && earlier.map_or(Some(run.id) > newest_run, |it| it.ended_at != run.ended_at)
        });
        let is_over =
            |chat: &ChatSummary| matches!(chat.status, TurnStatus::Done | TurnStatus::Failed);
        let newest_chat = before.chats.iter().map(|chat| chat.id).max();
        let chats = after.chats.iter().filter(|chat| {
            // One that appears with many turns was imported.
            let is_new = Some(chat.id) > newest_chat && chat.turns == 1;
            let earlier = before.chats.iter().find(|it| it.id == chat.id);
            is_over(chat) && earlier.map_or(is_new, |it| !is_over(it) || it.turns < chat.turns)
        });
        let runs = runs.map(|run| {
            let text = if run.task.is_empty() { &run.workflow } else { &run.task };
            ending(run.status == RunStatus::Done, text, format!("/r/{}", run.id))
        });
        let chats = chats
            .map(|it| ending(it.status == TurnStatus::Done, &it.title, format!("/s/{}", it.id)));
        runs.chain(chats).collect()
    }

    /// What the app's service worker reads.
    pub(crate) fn payload(&self, origin: &Origin, language: Tongue) -> Vec<u8> {
        let heading = match language {
            Tongue::English => self.heading[0],
            Tongue::Chinese => self.heading[1],
        };
        let title = format!("{heading} · {}", shorten(&origin.name, MAX_NAME));
        let body = self.text.trim();
        json!({"v": 1, "title": title, "body": body, "host": origin.key, "path": self.path})
            .to_string()
            .into_bytes()
    }
}

fn heading(kind: GateKind) -> [&'static str; 2] {
    match kind {
        GateKind::Approval => ["Ready for review", "等待审阅"],
        GateKind::Question => ["An agent has a question", "智能体有问题要问"],
        GateKind::Permission => ["An agent asks for permission", "智能体请求权限"],
        GateKind::Failure => ["A step needs your decision", "有步骤需要你决定"],
        GateKind::Interrupted => ["A step was interrupted", "有步骤被中断"],
        GateKind::Stage => ["A stage is ready for you", "有阶段等你确认"],
        GateKind::Doubt => ["An agent has raised a doubt", "智能体提出了疑问"],
        GateKind::Paused => ["A run is paused", "运行已暂停"],
        GateKind::Race => ["A race needs a winner", "竞赛等你选出胜者"],
        GateKind::Confirmation => ["Waiting for your agreement", "等你确认"],
        GateKind::Decisions => ["A review needs your decisions", "评审有事项等你决定"],
    }
}

/// On one line.
fn shorten(text: &str, most: usize) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    let mut letters =
        words.filter(|it| !it.is_empty()).flat_map(|it| " ".chars().chain(it.chars()));
    let mut line: String = letters.by_ref().skip(1).take(most).collect();
    line.extend(letters.next().map(|_| '…'));
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_push_fits_every_service() {
        assert_eq!(shorten(" Mend\r\n\tthe \u{1b}登录 ", 20), "Mend the 登录");
        let long = "😀".repeat(9000);
        let text = [shorten(&long, MAX_BODY), shorten(&long, MAX_BODY)].join("\n");
        let news = News { text, heading: heading(GateKind::Decisions), ..News::trial() };
        let payload = news.payload(&Origin { key: "k".repeat(43), name: long }, Tongue::Chinese);
        assert!(payload.len() <= 3993, "{} bytes", payload.len());
    }
}
