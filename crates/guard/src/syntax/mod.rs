//! Parses shell text, in time that is linear in its length and with a bounded stack.
//!
//! The grammar is brush-parser's. The tokens are ours, because its tokenizer and word parser recurse without a limit,
//! backtrack exponentially, and misread the text of a here-document inside `$( )`. The grammar sees only operators,
//! keywords and a stand-in for each word, whose position says which of [`Script::words`] it is.

mod escapes;
mod tokens;
mod words;

use std::rc::Rc;

use brush_parser::ast;
pub(crate) use escapes::unescape;

/// How deeply groups, substitutions, functions, wrappers and nested shells may nest, all counted together.
pub(crate) const MAX_DEPTH: usize = 32;

pub(crate) struct Script {
    pub program: ast::Program,
    words: Vec<Word>,
}

pub(crate) type Word = Vec<Part>;

pub(crate) enum Part {
    Bare(String),
    Quoted(String),
    /// `$name`, or `${name…}` with an operator such as `:-` and its operand.
    Parameter {
        name: String,
        operator: &'static str,
        operand: Word,
        is_quoted: bool,
    },
    /// `$(…)` or backticks.
    Output {
        script: Rc<Script>,
        is_quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Pipe(Rc<Script>),
    /// Arithmetic, or a form of `${…}` whose value is not worked out. It may still hold substitutions.
    Computed(Word),
    /// The elements in `name=(…)`.
    Array(Vec<Word>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Unreadable {
    Unclosed(&'static str),
    Grammar,
    TooDeep,
    TooLarge,
}

impl Unreadable {
    pub fn reason(self) -> String {
        let why = match self {
            Self::Unclosed(what) => &format!("{what} is not closed"),
            Self::Grammar => "it is not valid in sh or bash",
            Self::TooDeep => "it is nested too deeply",
            Self::TooLarge => "it is too large, or expands to too much",
        };
        format!("The command cannot be checked, because {why}.")
    }
}

type Result<T> = std::result::Result<T, Unreadable>;

/// `depth` is how much nesting is around the text.
pub(crate) fn parse(text: &str, depth: usize) -> Result<Rc<Script>> {
    if text.len() > crate::MAX_BYTES {
        return Err(Unreadable::TooLarge);
    }
    Reader { rest: text, depth }.script(false)
}

impl Script {
    pub fn word(&self, word: &ast::Word) -> &[Part] {
        word.loc.as_ref().and_then(|at| self.words.get(at.start.line)).map_or(&[], Vec::as_slice)
    }
}

/// The text of a word that has no quotes or expansions.
pub(crate) fn bare(word: &[Part]) -> Option<&str> {
    match word {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

/// The name in `name=…`, `name+=…` or `name[1]=…`, whether it adds to the variable, and the text after `=`.
pub(crate) fn assignment(text: &str) -> Option<(&str, bool, &str)> {
    let (name, rest) = text.split_at(name_length(text));
    let (between, value) = rest.split_once('=')?;
    let is_element = between.starts_with('[') && between.ends_with(']');
    (!name.is_empty() && (is_element || matches!(between, "" | "+"))).then_some((
        name,
        !between.is_empty(),
        value,
    ))
}

fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|letter| self.rest = &self.rest[letter.len_utf8()..])
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn descend(&mut self, levels: usize) -> Result<()> {
        self.depth += levels;
        if self.depth > MAX_DEPTH { Err(Unreadable::TooDeep) } else { Ok(()) }
    }

    /// Skips blanks, continued lines and a comment.
    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat_continuation() {}
        if self.rest.starts_with('#') {
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn eat_continuation(&mut self) -> bool {
        self.eat("\\\n") || self.eat("\\\r\n")
    }
}
