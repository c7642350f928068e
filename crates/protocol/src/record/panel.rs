//! A panel's merged findings, and who decided each.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Timestamp, words};

words! {
    Risk {
        Critical = "critical",
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

words! {
    SeatVerdict {
        Approved = "approved",
        Concerns = "concerns",
        Blocked = "blocked",
    }
}

words! {
    /// The principle of auto-decide that settled a finding.
    Principle {
        Practice = "practice",
        Risk = "risk",
        EarlierDecision = "earlier-decision",
        Simplicity = "simplicity",
        Security = "security",
        Reversibility = "reversibility",
        /// Two roles disagree, which no principle settles.
        Dispute = "dispute",
    }
}

words! {
    Disposition {
        /// Its fix is taken, unasked.
        Applied = "applied",
        /// It is kept on record, and changes nothing.
        Logged = "logged",
        Taste = "taste",
        Blocker = "blocker",
    }
}

words! {
    /// Why a person decides, most pressing first.
    TasteTag {
        Security = "security",
        Disagreement = "disagreement",
        Irreversible = "irreversible",
        CloseApproach = "close-approach",
        Yagni = "yagni",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PanelReport {
    /// What was reviewed, such as "Plan review".
    pub title: String,
    pub seats: Vec<SeatReport>,
    pub findings: Vec<PanelFinding>,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SeatReport {
    pub role: String,
    /// `None` if it gave no report, which leaves the review partial.
    pub verdict: Option<SeatVerdict>,
    pub summary: String,
    pub good_points: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PanelFinding {
    /// From 1, within its report.
    pub number: usize,
    pub title: String,
    pub detail: String,
    /// The roles that raised it.
    pub sources: Vec<String>,
    pub risk: Risk,
    /// Each `PATH` or `PATH:LINE`.
    pub places: Vec<String>,
    pub principle: Principle,
    pub disposition: Disposition,
    pub tag: Option<TasteTag>,
    /// An answer names them by letter, from `a`.
    pub options: Vec<FindingOption>,
    /// A place in `options`.
    pub recommended: usize,
    /// The option that stands. `None` while a person has yet to decide.
    pub chosen: Option<usize>,
    pub is_by_person: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FindingOption {
    pub text: String,
    /// False for the one that leaves things as they are.
    pub changes: bool,
}
