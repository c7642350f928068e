//! Reads one task of a draft, and finds what is wrong with it alone.

use flowsmith_protocol::{PlanTask, PlanTaskKind, PlanTaskStatus, is_test_path, test_subject};

use super::{paths, wording};
use crate::{
    Faults, contract,
    draft::{self, Draft},
    likeness::length,
    markdown::short,
};

const MAX_FILES: usize = 50;

pub(super) fn read(
    item: Draft<'_>,
    id: String,
    projects: &[&str],
    test_first: bool,
    faults: &mut Faults,
) -> PlanTask {
    let name = short(&id, 40);
    let mut fault = |why: String| faults.push(format!("Task {name}: {why}"));
    if !is_safe(&id) {
        fault("give it an id of at most 40 letters, digits, `-` or `_`, such as T1.".into());
    }
    let [mut files, mut tests, loosens] = ["files", "tests", "loosens"].map(|list| {
        let named = item.list(list);
        if named.len() > MAX_FILES {
            fault(format!(
                "it has {} `{list}`. Split it, to have at most {MAX_FILES}.",
                named.len()
            ));
        }
        let mut paths = Vec::new();
        for path in named.iter().take(MAX_FILES) {
            match paths::normal(path) {
                Ok(path) if paths.contains(&path) => {}
                Ok(path) => paths.push(path),
                Err(why) => fault(format!("the path `{}` {why}", short(path, 80))),
            }
        }
        paths
    });
    for path in files.extract_if(.., |path| is_test_path(path)) {
        if !tests.contains(&path) {
            tests.push(path);
        }
    }
    let ids = |list| {
        let texts = item.list(list);
        let ids = texts.iter().flat_map(|text| text.split([',', '，', '、'])).map(str::trim);
        ids.filter(|id| !id.is_empty()).map(String::from).collect()
    };
    let mut task = PlanTask {
        id,
        title: item.text("title"),
        phase: item.text("phase"),
        kind: kind(&item.text("kind")),
        project: draft::project(item.optional("project"), projects)
            .map_err(&mut fault)
            .ok()
            .flatten(),
        role: item.text("role"),
        files,
        tests,
        loosens,
        place: item.optional("place").unwrap_or_default(),
        change: item.text("change"),
        check: contract::read_command(item, "check").unwrap_or_default(),
        expect: item.text("expect"),
        impact: item.text("impact"),
        rollback: item.text("rollback"),
        depends_on: ids("depends_on"),
        covers: ids("covers"),
        exempt: item.optional("exempt"),
        test_first: false,
        status: PlanTaskStatus::Pending,
    };
    for (field, text) in [("title", &task.title), ("change", &task.change)] {
        if text.is_empty() {
            fault(format!("write its `{field}`."));
        }
    }
    let writes = matches!(task.kind, PlanTaskKind::Code | PlanTaskKind::Documentation);
    if writes && ["files", "tests", "loosens"].iter().all(|it| item.list(it).is_empty()) {
        fault("name the `files` that it changes. If it changes none, its `kind` is research or code-review.".into());
    }
    if let Some(why) = contract::objection(&task.check) {
        fault(format!("in `check`, {why}"));
    }
    wording::faults(&task).into_iter().for_each(&mut fault);
    if test_first {
        task.test_first = needs_red(&task).map_err(&mut fault).unwrap_or(false);
    }
    if task.test_first && !runs_its_tests(&task) {
        fault(format!("its `check` does not run its tests. Have it run `{}`.", task.tests[0]));
    }
    if !test_first || task.test_first || !paths::of(&task).any(|it| paths::is_production(it)) {
        task.exempt = None;
    }
    task
}

/// False for a check that only looks at files, or that names other tests and none of the task's.
fn runs_its_tests(task: &PlanTask) -> bool {
    const LOOKS: &str =
        "test [ [[ grep rg ls cat head tail diff cmp wc stat find sed awk jq cd echo";
    let ending = |path: &str| path.rsplit_once('.').map(|it| it.1.to_owned());
    let stem = |path: &str| path.rsplit('/').next()?.split('.').next().map(String::from);
    let is_own =
        |word: &String| task.tests.iter().filter_map(|it| stem(it)).any(|it| word.contains(&it));
    let is_another = |word: &String| {
        let name = word.split("::").next().and_then(|it| it.rsplit('/').next()).unwrap_or_default();
        !word.contains('*')
            && test_subject(name).is_some_and(|subject| !subject.is_empty())
            && task.tests.iter().any(|it| ending(it) == ending(name))
    };
    flowsmith_guard::judge(&task.check).commands.iter().any(|call| {
        let Some(program) = call.words.first() else { return false };
        let is_inline = (program.starts_with("python")
            || ["node", "ruby", "perl"].contains(&&**program))
            && call.words.get(1).is_some_and(|it| it == "-c" || it == "-e");
        !LOOKS.split(' ').any(|it| it == program)
            && (call.words.iter().any(is_own) || !(is_inline || call.words.iter().any(is_another)))
    })
}

/// An id goes into the names of a lane, a folder and a branch.
fn is_safe(id: &str) -> bool {
    let is_word = |part: &str| {
        part.starts_with(|it: char| it.is_ascii_alphanumeric())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'))
    };
    id.len() <= 40 && id.split('.').all(is_word) && !id.ends_with(".lock")
}

fn kind(text: &str) -> PlanTaskKind {
    match text.to_lowercase() {
        text if text.contains("review") => PlanTaskKind::Review,
        text if text.contains("research") => PlanTaskKind::Research,
        text if text.starts_with("doc") => PlanTaskKind::Documentation,
        _ => PlanTaskKind::Code,
    }
}

/// Goes by the files that it changes, since the kind is only its author's claim.
fn needs_red(task: &PlanTask) -> Result<bool, String> {
    if !paths::of(task).any(|it| paths::is_production(it)) {
        return Ok(false);
    }
    if let Some(reason) = &task.exempt {
        let is_reason = length(reason) >= 8;
        return is_reason
            .then_some(false)
            .ok_or("in `exempt`, say why no test can fail before it.".into());
    }
    // Only Rust keeps tests in the file that they test.
    let is_disguised = |path: &&String| {
        paths::is_production(path)
            && (task.files.is_empty() || (task.files.contains(path) && !path.ends_with(".rs")))
    };
    if let Some(path) = task.tests.iter().find(is_disguised) {
        return Err(format!(
            "`{path}` is in `tests`, but is named like production code. List code in `files` and its tests in `tests`, or give a reason in `exempt`."
        ));
    }
    match task.files.iter().find(|path| paths::is_production(path)) {
        Some(path) if task.tests.is_empty() => Err(format!(
            "it changes `{path}`, so a test must fail first. Name the test files in `tests`, or say in `exempt` why none can."
        )),
        production => Ok(production.is_some()),
    }
}
