//! Walks the places of the table. A file that cannot be used is listed with its problem.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use flowsmith_protocol::inventory::{AssetKind, AssetView, Scope};
use walkdir::{DirEntry, WalkDir};

use super::{
    document::{Document, has_extension},
    plugins,
    table::LAYOUTS,
};
use crate::{Error, Result, Site, bundle::STAGING, site::real, text};

const MAX_DEPTH: usize = 9;
const MAX_ENTRIES: usize = 200_000;

/// A folder or file that some agents read.
pub(super) struct Place {
    pub kind: AssetKind,
    pub scope: Scope,
    pub path: PathBuf,
    /// Of the files in a folder of commands or rules.
    pub extension: Option<&'static str>,
    /// Put before each name.
    pub prefix: String,
    pub agents: Vec<&'static str>,
}

pub(super) fn all(site: &Site) -> Result<Vec<AssetView>> {
    let mut assets: Vec<AssetView> = Vec::new();
    let mut seen = BTreeMap::new();
    for place in places(site)? {
        let found = match place.files() {
            Ok(files) => files.into_iter().map(|path| place.view(path)).collect(),
            Err(error) => vec![place.view_of(place.path.clone(), Err(error))],
        };
        for asset in found {
            let key = (asset.kind, asset.name.clone(), real(&asset.path));
            let at = *seen.entry(key).or_insert(assets.len());
            if at == assets.len() {
                assets.push(asset);
            }
            assets[at].agents.extend(place.agents.iter().map(|agent| (*agent).to_owned()));
        }
    }
    for asset in &mut assets {
        let readers = super::agents().filter(|agent| asset.agents.iter().any(|id| id == agent));
        asset.agents = readers.map(String::from).collect();
    }
    assets.sort_by_cached_key(|asset| (asset.kind, asset.scope, asset.name.to_lowercase()));
    Ok(assets)
}

fn places(site: &Site) -> Result<Vec<Place>> {
    let mut places = plugins::places(site)?;
    for layout in LAYOUTS {
        let kinds = [
            (AssetKind::Command, layout.commands),
            (AssetKind::Skill, layout.skills),
            (AssetKind::Rule, layout.rules),
        ];
        for (kind, &place) in kinds.iter().flat_map(|(k, all)| all.iter().map(move |p| (*k, p))) {
            let (place, extension) = split(place, "/*.");
            let (place, otherwise) = split(place, "|");
            let (scope, paths) = layout.paths(place, site)?;
            for path in paths {
                let other = otherwise.map(|name| path.with_file_name(name));
                let Some(path) = [path].into_iter().chain(other).find(|path| path.exists()) else {
                    continue;
                };
                let is_same = |known: &&mut Place| {
                    (known.kind, &known.path, known.extension) == (kind, &path, extension)
                };
                match places.iter_mut().find(is_same) {
                    Some(known) => known.agents.push(layout.agent),
                    None => {
                        let (prefix, agents) = (String::new(), vec![layout.agent]);
                        places.push(Place { kind, scope, path, extension, prefix, agents });
                    }
                }
            }
        }
    }
    places.sort_by_key(|place| place.scope);
    Ok(places)
}

fn split(place: &'static str, mark: &str) -> (&'static str, Option<&'static str>) {
    place.split_once(mark).map_or((place, None), |(before, after)| (before, Some(after)))
}

impl Place {
    fn files(&self) -> Result<Vec<PathBuf>> {
        match (self.kind, self.extension) {
            (AssetKind::Skill, _) => files(&self.path, true, is_skill_file),
            (_, Some(extension)) => files(&self.path, true, |path| has_extension(path, extension)),
            (_, None) => Ok(vec![self.path.clone()]),
        }
    }

    fn view(&self, path: PathBuf) -> AssetView {
        let document = open(&path, self.scope);
        self.view_of(path, document)
    }

    fn view_of(&self, path: PathBuf, document: Result<Document>) -> AssetView {
        let problem = document.as_ref().err().map(Error::line);
        let document = document.unwrap_or_default();
        let inner = path.strip_prefix(&self.path).ok().filter(|inner| *inner != Path::new(""));
        let inner = inner.or(path.file_name().map(Path::new)).unwrap_or(&path);
        let line = |path: &Path| text::one_line(&path.to_string_lossy(), usize::MAX);
        let name = match self.kind {
            AssetKind::Skill => document.skill_name(&path),
            AssetKind::Command => {
                line(&inner.with_extension("")).replace('/', ":").replace(' ', "-")
            }
            AssetKind::Rule => line(inner),
        };
        let opening = document.body.lines().next().filter(|_| self.kind == AssetKind::Command);
        let opening = opening.map(|line| text::one_line(line.trim_start_matches('#'), 100));
        AssetView {
            kind: self.kind,
            name: format!("{}{name}", self.prefix),
            description: document.description.or(opening),
            scope: self.scope,
            path,
            agents: Vec::new(),
            problem,
        }
    }
}

/// Reads an asset. We read outside any sandbox, so a project cannot pass off a key or a credential
/// as a command by linking to it.
pub(super) fn open(path: &Path, scope: Scope) -> Result<Document> {
    let target = real(path);
    let is_prose = ["md", "mdc"].iter().any(|extension| has_extension(&target, extension));
    if scope == Scope::Project && !is_prose && target.extension() != path.extension() {
        return Err(Error::invalid(path, "it is a link to another kind of file"));
    }
    Document::read(path)
}

pub(crate) fn is_skill_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
}

/// The wanted files under `root`, in order. Like the CLIs, it passes over broken links and loops.
pub(crate) fn files(
    root: &Path,
    follow_links: bool,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>> {
    root.read_dir().map_err(Error::file("read", root))?;
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_skipped = matches!(&*name, ".git" | "node_modules" | "__MACOSX")
            || name.starts_with("._")
            || name.starts_with(STAGING);
        entry.depth() == 0 || !is_skipped
    };
    let walk = WalkDir::new(root).follow_links(follow_links).max_depth(MAX_DEPTH + 1);
    let mut found = Vec::new();
    for (count, entry) in walk.into_iter().filter_entry(is_searched).flatten().enumerate() {
        if count > MAX_ENTRIES {
            return Err(Error::invalid(root, format!("it holds more than {MAX_ENTRIES} files")));
        }
        if entry.file_type().is_file() && is_wanted(entry.path()) {
            found.push(entry.into_path());
        }
    }
    found.sort();
    Ok(found)
}
