//! Reads what the CLIs print for their MCP servers and plugins. `None` means an unknown form.

use flowsmith_protocol::inventory::{PluginView, ServerStatus, ServerView};
use serde_json::Value;

use crate::text::{fold, one_line, quote};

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
    text.trim().is_empty() || text.lines().any(|line| fold(unmarked(line)).starts_with("no "))
}

fn unmarked(line: &str) -> &str {
    line.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// A list, `{servers: [...]}` or `{mcpServers: {NAME: ...}}`.
pub(super) fn servers_from_json(text: &str) -> Option<Vec<ServerView>> {
    let view = |name: &str, row: &Value| {
        let transport = row.get("transport").unwrap_or(row);
        let arguments = transport["args"].as_array().into_iter().flatten();
        let parts =
            [transport, &transport["url"], &transport["command"]].into_iter().chain(arguments);
        let target = parts.filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
        let words =
            ["auth_status", "status", "state", "error"].iter().filter_map(|key| row[key].as_str());
        let detail = words.collect::<Vec<_>>().join(": ");
        server(name, &target, if row["enabled"] == false { "disabled" } else { &detail })
    };
    let value = json(text)?;
    if let Some(named) = value["mcpServers"].as_object() {
        return Some(named.iter().map(|(name, row)| view(name, row)).collect());
    }
    let rows = value.as_array().or(value["servers"].as_array())?;
    rows.iter().map(|row| Some(view(row["name"].as_str()?, row))).collect()
}

pub(super) fn servers_from_text(text: &str) -> Option<Vec<ServerView>> {
    let servers: Vec<_> = if text.contains('┌') {
        text.split("\n●").skip(1).filter_map(boxed_server).collect()
    } else {
        text.lines().filter_map(|line| plain_server(line).or_else(|| server_line(line))).collect()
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

/// Reasonix's `NAME (TRANSPORT) TARGET`, which has no status.
fn plain_server(line: &str) -> Option<ServerView> {
    let (name, rest) = line.split_once(' ').filter(|(name, _)| !name.ends_with(':'))?;
    let starts = ["(stdio)", "(http)", "(sse)"];
    let target = starts.iter().find_map(|start| rest.trim_start().strip_prefix(start))?;
    Some(server(name, target, ""))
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
    let Some(value) = json(text) else { return plugins_from_text(text) };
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

/// Qwen's `MARK NAME (VERSION)`, or Pi's sources under a heading, each followed by its folder.
fn plugins_from_text(text: &str) -> Option<Vec<PluginView>> {
    let plugin = |name: &str, version: Option<&str>, enabled| PluginView {
        name: one_line(name, 1024),
        version: version.map(|version| one_line(version, 100)),
        description: None,
        installed: true,
        enabled,
    };
    let lines: Vec<_> = text.lines().collect();
    let has_packages = lines.iter().any(|line| line.ends_with(" packages:"));
    let entry = |(at, line): (usize, &&str)| {
        if let Some(rest) = line.strip_prefix(['✓', '✗']) {
            let (name, version) = rest.strip_suffix(')')?.rsplit_once(" (")?;
            return Some(plugin(name, Some(version), line.starts_with('✓')));
        }
        let source =
            line.strip_prefix("  ").filter(|rest| has_packages && !rest.starts_with(' '))?;
        // A relative source is relative to Pi's settings, which is not where the person stands.
        let folder = lines.get(at + 1).filter(|_| source.starts_with('.'));
        Some(plugin(folder.unwrap_or(&source), None, true))
    };
    let plugins: Vec<_> = lines.iter().enumerate().filter_map(entry).collect();
    (!plugins.is_empty() || says_none(text)).then_some(plugins)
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

    #[test]
    fn the_lists_of_copilot_pi_reasonix_and_qwen_are_read() {
        let copilot =
            r#"{"mcpServers": {"web": {"command": "node", "args": ["a.js"], "enabled": true}}}"#;
        let pi = r#"{"servers": [{"name": "web", "transport": "node a.js", "state": "failed", "error": "EPIPE"}]}"#;
        assert_eq!(servers_from_json(copilot).unwrap(), [server("web", "node a.js", "")]);
        assert_eq!(servers_from_json(pi).unwrap(), [server("web", "node a.js", "failed: EPIPE")]);
        let reasonix = "web      (stdio)  node a.js";
        assert_eq!(servers_from_text(reasonix).unwrap(), [server("web", "node a.js", "")]);
        let names = |text| plugins(text).unwrap().into_iter().map(|it| it.name).collect::<Vec<_>>();
        assert_eq!(names("✓ qx (1.0.0)\n Path: /x\n Enabled (User): true"), ["qx"]);
        assert_eq!(
            names("User packages:\n  ../x\n    /srv/x\n  npm:y\n    /srv/y"),
            ["/srv/x", "npm:y"]
        );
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
