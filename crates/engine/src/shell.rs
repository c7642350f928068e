//! Builds a shell command whose values are data.
//!
//! No value but a range's digits enters the script. It travels in an environment variable, and the script gets a reference to that
//! variable, quoted to suit the place. Misjudging a place can therefore split a word, but cannot run a value.

use serde::{Deserialize, Serialize};

use crate::{
    deferred::{self, Deferred},
    nested,
};

/// Linux refuses a larger environment variable.
const MAX_VALUE_BYTES: usize = 120 << 10;
const SUBSTITUTIONS: [&str; 5] = ["$(", "${", "`", "<(", ">("];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shell {
    pub script: String,
    /// It is for bash, not `/bin/sh`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bash: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
    /// The command with its values in place, when it has any. For people; never run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shown: Option<String>,
}

pub(crate) enum Piece<'a> {
    Script(&'a str),
    Value(String),
}

impl Shell {
    pub fn plain(script: impl Into<String>) -> Self {
        Self { script: script.into(), bash: false, values: Vec::new(), shown: None }
    }

    pub fn program(&self) -> &'static str {
        if self.bash { "bash" } else { "/bin/sh" }
    }

    /// What the script needs in its environment, but for the values that only the daemon knows.
    pub fn variables(&self) -> impl Iterator<Item = (String, &str)> {
        let known = self.values.iter().enumerate().filter(|(_, it)| !deferred::is_marked(it));
        known.map(|(index, value)| (variable(index), value.as_str()))
    }

    /// All that the script needs in its environment.
    pub fn variables_with<E>(
        &self,
        mut value: impl FnMut(Deferred<'_>) -> Result<String, E>,
    ) -> Result<Vec<(String, String)>, E> {
        let all = self.values.iter().enumerate();
        all.map(|(index, it)| Ok((variable(index), deferred::fill(it, &mut value)?))).collect()
    }

    pub fn shown(&self) -> &str {
        self.shown.as_deref().unwrap_or(&self.script).trim()
    }

    pub(crate) fn assemble<'a>(pieces: impl Iterator<Item = Piece<'a>>) -> Result<Self, String> {
        let (mut shell, mut shown) = (Self::plain(""), String::new());
        let mut scanner = Scanner::default();
        for piece in pieces {
            match piece {
                Piece::Script(text) => {
                    shell.script += text;
                    shown += text;
                }
                Piece::Value(value) => {
                    scanner.catch_up(&shell.script);
                    if scanner.is_code() && is_bound_of_range(&shell.script, &value) {
                        shell.script += &value;
                    } else {
                        shell.script +=
                            &scanner.reference(&variable(shell.values.len()), &value)?;
                    }
                    scanner.read = shell.script.len();
                    shown += &deferred::shown(&value);
                    shell.values.push(value);
                }
            }
        }
        if may_calculate(&shell.script) && shell.values.iter().any(|it| has_live_subscript(it)) {
            return Err("a value looks like `name[$(…)]`, which bash would run where this command does arithmetic".into());
        }
        if declares_array(&shell.script) && shell.values.iter().any(|it| is_live_array(it)) {
            return Err(
                "a value looks like `($(…))`, which bash would run where this command declares an array".into(),
            );
        }
        if let Some(live) =
            nested::live_character(&shell.script, &Vec::from_iter(shell.variables()))
        {
            return Err(format!(
                "a value holds {live:?}, and this command pastes it into code for a shell, which could run it; pass it beside the code, as in sh -c 'echo \"$1\"' sh VALUE"
            ));
        }
        shell.shown = (!shell.values.is_empty()).then_some(shown);
        Ok(shell)
    }
}

/// Bash reads a variable's text as an expression in many places, and reaches them through other variables too.
fn may_calculate(script: &str) -> bool {
    const WORDS: &[&str] = &[
        "let", "declare", "typeset", "local", "read", "unset", "-v", "-eq", "-ne", "-lt", "-le",
        "-gt", "-ge",
    ];
    let has_operator =
        |after: &str| after.split('}').next().is_some_and(|it| it.contains([':', '[', '!']));
    ["((", "$[", "]="].iter().any(|it| script.contains(it))
        || script.split("${").skip(1).any(has_operator)
        || script
            .split(|c: char| c.is_whitespace() || ";&|(".contains(c))
            .any(|it| WORDS.contains(&it))
}

