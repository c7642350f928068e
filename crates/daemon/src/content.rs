//! A file's bytes as a client can show them.

use std::io::{self, Read};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::FileContent;

const MAX_TEXT_BYTES: usize = 2 << 20;
/// No more of a file than this is looked at.
pub(crate) const MAX_SHOWN_BYTES: u64 = 10 << 20;
/// Git calls a file binary by as much of it.
const SNIFFED_BYTES: usize = 8000;

/// `size` is the length of the whole file.
pub(crate) fn content(file: impl Read, size: u64) -> io::Result<FileContent> {
    let mut bytes = Vec::new();
    file.take(MAX_SHOWN_BYTES).read_to_end(&mut bytes)?;
    if !bytes.iter().take(SNIFFED_BYTES).any(|byte| *byte == 0) {
        bytes.truncate(MAX_TEXT_BYTES);
        let cut = size > bytes.len() as u64;
        return Ok(FileContent::Text { text: String::from_utf8_lossy(&bytes).into(), cut });
    }
    Ok(match infer::get(&bytes).map(|kind| kind.mime_type()) {
        Some(media_type) if media_type.starts_with("image/") && size <= MAX_SHOWN_BYTES => {
            let base64 = BASE64_STANDARD.encode(bytes);
            FileContent::Image { media_type: media_type.into(), base64 }
        }
        _ => FileContent::Binary { bytes: size },
    })
}
