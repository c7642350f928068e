//! Reads where a conclusion says that it was seen.

use std::{fmt, sync::LazyLock};

use regex::Regex;

/// In one anchor.
const MAX_PLACES: usize = 50;

/// Also `PATH#L1-L2` and `PATH:LINE:COLUMN`.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+?)\s*[:：#]\s*[Ll]?([0-9]{1,9})(?:\s*[-–—]\s*[Ll]?([0-9]{1,9})|:[0-9]+)?$")
        .expect("the pattern is valid")
});
static URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?i-u:https?)://[^\s/]\S*$").expect("the pattern is valid"));

pub(super) struct Place<'a> {
    pub(super) path: &'a str,
    pub(super) first: usize,
    pub(super) last: usize,
}

/// Its lines.
impl fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last, .. } = self;
        if first == last { write!(out, "{first}") } else { write!(out, "{first}-{last}") }
    }
}

pub(super) fn bare(anchor: &str) -> &str {
    anchor.trim_matches(['`', '<', '>', ' '])
}

/// `a.rs:2, 5` and `a.rs:2; b.rs:4` as one anchor each. Anything else is one anchor.
pub(super) fn each(anchor: &str) -> Vec<String> {
    let mut anchors: Vec<String> = Vec::new();
    for part in anchor.split([',', ';', '，', '；', '、']).map(bare) {
        let earlier = anchors.last().and_then(|it| parse(it).ok()?);
        let lines = earlier.map(|it| format!("{}:{part}", it.path));
        let mut readings = [part.to_owned()].into_iter().chain(lines);
        match readings.find(|it| matches!(parse(it), Ok(Some(_)))) {
            Some(one) if anchors.len() < MAX_PLACES => anchors.push(one),
            _ => return vec![anchor.into()],
        }
    }
    anchors
}

/// `None` for a URL, which is never fetched.
pub(super) fn parse(anchor: &str) -> Result<Option<Place<'_>>, String> {
    let anchor = bare(anchor);
    if anchor.is_empty() {
        return Err("it has no anchor".into());
    }
    if URL.is_match(anchor) {
        return Ok(None);
    }
    let place = PLACE.captures(anchor).and_then(|found| {
        let line = |group| found.get(group)?.as_str().parse::<usize>().ok();
        let (path, first) = (found.get(1)?.as_str(), line(2)?);
        Some(Place { path, first, last: line(3).unwrap_or(first) })
    });
    let place = place.filter(|it| (1..=it.last).contains(&it.first));
    place
        .map(Some)
        .ok_or_else(|| format!("`{anchor}` is not one PATH:LINE, PATH:FIRST-LAST or URL"))
}
