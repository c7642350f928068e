//! Check runs, commit statuses and the logs of jobs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Check, Commit, HOST,
    script::Kind,
    server::{Reply, Request},
    state::{Repo, text},
};

pub(super) fn route(repo: &mut Repo, request: &Request<'_>) -> Option<Reply> {
    Some(match (request.method, request.path) {
        ("GET", ["commits", sha, "check-runs"]) => {
            request.page(look(repo, sha, Kind::Job), Some("check_runs"))
        }
        ("GET", ["commits", sha, "status"]) => {
            request.page(look(repo, sha, Kind::Status), Some("statuses"))
        }
        ("GET", ["actions", "runs"]) => request
            .page(look(repo, request.query("head_sha")?, Kind::Workflow), Some("workflow_runs")),
        ("GET", ["actions", "workflows"]) => {
            let workflow = json!({"path": ".github/workflows/ci.yml", "state": "active"});
            request.page(repo.ci.iter().map(|_| workflow.clone()).collect(), Some("workflows"))
        }
        ("GET", ["actions", "jobs", id, "logs"]) => {
            let place = format!("http://logs.{HOST}/{}/{id}", text(&repo.fields["name"]));
            Reply::raw(302, "").with("location", place)
        }
        _ => return None,
    })
}

/// With a byte-order mark, the time before each line, and the runner's own lines after the step's.
pub(super) fn log(repo: &Repo, id: &str) -> Option<Reply> {
    let (_, check) = repo.checks.get(id.parse::<usize>().ok()?.checked_sub(1)?)?;
    let closing = ["##[error]Process completed with exit code 1.", "Post job cleanup."];
    let lines = check.log.lines().chain(closing);
    let log: String = lines.map(|line| format!("2026-01-02T03:04:05.1234567Z {line}\n")).collect();
    Some(Reply::raw(200, format!("\u{feff}{log}")).with("content-type", "text/plain"))
}

fn of<'a>(repo: &'a mut Repo, sha: &'a str) -> impl Iterator<Item = (usize, &'a mut Check)> {
    if let Some(ci) = repo.ci.as_mut().filter(|_| repo.checks.iter().all(|it| it.0 != sha)) {
        let checks = ci(&Commit { sha: sha.into(), bare: repo.bare.clone() });
        repo.checks.extend(checks.into_iter().map(|check| (sha.into(), check)));
    }
    (1..).zip(&mut repo.checks).filter(move |(_, it)| it.0 == sha).map(|(id, it)| (id, &mut it.1))
}

pub(super) fn passing(repo: &mut Repo, sha: &str) -> BTreeMap<String, bool> {
    let passed = |it: &Check| {
        it.pending_looks == 0 && ["success", "neutral", "skipped"].contains(&it.conclusion)
    };
    of(repo, sha).map(|(_, it)| (it.name.clone(), passed(it))).collect()
}

fn look(repo: &mut Repo, sha: &str, kind: Kind) -> Vec<Value> {
    let home = text(&repo.fields["html_url"]).to_owned();
    let view = |(id, check): (usize, &mut Check)| {
        let ended = (check.pending_looks == 0).then_some(check.conclusion);
        check.pending_looks = check.pending_looks.saturating_sub(1);
        let url = format!("{home}/actions/runs/1/job/{id}");
        if kind == Kind::Status {
            let state = ended.unwrap_or("pending");
            return json!({"id": id, "context": check.name, "state": state, "description": check.log, "target_url": url});
        }
        json!({
            "id": id, "name": check.name, "html_url": url, "app": {"slug": "github-actions"},
            "status": if ended.is_some() { "completed" } else { "in_progress" }, "conclusion": ended,
            "output": {"title": null, "summary": null, "text": null},
        })
    };
    of(repo, sha).filter(|(_, it)| it.kind == kind).map(view).collect()
}
