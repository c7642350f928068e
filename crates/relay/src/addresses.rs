//! Finds the address behind a connection, and counts what each address uses. Addresses are held only in memory.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::{Duration, Instant},
};

use axum::http::HeaderMap;
use ipnet::IpNet;
use parking_lot::Mutex;

use crate::Limits;

const MINUTE: Duration = Duration::from_secs(60);
/// How many seconds' worth of bytes an address may send at once.
const BURST: Duration = Duration::from_secs(4);
/// Past this many addresses with no connection, they are all forgotten.
const MAX_IDLE: usize = 100_000;

pub fn is_trusted(proxies: &[IpNet], address: IpAddr) -> bool {
    proxies.iter().any(|network| network.contains(&address.to_canonical()))
}

/// The address that a trusted proxy names. Each proxy appends to the list, so its start is the sender's to forge.
pub fn forwarded(proxies: &[IpNet], headers: &HeaderMap) -> Option<IpAddr> {
    let lists = headers.get_all("x-forwarded-for").iter().rev();
    let entries = lists.flat_map(|list| list.as_bytes().rsplit(|&byte| byte == b','));
    let mut addresses = entries.map(|entry| {
        let entry = String::from_utf8_lossy(entry.trim_ascii());
        // All that cannot be read shares one allowance.
        let address = entry.parse().or_else(|_| entry.parse().map(|it: SocketAddr| it.ip()));
        address.unwrap_or(IpAddr::from([0; 4]))
    });
    addresses.find(|&address| !is_trusted(proxies, address))
}

/// One subscriber has a whole /64.
fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address @ IpAddr::V4(_) => address,
    }
}

/// The times by which what an address has used is paid off.
struct Debts {
    joins: Instant,
    bytes: Instant,
}

/// Counts as one connection of its address for as long as it lives.
pub struct Pass(Arc<Mutex<Debts>>);

impl Pass {
    pub fn may_join(&self, limits: &Limits, now: Instant) -> bool {
        let mut debts = self.0.lock();
        let each = MINUTE / limits.address_joins.try_into().unwrap_or(u32::MAX);
        let paid = debts.joins.max(now) + each;
        let may = paid <= now + MINUTE;
        if may {
            debts.joins = paid;
        }
        may
    }

    /// How long to wait before reading that many bytes.
    pub fn delay(&self, limits: &Limits, bytes: usize, now: Instant) -> Duration {
        let mut debts = self.0.lock();
        let cost = Duration::from_secs_f64(bytes as f64 / limits.address_rate as f64);
        debts.bytes = debts.bytes.max(now) + cost;
        debts.bytes.saturating_duration_since(now + BURST)
    }
}

pub struct Addresses {
    all: HashMap<IpAddr, Arc<Mutex<Debts>>>,
    swept: Instant,
}

impl Addresses {
    pub fn new(now: Instant) -> Self {
        Self { all: HashMap::new(), swept: now }
    }

    /// `None` if the address has all its connections.
    pub fn admit(&mut self, limits: &Limits, address: IpAddr, now: Instant) -> Option<Pass> {
        let is_crowded = self.all.len().saturating_sub(limits.max_connections) > MAX_IDLE;
        if is_crowded || now >= self.swept + MINUTE {
            self.swept = now;
            self.all.retain(|_, debts| {
                let owes = |debts: &Debts| debts.joins.max(debts.bytes) > now;
                Arc::strong_count(debts) > 1 || !is_crowded && owes(&debts.lock())
            });
        }
        let fresh = || Arc::new(Mutex::new(Debts { joins: now, bytes: now }));
        let debts = self.all.entry(subscriber(address)).or_insert_with(fresh);
        (Arc::strong_count(debts) <= limits.address_connections).then(|| Pass(debts.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits() -> Limits {
        let defaults = Limits::read(&|_| None).unwrap();
        Limits { address_connections: 2, address_joins: 3, address_rate: 100, ..defaults }
    }

    #[test]
    fn only_what_a_trusted_proxy_appended_names_the_address() {
        for (lines, expected) in [
            (&[][..], None),
            (&["127.0.0.1"], None),
            (&["192.0.2.9, 192.0.2.1"], Some("192.0.2.1")),
            (&["192.0.2.9", "192.0.2.1:80 , ::1"], Some("192.0.2.1")),
            (&["forged, [2001:db8::1]:80"], Some("2001:db8::1")),
            (&["192.0.2.9, unknown"], Some("0.0.0.0")),
        ] {
            let header = |line: &&str| ("x-forwarded-for".parse().unwrap(), line.parse().unwrap());
            let found = forwarded(&limits().trusted_proxies, &lines.iter().map(header).collect());
            assert_eq!(found, expected.map(|it| it.parse().unwrap()), "{lines:?}");
        }
    }

    #[test]
    fn an_address_keeps_its_debts_across_connections_and_is_then_forgotten() {
        let (limits, start) = (limits(), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        let mut all = Addresses::new(start);
        let mut admit = |text: &str, time| all.admit(&limits, text.parse().unwrap(), at(time));
        let passes = ["2001:db8::1", "2001:db8::2"].map(|it| admit(it, 0).unwrap());
        assert!(admit("2001:db8::3", 0).is_none() && admit("2001:db8:0:1::1", 0).is_some());
        assert_eq!(
            [(); 4].map(|()| passes[0].may_join(&limits, at(50))),
            [true, true, true, false]
        );
        assert_eq!(passes[0].delay(&limits, 400, start), Duration::ZERO);
        assert_eq!(passes[1].delay(&limits, 200, start), Duration::from_secs(2));
        drop(passes);
        let later = admit("2001:db8::3", 70).unwrap();
        assert_eq!([(); 2].map(|()| later.may_join(&limits, at(70))), [true, false]);
        drop(later);
        admit("192.0.2.1", 200);
        assert_eq!(all.all.len(), 1);
    }
}
