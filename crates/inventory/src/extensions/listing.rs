//! Reads what the CLIs print for their MCP servers and plugins. `None` means an unknown form.

use flowsmith_protocol::inventory::{PluginView, ServerStatus, ServerView};
use serde_json::Value;

use crate::text::{one_line, quote};

/// The first of these in a CLI's words decides.
const STATUSES: &[(&str, ServerStatus)] = &[
    ("not checked", ServerStatus::Unknown),
    ("pending", ServerStatus::Pending),
    ("needs approval", ServerStatus::Pending),
    ("needs auth", ServerStatus::NeedsAuth),
    ("requires auth", ServerStatus::NeedsAuth),
    ("not logged in", ServerStatus::NeedsAuth),
    ("needs client registration", ServerStatus::NeedsAuth),
    ("failed", ServerStatus::Failed),
    ("disconnected", ServerStatus::Failed),
    ("not connected", ServerStatus::Failed),
    ("error", ServerStatus::Failed),
    ("disabled", ServerStatus::Disabled),
    ("blocked", ServerStatus::Disabled),
    ("unsupported", ServerStatus::Unsupported),
    ("connected", ServerStatus::Connected),
];

fn server(name: &str, target: &str, detail: &str) -> ServerView {
    let detail = quote(detail.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let words = detail.to_lowercase().replace(['_', '-'], " ");
    let found = STATUSES.iter().filter_map(|(word, status)| Some((words.find(word)?, *status)));
    let status = found.min().map_or(ServerStatus::Unknown, |(_, status)| status);
    ServerView { name: one_line(name, 200), target: quote(target), status, detail }
}

/// The JSON value in `text`, after any lines of warning.
fn json(text: &str) -> Option<Value> {
    let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let values = starts.map(|at| &text[at..]).filter(|rest| rest.starts_with(['[', '{']));
    values
        .take(20)
        .find_map(|rest| serde_json::Deserializer::from_str(rest).into_iter().next()?.ok())
}

fn says_none(text: &str) -> bool {
    text.trim().is_empty() || text.lines().any(|line| unmarked(line).starts_with("No "))
}

fn unmarked(line: &str) -> &str {
    line.trim_start_matches(|c: char| !c.is_alphanumeric())
}

pub(super) fn servers_from_json(text: &str) -> Option<Vec<ServerView>> {
    let row = |row: &Value| {
        let transport = &row["transport"];
        let arguments = transport["args"].as_array().into_iter().flatten();
        let parts = [&transport["url"], &transport["command"]].into_iter().chain(arguments);
        let target = parts.filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
        let detail = ["auth_status", "status", "state"].iter().find_map(|key| row[key].as_str());
        let detail = if row["enabled"] == false { Some("disabled") } else { detail };
        Some(server(row["name"].as_str()?, &target, detail.unwrap_or_default()))
    };
    json(text)?.as_array()?.iter().map(row).collect()
}

pub(super) fn servers_from_text(text: &str) -> Option<Vec<ServerView>> {
    let servers: Vec<_> = if text.contains('┌') {
        text.split("\n●").skip(1).filter_map(boxed_server).collect()
    } else {
        text.lines().filter_map(server_line).collect()
    };
    (!servers.is_empty() || says_none(text)).then_some(servers)
}

/// `NAME: TARGET - STATUS`, where both the target and the status may have a dash of their own.
fn server_line(line: &str) -> Option<ServerView> {
    let (name, rest) = unmarked(line).split_once(": ")?;
    let is_mark = |c: char| !c.is_ascii() && !c.is_alphanumeric() || c == '!';
    let marked = rest.match_indices(" - ").find(|(at, _)| rest[at + 3..].starts_with(is_mark));
    let at = marked.map(|(at, _)| at).or_else(|| rest.rfind(" - "))?;
    Some(server(name, rest[..at].trim_end_matches(" -"), &rest[at + 3..]))
}

/// opencode's `MARK NAME STATUS`, then any error, then the target, each on a line of a box.
fn boxed_server(block: &str) -> Option<ServerView> {
    let mut lines = block.lines();
    let first = unmarked(lines.next()?);
    // Both the name and the status may have spaces.
    let starts = [" needs ", " not ", " connected"].iter().filter_map(|start| first.rfind(start));
    let (name, status) = first.split_at(starts.min().or_else(|| first.rfind(' '))?);
    let inner = lines.filter_map(|line| line.strip_prefix('│')).map(str::trim);
    let mut inner: Vec<_> = inner.filter(|line| !line.is_empty()).collect();
    let target = inner.pop().unwrap_or_default();
    inner.insert(0, status);
    Some(server(name, target, &inner.join(": ")))
}

/// `{installed, available}`, or a list of those installed.
pub(super) fn plugins(text: &str) -> Option<Vec<PluginView>> {
    let Some(value) = json(text) else { return says_none(text).then(Vec::new) };
    let installed = value.as_array().or(value["installed"].as_array())?;
    let available = value["available"].as_array().into_iter().flatten();
    let rows = installed.iter().map(|row| (row, true)).chain(available.map(|row| (row, false)));
    rows.map(|(row, installed)| {
        let first =
            |keys: &[&str]| Some(one_line(keys.iter().find_map(|k| row[k].as_str())?, 1024));
        Some(PluginView {
            name: first(&["pluginId", "name", "id"])?,
            version: first(&["version"]).filter(|version| version != "unknown"),
            description: first(&["description", "summary"]),
            installed,
            enabled: installed && row["enabled"] != false && row["isActive"] != false,
        })
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn an_unknown_form_is_not_an_empty_list() {
        assert_eq!(servers_from_text("No MCP servers configured."), Some(vec![]));
        assert_eq!(servers_from_text("NAME  STATE\nweb   up"), None);
        assert_eq!(plugins("hello 1.0"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_target_does_not_change_the_name_or_status(
            name in "[a-z中][a-z:._-]{0,12}[a-z]",
            target in "[a-z/]( - | failed |[a-z:/ ]){0,12}[a-z]",
        ) {
            for (words, status) in [
                ("✔ Connected", ServerStatus::Connected),
                ("Disconnected", ServerStatus::Failed),
                ("! Needs authentication", ServerStatus::NeedsAuth),
                ("✘ Failed to connect - not connected", ServerStatus::Failed),
            ] {
                let server = server_line(&format!("{name}: {target} - {words}")).unwrap();
                prop_assert_eq!((&server.name, server.status), (&name, status));
            }
        }
    }
}
