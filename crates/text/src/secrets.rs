//! Takes secrets out of text. Doing so twice changes nothing more, and no line is added or lost.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::bytes::{Captures, Regex, RegexBuilder};

/// What is left in place of a secret.
pub const MARK: &str = "[redacted]";

/// Tokens that their issuers made recognisable. Each starts with a literal, which keeps a search of clean text fast.
const TOKENS: &[&str] = &[
    r"A[KS]IA[0-9A-Z]{16}\b",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_\w{30,}",
    r"glpat-[\w-]{20,}",
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}",
    r"sk-[A-Za-z0-9]{32,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"whsec_[A-Za-z0-9]{24,}",
    r"xox[abeprs]-[0-9][A-Za-z0-9-]{10,}",
    r"xapp-[0-9][A-Za-z0-9-]{20,}",
    r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    r"AIza[\w-]{35,}",
    r"ya29\.[\w-]{30,}",
    r"GOCSPX-[\w-]{24,}",
    r"npm_[A-Za-z0-9]{36,}",
    r"pypi-AgE[\w-]{40,}",
    r"hf_[A-Za-z0-9]{34,}",
    r"dop_v1_[a-f0-9]{64}",
    r"SG\.[\w-]{22}\.[\w-]{43}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{6,}\.[\w-]{8,}",
];

/// A key that was cut short has no last line, so it is the body that is matched: long runs of base64 and the headers
/// of an encrypted key, parted as in a file or in a string of code, then a short last run before the closing line.
const PRIVATE_KEY: &str = r#"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:[\s"',+>\#]|\\[rn]?)*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*))+(?:(?:[\s"',>\#A-Za-z0-9+/=]|\\[rn]?){0,80}-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)?"#;

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

static UNMISTAKABLE: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!("{}|{PRIVATE_KEY}", TOKENS.join("|"))));

static WHOLE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let line = "[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----";
    compile(&format!(r"-----BEGIN {line}[\sA-Za-z0-9+/=\\]+-----END {line}"))
});

static IN_URL: LazyLock<Regex> = LazyLock::new(|| compile(r#"://[^\s/:@"']*:([^\s/"']+)@"#));

static IN_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?i)authorization["']?[ \t]*[:=][ \t]*["']?(?:bearer|basic|token)[ \t]+([\w.~+/=-]{6,})|\bbearer[ \t]+([\w.~+/=-]{16,})"#,
    )
});

const NAMES: &str = "pass(?:word|wd|phrase)|[_-]pass|pwd|secret_key_base|secret|token|credentials?|(?:api|access|secret|private|account|signing|encryption)[_ -]?key";

/// The groups are the name, the sign, and the value in double, single or no quotes.
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(
        r#"(?i)({NAMES}|(?u:密码|密钥|令牌))(?:\\?["'`]|\*\*)?[ \t]*(:=|=>|[:=]|(?u:：|是)|[ \t]is[ \t])(?:\*\*[ \t])?[ \t]*(?:\\?"([^"\n]*[^"\n\\])\\?"|'([^'\n]+)'|`?([!\#-&(-_a-~]+))"#
    ))
});

static AS_FLAG: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r#"(?i)--[a-z-]*(?:{NAMES})[ \t]+["']?([!\#-&(-_a-~]+)"#)));

/// Places where only a secret stands: an XML element, a cookie, and the flags of two common programs.
static IN_PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let places = [
        &format!(r"(?i:<[\w.-]*(?:{NAMES})>)([^<\s]+)</"),
        r#"(?i:\bcookie):[ \t]*([\w.-]+=[^\s"';]{8,}(?:; ?[\w.-]+=[^\s"';]*)*)"#,
        r#"\bcurl\b[^\n|]{0,200}?[ \t](?:-u|--user)[ \t]*["']?[^\s:]+:([^\s"'`]+)"#,
        r#"\b(?:mysql|mariadb)\w*\b[^\n|;&]{0,200}?[ \t]-p["']?([^\s"'`]+)"#,
    ];
    compile(&places.join("|"))
});

static NAME: LazyLock<Regex> = LazyLock::new(|| compile(&format!("(?i)(?:{NAMES})$")));

/// For source code: hides only what cannot be anything but a secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    hide(text, unmistakable(text).collect()).0
}

/// For prose: also hides what its surroundings call a secret. Gives the number hidden.
pub fn redact(text: &str) -> (Cow<'_, str>, usize) {
    redact_where(text, |_| true)
}

/// For a key or a tag, where a colon without a space parts words, as in `token:refresh-v2`.
pub fn redact_name(name: &str) -> (Cow<'_, str>, usize) {
    redact_where(name, |sign| !sign.starts_with(':') || sign[1..].starts_with([' ', '=']))
}

