//! What a command works with: its output, the keyboard, the daemon, and the facts of this process.

use std::{
    env,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_home::Paths;
use flowsmith_host::{Env, own_variables};
use flowsmith_protocol::{
    method::{Environment, Standpoint},
    rpc::{Error, MAX_REQUEST_BYTES},
};

use crate::{
    Result,
    client::{Daemon, too_large},
    failure, target,
    ui::{Keyboard, Out},
};

pub const HOME: &str = "FLOWSMITH_HOME";
pub const TOKEN: &str = "FLOWSMITH_TOKEN";

pub struct Context<'a> {
    pub out: &'a Out,
    pub keyboard: Keyboard,
    pub daemon: Daemon,
    /// Panes that open and close resize ours, which tears lines that are redrawn in place.
    pub has_panes: bool,
}

impl<'a> Context<'a> {
    pub fn new(out: &'a Out) -> Result<Self> {
        let daemon = Daemon::of(paths()?, target::host());
        Ok(Self { out, keyboard: Keyboard::new(), daemon, has_panes: false })
    }
}

pub fn paths() -> Result<Paths> {
    Paths::locate(env::var_os(HOME).map(Into::into))
}

/// Our environment, less the variables whose names `drop` picks.
pub fn env_without(drop: impl Fn(&str) -> bool) -> Env {
    Arc::new(own_variables().filter(|(name, _)| !name.to_str().is_some_and(&drop)).collect())
}

/// Our environment, for the work to inherit, unless that is on another host. JSON cannot carry a variable that is not Unicode.
pub fn environment() -> Environment {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    target::host().is_none().then(|| own_variables().filter_map(text).collect())
}

/// The folder that the command stands in, on the machine that it is for.
pub fn folder() -> Result<PathBuf> {
    target::host().map_or_else(own_folder, target::folder)
}

/// As [`folder`], for a command that can do without: on another host, `otherwise` serves when none is given.
pub fn folder_or(otherwise: Option<&Path>) -> Result<PathBuf> {
    folder().or_else(|error| {
        otherwise.filter(|_| target::host().is_some()).map(Into::into).ok_or(error)
    })
}

/// As [`folder`], for a command to which a folder only adds.
pub fn any_folder() -> Result<PathBuf> {
    folder_or(Some(Path::new("/")))
}

fn own_folder() -> Result<PathBuf> {
    env::current_dir().map_err(|error| {
        failure("cannot find the folder you stand in", &error)
            .hint("Change to a folder that exists.")
    })
}

pub fn standpoint() -> Result<Standpoint> {
    Ok(Standpoint { folder: folder()?, env: environment() })
}

/// All of standard input.
pub fn read_input() -> Result<String> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|error| failure("cannot read standard input", &error))? > MAX_REQUEST_BYTES {
        return Err(too_large());
    }
    let text = String::from_utf8(bytes).map_err(|_| {
        Error::invalid("standard input is not UTF-8 text")
            .hint("Save it as UTF-8, or convert it with `iconv`.")
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// A path of the machine that the command is for.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    target::host().map_or_else(|| own_absolute(path), |host| target::absolute(host, path))
}

/// The real path on this machine as far as it exists, so that `../moved` can name a folder that is gone.
pub fn own_absolute(path: &Path) -> Result<PathBuf> {
    let path = if path.is_absolute() { path.into() } else { own_folder()?.join(path) };
    let real = path.ancestors().find_map(|known| {
        let mut real = known.canonicalize().ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    });
    Ok(real.unwrap_or(path))
}

/// A new id for a request that changes something.
pub fn command_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
