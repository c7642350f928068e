//! Arguments and printing; a client of the daemon like any other.

mod aliases;
mod args;
mod client;
mod commands;
mod context;
mod demo;
mod flags;
mod follow;
mod hook;
mod launch;
#[cfg(test)]
mod manual;
mod misuse;
mod overview;
mod panes;
mod render;
mod target;
mod ui;

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches};
use flowsmith_protocol::rpc::{Error, Reason};

use crate::{
    args::{Cli, Command, DaemonCommand, OpenArgs},
    ui::Out,
};

type Result<T, E = Error> = std::result::Result<T, E>;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Exit(u8);

impl Exit {
    const DONE: Self = Self(0);
    const FAILED: Self = Self(1);
    const INVALID: Self = Self(2);
    const WAITING: Self = Self(3);
    /// What a shell reports for Ctrl-C.
    const INTERRUPTED: Self = Self(130);
}

fn main() -> ExitCode {
    // The words after the socket are a step's own, and none of ours.
    if let [_, command, part, socket, program, args @ ..] = &Vec::from_iter(std::env::args_os())[..]
        && command == "daemon"
        && part == "forward"
    {
        return commands::daemon::forward(socket.as_ref(), program, args).0.into();
    }
    let (words, workflow_flags) = match aliases::resolve(std::env::args_os().collect()) {
        Ok(words) => flags::split(words),
        Err(error) => {
            Out::new(false).fail(&error);
            return Exit::FAILED.0.into();
        }
    };
    let out = Out::new(words.iter().take_while(|word| *word != "--").any(|word| word == "--json"));
    // A hook has no time to build the parser. The guard lives as long as the daemon, and would keep all its pages.
    let result = match &words[1.min(words.len())..] {
        [command, agent]
            if command == "hook"
                && let Some(Ok(agent)) = agent.to_str().map(str::parse) =>
        {
            return hook::hook(&out, agent, None).0.into();
        }
        [command, part] if command == "daemon" && part == "guard" => {
            dispatch(&out, Some(Command::Daemon(DaemonCommand::Guard)), None, workflow_flags)
        }
        [only] if ["--help", "-h", "help"].iter().any(|word| only == word) => {
            out.write_with(|| overview::help().print_help())
        }
        _ => match parse(&words) {
            Ok((command, folder)) => {
                folder.and_then(|folder| dispatch(&out, command, folder, workflow_flags))
            }
            Err(error) if !error.use_stderr() => out.write_with(|| error.print()),
            Err(error) => Err(misuse::explain(&error, &words)),
        },
    };
    let exit = result.and_then(|exit| out.finish().map(|()| exit)).unwrap_or_else(|error| {
        out.fail(&error);
        if error.data.reason == Reason::Invalid { Exit::INVALID } else { Exit::FAILED }
    });
    exit.0.into()
}

/// The command and, unless its host is refused, the folder to enter there.
fn parse(words: &[OsString]) -> Result<(Option<Command>, Result<Option<PathBuf>>), clap::Error> {
    let matches = Cli::command().try_get_matches_from(words)?;
    let Cli { command, target, .. } = Cli::from_arg_matches(&matches)?;
    Ok((command, target::choose(target, &matches)))
}

fn dispatch(
    out: &Out,
    command: Option<Command>,
    folder: Option<PathBuf>,
    workflow_flags: Vec<String>,
) -> Result<Exit> {
    match command.unwrap_or(Command::Open(OpenArgs::default())) {
        // These must not be inside a runtime.
        Command::Hook { agent, posing } => Ok(hook::hook(out, agent, posing.as_deref())),
        Command::Statusline => Ok(hook::status_line(out)),
        Command::Daemon(DaemonCommand::Guard) => commands::daemon::guard(false),
        Command::Daemon(DaemonCommand::Run) => commands::daemon::guard(true),
        Command::Daemon(DaemonCommand::Serve { wait }) => commands::daemon::serve(out, wait),
        Command::Daemon(DaemonCommand::Keep { program, args }) => {
            commands::daemon::keep(&program, &args)
        }
        command => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.map_err(|error| failure("cannot start a runtime", &error))?;
            let result = runtime.block_on(async {
                if let Some(folder) = folder {
                    target::enter(folder).await?;
                }
                commands::execute(out, command, workflow_flags).await
            });
            // A read of standard input may still be pending, and cannot be cancelled.
            runtime.shutdown_background();
            result
        }
    }
}

/// An error that says what was tried, and then every cause.
fn failure(attempt: impl std::fmt::Display, cause: &dyn std::error::Error) -> Error {
    let causes = std::iter::successors(Some(cause), |error| error.source());
    Error::failed(causes.fold(attempt.to_string(), |text, cause| format!("{text}: {cause}")))
}
