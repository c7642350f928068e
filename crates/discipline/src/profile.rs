//! Tells from a task's words, in English or Chinese, what kind of work it is and how much care it needs.

use std::collections::{HashMap, HashSet};

use flowsmith_protocol::TaskKind;
use serde::Serialize;

use crate::prompt::{
    signs::{CRITERION, PROHIBITION, VAGUE},
    text::{Cue, KNOWN, Text, after, before, is_han, main_words, sentences, stems},
};

/// A task says what it is near its start; the rest of a long one is pasted material.
const READ_BYTES: usize = 32 * 1024;

static SECURITY: Cue = Cue::new(
    "auth|auth[nz]|o?auth2?|authenticat~|authori[sz]ation|log-?in|sign[ -]?in|passwords?|credentials?|secrets?|jwt|sso|saml|oidc|mfa|2fa|rbac|acl|permissions|access control|(?:access|refresh|session|api|bearer|reset) (?:tokens?|keys?)|session cookies?|encrypt~|decrypt~|crypto~|tls|security|vulnerab~|cve|xss|csrf|ssrf|(?:sql|command) injection|pii|gdpr",
    "认证|鉴权|授权|登录|密码|密钥|凭证|权限|加密|解密|漏洞|安全(?:性|问题|审|加固|风险|策略)|sql ?注入|越权|隐私|脱敏",
);
static HARD_TO_UNDO: Cue = Cue::new(
    r"payments?|billing|refunds?|payouts?|invoicing|stripe|paypal|credit cards?|checkout (?:flow|service|process)|public (?:api|interface|sdk)s?|breaking changes?|wire (?:format|protocol)|(?:schema|database|data|db) migrations?|migrate (?:[a-z]+ ){0,3}(?:database|schema|data|tables?)|(?:drop|alter|truncate) (?:[a-z^]+ ){0,3}(?:tables?|columns?|database)|(?:delete|purge|wipe) (?:[a-z]+ ){0,2}(?:data|accounts|users|records)|(?:production|prod) (?:data|database|db|cluster|servers?)|core (?:module|engine|logic|library|service)|re-?architect~|irreversibl~",
    "支付|退款|扣款|计费|结算|转账|资金|对外接口|公开接口|(?:公共|公开|对外) ?api|不兼容|数据库?迁移|迁移数据|表结构|删库|删表|生产(?:环境|库|数据)|线上数据|核心(?:模块|逻辑|链路|服务|引擎)|架构(?:重构|调整|升级)|不可逆",
);
static FRONTEND: Cue = Cue::new(
    "front-?end|full[ -]stack|ui|ux|css|html|react|vue|svelte|angular|tailwind|buttons?|modals?|dialogs?|layout|pages?|forms?|navbar|sidebar|dark mode|responsive|accessibility|tsx|jsx|scss",
    "前端|全栈|页面|界面|按钮|样式|弹窗|布局|表单|组件|小程序|暗色",
);
static DATA: Cue = Cue::new(
    "databases?|db|schemas?|sql|postgres~|mysql|sqlite|mongo~|etl|warehouse|migrations?|columns?|quer(?:y|ies)|datasets?|backfill|parquet|spark|dbt",
    "数据库|数据表|表结构|字段|索引|数仓|数据迁移|数据清洗|慢查询|分库|分表",
);
static INFRASTRUCTURE: Cue = Cue::new(
    "docker~|kubernetes|k8s|helm|terraform|ansible|ci|deploy~|nginx|aws|gcp|infra~|github actions|monitoring|prometheus|grafana|load balancer|dns|systemd",
    "部署|运维|容器|集群|流水线|监控|告警|镜像|负载均衡|基础设施|扩容",
);
static BACKEND: Cue = Cue::new(
    "back-?end|apis?|endpoints?|servers?|services?|microservices?|handlers?|middleware|queues?|workers?|cach(?:e|ing)|grpc|graphql|architecture|concurrency|rate limit~|webhooks?|parser|cli",
    "后端|接口|服务|中间件|队列|缓存|架构|并发|限流",
);
/// Edits that are small whatever the project.
static SMALL: Cue = Cue::new(
    r"typos?|misspel~|spelling|one-lin~|single line|(?:add|fix|update|remove|correct|reword) (?:an?|the|this) (?:[a-z]+ )?(?:comment|docstring|log (?:line|message)|error message|label|link|tooltip|placeholder)|unused (?:import|variable)s?|rename (?:the |a )?(?:local|variable)|bump the version|copyright year|trailing whitespace|(?:button|label) (?:text|colou?r)",
    "错别字|拼写|笔误|一行(?:代码|注释|日志)|(?:加|改|补)[一个条句下]{0,2}注释|文案|未使用的|变量名|版本号",
);
static WIDE: Cue = Cue::new(
    "all|every~|across|throughout|whole|entire|codebase|refactor~|redesign~|rewrite|migrat~|implement~|build|feature|checker|support|detect~|also|then",
    "所有|全部|整个|全局|各个|重构|重写|迁移|实现|功能|检查器|支持|另外|然后|顺便",
);
static APPROACH: Cue = Cue::new(
    r"using|by [a-z]+ing|via|instead of|rather than|switch~ (?:from|to)|replace [^.\n]+ with|(?:migrate|port|move) [^.\n]+ to|based on|backed by|use (?:an?|the)",
    "使用|采用|改用|基于|通过.+(?:实现|来)|换成|替换为|迁移到|而不是|用.+(?:实现|来|做)",
);
static FIXES_TESTS: Cue = Cue::new(
    r"(?:failing|broken|flaky|red|failed) (?:[a-z0-9^]+ )?(?:tests?|specs?|ci|suite)|(?:tests?|specs?|ci|suite|pytest|jest)(?: in \S+)? (?:(?:is|are|keeps?|now|still|started|has been|have been) )*(?:fail~|broken|red|flaky)|(?:fix|repair) (?:(?:the|all|our|these|this|unit|integration|e2e) )*(?:tests?|specs?|ci)|(?:make|get) (?:[a-z^]+ ){0,3}(?:tests?|ci|suite) (?:to )?(?:pass~|green)|test failures?",
    "(?:测试|单测|用例|ci ?)(?:用例)?[一直都又还全总是]{0,3}(?:失败|不通过|没通过|不过|挂了|报错|跑不[过通])|(?:失败|不稳定|挂掉)的(?:单元)?(?:测试|单测|用例)|修[复好一下]*(?:单元)?(?:测试|单测|用例)|让.{0,8}测试.{0,2}通过",
);
static TEST_FIRST: Cue = Cue::new("(?:write|add|with|from) (?:a |the )?failing", "先写");
/// A task that only reads says so with its first words.
static READS: Cue = Cue::new(
    "",
    r"^(?:(?:please|can you|could you|help me) )*(?:explain|describe|review|audit|analy[sz]e|investigate|find|list|summari[sz]e|compare|survey|research|inspect|identify|search (?:for|the)|count|trace|map out|look (?:for|into|through)|read|check (?:whether|if|which|every|all|each)|what|why|how|where|which)\b|^(?:请|帮我|帮忙|麻烦|全面|逐个)*(?:解释|审查|审计|评审|分析|调研|调查|查找|找出|列出|总结|对比|比较|梳理|排查|检查|统计|盘点|为什么|哪些|哪里)",
);
static WRITES: Cue = Cue::new(
    "",
    r"(?:^|[,:] ?|\b(?:and|then|please|also|to|you) )(?:fix|add|implement|write|create|build|change|update|remove|delete|rename|replace|refactor|rewrite|migrate|move|make|upgrade|bump|convert|patch|edit|modify|optimi[sz]e|improve|clean|correct|resolve|apply|port|speed|document|translate|set)\b|修复|修改|修掉|修好|添加|新增|增加|加上|补上|补充|编写|创建|删除|删掉|去掉|重构|重写|替换|升级|解决|改[成为掉正]|(?:^|[,并再后请我])(?:实现|优化|更新|迁移|写)",
);

