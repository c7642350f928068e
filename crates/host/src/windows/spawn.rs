//! The one call that creates a process: `CreateProcessW`.
//!
//! The standard library cannot yet start a process inside a job or on a pseudoconsole, nor keep it from inheriting
//! other handles. A job that is joined after the start would miss a process whose parent dies in between.
#![allow(unsafe_code)]

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString, c_void},
    io,
    os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle},
    path, ptr,
};

use windows_sys::Win32::{
    Foundation::{
        ERROR_ACCESS_DENIED, HANDLE, HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE,
        SetHandleInformation, WAIT_OBJECT_0,
    },
    System::{Console::HPCON, Threading::*},
};

use super::{
    check, is_code,
    programs::{self, Runner, plain, windows_folder},
    wide,
};
use crate::{
    Error, Exit, Launch, Result,
    command_line::{Reader, line},
};

/// In UTF-16 units, with the closing NUL.
const LONGEST_LINE: usize = 32_767;
const LONGEST_BATCH_LINE: usize = 8_191;

#[derive(Clone, Copy)]
pub(super) enum Streams<'a> {
    /// Input, output and errors. The process gets a console that has no window.
    Handles([BorrowedHandle<'a>; 3]),
    Terminal(HPCON),
}

/// A process that we started. While it is held, its id is not reused.
#[derive(Debug)]
pub(super) struct Child {
    pub id: u32,
    handle: OwnedHandle,
}

impl Child {
    /// How it ended, if it does within this many milliseconds.
    pub fn exit_within(&self, milliseconds: u32) -> Option<Exit> {
        exit_within(self.handle.as_handle(), milliseconds)
    }

    pub fn wait(&self) -> Exit {
        // A status that is lost must not read as success.
        self.exit_within(INFINITE).unwrap_or(Exit::Code(-1))
    }
}

pub(super) fn exit_within(process: BorrowedHandle<'_>, milliseconds: u32) -> Option<Exit> {
    let mut code = u32::MAX;
    // SAFETY: the handle is open for both calls.
    unsafe {
        if WaitForSingleObject(process.as_raw_handle(), milliseconds) != WAIT_OBJECT_0 {
            return None;
        }
        GetExitCodeProcess(process.as_raw_handle(), &mut code);
    }
    Some(Exit::Code(code.cast_signed()))
}

/// Starts `launch` inside `job`. With none, it also leaves the job that we are in, if that allows it.
pub(super) fn spawn(
    launch: &Launch,
    streams: Streams<'_>,
    job: Option<BorrowedHandle<'_>>,
) -> Result<Child> {
    if !launch.cwd.is_dir() {
        return Err(Error::MissingCwd { path: launch.cwd.clone() });
    }
    let failed = |source| Error::Spawn { program: launch.name(), source };
    let runner = programs::runner(launch)?;
    let line = command_line(launch, &runner).map_err(failed)?;
    let (file, longest) = match runner.reader {
        Reader::Batch => (windows_folder().join(r"System32\cmd.exe"), LONGEST_BATCH_LINE),
        Reader::Native | Reader::Posix => (runner.file, LONGEST_LINE),
    };
    if line.len() > longest {
        let largest = launch.args.iter().map(|arg| arg.len()).max().unwrap_or(0);
        return Err(Error::TooLarge { program: launch.name(), largest });
    }
    let start = |flags| create(launch, file.as_os_str(), line.clone(), streams, job, flags);
    let started = match start(if job.is_none() { CREATE_BREAKAWAY_FROM_JOB } else { 0 }) {
        Err(error) if job.is_none() && is_code(&error, ERROR_ACCESS_DENIED) => start(0),
        other => other,
    };
    started.map_err(|source| match source.kind() {
        io::ErrorKind::NotFound => Error::NotFound { program: launch.name() },
        _ => failed(source),
    })
}

fn command_line(launch: &Launch, runner: &Runner) -> io::Result<Vec<u16>> {
    let refused = |why| io::Error::new(io::ErrorKind::InvalidInput, why);
    let args = runner.args.iter().chain(&launch.args).map(|arg| plain(arg).to_str());
    let words = runner.file.to_str().zip(args.collect::<Option<Vec<_>>>());
    let (file, args) = words.ok_or_else(|| refused("an argument is not Unicode"))?;
    let line = line(runner.reader, file, &args);
    wide(line.ok_or_else(|| refused("a batch file cannot be given a quote, a % or a line break"))?)
}

/// Names ignore letter case, and the system wants them sorted so.
fn environment(launch: &Launch) -> io::Result<Vec<u16>> {
    // Without it, a program cannot so much as open a socket.
    let needed = (OsString::from("SystemRoot"), windows_folder().into_os_string());
    let extra = launch.extra_env.iter().map(|(name, value)| (name, value));
    let mut sorted = BTreeMap::new();
    for (name, value) in [(&needed.0, &needed.1)].into_iter().chain(launch.env.iter()).chain(extra)
    {
        let entry = [name.as_os_str(), plain(value).as_os_str()].join(OsStr::new("="));
        sorted.insert(name.to_ascii_uppercase(), wide(entry)?);
    }
    Ok(sorted.into_values().flatten().chain([0]).collect())
}

fn create(
    launch: &Launch,
    file: &OsStr,
    mut line: Vec<u16>,
    streams: Streams<'_>,
    job: Option<BorrowedHandle<'_>>,
    mut flags: u32,
) -> io::Result<Child> {
    let (file, variables) = (wide(file)?, environment(launch)?);
    let cwd = wide(plain(&path::absolute(&launch.cwd)?))?;
    let copies = match streams {
        Streams::Handles(handles) => {
            handles.into_iter().map(inheritable).collect::<io::Result<_>>()?
        }
        Streams::Terminal(_) => Vec::new(),
    };
    let inherited: Vec<HANDLE> = copies.iter().map(AsRawHandle::as_raw_handle).collect();
    let jobs = job.map(|job| job.as_raw_handle());

    let mut attributes = Attributes::new()?;
    // SAFETY: each value is what its attribute takes, and is declared before the list, so outlives it.
    unsafe {
        if let Some(job) = &jobs {
            attributes.set(
                PROC_THREAD_ATTRIBUTE_JOB_LIST,
                ptr::from_ref(job).cast(),
                size_of::<HANDLE>(),
            )?;
        }
        if let Streams::Terminal(console) = streams {
            attributes.set(
                PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE,
                console as _,
                size_of::<HPCON>(),
            )?;
        } else {
            flags |= CREATE_NO_WINDOW;
            attributes.set(
                PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                inherited.as_ptr().cast(),
                size_of_val(&*inherited),
            )?;
        }
    }
    // On a terminal, no handles mean the terminal's. Without the flag they would mean ours.
    let stream = |index| inherited.get(index).copied().unwrap_or(ptr::null_mut());
    let startup = STARTUPINFOEXW {
        StartupInfo: STARTUPINFOW {
            cb: size_of::<STARTUPINFOEXW>() as u32,
            dwFlags: STARTF_USESTDHANDLES,
            hStdInput: stream(0),
            hStdOutput: stream(1),
            hStdError: stream(2),
            ..Default::default()
        },
        lpAttributeList: attributes.list(),
    };
    let mut made = PROCESS_INFORMATION::default();
    // SAFETY: the strings end in NUL and outlive the call. On success both handles are new, and ours to close.
    unsafe {
        check(CreateProcessW(
            file.as_ptr(),
            line.as_mut_ptr(),
            ptr::null(),
            ptr::null(),
            (!inherited.is_empty()).into(),
            flags | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT,
            variables.as_ptr().cast(),
            cwd.as_ptr(),
            ptr::from_ref(&startup).cast(),
            &mut made,
        ))?;
        drop(OwnedHandle::from_raw_handle(made.hThread));
        Ok(Child { id: made.dwProcessId, handle: OwnedHandle::from_raw_handle(made.hProcess) })
    }
}

fn inheritable(handle: BorrowedHandle<'_>) -> io::Result<OwnedHandle> {
    let copy = handle.try_clone_to_owned()?;
    // SAFETY: the handle is open.
    check(unsafe {
        SetHandleInformation(copy.as_raw_handle(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT)
    })?;
    Ok(copy)
}

/// An initialised list with room for a job and for the streams.
struct Attributes(Vec<usize>);

impl Attributes {
    fn new() -> io::Result<Self> {
        let mut size = 0;
        // SAFETY: with no list, it only writes the size.
        unsafe { InitializeProcThreadAttributeList(ptr::null_mut(), 2, 0, &mut size) };
        let mut room = vec![0usize; size.div_ceil(size_of::<usize>())];
        // SAFETY: the room has that size, and is aligned for pointers.
        check(unsafe {
            InitializeProcThreadAttributeList(room.as_mut_ptr().cast(), 2, 0, &mut size)
        })?;
        Ok(Self(room))
    }

    fn list(&mut self) -> LPPROC_THREAD_ATTRIBUTE_LIST {
        self.0.as_mut_ptr().cast()
    }

    /// # Safety
    /// `value` must suit the attribute, and stay valid for as long as the list.
    unsafe fn set(&mut self, attribute: u32, value: *const c_void, size: usize) -> io::Result<()> {
        // SAFETY: the list is initialised, and the caller vouches for the value.
        check(unsafe {
            UpdateProcThreadAttribute(
                self.list(),
                0,
                attribute as usize,
                value,
                size,
                ptr::null_mut(),
                ptr::null(),
            )
        })
    }
}

impl Drop for Attributes {
    fn drop(&mut self) {
        // SAFETY: the list is initialised, and is deleted once.
        unsafe { DeleteProcThreadAttributeList(self.list()) };
    }
}

/// Takes the handle that a call has just returned, or its error.
///
/// # Safety
/// Nobody else may close `handle`.
pub(super) unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is a handle, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
