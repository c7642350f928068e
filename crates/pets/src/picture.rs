//! Tells what a picture is from its bytes, never from its name. Only the browser decodes it.

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::method::{PetKind, PetPicture};
use imagesize::{ImageSize, ImageType};
use sha2::{Digest, Sha256};

use crate::{Error, MAX_BYTES, Result};

const MAX_SIDE: usize = 4096;
const CELL: (usize, usize) = (192, 208);
const COLUMNS: usize = 8;
/// Without and with the two rows of gazes.
const ROWS: [usize; 2] = [9, 11];

#[derive(Debug)]
pub(crate) struct Picture {
    pub bytes: Vec<u8>,
    pub kind: PetKind,
    media_type: &'static str,
    size: ImageSize,
}

impl Picture {
    /// One with exactly a sheet's size is taken for a sheet.
    pub fn check(label: &str, bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::too_large(label));
        }
        let has = |end: &[u8]| bytes.windows(end.len()).rev().any(|it| it == end);
        let (media_type, is_whole) = match imagesize::image_type(&bytes) {
            Ok(ImageType::Png) => ("image/png", has(b"IEND\xae\x42\x60\x82")),
            Ok(ImageType::Jpeg) => ("image/jpeg", has(b"\xff\xd9")),
            Ok(ImageType::Gif) => ("image/gif", has(b"\0;")),
            Ok(ImageType::Webp) => {
                let declared = bytes[4..].first_chunk().map(|&it| u32::from_le_bytes(it) as usize);
                ("image/webp", declared.is_some_and(|length| length <= bytes.len() - 8))
            }
            _ => return Err(Error::invalid(label, what_else(&bytes))),
        };
        let size = imagesize::blob_size(&bytes).ok();
        let Some(size) = size.filter(|it| is_whole && it.width > 0 && it.height > 0) else {
            return Err(Error::invalid(label, "the image is damaged or cut short"));
        };
        let ImageSize { width, height } = size;
        if width.max(height) > MAX_SIDE {
            let problem = format!("it is {width} × {height} px, and a side may be {MAX_SIDE}");
            return Err(Error::invalid(label, problem));
        }
        let is_sheet = width == COLUMNS * CELL.0 && is_grid(size);
        let kind = if is_sheet { PetKind::Sprites } else { PetKind::Image };
        Ok(Self { bytes, kind, media_type, size })
    }

    /// A pack's sheet may be drawn at any scale.
    pub fn into_sheet(self, label: &str) -> Result<Self> {
        if is_grid(self.size) {
            return Ok(Self { kind: PetKind::Sprites, ..self });
        }
        let ImageSize { width, height } = self.size;
        let problem = format!(
            "it is {width} × {height} px, and a sprite sheet is 1536 × 2288 or 1536 × 1872, or a scaled copy"
        );
        Err(Error::invalid(label, problem))
    }

    pub fn digest(&self) -> String {
        Sha256::digest(&self.bytes).iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn view(&self) -> PetPicture {
        let base64 = BASE64_STANDARD.encode(&self.bytes);
        PetPicture { kind: self.kind, media_type: self.media_type.into(), base64 }
    }
}

fn is_grid(ImageSize { width, height }: ImageSize) -> bool {
    let fits = |rows: usize| {
        height.is_multiple_of(rows) && height / rows * CELL.0 == width / COLUMNS * CELL.1
    };
    width.is_multiple_of(COLUMNS) && ROWS.into_iter().any(fits)
}

fn what_else(bytes: &[u8]) -> &'static str {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).to_lowercase();
    match start {
        _ if bytes.is_empty() => "it is empty",
        it if it.contains("<html") || it.contains("<!doctype html") => {
            "it is a web page, and not the file itself"
        }
        it if it.contains("<svg") => "it is an SVG, which can hold scripts; save it as PNG",
        it if it.starts_with("version https://git-lfs") => "it is only a Git LFS pointer",
        _ => "it is not a PNG, WebP, GIF or JPEG image",
    }
}
