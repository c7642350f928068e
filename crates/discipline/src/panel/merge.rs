//! Makes one finding of those that say the same, and of those that want opposite things. No role's words are lost.

use std::collections::BTreeSet;

use flowsmith_protocol::{Disposition, FindingOption, PanelFinding, Risk, RunRecord, TasteTag};

use super::{
    finding::{Raised, Stance},
    principles::{self, Traits},
    signs,
};
use crate::likeness::Words;

const MAX_FIXES: usize = 6;
const LEAVE: &str = "Leave it as it is";

/// The riskiest first.
pub(super) struct Merged(Vec<Raised>);

pub(super) fn all(mut raised: Vec<Raised>) -> Vec<Merged> {
    raised.sort_by_key(|it| it.risk);
    let mut groups: Vec<Merged> = Vec::new();
    for next in raised {
        let opposed =
            groups.iter().position(|group| group.0.iter().any(|it| are_opposed(it, &next)));
        match opposed.or_else(|| groups.iter().position(|group| are_same(&group.0[0], &next))) {
            Some(place) => groups[place].0.push(next),
            None => groups.push(Merged(vec![next])),
        }
    }
    groups
}

fn are_opposed(a: &Raised, b: &Raised) -> bool {
    use Stance::{Add, Change, Keep, Remove};
    let clash =
        |a, b| matches!((a, b), (Some(Add), Some(Remove)) | (Some(Keep), Some(Remove | Change)));
    a.role != b.role
        && (clash(a.stance, b.stance) || clash(b.stance, a.stance))
        && (a.subject.is_within(&b.subject)
            || b.subject.is_within(&a.subject)
            || a.words.likeness(&b.words) >= 0.5)
}

fn are_same(a: &Raised, b: &Raised) -> bool {
    let likeness = a.words.likeness(&b.words);
    let on_one_line = a.places.iter().any(|place| place.contains(':') && b.places.contains(place));
    let want_one_thing = a.subject.likeness(&b.subject) == 1.0 && a.stance == b.stance;
    let is_alike = match a.role == b.role {
        true => likeness == 1.0 && a.fix == b.fix,
        false => likeness >= 0.65 || (likeness >= 0.25 && (on_one_line || want_one_thing)),
    };
    is_alike && may_share_a_file(&a.places, &b.places)
}

fn may_share_a_file(a: &[String], b: &[String]) -> bool {
    a.is_empty() || b.is_empty() || !files(a).is_disjoint(&files(b))
}

fn files(places: &[String]) -> BTreeSet<String> {
    places.iter().map(|place| signs::file(place)).collect()
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    texts.filter(|text| seen.insert(text.to_lowercase())).collect()
}

impl Merged {
    pub fn decided(&self, record: &RunRecord) -> PanelFinding {
        let (all, lead) = (&self.0, &self.0[0]);
        let sources = distinct(all.iter().map(|it| it.role.clone()));
        let places = distinct(all.iter().flat_map(|it| it.places.clone()));
        let is_disputed = all.iter().any(|a| all.iter().any(|b| are_opposed(a, b)));
        // Roles that find the same apart from each other raise its priority.
        let risk = match lead.risk {
            Risk::Low if sources.len() > 1 && !is_disputed => Risk::Medium,
            Risk::Medium if sources.len() > 1 && !is_disputed => Risk::High,
            risk => risk,
        };
        let traits = Traits {
            risk,
            blocks: all.iter().any(|it| it.blocks),
            is_security: all.iter().any(|it| it.is_security),
            is_disputed,
            is_irreversible: all.iter().any(|it| it.is_irreversible) || files(&places).len() >= 3,
            is_practice: all.iter().all(|it| it.is_practice),
            contradicts: all.iter().any(|it| it.contradicts.is_some()),
            adds_complexity: all.iter().any(|it| it.adds_complexity),
            has_fix: lead.fix.is_some(),
        };
        let (principle, disposition, tag) = principles::apply(traits);
        let options = self.options(is_disputed);
        let leave = options.iter().position(|it| !it.changes).unwrap_or_default();
        let should_stay = tag == Some(TasteTag::Yagni)
            || (traits.contradicts
                && disposition != Disposition::Blocker
                && tag != Some(TasteTag::Security));
        let mut finding = PanelFinding {
            number: 0,
            title: lead.title.clone(),
            detail: self.detail(),
            sources,
            risk,
            places,
            principle,
            disposition,
            tag,
            options,
            recommended: if should_stay { leave } else { 0 },
            chosen: match disposition {
                Disposition::Applied => Some(0),
                Disposition::Logged => Some(leave),
                Disposition::Taste | Disposition::Blocker => None,
            },
            is_by_person: false,
        };
        let earlier = record.reviews.iter().flat_map(|report| &report.findings);
        if let Some(ruled) = earlier.rev().find(|it| it.is_by_person && repeats(&finding, it)) {
            principles::follow(&mut finding, ruled);
        }
        finding
    }

    fn detail(&self) -> String {
        let said = |it: &Raised| {
            let against = it.contradicts.as_ref().map(|it| format!("It goes against: {it}"));
            let source = (self.0.len() > 1)
                .then(|| format!("{}: {}.", it.role, it.title.trim_end_matches('.')));
            let parts = source.into_iter().chain([it.detail.clone()]).chain(against);
            parts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
        };
        self.0.iter().map(said).collect::<Vec<_>>().join("\n")
    }

    /// Each role's fix, the alternatives, and one that changes nothing.
    fn options(&self, is_disputed: bool) -> Vec<FindingOption> {
        let wanted = self.0.iter().map(|it| {
            let changes = it.stance != Some(Stance::Keep) || (it.fix.is_some() && !is_disputed);
            let otherwise =
                || if changes { format!("Resolve it: {}", it.title) } else { LEAVE.into() };
            let text = it.fix.clone().unwrap_or_else(otherwise);
            (if is_disputed { format!("{text} (as {} wants)", it.role) } else { text }, changes)
        });
        let others = self.0.iter().flat_map(|it| &it.alternatives).map(|text| (text.clone(), true));
        let mut options: Vec<FindingOption> = Vec::new();
        for (text, changes) in wanted.chain(others) {
            if options.len() < MAX_FIXES
                && !options.iter().any(|it| it.text.eq_ignore_ascii_case(&text))
            {
                options.push(FindingOption { text, changes });
            }
        }
        if options.iter().all(|it| it.changes) {
            options.push(FindingOption { text: LEAVE.into(), changes: false });
        }
        options
    }
}

/// A ruling holds only for what the person saw: the same problem in the same files, and no graver.
fn repeats(now: &PanelFinding, ruled: &PanelFinding) -> bool {
    let gravity =
        |it: &PanelFinding| (it.disposition != Disposition::Blocker, it.tag.is_none(), it.tag);
    now.risk >= ruled.risk
        && gravity(now) >= gravity(ruled)
        && may_share_a_file(&now.places, &ruled.places)
        && Words::of(&now.title).likeness(&Words::of(&ruled.title)) >= 0.8
}
