//! The actions that reach outside: what they take and give, and what each may touch.

use std::collections::BTreeMap;

use flowsmith_protocol::Capability::{self, *};
use serde_json::{Map, Value};

use super::{
    Action,
    Shape::{Any, Count, Data, Flag, OneOf, Text, Words},
    Signature, may, needs, secret, signature,
};
use crate::workflow::needs::Nature;

#[rustfmt::skip]
const MAIL: [&str; 12] = [
    "total_emails", "emails", "emails_with_attachments", "newest_timestamp", "total_before_filter", "since_date",
    "downloaded", "count", "email", "sent", "query", "total_results",
];
const MCP: [&str; 7] =
    ["content", "is_error", "structured_content", "tool_name", "server", "tools", "servers"];

impl Action {
    /// Whether it can be given credentials and values of the environment.
    pub fn is_outside(self) -> bool {
        matches!(
            self.family(),
            "value"
                | "http"
                | "slack"
                | "imap"
                | "graph"
                | "mcp"
                | "browser"
                | "connector"
                | "github"
        )
    }

    pub(super) fn outside_signature(self) -> Signature {
        match self {
            Self::ValueSet => signature!([may("value", Any)] -> ["value"]),
            Self::ValueCompare => signature!([
                may("left", Any), may("op", OneOf(&["==", "!=", ">=", "<=", ">", "<"])), may("right", Any)
            ] -> ["result"]),
            Self::ValueDate => signature!([may("days_ago", Text)] -> ["value"]),
            Self::HttpRequest => signature!([
                needs("url", Text), may("method", Text), may("headers", Data), may("query", Data),
                may("body", Text), may("json", Data), may("expect", Words), may("save_to", Text)
            ] -> ["code", "headers", "body", "json", "path"]),
            Self::SlackWebhook => signature!([
                needs("text", Text), secret("url", "SLACK_WEBHOOK_URL"), may("channel", Text), may("blocks", Data),
                may("attachments", Data), may("username", Text), may("icon_emoji", Text), may("thread_ts", Text),
                may("unfurl_links", Flag)
            ] -> ["ts", "channel", "code"]),
            Self::SlackPost => signature!([
                needs("text", Text), secret("token", "SLACK_BOT_TOKEN"), needs("channel", Text), may("blocks", Data),
                may("attachments", Data), may("username", Text), may("icon_emoji", Text), may("thread_ts", Text),
                may("unfurl_links", Flag), may("api", Text)
            ] -> ["ts", "channel", "code"]),
            Self::ImapRead | Self::ImapDownload => signature!([
                may("host", Text), may("port", Count), secret("user", "IMAP_USER"), secret("password", "IMAP_PASSWORD"),
                may("security", Text), may("mailbox", Text), may("limit", Count), may("since", Text),
                may("since_days", Count), may("uids", Words), may("folder", Text)
            ] -> MAIL),
            Self::GraphRead | Self::GraphGet | Self::GraphDownload | Self::GraphSend => {
                signature!([
                secret("token", "GRAPH_ACCESS_TOKEN"), may("api", Text), may("limit", Count), may("since", Text),
                may("since_days", Count), may("query", Text), may("id", Text), may("index", Text), may("folder", Text),
                may("to", Words), may("subject", Text), may("body", Text)
            ] -> MAIL)
            }
            Self::McpCall => signature!([
                needs("server", Text), needs("tool", Text), may("arguments", Data), may("servers", Data)
            ] -> MCP),
            Self::McpTools => signature!([needs("server", Text), may("servers", Data)] -> MCP),
            Self::McpServers => signature!([may("servers", Data)] -> MCP),
            Self::BrowserRun => signature!([
                needs("actions", Data), may("headless", Flag), may("profile", Text)
            ] -> ["actions_executed", "screenshot_path", "values"]),
            Self::ConnectorRun => signature!([
                needs("name", Text), may("action", Text), may("inputs", Data)
            ] -> ["outputs"]),
            Self::GithubIssue => {
                signature!([may("repo", Text), needs("issue", Text), may("fields", Words)] -> [
                    "number", "title", "body", "state", "url", "labels", "label_names", "author", "assignees",
                    "milestone", "state_reason", "created_at", "updated_at", "closed_at", "is_pr", "comments", "sub_issues"
                ])
            }
            Self::GithubEdit | Self::GithubLabel => signature!([
                may("repo", Text), may("issue", Text), may("pr", Text), may("title", Text), may("body", Text),
                may("add", Words), may("remove", Words)
            ] -> ["updated", "number", "url", "label_names"]),
            Self::GithubComment => signature!([
                may("repo", Text), may("issue", Text), may("pr", Text), needs("body", Text), may("marker", Text),
                may("answers", Words)
            ] -> ["commented", "updated", "url"]),
            Self::GithubClose => signature!([
                may("repo", Text), may("issue", Text), may("pr", Text), may("body", Text), may("reason", Text)
            ] -> ["updated", "number", "state"]),
            Self::GithubPropose => signature!([
                may("repo", Text), needs("title", Text), may("body", Text), may("base", Text), may("head", Text),
                may("add", Words), may("draft", Flag)
            ] -> ["pr_url", "pr_number", "created"]),
            Self::GithubMerge => signature!([
                may("repo", Text), may("pr", Text), may("issue", Text), may("head", Text), may("method", Text),
                may("delete_branch", Flag), may("admin", Flag), may("commit", Text), may("title", Text), may("body", Text)
            ] -> ["merged", "pr_number", "pr_url", "commit"]),
            Self::GithubFind => signature!([
                may("repo", Text), may("head", Text), may("base", Text), may("search", Text), may("state", Text),
                may("limit", Count), may("closes", Text)
            ] -> ["prs", "count", "pr_number", "pr_url"]),
            Self::GithubRepo => signature!([may("repo", Text), may("fields", Words)] -> [
                "name", "owner", "name_with_owner", "url", "description", "default_branch", "default_branch_ref",
                "is_private", "is_fork", "is_archived", "viewer_permission", "merge_methods"
            ]),
            Self::GithubFeedback => signature!([
                may("repo", Text), needs("pr", Text), may("commit", Text), may("wait", Text), may("grace", Text),
                may("seen", Words)
            ] -> [
                "ci", "failed", "pending", "comments", "changes_requested", "needs_work", "conflicts", "can_merge",
                "merge_state", "merged", "state", "commit", "seen", "ignored", "pr_number", "pr_url"
            ]),
            _ => signature!([] -> []),
        }
    }

