//! Carries the gates that were switched off in MoFlo's settings into the project's.

use std::path::{Path, PathBuf};

use flowsmith_engine::from_yaml;
use serde_json::{Map, Value};

use crate::{
    Edited, Result,
    draft::{read, unreadable},
    part::Said,
    rivals::MOFLO_SETTINGS,
    text::{Markers, appended, plain, without},
};

const MARKERS: Markers = Markers("# flowsmith:start (from MoFlo's settings)", "# flowsmith:end");

/// Each of MoFlo's switches, without `_` and in lower case as it has two spellings, with ours.
const SWITCHES: [(&str, &str); 5] = [
    ("memoryfirst", "memory_first"),
    ("taskcreatefirst", "task_first"),
    ("contexttracking", "context"),
    ("testinggate", "check_before_pr"),
    ("verifybeforedone", "check_before_stop"),
];

pub(crate) fn file(root: &Path) -> PathBuf {
    let [long, short] = ["yaml", "yml"].map(|it| root.join(".flowsmith/config").with_extension(it));
    if !long.exists() && short.exists() { short } else { long }
}

fn parse(text: &str) -> Edited<Map<String, Value>> {
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    let file: Option<_> = from_yaml("YAML", text).map_err(|it| format!("it is not valid {it}"))?;
    Ok(file.unwrap_or_default())
}

fn is_off(section: Option<&Value>, name: &str) -> bool {
    let says_no = |word: &str| ["false", "no", "off"].contains(&word.to_lowercase().as_str());
    section.and_then(Value::as_object).into_iter().flatten().any(|(key, value)| {
        key.replace('_', "").eq_ignore_ascii_case(name)
            && (*value == false || value.as_str().is_some_and(says_no))
    })
}

/// Our names for the gates that MoFlo has off.
pub(crate) fn switched_off(root: &Path) -> Result<Vec<&'static str>> {
    let Some(path) = MOFLO_SETTINGS.iter().map(|it| root.join(it)).find(|it| it.exists()) else {
        return Ok(Vec::new());
    };
    let text = plain(&read(&path)?.unwrap_or_default());
    let file = parse(&text).map_err(|why| unreadable(&path, &why))?;
    let are_all_off = is_off(file.get("hooks"), "gate");
    let off =
        SWITCHES.iter().filter(|(theirs, _)| are_all_off || is_off(file.get("gates"), theirs));
    Ok(off.map(|(_, ours)| *ours).collect())
}

pub(crate) fn wire(off: &[&str], text: &str, said: &mut Said) -> Edited<String> {
    let mut expected = parse(text)?;
    if !MARKERS.find(text)?.is_empty() {
        return Ok(text.into());
    }
    let lines: String = off.iter().map(|name| format!("  {name}: false\n")).collect();
    let block = MARKERS.around(&format!("gates:\n{lines}"));
    let (wired, names) = (appended(text, &block), off.join(", "));
    let has_own = expected.contains_key("gates");
    expected.extend(parse(&block)?);
    // Nothing can follow a file that is written in braces, or indented.
    if has_own || parse(&wired) != Ok(expected) {
        let path = said.path.display();
        said.note(format!(
            "To keep MoFlo's switches, turn these off under `gates` in {path}: {names}."
        ));
        return Ok(text.into());
    }
    said.part_if(true, &format!("gates that were off stay off: {names}"));
    Ok(wired)
}

pub(crate) fn strip(text: &str, said: &mut Said) -> Edited<String> {
    let rest = without(text, &MARKERS.find(text)?);
    let mut expected = parse(text)?;
    expected.remove("gates");
    if rest != text && parse(&rest) != Ok(expected) {
        said.keeps("`gates`, which you have added to");
        return Ok(text.into());
    }
    Ok(rest)
}
