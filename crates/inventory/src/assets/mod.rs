//! The skills, commands and rules on disk, and the prompt that a `/name` stands for.

pub(crate) mod document;
mod plugins;
mod prompt;
pub(crate) mod scan;
mod servers;
pub(crate) mod table;

use flowsmith_protocol::inventory::{AssetKind, AssetView, Expansion};

use self::document::Document;
pub use self::servers::{server_names, servers_in};
use crate::{Result, Site, run::blocking, text::is_same_name};

/// The agents whose files are known.
pub fn agents() -> impl Iterator<Item = &'static str> {
    table::LAYOUTS.iter().map(|layout| layout.agent)
}

/// What one agent reads, or all of them: commands, skills and rules, each with those in the home
/// folder first. A file that several agents read is listed once.
pub async fn list(site: &Site, agent: Option<&str>) -> Result<Vec<AssetView>> {
    let agent = agent.map(table::layout).transpose()?.map(|layout| layout.agent);
    let site = site.clone();
    let mut all = blocking(move || scan::all(&site)).await?;
    all.retain(|asset| agent.is_none_or(|agent| asset.agents.iter().any(|id| id == agent)));
    Ok(all)
}

/// The prompt for a message that starts with a known `/name`, or `None` for any other message. Any
/// agent can run any agent's command or skill; of two with one name, `agent`'s own is taken.
pub async fn expand(site: &Site, agent: &str, message: &str) -> Result<Option<Expansion>> {
    let Some(call) = message.trim().strip_prefix('/') else { return Ok(None) };
    let (name, arguments) = call.split_once(char::is_whitespace).unwrap_or((call, ""));
    if name.is_empty() || name.contains('/') {
        return Ok(None);
    }
    find(site, agent, name, arguments.trim(), true).await
}

/// The prompt for a skill, whichever agent's folder has it.
pub async fn skill(site: &Site, agent: &str, name: &str) -> Result<Option<Expansion>> {
    find(site, agent, name.trim(), "", false).await
}

async fn find(
    site: &Site,
    agent: &str,
    name: &str,
    arguments: &str,
    takes_commands: bool,
) -> Result<Option<Expansion>> {
    let (site, agent) = (site.clone(), agent.to_owned());
    let (name, arguments) = (name.to_owned(), arguments.to_owned());
    blocking(move || {
        let answers = |asset: &AssetView| match asset.kind {
            AssetKind::Command => takes_commands && is_same_name(&asset.name, &name),
            AssetKind::Skill => {
                is_same_name(&asset.name, &name)
                    || is_same_name(&document::folder_name(&asset.path), &name)
            }
            AssetKind::Rule => false,
        };
        let found = scan::all(&site)?.into_iter().filter(answers);
        let best = found.min_by_key(|asset| (!asset.agents.contains(&agent), asset.name != name));
        let Some(asset) = best else { return Ok(None) };
        let Document { body, .. } = scan::open(&asset.path, asset.scope)?;
        if body.is_empty() {
            return Err(crate::Error::invalid(asset.path, "it has no instructions"));
        }
        Ok(Some(Expansion { prompt: prompt::render(&asset, &body, &arguments), asset }))
    })
    .await
}
