//! Which machine a command is for, and the folder that it stands in there.
//!
//! A command for another host never acts on this machine in its place: it goes there, or it is refused.

use std::{
    env,
    path::{Component, Path, PathBuf},
    sync::OnceLock,
};

use clap::ArgMatches;
use flowsmith_protocol::{method::FolderList, rpc::Error};

use crate::{
    Result,
    args::TargetArgs,
    client::{Daemon, agent_token},
    context::paths,
    render::shell_word,
};

pub const HOST: &str = "FLOWSMITH_HOST";

/// They act on this machine's files or processes.
const LOCAL: &str = "open,init,doctor,diagnose,github,relay,app,remote off,daemon start,daemon stop,daemon run,\
    daemon install,daemon uninstall";
/// Programs run them, or no host has a part in them. A variable that is set for a whole shell must not stop them.
const HOSTLESS: &str = "hosts,hook,statusline,mcp,guard,schema,completions,scripted-agent,daemon guard,\
    daemon serve,daemon keep,appearance";
/// They take the folder that one stands in.
const IN_A_FOLDER: &str = "audit,check,epic,index,issue,library,map,meditate,memory,route,routing,run,schedule,\
    search,skills,spell,trust,workflows,workspace";

static NAME: OnceLock<String> = OnceLock::new();
static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// `None` is this machine.
pub fn host() -> Option<&'static str> {
    NAME.get().map(String::as_str)
}

/// Settles the host for the rest of the process. Gives the folder that is still to be [entered](enter) there.
pub fn choose(args: TargetArgs, matches: &ArgMatches) -> Result<Option<PathBuf>> {
    let (first, rest) = matches.subcommand().unwrap_or(("open", matches));
    let both = format!("{first} {}", rest.subcommand_name().unwrap_or_default());
    let listed = |list: &'static str| list.split(',').find(|it| *it == first || *it == both);
    let inherited = || env::var_os(HOST).map(|name| name.to_string_lossy().into_owned());
    let takes_inherited = listed(HOSTLESS).is_none() && agent_token().is_none();
    let is_typed = args.host.is_some();
    let name = args.host.or_else(|| inherited().filter(|_| takes_inherited)).unwrap_or_default();
    let name = name.trim();
    if name.is_empty() {
        if let Some(folder) = args.folder {
            env::set_current_dir(&folder).map_err(|error| {
                Error::invalid(format!("cannot change to {}: {error}", folder.display()))
                    .hint("`-C` takes a folder of this machine or, with `--host`, of that one.")
            })?;
        }
        return Ok(None);
    }
    if agent_token().is_some() {
        return Err(Error::refused("an agent's turn or a step cannot reach another host")
            .hint("Run the command in your own shell."));
    }
    if let Some(command) = listed(LOCAL).or(listed(HOSTLESS)) {
        let there = match command {
            "open" => "The cockpit changes hosts in its status bar.".into(),
            _ => format!("For {name}, run it on that machine."),
        };
        let here = if is_typed { "leave `--host` out" } else { "add `--host ''`" };
        let cause = if is_typed { "`--host`" } else { HOST };
        let message = format!("`{command}` works only on this machine, and {cause} names {name}");
        return Err(Error::refused(message).hint(format!("{there} For this machine, {here}.")));
    }
    NAME.get_or_init(|| name.into());
    Ok(args.folder)
}

/// A path that is not whole starts at the home folder there, as in `scp`.
pub async fn enter(folder: PathBuf) -> Result<()> {
    let folder = if folder.is_absolute() {
        tidy(&folder)
    } else {
        let path = Some(Path::new("~").join(folder.strip_prefix("~").unwrap_or(&folder)));
        Daemon::of(paths()?, host()).call(&FolderList { path }).await?.path
    };
    FOLDER.get_or_init(|| folder);
    Ok(())
}

pub fn folder(host: &str) -> Result<PathBuf> {
    FOLDER.get().cloned().ok_or_else(|| {
        Error::invalid(format!("this command needs a folder on {host}, and none is given")).hint(
            "Name one with `-C FOLDER`: a whole path there, or one from your home folder there.",
        )
    })
}

/// Worked out from its text alone, since this machine's files say nothing about it.
pub fn absolute(host: &str, path: &Path) -> Result<PathBuf> {
    match FOLDER.get().filter(|_| !path.starts_with("~")) {
        _ if path.is_absolute() => Ok(tidy(path)),
        Some(folder) => Ok(tidy(&folder.join(path))),
        None => Err(Error::invalid(format!("{} is not a whole path on {host}", path.display()))
            .hint("Start it with `/`, or name the folder that it starts from with `-C FOLDER`.")),
    }
}

fn tidy(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        match part {
            Component::ParentDir => drop(path.pop()),
            _ => path.push(part),
        }
        path
    })
}

/// The flag as it is typed.
pub fn flag(host: &str) -> String {
    format!("--host{}{}", if host.starts_with('-') { '=' } else { ' ' }, shell_word(host))
}

/// A command line that reaches the same host and folder. `words` follow the program's name.
pub fn command(words: &str) -> String {
    command_for(host(), FOLDER.get().map(PathBuf::as_path), words)
}

fn command_for(host: Option<&str>, folder: Option<&Path>, words: &str) -> String {
    let is_in = |list: &str| {
        let mut rests = list.split(',').filter_map(|name| words.strip_prefix(name));
        rests.any(|rest| rest.is_empty() || rest.starts_with([' ', '`']))
    };
    let stays = is_in(LOCAL) || is_in(HOSTLESS) || words.starts_with('-');
    match (host.filter(|_| !stays).map(flag), folder.filter(|_| is_in(IN_A_FOLDER))) {
        (None, _) => format!("flowsmith {words}"),
        (Some(flag), None) => format!("flowsmith {flag} {words}"),
        (Some(flag), Some(folder)) => {
            format!("flowsmith {flag} -C {} {words}", shell_word(&folder.to_string_lossy()))
        }
    }
}

/// Our own words, with each command in backquotes made to reach the same host.
pub fn aimed(words: impl AsRef<str>) -> String {
    let mut parts = words.as_ref().split("`flowsmith ");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, rest| format!("{text}`{}", command(rest)))
}

/// Whether the words name a command that `--host` cannot carry.
pub fn names_a_local_command(words: &str) -> bool {
    LOCAL.split(',').any(|command| words.contains(&format!("`flowsmith {command}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_keeps_the_host_and_the_folder_where_they_apply() {
        let there = |host, words| command_for(Some(host), Some(Path::new("/src/a b")), words);
        assert_eq!(there("desk", "wait r1"), "flowsmith --host desk wait r1");
        assert_eq!(
            there("desk", "check` again"),
            "flowsmith --host desk -C '/src/a b' check` again"
        );
        assert_eq!(there("desk", "approve g1"), "flowsmith --host desk approve g1");
        assert_eq!(there("-a $(b)", "status"), "flowsmith --host='-a $(b)' status");
        for words in ["daemon stop` ends it", "hosts", "--host lab approve g1"] {
            assert_eq!(there("desk", words), format!("flowsmith {words}"));
        }
    }
}
