//! `logs`: prints the logs of a run or a session, holding one page at a time.

use std::{collections::HashMap, time::Duration};

use flowsmith_protocol::{
    Item, LogEntry, LogId, RunId, RunStatus, RunView, SessionView, TurnStatus,
    method::{LogRead, RunLogs, RunWatch, SessionWatch},
    rpc::{Error, Reason},
};
use serde::Serialize;

use crate::{
    Exit, Result,
    args::{LogsArgs, Subject},
    client::{Daemon, Watch},
    context::Context,
    render::{stage, step_name, transcript::Transcript},
    target::aimed,
    ui::{Out, Text, Tone, to_json},
};

/// How often unfinished logs are read. Several grow at once, so none is waited on.
const POLL: Duration = Duration::from_millis(50);
/// `--tail` looks for its lines in this many bytes each, within these bounds.
const TAIL_BYTES: (u64, u64, u64) = (1 << 10, 256 << 10, 16 << 20);

const RESULT_LINES: usize = 200;

pub async fn logs(cx: &mut Context<'_>, args: &LogsArgs) -> Result<Exit> {
    let mut printer = Printer { out: cx.out, log: None, transcript: Transcript::detailed() };
    let result = print_all(&mut cx.daemon, args, &mut printer).await;
    printer.finish(result.is_ok());
    result.map(|()| Exit::DONE)
}

/// The end of what each step printed, but for the steps that only work out a value.
pub async fn results(cx: &mut Context<'_>, run: RunId) -> Result<()> {
    let mut printer = Printer { out: cx.out, log: None, transcript: Transcript::detailed() };
    cx.out.progress(Text::default().end());
    for mut entry in cx.daemon.call(&RunLogs { run }).await? {
        if entry.title.starts_with("value.") {
            continue;
        }
        let more = read_tail(&mut cx.daemon, entry.log, &mut Some(0), RESULT_LINES + 1).await?;
        let mut items = more.clone();
        keep_last_lines(&mut items, RESULT_LINES);
        // The progress above has shown the command.
        if items != more {
            entry.title = aimed(format!("the last {RESULT_LINES} lines of `flowsmith logs {run}`"));
        } else if entry.step.is_some() {
            entry.title.clear();
        }
        printer.print(&entry, &items)?;
    }
    printer.finish(true);
    Ok(())
}

async fn print_all(daemon: &mut Daemon, args: &LogsArgs, printer: &mut Printer<'_>) -> Result<()> {
    let mut source = match args.subject {
        Subject::Run(run) => Source::Run(Watch::new(daemon, RunWatch { run })),
        Subject::Session(session) => {
            Source::Session(Watch::new(daemon, SessionWatch { session, turn: None }))
        }
    };
    // `None` for a log that has ended.
    let mut cursors: HashMap<LogId, Option<u64>> = HashMap::new();
    let mut view = source.next().await?;
    view.check_step(args.step.as_deref())?;
    let mut tail = args.tail;
    loop {
        let mut entries = view.entries(daemon).await?;
        if let Some(wanted) = &args.step {
            entries.retain(|entry| entry.step.as_ref().is_some_and(|it| view.is_part(it, wanted)));
        }
        view = loop {
            for entry in &entries {
                let cursor = cursors.entry(entry.log).or_insert(Some(0));
                if let Some(lines) = tail {
                    printer
                        .print(entry, &read_tail(daemon, entry.log, cursor, lines.get()).await?)?;
                }
                while !printer.out.is_closed()
                    && let Some(items) = read(daemon, entry.log, cursor, None).await?
                {
                    printer.print(entry, &items)?;
                }
            }
            tail = None;
            if !args.follow || !view.is_working() || printer.out.is_closed() {
                return Ok(());
            }
            tokio::select! {
                next = source.next() => break next?,
                () = tokio::time::sleep(POLL), if cursors.values().any(Option::is_some) => {}
            }
        };
    }
}

/// The next page, unless there is none for now.
async fn read(
    daemon: &mut Daemon,
    log: LogId,
    at: &mut Option<u64>,
    tail: Option<u64>,
) -> Result<Option<Vec<Item>>> {
    let Some(cursor) = *at else { return Ok(None) };
    let page = daemon.call(&LogRead { before: None, log, cursor, tail, wait: false }).await?;
    *at = (!page.ended).then_some(page.next);
    Ok((page.next != cursor).then_some(page.items))
}

async fn read_tail(
    daemon: &mut Daemon,
    log: LogId,
    at: &mut Option<u64>,
    lines: usize,
) -> Result<Vec<Item>> {
    let (each, least, most) = TAIL_BYTES;
    let bytes = (lines as u64).saturating_mul(each).clamp(least, most);
    let mut items = read(daemon, log, at, Some(bytes)).await?.unwrap_or_default();
    // The log may grow as fast as it is read.
    let end = at.unwrap_or_default() + bytes;
    while at.is_some_and(|cursor| cursor < end)
        && let Some(page) = read(daemon, log, at, None).await?
    {
        items.extend(page);
    }
    keep_last_lines(&mut items, lines);
    Ok(items)
}

