//! Renders MiniJinja templates and conditions, within limits.

use std::{collections::BTreeSet, sync::LazyLock};

use minijinja::{
    Environment, Error, ErrorKind, OutputSpanKind, UndefinedBehavior, Value, syntax::SyntaxConfig,
    value::ValueKind,
};

use crate::{
    deferred::{Marker, disarm},
    shell::{Piece, Shell},
};

/// Instructions that one template may execute.
const FUEL: u64 = 200_000;
/// The most that one template may produce.
const MAX_OUTPUT_BYTES: usize = 8 << 20;
/// Stands for an empty value in a command, which must still be one word. No real value can hold it.
const EMPTY: char = '\0';

/// How a piece of a workflow file is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Text,
    Command,
    Expression,
}

static TEXT: LazyLock<Environment<'static>> = LazyLock::new(|| environment(Form::Text));
static COMMAND: LazyLock<Environment<'static>> = LazyLock::new(|| environment(Form::Command));

fn environment(form: Form) -> Environment<'static> {
    let mut env = Environment::new();
    env.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    env.set_fuel(Some(FUEL));
    env.add_filter("from_json", from_json);
    env.add_filter("unskipped", unskipped);
    env.add_filter("fenced", |value: Value| crate::run::fenced(&plain(&value)));
    env.add_filter("without_closings", |value: Value| without_closings(&plain(&value)));
    let mut syntax = SyntaxConfig::builder();
    syntax.keep_trailing_newline(true);
    if form == Form::Command {
        // `${#name}` is shell, not the start of a comment.
        syntax.comment_delimiters("{{#", "#}}");
    }
    env.set_syntax(syntax.build().expect("the delimiters differ"));
    env.set_formatter(move |out, _, value| {
        let is_marker = value.downcast_object_ref::<Marker>().is_some();
        let text = if is_marker { value.to_string() } else { disarm(plain(value)) };
        if text.len() > MAX_OUTPUT_BYTES {
            return Err(Error::new(ErrorKind::InvalidOperation, "a value is larger than 8 MB"));
        }
        if form == Form::Command && text.is_empty() && !value.is_undefined() {
            write!(out, "{EMPTY}")?;
        }
        Ok(out.write_str(&text)?)
    });
    env
}

/// The list or map that a text spells. Any other value stays as it is.
fn from_json(value: Value) -> Value {
    let read = value.as_str().and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    read.filter(|it| it.is_array() || it.is_object())
        .map_or(value, |it| minijinja::value::Serde(it).into())
}

/// The step, unless it was skipped: then its outputs must not pass for empty ones.
fn unskipped(step: Value, name: &str) -> Result<Value, Error> {
    if step.get_attr("status")?.as_str() == Some("skipped") {
        let why = format!("it uses an output of \"{name}\", which was skipped");
        return Err(Error::new(ErrorKind::UndefinedError, why));
    }
    Ok(step)
}

/// Puts a word between "fixes" and "#7", after which a commit or pull request with this text closes no issue.
fn without_closings(text: &str) -> String {
    const VERBS: &str = "close closes closed fix fixes fixed resolve resolves resolved";
    let (mut safe, mut follows_a_verb) = (String::new(), false);
    for piece in text.split_inclusive([' ', '\t', '\r', '\n', ':']) {
        let word = piece.trim_end_matches([' ', '\t', '\r', '\n', ':']).to_ascii_lowercase();
        let is_reference =
            word.contains('#') || word.starts_with("http") || word.starts_with("gh-");
        if follows_a_verb && is_reference {
            safe += "issue ";
        }
        if !word.is_empty() {
            let last = word.split(|c: char| !c.is_ascii_alphabetic()).rfind(|it| !it.is_empty());
            follows_a_verb = VERBS.split(' ').any(|verb| Some(verb) == last);
        }
        safe += piece;
    }
    safe
}

/// A value as it appears in text: nothing for null, and JSON for lists and maps.
fn plain(value: &Value) -> String {
    match value.kind() {
        ValueKind::Undefined | ValueKind::None => String::new(),
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Seq | ValueKind::Map | ValueKind::Iterable => {
            serde_json::to_string(value).unwrap_or_else(|_| value.to_string())
        }
        _ => value.to_string(),
    }
}

