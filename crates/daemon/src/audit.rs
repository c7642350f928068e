//! `audit`: the rules about a project's files, joined with what the daemon knows of its checks, index and learnings.

use std::{collections::HashSet, path::Path, sync::Arc};

use flowsmith_audit::{Finding, Report};
use flowsmith_doctor::{count, lag, mended};
use flowsmith_failure::{Explained, Result, blocking, require_folder};
use flowsmith_home::{config::ProjectConfig, detect, places, projects_in};
use flowsmith_index::Lag;
use flowsmith_protocol::{
    method::{
        AuditFix, AuditList, AuditView,
        Hindrance::{High, Low, Medium},
        IndexRefresh, MemoryList, Standpoint,
    },
    rpc::{Error, Reason},
};
use flowsmith_wiring::AgentStatus;

use crate::daemon::{Daemon, inherit};

/// A search catches up with fewer changes than this before anyone notices.
const FAR_BEHIND: usize = 20;

fn checks(top: &Path) -> Option<Finding> {
    let checks = match ProjectConfig::read(top) {
        Ok(config) => config.checks.unwrap_or_else(|| detect::checks(top)),
        Err(error) => {
            let finding = Finding::new(
                "bad-settings",
                High,
                "The project's settings are not valid",
                "No run and no check can start.",
            );
            return Some(finding.details(error.message.lines().map(Into::into)));
        }
    };
    let why = "Nothing proves an agent's work, so every result is unverified.";
    let task = "Find the commands that test this project, try them, and list them under `checks:` in \
        .flowsmith/config.yaml. If it has no tests, write the first few, for its main behaviour.";
    checks
        .is_empty()
        .then(|| Finding::new("no-checks", High, "The project has no checks", why).task(task))
}

impl Daemon {
    pub(crate) async fn audit(self: &Arc<Self>, params: AuditList) -> Result<AuditView> {
        let at = self.project_at(params.at)?;
        let Report { findings, unchecked } = self.report_on(&at).await?;
        let findings = findings.into_iter().map(|finding| finding.view).collect();
        Ok(AuditView { folder: at.folder, findings, unchecked, mended: Vec::new() })
    }

    pub(crate) async fn fix_audit(self: &Arc<Self>, params: AuditFix) -> Result<AuditView> {
        let (at, mut ids, mut met) = (self.project_at(params.at)?, params.ids, HashSet::new());
        ids.retain(|id| met.insert(id.clone()));
        let mut findings = self.report_on(&at).await?.findings;
        for id in &ids {
            let Some(Finding { view, .. }) = findings.iter().find(|it| it.view.id == *id) else {
                let error = Error::new(Reason::NotFound, format!("there is no finding `{id}`"));
                return Err(error.hint("`flowsmith audit` shows each with its id."));
            };
            let Some(fix) = &view.fix else {
                let error = Error::refused(format!("`{id}` needs judgement, and so has no fix"));
                return Err(error.hint("`flowsmith audit` shows what to do about it."));
            };
            if params.shown.as_ref().is_some_and(|shown| *shown != fix.diff) {
                let error = Error::new(
                    Reason::Voided,
                    format!("the fix of `{id}` has changed since it was shown"),
                );
                return Err(error.hint("Look at it again with `flowsmith audit --fix`."));
            }
        }
        let mut done = Vec::new();
        for id in &ids {
            // Several may change one file, or the first may have ended the next.
            if !done.is_empty() {
                findings = self.report_on(&at).await?.findings;
            }
            let Some(Finding { view, edit }) = findings.iter().find(|it| it.view.id == *id) else {
                continue;
            };
            let Some(fix) = &view.fix else { continue };
            let result = match edit {
                Some(edit) => edit.apply(&at.folder).explained(),
                // Only the index has a fix that writes none of the project's files.
                None => self
                    .refresh_index(IndexRefresh { at: at.clone(), rebuild: false })
                    .await
                    .map(drop),
            };
            done.push(mended(fix.action.clone(), result));
        }
        Ok(AuditView { mended: done, ..self.audit(AuditList { at }).await? })
    }

