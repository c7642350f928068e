//! Keeps the host in each of its rooms on the relay.

use std::{
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use flowsmith_host::now;
use flowsmith_protocol::Timestamp;
use tokio::time::{Instant, sleep};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{State, Station, visit::Via};
use crate::{key::Key, room};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(5);
/// In which a device that is connected learns of the new relay, or that it is revoked.
const PARTING_TIME: Duration = Duration::from_secs(1);

pub struct Room {
    pub is_joined: bool,
    pub problem: Option<String>,
    _kept: DropGuard,
}

impl Station {
    pub(super) fn arrange_rooms(self: &Arc<Self>, state: &mut State) {
        let Some(relay) = state.register.settings.relay.clone() else { return state.rooms.clear() };
        let wanted = state.register.rooms(now());
        state.rooms.retain(|(url, room), _| *url == relay && wanted.iter().any(|it| it.0 == *room));
        for (room, until) in wanted {
            state.rooms.entry((relay.clone(), room)).or_insert_with_key(|place| {
                let left = CancellationToken::new();
                tokio::spawn(self.clone().keep_room(place.clone(), until, left.clone()));
                Room { is_joined: false, problem: None, _kept: left.drop_guard() }
            });
        }
    }

    async fn keep_room(
        self: Arc<Self>,
        place: (String, Key),
        until: Option<Timestamp>,
        left: CancellationToken,
    ) {
        let report = |problem: Option<String>| {
            let mut state = self.state.lock();
            let room = state.rooms.get_mut(&place).filter(|_| !left.is_cancelled());
            if let Some(room) =
                room.filter(|it| it.problem != problem || it.is_joined != problem.is_none())
            {
                (room.is_joined, room.problem) = (problem.is_none(), problem);
                self.changed.send_replace(());
            }
        };
        let stay = async {
            let mut delay = FIRST_RETRY;
            while !left.is_cancelled() {
                let began = Instant::now();
                let serve = |wire| self.clone().receive(wire, Via::Relay, None);
                let Err(why) = room::keep(&place.0, place.1, || report(None), serve).await;
                report(Some(why));
                if began.elapsed() > LONGEST_RETRY {
                    delay = FIRST_RETRY;
                }
                sleep(delay).await;
                delay = LONGEST_RETRY.min(delay * 2);
            }
        };
        let leave = async {
            if let Some(until) = until {
                let due = flowsmith_host::alarm(UNIX_EPOCH + Duration::from_millis(until + 1));
                if left.run_until_cancelled(due).await.is_some() {
                    self.settle(&mut self.state.lock());
                }
            }
            left.cancelled().await;
            sleep(PARTING_TIME).await;
        };
        tokio::select! {
            () = stay => {}
            () = leave => {}
        }
    }
}
