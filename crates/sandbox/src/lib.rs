//! Decides what our sandbox lets a piece of work touch.

mod denial;
mod foresee;
mod limits;
mod placeholder;
mod places;
mod step;

use std::{
    ffi::{OsStr, OsString},
    fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Duration,
};

use flowsmith_failure::{Explained, Result};
use flowsmith_git::Git;
use flowsmith_home::{
    Paths,
    config::{Means, ProjectSandbox, UserConfig},
};
use flowsmith_host::{Access, Confined, Env, Fence, Host, Sandbox};
use flowsmith_protocol::{Confinement, Tier, rpc::Error};
use tokio::sync::OnceCell;

pub use self::{
    denial::{denial, is_refusal},
    limits::Starts,
    places::repositories_below,
    step::{Hold, Step},
};

/// For an engine to answer a question, or to remove a container.
pub const DOCKER_PATIENCE: Duration = Duration::from_secs(30);

type Variables = Vec<(OsString, OsString)>;

/// An agent's leg, a command or a check.
#[derive(Default)]
pub struct Work {
    /// Names its private temporary folder.
    pub owner: String,
    pub tier: Tier,
    /// Where it works, which it may write unless it is read-only.
    pub folders: Vec<PathBuf>,
    /// What it may write, if that is not all of `folders`.
    pub share: Option<Share>,
    /// The person's checkouts.
    pub repos: Vec<PathBuf>,
    /// What it may read of our home folder.
    pub visible: Vec<PathBuf>,
    /// What it had better not see. Landlock shows it all the same.
    pub veiled: Vec<PathBuf>,
    /// What it may write at any tier.
    pub state: Vec<PathBuf>,
    pub network: Network,
    pub git: bool,
    pub ports: Option<RangeInclusive<u16>>,
}

/// A part of some work's folders.
pub struct Share {
    pub folders: Vec<PathBuf>,
    /// The checkouts whose git folders go with those.
    pub repos: Vec<PathBuf>,
}

impl Work {
    /// Those of its folders that it may only read, whatever its tier.
    fn withheld(&self) -> impl Iterator<Item = &PathBuf> {
        let is_outside = |folder: &Path, share: &Share| !is_within(folder, &share.folders);
        self.folders.iter().filter(move |it| self.share.iter().any(|share| is_outside(it, share)))
    }
}

pub fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Network {
    #[default]
    On,
    /// Unless a project turns it off.
    ByProject,
    Off,
}

/// How to launch the work.
#[derive(Default)]
pub struct Cell {
    pub confined: Option<Confined>,
    pub variables: Variables,
}

/// What a fence is drawn for.
#[derive(Clone, Copy)]
struct Terms {
    tier: Tier,
    /// Whether a part of a writable folder can be protected.
    is_whole: bool,
    /// Whether it opens `/tmp` and the caches.
    shares: bool,
}

/// The sandbox that the settings ask for. `known` remembers a bubblewrap that works.
pub async fn sandbox(
    paths: &Paths,
    host: &Host,
    env: &Env,
    known: &OnceCell<Sandbox>,
) -> Result<Option<Sandbox>> {
    // Only a success is remembered, so that installing bubblewrap needs no restart.
    let bubblewrap = || async {
        let found =
            known.get_or_try_init(|| async { Sandbox::bubblewrap(host, env).await.ok_or(()) });
        found.await.ok().cloned()
    };
    let (name, found) = match UserConfig::read(&paths.config())?.sandbox.means {
        Means::Off => return Ok(None),
        Means::Auto | Means::Docker if cfg!(target_os = "macos") => {
            return Ok(Sandbox::seatbelt(host).await);
        }
        Means::Auto | Means::Docker => return Ok(bubblewrap().await.or_else(Sandbox::landlock)),
        Means::Bubblewrap => ("bubblewrap", bubblewrap().await),
        Means::Landlock => ("Landlock", Sandbox::landlock()),
    };
    let hint = format!("Change `sandbox.use` in {}.", paths.config().display());
    found
        .map(Some)
        .ok_or_else(|| Error::refused(format!("{name} does not work on this machine")).hint(hint))
}

/// What of a project's `sandbox` setting a person has trusted.
pub type Grants<'a> = Box<dyn Fn(&Path) -> Result<ProjectSandbox> + Send + Sync + 'a>;

