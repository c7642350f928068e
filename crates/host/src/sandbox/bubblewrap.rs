//! A fence as mounts, in namespaces of its own.

use std::{ffi::OsString, path::Path};

use super::{Access, Fence};

/// Root would keep the right to take our mounts away. It keeps those that it needs to use other users' files, and to
/// let an agent's own sandbox start inside ours.
const ROOT: &str = "--cap-drop ALL --cap-add CAP_DAC_OVERRIDE --cap-add CAP_CHOWN --cap-add CAP_FOWNER --cap-add CAP_SETFCAP";

pub(super) fn arguments(fence: &Fence, cwd: &Path) -> Vec<OsString> {
    let mut args = Vec::new();
    let mut add = |words: &str, paths: &[&Path]| {
        args.extend(words.split(' ').map(OsString::from));
        args.extend(paths.iter().map(OsString::from));
    };
    add("--ro-bind / / --dev /dev --proc /proc --unshare-pid", &[]);
    if crate::is_root() {
        add(ROOT, &[]);
    }
    if !fence.network {
        add("--unshare-net", &[]);
    }
    for (path, access) in fence.rules() {
        match access {
            Access::Write if path.starts_with("/dev") => add("--dev-bind-try", &[path, path]),
            Access::Write => add("--bind-try", &[path, path]),
            Access::Read => add("--ro-bind-try", &[path, path]),
            Access::Hide if path.is_dir() => add("--tmpfs", &[path]),
            Access::Hide => add("--ro-bind /dev/null", &[path]),
        }
    }
    if fence.access(cwd) == Access::Hide {
        add("--dir", &[cwd]);
    }
    // Only now, since what shows through a hidden folder needed a place made for it.
    for (path, _) in fence.rules().filter(|(path, access)| *access == Access::Hide && path.is_dir())
    {
        add("--remount-ro", &[path]);
    }
    add("--chdir", &[cwd]);
    args
}
