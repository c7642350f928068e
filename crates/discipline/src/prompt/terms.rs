//! Finds the words that only the user knows, and whether the prompt explains them.
//!
//! No list holds every public name, so one unknown word proves little. Each gets a weight from its form and its
//! neighbours, and the weights must add up before a prompt counts as leaning on them.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::LazyLock,
};

use super::{
    explained::{is_defined, is_pointed_to, is_spelled_out},
    text::{Cue, KNOWN, STOP, Text, after, before, is_han, list},
};

/// The weight of a term that is enough by itself.
const SURE: usize = 4;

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
    (en) => { "pipelines?|systems?|services?|platform|project|initiative|programme|tool|engine|dashboard|reports?|jobs?|queue|feed|cluster|gateway|portal|flow|review|sync|gates?|tiers?|score|metrics?|numbers|records?|tickets?|doc|deck|board|squad|team|cutover|rollout|migration|ledger|accounts?|customers?|batch|export|lane|stage|phase|bucket|cohort|segment|tracker|sheet|codes?|check|pass|handoff|path" };
    (zh) => { "系统|平台|项目|计划|引擎|框架|中台|服务|工具|网关|模型|报表|看板|链路|通道|集群|工单|指标|方案|任务|模块|接口|组件|数据|名单|等级|评审|客户|用户|活动|专项|行动|队列" };
}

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
static PUBLIC_NEXT: Cue = Cue::new(
    "",
    r"^(?: (?:library|crate|package|gem|plugin|sdk|algorithm|theorem|docs|documentation|v?\d+\.\d+)\b| ?(?:库|插件|算法|定理))",
);
static OURS_BEFORE: Cue = Cue::new(
    "",
    r#"(?:\b(?:our|internal|in-house|usual|team's|company's|project|operation|code-?named?)(?: new| old| own| legacy)? |(?:我们|咱们|内部|自研|团队|公司|代号)的? ?)["'「【*]*$"#,
);
/// The prompt speaks from inside an organisation.
static INSIDER: Cue = Cue::new(
    "(?:our|my) (?:team|company|org~|squad|group|department|internal|own|usual)|in-house|internally|proprietary|home-?grown|we call|(?:the )?team's|company's",
    "(?:我们|咱们)(?:团队|公司|组|部门|内部|这边)|(?:公司|团队|部门|组)内|我司|自研|内部的",
);
static OURS: Cue = Cue::new("our|internal", "我们|咱们|内部");

