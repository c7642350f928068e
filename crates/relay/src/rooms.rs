//! Who is in which room, and who must be told of a change. It does no IO: `P` stands for a connection.

use std::collections::HashMap;

use crate::frames::{Cid, Join, Notice, Role};

const MAX_CLIENTS: usize = 4;

pub struct Rooms<P> {
    rooms: HashMap<String, Room<P>>,
    max_rooms: usize,
    connections: usize,
}

struct Room<P> {
    host: Option<P>,
    clients: Vec<(Cid, P)>,
    last_cid: Cid,
}

/// In the order to send them.
pub type Notices<P> = Vec<(P, Notice)>;

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal<P> {
    /// By these, who hold all the room's places for that role.
    Taken(Vec<P>),
    TooManyRooms,
}

impl<P: Clone + PartialEq> Rooms<P> {
    pub fn new(max_rooms: usize) -> Self {
        Self { rooms: HashMap::new(), max_rooms, connections: 0 }
    }

    /// The rooms, and the connections in them.
    pub fn counts(&self) -> (usize, usize) {
        (self.rooms.len(), self.connections)
    }

    pub fn join(&mut self, join: &Join, peer: P) -> Result<Notices<P>, Refusal<P>> {
        if self.rooms.len() >= self.max_rooms && !self.rooms.contains_key(&join.room) {
            return Err(Refusal::TooManyRooms);
        }
        let empty = Room { host: None, clients: Vec::new(), last_cid: 0 };
        let room = self.rooms.entry(join.room.clone()).or_insert(empty);
        let notices = match join.role {
            Role::Host => room.seat_host(peer),
            Role::Client => room.seat_client(peer),
        }?;
        self.connections += 1;
        Ok(notices)
    }

    /// Does nothing for a peer that is not in the room.
    pub fn leave(&mut self, name: &str, peer: &P) -> Notices<P> {
        let Some(room) = self.rooms.get_mut(name) else { return Vec::new() };
        let notices = if room.host.take_if(|host| host == peer).is_some() {
            room.tell_clients(Notice::PeerOffline)
        } else if let Some(at) = room.clients.iter().position(|(_, client)| client == peer) {
            let (cid, _) = room.clients.remove(at);
            let last = room.clients.is_empty().then_some(Notice::PeerOffline);
            room.tell_host([Notice::Close(cid)].into_iter().chain(last))
        } else {
            return Vec::new();
        };
        self.connections -= 1;
        if room.host.is_none() && room.clients.is_empty() {
            self.rooms.remove(name);
        }
        notices
    }

    /// Takes a client out at its host's word. The host is not told what it said itself.
    pub fn dismiss(&mut self, name: &str, host: &P, cid: Cid) -> Option<(P, Notices<P>)> {
        let (client, _) = self.client(name, host, cid)?;
        let mut notices = self.leave(name, &client);
        notices.retain(|(_, notice)| *notice != Notice::Close(cid));
        Some((client, notices))
    }

    /// Where a client's frames go, and the number that they carry.
    pub fn host(&self, name: &str, client: &P) -> Option<(P, Cid)> {
        let room = self.rooms.get(name)?;
        let (cid, _) = room.clients.iter().find(|(_, it)| it == client)?;
        Some((room.host.clone()?, *cid))
    }

    /// Where a host's frame goes, and whether other clients share that host.
    pub fn client(&self, name: &str, host: &P, cid: Cid) -> Option<(P, bool)> {
        let room = self.rooms.get(name).filter(|room| room.host.as_ref() == Some(host))?;
        let (_, client) = room.clients.iter().find(|(it, _)| *it == cid)?;
        Some((client.clone(), room.clients.len() > 1))
    }
}

impl<P: Clone> Room<P> {
    fn seat_host(&mut self, peer: P) -> Result<Notices<P>, Refusal<P>> {
        if let Some(host) = &self.host {
            return Err(Refusal::Taken(vec![host.clone()]));
        }
        self.host = Some(peer);
        let status = if self.clients.is_empty() { Notice::Waiting } else { Notice::PeerOnline };
        let opens = self.clients.iter().map(|(cid, _)| Notice::Open(*cid));
        let mut notices = self.tell_clients(Notice::PeerOnline);
        notices.extend(self.tell_host([status].into_iter().chain(opens)));
        Ok(notices)
    }

    fn seat_client(&mut self, peer: P) -> Result<Notices<P>, Refusal<P>> {
        if self.clients.len() >= MAX_CLIENTS {
            return Err(Refusal::Taken(self.clients.iter().map(|(_, it)| it.clone()).collect()));
        }
        self.last_cid += 1;
        self.clients.push((self.last_cid, peer.clone()));
        let status = if self.host.is_some() { Notice::PeerOnline } else { Notice::Waiting };
        let mut notices = vec![(peer, status)];
        notices.extend(self.tell_host([Notice::PeerOnline, Notice::Open(self.last_cid)]));
        Ok(notices)
    }

