//! Gives a workflow's arguments their values, from a command line or from a caller's `with`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::plan::{Arg, ArgType, Plan};
use crate::text::suggestion;

/// What a run was asked to do.
#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub task: String,
    pub args: BTreeMap<String, Value>,
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

impl Arg {
    /// Takes a value of the right type as it is, and reads text as a person would type that type.
    pub(crate) fn accept(&self, value: Value) -> Result<Value, String> {
        let accepted = match (self.kind, &value) {
            (ArgType::String, Value::String(_))
            | (ArgType::Number, Value::Number(_))
            | (ArgType::Boolean, Value::Bool(_))
            | (ArgType::List, Value::Array(_)) => Some(value.clone()),
            (ArgType::Integer, Value::Number(number)) => number.as_i64().map(Value::from),
            (ArgType::String, Value::Null) => Some("".into()),
            (ArgType::String, other) => Some(other.to_string().into()),
            (ArgType::Number, Value::String(text)) => text.trim().parse().ok().map(Value::Number),
            (ArgType::Integer, Value::String(text)) => {
                text.trim().parse::<i64>().ok().map(Value::from)
            }
            (ArgType::Boolean, Value::String(text)) => boolean(text).map(Value::from),
            (ArgType::List, Value::String(text)) if text.trim_start().starts_with('[') => {
                serde_json::from_str(text).ok()
            }
            (ArgType::List, Value::String(text)) => {
                Some(text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
            }
            _ => None,
        };
        let accepted = accepted.ok_or_else(|| {
            format!("the argument \"{}\" is of type {}, and {value} is not", self.name, self.kind)
        })?;
        match accepted {
            _ if self.options.is_empty() || Some(&accepted) == self.default.as_ref() => {
                Ok(accepted)
            }
            Value::Array(items) => items.iter().map(|item| self.option(item)).collect(),
            one => self.option(&one),
        }
    }

    /// The option that the value is, in any letter case.
    fn option(&self, value: &Value) -> Result<Value, String> {
        let is_meant = |option: &&Value| match option.as_f64() {
            Some(number) => value.as_f64() == Some(number),
            None => option.to_string().eq_ignore_ascii_case(&value.to_string()),
        };
        let exact = self.options.iter().find(|option| *option == value);
        exact.or_else(|| self.options.iter().find(is_meant)).cloned().ok_or_else(|| {
            let all: Vec<_> = self.options.iter().map(Value::to_string).collect();
            format!(
                "the argument \"{}\" is one of {}, and {value} is not",
                self.name,
                all.join(", ")
            )
        })
    }

    /// Checks what was given, and fills in the defaults.
    pub(crate) fn bind(
        declared: &[Self],
        mut given: BTreeMap<String, Value>,
    ) -> Result<BTreeMap<String, Value>, String> {
        let bind = |arg: &Self| {
            let value =
                given.remove(&arg.name).or_else(|| arg.default.clone()).ok_or_else(|| {
                    let about = arg.description.as_ref().map(|text| format!(" ({text})"));
                    format!(
                        "the argument \"{}\"{} is required",
                        arg.name,
                        about.unwrap_or_default()
                    )
                })?;
            Ok((arg.name.clone(), arg.accept(value)?))
        };
        declared.iter().map(bind).collect()
    }
}

impl Plan {
    /// `pairs` come from `--arg K=V`, and `flags` are the words that `run` itself does not know.
    pub fn invoke(
        &self,
        task: &str,
        pairs: &BTreeMap<String, String>,
        flags: &[String],
    ) -> Result<Invocation, String> {
        let mut task = task.trim().to_owned();
        let mut given = BTreeMap::new();
        for (name, value) in pairs {
            let arg = self.arg(name).ok_or_else(|| self.no_such(name, ""))?;
            given.insert(arg.name.clone(), value.as_str().into());
        }
        let mut words = flags.iter();
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix("--") else {
                if !task.is_empty() || word.starts_with('-') {
                    return Err(format!("unexpected \"{word}\"; put quotes around the whole task"));
                }
                task = word.trim().to_owned();
                continue;
            };
            let (name, inline) = flag.split_once('=').map_or((flag, None), |(a, b)| (a, Some(b)));
            let negated = name.strip_prefix("no-").and_then(|name| self.arg(name));
            let (arg, value) = match (self.arg(name), negated, inline) {
                (Some(arg), _, Some(value)) => (arg, value),
                (Some(arg), _, None) if arg.kind == ArgType::Boolean => (arg, "true"),
                (Some(arg), _, None) => {
                    (arg, words.next().ok_or(format!("--{name} needs a value"))?.as_str())
                }
                (None, Some(arg), None) if arg.kind == ArgType::Boolean => (arg, "false"),
                (None, ..) => return Err(self.no_such(name, "--")),
            };
            given.insert(arg.name.clone(), value.into());
        }
        if self.needs_task && task.is_empty() {
            return Err(format!("the workflow \"{}\" needs a task: say what to do", self.name));
        }
        Ok(Invocation { task, args: Arg::bind(&self.args, given)? })
    }

    fn arg(&self, name: &str) -> Option<&Arg> {
        let plain = |name: &str| name.replace('-', "_").to_lowercase();
        let exact = self.args.iter().find(|arg| arg.name == name);
        exact.or_else(|| self.args.iter().find(|arg| plain(&arg.name) == plain(name)))
    }

    fn no_such(&self, name: &str, dashes: &str) -> String {
        // A flag is written with dashes, and one that is on by default can only be turned off.
        let spelled = |arg: &Arg| match (dashes, &arg.default) {
            ("", _) => arg.name.clone(),
            (_, Some(Value::Bool(true))) => format!("no-{}", arg.name.replace('_', "-")),
            _ => arg.name.replace('_', "-"),
        };
        let known: Vec<_> = self.args.iter().map(|it| format!("{dashes}{}", spelled(it))).collect();
        let help = suggestion(
            &format!("{dashes}{name}"),
            &known.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        format!("the workflow \"{}\" has no argument \"{dashes}{name}\"{help}", self.name)
    }
}
