//! Updates on their way to the caller. While any wait, the agent's output is not read, so a slow
//! caller slows the agent and nothing piles up.

use std::collections::VecDeque;

use flowsmith_protocol::Item;
use tokio::sync::mpsc;

use crate::Update;

pub(crate) struct Outbox {
    waiting: VecDeque<Update>,
    caller: mpsc::Sender<Update>,
}

impl Outbox {
    pub fn new(caller: mpsc::Sender<Update>) -> Self {
        Self { waiting: VecDeque::new(), caller }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn push(&mut self, update: Update) {
        self.waiting.push_back(update);
    }

    /// Adds to the last batch if that is still waiting.
    pub fn item(&mut self, item: Item) {
        match self.waiting.back_mut() {
            Some(Update::Items(batch)) => batch.push(item),
            _ => self.push(Update::Items(vec![item])),
        }
    }

    /// Hands over all that waits, or drops it if the caller has stopped listening. Safe to cancel.
    pub async fn flush(&mut self) {
        while !self.is_empty() {
            let permit = self.caller.reserve().await;
            if let (Some(update), Ok(permit)) = (self.waiting.pop_front(), permit) {
                permit.send(update);
            }
        }
    }
}
