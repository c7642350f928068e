//! The commands that steer a staged run, and read what its stages made.

use std::path::{Path, PathBuf};

use flowsmith_discipline::files::NAMES;
use flowsmith_protocol::{
    Answer, Brief, DocumentView, GateKind, GateView, Handover, RunId, RunView,
    method::{Control, GateAnswer, GateList, RunDocument, RunGet},
    rpc::{Error, Reason},
};
use serde::Serialize;
use serde_json::json;

use super::{control::control, say};
use crate::{
    Exit, Result,
    args::{GateOrRun, NextArgs, StageCommand as Command, Switch},
    context::{Context, command_id, environment},
    render,
    ui::{Text, Tone, handover},
};

pub async fn execute(cx: &mut Context<'_>, command: Command) -> Result<Exit> {
    match command {
        Command::Next(args) => next(cx, args).await,
        Command::Say { run, text, lane } => say::say(cx, run, text, lane).await,
        Command::Document { run, name } => document(cx, run, name.as_deref()).await,
        Command::Findings { run } => findings(cx, run).await,
        Command::Fix { run, findings, message } => {
            control(cx, run, Control::Fix { findings, message }).await
        }
        Command::Auto { run, switch } => {
            control(cx, run, Control::Auto { on: switch == Switch::On }).await
        }
        Command::Pause { run } => control(cx, run, Control::Pause).await,
    }
}

/// The first of the run's open gates that `fits`. `what` names the kind for the error.
pub async fn gate_of(
    cx: &mut Context<'_>,
    run: RunId,
    what: &str,
    fits: impl Fn(&GateView) -> bool,
) -> Result<GateView> {
    let view = cx.daemon.call(&RunGet { run }).await?;
    let hint = match view.gates.first() {
        Some(GateView { id, kind, .. }) => {
            format!("It waits at {id} ({kind}); `flowsmith status {run}` shows how to answer.")
        }
        None if view.status.has_ended() => format!("It has ended ({}).", view.status),
        None => format!("It is at work; `flowsmith wait {run}` returns when it waits."),
    };
    let found = view.gates.into_iter().find(fits);
    found.ok_or_else(|| Error::refused(format!("{run} waits at no {what}")).hint(hint))
}

async fn next(cx: &mut Context<'_>, args: NextArgs) -> Result<Exit> {
    let is_a_stages = |gate: &GateView| gate.kind == GateKind::Stage;
    let gate = match args.at {
        GateOrRun::Run(run) => gate_of(cx, run, "stage", is_a_stages).await?,
        GateOrRun::Gate(id) => {
            let mut open = cx.daemon.call(&GateList {}).await?.into_iter();
            open.find(|gate| gate.id == id && is_a_stages(gate)).ok_or_else(|| {
                Error::refused(format!("no stage waits at {id}"))
                    .hint("`flowsmith status` shows the gates that are open.")
            })?
        }
    };
    let mut draft = gate.handover.as_deref().cloned().unwrap_or_default();
    draft.note = args.message.unwrap_or(draft.note);
    for (project, text) in args.brief {
        if args.skip.iter().any(|skipped| skipped.trim().eq_ignore_ascii_case(project.trim())) {
            return Err(Error::invalid(format!(
                "{project} has a brief, and is also to be skipped"
            )));
        }
        let brief = brief(&mut draft, &project)?;
        (brief.text, brief.skip) = (text, false);
    }
    for (projects, skip) in [(args.no_skip, false), (args.skip, true)] {
        for project in projects {
            brief(&mut draft, &project)?.skip = skip;
        }
    }
    let (answered, handed) = if args.edit {
        handover::edit_and_send(cx, gate.id, draft, args.anyway).await?
    } else {
        let (note, briefs) = (Some(draft.note.clone()), draft.briefs.clone());
        let answer = Answer::Next { note, briefs, anyway: args.anyway };
        let request =
            GateAnswer { command: command_id(), gate: gate.id, answer, env: environment() };
        (cx.daemon.call(&request).await?, draft)
    };
    let mut text = render::stage::handed(&gate, &handed);
    let follow = gate.run.map(|run| (format!("wait {run}"), "follow what comes of it"));
    cx.out.result(&answered, text.append(render::commands(follow))).map(|()| Exit::DONE)
}

fn brief<'a>(draft: &'a mut Handover, project: &str) -> Result<&'a mut Brief> {
    let names: Vec<_> = draft.briefs.iter().map(|brief| brief.project.as_str()).collect();
    let hint = match &names[..] {
        [] => "Only a stage with an agent for each project takes briefs.".into(),
        names => format!("It has {}.", names.join(", ")),
    };
    let found = draft.briefs.iter_mut().find(|it| it.project.eq_ignore_ascii_case(project.trim()));
    found.ok_or_else(|| {
        Error::invalid(format!("the next stage has no lane \"{project}\"")).hint(hint)
    })
}

