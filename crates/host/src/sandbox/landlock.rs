//! A fence as a Landlock domain. Landlock can only grant, so what is hidden is left out by granting its neighbours.

use std::{
    io,
    path::{Path, PathBuf},
};

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, CompatLevel, Compatible, NetPort, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use super::{Access, Fence};
use crate::{Error, Result};

/// The oldest version that lets a file be renamed into another folder and stops one from being truncated.
const OLDEST: ABI = ABI::V3;
const DEVICES: [&str; 9] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/shm",
];

pub(super) fn works() -> bool {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::from_all(OLDEST)).and_then(Ruleset::create).is_ok()
}

/// A domain belongs to one thread and its children, so `start` runs on a thread that ends with it.
pub(super) fn inside<T: Send>(
    fence: &Fence,
    start: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let confine_and_start = || {
        restrict(fence)
            .map_err(|error| Error::system("confine a process")(io::Error::other(error)))?;
        start()
    };
    let ended = std::thread::scope(|scope| scope.spawn(confine_and_start).join());
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn restrict(fence: &Fence) -> Result<(), RulesetError> {
    let read = AccessFs::Execute | AccessFs::ReadFile | AccessFs::ResolveUnix;
    let all = AccessFs::from_all(OLDEST) | AccessFs::ResolveUnix;
    let mut ruleset = Ruleset::default().handle_access(all)?.scope(Scope::Signal)?;
    if !fence.network {
        ruleset = ruleset.handle_access(AccessNet::ConnectTcp)?;
    }
    let with =
        |wanted| fence.rules().filter(move |(_, access)| *access == wanted).map(|(path, _)| path);
    let hidden: Vec<&Path> = with(Access::Hide).collect();
    let readable =
        with(Access::Read).chain([Path::new("/")]).flat_map(|path| around(path, &hidden));
    let writable =
        with(Access::Write).chain(DEVICES.map(Path::new)).flat_map(|path| around(path, &hidden));
    let ports = fence.ports.clone().filter(|_| !fence.network).into_iter().flatten();
    ruleset
        .create()?
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules(writable, all))?
        .add_rules(
            ports.map(|port| Ok::<_, RulesetError>(NetPort::new(port, AccessNet::ConnectTcp))),
        )?
        .restrict_self()
        .map(drop)
}

/// The largest parts of `path` that hold nothing hidden.
fn around(path: &Path, hidden: &[&Path]) -> Vec<PathBuf> {
    if !hidden.iter().any(|hidden| hidden.starts_with(path)) {
        return vec![path.into()];
    }
    // A rule for a link would be one for its target.
    let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let parts = entries.filter(|part| !part.is_symlink() && !hidden.contains(&path));
    parts.flat_map(|part| around(&part, hidden)).collect()
}
