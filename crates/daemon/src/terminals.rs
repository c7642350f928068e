//! The person's terminals. Each outlives its clients, keeps its latest output for them, and ends with the daemon.

use std::{
    collections::{BTreeMap, VecDeque},
    ffi::{OsStr, OsString},
    path::Path,
    sync::{Arc, Weak},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_failure::{Explained, Result};
use flowsmith_host::{Env, Launch, Process, Pty, now};
use flowsmith_protocol::{
    TerminalId,
    method::{
        TerminalClose, TerminalList, TerminalOpen, TerminalPage, TerminalRead, TerminalResize,
        TerminalView, TerminalWrite,
    },
    rpc::{Error, Reason},
};
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, watch},
    time::sleep,
};
use tokio_util::sync::CancellationToken;

use crate::{auth::TOKEN_VARIABLE, daemon::Daemon, desk::require_absolute};

/// One more takes the place of the oldest that has ended, or is refused.
const MAX_TERMINALS: usize = 32;
const KEPT_BYTES: usize = 1 << 20;
const PAGE_BYTES: usize = 256 << 10;
const MAX_WRITE_BYTES: usize = 1 << 20;
/// Writes that may wait for a program that does not read. More are refused.
const MAX_WAITING: usize = 16;
const MAX_SIDE: u16 = 2000;
/// After each burst the daemon rests, so that a flood blocks its writer and leaves the processor to other work.
const BURST_BYTES: usize = 64 << 10;
const REST: Duration = Duration::from_millis(4);
/// The time to save a history after the hang-up, and for last words to be read.
const GRACE: Duration = Duration::from_secs(1);
/// These describe the terminal that the daemon was started in, or give an agent's identity.
const NOT_INHERITED: [&str; 7] =
    [TOKEN_VARIABLE, "COLUMNS", "LINES", "STY", "TERM_PROGRAM", "TMUX", "TMUX_PANE"];

#[derive(Default)]
pub(crate) struct Terminals(Mutex<Table>);

#[derive(Default)]
struct Table {
    open: BTreeMap<TerminalId, Arc<Terminal>>,
    last: u64,
}

struct Terminal {
    command: String,
    view: TerminalView,
    output: watch::Receiver<Output>,
    input: mpsc::Sender<String>,
    pty: Weak<Pty>,
    closing: CancellationToken,
}

/// The end of all that a program has written.
#[derive(Default)]
struct Output {
    kept: VecDeque<u8>,
    /// How many bytes there have been.
    end: u64,
    /// Set once its processes are gone.
    ended: bool,
}

impl Output {
    fn add(&mut self, bytes: &[u8]) {
        self.end += bytes.len() as u64;
        self.kept.drain(..(self.kept.len() + bytes.len()).saturating_sub(KEPT_BYTES));
        self.kept.extend(bytes);
    }

    fn page(&self, cursor: u64) -> TerminalPage {
        let first = self.end - self.kept.len() as u64;
        let start = cursor.clamp(first, self.end);
        let rest = self.kept.range((start - first) as usize..);
        let bytes: Vec<u8> = rest.take(PAGE_BYTES).copied().collect();
        let next = start + bytes.len() as u64;
        let ended = self.ended && next == self.end;
        TerminalPage { base64: BASE64_STANDARD.encode(bytes), start, next, ended }
    }
}

impl Terminal {
    fn view(&self) -> TerminalView {
        TerminalView { ended: self.output.borrow().ended, ..self.view.clone() }
    }
}

impl Terminals {
    fn get(&self, id: TerminalId) -> Result<Arc<Terminal>> {
        self.0.lock().open.get(&id).cloned().ok_or_else(|| {
            Error::new(Reason::NotFound, format!("there is no terminal {id}"))
                .hint("A terminal ends with the daemon. Open a new one.")
        })
    }
}

impl Daemon {
    pub(crate) async fn open_terminal(&self, params: TerminalOpen) -> Result<TerminalView> {
        require_size(params.columns, params.rows)?;
        let mut env = self.env_or_own(None).await;
        if let Some(agent) = &params.agent {
            env = self.agent_env(&self.config()?.spec(agent)?, &env).await;
        }
        let launch = launch(&params, &env)?;
        let Table { open, last } = &mut *self.terminals.0.lock();
        if let Some(same) = open.values().find(|it| it.command == params.command) {
            return Ok(same.view());
        }
        if open.len() >= MAX_TERMINALS {
            let ended = open.values().map(|it| it.view()).find(|it| it.ended).ok_or_else(|| {
                Error::refused(format!("{MAX_TERMINALS} terminals are open")).hint("Close one.")
            })?;
            open.remove(&ended.id);
        }
        let title = Path::new(&launch.program).file_name().unwrap_or_default();
        let title = title.to_string_lossy().into_owned();
        let (process, pty) =
            self.host.spawn_on_terminal(launch, params.columns, params.rows).explained()?;
        // From the clock, so that a page which outlived a daemon cannot type into another's terminal.
        *last = now().max(*last + 1);
        let view =
            TerminalView { id: TerminalId(*last), folder: params.folder, title, ended: false };
        let (written, output) = watch::channel(Output::default());
        let (input, typed) = mpsc::channel(MAX_WAITING);
        let pty = Arc::new(pty);
        let terminal = Terminal {
            command: params.command,
            view: view.clone(),
            output,
            input,
            pty: Arc::downgrade(&pty),
            closing: self.stopping.child_token(),
        };
        tokio::spawn(attend(process, pty, written, typed, terminal.closing.clone()));
        open.insert(view.id, Arc::new(terminal));
        Ok(view)
    }

