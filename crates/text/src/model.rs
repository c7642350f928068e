//! The model's two files: reading and downloading them. Neither is used unless its hash is the one known.

use std::{fs, io::Write, path::Path, time::Duration};

use sha2::{Digest, Sha256};

use crate::{Error, Result};

pub const MODEL_NAME: &str = "all-MiniLM-L6-v2";
pub const MODEL_BYTES: u64 = TOKENIZER.size + WEIGHTS.size;

const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct ModelFile {
    path: &'static str,
    size: u64,
    sha256: &'static str,
}

pub(crate) const TOKENIZER: ModelFile = ModelFile {
    path: "tokenizer.json",
    size: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

pub(crate) const WEIGHTS: ModelFile = ModelFile {
    path: "onnx/model_quantized.onnx",
    size: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

impl ModelFile {
    fn is(&self, bytes: &[u8]) -> bool {
        String::from_iter(Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")))
            == self.sha256
    }

    pub(crate) fn read(&self, folder: &Path) -> Result<Vec<u8>> {
        let path = folder.join(self.path);
        let bytes = fs::read(&path).map_err(Error::file("read", &path))?;
        if self.is(&bytes) { Ok(bytes) } else { Err(Error::Mismatch(path.display().to_string())) }
    }

    fn save(&self, folder: &Path, bytes: &[u8]) -> Result<()> {
        let path = folder.join(self.path);
        let write = || {
            let parent = path.parent().unwrap_or(folder);
            fs::create_dir_all(parent)?;
            let mut file = tempfile::NamedTempFile::new_in(parent)?;
            file.write_all(bytes)?;
            Ok(file.persist(&path).map(drop)?)
        };
        write().map_err(Error::file("write", &path))
    }
}

/// Whether the folder has both files. Their content is checked when they are loaded.
pub fn has_model(folder: &Path) -> bool {
    [TOKENIZER, WEIGHTS].iter().all(|file| folder.join(file.path).is_file())
}

/// Fetches what the folder lacks from a Hugging Face hub. `progress` is told the bytes so far.
pub async fn download(hub: &str, folder: &Path, progress: impl Fn(u64)) -> Result<()> {
    let client =
        reqwest::Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE).build()?;
    let mut done = 0;
    for file in [TOKENIZER, WEIGHTS] {
        if file.read(folder).is_err() {
            let url = format!(
                "{}/Xenova/{MODEL_NAME}/resolve/main/{}",
                hub.trim_end_matches('/'),
                file.path
            );
            let mut response = client.get(&url).send().await?.error_for_status()?;
            let mut bytes = Vec::with_capacity(file.size as usize);
            while bytes.len() as u64 <= file.size
                && let Some(chunk) = response.chunk().await?
            {
                bytes.extend(chunk);
                progress(done + bytes.len() as u64);
            }
            if !file.is(&bytes) {
                return Err(Error::Mismatch(format!("the download of {}", file.path)));
            }
            file.save(folder, &bytes)?;
        }
        done += file.size;
    }
    Ok(())
}
