//! Finds what MoFlo and Claude Code have stored for a project, and imports it. Their files are only read.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_engine::from_yaml;
use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_home::config::{self, UserConfig, read_text};
use flowsmith_inventory::{Site, import::notes};
use flowsmith_memory::share::{Batch, Incoming, MofloSettings};
use flowsmith_protocol::{
    method::{SettingsWrite, Transfer},
    rpc::Error,
};
use serde_json::Value;

use super::{Place, as_typed, first_checkout};
use crate::daemon::Daemon;

const SETTINGS_FILES: [&str; 3] = ["moflo.yaml", "moflo.yml", "moflo.config.json"];
const USUAL_FILES: [&str; 2] = [".moflo/moflo.db", ".moflo/shared/learnings.jsonl"];
const VARIABLES: [&str; 4] =
    ["MOFLO_DURABLE_PATH", "MOFLO_TEAM_ARTIFACT", "MOFLO_HYDRATE_FROM", "MOFLO_SNAPSHOT_TO"];
const NO_RECALL: &str = "memory:\n  recall: 0\n";

impl Daemon {
    /// `path` is one of MoFlo's files, or the folder of a project that has them.
    pub(super) async fn import_moflo(
        self: &Arc<Self>,
        place: &Place,
        path: Option<PathBuf>,
        dry_run: bool,
    ) -> Result<Transfer> {
        let here = place.clone();
        let (batch, settings) = blocking(move || read_moflo(&here, path)).await?;
        let mut report = self.take_in(place, Incoming::Foreign(batch), dry_run).await?;
        report.notes.extend(settings.notes);
        if settings.stops_recall {
            report.notes.push(self.stop_recall(dry_run));
        }
        Ok(report)
    }

    /// Only by adding to the person's settings, so that nothing of theirs is changed.
    fn stop_recall(&self, dry_run: bool) -> String {
        let now = config::text::read(&self.paths);
        let gap = if now.text.is_empty() || now.text.ends_with('\n') { "" } else { "\n" };
        let text = format!("{}{gap}{NO_RECALL}", now.text);
        let is_off = UserConfig::parse(&now.path, &now.text).is_ok_and(|it| it.memory.recall == 0);
        let is_taken = is_off
            || UserConfig::parse(&now.path, &text).is_ok()
                && (dry_run
                    || config::text::write(
                        &self.paths,
                        SettingsWrite { text, digest: now.digest },
                    )
                    .is_ok());
        let (name, file) = ("session_continuity.inject is off", now.path.display());
        if is_taken {
            format!(
                "Setting taken: {name}, so `memory.recall` is 0 in {file}, for all your projects."
            )
        } else {
            format!(
                "Setting not taken: {name}. To have the same, set `memory.recall` to 0 in {file}."
            )
        }
    }

    pub(super) async fn import_claude(
        self: &Arc<Self>,
        place: &Place,
        folder: &Path,
        path: Option<PathBuf>,
        dry_run: bool,
    ) -> Result<Transfer> {
        let site = Site { env: place.env.clone(), folder: folder.into() };
        let mut paths = Vec::from_iter(path);
        if paths.is_empty() {
            for project in [first_checkout(place), &place.top, folder] {
                paths.push(notes::folder(&site, project).explained()?);
            }
            let usual = paths[0].clone();
            paths.dedup();
            paths.retain(|path| path.is_dir());
            if paths.is_empty() {
                return Err(Error::failed(format!(
                    "Claude Code has no notes in {}",
                    usual.display()
                ))
                .hint("If they are elsewhere, name their folder, or set CLAUDE_CONFIG_DIR."));
            }
        }
        let mut found = Vec::new();
        for path in &paths {
            found.push(notes::read(path).await.explained()?);
        }
        let batch = blocking(move || {
            let mut batch = Batch::default();
            for found in found {
                found.problems.iter().for_each(|problem| batch.skip("A note", problem));
                found
                    .notes
                    .into_iter()
                    .for_each(|it| batch.push_note(it.key, it.text, it.changed_at));
            }
            Ok(batch)
        });
        Ok(Transfer {
            paths,
            ..self.take_in(place, Incoming::Foreign(batch.await?), dry_run).await?
        })
    }
}

fn read_moflo(place: &Place, path: Option<PathBuf>) -> Result<(Batch, MofloSettings)> {
    let mut batch = Batch::default();
    let is_settings = |path: &Path| SETTINGS_FILES.iter().any(|name| path.ends_with(name));
    let (tops, git_folder) = match path {
        None => {
            let git = place.checkout.as_ref().map(|it| it.repo().common_dir()).transpose();
            (vec![place.top.clone(), first_checkout(place).into()], git.explained()?)
        }
        Some(path) if path.is_dir() || is_settings(&path) => {
            let is_inner = is_settings(&path) || path.ends_with(".moflo");
            let top = path.parent().filter(|_| is_inner).unwrap_or(&path);
            (vec![top.to_owned()], Some(top.join(".git")))
        }
        Some(file) => {
            let settings = MofloSettings::default();
            batch.push_moflo(&file, &settings).explained()?;
            return Ok((batch, settings));
        }
    };
    let in_tops = |name: &Path| tops.iter().map(|top| top.join(name)).collect::<Vec<_>>();
    let file = SETTINGS_FILES.iter().flat_map(|it| in_tops(it.as_ref())).find(|it| it.exists());
    let mut settings = file.as_deref().map(read_settings).transpose()?.unwrap_or_default();

    let variable =
        |name| place.env.get(OsStr::new(name)).filter(|it| !it.is_empty()).map(PathBuf::from);
    let mut files: Vec<_> = USUAL_FILES.iter().flat_map(|it| in_tops(it.as_ref())).collect();
    files.extend(git_folder.map(|git| git.join("moflo/durable.db")));
    for named in VARIABLES.into_iter().filter_map(variable).chain(settings.sources.clone()) {
        let places =
            if named.starts_with("~") { vec![as_typed(place, &named)] } else { in_tops(&named) };
        if !places.iter().any(|file| file.exists()) {
            settings.notes.push(format!("MoFlo's settings name {named:?}, which does not exist."));
        }
        files.extend(places);
    }
    let mut met = BTreeSet::new();
    files.retain(|file| file.canonicalize().is_ok_and(|real| met.insert(real)));
    if files.is_empty() && file.is_none() {
        return Err(Error::failed(format!("MoFlo has no files in {}", tops[0].display())).hint(
            "Name its moflo.db or learnings.jsonl, or the folder of a project that has them.",
        ));
    }
    // One bad file does not hold back the others, and the import can be repeated.
    let mut failures: Vec<_> = files
        .iter()
        .filter_map(|file| batch.push_moflo(file, &settings).explained().err())
        .collect();
    if failures.len() == files.len() && !files.is_empty() {
        return Err(failures.remove(0));
    }
    failures.iter().for_each(|error| batch.skip("A file", &error.message));
    Ok((batch, settings))
}

/// JSON is YAML too.
fn read_settings(path: &Path) -> Result<MofloSettings> {
    let text = read_text(path)?.unwrap_or_default();
    let file: Option<serde_json::Map<String, Value>> =
        from_yaml(&path.display().to_string(), &text).map_err(|problems| {
            Error::invalid(problems.to_string())
                .hint("Correct it, or name MoFlo's moflo.db to import that without the settings.")
        })?;
    Ok(MofloSettings::read(&file.unwrap_or_default().into()))
}
