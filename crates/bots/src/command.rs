//! Reads a message as a command. No IO.
//!
//! After a `/` it is a command or a mistake. Without one it is a command only if all of it fits, so that "stop using
//! tabs" reaches the chat. Case and full-width forms are folded in a command's own words, and never in free text.

use std::str::FromStr;

use flowsmith_protocol::{
    GateId, RunId, SessionId, Tier, WorkspaceId,
    method::{PushLevel, Tongue},
};

use crate::door::CODE_DIGITS;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Bind(String),
    Unbind,
    Help,
    List,
    Workflows,
    Attach(Id),
    New {
        workspace: Option<WorkspaceId>,
        text: String,
    },
    Model(Option<String>),
    Tier(Option<Tier>),
    Push(Option<PushLevel>),
    Language(Tongue),
    Status(Option<Id>),
    Stop(Option<SessionId>),
    Run {
        workspace: Option<WorkspaceId>,
        options: Vec<(String, String)>,
        task: String,
    },
    Abort(RunId),
    Resume(RunId),
    /// `mark` is a button's.
    Gate {
        gate: GateId,
        reply: Reply,
        mark: Option<String>,
    },
    /// A word such as "ok", which reads as an answer and names no gate.
    Unnamed(String),
    /// By `/say`.
    Say(String),
    Text(String),
    /// Its words do not fit. `None` for a command that does not exist.
    Misused(Option<Verb>),
    ForAnotherBot,
}

impl Command {
    /// Whether it only looks, or sets what the person is told.
    pub(crate) fn is_harmless_late(&self) -> bool {
        matches!(
            self,
            Self::Help
                | Self::Unbind
                | Self::List
                | Self::Workflows
                | Self::Status(_)
                | Self::Model(None)
                | Self::Tier(None)
                | Self::Push(_)
                | Self::Language(_)
                | Self::Misused(_)
                | Self::Gate { reply: Reply::Show, .. }
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reply {
    Show,
    Approve {
        anyway: bool,
    },
    /// Leaves a stage, and passes no other gate.
    Next {
        anyway: bool,
    },
    SendBack(String),
    Deny(String),
    /// A choice, by its number from 1.
    Pick(usize),
    /// A choice, by its id.
    Choose(&'static str),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Id {
    Workspace(WorkspaceId),
    Chat(SessionId),
    Run(RunId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verb {
    Bind,
    Unbind,
    Help,
    List,
    Workflows,
    Attach,
    New,
    Say,
    Model,
    Tier,
    Push,
    Language,
    Status,
    Stop,
    Run,
    Abort,
    Resume,
    Approve,
    Next,
    SendBack,
    Deny,
    Pick,
    Answer,
    Choose(&'static str),
}

const VERBS: &[(Verb, &str)] = &[
    (Verb::Bind, "bind 绑定"),
    (Verb::Unbind, "unbind 解绑"),
    (Verb::Help, "help 帮助"),
    (Verb::List, "list ls gates 列表"),
    (Verb::Workflows, "workflows 工作流"),
    (Verb::Attach, "attach 进入 切换"),
    (Verb::New, "new 新建"),
    (Verb::Say, "say 发送"),
    (Verb::Model, "model 模型"),
    (Verb::Tier, "tier perm 权限"),
    (Verb::Push, "push 推送"),
    (Verb::Language, "language lang 语言"),
    (Verb::Status, "status st show 状态 查看"),
    (Verb::Stop, "stop 停止"),
    (Verb::Run, "run start 运行 启动"),
    (Verb::Abort, "abort 中止 终止"),
    (Verb::Resume, "resume 恢复"),
    (Verb::Approve, "approve 批准 同意 通过"),
    (Verb::Next, "next advance 推进 下一步"),
    (Verb::SendBack, "send-back sendback send_back redo 退回 打回"),
    (Verb::Deny, "deny reject 拒绝"),
    (Verb::Pick, "pick 选择 选"),
    (Verb::Answer, "answer 回答"),
    (Verb::Choose("allow"), "allow 允许"),
    (Verb::Choose("retry"), "retry 重试"),
    (Verb::Choose("skip"), "skip 跳过"),
];
const ASSENTS: &str =
    "ok okay k y yes yep sure no n lgtm merge go 好 好的 是 是的 行 可以 确认 确定 合并 不 否";
const TIERS: &[(Tier, &str)] = &[
    (Tier::ReadOnly, "read-only readonly 只读"),
    (Tier::WorkspaceWrite, "workspace-write write auto 可写"),
    (Tier::FullAccess, "full-access full 完全"),
];
const LEVELS: &[(PushLevel, &str)] = &[
    (PushLevel::Essential, "essential 必要"),
    (PushLevel::Stages, "stages 阶段"),
    (PushLevel::Verbose, "verbose 详细"),
];
const TONGUES: &[(Tongue, &str)] =
    &[(Tongue::English, "en english 英文 英语"), (Tongue::Chinese, "zh chinese 中文")];

pub(crate) fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}')
}

pub(crate) fn is_han(letter: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&letter)
}

fn fold(letter: char) -> char {
    let narrow = match letter {
        '！'..='～' => char::from_u32(letter as u32 - 0xfee0).unwrap_or(letter),
        '。' => '.',
        '、' => ',',
        _ => letter,
    };
    narrow.to_ascii_lowercase()
}

pub(crate) fn folded(text: &str) -> String {
    text.chars().map(fold).collect()
}

fn look_up<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    table.iter().find(|(_, words)| words.split(' ').any(|it| it == word)).map(|(value, _)| *value)
}

/// The digits of a binding code, if the text is nothing else.
pub(crate) fn code(text: &str) -> Option<String> {
    let is_spacing = |it: &char| is_blank(*it) || "-.!".contains(*it);
    let digits: String = text.chars().map(fold).filter(|it| !is_spacing(it)).collect();
    (digits.len() == CODE_DIGITS && digits.bytes().all(|it| it.is_ascii_digit())).then_some(digits)
}

/// What is left of a message.
#[derive(Clone, Copy)]
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn text(self) -> &'a str {
        self.0.trim_start_matches(|it| is_blank(it) || ":,".contains(fold(it)))
    }

    /// A question mark is no end: "approve g1?" approves nothing.
    fn is_over(self) -> bool {
        self.0.chars().all(|it| is_blank(it) || ".!".contains(fold(it)))
    }

    fn take(&mut self, sign: char) -> bool {
        self.0.strip_prefix(|it| fold(it) == sign).map(|rest| self.0 = rest).is_some()
    }

    /// A run of Chinese or of ASCII, since Chinese is typed without spaces.
    fn word(&mut self) -> String {
        let text = self.text();
        let is_chinese = text.starts_with(is_han);
        let belongs = |it| match fold(it) {
            it if is_chinese => is_han(it),
            it => it.is_ascii_alphanumeric() || "-_".contains(it),
        };
        let word;
        (word, self.0) = text.split_at(text.find(|it| !belongs(it)).unwrap_or(text.len()));
        folded(word)
    }

    /// Takes the next word only if `read` knows it.
    fn read<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let mut after = *self;
        read(&after.word()).inspect(|_| *self = after)
    }

