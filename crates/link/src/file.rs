//! A private JSON file with a version. One that cannot be understood is reported, and never written over.

use std::{io::ErrorKind, path::PathBuf};

use flowsmith_protocol::rpc::Error;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Result, socket::causes};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub struct File<T> {
    path: PathBuf,
    content: T,
    fault: Option<Error>,
}

impl<T: Clone + Default + Serialize + DeserializeOwned> File<T> {
    pub fn read(path: PathBuf) -> Self {
        let (content, fault) = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => (T::default(), None),
            read => match read.map_err(|error| error.to_string()).and_then(|json| parse(&json)) {
                Ok(content) => (content, None),
                Err(why) => {
                    let error = Error::failed(format!("cannot read {}: {why}", path.display()));
                    let hint = "Mend it, or move it away and pair again. Then run `flowsmith daemon stop`.";
                    (T::default(), Some(error.hint(hint)))
                }
            },
        };
        Self { path, content, fault }
    }

    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Changes nothing unless the change is on the disk.
    pub fn change<R>(&mut self, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        self.check()?;
        let mut next = self.content.clone();
        let result = change(&mut next)?;
        let json = serde_json::to_vec_pretty(&Versioned { version: VERSION, content: &next });
        flowsmith_host::write_private(&self.path, json.expect("it has only text keys"))
            .map_err(|error| Error::failed(causes(&error)))?;
        self.content = next;
        Ok(result)
    }

    /// For what must hold at once, though the disk be full.
    pub fn force(&mut self, change: impl FnOnce(&mut T)) -> Result<()> {
        change(&mut self.content);
        self.change(|_| Ok(()))
    }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Nothing {}
    let head: Versioned<Nothing> = serde_json::from_slice(json).map_err(|it| it.to_string())?;
    if head.version != VERSION {
        return Err(format!("it has version {}, which needs a newer Flowsmith", head.version));
    }
    serde_json::from_slice(json).map_err(|error| error.to_string())
}

impl<T> std::ops::Deref for File<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.content
    }
}
