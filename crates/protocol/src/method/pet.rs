//! The pet: which ones there are, which is chosen, and whether it shows.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Whereabouts;
use crate::words;

words! {
    PetKind {
        /// The page draws it.
        BuiltIn = "built-in",
        Image = "image",
        /// A sheet of 8 columns, and 9 or 11 rows.
        Sprites = "sprites",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PetView {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub kind: PetKind,
    /// The SHA-256 of its picture.
    pub digest: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PetsView {
    pub shown: bool,
    /// The id of one of `pets`.
    pub chosen: String,
    /// The built-in one first.
    pub pets: Vec<PetView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetPicture {
    pub kind: PetKind,
    pub media_type: String,
    pub base64: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetOffer {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub catalogue: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetOffers {
    pub pets: Vec<PetOffer>,
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PetSource {
    /// A pack's folder, its `pet.json`, a zip of it, or an image. It may start with `~/`.
    Path {
        path: String,
    },
    /// Of a `pet.json`, a zip or an image.
    Url {
        url: String,
    },
    Catalogue {
        id: String,
    },
    /// A zip or an image, with its file's name.
    Upload {
        name: String,
        base64: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetList {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetWatch {}

/// What is left out stays as it is.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetSet {
    pub shown: Option<bool>,
    /// An id or a name.
    pub chosen: Option<String>,
}

/// The picture of a pet that was added.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetRead {
    pub id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetRemove {
    pub id: String,
}

/// The catalogues' pets that have every word of `query`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetSearch {
    pub query: String,
    #[serde(flatten)]
    pub at: Whereabouts,
}

/// The picture of a pet, before it is added.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetShow {
    pub source: PetSource,
    #[serde(flatten)]
    pub at: Whereabouts,
}

/// Keeps a copy, and chooses it. Adding the same pet again only chooses it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PetAdd {
    pub source: PetSource,
    /// In place of its own. Its id is then made from this.
    pub name: Option<String>,
    #[serde(flatten)]
    pub at: Whereabouts,
}
