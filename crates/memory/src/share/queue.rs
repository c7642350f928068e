//! The queue of what was noticed, as a full export has it.

use flowsmith_protocol::{Timestamp, method::NoticedKind};
use rusqlite::{Connection, params, types::Type};
use serde::{Deserialize, Serialize};

use super::Result;
use crate::{LAST_TIME, Scene, rows::json};

#[derive(Serialize, Deserialize)]
pub(super) struct Moment {
    source: String,
    kind: NoticedKind,
    at: Timestamp,
    /// None once it is done with.
    scene: Option<Scene>,
}

pub(super) fn all(db: &Connection) -> Result<Vec<Moment>> {
    let unknown =
        |why: String| rusqlite::Error::FromSqlConversionFailure(1, Type::Text, why.into());
    let mut all = db.prepare("SELECT source, kind, at, body FROM noticed ORDER BY id")?;
    let moments = all.query_map([], |row| {
        Ok(Moment {
            source: row.get(0)?,
            kind: row.get_ref(1)?.as_str()?.parse().map_err(unknown)?,
            at: row.get::<_, i64>(2)? as Timestamp,
            scene: json(row, 3)?,
        })
    })?;
    Ok(moments.collect::<Result<_, _>>()?)
}

/// A moment that is known is passed over.
pub(super) fn add(db: &Connection, moment: &Moment) -> Result<()> {
    let body = moment.scene.clone().map(|mut scene| {
        scene.text = flowsmith_text::mask(&scene.text).into();
        serde_json::to_string(&scene)
    });
    let Moment { source, kind, at, .. } = moment;
    let row = params![source, kind.as_str(), LAST_TIME.min(*at) as i64, body.transpose()?];
    let add = "INSERT OR IGNORE INTO noticed (source, kind, at, body) VALUES (?, ?, ?, ?)";
    db.prepare_cached(add)?.execute(row)?;
    Ok(())
}
