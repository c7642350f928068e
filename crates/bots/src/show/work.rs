//! What a person must know of a run's work to decide: its size, its checks and its review.

use flowsmith_protocol::{
    ChangeSize, Changes, CheckStatus, FileChange, GateKind, GateView, Landing, ProjectView,
    ReviewView, RunView, method::Tongue,
};

use super::{line, lines, some, words};

pub(super) fn stage(run: &RunView) -> String {
    let ribbon = run.ribbon.as_ref().filter(|_| !run.status.has_ended());
    ribbon.map(|it| format!("{}/{} {}", it.number, it.total, line(&it.title))).unwrap_or_default()
}

fn measure(tongue: Tongue, ChangeSize { files, added, removed }: ChangeSize) -> String {
    let noun = if files == 1 { "file" } else { "files" };
    say!(tongue, "{files} {noun}, +{added} -{removed}", "{files} 个文件，+{added} -{removed}")
}

pub(super) fn size(tongue: Tongue, project: &ProjectView) -> Option<String> {
    let &Changes { file_count: files, added, removed, .. } = project.changes.as_ref()?;
    let base = project.base.as_ref().map(|it| format!(" ({})", line(it))).unwrap_or_default();
    let size = measure(tongue, ChangeSize { files, added, removed });
    Some(format!("{}{base}: {size}", line(&project.name)))
}

fn project(tongue: Tongue, project: &ProjectView) -> String {
    let none = Changes::default();
    let Changes { files, tests, left_out, .. } = project.changes.as_ref().unwrap_or(&none);
    let paths = |files: &[FileChange]| {
        line(&files.iter().map(|it| &*it.path).collect::<Vec<_>>().join(", "))
    };
    let (files, edited, left_out) = (paths(files), paths(tests), line(&left_out.join(", ")));
    let (count, mut checks) = (tests.len(), project.evidence.iter().collect::<Vec<_>>());
    // So that a list that is cut still has what is wrong.
    checks.sort_by_key(|it| it.status == CheckStatus::Passed);
    let checks = checks
        .into_iter()
        .map(|it| format!("  {}: {}", words::check_status(tongue, it.status), line(&it.command)));
    let notes = [
        (!files.is_empty()).then(|| format!("  {files}")),
        (count > 0).then(|| {
            say!(
                tongue,
                "  Existing tests or checks that it edits ({count}): {edited}",
                "  修改了已有的测试或检查（{count}）：{edited}",
            )
        }),
        (!left_out.is_empty())
            .then(|| say!(tongue, "  Will not land: {left_out}", "  不会合入：{left_out}")),
    ];
    lines(
        size(tongue, project)
            .into_iter()
            .chain(notes.into_iter().flatten())
            .chain([some(tongue, checks)]),
    )
}

fn review(tongue: Tongue, review: &ReviewView) -> String {
    let verdict = words::verdict(tongue, review.verdict);
    let head = match review.stale {
        true => say!(
            tongue,
            "Review: stale, since the work has changed.",
            "评审：已过期，内容已有变动。"
        ),
        false => say!(tongue, "Review: {verdict}", "评审：{verdict}"),
    };
    let findings = review.findings.iter().map(|it| {
        format!("  {}", line(&format!("{}. {} {}: {}", it.number, it.severity, it.file, it.title)))
    });
    lines([head, some(tongue, findings)])
}

/// Nothing for a gate that does not ask about the work.
pub(super) fn at(tongue: Tongue, gate: &GateView, run: Option<&RunView>) -> String {
    let is_about_work = matches!(gate.kind, GateKind::Approval | GateKind::Stage | GateKind::Race);
    let run = match run {
        _ if !is_about_work => return String::new(),
        Some(run) => run,
        None => {
            return say!(
                tongue,
                "The run could not be read, so nothing is known of its checks.",
                "无法读取该运行，检查结果未知。",
            );
        }
    };
    if gate.kind == GateKind::Race {
        return lines(run.entrants.iter().map(|it| {
            let (size, checks) =
                (measure(tongue, it.size), words::verification(tongue, it.verification));
            format!("{}: {size}. {checks}", line(&it.name))
        }));
    }
    let has_lost = |name| run.entrants.iter().any(|it| it.won && !it.projects.contains(name));
    let projects = run.projects.iter().filter(|it| !has_lost(&it.name));
    let is_approval = gate.kind == GateKind::Approval;
    let bears = |it: &&ReviewView| is_approval || gate.step.as_ref() == Some(&it.stage);
    let remains = run.record.iter().flat_map(|it| &it.result).flat_map(|it| &it.remains);
    let remains =
        remains.map(|it| line(it)).map(|it| say!(tongue, "Not done: {it}", "未完成：{it}"));
    let by_pull = (is_approval && run.landing == Landing::PullRequest)
        .then(|| say!(tongue, "It lands as a pull request.", "将以拉取请求的方式合入。"));
    lines([
        stage(run),
        lines(projects.map(|it| project(tongue, it))),
        run.review.as_ref().filter(bears).map(|it| review(tongue, it)).unwrap_or_default(),
        some(tongue, remains),
        words::verification(tongue, run.verification),
        some(tongue, run.warnings.iter().map(|it| line(it))),
        by_pull.unwrap_or_default(),
    ])
}
