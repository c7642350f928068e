//! The queue of moments that wait to be distilled. What it stores is redacted and bounded.

use flowsmith_protocol::{
    RunId, SessionId, Timestamp,
    method::{Noticed, NoticedKind},
};
use rusqlite::{Row, params, types::Type};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Memory, Result,
    rows::{json, to_json},
};

/// Past this the oldest mended failure goes, or else the oldest correction.
const MAX_WAITING: u32 = 200;
const MAX_TEXT_BYTES: usize = 6_000;
/// The sources of so many moments that are done with are still known.
const MAX_DONE: u32 = 1_000;

/// What is stored of a moment beside its kind and time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub text: String,
    pub session: Option<SessionId>,
    pub run: Option<RunId>,
    /// The checkout that it happened in.
    pub folder: Option<std::path::PathBuf>,
    /// What the caller needs to store a lesson on the branch where it happened.
    pub pin: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Waiting {
    pub id: u64,
    pub kind: NoticedKind,
    pub at: Timestamp,
    pub scene: Scene,
}

impl From<Waiting> for Noticed {
    fn from(Waiting { id, kind, at, scene }: Waiting) -> Self {
        Self { id, kind, text: scene.text, session: scene.session, at }
    }
}

impl Memory {
    /// `source` names the event. One that has been noticed before is passed over.
    pub fn notice(
        &self,
        source: &str,
        kind: NoticedKind,
        at: Timestamp,
        scene: Scene,
    ) -> Result<()> {
        let text = flowsmith_text::mask(&scene.text);
        let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].into();
        let scene = Scene { text, ..scene };
        self.write(|db| {
            let add = "INSERT INTO noticed (source, kind, at, body) SELECT ?1, ?2, ?3, ?4
                WHERE NOT EXISTS (SELECT 1 FROM noticed WHERE source = ?1)";
            db.execute(add, params![source, kind.as_str(), at as i64, to_json(&scene)?])?;
            let trim = "UPDATE noticed SET body = NULL WHERE id IN (SELECT id FROM noticed
                WHERE body IS NOT NULL ORDER BY kind = ? DESC, id DESC LIMIT -1 OFFSET ?)";
            db.execute(trim, params![NoticedKind::Correction.as_str(), MAX_WAITING])?;
            let forget = "DELETE FROM noticed WHERE id IN
                (SELECT id FROM noticed WHERE body IS NULL ORDER BY id DESC LIMIT -1 OFFSET ?)";
            db.execute(forget, [MAX_DONE]).map(drop)
        })
    }

    /// Oldest first.
    pub fn waiting(&self) -> Result<Vec<Waiting>> {
        let waiting = |row: &Row| {
            let unknown = |error: String| {
                rusqlite::Error::FromSqlConversionFailure(1, Type::Text, error.into())
            };
            Ok(Waiting {
                id: row.get::<_, i64>(0)? as u64,
                kind: row.get_ref(1)?.as_str()?.parse().map_err(unknown)?,
                at: row.get::<_, i64>(2)? as u64,
                scene: json(row, 3)?,
            })
        };
        let sql = "SELECT id, kind, at, body FROM noticed WHERE body IS NOT NULL ORDER BY id";
        self.read(|db| db.prepare(sql)?.query_map([], waiting)?.collect())
    }

    /// An id that is not in the queue is passed over.
    pub fn dismiss(&self, ids: &[u64]) -> Result<()> {
        let sql = "UPDATE noticed SET body = NULL WHERE id IN (SELECT value FROM json_each(?))";
        self.write(|db| db.execute(sql, [to_json(&ids)?]).map(drop))
    }
}

#[cfg(test)]
mod tests {
    use NoticedKind::{Correction, Mended};

    use super::*;

    fn memory() -> Memory {
        Memory::open(":memory:".as_ref()).unwrap()
    }

    fn notice(memory: &Memory, text: &str, kind: NoticedKind) {
        let scene = Scene { text: text.into(), ..Scene::default() };
        memory.notice(&text[..text.len().min(8)], kind, 7, scene).unwrap();
    }

    fn texts(memory: &Memory) -> Vec<String> {
        memory.waiting().unwrap().into_iter().map(|it| it.scene.text).collect()
    }

    #[test]
    fn an_event_is_queued_once_even_after_it_is_dismissed() {
        let memory = memory();
        ["one", "one", "two"].iter().for_each(|text| notice(&memory, text, Mended));
        assert_eq!(texts(&memory), ["one", "two"]);
        memory.dismiss(&[1, 99, u64::MAX]).unwrap();
        notice(&memory, "one", Mended);
        assert_eq!(texts(&memory), ["two"]);
    }

    #[test]
    fn a_full_queue_loses_mended_failures_before_corrections() {
        let memory = memory();
        notice(&memory, "first", Correction);
        (0..=MAX_WAITING).for_each(|number| notice(&memory, &format!("m{number}"), Mended));
        let left = texts(&memory);
        assert_eq!((left.len(), &*left[0], &*left[1]), (MAX_WAITING as usize, "first", "m2"));
    }

    #[test]
    fn a_text_is_redacted_and_cut_between_characters() {
        let (memory, secret) = (memory(), format!("ghp_{}", "a1B2c3D4e5F6".repeat(3)));
        notice(&memory, &format!("token is {secret} {}", "世".repeat(9_000)), Correction);
        let text = texts(&memory).remove(0);
        assert!(!text.contains(&secret) && text.len() <= MAX_TEXT_BYTES && text.ends_with('世'));
    }
}
