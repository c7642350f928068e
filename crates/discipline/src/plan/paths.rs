//! The paths that a plan names: their one spelling, and the tasks that would meet on one.

use std::collections::{BTreeMap, HashMap};

use flowsmith_protocol::{PlanTask, is_test_path};
use unicode_normalization::UnicodeNormalization;

use super::Graph;
use crate::Faults;

const MAX_BYTES: usize = 400;
/// More are counted, not listed: 200 tasks on one file make 19,900.
const MAX_COLLISIONS: usize = 20;

pub(super) fn of(task: &PlanTask) -> impl Iterator<Item = &String> {
    task.files.iter().chain(&task.tests).chain(&task.loosens)
}

/// With `/` between its parts, and without a line number or a test's name. The error follows the path.
pub(super) fn normal(written: &str) -> Result<String, &'static str> {
    let path = without_remark(written.trim()).trim_matches('`').replace('\\', "/");
    let path = path.split("::").next().unwrap_or_default();
    let is_lines =
        |it: &str| !it.is_empty() && it.chars().all(|it| it.is_ascii_digit() || "-:".contains(it));
    let path = path.split_once(':').filter(|(_, lines)| is_lines(lines)).map_or(path, |it| it.0);
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let is_absolute =
        path.starts_with('/') || path.starts_with("~/") || path.get(1..3) == Some(":/");
    if is_absolute || parts.contains(&"..") {
        Err("is not inside the project. Write it from the project's root, without `..`.")
    } else if parts.is_empty() || path.contains(['*', '?']) {
        Err("names no one file. List each file.")
    } else if parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        Err("is git's own. Leave it out.")
    } else if path.len() > MAX_BYTES || path.contains(char::is_control) {
        Err("is too long, or is not one line. Give one path to an item.")
    } else {
        Ok(parts.join("/"))
    }
}

/// As in `src/a.js (new)`. A name such as `a (1).js` or `app/(shop)` is left whole.
fn without_remark(path: &str) -> &str {
    let remark = [(" (", ')'), ("（", '）')].into_iter().find_map(|(open, close)| {
        path.strip_suffix(close)?.split_once(open).filter(|(_, rest)| !rest.contains(close))
    });
    remark.map_or(path, |(path, _)| path.trim_end())
}

/// Neither a test nor prose nor a picture.
pub(super) fn is_production(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_prose = match name.rsplit_once('.') {
        Some((stem, "txt")) => !stem.starts_with("requirements") && stem != "cmakelists",
        Some((_, end)) => {
            "md mdx markdown rst adoc png jpg jpeg gif svg pdf".split(' ').any(|it| it == end)
        }
        None => "readme license licence changelog notice authors".split(' ').any(|it| it == name),
    };
    !is_prose && !is_test_path(path)
}

/// Tasks that may run at the same time, and share a file or a folder that holds the other's file.
pub(super) fn collisions(tasks: &[PlanTask], graph: &Graph) -> Faults {
    // Some file systems tell neither letter case nor the forms of an accent apart.
    let key = |path: &str| path.nfc().collect::<String>().to_lowercase();
    let mut owners: HashMap<_, Vec<usize>> = HashMap::new();
    for (place, task) in tasks.iter().enumerate() {
        of(task).for_each(|path| owners.entry((&task.project, key(path))).or_default().push(place));
    }
    let mut pairs = BTreeMap::new();
    for (place, task) in tasks.iter().enumerate() {
        for path in of(task) {
            let whole = key(path);
            for end in whole.match_indices('/').map(|it| it.0).chain([whole.len()]) {
                let others = owners.get(&(&task.project, whole[..end].to_owned()));
                for &other in
                    others.into_iter().flatten().filter(|it| graph.are_parallel(place, **it))
                {
                    pairs.entry((place.min(other), place.max(other))).or_insert(path);
                }
            }
        }
    }
    let fault = |(&(first, second), path): (&(usize, usize), &&String)| {
        let (first, second) = (&tasks[first].id, &tasks[second].id);
        format!(
            "Tasks {first} and {second} may run in parallel, and both change `{path}`. Add {first} to the `depends_on` of {second}, or give the file to one of them."
        )
    };
    let mut faults: Faults = pairs.iter().take(MAX_COLLISIONS).map(fault).collect();
    if pairs.len() > MAX_COLLISIONS {
        faults.push(format!(
            "{} more pairs share a file. Order them too.",
            pairs.len() - MAX_COLLISIONS
        ));
    }
    faults
}
