//! How an issue stands: what GitHub says of it, with what git and the runs on this machine add.

use flowsmith_actions::{Done, Reach, github::own_reach, issues};
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::method::{IssueGet, IssueView};
use serde_json::Value;

use crate::{
    daemon::{Daemon, inherit},
    start::branch_name,
};

/// How far back on an epic's branch its stories are looked for.
const COMMITS_READ: usize = 1_000;

impl Daemon {
    pub(crate) async fn get_issue(
        &self,
        IssueGet { number, stories, at }: IssueGet,
    ) -> Result<IssueView> {
        let env = self.env_or_own(inherit(at.env)).await;
        let repo = self.git.with_env(env.clone()).open(&at.folder).await.explained()?;
        self.issue(&number.into(), stories, &own_reach(&self.host, &env, repo.root())).await
    }

    async fn issue(&self, issue: &Value, stories: bool, reach: &Reach) -> Result<IssueView> {
        let mut view = issues::read(issue, stories, reach).await?;
        let (number, repo) =
            (view.number, self.git.with_env(reach.env.clone()).repo(&reach.project));
        // The title may have changed since the branch was named.
        let known = repo.branch_with_stem(&format!("epic/{number}")).await.explained()?;
        if let Some(branch) = known.as_ref().filter(|_| stories) {
            let messages = repo.messages(branch, COMMITS_READ).await.explained()?;
            for story in &mut view.stories {
                let closing = format!("Closes #{}, a story of #{number}.", story.number);
                story.is_landed = messages.lines().any(|line| line == closing);
            }
        }
        let named = || branch_name(number, &view.title).replacen("flowsmith/", "epic/", 1);
        view.branch = known.unwrap_or_else(named);
        let numbers = view.stories.iter().map(|it| it.number).chain([number]);
        let names: Vec<_> = numbers.map(|number| format!("#{number}")).collect();
        view.runs = self.core.lock().ledger.runs(None)?;
        view.runs.retain(|run| {
            let is_named = names.iter().any(|name| run.task.split(' ').next() == Some(name));
            is_named && run.repos.contains(&reach.project)
        });
        Ok(view)
    }

    /// `epic.read`
    pub(crate) async fn read_epic(&self, issue: &Value, reach: &Reach) -> Result<Done> {
        let view = IssueView { runs: Vec::new(), ..self.issue(issue, true, reach).await? };
        let lines: Vec<_> =
            view.stories.iter().map(|it| format!("#{} {}", it.number, it.title)).collect();
        let failure = lines.is_empty().then(|| format!("#{} lists no story", view.number));
        Ok(Done {
            output: lines.join("\n"),
            data: serde_json::to_value(view).explained()?,
            failure,
        })
    }
}
