//! A review's findings: what each lens must give, the one report that they make, and sending them back.

use std::{collections::BTreeMap, path::Path};

use flowsmith_protocol::{
    Finding, Lens, LensView, ReviewView, Severity, StepStatus, Verdict, rpc::Error,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    decide::Decider,
    effect::Place,
    stage::typed,
    state::{NodeId, Run},
};

/// From one lens.
const MAX_FINDINGS: usize = 200;
/// Two reviewers seldom point at the very same line, or use the very same words.
const NEAR_LINES: u32 = 3;
const ALIKE_TITLES: f64 = 0.6;

pub(crate) fn findings_schema() -> Value {
    let finding = json!({
        "type": "object",
        "required": ["file", "severity", "title"],
        "properties": {
            "file": { "type": "string", "minLength": 1, "description": "Its path as the diff has it" },
            "line": { "type": ["integer", "null"], "minimum": 0, "maximum": u32::MAX, "description": "In the new version" },
            "severity": { "enum": Severity::WORDS, "description": "blocker and major stop the merge; minor and note are advice" },
            "title": { "type": "string", "minLength": 1, "maxLength": 300 },
            "detail": { "type": "string", "maxLength": 8000, "description": "When it goes wrong, and how to mend it" },
        },
    });
    json!({
        "type": "object",
        "required": ["summary", "findings"],
        "properties": {
            "summary": { "type": "string", "maxLength": 8000 },
            "findings": { "type": "array", "maxItems": MAX_FINDINGS, "items": finding },
        },
    })
}

#[derive(Deserialize)]
struct Told {
    summary: String,
    findings: Vec<Claim>,
}

#[derive(Deserialize)]
struct Claim {
    file: String,
    /// The schema takes `3.0` for a whole number.
    line: Option<f64>,
    severity: Severity,
    title: String,
    #[serde(default)]
    detail: String,
}

fn is_same(a: &Finding, b: &Finding) -> bool {
    let is_near = match (a.line, b.line) {
        (Some(a), Some(b)) => a.abs_diff(b) <= NEAR_LINES,
        (a, b) => a == b,
    };
    // One lens means two findings that it gives for two lines.
    let is_twice = a.line != b.line && b.lenses.iter().any(|lens| a.lenses.contains(lens));
    is_near
        && !is_twice
        && strsim::sorensen_dice(&a.title.to_lowercase(), &b.title.to_lowercase()) >= ALIKE_TITLES
}

/// The worst of each set of duplicates stands for it, and keeps what the others said.
fn merged(mut all: Vec<Finding>) -> Vec<Finding> {
    all.sort_by_key(|finding| finding.severity);
    let mut by_file = BTreeMap::<_, Vec<Finding>>::new();
    for finding in all {
        let known = by_file.entry((finding.project.clone(), finding.file.clone())).or_default();
        let Some(same) = known.iter_mut().find(|known| is_same(known, &finding)) else {
            known.push(finding);
            continue;
        };
        let title = Some(&finding.title).filter(|title| !title.eq_ignore_ascii_case(&same.title));
        for more in title.into_iter().chain([&finding.detail]) {
            if !same.detail.contains(more) {
                same.detail = format!("{}\n\n{more}", same.detail).trim().into();
            }
        }
        same.lenses.extend(finding.lenses);
        same.lenses.sort();
        same.lenses.dedup();
    }
    let mut all: Vec<_> = by_file.into_values().flatten().collect();
    all.sort_by(|a, b| {
        (a.severity, &a.project, &a.file, a.line).cmp(&(b.severity, &b.project, &b.file, b.line))
    });
    all.iter_mut().zip(1..).for_each(|(finding, number)| finding.number = number);
    all
}

pub(super) fn listed<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    let item = |Finding { project, file, line, severity, title, detail, .. }: &Finding| {
        let project = project.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("- {severity}, {file}{line}{project}: {title}\n  {}", detail.replace('\n', "\n  "))
            .trim_end()
            .to_owned()
    };
    findings.map(item).collect::<Vec<_>>().join("\n")
}

impl Run {
    /// The project that a reviewer's path is in, and the path from there.
    fn locate(&self, given: &str) -> (Option<String>, String) {
        let given = given.trim().replace('\\', "/");
        let path = Path::new(&given)
            .strip_prefix(&self.root)
            .map_or(&*given, |it| it.to_str().unwrap_or(&given));
        let path = path.trim_start_matches("./");
        let unmarked = path.strip_prefix("b/").or(path.strip_prefix("a/"));
        let readings = || {
            [path].into_iter().chain(unmarked).flat_map(|path| {
                self.projects.iter().flat_map(move |project| {
                    let inner = path
                        .strip_prefix(&project.spec.name)
                        .and_then(|rest| rest.strip_prefix('/'));
                    [inner.map(|file| (project, file, true)), Some((project, path, false))]
                        .into_iter()
                        .flatten()
                })
            })
        };
        let is_changed = |project: &super::Project, file: &str| {
            project.changes.iter().flat_map(|it| &it.files).any(|it| it.path == file)
        };
        let changed: Vec<_> =
            readings().filter(|(project, file, _)| is_changed(project, file)).collect();
        let named = |&(.., is_named): &(_, _, bool)| is_named;
        let found = match (&changed[..], &self.projects[..]) {
            ([only], _) => Some(*only),
            (_, [only]) if !Path::new(&given).is_absolute() => Some((only, path, false)),
            _ => changed.iter().copied().find(named).or_else(|| readings().find(named)),
        };
        found.map_or((None, path.into()), |(project, file, _)| {
            (Some(project.spec.name.clone()), file.into())
        })
    }