    fn value<T: FromStr>(&mut self) -> Option<T> {
        self.read(|word| word.parse().ok())
    }

    fn id(&mut self) -> Option<Id> {
        let workspace = self.value().map(Id::Workspace);
        workspace.or_else(|| self.value().map(Id::Chat)).or_else(|| self.value().map(Id::Run))
    }

    /// `NAME=VALUE`, with a value of one word.
    fn option(&mut self) -> Option<(String, String)> {
        let text = self.text();
        let (pair, after) = text.split_once(is_blank).unwrap_or((text, ""));
        let (name, value) = pair.split_once(['=', '＝'])?;
        let mut word = Rest(name);
        (!word.word().is_empty() && word.0.is_empty()).then(|| {
            self.0 = after;
            (name.into(), value.into())
        })
    }
}

/// `bot` is the bot's own name, for `/command@name`.
pub(crate) fn parse(text: &str, bot: &str) -> Command {
    let text = text.trim_matches(is_blank);
    let mut rest = Rest(text);
    if rest.take('#') {
        let mark = Some(rest.word()).filter(|it| it.len() == 8);
        let verb = rest.read(|word| look_up(VERBS, word)).filter(|_| mark.is_some());
        return match verb.and_then(|verb| arguments(verb, rest, true)) {
            Some(Command::Gate { gate, reply, .. }) => Command::Gate { gate, reply, mark },
            _ => Command::Text(text.into()),
        };
    }
    let has_slash = rest.take('/');
    if folded(rest.0) == "?" {
        return Command::Help;
    }
    // An id alone.
    if let Some(status) = arguments(Verb::Status, rest, has_slash).filter(|_| !rest.is_over()) {
        return status;
    }
    let word = rest.word();
    if has_slash && rest.take('@') && rest.word() != folded(bot.trim_start_matches('@')) {
        return Command::ForAnotherBot;
    }
    let verb = look_up(VERBS, &word);
    let is_assent = ASSENTS.split(' ').any(|it| it == word);
    let answers = verb.is_some_and(Verb::answers);
    if (is_assent || answers) && rest.is_over() && !has_slash {
        return Command::Unnamed(text.into());
    }
    let names_a_gate = { rest }.value::<GateId>().is_some();
    match verb.and_then(|verb| arguments(verb, rest, has_slash)) {
        Some(command) => command,
        None if is_assent && names_a_gate => Command::Misused(Some(Verb::Approve)),
        None if has_slash || (answers && names_a_gate) => Command::Misused(verb),
        None => Command::Text(text.into()),
    }
}

