//! Performs the actions that reach outside, each within its step's permit.

use flowsmith_actions::{Done, Reach};
use flowsmith_engine::{
    Action,
    run::{Outcome, Place},
};
use flowsmith_failure::Result;
use flowsmith_host::Fence;
use flowsmith_protocol::{
    Capability::{FsRead, FsWrite},
    LogId, Permit,
    rpc::{Error, Reason},
};
use flowsmith_sandbox::{Hold, Released, Starts, Step};
use serde_json::{Map, Value};

use super::{Job, action::read};

/// Each action is boxed, so that no effect's future is as large as the largest of them.
async fn perform(action: Action, with: Value, reach: &Reach) -> Result<Done> {
    macro_rules! table {
        ($($action:ident => $module:ident::$function:ident),+ $(,)?) => {
            match action {
                $(Action::$action => Box::pin(flowsmith_actions::$module::$function(read(with)?, reach)).await,)+
                _ => Err(Error::failed(format!("{action} reaches nothing outside"))),
            }
        };
    }
    table! {
        ValueSet => value::set,
        ValueCompare => value::compare,
        ValueDate => value::date,
        GithubIssue => github::issue,
        GithubEdit => github::edit,
        GithubLabel => github::label,
        GithubComment => github::comment,
        GithubClose => github::close,
        GithubPropose => github::propose,
        GithubMerge => github::merge,
        GithubFind => github::find,
        GithubRepo => github::repo,
        GithubFeedback => github::feedback,
        HttpRequest => http::request,
        SlackWebhook => slack::webhook,
        SlackPost => slack::post,
        ImapRead => imap::read,
        ImapDownload => imap::download,
        GraphRead => graph::read,
        GraphGet => graph::get,
        GraphDownload => graph::download,
        GraphSend => graph::send,
        McpCall => mcp::call,
        McpTools => mcp::tools,
        McpServers => mcp::servers,
        BrowserRun => browser::run,
        ConnectorRun => connector::run,
    }
}

impl Job {
    pub(super) async fn reach_out(
        &self,
        place: Place,
        action: Action,
        with: &Map<String, Value>,
        permit: &Permit,
        log: LogId,
    ) -> Result<Outcome> {
        let (folder, given) = (self.folder(place)?, self.given(permit).await?);
        // So that its errors are redacted, whatever it fails at.
        self.redactor().await?;
        let with = action.fill(with, |wanted| given.value(wanted), Error::invalid)?;
        let (daemon, env) = (&self.daemon, self.env().await);
        let (work, starts) = (self.step_work(folder, permit), Starts::of(action, permit));
        let private = daemon.warden().private_folder(&work)?;
        let _released = Released(&daemon.paths, &work.owner);
        let _editing = permit.has(FsWrite).then(|| daemon.folders.edit(folder));
        let hold = match starts {
            Starts::Nothing => Hold::default(),
            _ => {
                let step = Some(Step { starts, permit, folder });
                daemon.warden().hold(&work, step, self.spec.confinement, &env).await?
            }
        };
        let mut variables = self.variables(&env, folder);
        variables.extend(hold.variables().chain([("TMPDIR".into(), private.clone().into())]));
        variables.extend(given.variables());
        let has_files = permit.has(FsRead) || permit.has(FsWrite);
        let reach = Reach {
            folder: folder.into(),
            project: match place {
                Place::Project(project) => self.projects[project].spec.repo.clone(),
                Place::Root => self.projects.first().map_or(folder, |it| &it.spec.repo).into(),
            },
            settings: daemon.paths.settings.clone(),
            scratch: private,
            permit: permit.clone(),
            bounds: if has_files {
                daemon.warden().bounds(&work, permit, &env)?
            } else {
                Fence::new(false)
            },
            host: daemon.host.clone(),
            confined: hold.cell.confined.clone(),
            variables,
            env,
        };
        let advice = |said: &str| {
            let is_theirs = starts == Starts::Program;
            hold.refused().or_else(|| hold.advice(work.tier, said).filter(|_| is_theirs))
        };
        let mut done = perform(action, with.into(), &reach).await.map_err(|mut error| {
            if error.data.reason == Reason::Failed {
                error.data.hint = advice(&error.message).or(error.data.hint);
            }
            error
        })?;
        if let Some(advice) =
            done.failure.as_ref().and_then(|it| advice(&format!("{it}\n{}", done.output)))
        {
            done.output = format!("{}\n{advice}", done.output).trim_start().into();
        }
        self.acted(done, None, log).await
    }
}