fn explain(error: &Error, source: &str) -> String {
    let culprit = error.range().and_then(|range| source.get(range));
    // A filter that is given no value is not at fault.
    let is_filter = |start| source.get(..start).is_some_and(|it| it.trim_end().ends_with('|'));
    let is_filter = error.range().is_some_and(|range| is_filter(range.start));
    match (error.kind(), culprit, error.detail()) {
        (ErrorKind::UndefinedError, _, Some(detail)) if detail.ends_with("skipped") => {
            detail.into()
        }
        (ErrorKind::UndefinedError, Some(culprit), _) if !is_filter && !culprit.contains(' ') => {
            format!("`{culprit}` has no value")
        }
        (ErrorKind::UndefinedError, ..) => {
            let line = source.lines().nth(error.line().unwrap_or(1).saturating_sub(1));
            format!("a name in `{}` has no value", line.unwrap_or(source).trim())
        }
        (ErrorKind::OutOfFuel, ..) => format!("the template takes more than {FUEL} operations"),
        (kind, _, Some(detail)) => format!("{kind}: {detail}"),
        (kind, _, None) => kind.to_string(),
    }
}

/// The expression inside `{{ … }}` when that is all the text holds.
pub(crate) fn sole_expression(source: &str) -> Option<&str> {
    let inner = source.trim().strip_prefix("{{")?.strip_suffix("}}")?;
    (!inner.contains("{{")).then_some(inner)
}

/// The dotted names that `source` reads, such as `steps.test.ok`. Fails on bad syntax.
pub(crate) fn names(source: &str, form: Form) -> Result<BTreeSet<String>, String> {
    let mut names = undeclared(source, form)?;
    // MiniJinja does not look at what is sliced, so each slice is read again as an index.
    let indexed = as_indexes(source);
    names.extend(
        (indexed != source).then(|| undeclared(&indexed, form).ok()).flatten().unwrap_or_default(),
    );
    Ok(names)
}

fn as_indexes(source: &str) -> String {
    let index = |part: &str| match part.split_once(']') {
        Some((slice, after)) if slice.contains(':') && !slice.contains(['"', '\'', '{', '}']) => {
            format!("0]{after}")
        }
        _ => part.into(),
    };
    let mut parts = source.split('[');
    parts.next().map(String::from).into_iter().chain(parts.map(index)).collect::<Vec<_>>().join("[")
}

fn undeclared(source: &str, form: Form) -> Result<BTreeSet<String>, String> {
    let found = match form {
        Form::Text | Form::Command if !source.contains('{') => return Ok(BTreeSet::new()),
        Form::Text => TEXT.template_from_str(source).map(|it| it.undeclared_variables(true)),
        Form::Command => COMMAND.template_from_str(source).map(|it| it.undeclared_variables(true)),
        Form::Expression => TEXT
            .compile_expression(sole_expression(source).unwrap_or(source))
            .map(|it| it.undeclared_variables(true)),
    };
    let is_ours = |name: &String| !TEXT.globals().any(|(global, _)| global == name);
    Ok(found.map_err(|error| explain(&error, source))?.into_iter().filter(is_ours).collect())
}

pub(crate) fn evaluate(source: &str, scope: Value) -> Result<Value, String> {
    let source = sole_expression(source).unwrap_or(source);
    let value = TEXT.compile_expression(source).and_then(|it| it.eval(scope));
    value.map_err(|error| explain(&error, source))
}

pub(crate) fn text(source: &str, scope: Value) -> Result<String, String> {
    let text = TEXT.render_str(source, scope).map_err(|error| explain(&error, source))?;
    if text.len() > MAX_OUTPUT_BYTES {
        return Err("the template gives more than 8 MB".into());
    }
    Ok(text)
}

/// What the file's author wrote stays script, and every value becomes data.
pub(crate) fn command(source: &str, scope: Value) -> Result<Shell, String> {
    let rendered = COMMAND.template_from_str(source).and_then(|it| it.render_with_spans(scope));
    let (output, spans) = rendered.map_err(|error| explain(&error, source))?;
    Shell::assemble(spans.iter().map(|span| {
        let text = &output[span.output_range()];
        match span.kind() {
            OutputSpanKind::Raw => Piece::Script(text),
            _ => Piece::Value(text.replace(EMPTY, "")),
        }
    }))
}
