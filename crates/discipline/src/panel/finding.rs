//! One reviewer's report, on a plan or on code: its schema, and its findings as typed values.

use flowsmith_protocol::{Risk, SeatReport, SeatVerdict};
use serde_json::Value;

use super::{roles, signs};
use crate::{
    draft::{Draft, array, object, string, strings, typed},
    likeness::Words,
    markdown::short,
};

pub fn schema() -> Value {
    let finding = object(
        &["title", "risk"],
        [
            ("title", string("The problem, in one line")),
            ("detail", string("What goes wrong, and when")),
            (
                "risk",
                string(
                    "critical (a leak, lost money or a vulnerability; blocks the work), high, medium or low",
                ),
            ),
            ("places", strings("Each PATH or PATH:LINE that the fix would change")),
            ("fix", string("What to do, as an instruction. A critical finding must have one")),
            ("alternatives", strings("Other fixes that are about as good")),
            (
                "subject",
                string(
                    "The thing that it is about, in one to three words, such as: response cache",
                ),
            ),
            ("stance", string("What you want for the subject: add, remove, change or keep")),
            (
                "touches",
                strings("Those that the fix changes, of: schema, protocol, public-signature"),
            ),
            ("security", typed("boolean", "It is about security or privacy")),
            (
                "practice",
                typed("boolean", "A common practice settles it, so nobody would dispute the fix"),
            ),
            (
                "adds_complexity",
                typed("boolean", "The fix adds something that no requirement asks for"),
            ),
            (
                "contradicts",
                string("The earlier decision that the fix goes against, if there is one"),
            ),
        ],
    );
    let mut findings = array(finding, "Must-fix items and suggestions. Empty if you have none");
    findings["maxItems"] = 50.into();
    object(
        &["verdict"],
        [
            ("verdict", string("approved, concerns or blocked")),
            ("summary", string("One or two sentences")),
            ("findings", findings),
            ("good_points", strings("What should stay as it is")),
            ("notes", strings("What another role should look at, each starting with that role")),
        ],
    )
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stance {
    Add,
    Remove,
    Change,
    Keep,
}

#[derive(Clone, Debug)]
pub(super) struct Raised {
    pub role: String,
    pub title: String,
    pub words: Words,
    pub detail: String,
    pub risk: Risk,
    pub places: Vec<String>,
    pub fix: Option<String>,
    pub alternatives: Vec<String>,
    pub subject: Words,
    pub stance: Option<Stance>,
    pub contradicts: Option<String>,
    pub is_security: bool,
    pub is_irreversible: bool,
    pub is_practice: bool,
    pub adds_complexity: bool,
    /// It is why its seat says BLOCKED.
    pub blocks: bool,
}

pub(super) fn read(role: &str, report: Option<&Value>) -> (SeatReport, Vec<Raised>) {
    let role = roles::find(role).map_or_else(|| short(role, 60), |seat| seat.name);
    let report = Draft(report.unwrap_or(&Value::Null));
    let items = report.items("findings").into_iter();
    let mut raised: Vec<Raised> = items.filter_map(|item| finding(&role, item)).collect();
    let said = report.text("verdict").to_lowercase();
    let verdict = if ["block", "reject", "needs"].iter().any(|it| said.starts_with(it)) {
        Some(SeatVerdict::Blocked)
    } else if said.starts_with("approve") {
        Some(SeatVerdict::Approved)
    } else {
        (!said.is_empty() || !raised.is_empty()).then_some(SeatVerdict::Concerns)
    };
    let summary = report.text("summary");
    if verdict == Some(SeatVerdict::Blocked) {
        if raised.is_empty() {
            let title = format!("{role} blocks the work. {summary}");
            raised.extend(finding(&role, Draft(&title.into())));
        }
        if let Some(worst) = raised.iter_mut().min_by_key(|it| it.risk) {
            worst.blocks = true;
        }
    }
    let notes = report.list("notes").into_iter().map(|note| format!("For another role: {note}"));
    let summary = [summary].into_iter().chain(notes).collect::<Vec<_>>().join("\n").trim().into();
    (SeatReport { role, verdict, summary, good_points: report.list("good_points") }, raised)
}

fn finding(role: &str, item: Draft<'_>) -> Option<Raised> {
    let (mut detail, fix) = (item.text("detail"), item.optional("fix"));
    let titles =
        [item.text("title"), item.wording(), detail.clone(), fix.clone().unwrap_or_default()];
    let whole = titles.into_iter().find(|it| !it.is_empty())?;
    let title = short(&whole, 200);
    if detail.is_empty() && title.ends_with('…') {
        detail = whole;
    }
    let risk = match item
        .optional("risk")
        .unwrap_or_else(|| item.text("severity"))
        .to_lowercase()
        .as_str()
    {
        "critical" | "blocker" | "严重" => Risk::Critical,
        "medium" | "moderate" | "中" => Risk::Medium,
        "low" | "minor" | "nit" | "info" | "低" => Risk::Low,
        // A risk that cannot be read is not taken to be small.
        _ => Risk::High,
    };
    let place = |it: &String| {
        short(it.trim_matches('`'), 300).replace('\\', "/").trim_start_matches("./").into()
    };
    let places: Vec<String> = item.list("places").iter().map(place).collect();
    let wanted = format!("{title}\n{}", fix.as_deref().unwrap_or_default());
    Some(Raised {
        role: role.into(),
        words: Words::of(&title),
        risk,
        alternatives: item.list("alternatives"),
        subject: Words::of(&item.text("subject")),
        stance: signs::stance(&item.text("stance")).or_else(|| signs::stance(fix.as_deref()?)),
        contradicts: item.optional("contradicts"),
        is_security: item.flag("security")
            || role == "security"
            || signs::of_security(&format!("{wanted}\n{detail}")),
        is_irreversible: !item.list("touches").is_empty()
            || item.flag("irreversible")
            || signs::of_no_return(&wanted, &places),
        is_practice: item.flag("practice"),
        adds_complexity: item.flag("adds_complexity"),
        blocks: false,
        title,
        detail,
        places,
        fix,
    })
}
