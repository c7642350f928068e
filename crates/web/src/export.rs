//! Writes the phone app as a static site. Never changes or removes a file that an export did not write.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{FILES, HASHED, PET, Page, unpack};

const RECORD: &str = ".flowsmith-app.json";
const FORMAT: u32 = 1;
const INDEX: &str = "index.html";

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("this build of Flowsmith has no phone app")]
    NoApp,
    #[error("{} is not as an export left it, and would be overwritten", .0.display())]
    Foreign(PathBuf),
    #[error("{} is damaged, or from a later Flowsmith", .0.display())]
    Record(PathBuf),
    #[error("cannot {verb} {}", path.display())]
    File { verb: &'static str, path: PathBuf, source: io::Error },
}

type Result<T> = std::result::Result<T, ExportError>;

fn cannot(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> ExportError {
    move |source| ExportError::File { verb, path: path.into(), source }
}

/// What exports wrote here, as paths with their SHA-256.
#[derive(Deserialize, Serialize)]
struct Record {
    version: u32,
    files: BTreeSet<(String, String)>,
}

/// Gives the number of files. An export that is cut short leaves a working site, and the next one completes it.
/// A debug build takes the files from `folder`.
pub fn export(target: &Path, folder: Option<&Path>) -> Result<usize> {
    let site = site(folder.filter(|_| cfg!(debug_assertions)))?;
    let new: BTreeSet<_> = site.iter().map(|(name, bytes)| (name.clone(), digest(bytes))).collect();
    let ours = &read_record(target)? | &new;
    let is_ours = |name: &String| {
        let is_file = in_the_way(target, name).is_none();
        let bytes = is_file.then(|| fs::read(target.join(name)).ok()).flatten();
        bytes.is_some_and(|bytes| ours.contains(&(name.clone(), digest(&bytes))))
    };
    for name in site.keys() {
        let path = target.join(name);
        let changed = (path.exists() && !is_ours(name)).then_some(path);
        if let Some(foreign) = in_the_way(target, name).or(changed) {
            return Err(ExportError::Foreign(foreign));
        }
    }
    write_record(target, ours.clone())?;
    // What a file names is there before it.
    let mut names: Vec<_> = site.keys().collect();
    names.sort_by_key(|name| (!name.starts_with(HASHED), *name == INDEX));
    names.into_iter().try_for_each(|name| write(target, name, &site[name]))?;
    for (name, _) in ours.iter().filter(|(name, _)| !site.contains_key(name) && is_ours(name)) {
        let path = target.join(name);
        fs::remove_file(&path).map_err(cannot("remove", &path))?;
    }
    write_record(target, new)?;
    Ok(site.len())
}

fn site(folder: Option<&Path>) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut files = BTreeMap::new();
    match folder {
        Some(folder) => gather(folder, "", &mut files).map_err(cannot("read", folder))?,
        None => files.extend(FILES.iter().map(|&(name, gzip)| (name.into(), unpack(gzip)))),
    }
    files.remove(PET);
    let page = files.remove(Page::Phone.entry()).ok_or(ExportError::NoApp)?;
    files.insert(INDEX.into(), with_policy(&String::from_utf8_lossy(&page)).into());
    // For Cloudflare Pages and Netlify.
    let headers = Page::Phone.headers().map(|(name, value)| format!("  {name}: {value}\n"));
    files.insert("_headers".into(), format!("/*\n{}", headers.concat()).into());
    // GitHub Pages would leave out the scripts whose names begin with an underscore.
    files.insert(".nojekyll".into(), Vec::new());
    Ok(files)
}

fn gather(folder: &Path, prefix: &str, files: &mut BTreeMap<String, Vec<u8>>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (format!("{prefix}{}", entry.file_name().display()), entry.path());
        if path.is_dir() {
            gather(&path, &format!("{name}/"), files)?;
        } else {
            files.insert(name, fs::read(path)?);
        }
    }
    Ok(())
}

/// Many static hosts send no headers of ours, so the page carries its policy, but for the rule that only a header can set.
fn with_policy(page: &str) -> String {
    let policy = Page::Phone.policy().replace("frame-ancestors 'none'; ", "");
    let tags = format!(
        r#"<meta http-equiv="Content-Security-Policy" content="{policy}"><meta name="referrer" content="no-referrer">"#
    );
    page.replacen("<head>", &format!("<head>{tags}"), 1)
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A link on the way to a file, or a folder or file where the other belongs.
fn in_the_way(target: &Path, name: &str) -> Option<PathBuf> {
    let parts = Path::new(name).ancestors().filter(|part| !part.as_os_str().is_empty());
    parts.map(|part| target.join(part)).enumerate().find_map(|(above, path)| {
        let found = path.symlink_metadata().ok()?;
        let fits = if above == 0 { found.is_file() } else { found.is_dir() };
        (!fits).then_some(path)
    })
}

fn read_record(target: &Path) -> Result<BTreeSet<(String, String)>> {
    let path = target.join(RECORD);
    let text = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => {
            return Err(ExportError::Foreign(target.into()));
        }
        text => text.map_err(cannot("read", &path))?,
    };
    let stays_inside = |(name, _): &(String, _)| {
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let record = serde_json::from_slice::<Record>(&text).ok();
    let record = record.filter(|it| it.version == FORMAT && it.files.iter().all(stays_inside));
    record.map(|record| record.files).ok_or(ExportError::Record(path))
}

fn write_record(target: &Path, files: BTreeSet<(String, String)>) -> Result<()> {
    let text = serde_json::to_vec(&Record { version: FORMAT, files }).expect("strings are JSON");
    write(target, RECORD, &text)
}

/// Whole or not at all, as the folder may be served meanwhile.
fn write(target: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let (path, draft) = (target.join(name), target.join(".flowsmith-app.part"));
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(target))?;
        // One is there only after an export that was cut short.
        let _ = fs::remove_file(&draft);
        fs::write(&draft, bytes)?;
        fs::rename(&draft, &path)
    };
    write().map_err(cannot("write", &path))
}
