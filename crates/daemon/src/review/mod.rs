//! Shows what has changed in a workspace, a run or a chat's folder. It looks only when asked, and takes no lock of git's.

mod files;
mod find;
mod inside;
mod place;

use std::sync::Arc;

use flowsmith_failure::{Explained, Result};
use flowsmith_git::is_object_id;
use flowsmith_protocol::{
    FileDiff, ProjectChanges,
    method::{ChangeDiff, ChangeList},
    rpc::{Error, Reason},
};
use futures_util::future::join_all;

use self::{
    inside::Inside,
    place::{Part, Place},
};
use crate::daemon::Daemon;

const MAX_FILES: usize = 5_000;
const USUAL_CONTEXT: u32 = 3;

impl Daemon {
    pub(crate) async fn list_changes(
        self: &Arc<Self>,
        ChangeList { of }: ChangeList,
    ) -> Result<Vec<ProjectChanges>> {
        let place = self.place(of).await?;
        Ok(join_all(place.parts.iter().map(|part| changes(&place, part))).await)
    }

    pub(crate) async fn file_diff(self: &Arc<Self>, params: ChangeDiff) -> Result<FileDiff> {
        let ChangeDiff { of, project, from, to, path, old_path, context } = params;
        let (from, to) = (object(&from)?, object(&to)?);
        let (old, new) = (Inside::file(old_path.as_ref().unwrap_or(&path))?, Inside::file(&path)?);
        let place = self.place(of).await?;
        let repo = place.git.repo(&place.part(&project)?.repo);
        let diff =
            repo.file_diff((from, old.text()), (to, new.text()), context.unwrap_or(USUAL_CONTEXT));
        diff.await.explained()?.ok_or_else(|| no_such(&project, &path))
    }
}

/// One project's trouble does not hide the changes of the others.
async fn changes(place: &Place, part: &Part) -> ProjectChanges {
    let mut listed = ProjectChanges {
        project: part.name.clone(),
        path: part.folder.clone(),
        from: String::new(),
        to: String::new(),
        file_count: 0,
        added: 0,
        removed: 0,
        files: Vec::new(),
        behind: 0,
        left_out: Vec::new(),
        problem: None,
    };
    let look = async {
        let span = place.span(part).await?;
        let files = place.git.repo(&part.repo).changed(&span.from, &span.to).await.explained()?;
        Ok::<_, Error>((span, files))
    };
    match look.await {
        Ok((span, mut files)) => {
            (listed.from, listed.to, listed.behind) = (span.from, span.to, span.behind);
            listed.left_out = span.left_out;
            listed.file_count = files.len();
            listed.added = files.iter().filter_map(|file| file.change.added).sum();
            listed.removed = files.iter().filter_map(|file| file.change.removed).sum();
            files.truncate(MAX_FILES);
            listed.files = files;
        }
        Err(error) => listed.problem = Some(error.message),
    }
    listed
}

fn object(id: &str) -> Result<&str> {
    if is_object_id(id) {
        return Ok(id);
    }
    Err(Error::invalid("that is not the id of a git object").hint("Take it from `change/list`."))
}

fn no_such(project: &str, path: &str) -> Error {
    Error::new(Reason::NotFound, format!("{project} has no {path}"))
}
