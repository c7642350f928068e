//! What a finding's own words and paths show, so that nothing rests on a flag that its reviewer forgot.

use std::sync::LazyLock;

use regex::Regex;

use super::finding::Stance;

/// Matches lower-case text. English words match from their start, and Chinese anywhere.
fn any_of(english: &[&str], chinese: &str) -> Regex {
    let pattern = format!(r"(?-u:\b)({})|{chinese}", english.join("|").replace(r"\b", r"(?-u:\b)"));
    Regex::new(&pattern).expect("the pattern is fixed")
}

static SECURITY: LazyLock<Regex> = LazyLock::new(|| {
    any_of(
        &[
            r"security|insecure|vulnerab|exploit|attacker|cve-|xss\b|csrf\b|ssrf\b|rce\b|idor\b|cors\b",
            r"(sql|command|shell|code|html|header|prompt|template|log)[ -]injection|(path|directory) traversal",
            r"(un)?auth(entic|ori[sz]|n\b|z\b|\b)|access control|privilege|permission check|open redirect",
            r"password|credential|secrets?\b|(api|private)[ _-]key|(access|session|bearer|refresh|reset) token|jwt\b",
            r"(un)?encrypt|plaintext|tls\b|(un)?saniti[sz]|personal data|pii\b|data leak",
        ],
        "安全漏洞|安全风险|漏洞|(sql|命令|代码) ?注入|越权|鉴权|认证|密码|密钥|凭证|泄露|明文|加密|跨站",
    )
});

static NO_RETURN: LazyLock<Regex> = LazyLock::new(|| {
    any_of(
        &[
            r"schemas?\b|migrat(e|ion)|backfill|irreversibl|cannot be undone|data loss",
            r"(alter|drop|create|truncate) (table|column|index)|(foreign|primary) key|not null\b|unique (constraint|index)",
            r"(add|drop|rename|remove|delete|split|change)s? ([^ \n]+ ){0,3}columns?\b|(drop|rename)s? ([^ \n]+ ){0,2}table\b",
            r"breaking change|(wire|file|storage|message|on-disk) format|protocol\b|protobuf",
            r"(public|exported) (api|signature|interface|function|method|type)|api (contract|version)",
        ],
        "表结构|迁移|(删除|新增|增加|添加|修改|重命名).{0,12}字段|删表|协议|(公共|公开|对外)(接口| ?api)|不可逆|不兼容",
    )
});

static LASTING_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(^|[/._-])(migrations?|migrate|alembic|schemas?|protos?|openapi|swagger)([/._-]|$)|\.(sql|prisma|graphql|gql|thrift|avsc)$";
    Regex::new(pattern).expect("the pattern is fixed")
});

pub(super) fn of_security(text: &str) -> bool {
    SECURITY.is_match(&text.to_lowercase())
}

/// Whether it is about a schema, a protocol or a public signature.
pub(super) fn of_no_return(text: &str, places: &[String]) -> bool {
    NO_RETURN.is_match(&text.to_lowercase())
        || places.iter().any(|it| LASTING_PATH.is_match(&file(it)))
}

/// A place without its line, in lower case.
pub(super) fn file(place: &str) -> String {
    place.split([':', '#']).next().unwrap_or_default().trim().to_lowercase()
}

/// By the verb that the text starts with.
pub(super) fn stance(text: &str) -> Option<Stance> {
    let text = text.to_lowercase();
    let first = text.split(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
    let is_among = |verbs: &str| {
        verbs
            .split(' ')
            .any(|verb| if verb.is_ascii() { first == verb } else { first.starts_with(verb) })
    };
    [
        (Stance::Add, "add more introduce enable increase raise 增加 添加 新增 启用 提高"),
        (Stance::Remove, "remove less drop delete disable decrease reduce lower avoid 删除 移除 去掉 禁用 降低 减少"),
        (Stance::Change, "change replace 修改 替换"),
        (Stance::Keep, "keep 保留 保持"),
    ]
    .into_iter()
    .find_map(|(stance, verbs)| is_among(verbs).then_some(stance))
}
