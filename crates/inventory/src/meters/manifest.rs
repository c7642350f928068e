//! Reads and checks a meter's `manifest.json`.

use std::path::{Component, Path, PathBuf};

use flowsmith_protocol::inventory::MeterView;
use serde::Deserialize;

use crate::{Error, Result, text};

pub(super) const FILE: &str = "manifest.json";
pub(super) const TYPE: &str = "statusbar-usage";
pub(super) const DEFAULT_REFRESH_SECONDS: u64 = 300;
const MIN_REFRESH_SECONDS: f64 = 30.0;
const MAX_REFRESH_SECONDS: f64 = 86_400.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    id: String,
    name: String,
    r#type: String,
    entry: PathBuf,
    provider: Option<String>,
    version: Option<String>,
    description: Option<String>,
    refresh_sec: Option<f64>,
}

#[derive(Clone)]
pub(super) struct Manifest {
    pub view: MeterView,
    pub folder: PathBuf,
    pub entry: PathBuf,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let fields: Fields = text::read_json(&path)?;
        let refuse = |problem: String| Err(Error::invalid(&path, text::one_line(&problem, 300)));
        if !fields.r#type.trim().eq_ignore_ascii_case(TYPE) {
            return refuse(format!("`type` is `{}`, and must be `{TYPE}`", fields.r#type));
        }
        let id = fields.id.trim().to_lowercase();
        if !text::is_plain_name(&id) {
            return refuse(format!(
                "the id `{id}` may have only letters, digits, `-`, `_` and `.`"
            ));
        }
        if super::native::find(&id).is_some() {
            return refuse(format!("the id `{id}` belongs to a built-in meter"));
        }
        let root = folder.canonicalize().map_err(Error::file("read", folder))?;
        let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let entry = root.join(&fields.entry);
        let is_inside = fields.entry.components().all(goes_down)
            && entry.canonicalize().is_ok_and(|real| real.starts_with(&root) && real.is_file());
        let shown = fields.entry.display();
        if !is_inside {
            return refuse(format!("the entry `{shown}` is not a file inside the meter's folder"));
        }
        if !flowsmith_host::is_executable(&entry) {
            return refuse(format!("the entry `{shown}` is not executable; run `chmod +x` on it"));
        }
        let seconds =
            fields.refresh_sec.map(|it| it.clamp(MIN_REFRESH_SECONDS, MAX_REFRESH_SECONDS));
        let line = |text: String| text::one_line(&text, 300);
        let name = Some(line(fields.name)).filter(|name| !name.is_empty());
        let view = MeterView {
            name: name.unwrap_or_else(|| id.clone()),
            id,
            provider: fields.provider.map(line),
            version: fields.version.map(line),
            description: fields.description.map(line),
            built_in: false,
            installed: false,
            refresh_seconds: seconds.map_or(DEFAULT_REFRESH_SECONDS, |seconds| seconds as u64),
            problem: None,
        };
        Ok(Self { view, folder: root, entry })
    }
}

/// Stands in a list for the meter in `folder`, whose manifest is at fault.
pub(super) fn broken(folder: &Path, problem: String) -> MeterView {
    let id = text::one_line(&folder.file_name().unwrap_or_default().to_string_lossy(), 200);
    MeterView {
        name: id.clone(),
        id,
        provider: None,
        version: None,
        description: None,
        built_in: false,
        installed: false,
        refresh_seconds: DEFAULT_REFRESH_SECONDS,
        problem: Some(problem),
    }
}
