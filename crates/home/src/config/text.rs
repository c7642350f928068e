//! The person's `config.yaml` as text, for a client to show and replace.

use std::{
    fs,
    path::{Path, PathBuf},
};

use flowsmith_engine::digest;
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    method::{SettingsView, SettingsWrite},
    rpc::Error,
};
use parking_lot::Mutex;

use crate::{
    Paths,
    config::{UserConfig, locate, read_text},
};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

static WRITING: Mutex<()> = Mutex::new(());

pub fn read(paths: &Paths) -> SettingsView {
    let path = locate(&paths.config());
    match read_text(&path) {
        Ok(text) => view(path, text.unwrap_or_default()),
        Err(error) => SettingsView { problem: Some(error.message), ..view(path, String::new()) },
    }
}

pub fn write(paths: &Paths, params: SettingsWrite) -> Result<SettingsView> {
    let path = locate(&paths.config());
    UserConfig::parse(&path, &params.text)?;
    let _one_at_a_time = WRITING.lock();
    // What could not be shown is not written over.
    let now = read_text(&path)?.unwrap_or_default();
    // A write that is sent twice finds its own text.
    if now != params.text {
        if digest([&now]) != params.digest {
            return Err(Error::refused(format!(
                "{} has changed since it was read",
                path.display()
            ))
            .hint("Load it again, and make your change on what it says now."));
        }
        replace(&path, &params.text)?;
    }
    Ok(view(path, params.text))
}

fn view(path: PathBuf, text: String) -> SettingsView {
    let problem = UserConfig::parse(&path, &text).err().map(|error| error.message);
    SettingsView { digest: digest([&text]), path, text, problem }
}

/// A link stays a link, as into a repository of dotfiles, even if its file is not there yet. A new file is private,
/// since an agent's `env` can hold keys.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let file = std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS + 1).last();
    let file = file.as_deref().unwrap_or(path);
    let mode = file.metadata().map(|found| found.permissions());
    file.parent().map(fs::create_dir_all).transpose().cannot("write", file)?;
    flowsmith_host::write_private(file, text).explained()?;
    mode.map_or(Ok(()), |mode| fs::set_permissions(file, mode)).cannot("write", file)
}
