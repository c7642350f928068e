//! Reads a person's answer against what a gate offers.

use flowsmith_protocol::{Answer, Choice, GateId, rpc::Error};

pub(crate) fn numbered(options: &[String]) -> Vec<Choice> {
    let choice = |(index, label): (usize, &String)| Choice {
        id: (index + 1).to_string(),
        label: label.clone(),
    };
    options.iter().enumerate().map(choice).collect()
}

fn by_number<'a, T>(items: &'a [T], text: &str) -> Option<&'a T> {
    items.get(text.parse::<usize>().ok()?.checked_sub(1)?)
}

/// The id of the choice that the answer names. An approval picks the first.
pub(crate) fn choose<'a>(
    gate: GateId,
    choices: &'a [Choice],
    answer: &Answer,
) -> Result<&'a str, Error> {
    let chosen = match answer {
        Answer::Approve { .. } => choices.first(),
        Answer::Text { text } => {
            let named = choices.iter().find(|choice| choice.id.eq_ignore_ascii_case(text.trim()));
            named.or_else(|| by_number(choices, text.trim()))
        }
        Answer::SendBack { .. } | Answer::Next { .. } => None,
    };
    chosen.map(|choice| choice.id.as_str()).ok_or_else(|| {
        let ids: Vec<_> = choices.iter().map(|choice| choice.id.as_str()).collect();
        Error::refused(format!("{gate} takes one of: {}", ids.join(", ")))
            .hint(format!("Use `flowsmith answer {gate} CHOICE`."))
    })
}

/// As [`reply_to_question`], where an approval takes the first option.
pub(crate) fn reply_or_first(
    gate: GateId,
    options: &[String],
    answer: &Answer,
) -> Result<String, Error> {
    match (answer, options.first()) {
        (Answer::Approve { .. }, Some(first)) => Ok(first.clone()),
        _ => reply_to_question(gate, options, answer),
    }
}

/// An option as it is written, the option that a number names, or the person's own words.
pub(crate) fn reply_to_question(
    gate: GateId,
    options: &[String],
    answer: &Answer,
) -> Result<String, Error> {
    match answer {
        Answer::Text { text } if !text.trim().is_empty() => {
            let named = options.iter().find(|option| option.eq_ignore_ascii_case(text.trim()));
            Ok(named
                .or_else(|| by_number(options, text.trim()))
                .map_or(text.trim(), String::as_str)
                .into())
        }
        _ => Err(Error::refused(format!("{gate} asks a question"))
            .hint(format!("Use `flowsmith answer {gate} TEXT`."))),
    }
}