    pub(super) fn report(&self, stage: NodeId) -> ReviewView {
        let (mut findings, mut lenses, mut stale) = (Vec::new(), Vec::new(), false);
        for worker in self.workers(stage) {
            let Some(lens) = self.lane_label(worker).and_then(|it| it.parse::<Lens>().ok()) else {
                continue;
            };
            let node = &self.nodes[worker];
            let told = node.last.data.as_ref().and_then(|data| Told::deserialize(data).ok());
            let is_recalled = node.status == StepStatus::Stale && node.talk.queue.is_empty();
            stale |= told.is_some() && (is_recalled || node.talk.trees != self.trees(Place::Root));
            lenses.push(LensView { lens, summary: told.as_ref().map(|told| told.summary.clone()) });
            findings.extend(told.into_iter().flat_map(|told| told.findings).map(|claim| {
                let Claim { file, line, severity, title, detail } = claim;
                let (project, file) = self.locate(&file);
                let line = line.map(|line| line as u32).filter(|line| *line > 0);
                Finding {
                    number: 0,
                    project,
                    file,
                    line,
                    severity,
                    title,
                    detail,
                    lenses: vec![lens],
                }
            }));
        }
        let findings = merged(findings);
        let verdict = if findings.iter().any(|finding| finding.severity <= Severity::Major) {
            Verdict::MustFix
        } else if lenses.iter().any(|lens| lens.summary.is_none()) {
            Verdict::Incomplete
        } else {
            Verdict::CanMerge
        };
        let fixer = self.fixer(stage).map(|node| self.step(node).id.clone());
        ReviewView { stage: self.step(stage).id.clone(), verdict, stale, findings, lenses, fixer }
    }

    /// The last review whose lenses have all ended at some time.
    pub(super) fn reviewed(&self) -> Option<NodeId> {
        let has_reported = |&stage: &NodeId| {
            let workers = self.workers(stage);
            let is_heard =
                |&node: &NodeId| self.nodes[node].last.data.is_some() || self.nodes[node].finished;
            !workers.is_empty() && workers.iter().all(is_heard)
        };
        self.stages()
            .filter(|(_, info)| !info.lenses.is_empty())
            .map(|(node, _)| node)
            .rfind(has_reported)
    }
}

impl Decider<'_> {
    /// Only the lanes that the findings are about work again.
    pub(super) fn fix(&mut self, numbers: &[usize], message: Option<&str>) -> Result<(), Error> {
        let run = &*self.run;
        let review = run
            .reviewed()
            .ok_or_else(|| Error::refused(format!("{} has no review's report", run.id)))?;
        let has_run = |&stage: &NodeId| {
            !matches!(run.nodes[stage].status, StepStatus::Pending | StepStatus::Stale)
        };
        let fixer = run
            .fixer(review)
            .filter(has_run)
            .ok_or_else(|| Error::refused("no stage that writes code has run before the review"))?;
        let mut findings = run.report(review).findings;
        if let Some(number) = numbers.iter().find(|number| !(1..=findings.len()).contains(number)) {
            return Err(Error::invalid(format!("the review has no finding {number}")));
        }
        findings.retain(|it| {
            if numbers.is_empty() {
                it.severity <= Severity::Major
            } else {
                numbers.contains(&it.number)
            }
        });
        if findings.is_empty() {
            return Err(Error::invalid("no finding must be fixed")
                .hint("Name the findings to send, by number."));
        }
        let message = message
            .filter(|it| !it.trim().is_empty())
            .map(|it| typed(it, "message"))
            .transpose()?;
        let work = run.nodes[fixer].children[0];
        let lanes =
            if run.fan(work).is_some() { run.nodes[work].children.clone() } else { vec![work] };
        let labels: Vec<_> = lanes.iter().map(|&lane| run.lane_label(lane)).collect();
        let mut sent = Vec::new();
        for (&lane, label) in lanes.iter().zip(&labels) {
            let is_ours = |finding: &&Finding| match labels.contains(&finding.project) {
                true => finding.project == *label || label.is_none(),
                false => run.nodes[lane].status != StepStatus::Skipped,
            };
            let list = listed(findings.iter().filter(is_ours));
            let feedback =
                format!("A review found these faults. Mend each, or say why it is none:\n\n{list}");
            let parts: Vec<_> = message.iter().cloned().chain([feedback]).collect();
            sent.extend((!list.is_empty()).then(|| (lane, parts.join("\n\n"))));
        }
        if sent.is_empty() {
            return Err(Error::refused("every lane that could mend these findings was skipped"));
        }
        self.go_on_if_ended();
        sent.into_iter().for_each(|(lane, feedback)| self.rewind(vec![lane], Some(feedback)));
        Ok(())
    }
}
