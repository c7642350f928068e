//! Which parts of a permit only a sandbox can enforce, and whether the one at hand can.

use flowsmith_engine::{Action, Kind, Plan};
use flowsmith_failure::{Explained, Result};
use flowsmith_home::config::Means;
use flowsmith_host::{Container, Env, Sandbox, find_program};
use flowsmith_protocol::{
    Capability::{self, FsRead, FsWrite, Net, Shell},
    Permit, Tier,
    rpc::Error,
};

use crate::Warden;

/// What a step starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Starts {
    Nothing,
    Command,
    /// A connector or an MCP server.
    Program,
    /// Its action holds it to `net`, and writes its files for it.
    Browser,
}

impl Starts {
    pub fn of(action: Action, permit: &Permit) -> Self {
        match action.to_string().split('.').next() {
            // `gh` runs outside the sandbox, with our arguments, and its action holds it to `net`.
            Some("github") => Self::Nothing,
            Some("browser") => Self::Browser,
            _ if permit.has(Shell) && action != Action::McpServers => Self::Program,
            _ => Self::Nothing,
        }
    }

    /// The capabilities that the permit narrows, and that nothing but a sandbox holds the processes to.
    pub(crate) fn limits(self, permit: &Permit) -> Vec<Capability> {
        let is_narrowed =
            |it: &Capability| permit.scope(*it).is_some() || (*it != Net && !permit.has(*it));
        let held: &[_] = match self {
            Self::Command | Self::Program => &[FsWrite, FsRead, Net],
            Self::Nothing | Self::Browser => &[],
        };
        held.iter().copied().filter(is_narrowed).collect()
    }
}

/// `step` names it in the refusal.
pub(crate) fn require_enforced(
    step: &str,
    limits: &[Capability],
    sandbox: Option<&Sandbox>,
    tier: Tier,
) -> Result<()> {
    let (name, enforced): (_, &[_]) = match sandbox {
        Some(Sandbox::Bubblewrap(_)) => return Ok(()),
        Some(Sandbox::Seatbelt) => ("Seatbelt", &[FsWrite, FsRead]),
        Some(Sandbox::Docker(_)) => ("Docker", &[FsWrite, FsRead]),
        Some(Sandbox::Landlock) => ("Landlock", &[FsWrite]),
        None => ("a run with no sandbox", &[]),
    };
    let Some(limit) = limits.iter().find(|it| !enforced.contains(it)) else { return Ok(()) };
    let remedy = match tier {
        Tier::FullAccess => "Leave out `--tier full-access`",
        _ => "Use bubblewrap (see `flowsmith doctor -c sandbox`)",
    };
    Err(Error::refused(format!("{step} has a limit on `{limit}`, which {name} cannot enforce"))
        .hint(format!("{remedy}, or give the step the whole of `{limit}`.")))
}

impl Warden<'_> {
    /// What holds a step's processes. `home` is a container's own.
    pub(crate) async fn sandbox_for(
        &self,
        starts: Starts,
        tier: Tier,
        env: &Env,
        home: std::path::PathBuf,
    ) -> Result<Option<Sandbox>> {
        if tier == Tier::FullAccess {
            return Ok(None);
        }
        let settings = self.config()?.sandbox;
        if starts != Starts::Command || settings.means != Means::Docker {
            return self.sandbox().await;
        }
        let image = settings.image.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let image = image.ok_or_else(|| {
            Error::invalid("`sandbox.use: docker` needs an image").hint(format!(
                "Add one to {}, such as `sandbox.image: debian:stable-slim`.",
                self.paths.config().display()
            ))
        })?;
        let client =
            find_program("docker", env).ok_or_else(|| self.no_docker("it is not on the PATH"))?;
        let name = format!("flowsmith-{}", uuid::Uuid::new_v4().simple());
        Ok(Some(Sandbox::Docker(Container { client, image, name, home })))
    }

    pub fn no_docker(&self, why: &str) -> Error {
        Error::refused(format!("Docker cannot run the command: {}", why.trim())).hint(format!(
            "Start Docker, or change `sandbox.use` in {}. No command runs without it.",
            self.paths.config().display()
        ))
    }

    /// Refuses, before it starts, a plan that no sandbox here could hold. A spell goes without only
    /// where the person has said so.
    pub async fn require_sandboxes(
        &self,
        plan: &Plan,
        tier: Tier,
        is_spell: bool,
        env: &Env,
    ) -> Result<()> {
        let mut known: Vec<(Starts, Option<Sandbox>)> = Vec::new();
        for step in &plan.steps {
            let permit = step.permit();
            let starts = match step.kind {
                Kind::Run { .. } => Starts::Command,
                Kind::Action { action, .. } if action.is_outside() => Starts::of(action, &permit),
                _ => Starts::Nothing,
            };
            if starts == Starts::Nothing {
                continue;
            }
            if !known.iter().any(|(kind, _)| *kind == starts) {
                let sandbox = self.sandbox_for(starts, tier, env, Default::default()).await?;
                match &sandbox {
                    Some(Sandbox::Docker(container)) => self.require_engine(container, env).await?,
                    None if is_spell => self.require_consent(tier)?,
                    _ => {}
                }
                known.push((starts, sandbox));
            }
            let sandbox =
                known.iter().find(|(kind, _)| *kind == starts).and_then(|it| it.1.as_ref());
            let name = format!("the step {}", step.id);
            require_enforced(&name, &starts.limits(&permit), sandbox, tier)?;
        }
        Ok(())
    }

    async fn require_engine(&self, container: &Container, env: &Env) -> Result<()> {
        let launch =
            flowsmith_host::Launch::new(&container.client, "/", env.clone()).arg("version");
        let asked =
            tokio::time::timeout(super::DOCKER_PATIENCE, self.host.output(launch, b"", 1 << 16));
        let said = asked.await.map_err(|_| self.no_docker("it does not answer"))?.explained()?;
        said.exit
            .success()
            .then_some(())
            .ok_or_else(|| self.no_docker(&String::from_utf8_lossy(&said.stderr)))
    }

    fn require_consent(&self, tier: Tier) -> Result<()> {
        if tier == Tier::FullAccess || self.config()?.sandbox.means == Means::Off {
            return Ok(());
        }
        Err(Error::refused("no sandbox works on this machine, and a spell's commands need one").hint(format!(
            "Install bubblewrap. To run them with all your rights, give `--tier full-access`, or set `sandbox.use: off` in {}.",
            self.paths.config().display()
        )))
    }
}
