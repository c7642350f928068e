//! `prompt score`. It needs no daemon and writes nothing, unless an agent is asked to judge.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use flowsmith_discipline::prompt::{self, MAX_BYTES};
use flowsmith_protocol::{
    RunStatus,
    method::{PromptScore, RunRequest},
    rpc::Error,
};
use serde_json::Value;

use crate::{
    Exit, Result,
    args::{PromptCommand, ScoreArgs},
    context::{Context, environment, folder, read_input},
    follow::{self, Gates},
    render,
    ui::{Out, Text, Tone},
};

const HOW: &str = "Give it in quotes, as - on standard input, or with --file.";

pub async fn execute(out: &Out, PromptCommand::Score(args): PromptCommand) -> Result<Exit> {
    let ScoreArgs { mut text, file, mut agent, model, judgement, schema } = args;
    if schema {
        let schema = prompt::schema();
        out.result(&schema, Text::default().passage(Tone::Plain, &format!("{schema:#}\n")))?;
        return Ok(Exit::DONE);
    }
    // In `--agent "some text"` the value is the prompt. A lone word may be an agent, so no token is spent on it.
    if let (None, None, Some(name)) = (&text, &file, &mut agent) {
        text = name
            .take_if(|it| it == "-" || it.contains(|c: char| c.is_whitespace() || !c.is_ascii()));
    }
    let file = file.or_else(|| text.take_if(|it| it == "-").map(PathBuf::from));
    if [&file, &judgement].iter().all(|path| path.as_deref() == Some(Path::new("-"))) {
        return Err(Error::invalid(
            "the prompt and the judgement cannot both be on standard input",
        )
        .hint("Put one of them in a file."));
    }
    let text = match (text, file) {
        (Some(text), _) if text.starts_with("--") && !text.contains(char::is_whitespace) => {
            return Err(Error::invalid(format!("unexpected argument '{text}' found"))
                .hint("`--help` shows the usage."));
        }
        (Some(text), _) => text,
        (None, Some(path)) => read(&path, MAX_BYTES)?,
        (None, None) => return Err(Error::invalid("there is no prompt to score").hint(HOW)),
    };

    let unjudged =
        prompt::score(&text, None).map_err(|faults| Error::invalid(faults.join("\n")).hint(HOW))?;
    let score = match (agent, judgement) {
        (Some(agent), _) => return ask(&mut Context::new(out)?, text, agent, model).await,
        (None, Some(path)) => {
            prompt::score(&text, Some(&read_judgement(&path)?)).map_err(|faults| {
                Error::refused(format!("the judgement cannot be used:\n- {}", faults.join("\n- ")))
                    .hint(
                        "Mend it and try again. `flowsmith prompt score --schema` shows its form.",
                    )
            })?
        }
        (None, None) => unjudged,
    };
    show(out, &score)?;
    if !score.is_judged {
        out.progress(&Text::of(Tone::Dim, "`--agent` adds a model's judgement and a rewrite."));
    }
    Ok(Exit::DONE)
}

fn show(out: &Out, score: &PromptScore) -> Result<()> {
    let report = prompt::report(score);
    let (headline, rest) = report.split_once('\n').unwrap_or_default();
    out.result(
        score,
        Text::of(Tone::Strong, headline).passage(Tone::Plain, &format!("\n{}\n", rest.trim())),
    )
}

async fn ask(
    cx: &mut Context<'_>,
    task: String,
    agent: Option<String>,
    model: Option<String>,
) -> Result<Exit> {
    let request = RunRequest {
        folder: folder()?,
        task,
        workflow: Some("builtin:prompt".into()),
        agent,
        model,
        env: environment(),
        ..RunRequest::default()
    };
    let id = super::run::start(cx, request).await?.id;
    let run = tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => {
            cx.out.tell(&render::warning(&format!("Run {id} goes on in the background. `flowsmith abort {id}` stops it.")));
            return Ok(Exit::INTERRUPTED);
        }
        run = follow::until_it_rests(cx, id, Gates::Ask) => run?,
    };
    cx.out.progress(Text::default().end());
    let score = run.record.as_ref().and_then(|record| record.prompt.as_ref());
    let Some(score) = score.filter(|_| run.status == RunStatus::Done) else {
        cx.out.result(&run, &render::run::outcome(&run))?;
        cx.out.tell(&render::run::trouble(&run, render::run::Shown::Evidence));
        return Ok(follow::exit(Some(&run)));
    };
    show(cx.out, score)?;
    if let Some(refusal) =
        run.steps.iter().find_map(|step| step.error.as_ref()).filter(|_| score.rewrite.is_none())
    {
        cx.out.tell(&render::warning(&format!("The agent's rewrite is left out: {refusal}")));
    }
    Ok(Exit::DONE)
}

/// Models often put their JSON in a code fence.
fn read_judgement(path: &Path) -> Result<Value> {
    let text = read(path, 4 * MAX_BYTES)?;
    let object = text.find('{').map_or("", |start| &text[start..]);
    let why = match serde_json::Deserializer::from_str(object).into_iter().next() {
        Some(Ok(value)) => return Ok(value),
        Some(Err(error)) => error.to_string(),
        None => "it holds no object".into(),
    };
    Err(Error::invalid(format!("the judgement is not JSON: {why}"))
        .hint("`flowsmith prompt score --schema` shows its form."))
}

fn read(path: &Path, most: usize) -> Result<String> {
    if path == Path::new("-") {
        return read_input();
    }
    let (name, mut bytes) = (path.display(), Vec::new());
    File::open(path).and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| {
            Error::invalid(format!("cannot read {name}: {error}"))
                .hint("Name a text file, or - for standard input.")
        },
    )?;
    if bytes.len() > most {
        return Err(Error::invalid(format!("{name} is over {} MB", most >> 20))
            .hint("Name long material by its path instead."));
    }
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
        Error::invalid(format!("{name} is not UTF-8 text"))
            .hint("Save it as UTF-8, or convert it with `iconv`.")
    })
}
