//! Read-only work in shards: they neither overlap nor leave holes, and a report covers its shard and anchors what it says.

mod anchor;
mod files;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_protocol::{Shard, ShardConclusion};
use serde_json::{Value, json};

pub use self::files::Files;
use crate::Faults;

const MAX_SHARDS: usize = 64;
/// In one scope, shard or report.
const MAX_PATHS: usize = 10_000;
const MAX_CONCLUSIONS: usize = 500;
/// A fault names this many files, and counts the rest.
const NAMED: usize = 20;

fn texts(about: &str) -> Value {
    json!({"type": ["array", "null"], "items": {"type": "string"}, "description": about})
}

pub fn schema() -> Value {
    let shard = json!({
        "type": "object",
        "required": ["id", "title"],
        "properties": {
            "id": {"type": ["string", "integer"], "description": "Short and unique, such as `api`."},
            "title": {"type": "string", "description": "What its reader is to find out."},
            "paths": texts("Whole files and folders, with no patterns. Empty for a topic that is not about files."),
        },
    });
    json!({
        "type": "object",
        "required": ["scope", "shards"],
        "properties": {
            "scope": texts(
                "The files and folders that the task is about: `.` for all, and none if it is not about files. \
                 Each file in them must be in exactly one shard. With several projects, a path starts with the project's name."
            ),
            "shards": {"type": "array", "minItems": 1, "maxItems": MAX_SHARDS, "items": shard},
        },
    })
}

pub fn report_schema() -> Value {
    let conclusion = json!({
        "type": "object",
        "required": ["text"],
        "properties": {
            "text": {"type": "string"},
            "anchor": {
                "type": ["string", "null"],
                "description": "`PATH:LINE` or `PATH:FIRST-LAST` inside the shard, with commas between several, or one URL. Only a guess may lack it.",
            },
            "is_guess": {"type": ["boolean", "null"], "description": "True if you did not see it for yourself."},
        },
    });
    json!({
        "type": "object",
        "required": ["conclusions"],
        "properties": {
            "covered": texts("The files that you read. A folder stands for every file in it."),
            "conclusions": {"type": "array", "maxItems": MAX_CONCLUSIONS, "items": conclusion},
            "leads": texts("What you noticed outside the shard, and did not follow."),
        },
    })
}

/// The shards of a draft that fits [`schema`], with their paths in plain form and their files counted.
pub fn divide(draft: &Value, files: &Files) -> Result<Vec<Shard>, Faults> {
    let drafts = list(&draft["shards"]);
    if !(1..=MAX_SHARDS).contains(&drafts.len()) {
        return Err(vec![format!("Give 1 to {MAX_SHARDS} shards, not {}.", drafts.len())]);
    }
    let (mut faults, mut shards) = (Faults::new(), Vec::<Shard>::new());
    let scope = known_paths(&draft["scope"], "The scope", files, &mut faults);
    let mut owners = BTreeMap::<&str, usize>::new();
    let mut shared = BTreeMap::<(usize, usize), Vec<&str>>::new();
    for (index, draft) in drafts.iter().enumerate() {
        let (id, title) = (text(&draft["id"]), text(&draft["title"]));
        if id.is_empty() || title.is_empty() {
            faults.push(format!("Shard number {} needs an id and a title.", index + 1));
        } else if shards.iter().any(|other| other.id.eq_ignore_ascii_case(&id)) {
            faults.push(format!("Two shards have the id {id}."));
        }
        let paths = known_paths(&draft["paths"], &format!("Shard {id}"), files, &mut faults);
        let own = files.under(&paths);
        for file in &own {
            let first = *owners.entry(file).or_insert(index);
            if first != index {
                shared.entry((first, index)).or_default().push(file);
            }
        }
        shards.push(Shard { id, title, paths, files: own.len(), ..Shard::default() });
    }
    for ((first, second), both) in shared {
        let (first, second, both) = (&shards[first].id, &shards[second].id, some_of(&both));
        faults
            .push(format!("Shards {first} and {second} overlap in {both}. Give each file to one."));
    }
    let mut holes = files.under(&scope);
    holes.retain(|file| !owners.contains_key(file));
    if !holes.is_empty() {
        faults.push(format!("No shard has {}, which the scope has.", some_of(&holes)));
    }
    if scope.is_empty() && !owners.is_empty() {
        faults.push("State the scope: the files and folders that the shards must cover.".into());
    }
    if faults.is_empty() { Ok(shards) } else { Err(faults) }
}

