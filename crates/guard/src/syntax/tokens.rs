//! Cuts a script into tokens for the grammar, and refuses nesting that would make the grammar slow or deep.

use std::{rc::Rc, sync::Arc};

use brush_parser::{ParserOptions, SourcePosition, SourceSpan, Token};

use super::{
    Part, Reader, Result, Script, Unreadable, Word, bare,
    words::{Within, ends_word},
};

const MAX_TOKENS: usize = 50_000;
/// The grammar reads the last item of a `case` twice, so nested ones cost more than other groups.
const CASE_LEVELS: usize = 6;
/// Longer ones come before those that they start with.
const OPERATORS: [&str; 24] = [
    "\n", "&&", "||", "|&", "|", ";;&", ";;", ";&", ";", "&>>", "&>", "&", "(", ")", "<<<", "<<-",
    "<<", "<&", "<>", "<", ">>", ">&", ">|", ">",
];

/// What the next word is, which decides whether it can be a keyword.
#[derive(Clone, Copy, PartialEq, Default)]
enum Expect {
    #[default]
    Command,
    Argument,
    LoopName,
    LoopIn,
    FunctionName,
    CaseSubject,
    CaseIn,
    Pattern,
    MorePatterns,
    /// Inside `[[ … ]]`, which becomes a plain command.
    Test,
}

#[derive(Default)]
struct Tokens {
    tokens: Vec<Token>,
    words: Vec<Word>,
    expect: Expect,
    /// What closes each group that is open.
    open: Vec<&'static str>,
    /// Here-documents whose text starts on the next line.
    announced: Vec<Document>,
}

struct Document {
    word: usize,
    end: String,
    is_quoted: bool,
    strips_tabs: bool,
}

impl Tokens {
    /// A token's line is the index of its word, and it touches the next token only if `is_joined`.
    fn span(&self, is_joined: bool) -> SourceSpan {
        let at = |index| Arc::new(SourcePosition { index, line: self.words.len(), column: 0 });
        let start = at(self.tokens.len());
        SourceSpan { end: if is_joined { at(self.tokens.len() + 1) } else { start.clone() }, start }
    }

    fn operator(&mut self, text: &str) {
        self.tokens.push(Token::Operator(text.into(), self.span(false)));
    }

    fn keyword(&mut self, text: &str) {
        self.tokens.push(Token::Word(text.into(), self.span(false)));
    }

    fn word(&mut self, word: Word) {
        self.keyword("-");
        self.words.push(word);
    }
}