/// Draws the fences of one home.
pub struct Warden<'a> {
    pub paths: &'a Paths,
    pub host: &'a Host,
    /// Where the sandbox's own program is looked for.
    pub env: &'a Env,
    pub git: &'a Git,
    /// Remembers a bubblewrap that works.
    pub bubblewrap: &'a OnceCell<Sandbox>,
    pub grants: Grants<'a>,
}

impl Warden<'_> {
    fn config(&self) -> Result<UserConfig> {
        UserConfig::read(&self.paths.config())
    }

    pub async fn sandbox(&self) -> Result<Option<Sandbox>> {
        sandbox(self.paths, self.host, self.env, self.bubblewrap).await
    }

    pub async fn confinement(&self, tier: Tier) -> Result<Confinement> {
        Ok(match self.sandbox().await?.filter(|_| tier != Tier::FullAccess) {
            Some(sandbox) if sandbox.is_whole() => Confinement::Confined,
            Some(_) => Confinement::Partly,
            None => Confinement::Unconfined,
        })
    }

    /// `label` is what people are told of the work. A weaker sandbox than that is refused.
    async fn require_label(&self, tier: Tier, label: Confinement) -> Result<()> {
        if tier != Tier::FullAccess && self.confinement(tier).await? > label {
            let error = Error::refused(format!(
                "this work began {label}, and that sandbox is no longer there"
            ));
            return Err(error.hint("Put `sandbox.use` back as it was, or start again."));
        }
        Ok(())
    }

    pub async fn confine(&self, work: &Work, label: Confinement, env: &Env) -> Result<Cell> {
        self.require_label(work.tier, label).await?;
        let Some(sandbox) = self.sandbox().await?.filter(|_| work.tier != Tier::FullAccess) else {
            return Ok(Cell::default());
        };
        let terms = Terms { tier: work.tier, is_whole: sandbox.is_whole(), shares: true };
        let (fence, mut variables) = self.fence(work, terms, env)?;
        variables.extend(room(&fence, &self.private_folder(work)?, env));
        Ok(Cell { confined: Some(Confined { sandbox, fence }), variables })
    }

    /// Until the work is [released](release).
    pub fn private_folder(&self, work: &Work) -> Result<PathBuf> {
        let private = self.paths.temporary().join(&work.owner);
        fs::create_dir_all(&private).cannot("make", &private).map(|()| private)
    }

    fn git_folders(&self, repos: &[PathBuf]) -> Vec<PathBuf> {
        repos.iter().flat_map(|repo| self.git.repo(repo).common_dir()).collect()
    }

    /// With the variables that move caches to where they can be written.
    fn fence(&self, work: &Work, terms: Terms, env: &Env) -> Result<(Fence, Variables)> {
        let Terms { tier, is_whole, shares } = terms;
        let projects: Vec<_> = work
            .repos
            .iter()
            .map(|repo| Ok((repo, (self.grants)(repo)?)))
            .collect::<Result<_>>()?;
        let is_online = |(_, project): &(_, ProjectSandbox)| project.network != Some(false);
        let mut fence = Fence::new(
            work.network == Network::On
                || (work.network == Network::ByProject && projects.iter().all(is_online)),
        );
        fence.ports.clone_from(&work.ports);

        let home = variable(env, "HOME").unwrap_or(Path::new("/"));
        let git_folders = self.git_folders(&work.repos);
        let guarded = || {
            work.repos
                .iter()
                .chain(&git_folders)
                .chain(work.withheld())
                .map(PathBuf::as_path)
                .chain([home, &self.paths.home])
        };
        let may_write = tier == Tier::WorkspaceWrite;
        let mut variables = Vec::new();
        // Landlock cannot take back a part of what it grants.
        let is_safe = |folder: &Path| is_whole || !guarded().any(|path| path.starts_with(folder));
        for folder in places::temporary(env)
            .into_iter()
            .filter(|folder| may_write && shares && is_safe(folder))
        {
            fence.set(Access::Write, folder);
        }
        guarded().for_each(|path| fence.set(Access::Read, path));
        if may_write && shares {
            let (caches, moved) = places::caches(env, &self.paths.caches());
            caches
                .iter()
                .filter(|cache| is_safe(cache))
                .for_each(|cache| fence.set(Access::Write, cache));
            variables = moved;
        }
        let settings = &self.paths.settings;
        // Only what exists can be hidden.
        if !settings.exists() && work.folders.iter().any(|folder| settings.starts_with(folder)) {
            fs::create_dir_all(settings).cannot("make", settings)?;
        }
        let hidden = places::control_sockets(env).into_iter().chain([
            self.paths.home.clone(),
            settings.clone(),
            self.paths.config(),
        ]);
        hidden
            .filter(|path| *path != self.paths.config() || path.is_symlink())
            .for_each(|path| fence.set(Access::Hide, path));
        // Under Landlock, hiding a part of the cache folder would stop tools from making theirs in it.
        let veiled = places::browser_caches(env, home).into_iter().chain(work.veiled.clone());
        veiled
            .filter(|_| is_whole)
            .chain(places::browser_profiles(env, home))
            .for_each(|path| fence.set(Access::Hide, path));
        work.visible
            .iter()
            .chain([&self.paths.agent_folder()])
            .for_each(|path| fence.set(Access::Read, path));

        let own = self.config()?.sandbox;
        let grants = projects
            .iter()
            .map(|(repo, project)| (repo.as_path(), &project.write, &project.sockets));
        for (base, write, sockets) in grants.chain([(home, &own.write, &own.sockets)]) {
            let granted = write.iter().filter(|_| may_write).chain(sockets);
            for path in granted.map(|path| places::expand(path, home, base)) {
                let real = path.canonicalize().unwrap_or(path);
                let opens = |folder: &PathBuf| {
                    real.starts_with(folder) || (!is_whole && folder.starts_with(&real))
                };
                if !work.withheld().any(opens) {
                    fence.set(Access::Write, real);
                }
            }
        }
        work.state.iter().for_each(|path| fence.set(Access::Write, path));
        work.withheld().for_each(|folder| fence.set(Access::Read, folder));
        git_folders.iter().for_each(|folder| fence.set(Access::Read, folder));
        let (folders, repos) = match &work.share {
            Some(share) => (&share.folders, &share.repos),
            None => (&work.folders, &work.repos),
        };
        for folder in folders {
            fence.set(if may_write { Access::Write } else { Access::Read }, folder);
        }
        for folder in
            folders.iter().map(|folder| folder.join(".git")).chain(self.git_folders(repos))
        {
            fence.set(if may_write && work.git { Access::Write } else { Access::Read }, folder);
        }

        fence.set(Access::Write, self.private_folder(work)?);
        Ok((fence, variables))
    }
}