/// A way of working that is said to be the organisation's own.
static HOUSE_PRACTICE: Cue = Cue::new(
    concat!(
        r"(?:(?:our|my) (?:team|company|org~|squad|department|group)(?:'s|s')?|(?:the )?(?:team|company|org|squad|department)'s",
        r"|(?:our|the) (?:house|in-house|usual|agreed|team|company)|our (?:own|internal|standard|normal|regular|proprietary)|(?:per|follow~|to|with|using) (?:the )?(?:internal|house|company|team))",
        r"(?: [a-z0-9^'\x22-]+){0,3}? (?:",
        practices!(en),
        ")"
    ),
    concat!(
        "(?:(?:我们|咱们)(?:团队|公司|组|部门|内部|这边|自己)|(?:公司|团队|部门|组)(?:内部|内|里)|我司|(?:按照?|遵循|根据|符合|依照|参照|走|用)(?:公司|团队|部门|内部))",
        r"[^,。;:!?\n]{0,14}?(?:",
        practices!(zh),
        ")"
    ),
);
/// One that is only called "ours": in a repository, an agent may well find it.
static OUR_PRACTICE: Cue = Cue::new(
    concat!(
        r"(?:follow~|per|to|using|use|in|into|with|against|by|apply|match~|meets?|through) our(?: [a-z0-9^'\x22-]+){0,3}? (?:",
        practices!(en),
        ")"
    ),
    concat!(
        r"(?:按照?|遵循|根据|符合|依照|参照|走|用|成)(?:我们|咱们)[^,。;:!?\n]{0,12}?(?:",
        practices!(zh),
        ")"
    ),
);
static HOUSE_TOOL: Cue = Cue::new(
    concat!(
        r"(?:us(?:e|ing)|with|via|through|on|onto|against) (?:our (?:team's |company's )?(?:internal|in-house|proprietary|own|home-?grown)|the (?:in-house|home-?grown))(?: [a-z0-9^-]+){0,2}? (?:framework|library|sdk|dsl|api|language|toolkit|",
        systems!(en),
        ")"
    ),
    concat!(
        r"(?:用|基于|接入|对接|通过|调用)(?:我们|咱们|公司|团队)*(?:内部|自研)[^,。;:!?\n]{0,12}?(?:库|",
        systems!(zh),
        ")"
    ),
);
/// Something that was said or done where the reader was not.
static SHARED_PAST: Cue = Cue::new(
    r"(?:as|what|like|way|how) we (?:always|usually|normally|discussed|agreed|decided|talked about|did (?:it )?(?:last|before|for))|(?:like|as) last (?:time|quarter|sprint|month|week)|the usual (?:way|drill|thing|stuff|suspects)|you know the (?:drill|one)",
    "老规矩|老样子|老办法|老套路|按惯例|照旧|[和跟像照]上次|上次(?:说|讲|讨论|会上|那)|之前(?:说|讨论|定|约定)|会上(?:说|定)|你懂的",
);
static WORD: Cue = Cue::new("", r"\b[A-Za-z][A-Za-z0-9]*\b");
/// Chinese code names are taken from myth, the sky and animals, whose characters business words seldom have.
static CHINESE_NAME: Cue = Cue::new(
    "",
    concat!(
        "盘古|伏羲|女娲|昆仑|北斗|太极|八卦|悟空|哪吒|夸父|后羿|神农|轩辕|鲁班|诸葛|方舟|灯塔|磐石|烽火|长城|泰山|火种|雷神|雷霆|闪电|飓风|极光|曙光|破晓|启明|猎户|银河|魔方|罗盘|蜂巢|水滴|瑶光|紫微|乾坤|洞庭|珠峰|红线|彩虹",
        "|天[枢璇玑权眼网工河穹宫机狼池镜启盾鹰马琴秤梭]|星[河辰云火链海图轨尘舰桥盾]|[一-龥][鲸鹰龙凤虎豹狼雀鹏麟鸾鹤鲲凰隼獬犀鹿蚁燕鸟狐熊豚象鸽]|[玄鲲麒凤鲸鹰][一-龥]"
    ),
);
static CHINESE_PLAIN: Cue = Cue::new("", "[对抽印现想形气镜]象|[水接恐]龙|菜鸟|蚂蚁");

pub(super) struct Term {
    pub name: String,
    pub is_defined: bool,
    weight: usize,
    /// A phrase such as "our house style", and no name.
    is_phrase: bool,
}

pub(super) struct Terms {
    /// In the order in which they appear. Those that an agent can look up are left out.
    pub all: Vec<Term>,
    pub is_insider: bool,
    bonus: usize,
    needed: usize,
}

impl Terms {
    pub(super) fn of(text: &Text, is_question: bool) -> Self {
        let mut found = names(text);
        let anchors = text.anchors();
        let loose = if anchors < 2 { SURE } else { 2 };
        for (cue, weight) in [
            (&HOUSE_PRACTICE, SURE),
            (&HOUSE_TOOL, SURE),
            (&OUR_PRACTICE, loose),
            (&SHARED_PAST, loose),
        ] {
            found.extend(cue.ranges(&text.bare).map(|at| (at, weight, true)));
        }
        found.sort_by_key(|(at, ..)| at.start);

        let literals =
            text.literals.iter().map(|at| &text.lower[at.clone()]).filter(|it| !is_one_word(it));
        let blocks = text.blocks.concat().to_ascii_lowercase();
        let in_code: HashSet<_> = literals
            .chain([&*blocks])
            .flat_map(|it| it.split(|c: char| !c.is_alphanumeric()))
            .collect();
        let (mut all, mut places, mut findable) =
            (Vec::<Term>::new(), HashMap::new(), HashSet::new());
        let mut phrase_end = 0;
        for (at, weight, is_phrase) in found {
            if is_phrase && at.start < std::mem::replace(&mut phrase_end, at.end) {
                continue;
            }
            let key = text.lower[at.clone()].trim_end_matches('s');
            let index = *places.entry(key).or_insert_with(|| {
                all.push(Term {
                    name: text.prose[at.clone()].into(),
                    is_defined: false,
                    weight,
                    is_phrase,
                });
                all.len() - 1
            });
            let term = &mut all[index];
            term.weight = term.weight.max(weight);
            term.is_defined |=
                if is_phrase { is_spelled_out(text, &at) } else { is_defined(text, &at) };
            if is_pointed_to(text, &at, is_phrase) || in_code.contains(&text.lower[at]) {
                findable.insert(index);
            }
        }
        // A name may be defined where it does not look like one: at the start of a line, or in lower case.
        for at in WORD.ranges(&text.bare) {
            if let Some(&index) = places.get(text.lower[at.clone()].trim_end_matches('s')) {
                all[index].is_defined |= is_defined(text, &at);
            }
        }
        let kept = |(index, term): &(usize, Term)| {
            term.weight > 0 && (term.is_defined || !findable.contains(index))
        };
        let mut all =
            Vec::from_iter(all.into_iter().enumerate().filter(kept).map(|(_, term)| term));
        // "Our ZQX format" is as well explained as ZQX is.
        let is_any_defined = all.iter().any(|term| term.is_defined && !term.is_phrase);
        all.iter_mut()
            .filter(|term| term.is_phrase)
            .for_each(|term| term.is_defined |= is_any_defined);

        let is_insider = INSIDER.is_in(&text.bare)
            || all.iter().any(|term| term.is_phrase && term.weight == SURE);
        let is_ours = OURS.is_in(&text.bare);
        let bonus = if is_insider { 2 } else { usize::from(is_ours) };
        // Beside much that can be looked up, or in a question about the world, a strange name is seldom the crux.
        let is_incidental = !is_insider && (anchors > 1 || is_question && !is_ours);
        let needed = if is_incidental { 2 * SURE - 1 + text.length() / 300 } else { SURE };
        Self { all, is_insider, bonus, needed }
    }

