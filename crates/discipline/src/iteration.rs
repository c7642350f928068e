//! Iteration on a metric: reads the number, keeps or reverts a change, and tells how the rounds are going.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use flowsmith_protocol::{Direction, Iteration, IterationRound, MetricTarget};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::{
    contract::{bound, is_met},
    markdown::{bullets, line, paragraphs, printable, short, table},
};

/// A name such as `p95` is matched too, so that its digits are not taken for a number.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"[A-Za-z_][A-Za-z0-9_]*(\.[0-9]+)*|\.\.+|(?<number>\.?[0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?)";
    Regex::new(pattern).expect("the pattern is fixed")
});

/// The last number in what a command printed. `None` also where that may be read in two ways, as `12,5` may.
pub fn number(output: &str) -> Option<f64> {
    let lines = output.rsplit(['\n', '\r']);
    lines.into_iter().find_map(|line| numbers(line).pop())?
}

/// `None` unless the text holds exactly one.
pub(crate) fn only_number(text: &str) -> Option<f64> {
    match numbers(text)[..] {
        [only] => only,
        _ => None,
    }
}

fn numbers(line: &str) -> Vec<Option<f64>> {
    let line: String = printable(line).replace('，', " ").replace('−', "-").nfkc().collect();
    let found = TOKEN.captures_iter(&line).filter_map(|it| it.name("number"));
    // A version or an address is no measure.
    let found =
        found.filter(|it| it.as_str().contains(',') || it.as_str().matches('.').count() < 2);
    let read = |it: regex::Match<'_>| {
        let before = line[..it.start()].strip_suffix('-');
        let is_negative = before
            .is_some_and(|it| !it.ends_with(|it: char| it.is_ascii_alphanumeric() || it == '-'));
        let groups: Vec<&str> = it.as_str().split(',').collect();
        let whole = |group: &str| group.split(['.', 'e', 'E']).next().unwrap_or_default().len();
        let is_grouped = groups[0].len() <= 3
            && !groups[0].starts_with('0')
            && !groups[..groups.len() - 1].iter().any(|it| it.contains('.'))
            && groups[1..].iter().all(|it| whole(it) == 3);
        let value: f64 = match groups[..] {
            _ if groups.len() == 1 || is_grouped => groups.concat().parse().ok()?,
            [_, last] if !last.contains('.') => return None,
            // A row of values.
            _ => return groups.last()?.parse().ok().filter(|it: &f64| it.is_finite()),
        };
        value.is_finite().then_some(if is_negative { -value } else { value })
    };
    found.map(read).collect()
}

/// Without the noise that arithmetic leaves in the last digits.
pub(crate) fn figure(value: f64) -> String {
    let value = format!("{value:.11e}").parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-6..1e15).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

fn shown(value: Option<f64>) -> String {
    value.map_or("no number".into(), figure)
}

/// The last value that was kept, or the baseline.
pub fn best(iteration: &Iteration) -> Option<f64> {
    best_before(iteration, iteration.rounds.len())
}

fn best_before(iteration: &Iteration, round: usize) -> Option<f64> {
    let kept = iteration.rounds[..round].iter().rev().filter(|it| it.is_kept);
    kept.into_iter().find_map(|it| it.value).or(iteration.baseline)
}

/// Above 0 if `to` is better.
fn gain(iteration: &Iteration, from: f64, to: f64) -> f64 {
    match iteration.direction {
        Direction::Up => to - from,
        Direction::Down => from - to,
    }
}

/// Keep or revert, and why. `broken` passed before the change and fail now; `mended` the other way round.
pub fn verdict(
    iteration: &Iteration,
    value: Option<f64>,
    broken: &[String],
    mended: &[String],
) -> (bool, String) {
    let names = |commands: &[String]| short(&commands.join(", "), 200);
    if !broken.is_empty() {
        return (false, format!("it broke {}", names(broken)));
    }
    let before = best(iteration);
    let moved = format!("from {} to {}", shown(before), shown(value));
    match (before, value) {
        (Some(_), None) => (false, "the metric gave no number".into()),
        (None, Some(value)) => (true, format!("the metric now gives a number, {}", figure(value))),
        (Some(from), Some(to)) if gain(iteration, from, to) > 0.0 => {
            (true, format!("the metric improved {moved}"))
        }
        (Some(from), Some(to)) if gain(iteration, from, to) < 0.0 => {
            (false, format!("the metric got worse, {moved}"))
        }
        _ if !mended.is_empty() => {
            (true, format!("the metric is unchanged, and it mended {}", names(mended)))
        }
        _ => (false, "the metric is unchanged, and it mended nothing".into()),
    }
}

/// The last three rounds were reverted.
pub fn is_stuck(iteration: &Iteration) -> bool {
    iteration.rounds.last_chunk::<3>().is_some_and(|last| last.iter().all(|it| !it.is_kept))
}

