//! What one action may touch. Every address, file and process of an action is asked for here.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use flowsmith_host::{Confined, Env, Host, Launch};
use flowsmith_protocol::{Capability, Permit, rpc::Error};
use url::Url;

use crate::Result;

#[derive(Clone)]
pub struct Reach {
    /// Where the step runs.
    pub folder: PathBuf,
    /// The person's checkout, which has the project's settings.
    pub project: PathBuf,
    /// The folder of the person's own settings.
    pub settings: PathBuf,
    /// A folder of this action's own, removed when it ends.
    pub scratch: PathBuf,
    /// The run's environment.
    pub env: Env,
    /// What its processes get as well, the step's credentials among them.
    pub variables: Vec<(OsString, OsString)>,
    pub permit: Permit,
    pub host: Host,
    pub confined: Option<Confined>,
}

impl Reach {
    pub fn require(&self, capability: Capability) -> Result<()> {
        self.permit.has(capability).then_some(()).ok_or_else(|| undeclared(capability, "it"))
    }

    pub fn address(&self, address: &Url) -> Result<()> {
        let origin = address.origin().ascii_serialization();
        let is_allowed = self.permit.allows_address(address);
        is_allowed.then_some(()).ok_or_else(|| undeclared(Capability::Net, &origin))
    }

    pub fn server(&self, host: &str, port: u16) -> Result<()> {
        let is_allowed = self.permit.allows_host(host, port);
        is_allowed.then_some(()).ok_or_else(|| undeclared(Capability::Net, &format!("{host}:{port}")))
    }

    /// The real path of a file that the step may read.
    pub fn readable(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        self.require(Capability::FsRead).map(|()| self.folder.join(path))
    }

    /// The real path of a file that the step may write. Its folder is made.
    pub fn writable(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        self.require(Capability::FsWrite).map(|()| self.folder.join(path))
    }

    /// A process inside the step's sandbox.
    pub fn launch(&self, program: impl Into<OsString>) -> Launch {
        let mut launch = Launch::new(program, &self.folder, self.env.clone());
        launch.extra_env.clone_from(&self.variables);
        launch.confined(self.confined.clone())
    }
}

fn undeclared(capability: Capability, what: &str) -> Error {
    Error::refused(format!("the step's `{capability}` does not allow {what}"))
}
