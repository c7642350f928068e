//! Holds a process and all that it starts inside a [`Fence`], with the best means that the system has.

mod bubblewrap;
mod docker;
mod fence;
mod forward;
#[cfg_attr(target_os = "linux", path = "landlock.rs")]
#[cfg_attr(not(target_os = "linux"), path = "no_landlock.rs")]
mod landlock;
mod seatbelt;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use self::{
    docker::Container,
    fence::{Access, Fence, real_path},
    forward::forward,
};
use crate::{Env, Error, Host, Launch, Result, find_program};

/// A way to confine processes that works on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sandbox {
    /// With the path of `bwrap`.
    Bubblewrap(PathBuf),
    /// It cannot protect a path inside a writable folder, and only its version 9 or later hides a socket.
    Landlock,
    /// The one of macOS. It does not nest.
    Seatbelt,
    /// It shows only what has a rule.
    Docker(Container),
}

/// What holds one launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confined {
    pub sandbox: Sandbox,
    pub fence: Fence,
}

impl Sandbox {
    /// Bubblewrap, if it is installed and the system lets it make namespaces.
    pub async fn bubblewrap(host: &Host, env: &Env) -> Option<Self> {
        let program =
            find_program("bwrap", env).or_else(|| find_program("bwrap", &Env::default()))?;
        Self::Bubblewrap(program).if_it_works(host).await
    }

    pub fn landlock() -> Option<Self> {
        landlock::works().then_some(Self::Landlock)
    }

    pub async fn seatbelt(host: &Host) -> Option<Self> {
        Self::Seatbelt.if_it_works(host).await
    }

    async fn if_it_works(self, host: &Host) -> Option<Self> {
        let confined = Confined { sandbox: self.clone(), fence: Fence::new(false) };
        let launch = Launch::shell(":", "/", Env::default()).confined(Some(confined));
        host.output(launch, b"", 1 << 16).await.ok()?.exit.success().then_some(self)
    }

    /// Whether it enforces every rule of a fence.
    pub fn is_whole(&self) -> bool {
        *self != Self::Landlock
    }
}

impl Confined {
    /// Has `start` create the process of `launch`, or of a program that confines it.
    pub(crate) fn start<T: Send>(
        &self,
        launch: &Launch,
        start: impl FnOnce(&Launch) -> Result<T> + Send,
    ) -> Result<T> {
        if cfg!(windows) {
            let source =
                io::Error::new(io::ErrorKind::Unsupported, "Flowsmith has no sandbox on Windows");
            return Err(Error::system("confine a process")(source));
        }
        let (program, before) = match &self.sandbox {
            Sandbox::Landlock => return landlock::inside(&self.fence, || start(launch)),
            Sandbox::Bubblewrap(program) => {
                (program.as_path(), bubblewrap::arguments(&self.fence, &launch.cwd))
            }
            Sandbox::Seatbelt => (Path::new(seatbelt::PROGRAM), seatbelt::arguments(&self.fence)),
            Sandbox::Docker(container) => {
                let args = container.arguments(&self.fence, launch);
                return start(&Launch {
                    program: (&container.client).into(),
                    args,
                    ..launch.clone()
                });
            }
        };
        let executable = launch.executable()?;
        if !launch.cwd.join(&executable).exists() {
            return Err(Error::NotFound { program: launch.name() });
        }
        let forwarder = self.fence.forwarder.iter().map(Into::into);
        let command = forwarder.chain([executable.into()]).chain(launch.args.clone());
        let args = before.into_iter().chain(["--".into()]).chain(command);
        start(&Launch { program: program.into(), args: args.collect(), ..launch.clone() })
    }
}