/// `improving`, `flat`, `oscillating` or `worsening`, over the last three rounds.
pub fn trend(iteration: &Iteration) -> &'static str {
    let (mut better, mut worse, mut ends_well) = (0, 0, false);
    for (place, round) in
        iteration.rounds.iter().enumerate().skip(iteration.rounds.len().saturating_sub(3))
    {
        let is_worse = match (best_before(iteration, place), round.value) {
            (Some(from), Some(to)) => gain(iteration, from, to) < 0.0,
            (from, _) => from.is_some(),
        };
        better += usize::from(round.is_kept);
        worse += usize::from(is_worse);
        ends_well = round.is_kept;
    }
    match (better, worse) {
        (0, 0) => "flat",
        (0, _) => "worsening",
        (_, 0) => "improving",
        _ if better > worse && ends_well => "improving",
        _ => "oscillating",
    }
}

fn target(iteration: &Iteration) -> MetricTarget {
    MetricTarget { direction: iteration.direction, value: iteration.target }
}

/// Markdown for a prompt: whole up to 20 rounds, the last 10 and totals up to 50, then the last 5 and the rest by thirds.
pub fn history(iteration: &Iteration) -> String {
    let count = iteration.rounds.len();
    let (first, parts) = match count {
        0..=20 => (0, 1),
        21..=50 => (count - 10, 1),
        _ => (count - 5, 3),
    };
    let size = first.div_ceil(parts).max(1);
    let totals = (0..first).step_by(size).map(|from| {
        let to = (from + size).min(first);
        let kept = iteration.rounds[from..to].iter().filter(|it| it.is_kept).count();
        let [before, after] = [from, to].map(|round| shown(best_before(iteration, round)));
        format!(
            "Rounds {} to {to}: {kept} kept, {} reverted, from {before} to {after}.",
            from + 1,
            to - from - kept
        )
    });
    paragraphs([standing(iteration), bullets(totals), rounds(iteration, first)])
}

pub(crate) fn standing(iteration: &Iteration) -> String {
    let best = best(iteration);
    let state = match best.is_some_and(|it| is_met(target(iteration), it)) {
        true => "met",
        false if is_stuck(iteration) => "not met, and the last three rounds were reverted",
        false => "not met",
    };
    format!(
        "{}: {} at first, {} now. The target, {}, is {state}.",
        line(&short(&iteration.metric, 200)),
        shown(iteration.baseline),
        shown(best),
        bound(target(iteration))
    )
}

/// A table of the rounds from this one on.
pub(crate) fn rounds(iteration: &Iteration, first: usize) -> String {
    let mut before = best_before(iteration, first);
    let row = |(place, round): (usize, &IterationRound)| {
        let delta = before
            .zip(round.value)
            .map(|(from, to)| format!("{}{}", if to > from { "+" } else { "" }, figure(to - from)));
        before = round.value.filter(|_| round.is_kept).or(before);
        [
            (place + 1).to_string(),
            line(&round.tree.chars().take(8).collect::<String>()),
            shown(round.value),
            delta.unwrap_or_default(),
            format!(
                "{}: {}",
                if round.is_kept { "kept" } else { "reverted" },
                line(&short(&round.reason, 200))
            ),
            line(&short(&round.description, 300)),
        ]
    };
    table(
        ["Round", "Tree", "Metric", "Delta", "Status", "Change"],
        iteration.rounds.iter().enumerate().skip(first).map(row),
    )
}

/// A small plot in text, of the baseline and the last 30 rounds. Empty if there is no number to show.
pub fn plot(iteration: &Iteration) -> String {
    const TOP: usize = 7;
    let rounds = &iteration.rounds[iteration.rounds.len().saturating_sub(30)..];
    let rounds = rounds.iter().map(|it| (it.value, if it.is_kept { '*' } else { 'x' }));
    let points: Vec<_> = [(iteration.baseline, 'o')].into_iter().chain(rounds).collect();
    let values = points.iter().filter_map(|it| it.0);
    if values.clone().next().is_none() {
        return String::new();
    }
    let low = values.clone().fold(iteration.target, f64::min);
    let high = values.fold(iteration.target, f64::max);
    let level = |value: f64| ((value - low) / (high - low) * TOP as f64).round() as usize;
    let label =
        |row| [iteration.target, high, low].into_iter().find(|it| level(*it) == row).map(figure);
    let width = (0..=TOP).filter_map(label).map(|it| it.len()).max().unwrap_or(0);
    let mut text = String::new();
    for row in (0..=level(high)).rev() {
        let blank = if row == level(iteration.target) { '-' } else { ' ' };
        let mark = |&(value, mark): &(Option<f64>, char)| {
            [blank, if value.map(level) == Some(row) { mark } else { blank }]
        };
        let marks: String = points.iter().flat_map(mark).collect();
        text += format!("{:>width$} |{marks}", label(row).unwrap_or_default()).trim_end();
        text.push('\n');
    }
    text + "o baseline, * kept, x reverted, -- target"
}
