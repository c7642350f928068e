//! A bounded queue for each person, so that one who is slow holds up nobody else. An empty one takes no memory.

use std::collections::{HashMap, VecDeque};

use parking_lot::Mutex;

pub(crate) struct Lanes<T> {
    /// A lane is here for as long as a task works it off.
    lanes: Mutex<HashMap<String, VecDeque<T>>>,
}

impl<T> Default for Lanes<T> {
    fn default() -> Self {
        Self { lanes: Mutex::default() }
    }
}

impl<T> Lanes<T> {
    /// `put` changes the lane and keeps it within its bound. True if the caller must start a task to work it off.
    #[must_use]
    pub(crate) fn fill(&self, person: &str, put: impl FnOnce(&mut VecDeque<T>)) -> bool {
        let mut lanes = self.lanes.lock();
        let is_new = !lanes.contains_key(person);
        put(lanes.entry(person.into()).or_default());
        is_new
    }

    /// After `None` the task must end.
    pub(crate) fn next(&self, person: &str) -> Option<T> {
        let mut lanes = self.lanes.lock();
        let next = lanes.get_mut(person)?.pop_front();
        if next.is_none() {
            lanes.remove(person);
        }
        next
    }
}
