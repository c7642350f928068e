//! Skills, stored sessions, extensions and meters.

use flowsmith_protocol::{QuotaWindow, Timestamp, inventory::*, method::MeterCatalogue};

use super::{brief, commands, duration, warning};
use crate::{
    target::aimed,
    ui::{Text, Tone},
};

/// A name, and then plain cells.
pub(super) fn table<T, const N: usize>(
    items: &[T],
    none: &str,
    row: impl Fn(&T) -> [String; N],
) -> Text {
    let tones = || [Tone::Strong].into_iter().chain(std::iter::repeat(Tone::Plain));
    let mut text =
        if items.is_empty() { Text::of(Tone::Plain, aimed(none)) } else { Text::default() };
    text.table("", &items.iter().map(|item| tones().zip(row(item)).collect()).collect::<Vec<_>>());
    text
}

pub(super) fn with_problems(mut text: Text, problems: &[String]) -> Text {
    for problem in problems {
        text.append(warning(problem));
    }
    text
}

pub(super) fn about(description: &Option<String>) -> String {
    brief(description.as_deref().unwrap_or_default())
}

pub(super) fn flag(is_set: bool, word: &str) -> String {
    if is_set { word.into() } else { String::new() }
}

pub fn assets(assets: &[AssetView]) -> Text {
    let text = table(assets, "No agent has a skill, command or rule here.", |asset| {
        let (name, what) = match asset.kind {
            AssetKind::Rule => (asset.name.clone(), asset.path.display().to_string()),
            AssetKind::Command | AssetKind::Skill => {
                (format!("/{}", asset.name), about(&asset.description))
            }
        };
        let agents = if asset.agents.len() > 3 {
            format!("{} agents", asset.agents.len())
        } else {
            asset.agents.join(", ")
        };
        [name, asset.kind.to_string(), asset.scope.to_string(), agents, what]
    });
    with_problems(
        text,
        &assets.iter().filter_map(|asset| asset.problem.clone()).collect::<Vec<_>>(),
    )
}

pub fn market(market: &MarketView) -> Text {
    let row = |skill: &OfferView| {
        [
            skill.name.clone(),
            flag(!skill.installed.is_empty(), "installed"),
            about(&skill.description),
        ]
    };
    with_problems(table(&market.skills, "No skill matches.", row), &market.problems)
}

pub fn preview(PreviewView { skill, text: body, files }: &PreviewView) -> Text {
    let mut text = Text::of(Tone::Strong, format!("{}, from {}", skill.name, skill.catalogue));
    for file in files {
        text.put(Tone::Dim, format!("  {}", file.display())).end();
    }
    text.end().block("", Tone::Plain, body);
    text
}

pub fn placements(placements: &[Placement]) -> Text {
    table(placements, "Nothing was changed.", |it| {
        [
            it.outcome.to_string(),
            it.path.display().to_string(),
            it.reason.clone().unwrap_or_else(|| format!("for {}", it.agents.join(", "))),
        ]
    })
}

pub fn imports(found: &[ImportView], now: Timestamp) -> Text {
    let mut text =
        table(found, "No stored session was found. `--all` looks beyond this folder.", |it| {
            let folder =
                it.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default();
            [
                it.id.clone(),
                it.agent.clone(),
                format!("{} ago", duration(now.saturating_sub(it.updated_at))),
                brief(&it.title),
                folder,
            ]
        });
    text.append(commands(
        (!found.is_empty()).then(|| ("import ID".into(), "continue one here, with any agent")),
    ));
    text
}

pub fn extensions(view: &ExtensionsView) -> Text {
    let mut text = match &view.servers {
        Some(servers) => table(servers, "No MCP server.", |it| {
            [it.name.clone(), "MCP server".into(), it.status.to_string(), brief(&it.target)]
        }),
        None => Text::of(Tone::Dim, format!("{} did not list its MCP servers.", view.agent)),
    };
    text.append(match &view.plugins {
        Some(plugins) => table(plugins, "No plugin.", |it| {
            let state = if it.installed && !it.enabled {
                "disabled".into()
            } else {
                flag(it.installed, "installed")
            };
            [
                it.name.clone(),
                "plugin".into(),
                state,
                it.version.clone().unwrap_or_default(),
                about(&it.description),
            ]
        }),
        None => Text::of(Tone::Dim, format!("{} did not list its plugins.", view.agent)),
    });
    text.append(commands(view.actions.iter().map(|action| {
        let does = match action {
            ExtensionAction::Login => "sign in to a server",
            ExtensionAction::Logout => "sign out of a server",
            ExtensionAction::Install => "install a plugin",
            ExtensionAction::Uninstall => "remove a plugin",
        };
        (format!("extensions {} {action} NAME", view.agent), does)
    })));
    with_problems(text, &view.problems)
}

pub fn readings(readings: &[MeterReading], now: Timestamp) -> Text {
    let window = |window: &QuotaWindow| {
        let span = window.minutes.map(|minutes| {
            format!(" of {}", humantime::format_duration(std::time::Duration::from_mins(minutes)))
        });
        let reset =
            window.resets_at.map(|at| format!(", resets in {}", duration(at.saturating_sub(now))));
        format!(
            "{:.0}%{}{}",
            window.used_percent,
            span.unwrap_or_default(),
            reset.unwrap_or_default()
        )
    };
    table(readings, "No meter has an agent to read. `flowsmith meters list` shows them.", |it| {
        let age = it
            .read_at
            .filter(|_| !it.windows.is_empty())
            .map(|at| format!("as of {} ago", duration(now.saturating_sub(at))));
        let words = it
            .windows
            .iter()
            .map(window)
            .chain(it.label.clone())
            .chain(age)
            .chain(it.message.clone());
        [it.name.clone(), words.collect::<Vec<_>>().join("; ")]
    })
}

pub fn meters(catalogue: &MeterCatalogue) -> Text {
    let row = |it: &MeterView| {
        [
            it.id.clone(),
            it.name.clone(),
            flag(it.installed, "installed"),
            about(&it.problem.clone().or(it.description.clone())),
        ]
    };
    with_problems(table(&catalogue.meters, "There is no meter.", row), &catalogue.problems)
}