    /// The same standpoint, at the top of its project.
    fn project_at(&self, at: Standpoint) -> Result<Standpoint> {
        require_folder(&at.folder)?;
        let folder = at.folder.canonicalize().cannot("find", &at.folder)?;
        let env = inherit(at.env.clone()).unwrap_or(self.env.clone());
        match &projects_in(&folder, &env)[..] {
            [(_, top)] if folder.starts_with(top) => Ok(Standpoint { folder: top.clone(), ..at }),
            _ => Err(Error::refused(format!(
                "{} is no project, but a folder of repositories",
                folder.display()
            ))
            .hint("Run `flowsmith audit` inside one of them.")),
        }
    }

    async fn report_on(self: &Arc<Self>, at: &Standpoint) -> Result<Report> {
        let top = at.folder.clone();
        let mut report = blocking(move || {
            let mut report = flowsmith_audit::audit(&top);
            report.findings.extend(checks(&top));
            Ok(report)
        })
        .await?;
        let more = [
            ("index", self.index_finding(at).await),
            ("learnings", self.learnings_finding(at).await),
            ("wiring", self.wiring_finding(at).await),
        ];
        for (what, found) in more {
            match found {
                Ok(found) => report.findings.extend(found),
                Err(error) => {
                    report.unchecked.push(format!("The {what} could not be examined: {error}"))
                }
            }
        }
        report.findings.sort_by_key(|finding| finding.view.severity);
        Ok(report)
    }

    async fn index_finding(&self, at: &Standpoint) -> Result<Option<Finding>> {
        let env = inherit(at.env.clone()).unwrap_or(self.env.clone());
        let Some((_, place)) = places(&self.paths, &self.git, &at.folder, &env).pop() else {
            return Ok(None);
        };
        let (id, title) = match blocking(move || lag(&place)).await? {
            None => ("no-index", "The project has no index".into()),
            Some(Lag { behind, .. }) if behind >= FAR_BEHIND => {
                ("stale-index", format!("The index is {} behind", count(behind, "file")))
            }
            Some(_) => return Ok(None),
        };
        let why = "An agent's first search waits for it, and goes by keywords until the vectors are made.";
        let action = "Index the project, and download the embedding model if it is missing";
        Ok(Some(Finding::new(id, Low, title, why).fix(action, String::new())))
    }

    async fn wiring_finding(&self, at: &Standpoint) -> Result<Option<Finding>> {
        let (paths, top) = (self.paths.clone(), at.folder.clone());
        let env = self.env_or_own(inherit(at.env.clone())).await;
        let agents =
            blocking(move || flowsmith_wiring::project::status(&paths, &top, &env)).await?.agents;
        let why = "Agents that you start yourself get no memory, search, guard or gates.";
        if agents.is_empty() {
            return Ok(Some(
                Finding::new("not-wired", Medium, "No agent is wired to Flowsmith", why)
                    .command("flowsmith init"),
            ));
        }
        let is_broken = |it: &&AgentStatus| {
            !it.is_found || !it.stale.is_empty() || it.is_trusted == Some(false)
        };
        let broken = Vec::from_iter(agents.iter().filter(is_broken).map(|it| &*it.id)).join(", ");
        let why = "Its hooks or its tools may not start.";
        let finding = Finding::new(
            "stale-wiring",
            Medium,
            format!("The wiring of {broken} is out of date"),
            why,
        );
        Ok((!broken.is_empty()).then(|| finding.command("flowsmith init")))
    }

    async fn learnings_finding(self: &Arc<Self>, at: &Standpoint) -> Result<Option<Finding>> {
        let stale = MemoryList {
            at: at.clone(),
            namespace: None,
            tags: Vec::new(),
            all: false,
            only_stale: true,
            limit: Some(usize::MAX),
            offset: 0,
        };
        let stale = self.list_learnings(stale).await?.learnings;
        let title = format!("{} may be out of date", count(stale.len(), "learning"));
        let why = "The files that they speak of have changed. Confirm, edit or delete each.";
        let details = stale.iter().map(|it| format!("{}: {}", it.key, it.stale.join(", ")));
        let finding = Finding::new("stale-learnings", Medium, title, why).details(details);
        Ok((!stale.is_empty()).then(|| finding.command("flowsmith memory list --stale")))
    }
}
