//! Recognises definitions, examples and pointers to material, in the forms that people write them.

use std::ops::Range;

use super::text::{Cue, Text, after, before};

/// What follows a term, or the term and up to two nouns, where it is defined.
static DEFINITION: Cue = Cue::new(
    "",
    concat!(
        r#"^s?["'」】》*`]*(?:[ -][a-z0-9]+){0,3}?["'*]*(?: (?:means?|stands? for|refers? to|denotes?|consists? of|(?:covers|includes|comprises|contains|requires|has) (?:two|three|four|five|six|these|the following|\d+)|describes?|is short for|is defined as) \S"#,
        r"| (?:is|are) (?:just |simply |basically )?(?:an?|the|our|any|one|when|what|where|how|those) \S+ \S| are [a-z]+s (?:that|which|who|with|of|from) ",
        r"|,? (?:which (?:is|are|means|has|have|lists|holds|contains|[a-z]+s (?:the|an?|all|each|every))|where (?:each|every|an?|the)|i\.e\.|that is,|meaning|a\.?k\.?a\.?) |, (?:our|an?|the) [a-z-]+ [^,.\n]+(?:,|that|which))",
        r#"|^s?(?:-[a-z0-9]+)?["'」】》*`]*(?:(?: [a-z]+){1,2}| ?[一-龥]{1,3})?[*]* ?(?:=+ ?[^=\n]{4}|[—–]+ ?[^\n]{9}|- [^\n]{9}|\((?:[^)\n ]+ [^)\n]{4,}|[一-龥][^)\n]{3,}))"#,
        r#"|^["'」】》*`]* ?[一-龥]{0,4}?["」]?,?(?:指的是|是指|指|就是|意思是|表示|代表|即|全称|定义为|也就是|包括|包含|分为|是[^否不什怎谁哪])[^\n。]{3}"#
    ),
);
/// A complaint or a pointer with the grammar of a definition.
static NO_DEFINITION: Cue = Cue::new(
    "",
    r"^[^.\n]{0,24}?(?: is (?:a (?:mess|pain|bit|problem|blocker|priority|nightmare)|the (?:problem|priority|same|issue|blocker))|\((?:see|as|like|the usual|you know|same as|ask|due|by) |指标|指定|指南|即可|即将|还是|但是|总是|老是)",
);
static NAMING: Cue = Cue::new(
    "",
    r#"(?:\b(?:(?:which|what|that) we call|we call (?:it|this|these|them|that)|known as|by) (?:an? |the )?["'*]|\b(?:(?:which|that) we call|we call (?:it|this|these|them|that)|known as) (?:an? |the )?|(?:所谓|称之?为|简称|叫做)的? ?["'「*]*)$"#,
);
/// The start of a line of a glossary or a list.
static ENTRY: Cue = Cue::new(
    "",
    r#"(?:^|\n|[.;。:] ?) *(?:[-*•]|\d+[.)、])? *["'「【*`]*(?:(?:an?|the) )?(?:[a-z]+ )?$"#,
);
static ENTRY_BODY: Cue =
    Cue::new("", r#"^s?["'」】*`]*(?: [a-z0-9]+){0,2}[一-龥]{0,4}\** ?:\** ?[^\n]{5}"#);
static CELL: Cue = Cue::new("", r"\n\| *[*`]*$");
static CELL_BODY: Cue = Cue::new("", r"^[^|\n]{0,16}\|[^|\n]{8}");
pub(super) static GLOSSARY: Cue = Cue::new(
    r"stands for|refers to|is defined as|is short for|means|(?:by [^.\n]+ )(?:i|we) mean",
    r"\b(?:definitions?|glossary|terminology|terms|vocabulary)\** ?[:\n]|(?:术语|定义|名词)(?:说明|解释|表|如下)?\** ?[:\n]|指的是|是指|意思是|定义为|所谓",
);

pub(super) fn is_defined(text: &Text, at: &Range<usize>) -> bool {
    let (left, right) = (before(&text.lower, at.start, 48), after(&text.lower, at.end, 160));
    // "Quarterly risk table (QRT)"
    let is_abbreviation = left.ends_with('(') && right.starts_with(')') && left.len() > 8;
    is_abbreviation
        || DEFINITION.is_in(right) && !NO_DEFINITION.is_in(right)
        || NAMING.is_in(left)
        || ENTRY_BODY.is_in(right) && ENTRY.is_in(left)
        || CELL.is_in(left) && CELL_BODY.is_in(right)
}

/// Looser than [`is_defined`]: it is followed by an aside, or is taken up again in a sentence of some length.
pub(super) fn is_described(text: &Text, at: &Range<usize>, is_repeated: bool) -> bool {
    static ASIDE: Cue = Cue::new("", r"^[^.。\n]{0,24}[(:=—][^\n]{12}");
    static SENTENCE: Cue = Cue::new("", r"^(?:[^.。\n]{24}|[^.。\n]{0,4}[一-龥]{6})");
    let right = after(&text.lower, at.end, 160);
    ASIDE.is_in(right) && !CUE.is_in(after(right, 0, 40)) || is_repeated && SENTENCE.is_in(right)
}

/// For a phrase such as "our commit format": its rules follow it.
pub(super) fn is_spelled_out(text: &Text, at: &Range<usize>) -> bool {
    static RULES: Cue = Cue::new(
        "",
        r"^[^.。\n]{0,40}?(?:\b(?:below|as follows|which (?:is|are|says|requires|has|lists)|where each|namely)\b|如下|以下|即)|^ ?(?:is|are|says|requires|是|为|要求)[^\n]{16}|^ ?[:(—][^\n]{16}|^[^\n]*\n(?:[^\n]*:\n)? *(?:[-*•]|\d[.)、])",
    );
    static RULES_LATER: Cue = Cue::new(
        r"(?:the|our|that|this) (?:format|convention|style|process|template|rules?|standard|policy) (?:is|are|says)",
        r"\b(?:rules?|format|conventions?|template|steps)\** ?:|(?:规范|格式|规则|流程|模板|口径|约定|模型)(?:是|为|如下|要求|包括|包含|分为|:)",
    );
    let right = after(&text.lower, at.end, 400);
    RULES.is_in(right) || RULES_LATER.is_in(right) || GLOSSARY.is_in(right)
}

/// The prompt says where to read about it. A name may point to its code; a practice needs a document or a model.
pub(super) fn is_pointed_to(text: &Text, at: &Range<usize>, is_phrase: bool) -> bool {
    static SOURCE: Cue = Cue::new(
        "",
        r"^[^\n^]{0,60}?(?:\b(?:see|(?:described|defined|documented|written|explained|specified|shown|lives?|is|are|as) (?:in|at|under))|见|参考|位于|定义在|写在|文档在|代码在):? ?\^",
    );
    static PLACE: Cue =
        Cue::new("", r"^(?: [a-z]+){0,2}?[一-龥]{0,3}(?: (?:in|at|under|from) | ?\()\^");
    static PLACE_BEFORE: Cue = Cue::new("", r"\^ ?[里中]的?[一-龥]{0,4} ?$");
    static DOCUMENT: Cue = Cue::new(
        "readme|contributing",
        r"\.(?:md|txt|rst|pdf|adoc)\b|docs?/|https?://|rc\b|config",
    );
    let right = after(&text.bare, at.end, 100);
    let is_placed =
        PLACE.is_in(right) && (!is_phrase || DOCUMENT.is_in(after(&text.lower, at.end, 80)));
    let is_inside =
        is_phrase && text.bare[at.clone()].contains('^') && DOCUMENT.is_in(&text.lower[at.clone()]);
    is_placed
        || is_inside
        || SOURCE.is_in(right)
        || PLACE_BEFORE.is_in(before(&text.bare, at.start, 40))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Example {
    None,
    /// Announced and not given, or an input without its output.
    Incomplete,
    Given,
}

static CUE: Cue = Cue::new(
    r"for (?:example|instance)|examples?|samples?|e\.g|eg|like (?:this|so)|(?:look|read)s? like|such as|as in|usage",
    "例如|比如|譬如|示例|样例|范例|例子|举例|举个例|案例|形如|像这样|长这样|用法|例 ?\\d?:|如:",
);

/// After definitions, material or a quoted case serves as an example without being called one.
pub(super) fn has_instance(text: &Text) -> bool {
    static CASE: Cue = Cue::new(
        "",
        r#"(?:\b(?:like|so|say|such as|including|would be|counts as)|像|如|算作?)[,:]? ?(?:an? )?["'「^0-9{]|["'」^] (?:would be|counts as|is an?) "#,
    );
    !text.blocks.is_empty() || CASE.is_in(&text.bare)
}

pub(super) fn example(text: &Text) -> Example {
    static ASKED: Cue = Cue::new(
        "",
        r"(?:\b(?:no|without|give|show|provide|include|add|with|write|need|have|create|use|using)(?: me| us)?(?: an?| some| any| \d+| one| two| three| a few)?(?: [a-z]+)? |(?:没有|给出|提供|附上|附带|包含|加上|写|带|配|给|举)[一-龥0-9]{0,4})$",
    );
    static CONCRETE: Cue = Cue::new("", r#"[0-9`"「{\[<=→|]|->|\B'|[a-z][_/.][a-z]{2}"#);
    /// A value and what it turns into.
    static PAIR: Cue = Cue::new(
        "",
        r#"[\^"'」)\]0-9] ?(?:->|=>|→|(?:should |must |would |will )?(?:becomes?|gives?|returns?|yields?|maps to|turns into) |应?该?(?:变成|返回|得到|转成|转换为|输出)) ?[\^"'「\[{0-9]"#,
    );
    static INPUT: Cue = Cue::new("", r"(?:\b(?:input|before|given|bad)|输入|修改前|原文)\** ?:");
    static OUTPUT: Cue = Cue::new(
        "",
        r"(?:\b(?:output|after|expected|result|then|good)|输出|修改后|期望|结果)\** ?:",
    );
    let Text { lower, bare, .. } = text;
    let of_cue = |at: Range<usize>| {
        let (cue, rest) = (&bare[at.clone()], after(lower, at.end, 240));
        let is_noun =
            ["example", "sample", "usage", "用法", "示例", "样例", "例子", "案例", "范例", "举例"]
                .iter()
                .any(|it| cue.starts_with(it));
        let is_heading = rest.split('\n').next().is_some_and(|line| {
            line.trim_matches(['*', ' ']).is_empty() || after(line, 0, 48).contains(':')
        });
        let is_asked =
            is_noun && ASKED.is_in(before(bare, at.start, 40)) && !after(rest, 0, 24).contains(':');
        let said = if is_heading {
            rest
        } else {
            rest.split(['\n', '。'])
                .next()
                .unwrap_or_default()
                .split(". ")
                .find(|it| !it.is_empty())
                .unwrap_or_default()
        };
        let is_loose = !is_heading
            && (is_noun || ["such as", "as in", "look like", "looks like"].contains(&cue));
        let said_length = said.trim_matches([' ', ':', '\n', '.', '*']).len();
        if is_asked || is_noun && !is_heading && !CONCRETE.is_in(after(said, 0, 40)) {
            Example::None
        } else if CONCRETE.is_in(said)
            || !is_loose && said_length > if is_heading { 12 } else { 36 }
        {
            Example::Given
        } else if is_heading && rest.contains(':') {
            Example::Incomplete
        } else {
            Example::None
        }
    };
    let paired = match (INPUT.is_in(bare), OUTPUT.is_in(bare)) {
        _ if PAIR.is_in(bare) => Example::Given,
        (true, true) => Example::Given,
        _ => Example::None,
    };
    let best = CUE.ranges(bare).map(of_cue).max().unwrap_or(Example::None).max(paired);
    let lacks_output = best == Example::Given
        && paired == Example::None
        && INPUT.is_in(bare)
        && text.blocks.is_empty();
    if lacks_output { Example::Incomplete } else { best }
}
