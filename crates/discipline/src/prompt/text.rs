//! Reads English and Chinese text: its prose, its literals, its main words, and the cues in it.

use std::{
    collections::HashSet,
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use regex::Regex;

use crate::markdown::short;

/// Patterns for lower-case text. The English ones match whole words, and `~` in them is the rest of a word.
pub(crate) struct Cue {
    english: &'static str,
    anywhere: &'static str,
    regex: OnceLock<Regex>,
}

impl Cue {
    pub(crate) const fn new(english: &'static str, anywhere: &'static str) -> Self {
        Self { english, anywhere, regex: OnceLock::new() }
    }

    pub(crate) fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let english = (!self.english.is_empty()).then(|| format!(r"\b(?:{})\b", self.english));
            let anywhere = (!self.anywhere.is_empty()).then(|| self.anywhere.to_owned());
            let pattern = Vec::from_iter(english.into_iter().chain(anywhere)).join("|");
            // An ASCII boundary also parts a Latin word from the Chinese around it.
            let pattern = pattern.replace(r"\b", r"(?-u:\b)").replace('~', "[a-z]*");
            Regex::new(&pattern.replace(r"\d", "[0-9]")).expect("cues are valid patterns")
        })
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    pub(crate) fn count(&self, text: &str) -> usize {
        self.regex().find_iter(text).count()
    }

    pub(crate) fn ranges<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex().find_iter(text).map(|found| found.range())
    }
}

/// The words of a file under `lists/`, without its `#` lines.
pub(crate) fn list(file: &'static str) -> HashSet<&'static str> {
    file.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

pub(crate) static STOP: LazyLock<HashSet<&str>> =
    LazyLock::new(|| list(include_str!("lists/stop.txt")));
/// Well-known technologies, products, standards and abbreviations.
pub(crate) static KNOWN: LazyLock<HashSet<&str>> =
    LazyLock::new(|| list(include_str!("lists/known.txt")));

/// Code spans, addresses, paths, file names, flags and identifiers.
static LITERAL: Cue = Cue::new(
    "",
    concat!(
        r"`[^`\n]+`|https?://[!#-'*-;=?-}]*[A-Za-z0-9/]|\B--[a-z][a-z0-9-]+",
        r"|(?:\b[A-Za-z]:)?(?:[A-Za-z0-9_.@*-]*[/\\])+[A-Za-z0-9_.*-]*[A-Za-z0-9_*/]",
        r"|\b[A-Za-z_][A-Za-z0-9_-]*(?:(?:\.|::)[A-Za-z_][A-Za-z0-9_]+)+(?:\(\))?|\b[A-Za-z0-9_-]{2,}\.[chmr]\b",
        r"|\b[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+|\b[A-Za-z_][A-Za-z0-9_]*\(\)|\b[a-z]{2,}[A-Z][A-Za-z0-9]*",
        r"|\b(?:Makefile|Dockerfile|README|CHANGELOG)\b"
    ),
);
static QUOTE: Cue =
    Cue::new("", r#""[^"\n]+"|「[^」\n]+」|《[^》\n]+》|【[^】\n]+】|\B'[^'\n]+'\B"#);
/// Chinese words and particles that say nothing of a task's subject.
static FILLER: Cue = Cue::new(
    "",
    concat!(
        "麻烦|帮我|帮忙|能不能|可不可以|可以|一下|一个|一些|这个|那个|我们|你们|我想|想要|需要|希望|谢谢|然后|但是|因为|所以|如果",
        "|现在|目前|已经|应该|必须|不要|不能|时候|什么|怎么|如何|为什么|进行|使用|实现|添加|增加|新增|修改|改动|修复|优化|改进|问题|东西|有点|好像|感觉|看看",
        "|[的了吗呢吧啊呀把被给在和与或及是有我你他它这那请让就都也很太还又再个些里从对将并写做改加到为不别]"
    ),
);

pub(crate) fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

/// `prose`, `lower` and `bare` have the same offsets.
pub(crate) struct Text {
    /// Without fenced blocks, each of which leaves a line of three backticks.
    pub prose: String,
    pub lower: String,
    /// Lower case, with each literal as a run of `^`, so that no cue is found inside one.
    pub bare: String,
    pub blocks: Vec<String>,
    pub literals: Vec<Range<usize>>,
    pub quotes: Vec<Range<usize>>,
}

impl Text {
    pub(crate) fn read(text: &str) -> Self {
        let (mut prose, mut blocks, mut is_fenced) = (String::new(), Vec::<String>::new(), false);
        for line in plain(text).trim().lines() {
            let start = line.trim_start();
            if start.starts_with("~~~") || start.starts_with("```") && !start[3..].contains("```") {
                is_fenced = !is_fenced;
                if is_fenced {
                    blocks.push(String::new());
                    prose.push_str("```\n");
                }
            } else if let Some(block) = blocks.last_mut().filter(|_| is_fenced) {
                block.extend([line, "\n"]);
            } else if !start.is_empty() {
                prose.extend([line.trim_end(), "\n"]);
            }
        }
        let lower = prose.to_ascii_lowercase();
        let is_literal = |at: &Range<usize>| is_literal(&lower[at.clone()]);
        let literals = Vec::from_iter(LITERAL.ranges(&prose).filter(is_literal));
        let (mut bare, mut end) = (String::new(), 0);
        for at in &literals {
            bare.extend([&lower[end..at.start], &"^".repeat(at.len())]);
            end = at.end;
        }
        bare.push_str(&lower[end..]);
        let quotes = QUOTE.ranges(&bare).collect();
        Self { prose, lower, bare, blocks, literals, quotes }
    }

    /// How many things it names that an agent can open or search for.
    pub(crate) fn anchors(&self) -> usize {
        let literals = self.literals.iter().map(|at| &self.lower[at.clone()]);
        literals.collect::<HashSet<_>>().len() + self.blocks.len()
    }

    /// Characters, with a Chinese one as much as it says: about three Latin ones.
    pub(crate) fn length(&self) -> usize {
        self.prose.trim().chars().map(|c| if is_han(c) { 3 } else { 1 }).sum()
    }

    pub(crate) fn is_chinese(&self) -> bool {
        let han = self.bare.chars().filter(|c| is_han(*c)).count();
        han * 4 > self.bare.bytes().filter(u8::is_ascii_alphabetic).count()
    }
}

/// `and/or`, `CI/CD`, `3/4` and `Node.js` only look like paths.
fn is_literal(text: &str) -> bool {
    let is_pair = text.contains('/')
        && text.split('/').all(|part| !part.is_empty() && part.chars().all(char::is_alphanumeric));
    let roots = [
        "src/",
        "lib/",
        "app/",
        "test",
        "docs/",
        "crates/",
        "pkg/",
        "cmd/",
        "packages/",
        "services/",
    ];
    !KNOWN.contains(text) && (!is_pair || roots.iter().any(|root| text.starts_with(root)))
        || matches!(text, "makefile" | "dockerfile" | "readme" | "changelog")
}

/// One form for line ends, spaces, quotation marks and full-width characters.
fn plain(text: &str) -> String {
    let one = |c: char| match c {
        '\u{feff}' | '\u{200b}' => None,
        '\r' => Some('\n'),
        '\n' => Some(c),
        '“' | '”' => Some('"'),
        '‘' | '’' => Some('\''),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(c as u32 - 0xfee0),
        _ if c.is_whitespace() || c.is_control() => Some(' '),
        _ => Some(c),
    };
    text.replace("\r\n", "\n").chars().filter_map(one).collect()
}

pub(crate) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(['\n', '。', '!', '?', ';']).flat_map(|part| part.split(". "));
    parts.map(str::trim).filter(|part| !part.is_empty())
}

/// Up to `bytes` of what follows `at`.
pub(crate) fn after(text: &str, at: usize, bytes: usize) -> &str {
    &text[at..text.floor_char_boundary(at + bytes)]
}

pub(crate) fn before(text: &str, at: usize, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(bytes))..at]
}

