//! Serves the cockpit's files. They hold no secret, and so need no token.

use std::{ffi::OsStr, path::Path, sync::Arc};

use axum::{
    extract::State,
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use flowsmith_web::{File, IS_HEADLESS, media_type};

use crate::daemon::Daemon;

/// In a debug build, a folder that is served in place of the embedded files.
const FOLDER_VARIABLE: &str = "FLOWSMITH_WEB_DIR";
/// The files here have their content's hash in their names.
const HASHED: &str = "assets/";
const PAGE: &str = "index.html";

const NO_COCKPIT: &str = "This build of Flowsmith has no cockpit: it was made with the feature \
    `headless`. The protocol is at /rpc.\n";

/// A path that names no file is one of the page's own routes.
pub(super) async fn file(
    State(daemon): State<Arc<Daemon>>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let path = uri.path().trim_start_matches('/');
    let find = |path| find(&daemon, path, takes_gzip(&headers));
    let found = find(path).or_else(|| find(PAGE).filter(|_| !path.starts_with(HASHED)));
    found.unwrap_or_else(|| {
        let words = if IS_HEADLESS { NO_COCKPIT } else { "There is no such file.\n" };
        (StatusCode::NOT_FOUND, words).into_response()
    })
}

fn find(daemon: &Daemon, path: &str, takes_gzip: bool) -> Option<Response> {
    let folder = daemon.env.get(OsStr::new(FOLDER_VARIABLE)).filter(|_| cfg!(debug_assertions));
    let mut response = match folder {
        Some(_) if path.split('/').any(|part| part == "..") => return None,
        Some(folder) => std::fs::read(Path::new(folder).join(path)).ok()?.into_response(),
        None if takes_gzip => {
            ([(header::CONTENT_ENCODING, "gzip")], File::find(path)?.gzip).into_response()
        }
        None => File::find(path)?.plain().into_response(),
    };
    let caching =
        if path.starts_with(HASHED) { "public, max-age=31536000, immutable" } else { "no-store" };
    for (name, value) in [
        (header::CONTENT_TYPE, media_type(path)),
        (header::CACHE_CONTROL, caching),
        (header::VARY, "Accept-Encoding"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Some(response)
}

fn takes_gzip(headers: &HeaderMap) -> bool {
    let lists = headers.get_all(header::ACCEPT_ENCODING).iter().flat_map(HeaderValue::to_str);
    lists.flat_map(|list| list.split(',')).any(|coding| coding.trim() == "gzip")
}
