//! The probes of git, the settings files and the sandbox.

use flowsmith_failure::{Explain, Explained, Result};
use flowsmith_git::{Error as GitError, Git};
use flowsmith_home::{
    config::{Means, ProjectConfig, UserConfig, locate},
    is_checkout,
};
use flowsmith_host::{Access, Confined, Fence, Launch, Sandbox};
use flowsmith_protocol::method::Health::{Failed, Warning};
use flowsmith_sandbox::sandbox;

use crate::{
    Doctor,
    finding::{Finding, last_words},
};

impl Doctor {
    pub(crate) async fn git(&self) -> Result<Vec<Finding>> {
        let git = Git::new(self.host.clone(), self.env.clone());
        let mut tops = self.projects();
        tops.retain(|top| is_checkout(top));
        let is_outside = tops.is_empty();
        if is_outside {
            tops.push(self.folder.clone().unwrap_or("/".into()));
        }
        let mut findings = Vec::new();
        for top in tops {
            let opened = async { git.open(&top).await?.require_identity().await }.await;
            let problem = |status, error: GitError| {
                Finding::of(
                    status,
                    error.explain(),
                    "Run `git status` there, and mend what it reports.",
                )
            };
            findings.push(match opened {
                Ok(()) => {
                    Finding::ok(format!("git works in {}, and knows your name", top.display()))
                }
                Err(GitError::NoRepository { .. }) => {
                    Finding::ok("git works; this folder is in no repository")
                }
                Err(error @ (GitError::NotInstalled | GitError::TooOld { .. })) => {
                    return Ok(vec![problem(Failed, error)]);
                }
                Err(
                    error @ (GitError::NoCommit { .. }
                    | GitError::NoIdentity { .. }
                    | GitError::Bare { .. }),
                ) => problem(Warning, error),
                Err(error) => problem(Failed, error),
            });
        }
        Ok(findings)
    }

    pub(crate) fn settings(&self) -> Vec<Finding> {
        let checked = UserConfig::read(&self.paths.config()).and_then(|config| {
            config.check_agent_names().map_err(|error| {
                let message = format!("{}: {error}", locate(&self.paths.config()).display());
                flowsmith_protocol::rpc::Error { message, ..error }
            })
        });
        let own = (self.paths.config(), checked.err());
        let projects = self.projects().into_iter();
        let projects = projects
            .map(|top| (top.join(".flowsmith/config.yaml"), ProjectConfig::read(&top).err()));
        let finding = |(path, problem): (std::path::PathBuf, _)| match problem {
            Some(error) => Some(Finding::of(Failed, error, "Correct the file, or move it aside.")),
            None => Some(locate(&path))
                .filter(|it| it.exists())
                .map(|it| Finding::ok(format!("{} is valid", it.display()))),
        };
        let findings = Vec::from_iter([own].into_iter().chain(projects).filter_map(finding));
        if findings.is_empty() {
            vec![Finding::ok("there is no settings file, and none is needed")]
        } else {
            findings
        }
    }

    pub(crate) fn config(&self) -> Result<UserConfig> {
        UserConfig::read(&self.paths.config()).map_err(|_| {
            flowsmith_protocol::rpc::Error::refused("the settings cannot be read")
                .hint("`flowsmith doctor -c settings` says why.")
        })
    }

    pub(crate) async fn sandbox(&self) -> Result<Vec<Finding>> {
        const BUBBLEWRAP: &str = "Install bubblewrap, and allow it to make user namespaces.";
        let means = self.config()?.sandbox.means;
        let setting = format!("Remove `sandbox.use` from {}.", self.paths.config().display());
        let remedy = if means == Means::Auto { BUBBLEWRAP } else { &setting };
        let sandbox = match sandbox(&self.paths, &self.host, &self.env, &Default::default()).await {
            Ok(Some(sandbox)) => sandbox,
            Ok(None) => {
                let why = if means == Means::Off { "it is turned off" } else { "none works here" };
                return Ok(vec![Finding::new(
                    Warning,
                    format!("{why}, so agents and checks run with all your rights"),
                    remedy,
                )]);
            }
            Err(error) => return Ok(vec![Finding::of(Failed, error, remedy)]),
        };
        let name = match sandbox {
            Sandbox::Bubblewrap(_) => "bubblewrap",
            Sandbox::Landlock => "Landlock",
            Sandbox::Seatbelt => "Seatbelt",
            Sandbox::Docker(_) => "Docker",
        };
        let scratch = tempfile::tempdir().explained()?;
        let inside = scratch.path().join("inside");
        std::fs::create_dir(&inside).cannot("make", &inside)?;
        let (mut fence, is_whole) = (Fence::new(false), sandbox.is_whole());
        fence.set(Access::Write, &inside);
        let launch =
            Launch::shell("echo > allowed && echo > ../escaped", &inside, Default::default());
        let launch = launch.confined(Some(Confined { sandbox, fence }));
        let said = self.host.output(launch, b"", 1 << 16).await.explained()?;
        Ok(vec![if scratch.path().join("escaped").exists() {
            Finding::new(Failed, format!("{name} let a command write outside its folder"), remedy)
        } else if !inside.join("allowed").exists() {
            Finding::new(
                Failed,
                format!("{name} did not run a command: {}", last_words(&said.stderr)),
                remedy,
            )
        } else if is_whole {
            Finding::ok(format!("{name} kept a command inside its folder"))
        } else {
            let seen = "Landlock kept a command inside its folder, but it confines only in part";
            Finding::new(Warning, seen, remedy)
        }])
    }
}
