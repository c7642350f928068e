//! A run's work as a unified diff. Git writes it to a scratch file, which is read a page at a time.

use std::{
    fs::{self, File},
    io,
    path::Path,
    sync::Arc,
};

use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    EntrantView, RunId,
    method::{DiffPage, RunDiff},
    rpc::Error,
};

use crate::{daemon::Daemon, logs::text_page};

impl Daemon {
    pub(crate) async fn diff(
        self: &Arc<Self>,
        RunDiff { run, cursor, binary, entrant }: RunDiff,
    ) -> Result<DiffPage> {
        let parse = |cursor: &str| {
            let (name, offset) = cursor.split_once(':')?;
            Some((uuid::Uuid::parse_str(name).ok()?, offset.parse().ok()?))
        };
        let (name, offset) = match &cursor {
            Some(cursor) => {
                parse(cursor).ok_or_else(|| Error::invalid("that is not a diff's cursor"))?
            }
            None => (uuid::Uuid::new_v4(), 0),
        };
        let path = self.paths.diffs().join(format!("{run}-{name}"));
        if cursor.is_none() {
            let entrants = self.core.lock().run_view(run)?.entrants;
            let only = entrant_of(run, entrants, entrant.as_deref())?;
            self.write_diff_of(run, only.as_ref(), None, binary, &path).await?;
        }
        let read = || -> io::Result<_> {
            let mut file = File::open(&path)?;
            let (text, end) = text_page(&mut file, offset, false)?;
            if end < file.metadata()?.len() {
                return Ok(DiffPage { text, next: Some(format!("{name}:{end}")) });
            }
            fs::remove_file(&path)?;
            Ok(DiffPage { text, next: None })
        };
        read().cannot("read", &path)
    }

    /// As work in `folder` sees it: in a task's own worktree, that project's part is the task's changes.
    pub(crate) async fn write_diff(
        self: &Arc<Self>,
        run: RunId,
        folder: &Path,
        path: &Path,
    ) -> Result<()> {
        self.write_diff_of(run, None, Some(folder), false, path).await
    }

    async fn write_diff_of(
        self: &Arc<Self>,
        run: RunId,
        entrant: Option<&EntrantView>,
        folder: Option<&Path>,
        binary: bool,
        path: &Path,
    ) -> Result<()> {
        let job = self.inspect(run)?;
        let mut whole = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| File::create(path))
            .cannot("write", path)?;
        let part = path.with_extension("part");
        for (project, index) in
            job.own_projects().iter().zip(job.copies_for(folder.unwrap_or(&job.root)))
        {
            let name = &project.spec.name;
            let prefix = match entrant.map(|it| &it.projects) {
                Some(own) if !own.contains(name) => continue,
                Some(own) => name.rsplit_once('@').map(|it| it.0).filter(|_| own.len() > 1),
                None => (job.own_projects().len() > 1).then_some(name.as_str()),
            };
            let Some((from, to)) = job.span(index).await? else { continue };
            job.git()
                .await
                .repo(&project.spec.repo)
                .write_diff(&from, &to, prefix, binary, &part)
                .await
                .explained()?;
            File::open(&part)
                .and_then(|mut part| io::copy(&mut part, &mut whole))
                .cannot("write", path)?;
            fs::remove_file(&part).cannot("remove", &part)?;
        }
        Ok(())
    }
}

/// The one that is named, or else the winner.
fn entrant_of(
    run: RunId,
    all: Vec<EntrantView>,
    name: Option<&str>,
) -> Result<Option<EntrantView>> {
    let Some(name) = name.map(str::trim) else { return Ok(all.into_iter().find(|it| it.won)) };
    if all.is_empty() {
        return Err(Error::invalid(format!("{run} is no race, and has no entrants")));
    }
    let names: Vec<_> = all.iter().map(|it| it.name.as_str()).collect();
    let unknown = Error::invalid(format!("{run} has no entrant \"{name}\""))
        .hint(format!("It has {}.", names.join(", ")));
    let is_it = |it: &EntrantView| {
        it.name.eq_ignore_ascii_case(name) || it.rank.is_some_and(|rank| name.parse() == Ok(rank))
    };
    all.into_iter().find(is_it).map(Some).ok_or(unknown)
}
