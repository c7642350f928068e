//! Keeps how the cockpit looks on this machine, with its wallpaper and fonts.
//!
//! A change is made whole or not at all, and nothing is fetched but a font that a change names.

mod catalogue;
mod check;
mod fonts;
#[cfg(test)]
mod tests;

use std::{
    fmt::Display,
    fs, io,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::{
    method::{Appearance, AppearanceSet, AppearanceView, ColourMode, Wallpaper},
    rpc::{Error, Reason},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::watch;

use crate::catalogue::FONTS;

/// Names a server that has the same paths as the usual one.
pub const MIRROR_VARIABLE: &str = "FLOWSMITH_FONT_MIRROR";
const SOURCE: &str = "https://cdn.jsdelivr.net/npm";
const FORMAT: u64 = 1;
const MAX_FILE_BYTES: u64 = 64 << 10;
const PICTURE: &str = "wallpaper-";

type Result<T> = std::result::Result<T, Error>;

#[derive(Default, Deserialize, Serialize)]
struct Stored {
    version: u64,
    #[serde(flatten)]
    appearance: Appearance,
    /// The picture's file, beside this one.
    image: Option<String>,
}

pub struct Looks {
    /// What the person chose. An export carries it.
    folder: PathBuf,
    /// What can be fetched again.
    fonts: PathBuf,
    source: String,
    writing: Mutex<()>,
    changed: watch::Sender<()>,
}

impl Looks {
    pub fn new(home: &Path, mirror: Option<String>) -> Self {
        Self {
            folder: home.join("appearance"),
            fonts: home.join("fonts"),
            source: mirror.filter(|it| !it.is_empty()).unwrap_or_else(|| SOURCE.into()),
            writing: Mutex::default(),
            changed: watch::Sender::default(),
        }
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// The standard look stands in for a file that cannot be read.
    pub fn view(&self) -> AppearanceView {
        let stored = self.read();
        let problem = stored.as_ref().err().map(|error| error.message.clone());
        let Stored { appearance, image, .. } = stored.unwrap_or_default();
        AppearanceView {
            is_standard: appearance
                == Appearance { theme: appearance.theme, ..Appearance::default() },
            appearance,
            image,
            fonts: FONTS.iter().map(|font| font.view(&self.fonts)).collect(),
            problem,
        }
    }

    pub async fn set(&self, mut change: AppearanceSet) -> Result<AppearanceView> {
        let picture = change.image.take().as_deref().map(check::picture).transpose()?;
        if picture.is_some() {
            change.wallpaper.get_or_insert(Wallpaper::Image);
        }
        let wanted = check::appearance(self.read()?.appearance.with(change.clone()))?;
        let named = [
            change.font.as_ref().map(|_| &wanted.font),
            change.code_font.as_ref().map(|_| &wanted.code_font),
        ];
        for id in named.into_iter().flatten() {
            if let Some(font) = catalogue::find(id) {
                font.fetch(&self.source, &self.fonts).await?;
            }
        }

        // Other changes can have come during the download.
        let _one_at_a_time = self.writing.lock();
        let Stored { appearance, image: before, .. } = self.read()?;
        let mut image = before.clone();
        if let Some(bytes) = picture {
            let name = image.insert(format!("{PICTURE}{}", &digest(&bytes)[..16]));
            save(&self.folder.join(name), &bytes)?;
        }
        if change.wallpaper == Some(Wallpaper::Image) && image.is_none() {
            return Err(Error::refused("there is no picture of yours yet")
                .hint("Give one with `--image FILE`."));
        }
        self.write(check::appearance(appearance.with(change))?, image, before)
    }

    /// A file that cannot be read is kept under another name, with its picture.
    pub fn reset(&self) -> Result<AppearanceView> {
        let _one_at_a_time = self.writing.lock();
        let (stored, path) = (self.read(), self.path());
        if stored.is_err() {
            fs::rename(&path, path.with_extension("unread.json")).map_err(cannot("move", &path))?;
        }
        if self.fonts.exists() {
            fs::remove_dir_all(&self.fonts).map_err(cannot("remove", &self.fonts))?;
        }
        let standard = Appearance { theme: Some(ColourMode::System), ..Appearance::default() };
        self.write(standard, None, stored.ok().and_then(|it| it.image))
    }

    /// In base64. Only a name from the view is served.
    pub fn file(&self, name: &str) -> Result<String> {
        let bytes = match FONTS.iter().flat_map(|font| font.faces).find(|face| face.file == name) {
            Some(face) => face.read(&self.fonts),
            None => self
                .read()?
                .image
                .filter(|it| it == name)
                .and_then(|it| fs::read(self.folder.join(it)).ok()),
        };
        bytes.map(|bytes| BASE64_STANDARD.encode(bytes)).ok_or_else(|| {
            Error::new(Reason::NotFound, format!("the file {name} is missing or damaged"))
                .hint("Choose the font or the picture again.")
        })
    }

    fn path(&self) -> PathBuf {
        self.folder.join("appearance.json")
    }

    fn read(&self) -> Result<Stored> {
        let path = self.path();
        let stored = match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Stored::default()),
            Ok(found) if found.len() > MAX_FILE_BYTES => Err("it has more than 64 KiB".into()),
            _ => fs::read(&path).map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes)),
        };
        let stored = stored.map_err(|why| {
            cannot("read", &path)(why)
                .hint("Mend it, or run `flowsmith appearance reset`, which sets it aside.")
        })?;
        Ok(Stored { image: stored.image.filter(|name| self.folder.join(name).is_file()), ..stored })
    }

    fn write(
        &self,
        appearance: Appearance,
        image: Option<String>,
        before: Option<String>,
    ) -> Result<AppearanceView> {
        let (stored, path) = (Stored { version: FORMAT, appearance, image }, self.path());
        let text = serde_json::to_string_pretty(&stored).map_err(cannot("write", &path))?;
        save(&path, format!("{text}\n").as_bytes())?;
        if let Some(old) = before.filter(|old| Some(old) != stored.image.as_ref()) {
            // The change is made, and a picture that stays behind only takes room.
            let _ = fs::remove_file(self.folder.join(old));
        }
        self.changed.send_replace(());
        Ok(self.view())
    }
}

fn parse(bytes: &[u8]) -> std::result::Result<Stored, String> {
    let text = str::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
        .ok_or("it is not in UTF-8")?;
    let value: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|it| it.to_string())?;
    match value["version"].as_u64() {
        Some(FORMAT) => {}
        Some(later) if later > FORMAT => {
            return Err(format!("its format {later} is from a later Flowsmith"));
        }
        _ => return Err(format!("its `version` is not {FORMAT}")),
    }
    let stored: Stored = serde_json::from_value(value).map_err(|it| it.to_string())?;
    let is_ours = |name: &str| {
        name.strip_prefix(PICTURE).is_some_and(|it| it.chars().all(|it| it.is_ascii_hexdigit()))
    };
    if !stored.image.as_deref().is_none_or(is_ours) {
        return Err("its `image` is not a name that Flowsmith gives".into());
    }
    Ok(Stored {
        appearance: check::appearance(stored.appearance).map_err(|it| it.message)?,
        ..stored
    })
}

fn cannot<E: Display>(verb: &'static str, path: &Path) -> impl FnOnce(E) -> Error {
    move |why| Error::failed(format!("cannot {verb} {}: {why}", path.display()))
}

fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose().map_err(cannot("write", path))?;
    flowsmith_host::write_private(path, bytes).map_err(|error| {
        let cause = std::error::Error::source(&error)
            .map_or_else(|| error.to_string(), ToString::to_string);
        cannot("write", path)(cause)
    })
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
