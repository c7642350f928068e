//! Decides what our sandbox lets a piece of work touch.

mod places;

use std::{
    ffi::{OsStr, OsString},
    fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use flowsmith_host::{Access, Confined, Env, Fence, Host, Sandbox};
use flowsmith_protocol::{Confinement, Tier, rpc::Error};
use tokio::sync::OnceCell;

pub use self::places::is_checkout;
pub(crate) use self::places::repositories_below;
use crate::{
    Paths,
    config::{Means, ProjectSandbox, UserConfig},
    daemon::Daemon,
    failure::{Explained, Result},
};

/// An agent's leg, a command or a check.
#[derive(Default)]
pub(crate) struct Work {
    /// Names its private temporary folder.
    pub(crate) owner: String,
    pub(crate) tier: Tier,
    /// Where it works, which it may write unless it is read-only.
    pub(crate) folders: Vec<PathBuf>,
    /// What it may write, if that is not all of `folders`.
    pub(crate) share: Option<Share>,
    /// The person's checkouts.
    pub(crate) repos: Vec<PathBuf>,
    /// What it may read of our home folder.
    pub(crate) visible: Vec<PathBuf>,
    /// What it had better not see. Landlock shows it all the same.
    pub(crate) veiled: Vec<PathBuf>,
    /// What it may write at any tier.
    pub(crate) state: Vec<PathBuf>,
    pub(crate) network: Network,
    pub(crate) git: bool,
    pub(crate) ports: Option<RangeInclusive<u16>>,
}

/// A part of some work's folders.
pub(crate) struct Share {
    pub(crate) folders: Vec<PathBuf>,
    /// The checkouts whose git folders go with those.
    pub(crate) repos: Vec<PathBuf>,
}

impl Work {
    /// Those of its folders that it may only read, whatever its tier.
    fn withheld(&self) -> impl Iterator<Item = &PathBuf> {
        let is_outside = |folder: &Path, share: &Share| !is_within(folder, &share.folders);
        self.folders.iter().filter(move |it| self.share.iter().any(|share| is_outside(it, share)))
    }
}

pub(crate) fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Network {
    #[default]
    On,
    /// Unless a project turns it off.
    ByProject,
    Off,
}

/// How to launch the work.
#[derive(Default)]
pub(crate) struct Cell {
    pub(crate) confined: Option<Confined>,
    pub(crate) variables: Vec<(OsString, OsString)>,
}

/// The sandbox that the settings ask for. `known` remembers a bubblewrap that works.
pub(crate) async fn sandbox(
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
        Means::Auto if cfg!(target_os = "macos") => return Ok(Sandbox::seatbelt(host).await),
        Means::Auto => return Ok(bubblewrap().await.or_else(Sandbox::landlock)),
        Means::Bubblewrap => ("bubblewrap", bubblewrap().await),
        Means::Landlock => ("Landlock", Sandbox::landlock()),
    };
    let hint = format!("Change `sandbox.use` in {}.", paths.config().display());
    found
        .map(Some)
        .ok_or_else(|| Error::refused(format!("{name} does not work on this machine")).hint(hint))
}

impl Daemon {
    pub(crate) async fn sandbox(&self) -> Result<Option<Sandbox>> {
        sandbox(&self.paths, &self.host, &self.env, &self.bubblewrap).await
    }

    pub(crate) async fn confinement(&self, tier: Tier) -> Result<Confinement> {
        Ok(match self.sandbox().await?.filter(|_| tier != Tier::FullAccess) {
            Some(sandbox) if sandbox.is_whole() => Confinement::Confined,
            Some(_) => Confinement::Partly,
            None => Confinement::Unconfined,
        })
    }

