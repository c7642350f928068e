//! Small operations on text that messages and prompts share.

use std::{
    path::{Component, Path},
    time::Duration,
};

use sha2::{Digest, Sha256};

/// A short hash of the parts that also tells where each one ends.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The last `bytes` of `text` at most.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The first line that says anything, cut to `width` characters.
pub fn headline(text: &str, width: usize) -> String {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    if line.chars().count() <= width {
        return line.to_owned();
    }
    line.chars().take(width - 1).chain(['…']).collect()
}

/// A script from the first line that tells it from others.
pub(crate) fn past_preamble(script: &str) -> &str {
    let is_preamble = |line: &&str| {
        let line = line.trim();
        line.is_empty()
            || line.starts_with("#!")
            || (line.starts_with("set -") && !line.contains(';'))
    };
    let length = script.split_inclusive('\n').take_while(is_preamble).map(str::len).sum();
    if length == script.len() { script } else { &script[length..] }
}

/// The known word that `word` is most likely a slip for.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).clamp(1, 3);
    let near = known.into_iter().filter(|other| other.len().abs_diff(word.len()) <= 4 * allowed);
    near.map(|other| (strsim::osa_distance(&word, &other.to_lowercase()), other))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, other)| other)
}

/// Follows a complaint about `word`: the likely slip, or else what there is.
pub fn suggestion(word: &str, known: &[&str]) -> String {
    match closest(word, known.iter().copied()) {
        Some(other) => format!("; did you mean \"{other}\"?"),
        None if known.is_empty() || known.len() > 24 => String::new(),
        None => format!("; expected one of: {}", known.join(", ")),
    }
}

pub(crate) fn duration(ms: u64) -> String {
    humantime::format_duration(Duration::from_millis(ms)).to_string()
}

/// A time as people write it, such as `90s` or `1h 30m`. A bare number counts seconds.
pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    // A capital M would mean months.
    let time = seconds.or_else(|| humantime::parse_duration(&text.to_lowercase()).ok());
    time.filter(|time| *time <= Duration::from_hours(366 * 24))
        .ok_or("expected a time of up to a year, such as 30s or 10m")
}

/// Whether the path stays inside the folder that it is joined to, and out of git's own.
pub(crate) fn is_inner_path(path: &str) -> bool {
    let is_plain = |part: Component<'_>| match part {
        Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
        other => other == Component::CurDir,
    };
    !path.is_empty() && Path::new(path).components().all(is_plain)
}
