//! Kimi's record of a session, the only place in which it tells why a turn failed.

use std::{collections::BTreeMap, ffi::OsString, path::PathBuf};

use flowsmith_protocol::{Fault, FaultKind, Timestamp};
use serde_json::Value;

use crate::{Spec, fault::classify, json::Lenient, spec::Protocol};

impl Spec {
    /// A folder that has one folder for each project, and the way from one of those to the record.
    pub fn transcript(
        &self,
        env: &BTreeMap<OsString, OsString>,
        session: &str,
    ) -> Option<(PathBuf, PathBuf)> {
        let Protocol::Acp(row) = self.protocol else { return None };
        let state = self.state_folders(env, 0).into_iter().next().filter(|_| row.fails_silently)?;
        let file = (!session.contains('/')).then(|| format!("{session}/agents/main/wire.jsonl"))?;
        Some((state.path.join("sessions"), file.into()))
    }

    /// Reads the end of a record, for a turn that ended at or after `began`.
    pub fn recorded_failure(&self, record: &str, began: Timestamp) -> Option<Fault> {
        let rows = record.lines().filter_map(|line| line.parse::<Value>().ok());
        let end = rows.rev().find(|row| row["type"] == "turn.ended")?;
        let words = end["error"]["message"].as_str().filter(|_| end["time"].count() >= began)?;
        let kind = classify(end["error"]["details"]["statusCode"].as_u64(), words);
        Some(self.fault(kind.unwrap_or(FaultKind::Other), words))
    }
}
