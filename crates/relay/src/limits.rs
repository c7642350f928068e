//! What a relay's owner can set, each by the name of its variable.

use std::{net::IpAddr, time::Duration};

use ipnet::IpNet;

#[derive(Clone, Debug)]
pub struct Limits {
    pub max_connections: usize,
    pub(crate) max_rooms: usize,
    pub(crate) memory: usize,
    pub(crate) queue: usize,
    pub(crate) address_connections: usize,
    /// In a minute.
    pub(crate) address_joins: usize,
    /// Bytes in a second.
    pub(crate) address_rate: usize,
    pub(crate) trusted_proxies: Vec<IpNet>,
    pub(crate) join_timeout: Duration,
    pub(crate) ping_interval: Duration,
    pub(crate) contest_timeout: Duration,
    pub(crate) stall_timeout: Duration,
}

#[derive(Debug, thiserror::Error)]
#[error("{name} is {value:?}, which is not {expected}")]
pub struct BadSetting {
    pub name: &'static str,
    value: String,
    expected: &'static str,
}

/// Reads one setting without the blanks, quotes and BOM that an env file leaves. An empty one has its default.
pub fn setting<T>(
    variables: &impl Fn(&str) -> Option<String>,
    (name, default): (&'static str, &str),
    (expected, parse): (&'static str, fn(&str) -> Option<T>),
) -> Result<T, BadSetting> {
    let given = variables(name).unwrap_or_default();
    let value = given.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\"'".contains(c));
    let value = if value.is_empty() { default } else { value };
    parse(value).ok_or_else(|| BadSetting { name, value: value.into(), expected })
}

impl Limits {
    pub fn read(variables: &impl Fn(&str) -> Option<String>) -> Result<Self, BadSetting> {
        let count = |name| setting(variables, name, ("a whole number above 0", count));
        let size = |name| setting(variables, name, ("a size such as 65536, 64KiB or 8MiB", size));
        let time = |name| setting(variables, name, ("a time such as 10s, of at most a day", time));
        Ok(Self {
            max_connections: count(("RELAY_MAX_CONNECTIONS", "32768"))?,
            max_rooms: count(("RELAY_MAX_ROOMS", "16384"))?,
            memory: size(("RELAY_MEMORY", "512MiB"))?,
            queue: size(("RELAY_QUEUE", "8MiB"))?,
            address_connections: count(("RELAY_ADDRESS_CONNECTIONS", "512"))?,
            address_joins: count(("RELAY_ADDRESS_JOINS", "1200"))?,
            address_rate: size(("RELAY_ADDRESS_RATE", "16MiB"))?,
            trusted_proxies: setting(
                variables,
                ("RELAY_TRUSTED_PROXIES", "127.0.0.0/8,::1"),
                ("`none` or a list such as 10.0.0.7,172.16.0.0/12", networks),
            )?,
            join_timeout: time(("RELAY_JOIN_TIMEOUT", "10s"))?,
            ping_interval: time(("RELAY_PING_INTERVAL", "30s"))?,
            contest_timeout: time(("RELAY_CONTEST_TIMEOUT", "3s"))?,
            stall_timeout: time(("RELAY_STALL_TIMEOUT", "5s"))?,
        })
    }
}

fn count(text: &str) -> Option<usize> {
    text.parse().ok().filter(|&count| count > 0)
}

fn size(text: &str) -> Option<usize> {
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit: usize = match unit.trim().to_ascii_lowercase().as_str() {
        "" | "b" => 1,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        _ => return None,
    };
    count(number)?.checked_mul(unit)
}

fn time(text: &str) -> Option<Duration> {
    let time = humantime::parse_duration(text).ok()?;
    (!time.is_zero() && time <= Duration::from_hours(24)).then_some(time)
}

fn networks(text: &str) -> Option<Vec<IpNet>> {
    if text.eq_ignore_ascii_case("none") {
        return Some(Vec::new());
    }
    let words = text.split([',', '，', ' ']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().or(word.parse::<IpAddr>().map(IpNet::from)).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_read_as_people_write_it_or_refused_by_name() {
        let read = |name: &str, value: &str| Limits::read(&|it| (it == name).then(|| value.into()));
        for text in ["2097152", "\u{feff}\"2 mib\"\r\n", "2M", "2048KiB"] {
            assert_eq!(read("RELAY_QUEUE", text).unwrap().queue, 2 << 20, "{text:?}");
        }
        assert_eq!(read("RELAY_QUEUE", " ").unwrap().queue, 8 << 20);
        let proxies = read("RELAY_TRUSTED_PROXIES", "10.0.0.7， fd00::/8").unwrap().trusted_proxies;
        assert_eq!(proxies, ["10.0.0.7/32", "fd00::/8"].map(|it| it.parse().unwrap()));
        for (name, value) in [
            ("RELAY_QUEUE", "八"),
            ("RELAY_MEMORY", "99999999999999GiB"),
            ("RELAY_MAX_ROOMS", "0"),
            ("RELAY_PING_INTERVAL", "30"),
            ("RELAY_JOIN_TIMEOUT", "9999years"),
            ("RELAY_TRUSTED_PROXIES", "nginx"),
        ] {
            assert_eq!(read(name, value).unwrap_err().name, name);
        }
    }
}
