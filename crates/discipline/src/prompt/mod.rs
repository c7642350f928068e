//! Scores a prompt. The text alone gives a score; a model may replace the ratings, and never the weights or caps.

mod explained;
mod faults;
mod judgement;
mod names;
mod report;
mod rewrite;
mod rubric;
pub(crate) mod signs;
mod terms;
#[cfg(test)]
mod tests;
pub(crate) mod text;

use flowsmith_protocol::method::{DialogueCheck, PromptRemedy, PromptScore};
use serde_json::Value;

use self::{
    explained::Example,
    judgement::Judgement,
    rubric::{FED_CAP, Ratings, UNFED_CAP},
    signs::Signs,
    text::Text,
};
pub use self::{judgement::schema, report::report};
use crate::Faults;

/// For a prompt, and for its rewrite.
pub const MAX_BYTES: usize = 1 << 20;

/// `judgement` fits `schema`. A rewrite that does not keep the task is refused.
pub fn score(prompt: &str, judgement: Option<&Value>) -> Result<PromptScore, Faults> {
    let text = read("prompt", prompt)?;
    let judgement = judgement.filter(|value| !value.is_null()).map(Judgement::read).transpose()?;
    let rewrite = judgement
        .as_ref()
        .and_then(|it| it.rewrite.as_deref())
        .map(str::trim)
        .filter(|it| !it.is_empty());
    if let Some(rewrite) = rewrite {
        let dropped = rewrite::dropped(&text, &read("rewrite", rewrite)?);
        if !dropped.is_empty() {
            return Err(dropped);
        }
    }

    let signs = Signs::of(&text);
    let has_example = signs.example == Example::Given;
    let is_explaining = signs.has_glossary && signs.terms.is_insider
        || has_example && signs.terms.all.iter().any(|term| term.is_defined);
    let is_private = signs.terms.are_private() || is_explaining;
    let quadrant = match &judgement {
        _ if signs.terms.are_private() => 4,
        Some(judgement) => judgement.quadrant as u8,
        None if is_private => 4,
        None if signs.is_exploration => 3,
        None if signs.is_question => 2,
        None => 1,
    };
    let mut undefined =
        if is_private && quadrant == 4 { signs.terms.undefined() } else { Vec::new() };
    let mut is_unfed = signs.terms.are_unexplained() && !has_example;
    if let Some(judgement) = judgement.as_ref().filter(|_| quadrant == 4) {
        // A model sees jargon that no pattern does, but its terms must be the prompt's.
        let named = judgement.undefined_terms.iter().flatten().take(50).map(|term| term.trim());
        for term in
            named.filter(|term| !term.is_empty() && text.lower.contains(&term.to_ascii_lowercase()))
        {
            is_unfed |= !has_example;
            if !undefined.iter().any(|known| known.eq_ignore_ascii_case(term)) {
                undefined.push(term.into());
            }
        }
    }

    let rated =
        judgement.as_ref().map_or_else(|| Ratings::of(&signs, quadrant == 4), |it| it.ratings);
    let scene = rubric::scene(&signs, quadrant);
    let ratings = rated.weighed(scene);
    let total = rubric::tenths(ratings.iter().map(|it| it.value * it.weight).sum());
    let (most, why) = match quadrant {
        4 if is_unfed => (UNFED_CAP, "it leans on undefined terms and has no example"),
        4 => (FED_CAP, "it rests on what only you know"),
        _ => (10.0, ""),
    };
    let score = total.min(most);

    let mut faults = faults::detect(&signs, quadrant, &undefined, is_unfed);
    if let Some(judgement) = &judgement {
        // The model has read what the patterns only guess at. The fault behind a cap stays.
        faults.retain(|fault| fault.kind == faults::UNDEFINED);
        faults.extend(
            judgement.faults().filter(|fault| !is_unfed || fault.kind != faults::UNDEFINED),
        );
    }
    faults.sort_by_key(|fault| fault.class);
    let mut result = PromptScore {
        score,
        quadrant,
        scene,
        band: rubric::band(score),
        ratings,
        cap: (total > most).then(|| format!("Capped at {most:.1}, from {total:.1}: {why}.")),
        undefined_terms: undefined,
        remedy: faults::remedy(&faults, rated.goal),
        faults,
        dialogue: signs
            .dialogue
            .iter()
            .map(|&(name, is_met)| DialogueCheck { name: name.into(), is_met })
            .collect(),
        is_judged: judgement.is_some(),
        rewrite: rewrite.map(Into::into),
        skeleton: None,
    };
    if rewrite.is_none() && matches!(result.remedy, PromptRemedy::Rebuild | PromptRemedy::Template)
    {
        result.skeleton = Some(report::skeleton(prompt, &signs, &result));
    }
    Ok(result)
}

fn read(what: &str, text: &str) -> Result<Text, Faults> {
    if text.len() > MAX_BYTES {
        return Err(vec![format!(
            "the {what} is over 1 MB; name long material by its path instead"
        )]);
    }
    let text = Text::read(text);
    if text.prose.is_empty() { Err(vec![format!("the {what} is empty")]) } else { Ok(text) }
}
