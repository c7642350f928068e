//! What the words of a prompt show about its goal, its bounds and its form.

use std::collections::HashSet;

use super::{
    explained::{self, Example, GLOSSARY},
    terms::Terms,
    text::{Cue, KNOWN, Text, after, main_words, sentences, stem_set, stems},
};

pub(crate) static ACTION: Cue = Cue::new(
    "write|create|build|make|add|implement|fix|repair|change|update|rename|replace|remove|delete|drop|refactor|rewrite|move|migrate|convert|translate|summari[sz]e|generate|draft|design|plan|review|audit|analy[sz]e|explain|describe|list|find|compare|test|check|run|set|configure|install|deploy|upgrade|bump|extract|split|merge|sort|parse|classify|calculate|compute|optimi[sz]e|improve|reduce|speed|clean|debug|investigate|document|format|produce|prepare|return|give|show|tell|send|turn|port|apply|handle|support|validate|label|tag|rank|ask|help|correct|cache|limit|enable|disable|switch|put|file|map|sync|export|import|fill|teach|suggest|recommend|brainstorm|edit|proofread|cut|store|log|wrap|stop|interview",
    "写|创建|新建|搭建|做|加|实现|修|改|更新|重命名|替换|删|去掉|移|重构|转|翻译|总结|生成|起草|设计|规划|制定|审|分析|解释|介绍|列|找|查|比较|对比|测试|运行|跑|配置|安装|部署|升级|提取|拆|合并|排|解析|分类|计算|统计|优化|提高|提升|降|整理|输出|返回|给出|同步|导[出入]|处理|校验|推荐|讲|判断|标记|润色",
);
static QUESTION: Cue = Cue::new(
    "",
    r"^(?:please )?(?:what|why|how|when|which|who|where|is|are|does|should|explain|describe|compare|teach|tell me|help me understand|(?:can|could) you (?:explain|tell|describe))\b|\b(?:difference between|i want to (?:learn|understand))\b|什么是|是什么|为什么|为何|如何|怎么|怎样|区别|原理|^请?(?:解释|介绍|讲|科普|教我)",
);
static EXPLORATION: Cue = Cue::new(
    "brainstorm~|let's (?:explore|think|imagine|figure)|explore (?:ideas|ways|options|possib~|how|what|whether)|what if|speculate|invent|novel|new ways|open-ended|come up with|nobody (?:knows|has)|in the future|might look like",
    "头脑风暴|探索|探讨|设想|畅想|脑暴|创新|全新的|可能性|未来|一起想",
);
pub(crate) static VAGUE: Cue = Cue::new(
    "improve~|optimi[sz]e|better|nicer?|clean(?:er| up| it up)|tidy|enhance|polish|moderni[sz]e|faster|speed (?:it |things )?up|somehow|something|stuff|things?|etc|whatever|properly|as needed|appropriate~|more (?:robust|scalable|efficient|modern)|user-friendly|doesn't work|not working|broken|fix (?:it|this|everything|the bugs?)",
    "优化|改进|改善|完善|提升|更好|好一点|好看|快一点|弄一?下|搞一?下|整一?下|东西|之类|等等|差不多|随便|适当|尽量|有问题|不好用|不行|不对劲",
);
pub(crate) static CRITERION: Cue = Cue::new(
    r"should|must|so that|so it|until|done when|acceptance|success|expect~|pass(?:es|ing)?|returns?|prints?|raises?|throws?|exits?|responds?|verify|ensure|make sure|instead of|(?:under|below|within|at most|at least|less than|more than|up to|exactly|to) \d+[a-z]*",
    r"应该|应当|必须|确保|保证|使得|直到|验收|预期|期望|通过|返回|抛出|而不是|不超过|至少|以内|以下|降到|达到|完成标准",
);
static CHECKABLE: Cue = Cue::new(
    r"tests?|\d+[a-z]*|exactly|returns?|prints?|raises?|throws?|exits?",
    r#"[\^"「]|测试|返回|抛出"#,
);
static FORMAT: Cue = Cue::new(
    r"json|yaml|csv|markdown|table|bullets?|bullet points|list|format|diff|patch|paragraphs?|sentences?|\d+[ -](?:words?|lines?)|function|script|class|endpoint|query|command|component|e-?mail|diagram|regex|outline|output|report|tests?|flag|button|column",
    r"表格|列表|格式|段落|句话|\d+ ?字|函数|脚本|接口|命令|组件|邮件|大纲|要点|输出|报告|测试|按钮|字段|语句",
);
static SCOPE: Cue = Cue::new(
    r"only|just the|scope|focus~|limit~|except|between|cover~|includ~|for (?:an? )?(?:beginner|junior|senior|new|non)~|audience|i know|assum~|\d+[a-z]*",
    "只|仅|范围|重点|限于|除了|包括|包含|面向|针对|初学|新手",
);
pub(crate) static PROHIBITION: Cue = Cue::new(
    "do not|don'?t|never|(?:must|should|may|shall) not|mustn't|shouldn't|without|avoid|no (?:new|extra|other|more|external|third|breaking|changes?)",
    "不要|不得|不许|不准|不允许|不可以|禁止|严禁|切勿|请勿|避免|别[改动用删加碰]|不[改动引]|不能[改动用删引影破修超]",
);
static CONSTRAINT: Cue = Cue::new(
    "must|only|keep|unchanged|at most|at least|within|constraints?|requirements?|leave|preserve|compatible|under \\d+",
    "必须|只能|只改|保持|不变|不超过|至少|以内|约束|要求|限制|兼容",
);
static SOFT: Cue = Cue::new(
    "high[ -]quality|best practices?|elegant~|professional~|beautiful~|perfect~|as (?:good|fast|simple) as possible|world-class|production-ready|clean code",
    "高质量|最佳实践|优雅|专业一点|完美|尽可能好|高大上|漂亮",
);
static PADDING: Cue = Cue::new(
    "please|kindly|basically|actually|really|very|just|maybe|perhaps|i was wondering|if (?:you don't mind|possible|that's ok~)|(?:would|could) you|thanks?|sorry|hello|hi|hey|kind of|sort of|you know|i (?:think|guess|hope)|appreciate~|honestly",
    "麻烦|你好|您好|谢谢|感谢|不好意思|其实|就是说|那个|可能|大概|如果可以|能不能|非常|真的|辛苦|拜托",
);
static ROLE: Cue = Cue::new(
    "",
    r"(?:\b(?:you are|you're|act as|acting as) (?:an?|the|my) |你是一[位名个]|扮演|作为一[位名个]|充当)[^.,。\n]*",
);
static TECHNICAL: Cue = Cue::new(
    "engineer|developer|programmer|architect|dba|sre|code|function|sql|api|bug|script|python|rust|java~|database|kubernetes",
    "工程师|程序员|架构师|开发|代码|函数|脚本|数据库|接口",
);
static UNTECHNICAL: Cue = Cue::new(
    "poet|chef|cook|novelist|lawyer|doctor|nutritionist|therapist|painter|musician|historian|pirate|poem|recipe|sonnet|diet",
    "诗人|厨师|小说家|律师|医生|营养师|画家|音乐家|首诗|菜谱|食谱",
);
static STEPS: Cue = Cue::new(
    "first|then|next|finally|afterwards|step \\d",
    r"(?m)^ *\d+[.)、]|首先|然后|接着|最后|先|第[一二三]步",
);
static ASIDE: Cue = Cue::new(
    "also|by the way|btw|while you're (?:at it|there)|unrelated|separately|plus",
    "另外|顺便|还有|此外|再帮我|对了|同时",
);
static NEW_WORK: Cue = Cue::new(
    "",
    r"^(?:(?:and|also|then|please|oh|plus|can you|could you|help me) )*(?:write|create|build|fix|translate|design|plan|draft|migrate|redesign|refactor|rewrite|upgrade|summari[sz]e|set up|book|recommend|implement|add|update|explain|make)\b|^(?:另外|顺便|还有|此外|再|然后|同时|对了|请|帮我|给我|并|还要)*(?:写|做|修复|翻译|设计|规划|制定|迁移|重构|升级|总结|搭建|推荐|实现|优化|把)",
);
/// A clause that serves the one before it.
static SUPPORT: Cue = Cue::new(
    "it|its|them|this|that|these|those|each|tests?|docs?|documentation|changelog|comments?|sure|same|accordingly|callers?",
    r"它|其|该|这|上述|测试|文档|注释|对应|相应|\^",
);
static DIALOGUE: Cue = Cue::new(
    "ask me|interview me|question me|quiz me|grill me|ask (?:clarifying|follow-up) questions|multi-turn|socratic",
    "问我|向我提问|追问|采访我|多轮|苏格拉底",
);
static DIALOGUE_CHECKS: [(&str, Cue); 4] = [
    (
        "Conclusions wait for the answers",
        Cue::new(
            r"(?:don't|do not|never) (?:give|offer|jump|conclude|answer|propose|suggest|recommend|start|write)|before (?:you )?(?:giv|answer|conclud|propos|recommend|writ|start|suggest|advis)~|only (?:then|after)|hold off",
            "先不要|先别|不要急|别急|不要直接|再给|之后再|最后再|暂不",
        ),
    ),
    (
        "Questions come one at a time",
        Cue::new(
            "one (?:question )?at a time|one by one|(?:a single|one) question (?:per|each)",
            "[每一]次只?问?[我提]?一个|逐个|逐一|一个一个",
        ),
    ),
    (
        "It stops when it knows enough",
        Cue::new(
            r"enough|until you|stop (?:asking|when|once|as soon)|at most \d+ questions",
            "足够|够了|直到|就停|停止|最多问",
        ),
    ),
    (
        "It asks only what matters",
        Cue::new(
            "only ask|ask only|only (?:what|questions|if)|(?:would|could) change|that matters?",
            "只问|只提|影响结论|改变结论|关键问题",
        ),
    ),
];
/// Demands that cannot both be met.
static OPPOSITES: [(Cue, Cue); 3] = [
    (
        Cue::new(
            "(?:be|keep it|very|extremely) (?:brief|short|concise)|in one (?:sentence|line)|as short as",
            "简短|一句话|越短越好",
        ),
        Cue::new(
            "exhaustive~|comprehensive|in (?:great|full) detail|(?:very|extremely) detailed|every detail",
            "详尽|非常详细|面面俱到|越详细越好",
        ),
    ),
    (
        Cue::new(
            "(?:only|just) (?:the )?(?:json|code)|(?:json|code) only|no explanations?",
            "只输出|不要解释",
        ),
        Cue::new("explain (?:your|each|every)", "并解释|解释每|详细解释"),
    ),
    (
        Cue::new(
            "(?:don't|do not|without) (?:chang|modif|touch|edit)~ any (?:code|files?)",
            "不要?(?:修改|改动?)任何(?:代码|文件)",
        ),
        Cue::new("", r"^(?:please )?(?:refactor|rewrite|implement)\b|^请?(?:重构|重写)"),
    ),
];

