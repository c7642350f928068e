//! A pseudoconsole (ConPTY), which speaks to us as a terminal's program would.
#![allow(unsafe_code)]

use std::{io, os::windows::io::AsRawHandle, sync::Arc, thread};

use parking_lot::Mutex;
use tokio::net::windows::named_pipe::NamedPipeClient;
use windows_sys::Win32::System::Console::{
    COORD, ClosePseudoConsole, CreatePseudoConsole, HPCON, ResizePseudoConsole,
};

use super::{pipe, tree::Tree};
use crate::{Error, Result};

/// Our side of a terminal. Dropping it hangs up on the program.
#[derive(Debug)]
pub struct Pty {
    input: NamedPipeClient,
    output: NamedPipeClient,
    console: Arc<Mutex<Option<Console>>>,
}

#[derive(Debug)]
struct Console(HPCON);

impl Drop for Console {
    fn drop(&mut self) {
        let console = self.0;
        // Closing blocks until the last output is read or its pipe is closed.
        // SAFETY: it is open, and is closed once.
        let _ = thread::Builder::new().spawn(move || unsafe { ClosePseudoConsole(console) });
    }
}

impl Pty {
    /// Also gives the program's side, which is open for as long as ours.
    pub(super) fn open(columns: u16, rows: u16) -> io::Result<(Self, HPCON)> {
        let ((input, typed), (output, shown)) = (pipe::pair()?, pipe::pair()?);
        let (from, to, mut raw) = (typed.as_raw_handle(), shown.as_raw_handle(), 0);
        // SAFETY: both handles are open, and it keeps copies of its own.
        succeeded(unsafe { CreatePseudoConsole(size(columns, rows), from, to, 0, &mut raw) })?;
        Ok((Self { input, output, console: Arc::new(Mutex::new(Some(Console(raw)))) }, raw))
    }

    /// A pseudoconsole holds its output open even when no program is left on it.
    pub(super) fn close_after(&self, tree: Arc<Tree>) {
        let console = Arc::downgrade(&self.console);
        tokio::spawn(async move {
            tree.wait().await;
            drop(console.upgrade().and_then(|console| console.lock().take()));
        });
    }

    /// Gives 0 once no process has the terminal open. Safe to cancel.
    pub async fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.output.readable().await?;
            match self.output.try_read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                other => return other,
            }
        }
    }

    /// Waits for as long as the program does not read.
    pub async fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            self.input.writable().await?;
            match self.input.try_write(bytes) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                written => bytes = &bytes[written?..],
            }
        }
        Ok(())
    }

    /// Tells the program, unless it has ended.
    pub fn resize(&self, columns: u16, rows: u16) -> Result<()> {
        let console = self.console.lock();
        let Some(Console(open)) = &*console else { return Ok(()) };
        // SAFETY: the lock keeps it open.
        succeeded(unsafe { ResizePseudoConsole(*open, size(columns, rows)) })
            .map_err(Error::system("resize a terminal"))
    }
}

fn size(columns: u16, rows: u16) -> COORD {
    let fit = |count: u16| count.max(1).try_into().unwrap_or(i16::MAX);
    COORD { X: fit(columns), Y: fit(rows) }
}

fn succeeded(result: i32) -> io::Result<()> {
    if result < 0 { Err(io::Error::from_raw_os_error(result)) } else { Ok(()) }
}
