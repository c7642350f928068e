//! Keeps the setting and the added pets: `pets.json`, and each picture under its digest.
//!
//! A picture is written before the record names it, so a crash never leaves a pet without one.

use std::{fs, io, path::PathBuf};

use flowsmith_inventory::one_line;
use flowsmith_protocol::method::{PetKind, PetPicture, PetSet, PetView, PetsView};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::{Error, Pack, Result, folder, pack::Names, picture::Picture};

const FORMAT: u32 = 1;
const BUILT_IN: &str = "clink";
const MAX_PETS: usize = 100;

pub struct Shelf {
    folder: PathBuf,
    writing: Mutex<()>,
    changed: watch::Sender<()>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    shown: bool,
    chosen: String,
    pets: Vec<PetView>,
}

impl Shelf {
    /// The folder is made at the first change.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, writing: Mutex::new(()), changed: watch::Sender::new(()) }
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn view(&self) -> Result<PetsView> {
        let Record { shown, chosen, mut pets, .. } = self.record()?;
        let built_in = PetView {
            id: BUILT_IN.into(),
            name: "Clink".into(),
            description: Some("A forge flame with a hammer of its own.".into()),
            kind: PetKind::BuiltIn,
            digest: None,
        };
        pets.insert(0, built_in);
        let chosen = if pets.iter().any(|it| it.id == chosen) { chosen } else { BUILT_IN.into() };
        Ok(PetsView { shown, chosen, pets })
    }

    pub fn set(&self, PetSet { shown, chosen }: PetSet) -> Result<PetsView> {
        self.change(|view| {
            view.shown = shown.unwrap_or(view.shown);
            if let Some(wanted) = chosen {
                view.chosen = find(view, &wanted)?.id;
            }
            Ok(())
        })?;
        self.view()
    }

    /// Keeps it and chooses it. It never replaces another picture.
    pub fn add(&self, Pack { names, picture }: Pack) -> Result<PetView> {
        let Names { id, name, description } = names;
        let pet =
            PetView { id, name, description, kind: picture.kind, digest: Some(picture.digest()) };
        self.change(|view| {
            let count = view.pets.len();
            match view.pets.iter_mut().find(|it| it.id == pet.id) {
                Some(known) if known.digest == pet.digest => *known = pet.clone(),
                Some(_) => return Err(Error::Taken(pet.id)),
                None if count > MAX_PETS => return Err(Error::Full(MAX_PETS)),
                None => view.pets.push(pet.clone()),
            }
            flowsmith_host::create_private_dir(&self.folder)?;
            flowsmith_host::write_private(&self.file_of(&pet)?, picture.bytes)?;
            view.chosen.clone_from(&pet.id);
            Ok(pet)
        })
    }

    /// If it was the chosen one, the built-in pet takes its place.
    pub fn remove(&self, wanted: &str) -> Result<PetView> {
        let _writing = self.writing.lock();
        let mut view = self.view()?;
        let pet = find(&view, wanted)?;
        let file = self.file_of(&pet)?;
        view.pets.retain(|it| it.id != pet.id);
        if view.chosen == pet.id {
            view.chosen = BUILT_IN.into();
        }
        let is_shared = view.pets.iter().any(|it| it.digest == pet.digest);
        self.write(view)?;
        if !is_shared {
            // The pet is gone either way, and its file may have been deleted by hand.
            let _ = fs::remove_file(file);
        }
        Ok(pet)
    }

    pub fn picture(&self, wanted: &str) -> Result<PetPicture> {
        let pet = find(&self.view()?, wanted)?;
        let picture = Picture::check(&pet.id, folder::bytes_of(&self.file_of(&pet)?)?)?;
        Ok(PetPicture { kind: pet.kind, ..picture.view() })
    }

    fn change<T>(&self, edit: impl FnOnce(&mut PetsView) -> Result<T>) -> Result<T> {
        let _writing = self.writing.lock();
        let mut view = self.view()?;
        let result = edit(&mut view)?;
        self.write(view).map(|()| result)
    }

    fn write(&self, PetsView { shown, chosen, mut pets }: PetsView) -> Result<()> {
        pets.retain(|it| it.kind != PetKind::BuiltIn);
        let record = Record { version: FORMAT, shown, chosen, pets };
        let text = serde_json::to_vec_pretty(&record).expect("a record is JSON");
        flowsmith_host::create_private_dir(&self.folder)?;
        flowsmith_host::write_private(&self.path(), text)?;
        self.changed.send_replace(());
        Ok(())
    }

    fn record(&self) -> Result<Record> {
        let path = self.path();
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let chosen = BUILT_IN.into();
                return Ok(Record { version: FORMAT, shown: false, chosen, pets: Vec::new() });
            }
            bytes => bytes.map_err(Error::read(&path))?,
        };
        let damaged = |error: serde_json::Error| self.damaged(error.to_string());
        let value: serde_json::Value =
            serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(damaged)?;
        if value["version"].as_u64().is_some_and(|version| version > FORMAT.into()) {
            return Err(Error::Newer { path });
        }
        serde_json::from_value(value).map_err(damaged)
    }

    fn file_of(&self, pet: &PetView) -> Result<PathBuf> {
        let digest = pet.digest.as_deref().ok_or_else(|| Error::BuiltIn(pet.id.clone()))?;
        if digest.len() != 64 || !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(self.damaged(format!("the digest of `{}` is no SHA-256", pet.id)));
        }
        Ok(self.folder.join(digest))
    }

    fn path(&self) -> PathBuf {
        self.folder.join("pets.json")
    }

    fn damaged(&self, problem: String) -> Error {
        Error::Damaged { path: self.path(), problem }
    }
}

/// By its id, or else by its name.
fn find(view: &PetsView, wanted: &str) -> Result<PetView> {
    let named = || view.pets.iter().find(|it| Names::answers_to(&it.id, &it.name, wanted));
    let found = view.pets.iter().find(|it| it.id == wanted).or_else(named);
    found.cloned().ok_or_else(|| Error::NoPet(one_line(wanted, 100)))
}
