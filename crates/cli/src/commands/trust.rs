//! `trust`: shows the set-up command, sandbox grants and schedules that a repository brings, and trusts exactly what was shown.

use std::path::Path;

use flowsmith_protocol::{
    method::{ProjectTrust, RunRequest, TrustChange, TrustView},
    rpc::Error,
};

use crate::{
    Exit, Result,
    context::{Context, absolute, environment},
    ui::{Text, Tone},
};

pub async fn trust(
    cx: &mut Context<'_>,
    path: Option<&Path>,
    yes: bool,
    revoke: bool,
) -> Result<Exit> {
    let folder = path.map_or_else(crate::context::folder, absolute)?;
    let mut view = call(cx, &folder, revoke.then_some(TrustChange::Revoke)).await?;
    let asks = cx.out.can_ask && !yes && is_pending(&view);
    let mut text = Text::default();
    if !revoke && !asks {
        text = setup(&view);
    }
    if !revoke && is_pending(&view) {
        if asks {
            confirm(cx, &view).await?;
        }
        view = grant(cx, view).await?;
    }
    let repo = view.repo.display();
    let words = match (revoke, brings_any(&view)) {
        (true, _) => format!("{repo} is no longer trusted."),
        (false, false) => format!(
            "{repo} brings no set-up command, sandbox grant or schedule, so there is nothing to trust."
        ),
        (false, true) => "Trusted, until any of it changes.".into(),
    };
    cx.out.result(&view, text.put(Tone::Plain, words).end())?;
    Ok(Exit::DONE)
}

/// Asks about each repository of a start that needs trust. False when none does.
pub async fn ask_for_all(cx: &mut Context<'_>, request: &RunRequest) -> Result<bool> {
    let here = request.repos.is_empty().then_some(&request.folder);
    let mut granted = false;
    for folder in request.repos.iter().chain(here) {
        // A start asks for nothing that would run later by itself.
        let view = TrustView { schedules: Vec::new(), ..call(cx, folder, None).await? };
        if is_pending(&view) {
            confirm(cx, &view).await?;
            granted |= grant(cx, view).await?.trusted;
        }
    }
    Ok(granted)
}

fn is_pending(view: &TrustView) -> bool {
    let has_settings = view.setup.is_some() || !view.grants.is_empty();
    has_settings && !view.trusted || view.schedules.iter().any(|it| !it.trusted)
}

fn brings_any(view: &TrustView) -> bool {
    view.setup.is_some() || !view.grants.is_empty() || !view.schedules.is_empty()
}

fn setup(view: &TrustView) -> Text {
    let mut text = Text::default();
    if let Some(command) = &view.setup {
        text.put(Tone::Plain, format!("{} runs this in each new worktree:", view.repo.display()))
            .end();
        text.block("  │ ", Tone::Strong, command);
    }
    if !view.grants.is_empty() {
        text.put(Tone::Plain, format!("{} lets agents, commands and checks:", view.repo.display()))
            .end();
        text.block("  │ ", Tone::Strong, &view.grants.join("\n"));
    }
    for schedule in &view.schedules {
        text.append(crate::render::schedule::brought(schedule));
    }
    text
}

async fn confirm(cx: &mut Context<'_>, view: &TrustView) -> Result<()> {
    cx.out.tell(&setup(view));
    match cx.keyboard.pick(cx.out, "Trust it?", &["yes", "no"]).await {
        Some("yes") => Ok(()),
        _ => Err(Error::refused("the repository's settings were not trusted").hint(
            "Change `setup` or `sandbox` in .flowsmith/config.yaml, or run `flowsmith trust`.",
        )),
    }
}

async fn grant(cx: &mut Context<'_>, view: TrustView) -> Result<TrustView> {
    let schedules = Some(view.schedules.into_iter().map(|it| it.digest).collect());
    call(cx, &view.repo, Some(TrustChange::Grant { digest: view.digest, schedules })).await
}

async fn call(
    cx: &mut Context<'_>,
    folder: &Path,
    change: Option<TrustChange>,
) -> Result<TrustView> {
    cx.daemon.call(&ProjectTrust { folder: folder.into(), change, env: environment() }).await
}
