//! Reads one word into its parts: quotes, escapes, parameters and substitutions.

use super::{Part, Reader, Result, Unreadable, Word, assignment, bare, name_length, unescape};

/// How far ahead the end of `(( … ))` is looked for.
const MAX_ARITHMETIC_BYTES: usize = 1_000;

/// What ends a run of parts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Within {
    Word,
    Double,
    Braces {
        is_quoted: bool,
    },
    /// A here-document or arithmetic, which is all of the text.
    Document,
}

impl<'a> Reader<'a> {
    pub(super) fn parts(&mut self, within: Within) -> Result<Word> {
        let is_quoted = !matches!(within, Within::Word | Within::Braces { is_quoted: false });
        let mut word = Word::new();
        // Of the parentheses in a pattern such as `!(a|b)`.
        let mut open = 0_usize;
        loop {
            if self.eat_continuation() {
                continue;
            }
            let Some(letter) = self.peek() else {
                return match within {
                    Within::Word if open > 0 => Err(Unreadable::Unclosed("a parenthesis")),
                    Within::Word | Within::Document => Ok(word),
                    Within::Double => Err(Unreadable::Unclosed("a quote")),
                    Within::Braces { .. } => Err(Unreadable::Unclosed("a `${`")),
                };
            };
            if within == Within::Word {
                let is_pattern = || matches!(word.last(), Some(Part::Bare(text)) if text.ends_with(['@', '!', '?', '+', '*']));
                let is_array =
                    || bare(&word).and_then(assignment).is_some_and(|it| it.2.is_empty());
                match letter {
                    '<' | '>' if self.eat("<(") || self.eat(">(") => {
                        word.push(Part::Pipe(self.script(true)?));
                        continue;
                    }
                    '(' if open == 0 && is_array() => {
                        word.push(self.array()?);
                        continue;
                    }
                    '(' if open > 0 || (is_pattern() && !self.rest.starts_with("()")) => open += 1,
                    ')' if open > 0 => open -= 1,
                    _ if open == 0 && ends_word(letter) => return Ok(word),
                    _ => {}
                }
            }
            self.next();
            match (letter, within) {
                ('"', Within::Double) | ('}', Within::Braces { .. }) => return Ok(word),
                ('"', Within::Word | Within::Braces { .. }) => {
                    let inner = self.parts(Within::Double)?;
                    word.extend(inner.is_empty().then(|| Part::Quoted(String::new())));
                    word.extend(inner);
                }
                ('\'', _) if !is_quoted => {
                    let length = self.rest.find('\'').ok_or(Unreadable::Unclosed("a quote"))?;
                    word.push(Part::Quoted(self.take(length).into()));
                    self.next();
                }
                ('\\', _) => {
                    let is_escape = |next: &char| match next {
                        '$' | '`' | '\\' => true,
                        '"' => within != Within::Document,
                        '}' if matches!(within, Within::Braces { .. }) => true,
                        _ => !is_quoted,
                    };
                    let escaped = self.peek().filter(is_escape).and_then(|_| self.next());
                    push(&mut word, escaped.unwrap_or('\\'), true);
                }
                ('`', _) => word.push(self.backticks(is_quoted)?),
                ('$', _) if !is_quoted && self.rest.starts_with('"') => {}
                ('$', _) => match self.dollar(is_quoted)? {
                    Some(part) => word.push(part),
                    None => push(&mut word, '$', is_quoted),
                },
                // A shell drops it from a script that it reads.
                ('\0', _) => {}
                _ => push(&mut word, letter, is_quoted),
            }
        }
    }

    fn dollar(&mut self, is_quoted: bool) -> Result<Option<Part>> {
        if !is_quoted && self.eat("'") {
            let text = unescape(self.until('\'', "a quote")?, false);
            return Ok(Some(Part::Quoted(text.split('\0').next().unwrap_or_default().into())));
        }
        if let Some(sum) = self.arithmetic()? {
            return Ok(Some(sum));
        }
        if self.eat("(") {
            return Ok(Some(Part::Output { script: self.script(true)?, is_quoted }));
        }
        if self.eat("{") {
            self.descend(1)?;
            let part = self.braced(is_quoted)?;
            self.depth -= 1;
            return Ok(Some(part));
        }
        let name = self.name(1).to_owned();
        let operand = Word::new();
        Ok((!name.is_empty()).then_some(Part::Parameter { name, operator: "", operand, is_quoted }))
    }

