//! What a bot says, in both languages. No IO.
//!
//! Text of others is kept to one line or set behind a margin, so that it cannot pass for the bot's own.

mod card;
mod help;
mod words;
mod work;

use flowsmith_protocol::{
    ChatSummary, GateView, Overview, RunSummary, RunView, SessionId, TurnStatus, TurnView,
    WorkState, WorkspaceId,
    method::{Models, Tongue},
    rpc::Error,
};

pub(crate) use self::{
    card::Card,
    help::{help, unnamed, usage, welcome},
    words::{choice, level, rights, tier},
};
use crate::state::Place;

const LINE_CHARS: usize = 200;
const REPLY_CHARS: usize = 6000;
const LISTED: usize = 10;

/// Controls and marks of direction can make a command read as another.
fn visible(letter: char) -> char {
    match letter {
        '\t' => letter,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if letter.is_control() => '\u{fffd}',
        _ => letter,
    }
}

fn cut(text: &str, chars: usize) -> (&str, usize) {
    let (kept, rest) = text.split_at(text.char_indices().nth(chars).map_or(text.len(), |it| it.0));
    (kept, rest.chars().count())
}

pub(crate) fn line(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (kept, more) = cut(&text, LINE_CHARS);
    kept.chars().map(visible).chain((more > 0).then_some('…')).collect()
}

fn quote(tongue: Tongue, text: &str, chars: usize) -> String {
    let (kept, more) = cut(text.trim_end(), chars);
    let quoted = kept.lines().map(|it| "│ ".chars().chain(it.chars().map(visible)).collect());
    let note =
        (more > 0).then(|| say!(tongue, "({more} more characters)", "（还有 {more} 个字符）"));
    lines(quoted.chain(note))
}

