//! Lands work as a pull request: pushes the checked commit, and has `gh` find or open the request.

use std::time::Duration;

use flowsmith_engine::{
    headline,
    run::{Candidate, Outcome, ProjectIndex, ProjectSpec},
};
use flowsmith_git::{Git, Push, Upstream, Worktree};
use flowsmith_host::{Env, Launch, find_program};
use flowsmith_protocol::rpc::Error;
use serde::Deserialize;

use super::Job;
use crate::failure::{Explained, Result};

/// A run cannot be stopped while it pushes, so a remote that never answers must not hold it for good.
const PATIENCE: Duration = Duration::from_secs(600);
const MAX_OUTPUT: usize = 1 << 20;
/// GitHub takes 256 characters for a title and 65,536 for a body.
const MAX_TITLE: usize = 250;
const MAX_PART: usize = 30_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    url: String,
    /// From a fork, whose branch only shares the name.
    is_cross_repository: bool,
}

/// Refuses a run that could open no pull request. Asks no remote.
pub(crate) async fn require_pull_requests(git: &Git, env: &Env, spec: &ProjectSpec) -> Result<()> {
    require_gh(env)?;
    let Some(base) = &spec.base else { return Ok(()) };
    git.repo(&spec.repo).upstream(base).await.explained().map(drop)
}

fn require_gh(env: &Env) -> Result<()> {
    find_program("gh", env).map(drop).ok_or_else(|| {
        Error::refused("a pull request needs GitHub's `gh`, which is not installed").hint(
            "Install it from https://cli.github.com and run `gh auth login`, or land by a merge.",
        )
    })
}

impl Job {
    /// Asks all that can be asked without a push, so that one project's obstacle keeps every project unpushed.
    pub(super) async fn preflight_proposal(&self, project: ProjectIndex, onto: &str) -> Result<()> {
        let (worktree, base) = self.isolated(project).await?;
        let upstream = worktree.repo.upstream(base).await.explained()?;
        let ask = async {
            worktree.repo.require_pushable(push(&worktree, &upstream), onto).await.explained()?;
            self.open_request(&worktree, &upstream).await.map(drop)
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
            if let Some(url) = self.open_request(&worktree, &upstream).await? {
                return Ok(url);
            }
            let message = repo.message_of(&candidate.commit).await.explained()?;
            let checks = self.daemon.core.lock().run(self.run)?.run.proof(self.effect);
            let (title, body) = describe(&message, candidate, &checks);
            let args = ["create", &format!("--title={title}"), "--body-file=-"];
            let said = self.gh(&worktree, &upstream, &args, &body).await?;
            let url = said.lines().map(str::trim).rfind(|line| is_web_address(line));
            url.map(String::from).ok_or_else(|| unexpected("create", &said))
        };
        Ok(Outcome::Proposed { url: patiently(&upstream, propose).await? })
    }

    /// The address of the pull request that is open for the worktree's branch.
    async fn open_request(&self, worktree: &Worktree, to: &Upstream) -> Result<Option<String>> {
        let args = ["list", "--state=open", "--json=url,isCrossRepository"];
        let said = self.gh(worktree, to, &args, "").await?;
        let listed: Vec<Listed> =
            serde_json::from_str(&said).map_err(|_| unexpected("list", &said))?;
        let mut own = listed.into_iter().filter(|it| !it.is_cross_repository);
        Ok(own.find(|it| is_web_address(&it.url)).map(|it| it.url))
    }

    /// Each value is joined to its flag, so that none can pass for another flag.
    async fn gh(
        &self,
        worktree: &Worktree,
        to: &Upstream,
        args: &[&str],
        input: &str,
    ) -> Result<String> {
        let (env, root) = (self.env().await, worktree.repo.root());
        require_gh(&env)?;
        let launch = Launch::new("gh", root, env)
            .arg("pr")
            .args(args)
            .args([format!("--head={}", worktree.branch), format!("--base={}", to.branch)])
            // With one remote `gh` finds the repository itself, which also works behind an SSH alias.
            .args(to.address.iter().map(|address| format!("--repo={address}")))
            .var("GH_REPO", "")
            .var("GH_PROMPT_DISABLED", "1")
            .var("GH_NO_UPDATE_NOTIFIER", "1")
            .var("GH_FORCE_TTY", "")
            .var("CLICOLOR_FORCE", "0");
        let output =
            self.daemon.host.output(launch, input.as_bytes(), MAX_OUTPUT).await.explained()?;
        if !output.exit.success() {
            let said = String::from_utf8_lossy(output.stderr.trim_ascii());
            let (command, place) = (args[0], root.display());
            return Err(Error::failed(format!("gh pr {command} failed in {place}: {said}"))
                .hint("`gh auth status` shows whether you are signed in."));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }
}

fn push<'a>(worktree: &'a Worktree, upstream: &'a Upstream) -> Push<'a> {
    Push { key: &worktree.key, upstream, branch: &worktree.branch }
}

async fn patiently<T>(upstream: &Upstream, work: impl Future<Output = Result<T>>) -> Result<T> {
    let (remote, minutes) = (&upstream.remote, PATIENCE.as_secs() / 60);
    let late = || Error::failed(format!("the remote {remote} took more than {minutes} minutes"));
    tokio::time::timeout(PATIENCE, work).await.map_err(|_| late())?
}

/// Clients make a link of it.
fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

fn unexpected(command: &str, said: &str) -> Error {
    Error::failed(format!("gh pr {command} gave an unexpected answer: {}", headline(said, 200)))
}

/// The title and the body. The checks are an indented block, in which Markdown leaves commands as they are.
fn describe(message: &str, candidate: &Candidate, checks: &[(String, bool)]) -> (String, String) {
    let title = headline(message, MAX_TITLE);
    let rest = message.strip_prefix(&title).unwrap_or(message).trim();
    let Candidate { commit, onto, .. } = candidate;
    let line = |(command, passed): &(String, bool)| {
        let verdict = if *passed { "passed" } else { "not passed, and approved anyway" };
        format!("    {verdict}: {}\n", headline(command, 200))
    };
    let evidence = match checks {
        [] => format!("No check ran on {commit}, which builds on {onto}.\n"),
        _ => {
            let lines: String = checks.iter().map(line).collect();
            format!("The checks on {commit}, which builds on {onto}:\n\n{lines}")
        }
    };
    let cut = |text: &str| match text.char_indices().nth(MAX_PART) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    };
    (title, format!("{}\n\n{}", cut(rest), cut(&evidence)).trim_start().into())
}
