//! Serves a page's files under its policy. They hold no secret, and so need no token.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};

use crate::{HASHED, IS_HEADLESS, PET, Page, embedded, media_type};

const NO_PAGE: &str = "This build of Flowsmith has no cockpit: it was made with the feature \
    `headless`. The protocol is at /rpc.\n";

struct Site {
    page: Page,
    folder: Option<PathBuf>,
}

/// Has only a fallback, so it can be merged with other routes. A debug build serves `folder` in place of its own files.
pub fn router(page: Page, folder: Option<PathBuf>) -> Router {
    let folder = folder.filter(|_| cfg!(debug_assertions));
    Router::new().fallback(get(file)).with_state(Arc::new(Site { page, folder }))
}

async fn file(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Response {
    let path = uri.path().trim_start_matches('/');
    let find = |path| find(site.folder.as_deref(), path, takes_gzip(&headers));
    let entry = site.page.entry();
    let found = match site.page {
        _ if path.is_empty() || Page::is_entry(path) => find(entry),
        // A path that names no file is one of the cockpit's routes. The phone's are in the fragment.
        Page::Cockpit => find(path).or_else(|| find(entry).filter(|_| !path.starts_with(HASHED))),
        Page::Phone => find(path).filter(|_| path != PET),
    };
    let mut response = found.unwrap_or_else(|| {
        let words = if IS_HEADLESS { NO_PAGE } else { "There is no such file.\n" };
        (StatusCode::NOT_FOUND, words).into_response()
    });
    for (name, value) in site.page.headers() {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn find(folder: Option<&Path>, path: &str, takes_gzip: bool) -> Option<Response> {
    let mut response = match folder {
        Some(_) if path.split('/').any(|part| part == "..") => return None,
        Some(folder) => std::fs::read(folder.join(path)).ok()?.into_response(),
        None if takes_gzip => {
            ([(header::CONTENT_ENCODING, "gzip")], embedded(path, true)?).into_response()
        }
        None => embedded(path, false)?.into_response(),
    };
    // The pages, the manifest and the service worker keep their names, so a stored copy would hide an update.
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
