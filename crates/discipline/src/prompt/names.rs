//! Weighs each word that may be a private name, by its form and its neighbours.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use super::{
    explained::is_defined,
    text::{Cue, KNOWN, STOP, Text, after, before, is_han, list},
};

/// The weight of a term that is enough by itself.
pub(super) const SURE: usize = 4;

static PLAIN: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    list(include_str!("lists/plain.txt")).into_iter().chain(STOP.iter().copied()).collect()
});
static CODE_NAMES: LazyLock<HashSet<&str>> =
    LazyLock::new(|| list(include_str!("lists/code-names.txt")));

/// Ways of working, which a name alone does not convey.
macro_rules! practices {
    (en) => { "formats?|conventions?|standards?|style|guidelines?|guide|process|procedure|templates?|rules?|polic(?:y|ies)|checklist|specs?|playbook|runbook|methodology|method|rubric|protocol|workflow|scheme|taxonomy|criteria|treatment|way|ritual|practices?|tone|voice|terminology|sop|formula|scale|layout" };
    (zh) => { "规范|格式|流程|标准|模板|约定|惯例|规则|规矩|口径|风格|方法论|打法|套路|协议|制度|规定|清单|术语|黑话|体系|做法|写法" };
}
/// What an organisation builds or runs, and gives a name of its own.
macro_rules! systems {
    (en) => { "pipelines?|systems?|services?|platform|project|initiative|programme|tool|engine|dashboard|reports?|jobs?|queue|feed|cluster|gateway|portal|flow|review|sync|gates?|tiers?|score|metrics?|numbers|records?|tickets?|doc|deck|board|squad|team|cutover|rollout|migration|ledger|accounts?|customers?|batch|export|lane|stage|phase|bucket|cohort|segment|tracker|sheet|codes?|check|pass|handoff|path|model|runner|loader|extract|adapter|layer|module|huddle|matrix|index|tag" };
    (zh) => { "系统|平台|项目|计划|引擎|框架|中台|服务|工具|网关|模型|报表|看板|链路|通道|集群|工单|指标|方案|任务|模块|接口|组件|数据|名单|等级|评审|客户|用户|活动|专项|行动|队列|小组|团队|四象限|矩阵|分级" };
}

pub(super) use {practices, systems};

