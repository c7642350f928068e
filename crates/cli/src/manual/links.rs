//! Every link inside the repository leads somewhere, and every page can be found.

use std::path::{Path, PathBuf};

use flowsmith_testkit::manual::{Page, pages, root};

fn follow(page: &Page, link: &str) -> Result<PathBuf, &'static str> {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let from = root().join(&page.path);
    let to = if path.is_empty() { from } else { from.with_file_name(path) };
    let to = to.canonicalize().map_err(|_| "no such file")?;
    let inside = to.strip_prefix(root().canonicalize().unwrap());
    let to = inside.map_err(|_| "outside the repository")?;
    if !anchor.is_empty() && !Page::read(to).anchors.iter().any(|it| it == anchor) {
        return Err("no such heading");
    }
    Ok(to.into())
}

fn broken(page: &Page) -> Vec<String> {
    let ours = page.links.iter().filter(|link| !link.contains(':'));
    let fault =
        |link| Some(format!("{}: {link}: {}", page.path.display(), follow(page, link).err()?));
    ours.map(String::as_str).filter_map(fault).collect()
}

#[test]
fn every_link_and_anchor_resolves() {
    let faults: Vec<_> = pages().iter().flat_map(broken).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_dead_link_is_found() {
    let text =
        "[a](gone.md) [b](remote.md#gone) [c](remote.md#--host) ![d](../..) [e](https://a.test)";
    assert_eq!(
        broken(&Page::parse(text, "docs/a.md".into())),
        [
            "docs/a.md: gone.md: no such file",
            "docs/a.md: remote.md#gone: no such heading",
            "docs/a.md: ../..: outside the repository"
        ]
    );
}

#[test]
fn the_index_lists_every_page() {
    let index = Page::read("docs/README.md");
    let listed: Vec<_> = index.links.iter().filter_map(|link| follow(&index, link).ok()).collect();
    let mut missing: Vec<_> = pages().into_iter().map(|page| page.path).collect();
    missing.retain(|it| it.parent() == Some(Path::new("docs")) && *it != index.path);
    missing.retain(|it| !listed.contains(it));
    assert!(missing.is_empty(), "docs/README.md lacks {missing:?}");
}

#[test]
fn both_readmes_show_the_same_commands_and_pages() {
    let [english, chinese] = ["README.md", "README.zh.md"].map(Page::read);
    assert_eq!(english.shell_lines(), chinese.shell_lines());
    let shown = |page: &Page| {
        let commands = page.spans.iter().filter(|it| it.starts_with("flowsmith "));
        let links = page.links.iter().filter(|it| !it.starts_with("README"));
        commands.chain(links).cloned().collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(shown(&english), shown(&chinese));
}
