//! All schedules, in memory as they are in the store: one fact each, and one that counts them.

use std::collections::BTreeMap;

use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    ScheduleId,
    rpc::{Error, Reason},
};
use flowsmith_schedule::Record;
use serde::{Deserialize, Serialize};

use crate::ledger::Ledger;

const HEAD: &str = "schedules";
const FORMAT: u32 = 1;
const MAX_SCHEDULES: usize = 200;

pub(super) struct Book {
    head: Head,
    pub(super) records: BTreeMap<ScheduleId, Record>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Head {
    format: u32,
    ids: Vec<ScheduleId>,
    /// An id is never given twice, since the commands of its runs are made from it.
    last_id: u64,
    last_execution: u64,
}

fn key(id: ScheduleId) -> String {
    format!("schedule/{id}")
}

impl Book {
    pub(super) fn read(ledger: &Ledger) -> Result<Self> {
        let unreadable = |error| Error::failed(format!("cannot read the schedules: {error}"));
        let text = ledger.fact(HEAD)?.unwrap_or("{}".into());
        let head: Head = serde_json::from_str(&text).map_err(unreadable)?;
        if head.format > FORMAT {
            return Err(Error::failed("the schedules were stored by a newer Flowsmith")
                .hint("Upgrade Flowsmith, or set FLOWSMITH_HOME to another folder."));
        }
        let mut records = BTreeMap::new();
        for id in &head.ids {
            let text = ledger.fact(&key(*id))?.unwrap_or_default();
            records.insert(*id, serde_json::from_str(&text).map_err(unreadable)?);
        }
        Ok(Self { head: Head { format: FORMAT, ..head }, records })
    }

    pub(super) fn get(&self, id: ScheduleId) -> Result<Record> {
        self.records.get(&id).cloned().ok_or_else(|| {
            Error::new(Reason::NotFound, format!("there is no schedule {id}"))
                .hint("`flowsmith schedule list` lists them.")
        })
    }

    pub(super) fn next_id(&self) -> Result<ScheduleId> {
        if self.records.len() >= MAX_SCHEDULES {
            return Err(Error::refused(format!("there can be at most {MAX_SCHEDULES} schedules"))
                .hint("`flowsmith schedule cancel` deletes one."));
        }
        Ok(ScheduleId(self.head.last_id + 1))
    }

    /// Numbers its new executions. Writes nothing if it is unchanged, and changes nothing if that fails.
    pub(super) fn save(&mut self, ledger: &mut Ledger, record: &mut Record) -> Result<()> {
        if self.records.get(&record.id) == Some(record) {
            return Ok(());
        }
        let mut head = self.head.clone();
        if record.id.0 > head.last_id {
            head.last_id = record.id.0;
            head.ids.push(record.id);
        }
        for execution in record.course.executions.iter_mut().filter(|it| it.number == 0) {
            head.last_execution += 1;
            execution.number = head.last_execution;
        }
        self.write(ledger, head, record.id, Some(serde_json::to_string(record).explained()?))?;
        self.records.insert(record.id, record.clone());
        Ok(())
    }

    pub(super) fn remove(&mut self, ledger: &mut Ledger, id: ScheduleId) -> Result<()> {
        let mut head = self.head.clone();
        head.ids.retain(|other| *other != id);
        self.write(ledger, head, id, None)?;
        self.records.remove(&id);
        Ok(())
    }

    fn write(
        &mut self,
        ledger: &mut Ledger,
        head: Head,
        id: ScheduleId,
        text: Option<String>,
    ) -> Result<()> {
        let counts = serde_json::to_string(&head).explained()?;
        ledger.set_facts(vec![(HEAD.into(), Some(counts)), (key(id), text)])?;
        self.head = head;
        Ok(())
    }
}
