//! The due times that a cron line, an interval or a date stands for. It reads no clock.

use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Seconds, Year},
};
use flowsmith_failure::Result;
use flowsmith_protocol::{
    Timestamp,
    method::{Timing, TimingKind},
    rpc::Error,
};
use jiff::{ZonedDateTime, civil::DateTime, tz::TimeZone};

const MAX_TEXT_BYTES: usize = 500;
const FIELDS: [&str; 5] =
    ["minute (0 to 59)", "hour (0 to 23)", "day (1 to 31)", "month (1 to 12)", "weekday (0 to 7)"];
const SECOND: u64 = 1000;

pub enum Times {
    Cron(Box<Cron>, TimeZone),
    /// Elapsed time, whatever the zone's clocks do. `anchor` is one of the times.
    Interval {
        every: u64,
        anchor: Timestamp,
    },
    At(Timestamp),
}

/// The name under which the zone that is `named`, or else the machine's, is stored.
pub fn zone_name(named: Option<&str>) -> Result<String> {
    let zone = named.map_or_else(|| Ok(TimeZone::system()), zone)?;
    let now = jiff::Timestamp::now();
    let is_utc = zone.to_offset(now).seconds() == 0 && zone.following(now).next().is_none();
    zone.iana_name().or(is_utc.then_some("UTC")).map(Into::into).ok_or_else(|| {
        Error::invalid("this machine's time zone has no name")
            .hint("Name one, as in `--time-zone Europe/Paris` or `time_zone: Europe/Paris`.")
    })
}

fn zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name.trim()).ok().filter(|zone| zone.iana_name().is_some()).ok_or_else(|| {
        Error::invalid(format!("there is no time zone \"{name}\"")).hint(
            "Use an IANA name, such as Europe/Paris or UTC. The system's `tzdata` package holds them.",
        )
    })
}

impl Times {
    pub fn read(timing: &Timing, zone_name: &str, anchor: Timestamp) -> Result<Self> {
        let (text, kind) = (timing.text.trim(), timing.kind);
        if text.len().max(zone_name.len()) > MAX_TEXT_BYTES {
            return Err(Error::invalid(format!("a timing has at most {MAX_TEXT_BYTES} bytes")));
        }
        let zone = zone(zone_name)?;
        let (times, hint) = match kind {
            TimingKind::Cron => (
                cron(text, timing.both_days, zone),
                "Write minute, hour, day, month and weekday, as in \"30 2 * * 1-5\".",
            ),
            TimingKind::Interval => {
                (interval(text, anchor), "Write a number and s, m, h or d, as in 6h.")
            }
            TimingKind::At => (at(text, &zone), "Write a date and a time, as in 2027-03-01T09:00."),
        };
        times.map_err(|why| Error::invalid(format!("{kind} \"{text}\": {why}")).hint(hint))
    }

    /// The first that is later than `time`.
    pub fn after(&self, time: Timestamp) -> Option<Timestamp> {
        match self {
            Self::Cron(cron, zone) => {
                instant(cron.find_next_occurrence(&local(time, zone)?, false).ok()?.timestamp())
            }
            Self::Interval { every, anchor } => {
                Some(time + every - (time + every - anchor % every) % every)
            }
            Self::At(at) => (*at > time).then_some(*at),
        }
    }

    /// The last that is not later than `time`.
    pub fn latest(&self, time: Timestamp) -> Option<Timestamp> {
        match self {
            Self::Cron(cron, zone) => {
                instant(cron.find_previous_occurrence(&local(time, zone)?, true).ok()?.timestamp())
            }
            Self::Interval { every, .. } => self.after(time)?.checked_sub(*every),
            Self::At(at) => (*at <= time).then_some(*at),
        }
    }

    pub fn all_after(&self, time: Timestamp) -> impl Iterator<Item = Timestamp> {
        std::iter::successors(self.after(time), |time| self.after(*time))
    }
}

fn cron(text: &str, both_days: bool, zone: TimeZone) -> Result<Times, String> {
    let parser = CronParser::builder()
        .seconds(Seconds::Disallowed)
        .year(Year::Disallowed)
        .dom_and_dow(both_days)
        .sloppy_ranges(true)
        // So that `30 2,14 * * *` is as much a time of day as `30 2 * * *`.
        .fixed_time_rule(FixedTimeRule::NoWildcard);
    let fields = text.split_whitespace().count();
    if fields != 5 && !text.starts_with('@') {
        return Err(format!("expected 5 fields, and found {fields}"));
    }
    let parser = parser.build();
    let cron = parser.parse(text).map_err(|error| {
        let fault =
            text.split_whitespace().enumerate().filter(|_| fields == 5).find(|(at, field)| {
                let mut alone = ["*"; 5];
                alone[*at] = field;
                parser.parse(&alone.join(" ")).is_err()
            });
        fault.map_or(error.to_string(), |(at, field)| format!("{field} is no {}", FIELDS[at]))
    })?;
    Ok(Times::Cron(cron.into(), zone))
}

fn interval(text: &str, anchor: Timestamp) -> Result<Times, String> {
    match flowsmith_engine::parse_time(text)?.as_millis() as u64 {
        ..SECOND => Err("the shortest is 1s".into()),
        every => Ok(Times::Interval { every, anchor }),
    }
}

fn at(text: &str, zone: &TimeZone) -> Result<Times, String> {
    if !text.starts_with(|it: char| it.is_ascii_digit()) {
        return Err("it is no date".into());
    }
    let exact = text.parse::<jiff::Timestamp>();
    let named = exact.or_else(|_| text.parse::<ZonedDateTime>().map(|it| it.timestamp()));
    let time = named.or_else(|_| zone.to_timestamp(text.parse::<DateTime>()?));
    let time = instant(time.map_err(|error| error.to_string())?).filter(|time| *time > 0);
    Ok(Times::At(time.ok_or("it is before 1970")?))
}

/// To the second, as cron counts.
fn local(time: Timestamp, zone: &TimeZone) -> Option<ZonedDateTime> {
    let time = jiff::Timestamp::from_second((time / SECOND).try_into().ok()?).ok()?;
    Some(time.to_zoned_datetime(zone.clone()))
}

fn instant(time: jiff::Timestamp) -> Option<Timestamp> {
    time.as_millisecond().try_into().ok()
}
