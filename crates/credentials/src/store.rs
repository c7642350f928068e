//! The encrypted file of credentials, and its key. A file that cannot be opened is never written over.

use std::{collections::BTreeMap, fs, io, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use chacha20poly1305::{
    Key, XChaCha20Poly1305, XNonce,
    aead::{Aead, Generate, KeyInit},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_host::{create_private_dir, keychain_read, keychain_write, write_private};
use flowsmith_protocol::{Timestamp, rpc::Error};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use crate::Vault;

const VERSION: u64 = 1;

static CHANGING: Mutex<()> = Mutex::const_new(());

pub(crate) type Entries = BTreeMap<String, Entry>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) value: String,
    pub(crate) set_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    version: u64,
    key: Keeper,
    nonce: String,
    /// The entries as JSON, under XChaCha20-Poly1305.
    entries: String,
}

/// Where the key is.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Keeper {
    File,
    Keychain,
}

impl Vault<'_> {
    pub(crate) async fn stored_credentials(&self) -> Result<Entries> {
        Ok(self.unseal().await?.map(|(entries, _)| entries).unwrap_or_default())
    }

    pub(crate) async fn change_credentials<T>(
        &self,
        change: impl FnOnce(&mut Entries) -> Result<T>,
    ) -> Result<T> {
        let _alone = CHANGING.lock().await;
        let (mut entries, key) =
            self.unseal().await?.map(|(entries, key)| (entries, Some(key))).unwrap_or_default();
        let result = change(&mut entries)?;
        let (keeper, key) = match key {
            Some(key) => key,
            None => self.first_key().await?,
        };
        let (nonce, plain) = (XNonce::generate(), serde_json::to_vec(&entries).explained()?);
        let entries = XChaCha20Poly1305::new(&key).encrypt(&nonce, plain.as_slice());
        let entries = entries.map_err(|_| Error::failed("cannot encrypt the credentials"))?;
        let (nonce, entries) = (BASE64_STANDARD.encode(nonce), BASE64_STANDARD.encode(entries));
        let sealed = Sealed { version: VERSION, key: keeper, nonce, entries };
        write_private(&self.paths.credentials(), serde_json::to_vec(&sealed).explained()?)
            .explained()?;
        Ok(result)
    }

    async fn unseal(&self) -> Result<Option<(Entries, (Keeper, Key))>> {
        let path = self.paths.credentials();
        let Some(text) = read(&path)? else { return Ok(None) };
        let unreadable = |why: &str| {
            Error::failed(format!("cannot open {}: {why}", path.display()))
                .hint("Put back what it was, or delete that file and set the credentials again.")
        };
        let damaged = || unreadable("it is damaged, or this is not its key");
        let file: serde_json::Value = serde_json::from_str(&text).map_err(|_| damaged())?;
        if file["version"].as_u64().is_some_and(|version| version > VERSION) {
            return Err(unreadable("a newer Flowsmith wrote it").hint("Upgrade Flowsmith."));
        }
        let sealed: Sealed = serde_json::from_value(file).map_err(|_| damaged())?;
        let key = self.key(sealed.key).await?.ok_or_else(|| {
            unreadable(&match sealed.key {
                Keeper::File => {
                    format!("its key {} is gone", self.paths.credential_key().display())
                }
                Keeper::Keychain => "the keychain is locked, or lacks its key".into(),
            })
        })?;
        let open = || {
            let nonce = XNonce::try_from(decode(&sealed.nonce)?.as_slice()).ok()?;
            let plain = XChaCha20Poly1305::new(&key).decrypt(&nonce, &*decode(&sealed.entries)?);
            serde_json::from_slice(&plain.ok()?).ok()
        };
        Ok(Some((open().ok_or_else(damaged)?, (sealed.key, key))))
    }

    async fn key(&self, keeper: Keeper) -> Result<Option<Key>> {
        let text = match keeper {
            Keeper::File => read(&self.paths.credential_key())?,
            Keeper::Keychain => keychain_read(self.host, self.env, &self.paths.mark()).await,
        };
        Ok(text.and_then(|text| Key::try_from(decode(text.trim())?.as_slice()).ok()))
    }

    /// A key that is there already may be that of a file in a backup, and so is kept.
    async fn first_key(&self) -> Result<(Keeper, Key)> {
        for keeper in [Keeper::File, Keeper::Keychain] {
            if let Some(key) = self.key(keeper).await? {
                return Ok((keeper, key));
            }
        }
        let key = Key::generate();
        let text = BASE64_STANDARD.encode(key);
        if keychain_write(self.host, self.env, &self.paths.mark(), &text).await {
            return Ok((Keeper::Keychain, key));
        }
        if !self.paths.settings.exists() {
            create_private_dir(&self.paths.settings).explained()?;
        }
        write_private(&self.paths.credential_key(), text + "\n").explained()?;
        Ok((Keeper::File, key))
    }
}

fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text).ok()
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => {
            let bytes = bytes.cannot("read", path)?;
            Ok(Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()))
        }
    }
}
