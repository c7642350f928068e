//! Machines that share through files in one folder.

mod formats;
mod merging;

use std::{
    fs,
    path::{Path, PathBuf},
};

use flowsmith_protocol::{Timestamp, method::Transfer};
use proptest::{prelude::ProptestConfig, test_runner::RngSeed};
use tempfile::TempDir;

use super::{Exchange, Incoming, MofloSettings, TEAM_FILE, rows};
use crate::{Memory, Record, Sight};

const NOW: Timestamp = 1_800_000_000_000;
const SECRET: &str = concat!("ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");

fn seeded() -> ProptestConfig {
    let seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 48, rng_seed: seed, failure_persistence: None, ..Default::default() }
}

struct Machine {
    memory: Memory,
    now: Timestamp,
    top: TempDir,
}

impl Machine {
    fn new() -> Self {
        Self { memory: Memory::throwaway().unwrap(), now: NOW, top: TempDir::new().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.top.path().join(name)
    }

    fn write(&self, record: Record) {
        let sight = Sight { now: self.now, ..Sight::default() };
        self.memory.store(&sight, record, false).unwrap();
    }

    fn store(&self, key: &str, value: &str) {
        self.write(Record { key: key.into(), value: value.into(), ..Record::default() });
    }

    fn delete(&self, key: &str) {
        rows::remove(&self.memory.connection, &("default".into(), key.into()), self.now).unwrap();
    }

    /// `KEY=VALUE` for each of everyone's learnings.
    fn known(&self) -> Vec<String> {
        let db = &self.memory.connection;
        let mut names: Vec<_> = rows::names(db).unwrap().collect();
        names.dedup();
        let pair = |name: (String, String)| {
            let content = rows::get(db, &name).unwrap()?.content;
            (!content.has_expired(self.now)).then(|| format!("{}={}", name.1, content.value))
        };
        names.into_iter().filter_map(pair).collect()
    }

    fn import(&self, path: &Path) -> Transfer {
        let incoming = Incoming::read(path, &MofloSettings::default()).unwrap();
        self.memory.import(incoming, self.top.path(), self.now, false).unwrap()
    }

    fn import_bytes(&self, bytes: impl AsRef<[u8]>) -> Transfer {
        fs::write(self.path("in"), bytes).unwrap();
        self.import(&self.path("in"))
    }

    fn sync_file(&self) -> Vec<u8> {
        self.memory.export_sync(&self.path("out"), self.now).unwrap();
        fs::read(self.path("out")).unwrap()
    }

    fn team_export(&self) -> String {
        self.memory.export_team(self.top.path(), None, self.now).unwrap();
        fs::read_to_string(self.path(TEAM_FILE)).unwrap()
    }

    fn pull(&self, file: impl AsRef<[u8]>) -> Transfer {
        fs::create_dir_all(self.path(TEAM_FILE).parent().unwrap()).unwrap();
        fs::write(self.path(TEAM_FILE), file).unwrap();
        let file = Incoming::Exchange(Exchange::team_in(self.top.path()).unwrap());
        self.memory.import(file, self.top.path(), self.now, false).unwrap()
    }
}
