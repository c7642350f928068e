//! Fetches a font's files and reads them. None is kept or served unless its hash is the one known.

use std::{error::Error as _, fs, path::Path, time::Duration};

use flowsmith_protocol::{
    method::{FontFaceView, FontView},
    rpc::Error,
};

use crate::{
    MIRROR_VARIABLE, Result,
    catalogue::{Face, Font, Kind},
    digest, save,
};

const PATIENCE: Duration = Duration::from_secs(30);

impl Face {
    pub(crate) fn read(&self, folder: &Path) -> Option<Vec<u8>> {
        fs::read(folder.join(self.file)).ok().filter(|bytes| digest(bytes) == self.sha256)
    }

    /// Stops reading as soon as there is more than the file should have.
    async fn download(&self, url: &str) -> reqwest::Result<Vec<u8>> {
        let client =
            reqwest::Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE).build()?;
        let mut response = client.get(url).send().await?.error_for_status()?;
        let mut bytes = Vec::new();
        while bytes.len() <= self.bytes as usize
            && let Some(chunk) = response.chunk().await?
        {
            bytes.extend(chunk);
        }
        Ok(bytes)
    }
}

impl Font {
    pub(crate) fn view(&self, folder: &Path) -> FontView {
        let is_there = |face: &Face| {
            fs::metadata(folder.join(face.file)).is_ok_and(|it| it.len() == u64::from(face.bytes))
        };
        let face =
            |face: &Face| FontFaceView { file: face.file.into(), weight: face.weight.into() };
        FontView {
            id: self.id.into(),
            name: self.name.into(),
            is_for_code: self.kind == Kind::Code,
            has_chinese: self.kind == Kind::Chinese,
            bytes: self.faces.iter().map(|face| face.bytes).sum(),
            is_fetched: self.faces.iter().all(is_there),
            faces: self.faces.iter().map(face).collect(),
        }
    }

    /// Fetches the faces that the folder lacks, or has damaged.
    pub(crate) async fn fetch(&self, source: &str, folder: &Path) -> Result<()> {
        let failed = |why: String| {
            Error::failed(format!("cannot fetch {}: {why}", self.name)).hint(format!(
                "Try again, name an installed font, or start the daemon with {MIRROR_VARIABLE} set to a mirror."
            ))
        };
        for face in self.faces.iter().filter(|face| face.read(folder).is_none()) {
            let url =
                format!("{}/{}/files/{}", source.trim_end_matches('/'), self.package, face.file);
            let bytes = face.download(&url).await.map_err(|error| {
                // A mirror's address can hold a password.
                let error = error.without_url();
                let cause = std::iter::successors(error.source(), |&it| it.source()).last();
                failed(cause.map_or_else(|| error.to_string(), ToString::to_string))
            })?;
            if digest(&bytes) != face.sha256 {
                return Err(failed(format!(
                    "{} is not the file that this release knows",
                    face.file
                )));
            }
            save(&folder.join(face.file), &bytes)?;
        }
        Ok(())
    }
}
