//! The world of a browser test. The cockpit asks every agent that it finds for its version, so PATH holds only those
//! that the test names.

use std::{
    env,
    ffi::OsStr,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use super::World;
use crate::real::Rig;

/// For the sandbox, the real agents and the terminal.
const MORE_TOOLS: &str =
    "awk bwrap clear date diff id mktemp node printf ps stty test tput tty which xargs yes";

/// Reads no profile, which would put the machine's own folders on PATH.
const SHELL: &str = "#!/bin/sh\nPS1='\\W $ ' exec bash --noprofile --norc \"$@\"\n";

impl World {
    /// With the scripted agent as the default, the pinned `agents`, and an empty folder in place of the repository.
    pub fn for_browser(binary: &Path, rig: &Rig, agents: &[String]) -> Self {
        let mut world = Self::in_rig(binary, rig);
        let bin = world.root.join("bin");
        let folders: Vec<_> = env::split_paths(&rig.env[OsStr::new("PATH")]).collect();
        let (pinned, _) = folders.split_first().expect("the pinned agents come first");
        for agent in agents {
            assert!(pinned.join(agent).is_file(), "`{agent}` is no pinned agent's program");
            symlink(pinned.join(agent), bin.join(agent)).expect("a link can be made");
        }
        for name in MORE_TOOLS.split_whitespace() {
            if let Some(tool) = folders.iter().map(|it| it.join(name)).find(|it| it.is_file()) {
                symlink(tool, bin.join(name)).expect("a link can be made");
            }
        }
        // Agents know a shell by its name.
        let shell = rig.folder.join("bash");
        fs::write(&shell, SHELL).expect("the scratch folder is writable");
        fs::set_permissions(&shell, fs::Permissions::from_mode(0o755)).expect("it was just made");
        world.env.insert("SHELL".into(), shell.into());
        world.env.insert("PATH".into(), bin.into());
        world.name_agents(&[("scripted", "script.json")]);
        world
    }
}
