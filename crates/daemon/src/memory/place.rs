//! Which memory a folder has.
//!
//! A repository names its memory in its git folder, which its worktrees share and which moves with it. The home folder
//! also notes which memory was last at each path: that serves plain folders, and a fresh clone in an old one's place.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

use flowsmith_engine::digest;
use flowsmith_failure::{Explained, Result, require_folder};
use flowsmith_git::Checkout;
use flowsmith_home::{Paths, is_checkout, projects_in};
use flowsmith_host::Env;
use flowsmith_protocol::{method::Standpoint, rpc::Error};
use serde::{Deserialize, Serialize};

use crate::daemon::{Daemon, inherit};

const NOTE: &str = "memory";
const VERSION: u32 = 1;

/// One project, as the asking folder has it.
#[derive(Clone)]
pub(crate) struct Place {
    /// The top of the checkout, or the plain folder.
    pub(crate) top: PathBuf,
    /// Where the asker stands.
    pub(crate) folder: PathBuf,
    pub(crate) env: Env,
    pub(crate) checkout: Option<Checkout>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Existing,
    Created,
}

/// What was last at a path.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Tenant {
    version: u32,
    memory: String,
    path: String,
    is_git: bool,
    first_commit: Option<String>,
    /// A digest, since an address can hold a password.
    origin: Option<String>,
}

