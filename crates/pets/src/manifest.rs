//! A pack's `pet.json`. Fields that we do not know are left alone, as other programs read it too.

use serde::Deserialize;

use crate::{Error, Result};

pub(crate) const FILE: &str = "pet.json";
const MAX_BYTES: usize = 64 << 10;
const NEWEST_LAYOUT: u32 = 2;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Manifest {
    pub id: Option<String>,
    pub display_name: Option<String>,
    pub description: Option<String>,
    sprite_version_number: Option<u32>,
    spritesheet_path: String,
}

impl Manifest {
    pub fn parse(label: &str, bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::invalid(label, format!("it is larger than {} kB", MAX_BYTES >> 10)));
        }
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        if is_damaged || text.contains('\0') {
            return Err(Error::invalid(label, "it is not UTF-8 text; save it as UTF-8"));
        }
        let manifest: Self =
            serde_json::from_str(&text).map_err(|error| Error::invalid(label, error))?;
        if let Some(version) = manifest.sprite_version_number.filter(|&it| it > NEWEST_LAYOUT) {
            let problem = format!(
                "spriteVersionNumber is {version}, and {NEWEST_LAYOUT} is the newest known"
            );
            return Err(Error::invalid(label, problem));
        }
        let (path, parts) = (&manifest.spritesheet_path, manifest.sheet());
        let leaves = |part: &&str| part.trim_matches(['.', ' ']).is_empty() || part.contains(':');
        if path.starts_with(['/', '\\']) || parts.is_empty() || parts.iter().any(leaves) {
            let problem = format!("spritesheetPath `{path}` names no file inside the pack");
            return Err(Error::invalid(label, problem));
        }
        Ok(manifest)
    }

    /// The names that lead from the manifest's folder down to the sheet.
    pub fn sheet(&self) -> Vec<&str> {
        self.spritesheet_path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect()
    }
}
