//! Lands work as a pull request: pushes the checked commit, and has `gh` find or open the request.

use std::time::Duration;

use flowsmith_actions::github::{Gh, Proposal, own_reach, require_gh};
use flowsmith_engine::{
    headline,
    run::{Candidate, Outcome, ProjectIndex, ProjectSpec},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_git::{Git, Push, Upstream, Worktree};
use flowsmith_host::Env;
use flowsmith_protocol::rpc::Error;
use serde_json::json;

use super::Job;

/// A run cannot be stopped while it pushes, so a remote that never answers must not hold it for good.
const PATIENCE: Duration = Duration::from_secs(600);
/// GitHub takes 256 characters for a title and 65,536 for a body.
const MAX_TITLE: usize = 250;
const MAX_PART: usize = 30_000;

/// How the evidence starts: with checks, and without.
const OPENINGS: [&str; 2] = ["The checks on ", "No check ran on "];

/// Refuses a run that could open no pull request, and warns of a base that seems unpushed. Asks no remote.
pub(crate) async fn require_pull_requests(
    git: &Git,
    env: &Env,
    spec: &ProjectSpec,
) -> Result<Option<String>> {
    let hint =
        "Install it from https://cli.github.com and run `gh auth login`, or land by a merge.";
    require_gh(env).map_err(|error| error.hint(hint))?;
    let Some(base) = &spec.base else { return Ok(None) };
    let repo = git.repo(&spec.repo);
    let upstream = repo.upstream(base).await.explained()?;
    // `branch.fetch` moves a branch of ours without a remote-tracking one.
    if base.starts_with("flowsmith/") || repo.seems_pushed(base, &upstream).await.explained()? {
        return Ok(None);
    }
    Ok(Some(format!(
        "{base} seems not to be pushed to {} as it is. No pull request can be opened until it is; \
        `--base` names another branch.",
        upstream.remote
    )))
}

impl Job {
    /// Asks all that can be asked without a push, so that one project's obstacle keeps every project unpushed.
    pub(super) async fn preflight_proposal(&self, project: ProjectIndex, onto: &str) -> Result<()> {
        let (worktree, base) = self.isolated(project).await?;
        let upstream = worktree.repo.upstream(base).await.explained()?;
        let ask = async {
            worktree.repo.require_pushable(push(&worktree, &upstream), onto).await.explained()?;
            let gh = self.gh(&worktree, &upstream).await?;
            gh.open_pull(&worktree.branch, &upstream.branch).await.map(drop)
        };
        let asked = self.cancel.run_until_cancelled(patiently(&upstream, ask)).await;
        asked.ok_or_else(|| Error::failed("cancelled"))?
    }

    pub(super) async fn propose(
        &self,
        project: ProjectIndex,
        candidate: &Candidate,
    ) -> Result<Outcome> {
        let (worktree, base) = self.isolated(project).await?;
        let repo = &worktree.repo;
        let upstream = repo.upstream(base).await.explained()?;
        let propose = async {
            repo.push(push(&worktree, &upstream), &candidate.commit).await.explained()?;
            let message = repo.message_of(&candidate.commit).await.explained()?;
            let checks = self.daemon.core.lock().run(self.run)?.run.proof(self.effect);
            let (title, account, evidence) = describe(&message, candidate, &checks);
            let body = format!("{account}\n\n{evidence}").trim_start().to_owned();
            let (head, base) = (&*worktree.branch, &*upstream.branch);
            let proposal = Proposal { head, base, title: &title, body: &body, is_draft: false };
            let gh = self.gh(&worktree, &upstream).await?;
            let (pull, is_new) = gh.propose(&proposal).await?;
            let old = pull["body"].as_str().filter(|_| !is_new);
            if let Some(body) = old.and_then(|old| renewed(old, &evidence)) {
                let path = format!("issues/{}", pull["number"]);
                gh.send("PATCH", &path, &json!({"body": body})).await?;
            }
            let url = pull["html_url"].as_str().filter(|url| is_web_address(url));
            url.map(String::from)
                .ok_or_else(|| Error::failed("GitHub gave the pull request no address"))
        };
        Ok(Outcome::Proposed { url: patiently(&upstream, propose).await? })
    }

    async fn gh(&self, worktree: &Worktree, to: &Upstream) -> Result<Gh> {
        let reach = own_reach(&self.daemon.host, &self.env().await, worktree.repo.root());
        Gh::open(&reach, to.address.as_deref()).await
    }
}

fn push<'a>(worktree: &'a Worktree, upstream: &'a Upstream) -> Push<'a> {
    Push { key: &worktree.key, upstream, branch: &worktree.branch }
}

pub(super) async fn patiently<T>(
    upstream: &Upstream,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let (remote, minutes) = (&upstream.remote, PATIENCE.as_secs() / 60);
    let late = || Error::failed(format!("the remote {remote} took more than {minutes} minutes"));
    tokio::time::timeout(PATIENCE, work).await.map_err(|_| late())?
}

/// Clients make a link of it.
fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

/// A body with this evidence in place of its last, if it has other evidence. What people wrote around it stays.
fn renewed(body: &str, evidence: &str) -> Option<String> {
    let lines: Vec<_> = body.split_inclusive('\n').collect();
    let opens = |line: &&str| {
        OPENINGS.iter().any(|it| line.starts_with(it)) && line.contains(", which builds on ")
    };
    let (before, rest) = lines.split_at(lines.iter().rposition(opens)?);
    let block = rest[1..].iter().take_while(|it| it.trim().is_empty() || it.starts_with("    "));
    let end = 1 + block.count();
    let end = rest[..end].iter().rposition(|it| !it.trim().is_empty())? + 1;
    let (old, after) = rest.split_at(end);
    (!old.concat().lines().eq(evidence.lines()))
        .then(|| before.concat() + evidence + &after.concat())
}

/// The title, and the body's two parts. The checks are an indented block, in which Markdown leaves commands as they are.
fn describe(
    message: &str,
    candidate: &Candidate,
    checks: &[(String, bool)],
) -> (String, String, String) {
    let title = headline(message, MAX_TITLE);
    let rest = message.strip_prefix(&title).unwrap_or(message).trim();
    let Candidate { commit, onto, .. } = candidate;
    let line = |(command, passed): &(String, bool)| {
        let verdict = if *passed { "passed" } else { "not passed, and approved anyway" };
        format!("    {verdict}: {}\n", headline(command, 200))
    };
    let [checked, unchecked] = OPENINGS;
    let evidence = match checks {
        [] => format!("{unchecked}{commit}, which builds on {onto}.\n"),
        _ => {
            let lines: String = checks.iter().map(line).collect();
            format!("{checked}{commit}, which builds on {onto}:\n\n{lines}")
        }
    };
    let cut = |text: &str| match text.char_indices().nth(MAX_PART) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    };
    (title, cut(rest), cut(&evidence))
}

#[cfg(test)]
mod tests {
    use super::renewed;

    #[test]
    fn new_evidence_keeps_what_people_wrote_around_the_old() {
        let new = "No check ran on c, which builds on a.\n";
        let old =
            "Mine\r\n\r\nThe checks on b, which builds on a:\r\n\r\n    passed: x\r\n\r\nMine too";
        let body = renewed(old, new).unwrap();
        assert_eq!(body, format!("Mine\r\n\r\n{new}\r\nMine too"));
        assert_eq!((renewed(&body, new), renewed("All mine", new)), (None, None));
    }
}