pub(super) struct Signs {
    pub terms: Terms,
    pub example: Example,
    pub has_glossary: bool,
    pub is_chinese: bool,
    pub characters: usize,
    pub anchors: usize,
    /// How many things it speaks of.
    pub subjects: usize,
    pub names_technology: bool,
    pub has_action: bool,
    pub is_question: bool,
    pub is_exploration: bool,
    pub vague: Vec<String>,
    pub soft: Vec<String>,
    pub goals: usize,
    pub has_criterion: bool,
    pub is_checkable: bool,
    pub has_format: bool,
    pub has_scope: bool,
    pub constraints: usize,
    pub conflict: Option<[String; 2]>,
    pub has_role: bool,
    pub is_miscast: bool,
    pub steps: usize,
    pub is_padded: bool,
    pub is_wall: bool,
    pub dialogue: Vec<(&'static str, bool)>,
}

impl Signs {
    pub(super) fn of(text: &Text) -> Self {
        let Text { bare, lower, prose, .. } = text;
        let found = |cue: &Cue| {
            let mut seen = HashSet::new();
            Vec::from_iter(
                cue.ranges(bare).map(|at| bare[at].to_owned()).filter(|it| seen.insert(it.clone())),
            )
        };
        let first = |cue: &Cue| Some(cue.regex().find(bare)?.as_str().to_owned());
        let is_question =
            sentences(bare).take(3).any(|it| QUESTION.is_in(it) && !it.starts_with("when "))
                && !NEW_WORK.is_in(bare.strip_prefix("explain").unwrap_or(bare));
        let words = main_words(lower);
        let terms = Terms::of(text, is_question);
        let is_explained = terms.are_private() && !terms.are_unexplained();
        let example = if is_explained && explained::has_instance(text) {
            Example::Given
        } else {
            explained::example(text)
        };
        let anchors = text.anchors() + text.quotes.len();
        // "Rename `a` to `b`" says when it is done.
        static EXACT_EDIT: Cue = Cue::new(
            "rename|replace|bump|remove|delete|typo|change|move|convert|translate|set",
            "重命名|替换|删|改[成为]|错别字|翻译|升级到",
        );
        let is_exact = anchors > 0 && EXACT_EDIT.is_in(bare);
        let role = ROLE.regex().find(bare);
        let is_miscast = role.is_some_and(|role| {
            let rest = &bare[role.end()..];
            let differs = |own: &Cue, other: &Cue| {
                own.is_in(role.as_str())
                    && !other.is_in(role.as_str())
                    && other.is_in(rest)
                    && !own.is_in(rest)
            };
            differs(&UNTECHNICAL, &TECHNICAL) || differs(&TECHNICAL, &UNTECHNICAL)
        });
        let lines = Vec::from_iter(sentences(lower).filter(|it| it.len() > 20));
        let is_repetitive = lines.iter().collect::<HashSet<_>>().len() * 3 < lines.len() * 2;
        let padding = PADDING.count(bare);
        let is_dialogue = DIALOGUE.is_in(bare);
        Self {
            terms,
            example,
            has_glossary: GLOSSARY.is_in(bare),
            is_chinese: text.is_chinese(),
            characters: prose.trim().chars().count(),
            anchors,
            subjects: words.iter().flat_map(|word| stems(word)).collect::<HashSet<_>>().len(),
            names_technology: words.iter().any(|word| KNOWN.contains(word)),
            has_action: ACTION.is_in(bare),
            is_question,
            is_exploration: EXPLORATION.is_in(bare),
            vague: found(&VAGUE),
            soft: found(&SOFT),
            goals: goals(bare),
            has_criterion: is_exact || example == Example::Given || CRITERION.is_in(bare),
            is_checkable: is_exact || example == Example::Given || CHECKABLE.is_in(bare),
            has_format: is_exact || FORMAT.is_in(bare) || text.anchors() > 1,
            has_scope: anchors > 0 || SCOPE.is_in(bare),
            constraints: PROHIBITION.count(bare) + CONSTRAINT.count(bare),
            conflict: OPPOSITES.iter().find_map(|(one, other)| Some([first(one)?, first(other)?])),
            has_role: role.is_some(),
            is_miscast,
            steps: STEPS.count(bare),
            is_padded: is_repetitive || padding > 3 && padding * 60 > text.length(),
            is_wall: prose.lines().any(|line| line.chars().count() > 900),
            dialogue: DIALOGUE_CHECKS
                .iter()
                .filter(|_| is_dialogue)
                .map(|(name, cue)| (*name, cue.is_in(bare)))
                .collect(),
        }
    }
}

/// Counts the requests that share no subject with what came before them. Two need a word such as "also" between them.
fn goals(bare: &str) -> usize {
    let (mut seen, mut goals, mut has_aside) = (HashSet::new(), 0, false);
    let is_item = |line: &&str| {
        line.trim_start().starts_with(|c: char| "-*•".contains(c) || c.is_ascii_digit())
    };
    let clauses = bare
        .lines()
        .filter(|line| !is_item(line))
        .flat_map(sentences)
        .flat_map(|it| it.split([',', '、']))
        .flat_map(|it| it.split(" and "));
    let mut follows_aside = false;
    for clause in clauses.map(str::trim) {
        let subjects = stem_set(clause);
        let is_aside = ASIDE.is_in(after(clause, 0, 30));
        let is_new = subjects.is_disjoint(&seen)
            && !subjects.is_empty()
            && (goals == 0 || !SUPPORT.is_in(clause));
        if is_new && NEW_WORK.is_in(clause) {
            has_aside |= goals > 0 && (is_aside || follows_aside);
            goals += 1;
        }
        follows_aside = is_aside;
        seen.extend(subjects);
    }
    if goals > 2 || has_aside { goals } else { 1 }
}
