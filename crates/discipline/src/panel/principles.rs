//! Auto-decide. What must reach a person is tested first, so that no other principle can settle it.

use flowsmith_protocol::{Disposition, PanelFinding, Principle, Risk, TasteTag};

#[derive(Clone, Copy, Debug)]
pub(super) struct Traits {
    pub risk: Risk,
    pub blocks: bool,
    pub is_security: bool,
    pub is_disputed: bool,
    pub is_irreversible: bool,
    pub is_practice: bool,
    pub contradicts: bool,
    pub adds_complexity: bool,
    pub has_fix: bool,
}

/// The first principle that matches decides.
pub(super) fn apply(it: Traits) -> (Principle, Disposition, Option<TasteTag>) {
    let ask = |principle, tag| (principle, Disposition::Taste, Some(tag));
    let take = |principle| {
        (principle, if it.has_fix { Disposition::Applied } else { Disposition::Logged }, None)
    };
    if it.risk == Risk::Critical || it.blocks {
        (Principle::Risk, Disposition::Blocker, it.is_security.then_some(TasteTag::Security))
    } else if it.is_security {
        ask(Principle::Security, TasteTag::Security)
    } else if it.is_disputed {
        ask(Principle::Dispute, TasteTag::Disagreement)
    } else if it.is_irreversible {
        ask(Principle::Reversibility, TasteTag::Irreversible)
    } else if it.is_practice && it.has_fix && !it.contradicts {
        take(Principle::Practice)
    } else if it.risk == Risk::High {
        ask(Principle::Risk, TasteTag::CloseApproach)
    } else if it.contradicts {
        (Principle::EarlierDecision, Disposition::Logged, None)
    } else if it.adds_complexity {
        ask(Principle::Simplicity, TasteTag::Yagni)
    } else if it.risk == Risk::Low {
        take(Principle::Risk)
    } else {
        take(Principle::Reversibility)
    }
}

/// Settles a finding as the person did before. A blocker that they wanted fixed, and that is still there, is fixed again.
pub(super) fn follow(finding: &mut PanelFinding, ruled: &PanelFinding) {
    let Some(choice) = ruled.chosen.and_then(|place| ruled.options.get(place)) else { return };
    let is_unfixed = finding.disposition == Disposition::Blocker && choice.changes;
    finding.principle = Principle::EarlierDecision;
    finding.disposition = if is_unfixed { Disposition::Applied } else { Disposition::Logged };
    finding.tag = None;
    finding.options.clone_from(&ruled.options);
    (finding.recommended, finding.chosen) = (ruled.recommended, ruled.chosen);
}