async fn document(cx: &mut Context<'_>, run: RunId, name: Option<&str>) -> Result<Exit> {
    #[derive(Serialize)]
    struct Whole<'a> {
        #[serde(flatten)]
        about: &'a DocumentView,
        text: &'a str,
    }

    let view = cx.daemon.call(&RunGet { run }).await?;
    if let Some((path, file)) = find_of_record(&view, name)? {
        let text = cx.daemon.call(&RunDocument { run, path: path.clone() }).await?;
        print(cx, &json!({"path": path, "file": file, "text": text}), &text)?;
        return Ok(Exit::DONE);
    }
    let about = find_document(&view, name)?;
    let text = cx.daemon.call(&RunDocument { run, path: about.path.clone() }).await?;
    print(cx, &Whole { about, text: &text }, &text)?;
    if !about.sealed && view.gates.iter().any(|gate| gate.kind == GateKind::Stage) {
        let words = format!("Until its stage is left, you may edit {}", about.file.display());
        cx.out.progress(Text::default().end().append(Text::of(Tone::Dim, words)));
    }
    Ok(Exit::DONE)
}

fn print(cx: &Context<'_>, whole: &impl Serialize, text: &str) -> Result<()> {
    if cx.out.json || cx.out.stdout_is_terminal {
        return cx.out.result(whole, Text::default().block("", Tone::Plain, text));
    }
    cx.out.raw(&format!("{}\n", text.trim_end()));
    Ok(())
}

/// The path and the file of one of the record's. A stage's document of the same name comes first.
fn find_of_record(run: &RunView, name: Option<&str>) -> Result<Option<(String, PathBuf)>> {
    let Some(record) = run.record.as_ref().filter(|_| find_document(run, name).is_err()) else {
        return Ok(None);
    };
    let name = name.unwrap_or(NAMES[0]).trim();
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
    match NAMES.iter().find(|own| own.eq_ignore_ascii_case(&format!("{stem}.md"))) {
        Some(own) => Ok(Some((format!(".plan/{own}"), record.folder.join(own)))),
        None if !run.documents.is_empty() => Ok(None),
        None => Err(Error::new(Reason::NotFound, format!("{} has no document \"{name}\"", run.id))
            .hint(format!("Give one of: {}.", NAMES.join(", ")))),
    }
}

fn find_document<'a>(run: &'a RunView, name: Option<&str>) -> Result<&'a DocumentView> {
    let place = |it: &&DocumentView| run.stages.iter().position(|own| own.info.id == it.stage);
    let Some(last) = run.documents.iter().max_by_key(place) else {
        return Err(Error::refused(format!("{} has no document", run.id))
            .hint(format!("`flowsmith status {}` shows how far it is.", run.id)));
    };
    let name = name.unwrap_or(&last.stage).trim();
    let is_named = |it: &&DocumentView| {
        let path = Path::new(&it.path);
        let names = [Some(path.as_os_str()), path.file_name(), path.file_stem()];
        it.stage.eq_ignore_ascii_case(name)
            || names.into_iter().flatten().any(|own| own.eq_ignore_ascii_case(name))
    };
    let paths: Vec<_> = run.documents.iter().map(|it| it.path.as_str()).collect();
    let error = match run.documents.iter().filter(is_named).collect::<Vec<_>>()[..] {
        [only] => return Ok(only),
        [] => Error::new(Reason::NotFound, format!("{} has no document \"{name}\"", run.id)),
        _ => Error::invalid(format!("\"{name}\" names several documents")),
    };
    Err(error.hint(format!("Give one of: {}.", paths.join(", "))))
}

async fn findings(cx: &mut Context<'_>, run: RunId) -> Result<Exit> {
    let RunView { review, record, .. } = cx.daemon.call(&RunGet { run }).await?;
    let reviews = record.map(|record| record.reviews).unwrap_or_default();
    if review.is_none() && !reviews.is_empty() {
        let text = render::panel::whole(&reviews);
        return cx.out.result(&json!({"reviews": reviews}), &text).map(|()| Exit::DONE);
    }
    let Some(review) = review else {
        return Err(Error::refused(format!("{run} has no review's report"))
            .hint(format!("`flowsmith status {run}` shows how far it is.")));
    };
    let mut text = render::review::whole(&review);
    let offers = render::commands(render::review::offers(run, &review));
    if !offers.is_empty() {
        text.end().append(offers);
    }
    cx.out.result(&review, &text).map(|()| Exit::DONE)
}
