//! Waits for a pull request's CI, and gathers what is left to do. Only people who could push are listened to.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    Gh, With,
    checks::{self, Check},
    issues::answered_by,
    list,
    merge::{decided, moved, obstacle},
    segment, text, views,
};
use crate::{Done, Reach, Result};

const USUAL_WAIT: Duration = Duration::from_secs(30 * 60);
/// How long GitHub may take to notice a push, and to start its first check.
const GRACE: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub async fn feedback(with: With, reach: &Reach) -> Result<Done> {
    let wait = with.time("wait")?.unwrap_or(USUAL_WAIT);
    let (mut gh, number) = with.target(reach, ["pr", "issue"]).await?;
    gh.patience = gh.patience.max(wait);
    let (pull, checks) = settled(&gh, number, &with, wait).await?;
    let is_open = pull["state"] == "open";
    let mut seen: BTreeSet<_> = with.list("seen").into_iter().collect();
    let said = if is_open { Said::on(&gh, number, &mut seen).await? } else { Said::default() };
    let failed = checks::failures(&gh, &checks).await;
    let pending: Vec<_> = checks.iter().filter(|it| it.is_pending()).map(|it| &it.name).collect();
    let ci = match () {
        () if !failed.is_empty() => "failed",
        () if !pending.is_empty() => "pending",
        () if checks.is_empty() => "none",
        () => "passed",
    };
    let (obstacle, conflicts) =
        (obstacle(&gh, &pull, false).await?, is_open && pull["mergeable"] == false);
    let data = json!({
        "pr_number": number, "pr_url": pull["html_url"], "commit": pull["head"]["sha"],
        "state": views::state(&pull), "merged": pull["merged"],
        "ci": ci, "failed": failed, "pending": pending,
        "comments": said.comments, "changes_requested": said.objectors, "ignored": said.ignored, "seen": seen,
        "conflicts": conflicts, "merge_state": pull["mergeable_state"],
        "needs_work": ci == "failed" || conflicts || !said.comments.is_empty(),
        "can_merge": obstacle.is_none() && said.objectors.is_empty() && ["passed", "none"].contains(&ci),
    });
    Ok(Done::new(report(&data, obstacle.map(|it| it.message)), data))
}