/// In an expression, only an array's subscript runs commands.
fn has_live_subscript(value: &str) -> bool {
    let is_name = |before: &str| before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let first = value.match_indices('[').find(|(at, _)| is_name(&value[..*at]));
    first.is_some_and(|(at, _)| {
        let inside = value[at..].rsplit_once(']').map_or("", |(inside, _)| inside);
        SUBSTITUTIONS.iter().any(|it| inside.contains(it))
    })
}

fn declares_array(script: &str) -> bool {
    let words = Vec::from_iter(script.split(|c: char| c.is_whitespace() || ";&|(".contains(c)));
    words.windows(2).any(|pair| {
        ["declare", "typeset", "local", "readonly", "export"].contains(&pair[0])
            && pair[1].starts_with('-')
            && pair[1].contains(['a', 'A'])
    })
}

/// `declare -a` reads a text in brackets as the array's words.
fn is_live_array(value: &str) -> bool {
    value.starts_with('(') && SUBSTITUTIONS.iter().any(|it| value.contains(it))
}

/// Bash expands `{1..3}` before any variable.
fn is_bound_of_range(script: &str, value: &str) -> bool {
    let word = script.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    let is_open = word.ends_with('{') && (script.ends_with('{') || script.ends_with(".."));
    is_open && !word.ends_with("${") && value.parse::<i64>().is_ok()
}

