//! Actions that only work out a value, which may come from the environment.

use std::cmp::Ordering;

use flowsmith_protocol::rpc::Error;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Done, Reach, Result, given::spelled};

const MAX_DAYS: f64 = 36_500.0;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Set {
    value: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Compare {
    left: Value,
    op: Option<String>,
    right: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Date {
    days_ago: Option<String>,
}

fn text(value: &Value) -> String {
    spelled(value).unwrap_or_default()
}

pub async fn set(Set { value }: Set, _: &Reach) -> Result<Done> {
    Ok(Done::new(text(&value), json!({ "value": value })))
}

/// Two numbers compare as numbers, and anything else as text.
pub async fn compare(Compare { left, op, right }: Compare, _: &Reach) -> Result<Done> {
    let [left, right] = [left, right].map(|it| text(&it).trim().to_owned());
    let number = |text: &str| text.parse::<f64>().ok().filter(|it| it.is_finite());
    let by_number = number(&left).zip(number(&right)).and_then(|(a, b)| a.partial_cmp(&b));
    let order: Ordering = by_number.unwrap_or_else(|| left.cmp(&right));
    let result = match op.as_deref() {
        None => !["", "0", "false", "null", "undefined"].contains(&&*left.to_lowercase()),
        Some("==") => order.is_eq(),
        Some("!=") => order.is_ne(),
        Some(">=") => order.is_ge(),
        Some("<=") => order.is_le(),
        Some(">") => order.is_gt(),
        Some("<") => order.is_lt(),
        Some(other) => return Err(Error::invalid(format!("\"{other}\" is no comparison"))),
    };
    Ok(Done::new(result.to_string(), json!({ "result": result })))
}

pub async fn date(Date { days_ago }: Date, _: &Reach) -> Result<Done> {
    let days = days_ago.map_or(Ok(0.0), |days| days.trim().parse::<f64>());
    let days = days.ok().filter(|days| days.abs() <= MAX_DAYS);
    let days =
        days.ok_or_else(|| Error::invalid(format!("\"days_ago\" is a number up to {MAX_DAYS}")))?;
    let time = jiff::Timestamp::now() - jiff::SignedDuration::from_secs_f64(days * 86_400.0);
    let value = format!("{time:.0}");
    Ok(Done::new(&value, json!({ "value": value })))
}