impl Verb {
    fn answers(self) -> bool {
        use Verb::{Answer, Approve, Choose, Deny, Next, Pick, SendBack};
        matches!(self, Approve | Next | SendBack | Deny | Pick | Answer | Choose(_))
    }
}

fn arguments(verb: Verb, mut rest: Rest, has_slash: bool) -> Option<Command> {
    let at = |gate, reply| Command::Gate { gate, reply, mark: None };
    let words = |rest: Rest| Some(rest.text().to_owned()).filter(|it| !it.is_empty());
    let anyway = |rest: &mut Rest| {
        rest.0 = rest.text().trim_start_matches(['-', '—', '–']);
        rest.read(|word| ["anyway", "强制"].contains(&word).then_some(())).is_some()
    };
    let command = match verb {
        Verb::Bind => {
            // A mistyped code must not reach an agent.
            let is_number = |it| is_blank(it) || fold(it).is_ascii_digit();
            let mistyped = || words(rest)?.chars().all(is_number).then(String::new);
            return code(rest.text()).or_else(mistyped).map(Command::Bind);
        }
        Verb::Unbind => Command::Unbind,
        Verb::Help => Command::Help,
        Verb::List => Command::List,
        Verb::Workflows => Command::Workflows,
        Verb::Attach => Command::Attach(rest.id()?),
        Verb::New => {
            let workspace = rest.value();
            let text = if rest.is_over() { String::new() } else { rest.text().into() };
            let fits = has_slash || workspace.is_some() || text.is_empty();
            return fits.then_some(Command::New { workspace, text });
        }
        Verb::Say => return words(rest).filter(|_| has_slash).map(Command::Say),
        Verb::Model if rest.is_over() => Command::Model(None),
        Verb::Model => {
            let is_name = |it: &String| has_slash || !it.contains(|it| is_blank(it) || is_han(it));
            return words(rest).filter(is_name).map(|name| Command::Model(Some(name)));
        }
        Verb::Tier => Command::Tier(rest.read(|word| look_up(TIERS, word))),
        Verb::Push => Command::Push(rest.read(|word| look_up(LEVELS, word))),
        Verb::Language => Command::Language(rest.read(|word| look_up(TONGUES, word))?),
        Verb::Status => match rest.value() {
            Some(gate) => at(gate, Reply::Show),
            None => Command::Status(rest.id()),
        },
        Verb::Stop | Verb::Abort => match rest.value() {
            Some(run) => Command::Abort(run),
            None if verb == Verb::Stop => Command::Stop(rest.value()),
            None => Command::Stop(Some(rest.value()?)),
        },
        Verb::Resume => Command::Resume(rest.value()?),
        // Telegram sends `/start` when a chat is opened, and `/start CODE` for a link.
        Verb::Run if has_slash && rest.is_over() => Command::Help,
        Verb::Run if let Some(code) = code(rest.text()).filter(|_| has_slash) => {
            return Some(Command::Bind(code));
        }
        Verb::Run => {
            let workspace = rest.value();
            let options = std::iter::from_fn(|| rest.option()).collect();
            let command = Command::Run { workspace, options, task: rest.text().into() };
            return (has_slash || workspace.is_some()).then_some(command);
        }
        // It names no gate, so it gets the run's gates to choose from.
        Verb::Approve | Verb::Next if let Some(run) = rest.value() => {
            Command::Status(Some(Id::Run(run)))
        }
        Verb::Approve => at(rest.value()?, Reply::Approve { anyway: anyway(&mut rest) }),
        Verb::Next => at(rest.value()?, Reply::Next { anyway: anyway(&mut rest) }),
        Verb::Pick => at(rest.value()?, Reply::Pick(rest.value()?)),
        Verb::Choose(choice) => at(rest.value()?, Reply::Choose(choice)),
        Verb::SendBack => return Some(at(rest.value()?, Reply::SendBack(words(rest)?))),
        Verb::Answer => return Some(at(rest.value()?, Reply::Text(words(rest)?))),
        Verb::Deny => {
            let gate = rest.value()?;
            let reason = words(rest).filter(|_| !rest.is_over());
            return Some(at(gate, Reply::Deny(reason.unwrap_or_default())));
        }
    };
    rest.is_over().then_some(command)
}
