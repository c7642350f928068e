//! Reads, checks, writes and deletes one file of a library.

use std::{fs, path::Path};

use flowsmith_engine::{Problem, Problems, Source, digest};
use flowsmith_failure::{Explained, Result};
use flowsmith_home::config::text::replace;
use flowsmith_protocol::{
    method::{
        LibraryDeleted, LibraryFile, LibraryKind, LibraryProblem, LibraryWrite, WorkflowSource,
    },
    rpc::{Error, Reason},
};
use parking_lot::Mutex;

use crate::{
    Found, Library, Setting, Shelf,
    load::invalid,
    names::{require_fit, same},
    shelf::{Disk, Item, source_at},
};

/// Held from the look at what is there to the change of it.
static CHANGING: Mutex<()> = Mutex::new(());

/// The place in a library that a request names.
pub struct Place {
    library: Library,
    shelf: Shelf,
    kind: LibraryKind,
    name: String,
}

impl Library {
    pub fn place(self, source: WorkflowSource, kind: LibraryKind, name: String) -> Result<Place> {
        let shelf = self.shelves().into_iter().find(|shelf| shelf.source == source);
        let shelf = shelf.ok_or_else(|| Error::invalid("a project's library needs a folder"))?;
        Ok(Place { library: self, shelf, kind, name })
    }
}

impl Place {
    pub fn read(&self) -> Result<LibraryFile> {
        Ok(file(self.existing(&self.name)?.read()?.text))
    }

    pub fn problems(&self, text: String) -> Vec<LibraryProblem> {
        let source = self.source(text);
        let problems = self.check(&source).err().map(|problems| problems.0).unwrap_or_default();
        let shown = |problem: Problem| match problem {
            Problem { file, line, column, message } if file == source.label => {
                LibraryProblem { line, column, message }
            }
            // It is in a file that this one refers to.
            other => {
                LibraryProblem { line: 1, column: 1, message: Problems(vec![other]).to_string() }
            }
        };
        problems.into_iter().map(shown).collect()
    }

    pub fn save(&self, params: LibraryWrite) -> Result<LibraryFile> {
        let _changing = CHANGING.lock();
        self.write(&params.text, params.digest.as_deref(), params.was.as_deref())?;
        Ok(file(params.text))
    }

    pub fn delete(&self) -> Result<LibraryDeleted> {
        let _changing = CHANGING.lock();
        let disk = self.writable()?;
        let item = self.existing(&self.name)?;
        let path = item.path().unwrap_or(&disk.root);
        self.remember(disk, &item)?;
        let kept = disk.keep(self.kind, path)?;
        fs::remove_file(path).cannot("delete", path)?;
        Ok(LibraryDeleted { kept })
    }

    fn existing(&self, name: &str) -> Result<Item> {
        self.shelf.item(self.kind, name).ok_or_else(|| {
            Error::new(Reason::NotFound, format!("there is no {} named \"{name}\"", self.kind))
        })
    }

    /// The text as it would be read from here.
    fn source(&self, text: String) -> Source {
        let folder = self.shelf.disk.as_ref().map(|it| it.folder(self.kind)).unwrap_or_default();
        let path = match self.shelf.item(self.kind, &self.name) {
            Some(Item::Shipped(shipped)) => return Source { text, ..shipped },
            Some(Item::File(path)) => path,
            None => folder.join(format!("{}.yaml", self.name)),
        };
        source_at(&path, text)
    }

    fn check(&self, source: &Source) -> Result<(), Problems> {
        match self.kind {
            LibraryKind::Workflow | LibraryKind::Template => {
                let found = Found { source: source.clone(), shelf: self.shelf.clone() };
                self.library.plan(&found, Setting::default()).0.map(drop)
            }
            LibraryKind::Stage => self.library.stage_info(source).map(drop),
            LibraryKind::Hook => self.library.hook_info(source).map(drop),
        }
    }

    fn writable(&self) -> Result<&Disk> {
        let disk = self.shelf.disk.as_ref().filter(|_| self.kind != LibraryKind::Template);
        let disk = disk.ok_or_else(|| {
            Error::refused(format!("a shipped {} cannot be changed", self.kind))
                .hint("Make a copy of your own.")
        })?;
        self.refuse_link(&disk.root)?;
        self.refuse_link(&disk.folder(self.kind))?;
        Ok(disk)
    }

    /// The person's own links are followed, as into a repository of dotfiles. A repository's could lead anywhere.
    fn refuse_link(&self, path: &Path) -> Result<()> {
        if self.shelf.source == WorkflowSource::Project && path.is_symlink() {
            let why = format!("{} is a symbolic link, so nothing is written there", path.display());
            return Err(Error::refused(why).hint("Edit the file that it leads to yourself."));
        }
        Ok(())
    }

    /// Keeps a sound stage for the workflows that will still refer to it.
    fn remember(&self, disk: &Disk, item: &Item) -> Result<()> {
        match item.read() {
            Ok(it) if self.kind == LibraryKind::Stage && self.check(&it).is_ok() => {
                disk.remember(&it)
            }
            _ => Ok(()),
        }
    }

    fn write(&self, text: &str, read_as: Option<&str>, was: Option<&str>) -> Result<()> {
        let (disk, kind, name) = (self.writable()?, self.kind, &self.name);
        let was = was.filter(|was| was != name);
        let there = self.shelf.item(kind, name);
        let old = read_as.and_then(|_| self.shelf.item(kind, was.unwrap_or(name)));
        if old.is_none() || was.is_some() {
            require_fit(kind, name)?;
        }
        self.check(&self.source(text.into())).map_err(invalid)?;
        if let Some(there) = &there {
            let is_replaced = old.as_ref().is_some_and(|old| same(&old.name(), name));
            // A write that is sent twice finds its own text.
            if (is_replaced || old.is_none())
                && there.name() == *name
                && there.read().is_ok_and(|it| it.text == text)
            {
                return Ok(());
            }
            if !is_replaced {
                let why = format!("there is already a {kind} named \"{}\"", there.name());
                return Err(Error::refused(why).hint("Choose another name."));
            }
        }
        let new = disk.folder(kind).join(format!("{name}.yaml"));
        let path = old.as_ref().and_then(Item::path).unwrap_or(&new);
        self.refuse_link(path)?;
        match (&old, read_as) {
            (None, None) if was.is_none() => {}
            (_, None) => return Err(Error::invalid("a rename needs the digest of the old file")),
            (Some(old), Some(read_as)) if digest([&old.read()?.text]) == read_as => {
                self.remember(disk, old)?
            }
            (old, Some(_)) => {
                let fate = if old.is_some() { "changed" } else { "been deleted" };
                let why =
                    format!("the {kind} \"{}\" has {fate} since it was read", was.unwrap_or(name));
                return Err(Error::refused(why)
                    .hint("Load it again, and make your change on what it says now."));
            }
        }
        replace(path, text)?;
        // Written first and moved second, the file is there exactly once at every moment.
        let path = if was.is_some() {
            fs::rename(path, &new).cannot("rename", path)?;
            &new
        } else {
            path
        };
        if kind == LibraryKind::Stage {
            Found { source: source_at(path, text.into()), shelf: self.shelf.clone() }.remember();
        }
        Ok(())
    }
}

fn file(text: String) -> LibraryFile {
    LibraryFile { digest: digest([&text]), text }
}
