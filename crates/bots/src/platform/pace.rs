//! Keeps messages within a platform's rates.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use tokio::{sync::Mutex, time::Instant};

#[derive(Clone, Copy)]
pub(super) struct Rate {
    count: usize,
    per: Duration,
    /// A message may always follow the last one after this long.
    steady: Duration,
}

impl Rate {
    /// Over at most a minute.
    pub const fn at_most(count: usize, seconds: u64) -> Self {
        let per = Duration::from_secs(seconds);
        Self { count, per, steady: per }
    }

    /// One a second, after a burst.
    pub const fn after_burst(count: usize) -> Self {
        Self { count, per: Duration::from_secs(count as u64), steady: Duration::from_secs(1) }
    }
}

/// The times of the latest messages.
#[derive(Default)]
pub(super) struct Window(VecDeque<Instant>);

impl Window {
    pub fn wait(&self, rate: Rate, now: Instant) -> Duration {
        match (self.0.front(), self.0.back()) {
            (Some(&first), Some(&last)) if self.0.len() >= rate.count => {
                (first + rate.per).min(last + rate.steady).saturating_duration_since(now)
            }
            _ => Duration::ZERO,
        }
    }

    pub fn note(&mut self, rate: Rate, now: Instant) {
        self.0.push_back(now);
        if self.0.len() > rate.count {
            self.0.pop_front();
        }
    }

    fn is_spent(&self) -> bool {
        self.0.back().is_none_or(|last| last.elapsed() > Duration::from_secs(60))
    }
}

/// A window for each chat in use. Its lock is fair, which keeps a chat's messages in order.
#[derive(Default)]
pub(super) struct Lanes(parking_lot::Mutex<HashMap<String, Arc<Mutex<Window>>>>);

impl Lanes {
    pub fn of(&self, chat: &str) -> Arc<Mutex<Window>> {
        let mut all = self.0.lock();
        all.retain(|_, it| {
            Arc::strong_count(it) > 1 || !it.try_lock().is_ok_and(|it| it.is_spent())
        });
        all.entry(chat.into()).or_default().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds at which a queue of messages leaves.
    fn departures(rate: Rate) -> Vec<u64> {
        let (start, mut window) = (Instant::now(), Window::default());
        let mut now = start;
        let leave = |_| {
            now += window.wait(rate, now);
            window.note(rate, now);
            (now - start).as_secs()
        };
        (0..7).map(leave).collect()
    }

    #[test]
    fn a_queue_leaves_at_the_rate() {
        assert_eq!(departures(Rate::at_most(3, 60)), [0, 0, 0, 60, 60, 60, 120]);
        assert_eq!(departures(Rate::after_burst(3)), [0, 0, 0, 1, 2, 3, 4]);
    }
}
