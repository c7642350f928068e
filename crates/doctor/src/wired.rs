//! The probes of the hooks and the MCP server that a project's own agents start.
//!
//! A repository can name any program in those files, so only the person's own Flowsmith is run, with our arguments.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::Duration,
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_host::{Launch, current_exe, find_program};
use flowsmith_protocol::{
    method::{
        Component,
        Health::{Failed, Unknown, Warning},
    },
    rpc::Error,
};
use flowsmith_wiring::{AgentStatus, Status, project};

use crate::{
    Doctor, Pulse,
    cure::Cure,
    finding::{Finding, count, last_words},
    home::FIX,
    trial::{ask_mcp, tool_event},
};

const WITH_HOOKS: [&str; 2] = ["claude", "codex"];
const TRIAL_LIMIT: Duration = Duration::from_secs(10);
const INIT: &str = "Run `flowsmith init`, which shows what it would write.";
/// Text for the hook to judge. Nothing runs it.
const DESTRUCTIVE: &str = "rm -rf /";

impl Doctor {
    /// `part` is the hooks or MCP.
    pub(crate) async fn wired(&self, part: Component) -> Result<Vec<Finding>> {
        let Some(folder) = self.folder.clone() else {
            return Ok(vec![Finding::skipped("there is no project to look at")]);
        };
        self.config()?;
        let (paths, env) = (self.paths.clone(), self.env.clone());
        let status = match blocking(move || project::status(&paths, &folder, &env)).await {
            Ok(status) => status,
            Err(error) => return Ok(vec![Finding::of(Failed, error, INIT)]),
        };
        let (mut findings, mut tried) = (Vec::new(), HashMap::new());
        let has_part = |it: &&AgentStatus| part == Component::Mcp || WITH_HOOKS.contains(&&*it.id);
        for agent in status.agents.iter().filter(has_part) {
            if let Some(finding) = fault(&status, agent, part) {
                findings.push(finding);
                continue;
            }
            for command in &agent.commands {
                let Some(program) = self.own_program(command, &status.root) else {
                    let seen = format!(
                        "{} starts {command}, which is not this Flowsmith, and so was not tried",
                        agent.id
                    );
                    findings.push(Finding::new(
                        Unknown,
                        seen,
                        format!("To wire this one instead: {INIT}"),
                    ));
                    continue;
                };
                // One server serves all agents.
                let key = (program, Some(&agent.id).filter(|_| part == Component::Hooks));
                if !tried.contains_key(&key) {
                    let trial = async {
                        match key.1 {
                            Some(agent) => self.try_hook(&key.0, agent).await,
                            None => self.try_server(&key.0, &status.root).await,
                        }
                    };
                    let late = |_| {
                        Err(Error::failed(format!(
                            "no answer came within {} seconds",
                            TRIAL_LIMIT.as_secs()
                        )))
                    };
                    let result =
                        tokio::time::timeout(TRIAL_LIMIT, trial).await.unwrap_or_else(late);
                    tried.insert(key.clone(), result);
                }
                findings.push(match &tried[&key] {
                    Ok(seen) => Finding::ok(format!("{}: {seen}", agent.id)),
                    Err(why) => Finding::new(
                        Failed,
                        format!("{}: {command} failed: {why}", agent.id),
                        format!("Install Flowsmith again, or wire this one. {INIT}"),
                    ),
                });
            }
        }
        if findings.is_empty() {
            findings.push(Finding::skipped("none is wired here; `flowsmith init` does that"));
        }
        Ok(findings)
    }

    /// This very program, or the `flowsmith` that the person has put on their PATH.
    fn own_program(&self, command: &str, root: &Path) -> Option<PathBuf> {
        let found = find_program(command, &self.env)?;
        let real = found.canonicalize().ok()?;
        let is_this =
            current_exe().is_ok_and(|own| own.canonicalize().is_ok_and(|own| own == real));
        let folder = found.parent()?.canonicalize().ok()?;
        let is_theirs =
            command == "flowsmith" && !folder.starts_with(root) && !real.starts_with(root);
        (is_this || is_theirs).then_some(real)
    }

