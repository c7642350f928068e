//! Turns a catalogue, which is a folder or a git URL, into a folder to read.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_host::{Host, Launch};
use sha2::{Digest, Sha256};

use crate::{
    Error, Result, Site,
    bundle::{self, Staged},
    run::{self, blocking},
    text,
};

const CLONE_SECONDS: u64 = 180;
/// The layout of the cache: `v1/HASH_OF_URL/NAME`.
const CACHE_VERSION: &str = "v1";
/// Set when we are started from a git hook, for a repository that is not the catalogue.
const FOREIGN_VARIABLES: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

/// Where skills, meters and pets are offered. Of two with one name, the earlier catalogue's is taken.
#[derive(Clone, Debug)]
pub struct Catalogues {
    pub host: Host,
    /// Folders and git URLs. A folder may start with `~/`, or be relative to the site's folder.
    pub sources: Vec<String>,
    /// Ours alone. Copies of git catalogues are kept here.
    pub cache: PathBuf,
    /// Fetch git catalogues again, even if there is a copy.
    pub refresh: bool,
}

pub struct Catalogue {
    /// The source, fit to show and to store.
    pub label: String,
    pub root: PathBuf,
}

impl Catalogues {
    /// Every catalogue that can be read. One that cannot be refreshed is read as it was.
    pub async fn open_all(&self, site: &Site, problems: &mut Vec<String>) -> Vec<Catalogue> {
        let mut all: Vec<Catalogue> = Vec::new();
        for source in self.named() {
            let opened = match self.open(site, source).await {
                Ok(catalogue) => Some(catalogue),
                Err(error) => {
                    problems.push(error.line());
                    Some(self.copy_of(source)).filter(|copy| copy.root.is_dir())
                }
            };
            all.extend(opened.filter(|new| all.iter().all(|known| known.root != new.root)));
        }
        all
    }

    pub fn named(&self) -> Vec<&str> {
        self.sources.iter().map(|source| source.trim()).filter(|s| !s.is_empty()).collect()
    }

    pub(crate) async fn open(&self, site: &Site, source: &str) -> Result<Catalogue> {
        let failed = |problem| Error::Catalogue { catalogue: label(source), problem };
        let folder = site.resolve(source)?;
        let is_bare = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        if folder.is_dir() && !is_bare {
            return Ok(Catalogue { label: folder.to_string_lossy().into(), root: folder });
        }
        let is_url = source.split_once(':').is_some_and(|(start, _)| !start.contains('/'));
        if !is_url && !is_bare {
            return Err(failed("it is neither a folder nor a git URL".into()));
        }
        let source = if is_bare { &folder.to_string_lossy() } else { source };
        let copy = self.copy_of(source);
        if self.refresh || !copy.root.is_dir() {
            self.fetch(site, source, copy.root.clone()).await.map_err(|error| match error {
                Error::Command { said, .. } => failed(said),
                Error::TimedOut { seconds, .. } => failed(format!("git took over {seconds} s")),
                other => other,
            })?;
        }
        Ok(copy)
    }

    fn copy_of(&self, url: &str) -> Catalogue {
        // A repository that is itself a skill may take its name from its folder.
        let name = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next();
        let name = name.filter(|name| text::is_plain_name(name)).unwrap_or("catalogue");
        let key = bundle::hex(&Sha256::digest(url)[..12]);
        Catalogue { label: label(url), root: self.cache.join(CACHE_VERSION).join(key).join(name) }
    }

    async fn fetch(&self, site: &Site, url: &str, root: PathBuf) -> Result<()> {
        let start = move || {
            let lock = bundle::lock(root.parent().unwrap_or(&root))?;
            Ok::<_, Error>((lock, Staged::beside(&root)?))
        };
        let (lock, staged) = blocking(start).await?;
        let mut env = BTreeMap::clone(&site.env);
        env.retain(|name, _| !FOREIGN_VARIABLES.iter().any(|foreign| name == foreign));
        let clone = Launch::new("git", &self.cache, Arc::new(env))
            .args(["-c", "protocol.ext.allow=never", "-c", "core.hooksPath=/dev/null"])
            .args(["clone", "--quiet", "--depth=1", "--no-recurse-submodules", "--", url])
            .arg(staged.path())
            .var("GIT_TERMINAL_PROMPT", "0");
        run::words(&self.host, clone, CLONE_SECONDS).await?;
        blocking(move || {
            let _lock = lock;
            // Its settings hold the URL, with any password.
            let repository = staged.path().join(".git");
            fs::remove_dir_all(&repository).map_err(Error::file("remove", &repository))?;
            staged.commit()
        })
        .await
    }
}

fn label(source: &str) -> String {
    if Path::new(source).is_absolute() { source.into() } else { text::quote(source) }
}
