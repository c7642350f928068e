//! Which meters are installed: plugins in `plugins/ID`, and the built-in ones unless removed.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use flowsmith_protocol::inventory::MeterView;
use serde::{Deserialize, Serialize};

use super::{
    manifest::{self, Manifest},
    native::{self, Native},
};
use crate::{
    Error, Result,
    assets::scan,
    bundle::{self, Bundle},
    catalogue::Catalogue,
    text,
};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct BuiltIns {
    version: u32,
    removed: BTreeSet<String>,
}

pub(super) enum Source {
    Native(&'static Native),
    Plugin(Box<Manifest>),
    /// The view has the problem.
    Broken,
}

#[derive(Clone)]
pub(super) struct Shelf(pub PathBuf);

impl Shelf {
    fn plugins(&self) -> PathBuf {
        self.0.join("plugins")
    }

    fn built_ins_file(&self) -> PathBuf {
        self.0.join("built-in.json")
    }

    fn built_ins(&self) -> Result<BuiltIns> {
        let path = self.built_ins_file();
        if !path.exists() {
            return Ok(BuiltIns { version: VERSION, removed: BTreeSet::new() });
        }
        let stored: BuiltIns = text::read_json(&path)?;
        if stored.version != VERSION {
            return Err(Error::invalid(path, "a newer Flowsmith wrote it"));
        }
        Ok(stored)
    }

    /// The built-in meters, removed or not, and then the installed plugins.
    pub fn all(&self) -> Result<Vec<(MeterView, Source)>> {
        let removed = self.built_ins()?.removed;
        let built_in =
            |it: &'static Native| (it.view(!removed.contains(it.id)), Source::Native(it));
        let mut all: Vec<_> = native::ALL.iter().map(built_in).collect();
        let plugins = self.plugins();
        std::fs::create_dir_all(&plugins).map_err(Error::file("create", &plugins))?;
        let entries = plugins.read_dir().map_err(Error::file("read", &plugins))?.flatten();
        let is_meter = |entry: &std::fs::DirEntry| {
            text::is_plain_name(&entry.file_name().to_string_lossy()) && entry.path().is_dir()
        };
        for folder in entries.filter(is_meter).map(|entry| entry.path()).collect::<BTreeSet<_>>() {
            let (view, source) = load(&folder);
            all.push((MeterView { installed: true, ..view }, source));
        }
        Ok(all)
    }

    pub fn set_built_in(&self, native: &Native, installed: bool) -> Result<MeterView> {
        let _lock = bundle::lock(&self.plugins())?;
        let mut stored = self.built_ins()?;
        if installed {
            stored.removed.remove(native.id);
        } else {
            stored.removed.insert(native.id.into());
        }
        flowsmith_host::write_private(
            &self.built_ins_file(),
            serde_json::json!(stored).to_string(),
        )?;
        Ok(native.view(installed))
    }

    pub fn install(&self, folder: &Path) -> Result<MeterView> {
        let Manifest { view, folder, .. } = Manifest::read(folder)?;
        let files = Bundle::read(&folder)?;
        let _lock = bundle::lock(&self.plugins())?;
        let target = self.plugins().join(&view.id);
        files.stage(&target, &folder.to_string_lossy())?.commit()?;
        Ok(MeterView { installed: true, ..view })
    }

    /// The folder is ours, so a meter goes even if it is broken or has written files of its own.
    pub fn remove(&self, id: &str) -> Result<MeterView> {
        let folder = self.plugins().join(id);
        if !text::is_plain_name(id) || !folder.is_dir() {
            return Err(Error::NoMeter { id: id.into() });
        }
        let _lock = bundle::lock(&self.plugins())?;
        let (view, _) = load(&folder);
        bundle::remove(&folder)?;
        Ok(view)
    }
}

fn load(folder: &Path) -> (MeterView, Source) {
    match Manifest::read(folder) {
        Ok(manifest) => (manifest.view.clone(), Source::Plugin(manifest.into())),
        Err(error) => (manifest::broken(folder, error.line()), Source::Broken),
    }
}

/// The meters in a catalogue, with their folders. Other programs' manifests are passed over.
pub(super) fn offered(catalogue: &Catalogue) -> Result<Vec<(MeterView, PathBuf)>> {
    let is_meter = |path: &Path| {
        path.ends_with(manifest::FILE)
            && text::read(path).is_ok_and(|text| text.to_lowercase().contains(manifest::TYPE))
    };
    let files = scan::files(&catalogue.root, false, is_meter)?;
    let folders = files.iter().filter_map(|file| file.parent());
    Ok(folders.map(|folder| (load(folder).0, folder.to_owned())).collect())
}