/// `assigns` is given the text from a sign such as `=` on.
fn redact_where(text: &str, assigns: fn(&str) -> bool) -> (Cow<'_, str>, usize) {
    let bytes = text.as_bytes();
    let mut found: Vec<_> = unmistakable(text).collect();
    found.extend(WHOLE_KEY.find_iter(bytes).map(|it| it.range()));
    let is_real = |range: &Range<usize>| !is_placeholder(&text[range.clone()]);
    let inner = |found: Captures| found.iter().skip(1).flatten().next().map(|it| it.range());
    found.extend(IN_URL.captures_iter(bytes).filter_map(inner).filter(is_real));
    found.extend(IN_PLACE.captures_iter(bytes).filter_map(inner).filter(is_real));
    let in_headers = IN_HEADER.captures_iter(bytes).filter_map(inner);
    found.extend(in_headers.filter(is_real).filter(|it| !is_word(&text[it.clone()])));
    let flags = AS_FLAG.captures_iter(bytes).filter_map(inner);
    found.extend(flags.filter(is_real).filter(|it| looks_random(&text[it.clone()])));
    let has_sign = |it: &Captures| it.get(2).is_some_and(|sign| assigns(&text[sign.start()..]));
    found.extend(
        ASSIGNED.captures_iter(bytes).filter(has_sign).filter_map(|it| assigned(text, &it)),
    );
    hide(text, found)
}

/// Whether a field of this name, as in JSON, holds a secret when it holds `value`.
pub fn is_secret_field(name: &str, value: &str) -> bool {
    NAME.is_match(name.as_bytes()) && !is_placeholder(value) && !value.contains(' ')
}