/// What can be told of a task from its words.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Profile {
    pub kind: TaskKind,
    /// Core, payment, authentication, public or security work: hard to undo.
    pub is_risky: bool,
    /// Reversible, and likely one file.
    pub is_small: bool,
    pub is_vague: bool,
    pub names_approach: bool,
    pub fixes_tests: bool,
    pub is_read_only: bool,
    /// Three to eight where the task has so many, for recall.
    pub keywords: Vec<String>,
    /// The words behind `is_risky` or `is_small`.
    pub because: String,
}

pub fn of(task: &str) -> Profile {
    let text = Text::read(after(task, 0, READ_BYTES));
    // What a task forbids is not what it is about. Paths and identifiers do count: `src/auth/`, `refund_total`.
    let asked = without_prohibitions(&text.lower);
    let words = asked.replace('_', " ");
    let bare = without_prohibitions(&text.bare);

    let is_path = |it: &&str| it.contains(['/', '\\', '.']);
    let files: HashSet<_> =
        text.literals.iter().map(|at| &text.lower[at.clone()]).filter(is_path).collect();
    let is_read_only = READS.is_in(&bare) && !sentences(&bare).any(|it| WRITES.is_in(it));
    let is_brief = text.length() < 160 && sentences(&bare).count() < 3 && files.len() < 2;
    let small =
        SMALL.regex().find(&bare).filter(|_| is_brief && !WIDE.is_in(&bare) && !is_read_only);
    let mut risks = Vec::new();
    for found in [&SECURITY, &HARD_TO_UNDO].iter().flat_map(|cue| cue.regex().find_iter(&words)) {
        if risks.len() < 4 && !risks.contains(&found.as_str()) {
            risks.push(found.as_str());
        }
    }
    // A typo on the login page is no work on authentication.
    let is_risky = !risks.is_empty() && small.is_none() && !is_read_only;

    let kinds = [
        (TaskKind::Backend, &BACKEND, 2),
        (TaskKind::Infrastructure, &INFRASTRUCTURE, 3),
        (TaskKind::Frontend, &FRONTEND, 3),
        (TaskKind::Data, &DATA, 3),
        (TaskKind::Security, &SECURITY, 5),
    ];
    let kinds = kinds.map(|(kind, cue, weight)| (kind, cue.count(&words) * weight));
    let kind =
        kinds.into_iter().filter(|(_, weight)| *weight > 0).max_by_key(|(_, weight)| *weight);

    let subjects = main_words(&text.lower);
    let subject_count = subjects.iter().flat_map(|word| stems(word)).count();
    let fixes_tests = FIXES_TESTS.is_in(&words) && !TEST_FIRST.is_in(&words);
    static WITH: Cue = Cue::new("", r"(?:\b(?:with|use|in) |用 ?)[a-z0-9]+");
    let mut tools = WITH.ranges(&bare).filter_map(|at| bare[at].rsplit([' ', '用']).next());
    let names_technology = tools.any(|word| KNOWN.contains(word));
    let names_approach = APPROACH.is_in(&bare) || PROHIBITION.is_in(&text.bare) || names_technology;
    let is_pinned = CRITERION.is_in(&text.bare) || fixes_tests || small.is_some();
    let is_loose = VAGUE.is_in(&bare) && !names_approach && text.anchors() < 2
        || subject_count < 3 && text.anchors() == 0 && !names_approach;
    Profile {
        kind: kind.map_or(TaskKind::Unknown, |(kind, _)| kind),
        is_risky,
        is_small: small.is_some(),
        is_vague: is_loose && !is_pinned,
        names_approach,
        fixes_tests,
        is_read_only,
        keywords: keywords(&text, &subjects),
        because: if is_risky {
            risks.join(", ")
        } else {
            small.map_or("", |it| it.as_str()).into()
        },
    }
}