/// The Latin words and the runs of Chinese that carry the subject of lower-case text.
pub(crate) fn main_words(text: &str) -> Vec<&str> {
    let latin = text.split(|c: char| is_han(c) || !c.is_alphanumeric());
    let is_main = |word: &&str| {
        word.len() > 1 && word.starts_with(char::is_alphabetic) && !STOP.contains(word)
    };
    let runs = text.split(|c| !is_han(c)).filter(|run| !run.is_empty());
    let chinese =
        runs.flat_map(|run| FILLER.regex().split(run)).filter(|run| run.chars().count() > 1);
    let mut words = Vec::from_iter(latin.filter(is_main).chain(chinese));
    words.sort_by_key(|word| word.as_ptr());
    words
}

/// What two forms of a word share: the start of a Latin one, or each pair of characters of a Chinese one.
pub(crate) fn stems(word: &str) -> Vec<&str> {
    if word.starts_with(is_han) {
        return word
            .char_indices()
            .map(|(at, _)| after(word, at, 6))
            .filter(|pair| pair.len() == 6)
            .collect();
    }
    let cut = |ending: &&str| word.strip_suffix(*ending).filter(|stem| stem.len() > 2);
    let stem = ["ies", "ing", "ed", "es", "s", "e", "y"].iter().find_map(cut).unwrap_or(word);
    vec![after(stem, 0, 5)]
}

pub(crate) fn stem_set(text: &str) -> HashSet<&str> {
    main_words(text).into_iter().flat_map(stems).collect()
}

/// A piece of the user's text for a message: short, and on one line.
pub(crate) fn shown(text: &str) -> String {
    format!("`{}`", short(&text.replace('`', ""), 60))
}

/// The first few, and how many more there are.
pub(crate) fn some<T: AsRef<str>>(items: &[T]) -> String {
    let first = Vec::from_iter(items.iter().take(12).map(|item| shown(item.as_ref()))).join(", ");
    if items.len() > 12 { format!("{first} and {} more", items.len() - 12) } else { first }
}