fn variable(index: usize) -> String {
    format!("FLOWSMITH_VALUE_{}", index + 1)
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Inside {
    Parentheses,
    Backticks,
    Arithmetic,
    /// Up to `esac`, a `)` ends a pattern.
    Case,
    Single,
    /// `$'…'`.
    Escapes,
    Double,
    Comment,
    Document {
        end: String,
        quoted: bool,
    },
}

/// Follows just enough of the shell's syntax to know how the next word is quoted.
#[derive(Default)]
struct Scanner {
    read: usize,
    stack: Vec<Inside>,
    /// Here-documents whose bodies start on the next line.
    announced: Vec<Inside>,
    /// The script so far ends in a backslash, which would swallow the reference's first character.
    escaping: bool,
}

/// Whether `rest` starts with the keyword, at the start of a command.
fn is_keyword(before: &str, rest: &str, keyword: &str) -> bool {
    let is_whole = |after: &str| after.starts_with([' ', '\t', '\n', ';', ')', '`', '|', '&', '>']);
    rest.strip_prefix(keyword).is_some_and(is_whole) && {
        let line = before.trim_end_matches([' ', '\t']);
        let is_last = |word| line.rsplit([' ', '\t', '\n', ';']).next() == Some(word);
        line.is_empty()
            || line.ends_with(['\n', ';', '&', '|', '(', ')', '{', '`'])
            || (line.len() < before.len() && ["do", "then", "else"].into_iter().any(is_last))
    }
}

impl Scanner {
    fn is_code(&self) -> bool {
        matches!(
            self.stack.last(),
            None | Some(Inside::Parentheses | Inside::Backticks | Inside::Case)
        )
    }

    fn reference(&self, name: &str, value: &str) -> Result<String, String> {
        if value.len() > MAX_VALUE_BYTES {
            return Err("a value in the command is larger than 120 KB; pass it in a file".into());
        }
        let reference = match self.stack.last() {
            Some(Inside::Single) => format!("'\"${{{name}}}\"'"),
            Some(Inside::Escapes) => format!("'\"${{{name}}}\"$'"),
            Some(Inside::Document { quoted: true, end }) => {
                return Err(format!(
                    "a value cannot go in a quoted here-document; write <<{end} without quotes"
                ));
            }
            // Some shells evaluate a variable's text as an expression here.
            Some(Inside::Arithmetic) if value.trim().parse::<i64>().is_err() => {
                return Err("only a whole number can go inside $(( ))".into());
            }
            Some(Inside::Double | Inside::Document { .. } | Inside::Arithmetic) => {
                format!("${{{name}}}")
            }
            Some(Inside::Parentheses | Inside::Backticks | Inside::Case | Inside::Comment)
            | None => {
                format!("\"${{{name}}}\"")
            }
        };
        Ok(if self.escaping { format!("\\{reference}") } else { reference })
    }

    fn catch_up(&mut self, script: &str) {
        self.escaping = false;
        while self.read < script.len() {
            let (before, rest) = script.split_at(self.read);
            self.read += self.step(before, rest);
        }
    }

    /// Reads one token from the front of `rest`, and returns its length.
    fn step(&mut self, before: &str, rest: &str) -> usize {
        let mut chars = rest.chars();
        let Some(first) = chars.next() else { return 0 };
        let top = self.stack.last();
        if let Some(Inside::Document { end, .. }) = top
            && before.ends_with('\n')
            && let Some((line, _)) = rest.split_once('\n')
            && line.trim_start_matches('\t') == end
        {
            self.stack.pop();
            return line.len();
        }
        let is_code = self.is_code();
        let in_sum = top == Some(&Inside::Arithmetic);
        match (top, first) {
            (Some(Inside::Comment), '\n') => {
                self.stack.pop();
                return 0;
            }
            (Some(Inside::Single | Inside::Escapes), '\'')
            | (Some(Inside::Double), '"')
            | (Some(Inside::Backticks), '`')
            | (Some(Inside::Parentheses | Inside::Arithmetic), ')') => drop(self.stack.pop()),
            (Some(Inside::Single | Inside::Comment | Inside::Document { quoted: true, .. }), _) => {
            }
            (_, '\\') => {
                let next = chars.next();
                self.escaping = next.is_none();
                return 1 + next.map_or(0, char::len_utf8);
            }
            (Some(Inside::Escapes), _) => {}
            (_, '$') if is_code && rest.starts_with("$'") => {
                self.stack.push(Inside::Escapes);
                return 2;
            }
            (_, '$') if rest.starts_with("$((") => {
                self.stack.extend([Inside::Arithmetic, Inside::Arithmetic]);
                return 3;
            }
            (_, '$') if rest.starts_with("$(") => {
                self.stack.push(Inside::Parentheses);
                return 2;
            }
            (_, '`') => self.stack.push(Inside::Backticks),
            (_, '(') if in_sum => self.stack.push(Inside::Arithmetic),
            _ if !is_code => {}
            (_, 'c') if is_keyword(before, rest, "case") => self.stack.push(Inside::Case),
            (Some(Inside::Case), 'e') if is_keyword(before, rest, "esac") => drop(self.stack.pop()),
            (_, '(') => self.stack.push(Inside::Parentheses),
            (_, '\'') => self.stack.push(Inside::Single),
            (_, '"') => self.stack.push(Inside::Double),
            (_, '#') if before.is_empty() || before.ends_with([' ', '\t', '\n', ';']) => {
                self.stack.push(Inside::Comment);
            }
            (_, '<') if rest.starts_with("<<<") => return 3,
            (_, '<') if rest.starts_with("<<") => {
                let word = rest[2..].trim_start_matches(['-', ' ', '\t']);
                let mut is_quoted = false;
                let length = word.find(|c| {
                    is_quoted ^= "'\"".contains(c);
                    c == '\n' || (!is_quoted && " \t;|&>)".contains(c))
                });
                let (word, after) = word.split_at(length.unwrap_or(word.len()));
                let end = word.replace(['\'', '"', '\\'], "");
                self.announced.push(Inside::Document { quoted: end != word, end });
                return rest.len() - after.len();
            }
            (_, '\n') if !self.announced.is_empty() => self.stack.push(self.announced.remove(0)),
            _ => {}
        }
        first.len_utf8()
    }
}
