//! The commands about the pet. Doc comments here are the help text.

use clap::{Args, Subcommand};

use super::CatalogueArgs;

#[derive(Debug, Args)]
pub struct PetArgs {
    #[command(subcommand)]
    pub command: Option<PetCommand>,
}

#[derive(Debug, Subcommand)]
pub enum PetCommand {
    /// Show the pet
    On,
    /// Hide the pet
    Off,
    /// List your pets
    List,
    /// Browse or search the catalogues' pets
    Search {
        /// Words that its name or description has
        query: Vec<String>,
        #[command(flatten)]
        from: CatalogueArgs,
    },
    /// Add an image or a sprite pack, and choose it
    Add {
        /// An image, a pack's folder or zip, the URL of an image, zip or pet.json, or a catalogue's pet
        #[arg(value_name = "PATH|URL|ID")]
        source: String,
        /// What to call it
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        from: CatalogueArgs,
    },
    /// Choose a pet
    Use {
        /// Its id or name
        id: String,
    },
    /// Remove a pet that you added
    Remove {
        /// Its id or name
        id: String,
    },
}