    async fn try_hook(&self, program: &Path, agent: &str) -> Result<String> {
        // With a home of its own, it notes no session in the person's.
        let scratch = tempfile::tempdir().explained()?;
        let launch = Launch::new(program, scratch.path(), self.env.clone()).args(["hook", agent]);
        let launch = launch.var("FLOWSMITH_HOME", scratch.path().join("home"));
        let event = tool_event(scratch.path(), DESTRUCTIVE);
        let said = self.host.output(launch, event.as_bytes(), 1 << 20).await.explained()?;
        if !said.exit.success() {
            return Err(Error::failed(format!("{}: {}", said.exit, last_words(&said.stderr))));
        }
        let answer: serde_json::Value = serde_json::from_slice(&said.stdout).unwrap_or_default();
        if answer["hookSpecificOutput"]["permissionDecision"] != "deny" {
            return Err(Error::failed("it let a destructive command pass"));
        }
        Ok("the hook ran, and refused a destructive command".into())
    }

    async fn try_server(&self, program: &Path, root: &Path) -> Result<String> {
        // Asking for the tools would start a daemon.
        let list =
            matches!(self.pulse, Pulse::Answers(_)).then(|| ("tools/list", serde_json::json!({})));
        let launch = Launch::new(program, root, self.env.clone()).arg("mcp");
        Ok(match ask_mcp(&self.host, launch, list).await?["tools"].as_array() {
            Some(tools) => {
                format!("the server shook hands, and listed {}", count(tools.len(), "tool"))
            }
            None => "the server shook hands; its tools are not listed without the daemon".into(),
        })
    }

    pub(crate) async fn rewire(&self, top: &Path) -> Result<()> {
        let (paths, top, env) = (self.paths.clone(), top.to_owned(), self.env.clone());
        blocking(move || project::mend(&paths, &top, &env).map(drop)).await
    }
}

/// What the files alone show to be wrong.
fn fault(status: &Status, agent: &AgentStatus, part: Component) -> Option<Finding> {
    let (id, is_hooks) = (&agent.id, part == Component::Hooks);
    if let Some(switch) = if is_hooks { &agent.hooks_off } else { &agent.mcp_off } {
        let what = if is_hooks { "runs no hooks" } else { "does not start the MCP server" };
        let remedy = "Take that out of the file. Flowsmith leaves such a choice to you.";
        return Some(Finding::new(Failed, format!("{id} {what}, since {switch}"), remedy));
    }
    let (health, seen) = if is_hooks && !agent.has_hooks {
        (Failed, format!("{id} is wired, but its hooks are gone"))
    } else if !is_hooks && !agent.has_mcp {
        (Failed, format!("{id} is wired, but its MCP server is gone"))
    } else if !agent.is_found {
        (Failed, format!("{id} starts {}, which is not found", agent.commands.join(" or ")))
    } else if is_hooks && agent.is_trusted == Some(false) {
        (Failed, format!("{id} does not trust the project or its hooks, and so runs none"))
    } else if !agent.stale.is_empty() && is_hooks == WITH_HOOKS.contains(&&**id) {
        let files = Vec::from_iter(agent.stale.iter().map(|path| path.display().to_string()));
        (Warning, format!("{id} has files that are missing or out of date: {}", files.join(", ")))
    } else {
        return None;
    };
    // To trust a project in the person's own settings, or to replace another tool, takes their consent.
    let mut stale = status.agents.iter().flat_map(|agent| &agent.stale).peekable();
    let is_inside = |path: &PathBuf| {
        let whole = status.root.join(path);
        whole
            .ancestors()
            .find_map(|it| it.canonicalize().ok())
            .is_some_and(|it| it.starts_with(&status.root))
    };
    let is_safe = status.rivals.is_empty() && stale.peek().is_some() && stale.all(is_inside);
    Some(match is_safe {
        true => Finding::new(health, seen, FIX).cured_by(Cure::Rewire(status.root.clone())),
        false => Finding::new(health, seen, INIT),
    })
}
