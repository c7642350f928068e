//! The changes that `doctor` may make. None loses what cannot be made again.

use std::{fs, path::PathBuf};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_host::Lock;
use flowsmith_protocol::{
    method::{Mended, Treatment},
    rpc::Error,
};

use crate::{Doctor, home::Holder};

#[derive(Clone, PartialEq)]
pub(crate) enum Cure {
    RemoveSocket,
    Protect(PathBuf),
    DropIndex(PathBuf),
    FetchModel {
        hub: String,
        folder: PathBuf,
    },
    Rewire(PathBuf),
    EndLeftovers,
    /// Needs consent, so it is given only through [`Doctor::install`].
    InstallAgent,
}

impl Cure {
    pub(crate) fn treatment(&self) -> Treatment {
        match self {
            Self::RemoveSocket
            | Self::Protect(_)
            | Self::DropIndex(_)
            | Self::FetchModel { .. }
            | Self::Rewire(_) => Treatment::Fix,
            Self::EndLeftovers => Treatment::KillZombies,
            Self::InstallAgent => Treatment::Install,
        }
    }

    pub(crate) fn is_part_of(&self, treatment: Treatment) -> bool {
        match treatment {
            Treatment::Install => matches!(self, Self::FetchModel { .. }),
            Treatment::Fix | Treatment::KillZombies => self.treatment() == treatment,
        }
    }
}

pub fn mended(action: String, result: Result<()>) -> Mended {
    Mended { action, error: result.err().map(|error| error.message) }
}

impl Doctor {
    pub(crate) async fn give(&self, cure: &Cure) -> Mended {
        let (action, result) = match cure {
            Cure::RemoveSocket => {
                let socket = self.paths.socket();
                let result = self
                    .alone()
                    .await
                    .and_then(|_lock| fs::remove_file(&socket).cannot("remove", &socket));
                ("Remove the stale socket".into(), result)
            }
            Cure::Protect(path) => (
                format!("Close {} to other users", path.display()),
                flowsmith_host::make_private(path).explained(),
            ),
            Cure::DropIndex(path) => (
                format!("Delete the damaged index {}", path.display()),
                self.drop_index(path.clone()).await,
            ),
            Cure::FetchModel { hub, folder } => {
                let fetch = async {
                    self.paths.create()?;
                    flowsmith_text::download(hub, folder, drop).await.explained()
                };
                ("Download the embedding model".into(), fetch.await)
            }
            Cure::Rewire(top) => (
                format!("Bring the wiring of {} up to date", top.display()),
                self.rewire(top).await,
            ),
            Cure::EndLeftovers => ("End the leftover processes".into(), self.end_leftovers().await),
            Cure::InstallAgent => {
                ("Install an agent".into(), Err(Error::refused("it needs consent")))
            }
        };
        mended(action, result)
    }

    /// While this is held, no daemon starts.
    async fn alone(&self) -> Result<Option<Lock>> {
        match self.holder().await? {
            Holder::Nobody(lock) => Ok(lock),
            Holder::Process(_) | Holder::Unseen => Err(Error::refused("a daemon is using it")),
        }
    }

    async fn drop_index(&self, path: PathBuf) -> Result<()> {
        match self.within.as_ref().map(|daemon| daemon.drop_index.clone()) {
            Some(drop_index) => blocking(move || drop_index(&path)).await,
            None => self.alone().await.and_then(|_lock| flowsmith_index::delete(&path).explained()),
        }
    }

    async fn end_leftovers(&self) -> Result<()> {
        let (holder, host) = (self.holder().await?, self.marked());
        blocking(move || holder.daemon().map(|daemon| host.sweep_beside(daemon))).await
    }
}
