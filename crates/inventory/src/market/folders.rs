//! Chooses the folders in which skills are installed. One that several agents read counts once.

use std::path::PathBuf;

use flowsmith_protocol::inventory::Scope;

use crate::{
    Error, Result, Site,
    assets::table::{LAYOUTS, Layout, layout},
    bundle,
    site::real,
};

#[derive(Clone)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub agents: Vec<String>,
    /// Those of `agents` for which it is the first choice.
    preferred_by: Vec<&'static str>,
}

impl Folder {
    fn serves(&self, layout: &Layout) -> bool {
        self.agents.iter().any(|agent| agent == layout.agent)
    }
}

fn all(site: &Site, scope: Scope) -> Result<Vec<Folder>> {
    let mut folders: Vec<Folder> = Vec::new();
    for layout in LAYOUTS {
        let mut is_first = true;
        for place in layout.skills {
            let (its_scope, paths) = layout.paths(place, site)?;
            let Some(path) = paths.first().filter(|_| its_scope == scope) else { continue };
            let path = real(path);
            let at = folders.iter().position(|known| known.path == path).unwrap_or(folders.len());
            if at == folders.len() {
                folders.push(Folder { path, agents: Vec::new(), preferred_by: Vec::new() });
            }
            if !folders[at].serves(layout) {
                folders[at].agents.push(layout.agent.into());
            }
            if std::mem::take(&mut is_first) {
                folders[at].preferred_by.push(layout.agent);
            }
        }
    }
    Ok(folders)
}

pub(super) fn everywhere(site: &Site) -> Result<Vec<Folder>> {
    let mut folders = all(site, Scope::Home)?;
    let mut project = all(site, Scope::Project)?;
    project.retain(|folder| folders.iter().all(|known| known.path != folder.path));
    folders.append(&mut project);
    Ok(folders)
}

pub(super) fn read_by(site: &Site, agents: &[String], scope: Scope) -> Result<Vec<Folder>> {
    let layouts = named(agents)?;
    let mut folders = all(site, scope)?;
    folders.retain(|folder| agents.is_empty() || layouts.iter().any(|it| folder.serves(it)));
    Ok(folders)
}

/// As few folders as reach the agents, beginning with those that already have our copy of `name`.
pub(super) fn to_install(
    site: &Site,
    agents: &[String],
    scope: Scope,
    name: &str,
) -> Result<Vec<Folder>> {
    let mut layouts = named(agents)?;
    if agents.is_empty() {
        let is_used = |layout: &&Layout| layout.own_folder(site).is_ok_and(|own| own.is_dir());
        layouts.extend(LAYOUTS.iter().filter(is_used));
    }
    if layouts.is_empty() {
        return Err(Error::NoAgents);
    }
    // An agent with one choice goes first, as its folder may serve the others too.
    layouts.sort_by_key(|layout| layout.skills.len());
    let folders = all(site, scope)?;
    let is_updated = |folder: &&Folder| {
        bundle::has_receipt(&folder.path.join(name)) && layouts.iter().any(|it| folder.serves(it))
    };
    let mut chosen: Vec<Folder> = folders.iter().filter(is_updated).cloned().collect();
    for layout in layouts {
        if !chosen.iter().any(|folder| folder.serves(layout)) {
            let first = folders.iter().find(|folder| folder.preferred_by.contains(&layout.agent));
            chosen.extend(first.cloned());
        }
    }
    // Locks are taken in this order.
    chosen.sort_by(|a, b| a.path.cmp(&b.path));
    let project = real(site.project());
    match chosen.iter().find(|it| scope == Scope::Project && !it.path.starts_with(&project)) {
        Some(outside) => {
            let problem = format!("its folder of skills is a link to {}", outside.path.display());
            Err(Error::invalid(project, problem))
        }
        None => Ok(chosen),
    }
}

fn named(agents: &[String]) -> Result<Vec<&'static Layout>> {
    agents.iter().map(|agent| layout(agent)).collect()
}
