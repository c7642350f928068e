//! The protocol's own words, for a person.

use flowsmith_protocol::{
    CheckStatus, Choice, GateKind, GateView, RunStatus, Tier, TurnStatus, Verdict, Verification,
    method::{PushLevel, Rights, Tongue},
};

/// The engine's choices. One that is not here stays in English.
const CHOICES: &[(&str, &str)] = &[
    ("Allow", "允许"),
    ("Allow, and do not ask again in this session", "允许，本次会话不再询问"),
    ("Deny", "拒绝"),
    ("Run the command", "运行该命令"),
    ("Run the step again", "重试该步骤"),
    ("Run the set-up again", "重新初始化"),
    ("Go on without it", "跳过"),
    ("Go on", "继续"),
    ("Go on, with the same budget again", "追加同样的预算并继续"),
    ("Try to land again", "重新尝试合入"),
    ("Stop the run and keep its work", "中止运行并保留改动"),
    ("Go on with the work as it is", "按现状继续"),
    ("Have the agent follow the document as it is", "让智能体按现有文档执行"),
    ("Go back, and change the document", "返回并修改文档"),
    ("It is met", "已满足"),
    ("It is not met", "未满足"),
    ("I cannot tell yet", "暂时无法判断"),
    ("Keep the fix, and test it", "保留修复并测试"),
    ("Take it back", "撤销"),
    ("Leave them put back", "保持还原"),
    ("Keep the edits", "保留修改"),
    ("Save notes, and continue in this context", "保存笔记，在当前上下文继续"),
    ("Hand off to a fresh context", "交接到新的上下文"),
    ("Hand off, and do so without asking from now on", "交接，以后不再询问"),
    ("Go on as it is", "照常继续"),
    ("Try again now", "立即重试"),
    ("Do not resume", "不再继续"),
];

fn either(tongue: Tongue, english: impl ToString, chinese: &str) -> String {
    if tongue == Tongue::English { english.to_string() } else { chinese.into() }
}

pub(crate) fn choice(tongue: Tongue, gate: &GateView, choice: &Choice) -> String {
    let known = CHOICES.iter().find(|it| it.0 == choice.label && !gate.takes_any_text());
    match (&gate.proposal, &*choice.id, known) {
        (Some(_), "allow", _) => say!(tongue, "Start it", "启动"),
        (Some(_), "deny", _) => say!(tongue, "Do not start it", "不启动"),
        (.., Some((english, chinese))) => either(tongue, english, chinese),
        _ => super::line(&choice.label),
    }
}

pub(crate) fn rights(tongue: Tongue, rights: Rights) -> String {
    match rights {
        Rights::View => say!(tongue, "only look", "查看，但不能操作"),
        Rights::Gates => say!(tongue, "look, and answer gates", "查看并回答关卡"),
        Rights::Full => {
            say!(tongue, "chat, run workflows and answer gates", "对话、运行工作流并回答关卡")
        }
    }
}

pub(crate) fn level(tongue: Tongue, level: PushLevel) -> String {
    match level {
        PushLevel::Essential => say!(
            tongue,
            "Push level essential: gates, the end of each run, and your chat's replies.",
            "推送级别“必要”：关卡、运行结束，以及当前对话的回复。",
        ),
        PushLevel::Stages => say!(
            tongue,
            "Push level stages: what is essential, and the start of each run and stage.",
            "推送级别“阶段”：必要内容，以及每次运行和每个阶段的开始。",
        ),
        PushLevel::Verbose => say!(
            tongue,
            "Push level verbose: stages, steps, and the end of other chats' turns.",
            "推送级别“详细”：阶段、步骤，以及其他对话的回合结束。",
        ),
    }
}

pub(crate) fn tier(tongue: Tongue, tier: Tier) -> String {
    let chinese = match tier {
        Tier::ReadOnly => "只读",
        Tier::WorkspaceWrite => "可写",
        Tier::FullAccess => "完全",
    };
    either(tongue, tier, chinese)
}

pub(super) fn run_status(tongue: Tongue, status: RunStatus) -> String {
    let chinese = match status {
        RunStatus::Running => "运行中",
        RunStatus::Waiting => "等待中",
        RunStatus::Done => "已完成",
        RunStatus::Failed => "失败",
        RunStatus::Aborted => "已中止",
    };
    either(tongue, status, chinese)
}

pub(super) fn turn_status(tongue: Tongue, status: TurnStatus) -> String {
    let chinese = match status {
        TurnStatus::Queued => "排队中",
        TurnStatus::Running => "运行中",
        TurnStatus::Waiting => "等待中",
        TurnStatus::Done => "已完成",
        TurnStatus::Failed => "失败",
        TurnStatus::Interrupted => "已中断",
    };
    either(tongue, status, chinese)
}

pub(super) fn check_status(tongue: Tongue, status: CheckStatus) -> String {
    let chinese = match status {
        CheckStatus::Passed => "通过",
        CheckStatus::Failed => "失败",
        CheckStatus::Stale => "已过期",
        CheckStatus::Pending => "未运行",
    };
    either(tongue, status, chinese)
}

pub(super) fn verdict(tongue: Tongue, verdict: Verdict) -> String {
    let chinese = match verdict {
        Verdict::CanMerge => "可以合并",
        Verdict::MustFix => "必须修复",
        Verdict::Incomplete => "不完整",
    };
    either(tongue, verdict, chinese)
}

pub(super) fn gate_kind(tongue: Tongue, kind: GateKind) -> String {
    let chinese = match kind {
        GateKind::Approval => "审批",
        GateKind::Question => "提问",
        GateKind::Permission => "授权",
        GateKind::Failure => "失败",
        GateKind::Interrupted => "中断",
        GateKind::Stage => "阶段",
        GateKind::Doubt => "疑问",
        GateKind::Paused => "暂停",
        GateKind::Race => "竞赛",
        GateKind::Confirmation => "确认",
        GateKind::Decisions => "决策",
    };
    either(tongue, kind, chinese)
}

pub(super) fn verification(tongue: Tongue, verification: Verification) -> String {
    match verification {
        Verification::Verified => say!(
            tongue,
            "Verified: every check passed on exactly these files.",
            "已验证：所有检查均在这些文件上通过。",
        ),
        Verification::Failed => {
            say!(tongue, "Failed: a check does not pass on these files.", "失败：有检查未通过。")
        }
        Verification::Stale => say!(
            tongue,
            "Stale: the files have changed since the checks ran.",
            "已过期：检查之后文件有变动。",
        ),
        Verification::Unverified => say!(
            tongue,
            "Unverified: no check vouches for this work.",
            "未验证：没有任何检查为这些改动作证。",
        ),
    }
}
