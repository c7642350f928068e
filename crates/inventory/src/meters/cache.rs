//! Remembers what a meter last said, and decides when it may be asked again. No IO or clock.

use flowsmith_protocol::{
    QuotaWindow, Timestamp,
    inventory::{MeterReading, MeterStatus, MeterView, QuotaReport},
};

use crate::text;

const MAX_BACK_OFF_SECONDS: u64 = 3600;
const MAX_RETRY_AFTER_SECONDS: u64 = 86_400;

pub(super) enum Answer {
    Figures {
        windows: Vec<QuotaWindow>,
        label: Option<String>,
    },
    /// The source has none, for this reason.
    Unreported(String),
    Failed {
        problem: String,
        retry_after: Option<u64>,
    },
}

impl Answer {
    pub fn failed(problem: String) -> Self {
        Self::Failed { problem, retry_after: None }
    }
}

#[derive(Default)]
pub(super) struct Cached {
    figures: Option<QuotaReport>,
    label: Option<String>,
    message: Option<String>,
    failures: u32,
    asked_at: Timestamp,
    next_at: Timestamp,
}

impl Cached {
    /// A clock that has been set back by more than a moment does not hold a meter up.
    pub fn is_due(&self, now: Timestamp) -> bool {
        now >= self.next_at || now.saturating_add(60_000) < self.asked_at
    }

    pub fn record(&mut self, answer: Answer, refresh: u64, now: Timestamp) {
        let mut delay = refresh;
        match answer {
            Answer::Figures { windows, label } => {
                let label = label.map(|label| text::one_line(&label, 100));
                *self = Self {
                    figures: Some(QuotaReport { at: now, windows }),
                    label,
                    ..Self::default()
                };
            }
            Answer::Unreported(why) => *self = Self { message: Some(why), ..Self::default() },
            Answer::Failed { problem, retry_after } => {
                self.message = Some(text::quote(&problem));
                self.failures = self.failures.saturating_add(1);
                let back_off = refresh.saturating_mul(2u64.saturating_pow(self.failures));
                let asked = retry_after.map(|seconds| seconds.min(MAX_RETRY_AFTER_SECONDS));
                delay = asked.unwrap_or(back_off.min(MAX_BACK_OFF_SECONDS)).max(refresh);
            }
        }
        (self.asked_at, self.next_at) = (now, now.saturating_add(delay * 1000));
    }

    /// Takes each window from whichever is newer: the source's answer, or what a turn `reported`.
    pub fn reading(
        &self,
        meter: &MeterView,
        reported: Option<&QuotaReport>,
        now: Timestamp,
    ) -> MeterReading {
        let mut reports: Vec<_> = self.figures.iter().chain(reported).collect();
        reports.sort_by_key(|report| std::cmp::Reverse(report.at));
        let (mut windows, mut read_at) = (Vec::<QuotaWindow>::new(), None);
        for report in &reports {
            let newer: Vec<_> = windows.iter().map(|window| window.minutes).collect();
            for window in &report.windows {
                if window.resets_at.is_none_or(|at| at > now) && !newer.contains(&window.minutes) {
                    windows.push(window.clone());
                    read_at = Some(report.at);
                }
            }
        }
        windows.sort_by_key(|window| window.minutes);
        let (status, message) = if self.failures > 0 {
            (MeterStatus::Failed, self.message.clone())
        } else if windows.is_empty() {
            let reset = || "its limits have reset since they were last reported".into();
            (MeterStatus::Unreported, Some(self.message.clone().unwrap_or_else(reset)))
        } else {
            (MeterStatus::Ok, None)
        };
        MeterReading {
            id: meter.id.clone(),
            name: meter.name.clone(),
            provider: meter.provider.clone(),
            status,
            windows,
            label: self.label.clone(),
            message,
            read_at,
            next_at: self.next_at,
        }
    }
}
