//! Where everything lives under the home folder.

use std::{
    fmt::Display,
    path::{Component, Path, PathBuf},
};

use etcetera::BaseStrategy;
use flowsmith_failure::Explained;
use flowsmith_protocol::{LogId, WorkspaceId, rpc::Error};

#[derive(Clone, Debug)]
pub struct Paths {
    /// Holds all state and the worktrees.
    pub home: PathBuf,
    /// Holds `config.yaml`, `workflows/`, `stages/` and `hooks/`.
    pub settings: PathBuf,
}

impl Paths {
    /// `home` is `FLOWSMITH_HOME`. Without it, the platform's data and config folders serve.
    pub fn locate(home: Option<PathBuf>) -> Result<Self, Error> {
        let unknown = |cause: &dyn std::error::Error| {
            Error::failed(format!("cannot find Flowsmith's home folder: {cause}"))
                .hint("Set FLOWSMITH_HOME.")
        };
        if let Some(home) = home.filter(|home| !home.as_os_str().is_empty()) {
            let home = std::path::absolute(home).map_err(|error| unknown(&error))?;
            return Ok(Self { settings: home.clone(), home });
        }
        let base = etcetera::choose_base_strategy().map_err(|error| unknown(&error))?;
        Ok(Self {
            home: base.data_dir().join("flowsmith"),
            settings: base.config_dir().join("flowsmith"),
        })
    }

    /// Makes the home folder, readable by its owner alone.
    pub fn create(&self) -> Result<(), Error> {
        flowsmith_host::create_private_dir(&self.home).explained()
    }

    /// With the links in the home's path followed, as git and agents will report it.
    pub fn resolved(self) -> Result<Self, Error> {
        Ok(Self { home: self.home.canonicalize().cannot("find", &self.home)?, ..self })
    }

    /// What the processes of this home's daemon are known by.
    pub fn mark(&self) -> String {
        flowsmith_engine::digest([self.home.as_os_str().as_encoded_bytes()])
    }

    pub fn socket(&self) -> PathBuf {
        self.home.join("daemon.sock")
    }

    /// Takes only agents' tokens, and so is not hidden from them.
    pub fn agent_socket(&self) -> PathBuf {
        self.agent_folder().join("agent.sock")
    }

    pub fn agent_folder(&self) -> PathBuf {
        self.home.join("for-agents")
    }

    /// What a run's or a chat's agents saved, and what was attached for them.
    pub fn artifacts(&self, owner: &str) -> PathBuf {
        self.home.join("artifacts").join(owner)
    }

    /// Copies of git catalogues.
    pub fn catalogues(&self) -> PathBuf {
        self.home.join("catalogues")
    }

    /// One for each repository. Any can be made again.
    pub fn indexes(&self) -> PathBuf {
        self.home.join("index")
    }

    pub fn models(&self) -> PathBuf {
        self.home.join("models")
    }

    /// One file of learnings for each repository.
    pub fn memories(&self) -> PathBuf {
        self.home.join("memory")
    }

    /// What routing has learned.
    pub fn routing(&self) -> PathBuf {
        self.home.join("routing")
    }

    /// What `init` wrote in each project, and what was there before.
    pub fn wirings(&self) -> PathBuf {
        self.home.join("wiring")
    }

    /// The state and the journal of each session that the user began in their own terminal.
    pub fn outside(&self) -> PathBuf {
        self.home.join("outside")
    }

    /// Where the schedules in a person's own files run, each in a folder.
    pub fn scheduled(&self) -> PathBuf {
        self.home.join("scheduled")
    }

    pub fn meters(&self) -> PathBuf {
        self.home.join("meters")
    }

    pub fn pets(&self) -> PathBuf {
        self.home.join("pets")
    }

    /// For confined tools whose usual cache the user does not have.
    pub fn caches(&self) -> PathBuf {
        self.home.join("cache")
    }

    /// Holds a private folder for each piece of confined work, and the files that agents are started with.
    pub fn temporary(&self) -> PathBuf {
        self.home.join("tmp")
    }

    pub fn owner_token(&self) -> PathBuf {
        self.home.join("owner.token")
    }

    /// The devices' push subscriptions.
    pub fn push(&self) -> PathBuf {
        self.home.join("push.json")
    }

    pub fn credentials(&self) -> PathBuf {
        self.home.join("credentials.json")
    }

    /// With the settings, so that a copy of the data folder alone opens nothing.
    pub fn credential_key(&self) -> PathBuf {
        self.settings.join("credentials.key")
    }

    /// A chat bot's people. Its secret is with the credentials.
    pub fn bot(&self, platform: impl Display) -> PathBuf {
        self.home.join(format!("bot-{platform}.json"))
    }

    pub fn daemon_log(&self) -> PathBuf {
        self.home.join("daemon.log")
    }

    pub fn config(&self) -> PathBuf {
        self.settings.join("config.yaml")
    }

    /// Copies of the stages and the deleted files of a repository's library, or of the person's.
    pub fn kept_of_library(&self, repo: Option<&Path>) -> PathBuf {
        let mut path = self.home.join("library").join(repo.map_or("own", |_| "projects"));
        let parts = repo.into_iter().flat_map(Path::components);
        path.extend(parts.filter(|part| matches!(part, Component::Normal(_))));
        path
    }

    pub fn lock(&self) -> PathBuf {
        self.home.join("daemon.lock")
    }

    /// Held by the command that replaces an older daemon.
    pub fn upgrade_lock(&self) -> PathBuf {
        self.home.join("upgrade.lock")
    }

    pub fn database(&self) -> PathBuf {
        self.home.join("flowsmith.db")
    }

    pub fn log(&self, log: LogId) -> PathBuf {
        let name = match log {
            LogId::Output(..) => format!("{log}.log"),
            LogId::Turn(..) => format!("{log}.jsonl"),
        };
        self.home.join("logs").join(name)
    }

    /// Holds one worktree per project.
    pub fn workspace(&self, id: WorkspaceId) -> PathBuf {
        self.worktrees().join(id.to_string())
    }

    pub fn worktrees(&self) -> PathBuf {
        self.home.join("worktrees")
    }

    /// Build output that must not go to a folder which other copies of the project share.
    pub fn builds(&self, owner: impl Display) -> PathBuf {
        self.scratch().join("builds").join(owner.to_string())
    }

    /// Diffs that clients are reading.
    pub fn diffs(&self) -> PathBuf {
        self.scratch().join("diffs")
    }

    /// Throwaway worktrees and diffs. Nothing here is anyone's work.
    pub fn scratch(&self) -> PathBuf {
        self.home.join("scratch")
    }

    /// What git does not hold of a removed worktree, or of discarded files.
    pub fn kept(&self, owner: impl Display, name: &str) -> PathBuf {
        self.home.join("kept").join(owner.to_string()).join(name)
    }

    /// The record of what checks and set-up wrote in a folder.
    pub fn residue(&self, folder: &Path) -> PathBuf {
        let name = flowsmith_engine::digest([folder.as_os_str().as_encoded_bytes()]);
        self.home.join("residue").join(name).with_extension("json")
    }
}
