//! `desktop.json`, which holds the app's own settings.

use std::{
    fs::{self, File},
    io::{ErrorKind, Read, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::{Failure, Result};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 * 1024;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub shortcut: Option<String>,
    /// From 0, which is opaque, to 1.
    pub glass: f64,
    pub stays_in_tray: bool,
    /// From the right and the bottom of the screen's work area, in logical pixels.
    pub pet_margins: [f64; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            shortcut: None,
            glass: 0.0,
            stays_in_tray: true,
            pet_margins: [24.0; 2],
        }
    }
}

pub fn read(path: &Path) -> Result<Settings> {
    let refuse = |why: String| Failure(format!("cannot read {}: {why}", path.display()));
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Settings::default()),
        Err(error) => Err(refuse(error.to_string())),
        Ok(size) if size as u64 > MAX_BYTES => Err(refuse("it is larger than 64 KiB".into())),
        Ok(_) => parse(&bytes).map_err(|Failure(why)| refuse(why)),
    }
}

fn parse(bytes: &[u8]) -> Result<Settings> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| Failure("it is not UTF-8".into()))?;
    let text = text.trim_start_matches('\u{feff}');
    let fields: serde_json::Map<_, _> = serde_json::from_str(text)?;
    if fields.get("version").and_then(|it| it.as_u64()) > Some(VERSION.into()) {
        return Err(Failure("a newer Flowsmith wrote it".into()));
    }
    let settings: Settings = serde_json::from_str(text)?;
    Ok(Settings { glass: settings.glass.clamp(0.0, 1.0), ..settings })
}

/// Whole or not at all. A link to the file stays a link.
pub fn write(path: &Path, settings: &Settings) -> Result {
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let (text, draft) = (serde_json::to_string_pretty(settings)?, path.with_extension("new"));
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::create(&draft)?;
        writeln!(file, "{text}")?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().map_err(|error| Failure(format!("cannot write {}: {error}", path.display())))
}
