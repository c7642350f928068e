//! A fence as the mounts of a container. Variables go by name, so that no value is in an argument.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Path, PathBuf},
};

use super::{Access, Fence};
use crate::{Env, Host, Launch};

/// The engine closes a container's input when its client is gone, however that came about.
const WHILE_ATTACHED: &str =
    r#"exec 3<&0; { cat <&3; kill -KILL $$; } >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"#;
const ALWAYS: &str =
    "run --rm --interactive --init --cap-drop ALL --security-opt no-new-privileges";

/// The container of one launch, whose standard input must be a pipe that stays open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container {
    /// The path of `docker`.
    pub client: PathBuf,
    pub image: String,
    pub name: String,
    /// Its `HOME` and `TMPDIR`.
    pub home: PathBuf,
}

impl Container {
    /// The exit code by which the client says that it ran nothing.
    pub const NOT_STARTED: i32 = 125;

    /// For a container that may have outlived its client. One that is gone already is no failure.
    pub async fn remove(&self, host: &Host, env: &Env) {
        let launch = Launch::new(&self.client, "/", env.clone());
        let _ = host.output(launch.args(["rm", "--force", &self.name]), b"", 1 << 16).await;
    }

    /// Of the launch's environment, only `extra_env` gets in.
    pub(super) fn arguments(&self, fence: &Fence, launch: &Launch) -> Vec<OsString> {
        let mut args: Vec<OsString> = ALWAYS.split(' ').map(Into::into).collect();
        let mut add = |flag: &str, value: OsString| args.extend([flag.into(), value]);
        add("--name", (&self.name).into());
        let group = crate::sys::system::group_id();
        add("--user", format!("{}:{group}", crate::user_id()).into());
        if !fence.network {
            add("--network", "none".into());
        }
        for (path, access) in fence.rules().filter(|(path, _)| path.parent().is_some()) {
            let (source, target) = (field("source", path), field("target", path));
            let mount = match access {
                Access::Write => format!("type=bind,{source},{target}"),
                Access::Read => format!("type=bind,{source},{target},readonly"),
                Access::Hide if path.is_dir() => format!("type=tmpfs,{target}"),
                Access::Hide => format!("type=bind,source=/dev/null,{target},readonly"),
            };
            add("--mount", mount.into());
        }
        let names: BTreeSet<_> = launch.extra_env.iter().map(|(name, _)| name).collect();
        names.into_iter().for_each(|name| add("--env", name.clone()));
        for name in ["HOME", "TMPDIR"] {
            add("--env", format!("{name}={}", self.home.display()).into());
        }
        add("--workdir", launch.cwd.clone().into());
        add("--entrypoint", "/bin/sh".into());
        args.extend(["--", &self.image, "-c", WHILE_ATTACHED, "sh"].map(OsString::from));
        args.push(launch.program.clone());
        args.extend(launch.args.clone());
        args
    }
}

/// A mount is a line of CSV.
fn field(name: &str, path: &Path) -> String {
    format!("\"{name}={}\"", path.to_string_lossy().replace('"', "\"\""))
}