/// Once the owner's processes are gone. What will not go costs only space, until the next start.
pub fn release(paths: &Paths, owner: &str) {
    let _ = fs::remove_dir_all(paths.temporary().join(owner));
}

/// Releases an owner's private folder, however its work ends.
pub struct Released<'a>(pub &'a Paths, pub &'a str);

impl Drop for Released<'_> {
    fn drop(&mut self) {
        release(self.0, self.1);
    }
}

/// Points programs to the private folder for what they cannot keep in the usual places.
fn room(fence: &Fence, private: &Path, env: &Env) -> Variables {
    let mut names = vec!["XDG_RUNTIME_DIR"];
    if fence.access(variable(env, "TMPDIR").unwrap_or(Path::new("/tmp"))) != Access::Write {
        names.extend(["TMPDIR", "CLAUDE_CODE_TMPDIR"]);
    }
    names.into_iter().map(|name| (name.into(), private.into())).collect()
}

fn variable<'a>(env: &'a Env, name: &str) -> Option<&'a Path> {
    env.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(Path::new)
}

/// Whoever can write a shell's start-up files is held by no sandbox.
pub fn refuse_the_home(folder: &Path, env: &Env) -> Result<()> {
    let home = variable(env, "HOME").and_then(|home| home.canonicalize().ok());
    if home.zip(folder.canonicalize().ok()).is_some_and(|(home, folder)| home.starts_with(folder)) {
        let error = Error::refused(format!(
            "an agent that may write in {} could change your dotfiles, and so leave its sandbox",
            folder.display()
        ));
        return Err(error.hint(
            "Start in a project's folder, or give `--tier read-only` or `--tier full-access`.",
        ));
    }
    Ok(())
}

pub fn expand(path: &Path, env: &Env) -> PathBuf {
    let home = variable(env, "HOME").unwrap_or(Path::new("/"));
    places::expand(path, home, home)
}
