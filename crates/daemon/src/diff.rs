//! A run's work as a unified diff. Git writes it to a scratch file, which is read a page at a time.

use std::{
    fs::{self, File},
    io,
    path::Path,
    sync::Arc,
};

use flowsmith_protocol::{
    RunId,
    method::{DiffPage, RunDiff},
    rpc::Error,
};

use crate::{
    daemon::Daemon,
    failure::{Explained, Result},
    logs::text_page,
};

impl Daemon {
    pub(crate) async fn diff(
        self: &Arc<Self>,
        RunDiff { run, cursor, binary }: RunDiff,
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
            self.write_diff(run, binary, &path).await?;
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

    pub(crate) async fn write_diff(
        self: &Arc<Self>,
        run: RunId,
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
        for (index, project) in job.projects.iter().enumerate() {
            let Some((from, to)) = job.span(index).await? else { continue };
            let prefix = (job.projects.len() > 1).then_some(project.spec.name.as_str());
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