fn without_prohibitions(text: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for at in PROHIBITION.ranges(text) {
        // "Users without a password" and "passwords never expire" forbid nothing.
        let is_opening = before(text, at.start, 8)
            .trim_end_matches("and ")
            .trim_end_matches("but ")
            .trim_end()
            .chars()
            .next_back()
            .is_none_or(|c| !c.is_ascii_alphabetic());
        let is_manner = after(text, at.end, 16)
            .split_whitespace()
            .next()
            .is_some_and(|word| word.ends_with("ing"));
        if at.start >= end && (is_opening || is_manner || text[..at.start].ends_with('\n')) {
            kept.push_str(&text[end..at.start]);
            let clause = after(text, at.start, 200)
                .split([',', ';', '\n', '。'])
                .next()
                .and_then(|it| it.split(". ").next());
            end = at.start + clause.map_or(0, str::len);
        }
    }
    kept + &text[end..]
}

/// Literals first, then the words that are used most.
fn keywords(text: &Text, subjects: &[&str]) -> Vec<String> {
    let literals = text
        .literals
        .iter()
        .map(|at| text.prose[at.clone()].trim_matches('`'))
        .filter(|it| it.len() < 60)
        .take(3);
    let mut words = Vec::new();
    for word in subjects {
        if word.starts_with(is_han) && word.len() > 12 {
            // Most Chinese words have two characters.
            words.extend(stems(word).into_iter().step_by(2));
        } else if word.len() < 40 {
            words.push(*word);
        }
    }
    let mut counts = HashMap::<_, usize>::new();
    words.iter().for_each(|word| *counts.entry(stems(word)).or_default() += 1);
    words.sort_by_cached_key(|word| std::cmp::Reverse(counts[&stems(word)]));
    let mut seen = HashSet::new();
    let words = words.into_iter().filter(|word| {
        seen.insert(stems(word)) && (word.len() > 3 || KNOWN.contains(word) || subjects.len() < 6)
    });
    let mut chosen = HashSet::new();
    literals
        .chain(words)
        .filter(|word| chosen.insert(word.to_lowercase()))
        .take(8)
        .map(Into::into)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(task: &str) -> String {
        let it = of(task);
        let flags = [
            (it.is_risky, "risky"),
            (it.is_small, "small"),
            (it.is_vague, "vague"),
            (it.names_approach, "approach"),
            (it.fixes_tests, "tests"),
            (it.is_read_only, "reads"),
        ];
        let flags = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1);
        Vec::from_iter([it.kind.as_str()].into_iter().chain(flags)).join(" ")
    }

    #[test]
    fn a_task_is_profiled_by_its_words() {
        let cases = [
            ("Fix the typo in README.md", "unknown small"),
            ("Fix a typo on the login page", "security small"),
            ("Fix all typos across the docs", "unknown"),
            ("Build a spelling checker for commit titles", "unknown"),
            ("Show the author of each post under its title", "unknown"),
            ("Count the tokens that the lexer emits and add a total", "unknown"),
            ("Add refresh tokens to the OAuth login", "security risky"),
            ("Fix the rounding in src/billing/refund_total.py", "unknown risky"),
            ("Add a sort button. Do not touch the payment code.", "frontend approach"),
            ("Lock out users without a password", "security risky approach"),
            ("Drop the legacy_id column from the orders database", "data risky"),
            ("Cache the search endpoint using Redis", "backend approach"),
            ("Make the app faster", "unknown vague"),
            ("The unit tests are failing since Monday", "unknown tests"),
            ("Write a failing test for empty carts, then handle them", "unknown"),
            ("Audit every handler for SQL injection", "security reads"),
            ("Find the slow query and fix it so that it takes under 50 ms", "data"),
            ("Deploy the docs with Docker and nginx", "infrastructure approach"),
            ("修复 README 里的错别字", "unknown small"),
            ("给支付接口增加退款功能", "backend risky"),
            ("优化一下性能", "unknown vague"),
            ("用 Redis 实现接口限流", "backend approach"),
            ("单测跑不过，帮我修复", "unknown tests"),
            ("梳理订单模块的调用关系，不要修改代码", "unknown approach reads"),
        ];
        let wrong = Vec::from_iter(
            cases
                .iter()
                .map(|(task, want)| (task, want, marks(task)))
                .filter(|(_, want, got)| *want != got),
        );
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn it_gives_its_reasons_and_keywords() {
        let profile = of("Please retry failed refunds in src/pay.rs, and log each refund");
        assert_eq!(profile.because, "refunds, refund");
        assert_eq!(profile.keywords[..4], ["src/pay.rs", "refunds", "retry", "failed"]);
        assert_eq!(of("给订单列表增加分页").keywords, ["订单列表", "分页"]);
    }
}