/// The pull request and its head's checks, once they have ended or the wait has.
async fn settled(gh: &Gh, number: u64, with: &With, wait: Duration) -> Result<(Value, Vec<Check>)> {
    let (commit, mut grace) = (with.commit()?, with.time("grace")?);
    let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
    let is_within = |time: Duration| start.elapsed() < time.min(wait);
    loop {
        let pull = decided(gh, number).await?;
        let head = text(&pull["head"]["sha"]);
        if pull["state"] != "open" {
            return Ok((pull, Vec::new()));
        }
        if let Some(commit) = commit.as_ref().filter(|it| !head.starts_with(*it)) {
            if !is_within(grace.unwrap_or(GRACE)) {
                return Err(moved(number, head, commit));
            }
        } else {
            let checks = checks::of_commit(gh, head).await?;
            // No workflow runs on a pull request that conflicts.
            let may_start = checks.is_empty() && pull["mergeable"] != false;
            if may_start && grace.is_none() {
                let workflows = gh.find("actions/workflows").await?.unwrap_or_default();
                let has_ci = list(&workflows["workflows"]).iter().any(|it| it["state"] == "active");
                grace = Some(if has_ci { GRACE } else { Duration::ZERO });
            }
            let is_running = checks.iter().any(Check::is_pending) && is_within(wait);
            if !(is_running || may_start && grace.is_some_and(is_within)) {
                // Whether it can merge has changed with the checks, and a push makes them old.
                let now = decided(gh, number).await?;
                if now["head"]["sha"] == head {
                    return Ok((now, checks));
                }
            }
        }
        sleep(pause.min(wait.saturating_sub(start.elapsed()))).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

#[derive(Default)]
struct Said {
    /// Those neither seen nor answered before.
    comments: Vec<Value>,
    /// Whose last verdict asks for changes.
    objectors: Vec<String>,
    ignored: usize,
}

impl Said {
    async fn on(gh: &Gh, number: u64, seen: &mut BTreeSet<String>) -> Result<Self> {
        let (mut said, mut writers, mut verdicts) =
            (Self::default(), BTreeMap::new(), BTreeMap::new());
        let mut answered = BTreeSet::new();
        for (kind, path) in [
            ("review", format!("pulls/{number}/reviews")),
            ("line", format!("pulls/{number}/comments")),
            ("comment", format!("issues/{number}/comments")),
        ] {
            for it in gh.all(&path, None).await? {
                let (author, body, verdict) =
                    (text(&it["user"]["login"]), text(&it["body"]), text(&it["state"]));
                let answers = answered_by(body);
                if answers.as_ref().is_some_and(Vec::is_empty) {
                    continue;
                }
                if !writers.contains_key(author) {
                    writers.insert(author.to_owned(), may_write(gh, &it["user"]).await?);
                }
                if let Some(ids) = answers {
                    // Our own replies are a bot's when the token is an app's.
                    if writers[author] || it["user"]["type"] == "Bot" {
                        answered.extend(ids);
                    }
                    continue;
                }
                if !writers[author] {
                    said.ignored += 1;
                    continue;
                }
                if ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"].contains(&verdict) {
                    verdicts.insert(author.to_owned(), verdict == "CHANGES_REQUESTED");
                }
                let asks = verdict == "CHANGES_REQUESTED"
                    || ["", "COMMENTED"].contains(&verdict) && !body.trim().is_empty();
                let id = format!("{kind}-{}", it["id"]);
                if asks && seen.insert(id.clone()) {
                    let kind =
                        if verdict == "CHANGES_REQUESTED" { "changes_requested" } else { kind };
                    let line = it["line"].as_u64().or(it["original_line"].as_u64());
                    said.comments.push(json!({
                        "id": id, "kind": kind, "author": author, "body": body,
                        "path": it["path"], "line": line, "url": it["html_url"],
                    }));
                }
            }
        }
        said.comments.retain(|it| !answered.contains(text(&it["id"])));
        verdicts.retain(|_, objects| *objects);
        // A request that its author has since withdrawn asks for nothing.
        said.comments.retain(|it| {
            it["kind"] != "changes_requested" || verdicts.contains_key(text(&it["author"]))
        });
        Ok(Self { objectors: verdicts.into_keys().collect(), ..said })
    }
}

/// A comment's association does not tell: a member or collaborator may be allowed only to read.
async fn may_write(gh: &Gh, user: &Value) -> Result<bool> {
    if user["type"] != "User" {
        return Ok(false);
    }
    let rights =
        gh.find(&format!("collaborators/{}/permission", segment(text(&user["login"])))).await?;
    Ok(rights.is_some_and(|it| ["admin", "write"].contains(&text(&it["permission"]))))
}

/// What others wrote is set off by a margin, so that none of it can pass for a line of ours.
fn report(data: &Value, obstacle: Option<String>) -> String {
    let quoted =
        |it: &Value| text(it).lines().map(|line| format!("\n> {line}")).collect::<String>();
    let names = |it: &Value| list(it).iter().map(text).collect::<Vec<_>>().join(", ");
    let number = &data["pr_number"];
    if data["state"] != "OPEN" {
        return format!("#{number} is {}.", text(&data["state"]).to_lowercase());
    }
    let mut parts = vec![match text(&data["ci"]) {
        "none" => format!("No check ran on #{number}."),
        "pending" => format!("CI is still running on #{number}: {}.", names(&data["pending"])),
        verdict => format!("CI {verdict} on #{number}."),
    }];
    for it in list(&data["failed"]) {
        parts.push(format!(
            "The check {} ended in {}:{}",
            it["name"],
            text(&it["conclusion"]),
            quoted(&it["log"])
        ));
    }
    for it in list(&data["comments"]) {
        let what = match text(&it["kind"]) {
            "changes_requested" => "asks for changes".into(),
            "line" if it["line"].is_null() => format!("comments on {}", it["path"]),
            "line" => format!("comments on line {} of {}", it["line"], it["path"]),
            _ => "comments".into(),
        };
        parts.push(format!("{} {what}:{}", text(&it["author"]), quoted(&it["body"])));
    }
    if !list(&data["changes_requested"]).is_empty() {
        parts.push(format!("It waits for a new review by {}.", names(&data["changes_requested"])));
    }
    parts.extend(obstacle.map(|it| it + "."));
    parts.join("\n\n")
}