    pub(in crate::workflow) fn nature(self, with: &BTreeMap<String, Value>) -> Nature {
        let (must, has, may): (&[_], &[_], &[_]) = match self.family() {
            _ if self.runs_checks() => return Nature::CHECK,
            _ if self.delivers() => return self.delivery_nature(),
            _ if self == Self::GitMerge => (&[Git], &[], &[]),
            "memory" => (&[Memory], &[], &[]),
            "value" => (&[], &[], &[Credentials]),
            _ if matches!(self, Self::ImapDownload | Self::GraphDownload)
                || with.contains_key("save_to") =>
            {
                (&[Net, FsWrite], &[], &[Credentials])
            }
            "http" | "slack" | "imap" | "graph" => (&[Net], &[], &[FsWrite, Credentials]),
            "mcp" => (&[], &[Shell, Net, FsRead, FsWrite], &[Credentials]),
            "browser" => (&[Browser], &[BrowserEvaluate, Net, FsWrite], &[FsRead, Credentials]),
            "connector" => (&[Shell], &[FsRead, FsWrite], &[Net, Git, Credentials]),
            "github" => (&[Net], &[Shell], &[Credentials]),
            _ => (&[], &[], &[]),
        };
        Nature { must, has, may, is_whole: false }
    }

    /// What its values say that it will reach for. Those that are templates tell nothing yet.
    pub(in crate::workflow) fn targets(
        self,
        with: &BTreeMap<String, Value>,
    ) -> Vec<(Capability, String)> {
        let text = |value: Option<&Value>| Some(value?.as_str()?.to_owned());
        // An address is known as far as its first template.
        let address = |value| {
            let url = text(value).filter(|url| url.contains("://"))?;
            let known = url
                .split_once('{')
                .map_or(Some(&*url), |(start, _)| start.contains('?').then_some(start))?;
            Some((Net, known.split('?').next()?.to_owned()))
        };
        let mut targets = Vec::from_iter(address(with.get("url")));
        let actions = with.get("actions").and_then(Value::as_array).into_iter().flatten();
        targets.extend(actions.filter_map(|action| address(action.get("url"))));
        for (key, capability) in [("save_to", FsWrite), ("folder", FsWrite), ("namespace", Memory)]
        {
            targets.extend(text(with.get(key)).map(|it| (capability, it)));
        }
        targets
    }

    /// Whether doing it twice could do harm, so that a restart must ask.
    pub(crate) fn is_once(self, with: &Map<String, Value>) -> bool {
        match self {
            Self::HttpRequest => match with.get("method").and_then(Value::as_str) {
                Some(method) => {
                    !["GET", "HEAD", "OPTIONS"].contains(&&*method.trim().to_uppercase())
                }
                None => with.contains_key("body") || with.contains_key("json"),
            },
            Self::GithubComment => !with.contains_key("marker"),
            Self::GraphSend | Self::McpCall => true,
            _ => matches!(self.family(), "slack" | "browser" | "connector"),
        }
    }
}
