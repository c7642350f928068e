//! What a launch offers in place of itself: an unfinished run, or a workflow that fits better. A script is only told.

use std::path::Path;

use flowsmith_protocol::{
    RunPreview, RunView,
    method::{Control, RunControl, RunGet, RunRequest, WorkflowArg, WorkflowList, WorkflowView},
    rpc::Error,
};

use crate::{
    Result,
    context::{Context, command_id, environment},
    render,
    ui::{Text, Tone},
};

/// Each is made once, however often the start is tried.
#[derive(Default)]
pub struct Offers {
    has_offered_a_run: bool,
    has_advised: bool,
    has_switched: bool,
}

impl Offers {
    /// The run that goes on in place of a new one.
    pub async fn resume(
        &mut self,
        cx: &mut Context<'_>,
        plan: &RunPreview,
    ) -> Result<Option<RunView>> {
        let Some(newest) = plan.resumable.first().filter(|_| !self.has_offered_a_run) else {
            return Ok(None);
        };
        self.has_offered_a_run = true;
        cx.out.tell(&render::plan::unfinished(plan));
        if !cx.out.can_ask {
            return Ok(None);
        }
        let run = newest.id;
        let question = format!("Resume {run}, or start a new run?");
        match cx.keyboard.pick(cx.out, &question, &["resume", "new", "cancel"]).await {
            Some("new") => Ok(None),
            Some("resume") => {
                let view = cx.daemon.call(&RunGet { run }).await?;
                if !view.status.has_ended() {
                    return Ok(Some(view));
                }
                let (command, action, env) = (command_id(), Control::Resume, environment());
                cx.daemon.call(&RunControl { command, run, action, env }).await.map(Some)
            }
            _ => Err(cancelled()),
        }
    }

    /// Whether the request now names the suggested workflow.
    pub async fn switch(
        &mut self,
        cx: &mut Context<'_>,
        plan: &RunPreview,
        request: &mut RunRequest,
    ) -> Result<bool> {
        if std::mem::replace(&mut self.has_advised, true) {
            return Ok(false);
        }
        cx.out.tell(&render::plan::advice(plan));
        let suggested = plan.advice.iter().find_map(|advice| advice.workflow.as_ref());
        let Some(name) = suggested.filter(|_| cx.out.can_ask && !self.has_switched) else {
            return Ok(false);
        };
        let question = format!("Run {name} in place of {}?", plan.workflow);
        if cx.keyboard.pick(cx.out, &question, &["yes", "no"]).await.ok_or_else(cancelled)? == "no"
        {
            return Ok(false);
        }
        let old =
            workflow(cx, &request.folder, request.workflow.as_deref().unwrap_or("default")).await?;
        let dropped =
            carry_over(request, &old.args, &workflow(cx, &request.folder, name).await?.args);
        if !dropped.is_empty() {
            let words = format!("Left out, since {name} does not take them: {}", dropped.join(" "));
            cx.out.tell(&Text::of(Tone::Warn, words));
        }
        (request.workflow, request.task) = (Some(name.clone()), plan.task.clone());
        (self.has_advised, self.has_switched) = (false, true);
        Ok(true)
    }
}

fn cancelled() -> Error {
    Error::refused("nothing was started")
}

pub async fn workflow(cx: &mut Context<'_>, folder: &Path, name: &str) -> Result<WorkflowView> {
    let found =
        cx.daemon.call(&WorkflowList { folder: folder.into(), only: Some(name.into()) }).await?;
    found.into_iter().next().ok_or_else(|| Error::failed(format!("there is no workflow {name}")))
}

/// Keeps the arguments that mean the same to both workflows, and gives the others as they were typed. The daemon has
/// accepted the words for `old`, so one that is no flag or value is the task.
fn carry_over(request: &mut RunRequest, old: &[WorkflowArg], new: &[WorkflowArg]) -> Vec<String> {
    let kind_in = |args: &[WorkflowArg], name: &str| {
        let plain = |name: &str| name.replace('-', "_").to_lowercase();
        let find = |name| args.iter().find(|arg| plain(&arg.name) == plain(name));
        find(name).or_else(|| find(name.strip_prefix("no-")?)).map(|arg| arg.kind.clone())
    };
    let is_shared = |name: &str| kind_in(old, name) == kind_in(new, name);
    let lacked = request.args.extract_if(.., |name, _| !is_shared(name));
    let mut dropped: Vec<_> = lacked.map(|(name, value)| format!("--arg {name}={value}")).collect();
    let mut words = std::mem::take(&mut request.flags).into_iter();
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix("--") else { continue };
        let name = flag.split('=').next().unwrap_or(flag);
        let has_value = name == flag && kind_in(old, name).is_some_and(|kind| kind != "boolean");
        let to = if is_shared(name) { &mut request.flags } else { &mut dropped };
        to.push(word);
        to.extend(has_value.then(|| words.next()).flatten());
    }
    dropped
}
