//! Expands a word into the arguments that a program would get: braces, `~`, variables and substitutions.

use super::{Input, Shell, size};
use crate::{
    holes::{LISTED, OUTPUT, UNSET, is_hole},
    rules::matches,
    syntax::{Part, assignment},
};

/// A longer value is not searched for a pattern's match.
const MAX_TRIMMED_BYTES: usize = 256;

/// A piece of a word, as brace expansion cuts it.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Bare(&'a str),
    Other(&'a Part),
}

impl<'a> From<&'a Part> for Piece<'a> {
    fn from(part: &'a Part) -> Self {
        match part {
            Part::Bare(text) => Self::Bare(text),
            _ => Self::Other(part),
        }
    }
}

#[derive(Default)]
struct Fields {
    done: Vec<String>,
    open: Option<String>,
}

impl Fields {
    fn add(&mut self, text: &str, is_quoted: bool) {
        if is_quoted {
            return self.open.get_or_insert_default().push_str(text);
        }
        for (index, field) in text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.close();
            }
            if !field.is_empty() {
                self.add(field, true);
            }
        }
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }
}

impl Shell {
    pub(super) fn fields(&mut self, word: &[Part], input: Input) -> Vec<String> {
        let mut fields = Fields::default();
        let has_braces = word.iter().any(|it| matches!(it, Part::Bare(text) if text.contains('{')));
        let mut waiting = vec![word.iter().map(Piece::from).collect::<Vec<_>>()];
        if has_braces {
            waiting[0] = waiting[0].iter().flat_map(|piece| cut(*piece)).collect();
        }
        while let Some(pieces) = waiting.pop().filter(|pieces| self.spend(pieces.len())) {
            let Some(marks) = has_braces.then(|| choice(&pieces)).flatten() else {
                self.expand(&pieces, false, &mut fields, input);
                fields.close();
                continue;
            };
            let (before, after) = (&pieces[..marks[0]], &pieces[marks[marks.len() - 1] + 1..]);
            for pair in marks.windows(2).rev() {
                if self.spend(8 * (before.len() + after.len() + pair[1] - pair[0])) {
                    waiting.push([before, &pieces[pair[0] + 1..pair[1]], after].concat());
                }
            }
        }
        fields.done
    }

    /// The word as one text, as in an assignment.
    pub(super) fn text(&mut self, word: &[Part], input: Input) -> String {
        self.joined(&word.iter().map(Piece::from).collect::<Vec<_>>(), input)
    }

    fn joined(&mut self, pieces: &[Piece], input: Input) -> String {
        let mut fields = Fields::default();
        self.expand(pieces, true, &mut fields, input);
        fields.close();
        fields.done.join(" ")
    }

    pub(super) fn assign(&mut self, word: &[Part], input: Input) {
        let Some((Part::Bare(first), rest)) = word.split_first() else { return };
        let Some((name, adds, start)) = assignment(first) else { return };
        let mut values = if adds { self.values(&format!("{name}@")) } else { Vec::new() };
        if let [Part::Array(elements)] = rest {
            values.extend(elements.iter().flat_map(|element| self.fields(element, input)));
        } else {
            let pieces = [Piece::Bare(start)].into_iter().chain(rest.iter().map(Piece::from));
            let value = self.joined(&pieces.collect::<Vec<_>>(), input);
            match values.first_mut() {
                Some(earlier) if !first.contains("]=") => *earlier += &value,
                _ => values.push(value),
            }
        }
        self.set_all(name, values);
    }

    fn expand(&mut self, pieces: &[Piece], is_whole: bool, fields: &mut Fields, input: Input) {
        let mut is_first = true;
        for (index, piece) in pieces.iter().enumerate() {
            let (values, is_quoted) = match *piece {
                Piece::Bare("") => continue,
                Piece::Bare(text) if is_first && text.starts_with('~') => {
                    let next = pieces.get(index + 1);
                    let ends = next.is_none_or(|piece| match piece {
                        Piece::Bare(text) => text.starts_with('/'),
                        // zsh expands this too.
                        Piece::Other(part) => {
                            matches!(part, Part::Quoted(text) if text.starts_with('/'))
                        }
                    });
                    (vec![self.tilde(text, ends)], true)
                }
                Piece::Bare(text) => (vec![text.into()], true),
                Piece::Other(part) => self.part(part, input),
            };
            is_first = false;
            if !self.spend(size(&values)) {
                return;
            }
            for (index, value) in values.iter().enumerate() {
                if index > 0 {
                    fields.close();
                }
                let before = fields.done.len();
                fields.add(value, is_quoted || is_whole);
                self.spend(16 * (fields.done.len() - before));
            }
        }
    }