/// An item that is no fragment of a passage counts as one line.
fn keep_last_lines(items: &mut Vec<Item>, lines: usize) {
    let mut seen = 0;
    let mut later = None;
    for at in (0..items.len()).rev() {
        let kind = std::mem::discriminant(&items[at]);
        let is_passage_end = later.replace(kind) != Some(kind);
        let cut = match &mut items[at] {
            Item::Text { text } | Item::Reasoning { text } | Item::Output { text } => {
                let unfinished = (is_passage_end && !text.ends_with('\n')).then_some(text.len());
                let mut ends =
                    unfinished.into_iter().chain(text.rmatch_indices('\n').map(|(at, _)| at + 1));
                let start = ends.find(|_| {
                    seen += 1;
                    seen > lines
                });
                start.map(|start| {
                    text.drain(..start);
                    at + usize::from(text.is_empty())
                })
            }
            Item::Prompt { .. }
            | Item::Tool(_)
            | Item::Notice { .. }
            | Item::Recalled { .. }
            | Item::Unrecognized { .. } => {
                seen += 1;
                (seen > lines).then_some(at + 1)
            }
        };
        if let Some(cut) = cut {
            items.drain(..cut);
            return;
        }
    }
}

enum Source {
    Run(Watch<RunView>),
    Session(Watch<SessionView>),
}

enum View {
    Run(Box<RunView>),
    Session(Box<SessionView>),
}

impl Source {
    async fn next(&mut self) -> Result<View> {
        Ok(match self {
            Self::Run(watch) => View::Run(watch.next().await?.into()),
            Self::Session(watch) => View::Session(watch.next().await?.into()),
        })
    }
}

impl View {
    fn is_working(&self) -> bool {
        match self {
            Self::Run(run) => run.status == RunStatus::Running,
            Self::Session(session) => session.turn.status == TurnStatus::Running,
        }
    }

    /// Whether the step is the wanted one, or a part of the wanted stage.
    fn is_part(&self, step: &str, wanted: &str) -> bool {
        let Self::Run(run) = self else { return false };
        step == wanted
            || stage::owners(run)
                .any(|(it, stage)| it.id == step && stage.is_some_and(|it| it.info.id == wanted))
    }

    fn check_step(&self, step: Option<&str>) -> Result<()> {
        match (self, step) {
            (Self::Run(run), Some(step)) if run.steps.iter().all(|known| known.id != step) => {
                Err(Error::new(Reason::NotFound, format!("run {} has no step `{step}`", run.id))
                    .hint(format!("`flowsmith status {}` lists its steps.", run.id)))
            }
            (Self::Session(_), Some(_)) => {
                Err(Error::invalid("a session has no steps").hint("Leave out --step."))
            }
            _ => Ok(()),
        }
    }

    async fn entries(&self, daemon: &mut Daemon) -> Result<Vec<LogEntry>> {
        match self {
            Self::Run(run) => daemon.call(&RunLogs { run: run.id }).await,
            Self::Session(session) => Ok((1..=session.turn.number)
                .map(|turn| LogEntry {
                    log: LogId::Turn(session.id, turn),
                    step: None,
                    lane: None,
                    attempt: 1,
                    title: format!("turn {turn}"),
                })
                .collect()),
        }
    }
}

/// Prints items under their log's heading, or as the elements of one JSON array.
struct Printer<'a> {
    out: &'a Out,
    /// The log that was printed last.
    log: Option<LogId>,
    transcript: Transcript,
}

#[derive(Serialize)]
struct Element<'a> {
    log: LogId,
    step: &'a Option<String>,
    lane: &'a Option<String>,
    attempt: u32,
    #[serde(flatten)]
    item: &'a Item,
}

impl Printer<'_> {
    fn print(&mut self, entry: &LogEntry, items: &[Item]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let LogEntry { log, step, lane, attempt, title } = entry;
        let before = self.log.replace(*log);
        if self.out.json {
            let elements =
                items.iter().map(|item| Element { log: *log, step, lane, attempt: *attempt, item });
            let array = to_json(&elements.collect::<Vec<_>>())?;
            self.out.raw(if before.is_none() { "[" } else { "," });
            self.out.raw(&array[1..array.len() - 1]);
            return Ok(());
        }
        let mut text = Text::default();
        if before != self.log {
            let name = step.as_ref().map(|step| step_name(step, lane.as_deref()));
            let attempt = (*attempt > 1).then(|| format!("attempt {attempt}"));
            let title = title.lines().next().map(String::from);
            let words: Vec<_> = [name, title, attempt].into_iter().flatten().collect();
            text.append(self.transcript.end_line());
            text.put(Tone::Strong, format!("== {} ==", words.join(", "))).end();
        }
        items.iter().for_each(|item| self.transcript.add(&mut text, item));
        self.out.print(&text);
        Ok(())
    }

    fn finish(&mut self, is_ok: bool) {
        match (self.out.json, self.log) {
            (false, _) => self.out.print(&self.transcript.end_line()),
            (true, Some(_)) => self.out.raw("]\n"),
            (true, None) if is_ok => self.out.raw("[]\n"),
            (true, None) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tail_counts_lines_across_fragments() {
        let output = |text: &str| Item::Output { text: text.into() };
        let notice = || Item::Notice { text: "a\nb".into() };
        let tail = |lines| {
            let mut items =
                vec![output("0"), notice(), output("1\n2\nthr"), output("ee\n"), output("4")];
            keep_last_lines(&mut items, lines);
            items
        };
        assert_eq!(tail(1), [output("4")]);
        assert_eq!(tail(2), [output("thr"), output("ee\n"), output("4")]);
        assert_eq!(tail(5)[0], notice());
        assert_eq!(tail(6)[0], output("0"));
    }
}
