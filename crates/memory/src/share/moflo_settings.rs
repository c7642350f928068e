//! Reads MoFlo's settings, and says what becomes of each.

use std::path::PathBuf;

use serde_json::Value;

use super::shown;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MofloSettings {
    /// Further places that hold learnings, as they were written.
    pub sources: Vec<PathBuf>,
    /// For entries that name none.
    pub namespace: Option<String>,
    /// Further names of the namespaces that MoFlo fills from the repository's files.
    pub index_namespaces: Vec<String>,
    /// Nothing is to be put into sessions.
    pub stops_recall: bool,
    pub notes: Vec<String>,
}

impl MofloSettings {
    /// `file` is the whole of `moflo.yaml` or `moflo.config.json`.
    pub fn read(file: &Value) -> Self {
        let mut settings = Self::default();
        let (mut honoured, mut not_needed, mut not_taken) = (Vec::new(), Vec::new(), Vec::new());
        let mut gates = Vec::new();
        for (section, body) in file.as_object().into_iter().flatten() {
            let fields: Vec<_> = match body.as_object() {
                Some(fields) => fields.iter().map(|(key, value)| (key.as_str(), value)).collect(),
                None => vec![("", body)],
            };
            for (key, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
                let name = shown(format!("{section}.{key}").trim_end_matches('.'));
                let text = value.as_str().map(str::trim).filter(|text| !text.is_empty());
                match (plain(section).as_str(), plain(key).as_str(), text) {
                    (
                        "memory",
                        "teamartifact" | "durablepath" | "hydratefrom" | "snapshotto",
                        Some(path),
                    ) => {
                        settings.sources.push(path.replace('\\', "/").into());
                        honoured.push(name);
                    }
                    ("memory", "namespace", Some(namespace)) => {
                        settings.namespace = Some(namespace.into());
                        honoured.push(name);
                    }
                    ("guidance" | "codemap" | "tests", "namespace", Some(namespace)) => {
                        settings.index_namespaces.push(namespace.into());
                        honoured.push(name);
                    }
                    ("sessioncontinuity", "inject", _) if is_off(value) => {
                        settings.stops_recall = true;
                    }
                    ("automeditate", "enabled" | "", _) if !is_off(value) => {
                        settings.notes.push(format!(
                            "Not turned on, because it spends tokens: {name}. To have it, set \
                             `memory: {{ meditate: true }}` in your config.yaml."
                        ));
                    }
                    ("memory", "backend", Some(backend @ ("rvf" | "json"))) => {
                        settings.notes.push(format!(
                            "{name} is {backend}, which is not read: only MoFlo's SQLite and JSONL files are."
                        ));
                    }
                    ("hooks", "gate", _)
                    | (
                        "gates",
                        "memoryfirst" | "taskcreatefirst" | "contexttracking" | "testinggate"
                        | "verifybeforedone",
                        _,
                    ) => gates.push(name),
                    ("memory", "worktreesharing", _) if is_off(value) => not_taken.push(name),
                    ("memory", "backend" | "embeddingmodel" | "worktreesharing", _)
                    | ("sessioncontinuity", "inject", _)
                    | ("daemon", "autostart", _)
                    | (
                        "project" | "guidance" | "codemap" | "tests" | "autoindex" | "automeditate",
                        ..,
                    ) => not_needed.push(name),
                    _ => not_taken.push(name),
                }
            }
        }
        for (fate, names) in [
            ("Settings honoured", honoured),
            ("Settings that `flowsmith init` carries over", gates),
            ("Settings not needed, as Flowsmith does this without any", not_needed),
            ("Settings not taken", not_taken),
        ] {
            if !names.is_empty() {
                settings.notes.push(format!("{fate}: {}.", names.join(", ")));
            }
        }
        settings
    }
}

/// The same for `team_artifact` and `teamArtifact`.
fn plain(key: &str) -> String {
    key.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn is_off(value: &Value) -> bool {
    let is_word =
        |text: &str| ["false", "no", "off"].iter().any(|it| text.eq_ignore_ascii_case(it));
    *value == false || value.as_str().is_some_and(is_word)
}