    fn tell_host(&self, notices: impl IntoIterator<Item = Notice>) -> Notices<P> {
        notices.into_iter().filter_map(|notice| Some((self.host.clone()?, notice))).collect()
    }

    fn tell_clients(&self, notice: Notice) -> Notices<P> {
        self.clients.iter().map(|(_, client)| (client.clone(), notice)).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const NAMES: [&str; 3] = ["a", "b", "c"];
    const MAX_ROOMS: usize = 2;

    /// What a peer believes from the notices alone.
    #[derive(Default)]
    struct Belief {
        has_peer: bool,
        open: BTreeSet<Cid>,
        ever_open: BTreeSet<Cid>,
    }

    #[derive(Default)]
    struct Present(BTreeMap<usize, (Join, Belief)>);

    impl Present {
        fn all(&self, room: &str, role: Role) -> Vec<usize> {
            let found = self.0.iter().filter(|(_, (it, _))| it.room == room && it.role == role);
            found.map(|(peer, _)| *peer).collect()
        }

        fn rooms(&self) -> BTreeSet<&str> {
            self.0.values().map(|(join, _)| join.room.as_str()).collect()
        }

        fn hear(&mut self, notices: Notices<usize>) {
            for (peer, notice) in notices {
                let (_, belief) = self.0.get_mut(&peer).expect("only the present are told");
                match notice {
                    Notice::Waiting | Notice::PeerOffline => belief.has_peer = false,
                    Notice::PeerOnline => belief.has_peer = true,
                    Notice::Open(cid) => {
                        assert!(belief.open.insert(cid) && belief.ever_open.insert(cid));
                    }
                    Notice::Close(cid) => assert!(belief.open.remove(&cid)),
                    Notice::Error(why) => panic!("{why}"),
                }
            }
        }

        fn join(&mut self, rooms: &mut Rooms<usize>, join: Join, peer: usize) {
            let holders = self.all(&join.room, join.role);
            let places = if join.role == Role::Host { 1 } else { 4 };
            let is_new = !self.rooms().contains(join.room.as_str());
            let answer = rooms.join(&join, peer);
            if is_new && self.rooms().len() == MAX_ROOMS {
                assert_eq!(answer, Err(Refusal::TooManyRooms));
            } else if holders.len() == places {
                assert_eq!(answer, Err(Refusal::Taken(holders)));
            } else {
                self.0.insert(peer, (join, Belief::default()));
                self.hear(answer.unwrap());
            }
        }

        fn check(&self, rooms: &Rooms<usize>, peers: usize) {
            assert_eq!(rooms.counts(), (self.rooms().len(), self.0.len()));
            for (peer, (Join { role, room }, belief)) in &self.0 {
                let other = if *role == Role::Host { Role::Client } else { Role::Host };
                let others = self.all(room, other);
                assert_eq!(belief.has_peer, !others.is_empty());
                if *role == Role::Host {
                    assert_eq!(belief.open.len(), others.len());
                    for (client, cid) in others.iter().zip(&belief.open) {
                        assert_eq!(rooms.host(room, client), Some((*peer, *cid)));
                        let found = rooms.client(room, peer, *cid);
                        assert_eq!(found, Some((*client, others.len() > 1)));
                    }
                }
            }
            // Nobody else is heard in a room: not who has left it, and not who is in another.
            for room in NAMES {
                let (hosts, clients) = (self.all(room, Role::Host), self.all(room, Role::Client));
                for peer in 0..=peers {
                    assert!(clients.contains(&peer) || rooms.host(room, &peer).is_none());
                    assert!(hosts.contains(&peer) || rooms.client(room, &peer, 1).is_none());
                }
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..Default::default() })]

        #[test]
        fn the_notices_tell_each_peer_the_truth_and_frames_stay_in_their_room(
            acts in prop::collection::vec((0..10, 0..NAMES.len(), 0..60_usize), 0..60),
        ) {
            let (mut rooms, mut present) = (Rooms::new(MAX_ROOMS), Present::default());
            for (peer, (act, room, pick)) in acts.into_iter().enumerate() {
                let room = NAMES[room];
                match act {
                    0..6 => {
                        let role = if act < 2 { Role::Host } else { Role::Client };
                        present.join(&mut rooms, Join { role, room: room.into() }, peer);
                    }
                    6..9 => {
                        let leaver = pick % (peer + 1);
                        let left = present.0.remove(&leaver).map(|(join, _)| join.room);
                        present.hear(rooms.leave(left.as_deref().unwrap_or(room), &leaver));
                    }
                    _ => for host in present.all(room, Role::Host) {
                        let cid = pick as Cid % 6;
                        let was_open = present.0.get_mut(&host).unwrap().1.open.remove(&cid);
                        let dismissed = rooms.dismiss(room, &host, cid);
                        prop_assert_eq!(dismissed.is_some(), was_open);
                        if let Some((client, notices)) = dismissed {
                            present.0.remove(&client);
                            present.hear(notices);
                        }
                    },
                }
                present.check(&rooms, peer);
            }
        }
    }
}