    fn add_up<'a>(&self, terms: impl Iterator<Item = &'a Term>) -> bool {
        let weight: usize = terms.map(|term| term.weight).sum();
        weight > 0 && weight + self.bonus >= self.needed
    }

    /// The prompt rests on what only the user knows, explained or not.
    pub(super) fn are_private(&self) -> bool {
        self.add_up(self.all.iter())
    }

    pub(super) fn are_unexplained(&self) -> bool {
        self.add_up(self.all.iter().filter(|term| !term.is_defined))
    }

    /// The names, or if there are none the phrases.
    pub(super) fn undefined(&self) -> Vec<String> {
        let open = |is_phrase| {
            let terms =
                self.all.iter().filter(move |term| !term.is_defined && term.is_phrase == is_phrase);
            Vec::from_iter(terms.take(50).map(|term| term.name.clone()))
        };
        Some(open(false)).filter(|names| !names.is_empty()).unwrap_or_else(|| open(true))
    }
}

fn is_one_word(literal: &str) -> bool {
    literal.trim_matches('`').chars().all(char::is_alphanumeric)
}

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
fn names(text: &Text) -> Vec<(Range<usize>, usize, bool)> {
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
        let weight =
            if OURS_BEFORE.is_in(left) || PRACTICE_NEXT.is_in(right) || is_defined(text, &at) {
                SURE
            } else if is_label(left, right) {
                0
            } else if NOUN_NEXT.is_in(right) {
                2 + usize::from(is_strange)
            } else {
                usize::from(is_strange)
                    * if INSIDER.is_in(before(bare, at.start, 200)) { 2 } else { 1 }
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
        r#"(?:\b(?:says?|shows?|prints?|returns?|reads?|text|label|title|message|word|string|from|to|with|error|typo)|显示|提示|返回|输出|改[成为]|文案|标题|报错|把):? ?["'「]$"#,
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
    if word.len() < 2 || !is_capital && !is_code_name {
        return None;
    }
    let (left, right) = (before(&text.bare, at.start, 40), after(&text.bare, at.end, 40));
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
    let has_noun = NOUN_NEXT.is_in(right);
    let has_article = left.ends_with("the ") || left.ends_with("new ");
    let is_first = left
        .trim_end_matches([' ', '-', '*', '#', '>'])
        .chars()
        .next_back()
        .is_none_or(|c| ".!?:\n".contains(c));
    let is_camel =
        word[1..].contains(|c: char| c.is_ascii_uppercase()) && !is_acronym && !is_shouted;
    Some(if !is_capital {
        if has_noun { 2 + usize::from(is_ours) } else { 0 }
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
    } else if is_first || is_shouted || has_english_ending(lower) {
        0
    } else {
        1 + usize::from(has_article)
    })
}

fn has_english_ending(word: &str) -> bool {
    ["tion", "ment", "ing", "ity", "ness", "ance", "ence", "ly", "able", "ical"]
        .iter()
        .any(|end| word.ends_with(end))
}
