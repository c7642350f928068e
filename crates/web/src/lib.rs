//! The files of the cockpit and the phone app, built from `web/` and held compressed in the binary.

mod export;
mod page;
mod serve;

use std::{io::Read, sync::OnceLock};

use flate2::read::GzDecoder;

pub use self::{
    export::{ExportError, export},
    page::Page,
    serve::router,
};

/// In a debug build, names a folder that stands in for the embedded files.
pub const FOLDER_VARIABLE: &str = "FLOWSMITH_WEB_DIR";
/// It signs in as the cockpit does, and so is no part of the phone's site.
const PET: &str = "pet.html";
/// The files here have their content's hash in their names.
const HASHED: &str = "assets/";

/// Each path with its gzip stream.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Whether this build was made without the cockpit.
pub const IS_HEADLESS: bool = cfg!(feature = "headless");

/// The copies for clients that do not take gzip. They are shared, so that many requests cannot fill a public server.
static PLAIN: [OnceLock<Vec<u8>>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];

/// `path` has no leading slash.
fn embedded(path: &str, as_gzip: bool) -> Option<&'static [u8]> {
    let ((_, gzip), plain) = FILES.iter().zip(&PLAIN).find(|((name, _), _)| *name == path)?;
    Some(if as_gzip { gzip } else { plain.get_or_init(|| unpack(gzip)) })
}

fn unpack(gzip: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(gzip).read_to_end(&mut bytes).expect("the build compressed it");
    bytes
}

/// By the path's extension.
fn media_type(path: &str) -> &'static str {
    match path.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "html" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "txt" => "text/plain; charset=utf-8",
        "json" | "map" => "application/json",
        "webmanifest" => "application/manifest+json",
        "wasm" => "application/wasm",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "webp" => "image/webp",
        "ico" => "image/x-icon",
        "woff2" => "font/woff2",
        "woff" => "font/woff",
        _ => "application/octet-stream",
    }
}