    /// A part's values, and whether they are safe from being split.
    fn part(&mut self, part: &Part, input: Input) -> (Vec<String>, bool) {
        let (value, is_quoted) = match part {
            Part::Bare(text) | Part::Quoted(text) => (text.clone(), true),
            Part::Parameter { name, operator, operand, is_quoted } => {
                return (self.parameter(name, operator, operand, input), *is_quoted);
            }
            Part::Output { script, is_quoted } => {
                let output = self.subshell(|shell| shell.program(script, input));
                // A command that prints nothing that we know of may still print.
                let output = if output.is_empty() { OUTPUT.into() } else { output };
                (output.trim_end_matches('\n').into(), *is_quoted)
            }
            Part::Pipe(script) => {
                let output = self.subshell(|shell| shell.program(script, input));
                let path = format!("/dev/fd/{}", 63 + self.files.len());
                self.store(&path, &output, false);
                (path, true)
            }
            Part::Computed(word) => {
                self.deeper(|shell| shell.text(word, input));
                (OUTPUT.into(), true)
            }
            Part::Array(elements) => {
                (self.deeper(|it| elements.iter().map(|one| it.text(one, input)).collect()), true)
            }
        };
        (vec![value], is_quoted)
    }

    /// `ends` says that nothing is joined to the end of the text but a further folder.
    fn tilde(&mut self, text: &str, ends: bool) -> String {
        let (user, rest) = text[1..].split_at(text.find('/').unwrap_or(text.len()) - 1);
        let folder = match user {
            _ if rest.is_empty() && !ends => return text.into(),
            "" => self.values("HOME").concat(),
            "+" => self.values("PWD").concat(),
            "-" => self.values("OLDPWD").concat(),
            "root" => "/root".into(),
            _ if user.starts_with(char::is_alphabetic) => format!("/home/{user}"),
            _ => return text.into(),
        };
        folder + rest
    }

    /// A name that ends in `@` gives all of an array.
    pub(super) fn values(&mut self, name: &str) -> Vec<String> {
        let (key, position) = match (name, name.parse::<usize>()) {
            ("@" | "*", _) => ("@", None),
            (_, Ok(position @ 1..)) => ("@", Some(position - 1)),
            _ => name.strip_suffix('@').map_or((name, Some(0)), |array| (array, None)),
        };
        let values = match (self.scope.variables.get(key), position) {
            _ if self.fuel == 0 => Vec::new(),
            (Some(all), None) => all.to_vec(),
            (Some(all), Some(position)) => match all.get(position) {
                Some(value) => vec![value.clone()],
                None => vec![if key == "@" { OUTPUT.into() } else { String::new() }],
            },
            (None, _) => vec![match key {
                "HOME" => self.home.clone(),
                "PWD" => self.scope.folder.to_string(),
                "IFS" => " ".into(),
                "SHELL" | "BASH" => "sh".into(),
                "USER" | "LOGNAME" | "OLDPWD" | "RANDOM" | "$" | "!" | "?" | "#" | "0" => {
                    OUTPUT.into()
                }
                _ => UNSET.into(),
            }],
        };
        self.spend(size(&values));
        values
    }

    fn parameter(
        &mut self,
        name: &str,
        operator: &str,
        operand: &[Part],
        input: Input,
    ) -> Vec<String> {
        let values = self.values(name);
        if operator.is_empty() {
            return values;
        }
        let (value, operand) = (values.join(" "), self.deeper(|shell| shell.text(operand, input)));
        let may_be_empty = value.chars().all(|letter| letter == UNSET);
        vec![match operator.trim_start_matches(':') {
            "=" if may_be_empty => {
                self.set(name, operand.clone());
                operand
            }
            "-" if may_be_empty && !operand.is_empty() => operand,
            "?" if may_be_empty => OUTPUT.into(),
            "-" | "=" | "?" => return values,
            "+" if value.is_empty() => value,
            "+" => operand,
            _ if value.contains(LISTED) => OUTPUT.into(),
            _ if value.len().max(operand.len()) > MAX_TRIMMED_BYTES || value.contains(is_hole) => {
                OUTPUT.into()
            }
            _ => {
                self.spend(value.len() * (value.len() + operand.len()));
                trim(&value, operator, &operand).into()
            }
        }]
    }
}

/// `${value%pattern}`, and the same with `%%`, `#` and `##`.
fn trim<'a>(value: &'a str, operator: &str, pattern: &str) -> &'a str {
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let cuts =
        cuts.map(|(start, end)| if operator.contains('#') { (end, start) } else { (start, end) });
    let mut kept = cuts.filter(|(_, gone)| matches(pattern, gone)).map(|(kept, _)| kept);
    if matches!(operator, "#" | "%%") { kept.next() } else { kept.next_back() }.unwrap_or(value)
}

/// Makes each unquoted brace and comma a piece of its own.
fn cut(piece: Piece<'_>) -> Vec<Piece<'_>> {
    const MARKS: [char; 3] = ['{', ',', '}'];
    let Piece::Bare(text) = piece else { return vec![piece] };
    let runs = text.split_inclusive(MARKS).flat_map(|run| {
        let (text, mark) = run.split_at(run.len() - usize::from(run.ends_with(MARKS)));
        [text, mark]
    });
    runs.filter(|run| !run.is_empty()).map(Piece::Bare).collect()
}

/// Where the braces and commas of the first `{a,b}` to close are.
fn choice(pieces: &[Piece]) -> Option<Vec<usize>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        match (piece, open.last_mut()) {
            (Piece::Bare("{"), _) => open.push(vec![at]),
            (Piece::Bare(","), Some(marks)) => marks.push(at),
            (Piece::Bare("}"), Some(marks)) if marks.len() > 1 => {
                marks.push(at);
                return open.pop();
            }
            (Piece::Bare("}"), _) => drop(open.pop()),
            _ => {}
        }
    }
    None
}
