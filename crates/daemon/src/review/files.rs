//! Lists and reads a project's files: on disk or, once its worktree is gone, as they were last seen.

use std::{
    fs::{self, File},
    path::Path,
    sync::Arc,
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_git::StoredKind;
use flowsmith_home::is_checkout;
use flowsmith_host::path_from_bytes;
use flowsmith_protocol::{
    FileContent, FolderEntry, FolderView,
    method::{FileList, FileRead},
};

use super::{
    inside::{Inside, is_gits},
    no_such, object,
};
use crate::{
    content::{MAX_SHOWN_BYTES, content},
    daemon::Daemon,
};

const MAX_ENTRIES: usize = 5_000;

impl Daemon {
    /// The paths of the view are relative to the project.
    pub(crate) async fn list_files(
        self: &Arc<Self>,
        FileList { of, project, path }: FileList,
    ) -> Result<FolderView> {
        let (inside, place) = (Inside::folder(&path)?, self.place(of).await?);
        let part = place.part(&project)?;
        let (is_repo, mut entries) = match &part.folder {
            Some(top) => {
                let folder = inside.resolve(top)?.filter(|folder| folder.is_dir());
                let folder = folder.ok_or_else(|| no_such(&project, &format!("folder {path}")))?;
                (is_checkout(&folder), blocking(move || entries_of(&folder)).await?)
            }
            None => {
                let (repo, tree) = (place.git.repo(&part.repo), place.span(part).await?.to);
                let stored = repo.stored_in(&tree, inside.text()).await.explained()?;
                let entries = stored.iter().map(|it| FolderEntry {
                    name: it.path.file_name().unwrap_or_default().to_string_lossy().into(),
                    is_folder: matches!(it.kind, StoredKind::Folder | StoredKind::Submodule),
                    is_repo: it.kind == StoredKind::Submodule,
                });
                (inside.text().is_empty(), entries.collect())
            }
        };
        entries.sort_by_cached_key(|it| (!it.is_folder, it.name.to_lowercase(), it.name.clone()));
        let omitted = entries.len().saturating_sub(MAX_ENTRIES);
        entries.truncate(MAX_ENTRIES);
        let parent = inside.parent().map(|parent| parent.text().into());
        Ok(FolderView { path: inside.text().into(), parent, is_repo, entries, omitted })
    }

    pub(crate) async fn read_file(self: &Arc<Self>, params: FileRead) -> Result<FileContent> {
        let FileRead { of, project, path, tree } = params;
        let (inside, place) = (Inside::file(&path)?, self.place(of).await?);
        let part = place.part(&project)?;
        let missing = || no_such(&project, &format!("file {path}"));
        let tree = match (&tree, part.folder.clone()) {
            (Some(tree), _) => object(tree)?.to_owned(),
            (None, None) => place.span(part).await?.to,
            (None, Some(top)) => {
                return blocking(move || on_disk(&top, &inside)).await?.ok_or_else(missing);
            }
        };
        let repo = place.git.repo(&part.repo);
        let file = repo.stored(&tree, inside.text()).await.explained()?;
        let file = file
            .filter(|it| matches!(it.kind, StoredKind::File | StoredKind::Link))
            .ok_or_else(missing)?;
        let bytes = repo.read_stored(&file, MAX_SHOWN_BYTES).await.explained()?;
        if file.kind == StoredKind::Link {
            return Ok(FileContent::Link { target: path_from_bytes(&bytes) });
        }
        content(&bytes[..], file.size).explained()
    }
}

/// A link counts as a file, wherever it leads.
fn entries_of(folder: &Path) -> Result<Vec<FolderEntry>> {
    let entry = |child: fs::DirEntry| {
        let is_folder = child.file_type().is_ok_and(|kind| kind.is_dir());
        let name = child.file_name().to_string_lossy().into_owned();
        FolderEntry { is_repo: is_folder && is_checkout(&child.path()), name, is_folder }
    };
    let children = folder.read_dir().cannot("list", folder)?.flatten();
    Ok(children.map(entry).filter(|entry| !is_gits(&entry.name)).collect())
}

/// `None` for anything but a file or a link. Reading a pipe would never end.
fn on_disk(top: &Path, inside: &Inside) -> Result<Option<FileContent>> {
    let Some(folder) = inside.parent().map(|it| it.resolve(top)).transpose()?.flatten() else {
        return Ok(None);
    };
    let path = folder.join(Path::new(inside.text()).file_name().unwrap_or_default());
    let read = match path.symlink_metadata() {
        Ok(found) if found.is_symlink() => {
            fs::read_link(&path).map(|target| FileContent::Link { target })
        }
        Ok(found) if found.is_file() => {
            File::open(&path).and_then(|file| content(file, found.len()))
        }
        _ => return Ok(None),
    };
    read.map(Some).cannot("read", &path)
}
