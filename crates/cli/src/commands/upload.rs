//! Carries this machine's files to the host that a message goes to.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::{
    method::{AttachmentUpload, SessionSend},
    rpc::Error,
};

use crate::{
    Result,
    context::Context,
    target,
    ui::{Live, Text, Tone},
};

/// The daemon's own limits, which are better met before the upload than after it.
const MAX_FILES: usize = 32;
const MAX_BYTES: u64 = 100 << 20;
/// The most that a dropped link makes us send again.
const PART_BYTES: u64 = 512 << 10;

/// For another host, replaces each attachment with its copy there.
pub async fn attachments(cx: &mut Context<'_>, message: &mut SessionSend) -> Result<()> {
    if target::host().is_none() {
        return Ok(());
    }
    if message.attachments.len() > MAX_FILES {
        return Err(Error::invalid(format!("a message has at most {MAX_FILES} attachments")));
    }
    let sizes: Vec<_> = message.attachments.iter().map(|path| size(path)).collect::<Result<_>>()?;
    for (path, size) in message.attachments.iter_mut().zip(sizes) {
        *path = upload(cx, path, size).await?;
    }
    Ok(())
}

fn size(path: &Path) -> Result<u64> {
    match path.metadata().map_err(|error| cannot(path, error))? {
        found if found.is_file() && found.len() <= MAX_BYTES => Ok(found.len()),
        _ => Err(cannot(path, "it is not a file of up to 100 MiB")),
    }
}

async fn upload(cx: &mut Context<'_>, path: &Path, size: u64) -> Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut file = File::open(path).map_err(|error| cannot(path, error))?;
    let (mut append, mut sent, mut live) = (None, 0, Live::default());
    loop {
        let mut part = Vec::new();
        let read = file.by_ref().take(PART_BYTES).read_to_end(&mut part);
        let length = read.map_err(|error| cannot(path, error))? as u64;
        let base64 = BASE64_STANDARD.encode(part);
        let copy =
            cx.daemon.call(&AttachmentUpload { name: name.to_string(), base64, append }).await?;
        if length < PART_BYTES {
            return Ok(copy);
        }
        sent += length;
        append = Some((copy, sent));
        if cx.out.can_draw {
            live.show(&Text::of(
                Tone::Dim,
                format!("Sending {name}: {}%", sent * 100 / size.max(sent)),
            ));
        }
    }
}

fn cannot(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot attach {}: {why}", path.display()))
        .hint("An attachment is a file of this machine. Name the host's own files in the message.")
}
