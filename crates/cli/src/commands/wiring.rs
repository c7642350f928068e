//! `init`: shows what it would write, and writes that once the person agrees.

use flowsmith_protocol::{
    method::{WiringApply, WiringPlan},
    rpc::Error,
};

use crate::{
    Exit, Result,
    args::{InitArgs, WiringCommand},
    context::{Context, standpoint},
    render::wiring as render,
    ui::{Out, Text},
};

pub async fn execute(out: &Out, WiringCommand::Init(args): WiringCommand) -> Result<Exit> {
    let InitArgs { yes, remove, dry_run, agent: agents } = args;
    let mut cx = Context::new(out)?;
    let program = flowsmith_host::current_exe().ok();
    let plan = WiringPlan { at: standpoint()?, agents, remove, program };
    let mut seen = None;
    if dry_run || !yes {
        let view = cx.daemon.call(&plan).await?;
        let text = render::plan(&view, remove);
        if dry_run || view.changes.is_empty() {
            return out.result(&view, &text).map(|()| Exit::DONE);
        }
        let refusal = Error::refused("nothing was written");
        if !out.can_ask {
            out.progress(&text);
            return Err(refusal.hint("Add `--yes` to go ahead, or `--dry-run` to only look."));
        }
        out.tell(&text);
        if cx.keyboard.pick(out, "Go ahead?", &["yes", "no"]).await != Some("yes") {
            return Err(refusal.hint("`--agent` keeps it to the agents that you name."));
        }
        seen = Some(view.digest);
    }
    let mut text = Text::default();
    let view = cx.daemon.call(&WiringApply { plan, digest: seen.clone() }).await?;
    if seen.is_none() {
        text = render::plan(&view, remove);
    }
    out.result(&view, text.append(render::done(&view, remove))).map(|()| Exit::DONE)
}