    pub(crate) async fn list_terminals(&self, _: TerminalList) -> Result<Vec<TerminalView>> {
        Ok(self.terminals.0.lock().open.values().map(|terminal| terminal.view()).collect())
    }

    pub(crate) async fn read_terminal(&self, params: TerminalRead) -> Result<TerminalPage> {
        let mut output = self.terminals.get(params.terminal)?.output.clone();
        // It fails only when the daemon is stopping, and the page is then what there is.
        let _ = output.wait_for(|it| it.ended || it.end != params.cursor).await;
        Ok(output.borrow().page(params.cursor))
    }

    pub(crate) async fn write_terminal(&self, params: TerminalWrite) -> Result<()> {
        if params.text.len() > MAX_WRITE_BYTES {
            let error = Error::invalid("a terminal takes at most 1 MiB at once");
            return Err(error.hint("Put the text in a file, or send it in parts."));
        }
        let sent = self.terminals.get(params.terminal)?.input.try_send(params.text);
        sent.map_err(|error| match error {
            mpsc::error::TrySendError::Full(_) => {
                Error::refused("the terminal's program is not reading its input")
                    .hint("Wait for it, or close the terminal.")
            }
            mpsc::error::TrySendError::Closed(_) => {
                Error::refused("the terminal's program has ended").hint("Open a new terminal.")
            }
        })
    }

    pub(crate) async fn resize_terminal(&self, params: TerminalResize) -> Result<()> {
        require_size(params.columns, params.rows)?;
        let pty = self.terminals.get(params.terminal)?.pty.upgrade();
        pty.map_or(Ok(()), |pty| pty.resize(params.columns, params.rows).explained())
    }

    pub(crate) async fn close_terminal(&self, params: TerminalClose) -> Result<()> {
        let terminal = self.terminals.0.lock().open.remove(&params.terminal);
        if let Some(terminal) = terminal {
            terminal.closing.cancel();
            let _ = terminal.output.clone().wait_for(|it| it.ended).await;
        }
        Ok(())
    }
}

fn require_size(columns: u16, rows: u16) -> Result<()> {
    if [columns, rows].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Ok(());
    }
    Err(Error::invalid(format!("a terminal has from 1 to {MAX_SIDE} columns and rows")))
}

fn launch(params: &TerminalOpen, env: &Env) -> Result<Launch> {
    require_absolute(&params.folder)?;
    if !params.folder.is_dir() {
        let words = format!("there is no folder {}", params.folder.display());
        return Err(Error::new(Reason::NotFound, words));
    }
    let mut env = (**env).clone();
    env.retain(|name, _| !NOT_INHERITED.iter().any(|it| name == it));
    if !["LANG", "LC_ALL", "LC_CTYPE"].iter().any(|name| env.contains_key(OsStr::new(name))) {
        env.insert("LANG".into(), "C.UTF-8".into());
    }
    let words: Vec<OsString> = match &params.program {
        Some(words) => words.iter().map(Into::into).collect(),
        None => {
            vec![
                env.get(OsStr::new("SHELL"))
                    .filter(|it| !it.is_empty())
                    .cloned()
                    .unwrap_or("/bin/sh".into()),
                "-l".into(),
            ]
        }
    };
    let (program, args) =
        words.split_first().ok_or_else(|| Error::invalid("`program` is empty"))?;
    let launch = Launch::new(program, &params.folder, Arc::new(env)).args(args);
    Ok(launch.var("TERM", "xterm-256color").var("COLORTERM", "truecolor"))
}

/// Carries input and output until the program ends or the terminal is closed, and then ends all that it started.
async fn attend(
    process: Process,
    pty: Arc<Pty>,
    output: watch::Sender<Output>,
    mut typed: mpsc::Receiver<String>,
    closing: CancellationToken,
) {
    let read = async {
        let (mut buffer, mut burst) = (vec![0; BURST_BYTES], 0);
        while let Ok(count @ 1..) = pty.read(&mut buffer).await {
            output.send_modify(|output| output.add(&buffer[..count]));
            burst += count;
            if burst >= BURST_BYTES {
                burst = 0;
                sleep(REST).await;
            }
        }
        process.wait().await;
    };
    let write = async {
        while let Some(text) = typed.recv().await {
            // This fails only when no program is left to read it.
            let _ = pty.write(text.as_bytes()).await;
        }
    };
    tokio::select! {
        () = read => {}
        () = write => {}
        () = closing.cancelled() => {}
        // A process that is not ours may hold the terminal open.
        () = async { process.wait().await; sleep(GRACE).await } => {}
    }
    // A shell ignores TERM, and ends at the hang-up.
    drop((pty, typed));
    process.stop(GRACE).await;
    output.send_modify(|output| output.ended = true);
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 12, ..ProptestConfig::default() })]

        #[test]
        fn pages_from_any_cursor_give_what_is_kept_after_it(
            sizes in prop::collection::vec(0..=BURST_BYTES, 0..60),
            cursor in 0..2 * KEPT_BYTES,
        ) {
            let (mut output, mut all) = (Output::default(), Vec::new());
            for (index, size) in sizes.into_iter().enumerate() {
                let bytes = vec![index as u8; size];
                output.add(&bytes);
                all.extend(bytes);
            }
            output.ended = true;
            let mut page = output.page(cursor as u64);
            let start = cursor.clamp(all.len().saturating_sub(KEPT_BYTES), all.len());
            prop_assert_eq!(page.start, start as u64);
            let mut read = BASE64_STANDARD.decode(&page.base64).unwrap();
            while !page.ended {
                page = output.page(page.next);
                read.extend(BASE64_STANDARD.decode(&page.base64).unwrap());
            }
            prop_assert!(read == all[start..]);
        }
    }
}
