//! Reads from a vendor's words when a spent quota comes back.

use std::sync::LazyLock;

use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::{Offset, TimeZone},
};
use regex::{Captures, Regex};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// Abbreviations that name one offset wherever the vendors use them, in hours.
const OFFSETS: &[(&str, i8)] = &[
    ("Z", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("PST", -8),
    ("PDT", -7),
    ("MST", -7),
    ("MDT", -6),
    ("CDT", -5),
    ("EST", -5),
    ("EDT", -4),
    ("CET", 1),
    ("CEST", 2),
];

const LEAD: &str = r"(?i)(?:resets?|try again|retry|wait|available again)";
const AMOUNT: &str =
    r"(\d+(?:\.\d+)?) ?(milliseconds?|ms|days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static EPOCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:reached\||"resets_at": ?)(\d{10})\b"#));
static AMOUNTS: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){AMOUNT}")));
static WAIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"{LEAD} (?:in |after )?(?:about |~)?((?:{AMOUNT}(?:,? and |,? )?)+)\b"))
});
static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"{LEAD}(?x:\ (?:at\ |on\ |after\ )?
          (?: (?<iso>\d{{4}}-\d\d-\d\d) [T\ ]?
            | (?<month>{months})[a-z]*\.?\ (?<day>\d\d?)(?:st|nd|rd|th)? (?:,?\ (?<year>\d{{4}}))? ,?\ ?(?:at\ )? )?
          (?: (?<hour>\d\d?) (?::(?<minute>\d\d))? (?::(?<second>\d\d)(?:\.\d+)?)? (?:\s?(?<half>[ap])m)? )?
          (?: \ ?\((?<zone>[\w/+-]+)\)
            | \ ?(?<short>(?-i:[A-Z]{{3,4}}|Z))? (?<offset>[+-]\d\d?(?::?\d\d)?)? )?)",
        months = MONTHS.join("|"),
    ))
});

/// The time that `text` gives, in milliseconds since the epoch. `zone` is the one that the CLI ran in.
pub(crate) fn reset_time(text: &str, now: Timestamp, zone: &TimeZone) -> Option<u64> {
    let epoch = || EPOCH.captures(text)?[1].parse::<u64>().ok()?.checked_mul(1000);
    let after_wait = || u64::try_from(now.as_millisecond()).ok()?.checked_add(wait(text)?);
    let at_moment = || {
        let moment = MOMENT.captures_iter(text).find_map(|found| moment(&found, now, zone))?;
        moment.as_millisecond().try_into().ok()
    };
    epoch().or_else(after_wait).or_else(at_moment)
}

fn wait(text: &str) -> Option<u64> {
    let milliseconds = |part: Captures| {
        let unit = part[2].to_lowercase();
        let each = match unit.as_bytes() {
            b"ms" | [b'm', b'i', b'l', ..] => 1.0,
            [b'd', ..] => 86_400_000.0,
            [b'h', ..] => 3_600_000.0,
            [b'm', ..] => 60_000.0,
            _ => 1000.0,
        };
        part[1].parse::<f64>().ok().map(|count| count * each)
    };
    let sum: Option<f64> = AMOUNTS.captures_iter(&WAIT.captures(text)?[1]).map(milliseconds).sum();
    sum.map(|sum| sum.round() as u64)
}

fn moment(found: &Captures, now: Timestamp, usual: &TimeZone) -> Option<Timestamp> {
    let word = |name: &str| found.name(name).map(|word| word.as_str());
    let number = |name: &str| word(name).and_then(|word| word.parse::<i8>().ok());
    let zone = zone(found, usual)?;
    let hour = match (number("hour"), word("half")) {
        (Some(hour), Some(half)) => hour % 12 + if half.eq_ignore_ascii_case("p") { 12 } else { 0 },
        (Some(hour), None) => word("minute").and(Some(hour))?,
        (None, _) => word("iso").or(word("month")).and(Some(0))?,
    };
    let time =
        Time::new(hour, number("minute").unwrap_or(0), number("second").unwrap_or(0), 0).ok()?;
    let today = zone.to_datetime(now).date();
    let dates = match (word("iso"), word("month")) {
        (Some(iso), _) => vec![iso.parse().ok()?],
        (None, Some(month)) => {
            let month = MONTHS.iter().position(|one| one.eq_ignore_ascii_case(month))? as i8 + 1;
            let years = match word("year") {
                Some(year) => vec![year.parse().ok()?],
                None => vec![today.year(), today.year() + 1],
            };
            years.iter().filter_map(|year| Date::new(*year, month, number("day")?).ok()).collect()
        }
        (None, None) => vec![today, today.tomorrow().ok()?],
    };
    // A time is cut to the minute, so one that has only just passed is not the next day's.
    let is_ahead = |at: &Timestamp| at.as_millisecond() > now.as_millisecond() - 120_000;
    let all =
        || dates.iter().filter_map(|date: &Date| zone.to_timestamp(date.to_datetime(time)).ok());
    all().find(is_ahead).or_else(|| all().next_back())
}