fn unmistakable(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    // "task-" ends as a key begins. An escaped line end or a percent code is no part of a word.
    let starts_a_word = move |at: usize| match bytes[..at] {
        [.., b'\\', _] | [.., b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric() || bytes[at] == b'-',
    };
    UNMISTAKABLE.find_iter(bytes).map(|it| it.range()).filter(move |it| starts_a_word(it.start))
}

fn assigned(text: &str, found: &Captures) -> Option<Range<usize>> {
    let (name, sign) = (found.get(1)?.range(), &text[found.get(2)?.range()]);
    if let Some(quoted) = found.get(3).or(found.get(4)) {
        let value = &text[quoted.range()];
        let is_password = text[name].to_lowercase().contains("pass");
        let is_secret =
            is_password || looks_random(value) || !value.contains(' ') && value.len() > 7;
        return (is_secret && !is_placeholder(value)).then(|| quoted.range());
    }
    let bare = found.get(5)?.range();
    // The shell's variable holds a folder.
    if text[name.clone()].eq_ignore_ascii_case("pwd") && text[bare.clone()].starts_with('/') {
        return None;
    }
    let value = text[bare.clone()].trim_end_matches(['.', ',', ';', ')', '}', '\\']);
    let is_code = value.starts_with(['=', ':']) || value.contains('(') || value.ends_with('[');
    if is_placeholder(value) || is_code {
        return None;
    }
    let is_password = text[name].to_lowercase().contains("pass");
    let rest = text[bare.end..].trim_start_matches([' ', '\t', '\r']);
    let ends_the_line = rest.is_empty() || rest.starts_with('\n');
    // After a colon there is as often a sentence as a value.
    let is_secret = looks_random(value)
        || sign == "=" && (is_password || value.len() > 7)
        || sign == ":" && is_password && ends_the_line;
    is_secret.then(|| bare.start..bare.start + value.len())
}

fn is_word(value: &str) -> bool {
    let mut letters = value.trim_end_matches('.').chars().skip(1);
    value.split('-').all(|part| part.len() < 20)
        && letters.all(|c| c.is_ascii_lowercase() || c == '-')
}

fn looks_random(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    let is_long = value.len() >= 24 && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    !value.contains(' ') && (value.len() >= 6 && is_mixed || is_long)
}

/// What stands where a secret would, or says where one is kept.
fn is_placeholder(value: &str) -> bool {
    const STARTS: &[&str] = &[
        "${",
        "$(",
        "<",
        "{",
        "%s",
        "[redacted",
        "~/",
        "./",
        "http://",
        "https://",
        "process.env",
        "os.environ",
        "env.",
        "secrets.",
        "your",
        "...",
    ];
    const WORDS: &[&str] =
        &["true", "false", "null", "none", "nil", "required", "optional", "string", "password"];
    let lower = value.to_lowercase();
    let is_capitals = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    STARTS.iter().any(|start| lower.starts_with(start))
        || WORDS.contains(&lower.as_str())
        || lower.chars().all(|c| matches!(c, '*' | 'x' | '.' | '…'))
        || value
            .strip_prefix('$')
            .is_some_and(|name| name.chars().all(|c| c == '_' || c.is_ascii_alphabetic()))
        || value.contains('_') && is_capitals(value)
}

fn hide(text: &str, mut ranges: Vec<Range<usize>>) -> (Cow<'_, str>, usize) {
    if ranges.is_empty() {
        return (text.into(), 0);
    }
    ranges.sort_by_key(|range| range.start);
    let (mut hidden, mut done, mut count) = (String::with_capacity(text.len()), 0, 0);
    for range in ranges {
        if range.start >= done {
            hidden.push_str(&text[done..range.start]);
            hidden.push_str(MARK);
            (done, count) = (range.start, count + 1);
        }
        let end = range.end.max(done);
        hidden.extend(text[done..end].matches('\n'));
        done = end;
    }
    hidden.push_str(&text[done..]);
    (hidden.into(), count)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Put together here, so that no scanner takes this file for a leak.
    fn token(prefix: &str, length: usize) -> String {
        prefix.chars().chain("A1B2C3D4".chars().cycle().take(length)).collect()
    }

    #[test]
    fn known_tokens_are_hidden_in_prose_and_in_code() {
        let jwt = [token("eyJ", 12), token("eyJ", 20), token("", 30)].join(".");
        let shapes = [("ghp_", 36), ("AKIA", 16), ("sk-ant-", 40), ("xoxb-1", 20), ("AIza", 35)];
        for secret in shapes.map(|(prefix, length)| token(prefix, length)).into_iter().chain([jwt])
        {
            let text = format!("用{secret}登录");
            assert_eq!(redact(&text), ("用[redacted]登录".into(), 1));
            assert_eq!(mask(&text), "用[redacted]登录");
        }
    }

    #[test]
    fn a_private_key_goes_and_its_lines_stay() {
        let (kind, body) = ("RSA PRIVATE KEY-----", token("", 64));
        let key = format!("a\n-----BEGIN {kind}\r\n{body}\r\n{body}\nQQ==\n-----END {kind}\nb");
        assert_eq!(mask(&key), "a\n[redacted]\n\n\n\n\nb");
        assert_eq!(mask(&format!("-----BEGIN {kind}\\n{body}\\n{body} cut")), "[redacted] cut");
        let parser = format!("if line == \"-----BEGIN {kind}\" {{ read() }}");
        assert_eq!(mask(&parser), parser);
    }

    #[test]
    fn what_is_called_a_secret_is_hidden_only_in_prose() {
        for (text, secret) in [
            ("postgres://app:p@ss@db/main", "p@ss"),
            ("password = hunter", "hunter"),
            ("DB_PASSWORD=swordfish make test", "swordfish"),
            ("password: swordfish\r\nuser: x", "swordfish"),
            (r#"{"password": "two words"}"#, "two words"),
            ("the password is hunter2.", "hunter2"),
            ("api_key: 9f8e7d6c5b", "9f8e7d6c5b"),
            ("curl -H 'Authorization: Bearer abc123def'", "abc123def"),
            ("login --token abc123def now", "abc123def"),
            ("**Password:** hunter2xyz", "hunter2xyz"),
            ("Server=x;Pwd=hunter2xyz;", "hunter2xyz"),
            ("secret_key_base: 3f9a8b7c6d5e", "3f9a8b7c6d5e"),
            ("<db.password>hunter</db.password>", "hunter"),
            ("curl -sS -u bob:hunter https://x", "hunter"),
            ("mysql -u root -phunter app", "hunter"),
            ("Cookie: session=abcdef123456; a=b", "session=abcdef123456; a=b"),
            ("数据库密码：abc123def。", "abc123def"),
        ] {
            assert_eq!(redact(text), (text.replace(secret, MARK).into(), 1));
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn talk_about_secrets_stays() {
        for text in [
            "the token: see docs",
            "fixed in 2d22296aa1b2c3d4e5f60718293a4b5c6d7e8f90",
            "password = $DB_PASSWORD, token = process.env.TOKEN",
            "The password is stored in the vault; password: ask the team",
            "let token = next_token(); if password == other",
            "send Authorization: Bearer <token>, as bearer authentication-scheme says",
            "max_tokens=4096 at http://localhost:8080/a@b",
            "PWD=/home/ada2/src; mysql -u root -p app; curl -u bob:$PASS x; mkdir -pv a",
            "task-0123456789abcdef0123456789abcdef",
        ] {
            assert!(matches!(redact(text), (Cow::Borrowed(_), 0)), "{}", redact(text).0);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_text_keeps_its_lines(
            text in "(password|token|密码|：|[=:\"' \n@]|://|Bearer |ghp_|[a-z0-9]{1,40}|é){0,20}"
        ) {
            prop_assert_eq!(redact(&text).0.matches('\n').count(), text.matches('\n').count());
        }
    }
}
