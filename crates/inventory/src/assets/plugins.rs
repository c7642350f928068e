//! The skills and commands that come with the plugins of Claude Code and Codex, named `PLUGIN:NAME`.

use std::path::{Path, PathBuf};

use flowsmith_protocol::inventory::{AssetKind, Scope};
use serde_json::Value;

use super::{scan::Place, table::layout};
use crate::{
    Result, Site,
    site::real,
    text::{self, read_json},
};

pub(super) fn places(site: &Site) -> Result<Vec<Place>> {
    let mut places = claude(site)?;
    places.extend(codex(site)?);
    Ok(places)
}

fn codex(site: &Site) -> Result<Vec<Place>> {
    let own = layout("codex")?.own_folder(site)?;
    let config = text::read(&own.join("config.toml")).ok();
    let config: Value = config.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default();
    let place = |(id, plugin): (&String, &Value)| {
        let (name, market) = id.split_once('@').filter(|_| plugin["enabled"] != false)?;
        let versions = own.join("plugins/cache").join(market).join(name).read_dir().ok()?.flatten();
        let latest = versions.max_by_key(|it| it.metadata().and_then(|it| it.modified()).ok())?;
        Some(Place {
            kind: AssetKind::Skill,
            scope: Scope::Home,
            path: Some(latest.path().join("skills")).filter(|path| path.is_dir())?,
            extension: None,
            prefix: format!("{name}:"),
            agents: vec!["codex"],
        })
    };
    Ok(config["plugins"].as_object().into_iter().flatten().filter_map(place).collect())
}

fn claude(site: &Site) -> Result<Vec<Place>> {
    let own = layout("claude")?.own_folder(site)?;
    let project = site.project().join(".claude");
    // Claude Code too goes on without a file of these that it cannot read.
    let read = |path: PathBuf| read_json::<Value>(&path).unwrap_or_default();
    let installed = read(own.join("plugins/installed_plugins.json"));
    let settings = [
        project.join("settings.local.json"),
        project.join("settings.json"),
        own.join("settings.json"),
    ]
    .map(read);
    let mut places = Vec::new();
    for (id, installs) in installed["plugins"].as_object().into_iter().flatten() {
        if settings.iter().find_map(|file| file["enabledPlugins"][id].as_bool()) != Some(true) {
            continue;
        }
        for install in installs.as_array().into_iter().flatten() {
            let Some(folder) = install["installPath"].as_str().map(Path::new) else { continue };
            let scope = match install["projectPath"].as_str() {
                None => Scope::Home,
                Some(path) if real(&site.folder).starts_with(path) => Scope::Project,
                Some(_) => continue,
            };
            let prefix = format!("{}:", id.split('@').next().unwrap_or(id));
            for (kind, name, extension) in
                [(AssetKind::Skill, "skills", None), (AssetKind::Command, "commands", Some("md"))]
            {
                let (path, prefix, agents) = (folder.join(name), prefix.clone(), vec!["claude"]);
                if path.is_dir() {
                    places.push(Place { kind, scope, path, extension, prefix, agents });
                }
            }
        }
    }
    Ok(places)
}