fn is_name(name: &str) -> bool {
    name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

async fn origin(checkout: &Checkout) -> Result<Option<String>> {
    Ok(checkout.origin_url().await.explained()?.map(|url| digest([url])))
}

impl Daemon {
    /// One, or a workspace's several. It starts no git and makes no file.
    pub(crate) async fn memory_places(&self, at: &Standpoint) -> Result<Vec<Place>> {
        require_folder(&at.folder)?;
        let folder = at.folder.canonicalize().cannot("find", &at.folder)?;
        let env = self.env_or_own(inherit(at.env.clone())).await;
        let git = self.git.with_env(env.clone());
        let place = |top: PathBuf| {
            let checkout = is_checkout(&top).then(|| git.checkout(&top)).transpose().explained()?;
            Ok(Place { top, folder: folder.clone(), env: env.clone(), checkout })
        };
        self.memory_tops(&folder, &env).into_iter().map(place).collect()
    }

    /// None for a folder of ours that will be thrown away, and has no worktree.
    fn memory_tops(&self, folder: &Path, env: &Env) -> Vec<PathBuf> {
        let ours = [self.paths.worktrees(), self.paths.scratch(), self.paths.temporary()];
        if let Some(ours) = ours.iter().find(|ours| folder.starts_with(ours)) {
            let inside: Vec<_> = folder.ancestors().take_while(|it| it != ours).collect();
            if let Some(top) = inside.iter().find(|it| is_checkout(it)) {
                return vec![top.into()];
            }
            let children = inside.last().into_iter().flat_map(fs::read_dir).flatten().flatten();
            let mut tops: Vec<_> =
                children.map(|it| it.path()).filter(|it| is_checkout(it)).collect();
            tops.sort();
            return tops;
        }
        let home = env.get(OsStr::new("HOME")).map(Path::new);
        let is_below_home = |path: &Path| home.is_none_or(|home| !home.starts_with(path));
        let tops: Vec<_> = projects_in(folder, env).into_iter().map(|(_, top)| top).collect();
        // A home folder is no workspace, whatever repositories lie in it.
        if tops.iter().any(|top| is_checkout(top)) && is_below_home(folder) {
            return tops;
        }
        let is_known = |path: &&Path| tenant_at(&self.paths, path).is_some_and(|it| !it.is_git);
        vec![
            folder
                .ancestors()
                .take_while(|it| is_below_home(it))
                .find(is_known)
                .unwrap_or(folder)
                .into(),
        ]
    }

    /// Its folder is made for `Need::Created`. The file is not.
    pub(super) async fn memory_file(&self, place: &Place, need: Need) -> Result<Option<PathBuf>> {
        let file_of = |name: &str| memory_file(&self.paths, name);
        let name = match (memory_name(&self.paths, &place.top, place.checkout.as_ref())?, need) {
            (Some(name), Need::Existing) if self.is_tenant(place, &name) => Some(name),
            (Some(name), Need::Existing) if !file_of(&name).exists() => None,
            (None, Need::Existing) if tenant_at(&self.paths, place.home()).is_none() => None,
            _ => self.settle_in(place, need).await?,
        };
        let file = name.map(|name| file_of(&name));
        Ok(file.filter(|file| need == Need::Created || file.exists()))
    }

    fn is_tenant(&self, place: &Place, name: &str) -> bool {
        tenant_at(&self.paths, place.home()).is_some_and(|it| it.memory == name)
    }

    /// Finds or chooses the name, and writes it down in both places.
    async fn settle_in(&self, place: &Place, need: Need) -> Result<Option<String>> {
        let _alone = self.memories.naming.lock().await;
        let (home, named) =
            (place.home(), memory_name(&self.paths, &place.top, place.checkout.as_ref())?);
        let before = tenant_at(&self.paths, home);
        let mut name = named.clone();
        if let (None, Some(before), Some(checkout)) = (&name, &before, &place.checkout) {
            let has_its_past = match &before.first_commit {
                Some(commit) => checkout.has_commit(commit).await.explained()?,
                None => false,
            };
            let is_same = !before.is_git
                || has_its_past
                || before.origin.is_some() && before.origin == origin(checkout).await?;
            name = is_same.then(|| before.memory.clone());
        }
        let fresh = || (need == Need::Created).then(|| uuid::Uuid::new_v4().simple().to_string());
        let Some(memory) = name.or_else(fresh) else { return Ok(None) };

        let mut tenant = before.clone().filter(|it| it.memory == memory).unwrap_or_default();
        (tenant.version, tenant.memory) = (VERSION, memory.clone());
        (tenant.path, tenant.is_git) = (home.to_string_lossy().into(), place.checkout.is_some());
        if let Some(checkout) = place.checkout.as_ref().filter(|_| tenant.first_commit.is_none()) {
            tenant.first_commit = checkout.first_commit().await.explained()?;
            tenant.origin = origin(checkout).await?;
        }
        if before.as_ref() != Some(&tenant) {
            self.set_tenant(home, &tenant)?;
        }
        if let Some(checkout) = place.checkout.as_ref().filter(|_| named.is_none()) {
            // A repository that cannot be written to is known by its path and its past.
            let _ = checkout.set_note(NOTE, &memory);
        }
        Ok(Some(memory))
    }

    /// For plain folders, which carry no name with them.
    pub(crate) fn relink_memories(&self, from: &Path, to: &Path) -> Result<()> {
        for file in
            fs::read_dir(self.paths.memories().join("places")).into_iter().flatten().flatten()
        {
            let Some(tenant) = read_tenant(&file.path()).filter(|it| !it.is_git) else { continue };
            let mut path = PathBuf::from(&tenant.path);
            flowsmith_engine::relink(&mut path, from, to);
            if tenant_at(&self.paths, &path).is_none() {
                self.set_tenant(&path, &Tenant { path: path.to_string_lossy().into(), ..tenant })?;
                fs::remove_file(file.path()).cannot("remove", &file.path())?;
            }
        }
        Ok(())
    }

    fn set_tenant(&self, path: &Path, tenant: &Tenant) -> Result<()> {
        flowsmith_host::create_private_dir(&self.paths.memories().join("places")).explained()?;
        let text = serde_json::to_vec(tenant).explained()?;
        flowsmith_host::write_private(&tenant_file(&self.paths, path), text).explained()
    }
}

pub(crate) fn memory_file(paths: &Paths, name: &str) -> PathBuf {
    paths.memories().join(name).with_extension("db")
}

/// The name that has been written down for a checkout, or for the plain folder `top`.
pub(crate) fn memory_name(
    paths: &Paths,
    top: &Path,
    checkout: Option<&Checkout>,
) -> Result<Option<String>> {
    Ok(match checkout {
        Some(checkout) => checkout.note(NOTE).explained()?.filter(|name| is_name(name)),
        None => tenant_at(paths, top).filter(|it| !it.is_git).map(|it| it.memory),
    })
}

fn tenant_file(paths: &Paths, path: &Path) -> PathBuf {
    // Collected, so that a closing slash makes no difference.
    let name = digest([path.components().collect::<PathBuf>().as_os_str().as_encoded_bytes()]);
    paths.memories().join("places").join(name).with_extension("json")
}

fn tenant_at(paths: &Paths, path: &Path) -> Option<Tenant> {
    read_tenant(&tenant_file(paths, path))
}

fn read_tenant(file: &Path) -> Option<Tenant> {
    serde_json::from_slice(&fs::read(file).ok()?).ok().filter(|it: &Tenant| is_name(&it.memory))
}

impl Place {
    fn home(&self) -> &Path {
        self.checkout.as_ref().map_or(&self.top, Checkout::home)
    }
}

pub(super) fn no_project(folder: &Path) -> Error {
    Error::refused(format!("{} is a temporary folder with no project in it", folder.display()))
        .hint("Store the learning from the project's own folder.")
}
