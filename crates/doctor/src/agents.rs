//! The probes of the agents and their sign-in, and the installing of one. No prompt is sent.

use std::time::Duration;

use flowsmith_agents::Spec;
use flowsmith_driver::Driver;
use flowsmith_failure::{Explained, Result};
use flowsmith_home::config::{LOOKS_AT_ONCE, UserConfig};
use flowsmith_host::{Env, Launch, can_start, find_program, login_path, with_path_added};
use flowsmith_protocol::{
    AgentView,
    method::{
        Health::{Failed, Unknown, Warning},
        Mended,
    },
    rpc::Error,
};
use futures_util::StreamExt;

use crate::{
    Doctor,
    cure::{Cure, mended},
    finding::{Finding, last_words},
};

const INSTALL_LIMIT: Duration = Duration::from_secs(10 * 60);
const VERSION_LIMIT: Duration = Duration::from_secs(10);

/// Why an agent that is installed does not run.
enum Trouble {
    NoInterpreter,
    /// How `--version` ended, and what it said.
    Fails(String),
}

pub(crate) struct Survey {
    installed: Vec<(AgentView, Option<Trouble>)>,
    /// The one that serves when none is named.
    default: Result<Spec>,
    /// Why the agents of the settings are not among them.
    unread: Option<Error>,
    /// The package manager that would install the default one, if that is missing too.
    missing_installer: Option<String>,
}

/// The configured agent, or else the first that is installed, or else the first that we know.
fn default_agent(config: &UserConfig, env: &Env) -> Result<Spec> {
    match config.default_agent() {
        Some(id) => config.spec(id),
        None => {
            let mut specs = config.specs();
            Ok(specs.swap_remove(specs.iter().position(|it| is_installed(it, env)).unwrap_or(0)))
        }
    }
}

fn is_installed(spec: &Spec, env: &Env) -> bool {
    find_program(&spec.program, &spec.environment(env).into()).is_some()
}

/// Only a registry's package, and only where it gives the program that the settings start.
fn package_command(spec: &Spec) -> Option<&str> {
    let is_as_shipped = Spec::find(&spec.id).is_ok_and(|known| known.program == spec.program);
    spec.install.as_deref().filter(|_| spec.package.is_some() && is_as_shipped)
}

impl Doctor {
    /// As the daemon does, it also looks on the login shell's PATH.
    async fn agents_env(&self) -> Env {
        let login = match &self.within {
            Some(daemon) => return daemon.agents_env.clone(),
            None => login_path(&self.host, &self.env).await,
        };
        login.map_or(self.env.clone(), |more| with_path_added(&self.env, &more))
    }

    pub(crate) async fn survey(&self) -> Survey {
        let (config, unread) = match self.config() {
            Ok(config) => (config, None),
            Err(error) => (UserConfig::default(), Some(error)),
        };
        let (env, mut specs) = (self.agents_env().await, config.specs());
        let default = default_agent(&config, &env);
        let unlisted =
            default.iter().find(|it| specs.iter().all(|known| known.id != it.id)).cloned();
        specs.extend(unlisted);
        specs.retain(|spec| is_installed(spec, &env));
        // A CLI notes each folder that it starts in, so the daemon's is used again if it is there.
        let (usual, scratch) = (self.paths.temporary().join("agents"), tempfile::tempdir().ok());
        let scratch_folder = scratch.as_ref().filter(|_| !usual.join("empty").is_dir());
        let driver =
            Driver::new(self.host.clone(), scratch_folder.map_or(usual, |it| it.path().into()));
        let (driver, env) = (&driver, &env);
        let look = |spec: Spec| async move {
            let view = driver.detect(&spec, env).await;
            let trouble = match view.version {
                Some(_) => None,
                None => self.trouble(&spec, env).await,
            };
            (view, trouble)
        };
        let looks: Vec<_> = specs.into_iter().map(look).collect();
        let installed = futures_util::stream::iter(looks).buffered(LOOKS_AT_ONCE).collect().await;
        let installer = default.as_ref().ok().and_then(|it| package_command(it)?.split(' ').next());
        let missing_installer =
            installer.filter(|it| find_program(it, &self.env).is_none()).map(Into::into);
        Survey { installed, default, unread, missing_installer }
    }

    /// Of an agent that told no version. One that only does not know `--version` has none.
    async fn trouble(&self, spec: &Spec, env: &Env) -> Option<Trouble> {
        let env: Env = spec.environment(env).into();
        if !can_start(&spec.program, &env) {
            return Some(Trouble::NoInterpreter);
        }
        let launch = Launch::new(&spec.program, "/", env).args(&spec.args).arg("--version");
        let asking = tokio::time::timeout(VERSION_LIMIT, self.host.output(launch, b"", 1 << 18));
        let output = match asking.await.ok()? {
            Ok(output) => output,
            Err(error) => return Some(Trouble::Fails(error.to_string())),
        };
        let said = String::from_utf8_lossy(&output.stderr);
        let is_usage = said.contains("--version") || said.to_lowercase().contains("usage:");
        if output.exit.success() || is_usage && Spec::find(&spec.id).is_err() {
            return None;
        }
        // Node ends with its own version.
        let cause = said.lines().find(|line| line.to_lowercase().contains("error:"));
        let cause = last_words(cause.map_or(&output.stderr, str::as_bytes));
        let told = format!("{}: {cause}", output.exit);
        Some(Trouble::Fails(told.trim_end_matches([':', ' ']).into()))
    }

