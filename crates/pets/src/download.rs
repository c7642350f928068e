//! Fetches a pet from a web address. A message shows no password and no query.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use reqwest::{Client, Url};

use crate::{
    Error, MAX_BYTES, Pack, Result, blocking,
    manifest::{self, Manifest},
    pack::Names,
};

const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) async fn fetch(address: &str) -> Result<Pack> {
    let url = Url::parse(address.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Error::invalid("the address", "it is no http or https URL"))?;
    let client = Client::builder()
        .timeout(PATIENCE)
        .referer(false)
        .https_only(url.scheme() == "https")
        .user_agent(concat!("flowsmith/", env!("CARGO_PKG_VERSION")))
        .build()
        .map_err(|error| failure(&url, error))?;
    let (file, label, bytes) = (segment(&url, 0), label_of(&url), get(&client, &url).await?);
    if !file.eq_ignore_ascii_case(manifest::FILE) || bytes.trim_ascii_start().starts_with(b"<") {
        return blocking(move || Pack::of_file(&label, &file, bytes)).await;
    }
    let manifest = Manifest::parse(&label, &bytes)?;
    let mut sheet = url.clone();
    // Each name is escaped, so none can lead out of the manifest's folder.
    sheet.path_segments_mut().expect("an http URL has a path").pop().extend(manifest.sheet());
    let names = Names::of(&manifest, &segment(&url, 1));
    Pack::of_sheet(names, &label_of(&sheet), get(&client, &sheet).await?)
}

async fn get(client: &Client, url: &Url) -> Result<Vec<u8>> {
    let mut response = client.get(url.clone()).send().await.map_err(|it| failure(url, it))?;
    if !response.status().is_success() {
        let problem = format!("the server answered {}", response.status());
        return Err(Error::Download { url: label_of(url), problem });
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|it| failure(url, it))? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_BYTES {
            return Err(Error::too_large(&label_of(url)));
        }
    }
    Ok(bytes)
}

fn segment(url: &Url, from_end: usize) -> String {
    let segment = url.path().rsplit('/').nth(from_end).unwrap_or_default();
    percent_decode_str(segment).decode_utf8_lossy().into()
}

fn label_of(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn failure(url: &Url, error: reqwest::Error) -> Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    let problem = causes.last().map(ToString::to_string).unwrap_or_default();
    Error::Download { url: label_of(url), problem }
}
