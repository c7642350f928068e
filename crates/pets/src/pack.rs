//! A pet that has been read and checked, whatever it came from.

use flowsmith_inventory::{fold, one_line};
use flowsmith_protocol::method::PetPicture;

use crate::{Error, Result, archive, manifest::Manifest, picture::Picture};

const MAX_NAME: usize = 60;
const MAX_DESCRIPTION: usize = 300;

/// Fit to print and to type. None of it is ever a path.
#[derive(Debug)]
pub(crate) struct Names {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
}

#[derive(Debug)]
pub struct Pack {
    pub(crate) names: Names,
    pub(crate) picture: Picture,
}

impl Names {
    fn new(name: &str) -> Self {
        let id = id_of(name).unwrap_or_else(|| "pet".into());
        Self { name: shown(name, MAX_NAME).unwrap_or_else(|| id.clone()), id, description: None }
    }

    /// `folder` is the name of what holds the manifest.
    pub fn of(manifest: &Manifest, folder: &str) -> Self {
        let id = manifest.id.as_deref().and_then(id_of).or_else(|| id_of(folder));
        let name = manifest.display_name.as_deref().and_then(|it| shown(it, MAX_NAME));
        let named = Self::new(name.as_deref().or(id.as_deref()).unwrap_or_default());
        let description = manifest.description.as_deref().and_then(|it| shown(it, MAX_DESCRIPTION));
        Self { id: id.unwrap_or(named.id), name: named.name, description }
    }

    pub fn answers_to(id: &str, name: &str, wanted: &str) -> bool {
        [id, name].iter().any(|it| fold(it) == fold(wanted.trim()))
    }
}

impl Pack {
    /// A zip or an image. `label` names it in errors, and `file` is its own name.
    pub(crate) fn of_file(label: &str, file: &str, bytes: Vec<u8>) -> Result<Self> {
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        if bytes.starts_with(b"PK") {
            return archive::read(label, stem, &bytes);
        }
        Ok(Self { names: Names::new(stem), picture: Picture::check(label, bytes)? })
    }

    pub(crate) fn of_sheet(names: Names, label: &str, bytes: Vec<u8>) -> Result<Self> {
        Ok(Self { names, picture: Picture::check(label, bytes)?.into_sheet(label)? })
    }

    pub fn rename(&mut self, name: &str) -> Result<()> {
        if id_of(name).is_none() {
            return Err(Error::invalid(format!("`{name}`"), "a name needs a letter or a digit"));
        }
        self.names = Names { description: self.names.description.take(), ..Names::new(name) };
        Ok(())
    }

    pub fn picture(&self) -> PetPicture {
        self.picture.view()
    }
}

fn id_of(name: &str) -> Option<String> {
    let folded: String = fold(name).chars().take(MAX_NAME).collect();
    let words = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("-")).filter(|id| !id.is_empty())
}

/// Marks that turn the direction of writing would reorder the words around a name.
fn shown(text: &str, chars: usize) -> Option<String> {
    let text = text.replace(|c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), "");
    Some(one_line(&text, chars)).filter(|line| !line.is_empty())
}