/// Without the empty ones.
pub(crate) fn lines(all: impl IntoIterator<Item = String>) -> String {
    all.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The first few, and how many more there are.
pub(crate) fn some(tongue: Tongue, mut all: impl Iterator<Item = String>) -> String {
    let first = lines(all.by_ref().take(LISTED));
    match all.count() {
        0 => first,
        more => say!(tongue, "{first}\nand {more} more", "{first}\n另有 {more} 项"),
    }
}

fn section(title: String, body: String) -> String {
    if body.is_empty() { body } else { format!("{title}\n{body}") }
}

pub(crate) fn error(error: &Error) -> String {
    let words = lines([error.message.clone()].into_iter().chain(error.data.hint.clone()));
    cut(&words, REPLY_CHARS).0.into()
}

pub(crate) fn has_ended(status: TurnStatus) -> bool {
    matches!(status, TurnStatus::Done | TurnStatus::Failed | TurnStatus::Interrupted)
}

pub(crate) fn place(place: &Place) -> String {
    place.workspace.map_or_else(|| line(&place.folder.to_string_lossy()), |id| id.to_string())
}

pub(crate) fn gates(tongue: Tongue, gates: &[GateView]) -> String {
    let all = gates.iter().map(|gate| {
        let owner = gate.run.map(String::from).or(gate.session.map(String::from));
        format!("{} · {} · {}", gate.id, owner.unwrap_or_default(), line(&gate.title))
    });
    section(say!(tongue, "Open gates:", "待处理的关卡："), some(tongue, all))
}

pub(crate) fn run_line(tongue: Tongue, run: &RunSummary) -> String {
    let stage = run.ribbon.as_ref().map(|it| format!("{}/{} {}", it.number, it.total, it.title));
    let at = stage.iter().chain(&run.step).filter(|_| !run.status.has_ended());
    let at: String = at.map(|it| format!(" · {}", line(it))).collect();
    let task = line(if run.task.is_empty() { &run.workflow } else { &run.task });
    format!("{} {}{at} · {task}", run.id, words::run_status(tongue, run.status))
}

pub(crate) fn run(tongue: Tongue, run: &RunView) -> String {
    let task = line(if run.task.is_empty() { &run.workflow } else { &run.task });
    let head = format!("{} {} · {task}", run.id, words::run_status(tongue, run.status));
    let landed = match run.work {
        WorkState::Merged => say!(tongue, "Merged.", "已合并。"),
        _ => String::new(),
    };
    let pulls = lines(run.projects.iter().filter_map(|it| it.pull_request.as_deref()).map(line));
    let error = quote(tongue, run.error.as_deref().unwrap_or_default(), card::SHORT_CHARS);
    let sizes = lines(run.projects.iter().filter_map(|it| work::size(tongue, it)));
    let verdict = words::verification(tongue, run.verification);
    lines([head, work::stage(run), error, landed, pulls, sizes, verdict, gates(tongue, &run.gates)])
}

pub(crate) fn chat_line(tongue: Tongue, chat: &ChatSummary) -> String {
    format!("{} {} · {}", chat.id, words::turn_status(tongue, chat.status), line(&chat.title))
}

pub(crate) fn turn_line(tongue: Tongue, chat: SessionId, turn: &TurnView) -> String {
    let model = turn.model.as_ref().map(|it| format!(":{}", line(it))).unwrap_or_default();
    let status = words::turn_status(tongue, turn.status);
    format!("{chat} {status} · {}{model} · {}", turn.agent, tier(tongue, turn.tier))
}

pub(crate) fn turn(tongue: Tongue, chat: SessionId, turn: &TurnView) -> String {
    let fault = turn.fault.iter().flat_map(|it| [Some(&it.message), it.hint.as_ref()]).flatten();
    let said = [turn_line(tongue, chat, turn), quote(tongue, &turn.text, REPLY_CHARS)];
    lines(said.into_iter().chain(fault.map(|it| line(it))))
}

/// With `only`, what belongs to that workspace.
pub(crate) fn overview(tongue: Tongue, all: &Overview, only: Option<WorkspaceId>) -> String {
    let is_in = |workspace| only.is_none() || workspace == only;
    let workspaces = all.workspaces.iter().filter(|it| !it.archived && is_in(Some(it.id)));
    let workspaces = lines(workspaces.map(|it| format!("{} {}", it.id, line(&it.name))));
    let chats = all.chats.iter().filter(|it| !it.archived && is_in(it.workspace));
    let mut runs: Vec<_> = all.runs.iter().filter(|it| is_in(it.started_in)).collect();
    runs.sort_by_key(|run| run.status.has_ended());
    let runs = runs.into_iter().map(|run| run_line(tongue, run));
    let text = lines([
        gates(tongue, if only.is_none() { &all.gates } else { &[] }),
        section(say!(tongue, "Workspaces:", "工作区："), workspaces),
        section(
            say!(tongue, "Chats:", "对话："),
            some(tongue, chats.map(|it| chat_line(tongue, it))),
        ),
        section(say!(tongue, "Runs:", "运行："), some(tongue, runs)),
    ]);
    if !text.is_empty() {
        return text;
    }
    say!(
        tongue,
        "Nothing yet. Open a workspace in the cockpit, or with: flowsmith workspace open FOLDER",
        "还没有内容。请在控制台打开工作区，或运行：flowsmith workspace open 文件夹",
    )
}

pub(crate) fn models(tongue: Tongue, all: &Models, present: Option<String>) -> String {
    let (agent, present) = (&all.agent, present.filter(|it| !it.is_empty()));
    let rows = (1..).zip(&all.models).map(|(number, model)| {
        let is_present = present.as_ref().map_or(model.is_default, |id| *id == model.id);
        format!("{number}. {}{}", line(&model.id), if is_present { " ←" } else { "" })
    });
    let head = match all.models.len() {
        0 => say!(tongue, "{agent} lists no models.", "{agent} 没有列出模型。"),
        _ => say!(tongue, "Models of {agent}:", "{agent} 的模型："),
    };
    let fault = all.fault.as_ref().map(|it| line(&it.message)).unwrap_or_default();
    lines([head, fault, lines(rows), usage(tongue, Some(crate::command::Verb::Model))])
}