static NOUN_NEXT: Cue = Cue::new(
    "",
    concat!(
        r#"^["'」】》*]*(?:[ -](?:v?\d[.0-9]* )?(?:[a-z]+ )??(?:"#,
        practices!(en),
        "|",
        systems!(en),
        r")\b| ?的?(?:",
        practices!(zh),
        "|",
        systems!(zh),
        "))"
    ),
);
static PRACTICE_NEXT: Cue = Cue::new(
    "",
    concat!(r#"^["'」】》*]*(?:[ -](?:"#, practices!(en), r")\b| ?(?:", practices!(zh), "))"),
);
static NEW_BEFORE: Cue = Cue::new("", r"\b(?:add|create|build|write|implement|and) an? (?:new )?$");
static CODE_NEXT: Cue = Cue::new(
    "",
    r"^ (?:model|service|module|layer|adapter|loader|dashboard|job|queue|tag|index)\b",
);
static PUBLIC_NEXT: Cue = Cue::new(
    "",
    r"^(?: (?:library|crate|package|gem|plugin|sdk|algorithm|theorem|docs|documentation|v?\d+\.\d+)\b| ?(?:库|插件|算法|定理))",
);
static OURS_BEFORE: Cue = Cue::new(
    "",
    r#"(?:\b(?:our|internal|in-house|usual|team's|company's|project|operation|code-?named?)(?: new| old| own| legacy)? |\b(?:as per|according to) (?:the )?|(?:按照?|遵循|对齐) ?|(?:我们|咱们|内部|自研|团队|公司|代号)的? ?)["'「【*]*$"#,
);
/// The prompt speaks from inside an organisation.
pub(super) static INSIDER: Cue = Cue::new(
    "(?:our|my) (?:team|company|org~|squad|group|department|internal|own|usual)|in-house|internally|proprietary|home-?grown|we call|(?:the )?team's|company's",
    "(?:我们|咱们)(?:团队|公司|组|部门|内部|这边)|(?:公司|团队|部门|组)内|我司|自研|内部的",
);
pub(super) static WORD: Cue = Cue::new("", r"\b[A-Za-z][A-Za-z0-9]*\b");
/// Chinese code names are taken from myth, the sky and animals, whose characters business words seldom have.
static CHINESE_NAME: Cue = Cue::new(
    "",
    concat!(
        "盘古|伏羲|女娲|昆仑|北斗|太极|八卦|悟空|哪吒|夸父|后羿|神农|轩辕|鲁班|诸葛|方舟|灯塔|磐石|烽火|长城|泰山|火种|雷神|雷霆|闪电|飓风|极光|曙光|破晓|启明|猎户|银河|魔方|罗盘|蜂巢|水滴|瑶光|紫微|乾坤|洞庭|珠峰|红线|彩虹",
        "|天[枢璇玑权眼网工河穹宫机狼池镜启盾鹰马琴秤梭]|星[河辰云火链海图轨尘舰桥盾]|[一-龥][鲸鹰龙凤虎豹狼雀鹏麟鸾鹤鲲凰隼獬犀鹿蚁燕鸟狐熊豚象鸽]|[玄鲲麒凤鲸鹰][一-龥]"
    ),
);
static CHINESE_PLAIN: Cue = Cue::new("", "[对抽印现想形气镜]象|[水接恐]龙|菜鸟|蚂蚁");

fn is_listed(words: &HashSet<&str>, lower: &str) -> bool {
    let base = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    let cut = |ending| base.strip_suffix(ending).filter(|stem| stem.len() > 1);
    let with_e =
        |stem: &str| words.contains(stem) || stem.len() > 2 && words.contains(&*format!("{stem}e"));
    words.contains(lower)
        || words.contains(base)
        || cut("s").is_some_and(|stem| words.contains(stem))
        || ["es", "ed", "ing", "er"].into_iter().filter_map(cut).any(with_e)
}

/// Each place where something that may be a private name stands, with its weight.
pub(super) fn names(text: &Text) -> Vec<(Range<usize>, usize, bool)> {
    let Text { prose, bare, .. } = text;
    let is_shouted = prose.bytes().filter(u8::is_ascii_lowercase).count() < 3 && !text.is_chinese();
    let mut found = Vec::<(Range<usize>, usize, bool)>::new();
    let mut quotes = text.quotes.iter().peekable();
    for at in WORD.ranges(bare) {
        while quotes.next_if(|quote| quote.end <= at.start).is_some() {}
        // A message or a sample is quoted. A short quotation is weighed whole, below.
        if quotes.peek().is_some_and(|quote| quote.start < at.start) {
            continue;
        }
        let Some(weight) = weigh(text, &at, is_shouted) else { continue };
        found.push((at, weight, false));
    }
    for quote in text.quotes.iter().filter(|quote| quote.len() < 32) {
        let mark = prose[quote.start..].chars().next().map_or(1, char::len_utf8);
        let at = quote.start + mark..quote.end - mark;
        let inner = &bare[at.clone()];
        if KNOWN.contains(inner) || !inner.chars().all(|c| c.is_alphanumeric() || " -".contains(c))
        {
            continue;
        }
        let (left, right) = (before(bare, at.start, 40), after(bare, at.end, 40));
        let is_strange = inner.starts_with(is_han)
            || inner
                .split([' ', '-'])
                .any(|word| !is_listed(&PLAIN, word) && !is_listed(&KNOWN, word));
        static NOUN_LAST: Cue =
            Cue::new("", concat!("(?:", practices!(en), "|", practices!(zh), ")$"));
        let is_practice = NOUN_LAST.is_in(inner) && is_strange && !is_label(left, right);
        let weight = if is_practice
            || OURS_BEFORE.is_in(left)
            || PRACTICE_NEXT.is_in(right)
            || is_defined(text, &at)
        {
            SURE
        } else if is_label(left, right) {
            0
        } else if NOUN_NEXT.is_in(right) {
            2 + usize::from(is_strange)
        } else {
            usize::from(is_strange) * if INSIDER.is_in(before(bare, at.start, 200)) { 2 } else { 1 }
        };
        found.push((at, weight, false));
    }
    for at in CHINESE_NAME.ranges(bare).filter(|at| !CHINESE_PLAIN.is_in(&bare[at.clone()])) {
        let is_named = NOUN_NEXT.is_in(after(bare, at.end, 40))
            || OURS_BEFORE.is_in(before(bare, at.start, 40));
        let is_place =
            ["里", "上", "那边", "中", "的"].iter().any(|it| bare[at.end..].starts_with(it));
        found.push((at, if is_named { SURE } else { 1 + usize::from(is_place) }, false));
    }
    found
}

/// Text that the program shows or should show.
fn is_label(left: &str, right: &str) -> bool {
    static LEFT: Cue = Cue::new(
        "",
        r#"(?:\b(?:says?|shows?|prints?|returns?|reads?|text|label|title|message|word|string|from|to|with|error|typo)|显示|提示|返回|输出|改[成为]|文案|标题|报错):? ?["'「]$"#,
    );
    static RIGHT: Cue = Cue::new(
        "",
        r#"^["'」] ?(?:button|tab|link|menu|page|label|column|field|option|to\b|按钮|页|菜单|字段|改)"#,
    );
    LEFT.is_in(left) || RIGHT.is_in(right)
}

/// `None` for a word that is ordinary, well known, or an identifier.
fn weigh(text: &Text, at: &Range<usize>, is_shouted: bool) -> Option<usize> {
    static TICKET: Cue = Cue::new("", r"^-\d{2,}|^[=(\[<]\S*[)\]>;]?;|^=\S");
    let (word, lower) = (&text.prose[at.clone()], &text.lower[at.clone()]);
    let is_code_name = CODE_NAMES.contains(lower);
    let is_capital = word.starts_with(|c: char| c.is_ascii_uppercase());
    let (left, right) = (before(&text.bare, at.start, 40), after(&text.bare, at.end, 40));
    // Only a piece of a word with accents, such as a person's name.
    if right.starts_with(|c: char| ('\u{c0}'..'\u{370}').contains(&c))
        || left.ends_with(|c: char| ('\u{c0}'..'\u{370}').contains(&c))
    {
        return None;
    }
    let is_internal = left.ends_with("internal ") || left.ends_with("in-house ");
    if word.len() < 2 || !is_capital && !is_code_name && !is_internal {
        return None;
    }
    let is_ours = OURS_BEFORE.is_in(left);
    let letters = word.trim_end_matches('s');
    let is_acronym = !is_shouted && !letters.contains(|c: char| c.is_ascii_lowercase());
    if is_code_name && KNOWN.contains(lower) {
        // Both a product and a favourite code name, such as Phoenix.
        let is_plainly_ours =
            INSIDER.is_in(left) || left.ends_with("project ") || PRACTICE_NEXT.is_in(right);
        return is_capital.then_some(if is_plainly_ours {
            SURE
        } else if NOUN_NEXT.is_in(right) {
            3
        } else {
            1
        });
    }
    let is_error_code = is_acronym
        && (word.starts_with("SIG")
            || word.len() > 5 && word.starts_with('E')
            || word.bytes().filter(u8::is_ascii_digit).count() > 2);
    if is_listed(&KNOWN, lower)
        || !is_code_name && is_listed(&PLAIN, lower)
        || is_error_code
        || TICKET.is_in(right)
    {
        return None;
    }
    let is_title = text.prose[at.end..]
        .strip_prefix(' ')
        .is_some_and(|next| next.starts_with(char::is_uppercase) || next.starts_with("of "));
    let has_noun = NOUN_NEXT.is_in(right);
    let has_article = left.ends_with("the ") || left.ends_with("new ");
    let is_first = left
        .trim_end_matches([' ', '-', '*', '#', '>'])
        .chars()
        .next_back()
        .is_none_or(|c| ".!?:\n".contains(c));
    let is_camel =
        word[1..].contains(|c: char| c.is_ascii_uppercase()) && !is_acronym && !is_shouted;
    let is_descriptive = !is_acronym && !is_code_name && is_english(lower);
    // "Add a Wishlist model" gives a name to something new.
    let is_new = NEW_BEFORE.is_in(left) && !is_acronym && CODE_NEXT.is_in(right);
    Some(if is_new || is_descriptive && !is_capital {
        0
    } else if is_internal && has_noun {
        SURE
    } else if !is_capital {
        if has_noun { 2 + usize::from(is_ours) } else { 0 }
    } else if is_descriptive && !PRACTICE_NEXT.is_in(right) && !left.ends_with("project ") {
        usize::from(has_noun) + usize::from(has_noun && is_ours)
    } else if PUBLIC_NEXT.is_in(right) && !INSIDER.is_in(left) {
        0
    } else if is_camel {
        // A type's name, which a search finds, unless it is said to name a practice or a tool of their own.
        if INSIDER.is_in(left) && has_noun || PRACTICE_NEXT.is_in(right) {
            SURE
        } else {
            usize::from(has_noun) * 2
        }
    } else if is_ours || has_noun && (is_acronym || is_code_name || !is_first) {
        SURE
    } else if is_acronym {
        2 + usize::from(has_article)
    } else if is_code_name {
        2
    } else if is_first || is_shouted {
        0
    } else {
        1 + usize::from(has_article && !is_title)
    })
}

/// It has an English ending, or is made of two ordinary words.
fn is_english(word: &str) -> bool {
    let endings = [
        "tion", "sion", "ment", "ing", "ity", "ness", "ance", "ence", "ly", "able", "ical", "izer",
        "iser", "ator", "erer", "ics", "ship", "ure",
    ];
    let is_compound = word.len() < 20
        && (3..word.len().saturating_sub(2))
            .any(|at| is_listed(&PLAIN, &word[..at]) && is_listed(&PLAIN, &word[at..]));
    is_compound
        || endings
            .iter()
            .any(|end| word.trim_end_matches('s').ends_with(end) || word.ends_with(end))
}
