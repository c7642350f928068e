//! Reads when a workflow asks to be run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{file::File, plan::Arg, yaml::Node};

const KEYS: &[&str] =
    &["cron", "interval", "at", "time_zone", "catch_up", "enabled", "args", "days"];

/// Has one of `cron`, `interval_ms` and `at`. The daemon, which knows calendars, reads the texts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileSchedule {
    pub cron: Option<String>,
    pub interval_ms: Option<u64>,
    pub at: Option<String>,
    pub time_zone: Option<String>,
    pub catch_up_ms: Option<u64>,
    pub enabled: bool,
    /// As they would be typed.
    pub args: BTreeMap<String, String>,
    /// The day of the month and the weekday must both match.
    pub both_days: bool,
    /// Where it is in the file.
    pub line: u64,
}

impl File<'_, '_> {
    pub(super) fn schedule(&mut self, node: &Node) -> FileSchedule {
        let fields = self.read.fields(node, "a schedule", KEYS);
        if ["cron", "interval", "at"].iter().filter_map(|key| fields.get(key)).count() != 1 {
            self.read
                .note(node.referenced, "a schedule has one of \"cron\", \"interval\" and \"at\"");
        }
        let declared = self.args.clone();
        let known: Vec<_> = declared.iter().map(|arg| arg.name.as_str()).collect();
        let given = fields.get("args").map(|it| self.read.fields(it, "the arguments", &known));
        let typed = given.unwrap_or_default().0.iter().filter_map(|(name, node)| {
            let value = node.value.json();
            let text = if value.is_array() { value.to_string() } else { self.read.text(node)? };
            Some((name.value.clone(), text))
        });
        let args: BTreeMap<_, _> = typed.collect();
        let values = args.iter().map(|(name, text)| (name.clone(), text.as_str().into()));
        if let Err(error) = Arg::bind(&declared, values.collect()) {
            self.read.note(node.referenced, format!("for the schedule, {error}"));
        }
        let days = fields.get("days").and_then(|it| self.one_of(it, "choice", &["both", "either"]));
        let read = &mut self.read;
        FileSchedule {
            cron: fields.get("cron").and_then(|it| read.text(it)),
            interval_ms: fields.get("interval").and_then(|it| read.milliseconds(it)),
            at: fields.get("at").and_then(|it| read.text(it)),
            time_zone: fields.get("time_zone").and_then(|it| read.text(it)),
            catch_up_ms: fields.get("catch_up").and_then(|it| read.milliseconds(it)),
            enabled: fields.get("enabled").and_then(|it| read.boolean(it)) != Some(false),
            args,
            both_days: days.as_deref() == Some("both"),
            line: node.referenced.line(),
        }
    }
}
