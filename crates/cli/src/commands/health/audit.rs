//! `audit`: lists the findings, and walks a person through those that they pick. It starts no agent.

use flowsmith_protocol::{
    method::{AuditFix, AuditList, AuditView},
    rpc::Error,
};

use crate::{
    Exit, Result,
    context::{Context, standpoint},
    render::health as render,
    ui::{Text, Tone},
};

pub async fn audit(cx: &mut Context<'_>, fix: Option<Vec<String>>) -> Result<Exit> {
    let view = match fix {
        None => cx.daemon.call(&AuditList { at: standpoint()? }).await?,
        Some(ids) if !ids.is_empty() => {
            cx.daemon.call_once(&AuditFix { at: standpoint()?, ids, shown: None }).await?
        }
        Some(_) if cx.out.can_ask => return walk(cx).await,
        Some(_) => {
            let error =
                Error::invalid("without a terminal, --fix needs the ids of the findings to mend");
            return Err(error.hint(
                "`flowsmith audit --json` gives each id, with the change that it would make.",
            ));
        }
    };
    cx.out.result(&view, render::mended(&view.mended).append(render::audit(&view)))?;
    Ok(if view.mended.iter().any(|it| it.error.is_some()) { Exit::FAILED } else { Exit::DONE })
}

async fn walk(cx: &mut Context<'_>) -> Result<Exit> {
    let mut view = cx.daemon.call(&AuditList { at: standpoint()? }).await?;
    cx.out.print(&render::audit(&view));
    let mut exit = Exit::DONE;
    for id in pick(cx, &view).await {
        // As it is now, after the changes before it.
        let Some(finding) = view.findings.iter().find(|it| it.id == id).cloned() else { continue };
        cx.out.print(&render::step(&finding));
        let Some(fix) = finding.fix else { continue };
        match cx.keyboard.pick(cx.out, "Do it?", &["yes", "no", "quit"]).await {
            Some("yes") => {}
            Some("no") => continue,
            _ => break,
        }
        let fix = AuditFix { at: standpoint()?, ids: vec![id], shown: Some(fix.diff) };
        view = cx.daemon.call_once(&fix).await?;
        cx.out.print(&render::mended(&view.mended));
        if view.mended.iter().any(|it| it.error.is_some()) {
            exit = Exit::FAILED;
        }
    }
    cx.out.print(&render::remaining(&view));
    Ok(exit)
}

/// The ids of the findings that a person wants to go through.
async fn pick(cx: &mut Context<'_>, view: &AuditView) -> Vec<String> {
    let ids = Vec::from_iter(view.findings.iter().map(|it| it.id.clone()));
    let one = |word: &str| {
        let by_number =
            word.parse::<usize>().ok().and_then(|number| ids.get(number.checked_sub(1)?));
        by_number.or(ids.iter().find(|id| *id == word)).cloned()
    };
    cx.keyboard.forget().await;
    while !ids.is_empty()
        && let Some(typed) = cx.keyboard.read(cx.out, "Which ones? [numbers/all/none]").await
    {
        match &*typed.to_lowercase() {
            "a" | "all" => return ids,
            "n" | "none" => break,
            _ => {}
        }
        match typed.split([' ', ',']).filter(|word| !word.is_empty()).map(one).collect() {
            Some(picked) => return picked,
            None => {
                cx.out.tell(&Text::of(Tone::Warn, format!("Type numbers from 1 to {}.", ids.len())))
            }
        }
    }
    Vec::new()
}
