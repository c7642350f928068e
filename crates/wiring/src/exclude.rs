//! Keeps a personal file out of `git status` through the repository's own list, which is never committed.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use crate::{
    Edited, Site,
    draft::{read_if_there, real},
    part::Said,
    text::{Markers, appended, without},
};

const MARKERS: Markers = Markers("# flowsmith:start", "# flowsmith:end");

/// The git folder that all of a repository's checkouts share.
fn repository(root: &Path) -> Option<PathBuf> {
    let mut own = root.join(".git");
    if !own.is_dir() {
        own = root.join(read_if_there(&own).strip_prefix("gitdir:")?.trim());
    }
    Some(real(&own.join(read_if_there(&own.join("commondir")).trim()))).filter(|it| it.is_dir())
}

/// None in a project that has no git.
pub(crate) fn file(site: &Site) -> Option<PathBuf> {
    Some(repository(&site.root)?.join("info/exclude"))
}

/// The others that have the same list.
pub(crate) fn other_checkouts(site: &Site) -> impl Iterator<Item = PathBuf> {
    let linked = repository(&site.root).and_then(|it| it.join("worktrees").read_dir().ok());
    let tops = linked.into_iter().flatten().flatten().filter_map(|it| {
        let link = real(&it.path().join(read_if_there(&it.path().join("gitdir")).trim()));
        link.parent().map(PathBuf::from)
    });
    tops.chain([site.main.clone()]).filter(|top| *top != site.root)
}

/// By the repository's own rules, of which the nearest counts. `name` is from the project's top.
pub(crate) fn is_ignored(site: &Site, name: &Path) -> bool {
    let path = site.root.join(name);
    let folders = path.ancestors().skip(1).take_while(|it| it.starts_with(&site.root));
    let lists = folders.map(|folder| (folder, folder.join(".gitignore")));
    let mut verdicts =
        lists.chain(file(site).map(|it| (&*site.root, it))).filter_map(|(top, list)| {
            let mut rules = GitignoreBuilder::new(top);
            // As in git, a bad pattern is passed over.
            read_if_there(&list).lines().for_each(|line| _ = rules.add_line(None, line));
            let rules = rules.build().ok()?;
            let found = rules.matched_path_or_any_parents(&path, false);
            (!found.is_none()).then(|| found.is_ignore())
        });
    verdicts.next().unwrap_or(false)
}

pub(crate) fn wire(name: &Path, text: &str, said: &mut Said) -> Edited<String> {
    let mut line = String::from("/");
    for letter in name.to_string_lossy().chars() {
        line.extend("\\*?[".contains(letter).then_some('\\').into_iter().chain([letter]));
    }
    line.push('\n');
    let is_listed = MARKERS.find(text)?.into_iter().any(|block| text[block].contains(&line));
    said.part_if(!is_listed, &format!("ignore {}", name.display()));
    Ok(appended(text, &MARKERS.around(&line)))
}

pub(crate) fn strip(text: &str) -> Edited<String> {
    Ok(without(text, &MARKERS.find(text)?))
}
