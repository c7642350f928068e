//! The probes of the databases, the indexes and the embedding model. They read every byte, and write none.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_git::Git;
use flowsmith_home::{ModelSource, places};
use flowsmith_index::{Lag, Place};
use flowsmith_protocol::{
    method::Health::{Failed, Warning},
    rpc::Error,
};
use flowsmith_routing::Learned;
use flowsmith_store::{Condition, examine, open_untouched};
use flowsmith_text::{Embedder, MODEL_BYTES, MODEL_NAME, has_model};

use crate::{
    Doctor,
    cure::Cure,
    finding::{Finding, count},
    home::FIX,
};

const RESTORE_MAIN: &str = "It holds your runs and chats, so it is left alone. Stop the daemon, and move it aside with \
    its -wal and -shm files. Then put a backup in its place, or let Flowsmith start afresh: branches and worktrees stay.";
const RESTORE_MEMORY: &str = "It holds a project's learnings, so it is left alone. Stop the daemon, and move it aside with \
    its -wal and -shm files. Then run `flowsmith memory restore` with a backup, or `flowsmith memory team-import`.";
const RESTORE_ROUTING: &str = "It holds what routing has learned, so it is left alone. Upgrade Flowsmith if the file \
    is newer, or move it aside to begin afresh.";

fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.cannot("list", folder)?,
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    Ok(paths)
}

/// `None` if the place has no index.
pub fn lag(place: &Place) -> Result<Option<Lag>> {
    if !place.database.exists() {
        return Ok(None);
    }
    place.lag(open_untouched(&place.database).explained()?).explained()
}

impl Doctor {
    pub(crate) async fn databases(&self) -> Result<Vec<Finding>> {
        let paths = self.paths.clone();
        blocking(move || {
            let main = Some(paths.database()).filter(|it| it.exists());
            let main = main.map(|path| (path, flowsmith_store::FORMAT, RESTORE_MAIN));
            let memories = files_in(&paths.memories(), "db")?.into_iter();
            let memories = memories.map(|path| (path, flowsmith_memory::FORMAT, RESTORE_MEMORY));
            let (mut findings, mut sound) = (Vec::new(), 0);
            for (path, newest, remedy) in main.into_iter().chain(memories) {
                let (name, condition) = (path.display(), flowsmith_host::can_write(&path).cannot("write", &path));
                match condition.and_then(|()| examine(&path).explained()) {
                    Ok(Condition::Sound(format)) if format <= newest => sound += 1,
                    Ok(Condition::Sound(format)) => {
                        let seen = format!("{name} has format {format}, and this Flowsmith reads up to {newest}");
                        findings.push(Finding::new(Failed, seen, "Upgrade Flowsmith."));
                    }
                    Ok(Condition::Damaged(why)) => findings.push(Finding::new(Failed, format!("{name} is damaged: {why}"), remedy)),
                    Err(error) => findings.push(Finding::of(Failed, error, "Check that it is a file of your own, and that no other program has it locked.")),
                }
            }
            for path in files_in(&paths.routing(), "json")? {
                let text = std::fs::read_to_string(&path).map_err(|error| error.to_string());
                match text.and_then(|text| Learned::from_json(&text).map_err(|it| it.to_string())) {
                    Ok(_) => sound += 1,
                    Err(why) => {
                        let seen = format!("{} cannot be read: {why}", path.display());
                        findings.push(Finding::new(Failed, seen, RESTORE_ROUTING));
                    }
                }
            }
            match sound {
                0 if findings.is_empty() => findings.push(Finding::skipped("there is none yet")),
                0 => {}
                _ => findings.push(Finding::ok(format!("{} read whole, with no damage", count(sound, "database")))),
            }
            Ok(findings)
        })
        .await
    }

    pub(crate) async fn index(&self) -> Result<Vec<Finding>> {
        let git = Git::new(self.host.clone(), self.env.clone());
        let own = self.folder.iter().flat_map(|it| places(&self.paths, &git, it, &self.env));
        let (own, indexes) = (Vec::from_iter(own.map(|(_, place)| place)), self.paths.indexes());
        blocking(move || {
            let (mut findings, mut unusable, all) =
                (Vec::new(), Vec::new(), files_in(&indexes, "db")?);
            for path in &all {
                match examine(path).explained() {
                    Ok(Condition::Sound(_)) => continue,
                    Ok(Condition::Damaged(why)) => {
                        let seen = format!("{} is damaged: {why}", path.display());
                        let remedy = format!("{FIX} The next search makes it anew.");
                        findings.push(
                            Finding::new(Failed, seen, remedy)
                                .cured_by(Cure::DropIndex(path.clone())),
                        );
                    }
                    Err(error) => findings.push(Finding::unchecked(error)),
                }
                unusable.push(path);
            }
            for place in own.iter().filter(|place| !unusable.contains(&&place.database)) {
                let root = place.root.display();
                findings.push(match lag(place) {
                    Ok(None) => {
                        Finding::skipped(format!("{root} has none; the first search makes it"))
                    }
                    Ok(Some(Lag { files, behind: 0 })) => {
                        Finding::ok(format!("{} of {root}, all current", count(files, "file")))
                    }
                    Ok(Some(Lag { files, behind })) => Finding::ok(format!(
                        "{} of {root}; the next search reads {}",
                        count(files, "file"),
                        count(behind, "change")
                    )),
                    Err(error) => Finding::unchecked(error),
                });
            }
            match all.len() {
                _ if !findings.is_empty() => {}
                0 => findings.push(Finding::skipped("there is none yet")),
                sound => findings.push(Finding::ok(format!(
                    "{} read whole, with no damage",
                    count(sound, "index")
                ))),
            }
            Ok(findings)
        })
        .await
    }

    pub(crate) async fn model(&self) -> Result<Vec<Finding>> {
        if !self.config()?.memory.vectors {
            return Ok(vec![Finding::skipped("the settings say to search by keywords alone")]);
        }
        let ModelSource { folder, hub } = ModelSource::of(&self.paths, &self.env);
        let (place, tried) = (folder.display().to_string(), folder.clone());
        let (status, seen) = if has_model(&folder) {
            let embed =
                move || Embedder::load(&tried).and_then(|it| it.embed("doctor")).explained();
            match blocking(embed).await {
                Ok(_) => {
                    return Ok(vec![Finding::ok(format!("{MODEL_NAME} in {place} made a vector"))]);
                }
                Err(Error { message, .. }) => (Failed, message),
            }
        } else {
            (Warning, format!("{MODEL_NAME} is not in {place}, so search goes by keywords alone"))
        };
        Ok(vec![match hub {
            Some(hub) => {
                let remedy = format!(
                    "Run `flowsmith doctor --fix`, which downloads {} MB. HF_ENDPOINT names a mirror.",
                    MODEL_BYTES.div_ceil(1_000_000)
                );
                Finding::new(status, seen, remedy).cured_by(Cure::FetchModel { hub, folder })
            }
            None => Finding::new(
                status,
                seen,
                "Put tokenizer.json and onnx/model_quantized.onnx in FLOWSMITH_MODEL_DIR, or unset it.",
            ),
        }])
    }
}
