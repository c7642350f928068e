//! The built-in meters. Each asks the CLI itself, which uses its own sign-in and calls no model.

use std::{path::Path, time::UNIX_EPOCH};

use flowsmith_host::{Host, Launch};
use flowsmith_protocol::{QuotaWindow, inventory::MeterView};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::{
    FIVE_HOURS, LIMIT_SECONDS, MeteredAgent, WEEK, cache::Answer, manifest::DEFAULT_REFRESH_SECONDS,
};
use crate::{Error, Result, run, text};

const MAX_OUTPUT_BYTES: u64 = 4 << 20;

pub(super) struct Native {
    /// The agent's too.
    pub id: &'static str,
    pub name: &'static str,
    pub source: Source,
}

pub(super) enum Source {
    Claude,
    Codex,
    /// The CLI has no request for its quota.
    Turns,
}

pub(super) const ALL: &[Native] = &[
    Native { id: "claude", name: "Claude Code", source: Source::Claude },
    Native { id: "codex", name: "Codex", source: Source::Codex },
    Native { id: "gemini", name: "Gemini", source: Source::Turns },
    Native { id: "cursor", name: "Cursor", source: Source::Turns },
];

pub(super) fn find(id: &str) -> Option<&'static Native> {
    ALL.iter().find(|native| native.id == id)
}

impl Native {
    pub fn view(&self, installed: bool) -> MeterView {
        let description = match self.source {
            Source::Claude | Source::Codex => "The plan's limits, as the CLI reports them",
            Source::Turns => "Only what the CLI reports during a turn",
        };
        MeterView {
            id: self.id.into(),
            name: self.name.into(),
            provider: Some(self.id.into()),
            version: None,
            description: Some(description.into()),
            built_in: true,
            installed,
            refresh_seconds: DEFAULT_REFRESH_SECONDS,
            problem: None,
        }
    }

    /// `folder` is no project, so that the CLI loads no project's settings.
    pub async fn ask(&self, host: &Host, agent: &MeteredAgent, folder: &Path) -> Answer {
        let launch = Launch::new(&agent.program, folder, agent.env.clone()).with_stdin();
        let answer = match self.source {
            Source::Claude => claude(host, launch).await,
            Source::Codex => codex(host, launch).await,
            Source::Turns => Ok(Answer::Unreported(format!(
                "{} does not report its quota to other programs",
                self.name
            ))),
        };
        answer.unwrap_or_else(|error| Answer::failed(error.line()))
    }
}

async fn claude(host: &Host, launch: Launch) -> Result<Answer> {
    let launch = launch
        .args([
            "-p",
            "--input-format",
            "stream-json",
            "--permission-mode=default",
            "--output-format",
            "stream-json",
            "--verbose",
        ])
        .args(["--no-session-persistence", "--strict-mcp-config"])
        .args(["--settings", r#"{"disableAllHooks":true}"#]);
    let request = json!({"subtype": "get_usage", "skip_behaviors": true});
    let request = json!({"type": "control_request", "request_id": "usage", "request": request});
    let is_reply = |line: &Value| line["response"]["request_id"] == "usage";
    let reply = exchange(host, launch, "claude", &[request], is_reply).await?;
    if let Some(error) = reply["response"]["error"].as_str() {
        return Ok(Answer::failed(format!("Claude Code says: {error}")));
    }
    let usage = &reply["response"]["response"];
    if usage["rate_limits_available"] == false {
        let why = "Claude Code reports limits only when signed in with a subscription";
        return Ok(Answer::Unreported(why.into()));
    }
    let window = |(key, minutes): (&str, u64)| {
        let window = &usage["rate_limits"][key];
        let reset = window["resets_at"].as_str().and_then(|at| humantime::parse_rfc3339(at).ok());
        let reset = reset.and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        Some(QuotaWindow {
            minutes: Some(minutes),
            used_percent: window["utilization"].as_f64()?,
            resets_at: reset.and_then(|at| at.as_millis().try_into().ok()),
        })
    };
    let windows = [("five_hour", FIVE_HOURS), ("seven_day", WEEK)].into_iter().filter_map(window);
    Ok(figures("Claude Code", windows.collect(), &usage["subscription_type"]))
}

async fn codex(host: &Host, launch: Launch) -> Result<Answer> {
    let client = json!({"name": "flowsmith", "version": env!("CARGO_PKG_VERSION")});
    let requests = [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": client}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "account/rateLimits/read"}),
    ];
    let is_reply = |line: &Value| line["id"] == 2 && line["method"].is_null();
    let reply = exchange(host, launch.arg("app-server"), "codex", &requests, is_reply).await?;
    match reply["error"]["message"].as_str() {
        Some(error) if error.contains("authentication required") => {
            let why = "Codex reports limits only when signed in with a ChatGPT account";
            return Ok(Answer::Unreported(why.into()));
        }
        Some(error) => return Ok(Answer::failed(format!("Codex says: {error}"))),
        None => {}
    }
    let limits = &reply["result"]["rateLimits"];
    let window = |key: &str| {
        Some(QuotaWindow {
            minutes: limits[key]["windowDurationMins"].as_u64(),
            used_percent: limits[key]["usedPercent"].as_f64()?,
            resets_at: limits[key]["resetsAt"].as_u64().map(|seconds| seconds.saturating_mul(1000)),
        })
    };
    let windows = ["primary", "secondary"].into_iter().filter_map(window);
    Ok(figures("Codex", windows.collect(), &limits["planType"]))
}

fn figures(name: &str, windows: Vec<QuotaWindow>, plan: &Value) -> Answer {
    if windows.is_empty() {
        return Answer::Unreported(format!("{name} gave no limits for this account"));
    }
    Answer::Figures { windows, label: plan.as_str().map(Into::into) }
}

/// Sends `requests`, and ends the process once it has replied.
async fn exchange(
    host: &Host,
    launch: Launch,
    command: &str,
    requests: &[Value],
    is_reply: impl Fn(&Value) -> bool,
) -> Result<Value> {
    let mut process = host.spawn(launch)?;
    let (Some(mut input), Some(output), Some(errors)) =
        (process.stdin.take(), process.stdout.take(), process.stderr.take())
    else {
        unreachable!("the launch asks for all three pipes")
    };
    let mut complaint = Vec::new();
    let talk = async {
        let text: String = requests.iter().map(|request| format!("{request}\n")).collect();
        // A CLI that has already exited is explained by what it printed.
        let _ = input.write_all(text.as_bytes()).await;
        let mut lines = BufReader::new(output.take(MAX_OUTPUT_BYTES)).split(b'\n');
        let mut reply = None;
        while reply.is_none()
            && let Ok(Some(line)) = lines.next_segment().await
        {
            reply = serde_json::from_slice(&line).ok().filter(&is_reply);
        }
        // It may be saving a renewed sign-in, so it is given time to end well.
        drop(input);
        process.stop(std::time::Duration::from_secs(2)).await;
        reply
    };
    let mut errors = errors.take(MAX_OUTPUT_BYTES);
    let both = async { Ok(tokio::join!(talk, errors.read_to_end(&mut complaint)).0) };
    let reply = run::within(command, LIMIT_SECONDS, both).await?;
    reply.ok_or_else(|| Error::Command {
        command: command.into(),
        said: text::quote(&format!("it ended without a reply. {}", text::printed(&complaint))),
    })
}