    /// `label` is what people are told of the work. A weaker sandbox than that is refused.
    pub(crate) async fn confine(&self, work: &Work, label: Confinement, env: &Env) -> Result<Cell> {
        if work.tier != Tier::FullAccess && self.confinement(work.tier).await? > label {
            let error = Error::refused(format!(
                "this work began {label}, and that sandbox is no longer there"
            ));
            return Err(error.hint("Put `sandbox.use` back as it was, or start again."));
        }
        let Some(sandbox) = self.sandbox().await?.filter(|_| work.tier != Tier::FullAccess) else {
            return Ok(Cell::default());
        };
        let projects: Vec<_> = work
            .repos
            .iter()
            .map(|repo| Ok((repo, self.trusted_sandbox(repo)?)))
            .collect::<Result<_>>()?;
        let is_online = |(_, project): &(_, ProjectSandbox)| project.network != Some(false);
        let mut fence = Fence::new(
            work.network == Network::On
                || (work.network == Network::ByProject && projects.iter().all(is_online)),
        );
        fence.ports.clone_from(&work.ports);

        let home = variable(env, "HOME").unwrap_or(Path::new("/"));
        let git_folders_of = |repos: &[PathBuf]| -> Vec<_> {
            repos.iter().flat_map(|repo| self.git.repo(repo).common_dir()).collect()
        };
        let git_folders = git_folders_of(&work.repos);
        let guarded = || {
            work.repos
                .iter()
                .chain(&git_folders)
                .chain(work.withheld())
                .map(PathBuf::as_path)
                .chain([home, &self.paths.home])
        };
        let may_write = work.tier == Tier::WorkspaceWrite;
        let mut variables = Vec::new();
        // Landlock cannot take back a part of what it grants.
        let is_safe =
            |folder: &Path| sandbox.is_whole() || !guarded().any(|path| path.starts_with(folder));
        for folder in
            places::temporary(env).into_iter().filter(|folder| may_write && is_safe(folder))
        {
            fence.set(Access::Write, folder);
        }
        guarded().for_each(|path| fence.set(Access::Read, path));
        if may_write {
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
            .filter(|_| sandbox.is_whole())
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
                    real.starts_with(folder) || (!sandbox.is_whole() && folder.starts_with(&real))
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
        for folder in folders.iter().map(|folder| folder.join(".git")).chain(git_folders_of(repos))
        {
            fence.set(if may_write && work.git { Access::Write } else { Access::Read }, folder);
        }

        let private = self.paths.temporary().join(&work.owner);
        fs::create_dir_all(&private).cannot("make", &private)?;
        fence.set(Access::Write, &private);
        let mut needs_room = vec!["XDG_RUNTIME_DIR"];
        if fence.access(variable(env, "TMPDIR").unwrap_or(Path::new("/tmp"))) != Access::Write {
            needs_room.extend(["TMPDIR", "CLAUDE_CODE_TMPDIR"]);
        }
        variables.extend(needs_room.into_iter().map(|name| (name.into(), private.clone().into())));
        Ok(Cell { confined: Some(Confined { sandbox, fence }), variables })
    }

    /// Once the owner's processes are gone. What will not go costs only space, until the next start.
    pub(crate) fn release(&self, owner: &str) {
        let _ = fs::remove_dir_all(self.paths.temporary().join(owner));
    }
}

fn variable<'a>(env: &'a Env, name: &str) -> Option<&'a Path> {
    env.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(Path::new)
}

/// Whoever can write a shell's start-up files is held by no sandbox.
pub(crate) fn refuse_the_home(folder: &Path, env: &Env) -> Result<()> {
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

pub(crate) fn expand(path: &Path, env: &Env) -> PathBuf {
    let home = variable(env, "HOME").unwrap_or(Path::new("/"));
    places::expand(path, home, home)
}

/// Whether `output` has the words in which this sandbox refuses a write.
pub(crate) fn is_refusal(confined: &Confined, output: &str) -> bool {
    let output = output.to_lowercase();
    let says = |phrases: [&str; 2]| phrases.iter().any(|phrase| output.contains(phrase));
    says(["read-only file system", "erofs"])
        || (!matches!(confined.sandbox, Sandbox::Bubblewrap(_))
            && says(["permission denied", "not permitted"]))
}

/// The setting that would have let a failed command through, if its output looks like a denial.
pub(crate) fn denial(confined: &Confined, tier: Tier, output: &str) -> Option<&'static str> {
    let output = output.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| output.contains(phrase));
    let is_refused = is_refusal(confined, &output);
    if !confined.fence.network
        && (says(&["network", "resolve", "connect", "name resolution", "eai_again", "enotfound"]))
    {
        Some(
            "Flowsmith's sandbox gave this no network. A `run` step gets it with `needs: [net]`, and a check unless the project sets `sandbox.network: false`.",
        )
    } else if is_refused && says(&["forge-docs/"]) {
        Some("Only its own stage changes a document. Go back to that stage.")
    } else if is_refused && tier == Tier::ReadOnly {
        Some(
            "Flowsmith's sandbox lets read-only work write nothing. `--tier workspace-write` lets it change the project.",
        )
    } else if is_refused && says(&[".git/", ".git'", ".lock'"]) || says(&["could not write index"])
    {
        Some(
            "Flowsmith's sandbox keeps git's own files read-only. An agent commits with the `commit` tool, and a step gets git with `needs: [git]`.",
        )
    } else if is_refused {
        Some(
            "Flowsmith's sandbox may have stopped this. List the path under `sandbox.write` in .flowsmith/config.yaml or your own config.yaml.",
        )
    } else if says(&["docker.sock", "docker daemon", "podman.sock"]) {
        Some(
            "Flowsmith's sandbox hides that socket. List it under `sandbox.sockets` in .flowsmith/config.yaml or your own config.yaml.",
        )
    } else {
        None
    }
}
