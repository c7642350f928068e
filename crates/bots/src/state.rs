//! What a bot keeps across restarts. It holds no secret and no code.

use std::{
    collections::{BTreeSet, VecDeque},
    fs, io,
    path::{Path, PathBuf},
};

use flowsmith_protocol::{
    GateId, SessionId, Tier, WorkspaceId,
    method::{BotPerson, BotPlatform},
    rpc::Error,
};
use serde::{Deserialize, Serialize};

use crate::platform::Account;

const VERSION: u64 = 1;
/// An older message that comes again is answered again, and its command id keeps it from acting again.
const REMEMBERED: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    version: u64,
    pub(crate) platform: BotPlatform,
    id: String,
    pub(crate) name: String,
    pub(crate) endpoint: Option<String>,
    /// Every button carries it, since another home folder has a `g1` too.
    pub(crate) mark: String,
    pub(crate) people: Vec<Person>,
    /// The ids of the latest messages that were carried out.
    handled: VecDeque<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Person {
    #[serde(flatten)]
    pub(crate) view: BotPerson,
    pub(crate) private_chat: String,
    pub(crate) place: Option<Place>,
    pub(crate) wishes: Wishes,
    /// The open gates that have reached them.
    pub(crate) told: BTreeSet<GateId>,
}

/// Where a person's plain text goes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) workspace: Option<WorkspaceId>,
    pub(crate) folder: PathBuf,
    /// Without one, the next message starts a chat.
    pub(crate) chat: Option<SessionId>,
    /// The last turn of that chat whose end they need not be told.
    pub(crate) heard: u32,
}

/// For the next message. From then on the chat itself keeps them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Wishes {
    pub(crate) agent: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) tier: Option<Tier>,
}

impl State {
    /// People stay bound if `earlier` is of the same bot, as when its secret is renewed.
    pub fn new(account: &Account, name: String, earlier: Option<Self>) -> Self {
        let Account { platform, id, endpoint, .. } = account.clone();
        let is_same = |it: &Self| it.id == id && (!id.is_empty() || it.name == name);
        match earlier.filter(is_same) {
            Some(earlier) => Self { name, endpoint, ..earlier },
            None => {
                let mark = format!("{:08x}", uuid::Uuid::new_v4().as_fields().0);
                let (people, handled) = Default::default();
                Self { version: VERSION, platform, id, name, endpoint, mark, people, handled }
            }
        }
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        let unreadable = |why: &dyn std::fmt::Display| {
            Error::failed(format!("cannot read {}: {why}", path.display()))
                .hint("Put back what it was, or remove the bot and add it again.")
        };
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| unreadable(&error))?,
        };
        let file: serde_json::Value =
            serde_json::from_slice(&bytes).map_err(|it| unreadable(&it))?;
        if file["version"].as_u64().is_some_and(|version| version > VERSION) {
            return Err(unreadable(&"a newer Flowsmith wrote it").hint("Upgrade Flowsmith."));
        }
        serde_json::from_value(file).map_err(|error| unreadable(&error))
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let failed =
            |error: &dyn std::error::Error| Error::failed(flowsmith_link::socket::causes(error));
        let bytes = serde_json::to_vec(self).map_err(|error| failed(&error))?;
        flowsmith_host::write_private(path, bytes).map_err(|error| failed(&error))
    }

    pub fn account(&self, secret: String) -> Account {
        let Self { platform, id, endpoint, .. } = self.clone();
        Account { platform, id, secret, endpoint }
    }

    pub(crate) fn person(&mut self, id: &str) -> Option<&mut Person> {
        self.people.iter_mut().find(|it| it.view.id == id)
    }

    pub(crate) fn has_handled(&self, message: &str) -> bool {
        self.handled.iter().any(|it| it == message)
    }

    pub(crate) fn note_handled(&mut self, message: &str) {
        if self.handled.len() >= REMEMBERED {
            self.handled.pop_front();
        }
        self.handled.push_back(message.into());
    }
}