    /// The command that installs `named`, or else the default agent. `None` if that is installed.
    pub async fn installation(&self, named: Option<&str>) -> Result<Option<String>> {
        let (config, env) = (self.config()?, self.agents_env().await);
        let spec = named.map_or_else(|| default_agent(&config, &env), |id| config.spec(id))?;
        if is_installed(&spec, &env) {
            return Ok(None);
        }
        package_command(&spec).map(|command| Some(command.into())).ok_or_else(|| {
            Error::refused(format!("{} has no package that Flowsmith installs", spec.name))
        })
    }

    /// Runs what [`Self::installation`] gave, once a person has agreed to it.
    pub async fn install(&self, command: &str) -> Mended {
        let mut words = command.split(' ');
        // Outside the project, whose `.npmrc` could name another registry.
        let launch =
            Launch::new(words.next().unwrap_or_default(), "/", self.env.clone()).args(words);
        let result = match tokio::time::timeout(
            INSTALL_LIMIT,
            self.host.output(launch, b"", 16 << 20),
        )
        .await
        {
            Err(_) => Err(Error::failed("it took more than 10 minutes")),
            Ok(output) => output.explained().and_then(|output| {
                let said = String::from_utf8_lossy(&output.stderr);
                // npm ends with the path of its log.
                let cause = said.lines().find(|line| line.to_lowercase().contains("err"));
                let cause = last_words(cause.map_or(&output.stderr, str::as_bytes));
                if output.exit.success() {
                    Ok(())
                } else {
                    Err(Error::failed(format!("{}: {cause}", output.exit)))
                }
            }),
        };
        mended(format!("Run `{command}`"), result)
    }
}

impl Survey {
    fn is_default(&self, agent: &AgentView) -> bool {
        self.default.as_ref().is_ok_and(|spec| spec.id == agent.id)
    }

    pub(crate) fn agents(&self) -> Vec<Finding> {
        let mut findings = Vec::from_iter(self.unread.clone().map(Finding::unchecked));
        match &self.default {
            Err(error) => findings.push(Finding::of(
                Failed,
                error.clone(),
                "Correct `agent` in your settings.",
            )),
            // With the settings unread, they may name an agent that is there.
            Ok(spec)
                if self.unread.is_none()
                    && !self.installed.iter().any(|(it, _)| self.is_default(it)) =>
            {
                let seen = match self.installed.is_empty() && spec.id == Spec::supported()[0].id {
                    true => "no coding agent is installed".into(),
                    false => format!("{}, your default agent, is not installed", spec.name),
                };
                findings.push(match (package_command(spec), &spec.install) {
                    (Some(command), _) if self.missing_installer.is_some() => {
                        let installer = self.missing_installer.as_deref().unwrap_or_default();
                        let source = if installer == "npm" { "Node.js, which has it" } else { "it" };
                        Finding::new(Failed, seen, format!("Its package needs {installer}, which is not on your PATH. Install {source}, and then run `{command}`."))
                    }
                    (Some(command), _) => {
                        let remedy = format!("Run `flowsmith doctor --install`, which offers `{command}`. `flowsmith agents` lists others.");
                        Finding::new(Failed, seen, remedy).cured_by(Cure::InstallAgent)
                    }
                    (None, Some(command)) if spec.package.is_none() => Finding::new(Failed, seen, format!("Install it with `{command}`.")),
                    (None, _) => Finding::new(Failed, seen, format!("Install {}, or correct your settings.", spec.program.display())),
                });
            }
            Ok(_) => {}
        }
        for (agent, trouble) in &self.installed {
            let (name, path) = (&agent.name, agent.path.clone().unwrap_or_default());
            let (path, status) =
                (path.display(), if self.is_default(agent) { Failed } else { Warning });
            findings.push(match (&agent.version, trouble) {
                (Some(version), _) => Finding::ok(format!("{name} {version}, at {path}")),
                (None, None) => Finding::new(
                    Unknown,
                    format!("{name} is at {path}, but told no version"),
                    "Start it yourself, and see whether it runs.",
                ),
                (None, Some(Trouble::Fails(how))) => Finding::new(
                    status,
                    format!("{name} is at {path}, but `--version` failed: {how}"),
                    "Mend what it reports, or install it again.",
                ),
                (None, Some(Trouble::NoInterpreter)) => Finding::new(
                    status,
                    format!("{name} cannot start: its interpreter is not on the PATH"),
                    format!("Install the program that the first line of {path} names."),
                ),
            });
        }
        findings
    }

    pub(crate) fn sign_in(&self) -> Vec<Finding> {
        let finding = |(agent, _): &(AgentView, _)| {
            let (name, how) = (
                &agent.name,
                agent.sign_in.as_deref().unwrap_or("Start it yourself, and sign in."),
            );
            match agent.signed_in {
                Some(true) => Finding::ok(format!(
                    "{name} has credentials; only a turn shows that they still hold"
                )),
                Some(false) => Finding::new(
                    if self.is_default(agent) { Failed } else { Warning },
                    format!("{name} is not signed in"),
                    how,
                ),
                None => Finding::new(
                    Unknown,
                    format!("{name} did not say whether it is signed in"),
                    format!("If a turn fails: {how}"),
                ),
            }
        };
        let unread = self.unread.clone().map(Finding::unchecked);
        let findings = Vec::from_iter(unread.into_iter().chain(self.installed.iter().map(finding)));
        if findings.is_empty() { vec![Finding::skipped("no agent is installed")] } else { findings }
    }
}