/// An abbreviation that we do not know is taken for the CLI's own zone, in which it wrote the time.
fn zone(found: &Captures, usual: &TimeZone) -> Option<TimeZone> {
    let fixed = |seconds| Offset::from_seconds(seconds).ok().map(TimeZone::fixed);
    if let Some(offset) = found.name("offset") {
        let (sign, digits) = offset.as_str().split_at(1);
        let digits: i32 = digits.replace(':', "").parse().ok()?;
        let minutes = if offset.len() > 3 { digits / 100 * 60 + digits % 100 } else { digits * 60 };
        return fixed(minutes * if sign == "-" { -60 } else { 60 });
    }
    let name = found.name("zone").or(found.name("short")).map_or("", |name| name.as_str());
    match OFFSETS.iter().find(|(short, _)| *short == name) {
        Some((_, hours)) => fixed(i32::from(*hours) * 3600),
        None if name.contains('/') => TimeZone::get(name).ok(),
        None => Some(usual.clone()),
    }
}

/// The zone of a process whose `TZ` is `name`.
pub(crate) fn zone_named(name: Option<&str>) -> TimeZone {
    let Some(name) = name.map(|name| name.trim_start_matches(':')) else {
        let local = std::fs::read("/etc/localtime").ok();
        return local.and_then(|data| TimeZone::tzif("local", &data).ok()).unwrap_or(TimeZone::UTC);
    };
    TimeZone::get(name).or_else(|_| TimeZone::posix(name)).unwrap_or(TimeZone::UTC)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendors_words_give_the_time() {
        let now = "2026-12-26T10:00:00Z".parse().unwrap();
        for (text, expected) in [
            ("You've hit your usage limit. Try again at 3:45 PM.", "2026-12-27T06:45:00Z"),
            ("or try again at Dec 28th, 2026 12:05 AM.", "2026-12-27T15:05:00Z"),
            ("Try again in 2 days 3 hours 5 minutes.", "2026-12-28T13:05:00Z"),
            ("You've hit your limit · resets 3pm (Europe/Berlin)", "2026-12-26T14:00:00Z"),
            ("You've hit your limit · resets Jan 5, 9:30am (UTC)", "2027-01-05T09:30:00Z"),
            ("Your limit will reset at 7pm.", "2026-12-26T10:00:00Z"),
            ("Claude AI usage limit reached|1798761600", "2027-01-01T00:00:00Z"),
            ("Your quota will reset after 2h3m4s.", "2026-12-26T12:03:04Z"),
            ("Quota exceeded. Please retry in 34.5s.", "2026-12-26T10:00:34.5Z"),
            ("Please try again in 250ms.", "2026-12-26T10:00:00.25Z"),
            ("Access resets at 3:45 PM PST.", "2026-12-26T23:45:00Z"),
            ("Access resets at 9:00 PM GMT+5:30.", "2026-12-26T15:30:00Z"),
            ("Please wait 1 hour and 5 minutes before trying again", "2026-12-26T11:05:00Z"),
            ("Your allowance resets on January 1, 2027.", "2026-12-31T15:00:00Z"),
            ("Your limit will reset at 2026-12-27 08:00:00", "2026-12-26T23:00:00Z"),
            ("resets at 2026-12-27T08:00:00+08:00", "2026-12-27T00:00:00Z"),
        ] {
            let at = expected.parse::<Timestamp>().unwrap().as_millisecond() as u64;
            assert_eq!(reset_time(text, now, &zone_named(Some("JST-9"))), Some(at), "{text}");
        }
    }

    #[test]
    fn words_without_a_time_give_none() {
        for text in [
            "Rate limit reached. Try again later.",
            "retried 5 times (total retry wait time: 54.83 seconds)",
            "retry 3 more times",
            "resets at 99:99",
            "resets 3pm (Mars/Olympus)",
            "try again in 99999999999999999999999 days",
        ] {
            assert_eq!(
                reset_time(text, Timestamp::from_millisecond(9).unwrap(), &TimeZone::UTC),
                None,
                "{text}"
            );
        }
    }
}