    fn name(&mut self, most_digits: usize) -> &'a str {
        let digits = self.rest.bytes().take(most_digits).take_while(u8::is_ascii_digit).count();
        let special = usize::from(self.rest.starts_with(['@', '*', '#', '?', '-', '$', '!']));
        self.take(name_length(self.rest).max(digits).max(special))
    }

    fn braced(&mut self, is_quoted: bool) -> Result<Part> {
        const OPERATORS: [&str; 12] =
            [":-", ":=", ":?", ":+", "-", "=", "?", "+", "%%", "%", "##", "#"];
        let mut name = self.name(4).to_owned();
        if self.eat("[@]") || self.eat("[*]") {
            name.push('@');
        }
        self.eat("[0]");
        let operator = OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or("");
        let operand = self.parts(Within::Braces { is_quoted })?;
        Ok(if operator.is_empty() && !operand.is_empty() {
            Part::Computed(operand)
        } else {
            Part::Parameter { name, operator, operand, is_quoted }
        })
    }

    /// Reads `(( … ))`, unless that is two subshells.
    pub(super) fn arithmetic(&mut self) -> Result<Option<Part>> {
        let Some(inside) = self.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let length = inside.bytes().take(MAX_ARITHMETIC_BYTES).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        let Some(length) = length.filter(|length| inside[*length..].starts_with("))")) else {
            return Ok(None);
        };
        // dash has no such command, and runs `((rm -r x))`.
        let mut words = inside[..length].split_whitespace();
        let is_name = |word: &str| word.chars().all(|it| it.is_alphanumeric() || "./".contains(it));
        let is_argument =
            |word: &str| word.trim_start_matches(['-', '/']).starts_with(char::is_alphabetic);
        if words.next().is_some_and(is_name) && words.next().is_some_and(is_argument) {
            return Ok(None);
        }
        self.take(length + 4);
        self.document(&inside[..length]).map(|word| Some(Part::Computed(word)))
    }

    pub(super) fn document(&self, text: &str) -> Result<Word> {
        let mut inner = Reader { rest: text, depth: self.depth };
        inner.descend(1)?;
        inner.parts(Within::Document)
    }

    fn backticks(&mut self, is_quoted: bool) -> Result<Part> {
        let mut letters = self.until('`', "a backtick")?.chars().peekable();
        let mut text = String::new();
        while let Some(letter) = letters.next() {
            let is_escaped = |next: &char| "$`\\".contains(*next) || (is_quoted && *next == '"');
            text.push(letters.next_if(|next| letter == '\\' && is_escaped(next)).unwrap_or(letter));
        }
        Ok(Part::Output { script: super::parse(&text, self.depth)?, is_quoted })
    }

    /// The text before the next `end` that no backslash escapes.
    fn until(&mut self, end: char, what: &'static str) -> Result<&'a str> {
        let mut is_escaped = false;
        let length = self.rest.find(|letter| {
            let is_end = letter == end && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            is_end
        });
        let text = self.take(length.ok_or(Unreadable::Unclosed(what))?);
        self.next();
        Ok(text)
    }

    fn array(&mut self) -> Result<Part> {
        self.next();
        self.descend(1)?;
        let mut elements = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat(")") {
                self.depth -= 1;
                return Ok(Part::Array(elements));
            }
            if !self.eat("\n") {
                let element = self.parts(Within::Word)?;
                if element.is_empty() {
                    return Err(Unreadable::Unclosed("an array"));
                }
                elements.push(element);
            }
        }
    }
}

pub(super) fn ends_word(letter: char) -> bool {
    matches!(letter, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

fn push(word: &mut Word, letter: char, is_quoted: bool) {
    match (word.last_mut(), is_quoted) {
        (Some(Part::Bare(text)), false) | (Some(Part::Quoted(text)), true) => text.push(letter),
        (_, false) => word.push(Part::Bare(letter.into())),
        (_, true) => word.push(Part::Quoted(letter.into())),
    }
}
