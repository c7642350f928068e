//! Files that go with a message. A client that shares no disk with the daemon uploads them first; sending copies
//! them to where the session's agents can read them. Each is alone in a folder, so its name can be any name.

use std::{
    fs::{self, File},
    io::{Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    FileContent,
    method::{AttachmentRead, AttachmentUpload},
    rpc::{Error, Reason},
};

use crate::{auth::new_token, content::content, daemon::Daemon};

const MAX_ATTACHMENTS: usize = 32;
const MAX_ATTACHMENT_BYTES: u64 = 100 << 20;
/// Of all uploads that wait to be sent. It holds the largest message.
const MAX_UNSENT_BYTES: u64 = 4 << 30;
const MAX_NAME_BYTES: usize = 200;
/// How long a draft keeps its files.
const KEPT_UNSENT: Duration = Duration::from_hours(7 * 24);
const ATTACHED: &str = "attached";

impl Daemon {
    fn uploads(&self) -> PathBuf {
        self.paths.home.join("uploads")
    }

    /// The file that `path` leads to, if that is an upload.
    fn as_upload(&self, path: &Path) -> Option<PathBuf> {
        let file = path.canonicalize().ok().filter(|file| file.is_file())?;
        (file.ancestors().nth(2)? == self.uploads()).then_some(file)
    }

    fn as_attachment(&self, path: &Path) -> Option<PathBuf> {
        let file = path.canonicalize().ok().filter(|file| file.is_file())?;
        let owner = file.ancestors().nth(3)?.file_name()?.to_str()?;
        (file.ancestors().nth(2)? == self.paths.artifacts(owner).join(ATTACHED)).then_some(file)
    }

    pub(crate) fn upload(&self, params: AttachmentUpload) -> Result<PathBuf> {
        let AttachmentUpload { name, base64, append } = params;
        let bytes = BASE64_STANDARD
            .decode(base64)
            .map_err(|error| Error::invalid(format!("the upload is not base64: {error}")))?;
        let (path, offset) = match append {
            Some((path, offset)) => {
                let file = self.as_upload(&path).ok_or_else(|| missing(&path))?;
                let length = file.metadata().cannot("read", &file)?.len();
                if offset > length {
                    let error =
                        format!("the upload has {length} bytes, so no part can begin at {offset}");
                    return Err(Error::invalid(error).hint("Send the parts in order."));
                }
                (file, offset)
            }
            None => (self.uploads().join(&new_token()[..16]).join(plain_name(&name)), 0),
        };
        if offset + bytes.len() as u64 > MAX_ATTACHMENT_BYTES {
            self.drop_uploads(&[path]);
            return Err(Error::invalid("an attachment has at most 100 MiB")
                .hint("Put the file in the project, and name it in the message."));
        }
        if self.sweep_uploads() + bytes.len() as u64 > MAX_UNSENT_BYTES {
            return Err(Error::refused("4 GiB of uploads are waiting to be sent")
                .hint(format!("Send them, or empty {}.", self.uploads().display())));
        }
        // A part that is sent twice lands on itself.
        let write = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            let mut file = File::options().create(true).truncate(false).write(true).open(&path)?;
            file.seek(SeekFrom::Start(offset))?;
            file.write_all(&bytes)
        };
        write().cannot("write", &path)?;
        Ok(path)
    }

    /// Removes the uploads that were never sent, and returns the size of those that still may be.
    pub(crate) fn sweep_uploads(&self) -> u64 {
        let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
        let mut bytes = 0;
        for folder in entries(self.uploads()) {
            let age = folder
                .metadata()
                .and_then(|it| it.modified())
                .ok()
                .and_then(|at| at.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_UNSENT) {
                // What will not go is tried again next time.
                let _ = fs::remove_dir_all(folder.path());
            }
            bytes +=
                entries(folder.path()).flat_map(|it| it.metadata()).map(|it| it.len()).sum::<u64>();
        }
        bytes
    }

    /// Removes those of `files` that are uploads. A sweep gets any that stay.
    pub(crate) fn drop_uploads(&self, files: &[PathBuf]) {
        for file in files.iter().filter_map(|file| self.as_upload(file)) {
            let _ = file.parent().map(fs::remove_dir_all);
        }
    }

    pub(crate) fn read_attachment(
        &self,
        AttachmentRead { path }: AttachmentRead,
    ) -> Result<FileContent> {
        let file = self.as_upload(&path).or_else(|| self.as_attachment(&path));
        let file = file.ok_or_else(|| missing(&path))?;
        let read = || content(File::open(&file)?, file.metadata()?.len());
        read().cannot("read", &file)
    }

    /// Copies files to where the owner's agents can read them, as they are now.
    pub(crate) async fn attach(&self, owner: &str, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        if files.len() > MAX_ATTACHMENTS {
            return Err(Error::invalid(format!(
                "a message has at most {MAX_ATTACHMENTS} attachments"
            )));
        }
        let mut copies = Vec::new();
        for file in files {
            if file.starts_with(self.uploads()) && !file.exists() {
                return Err(missing(file));
            }
            let found = file
                .metadata()
                .cannot("attach", file)
                .map_err(|error| Error::invalid(error.message))?;
            if !found.is_file() || found.len() > MAX_ATTACHMENT_BYTES {
                return Err(Error::invalid(format!(
                    "cannot attach {}: it is not a file of up to 100 MiB",
                    file.display()
                )));
            }
            let folder = self.paths.artifacts(owner).join(ATTACHED).join(&new_token()[..8]);
            copies.push(folder.join(file.file_name().unwrap_or_default()));
        }
        for (file, copy) in files.iter().zip(&copies) {
            fs::create_dir_all(copy.parent().unwrap_or(Path::new("/"))).cannot("write", copy)?;
            tokio::fs::copy(file, copy).await.cannot("attach", file)?;
        }
        Ok(copies)
    }
}

fn missing(path: &Path) -> Error {
    Error::new(Reason::NotFound, format!("there is no upload or attachment {}", path.display()))
        .hint("Attach the file again. An upload is kept until it is sent, for up to a week.")
}

/// A file's name with no folder in it. A long one keeps its end, which tells its type.
fn plain_name(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || "/\\".contains(c), "_");
    match flowsmith_engine::tail(name.trim(), MAX_NAME_BYTES) {
        "" | "." | ".." => "file".into(),
        name => name.into(),
    }
}
