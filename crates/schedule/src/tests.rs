//! The deciding part against a clock that the test sets, and a daemon that it can crash.

use std::collections::BTreeMap;

use flowsmith_protocol::{
    RunId, Timestamp,
    method::{
        ExecutionOutcome, Timing,
        TimingKind::{self, *},
    },
};
use jiff::tz::TimeZone;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    course::{EXECUTIONS_KEPT, Moment},
    record::{DAY, HOUR, MINUTE, Record},
    times::Times,
};

const NEW_YORK: &str = "America/New_York";

fn instant(zone: &str, local: &str) -> Timestamp {
    let time = TimeZone::get(zone).unwrap().to_timestamp(local.parse().unwrap());
    time.unwrap().as_millisecond() as u64
}

fn timing(kind: TimingKind, text: &str) -> Timing {
    Timing { kind, text: text.into(), time_zone: None, both_days: false }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Crash {
    No,
    BeforeStart,
    AfterStart,
}

struct Machine {
    record: Record,
    now: Timestamp,
    /// The due time of each run, by its command.
    runs: BTreeMap<String, (RunId, Timestamp)>,
    running: Option<RunId>,
    has_room: bool,
}

impl Machine {
    fn new(kind: TimingKind, text: &str, zone: &str, from: &str) -> Self {
        let now = instant(zone, from);
        let mut record = Record::new(Default::default(), timing(kind, text), zone.into(), now);
        record.attune(now);
        Self { record, now, runs: BTreeMap::new(), running: None, has_room: true }
    }

    /// One look of the scheduler's, from what is stored.
    fn look(&mut self, crash: Crash) {
        let Self { record, now, runs, running, has_room } = self;
        *record = serde_json::from_str(&serde_json::to_string(record).unwrap()).unwrap();
        record.recover(record.course.claim.as_ref().and_then(|it| Some(runs.get(&it.command)?.0)));
        record.attune(*now);
        let has_run = |command: &str| runs.contains_key(command);
        record.decide(&Moment {
            now: *now,
            running: *running,
            has_room: *has_room,
            has_run: &has_run,
        });
        let Some(claim) = record.course.claim.clone().filter(|_| crash != Crash::BeforeStart)
        else {
            return;
        };
        let run = RunId(runs.len() as u64 + 1);
        assert_eq!(runs.insert(claim.command, (run, claim.due.unwrap())), None, "a second run");
        if crash == Crash::No {
            record.settle(Ok(run));
        }
    }

    /// Stays awake for this long, and looks only when it has asked to be woken.
    fn run_for(&mut self, time: u64) -> &mut Self {
        let end = self.now + time;
        while let Some(wake) = self.record.wake_at(self.now).filter(|wake| *wake <= end) {
            self.now = self.now.max(wake);
            self.look(Crash::No);
        }
        self.now = end;
        self
    }

    fn wake_at(&mut self, local: &str) -> &mut Self {
        self.now = instant(&self.record.zone, local);
        self.look(Crash::No);
        self
    }

    fn story(&self) -> String {
        let line = |it: &flowsmith_protocol::method::Execution| {
            let due = jiff::Timestamp::from_millisecond(it.due_at.unwrap() as i64).unwrap();
            let due = due.in_tz(&self.record.zone).unwrap().strftime("%d %H:%M%z").to_string();
            it.cause
                .map_or(due.clone(), |cause| format!("{due} {} {cause} x{}", it.outcome, it.times))
        };
        self.record.course.executions.iter().map(line).collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn both_changes_of_the_clocks_give_each_time_of_day_one_run_and_an_hourly_job_its_pace() {
    #[rustfmt::skip]
    let cases = [
        ("30 2 * * *", NEW_YORK, "2027-03-13T00:00", 72, "13 02:30-0500, 14 03:00-0400, 15 02:30-0400"),
        ("30 1 * * *", NEW_YORK, "2027-11-06T00:00", 72, "06 01:30-0400, 07 01:30-0400, 08 01:30-0500"),
        ("0 * * * *", NEW_YORK, "2027-03-14T00:30", 3, "14 01:00-0500, 14 03:00-0400, 14 04:00-0400"),
        ("0 * * * *", NEW_YORK, "2027-11-07T00:30", 3, "07 01:00-0400, 07 01:00-0500, 07 02:00-0500"),
        ("0,30 2,3 * * *", "Europe/Berlin", "2027-03-28T00:00", 12, "28 03:00+0200, 28 03:30+0200"),
        ("30 2,14 * * *", "Europe/Berlin", "2027-10-31T00:00", 24, "31 02:30+0200, 31 14:30+0100"),
        // Its clocks move by half an hour.
        ("15 2 * * *", "Australia/Lord_Howe", "2027-10-02T12:00", 48, "03 02:30+1100, 04 02:15+1100"),
        ("45 1 * * *", "Australia/Lord_Howe", "2027-04-03T12:00", 48, "04 01:45+1100, 05 01:45+1030"),
        // Midnight itself is left out.
        ("@daily", "America/Santiago", "2027-09-04T12:00", 48, "05 01:00-0300, 06 00:00-0300"),
        ("30 23 * * *", "America/Santiago", "2027-04-03T12:00", 48, "03 23:30-0300, 04 23:30-0400"),
        ("30 2 * * *", "Asia/Shanghai", "2027-03-13T12:00", 48, "14 02:30+0800, 15 02:30+0800"),
    ];
    for (line, zone, from, hours, expected) in cases {
        assert_eq!(Machine::new(Cron, line, zone, from).run_for(hours * HOUR).story(), expected);
    }
    let daily = Machine::new(Interval, "1d", NEW_YORK, "2027-03-13T09:00").run_for(DAY).story();
    assert_eq!(daily, "13 09:00-0500, 14 10:00-0400");
    for (at, expected) in [
        ("2027-03-14T02:30", "14 03:30-0400"),
        ("2027-11-07 01:30", "07 01:30-0400"),
        ("2027-11-07T06:30:00Z", "07 01:30-0500"),
        ("2027-07-01T12:00[Europe/Paris]", "01 06:00-0400"),
    ] {
        let mut once = Machine::new(At, at, NEW_YORK, "2027-01-01T00:00");
        assert_eq!(once.run_for(400 * DAY).story(), expected);
    }
}

#[test]
fn after_a_sleep_at_most_one_run_catches_up() {
    let mut machine = Machine::new(Cron, "0 3 * * *", "UTC", "2027-01-01T00:00");
    machine.wake_at("2027-01-04T03:59").wake_at("2027-01-05T04:01").run_for(DAY);
    assert_eq!(
        machine.story(),
        "03 03:00+0000 missed late x3, 04 03:00+0000, 05 03:00+0000 missed late x1, 06 03:00+0000"
    );
    let mut machine = Machine::new(Cron, "* * * * *", "UTC", "2027-01-01T00:00");
    let story = machine.wake_at("2037-01-02T00:00").story();
    assert_eq!(story, "01 23:59+0000 missed late x10000, 02 00:00+0000");
}

#[test]
fn a_clock_set_back_repeats_nothing_and_one_that_was_far_ahead_silences_nothing() {
    let mut machine = Machine::new(Cron, "0 * * * *", "UTC", "2027-01-01T08:30");
    machine.run_for(HOUR).wake_at("2027-01-01T07:30").run_for(3 * HOUR);
    assert_eq!(machine.story(), "01 09:00+0000, 01 10:00+0000");

    let mut machine = Machine::new(Cron, "0 3 * * *", "UTC", "2027-01-01T12:00");
    machine.wake_at("2027-01-03T03:00").wake_at("2027-01-01T12:00").run_for(3 * DAY);
    assert_eq!(
        machine.story(),
        "02 03:00+0000 missed late x1, 03 03:00+0000, 02 03:00+0000, 03 03:00+0000 skipped repeated x1, 04 03:00+0000"
    );
}

#[test]
fn a_due_time_waits_for_a_place_only_within_its_window() {
    let mut machine = Machine::new(Cron, "0 3 * * *", "UTC", "2027-01-01T00:00");
    machine.has_room = false;
    machine.run_for(DAY + 3 * HOUR + 30 * MINUTE).has_room = true;
    machine.look(Crash::No);
    assert_eq!(machine.story(), "01 03:00+0000 missed limit x1, 02 03:00+0000");
    machine.has_room = false;
    assert!(machine.run_for(DAY).record.course.is_queued);
    assert!(!machine.wake_at("2027-01-03T02:00").record.course.is_queued, "it is no longer due");
}

#[test]
fn a_schedule_that_cannot_run_wakes_seldom_and_pushes_no_run_out_of_its_history() {
    let mut machine = Machine::new(Interval, "1s", "UTC", "2027-01-01T00:00");
    machine.run_for(0).record.seen.digest = Some("edited".into());
    machine.run_for(10 * MINUTE);
    assert_eq!(machine.story(), "01 00:00+0000, 01 00:10+0000 skipped held x600");
    assert_eq!(machine.record.wake_at(machine.now), Some(machine.now + MINUTE));
    machine.record.trusted = Some("edited".into());
    assert_eq!(machine.run_for(2 * MINUTE).record.course.executions.len(), EXECUTIONS_KEPT);
}

#[test]
fn what_is_disabled_or_was_never_trusted_has_no_timer_and_nothing_to_make_up_for() {
    let mut machine = Machine::new(Cron, "0 3 * * *", "UTC", "2027-01-01T00:00");
    (machine.record.course, machine.record.seen.digest) = (Default::default(), Some("new".into()));
    assert_eq!(machine.wake_at("2027-01-02T03:00").record.wake_at(0), None);
    machine.record.trusted = Some("new".into());
    machine.wake_at("2027-01-03T03:01").run_for(DAY).record.is_disabled = true;
    assert_eq!(machine.wake_at("2027-01-05T03:00").record.wake_at(0), None);
    machine.record.is_disabled = false;
    machine.wake_at("2027-01-06T03:01").run_for(DAY);
    assert_eq!(machine.story(), "04 03:00+0000, 07 03:00+0000");
}

#[test]
fn a_day_and_a_weekday_match_either_or_both() {
    let first = |both_days| {
        let times = Times::read(&Timing { both_days, ..timing(Cron, "0 0 13 * fri") }, "UTC", 0);
        times.unwrap().after(instant("UTC", "2027-01-02T00:00"))
    };
    assert_eq!(first(false), Some(instant("UTC", "2027-01-08T00:00")));
    assert_eq!(first(true), Some(instant("UTC", "2027-08-13T00:00")));
}

fn changes() -> impl Strategy<Value = (&'static str, &'static str)> {
    prop::sample::select(vec![
        (NEW_YORK, "2027-03-13T20:00"),
        (NEW_YORK, "2027-11-06T20:00"),
        ("Australia/Lord_Howe", "2027-10-02T20:00"),
        ("Australia/Lord_Howe", "2027-04-03T20:00"),
        ("America/Santiago", "2027-09-04T20:00"),
        ("America/Santiago", "2027-04-03T20:00"),
    ])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn each_due_time_has_one_execution_and_at_most_one_run_whatever_happens(
        (zone, from) in changes(),
        (kind, text) in prop::sample::select(vec![
            (Cron, "*/20 * * * *"), (Cron, "30 1 * * *"), (Cron, "15,45 0-2,23 * * *"), (Cron, "0 */2 * * *"), (Interval, "47m"),
        ]),
        // Minutes that the clock moves, a crash, whether a run is under way, and whether there is room.
        events in prop::collection::vec((-40i64..130, 0..3usize, 0..6, 0..6), 1..24),
    ) {
        let mut machine = Machine::new(kind, text, zone, from);
        let (start, mut furthest) = (machine.now, machine.now);
        for (minutes, crash, is_idle, room) in events {
            machine.now = machine.now.saturating_add_signed(minutes * 60_001).max(furthest - HOUR);
            furthest = furthest.max(machine.now);
            (machine.running, machine.has_room) = ((is_idle == 0).then_some(RunId(0)), room > 0);
            let before = machine.runs.len();
            machine.look([Crash::No, Crash::BeforeStart, Crash::AfterStart][crash]);
            prop_assert!(machine.runs.len() == before || is_idle > 0 && room > 0);
        }
        (machine.now, machine.running, machine.has_room) = (furthest, None, true);
        machine.look(Crash::No);

        let times = machine.record.times().unwrap();
        let from = start - u64::from(kind == Interval);
        let mut due = times.all_after(from).take_while(|time| *time <= furthest);
        let mut started = Vec::new();
        for execution in &machine.record.course.executions {
            prop_assert_eq!(execution.due_at, due.nth(execution.times as usize - 1));
            if execution.outcome == ExecutionOutcome::Started {
                prop_assert!(execution.at - execution.due_at.unwrap() <= HOUR);
                started.extend(execution.run.zip(execution.due_at));
            }
        }
        prop_assert_eq!(due.next(), None);
        prop_assert_eq!(started, Vec::from_iter(machine.runs.into_values()));
    }

    #[test]
    fn any_text_is_refused_or_gives_times_that_go_forward(
        kind in prop::sample::select(vec![Cron, Interval, At]),
        text in r"([0-9*,/L#-]{1,3} ){4}[0-7*]|[0-9]{0,21}[smhd项]|-?[0-9]{4}-[01][0-9]-[0-3][0-9](T[0-2][0-9]:00Z?)?|\PC{0,9}",
    ) {
        let now = instant("UTC", "2027-01-01T00:00");
        if let Some(next) = Times::read(&timing(kind, &text), NEW_YORK, now).ok().and_then(|it| it.after(now)) {
            prop_assert!(next > now);
        }
    }
}
