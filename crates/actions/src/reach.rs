//! What one action may touch. Every address, file and process of an action is asked for here.

mod proxy;
mod scope;

use std::{
    ffi::OsString,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use flowsmith_host::{Access, Confined, Env, Fence, Host, Launch, real_path};
use flowsmith_protocol::{Capability, Permit, rpc::Error};
use url::Url;

pub use self::{
    proxy::Proxy,
    scope::{line_to_add, resolve, scoped_paths, undeclared},
};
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
    /// What the step's tier and the settings let it touch, with or without a sandbox. No scope widens it.
    pub bounds: Fence,
    pub host: Host,
    pub confined: Option<Confined>,
}

impl Reach {
    /// For a step that may write in `folder`, with no sandbox and no environment. An empty scope means the whole.
    pub fn new(folder: &Path, scratch: &Path, needs: &[(Capability, &[&str])]) -> Self {
        let scopes = |scope: &[&str]| match scope {
            [] => Vec::new(),
            _ => vec![scope.iter().map(|&entry| entry.into()).collect()],
        };
        let mut bounds = Fence::new(true);
        bounds.set(Access::Write, folder);
        Self {
            folder: folder.into(),
            project: folder.into(),
            settings: scratch.join("settings"),
            scratch: scratch.into(),
            env: Env::default(),
            variables: Vec::new(),
            permit: Permit(needs.iter().map(|(it, scope)| (*it, scopes(scope))).collect()),
            bounds,
            host: Host::new("action"),
            confined: None,
        }
    }

    pub fn require(&self, capability: Capability) -> Result<()> {
        self.allow(self.permit.has(capability), capability, None)
    }

    /// A refusal names only the host: the rest of an address may be a secret.
    pub fn address(&self, address: &Url) -> Result<()> {
        let place = &address[url::Position::BeforeHost..url::Position::AfterPort];
        self.allow(self.permit.allows_address(address), Capability::Net, Some(place))
    }

    pub fn server(&self, host: &str, port: u16) -> Result<()> {
        let place = format!("{host}:{port}");
        self.allow(self.permit.allows_host(host, port), Capability::Net, Some(&place))
    }

    /// The real path of a file that the step may write. Its folder is made.
    pub fn writable(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let real = self.in_write_scope(path.as_ref())?;
        let refusal = || Error::refused(format!("the step may not write {}", real.display()));
        let below = real.strip_prefix(real_path(&self.folder)).unwrap_or(&real);
        if below.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(refusal().hint("No action writes git's own files. Choose another path."));
        }
        match self.bounds.access(&real) {
            Access::Write => {}
            Access::Hide => return Err(refusal().hint("Choose a path in the step's folder.")),
            Access::Read => {
                return Err(refusal().hint(
                    "Choose a path in the step's folder, or list this one's folder under `sandbox.write` in your config.yaml. A read-only run writes nothing.",
                ));
            }
        }
        let parent = real.parent().unwrap_or(&real);
        std::fs::create_dir_all(parent)
            .map_err(|error| Error::failed(format!("cannot make {}: {error}", parent.display())))?;
        Ok(real)
    }

    /// A process inside the step's sandbox.
    pub fn launch(&self, program: impl Into<OsString>) -> Launch {
        let mut launch = Launch::new(program, &self.folder, self.env.clone());
        launch.extra_env.clone_from(&self.variables);
        launch.confined(self.confined.clone())
    }

    /// As [`Self::launch`], but on the machine's own network, for a program that we must reach on loopback.
    /// The caller holds it to the step's `net`, with [`Self::proxy`].
    pub fn launch_online(&self, program: impl Into<OsString>) -> Launch {
        let mut launch = self.launch(program);
        if let Some(Confined { fence, .. }) = &mut launch.confined {
            fence.network = true;
            fence.forwarder.clear();
        }
        launch
    }

    /// An HTTP proxy on loopback that connects only where the step's `net` allows, until it is dropped.
    pub async fn proxy(&self) -> Result<(Proxy, SocketAddr)> {
        Proxy::on_loopback(&self.permit, &self.env).await
    }

    fn in_write_scope(&self, path: &Path) -> Result<PathBuf> {
        let (capability, real) = (Capability::FsWrite, resolve(path, &self.folder, &self.env));
        if real.ancestors().any(Path::is_symlink) {
            return Err(Error::refused(format!("{} has too many links", path.display())));
        }
        let scope = scoped_paths(&self.permit, capability, &self.folder, &self.env);
        let is_covered = scope.is_none_or(|tops| tops.iter().any(|top| real.starts_with(top)));
        let entry = real.strip_prefix(real_path(&self.folder)).unwrap_or(&real).to_string_lossy();
        self.allow(is_covered, capability, Some(&entry))?;
        Ok(real)
    }

    fn allow(&self, is_allowed: bool, capability: Capability, entry: Option<&str>) -> Result<()> {
        is_allowed.then_some(()).ok_or_else(|| undeclared(&self.permit, capability, entry))
    }
}
