//! How to use the commands.

use flowsmith_protocol::{
    GateView,
    method::{Rights, Tongue},
};

use super::{gates, lines, rights};
use crate::command::Verb;

const USAGE: &[(Verb, &str, &str)] = &[
    (Verb::List, "list → gates, workspaces, chats and runs", "列表 → 关卡、工作区、对话和运行"),
    (Verb::Status, "status [g1|r1|s1|w1]", "状态 [g1|r1|s1|w1]"),
    (Verb::Attach, "attach w1|s1 → where your text goes", "进入 w1|s1 → 你的消息发往哪里"),
    (Verb::New, "new [w1 [TEXT]] → a new chat", "新建 [w1 [内容]] → 新对话"),
    (Verb::Say, "/say TEXT → text that reads as a command", "/发送 内容 → 发送像命令的文字"),
    (Verb::Model, "model [NUMBER | NAME | AGENT:NAME]", "模型 [编号 | 名称 | 智能体:名称]"),
    (Verb::Tier, "tier [read-only | workspace-write | full-access]", "权限 [只读 | 可写 | 完全]"),
    (Verb::Stop, "stop [s1] → end the turn", "停止 [s1] → 结束当前回合"),
    (Verb::Workflows, "workflows", "工作流"),
    (Verb::Run, "run w1 [workflow=NAME] TASK", "运行 w1 [工作流=名称] 任务"),
    (Verb::Abort, "abort r1", "中止 r1"),
    (Verb::Resume, "resume r1", "恢复 r1"),
    (Verb::Approve, "approve g1 [anyway]", "批准 g1 [强制]"),
    (Verb::Next, "next g1 [anyway] → leave a stage", "推进 g1 [强制] → 进入下一阶段"),
    (Verb::SendBack, "send-back g1 TEXT", "退回 g1 意见"),
    (Verb::Pick, "pick g1 NUMBER", "选择 g1 编号"),
    (Verb::Answer, "answer g1 TEXT", "回答 g1 内容"),
    (Verb::Choose("allow"), "allow g1", "允许 g1"),
    (Verb::Deny, "deny g1 [TEXT]", "拒绝 g1 [原因]"),
    (Verb::Push, "push [essential | stages | verbose]", "推送 [必要 | 阶段 | 详细]"),
    (Verb::Language, "language en | 中文", "语言 中文 | en"),
    (Verb::Bind, "bind CODE → other rights", "绑定 绑定码 → 更改权限"),
    (Verb::Unbind, "unbind", "解绑"),
];

fn row(tongue: Tongue, (_, english, chinese): &(Verb, &str, &str)) -> String {
    say!(tongue, "{english}", "{chinese}")
}

pub(crate) fn help(tongue: Tongue) -> String {
    let rest =
        say!(tongue, "Other text goes to your attached chat.", "其他文字会发往你进入的对话。");
    lines(USAGE.iter().map(|it| row(tongue, it)).chain([rest]))
}

pub(crate) fn usage(tongue: Tongue, verb: Option<Verb>) -> String {
    match USAGE.iter().find(|it| Some(it.0) == verb).map(|it| row(tongue, it)) {
        Some(usage) => say!(tongue, "Write: {usage}", "用法：{usage}"),
        None => say!(
            tongue,
            "I do not know that command. Send help, or /say TEXT to pass it to your chat.",
            "无法识别该命令。发送“帮助”，或用“/发送 内容”转给对话。",
        ),
    }
}

pub(crate) fn welcome(tongue: Tongue, held: Rights) -> String {
    let may = rights(tongue, held);
    say!(
        tongue,
        "You are bound, and may {may}. Send help for the commands, or 语言 中文.",
        "已绑定，你可以{may}。发送“帮助”查看命令，或 language en。",
    )
}

pub(crate) fn unnamed(tongue: Tongue, open: &[GateView]) -> String {
    let why = say!(
        tongue,
        "Nothing was done: an answer names its gate. Send a gate's id to see how, or /say TEXT for your chat.",
        "未执行任何操作：回答必须指明关卡。发送关卡编号查看用法，或用“/发送 内容”发给对话。",
    );
    lines([why, gates(tongue, open)])
}
