//! Reads the list of actions. A mistake in any of them is found before the browser starts.

use std::time::Duration;

use flowsmith_protocol::{Capability, rpc::Error};
use serde_json::{Map, Value};
use url::Url;

use super::keys::Chord;
use crate::{
    Reach, Result,
    given::{self, With},
    http,
};

const MAX_ACTIONS: usize = 1000;
const DEFAULT_MS: u64 = 30_000;
const NAMES: &str = "open, click, fill, type, select, get-text, get-value, screenshot, wait, evaluate, scroll, hover, press";
const FIELDS: &str = "action, url, selector, value, output_var, button, count, direction, amount, key, expression, text, url_pattern, path, timeout";

pub(super) struct Action {
    /// How a message names it. It holds no value and no query, which may be secrets.
    pub label: String,
    pub kind: Kind,
    pub selector: Option<String>,
    pub output_var: Option<String>,
    pub timeout: Duration,
}

pub(super) enum Kind {
    Open(Url),
    Click { button: &'static str, count: u64 },
    Fill(String),
    Type(String),
    Select(String),
    GetText,
    GetValue,
    Screenshot(Option<String>),
    WaitForElement,
    WaitForAddress(String),
    WaitForText(String),
    Evaluate(String),
    Scroll { right: f64, down: f64 },
    Hover,
    Press(Chord),
}

pub(super) fn read(actions: Vec<Map<String, Value>>, reach: &Reach) -> Result<Vec<Action>> {
    if !(1..=MAX_ACTIONS).contains(&actions.len()) {
        return Err(Error::invalid(format!("`actions` must list from 1 to {MAX_ACTIONS} actions")));
    }
    let numbered = actions.into_iter().zip(1..).map(|(fields, number)| {
        let fields = Fields(With(fields));
        let label = fields.label(number);
        fields.action(label.clone(), reach).map_err(|error| within(&label, error))
    });
    numbered.collect()
}

pub(super) fn within(label: &str, error: Error) -> Error {
    Error { message: format!("{label}: {}", error.message), ..error }
}

struct Fields(With);

impl Fields {
    fn label(&self, number: usize) -> String {
        let text = |name| self.text(name).ok().flatten();
        let page = text("url").and_then(|url| http::address(&url, "").ok());
        let page = page.map(|url| http::origin(&url) + url.path());
        let object = ["selector", "url_pattern", "text"].into_iter().find_map(text).or(page);
        let object = object.map(|it| format!(" `{it}`")).unwrap_or_default();
        format!("browser action {number} ({}{object})", text("action").unwrap_or("?".into()))
    }

    fn action(&self, label: String, reach: &Reach) -> Result<Action> {
        if let Some(other) = self.0.0.keys().find(|key| !FIELDS.split(", ").any(|it| it == *key)) {
            return Err(Error::invalid(format!("there is no field `{other}`"))
                .hint(format!("Use: {FIELDS}.")));
        }
        let selector = self.text("selector")?.filter(|it| !it.trim().is_empty());
        let on_element = |kind| selector.as_ref().map(|_| kind).ok_or_else(|| needs("`selector`"));
        let value = self.text("value")?.unwrap_or_default();
        let kind = match self.needed("action")?.to_lowercase().replace('_', "-").as_str() {
            "open" => {
                // Other schemes read files, run scripts or show the browser's own settings.
                let url = http::address(&self.needed("url")?, "`url`")?;
                reach.address(&url)?;
                Kind::Open(url)
            }
            "click" => on_element(Kind::Click {
                button: self.0.choice("button", &["left", "right", "middle"])?,
                count: self.number("count", 100)?.unwrap_or(1),
            })?,
            "fill" => on_element(Kind::Fill(value))?,
            "type" => on_element(Kind::Type(value))?,
            "select" => on_element(Kind::Select(value))?,
            "get-text" => on_element(Kind::GetText)?,
            "get-value" => on_element(Kind::GetValue)?,
            "hover" => on_element(Kind::Hover)?,
            "screenshot" => {
                reach.require(Capability::FsWrite)?;
                Kind::Screenshot(self.text("path")?)
            }
            "wait" => match (&selector, self.text("url_pattern")?, self.text("text")?) {
                (Some(_), ..) => Kind::WaitForElement,
                (_, Some(pattern), _) => Kind::WaitForAddress(pattern),
                (.., Some(text)) if !text.trim().is_empty() => Kind::WaitForText(text),
                _ => return Err(needs("`selector`, `url_pattern` or `text`")),
            },
            "evaluate" => {
                reach.require(Capability::BrowserEvaluate)?;
                Kind::Evaluate(
                    self.needed("expression")
                        .or_else(|error| self.needed("value").or(Err(error)))?,
                )
            }
            "scroll" => {
                let amount = self.number("amount", 1 << 30)?.unwrap_or(500) as f64;
                let (right, down) =
                    match self.0.choice("direction", &["down", "up", "left", "right"])? {
                        "up" => (0.0, -amount),
                        "left" => (-amount, 0.0),
                        "right" => (amount, 0.0),
                        _ => (0.0, amount),
                    };
                Kind::Scroll { right, down }
            }
            "press" => Kind::Press(Chord::parse(&self.needed("key")?)?),
            _ => {
                return Err(
                    Error::invalid("there is no such action").hint(format!("Use one of: {NAMES}."))
                );
            }
        };
        // As in MoFlo, 0 leaves only the step's own timeout.
        let timeout = match self.number("timeout", u32::MAX.into())?.unwrap_or(DEFAULT_MS) {
            0 => Duration::MAX,
            ms => Duration::from_millis(ms),
        };
        Ok(Action { label, kind, selector, output_var: self.text("output_var")?, timeout })
    }

    /// YAML makes a number of a postcode, and a template makes text of a number.
    fn text(&self, name: &str) -> Result<Option<String>> {
        match self.0.0.get(name).unwrap_or(&Value::Null) {
            Value::Array(_) | Value::Object(_) => {
                Err(Error::invalid(format!("`{name}` is not text"))
                    .hint("In YAML, quote what starts with a bracket or a brace."))
            }
            value => Ok(given::plain(value)),
        }
    }

    fn needed(&self, name: &str) -> Result<String> {
        self.text(name)?.filter(|it| !it.is_empty()).ok_or_else(|| needs(&format!("`{name}`")))
    }

    fn number(&self, name: &str, most: u64) -> Result<Option<u64>> {
        let read = |word: &str| given::whole(word).filter(|it| *it <= most);
        self.0.parsed(name, &format!("a whole number up to {most}"), read)
    }
}

fn needs(what: &str) -> Error {
    let error = Error::invalid(format!("it needs {what}"));
    if what.contains("selector") {
        error.hint("In YAML, quote a selector that starts with `#`.")
    } else {
        error
    }
}
