//! `shards.set` and `shards.tick`: gives the rules of shards the run's files and their lengths.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use flowsmith_discipline::{
    Faults,
    shard::{self, Files},
};
use flowsmith_engine::run::Found;
use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_protocol::{Shard, rpc::Error};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Job, action::Acted};

#[derive(Deserialize)]
pub(super) struct Set {
    shards: Value,
}

#[derive(Deserialize)]
pub(super) struct Tick {
    shard: Shard,
    report: Value,
}

impl Job {
    pub(super) async fn set_shards(&self, Set { shards }: Set) -> Result<Acted> {
        let (files, _) = self.files().await?;
        let shards = blocking(move || shard::divide(&shards, &files).map_err(failure)).await?;
        Ok((shard::outline(&shards), json!({"shards": shards}), Some(Found::Shards(shards))))
    }

    pub(super) async fn tick_shard(&self, Tick { shard, report }: Tick) -> Result<Acted> {
        let (files, folders) = self.files().await?;
        let lines = move |path: &str| {
            let file = |(prefix, folder): &(String, PathBuf)| {
                Some(folder.join(path.strip_prefix(prefix)?))
            };
            folders.iter().find_map(file).map_or(0, |file| count_lines(&file))
        };
        let shard =
            blocking(move || shard::tick(shard, &report, &files, lines).map_err(failure)).await?;
        let data = json!({"conclusions": shard.conclusions, "leads": shard.leads});
        Ok((shard::findings(&shard), data, Some(Found::Shard(shard))))
    }

    /// The files of the run's own projects, and each project's prefix and folder.
    async fn files(&self) -> Result<(Files, Vec<(String, PathBuf)>)> {
        let own: Vec<_> = self.own_projects().iter().map(|it| &it.spec).collect();
        let (mut paths, mut folders) = (Vec::new(), Vec::new());
        // In place, the record's own files lie among the work.
        let record = self.root.join(flowsmith_engine::run::RECORD_FOLDER);
        for (index, spec) in own.iter().enumerate() {
            let prefix = if own.len() > 1 { format!("{}/", spec.name) } else { String::new() };
            let tree = self.snapshot(index).await?.tree;
            let names =
                self.git().await.repo(&spec.repo).file_names(Some(&tree)).await.explained()?;
            let names = names.iter().filter(|name| !spec.folder.join(name).starts_with(&record));
            paths.extend(names.map(|name| format!("{prefix}{name}")));
            folders.push((prefix, spec.folder.clone()));
        }
        let root = if let [only] = own[..] { &only.folder } else { &self.root };
        let names = own.iter().map(|spec| spec.name.clone()).collect();
        Ok((Files::new(&root.to_string_lossy(), names, paths), folders))
    }
}

fn failure(faults: Faults) -> Error {
    Error::failed(faults.join("\n"))
}

/// A link is not followed, and has none.
fn count_lines(path: &Path) -> usize {
    let is_file = path.symlink_metadata().is_ok_and(|it| it.is_file());
    let Some(Ok(file)) = is_file.then(|| File::open(path)) else { return 0 };
    let mut file = BufReader::new(file);
    std::iter::from_fn(|| file.skip_until(b'\n').ok().filter(|bytes| *bytes > 0)).count()
}
