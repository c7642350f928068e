//! Finds words that put a task's thinking off: placeholders, vague verbs and "like task N".

use std::sync::LazyLock;

use flowsmith_protocol::PlanTask;
use regex::Regex;

use crate::likeness::length;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

/// Code and quoted words are what a task is about, and may say anything.
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)```.*?```|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」"#));

/// With this much said beside it, a loose phrase such as "update the callers accordingly" has its meaning.
const ENOUGH: usize = 60;

#[derive(Clone, Copy)]
enum Kind {
    Placeholder,
    Loose,
    Pointer,
}

/// These match lower-case text. `\b` is ASCII's, so that Chinese may stand next to a word.
static BANNED: LazyLock<[(Kind, Regex, &str); 3]> = LazyLock::new(|| {
    let rule = |kind, parts: &[&str], advice| {
        (kind, pattern(&parts.join("|").replace(r"\b", r"(?-u:\b)")), advice)
    };
    [
        rule(
            Kind::Placeholder,
            &[
                r"^(todo|fixme|xxx|wip|placeholder|\.\.\.|…+|\?+|略|待定)[.。]?$",
                r"^(todo|fixme)[:：]|[(\[<（](todo|fixme|placeholder|待定)[)\]>）]|\btbd\b",
                r"\bto be (determined|decided)( later)?([.,;]|$)",
                r"\b(implement|fill in|decide|figure out)( this| it| that| the rest| the details| details)? later\b",
                r"\bfill in (the )?details([.,;]|$)",
                r"待补充|(细节|方案|实现|内容|具体)待定|(稍后|以后|后续)再?(实现|补充)",
            ],
            "is a placeholder. Write what belongs there.",
        ),
        rule(
            Kind::Loose,
            &[
                r"\b(add|with|do) (appropriate|proper|suitable|necessary) (error handling|validation|tests|checks|changes)([.,;]|$)",
                r"\bhandle (all |the |any )?(edge cases|errors)( properly| appropriately)?([.;]|$)",
                r"\b(update|change|adjust|fix|refactor|modify)( [a-z]+){0,3} (as needed|as appropriate|as necessary|accordingly)([.;]|$)",
                r"\b(write|add) tests for the above\b|\bmake it work([.;]|$)",
                r"(适当|合适|必要)的(错误处理|校验|验证|修改)(。|$)|(视情况|酌情|按需)(处理|修改|调整)|处理边界情况(。|$)",
            ],
            "leaves the decision open. Say exactly what is to happen.",
        ),
        rule(
            Kind::Pointer,
            &[
                r"\b(like|similar to|same as|as in|same way as) (task|step) #?t?-?[0-9]+",
                r"\b(like|similar to|same as) t-?[0-9]+\b|\bsame as above\b|^ditto\b",
                r"(类似于?|参考|参照|仿照|(^|[^不相共])同) ?(任务|步骤) ?t?[0-9一二三四五六七八九十]+",
                r"[与和跟] ?(任务|步骤) ?t?[0-9]+ ?(类似|相同|一样)|^同上([，。]|$)",
            ],
            "points to another task, which its agent may not see. Write the change out.",
        ),
    ]
});

/// A whole change that is a verb of no definite meaning and a few plain words.
static VAGUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(improve|optimi[sz]e|enhance|polish|tidy|clean up|refactor|fix|handle|update|adjust|tweak)",
        r"( (the|some|all|any|up|it|this|things|stuff|code|logic|performance|quality|bugs?|issues?|everything|error handling))*\.?$",
        r"|^(优化|改进|完善|调整|处理|重构|修复)(一下|相关|代码|逻辑|性能|问题|功能)*。?$"
    ))
});

pub(super) fn faults(task: &PlanTask) -> Vec<String> {
    let mut faults = Vec::new();
    for (field, text) in [
        ("title", &task.title),
        ("place", &task.place),
        ("change", &task.change),
        ("check", &task.check),
        ("expect", &task.expect),
        ("impact", &task.impact),
    ] {
        // A command may search for any word.
        if field == "check" && text.contains(' ') {
            continue;
        }
        let said = length(text);
        let text = QUOTED.replace_all(text, "_").to_lowercase();
        for (kind, pattern, advice) in &*BANNED {
            let Some(found) = pattern.find(&text) else { continue };
            // A title sums up and an impact describes. Neither tells an agent what to do.
            let is_fault = match kind {
                Kind::Placeholder => true,
                Kind::Loose => {
                    let loose: usize = pattern.find_iter(&text).map(|it| length(it.as_str())).sum();
                    !matches!(field, "title" | "impact") && said.saturating_sub(loose) < ENOUGH
                }
                Kind::Pointer => field != "impact",
            };
            if is_fault {
                faults.push(format!("in `{field}`, \"{}\" {advice}", found.as_str()));
            }
        }
        if field == "change" && VAGUE.is_match(&text) {
            faults.push(format!(
                "in `change`, \"{text}\" is vague. Say what is different afterwards, and where."
            ));
        }
    }
    faults
}
