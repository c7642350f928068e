//! The actions that carry work on beyond one run: other runs, branches of a remote, issues and epics.

use flowsmith_actions::{Done, github::own_reach, issues};
use flowsmith_engine::{
    Action,
    run::{Outcome, Place},
};
use flowsmith_failure::Result;
use flowsmith_protocol::{LogId, rpc::Error};
use serde_json::Value;

use super::{Job, action::read};

impl Job {
    pub(super) async fn deliver(
        &self,
        place: Place,
        action: Action,
        with: Value,
        log: LogId,
    ) -> Result<Outcome> {
        let Place::Project(project) = place else {
            return Err(Error::refused(format!(
                "{action} needs one project, and the run has several"
            ))
            .hint("Give the step a `project`, or put it inside `for_each: projects`."));
        };
        self.require_folders(project)?;
        let repo = &self.projects[project].spec.repo;
        let reach = own_reach(&self.daemon.host, &self.env().await, repo);
        let Done { output, data, failure } = match action {
            Action::RunStart => self.start_child(repo, read(with)?).await,
            Action::RunClean => self.clean_child(read(with)?).await,
            Action::BranchFetch => self.fetch_branch(repo, read(with)?).await,
            Action::BranchPush => self.push_branch(repo, read(with)?).await,
            Action::IssueDescribe => issues::describe(read(with)?, &reach).await,
            Action::EpicRead => self.daemon.read_epic(&with["issue"], &reach).await,
            Action::EpicTick => issues::tick(read(with)?, &reach).await,
            _ => Err(Error::failed(format!("{action} delivers nothing"))),
        }?;
        self.log(log).bytes(format!("{output}\n").as_bytes())?;
        Ok(Outcome::Acted { output, data, found: None, failure })
    }
}