impl Reader<'_> {
    /// Reads to the end, or if `is_enclosed` to the `)` of a substitution.
    pub(super) fn script(&mut self, is_enclosed: bool) -> Result<Rc<Script>> {
        self.descend(1)?;
        let mut out = Tokens::default();
        loop {
            self.skip_blanks();
            let is_free = out.open.is_empty() && out.expect != Expect::Test;
            if is_free && if is_enclosed { self.eat(")") } else { self.rest.is_empty() } {
                break;
            }
            if self.rest.is_empty() {
                return Err(Unreadable::Unclosed("a parenthesis or a block"));
            }
            if out.tokens.len() > MAX_TOKENS {
                return Err(Unreadable::TooLarge);
            }
            self.token(&mut out)?;
        }
        if !out.announced.is_empty() {
            return Err(Unreadable::Unclosed("a here-document"));
        }
        self.depth -= 1;
        let program = brush_parser::parse_tokens(&out.tokens, &ParserOptions::default());
        Ok(Rc::new(Script { program: program.or(Err(Unreadable::Grammar))?, words: out.words }))
    }

    fn token(&mut self, out: &mut Tokens) -> Result<()> {
        if matches!(out.expect, Expect::Command | Expect::LoopName)
            && let Some(sum) = self.arithmetic()?
        {
            if out.expect == Expect::LoopName {
                ["_", "in"].into_iter().for_each(|word| out.keyword(word));
                out.word(vec![sum]);
                self.skip_blanks();
                self.eat(";");
                out.operator(";");
                out.expect = Expect::Command;
            } else {
                out.word(vec![Part::Quoted("let".into())]);
                out.word(vec![sum]);
                out.expect = Expect::Argument;
            }
            return Ok(());
        }
        let is_word = !self.rest.starts_with(ends_word)
            || self.rest.starts_with("<(")
            || self.rest.starts_with(">(");
        if !is_word && let Some(operator) = OPERATORS.into_iter().find(|one| self.eat(one)) {
            return self.operator(operator, out);
        }
        let word = self.parts(Within::Word)?;
        self.place(word, out)
    }

    fn operator(&mut self, operator: &'static str, out: &mut Tokens) -> Result<()> {
        if operator == "\n" {
            self.documents(out)?;
        }
        out.expect = match (operator, out.expect) {
            (_, Expect::Test) => return Ok(()),
            ("<<" | "<<-", _) => return self.announce(operator == "<<-", out),
            ("\n", Expect::LoopIn | Expect::CaseIn | Expect::Pattern) => out.expect,
            ("(" | "|", Expect::Pattern | Expect::MorePatterns) => Expect::MorePatterns,
            (")", Expect::MorePatterns) => Expect::Command,
            (_, Expect::Pattern | Expect::MorePatterns) => return Err(Unreadable::Grammar),
            ("(", _) => {
                // The grammar would take `( (` for arithmetic.
                if matches!(out.tokens.last(), Some(Token::Operator(last, _)) if last == "(") {
                    out.operator("\n");
                }
                self.open(")", out)?
            }
            (")", _) => self.close(")", out)?,
            (";;" | ";&" | ";;&", _) if out.open.last() == Some(&"esac") => Expect::Pattern,
            (";;" | ";&" | ";;&", _) => return Err(Unreadable::Grammar),
            _ if operator.contains(['<', '>']) => Expect::Argument,
            _ => Expect::Command,
        };
        out.operator(operator);
        Ok(())
    }

    fn place(&mut self, word: Word, out: &mut Tokens) -> Result<()> {
        let text = bare(&word).unwrap_or_default();
        let is_number = (1..5).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_digit());
        if is_number && self.rest.starts_with(['<', '>']) && out.expect != Expect::Test {
            out.tokens.push(Token::Word(text.into(), out.span(true)));
            return Ok(());
        }
        out.expect = match (out.expect, text) {
            (Expect::Command, "!" | "coproc") => return Ok(()),
            (Expect::Command, "time") if !self.rest.trim_start().starts_with('-') => return Ok(()),
            (Expect::Command, "{") => self.open("}", out)?,
            (Expect::Command, "if") => self.open("fi", out)?,
            (Expect::Command, "while" | "until") => self.open("done", out)?,
            (Expect::Command, "for" | "select") => {
                self.open("done", out).and(Ok(Expect::LoopName))?
            }
            (Expect::Command, "case") => {
                // In braces, its `esac` cannot be taken for a pattern.
                out.keyword("{");
                self.open("esac", out).and(Ok(Expect::CaseSubject))?
            }
            (Expect::Command | Expect::Pattern, "esac") => {
                ["esac", "}"].into_iter().for_each(|word| out.keyword(word));
                out.expect = self.close("esac", out)?;
                return Ok(());
            }
            (Expect::Command, "}" | "fi" | "done") => self.close(text, out)?,
            (Expect::Command, "then" | "elif" | "else" | "do") | (Expect::LoopIn, "do") => {
                Expect::Command
            }
            (Expect::Command, "function") => Expect::FunctionName,
            (Expect::LoopName, _) if super::name_length(text) == text.len() => Expect::LoopIn,
            (Expect::LoopIn, "in") => Expect::Argument,
            (Expect::CaseIn, "in") => Expect::Pattern,
            (expect, _) => {
                out.expect = match expect {
                    Expect::Command if text == "[[" => Expect::Test,
                    Expect::Test if text != "]]" => Expect::Test,
                    Expect::FunctionName => Expect::Command,
                    Expect::CaseSubject => Expect::CaseIn,
                    Expect::Pattern | Expect::MorePatterns => Expect::MorePatterns,
                    _ => Expect::Argument,
                };
                out.word(word);
                return Ok(());
            }
        };
        let is_select = text == "select" && out.expect == Expect::LoopName;
        out.keyword(if is_select { "for" } else { text });
        Ok(())
    }

    fn open(&mut self, closer: &'static str, out: &mut Tokens) -> Result<Expect> {
        out.open.push(closer);
        self.descend(levels(closer)).and(Ok(Expect::Command))
    }

    fn close(&mut self, closer: &str, out: &mut Tokens) -> Result<Expect> {
        out.open.pop_if(|open| *open == closer).ok_or(Unreadable::Grammar)?;
        self.depth -= levels(closer);
        Ok(Expect::Command)
    }

    /// A here-document becomes a here-string, whose word is filled in at the end of the line.
    fn announce(&mut self, strips_tabs: bool, out: &mut Tokens) -> Result<()> {
        self.skip_blanks();
        let (mut end, mut is_quoted) = (String::new(), false);
        for part in self.parts(Within::Word)? {
            is_quoted |= matches!(part, Part::Quoted(_));
            let (Part::Bare(text) | Part::Quoted(text)) = part else {
                return Err(Unreadable::Grammar);
            };
            end += &text;
        }
        if end.is_empty() && !is_quoted {
            return Err(Unreadable::Grammar);
        }
        out.announced.push(Document { word: out.words.len(), end, is_quoted, strips_tabs });
        out.operator("<<<");
        out.word(Word::new());
        out.expect = Expect::Argument;
        Ok(())
    }

    fn documents(&mut self, out: &mut Tokens) -> Result<()> {
        for Document { word, end, is_quoted, strips_tabs } in std::mem::take(&mut out.announced) {
            let mut text = String::new();
            loop {
                if self.rest.is_empty() {
                    return Err(Unreadable::Unclosed("a here-document"));
                }
                let line = self.take(self.rest.find('\n').map_or(self.rest.len(), |at| at + 1));
                let line = if strips_tabs { line.trim_start_matches('\t') } else { line };
                if line.trim_end_matches(['\r', '\n']) == end {
                    break;
                }
                text += line;
            }
            out.words[word] =
                if is_quoted { vec![Part::Quoted(text)] } else { self.document(&text)? };
        }
        Ok(())
    }
}

fn levels(closer: &str) -> usize {
    if closer == "esac" { CASE_LEVELS } else { 1 }
}