/// The shard, ticked off by a report that fits [`report_schema`]. `count_lines` is asked once for each anchored file.
pub fn tick(
    shard: Shard,
    report: &Value,
    files: &Files,
    mut count_lines: impl FnMut(&str) -> usize,
) -> Result<Shard, Faults> {
    let Some(said) = report["conclusions"].as_array() else {
        return Err(vec![format!("Shard {} has no report with `conclusions`.", shard.id)]);
    };
    if said.len() > MAX_CONCLUSIONS || list(&report["covered"]).len() > MAX_PATHS {
        return Err(vec![format!(
            "A report has at most {MAX_CONCLUSIONS} conclusions and {MAX_PATHS} covered paths."
        )]);
    }
    let mut faults = Faults::new();
    let own = files.under(&shard.paths);
    let covered: Vec<_> = words(&report["covered"]).map(|path| files.plain(&path)).collect();
    let covered = files.under(&covered);
    let missed: Vec<_> =
        own.iter().copied().filter(|it| covered.binary_search(it).is_err()).collect();
    if !missed.is_empty() {
        let missed = some_of(&missed);
        faults.push(format!(
            "The report does not cover {missed}. Read all of the shard, and list it in `covered`."
        ));
    }
    let mut lengths = BTreeMap::new();
    let mut check = |anchor: &str| {
        let Some(mut place) = anchor::parse(anchor)? else {
            return Ok(anchor::bare(anchor).to_owned());
        };
        let path = files.plain(place.path);
        if !files.has(&path) {
            return Err(format!("there is no file {path}"));
        }
        if !shard.paths.is_empty() && own.binary_search(&&*path).is_err() {
            return Err(format!("{path} is outside the shard, so this belongs under `leads`"));
        }
        let length = *lengths.entry(path.clone()).or_insert_with(|| count_lines(&path).max(1));
        // Many viewers number the empty line after the last line end.
        if place.first <= length && place.last == length + 1 {
            place.last = length;
        }
        if place.last > length {
            return Err(format!("{path} ends at line {length}"));
        }
        Ok(format!("{path}:{place}"))
    };
    let mut conclusions = Vec::new();
    for (number, said) in (1..).zip(said) {
        let (is_guess, claim) = (said["is_guess"] == true, text(&said["text"]));
        if claim.is_empty() {
            faults.push(format!("Conclusion {number} has no text."));
        }
        let anchors = anchor::each(&text(&said["anchor"]));
        let anchors: Result<Vec<_>, _> = anchors.iter().map(|it| check(it)).collect();
        let anchor = anchors.map(|it| it.join(", ")).unwrap_or_else(|why| {
            // A guess keeps no anchor that leads nowhere.
            faults.extend((!is_guess).then(|| {
                format!("Conclusion {number}: {why}. Anchor it to what you saw, or set `is_guess`.")
            }));
            String::new()
        });
        conclusions.push(ShardConclusion { text: claim, anchor, is_guess });
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    let leads = words(&report["leads"]).collect();
    Ok(Shard { is_ticked: true, files: own.len(), conclusions, leads, ..shard })
}

/// Markdown: a line for each shard.
pub fn outline(shards: &[Shard]) -> String {
    let line = |Shard { id, title, paths, files, .. }: &Shard| match files {
        0 => format!("- {id}: {title}"),
        1 => format!("- {id}: {title} ({})", some_of(paths)),
        _ => format!("- {id}: {title} ({files} files: {})", some_of(paths)),
    };
    shards.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Markdown: what a shard's report says.
pub fn findings(shard: &Shard) -> String {
    let conclusions = shard.conclusions.iter().map(|it| match (it.is_guess, &*it.anchor) {
        (true, "") => format!("- Guess: {}", it.text),
        (true, anchor) => format!("- Guess: {} ({anchor})", it.text),
        (false, anchor) => format!("- {} ({anchor})", it.text),
    });
    let leads = shard.leads.iter().map(|lead| format!("- Lead: {lead}"));
    let head = format!("{}: {}", shard.id, shard.title);
    [head].into_iter().chain(conclusions).chain(leads).collect::<Vec<_>>().join("\n")
}

fn known_paths(given: &Value, owner: &str, files: &Files, faults: &mut Faults) -> Vec<String> {
    if list(given).len() > MAX_PATHS {
        faults.push(format!("{owner} has more than {MAX_PATHS} paths. Name their folders."));
        return Vec::new();
    }
    let paths: BTreeSet<_> = words(given).map(|path| files.plain(&path)).collect();
    let (known, unknown): (Vec<_>, Vec<_>) = paths.into_iter().partition(|it| files.has_any(it));
    if !unknown.is_empty() {
        faults.push(format!(
            "{owner} names {}, where there is no tracked file. Name whole files and folders{}, with no patterns.",
            some_of(&unknown),
            files.prefixes()
        ));
    }
    known
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn words(value: &Value) -> impl Iterator<Item = String> {
    list(value).iter().map(text).filter(|word| !word.is_empty())
}

/// On one line.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().replace("\r\n", " ").replace(char::is_control, " "),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

fn some_of(names: &[impl AsRef<str>]) -> String {
    let named = names.iter().take(NAMED).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
