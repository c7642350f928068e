//! What a process is started with, and what a turn gives it.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_protocol::{Grant, NativeSession, Tier};

use crate::Mcp;

/// What is fixed for the life of one process.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub model: Option<&'a str>,
    pub effort: Option<&'a str>,
    pub tier: Tier,
    /// Our sandbox, if the process runs in it.
    pub walls: Option<Walls>,
    /// Whether ordinary commands go ahead without a prompt.
    pub unasked: bool,
    pub mcp: Option<&'a Mcp>,
    pub sub_agents: bool,
    /// All that it may use beside our server, with none of its own skills. `None` leaves it everything.
    pub granted: Option<&'a [Grant]>,
    /// Folders outside its own that it may read unasked.
    pub readable: &'a [PathBuf],
    pub cwd: &'a Path,
    /// Without it, no path counts as inside the folder.
    pub locate: Option<&'a Locate>,
    /// The conversation to continue.
    pub native: Option<&'a NativeSession>,
    /// The environment that the process will get.
    pub env: &'a BTreeMap<OsString, OsString>,
    /// A fresh random word. It locks any server that the CLI opens on loopback.
    pub secret: &'a str,
    /// Where the owner puts [`Command::files`].
    pub scratch: &'a Path,
    /// The first prompt, for a CLI that takes it as an argument.
    pub prompt: &'a str,
}

impl<'a> Setup<'a> {
    /// A new conversation with the CLI's own defaults, outside our sandbox.
    pub fn new(tier: Tier, cwd: &'a Path, env: &'a BTreeMap<OsString, OsString>) -> Self {
        Self {
            model: None,
            effort: None,
            tier,
            walls: None,
            unasked: false,
            mcp: None,
            sub_agents: true,
            granted: None,
            readable: &[],
            cwd,
            locate: None,
            native: None,
            env,
            secret: "",
            scratch: cwd,
            prompt: "",
        }
    }

    /// Whether commands may skip their prompt, which only our sandbox makes safe.
    pub(crate) fn is_unasked(&self) -> bool {
        self.unasked
            && self.walls.is_some()
            && self.tier == Tier::WorkspaceWrite
            && !self.lacks(Grant::Bash)
    }

    pub(crate) fn lacks(&self, grant: Grant) -> bool {
        crate::grant::lacks(self.granted, grant)
    }
}

/// What a dialect needs to know of our sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walls {
    pub network: bool,
}

/// Tells where an absolute path leads once links are followed.
pub type Locate = Arc<dyn Fn(&Path) -> Place + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Part of the work, in the folder.
    Inside,
    /// In the folder, but not in the part of it that the agent may write.
    Withheld,
    Outside,
    /// Our sandbox stops a write there.
    Fenced,
}

/// What to add to a [`Spec`](crate::Spec)'s own arguments and variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub args: Vec<String>,
    /// The last entry of a name wins.
    pub env: Vec<(String, String)>,
    /// Names and contents of files that must be in [`Setup::scratch`] while the process lives.
    pub files: Vec<(&'static str, String)>,
    /// Whether the process reads no input and ends with its first turn.
    pub is_single_turn: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prompt {
    pub text: String,
    /// For a CLI that takes images. The text names them too.
    pub images: Vec<Image>,
    /// Files that the text names, and that the agent may read unasked.
    pub attached: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Such as `image/png`.
    pub mime: &'static str,
    pub base64: String,
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
