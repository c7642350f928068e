//! Renders MiniJinja templates and conditions, within limits.

use std::{collections::BTreeSet, sync::LazyLock};

use minijinja::{
    Environment, Error, ErrorKind, OutputSpanKind, UndefinedBehavior, Value, syntax::SyntaxConfig,
    value::ValueKind,
};

use crate::shell::{Piece, Shell};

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
    let mut syntax = SyntaxConfig::builder();
    syntax.keep_trailing_newline(true);
    if form == Form::Command {
        // `${#name}` is shell, not the start of a comment.
        syntax.comment_delimiters("{{#", "#}}");
    }
    env.set_syntax(syntax.build().expect("the delimiters differ"));
    env.set_formatter(move |out, _, value| {
        let text = plain(value);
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
    match (error.kind(), culprit, error.detail()) {
        (ErrorKind::UndefinedError, Some(culprit), _) if !culprit.contains(' ') => {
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
